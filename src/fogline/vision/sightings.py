"""A reconstructed game as rows of `sightings`, `camera_sightings` and `base_visits`."""

import numpy as np
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import bodies_in
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.pieces import PIECE_CODES, PIECES
from fogline.rules.spots import SPOTS, watch_spots
from fogline.vision import sight
from fogline.vision.arrays import Floats, Ints, Records
from fogline.vision.confidence import as_confidence
from fogline.vision.reconstruct import Scene
from fogline.vision.recording import FRAME_LOOPS
from fogline.vision.state import as_record
from fogline.vision.units import or_never, time_keys

IS_BUILDING = np.array([piece.kind == "building" for piece in PIECES.values()])
"""By piece code."""

_BUILD_LOOPS = np.array([piece.seconds * LOOPS_PER_SECOND for piece in PIECES.values()])
_ALMOST_DONE = 0.99


def sighting_rows(scene: Scene) -> dict[str, Records]:
    """Records by table, with codes for pieces."""
    seats, lives = scene.recording.seats, scene.recording.lives
    players = np.array([seat.player for seat in seats])
    spots = [watch_spots(np.add(enemy.start, 0.5), scene.bases.sites) for enemy in seats[::-1]]
    stretches = find_stretches(scene, np.column_stack([np.repeat((0, 1), SPOTS), np.vstack(spots)]))

    # A building's picture on screen does not show its death, so the fog view decides for both.
    fog, died_in_sight = in_view(stretches, sight.FOG), np.full(len(lives), ABSENT)
    ended = fog["subject"][fog["end_loop"] == lives["end_loop"][fog["subject"]]]
    died_in_sight[ended] = lives["end_loop"][ended]

    def pieces_seen(view: int) -> Records:
        seen = in_view(stretches, view)
        life, start = lives.take(seen["subject"]), seen["start_loop"]
        is_rising = IS_BUILDING[life["piece"]] & (start < or_never(life["done_loop"]))
        # From the usual build time, since when it will really be finished is not known yet.
        share = (start - life["start_loop"]) / _BUILD_LOOPS[life["piece"]]
        return _records(
            observer=players.sum() - life["player"],
            tag=life["tag"],
            piece=life["piece"],
            **{column: seen[column] for column in ("start_loop", "end_loop", "x", "y")},
            progress=np.where(is_rising, share.clip(0, _ALMOST_DONE), 1),
            died=(seen["end_loop"] == died_in_sight[seen["subject"]]).astype(np.int64),
            confidence=as_confidence(seen["chance"]),
        )

    visits = in_view(stretches, sight.POINT)
    seat, spot = np.divmod(visits["subject"], SPOTS)
    times = {column: visits[column] for column in ("start_loop", "end_loop")}
    return {
        "sightings": pieces_seen(sight.FOG),
        "camera_sightings": pieces_seen(sight.CAMERA),
        "base_visits": _records(observer=players[seat], spot=spot, **times),
    }


def find_stretches(scene: Scene, points: Floats) -> Records:
    """STRETCH records of every view. `points` has rows of a watching seat, x and y."""
    subjects, life_of = _subjects(scene)
    cameras, end = screens(scene), scene.recording.end_loop + 1
    bodies, tuning = bodies_in(scene.recording.base_build), as_record(scene.tuning)
    world = (scene.tracks, scene.starts, bodies, scene.heights, scene.towers, subjects)
    sizes = (len(scene.towers), life_of, max(len(subjects), len(points)))
    room, count = 2 * end + 8 * len(points), ABSENT
    while count == ABSENT:
        stretches, room = np.empty(room, sight.STRETCH), 4 * room
        scratch = sight.new_scratch(scene.starts, *sizes)
        count = sight.watch(*world, scene.proofs, cameras, points, tuning, scratch, stretches)

    stretches = stretches[:count]
    life = np.where(stretches["view"] == sight.POINT, ABSENT, stretches["subject"])
    first, last = (
        np.append(subjects["start"], 0)[life],
        np.append(subjects["end"], end)[life].clip(0, end),
    )
    for column in ("start_loop", "end_loop"):
        stretches[column] = (stretches[column] + round(scene.tuning.fog_lag)).clip(first, last)
    return stretches.take(np.flatnonzero(stretches["start_loop"] < stretches["end_loop"]))


def in_view(stretches: Records, view: int) -> Records:
    return stretches.take(np.flatnonzero(stretches["view"] == view))


def chance_at(stretches: Records, subjects: Ints, loops: Ints) -> Floats:
    """The chance of the stretch that each subject is in at its loop, or 0 if it is in none."""
    starts = time_keys(stretches["subject"], stretches["start_loop"])
    order, wanted = np.argsort(starts), time_keys(subjects, loops)
    latest = np.searchsorted(starts[order], wanted, "right")
    ends = np.append(ABSENT, time_keys(stretches["subject"], stretches["end_loop"])[order])
    return np.where(wanted < ends[latest], np.append(0, stretches["chance"][order])[latest], 0)


def screens(scene: Scene) -> Floats:
    """Shape (seat, frame, 2): the camera's target."""
    middles = np.arange(scene.recording.frames) * FRAME_LOOPS + FRAME_LOOPS // 2
    return np.stack(scene.input.cameras.at(np.array([[0], [1]]), middles), axis=-1)


def _subjects(scene: Scene) -> tuple[Records, Ints]:
    """A SUBJECT for each life, and the first life of each unit in the tracks."""
    lives = scene.recording.lives
    subjects = np.zeros(len(lives), sight.SUBJECT)
    subjects["done"], subjects["end"] = or_never(lives["done_loop"]), or_never(lives["end_loop"])
    is_archon = lives["piece"] == PIECE_CODES["Archon"]  # While it forms, it is still two templar.
    subjects["start"] = np.where(is_archon, subjects["done"], lives["start_loop"])
    unit = scene.units.find(lives["tag"])
    order = np.argsort(unit, kind="stable")
    follows = unit[order[1:]] == unit[order[:-1]]
    subjects["next"] = ABSENT
    subjects["next"][order[:-1][follows]] = order[1:][follows]
    life_of = np.full(scene.unit_count + 1, ABSENT)  # The last place takes the upgrades.
    life_of[unit[::-1]] = np.arange(len(lives))[::-1]
    return subjects, life_of


def _records(**columns: NDArray[np.number]) -> Records:
    dtype = [(name, column.dtype) for name, column in columns.items()]
    return np.rec.fromarrays(list(columns.values()), dtype).view(np.ndarray)
