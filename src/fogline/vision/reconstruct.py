"""From a recording to where every unit was in every frame."""

from dataclasses import dataclass, replace

import numpy as np

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import FORMS, SCAN_LOOPS, bodies_in, revelation_loops
from fogline.vision import cues
from fogline.vision.abilities import order_cues
from fogline.vision.arrays import Floats, Ints, Records
from fogline.vision.bases import Bases, find_bases
from fogline.vision.evidence import smooth
from fogline.vision.giveaways import find_proofs, input_cues
from fogline.vision.ground import GROUND
from fogline.vision.motion import QUEUE_NODE, follow
from fogline.vision.orders import MAX_ACTORS, Input, read_input, spread
from fogline.vision.recording import FRAME_LOOPS, Recording, TooLargeError
from fogline.vision.routes import NODE_CELLS
from fogline.vision.state import (
    ASLEEP,
    CORRECTION,
    KEY_FRAMES,
    LINKS,
    STATE,
    TRACK,
    Tuning,
    as_record,
)
from fogline.vision.terrain import Heights, survey_heights, survey_tolls
from fogline.vision.units import NEVER, Units, life_cues, list_units, place_cues

MAX_TRACK_ROWS = 48_000_000
"""About 1.7 GB: three hours with both players at the limit of supply."""

_DEFAULTS = Tuning()
_MAX_TOWERS = 16


@dataclass(frozen=True)
class Scene:
    """A game as it is estimated to have looked."""

    recording: Recording
    units: Units
    input: Input
    bases: Bases
    heights: Heights
    towers: Floats
    unit_count: int
    """A scan counts as a unit, and is numbered after those of `units`."""
    tracks: Records
    """TRACK records, frame by frame. Units that sleep are left out between key frames."""
    starts: Ints
    """Each frame's first row in `tracks`, and then their number."""
    proofs: Records
    """From `find_proofs`."""
    tuning: Tuning

    def at(self, loop: int) -> Records:
        """The TRACK of every unit at one loop."""
        return self.in_frames(np.array([loop // FRAME_LOOPS]))[0]

    def in_frames(self, frames: Ints) -> tuple[Records, Ints]:
        """The TRACK of every unit in each frame, sleepers too, and each one's place in `frames`."""
        first = self.starts[frames - frames % KEY_FRAMES]
        rows, place = spread(first, self.starts[frames + 1] - first)
        keys = place * self.unit_count + self.tracks["unit"][rows]
        latest = len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]
        rows, place = rows[latest], place[latest]
        holds = (rows >= self.starts[frames[place]]) | (self.tracks["status"][rows] & ASLEEP > 0)
        return self.tracks.take(rows[holds]), place[holds]


def reconstruct(
    recording: Recording, *, ignore_clicks: bool = False, tuning: Tuning = _DEFAULTS
) -> Scene:
    """With `ignore_clicks`, a click on an enemy is still an order, but it is no evidence of where
    that enemy was or that it was in sight. Raises TooLargeError."""
    units = list_units(recording)
    given, bases = read_input(recording, units), find_bases(recording, units)
    known = replace(given, orders=given.orders.without_enemy_targets()) if ignore_clicks else given
    heights = survey_heights(known.orders, units, bases)
    commanded, actors = order_cues(recording, units, known.orders, bases)
    is_scan = commanded["what"] == cues.SCAN
    scans = cues.only(commanded, is_scan)
    states = _first_states(units, scans, units.seat[actors[scans["first"]]])
    scan_units = np.arange(len(units.tag), len(states))
    stream = cues.merge_cues(
        [
            *place_cues(recording, units),  # First, so that a unit's last place precedes its death.
            *life_cues(recording, units),
            {"loop": scans["loop"], "what": cues.BIRTH, "unit": scan_units},
            {"loop": scans["loop"], "what": cues.FINISH, "unit": scan_units},
            *input_cues(units, known, ignore_clicks=ignore_clicks),
            cues.only(commanded, ~is_scan),
        ]
    )

    if commanded["count"].sum() > MAX_ACTORS:
        raise TooLargeError("The orders are too many to follow.")
    tolls = survey_tolls(stream, actors, units, bases, tuning)
    tracks, starts = _trace(recording, stream, actors, states, bases, heights, tolls, tuning)
    is_tower = units.named(recording.tracker.names, "XelNagaTower") & (units.born == 0)
    return Scene(
        recording=recording,
        units=units,
        input=given,
        bases=bases,
        heights=heights,
        towers=np.column_stack([units.x[is_tower], units.y[is_tower]])[:_MAX_TOWERS],
        unit_count=len(states),
        tracks=tracks,
        starts=starts,
        proofs=find_proofs(recording, units, known, ignore_clicks=ignore_clicks),
        tuning=tuning,
    )


def _trace(
    recording: Recording,
    stream: Records,
    actors: Ints,
    states: Records,
    bases: Bases,
    heights: Heights,
    tolls: Floats,
    tuning: Tuning,
) -> tuple[Records, Ints]:
    """Follow the cues forwards and smooth backwards. Returns the tracks and each frame's start."""
    is_birth = stream["what"] == cues.BIRTH
    ends = states["gone"][stream["unit"][is_birth]].clip(0, recording.end_loop)
    rows = int(((ends - stream["loop"][is_birth]).clip(0) // FRAME_LOOPS + 2).sum())
    if rows > MAX_TRACK_ROWS:
        raise TooLargeError("The units are too many to follow.")
    tracks, corrections = np.empty(rows, TRACK), np.empty(rows, CORRECTION)
    starts = np.empty(recording.frames + 1, np.int64)

    ground = np.zeros(1, GROUND)[0]
    ground["level"], ground["toll"] = heights[1::NODE_CELLS, 1::NODE_CELLS].ravel(), tolls
    bodies = bodies_in(recording.base_build)
    queue = np.zeros(1 + stream["count"] @ stream["queued"], QUEUE_NODE)
    on_map, awake = np.empty((2, len(states)), np.int64)
    scratch = (queue, on_map, awake, np.ones((2, len(bodies))))
    rules = (bodies, bases.posts, ground, as_record(tuning), revelation_loops(recording.base_build))
    follow(stream, actors, states, *rules, scratch, starts, tracks, corrections)

    tracks, carried = tracks[: starts[-1]], np.zeros(len(states), CORRECTION)
    carried["shrink"] = 1
    smooth(tracks, corrections, carried)
    return tracks, starts


def _first_states(units: Units, scans: cues.Columns, scan_seats: Ints) -> Records:
    states = np.zeros(len(units.tag) + len(scan_seats), STATE)
    for link in LINKS:
        states[link] = ABSENT
    states["task"], states["shrink"] = cues.STOP, 1
    for name, (of_units, of_scans) in {
        "x": (units.x, scans["x"]),
        "y": (units.y, scans["y"]),
        "form": (units.form, FORMS["Scan"]),
        "seat": (units.seat.clip(0), scan_seats.clip(0)),
        "parent": (units.parent, ABSENT),
        "done": (units.done, scans["loop"]),
        "gone": ((units.died + 1).clip(0, NEVER), scans["loop"] + SCAN_LOOPS),
    }.items():
        states[name][: len(units.tag)], states[name][len(units.tag) :] = of_units, of_scans
    # A sunflower pattern spreads any group evenly over a disc, with no random numbers.
    number = np.arange(len(states))
    radius, angle = np.sqrt(number * 0.7548776662 % 1), number * np.pi * (3 - np.sqrt(5))
    states["slot_x"], states["slot_y"] = radius * np.cos(angle), radius * np.sin(angle)
    return states
