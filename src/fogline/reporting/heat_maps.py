"""A shaded table as a Plotly figure, for notebooks."""

import plotly.graph_objects as go

from fogline.reporting.page import Table
from fogline.reporting.prose import cell_text
from fogline.reporting.theme import figure, plain

_ORANGE_TO_BLUE = [
    [0, "rgba(225,100,0,0.6)"],
    [0.5, "rgba(150,150,150,0.05)"],
    [1, "rgba(0,130,210,0.6)"],
]
_FRAME_PIXELS, _ROW_PIXELS = 190, 34


def heat_map(table: Table) -> go.Figure:
    """Its rows are named by the table's first column, and its columns are the shaded ones."""
    rows = table.rows.to_dicts()
    trace = {
        "type": "heatmap",
        "x": [plain(column) for column in table.shades],
        "y": [plain(row[table.columns[0]]) for row in rows],
        "z": [[row[hidden] for hidden in table.shades.values()] for row in rows],
        "text": [
            [cell_text(row[column], table.formats.get(column)) for column in table.shades]
            for row in rows
        ],
        "texttemplate": "%{text}",
        "hovertemplate": "%{y}<br>%{x}<br>%{text}<extra></extra>",
        "hoverongaps": False,
        "colorscale": _ORANGE_TO_BLUE,
        "showscale": False,
        "zmin": -1,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
    }
    names = {"type": "category", "showgrid": False}
    height = _FRAME_PIXELS + _ROW_PIXELS * len(rows)
    return figure([trace], height=height, xaxis=names, yaxis=names | {"autorange": "reversed"})
