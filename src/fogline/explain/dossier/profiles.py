"""The results of `scout`. Times are seconds, and `low` to `high` is a 95% interval."""

from dataclasses import dataclass

import polars as pl

from fogline.notebook import Shown


@dataclass(frozen=True, repr=False)
class Profile(Shown):
    """One player's games of one era."""

    name: str
    """The latest."""
    other_names: list[str]
    accounts: list[str]
    games: int
    era: str
    eras: dict[str, int]
    """How many games they have in each era, the newest first."""
    summary: pl.DataFrame
    """What to read first: each sentence's `label`, `text` and `tone`."""
    plan: pl.DataFrame
    """What to do about it: the same columns, by `side`."""
    sides: pl.DataFrame
    """Each `side`'s `games`, `wins`, `losses` and `expected` wins, the most played first."""
    openings: pl.DataFrame
    """By side: each `strategy`, its `family`, its `count` of `total` and `share` (`low` to `high`),
    the `recent_share` in which later games weigh more (`recent_low` to `recent_high`), `wins`,
    `losses` and the `field`'s share: everyone else's or, if `field_is_atlas`, the atlas's.

    A Dossier adds its `tell`, and how often that is right in their games (`tell_precision`).
    """
    starts: pl.DataFrame
    armies: pl.DataFrame
    """These two have the same columns, without a family or a tell."""
    records: pl.DataFrame
    """Their own `games`, `wins`, `losses`, `expected` wins and `rate` (`low` to `high`) `against`
    what their opponents played. The `level` is `side`, `start`, `family` or `opening`. The
    `verdict` is `better` or `worse` than expected, or null for within chance."""
    recent: pl.DataFrame
    """Their latest games."""
    notes: list[str]


@dataclass(frozen=True, repr=False)
class Dossier(Profile):
    """A player as an opponent needs to know them."""

    known_builds: pl.DataFrame
    """By side: each `tag`'s `count`, `share` and `field`, and whether it `is_cheese`."""
    cheese: pl.DataFrame
    """By side: the `count` of games with any cheese, their `share`, `wins`, and the `field`."""
    timings: pl.DataFrame
    """By side: the steps that stand out from the field. See `timings.TIMINGS`."""
    tells: pl.DataFrame
    """By side: what gives their starts and openings away. See `tells.TELLS`."""
    events: pl.DataFrame
    """By side: in how many (`count`) of the `games` they made a first `harassment` or `push`, or
    took a `first look` or `second look` at the enemy's base (see `observed.WINDOWS`). With the
    `median` time, the `early` one that a quarter beat, the `field`'s share and `field_median`."""
    proxies: pl.DataFrame
    """Each proxied `building`: its game, `map`, `seconds`, `x`, `y` and `place` in words."""
    maps: pl.DataFrame
    """The openings' shares by side and map, and whether one is `favoured` there beyond chance."""
    map_records: pl.DataFrame
    """Each map's `games`, `wins`, `losses` and `cheeses`, and whether cheese is favoured there."""
    answers: pl.DataFrame
    """What counters each of their openings beyond chance in everyone's games: the `answer`, its
    `games`, `wins` and shrunk `rate` (`low` to `high`). Each is `proven`."""


@dataclass(frozen=True, repr=False)
class SelfReview(Profile):
    """A player as they need to know themselves."""

    threats: pl.DataFrame
    """By side: how often each `threat` was `faced`, `missed`, and `lost_when_missed`. With the
    `sign` that gives it away, when that is usually `begun`, when the threat is `ready`, how often
    it was `proxied`, and the `game_id` of the latest miss. The most missed comes first."""
    form: pl.DataFrame
    """A row for each of the latest games, with each of `form.MEASURES` and the threats `missed`."""
    trends: pl.DataFrame
    """Each measure's mean, and whether it has changed. See `form.TRENDS`."""
