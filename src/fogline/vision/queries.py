"""Questions about one reconstructed game: where things were, and when a place was in sight."""

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from fogline.errors import UsageError
from fogline.rules.bodies import FORMS
from fogline.rules.forms import piece_of
from fogline.vision import sight
from fogline.vision.confidence import as_confidence
from fogline.vision.reconstruct import Scene
from fogline.vision.recording import FRAME_LOOPS
from fogline.vision.sightings import find_stretches, in_view
from fogline.vision.state import ABOARD, DEAD

_PIECE_OF_FORM = pl.Series([piece_of(name) for name in FORMS], dtype=pl.String)


def positions(scene: Scene, loops: ArrayLike) -> pl.DataFrame:
    """Where every unit and building was at each of `loops`. Loops outside the game give no rows.

    The columns are `loop`, `player`, `tag`, `piece`, `x`, `y` and `aboard` (a transport). What is
    no piece, such as a scan or a shade, is left out. A hallucination passes for what it looks like.
    """
    asked = np.asarray(loops, np.int64).ravel()
    asked = asked[(asked >= 0) & (asked <= scene.recording.end_loop)]
    tracks, moment = scene.in_frames(asked // FRAME_LOOPS)
    players = np.array([seat.player for seat in scene.recording.seats])
    table = pl.DataFrame(
        {
            "loop": asked[moment],
            "player": players[tracks["seat"]],
            "tag": scene.units.tag.take(tracks["unit"], mode="clip"),  # Scans have no tag.
            "piece": _PIECE_OF_FORM.gather(tracks["form"].astype(np.int64)),
            "x": tracks["x"].copy(),
            "y": tracks["y"].copy(),
            "aboard": tracks["status"] & ABOARD > 0,
        }
    )
    return table.filter(pl.Series(tracks["status"] & DEAD == 0)).drop_nulls("piece")


def times_in_sight(scene: Scene, observer: int, places: ArrayLike) -> pl.DataFrame:
    """A row for each stretch in which one of `places`, rows of x and y, was out of the fog.

    The columns are `place` (its row in `places`), `start_loop`, `end_loop` and `confidence`.
    Raises UsageError if `observer` is not one of the game's two player ids.
    """
    players = [seat.player for seat in scene.recording.seats]
    if observer not in players:
        raise UsageError(f"This game's players are {players[0]} and {players[1]}, not {observer}.")
    points = np.asarray(places, np.float64).reshape(-1, 2)
    seats = np.full(len(points), players.index(observer))
    stretches = in_view(find_stretches(scene, np.column_stack([seats, points])), sight.POINT)
    table = pl.DataFrame(
        {
            "place": stretches["subject"].copy(),
            "start_loop": stretches["start_loop"].copy(),
            "end_loop": stretches["end_loop"].copy(),
            "confidence": as_confidence(stretches["chance"]),
        }
    )
    return table.sort("place", "start_loop")


def last_in_sight(scene: Scene, observer: int, places: ArrayLike, loops: ArrayLike) -> pl.DataFrame:
    """When `observer` last had each place in sight, as of its loop or of one loop for all.

    There is a row for each place, in order, with `last_loop` and `confidence`. Both are null if
    it was never in sight by then. Each call goes through the whole game, so ask for all at once.
    """
    points = np.asarray(places, np.float64).reshape(-1, 2)
    asked = pl.DataFrame({"loop": np.broadcast_to(np.asarray(loops, np.int64), len(points)).copy()})
    asked = asked.with_columns(place=pl.int_range(pl.len()))
    latest = (
        asked.join(times_in_sight(scene, observer, points), on="place")
        .filter(pl.col("start_loop") <= pl.col("loop"))
        .sort("start_loop")
        .unique("place", keep="last")
        .select("place", "confidence", last_loop=pl.min_horizontal(pl.col("end_loop") - 1, "loop"))
    )
    answers = asked.join(latest, on="place", how="left", maintain_order="left")
    return answers.select("last_loop", "confidence")
