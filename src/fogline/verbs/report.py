"""`report`: write `report.html` from what a workspace holds."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import plotly.graph_objects as go

from fogline import defaults
from fogline.discovery.run import Run
from fogline.explain.plurals import counted
from fogline.prediction.model import MODEL, load_model
from fogline.pseudonyms import StandIns
from fogline.reporting.heat_maps import heat_map
from fogline.reporting.outline import outline
from fogline.reporting.page import Block, Chart, Details, Row, Section, Table, Tabs, write_page
from fogline.studies.sections import paper_sections
from fogline.tables import GameSet
from fogline.verbs.discover.stored import METHODS, stored_run
from fogline.workspace.store import REPORT, Location, Workspace

SHARED_REPORT = "report-shared.html"

_SHARED_NOTE = (
    "This copy is for sharing: players and files have pseudonyms, and times and ratings are "
    "rounded. Someone who has one of the replays can still recognise that game by its play."
)


def report(*, workspace: Location = defaults.WORKSPACE, pseudonyms: bool = False) -> Path:
    """Write the report, one file that needs no network, and return its path.

    With `pseudonyms`, it names no player and no file, and is written to `report-shared.html`.
    No other command writes to that file.
    """
    store = Workspace.open(workspace)
    runs = _stored_runs(store)
    subtitle, blocks = _subtitle(store.games(), runs), _blocks(store, runs, pseudonyms)
    if pseudonyms:
        title = "Fogline, with pseudonyms"
        return write_page(store.root / SHARED_REPORT, title, f"{subtitle} {_SHARED_NOTE}", blocks)
    return write_page(store.root / REPORT, "Fogline", subtitle, blocks)


def figures(*, workspace: Location = defaults.WORKSPACE) -> dict[str, go.Figure]:
    """The report's figures for a notebook, by their place in it: `Counters / PvT / title`."""
    store = Workspace.open(workspace)
    return dict(_charts(_blocks(store, _stored_runs(store)), ""))


def _stored_runs(store: Workspace) -> dict[str, Run]:
    return {method: run for method in METHODS if (run := stored_run(store, method))}


def _subtitle(games: GameSet, runs: dict[str, Run]) -> str:
    """It speaks of the games that the strategies were found in, which a filter may narrow."""
    run = next(iter(runs.values()), None)
    used = games.only(run.assignments["game_id"]) if run else games
    count = counted(len(games), "game")
    if len(used) < len(games):
        count = f"{len(used):,} of the workspace's {count}"
    days = used.games["played_at"].drop_nulls().sort()
    months = list(dict.fromkeys(f"{day:%B %Y}" for day in (*days.head(1), *days.tail(1))))
    span = {0: "", 1: ", played in {}", 2: ", played from {} to {}"}[len(months)].format(*months)
    return f"The strategies in {count}{span}."


def _blocks(store: Workspace, runs: dict[str, Run], pseudonyms: bool = False) -> list[Block]:
    games = store.games()
    path = store.result_path(MODEL)
    model = load_model(path) if path.exists() else None
    skipped = store.skipped()
    if pseudonyms:
        stand_ins = StandIns.of(store, games)
        games, runs = stand_ins.games(games), stand_ins.result(runs)
        skipped = stand_ins.table(skipped).collect()
    return [
        *outline(games, skipped, runs, model, store.state()),
        *paper_sections(runs, store.state()),
    ]


def _charts(blocks: Sequence[Block], place: str) -> Iterator[tuple[str, go.Figure]]:
    for block in blocks:
        match block:
            case Chart():
                yield place + block.title, block.figure
            case Table() if block.shades:
                yield place + block.title, heat_map(block)
            case Row() | Details():
                yield from _charts(block.blocks, place)
            case Section():
                yield from _charts(block.blocks, f"{place}{block.title} / ")
            case Tabs():
                for label, panel in block.panels.items():
                    yield from _charts(panel, f"{place}{label} / ")
