"""What the players' own input gives away about where units were, and what was in sight."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fogline.replay.commands import LIVE, SNAPSHOT
from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import (
    AIR_ATTACK_REVEAL_LOOPS,
    ARMY,
    BODIES,
    FLIES,
    SHOWS_TO_FIRE,
    SPLASHES,
)
from fogline.vision import cues
from fogline.vision.arrays import Ints, Records
from fogline.vision.orders import Input, Picks
from fogline.vision.recording import FRAME_LOOPS, Recording
from fogline.vision.units import NEVER, Units, kills

_PROOF_LOOPS = 16
_CHANGING_LOOPS = 16
_WHOLE_ARMY = 0.8

PROOF = np.dtype([(name, np.int64) for name in ("start", "end", "unit", "detected")])
"""Between two loops a unit is known to have been out of the fog, and perhaps to be detected."""


def input_cues(units: Units, given: Input, *, ignore_clicks: bool) -> Iterator[cues.Columns]:
    """A clicked unit is at the click, a selected one on screen, a centred group in the middle.

    A clicked snapshot was out of everyone's sight.
    """
    orders, picks, jumps = given.orders, given.picks, given.cameras
    clicked = (orders.target != ABSENT) & (orders.target_seat != ABSENT)
    columns = {"loop": orders.loop, "unit": orders.target, "x": orders.x, "y": orders.y}
    yield {"what": cues.NEAR, **cues.only(columns, clicked)}

    if not ignore_clicks:
        is_snapshot = orders.target_flags.clip(0) & (LIVE | SNAPSHOT) == SNAPSHOT
        columns = {"loop": orders.loop, "other": orders.seat, "x": orders.x, "y": orders.y}
        yield {"what": cues.FOGGED, **cues.only(columns, is_snapshot & orders.on_grid)}

    # A bot's order selects its units wherever they are, and its camera looks at nothing.
    has_screen = np.array([not orders.by_bot[orders.seat == seat].any() for seat in (0, 1)])
    forms = units.form_at(picks.unit, picks.loop)
    by_hand = ~_is_whole_army(units, picks, forms) & ~_has_just_changed(units, picks, forms)
    on_screen = np.where(units.seat[picks.unit] == picks.seat, by_hand, not ignore_clicks)
    columns = {"loop": picks.loop, "unit": picks.unit, "x": picks.x, "y": picks.y}
    yield {"what": cues.ON_SCREEN, **cues.only(columns, on_screen & has_screen[picks.seat])}

    is_own = units.seat[np.append(orders.actors, ABSENT)[jumps.first]] == jumps.seat
    columns = {name: getattr(jumps, name) for name in ("loop", "first", "count", "x", "y")}
    yield {"what": cues.CENTRED, **cues.only(columns, is_own & (jumps.count > 0))}


def find_proofs(
    recording: Recording, units: Units, given: Input, *, ignore_clicks: bool
) -> Records:
    """PROOF records, by time."""
    loops, victims, killers = kills(recording, units)
    traits = BODIES["traits"][units.form_at(killers, loops)]
    # To shoot is to see and to be seen. But it lifts no cloak, and splash needs no detector.
    parts = [(loops, victims, traits & SPLASHES == 0), (loops, killers, traits & SHOWS_TO_FIRE > 0)]
    if not ignore_clicks:
        orders, picks = given.orders, given.picks
        clicked = orders.on_enemy & (orders.target != ABSENT)
        picked = units.seat[picks.unit] == 1 - picks.seat
        parts.append((orders.loop[clicked], orders.target[clicked], np.ones(clicked.sum(), bool)))
        parts.append((picks.loop[picked], picks.unit[picked], np.ones(picked.sum(), bool)))
    loops, seen, detected = map(np.concatenate, zip(*parts, strict=True))
    proofs = np.empty(len(loops), PROOF)
    proofs["start"], proofs["end"] = loops - FRAME_LOOPS // 2, loops + _PROOF_LOOPS
    proofs["unit"], proofs["detected"] = seen, detected
    from_the_air = len(victims) + np.flatnonzero(traits & FLIES)
    proofs["end"][from_the_air] = loops[from_the_air] + AIR_ATTACK_REVEAL_LOOPS
    return proofs.take(np.argsort(loops, kind="stable"))


def _has_just_changed(units: Units, picks: Picks, forms: Ints) -> NDArray[np.bool_]:
    """A selected unit that hatches or morphs is added to the selection anew, wherever it is."""
    born, earlier = units.born[picks.unit], picks.loop - _CHANGING_LOOPS
    form_before = units.form_at(picks.unit, earlier.clip(born))
    return (earlier <= born) | (form_before != forms)


def _is_whole_army(units: Units, picks: Picks, forms: Ints) -> NDArray[np.bool_]:
    """One key selects all army units, on screen or not."""
    is_army = (BODIES["traits"][units.form] & ARMY > 0) & (units.done < NEVER)
    sizes = []
    for seat in (0, 1):
        made, lost = (
            np.sort(loops[is_army & (units.seat == seat)]) for loops in (units.done, units.died)
        )
        sizes.append(np.searchsorted(made, picks.loop) - np.searchsorted(lost, picks.loop))
    is_picked_army = BODIES["traits"][forms] & ARMY > 0
    return is_picked_army & (picks.together >= _WHOLE_ARMY * np.choose(picks.seat, sizes))
