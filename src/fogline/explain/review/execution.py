"""The worst slip in a player's own build, if it is bad enough to mention."""

import polars as pl

from fogline.explain.builds.execution import LOOSE_MATCH, Execution
from fogline.explain.review.course import Course
from fogline.explain.review.finding import Finding
from fogline.rules.clock import clock
from fogline.rules.pieces import PIECES

_LONG_BLOCK_SECONDS, _LONG_BLOCK_OF_WINNER_SECONDS = 25, 40
_LAST_BLOCK_SECONDS = 480
_FAR_BEHIND_SECONDS = 35
# When a player takes a gas or makes a first Queen is more a matter of taste.
_MILESTONES = [
    each.label
    for each in PIECES.values()
    if each.role in ("base", "production", "tech") and each.name != "OrbitalCommand"
]
_SETTLED_CHANCE = 0.1


def execution_findings(course: Course, executions: dict[int, Execution]) -> list[Finding]:
    findings = []
    for player, execution in executions.items():
        if course.players.filter(player=player)["result"].item() == "win":
            slips = _block(course, player, execution, _LONG_BLOCK_OF_WINNER_SECONDS)
        else:
            slips = _delay(course, execution)
            slips += _block(course, player, execution, _LONG_BLOCK_SECONDS)
        if slips:
            text = f"{course.name_of(player)} {', and '.join(slips)}."
            findings.append(Finding("Execution", text, player))
    return findings


def _delay(course: Course, execution: Execution) -> list[str]:
    """Only a delay that lasted, and came before any attack or proxy that would explain it."""
    if execution.fell_behind_at is None or execution.match < LOOSE_MATCH:
        return []
    since = execution.steps["step"].index_of(execution.fell_behind_at)
    attacks = course.fights.filter(pl.col("kind") != "skirmish")["start_seconds"]
    proxies = course.buildings.filter("proxy")["begun_seconds"]
    late = execution.steps[since:].filter(
        pl.col("behind") >= _FAR_BEHIND_SECONDS,
        pl.col("actual") <= min([course.seconds, *attacks, *proxies]),
        pl.col("step").str.replace(r"^\d\w+ ", "").is_in(_MILESTONES),
        verdict="late",
    )
    return [
        f"began the {step['step']} at {clock(step['actual'])}, {step['behind']} s later than is "
        "typical of this opening"
        for step in late.sort("behind").tail(1).iter_rows(named=True)
    ]


def _block(course: Course, player: int, execution: Execution, least_seconds: int) -> list[str]:
    """Only while the game was still open."""
    chances = course.win_chances.filter(player=player)
    is_open = pl.col("probability").is_between(_SETTLED_CHANCE, 1 - _SETTLED_CHANCE)
    last_open = chances.filter(is_open)["seconds"].max()
    blocks = execution.blocks.filter(
        pl.col("seconds") >= least_seconds,
        pl.col("start_seconds") <= pl.min_horizontal(pl.lit(last_open), _LAST_BLOCK_SECONDS),
    )
    return [
        f"was supply-blocked at {block['supply_cap']} for about {block['seconds']:.0f} s from "
        f"{clock(block['start_seconds'])}"
        for block in blocks.sort("seconds").tail(1).iter_rows(named=True)
    ]
