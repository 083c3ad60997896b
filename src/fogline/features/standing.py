"""How both players stand at regular moments of a game. Nothing later than a moment goes into it."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fogline.rules.clock import LOOPS_PER_SAMPLE, LOOPS_PER_SECOND, to_loop
from fogline.rules.pieces import PIECE_CODES, PIECES
from fogline.tables import GameSet

_PLAYER = ("game_id", "player")
_RECENT_LOOPS = to_loop(30)
_SAMPLES_PER_MINUTE = to_loop(60) / LOOPS_PER_SAMPLE
_FIRST_SAMPLE_SECONDS = 0.5  # The game takes its first statistics just after 0:00.
_BASE_VALUE, _VALUE_OF_SUPPLY, _VALUE_OF_BLOCKS = 400, 50, 1000

_START, _DONE, _END = pl.col("start_loop"), pl.col("done_loop"), pl.col("end_loop")
_DEATH = pl.when(fate="destroyed").then(_END)
_BEGUN, _FINISHED = (_START, _END), (_DONE, _END)
_RISING = (_START, pl.min_horizontal(_DONE, _END))
_LOST, _JUST_LOST = (_DEATH, pl.lit(None)), (_DEATH, _DEATH + _RECENT_LOOPS)


def _values(*groups: str) -> dict[str, int]:
    """Of the pieces that have one of these roles or kinds."""
    return {
        name: piece.value for name, piece in PIECES.items() if {piece.role, piece.kind} & {*groups}
    }


_BASES = dict.fromkeys([*_values("base"), "Lair", "Hive"], _BASE_VALUE)
_ALL = _values("unit", "building", "upgrade")

# For each measure: what a piece is worth, and the loops between which it counts.
_SUMS = {
    "everything": (_ALL, _BEGUN),
    "army": (_values("army"), _BEGUN),
    "workers": (_values("worker"), _FINISHED),
    "bases": (_BASES, _FINISHED),
    "rising_bases": (_BASES, _RISING),
    "rising": (_ALL, _RISING),
    "production": (_values("production", "addon"), _FINISHED),
    "tech": (_values("tech"), _FINISHED),
    "upgrades": (_values("upgrade"), _FINISHED),
    "defences": (_values("defence"), _FINISHED),
    "gas_buildings": (_values("gas"), _BEGUN),
    "supply_pieces": (_values("supply"), _BEGUN),
    "army_lost": (_values("army"), _LOST),
    "workers_lost": (_values("worker"), _LOST),
    "buildings_lost": (_values("building"), _LOST),
    "army_just_lost": (_values("army"), _JUST_LOST),
    "workers_just_lost": (_values("worker"), _JUST_LOST),
    "buildings_just_lost": (_values("building"), _JUST_LOST),
}

_BANK = pl.col("minerals") + pl.col("gas")
_INCOME = pl.col("mineral_income") + pl.col("gas_income")
_IS_FULL = pl.col("supply_cap") - pl.col("supply_used") < 1
_SAMPLES = pl.col("loop").cum_count()
_STATISTICS = {
    "supply_used": _VALUE_OF_SUPPLY * pl.col("supply_used"),
    "supply_cap": _VALUE_OF_SUPPLY * pl.col("supply_cap"),
    "mineral_income": pl.col("mineral_income"),
    "gas_income": pl.col("gas_income"),
    "bank": _BANK,
    "gathered": _INCOME.cum_sum().over(_PLAYER) / _SAMPLES_PER_MINUTE,
    "mean_bank": (_BANK.cum_sum() / _SAMPLES).over(_PLAYER),
    "blocked": _VALUE_OF_BLOCKS * (_IS_FULL.cum_sum() / _SAMPLES).over(_PLAYER),
}

PIECE_MEASURES, ECONOMY_MEASURES = tuple(_SUMS), tuple(_STATISTICS)
"""All are on the scale of minerals plus gas. The second kind is null without `economy`."""


def standings(games: GameSet, step_seconds: int) -> pl.DataFrame:
    """`game_id`, `player`, `seconds` and the measures, from 0:00 for as long as each game lasts.

    The two players of a moment are in neighbouring rows.
    """
    step_loops = to_loop(step_seconds)
    lengths = games.games["end_loop"].to_numpy() // step_loops + 1
    first_moments = np.cumsum(lengths) - lengths
    game_of = np.repeat(np.arange(len(games)), lengths)
    seconds = (np.arange(len(game_of)) - first_moments[game_of]) * step_seconds
    players = games.players.select(_PLAYER).with_row_index("row")
    pieces = (
        games.scan("pieces")
        .with_columns(code=pl.col("piece").replace_strict(PIECE_CODES, default=None))
        .drop_nulls("code")
        .join(players.lazy(), on=_PLAYER)
        .collect()
    )
    game, seat = np.divmod(pieces["row"].to_numpy().astype(np.intp), 2)
    codes = pieces["code"].to_numpy().astype(np.intp)

    def rows_from(loops: pl.Expr) -> NDArray[np.intp]:
        """Each piece's first row at or after its loop. For never, that is the next game's first."""
        known = pieces.with_columns(loop=loops.cast(pl.Float64).fill_null(np.inf))["loop"]
        steps = np.minimum(np.ceil(known.to_numpy() / step_loops), lengths[game])
        rows: NDArray[np.intp] = 2 * (first_moments[game] + steps.astype(np.intp)) + seat
        return rows

    sums, size = {}, 2 * len(game_of) + 2
    for name, (values, (since, until)) in _SUMS.items():
        worth = np.array([values.get(piece, 0) for piece in PIECES])[codes]
        first = rows_from(since)
        last = np.maximum(rows_from(until), first)
        changes = np.bincount(first, worth, size) - np.bincount(last, worth, size)
        sums[name] = changes.reshape(-1, 2)[:-1].cumsum(axis=0).ravel()
    statistics = (
        games.scan("economy")
        .sort(*_PLAYER, "loop")
        .select(*_PLAYER, now=pl.col("loop") / LOOPS_PER_SECOND, **_STATISTICS)
        .collect()
    )
    return (
        players[(2 * game_of[:, None] + (0, 1)).ravel()]
        .select(*_PLAYER, seconds=pl.Series(np.repeat(seconds, 2), dtype=pl.Int32))
        .with_columns(**sums, now=pl.max_horizontal(pl.col("seconds"), _FIRST_SAMPLE_SECONDS))
        .join_asof(statistics, on="now", by=_PLAYER, check_sortedness=False)
        .drop("now")
    )
