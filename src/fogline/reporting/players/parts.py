"""The blocks that both pages about a player have."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from datetime import timedelta
from itertools import zip_longest

import polars as pl

from fogline.explain.dossier import Profile
from fogline.explain.dossier.dossiers import Scope
from fogline.explain.dossier.wording import Row as Cells
from fogline.explain.game_list import local_time
from fogline.explain.plurals import counted
from fogline.reporting import addresses
from fogline.reporting.game_list import RESULT_TONES, RESULT_WORDS
from fogline.reporting.page import (
    Bar,
    BarList,
    Block,
    Choices,
    Details,
    Headline,
    Headlines,
    Partial,
    Row,
    Section,
    Tabs,
    Text,
    Tile,
)
from fogline.reporting.prose import Link, Prose, Tone, Verbatim
from fogline.rules.clock import clock
from fogline.tables import has_rules

_PERIODS = {"Last 30 days of play": 30, "Last 90": 90}
_FEWEST_FOR_PERIODS = 10
_MOST_BARS, _MOST_SIDE_TILES = 7, 3
_VERDICT_TONES: dict[str, Tone] = {"better": "good", "worse": "bad"}
_LEVEL_TITLES = {"start": "starts", "family": "families of openings", "opening": "openings"}


def who(profile: Profile) -> str:
    """What stands for them in an address."""
    return profile.accounts[0] if profile.accounts else profile.name


def games_address(profile: Profile, **filters: object) -> str:
    if len(profile.accounts) == 1:
        return addresses.games(account=profile.accounts[0], **filters)
    return addresses.games(player=profile.name, **filters)


def subtitle(profile: Profile, scope: Scope) -> Prose:
    noun = f"{scope.matchup} game" if scope.matchup else "game"
    games = counted(profile.games, noun) + (f" since {scope.since}" if scope.since else "")
    parts = [f"{games} in the {profile.era} era" if has_rules(profile.era) else games]
    if latest := profile.recent["played_at"][0]:
        parts.append(f"last played {local_time(latest):%Y-%m-%d}")
    if profile.other_names:
        parts.append(f"also known as {', '.join(profile.other_names)}")
    return Verbatim(" · ".join([*parts, *profile.accounts]))


def scope_choices(profile: Profile, scope: Scope, address: str, **kept: object) -> Iterator[Block]:
    """Links to the same page for their other eras, and for their latest games alone."""

    def changed(**changes: object) -> str:
        return addresses.with_query(address, **kept | asdict(scope) | changes)

    if len(profile.eras) > 1:
        labels = {era: f"{era} ({games:,})" for era, games in profile.eras.items()}
        links = {label: changed(era=era) for era, label in labels.items()}
        yield Choices(links, labels[profile.era], "Era")
    latest = profile.recent["played_at"][0]
    if latest and (scope.since or profile.games >= _FEWEST_FOR_PERIODS):
        days = {label: str(latest.date() - timedelta(back)) for label, back in _PERIODS.items()}
        periods = {"All": None, **days}
        chosen = next((label for label, day in periods.items() if day == scope.since), None)
        yield Choices(
            {label: changed(since=day) for label, day in periods.items()}, chosen, "Games"
        )


def headlines(sentences: pl.DataFrame) -> Headlines:
    rows = sentences["text", "label", "tone"].rows()
    return Headlines([Headline(Verbatim(text), label, tone) for text, label, tone in rows])


def section_by_side(
    title: str, profile: Profile, blocks: Callable[[str], Iterable[Block]], nothing: str
) -> list[Section]:
    """A tab for each side, which says `nothing` if it has no blocks. If none has, no section."""
    panels = {side: list(blocks(side)) for side in profile.sides["side"]}
    if not any(panels.values()):
        return []
    filled = {side: panel or [Text(nothing, quiet=True)] for side, panel in panels.items()}
    if len(filled) > 1:
        return [Section(title, [Tabs(filled, "side")])]
    (only,) = filled.values()
    return [Section(title, only)]


def plan_section(profile: Profile, title: str) -> list[Section]:
    def blocks(side: str) -> list[Block]:
        return [headlines(own)] if (own := profile.plan.filter(side=side)).height else []

    return section_by_side(title, profile, blocks, "These games suggest nothing in particular.")


def record_tiles(profile: Profile) -> Iterator[Tile]:
    wins, losses = profile.sides.select("wins", "losses").sum().row(0)
    if wins + losses:
        yield Tile("Record", f"{wins}–{losses}", f"{wins / (wins + losses):.0%} won")
        if profile.sides.height > 1:
            for row in profile.sides.head(_MOST_SIDE_TILES).to_dicts():
                note = f"{row['expected']:.1f} wins expected"
                yield Tile(row["side"], f"{row['wins']}–{row['losses']}", note)
    # Outside the ladder, only one player may have an MMR, and often just a placeholder.
    if (ratings := profile.recent.drop_nulls(["mmr", "opponent_mmr"])["mmr"]).len():
        yield Tile("MMR", f"{ratings[0]:,}", "latest")


def results(profile: Profile, side: str) -> Iterator[Block]:
    """Their record against the opponents' starts, families and openings."""
    start, family, opening = (list(_record_bars(profile, side, level)) for level in _LEVEL_TITLES)
    if start or family:
        yield Row([*start, *family])
    if opening:
        yield Details("Opening by opening", opening)


def _record_bars(profile: Profile, side: str, level: str) -> Iterator[BarList]:
    def bar(row: Cells) -> Bar:
        is_listable = level != "family"
        address = games_address(profile, side=side, against=row["against"]) if is_listable else None
        expected = f"{row['expected']:.1f} wins expected"
        return Bar(
            Link(row["against"], address),
            row["rate"],
            row["low"],
            row["high"],
            mark=row["expected"] / row["games"],
            text=f"{row['wins']}–{row['losses']}",
            note=f"{expected}: {row['verdict']}, beyond chance" if row["verdict"] else expected,
            tone=_VERDICT_TONES.get(row["verdict"], "quiet"),
        )

    records = profile.records.filter(side=side, level=level)
    most = records.height if level == "opening" else _MOST_BARS
    is_shown = (pl.int_range(pl.len()) < most) | pl.col("verdict").is_not_null()
    if bars := [bar(row) for row in records.filter(is_shown).to_dicts()]:
        caption = "The share won, with its 95% interval. The tick is what ratings expected."
        yield BarList(f"Against opponents' {_LEVEL_TITLES[level]}", bars, caption, limits=(0, 1))


def latest_games(profile: Profile, unscouted: Sequence[Sequence[str] | None] = ()) -> list[Block]:
    """`unscouted` has the threats that they missed in each of the games."""
    rows = zip_longest(profile.recent.to_dicts(), unscouted[: profile.recent.height])
    games = [_game_entry(row) | {"unscouted": missed} for row, missed in rows]
    return [
        Partial("latest_games.html", {"games": games}, ("players.css",)),
        Choices({f"All of {profile.name}'s games": games_address(profile)}),
    ]


def footnotes(profile: Profile) -> list[Block]:
    return [Text(note, quiet=True) for note in profile.notes]


def _game_entry(row: Cells) -> dict[str, object]:
    opponent, day = row["opponent_account"] or row["against"], row["played_at"]
    facts = (row["side"], row["map"], row["seconds"] and clock(row["seconds"]))
    return {
        "result": RESULT_WORDS.get(row["result"], "Played"),
        "tone": RESULT_TONES.get(row["result"], "quiet"),
        "opponent": Link(
            row["against"] or "an unnamed player", opponent and addresses.player(opponent)
        ),
        "facts": " · ".join(filter(None, (day and f"{local_time(day):%Y-%m-%d}", *facts))),
        "played": row["strategy"] or row["start"],
        "faced": row["opponent_strategy"] or row["opponent_start"],
        "address": addresses.game(row["game_id"]),
    }
