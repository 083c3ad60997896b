"""A dossier in sentences: what this opponent does, and a plan for each side."""

from collections.abc import Iterator

import polars as pl

from fogline.explain.dossier.observed import window_words
from fogline.explain.dossier.profiles import Dossier
from fogline.explain.dossier.wording import (
    FAMILY_WORDS,
    Row,
    Sentence,
    beside_field,
    findings,
    name_at,
    no_findings,
    out_of,
    plan_table,
    record_words,
    sentence_table,
)
from fogline.explain.plurals import counted, listed
from fogline.rules.clock import clock

_MOST_SIDES, _MOST_TIMINGS, _MOST_LOOKS, _MOST_NAMED = 3, 2, 4, 3
_HABIT_SHARE, _NOTABLE_SHARE = 0.5, 0.15
_MOST_IN_A_ROW = 2  # Of sentences of one kind.
_FEWEST_FOR_A_HABIT, _FEWEST_FOR_A_QUARTILE = 3, 8


def summary(dossier: Dossier) -> pl.DataFrame:
    sides = dossier.sides["side"].head(_MOST_SIDES)
    return sentence_table(
        [
            *(Sentence(side, _repertoire(dossier, side)) for side in sides),
            *_cheese(dossier),
            *_timings(dossier),
            *_maps(dossier),
            *_results(dossier),
        ]
    )


def plan(dossier: Dossier) -> pl.DataFrame:
    return plan_table({side: _plan(dossier, side) for side in dossier.sides["side"]})


def timing_words(row: Row) -> str:
    """A row of `Dossier.timings`, such as `Spawning Pool by 0:30 in 30 of 51 games (field 6%)`."""
    step, count, field = row["step"], row["count"], row["field"]
    if row["share"] < field:
        step, count, field = f"no {step}", row["games"] - count, 1 - field
    return (
        f"{step} by {clock(row['seconds'])} in {out_of(count, row['games'])}{beside_field(field)}"
    )


def _named(shares: pl.DataFrame, side: str) -> list[Row]:
    return shares.filter(side=side).drop_nulls("strategy").to_dicts()


def _repertoire(dossier: Dossier, side: str) -> str:
    """How they start, what they open with, and what army follows."""
    starts, openings, armies = (
        _named(shares, side) for shares in (dossier.starts, dossier.openings, dossier.armies)
    )
    games = dossier.sides.filter(side=side)["games"].item()
    if not starts + openings:
        return f"No known strategy fits {_any_of(games)}."
    if games == 1:
        chapters = dict.fromkeys(rows[0]["strategy"] for rows in (starts, openings, armies) if rows)
        return f"One game only: {', into '.join(chapters)}."
    parts = []
    if repeated := [row for row in starts if row["count"] > 1]:
        first = repeated[0]
        parts.append(f"Starts with {first['strategy']} in {out_of(first['count'], games)}.")
    elif starts:
        parts.append("Has not repeated a start.")
    if openings:
        parts.append(_opening_words(_likeliest_openings(openings)))
    if armies and armies[0]["count"] > 1:
        army = armies[0]
        share = out_of(army["count"], army["total"], "longer game")
        parts.append(f"Goes on to {army['strategy']} in {share}.")
    return " ".join(parts)


def _is_habit(opening: Row) -> bool:
    return bool(opening["count"] > 1 and opening["recent_share"] >= _HABIT_SHARE)


def _likeliest_openings(openings: list[Row]) -> list[Row]:
    """The openings, or their families if no one opening is a habit. The likeliest is first."""
    if not openings or _is_habit(openings[0]):
        return openings
    family_name = pl.format(FAMILY_WORDS, pl.first("family"))
    return (
        pl.DataFrame(openings, schema_overrides={"family": pl.String})
        .group_by(group=pl.coalesce("family", "strategy"), maintain_order=True)
        .agg(
            pl.sum("count", "recent_share"),
            pl.first("total"),
            strategy=pl.when(pl.len() > 1).then(family_name).otherwise(pl.first("strategy")),
            field=None,
        )
        .sort("recent_share", descending=True, maintain_order=True)
        .to_dicts()
    )


def _opening_words(openings: list[Row]) -> str:
    first = openings[0]
    if _is_habit(first):
        share = f"{out_of(first['count'], first['total'])}{beside_field(first['field'])}"
        if first["count"] < _HABIT_SHARE * first["total"]:
            share += ", and more often of late"
        return f"Opens with {first['strategy']} in {share}."
    repeated = [f"{row['strategy']} ({row['count']})" for row in openings if row["count"] > 1]
    if not repeated:
        return "Has not repeated an opening."
    return f"Varies the opening, led by {listed(repeated[:2])}."


def _cheese_kinds(builds: pl.DataFrame) -> str:
    kinds = builds.filter("is_cheese").group_by("tag").agg(pl.sum("count"))
    commonest = kinds.sort("count", "tag", descending=[True, False]).head(_MOST_NAMED).rows()
    if kinds.height == 1:
        return str(commonest[0][0])
    return listed([f"{tag} ({count})" for tag, count in commonest])


def _cheese(dossier: Dossier) -> Iterator[Sentence]:
    cheese = dossier.cheese
    count, games = int(cheese["count"].sum()), int(cheese["total"].sum())
    if count:
        field = None if cheese["field"].has_nulls() else cheese["field"].dot(cheese["total"])
        text = f"In {out_of(count, games)}{beside_field(field and field / games)}"
        tone = "warn" if count >= _NOTABLE_SHARE * games else ""
        yield Sentence("Cheese", f"{text}: {_cheese_kinds(dossier.known_builds)}.", tone)


def _timings(dossier: Dossier) -> Iterator[Sentence]:
    # What they do tells a scout more than what they leave out.
    gap = pl.col("share") - pl.col("field")
    striking = dossier.timings.sort(-gap.sign(), -gap.abs() * pl.col("games").sqrt())
    one_a_side = striking.unique("side", keep="first", maintain_order=True)
    for row in one_a_side.head(_MOST_TIMINGS).to_dicts():
        yield Sentence("Stands out", f"In {row['side']}, {timing_words(row)}.")


def _maps(dossier: Dossier) -> Iterator[Sentence]:
    for row in dossier.map_records.filter("cheese_favoured").to_dicts():
        share = out_of(row["cheeses"], row["games"])
        yield Sentence("Map", f"Cheeses more on {row['map']} than elsewhere: {share}.", "warn")
    for row in dossier.maps.filter("favoured").to_dicts():
        share = out_of(row["count"], row["total"], f"{row['side']} game")
        yield Sentence("Map", f"Favours {row['strategy']} on {row['map']}: {share} there.")


def _results(dossier: Dossier) -> Iterator[Sentence]:
    for row in findings(dossier.records, "worse")[:_MOST_IN_A_ROW]:
        yield Sentence("Beaten by", f"Is {record_words(row)}.", "good")
    for row in findings(dossier.records, "better")[:1]:
        yield Sentence("Strong", f"Is {record_words(row)}.", "bad")
    yield from no_findings(dossier.records, "them")


def _plan(dossier: Dossier, side: str) -> Iterator[Sentence]:
    games = dossier.sides.filter(side=side)["games"].item()
    if games < _FEWEST_FOR_A_HABIT:
        text = f"With {counted(games, 'game')} to go by, be ready for anything else too."
        yield Sentence("Caution", text, "quiet")
    yield from _expect(dossier, side)
    yield from _rule_out(dossier, side)
    yield from _look(dossier, side)
    for row in dossier.timings.filter(side=side).head(1).to_dicts():
        yield Sentence("Unusual", f"They had {timing_words(row)}.")
    events = {row["event"]: row for row in dossier.events.filter(side=side).to_dicts()}
    yield from _be_ready(events)
    yield from _hide(events)
    for row in findings(dossier.records.filter(side=side).remove(level="side"), "worse")[
        :_MOST_IN_A_ROW
    ]:
        yield Sentence("Exploit", f"They are {record_words(row)}.", "good")
    for row in dossier.answers.filter(side=side).head(_MOST_IN_A_ROW).to_dicts():
        text = (
            f"Against {row['strategy']}, {row['answer']} has won "
            f"{out_of(row['wins'], row['games'])} among all players, which is more than chance."
        )
        yield Sentence("Try", text, "good")


def _expect(dossier: Dossier, side: str) -> Iterator[Sentence]:
    def likeliest(rows: list[Row]) -> str:
        rows = rows[:1] + [
            row for row in rows[1:_MOST_NAMED] if row["recent_share"] >= _NOTABLE_SHARE
        ]
        words = [f"{row['strategy']} ({row['count']} of {row['total']})" for row in rows]
        return listed(words, "or") if words else ""

    starts, openings = _named(dossier.starts, side), _named(dossier.openings, side)
    if chapters := [*filter(None, map(likeliest, (starts, _likeliest_openings(openings))))]:
        yield Sentence("Expect", f"{'; then '.join(chapters)}.")


def _rule_out(dossier: Dossier, side: str) -> Iterator[Sentence]:
    for cheese in dossier.cheese.filter(pl.col("count") > 0, side=side).to_dicts():
        kinds = _cheese_kinds(dossier.known_builds.filter(side=side))
        text = f"Cheese, in {out_of(cheese['count'], cheese['total'])}: {kinds}."
        firsts = dossier.proxies.filter(side=side).unique("game_id", keep="first")
        if firsts.height:
            place, count = firsts["place"].value_counts().sort("count", "place").row(-1)
            when = clock(firsts.select(pl.median("seconds")).item())
            share = out_of(count, firsts.height, "proxy game")
            text += f" Search {place} at about {when}, where their proxy stood in {share}."
        yield Sentence("Rule out", text, "warn" if cheese["share"] >= _NOTABLE_SHARE else "quiet")


def _look(dossier: Dossier, side: str) -> Iterator[Sentence]:
    tells = dossier.tells.filter(side=side)
    commonest = tells.sort("shown", "level", descending=True, maintain_order=True)
    for column in ("sign", "strategy"):
        commonest = commonest.unique(column, keep="first", maintain_order=True)
    # One look tells the start, and the opening needs the others.
    is_start = pl.col("level") == "start"
    looks = pl.concat([commonest.filter(is_start).head(1), commonest.remove(is_start)])
    for row in looks.head(_MOST_LOOKS).sort("seconds", maintain_order=True).to_dicts():
        text = f"{row['sign']} points to {name_at(row['level'], row['strategy'])}. It showed in "
        text += out_of(row["shown"], row["games"], "such game")
        if row["other_games"] > 1:
            otherwise = row["shown_otherwise"] or "none"
            text += f", and in {otherwise} of their {row['other_games']} others"
        yield Sentence(f"Look at {clock(row['seconds'])}", f"{text}.")


def _be_ready(events: dict[str, Row]) -> Iterator[Sentence]:
    parts = []
    for event, subject in (("harassment", "Harassment"), ("push", "The first push")):
        if (row := events.get(event)) and row["count"]:
            early = (
                f", and a quarter by {clock(row['early'])}"
                if row["count"] >= _FEWEST_FOR_A_QUARTILE
                else ""
            )
            share = out_of(row["count"], row["games"])
            parts.append(f"{subject} came in {share}, at about {clock(row['median'])}{early}.")
    if parts:
        yield Sentence("Be ready", " ".join(parts))


def _hide(events: dict[str, Row]) -> Iterator[Sentence]:
    parts = []
    for event, did, did_not in (
        ("first look", "saw the base", "did not see the base"),
        ("second look", "got into the main", "did not get into the main"),
    ):
        when = window_words(event)
        if (row := events.get(event)) and row["count"]:
            share = out_of(row["count"], row["games"])
            parts.append(f"It {did} {when} in {share}, at about {clock(row['median'])}.")
        elif row:
            parts.append(f"It {did_not} {when} in {_any_of(row['games'])}.")
    if parts:
        yield Sentence("Their scout", " ".join(parts))


def _any_of(games: int) -> str:
    return "the only game" if games == 1 else f"any of {games:,} games"
