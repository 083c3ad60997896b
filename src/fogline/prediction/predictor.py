"""One side's predictor: from evidence to beliefs."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fogline.networks.network import Floats, sigmoid
from fogline.prediction.encoding import LAST_SECONDS, delay_of
from fogline.prediction.evidence import Evidence
from fogline.prediction.exclusions import event_names, event_times, proxy_places
from fogline.prediction.history import History, Vote
from fogline.prediction.inputs import Inputs, input_names
from fogline.prediction.knowledge import Knowledge
from fogline.prediction.outputs import COUNT, EXISTS, FORECAST_ROW, HORIZONS, QUESTION, WITHIN
from fogline.prediction.weights import NamedNetwork, SideWeights, between_moments
from fogline.rules.threats import ATTACK

_TRUST_IN_RULES = 0.7
"""How far a strategy's logit goes from the network's own to that of its rule's answers together."""

_STILL_STANDING = np.float32(0.98)


@dataclass(frozen=True, repr=False)
class Beliefs:
    """Each array has a row for each observer. The columns follow the predictor's `outputs`."""

    chapters: dict[str, Floats]
    """For each chapter, the probability of each strategy, and last of none."""
    tech: Floats
    """The chance that each tech building is standing."""
    usual_tech: Floats
    counts: Floats
    """The expected number of each piece."""
    arrivals: Floats
    """Shape (observer, horizon, piece): the chance that the first has come by then."""
    usual: Floats
    """Each piece's `forecast` on average, at that moment and while it has not been seen."""
    is_seen: NDArray[np.bool_]
    """Whether each piece of the forecast has been seen. An upgrade never has."""
    attack: Floats
    """Shape (observer, 1): the chance of an attack within a minute."""
    usual_attack: Floats
    has_evidence: NDArray[np.bool_]
    """Whether anything is known of this enemy. Without that, nothing is called."""
    known: Knowledge

    @property
    def forecast(self) -> Floats:
        """The chance that the first of each piece has come by 90 s from now."""
        return self.arrivals[:, FORECAST_ROW]


class Predictor:
    """Needs NumPy alone. Get one from `Model.predictor`."""

    def __init__(self, weights: SideWeights, network: NamedNetwork, era: str) -> None:
        self.weights, self.outputs, self.encoding = weights, weights.outputs, weights.encoding
        if self.encoding.delay_seconds is not None:
            self.encoding = replace(self.encoding, delay_seconds=delay_of(era))
        # The network also has inputs for the own pieces of observers of the other two races.
        available = set(input_names(self.encoding))
        used = [name for name in network.inputs if name in available]
        self._inputs = Inputs(self.encoding, used)
        self._network = network.with_only(used, self.outputs.names).network
        self._tables = np.hstack(
            [weights.offsets, weights.scales, weights.made_by], dtype=np.float32
        )
        events = {name: place for place, name in enumerate(event_names(self.encoding))}
        self._events = np.array([events[name] for name in weights.rules.events], np.intp)
        self._proxies = proxy_places(self.encoding)
        self._tech = np.array([self.encoding.places[name] for name in self.outputs.tech], np.intp)
        answers = self.outputs.answers.T
        has_rule = np.asarray(answers.any(axis=0))
        self._trust: Floats = np.where(has_rule, _TRUST_IN_RULES, 0).astype(np.float32)
        self._needs_yes, self._asks = np.maximum(answers, 0), np.abs(answers)
        self._same_chapter_with_rule = self.outputs.same_chapter * has_rule[:, None]

    def __repr__(self) -> str:
        return f"Predictor({self.weights.side}, {self.weights.era})"

    def believe(
        self, evidence: Evidence, seconds: ArrayLike, history: History | None = None
    ) -> Beliefs:
        """At one moment of the game's clock for all observers, or at one for each.

        `history` has a row for each observer, or one for all of them.
        """
        now = np.minimum(self.encoding.model_seconds(np.asarray(seconds)), LAST_SECONDS)
        return self.infer(Knowledge(evidence, now), history)

    def infer(self, known: Knowledge, history: History | None = None) -> Beliefs:
        """As `believe`, from knowledge that is already worked out."""
        tables = between_moments(self._tables, self.weights.step_seconds, known.seconds)
        width, columns = len(self.outputs.names), self.outputs.columns
        offsets, scales = tables[:, :width], tables[:, width : 2 * width]
        values = offsets + scales * self._network.forward(self._inputs.values(known))
        self._exclude(values, known)

        classes = self._classes(values)
        tech_logits, arrival_logits = values[:, columns[EXISTS]], self._by_horizon(values)
        is_proven = self._with_upgrades(known.proven)[:, None]
        arrivals = np.maximum(sigmoid(arrival_logits), is_proven)
        has_evidence = np.asarray(known.is_found.any(axis=1))
        if history is not None and self.outputs.forecast:
            vote = Vote(history, known.seconds, arrivals, tables[:, 2 * width :])
            classes = self._within_chapters(vote.on_classes(classes))
            shifts = vote.arrival_shifts()
            arrivals = np.maximum(sigmoid(arrival_logits + shifts), is_proven)
            tech_logits = tech_logits + shifts[:, 0].take(self._tech, axis=1)
            has_evidence |= history.weights.any(axis=1)

        standing, usual = self._standing(known), sigmoid(offsets)
        counts = np.maximum(values[:, columns[COUNT]], 0)
        counts[:, self._tech] = np.maximum(counts.take(self._tech, axis=1), standing)
        return Beliefs(
            chapters={method: classes[:, columns[method]] for method in self.outputs.chapters},
            tech=np.maximum(sigmoid(tech_logits), np.minimum(standing, 1)),
            usual_tech=usual[:, columns[EXISTS]],
            counts=counts,
            arrivals=arrivals,
            usual=self._by_horizon(usual)[:, FORECAST_ROW],
            is_seen=self._with_upgrades(known.is_found),
            attack=sigmoid(values[:, columns[ATTACK]]),
            usual_attack=usual[:, columns[ATTACK]],
            has_evidence=has_evidence,
            known=known,
        )

    def calls(self, beliefs: Beliefs, method: str) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """Each observer's likeliest class of a chapter, and whether it is sure enough to say."""
        chances = beliefs.chapters[method]
        likeliest = chances.argmax(axis=1)
        is_sure = chances.max(axis=1) >= self.outputs.chapters[method].sure_from.take(likeliest)
        return likeliest, is_sure & beliefs.has_evidence

    def usual_counts(self, seconds: float) -> Floats:
        """The mean number of each piece at a moment of the predictor's clock."""
        now = np.full((1, 1), seconds, np.float32)
        tables = between_moments(self._tables, self.weights.step_seconds, now)
        return tables[0, self.outputs.columns[COUNT]]

    def _classes(self, values: Floats) -> Floats:
        """Shape (observer, class of any chapter).

        The network names a strategy directly, and also answers each question of its rule. Those
        answers are learned from all strategies that share the question, so they are the surer.
        """
        logits, answers = values[:, : len(self._trust)], values[:, self.outputs.columns[QUESTION]]
        direct = self._within_chapters(
            np.exp(logits - logits.max(axis=1, keepdims=True, initial=0))
        )
        # The rules share what is left by the classes that have none, such as a workspace's own.
        left = direct @ self._same_chapter_with_rule
        by_rule = left * np.exp(answers @ self._needs_yes - np.logaddexp(0, answers) @ self._asks)
        return self._within_chapters(direct ** (1 - self._trust) * by_rule**self._trust)

    def _within_chapters(self, odds: Floats) -> Floats:
        chances: Floats = odds / (odds @ self.outputs.same_chapter)
        return chances

    def _exclude(self, values: Floats, known: Knowledge) -> None:
        if len(self._events):
            limits, penalties = self.weights.rules.limits, self.weights.rules.penalties
            applies = event_times(known, self._proxies).take(self._events, axis=1) < limits
            values[:, : penalties.shape[1]] -= applies.astype(np.float32) @ penalties

    def _by_horizon(self, values: Floats) -> Floats:
        shape = len(values), len(HORIZONS), len(self.outputs.forecast)
        return values[:, self.outputs.columns[WITHIN]].reshape(shape)

    def _with_upgrades(self, of_enemy_pieces: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """As flags for the pieces of the forecast, which are false for the upgrades."""
        flags = np.zeros((len(of_enemy_pieces), len(self.outputs.forecast)), bool)
        if flags.size:
            flags[:, : of_enemy_pieces.shape[1]] = of_enemy_pieces
        return flags

    def _standing(self, known: Knowledge) -> Floats:
        """A tech building is there if it was seen and not seen to fall, or if its product was."""
        is_implied = known.proven & self.encoding.keeps_its_form & ~known.is_found
        standing = np.maximum(known.seen - known.lost, _STILL_STANDING * is_implied)
        return standing.take(self._tech, axis=1)
