"""An opponent's earlier games, and how they move the chances.

People repeat themselves. Each earlier game is a vote for doing the same again, and it counts for
more the better it matches what the network believes of this game so far. The network's own answer
has a fixed number of votes, so with no earlier games it stands as it is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats
from fogline.prediction.encoding import delay_of, undelayed
from fogline.prediction.outputs import HORIZONS, Outputs
from fogline.rules.eras import MAIN_ERA

MOST_GAMES = 20
"""Only this many of an opponent's games are used, those of the greatest weight."""

_OTHER_MATCHUP_WEIGHT = 0.04
_HALVING_GAMES, _HALVING_DAYS, _RECENT_BONUS = 4, 10, 1.2
_NETWORK_VOTES, _NETWORK_VOTES_ON_STRATEGIES = 6, 9
_LIKENESS_POWER, _GREATEST_LOG_LIKENESS = 0.35, 1.1
_TRUST, _TRUST_ON_STRATEGIES = 0.66, 0.45
"""The share of the way from the network's logit to the vote's that the answer goes."""

_TIMING_SLACK_SECONDS = 25
_BLUR_SECONDS = 2 * _TIMING_SLACK_SECONDS
_SUREST, _SUREST_FOR_LIKENESS = 1e-5, 0.02
_HORIZONS = np.array(HORIZONS, np.float32)


@dataclass(frozen=True)
class EarlierGame:
    """What an opponent did in one game. It holds only what JSON can."""

    race: str
    """The opponent's."""
    against: str
    """The race that they played against."""
    seconds: float
    """How long the game lasted."""
    first_seconds: Mapping[str, float]
    """When the first of each piece came. One that is left out never did."""
    strategies: Mapping[str, str] = field(default_factory=dict)
    """For `starts`, `openings` and `armies`, the strategy's key where it is known."""
    era: str = MAIN_ERA


def game_weights(is_same_matchup: Any, newer_games: Any, days_ago: Any) -> Any:
    """`newer_games` counts those of the same match-up. It takes numbers, arrays or expressions."""
    matchup = _OTHER_MATCHUP_WEIGHT + (1 - _OTHER_MATCHUP_WEIGHT) * is_same_matchup
    recency = 1 + _RECENT_BONUS / (1 + days_ago / _HALVING_DAYS)
    return matchup * recency / (1 + newer_games / _HALVING_GAMES)


@dataclass(frozen=True, repr=False)
class History:
    """Each array starts with the axes (observer, earlier game). Padding has a weight of 0."""

    weights: Floats
    is_same_matchup: NDArray[np.bool_]
    lasted: Floats
    firsts: Floats
    """For each piece of the forecast. Like `lasted`, it is on the predictor's clock."""
    classes: Floats
    """For each class of each chapter, 1 if it was played."""

    @classmethod
    def of(cls, games: Sequence[EarlierGame], outputs: Outputs) -> Self:
        """For one observer, from games in the order in which they were played."""
        newest_first = [game for game in games[::-1] if game.race[0] == outputs.side[0]]
        is_same = np.array([game.against[0] == outputs.side[-1] for game in newest_first], bool)
        newer = np.where(is_same, is_same.cumsum(), (~is_same).cumsum()) - 1
        weights = game_weights(is_same, newer, _HALVING_DAYS)
        places = np.argsort(-weights, kind="stable")[:MOST_GAMES]
        kept = [newest_first[place] for place in places]
        times = np.zeros((len(kept), 1 + len(outputs.forecast)), np.float32)
        for row, game in zip(times, kept, strict=True):
            firsts = (game.first_seconds.get(piece, np.inf) for piece in outputs.forecast)
            row[:] = undelayed(np.array([game.seconds, *firsts]), delay_of(game.era))
        played = {m: [game.strategies.get(m) for game in kept] for m in outputs.chapters}
        classes = outputs.one_hot(played, len(kept))[None]
        weights = weights[None, places].astype(np.float32)
        return cls(weights, is_same[None, places], times[None, :, 0], times[None, :, 1:], classes)

    @cached_property
    def blur_starts(self) -> Floats:
        """When each of `firsts` begins to count, in lengths of the blur, with a horizon's axis."""
        return np.asarray((self.firsts[:, None] - _TIMING_SLACK_SECONDS) / _BLUR_SECONDS, "f4")

    def take(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(
            self.weights[rows],
            self.is_same_matchup[rows],
            self.lasted[rows],
            self.firsts[rows],
            self.classes[rows],
        )


class Vote:
    """Of the earlier games, at one moment for each observer."""

    def __init__(
        self, history: History, seconds: Floats, arrivals: Floats, made_by: Floats
    ) -> None:
        """`arrivals` is the network's (observer, horizon, piece), and `made_by` the share of all
        players who have made each piece by `seconds`."""
        self._history, self._arrivals = history, _short_of_sure(arrivals, _SUREST)
        deadlines = (seconds + _HORIZONS)[:, :, None]
        made = deadlines[..., None] / _BLUR_SECONDS - history.blur_starts
        self._made = made.clip(0, 1, out=made)
        """Shape (observer, horizon, earlier game, piece): 1 if it had come well before then."""
        self._lasted = history.lasted[:, None] >= deadlines

        # The log of how much likelier each game's state is now than it is in general.
        now, usual = (_short_of_sure(p, _SUREST_FOR_LIKENESS) for p in (arrivals[:, 0], made_by))
        if_unmade = np.log((1 - now) / (1 - usual))
        if_made = np.log(now / usual) - if_unmade
        likeness = (self._made[:, 0] @ if_made[..., None])[..., 0] + if_unmade.sum(1, keepdims=True)
        boost = np.exp(np.minimum(_LIKENESS_POWER * likeness, _GREATEST_LOG_LIKENESS))
        self._votes = history.weights * boost

    def arrival_shifts(self) -> Floats:
        """What to add to the logits of the arrivals."""
        votes = self._votes[:, None]
        # A game that ended before a deadline can say yes, but not no.
        lasting = (votes * self._lasted)[:, :, None]
        yes = (votes[:, None] @ self._made)[:, :, 0]
        no = np.maximum(lasting.sum(axis=3) - (lasting @ self._made)[:, :, 0], 0)
        odds_for = yes / self._arrivals + _NETWORK_VOTES
        odds_against = no / (1 - self._arrivals) + _NETWORK_VOTES
        shifts: Floats = _TRUST * np.log(odds_for / odds_against)
        return shifts

    def on_classes(self, chances: Floats) -> Floats:
        """The odds of each (observer, class) after the vote, given the network's chances."""
        votes = (self._votes[:, None] @ self._history.classes)[:, 0]
        all_votes = votes + _NETWORK_VOTES_ON_STRATEGIES * chances
        odds: Floats = chances ** (1 - _TRUST_ON_STRATEGIES) * all_votes**_TRUST_ON_STRATEGIES
        return odds


def _short_of_sure(chances: Floats, margin: float) -> Floats:
    return np.minimum(np.maximum(chances, margin), 1 - margin)
