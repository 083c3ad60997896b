"""From a recording to positions, and from positions to sightings."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import ARMY, BODIES, FORMS, SCAN_LOOPS
from fogline.vision import cues
from fogline.vision.abilities import order_cues
from fogline.vision.bases import Bases, find_bases
from fogline.vision.motion import follow, smooth
from fogline.vision.orders import Input, read_input
from fogline.vision.recording import FRAME_LOOPS, Recording
from fogline.vision.state import STATE, TRACK, Tuning
from fogline.vision.terrain import Heights, survey_heights
from fogline.vision.units import NEVER, Ints, Units, duels, life_cues, list_units, place_cues

Records = NDArray[np.void]


@dataclass(frozen=True)
class Scene:
    """A game as it is estimated to have looked."""

    recording: Recording
    units: Units
    input: Input
    bases: Bases
    heights: Heights
    tracks: Records
    """TRACK records. Those of frame i are `tracks[starts[i] : starts[i + 1]]`."""
    starts: Ints
    proofs: Ints
    """Rows of loop, unit and last loop, by time: the unit is known to have been in sight."""


def reconstruct(
    recording: Recording, *, ignore_clicks: bool = False, tuning: Tuning = Tuning()
) -> Scene:
    units = list_units(recording)
    given, bases = read_input(recording, units), find_bases(recording, units)
    orders, picks = given.orders, given.picks
    resources = np.where(
        (orders.target_flags != ABSENT) & ~orders.on_enemy,
        bases.resource_at(orders.x, orders.y),
        ABSENT,
    )
    commanded, actors = order_cues(recording, units, orders, resources)

    is_scan = commanded["what"] == cues.SCAN
    scans = {name: column[is_scan] for name, column in commanded.items()}
    commanded = {name: column[~is_scan] for name, column in commanded.items()}
    scan_units = len(units.tag) + np.arange(len(scans["loop"]))
    births = list(life_cues(recording, units))

    states = np.zeros(len(units.tag) + len(scan_units), STATE)
    for link in ("target", "carrier", "parent", "post", "head", "order"):
        states[link] = ABSENT
    states["task"] = cues.STOP
    states["x"], states["y"] = np.append(units.x, scans["x"]), np.append(units.y, scans["y"])
    states["form"] = np.append(units.form, np.full(len(scan_units), FORMS["Scan"]))
    states["side"] = np.append(units.side, units.side[actors[scans["first"]]]).clip(0)
    states["done"] = np.append(units.done, scans["loop"])
    states["gone_at"] = gone = np.append(
        units.died + int(tuning.death_loops), scans["loop"] + SCAN_LOOPS
    ).clip(0, NEVER)
    states["parent"][: len(units.tag)] = units.parent
    number = np.arange(len(states))
    radius, angle = np.sqrt(number * 0.7548776662 % 1), number * 2.399963
    states["slot_x"], states["slot_y"] = radius * np.cos(angle), radius * np.sin(angle)

    clicked = (
        (orders.target != ABSENT)
        & (orders.target_side != ABSENT)
        & ~(orders.on_enemy & ignore_clicks)
    )
    is_own = units.side[picks.unit] == picks.side
    army = BODIES["traits"][units.form] & ARMY > 0
    sizes = [
        np.searchsorted(np.sort(units.done[army & (units.side == side)]), picks.loop)
        - np.searchsorted(
            np.sort(units.died[army & (units.side == side) & (units.done < NEVER)]), picks.loop
        )
        for side in (0, 1)
    ]
    whole_army = army[picks.unit] & (picks.together >= 0.8 * np.choose(picks.side, sizes))
    on_screen = np.where(
        is_own, ~whole_army & (picks.loop > units.born[picks.unit] + 16), not ignore_clicks
    )
    stream = cues.merge_cues(
        [
            *place_cues(recording, units),
            *births,
            *(
                {"loop": scans["loop"], "what": what, "unit": scan_units}
                for what in (cues.BIRTH, cues.FINISH)
            ),
            {
                "loop": orders.loop[clicked],
                "what": cues.NEAR,
                "unit": orders.target[clicked],
                "x": orders.x[clicked],
                "y": orders.y[clicked],
            },
            {
                "loop": picks.loop[on_screen],
                "what": cues.ON_SCREEN,
                "unit": picks.unit[on_screen],
                "x": picks.x[on_screen],
                "y": picks.y[on_screen],
            },
            commanded,
        ]
    )
    born = stream[stream["what"] == cues.BIRTH]
    rows = int(
        (
            (gone[born["unit"]].clip(0, recording.end_loop + 1) - born["loop"]).clip(0)
            // FRAME_LOOPS
            + 1
        ).sum()
    )
    tracks, links = np.empty(rows, TRACK), np.empty((rows, 3), np.float32)
    starts = np.empty(recording.frames + 1, np.int64)
    follow(stream, actors, states, BODIES, bases.posts, tuning, starts, tracks, links)
    tracks = tracks[: starts[-1]]
    smooth(tracks, links, starts, BODIES, len(states))

    loops, seen = duels(recording, units)
    if not ignore_clicks:
        live = clicked & orders.on_enemy
        loops = np.concatenate([loops, orders.loop[live], picks.loop[~is_own]])
        seen = np.concatenate([seen, orders.target[live], picks.unit[~is_own]])
    proofs = np.column_stack([loops - FRAME_LOOPS, seen, loops + 2 * FRAME_LOOPS])[
        np.argsort(loops, kind="stable")
    ]
    return Scene(
        recording, units, given, bases, survey_heights(orders, bases), tracks, starts, proofs
    )
