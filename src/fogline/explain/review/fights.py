"""A game's fights, with what each cost and what it did to the chance of winning."""

from collections import Counter
from typing import Any

import numpy as np
import polars as pl

from fogline.explain.review.places import Geography
from fogline.explain.review.words import losses_in_words
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.pieces import PIECES

FIGHTS = pl.Schema(
    {
        "start_seconds": pl.Float64,
        "end_seconds": pl.Float64,
        "kind": pl.String,
        "attacker": pl.Int8,
        "defender": pl.Int8,
        "x": pl.Int16,
        "y": pl.Int16,
        "where": pl.String,
        "attacker_lost": pl.Int32,  # minerals plus gas, on the whole map while it was the largest
        "defender_lost": pl.Int32,
        "attacker_losses": pl.String,  # the costliest of those, in words
        "defender_losses": pl.String,
        "chance_before": pl.Float64,  # the attacker's
        "chance_after": pl.Float64,
    }
)

_WORKER_VALUE, _USUAL_BUILDING_VALUE = 50, 150


def fight_table(
    fights: pl.DataFrame, pieces: pl.DataFrame, chances: pl.DataFrame, geography: Geography
) -> pl.DataFrame:
    """FIGHTS rows in order of time, from one game's rows of the tables.

    The chance of winning cannot tell apart fights that go on at once, so a fight that lies mostly
    within the time of a larger one counts as part of it. Where two only overlap, that time
    counts for the larger alone.
    """
    size = (
        pl.sum_horizontal("^.*_army_lost$")
        + _WORKER_VALUE * pl.sum_horizontal("^.*_workers_lost$")
        + _USUAL_BUILDING_VALUE * pl.sum_horizontal("^.*_buildings_lost$")
    )
    leading: list[dict[str, Any]] = []
    for fight in fights.sort(size, "start_loop", descending=[True, False]).iter_rows(named=True):
        if not _is_during(_middle(fight), leading):
            leading.append(fight)
    deaths = pieces.filter(fate="destroyed")["player", "piece", "end_loop"].rows()
    series = {
        player: (own["seconds"].to_numpy(), own["probability"].to_numpy())
        for (player,), own in chances.group_by("player")
    }
    rows = []
    for rank, fight in enumerate(leading):
        first, last, larger = fight["start_loop"], fight["end_loop"], leading[:rank]
        start, end = first / LOOPS_PER_SECOND, last / LOOPS_PER_SECOND
        own_start, own_end = _seconds_alone(fight, larger)
        own_deaths = [
            (player, piece)
            for player, piece, loop in deaths
            if first <= loop <= last and piece in PIECES and not _is_during(loop, larger)
        ]
        seconds, chance = series[fight["attacker"]]
        row = fight | {
            "start_seconds": round(start, 1),
            "end_seconds": round(end, 1),
            "where": geography.words((fight["x"], fight["y"]), first),
            "chance_before": chance[max(int(np.searchsorted(seconds, own_start)) - 1, 0)],
            "chance_after": chance[min(int(np.searchsorted(seconds, own_end)), len(chance) - 1)],
        }
        for part in ("attacker", "defender"):
            lost = Counter(piece for player, piece in own_deaths if player == fight[part])
            row[f"{part}_lost"] = sum(PIECES[piece].value * count for piece, count in lost.items())
            row[f"{part}_losses"] = losses_in_words(lost)
        rows.append(row)
    return pl.DataFrame(rows, FIGHTS).sort("start_seconds", maintain_order=True)


def _middle(fight: dict[str, Any]) -> float:
    return float(fight["start_loop"] + fight["end_loop"]) / 2


def _is_during(loop: float, fights: list[dict[str, Any]]) -> bool:
    return any(fight["start_loop"] <= loop <= fight["end_loop"] for fight in fights)


def _seconds_alone(fight: dict[str, Any], larger: list[dict[str, Any]]) -> tuple[float, float]:
    """The stretch around a fight's middle during which none of the `larger` goes on."""
    middle = _middle(fight)
    ends = [other["end_loop"] for other in larger if other["end_loop"] < middle]
    starts = [other["start_loop"] for other in larger if other["start_loop"] > middle]
    first, last = max([fight["start_loop"], *ends]), min([fight["end_loop"], *starts])
    return first / LOOPS_PER_SECOND, last / LOOPS_PER_SECOND
