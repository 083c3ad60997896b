"""Printing build orders."""

import sys
from contextlib import redirect_stdout

import polars as pl

from fogline.cli import display
from fogline.explain.builds.described import Build
from fogline.explain.builds.execution import LAST_MINUTE_TOLD, Execution
from fogline.rules.clock import clock
from fogline.rules.pieces import label_of

_CHAPTERS = {"starts": "Start", "openings": "Opening", "armies": "Army"}


def show(build: Build) -> None:
    display.show_table(build.title, build.order.select("supply", "time", "step"))
    for (side,), placed in build.strategies.partition_by("side", as_dict=True).items():
        chapters = (
            f"{_CHAPTERS[method]}: {name}." for method, name in placed["method", "strategy"].rows()
        )
        display.say(f"{side}. {' '.join(chapters)}")
    display.say()
    if build.execution:
        _show_execution(build.execution)
    if not build.nearest_strategies.is_empty():
        openings = build.nearest_strategies.select("match", "side", opening="strategy")
        display.show_table("Nearest typical builds", openings, {"match": ".0%"})
    if not build.nearest_games.is_empty():
        games = build.nearest_games.select("match", "name", "side", "result", "map", "game_id")
        display.show_table("Nearest stored games", games, {"match": ".0%"})
    display.say_notes(build.notes)


def show_for_pasting(builds: list[Build], *, as_salt: bool) -> None:
    """Notes go to the error stream, so that the output can be saved or piped as it is."""
    for build in builds:
        if len(builds) > 1 and not as_salt:
            display.say(build.title)
        print(build.salt() if as_salt else build.text())
        with redirect_stdout(sys.stderr):
            display.say_notes(build.notes)
            if as_salt and (missing := build.not_in_salt()):
                display.say_notes([f"SALT cannot hold {', '.join(map(label_of, missing))}."])


def show_json(builds: list[Build]) -> None:
    display.show_json(
        builds=[
            vars(each) | {"execution": each.execution and vars(each.execution)} for each in builds
        ]
    )


def _show_execution(execution: Execution) -> None:
    times = pl.col("typical", "actual").map_elements(clock, pl.String)
    display.show_table(
        "Against the typical build", execution.steps.with_columns(times), {"behind": "+d"}
    )
    minutes = execution.minutes.filter(pl.col("minute") <= LAST_MINUTE_TOLD)
    if not minutes.is_empty():
        rows = minutes.select(
            "minute",
            workers=_beside_field("workers"),
            supply=_beside_field("supply"),
            **{"seconds blocked": _beside_field("blocked")},
        )
        display.show_table("By minute (the field's middle half)", rows)
    for sentence in execution.summary():
        display.say(sentence)
    display.say()


def _beside_field(measure: str) -> pl.Expr:
    with_field = pl.format("{} ({}-{})", measure, f"{measure}_low", f"{measure}_high")
    return with_field.fill_null(pl.col(measure).cast(pl.String))
