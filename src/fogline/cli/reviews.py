"""Printing a game's review."""

import shutil
import textwrap

import polars as pl

from fogline.cli import display
from fogline.explain.review.whole import Review
from fogline.explain.review.words import percent
from fogline.rules.clock import clock

_INDENT, _WIDEST = 11, 100
_MOST_ROWS = 15
_MOST_FIGHTS, _LEAST_LOSSES = 6, 300


def show(review: Review) -> None:
    place = f" on {review.map}" if review.map else ""
    display.say(" against ".join(review.players["name"]) + place, "bold")
    width = max(min(shutil.get_terminal_size().columns, _WIDEST), 2 * _INDENT)
    for finding in review.findings:
        topic = finding.topic.ljust(_INDENT)
        display.say()
        display.say(
            textwrap.fill(
                finding.text,
                width,
                initial_indent=topic,
                subsequent_indent=" " * _INDENT,
                break_on_hyphens=False,
            )
        )
    display.say()
    _show_chances(review)
    _show_fights(review)
    display.say_notes(review.notes)


def show_json(review: Review) -> None:
    parts = vars(review) | {
        "findings": [vars(finding) for finding in review.findings],
        "executions": {player: vars(each) for player, each in review.executions.items()},
    }
    del parts["scene"]
    display.show_json(**parts)


def _show_chances(review: Review) -> None:
    player, name = review.players["player", "name"].row(0)
    step = 60 * (int(review.seconds / 60 / _MOST_ROWS) + 1)
    chances = review.win_chances.filter(pl.col("seconds") % step == 0, player=player)
    display.say(f"{name}'s chance of winning", "bold")
    display.say("".join(clock(seconds).rjust(6) for seconds in chances["seconds"][1:]))
    display.say("".join(percent(chance).rjust(6) for chance in chances["probability"][1:]))
    display.say()


def _show_fights(review: Review) -> None:
    losses = pl.col("attacker_lost") + pl.col("defender_lost")
    largest = review.fights.filter(losses >= _LEAST_LOSSES).top_k(_MOST_FIGHTS, by=losses)
    first = review.players["player"][0]
    rows = []
    for fight in largest.sort("start_seconds").iter_rows(named=True):
        parts = ("attacker", "defender") if fight["attacker"] == first else ("defender", "attacker")
        lost = {f"{review.name_of(fight[part])} lost": fight[f"{part}_lost"] for part in parts}
        what = f"{fight['kind']} {fight['where']}"
        rows.append({"at": clock(fight["start_seconds"]), "fight": what, **lost})
    if rows:
        display.show_table("The largest fights, in minerals plus gas", pl.DataFrame(rows))
