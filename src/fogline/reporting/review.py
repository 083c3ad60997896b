"""The page of one game's review."""

import re
from typing import Any

import polars as pl

from fogline.explain.builds.execution import Execution
from fogline.explain.review.finding import Finding, Topic
from fogline.explain.review.inference import SOON_SECONDS, Inference, warning_spans
from fogline.explain.review.whole import BUILD_SECONDS, Review
from fogline.explain.review.words import percent
from fogline.features.fights import ATTACKS
from fogline.reporting.page import (
    Block,
    Headline,
    Headlines,
    Page,
    Partial,
    Row,
    Section,
    Table,
    Text,
)
from fogline.reporting.prose import Link, Prose, Tone, Verbatim
from fogline.reporting.viewer import VISION_IS_AN_ESTIMATE, scouting, viewer
from fogline.rules.clock import clock, to_seconds

_TONES: dict[Topic, Tone] = {
    "Played": "quiet",
    "Turned": "",
    "Missed": "bad",
    "Next time": "good",
    "Scouted": "good",
    "Fooled": "warn",
    "Execution": "warn",
}
_VERDICT_TONES = {"right": "good", "right family": "good", "wrong": "bad"}
_CHAPTERS = {"starts": "Start", "openings": "Opening", "armies": "Army"}
_TIME = re.compile(r"\b(\d{1,3}:[0-5]\d)\b")
_LEAST_LOSSES = 200
_FIRST_MINUTE, _LAST_MINUTE = 2, 8


def review_page(review: Review) -> Page:
    inference = Inference(review.calls, review.forecast, review.warnings)
    timed = [finding for finding in review.findings if finding.seconds is not None]
    opening_on = min(timed, key=lambda finding: finding.topic != "Missed", default=None)
    blocks: list[Block] = [
        Partial("scoreboard.html", {"players": review.players.to_dicts()}, ("viewer.css",)),
        Headlines([_headline(review, each) for each in review.findings if each.topic != "Played"]),
        viewer(review, inference, opening_on),
    ]
    if review.has_vision:
        estimate = Text(VISION_IS_AN_ESTIMATE, quiet=True)
        blocks.append(Section("Scouting", [*scouting(review), estimate]))
        blocks.append(Section("What each could tell", _inferences(review)))
    blocks += _fights(review)
    blocks.append(Section("Builds", _builds(review)))
    return Page(" against ".join(review.players["name"]), _subtitle(review), blocks)


def _subtitle(review: Review) -> Prose:
    played = review.played_at
    day = f"{played.day} {played:%B %Y}" if played else None
    parts = (review.players["side"][0], review.map, day, clock(review.seconds))
    return Verbatim(" · ".join(filter(None, parts)))


def _moment(seconds: float, view: int | None = None) -> str:
    """The address, within the page, that takes the viewer there."""
    return f"#at={seconds:.0f}" + ("" if view is None else f"&view={view}")


def _headline(review: Review, finding: Finding) -> Headline:
    """Each time is a link. Splitting on a group puts the times at the odd places."""
    view = None if finding.player is None else review.players["player"].index_of(finding.player)
    parts = [
        Link(part, _moment(to_seconds(part), view)) if place % 2 else Verbatim(part)
        for place, part in enumerate(_TIME.split(finding.text))
    ]
    return Headline(parts, finding.topic, _TONES[finding.topic])


def _inferences(review: Review) -> list[Block]:
    lists = [
        Partial("inferences.html", {"name": name, "rows": _inference_rows(review, observer, view)})
        for view, (observer, name) in enumerate(review.players["player", "name"].rows())
    ]
    how = (
        "This is what Fogline's predictor would have said to each player during the game, knowing "
        "only what they had seen. A strategy is listed when it first becomes clear, and a warning "
        "when it begins."
    )
    return [Row(lists), Text(how, quiet=True)]


def _inference_rows(review: Review, observer: int, view: int) -> list[dict[str, Any]]:
    calls = review.calls.filter(~pl.col("too_early"), observer=observer).unique(
        ["method", "strategy"], keep="first", maintain_order=True
    )
    rows: list[dict[str, Any]] = [
        call
        | {
            "kind": _CHAPTERS[call["method"]],
            "label": call["strategy"],
            "tone": _VERDICT_TONES.get(call["verdict"]),
        }
        for call in calls.iter_rows(named=True)
    ]
    warnings = warning_spans(review.warnings.filter(observer=observer))
    rows += [
        warning | {"kind": "Warning"} | _outcome(warning)
        for warning in warnings.iter_rows(named=True)
    ]
    return [
        row | {"address": _moment(row["seconds"], view), "chance": percent(row["probability"])}
        for row in sorted(rows, key=lambda row: row["seconds"])
    ]


def _outcome(warning: dict[str, Any]) -> dict[str, str]:
    came = warning["came_seconds"]
    if came is None:
        return {"verdict": "did not come", "tone": "bad"}
    if came > warning["end_seconds"] + SOON_SECONDS:
        return {"verdict": f"not until {clock(came)}", "tone": "warn"}
    return {"verdict": f"came at {clock(came)}", "tone": "good"}


def _fights(review: Review) -> list[Block]:
    """Each fight's losses and gain are given for the first player and then the second."""
    ids = review.players["player"].to_list()
    is_large = pl.col("attacker_lost") + pl.col("defender_lost") >= _LEAST_LOSSES
    rows: list[dict[str, Any]] = []
    for fight in review.fights.filter(is_large | (pl.col("kind") != "skirmish")).to_dicts():
        roles = ["attacker" if player == fight["attacker"] else "defender" for player in ids]
        swing = round(fight["chance_after"] - fight["chance_before"], 2)
        shown = {
            "address": _moment(fight["start_seconds"]),
            "by": review.name_of(fight["attacker"]) if fight["kind"] in ATTACKS else None,
            "lost": [fight[f"{role}_lost"] for role in roles],
            "losses": [fight[f"{role}_losses"] for role in roles],
            "gains": [swing if role == "attacker" else -swing for role in roles],
        }
        rows.append(fight | shown)
    if not rows:
        return []
    most = max(max(row["lost"]) for row in rows)
    variables = {"names": review.players["name"].to_list(), "fights": rows, "most": max(most, 1)}
    return [Section("Fights", [Partial("fights.html", variables)])]


def _builds(review: Review) -> list[Block]:
    orders, executions = [], []
    for player in review.players.iter_rows(named=True):
        lines = review.build_orders.filter(player=player["player"])
        orders.append(
            Table(
                f"{player['name']}'s build order, to {clock(min(BUILD_SECONDS, review.seconds))}",
                lines.select(Supply="supply", At="seconds", Step="step"),
                formats={"At": "clock"},
            )
        )
        if execution := review.executions.get(player["player"]):
            executions.append(_execution(player, execution))
    return [Row(executions), Row(orders)] if executions else [Row(orders)]


def _execution(player: dict[str, Any], execution: Execution) -> Partial:
    variables = {
        "player": player,
        "summary": execution.summary(),
        "steps": execution.steps.to_dicts(),
        "minutes": execution.minutes.filter(
            pl.col("minute").is_between(_FIRST_MINUTE, _LAST_MINUTE)
        ).to_dicts(),
    }
    return Partial("execution.html", variables, ("viewer.css",))
