"""Compiling what a workspace's games say about one player."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any, ClassVar

import polars as pl

from fogline.errors import NotEnoughDataError
from fogline.explain.builds.groups import PLAYER
from fogline.explain.dossier import briefing, coaching, habits
from fogline.explain.dossier.form import form_by_game, trends
from fogline.explain.dossier.identity import Person
from fogline.explain.dossier.observed import (
    MOST_GAMES_READ,
    Observed,
    early_pieces,
    event_summary,
    field_sample,
    observe,
)
from fogline.explain.dossier.profiles import Dossier, SelfReview
from fogline.explain.dossier.proxies import proxy_buildings
from fogline.explain.dossier.records import proven_answers, records_against
from fogline.explain.dossier.tells import own_tells
from fogline.explain.dossier.threats import THREATS_AND_SIGNS, threat_summary, threats_faced
from fogline.explain.dossier.timings import standout_timings
from fogline.explain.names.openings import LEFTOVER
from fogline.explain.plurals import counted, listed
from fogline.explain.queries import Query
from fogline.explain.snapshot import Snapshot
from fogline.explain.strategies import atlas_book
from fogline.features.selection import POOLED, eras_of, parse_day
from fogline.rules.clock import LOOPS_PER_SECOND, clock
from fogline.rules.races import parse_matchup
from fogline.tables import has_rules

_RECENT_GAMES = 10
_PROFILES_KEPT = 32
_RECENT_COLUMNS = (
    *("game_id", "played_at", "side", "map", "against", "opponent_account", "result"),
    *("mmr", "opponent_mmr"),
    *("start", "strategy", "army", "opponent_start", "opponent_strategy", "path"),
)
_FIELD_COLUMNS = (
    *(*PLAYER, "era", "account", "name", "race", "side", "map", "end_loop", "result", "tags"),
    *("start", "strategy", "family", "start_key", "key", "army_key"),
)


@dataclass(frozen=True, kw_only=True)
class Scope(Query):
    """Which of a player's games to use."""

    era: str | None = None
    """By default, the newest in which they have any of the others."""
    since: str | None = None
    matchup: str | None = None


class Dossiers:
    """Compiles profiles from one snapshot. It keeps them, and each side's field."""

    _latest: ClassVar["Dossiers | None"] = None

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Dossiers":
        """The same one for as long as the snapshot is the same."""
        latest = cls._latest
        if latest is None or latest.snapshot is not snapshot:
            latest = cls._latest = cls(snapshot)
        return latest

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        # The openings of a leftover family have nothing in common.
        families = pl.col("family", "opponent_family")
        self._played = snapshot.played.with_columns(
            pl.when(~families.str.starts_with(LEFTOVER)).then(families)
        )
        self._is_pooled = POOLED in snapshot.run.books
        if self._is_pooled:  # A player's timings must not mix eras, whatever `discover` did.
            eras = snapshot.games.games.select("game_id", "era")
            self._played = self._played.drop("era").join(eras, "game_id", maintain_order="left")
        self._eras = eras_of(snapshot.games)
        self._fields: dict[tuple[str, str], Observed] = {}
        self._book = cache(snapshot.run.book_for)
        # Both raise NotEnoughDataError if the person has no game in the scope.
        self.dossier = lru_cache(_PROFILES_KEPT)(self._dossier)
        self.self_review = lru_cache(_PROFILES_KEPT)(self._self_review)

    def _dossier(self, person: Person, scope: Scope) -> Dossier:
        own, others, shared = self._profile(person, scope)
        era, latest = shared["era"], own.head(MOST_GAMES_READ)
        games = early_pieces(self.snapshot.games, latest)
        observed = observe(games, latest)
        fields = {
            side: field.without(person.is_them())
            for side, field in self._field(era, list(observed)).items()
        }
        tells = pl.concat(own_tells(side, observed[side], fields[side]) for side in observed)
        own_events, field_events = (
            pl.concat(each.events for each in sides.values()) for sides in (observed, fields)
        )
        shared["openings"] = _with_tells(shared["openings"], tells)
        if thin := [side for side in fields if len(fields[side].builds) < habits.FEWEST_IN_FIELD]:
            shared["notes"].append(
                f"Too few others play {listed(thin)} in these games to compare timings with. "
                "Add other players' games for that."
            )
        fared = self.snapshot.results(POOLED if self._is_pooled else era)
        cheese = habits.cheese_shares(own, others)
        dossier = Dossier(
            **shared,
            known_builds=habits.known_build_shares(own, others),
            cheese=cheese if has_rules(era) else cheese.clear(),
            timings=pl.concat(
                standout_timings(side, observed[side].builds, fields[side].builds)
                for side in observed
            ),
            tells=tells,
            events=event_summary(own_events, field_events),
            proxies=proxy_buildings(games, latest),
            maps=habits.openings_by_map(own, others),
            map_records=habits.map_records(own),
            answers=proven_answers(own, fared, self._book(era)),
        )
        return replace(dossier, summary=briefing.summary(dossier), plan=briefing.plan(dossier))

    def _self_review(self, person: Person, scope: Scope) -> SelfReview:
        own, _, shared = self._profile(person, scope)
        latest = own.head(MOST_GAMES_READ)
        games = early_pieces(self.snapshot.games, latest, THREATS_AND_SIGNS)
        faced = threats_faced(games, latest)
        # The workspace's own typical builds may well be this player's.
        typical = atlas_book(shared["era"]).descriptions
        form = form_by_game(games, latest, observe(games, latest), faced, typical)
        review = SelfReview(**shared, threats=threat_summary(faced), form=form, trends=trends(form))
        return replace(review, summary=coaching.summary(review), plan=coaching.plan(review))

    def _profile(
        self, person: Person, scope: Scope
    ) -> tuple[pl.DataFrame, pl.DataFrame, dict[str, Any]]:
        """Their rows in the scope, everyone else's in its era, and the fields of a Profile."""
        theirs = self._played.filter(person.is_them())
        names = theirs["name"].drop_nulls().unique(maintain_order=True).to_list()
        name = names[0] if names else person.accounts[0]
        own, eras = self._in_scope(theirs, scope, name)
        era = own["era"][0]
        is_other = (pl.col("era") == era) & ~person.is_them()
        others = self._played.lazy().filter(is_other).select(_FIELD_COLUMNS).collect()
        book = self._book(era)
        seconds = (pl.col("end_loop") / LOOPS_PER_SECOND).round()
        shared = {
            "name": name,
            "other_names": names[1:],
            "accounts": own["account"].drop_nulls().unique(maintain_order=True).to_list(),
            "games": own.height,
            "era": era,
            "eras": eras,
            "summary": None,
            "plan": None,
            "sides": _sides(own),
            "starts": habits.chapter_shares(own, others, book, "starts"),
            "openings": habits.chapter_shares(own, others, book, "openings"),
            "armies": habits.chapter_shares(own, others, book, "armies"),
            "records": records_against(own),
            "recent": own.head(_RECENT_GAMES).select(*_RECENT_COLUMNS, seconds=seconds),
            "notes": _notes(own, eras),
        }
        return own, others, shared

    def _in_scope(
        self, theirs: pl.DataFrame, scope: Scope, name: str
    ) -> tuple[pl.DataFrame, dict[str, int]]:
        """Their rows in the scope, and how many they would have in each era."""
        games = "games"
        if scope.matchup is not None:
            matchup = parse_matchup(scope.matchup, theirs["matchup"].unique())
            theirs, games = theirs.filter(matchup=matchup), f"{matchup} games"
        if scope.since is not None:
            day = parse_day(scope.since)
            theirs = theirs.filter(pl.col("played_at").dt.date() >= day)
            games += f" since {day}"
        counts = dict(theirs["era"].value_counts().rows())
        eras = {era: counts[era] for era in self._eras if era in counts}
        if not eras:
            raise NotEnoughDataError(f"{name} has no {games}.")
        era = scope.era.strip().lower() if scope.era else next(iter(eras))
        if era not in eras:
            raise NotEnoughDataError(
                f"{name} has no {games} in the era {scope.era!r}. Choose from {', '.join(eras)}."
            )
        return theirs.filter(era=era), eras

    def _field(self, era: str, sides: list[str]) -> dict[str, Observed]:
        if unread := [side for side in sides if (era, side) not in self._fields]:
            rows = self._played.lazy().filter(pl.col("side").is_in(unread), era=era)
            sample = field_sample(rows.select(_FIELD_COLUMNS).collect())
            read = observe(early_pieces(self.snapshot.games, sample), sample)
            self._fields |= {(era, side): field for side, field in read.items()}
        return {side: self._fields[era, side] for side in sides}


def _sides(own: pl.DataFrame) -> pl.DataFrame:
    expected = pl.col("expected").filter(pl.col("result").is_in(["win", "loss"])).sum()
    sides = own.group_by("side").agg(games=pl.len(), **habits.WINS_AND_LOSSES, expected=expected)
    return sides.sort("games", "side", descending=[True, False])


def _with_tells(openings: pl.DataFrame, tells: pl.DataFrame) -> pl.DataFrame:
    time = pl.col("seconds").map_elements(clock, pl.String)
    told = tells.filter(level="opening").select(
        "side",
        "strategy",
        tell=pl.format("{} by {}", "sign", time),
        tell_precision=pl.col("shown") / (pl.col("shown") + pl.col("shown_otherwise")),
    )
    return openings.join(told, on=["side", "strategy"], how="left", maintain_order="left")


def _notes(own: pl.DataFrame, eras: dict[str, int]) -> list[str]:
    era, notes = own["era"][0], []
    left_out = [
        f"{counted(games, 'game')} of the {other} era"
        for other, games in eras.items()
        if other != era
    ]
    if left_out:
        notes.append(f"Eras are kept apart, so this leaves out {listed(left_out)}. See `--era`.")
    if own.height > MOST_GAMES_READ:
        latest = counted(MOST_GAMES_READ, "game")
        notes.append(f"Timings, attacks, scouting and execution are from the latest {latest}.")
    return notes
