"""How `scout` shows a player in the terminal."""

from pathlib import Path

import polars as pl

from fogline.cli.display import say, say_notes, show_table, suggest
from fogline.defaults import UNCLASSIFIED
from fogline.explain.dossier import Dossier, Profile, SelfReview
from fogline.explain.dossier.briefing import timing_words
from fogline.explain.dossier.form import MEASURES
from fogline.explain.plurals import counted
from fogline.rules.races import side_words

_MOST_OPENINGS, _MOST_RECORDS, _MOST_GAMES = 5, 5, 5
_RECORD = pl.format("{}–{}", "wins", "losses").alias("record")
_PERCENT = dict.fromkeys(("lately", "field"), ".0%")


def show(profile: Dossier | SelfReview, page: Path | None) -> None:
    """`page` is where it was saved, if it was."""
    accounts = ", ".join(profile.accounts) or "no account"
    say(f"{profile.name} ({accounts}), {counted(profile.games, 'game')}", "bold")
    if profile.other_names:
        say(f"Also known as {', '.join(profile.other_names)}.")
    _say_sentences(profile.summary)
    if isinstance(profile, SelfReview):
        _show_form(profile)
    _show_games(profile)
    for side, games in profile.sides["side", "games"].rows():
        say(f"{side_words(side)}, {counted(games, 'game')}", "bold")
        if isinstance(profile, Dossier):
            _show_habits(profile, side)
        else:
            _show_records(profile, side)
        _say_sentences(profile.plan.filter(side=side))
    say_notes(profile.notes)
    if page:
        say(f"Wrote {page}.")
    else:
        suggest("--to PAGE.html saves all of it as a page, and `fogline review ID` opens a game.")


def _say_sentences(sentences: pl.DataFrame) -> None:
    for label, text in sentences["label", "text"].rows():
        say(f"  {label}: {text}")
    say()


def _show_habits(dossier: Dossier, side: str) -> None:
    openings = dossier.openings.filter(side=side).head(_MOST_OPENINGS)
    rows = openings.select(
        pl.col("strategy").fill_null(UNCLASSIFIED).alias("opening"),
        _RECORD,
        games="count",
        lately="recent_share",
        field="field",
    )
    show_table("", rows.select("opening", "games", "lately", "field", "record"), _PERCENT)
    for row in dossier.timings.filter(side=side).slice(1).to_dicts():  # The plan has the first.
        say(f"  Stands out: {timing_words(row)}.")


def _show_records(review: SelfReview, side: str) -> None:
    records = review.records.filter(side=side, level="family").head(_MOST_RECORDS)
    if records.height:
        rows = records.select("against", _RECORD, pl.col("expected").alias("wins expected"))
        show_table("", rows, {"wins expected": ".1f"})


def _show_form(review: SelfReview) -> None:
    figures = {"mean": "you", "typical": "typical", "earlier": "earlier", "later": "later"}
    rows = []
    for row in review.trends.to_dicts():
        measure = MEASURES[row["measure"]]
        words = {
            title: None if row[name] is None else measure.words(row[name])
            for name, title in figures.items()
        }
        rows.append({"measure": measure.title, **words})
    if rows:
        show_table("Form", _without_blanks(pl.DataFrame(rows)))


def _show_games(profile: Profile) -> None:
    rows = profile.recent.head(_MOST_GAMES).select(
        "game_id",
        day=pl.col("played_at").dt.strftime("%Y-%m-%d"),
        side="side",
        against="against",
        result="result",
    )
    show_table("Latest games" if rows["day"].count() else "Some games", _without_blanks(rows))


def _without_blanks(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.select(column.name for column in rows if column.count())
