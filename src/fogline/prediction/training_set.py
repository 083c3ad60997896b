"""The games that predictors learn from and are scored on: evidence beside the truth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.networks.network import Floats
from fogline.prediction.encoding import Encoding
from fogline.prediction.evidence import Evidence
from fogline.prediction.knowledge import Knowledge
from fogline.prediction.outputs import UNCLASSIFIED_KEY, Chapter
from fogline.prediction.stored import evidence_of, race_known_seconds
from fogline.prediction.truth import Truth, truth_of
from fogline.rules.pieces import PIECES
from fogline.rules.races import RACES
from fogline.tables import GameSet


@dataclass(frozen=True, repr=False)
class SideGames:
    """The observers who faced one side in one era. Everything has a row for each."""

    side: str
    era: str
    observers: pl.DataFrame
    """Rows of `observers_of`, with `race_known` in seconds, and for each chapter of each side
    that the enemy is labelled by, a column such as `openings/ZvP` with the strategy's key."""
    pieces: tuple[str, ...]
    """Those of the forecast."""
    evidence: Evidence
    truth: Truth

    def __len__(self) -> int:
        return self.observers.height

    def known_at(self, seconds: float) -> Knowledge:
        """At a moment of the predictor's clock. It is kept, since several models are asked."""
        if seconds not in self._known:
            self._known[seconds] = Knowledge(self.evidence, seconds)
        return self._known[seconds]

    @cached_property
    def _known(self) -> dict[float, Knowledge]:
        return {}

    def take(self, rows: NDArray[np.intp]) -> Self:
        return replace(
            self,
            observers=self.observers[rows],
            evidence=self.evidence.take(rows),
            truth=self.truth.take(rows),
        )

    def where(self, condition: pl.Expr) -> Self:
        return self.take(np.flatnonzero(self.observers.select(condition).to_series()))

    def classes(self, method: str, side: str, chapter: Chapter) -> NDArray[np.intp]:
        """Each enemy's place in a chapter of `side`, or `UNLABELLED`."""
        return chapter.places_of(self.keys(method, side))

    def keys(self, method: str, side: str) -> list[str | None]:
        """Each enemy's strategy in a chapter of `side`, or None if it is not known."""
        column = self.observers.get_column(f"{method}/{side}", default=None)
        return [None] * len(self) if column is None else column.to_list()

    def is_playing(self, seconds: NDArray[Any] | float, ahead: float = 0) -> NDArray[np.bool_]:
        """Whether each game lasts `ahead` past `seconds`, with the enemy's race known by then."""
        race_known = self.observers["race_known"].to_numpy()
        return (self.truth.lasted >= seconds + ahead) & (race_known <= seconds)

    def first_seen(self) -> tuple[Floats, Floats]:
        """Shape (observer, piece of the forecast): when each was first seen, and first proven."""
        finds, proofs = self.evidence.finds, self.evidence.encoding.proofs
        seen = np.full((len(self), len(self.pieces)), np.inf, np.float32)
        np.minimum.at(seen, (finds["row"], finds["piece"]), finds["at"])
        proven = seen.copy()
        through = np.where(proofs, seen[:, : len(proofs), None], np.inf)
        proven[:, : len(proofs)] = through.min(axis=1)
        return seen, proven


def names_in(labels: pl.DataFrame) -> dict[str, str]:
    """The strategies' names by their keys."""
    return dict(labels.drop_nulls("key").select("key", "strategy").unique().iter_rows())


def sides_of(games: GameSet, observers: pl.DataFrame, labels: pl.DataFrame) -> Iterator[SideGames]:
    """For rows of `observers_of`, whose games must have vision."""
    of_these = labels.join(
        observers.select("game_id", player="opponent"), ["game_id", "player"], "semi"
    )
    keys = of_these.select(
        "game_id",
        opponent="player",
        chapter=pl.format("{}/{}", "method", "side"),
        key=pl.col("key").fill_null(UNCLASSIFIED_KEY),
    ).pivot("chapter", index=["game_id", "opponent"], values="key")
    labelled = observers.join(keys, on=["game_id", "opponent"], how="left", maintain_order="left")
    for _, own in labelled.sort("era", "enemy_side", maintain_order=True).group_by(
        "era", "enemy_side", maintain_order=True
    ):
        side, era = own["enemy_side"][0], own["era"][0]
        encoding = Encoding.of(RACES[side[-1]], RACES[side[0]], era)
        upgrades = (p.name for p in PIECES.values() if p.race[0] == side[0] and p.kind == "upgrade")
        pieces = (*encoding.enemy, *upgrades)
        of_side = games.only(own["game_id"]).in_memory("pieces")
        race_known = encoding.model_seconds(race_known_seconds(own, of_side))
        yield SideGames(
            side=side,
            era=era,
            observers=own.with_columns(race_known=race_known),
            pieces=pieces,
            evidence=evidence_of(of_side, own, encoding),
            truth=truth_of(of_side, own, encoding, pieces),
        )
