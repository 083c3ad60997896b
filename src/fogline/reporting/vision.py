"""Who saw what, when: a timeline and a minimap of the fog of war in example games."""

from pathlib import Path
from typing import Any

import polars as pl

from fogline.errors import FoglineError
from fogline.reporting import theme
from fogline.reporting.page import Block, Chart, Partial, Row, Tabs, Text
from fogline.rules.clock import LOOPS_PER_SECOND, clock, to_loop
from fogline.rules.pieces import label_of
from fogline.rules.spots import MAIN_SPOTS
from fogline.tables import GameSet

# The figures are those of benchmarks/vision_accuracy.py.
_ESTIMATE = (
    "Vision is an estimate. A replay does not record what was in sight, so every unit is followed "
    "from its orders and its known positions. Checked against withheld clicks in games that it "
    "was not tuned on, it found 95% of the clicked enemy units and 96% of the clicked buildings, "
    "and called 14% of the clicked fogged buildings visible."
)
_SIMULATED = "These games are simulated, and so is their scouting."
_TYPICAL_LOOPS = to_loop("9:00")
_GAP_LOOPS = to_loop(2)  # Shorter gaps in sight would not show.
_BASE_ROW = "Looked into the main base"
_ROW_HEIGHT = 17


def blocks(games: GameSet, examples: int = 2) -> list[Block]:
    """The minimap needs the example's replay file, and is left out if that is gone."""
    games = games.with_vision()
    if not len(games):
        return [Text("None of these games has vision.")]
    chosen = _examples(games, examples)
    shown = games.only(chosen["game_id"]).in_memory("pieces", "sightings", "base_visits")
    panels = {
        f"{number}. {game['matchup']} on {game['map']}": _example(shown.only([game["game_id"]]))
        for number, game in enumerate(chosen.iter_rows(named=True), 1)
    }
    is_estimated = (games.games["vision"] == "estimated").any()
    is_simulated = (games.games["vision"] == "simulated").any()
    notes = [Text(_ESTIMATE)] * is_estimated + [Text(_SIMULATED)] * is_simulated
    return [*notes, Tabs(panels)] if panels else [*notes]


def _examples(games: GameSet, count: int) -> pl.DataFrame:
    """Games of a usual length, from as many match-ups as there are, the commonest first."""
    oddness = (pl.col("end_loop") - _TYPICAL_LOOPS).abs()
    turn = oddness.rank("ordinal").over("matchup")
    return games.games.sort(turn, -pl.len().over("matchup").cast(int), "matchup").head(count)


def _example(game: GameSet) -> list[Block]:
    sides = game.sides().rows(named=True)
    names = [
        f"{side['name'] or 'Player ' + str(side['player'])} ({side['race']})" for side in sides
    ]
    timelines = Row([_timeline(game, sides[i], names[i], names[1 - i], i) for i in (0, 1)])
    if (minimap := _minimap(sides[0])) is None:
        return [timelines]
    variables = {"map": minimap, "names": names, "colours": [theme.colour(0), theme.colour(1)]}
    return [timelines, Partial("minimap.html", variables)]


def _timeline(game: GameSet, side: dict[str, Any], name: str, enemy: str, number: int) -> Chart:
    own = pl.col("observer") == side["player"]
    looks = game.scan("base_visits").filter(own, pl.col("spot") < MAIN_SPOTS)
    times = ("piece", "start_loop", "end_loop")
    seen = _merged(
        pl.concat(
            [
                looks.with_columns(piece=pl.lit(_BASE_ROW)).select(times),
                game.scan("sightings").filter(own).select(times),
            ]
        ).collect()
    )
    built = (
        game.scan("pieces")
        .filter(pl.col("player") == side["opponent"], pl.col("kind") != "upgrade")
        .group_by("piece")
        .agg(pl.col("start_loop").min())
        .collect()
    )
    firsts = seen.group_by("piece").agg(end_loop=pl.col("start_loop").min())
    unseen = built.join(firsts, on="piece", how="left").with_columns(
        pl.col("end_loop").fill_null(side["end_loop"])
    )
    order = pl.concat([built, seen.select("piece", "start_loop")]).sort("start_loop", "piece")
    rows = list(dict.fromkeys([_BASE_ROW, *order["piece"]]))
    last_second = side["end_loop"] / LOOPS_PER_SECOND
    figure = theme.figure(
        [
            _bars(
                unseen.filter(pl.col("start_loop") < pl.col("end_loop")),
                "Built, not yet seen",
                theme.NEUTRAL,
                0.15,
            ),
            _bars(seen, "In sight", theme.colour(1 - number), 0.7),
        ],
        height=110 + _ROW_HEIGHT * len(rows),
        barmode="overlay",
        xaxis=theme.clock_axis(last_second, range=[0, last_second]),
        yaxis={
            "type": "category",
            "categoryarray": [label_of(row) for row in rows],
            "range": [len(rows) - 0.5, -0.5],
            "dtick": 1,
            "tickfont": {"size": 11},
        },
    )
    return Chart(f"What {name} saw of {enemy}", figure)


def _merged(stretches: pl.DataFrame) -> pl.DataFrame:
    """The stretches in which any of a piece was in sight."""
    reached = pl.col("end_loop").cum_max().shift(fill_value=-_GAP_LOOPS - 1) + _GAP_LOOPS
    return (
        stretches.sort("piece", "start_loop")
        .with_columns(run=(pl.col("start_loop") > reached).cum_sum().over("piece"))
        .group_by("piece", "run", maintain_order=True)
        .agg(pl.col("start_loop").min(), pl.col("end_loop").max())
    )


def _bars(stretches: pl.DataFrame, name: str, colour: str, width: float) -> dict[str, Any]:
    ordered = stretches.sort("piece", "start_loop")
    starts, ends = (ordered[column] / LOOPS_PER_SECOND for column in ("start_loop", "end_loop"))
    return {
        "type": "bar",
        "orientation": "h",
        "name": name,
        "y": [label_of(piece) for piece in ordered["piece"]],
        "base": starts.round(1).to_list(),
        "x": (ends - starts).round(1).clip(1).to_list(),
        "width": width,
        "marker": {"color": colour, "line": {"width": 0}},
        "customdata": [f"{clock(a)} to {clock(b)}" for a, b in zip(starts, ends, strict=True)],
        "hovertemplate": "%{y}: %{customdata}",
    }


def _minimap(game: dict[str, Any]) -> dict[str, Any] | None:
    if game["source"] != "replay" or not game["path"]:
        return None
    # Imported here, so that a report without replays does not load Numba.
    from fogline.sources.replay_file import read_recording
    from fogline.vision.minimap import pack_minimap
    from fogline.vision.reconstruct import reconstruct

    try:
        recording = read_recording(Path(game["path"]).read_bytes())
        start = (game["start_x"], game["start_y"])
        is_same_game = (recording.end_loop, recording.sides[0].start) == (game["end_loop"], start)
        return pack_minimap(reconstruct(recording)) if is_same_game else None
    except (OSError, FoglineError):
        return None
