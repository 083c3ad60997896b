"""The page about an opponent."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from fogline.defaults import UNCLASSIFIED
from fogline.explain.dossier import Dossier
from fogline.explain.dossier.dossiers import Scope
from fogline.explain.dossier.habits import HALF_LIFE_GAMES
from fogline.explain.dossier.observed import WINDOWS
from fogline.explain.dossier.wording import FAMILY_WORDS, out_of
from fogline.explain.dossier.wording import Row as Cells
from fogline.explain.plurals import counted
from fogline.features.fights import ATTACKS
from fogline.reporting import addresses
from fogline.reporting.page import Bar, BarList, Block, Page, Row, Section, Table, Text, Tile, Tiles
from fogline.reporting.players import parts
from fogline.reporting.players.proxy_maps import proxy_maps
from fogline.reporting.prose import Link, Verbatim
from fogline.rules.clock import clock

_MOST_BARS = 6
_EVENT_LABELS = {
    "harassment": "First harassment",
    "push": "First push",
    "first look": "Scouts by 3:00",
    "second look": "Sees the main, 3:00 to 5:30",
}


def dossier_page(dossier: Dossier, scope: Scope) -> Page:
    def by_side(title: str, blocks: partial[Iterator[Block]]) -> list[Section]:
        return parts.section_by_side(title, dossier, blocks, "There are too few games to say.")

    tiles = [*parts.record_tiles(dossier), *_cheese_tile(dossier)]
    blocks: list[Block] = [
        *parts.scope_choices(dossier, scope, addresses.player(parts.who(dossier))),
        parts.headlines(dossier.summary),
        *([Tiles(tiles)] if tiles else []),
        *by_side("Strategies", partial(_strategies, dossier)),
        *by_side("Timings", partial(_timings, dossier)),
        *([Section("Proxies", proxy_maps(dossier.proxies))] if dossier.proxies.height else []),
        *by_side("Results", partial(parts.results, dossier)),
        *([Section("Maps", [_maps(dossier)])] if dossier.map_records.height > 1 else []),
        Section("Games", parts.latest_games(dossier)),
        *parts.plan_section(dossier, "Plan"),
        *parts.footnotes(dossier),
    ]
    return Page(dossier.name, parts.subtitle(dossier, scope), blocks)


def _cheese_tile(dossier: Dossier) -> Iterator[Tile]:
    count, games, wins = dossier.cheese.select("count", "total", "wins").sum().row(0)
    if games:
        note = out_of(count, games) + (f", {wins} won" if count else "")
        yield Tile("Cheese", f"{count / games:.0%}", note)


def _strategies(dossier: Dossier, side: str) -> Iterator[Block]:
    chapters = {"Starts": dossier.starts, "Openings": dossier.openings, "Armies": dossier.armies}
    shown = {
        title: own
        for title, shares in chapters.items()
        if (own := shares.filter(side=side))["strategy"].count()
    }
    if not shown:
        return
    figures = [_share_bars(dossier, title, shares) for title, shares in shown.items()]
    yield Row([*figures, *_known_builds(dossier, side)])
    is_atlas = any(shares["field_is_atlas"].any() for shares in shown.values())
    field = "the players in Fogline's own collection" if is_atlas else "everyone else in your games"
    yield Text(
        f"Recent games weigh more: a game counts half after {HALF_LIFE_GAMES} later ones. Lines "
        f"are 95% intervals, and the tick is the field: {field}.",
        quiet=True,
    )


def _share_bars(dossier: Dossier, title: str, shares: pl.DataFrame) -> BarList:
    def bar(row: Cells) -> Bar:
        name = row["strategy"]
        games = parts.games_address(dossier, side=row["side"], strategy=name) if name else None
        return Bar(
            Link(name or UNCLASSIFIED, name and addresses.strategy(row["side"], name)),
            row["recent_share"],
            row["recent_low"],
            row["recent_high"],
            mark=row["field"],
            note=_note(row, games),
            tone="" if name else "quiet",
        )

    caption = ""
    if (rest := shares.slice(_MOST_BARS)).height:
        caption = f"{rest.height} more in {out_of(int(rest['count'].sum()), shares['total'][0])}. "
    families = shares.drop_nulls("family").group_by("family").agg(pl.sum("count"), pl.len())
    if (families["len"] > 1).any():
        commonest = families.sort("count", "family", descending=[True, False]).head(_MOST_BARS)
        counts = (f"{family} ({count})" for family, count, _ in commonest.rows())
        caption += f"By family: {'; '.join(counts)}."
    bars = [bar(row) for row in shares.head(_MOST_BARS).to_dicts()]
    return BarList(title, bars, caption, limits=(0, 1))


def _known_builds(dossier: Dossier, side: str) -> Iterator[BarList]:
    # The strategies already show a known build that lent one of them its name.
    named = pl.concat(each["strategy"] for each in (dossier.starts, dossier.armies))
    builds = dossier.known_builds.filter(side=side)
    builds = builds.filter(pl.col("is_cheese") | ~pl.col("tag").is_in(named.implode()))
    is_shown = (pl.int_range(pl.len()) < _MOST_BARS) | pl.col("is_cheese")
    bars = [
        Bar(
            Verbatim(row["tag"]),
            row["share"],
            row["low"],
            row["high"],
            mark=row["field"],
            note=_note(row, parts.games_address(dossier, side=side, tag=row["tag"])),
            tone="warn" if row["is_cheese"] else "",
        )
        for row in builds.filter(is_shown).to_dicts()
    ]
    if bars:
        caption = "All games weigh the same here, and one may match several. Cheese is in amber."
        yield BarList("Known builds", bars, caption, limits=(0, 1))


def _note(row: Cells, games_address: str | None) -> list[Link | str]:
    note: list[Link | str] = [Link(f"{row['count']} of {row['total']}", games_address)]
    if row["wins"] + row["losses"]:
        note.append(f" · {row['wins']}–{row['losses']}")
    if row["field"] is not None:
        note.append(f" · field {row['field']:.0%}")
    return note


def _timings(dossier: Dossier, side: str) -> Iterator[Block]:
    if tiles := [_event_tile(row) for row in dossier.events.filter(side=side).to_dicts()]:
        yield Tiles(tiles)
    figures: list[Block] = []
    if bars := [_timing_bar(row) for row in dossier.timings.filter(side=side).to_dicts()]:
        caption = (
            "The share of their games with the step ordered by then; the tick is the field's. "
            "Only differences beyond chance are listed."
        )
        figures.append(BarList("What stands out from the field", bars, caption, limits=(0, 1)))
    if (tells := dossier.tells.filter(side=side)).height:
        figures.append(_tells(tells))
    if figures:
        yield Row(figures)


def _event_tile(row: Cells) -> Tile:
    """Of an attack one wants to know when it comes, and of a scout whether."""
    label, games = _EVENT_LABELS[row["event"]], out_of(row["count"], row["games"])
    when, usual = (row[name] and clock(row[name]) for name in ("median", "field_median"))
    if row["event"] in ATTACKS:
        note = f"in {games} by {clock(WINDOWS[row['event']][1])}"
        field = f" · field {usual}, in {row['field']:.0%}" if usual else ""
        return Tile(label, when or "None", note + field)
    note = f"{games}, at about {when}" if when else games
    field = f" · field {row['field']:.0%}" if usual else ""
    return Tile(label, f"{row['share']:.0%}", note + field)


def _timing_bar(row: Cells) -> Bar:
    note = f"{row['count']} of {row['games']} · field {row['field']:.0%}"
    if row["median"] is not None and row["field_median"] is not None:
        note += f" · usually {clock(row['median'])}, field {clock(row['field_median'])}"
    label = Verbatim(f"{row['step']} by {clock(row['seconds'])}")
    return Bar(label, row["share"], mark=row["field"], note=note)


def _tells(tells: pl.DataFrame) -> Table:
    family = pl.format(FAMILY_WORDS, "strategy")
    rows = tells.unique(["sign", "seconds", "shown"], keep="last", maintain_order=True).select(
        At="seconds",
        Sign="sign",
        **{"Points to": pl.when(level="family").then(family).otherwise("strategy")},
        shown=pl.format("showed in {} of {}", "shown", "games"),
        otherwise=pl.when(pl.col("other_games") > 0).then(
            pl.format("in {} of {} other games", "shown_otherwise", "other_games")
        ),
    )
    caption = "Found and counted in this player's own games, so a new game may be less clear."
    notes = {"Points to": "shown", "Sign": "otherwise"}
    return Table("Tells", rows, caption, {"At": "clock"}, notes=notes)


def _maps(dossier: Dossier) -> Table:
    repeated = dossier.maps.drop_nulls("strategy").filter(pl.col("count") > 1)
    commonest = repeated.sort("favoured", "count", descending=True, maintain_order=True)
    rows = dossier.map_records.join(
        commonest.unique("map", keep="first"), on="map", how="left", maintain_order="left"
    )
    beyond_chance = pl.lit("more than on other maps")
    shown = rows.select(
        Map="map",
        Record=pl.format("{}–{}", "wins", "losses"),
        Cheese="cheeses",
        Favourite=pl.col("strategy"),
        address=pl.Series([parts.games_address(dossier, map=name) for name in rows["map"]]),
        games=pl.Series([counted(games, "game") for games in rows["games"]]),
        cheese=pl.when("cheese_favoured").then(beyond_chance),
        opening=pl.concat_str(
            pl.format("{} of {} in {}", "count", "total", "side"),
            pl.when("favoured").then(beyond_chance),
            separator=", ",
            ignore_nulls=True,
        ),
    )
    has_habit = rows["cheese_favoured"].any() or dossier.maps["favoured"].any()
    caption = "The favourite is the opening that they have repeated most."
    if not has_habit:
        caption += " What they play differs between maps by no more than chance."
    notes = {"Map": "games", "Cheese": "cheese", "Favourite": "opening"}
    return Table("By map", shown, caption, links={"Map": "address"}, notes=notes)
