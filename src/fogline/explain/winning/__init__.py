"""Each player's chance of winning as a game goes on: a logistic model that ships in the atlas."""

from functools import cache

import numpy as np
import polars as pl

from fogline import bundle
from fogline.atlas import WIN_MODEL
from fogline.explain.winning.form import earlier_leads
from fogline.explain.winning.model import WinModel, positions
from fogline.tables import GameSet

WIN_CHANCES = pl.Schema(
    {"game_id": pl.String, "player": pl.Int8, "seconds": pl.Int32, "probability": pl.Float64}
)

_GAMES_AT_ONCE = 1000


@cache
def shipped_win_model() -> WinModel:
    return bundle.load(WinModel, WIN_MODEL)


def win_chances(
    games: GameSet,
    *,
    step_seconds: int = 30,
    history: GameSet | None = None,
) -> pl.DataFrame:
    """WIN_CHANCES rows from 0:00 on. A row rests on nothing that happened after its moment.

    The favourite is told by MMR and by the players' earlier results among `games` and `history`.
    The games of tables have no rows.
    """
    model = shipped_win_model()
    games = games.with_rules()
    form = earlier_leads(games, history)
    parts = [WIN_CHANCES.to_frame()]
    # Games that were read together are stored together, and mostly have neighbouring paths.
    for some in games.games.sort("path")["game_id"].to_frame().iter_slices(_GAMES_AT_ONCE):
        rows = positions(games.only(some["game_id"]), form, step_seconds)
        first = model.chances(rows)
        both = pl.Series(np.column_stack([first, 1 - first]).ravel())
        parts.append(rows.select("game_id", "player", "seconds", probability=both))
    return pl.concat(parts).sort("game_id", "player", "seconds")
