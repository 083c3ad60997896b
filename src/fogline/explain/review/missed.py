"""What a player missed or found, in sentences."""

import math
from collections import Counter
from typing import Any

import polars as pl

from fogline.explain.review.clues import AFTERMATH_SECONDS, LEAST_NOTICE_SECONDS, Clue
from fogline.explain.review.course import Course
from fogline.explain.review.finding import Finding
from fogline.explain.review.words import losses_in_words, percent, plural
from fogline.rules.clock import LOOPS_PER_SECOND, clock, to_loop
from fogline.rules.pieces import PIECE_CODES, PIECES, label_of
from fogline.rules.threats import THREATS
from fogline.vision.confidence import PROBABLE_BELOW

_REACTION_SECONDS = 40  # A Spore Crawler, a Turret or an Observer takes about this, with the walk.
_LEAST_DAMAGE = 200
_WORTH_FINDING, _WORTH_MISSING = 1.5, 2
_SHARE_OF_MAIN = 0.3
_LOOK_SECONDS, _LOOK_ROUNDED_SECONDS = 15, 5
_HARMLESS_HALLUCINATIONS = ("Phoenix", "Probe")  # They are scouts, and nobody believes in them.


def scouting_findings(course: Course, clues: list[Clue], warnings: pl.DataFrame) -> list[Finding]:
    """For each player, the weightiest clue that they missed, or else one that they found.

    `warnings` is as in `Review`.
    """
    misses, finds = [], []
    for observer in dict.fromkeys(clue.observer for clue in clues):
        own = [clue for clue in clues if clue.observer == observer]
        if own[0].weight >= _WORTH_FINDING and not own[0].is_missed:
            text = _found_in_time(course, own[0])
            finds.append(Finding("Scouted", text, observer, own[0].found_seconds))
        missed = next((clue for clue in own if clue.is_missed), None)
        if missed and missed.weight >= _WORTH_MISSING:
            told = (say(course, missed) for say in (_not_seen, _last_look, _passed_by, _what_came))
            lesson = (_next_time(course, missed), _warned(missed, warnings))
            seconds = missed.building["done_seconds"]
            misses.append(Finding("Missed", " ".join(filter(None, told)), observer, seconds))
            misses.append(Finding("Next time", " ".join(filter(None, lesson)), observer, seconds))
    return misses + finds[:1] if misses else finds


def hallucination_findings(course: Course) -> list[Finding]:
    shown = course.hallucinations.filter(~pl.col("piece").is_in(_HARMLESS_HALLUCINATIONS))
    return [
        Finding(
            "Fooled",
            f"The {label_of(piece)} that {course.name_of(observer)} saw at {clock(seconds)} was a "
            "hallucination.",
            observer,
            seconds,
        )
        for observer, piece, seconds in shown.unique(
            "observer", keep="first", maintain_order=True
        ).rows()
    ]


def _building_words(clue: Clue) -> str:
    piece = clue.building["piece"]
    kind = "proxy " if clue.building["proxy"] else ""
    return f"{clue.count} {kind}{plural(piece)}" if clue.count > 1 else f"{kind}{label_of(piece)}"


def _begun(course: Course, clue: Clue) -> str:
    building = clue.building
    piece = PIECES[building["piece"]]
    verb = "added" if piece.role == "addon" else "finished" if piece.morphed else "began"
    return (
        f"the {_building_words(clue)} that {course.name_of(building['player'])} {verb} at "
        f"{clock(building['begun_seconds'])}, {building['where']}"
    )


def _not_seen(course: Course, clue: Clue) -> str:
    name = course.name_of(clue.observer)
    if clue.found_seconds is None:
        return f"{name} never saw {_begun(course, clue)}."
    return f"Not until {clock(clue.found_seconds)} did {name} see {_begun(course, clue)}."


def _found_in_time(course: Course, clue: Clue) -> str:
    assert clue.found_seconds is not None
    name = course.name_of(clue.observer)
    found = "probably found" if clue.building["probable"] else "found"
    text = f"At {clock(clue.found_seconds)} {name} {found} {_begun(course, clue)}."
    is_attack_known = clue.due_seconds < course.seconds and clue.building["role"] != "defence"
    if clue.notice_seconds <= 0 or not (clue.unit or is_attack_known):
        return text
    event = _first_unit(clue.unit) if clue.unit else "the attack"
    return f"{text} That was {clue.notice_seconds} s before {event}."


def _first_unit(unit: str) -> str:
    if PIECES[unit].kind == "upgrade":
        return f"{label_of(unit)} finished"
    return f"the first {label_of(unit)} came"


def _last_look(course: Course, clue: Clue) -> str:
    """Without the replay, only looks into the main are known."""
    name, building = course.name_of(clue.observer), clue.building
    if course.scene is None:
        looks = _looks_before(course, clue)
        if not _is_in_main(building) or _passed_by(course, clue):
            return ""
        if looks.is_empty():
            return f"{name} had not looked into that main."
        last = min(looks["end_seconds"][-1], clue.due_seconds)
        return f"{name} had last seen any of that main at {clock(last)}."

    from fogline.vision.queries import last_in_sight

    place, loop = [(building["x"] + 0.5, building["y"] + 0.5)], to_loop(building["begun_seconds"])
    last_loop, confidence = last_in_sight(course.scene, clue.observer, place, loop).row(0)
    subject = name if clue.found_seconds is None else f"Before that, {name}"
    if last_loop is None:
        return f"{subject} had not once looked there."
    probably = "probably " if confidence < PROBABLE_BELOW else ""
    return f"{subject} had {probably}last looked there at {clock(last_loop / LOOPS_PER_SECOND)}."


def _passed_by(course: Course, clue: Clue) -> str:
    begun = clue.building["begun_seconds"]
    since = _looks_before(course, clue).filter(
        pl.col("end_seconds") > begun + _LOOK_SECONDS,
        pl.col("start_seconds") < clue.last_use_seconds - _LOOK_SECONDS,
        pl.col("end_seconds") < (clue.found_seconds or math.inf),
        pl.col("share") >= _SHARE_OF_MAIN,
    )
    if since.is_empty() or not _is_in_main(clue.building):
        return ""
    start, end = since["start_seconds", "end_seconds"].row(0)
    when = f"at {clock(start)}" if start >= begun else f"that lasted until {clock(end)}"
    return f"A look into the main {when} did not reach it."


def _looks_before(course: Course, clue: Clue) -> pl.DataFrame:
    return course.looks.filter(pl.col("start_seconds") < clue.due_seconds, observer=clue.observer)


def _is_in_main(building: dict[str, Any]) -> bool:
    return bool(building["where"].endswith("their main"))


def _what_came(course: Course, clue: Clue) -> str:
    if clue.unit is None or not clue.is_unit_seen:
        if clue.unit and clue.out_seconds and PIECES[clue.unit].kind == "upgrade":
            return f"{label_of(clue.unit)} finished at {clock(clue.out_seconds)}."
        if clue.unit and clue.out_seconds:
            return f"The first {label_of(clue.unit)} came out at {clock(clue.out_seconds)}."
        is_attacked = clue.due_seconds < course.seconds
        return f"The attack came at {clock(clue.due_seconds)}." if is_attacked else ""
    text = f"The first {label_of(clue.unit)} was seen at {clock(clue.due_seconds)}"
    kills = _kills(course, clue)
    if sum(PIECES[piece].value * count for piece, count in kills.items()) < _LEAST_DAMAGE:
        return f"{text}."
    until = min(clue.due_seconds + AFTERMATH_SECONDS, course.seconds)
    return f"{text}, and by {clock(until)} {plural(clue.unit)} had killed {losses_in_words(kills)}."


def _kills(course: Course, clue: Clue) -> Counter[str]:
    """What the clue's unit killed up to the end of the aftermath. Only the replay says."""
    if course.scene is None or clue.unit is None:
        return Counter()
    lives, names = course.scene.recording.lives, list(PIECES)
    is_victim = (
        (lives["player"] == clue.observer)
        & (lives["killer_player"] == clue.building["player"])
        & (lives["killer_piece"] == PIECE_CODES[clue.unit])
        & (lives["hallucinated"] == 0)
        & (lives["end_loop"] <= to_loop(clue.due_seconds + AFTERMATH_SECONDS))
    )
    return Counter(names[code] for code in lives["piece"][is_victim])


def _warned(clue: Clue, warnings: pl.DataFrame) -> str:
    if clue.threat is None:
        return ""
    in_time = warnings.filter(
        pl.col("seconds") <= clue.last_use_seconds - LEAST_NOTICE_SECONDS,
        observer=clue.observer,
        threat=clue.threat,
    )
    if in_time.is_empty():
        return ""
    seconds, probability, usual = in_time["seconds", "probability", "usual"].row(0)
    return (
        f"What they had seen by {clock(seconds)} already put {plural(clue.threat)} at "
        f"{percent(probability)}, against the usual {percent(usual)}."
    )


def _next_time(course: Course, clue: Clue) -> str:
    """From when the building is there, until there is just time left to answer it."""
    step, building = _LOOK_ROUNDED_SECONDS, clue.building
    ready = clue.out_seconds or building["done_seconds"] + _REACTION_SECONDS
    first = math.ceil((building["begun_seconds"] + 1) / step) * step
    last = math.floor((min(clue.due_seconds, ready) - _REACTION_SECONDS) / step) * step
    is_window = last > first + step
    when = f"between {clock(first)} and {clock(last)}" if is_window else f"at about {clock(first)}"
    if building["proxy"]:
        how = "check for proxies"
    elif _is_in_main(building):
        how = "look through the enemy's whole main"
    else:
        how = "look beyond the enemy's main"
    answer = THREATS[clue.threat].advice if clue.threat and is_window else None
    reason = f", while there is time to answer it: {answer}" if answer else ""
    return f"{course.name_of(clue.observer)} should {how} {when}{reason}."
