"""The report's sections: answers first, then the data, then the papers' methods."""

from collections.abc import Callable, Iterator, Mapping

import polars as pl

from fogline.features.steps import side_builds
from fogline.methods.openings import OpeningsRun
from fogline.methods.run import Run
from fogline.prediction.model import Model
from fogline.reporting import build_map, labels, metagame, openings, prediction, quality
from fogline.reporting.page import Block, Section, Tabs, Text
from fogline.rules.clock import clock
from fogline.tables import TABLE, GameSet


def outline(
    games: GameSet, skipped: pl.DataFrame, runs: Mapping[str, Run], model: Model | None, state: str
) -> list[Block]:
    """`state` is the workspace's, by which results that predate its games are flagged."""
    blocks: list[Block] = []
    if (games.games["source"] == "simulated").any():
        blocks.append(Text("These games are simulated. No figure here describes real play.", True))
    for method, run in runs.items():
        if run.state != state:
            command = f"fogline discover --method {method}"
            blocks.append(
                Text(f"The games or their decoder changed after `{command}`. Run it again.", True)
            )
    if not runs:
        blocks.append(
            Text("No strategies yet. Run `fogline discover`, then `fogline report`.", True)
        )
    if isinstance(found := runs.get("openings"), OpeningsRun):
        blocks += _opening_sections(games, found, model)
    blocks += labels.sections(games, runs, model.labels if model else None, state)
    if len(watched := games.with_vision()):
        from fogline.reporting import vision

        blocks.append(Section("Who saw what", vision.blocks(watched)))
    blocks.append(Section("The data", quality.blocks(games, skipped)))
    return blocks


def _opening_sections(games: GameSet, run: OpeningsRun, model: Model | None) -> Iterator[Block]:
    book, games = run.book, games.only(run.placed["game_id"])
    played = run.played(games).partition_by("side", as_dict=True)
    sides = {side: played[side,] for side in book.sides if (side,) in played}
    builds = side_builds(games, book.horizon_seconds)

    def tabs(panel: Callable[[str], list[Block]]) -> Tabs:
        return Tabs({side: panel(side) for side in sides}, "side")

    def counters(side: str) -> list[Block]:
        other = book.sides.get("v".join(side.split("v")[::-1]))
        return metagame.counter_blocks(
            side, sides[side], book.sides[side].names, other.names if other else []
        )

    lead = (
        f"What each race builds in the first {clock(book.horizon_seconds)}. Times are medians and "
        "bars hold the middle half. Units and upgrades count when they finish."
    )
    cards = tabs(lambda side: openings.blocks(side, book.sides[side], sides[side]))
    yield Section("Openings", [Text(lead), cards, *(Text(note, True) for note in run.notes)])
    yield Section("Counters", [tabs(counters)])
    maps = tabs(lambda side: build_map.blocks(side, book.sides[side], sides[side], builds[side][1]))
    yield Section("Map of builds", [maps])
    yield Section("Trends", [tabs(lambda side: metagame.trend_blocks(side, sides[side]))])
    if run.era != TABLE:
        names = book.table().select("side", method=pl.lit("openings"), key="name", strategy="name")
        blocks = prediction.blocks(model, names, list(sides), run.era)
        yield Section("How early you can tell", blocks)
