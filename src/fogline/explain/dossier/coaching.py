"""A self-review in sentences: how it is going, and what to work on against each race."""

from collections.abc import Iterator

import polars as pl

from fogline.explain.dossier.form import FEWEST_FOR_A_TREND, MEASURES, MINUTE
from fogline.explain.dossier.observed import window_words
from fogline.explain.dossier.profiles import SelfReview
from fogline.explain.dossier.wording import (
    Row,
    Sentence,
    findings,
    no_findings,
    out_of,
    plan_table,
    record_words,
    sentence_table,
)
from fogline.explain.plurals import counted, listed
from fogline.rules.clock import clock

_MOST_THREATS, _MOST_RECORDS, _MOST_SIDES = 2, 2, 3
_FEWEST_GAMES = 5
_SELDOM = 1 / 3
_NOTABLE_WORKERS, _NOTABLE_SECONDS = 3, 10
# Late enough to find the building in slower games too, with time left to prepare.
_LOOK_AFTER_SECONDS = 30
_ROUNDED_SECONDS = 5


def summary(review: SelfReview) -> pl.DataFrame:
    return sentence_table(
        [*_results(review), *_blind_spots(review), *_execution(review), *_progress(review)]
    )


def plan(review: SelfReview) -> pl.DataFrame:
    return plan_table({side: _plan(review, side) for side in review.sides["side"]})


def _results(review: SelfReview) -> Iterator[Sentence]:
    sides = review.sides.filter(pl.col("wins") + pl.col("losses") > 0)
    if sides.height:
        records = sides.select(pl.format("{}–{} in {}", "wins", "losses", "side")).to_series()
        yield Sentence("Record", f"You are {listed(records.head(_MOST_SIDES).to_list())}.")
    for row in findings(review.records, "worse")[:_MOST_RECORDS]:
        yield Sentence("You lose to", f"You are {record_words(row)}.", "bad")
    for row in findings(review.records, "better")[:1]:
        yield Sentence("You beat", f"You are {record_words(row)}.", "good")
    yield from no_findings(review.records, "you")


def _miss_words(row: Row) -> str:
    lost = row["lost_when_missed"]
    return (
        f"{row['threat']}: you had not seen the {row['sign']} in time in "
        f"{out_of(row['missed'], row['faced'], row['side'] + ' game')} that had it"
        + (f", and lost {lost if row['missed'] > 1 else 'it'}." if lost else ".")
    )


def _blind_spots(review: SelfReview) -> Iterator[Sentence]:
    looked = review.form["looked"].drop_nulls()
    if len(looked) >= _FEWEST_GAMES and looked.sum() < _SELDOM * len(looked):
        share = out_of(int(looked.sum()), len(looked))
        when = window_words("second look")
        text = f"You saw into their main {when}, when tech shows, in {share}."
        yield Sentence("Scouting", text, "warn")
    for row in _most_missed(review.threats):
        yield Sentence("Unscouted", _miss_words(row), "warn")


def _most_missed(threats: pl.DataFrame) -> list[Row]:
    """One for each building, since one look finds all that it makes."""
    is_harmless_once = (pl.col("missed") == 1) & (pl.col("lost_when_missed") == 0)
    often = threats.filter(pl.col("missed") >= _SELDOM * pl.col("faced"), ~is_harmless_once)
    distinct = often.unique(["side", "sign"], keep="first", maintain_order=True)
    return distinct.head(_MOST_THREATS).to_dicts()


def _shortfalls(form: pl.DataFrame) -> Iterator[str]:
    """Where these games are plainly behind the atlas's players in the same openings."""

    def means(name: str) -> tuple[float, float]:
        both = form.select(name, f"typical_{name}").drop_nulls()
        return both.mean().fill_null(0).row(0)

    workers, usual = means("workers")
    if usual - workers >= _NOTABLE_WORKERS:
        yield f"have {workers:.0f} workers at {MINUTE}:00 ({usual:.0f} is typical)"
    blocked, usual = means("blocked")
    if blocked - usual >= _NOTABLE_SECONDS:
        yield f"lose {blocked:.0f} s to supply blocks by {MINUTE}:00 ({usual:.0f} s is typical)"
    if (behind := form.select(pl.mean("behind")).item() or 0) >= _NOTABLE_SECONDS:
        yield f"run {behind:.0f} s behind the typical build"


def _execution(review: SelfReview) -> Iterator[Sentence]:
    if shortfalls := list(_shortfalls(review.form)):
        yield Sentence("Execution", f"On average you {listed(shortfalls)}.", "warn")
    elif review.form["behind"].count():
        yield Sentence("Execution", "You keep up with the typical builds of your openings.", "good")


def _progress(review: SelfReview) -> Iterator[Sentence]:
    changed = review.trends.drop_nulls("verdict").to_dicts()
    for row in changed:
        measure = MEASURES[row["measure"]]
        text = (
            f"{measure.title}: from {measure.words(row['earlier'])} in your earlier games to "
            f"{measure.words(row['later'])} in your later ones."
        )
        if row["verdict"] == "better":
            yield Sentence("Improving", text, "good")
        else:
            yield Sentence("Slipping", text, "bad")
    if not review.trends["later"].count():
        text = f"It takes {counted(FEWEST_FOR_A_TREND, 'dated game')} to look for a trend."
        yield Sentence("Trend", text, "quiet")
    elif not changed:
        yield Sentence("Trend", "Nothing has changed by more than chance so far.", "quiet")


def _plan(review: SelfReview, side: str) -> Iterator[Sentence]:
    for row in sorted(_most_missed(review.threats.filter(side=side)), key=lambda row: row["begun"]):
        look = min(row["begun"] + _LOOK_AFTER_SECONDS, (row["begun"] + row["ready"]) / 2)
        where = "around your bases" if 2 * row["proxied"] > row["faced"] else "in their base"
        text = (
            f"{row['threat']}: look {where} for the {row['sign']}, and if it is there, "
            f"{row['advice']}. In your games it was begun at about {clock(row['begun'])}, and the "
            f"threat was ready at {clock(row['ready'])}."
        )
        yield Sentence(f"Look at {clock(round(look / _ROUNDED_SECONDS) * _ROUNDED_SECONDS)}", text)
    for row in findings(review.records.filter(side=side).remove(level="side"), "worse")[
        :_MOST_RECORDS
    ]:
        yield Sentence("Study", f"These games: you are {record_words(row)}.", "bad")
    form = review.form.filter(side=side)
    if form.height >= _FEWEST_GAMES and (shortfalls := list(_shortfalls(form))):
        yield Sentence("Practise", f"Your opening. You {listed(shortfalls)}.")
