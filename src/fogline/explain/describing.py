"""Working out the descriptions of strategies from the games that they were played in."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.defaults import CHAPTERS
from fogline.discovery.strategies.importance import importances
from fogline.discovery.strategies.starts import START_SECONDS
from fogline.explain.book import Book, Vocabulary
from fogline.explain.builds.field import field_by_minute
from fogline.explain.builds.typical import typical_builds
from fogline.explain.descriptions import FACTS, SEQUELS, TELLS, UNITS, Descriptions
from fogline.explain.tells import Signs
from fogline.features.conditions import Rule
from fogline.features.fights import first_attacks
from fogline.features.steps import Builds, SideBuilds
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.tables import GameSet, conform
from fogline.threads import one_blas_thread

OWN_FROM = 8
"""From this many players on, a strategy is described by them and not by the atlas's."""

# These are samples, since the order of games is that of their random ids.
_MOST_DESCRIBED, _MOST_FOR_TELLS = 120, 2000
_PLAYER = ["game_id", "player"]
_ATTACKS_UNTIL = {"starts": 240, "openings": 480, "armies": 840}
_NOTABLE_DIFFERENCE, _MOST_DIFFERENCES = 0.3, 3
_LEAST_UNIT_SHARE, _LEAST_SEQUEL_SHARE = 0.03, 0.1


@one_blas_thread()
def describe(
    book: Book,
    games: GameSet,
    sides: Mapping[str, SideBuilds],
    placed: pl.DataFrame,
    *,
    borrowed: Descriptions,
    earlier: Descriptions,
) -> Descriptions:
    """`borrowed` stands in for what too few played. `earlier` spares work where nothing changed."""
    is_borrowed = pl.col("key").is_in(borrowed.facts["key"].implode())
    members = placed.drop_nulls("key").filter((pl.len().over("key") >= OWN_FROM) | ~is_borrowed)
    facts = _facts(games, members)
    unchanged = facts.join(earlier.facts.remove("from_atlas"), on=["key", "members"], how="semi")
    reused = earlier.only(unchanged["key"])
    changed = members.join(unchanged, on="key", how="anti", maintain_order="left")
    changed = changed.filter(pl.int_range(pl.len()).over("key") < _MOST_DESCRIBED)
    steps, field = _builds(games, changed, book)

    apart: dict[str, str] = {}
    tells: list[dict[str, object]] = []
    units: list[tuple[str, str, float]] = []
    for side, builds in sides.items():
        signs, sample = _signs(builds)
        for vocabulary in (own for own in book.vocabularies if own.side == side):
            labels = vocabulary.label(builds.even)
            if vocabulary.chapter == "armies":
                units += _units(vocabulary, builds.even, labels)
            else:
                horizon = START_SECONDS if vocabulary.chapter == "starts" else book.horizon_seconds
                apart |= _differences(
                    vocabulary, builds.even.rows(sample).until(horizon), labels[sample]
                )
                tells += _tells(vocabulary, signs, labels[sample])
    own = Descriptions(
        facts=conform(
            facts.with_columns(apart=pl.col("key").replace_strict(apart, default=None)), FACTS
        ),
        steps=pl.concat([steps, reused.steps]),
        sequels=_sequels(members, placed),
        units=pl.DataFrame(units, UNITS, orient="row"),
        field=pl.concat([field, reused.field]),
    ).only(facts["key"])
    told = pl.DataFrame(tells, TELLS)
    # The atlas's tell of a strategy says more than the workspace's tell of its whole family.
    of_atlas = borrowed.tells.remove("of_family")
    told = pl.concat([told.remove("of_family"), of_atlas, told]).unique("key", keep="first")
    return replace(own, tells=told.sort("key")).plus(borrowed).only(book.by_key)


def _facts(games: GameSet, members: pl.DataFrame) -> pl.DataFrame:
    attacks = first_attacks(games).with_columns(seconds=pl.col("start_loop") / LOOPS_PER_SECOND)
    in_time = pl.col("seconds") <= pl.col("method").replace_strict(_ATTACKS_UNTIL)
    # Games that were stored without their fights say nothing about attacks.
    with_fights = games.scan("fights").select("game_id").unique().collect()["game_id"]
    facts = members.group_by("key").agg(
        players=pl.len(),
        members=pl.struct(_PLAYER).hash().bitwise_xor(),
        from_atlas=False,
        observed=pl.col("game_id").is_in(with_fights.implode()).sum(),
    )
    made = members.join(attacks, on=_PLAYER).filter(in_time)
    for kind in ("push", "harassment"):
        figures = made.filter(kind=kind).group_by("key").agg(pl.median("seconds").round(), pl.len())
        facts = (
            facts.join(figures, on="key", how="left")
            .with_columns(pl.col("len").truediv("observed").alias(f"{kind}_share"))
            .rename({"seconds": f"{kind}_seconds"})
            .drop("len")
        )
    return facts.sort("key")


def _builds(games: GameSet, members: pl.DataFrame, book: Book) -> tuple[pl.DataFrame, pl.DataFrame]:
    starts, openings = (
        members.filter(method=name).select(*_PLAYER, "key") for name in CHAPTERS[:2]
    )
    nothing = Descriptions()
    steps = [
        typical_builds(games, groups, until)
        for groups, until in ((starts, START_SECONDS), (openings, book.horizon_seconds))
        if groups.height
    ]
    field = field_by_minute(games, openings) if openings.height else nothing.field
    return pl.concat([nothing.steps, *steps]), field


def _sequels(members: pl.DataFrame, placed: pl.DataFrame) -> pl.DataFrame:
    pairs = pl.concat(
        members.filter(method=chapter).join(
            placed.filter(method=following).select(*_PLAYER, next_key="key"), on=_PLAYER
        )
        for chapter, following in pairwise(CHAPTERS)
    )
    return (
        pairs.group_by("key", "next_key")
        .len()
        .select("key", "next_key", share=pl.col("len") / pl.col("len").sum().over("key"))
        .filter(pl.col("share") >= _LEAST_SEQUEL_SHARE, pl.col("next_key").is_not_null())
        .sort("key", -pl.col("share"), "next_key")
        .cast(SEQUELS)
    )


def _signs(builds: SideBuilds) -> tuple[Signs, NDArray[np.intp]]:
    """Alternate games choose the tells and score them. Their order is that of their random ids."""
    count = len(builds.lag)
    sample = np.linspace(0, count - 1, min(count, _MOST_FOR_TELLS)).astype(np.intp)
    games = builds.players["game_id"].gather(sample).rle_id().to_numpy()
    return Signs(builds.clocked.rows(sample), games % 2 == 0), sample


def _tells(
    vocabulary: Vocabulary, signs: Signs, labels: NDArray[np.intp]
) -> list[dict[str, object]]:
    families = np.array([*(strategy.family for strategy in vocabulary.strategies), ""])[labels]
    relatives: dict[str, list[Rule]] = defaultdict(list)
    for strategy in vocabulary.strategies:
        if not strategy.is_new:
            relatives[strategy.family].append(strategy.rule)
    of_families = {
        name: signs.tell_of(families == name, tuple(set(rules[0]).intersection(*rules)))
        for name, rules in relatives.items()
    }
    rows = []
    for place, strategy in enumerate(vocabulary.strategies):
        members = labels == place
        own = signs.tell_of(members, strategy.rule)
        if found := own or of_families.get(strategy.family):
            tell, shows = found
            # The family's tell is of no use to a member whose players do not show it.
            if own or 2 * (shows & members).sum() > members.sum():
                rows.append({"key": strategy.key, **asdict(tell), "of_family": own is None})
    return rows


def _differences(
    vocabulary: Vocabulary, builds: Builds, labels: NDArray[np.intp]
) -> dict[str, str]:
    """By key: the steps that its players take far more or less often than the others."""
    taken, weights = np.isfinite(builds.seconds), np.array(list(importances(builds).values()))
    found = {}
    for place in np.unique(labels[labels >= 0]):
        members = labels == place
        own, others = (
            taken[members].mean(axis=0),
            taken[~members].sum(axis=0) / max((~members).sum(), 1),
        )
        gaps = abs(own - others) * (abs(own - others) >= _NOTABLE_DIFFERENCE) * weights
        by_piece: dict[str, str] = {}
        for column in np.argsort(-gaps, kind="stable")[: np.count_nonzero(gaps)]:
            step = builds.steps[column]
            by_piece.setdefault(
                step.piece, f"{step} {own[column]:.0%} (others {others[column]:.0%})"
            )
        found[vocabulary.strategies[place].key] = "; ".join(
            list(by_piece.values())[:_MOST_DIFFERENCES]
        )
    return found


def _units(
    vocabulary: Vocabulary, builds: Builds, labels: NDArray[np.intp]
) -> Iterator[tuple[str, str, float]]:
    for place in np.unique(labels[labels >= 0]):
        shares = {unit: float(own[labels == place].mean()) for unit, own in builds.army.items()}
        for unit in sorted(shares, key=lambda unit: -shares[unit]):
            if shares[unit] >= _LEAST_UNIT_SHARE:
                yield vocabulary.strategies[place].key, unit, shares[unit]
