"""The page of one game's review."""

import re
from typing import Any

import polars as pl

from fogline.explain.builds.execution import Execution
from fogline.explain.review.finding import Finding, Topic
from fogline.explain.review.inference import Inference, warning_spans
from fogline.explain.review.whole import BUILD_SECONDS, Review
from fogline.explain.review.words import percent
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
from fogline.reporting.prose import Link, Prose, Tone
from fogline.reporting.viewer import VISION_IS_AN_ESTIMATE, scouting, viewer
from fogline.rules.clock import clock, to_seconds

_TONES: dict[Topic, Tone] = {
    "Played": "quiet",
    "Turned": "",
    "Missed": "bad",
    "Scouted": "good",
    "Fooled": "warn",
    "Execution": "warn",
}
_CHAPTERS = {"starts": "Start", "openings": "Opening", "armies": "Army"}
_TIME = re.compile(r"\b(\d{1,3}:[0-5]\d)\b")
_LEAST_LOSSES = 200
_LAST_MINUTE = 8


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
    if review.fights.height:
        blocks.append(Section("Fights", [_fights(review)]))
    blocks.append(Section("Builds", _builds(review)))
    return Page(" against ".join(review.players["name"]), _subtitle(review), blocks)


def _subtitle(review: Review) -> Prose:
    day = review.played_at and f"{review.played_at.day} {review.played_at:%B %Y}"
    parts = (review.players["side"][0], review.map, day, clock(review.seconds))
    return Link(" · ".join(filter(None, parts)), None)


def _moment(seconds: float, view: int | None = None) -> str:
    """The address, within the page, that takes the viewer there."""
    return f"#at={seconds:.0f}" + ("" if view is None else f"&view={view}")


def _headline(review: Review, finding: Finding) -> Headline:
    """Each time is a link. The rest is passed as links to nowhere, since names must stay text."""
    view = None if finding.player is None else review.players["player"].index_of(finding.player)
    parts = [
        Link(part, _moment(to_seconds(part), view) if place % 2 else None)
        for place, part in enumerate(_TIME.split(finding.text))
    ]
    return Headline(parts, finding.topic, _TONES[finding.topic])


def _inferences(review: Review) -> list[Block]:
    tables = [
        Table(
            f"From what {name} had seen",
            _inference_rows(review, observer, view),
            formats={"At": "clock", "Chance": ".0%"},
            links={"At": "address"},
            notes={"Could tell": "note"},
            tones={"True?": "tone"},
        )
        for view, (observer, name) in enumerate(review.players["player", "name"].rows())
    ]
    how = (
        "This is what Fogline's predictor would have said to each player during the game, knowing "
        "only what they had seen. A strategy is listed when it first becomes clear, and a warning "
        "when it begins."
    )
    return [Row(tables), Text(how, quiet=True)]


def _inference_rows(review: Review, observer: int, view: int) -> pl.DataFrame:
    calls = review.calls.filter(~pl.col("too_early"), observer=observer).unique(
        ["method", "strategy"], keep="first", maintain_order=True
    )
    rows = [
        (
            call["seconds"],
            f"{_CHAPTERS[call['method']]}: {call['strategy']}",
            call["because_of"] and f"from {call['because_of']}",
            call["probability"],
            {True: "yes", False: "no", None: ""}[call["right"]],
            {True: "good", False: "bad", None: ""}[call["right"]],
        )
        for call in calls.iter_rows(named=True)
    ]
    rows += [
        (
            warning["seconds"],
            f"Warning: {warning['label']}",
            f"usually {percent(warning['usual'])}",
            warning["probability"],
            "no" if warning["came_seconds"] is None else f"at {clock(warning['came_seconds'])}",
            "bad" if warning["came_seconds"] is None else "good",
        )
        for warning in warning_spans(review.warnings.filter(observer=observer)).iter_rows(
            named=True
        )
    ]
    texts = dict.fromkeys(("Could tell", "note"), pl.String)
    schema = {
        "At": pl.Float64,
        **texts,
        "Chance": pl.Float64,
        "True?": pl.String,
        "tone": pl.String,
    }
    table = pl.DataFrame(rows, schema, orient="row").sort("At", maintain_order=True)
    return table.with_columns(
        pl.col("Chance").clip(upper_bound=0.99),
        address=pl.Series([_moment(at, view) for at in table["At"]], dtype=pl.String),
    )


def _fights(review: Review) -> Table:
    (first, first_name), (second, second_name) = review.players["player", "name"].rows()
    is_large = pl.col("attacker_lost") + pl.col("defender_lost") >= _LEAST_LOSSES
    rows = []
    for fight in review.fights.filter(is_large | (pl.col("kind") != "skirmish")).to_dicts():
        parts = {fight["attacker"]: "attacker", fight["defender"]: "defender"}
        swing = fight["chance_after"] - fight["chance_before"]
        gainer = review.name_of(fight["attacker" if swing > 0 else "defender"])
        is_attack = fight["kind"] in ("push", "harassment")
        by = f" by {review.name_of(fight['attacker'])}" if is_attack else ""
        rows.append(
            {
                "At": fight["start_seconds"],
                "address": _moment(fight["start_seconds"]),
                "Fight": fight["kind"].capitalize() + by,
                "where": fight["where"],
                f"{first_name} lost": fight[f"{parts[first]}_lost"],
                "first": fight[f"{parts[first]}_losses"],
                f"{second_name} lost": fight[f"{parts[second]}_lost"],
                "second": fight[f"{parts[second]}_losses"],
                "Swing": abs(swing),
                "gainer": f"to {gainer}" if round(swing, 2) else None,
            }
        )
    notes = {"Fight": "where", f"{first_name} lost": "first", f"{second_name} lost": "second"}
    return Table(
        "Fights, by what they cost",
        pl.DataFrame(rows),
        "Losses are minerals plus gas, on the whole map while the fight lasted. The swing is the "
        "change in the chance of winning over that time.",
        formats={"At": "clock", "Swing": ".0%"},
        links={"At": "address"},
        notes=notes | {"Swing": "gainer"},
    )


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
            pl.col("minute").is_between(2, _LAST_MINUTE)
        ).to_dicts(),
    }
    return Partial("execution.html", variables, ("viewer.css",))
