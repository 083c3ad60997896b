"""The Metagame page: two patches, periods or maps side by side."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, cast, get_args

import polars as pl

from fogline.errors import FoglineError
from fogline.explain.changes import CHANGED, OTHER_PLAYERS
from fogline.explain.comparison import (
    FEWEST_RESULTS,
    GROUPS,
    LEVELS,
    TIMED_SECONDS,
    Comparison,
    ComparisonQuery,
    of_side,
)
from fogline.explain.game_groups import OTHER_MAPS, Grouping, groups_of
from fogline.explain.plurals import counted
from fogline.reporting import addresses
from fogline.reporting.filter_form import Field, filter_form
from fogline.reporting.page import (
    Block,
    Choices,
    Details,
    Headline,
    Headlines,
    Page,
    Partial,
    Section,
    Table,
    Tabs,
    Text,
    Tile,
    Tiles,
)
from fogline.reporting.prose import Link, Prose, Strong, Tone
from fogline.rules.clock import clock
from fogline.rules.pieces import label_of
from fogline.rules.races import side_words

_MOST_HEADLINES = 3  # Of each kind.
_NOTABLE_SECONDS = 3
_NOUNS = dict(zip(LEVELS, ("family", "opening", "start", "army", "build"), strict=True))
_ORDINALS = {1: "", 2: "2nd ", 3: "3rd "}
_VERDICTS: dict[str | None, tuple[str, Tone]] = {
    CHANGED: ("Changed", ""),
    OTHER_PLAYERS: ("May be the players", "warn"),
    None: ("", ""),
}
_NO_RESULTS = f"No strategy has {FEWEST_RESULTS} decided games in both groups."
_METHOD = (
    "Each player counts once, however many games they played, and lines are 95% intervals. "
    "“Changed” means that the players who are in both groups changed their play beyond chance. "
    "“May be the players” means that the groups differ, but those players do not confirm it."
)

Record = Mapping[str, Any]


@dataclass(frozen=True)
class _Pair:
    """One line of the chart. Each of `figures` is a value, its interval, and its text."""

    label: Prose
    figures: list[tuple[float, float, float, str]]
    verdict: tuple[str, Tone]


def comparison_page(
    found: Comparison | FoglineError, query: ComparisonQuery, played: pl.DataFrame
) -> Page:
    """`query` is complete, and `found` is what it gave. The choices offer what is in `played`."""
    controls = list(_controls(query, played))
    if isinstance(found, FoglineError):
        return Page(
            "Metagame", side_words(str(query.side)), [*controls, Text(str(found), warning=True)]
        )
    sizes = [
        Tile(
            row["group"], counted(row["builds"], "build"), f"by {counted(row['players'], 'player')}"
        )
        for row in found.groups.iter_rows(named=True)
    ]
    both = Tile("In both", counted(found.returning, "player"), "who can show a real change")
    blocks = [
        *controls,
        Headlines(_headlines(found)),
        Tiles([*sizes, both]),
        Section(
            "Shares",
            _by_level(found, found.shares, _shares) or [Text("These games have no strategies.")],
        ),
        Section("Timings", _timings(found)),
        Section("Results", _by_level(found, found.results, _results) or [Text(_NO_RESULTS)]),
    ]
    subtitle = f"{side_words(str(query.side))}: {query.second} compared with {query.first}."
    return Page("Metagame", subtitle, blocks)


def _controls(query: ComparisonQuery, played: pl.DataFrame) -> Iterator[Block]:
    given = query.given()
    sides = played["side"].drop_nulls().unique().sort()
    yield Choices(
        {side: addresses.metagame(**given | {"side": side}) for side in sides}, query.side
    )
    groupings = {
        by.capitalize(): addresses.metagame(side=query.side, by=by) for by in get_args(Grouping)
    }
    yield Choices(groupings, str(query.by).capitalize(), "Compare by")
    groups = groups_of(of_side(played, query.side), cast(Grouping, query.by))
    options = {
        group: f"{group} ({counted(builds, 'build')})"
        for group, builds in groups.select("group", "builds").iter_rows()
    }
    if query.by == "map":
        options = {OTHER_MAPS: "Other maps of the same time", **options}
    if groups.height:
        labels = {"first": "From", "second": "To"}
        fields = [Field(key, label, "select", options) for key, label in labels.items()]
        yield filter_form(addresses.metagame(), given, fields)


def _headlines(found: Comparison) -> list[Headline]:
    lines = [*_share_headlines(found), *_timing_headlines(found), *_result_headlines(found)]
    if not lines:
        words = "These games are too few or too alike for any difference to stand out from chance."
        lines.append(Headline(words, "Nothing clear", "quiet"))
    return [*lines, *(Headline(note, "Note", "quiet") for note in found.notes)]


def _share_headlines(found: Comparison) -> Iterator[Headline]:
    first, second = _where(found)
    move = (pl.col("second_share") - pl.col("first_share")).abs()
    shares = found.shares.sort(move, descending=True, maintain_order=True)
    # A known build lends its name to an opening, and an opening to its family.
    shares = shares.filter(pl.col("strategy").is_first_distinct())
    stayed = shares.filter(~pl.col("new"), ~pl.col("gone"))

    def moved(row: Record) -> list[Prose]:
        span = Strong(f"{row['first_share']:.0%} to {row['second_share']:.0%}")
        return [*_subject(found, row), " went from ", span, ". "]

    for row in _top(shares.filter("new")):
        who = (
            f"Of those, {row['rose']} also played {first}."
            if row["rose"]
            else f"None of those played {first}, so it may be a change of players."
        )
        words = f" has {row['second_players']} players {second}, and had none {first}. {who}"
        yield Headline([*_subject(found, row), words], "New", "good")
    for row in _top(stayed.filter(verdict=CHANGED)):
        way, label = ("more", "Up") if row["own_change"] > 0 else ("less", "Down")
        words = f"The {row['returning']} players who are in both play it {way} themselves."
        yield Headline([*moved(row), words], label)
    for row in _top(shares.filter("gone")):
        words = f" had {row['first_players']} players {first}, and has none {second}."
        yield Headline([*_subject(found, row), words], "Gone", "quiet")
    for row in _top(stayed.filter(verdict=OTHER_PLAYERS)):
        doubt = "those in both do not confirm it" if found.returning else "nobody is in both"
        yield Headline([*moved(row), f"It may be a change of players: {doubt}."], "Unclear", "warn")


def _timing_headlines(found: Comparison) -> Iterator[Headline]:
    shift = pl.col("own_change").abs()
    timings = found.timings.filter(shift >= _NOTABLE_SECONDS, verdict=CHANGED)
    for row in _top(timings.sort(shift, descending=True)):
        way = "later" if row["own_change"] > 0 else "earlier"
        words = Strong(f"{abs(row['own_change']):.0f} s {way}")
        yield Headline([f"{_step(row)} comes ", words, " from the same players."], "Timing")


def _result_headlines(found: Comparison) -> Iterator[Headline]:
    for row in _top(found.results.filter("differ")):
        way = "better" if row["second_edge"] > row["first_edge"] else "worse"
        words = f" does {way} {_where(found)[1]}, allowing for the players' strength."
        yield Headline([*_subject(found, row), words], "Results")


def _top(rows: pl.DataFrame) -> list[dict[str, Any]]:
    return rows.head(_MOST_HEADLINES).to_dicts()


def _where(found: Comparison) -> list[str]:
    """Such as `in 2019` and `on Oxide LE`, for both groups."""
    return [f"{'on' if found.query.by == 'map' else 'in'} {name}" for name in found.groups["group"]]


def _subject(found: Comparison, row: Record) -> list[Prose]:
    return ["The ", _link(found, row), f" {_NOUNS[row['level']]}"]


def _link(found: Comparison, row: Record) -> Link:
    side, name = str(found.query.side), row["strategy"]
    match row["level"]:
        case "families":
            return Link(name, addresses.strategies(side))
        case "known builds":
            return Link(name, addresses.games(side=side, tag=name))
    return Link(name, addresses.strategy(side, name))


def _step(row: Record) -> str:
    return _ORDINALS[row["nth"]] + label_of(row["piece"])


def _figures(row: Record, figure: str, texts: list[str]) -> list[tuple[float, float, float, str]]:
    return [
        (row[f"{group}_{figure}"], row[f"{group}_low"], row[f"{group}_high"], text)
        for group, text in zip(GROUPS, texts, strict=True)
    ]


def _chart(found: Comparison, title: str, pairs: list[_Pair], caption: str, *, dots: bool) -> Block:
    ends = [end for pair in pairs for _, low, high, _ in pair.figures for end in (0, low, high)]
    variables = {
        "title": title,
        "groups": [found.query.first, found.query.second],
        "pairs": pairs,
        "track": (min(ends), max(ends) - min(ends) or 1),
        "dots": dots,
        "caption": caption,
    }
    return Partial("comparison.html", variables, ("comparison.css",))


def _numbers(title: str, rows: pl.DataFrame, found: Comparison) -> Block:
    """Every figure behind a chart, to sort or to download."""
    names = dict(zip(GROUPS, (found.query.first, found.query.second), strict=True))

    def heading(column: str) -> str:
        group, _, figure = column.partition("_")
        words = f"{figure}, {names[group]}" if group in names else column.replace("_", " ")
        return words[0].upper() + words[1:]

    return Details("All the numbers", [Table(title, rows.rename(heading))])


def _by_level(
    found: Comparison, rows: pl.DataFrame, panel: Callable[[Comparison, pl.DataFrame], list[Block]]
) -> list[Block]:
    panels = {
        level.capitalize(): panel(found, own)
        for level in LEVELS
        if (own := rows.filter(level=level)).height
    }
    return [Tabs(panels, "level")] if panels else []


def _shares(found: Comparison, rows: pl.DataFrame) -> list[Block]:
    pairs = [
        _Pair(
            _link(found, row),
            _figures(row, "share", [f"{row[f'{group}_share']:.0%}" for group in GROUPS]),
            ("New", "good") if row["new"] else _VERDICTS[row["verdict"]],
        )
        for row in rows.iter_rows(named=True)
    ]
    return [
        _chart(found, "How often each is played", pairs, _METHOD, dots=False),
        _numbers("Shares", rows.drop("level", "new", "gone"), found),
    ]


def _timings(found: Comparison) -> list[Block]:
    if found.timings.is_empty():
        return [Text("Too few players share a step to compare its timing.")]
    pairs = []
    for row in found.timings.iter_rows(named=True):
        figures = _figures(row, "seconds", [clock(row[f"{group}_seconds"]) for group in GROUPS])
        origin = row["first_seconds"]
        shifted = [
            (at - origin, low - origin, high - origin, text) for at, low, high, text in figures
        ]
        pairs.append(_Pair(_step(row), shifted, _VERDICTS[row["verdict"]]))
    caption = (
        f"The median player's time, drawn as earlier (left) or later (right) than for "
        f"{found.query.first}. These are the steps that a quarter of the builds take by "
        f"{clock(TIMED_SECONDS)}. A timing also moves when the mix of strategies does."
    )
    steps = pl.Series("step", [_step(row) for row in found.timings.iter_rows(named=True)])
    numbers = found.timings.drop("piece", "nth").insert_column(0, steps)
    return [
        _chart(found, "When each step is ordered", pairs, caption, dots=True),
        _numbers("Timings in seconds", numbers, found),
    ]


def _results(found: Comparison, rows: pl.DataFrame) -> list[Block]:
    def record(row: Record, group: str) -> str:
        wins, games = row[f"{group}_wins"], row[f"{group}_games"]
        return f"{wins}–{games - wins}, {round(100 * row[f'{group}_edge']):+d}"

    pairs = [
        _Pair(
            _link(found, row),
            _figures(row, "edge", [record(row, group) for group in GROUPS]),
            ("Differs", "") if row["differ"] else _VERDICTS[None],
        )
        for row in rows.iter_rows(named=True)
    ]
    caption = (
        "The record, and how many points its win rate lies above or below what the players' "
        f"ratings expected. A strategy needs {FEWEST_RESULTS} games in both groups."
    )
    if not rows["differ"].any():
        caption += " None of these differences stands out from chance."
    return [
        _chart(found, "Results against expectation", pairs, caption, dots=True),
        _numbers("Results", rows.drop("level", "differ"), found),
    ]
