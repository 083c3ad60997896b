"""How early an opening can be told, and how good the predictor is."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from fogline.prediction.model import Evaluation
from fogline.reporting.metagame import grid_figure
from fogline.reporting.page import Block, Chart, Row, Table, Text
from fogline.reporting.theme import NEUTRAL, SEQUENTIAL, axis, clock_axis, colour, figure, plain
from fogline.rules.clock import clock

_MEASURES = {
    "accuracy": ("Accuracy", ".0%", "How often the likeliest opening is the right one."),
    "log_loss": ("Log loss", ".1f", "Lower is better. It punishes being sure and wrong."),
    "calibration_error": (
        "Calibration error",
        ".2f",
        "How far stated chances are from what happens, in 10 bins.",
    ),
}
_LINES = {
    "Fogline": {"color": colour(0), "width": 3},
    "Fogline, unseen players": {"color": colour(0), "dash": "dot"},
    "No fog": {"color": colour(2), "dash": "dash"},
    "Thesis forest": {"color": colour(1)},
    "Thesis network": {"color": colour(3)},
    "Majority class": {"color": NEUTRAL},
}


def side_blocks(
    side: str, evaluation: Evaluation, names: Sequence[str], horizon: float
) -> list[Block]:
    """`names` gives the side's openings their colours."""
    confusion = evaluation.confusion.filter(side=side).with_columns(
        share=pl.col("players") / pl.col("players").sum().over("seconds", "actual")
    )
    if confusion.is_empty():
        return [Text("This side has too few games with vision to score a predictor on.")]
    at_horizon = confusion.filter(seconds=horizon)
    sizes = (
        at_horizon.group_by("actual")
        .agg(pl.col("players").sum())
        .sort("players", "actual", descending=True)
    )
    rows = {name: f"{plain(name)} ({size})" for name, size in sizes.rows()}
    right = confusion.filter(pl.col("actual") == pl.col("predicted")).with_columns(
        share=pl.col("share") * pl.col("sure") / pl.col("players")
    )
    moments = {seconds: clock(seconds) for seconds in confusion["seconds"].unique().sort()}
    guesses = {name: plain(name) for name in (*rows, *at_horizon["predicted"])}
    blocks: list[Block] = [
        Chart(
            f"{side}: how often each opening is recognised, by game time",
            _share_grid(right, rows, "seconds", moments),
            "From what the opponent had scouted by then, in games held out of training (their "
            "number is in brackets). The openings were found without those games, so their names "
            "may differ from the cards'. "
            'An answer of "too early to tell" counts as a miss.',
        ),
        Chart(
            f"{side}: what each opening (rows) is taken for at {clock(horizon)}",
            _share_grid(at_horizon, rows, "predicted", guesses),
        ),
    ]
    example = evaluation.examples.filter(side=side)
    return blocks + ([] if example.is_empty() else [timeline_chart(side, example, names)])


def overall_blocks(evaluation: Evaluation, horizon: float) -> list[Block]:
    unseen = pl.format("{}, unseen players", "model")
    scores = evaluation.scores.filter(side="all").with_columns(
        model=pl.when(held_out="players").then(unseen).otherwise("model")
    )
    lines = {name: scores.filter(model=name) for name in _LINES if name in scores["model"]}
    charts: list[Block] = [
        Chart(
            title,
            figure(
                [
                    {"type": "scatter", "mode": "lines", "name": name, "line": _LINES[name]}
                    | {"x": own["seconds"].to_list(), "y": own[measure].round(4).to_list()}
                    for name, own in lines.items()
                ],
                xaxis=clock_axis(scores["seconds"].to_numpy().max()),
                yaxis=axis(title, tickformat=spec, rangemode="tozero"),
                hovermode="x unified",
            ),
            caption,
        )
        for measure, (title, spec, caption) in _MEASURES.items()
    ]
    table = (
        pl.concat(lines.values())
        .filter(seconds=horizon)
        .select(
            Model="model",
            Builds="players",
            **{title: measure for measure, (title, *_) in _MEASURES.items()},
        )
    )
    hidden = evaluation.hidden.select(
        pl.col("target").replace({"tech": "Unseen tech", "counts": "Enemy counts"}).alias("Of"),
        **{"Guess": "guess", "Squared error": "squared_error", "Absolute error": "absolute_error"},
    )
    no_fog = "No fog is the same predictor shown every enemy piece."
    tables = [
        Table(f"All sides at {clock(horizon)}", table, no_fog, {"Accuracy": ".1%"}),
        Table(f"The hidden state at {clock(horizon)}", hidden, "Mean errors for each piece type."),
    ]
    return [Row([*charts, *tables])]


def timeline_chart(side: str, rows: pl.DataFrame, names: Sequence[str]) -> Chart:
    """One observer's rows of `predict`."""
    traces = [
        {
            "type": "scatter",
            "name": plain(name := own["strategy"][0]),
            "x": own["seconds"].to_list(),
            "y": own["probability"].round(3).to_list(),
            "mode": "lines",
            "line": {
                "color": colour(names.index(name) if name in names else -1),
                "width": 4 if own["actual"][0] else 1.5,
            },
        }
        for own in rows.partition_by("strategy")
    ]
    layout = {
        "xaxis": clock_axis(rows["seconds"].to_numpy().max()),
        "yaxis": axis("Probability", tickformat=".0%", range=[0, 1.02]),
    }
    return Chart(
        f"{side}: what the opponent could infer during one game",
        figure(traces, height=420, **layout),
        "A game held out of training. The thick line is what was played: "
        f"{rows.filter('actual')['strategy'][0]}.",
    )


def _share_grid(
    cells: pl.DataFrame, rows: dict[str, str], column: str, columns: dict[Any, str]
) -> Any:
    shares = {
        (actual, key): share for actual, key, share in cells["actual", column, "share"].rows()
    }
    grid = [[round(shares.get((actual, key), 0), 3) for key in columns] for actual in rows]
    heatmap = {
        "type": "heatmap",
        "x": list(columns.values()),
        "y": list(rows.values()),
        "z": grid,
        "text": [[f"{share:.0%}" if share else "" for share in row] for row in grid],
        "texttemplate": "%{text}",
        "hovertemplate": "%{y}<br>%{x}: %{z:.0%}<extra></extra>",
        "colorscale": list(enumerate(SEQUENTIAL)),
        "showscale": False,
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
    }
    return grid_figure(heatmap, len(rows), xaxis={"type": "category", "showgrid": False})
