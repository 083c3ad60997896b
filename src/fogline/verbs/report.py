"""`report`: write `report.html` from what a workspace holds."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import cast

import plotly.graph_objects as go

from fogline import defaults
from fogline.discovery.run import Run
from fogline.explain.plurals import counted
from fogline.prediction.model import MODEL, load_model
from fogline.pseudonyms import StandIns
from fogline.reporting.heat_maps import heat_map
from fogline.reporting.outline import outline
from fogline.reporting.page import Block, Chart, Details, Page, Reusable, Row, Section, Table, Tabs
from fogline.reporting.reuse import Fragments
from fogline.studies.sections import cluster_blocks, paper_section
from fogline.tables import GameSet
from fogline.verbs.discover.stored import PAPER_METHODS, stored_run, stored_summary
from fogline.workspace.store import REPORT, SHARED_REPORT, Location, Workspace

_FRAGMENTS = "report-fragments"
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
        page = Page("Fogline, with pseudonyms", f"{subtitle} {_SHARED_NOTE}", blocks)
        return page.save(store.root / SHARED_REPORT)
    fragments = Fragments.load(store.result_path(_FRAGMENTS))
    path = Page("Fogline", subtitle, blocks).save(store.root / REPORT, fragments)
    store.save(_FRAGMENTS, Fragments(fragments.used))
    return path


def figures(*, workspace: Location = defaults.WORKSPACE) -> dict[str, go.Figure]:
    """The report's figures for a notebook, by their place in it: `Counters / PvT / title`."""
    store = Workspace.open(workspace)
    return dict(_charts(_blocks(store, _stored_runs(store)), ""))


def _stored_runs(store: Workspace) -> dict[str, Run]:
    """By method. The papers' are only summaries."""
    runs = {"openings": stored_run(store, "openings")}
    runs |= {method: stored_summary(store, method) for method in PAPER_METHODS}
    return {method: run for method, run in runs.items() if run}


def _subtitle(games: GameSet, runs: dict[str, Run]) -> str:
    """It speaks of the games that the strategies were found in, which a filter may narrow."""
    run = next(iter(runs.values()), None)
    used = games.only(run.assignments["game_id"]) if run else games
    count = counted(len(games), "game")
    if len(used) < len(games):
        count = f"{len(used):,} of the workspace's {count}"
    days = used.games["played_at"].drop_nulls().sort()
    if days.is_empty():
        return f"The strategies in {count}."
    first, last = f"{days[0]:%B %Y}", f"{days[-1]:%B %Y}"
    span = f"in {first}" if first == last else f"from {first} to {last}"
    return f"The strategies in {count}, played {span}."


def _blocks(store: Workspace, runs: dict[str, Run], pseudonyms: bool = False) -> list[Block]:
    games, skipped, state = store.games(), store.skipped(), store.state()
    path = store.result_path(MODEL)
    model = load_model(path) if path.exists() else None
    stand_ins = StandIns.of(store, games) if pseudonyms else None
    if stand_ins:
        games, runs = stand_ins.games(games), stand_ins.result(runs)
        skipped = stand_ins.table(skipped).collect()

    def clusters(method: defaults.Method) -> list[Block]:
        run = cast(Run, stored_run(store, method))
        return cluster_blocks(stand_ins.result(run) if stand_ins else run)

    blocks = outline(games, skipped, runs, model, state)
    for method in PAPER_METHODS:
        if method in runs:
            stamp = store.result_path(method).read_bytes()
            shown = Reusable(partial(clusters, method), stamp)
            blocks.append(paper_section(runs[method], state, shown))
    return blocks


def _charts(blocks: Sequence[Block], place: str) -> Iterator[tuple[str, go.Figure]]:
    for block in blocks:
        match block:
            case Chart():
                yield place + block.title, block.figure
            case Table() if block.shades:
                yield place + block.title, heat_map(block)
            case Row() | Details():
                yield from _charts(block.blocks, place)
            case Reusable():
                yield from _charts(block.make(), place)
            case Section():
                yield from _charts(block.blocks, f"{place}{block.title} / ")
            case Tabs():
                for label, panel in block.panels.items():
                    yield from _charts(panel, f"{place}{label} / ")
