"""Where a game turned, or else how it was won."""

from typing import Any

import polars as pl

from fogline.explain.review.course import Course
from fogline.explain.review.finding import Finding
from fogline.explain.review.words import percent
from fogline.features.fights import ATTACKS
from fogline.rules.clock import clock

_LEAST_SWING, _LEAST_KILLED = 0.12, 200
_KEPT_LEAD, _CLEAR_LEAD, _THROWN_LEAD = 0.55, 0.7, 0.75
_EVEN, _FAVOURED = 0.5, 0.6
_FIRST_MINUTE_SECONDS = 60
_LARGER_ARMY, _LEAST_ARMY = 1.25, 500
_LARGE_BANK = 1000
_NEARLY_MAXED = 180
_WORKER_LEAD = 5
_MOMENTS_BEFORE = 8
_ONE_MOMENT_SECONDS = 10


def turning_findings(course: Course) -> list[Finding]:
    """For a game without a winner, the player whom the chances favoured last stands in."""
    won = course.players.filter(result="win")["player"]
    last = course.win_chances.sort("seconds", "probability")["player"][-1]
    winner = won[0] if len(won) else last
    fight = turning_fight(course, winner)
    loser = course.opponent_of(winner)
    losers_last = course.win_chances.filter(player=loser)["probability"][-1]
    if losers_last >= _CLEAR_LEAD:
        text = (
            f"{course.name_of(loser)} was ahead when the game ended at {clock(course.seconds)}, "
            f"and had a chance of winning of {percent(losers_last)}."
        )
        return [Finding("Turned", text)]
    if fight is None:
        sentences = _of_slow_lead(course, winner)
    else:
        sentences = _of_fight(course, fight, winner)
        if fight["before"] >= _CLEAR_LEAD:
            earlier = fight["start_seconds"] - _FIRST_MINUTE_SECONDS
            sentences = [*_of_lead(course, winner, earlier), *sentences]
        elif fight["after"] < _CLEAR_LEAD:
            sentences += _of_slow_lead(course, winner, after=fight)
    if len(won):
        sentences += _of_lost_lead(course, winner, fight)
    return [Finding("Turned", " ".join(sentences), None, fight["start_seconds"] if fight else None)]


def turning_fight(course: Course, winner: int) -> dict[str, Any] | None:
    """The fight that gave `winner` the most, counting only what was never given back."""

    def of_winner(column: str) -> pl.Expr:
        return pl.when(attacker=winner).then(column).otherwise(1 - pl.col(column))

    own = course.win_chances.filter(player=winner).sort("seconds")
    own = own.cast({"seconds": pl.Float64})
    chance = pl.col("probability")
    # A fight that only makes up for a dip of the last few moments has changed nothing.
    lately = own.select(
        start_seconds="seconds", lately=chance.rolling_mean(_MOMENTS_BEFORE, min_samples=1)
    )
    lowest = own.select(end_seconds="seconds", lowest=chance.cum_min(reverse=True))
    killed = pl.when(attacker=winner).then("defender_lost").otherwise("attacker_lost")
    fights = (
        course.fights.join_asof(lately, on="start_seconds")
        .sort("end_seconds")
        .join_asof(lowest, on="end_seconds", strategy="forward")
        .with_columns(before=of_winner("chance_before"), after=of_winner("chance_after"))
        .with_columns(level=pl.max_horizontal("before", "lately"))
        .with_columns(kept=pl.mean_horizontal("after", "lowest") - pl.col("level"))
        .filter(
            pl.col("after") - pl.col("level") >= _LEAST_SWING,
            pl.col("kept") > 0,
            killed >= _LEAST_KILLED,  # The chance also moves for other reasons.
        )
    )
    return fights.sort("kept").row(-1, named=True) if fights.height else None


def _of_fight(course: Course, fight: dict[str, Any], winner: int) -> list[str]:
    if fight["after"] < _EVEN:
        opening = "The comeback began with"
    elif fight["before"] < _FAVOURED or fight["after"] < _CLEAR_LEAD:
        opening = "It turned on"
    else:
        opening = "It was decided by"
    return [
        f"{opening} {_fight_words(course, fight, is_failed=fight['attacker'] != winner)}.",
        f"{_trade(course, fight, winner)}, and their chance of winning rose from "
        f"{percent(fight['before'])} to {percent(fight['after'])}.",
        *_of_armies(course, fight, course.opponent_of(winner)),
    ]


def _fight_words(course: Course, fight: dict[str, Any], *, is_failed: bool = False) -> str:
    start, end = fight["start_seconds"], fight["end_seconds"]
    is_brief = end - start < _ONE_MOMENT_SECONDS
    when = f"at {clock(start)}" if is_brief else f"from {clock(start)} to {clock(end)}"
    whose = "a"
    if fight["kind"] in ATTACKS:
        whose = f"{course.name_of(fight['attacker'])}'s{' failed' if is_failed else ''}"
    return f"{whose} {fight['kind']} {fight['where']}, {when}"


def _trade(course: Course, fight: dict[str, Any], player: int) -> str:
    parts = ("attacker", "defender") if fight["attacker"] == player else ("defender", "attacker")
    lost, killed = (fight[f"{part}_losses"] for part in parts)
    if not fight[f"{parts[1]}_lost"]:
        return f"{course.name_of(player)} lost {lost}"
    price = f"for {lost}" if fight[f"{parts[0]}_lost"] else "at no cost"
    return f"{course.name_of(player)} killed {killed} {price}"


def _of_armies(course: Course, fight: dict[str, Any], loser: int) -> list[str]:
    """Whether the fight was lost before it began."""
    standing = _economy_at(course, fight["start_seconds"])
    if not standing or fight["kind"] not in ("battle", "push"):
        return []
    own, other = standing[loser], standing[course.opponent_of(loser)]
    smaller, larger = sorted((own["army_value"], other["army_value"]))
    facts = []
    if larger >= max(_LARGER_ARMY * smaller, _LEAST_ARMY):
        size = "the smaller" if own["army_value"] == smaller else "the larger"
        facts.append(f"{size} army, worth {own['army_value']:,} against {other['army_value']:,}")
    if own["bank"] >= _LARGE_BANK and own["supply_used"] < _NEARLY_MAXED:
        facts.append(f"{round(own['bank'], -2):,} unspent")
    return [f"{course.name_of(loser)} went in with {', and '.join(facts)}."] if facts else []


def _of_slow_lead(course: Course, winner: int, after: dict[str, Any] | None = None) -> list[str]:
    """How a game was won that no fight turned, or that was still open `after` one."""
    if lead := _of_lead(course, winner, course.seconds):
        losses = pl.col("attacker_lost") + pl.col("defender_lost")
        since = after["end_seconds"] if after else 0
        fights = course.fights.filter(losses >= _LEAST_ARMY, pl.col("start_seconds") >= since)
        if fights.is_empty():
            return lead
        fight = fights.top_k(1, by=losses).row(0, named=True)
        largest = "No one fight turned it. The largest"
        if after:
            largest = f"The largest fight after {clock(since)}"
        return [
            *lead,
            f"{largest} was {_fight_words(course, fight)}: {_trade(course, fight, winner)}.",
        ]
    last = course.win_chances.filter(player=winner)["probability"][-1]
    return [
        f"Nothing had settled the game when it ended at {clock(course.seconds)}: "
        f"{course.name_of(winner)}'s chance of winning was {percent(last)}."
    ]


def _of_lead(course: Course, winner: int, until_seconds: float) -> list[str]:
    """How the lead that `winner` had at `until_seconds` began, if there was one."""
    own = course.win_chances.filter(pl.col("seconds") <= until_seconds, player=winner)
    chance, name = pl.col("probability"), course.name_of(winner)
    ahead = own.filter(chance.cum_min(reverse=True) >= _KEPT_LEAD, chance >= _CLEAR_LEAD)
    if ahead.is_empty():
        return []
    since, first_chance = ahead["seconds", "probability"].row(0)
    if since < _FIRST_MINUTE_SECONDS:
        return [f"{name} was the favourite from the start, at {percent(first_chance)}."]
    leads = []
    if standing := _economy_at(course, since):
        mine, other = standing[winner], standing[course.opponent_of(winner)]
        if mine["workers"] >= other["workers"] + _WORKER_LEAD:
            leads.append(f"{mine['workers']} workers to {other['workers']}")
        if mine["army_value"] >= max(_LARGER_ARMY * other["army_value"], _LEAST_ARMY):
            leads.append(f"an army worth {mine['army_value']:,} to {other['army_value']:,}")
    lead = f", with {' and '.join(leads)}" if leads else ""
    return [f"{name} was ahead from {clock(since)} on{lead}."]


def _of_lost_lead(course: Course, winner: int, fight: dict[str, Any] | None) -> list[str]:
    """The loser's best moment, if the sentence about the fight does not already show it."""
    loser = course.opponent_of(winner)
    own = course.win_chances.filter(player=loser)
    if fight:  # While it rages, the chance swings with whose units happen to die first.
        own = own.remove(pl.col("seconds").is_between(fight["start_seconds"], fight["end_seconds"]))
    best = own.sort("probability").row(-1, named=True)
    shown = 1 - fight["before"] if fight else 0
    if best["probability"] < max(_THROWN_LEAD, shown + _LEAST_SWING):
        return []
    if best["seconds"] >= course.seconds - _ONE_MOMENT_SECONDS:
        return []
    return [
        f"{course.name_of(loser)} had stood at {percent(best['probability'])} at "
        f"{clock(best['seconds'])}."
    ]


def _economy_at(course: Course, seconds: float) -> dict[int, dict[str, Any]]:
    """Each player's last statistics, or none unless both have some."""
    last = course.economy.filter(pl.col("seconds") <= seconds).unique("player", keep="last")
    return {row["player"]: row for row in last.iter_rows(named=True)} if last.height == 2 else {}
