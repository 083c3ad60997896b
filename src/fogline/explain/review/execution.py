"""The worst slip in a player's own build, if it is bad enough to mention."""

import polars as pl

from fogline.explain.builds.execution import Execution
from fogline.explain.review.course import Course
from fogline.explain.review.finding import Finding
from fogline.rules.clock import clock

_LONG_BLOCK_SECONDS, _LAST_BLOCK_SECONDS = 25, 480
_FAR_BEHIND_SECONDS = 25
_SETTLED_CHANCE = 0.1


def execution_findings(course: Course, executions: dict[int, Execution]) -> list[Finding]:
    findings = []
    for player, execution in executions.items():
        slips = [*_delay(course, player, execution), *_block(course, player, execution)]
        if slips:
            text = f"{course.name_of(player)} {', and '.join(slips)}."
            findings.append(Finding("Execution", text, player))
    return findings


def _delay(course: Course, player: int, execution: Execution) -> list[str]:
    """Only before the first attack, after which a late step is an answer to it."""
    if execution.fell_behind_at is None:
        return []
    step = execution.steps.row(by_predicate=pl.col("step") == execution.fell_behind_at, named=True)
    fights = course.fights.filter(
        pl.col("start_seconds") < step["actual"], pl.col("kind") != "skirmish"
    )
    if step["behind"] < _FAR_BEHIND_SECONDS or fights.height:
        return []
    return [
        f"fell behind this opening's typical build at the {step['step']}, which came at "
        f"{clock(step['actual'])}, {step['behind']} s late"
    ]


def _block(course: Course, player: int, execution: Execution) -> list[str]:
    """Only while the game was still open."""
    chances = course.win_chances.filter(player=player)
    is_open = pl.col("probability").is_between(_SETTLED_CHANCE, 1 - _SETTLED_CHANCE)
    last_open = chances.filter(is_open)["seconds"].max()
    blocks = execution.blocks.filter(
        pl.col("seconds") >= _LONG_BLOCK_SECONDS,
        pl.col("start_seconds") <= pl.min_horizontal(pl.lit(last_open), _LAST_BLOCK_SECONDS),
    )
    return [
        f"was supply-blocked at {block['supply_cap']} for about {block['seconds']:.0f} s from "
        f"{clock(block['start_seconds'])}"
        for block in blocks.sort("seconds").tail(1).iter_rows(named=True)
    ]
