"""A whole review: a game's course, both builds, what could be inferred, and what to make of it."""

import html
from dataclasses import dataclass
from typing import Any

import polars as pl

from fogline.explain.book import Book
from fogline.explain.builds.execution import Execution, measure_execution
from fogline.explain.builds.lines import build_order
from fogline.explain.builds.steps import ordered_steps
from fogline.explain.cards import story
from fogline.explain.review.clues import find_clues
from fogline.explain.review.course import Course
from fogline.explain.review.execution import execution_findings
from fogline.explain.review.finding import Finding
from fogline.explain.review.inference import Inference
from fogline.explain.review.missed import hallucination_findings, scouting_findings
from fogline.explain.review.turning import turning_findings
from fogline.rules.clock import clock
from fogline.tables import GameSet

BUILD_SECONDS = 420
"""Where the build orders end."""

_CHAPTER_COLUMNS = {"starts": "start", "openings": "opening", "armies": "army"}


@dataclass(frozen=True, repr=False, kw_only=True)
class Review(Course):
    """`players` also has each one's `start`, `opening` and `army`."""

    findings: list[Finding]
    """What a coach would say first."""
    calls: pl.DataFrame
    """This and the next two are as in `Inference`."""
    forecast: pl.DataFrame
    warnings: pl.DataFrame
    build_orders: pl.DataFrame
    """`player`, then `supply`, `time`, `step` and the other columns of `builds.lines.LINES`."""
    executions: dict[int, Execution]
    """By player, for those whose opening has a typical build."""

    def _repr_html_(self) -> str:
        said = (f"<p><b>{each.topic}.</b> {html.escape(each.text)}</p>" for each in self.findings)
        return "".join(said) + super()._repr_html_()


def review_game(
    game: GameSet,
    course: Course,
    *,
    book: Book,
    placed: pl.DataFrame,
    inference: Inference,
) -> Review:
    """`placed` is the game's rows of `book.place`."""
    players = course.players
    for chapter, column in _CHAPTER_COLUMNS.items():
        named = placed.filter(method=chapter).select("player", pl.col("strategy").alias(column))
        players = players.join(named, on="player", how="left", maintain_order="left")
    executions = {
        player: measure_execution(game, course.game_id, player, typical, book.field(key))
        for player, key in placed.filter(method="openings")["player", "key"].drop_nulls().rows()
        if not (typical := book.typical_build(key)).is_empty()
    }
    steps = ordered_steps(game, game.players.select("game_id", "player"), BUILD_SECONDS)
    orders = [
        build_order(steps.filter(player=player)).select(
            pl.lit(player, pl.Int8).alias("player"), pl.all()
        )
        for player in players["player"]
    ]
    clues = find_clues(course, game)
    findings = [
        _played(players, course.seconds),
        *turning_findings(course),
        *scouting_findings(course, clues, inference.warnings),
        *hallucination_findings(course),
        *execution_findings(course, executions),
    ]
    given: dict[str, Any] = {**vars(course), **vars(inference), "players": players}
    return Review(
        **given,
        findings=findings,
        build_orders=pl.concat(orders),
        executions=executions,
    )


def _played(players: pl.DataFrame, seconds: float) -> Finding:
    sentences = []
    for player in players.iter_rows(named=True):
        chapters = [player[column] for column in _CHAPTER_COLUMNS.values()]
        played = story(*chapters) if any(chapters) else "nothing that has a name"
        sentences.append(f"{player['name']} ({player['race']}) played {played}.")
    winners = players.filter(result="win")["name"]
    ending = f"{winners[0]} won" if len(winners) else "It ended without a winner"
    return Finding("Played", " ".join([*sentences, f"{ending} at {clock(seconds)}."]))
