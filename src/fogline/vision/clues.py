"""What the players' own input gives away about where units were, and what was in sight."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import ARMY, BODIES
from fogline.vision import cues
from fogline.vision.arrays import Ints
from fogline.vision.orders import Input, Picks
from fogline.vision.recording import FRAME_LOOPS, Recording
from fogline.vision.units import NEVER, Units, duels

_PROOF_LOOPS = 16
_HATCHING_LOOPS = 16  # A new unit joins the selection of its egg, wherever that is.
_WHOLE_ARMY = 0.8


def input_cues(units: Units, given: Input, *, ignore_clicks: bool) -> Iterator[cues.Columns]:
    """A clicked unit is at the click, a selected one on screen, a centred group in the middle."""
    orders, picks, jumps = given.orders, given.picks, given.cameras
    clicked = (orders.target != ABSENT) & (orders.target_side != ABSENT)
    clicked &= ~(orders.on_enemy & ignore_clicks)
    columns = {"loop": orders.loop, "unit": orders.target, "x": orders.x, "y": orders.y}
    yield {"what": cues.NEAR, **cues.only(columns, clicked)}

    by_hand = ~_is_whole_army(units, picks) & (
        picks.loop > units.born[picks.unit] + _HATCHING_LOOPS
    )
    on_screen = np.where(units.side[picks.unit] == picks.side, by_hand, not ignore_clicks)
    columns = {"loop": picks.loop, "unit": picks.unit, "x": picks.x, "y": picks.y}
    yield {"what": cues.ON_SCREEN, **cues.only(columns, on_screen)}

    is_own = units.side[np.append(orders.actors, ABSENT)[jumps.first]] == jumps.side
    columns = {name: getattr(jumps, name) for name in ("loop", "first", "count", "x", "y")}
    yield {"what": cues.CENTRED, **cues.only(columns, is_own & (jumps.count > 0))}


def find_proofs(recording: Recording, units: Units, given: Input, *, ignore_clicks: bool) -> Ints:
    """Rows of first loop, unit and end loop, by time: the unit is known to have been in sight."""
    loops, seen = duels(recording, units)
    if not ignore_clicks:
        orders, picks = given.orders, given.picks
        clicked = orders.on_enemy & (orders.target != ABSENT)
        picked = units.side[picks.unit] == 1 - picks.side
        loops = np.concatenate([loops, orders.loop[clicked], picks.loop[picked]])
        seen = np.concatenate([seen, orders.target[clicked], picks.unit[picked]])
    proofs = np.column_stack([loops - FRAME_LOOPS // 2, seen, loops + _PROOF_LOOPS])
    return proofs[np.argsort(loops, kind="stable")]


def _is_whole_army(units: Units, picks: Picks) -> NDArray[np.bool_]:
    """One key selects all army units, on screen or not."""
    is_army = (BODIES["traits"][units.form] & ARMY > 0) & (units.done < NEVER)
    sizes = []
    for side in (0, 1):
        made, lost = (
            np.sort(loops[is_army & (units.side == side)]) for loops in (units.done, units.died)
        )
        sizes.append(np.searchsorted(made, picks.loop) - np.searchsorted(lost, picks.loop))
    return is_army[picks.unit] & (picks.together >= _WHOLE_ARMY * np.choose(picks.side, sizes))
