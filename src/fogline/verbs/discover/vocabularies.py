"""Making a side's vocabulary: from nothing, or as the atlas's with what these games add."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.defaults import Chapter
from fogline.discovery.strategies import (
    MOST_PLAYERS,
    find_strategies,
    has_chapter,
    watched_questions,
)
from fogline.discovery.strategies.novelty import count_usage, find_new
from fogline.discovery.strategies.stability import stability
from fogline.explain.book import Strategy, Vocabulary
from fogline.explain.names import LENDS_FROM, Matches, name_strategies
from fogline.features.conditions import Question, Rule, first_met
from fogline.features.steps import Builds, SideBuilds

_FEWEST_TO_LEND = 5
_FEWEST_FOR_A_STANDARD = 10  # Accounts. What one player always does is still their strategy.


@dataclass(frozen=True)
class Material:
    """What one side's vocabulary in one chapter is made from."""

    side: str
    chapter: Chapter
    horizon_seconds: float
    builds: Builds
    """On the even clock, of the players who got as far as the chapter."""
    matches: Matches
    """Used for names alone."""
    accounts: pl.Series
    """Of each of the builds."""

    @classmethod
    def of(
        cls, side: str, chapter: Chapter, horizon_seconds: float, read: SideBuilds, matches: Matches
    ) -> "Material":
        builds = read.even
        rows = has_chapter(builds, chapter)
        own = [(known, matched[rows]) for known, matched in matches if known.chapter == chapter]
        if chapter == "armies":  # It needs no steps, which are most of the memory.
            builds = builds.until(-1).rows(rows)
        return cls(
            side, chapter, horizon_seconds, builds, own, read.players["account"].filter(rows)
        )

    def names(self, rules: Sequence[Rule], taken: Sequence[str] = ()) -> list[str]:
        labels = first_met(self.builds, rules)
        return name_strategies(
            rules, labels, self.builds, self.matches, self.chapter, self.horizon_seconds, taken
        )

    def is_standard(self, question: Question) -> bool:
        """Whether most people do it, as they may once a patch has made it the obvious choice."""
        people = self.accounts.n_unique()
        takers = self.accounts.filter(question.ask(self.builds)).n_unique()
        return people >= _FEWEST_FOR_A_STANDARD and 2 * takers > people

    def strategy(self, rule: Rule, name: str, family: str) -> Strategy:
        digest = hashlib.blake2b(", ".join(map(str, rule)).encode(), digest_size=4).hexdigest()
        key = f"{self.side}/{self.chapter}/{digest}"
        return Strategy(key, name, family, self.side, self.chapter, rule)


def from_nothing(material: Material, *, seed: int) -> Vocabulary | None:
    """None if the builds show no structure. `seed` affects only the stability figures."""
    chapter, horizon = material.chapter, material.horizon_seconds
    builds = material.builds.sample(MOST_PLAYERS)
    if not (leaves := find_strategies(builds, chapter, horizon)):
        return None
    rules = [leaf.rule for leaf in leaves]

    def rerun(rows: NDArray[np.intp]) -> NDArray[np.intp]:
        again = find_strategies(builds.rows(rows), chapter, horizon)
        return first_met(builds.rows(rows), [leaf.rule for leaf in again])

    stable = stability(first_met(builds, rules), rerun, seed=seed)
    names = material.names(rules)
    family_rules = list(dict.fromkeys(leaf.family for leaf in leaves))
    families = dict(zip(family_rules, material.names(family_rules), strict=True))
    strategies = [
        replace(material.strategy(leaf.rule, name, families[leaf.family]), stability=float(overlap))
        for leaf, name, overlap in zip(leaves, names, stable.overlaps, strict=True)
    ]
    return Vocabulary(material.side, chapter, strategies, len(material.builds), stable.rand_index)


def usage_of(material: Material, vocabulary: Vocabulary) -> pl.DataFrame:
    """The rows of `Atlas.usage`."""
    questions = watched_questions(material.builds, material.chapter, material.horizon_seconds)
    rules = [strategy.rule for strategy in vocabulary.strategies]
    return count_usage(material.builds, rules, list(questions)).with_columns(
        side=pl.lit(material.side), method=pl.lit(material.chapter)
    )


def grown_from(
    trunk: Vocabulary, usage: pl.DataFrame, material: Material, kept: Sequence[Strategy]
) -> Vocabulary:
    """The atlas's vocabulary, after what is new in these games.

    `kept` are new strategies that the user has named, which stay even if they no longer stand out.
    """
    unclaimed = first_met(material.builds, [strategy.rule for strategy in kept]) < 0
    builds = material.builds.rows(unclaimed) if kept else material.builds
    watched = watched_questions(builds, material.chapter, material.horizon_seconds)
    known = [strategy.rule for strategy in trunk.strategies]
    rules = find_new(builds, known, usage, watched, material.is_standard)
    names = material.names(rules, taken=trunk.names)
    new_labels, old_labels = first_met(builds, rules), trunk.label(builds)
    found = []
    for place, (rule, name) in enumerate(zip(rules, names, strict=True)):
        # It joins the family that most of its players would otherwise be in.
        relatives = old_labels[(new_labels == place) & (old_labels >= 0)]
        family = trunk.strategies[np.bincount(relatives, minlength=1).argmax()].family
        found.append(replace(material.strategy(rule, name, family), is_new=True))
    return replace(trunk, strategies=[*kept, *found, *trunk.strategies])


def names_lent_by_user(vocabulary: Vocabulary, material: Material) -> dict[str, str]:
    """By key. Each of the user's rules names the largest strategy that mostly follows it."""
    if all(known.is_shipped for known, _ in material.matches):
        return {}
    labels, names = vocabulary.label(material.builds), {}
    sizes = np.bincount(labels + 1, minlength=len(vocabulary.strategies) + 1)[1:]
    for known, matched in material.matches:
        if known.is_shipped or any(known.name in name for name in vocabulary.names):
            continue
        hits = np.bincount(labels[matched] + 1, minlength=len(sizes) + 1)[1:]
        hits[hits < LENDS_FROM * sizes] = 0
        if hits.max() >= _FEWEST_TO_LEND:
            names[vocabulary.strategies[hits.argmax()].key] = known.name
    return names
