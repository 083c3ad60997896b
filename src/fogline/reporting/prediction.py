"""How early each strategy can be told, and how good the predictor is."""

from typing import Any

import polars as pl

from fogline.prediction.model import Evaluation, Model, load_model
from fogline.prediction.outputs import ARMIES, OPENINGS, STARTS, UNCLASSIFIED_NAME
from fogline.prediction.scores import (
    BASE_RATES,
    FEWEST_TO_SHOW,
    FOGLINE,
    MOMENTS,
    SCORED_AT,
    THESIS_FOREST,
    THESIS_NETWORK,
    UNADJUSTED,
    WITH_HISTORY,
)
from fogline.reporting.page import Block, Chart, Row, Section, Table, Tabs, Text
from fogline.reporting.theme import NEUTRAL, axis, clock_axis, colour, figure
from fogline.rules.clock import clock

_CHAPTERS = {STARTS: "Start", OPENINGS: "Opening", ARMIES: "Army"}
_LINES = {
    FOGLINE: {"color": colour(0), "width": 3},
    WITH_HISTORY: {"color": colour(2)},
    UNADJUSTED: {"color": colour(0), "dash": "dot"},
    THESIS_FOREST: {"color": colour(1)},
    THESIS_NETWORK: {"color": colour(3)},
    BASE_RATES: {"color": NEUTRAL},
}
_RECOGNITION = (
    "How often the opponent had scouted enough by each time to be sure of it, and was right. "
    f"The predictor had not learned from these games. A strategy needs {FEWEST_TO_SHOW} games for "
    "its figures to be shown. Where you have fewer, the figures are from public games."
)
_ERRORS = (
    "Log loss is lower for a better forecast, and punishes being sure and wrong. Calibration error "
    "is how far the stated chances are from what happens."
)


def blocks(model: Model | None, names: pl.DataFrame, sides: list[str], era: str) -> list[Block]:
    """`names` has the `side`, `method`, `key` and `strategy` of every strategy that has a card."""
    if model is None:
        return [Text("Run `fogline train`, then `fogline report`, to see this.")]
    notes: list[Block] = [Text(note, True) for note in model.notes]
    own, public = _current(model), _current(load_model())
    confusions = {}
    if own:
        confusions["your games"] = own.confusion.filter(era=era)
    if public:
        confusions["public games"] = public.confusion
    if not confusions:
        return notes
    panels: dict[str, list[Block]] = {
        side: [
            _recognition_table(side, method, strategies, confusions)
            for method in _CHAPTERS
            if (strategies := names.filter(side=side, method=method)).height
        ]
        for side in sides
    }
    scored, whose = (own, "your games") if own else (public, "public games")
    overall = _overall_blocks(scored) if scored else []
    return [*notes, Tabs(panels, "side"), Section(f"How good the predictor is on {whose}", overall)]


def _current(model: Model) -> Evaluation | None:
    """The scores, unless they are those of Fogline 0.1.0, whose openings were others."""
    return model.evaluation if model.evaluation and model.evaluation.forecast is not None else None


def _recognition_table(
    side: str, method: str, strategies: pl.DataFrame, confusions: dict[str, pl.DataFrame]
) -> Table:
    """A row for each strategy, from the first of `confusions` that has enough games of it."""
    names = dict(strategies.select("key", "strategy").iter_rows())
    times = {clock(seconds): seconds for seconds in MOMENTS[method]}
    sources = {
        whose: rows.filter(side=side, method=method).rows_by_key("actual", named=True)
        for whose, rows in confusions.items()
    }
    rows = []
    for key, name in names.items():
        row = {_CHAPTERS[method]: name, "From": "too few games"}
        for whose, confusion in sources.items():
            cells = confusion.get(key, [])
            last = [cell for cell in cells if cell["seconds"] == SCORED_AT[method]]
            if (games := sum(cell["players"] for cell in last)) >= FEWEST_TO_SHOW:
                right = {
                    cell["seconds"]: cell["sure"] for cell in cells if cell["predicted"] == key
                }
                row |= {"From": whose, "Games": games, "Taken for": _mistake(last, key, names)}
                row |= {time: right.get(seconds, 0) / games for time, seconds in times.items()}
                break
        rows.append(row)
    columns = {_CHAPTERS[method]: pl.String, **dict.fromkeys(times, pl.Float64)}
    columns |= {"Taken for": pl.String, "Games": pl.Int64, "From": pl.String}
    title = f"{side}: how early each {_CHAPTERS[method].lower()} is recognised"
    return Table(title, pl.DataFrame(rows, columns), _RECOGNITION, dict.fromkeys(times, ".0%"))


def _mistake(cells: list[dict[str, Any]], key: str, names: dict[str, str]) -> str | None:
    """The commonest wrong answer, if it was given more than once."""
    wrong = [(cell["players"], cell["predicted"]) for cell in cells if cell["predicted"] != key]
    players, commonest = max(wrong, default=(0, ""))
    return names.get(commonest, UNCLASSIFIED_NAME) if players > 1 else None


def _overall_blocks(evaluation: Evaluation) -> list[Block]:
    scores = evaluation.scores.filter(side="all", method=OPENINGS)
    unseen = "players" if "players" in scores["held_out"] else "games"
    scores = scores.filter(held_out=unseen)
    traces = [
        {"type": "scatter", "mode": "lines+markers", "name": name, "line": line}
        | {"x": own["seconds"].to_list(), "y": own["accuracy"].round(4).to_list()}
        for name, line in _LINES.items()
        if (own := scores.filter(model=name)).height
    ]
    layout: dict[str, Any] = {
        "xaxis": clock_axis(max(MOMENTS[OPENINGS])),
        "yaxis": axis("Right", tickformat=".0%", rangemode="tozero"),
    }
    chart = Chart(
        "How often the likeliest opening is the right one",
        figure(traces, hovermode="x unified", **layout),
        f"On {unseen} that the predictor had not learned from, whether or not it was sure.",
    )
    shown: list[Block] = [chart]
    if evaluation.forecast is not None:
        forecast = evaluation.forecast.filter(held_out=unseen, enemies="all").select(
            Forecast="model", **{"Log loss": "log_loss", "Calibration error": "calibration_error"}
        )
        shown.append(Table("Which unit comes within 90 s", forecast, _ERRORS))
    return [Row(shown)]
