"""Finding each opponent's earlier games among stored ones."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.prediction.encoding import delay_of, undelayed
from fogline.prediction.history import MOST_GAMES, History, game_weights
from fogline.prediction.outputs import UNCLASSIFIED_KEY, Outputs
from fogline.prediction.truth import first_seconds
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.tables import GameSet

_SECONDS_PER_DAY = 86_400


@dataclass(frozen=True, repr=False)
class Past:
    """Stored games, with their labels, in which to look for an opponent's earlier ones."""

    games: GameSet
    labels: pl.DataFrame

    def history_of(self, observers: pl.DataFrame, outputs: Outputs) -> History:
        """For rows of `observers_of`, taking their enemies to be of the side of `outputs`.

        Only games that are dated before the observer's count, so an undated game has no history.
        """
        pairs = self._pairs(observers, outputs.side)
        earlier = pairs.unique(["game_id", "player"], maintain_order=True).with_row_index("place")
        pairs = pairs.join(earlier.select("game_id", "player", "place"), on=["game_id", "player"])
        shape = observers.height, pairs["column"].to_numpy().max(initial=0) + 1

        def padded(values: NDArray[np.generic]) -> np.ndarray:
            table = np.zeros((*shape, *values.shape[1:]), values.dtype)
            table[pairs["row"], pairs["column"]] = values
            return table

        places = pairs["place"].to_numpy()
        delays = np.array([delay_of(era) for era in earlier["era"]], np.float32)
        lasted = (earlier["end_loop"] / LOOPS_PER_SECOND).cast(pl.Float32).to_numpy()
        firsts = first_seconds(self.games.only(earlier["game_id"]), earlier, outputs.forecast)
        played = {method: self._keys(earlier, method, outputs.side) for method in outputs.chapters}
        return History(
            weights=padded(pairs["weight"].cast(pl.Float32).to_numpy()),
            is_same_matchup=padded(pairs["is_same"].to_numpy()),
            lasted=padded(undelayed(lasted, delays)[places]),
            firsts=padded(undelayed(firsts, delays[:, None])[places]),
            classes=padded(outputs.one_hot(played, earlier.height)[places]),
        )

    def _pairs(self, observers: pl.DataFrame, side: str) -> pl.DataFrame:
        """An observer's `row` with each game of their enemy that counts, and its `column`."""
        asking = observers.select(
            account="opponent_account", now="played_at", this_id="game_id", this_seed="seed"
        ).with_row_index("row")
        accounts = pl.col("account").is_in(asking["account"].implode())
        theirs = self.games.only(self.games.players.filter(accounts)["game_id"]).sides()
        played = theirs.filter(pl.col("side").str.starts_with(side[0]))
        # The other player's copy of this very game may be dated a little earlier.
        is_this = (pl.col("game_id") == pl.col("this_id")) | (pl.col("seed") == pl.col("this_seed"))
        days_ago = (pl.col("now") - pl.col("played_at")).dt.total_seconds() / _SECONDS_PER_DAY
        newer_games = pl.int_range(pl.len()).over("row", "is_same")
        columns = ("game_id", "player", "account", "played_at", "seed", "era", "end_loop")
        return (
            asking.join(played.select(*columns, is_same=pl.col("side") == side), on="account")
            .filter(pl.col("played_at") < pl.col("now"), ~is_this.fill_null(False))
            .sort("played_at", "game_id", descending=True)
            .with_columns(weight=game_weights(pl.col("is_same"), newer_games, days_ago))
            .sort("weight", descending=True, maintain_order=True)
            .with_columns(column=pl.int_range(pl.len()).over("row"))
            .filter(pl.col("column") < MOST_GAMES)
        )

    def _keys(self, earlier: pl.DataFrame, method: str, side: str) -> pl.Series:
        keys = self.labels.filter(method=method, side=side).select(
            "game_id", "player", pl.col("key").fill_null(UNCLASSIFIED_KEY)
        )
        return earlier.join(keys, ["game_id", "player"], "left", maintain_order="left")["key"]
