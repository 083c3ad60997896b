"""Who was the favourite before each game, going only by the games that were played earlier."""

import math
from collections import defaultdict

import polars as pl

from fogline.tables import GameSet

_FIRST_VARIANCE = 1.0  # Of a stranger's strength, in logits squared.
_DRIFT_VARIANCE = 0.003  # What each game adds to it, since players change.


def earlier_leads(games: GameSet, history: GameSet | None = None) -> pl.DataFrame:
    """`game_id`, `player` and `form`: the player's lead in logits, by Glicko's running ratings.

    They run over `games` and `history`. Unlike `explain.ratings`, they know neither a game's own
    result nor any later one. Games without a date or without accounts have no row.
    """
    pairs = _pairs(games)
    if history is not None and pairs.height:
        # A copy of one of the games, under another id, must not give its result away.
        earlier = _pairs(history).join(pairs, on="game_id", how="anti")
        earlier = earlier.join(pairs, on=["first", "second", "seed"], how="anti")
        pairs = pl.concat([pairs, earlier.filter(pl.col("played_at") < pairs["played_at"].max())])
    pairs = pairs.sort("played_at", "game_id")
    strengths: dict[str, float] = defaultdict(float)
    variances: dict[str, float] = defaultdict(lambda: _FIRST_VARIANCE)
    leads = []
    for first, second, first_won in pairs["first", "second", "first_won"].iter_rows():
        trust = (1 + math.pi * (variances[first] + variances[second]) / 8) ** -0.5
        leads.append(trust * (strengths[first] - strengths[second]))
        if first_won is None:
            continue
        expected = 1 / (1 + math.exp(-leads[-1]))
        information = trust**2 * expected * (1 - expected)
        for account, sign in ((first, 1), (second, -1)):
            variance = 1 / (1 / variances[account] + information)
            strengths[account] += sign * variance * trust * (first_won - expected)
            variances[account] = variance + _DRIFT_VARIANCE
    of_first = pairs.select("game_id", form=pl.Series(leads, dtype=pl.Float64))
    is_first = pl.col("player") == pl.min("player").over("game_id")
    return (
        games.players.select("game_id", "player")
        .join(of_first, on="game_id")
        .with_columns(form=pl.when(is_first).then("form").otherwise(-pl.col("form")))
    )


def _pairs(games: GameSet) -> pl.DataFrame:
    first, second = games.players.gather_every(2), games.players.gather_every(2, offset=1)
    return games.games.select(
        "game_id",
        "played_at",
        "seed",
        first=first["account"],
        second=second["account"],
        first_won=first["result"].replace_strict(
            {"win": 1, "loss": 0}, default=None, return_dtype=pl.Int8
        ),
    ).drop_nulls(["first", "second", "played_at"])
