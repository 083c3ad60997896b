"""A reconstructed game as rows of `sightings`, `camera_sightings` and `base_visits`."""

import numpy as np
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BODIES
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.pieces import PIECE_CODES, PIECES
from fogline.rules.spots import SPOTS, watch_spots
from fogline.vision import sight
from fogline.vision.reconstruct import Scene
from fogline.vision.recording import FRAME_LOOPS
from fogline.vision.units import NEVER

Records = NDArray[np.void]
KNOBS = np.array([0, 1.0, 0.5, 0, 0.5])

_BUILD_LOOPS = np.array([piece.seconds * LOOPS_PER_SECOND for piece in PIECES.values()])
_IS_BUILDING = np.array([piece.kind == "building" for piece in PIECES.values()])
_ALMOST_DONE = 0.99


def sighting_rows(scene: Scene) -> dict[str, Records]:
    """Records by table, with codes for pieces."""
    sides, lives = scene.recording.sides, scene.recording.lives
    players = np.array([side.player for side in sides])
    spots = np.vstack(
        [watch_spots(np.add(enemy.start, 0.5), scene.bases.sites) for enemy in sides[::-1]]
    )
    stretches = find_stretches(scene, np.column_stack([np.repeat((0, 1), SPOTS), spots]))

    def of_view(view: int) -> Records:
        return stretches.take(np.flatnonzero(stretches["view"] == view))

    def pieces_seen(view: int) -> Records:
        seen = of_view(view)
        life, start = lives.take(seen["subject"]), seen["start_loop"]
        is_done = (life["done_loop"] != ABSENT) & (life["done_loop"] <= start)
        # From the usual build time, since when it will really be finished is not known yet.
        share = (start - life["start_loop"]) / _BUILD_LOOPS[life["piece"]]
        return _records(
            observer=players.sum() - life["player"],
            tag=life["tag"],
            piece=life["piece"],
            **{column: seen[column] for column in ("start_loop", "end_loop", "x", "y")},
            progress=np.where(
                is_done | ~_IS_BUILDING[life["piece"]], 1, share.clip(0, _ALMOST_DONE)
            ),
            died=(seen["end_loop"] == life["end_loop"]).astype(np.int64),
        )

    visits = of_view(sight.POINT)
    side, spot = np.divmod(visits["subject"], SPOTS)
    return {
        "sightings": pieces_seen(sight.FOG),
        "camera_sightings": pieces_seen(sight.CAMERA),
        "base_visits": _records(
            observer=players[side],
            spot=spot,
            start_loop=visits["start_loop"],
            end_loop=visits["end_loop"],
        ),
    }


def _records(**columns: NDArray[np.number]) -> Records:
    return np.rec.fromarrays(list(columns.values()), names=list(columns)).view(np.ndarray)


def find_stretches(scene: Scene, points: NDArray[np.float64]) -> Records:
    """STRETCH records. `points` has rows of side, x and y, for that side to watch."""
    recording, units, lives = scene.recording, scene.units, scene.recording.lives
    unit = units.find(lives["tag"])
    subjects = np.zeros(len(lives), sight.SUBJECT)
    subjects["done"] = np.where(lives["done_loop"] < 0, NEVER, lives["done_loop"])
    subjects["end"] = np.where(lives["end_loop"] < 0, NEVER, lives["end_loop"])
    # While an Archon forms, it is still two templar.
    subjects["start"] = np.where(
        lives["piece"] == PIECE_CODES["Archon"], subjects["done"], lives["start_loop"]
    )
    order = np.argsort(unit, kind="stable")
    follows = unit[order[1:]] == unit[order[:-1]]
    subjects["next"] = ABSENT
    subjects["next"][order[:-1][follows]] = order[1:][follows]
    subject_of = np.full(max(len(units.tag), scene.tracks["unit"].max(initial=0) + 1) + 1, ABSENT)
    subject_of[unit[::-1]] = np.arange(len(lives))[::-1]

    is_tower = units.named(recording.tracker.names, "XelNagaTower") & (units.born == 0)
    towers = np.column_stack([units.x[is_tower], units.y[is_tower]]) - 0.5
    loops = np.arange(recording.frames) * FRAME_LOOPS
    cameras = np.array(
        [
            np.column_stack([x, y])[np.searchsorted(moved, loops, "right") - 1]
            for moved, x, y in scene.input.cameras
        ]
    )
    room = 1 << 15
    while True:
        stretches = np.empty(room, sight.STRETCH)
        count = sight.watch(
            scene.tracks,
            scene.starts,
            BODIES,
            scene.heights,
            towers,
            subjects,
            subject_of,
            scene.proofs,
            cameras,
            points,
            stretches,
            KNOBS,
        )
        if count <= room:
            break
        room = count
    stretches = stretches[:count]
    is_life = stretches["view"] != sight.POINT
    limit = np.full(count, recording.end_loop + 1)
    limit[is_life] = subjects["end"][stretches["subject"][is_life]].clip(0, recording.end_loop + 1)
    stretches["end_loop"] = np.minimum(stretches["end_loop"], limit)
    return stretches
