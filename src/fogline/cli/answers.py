"""How `scout` and `predict` show their answers."""

from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from fogline.cli.display import say, say_notes, show_table, suggest
from fogline.explain.agreement import UNCLASSIFIED
from fogline.rules.clock import clock
from fogline.rules.pieces import label_of
from fogline.rules.races import side_words

if TYPE_CHECKING:
    from fogline.explain.dossier import Dossier
    from fogline.verbs.predict import Predictions

_MOST_TIMELINES, _MOST_MAPS = 10, 12
_LIKELY_TECH = 0.3
_OPENING = pl.col("strategy").fill_null(UNCLASSIFIED).alias("opening")


def dossier(found: "Dossier") -> None:
    say(f"{found.name} ({', '.join(found.accounts) or 'no account'}), {found.games} games", "bold")
    share = {"share (95%)": _with_interval("share"), "field": _percent("field")}
    for (side,), own in found.openings.partition_by("side", as_dict=True).items():
        rows = own.select(
            _OPENING, games="count", **share, record=pl.format("{}–{}", "wins", "losses")
        )
        show_table(side_words(str(side)), rows)
        for row in own.drop_nulls("tell").iter_rows(named=True):
            say(row["strategy"], "bold")
            say(f"  Tell: {row['tell']} (right {row['tell_precision']:.0%} of the time).")
            for answer in found.answers.filter(side=side, strategy=row["strategy"]).iter_rows(
                named=True
            ):
                record = f"{answer['wins']} of {answer['games']}"
                verdict = "a counter" if answer["proven"] else "within chance"
                say(f"  Beaten by {answer['answer']} in {record} games: {verdict}.")
        say()
    by_map = found.maps.sort("count", "total", descending=True, maintain_order=True).head(
        _MOST_MAPS
    )
    show_table("Commonest by map", by_map.select("side", "map", _OPENING, games="count", **share))
    day = pl.col("played_at").dt.strftime("%Y-%m-%d")
    show_table(
        "Recent games", found.recent.select(day.alias("day"), "side", "against", _OPENING, "result")
    )
    say_notes(found.notes)
    suggest("`fogline predict REPLAY` shows when scouting gave one of these games away.")


def predictions(found: "Predictions", written: Path | None) -> None:
    shown = found.players.head(0 if written else _MOST_TIMELINES)
    for path, observer, name, race, opponent, actual in shown.rows():
        say(f"{Path(path).name}: what {name} ({race}) could tell of {opponent}", "bold")
        moments = found.moments.filter(path=path, observer=observer)
        rows = moments.select(
            time=pl.Series([clock(seconds) for seconds in moments["seconds"]]),
            opening=pl.when("too_early").then(pl.lit("too early to tell")).otherwise("strategy"),
            chance=pl.when(~pl.col("too_early")).then(_percent("probability")),
            **{"because of": pl.when(~pl.col("too_early")).then("because_of")},
        )
        show_table(f"The opening was: {actual}", rows)
        last = moments["seconds"][-1]
        unseen = found.hidden.filter(
            pl.col("chance") >= _LIKELY_TECH, path=path, observer=observer, seconds=last, seen=0
        )
        if likely := [
            f"{label_of(piece)} {chance:.0%}" for piece, chance in unseen["piece", "chance"].rows()
        ]:
            say(f"Not seen by {clock(last)}, but may exist: {', '.join(likely)}.\n")
    say_notes(
        f"Skipped {path}: {reason}. {detail}"
        for path, reason, detail in found.skipped.head(10).rows()
    )
    say_notes(found.notes)
    if written:
        say(f"Wrote the probabilities for {found.players.height:,} players to {written}.")
    else:
        suggest("--to FILE saves every probability, of every game.")


def _percent(column: str) -> pl.Expr:
    return pl.format("{}%", (100 * pl.col(column)).round().cast(pl.Int32))


def _with_interval(column: str) -> pl.Expr:
    return pl.format("{} ({} to {})", _percent(column), _percent("low"), _percent("high"))
