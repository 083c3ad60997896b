"""What each order makes its units do.

Ability ids move between builds and a replay does not name them. So an ability is taken to belong
to the kind of unit that was selected most often when it was used, and that unit and the kind of
target say what it is: a Stalker's ability with a point is Blink.
"""

import numpy as np
from numpy.typing import NDArray

from fogline.replay.tracker import ABSENT
from fogline.rules.bodies import BODIES, CARRIES, FORMS
from fogline.rules.pieces import PIECE_CODES
from fogline.vision import cues
from fogline.vision.arrays import Floats, Ints
from fogline.vision.bases import Bases
from fogline.vision.cues import (
    AIM,
    BLINK,
    BUILD,
    CAST,
    CLOAK,
    HASTE,
    IGNORED,
    JUMP,
    MOVE,
    RECALL,
    REVEAL,
    SCAN,
    UNLOAD,
)
from fogline.vision.orders import Orders, spread
from fogline.vision.recording import FRAME_LOOPS, MAP_CELLS, Recording
from fogline.vision.units import NEVER, Units

# In every build, Stop and Move come just before Attack.
_FIRST_BASIC, _ATTACKS = 34, range(44, 50)
_LOAD_COMMAND, _PATROL_COMMAND, _OFF_COMMAND = 0, 1, 1
_NO_TARGET, _POINT, _UNIT = range(3)
# Ids grow as abilities are added. Revelation is older than the Stasis Ward, and Tactical Jump than
# the Battlecruiser's own Attack and Move. These ids lie between them in every build.
_AFTER_REVELATION, _AFTER_TACTICAL_JUMP = 500, 650
_REVELATION_RANGE = 12

# Casters, in the order in which they lead a mixed selection, and what each does with each kind of
# target: the effect, then a range in cells or a time in loops.
_SPELLS: dict[str, dict[int, tuple[int, float]]] = {
    "Nexus Mothership MothershipCore": {_POINT: (RECALL, 5)},
    "OrbitalCommand": {_POINT: (SCAN, 0)},
    "Raven Viper Infestor HighTemplar Sentry Oracle": {_POINT: (CAST, 8), _UNIT: (CAST, 8)},
    "Ghost": {_NO_TARGET: (CLOAK, 1000), _POINT: (CAST, 10), _UNIT: (CAST, 10)},
    "Battlecruiser": {_POINT: (JUMP, 24), _UNIT: (CAST, 10)},
    "Disruptor Adept SwarmHostMP SwarmHostBurrowedMP": {_POINT: (AIM, 0)},
    "Phoenix": {_UNIT: (CAST, 4)},
    "Stalker": {_POINT: (BLINK, 8)},
    "DarkTemplar": {_POINT: (BLINK, 5)},
    "Marine Marauder": {_NO_TARGET: (HASTE, 240)},
    "Banshee": {_NO_TARGET: (CLOAK, 1400)},
    "Liberator Reaper": {_POINT: (CAST, 5)},
    "Ravager": {_POINT: (CAST, 9)},
    "Medivac": {_NO_TARGET: (HASTE, 128), _POINT: (UNLOAD, 0), _UNIT: (UNLOAD, 1)},
    "WarpPrism WarpPrismPhasing OverlordTransport": {_POINT: (UNLOAD, 0), _UNIT: (UNLOAD, 1)},
    "Bunker NydusNetwork NydusCanal": {_NO_TARGET: (UNLOAD, 1)},
    "Queen": {_POINT: (CAST, 1), _UNIT: (CAST, 4)},
    "Probe SCV Drone": {_POINT: (BUILD, 1.5), _UNIT: (BUILD, 2)},
    "SpineCrawlerUprooted SporeCrawlerUprooted": {_POINT: (MOVE, 0)},
    "CommandCenterFlying OrbitalCommandFlying": {_POINT: (MOVE, 0)},
    "BarracksFlying FactoryFlying StarportFlying": {_POINT: (MOVE, 0)},
}
_SHARED = {"Marauder": "Marine", "WarpPrismPhasing": "WarpPrism", "NydusNetwork": "NydusCanal"}
_RESEARCHED = {
    "Stalker": "BlinkTech",
    "DarkTemplar": "DarkTemplarBlinkUpgrade",
    "Marine": "Stimpack",
    "Banshee": "BansheeCloak",
}

_FAMILY = np.array([FORMS[_SHARED.get(name, name)] for name in FORMS])
_EFFECTS = np.tile((IGNORED, 0.0), (len(FORMS), 3, 1))
_PRIORITY = np.zeros((len(FORMS), 3))
for _rank, (_names, _uses) in enumerate(_SPELLS.items()):
    for _target, _spell in _uses.items():
        _forms = [FORMS[name] for name in _names.split()]
        _EFFECTS[_forms, _target], _PRIORITY[_forms, _target] = _spell, 0.5 / (1 + _rank)


def order_cues(
    recording: Recording, units: Units, orders: Orders, bases: Bases
) -> tuple[cues.Columns, Ints]:
    """A cue for each order that moves or hides something, and the actors that the cues refer to."""
    is_aimed = (orders.target_flags != ABSENT) & ~orders.on_enemy
    resources = np.where(is_aimed, bases.resource_at(orders.x, orders.y), ABSENT)
    ability, has_point = orders.ability, orders.x >= 0
    uses = np.bincount(ability[has_point & (ability >= 0)], minlength=_ATTACKS.stop)
    attack = _ATTACKS[int(np.argmax(uses[_ATTACKS]))]
    is_click, is_move = ability == ABSENT, (ability >= _FIRST_BASIC) & (ability < attack)
    is_tower = units.named(recording.tracker.names, "XelNagaTower")
    on_tower = is_aimed & np.isin(
        _cells(orders.x, orders.y), _cells(units.x[is_tower], units.y[is_tower])
    )
    is_friend = (orders.target != ABSENT) & (orders.target_seat == orders.seat)
    what = np.select(
        [
            is_move & ~has_point,
            is_move & (orders.command == _PATROL_COMMAND),
            ~has_point,
            is_click & (resources != ABSENT),
            (is_click | is_move) & is_friend,
            (is_click | (ability == attack)) & (orders.target_flags != ABSENT) & ~on_tower,
            is_click | is_move,
            ability == attack,
        ],
        [
            cues.STOP,
            cues.PATROL,
            IGNORED,
            cues.GATHER,
            cues.FOLLOW,
            cues.ATTACK,
            MOVE,
            cues.ATTACK_MOVE,
        ],
        IGNORED,
    )
    reach, first, count = np.zeros(len(what)), orders.first.copy(), orders.count.copy()
    spells = np.flatnonzero(ability > attack)
    what[spells], reach[spells], count[spells], casters = _spells(recording, units, orders, spells)
    first[spells] = len(orders.actors) + count[spells].cumsum() - count[spells]

    other = np.where(what == cues.GATHER, resources, orders.target)
    loop = orders.loop - (what == AIM)  # A shade is born in the very loop in which it is aimed.
    columns = {"loop": loop.clip(0), "what": what, "other": other, "x": orders.x, "y": orders.y}
    columns |= {"reach": reach, "first": first, "count": count, "queued": orders.queued}
    is_kept = (what != IGNORED) & (count > 0) & ~_is_overruled(orders, what)
    return cues.only(columns, is_kept), np.append(orders.actors, casters)


def _cells(x: Floats, y: Floats) -> Floats:
    return np.floor(x) * MAP_CELLS + np.floor(y)


def _is_overruled(orders: Orders, what: Ints) -> NDArray[np.bool_]:
    """Players click faster than frames pass, and only the last move of a frame has any effect."""
    is_move = ((what == MOVE) | (what == cues.ATTACK_MOVE)) & ~orders.queued
    is_same = (np.diff(orders.first) == 0) & (np.diff(orders.loop // FRAME_LOOPS) == 0)
    return np.append(is_same & is_move[:-1] & is_move[1:], np.zeros(min(len(what), 1), bool))


def _spells(
    recording: Recording, units: Units, orders: Orders, rows: Ints
) -> tuple[Ints, Floats, Ints, Ints]:
    """The effect, reach and number of casters of each of these orders, and then those casters."""
    loop, seat = orders.loop[rows], orders.seat[rows]
    target = (orders.x[rows] >= 0).astype(int) + (orders.target_flags[rows] != ABSENT)
    abilities, ability = np.unique(orders.ability[rows], return_inverse=True)
    places, order = spread(orders.first[rows], orders.count[rows])
    actor = orders.actors[places]
    alive = (actor != ABSENT) & (units.died[actor] > loop[order])
    actor, order = actor[alive], order[alive]
    family = _FAMILY[units.form_at(actor, loop[order])]

    is_present = np.zeros((len(rows), len(FORMS)), bool)
    is_present[order, family] = True
    voter, form = np.divmod(np.flatnonzero(is_present), len(FORMS))
    votes = np.zeros((len(abilities), len(FORMS)))
    np.add.at(votes, (ability[voter], form), 1)
    targets = np.zeros(len(abilities), int)
    np.maximum.at(targets, ability, target)
    caster = (votes + _PRIORITY[:, targets].T).argmax(axis=1)[ability]

    effect, reach = _EFFECTS[caster, target].T
    what = effect.astype(np.int64)
    # A MULE may be called to a point too, but a scan is never aimed at a unit.
    what[(what == SCAN) & (targets[ability] == _UNIT)] = IGNORED
    # One ability loads a transport and unloads it, wholly or a unit at a time.
    is_cargo = (BODIES["traits"][caster] & CARRIES > 0) & (targets[ability] != _NO_TARGET)
    is_single = is_cargo & (target == _NO_TARGET)
    what[is_single], reach[is_single] = UNLOAD, 1
    is_load = is_cargo & (orders.command[rows] == _LOAD_COMMAND) & (orders.target[rows] != ABSENT)
    what[is_load] = cues.FOLLOW
    what[(what == CLOAK) & (orders.command[rows] == _OFF_COMMAND)] = cues.DECLOAK
    is_revelation = (caster == FORMS["Oracle"]) & (target == _POINT)
    is_revelation &= orders.ability[rows] < _AFTER_REVELATION
    what[is_revelation], reach[is_revelation] = REVEAL, _REVELATION_RANGE
    is_basic = (caster == FORMS["Battlecruiser"]) & (orders.ability[rows] > _AFTER_TACTICAL_JUMP)
    what[is_basic] = np.array([cues.STOP, MOVE, cues.ATTACK])[target[is_basic]]
    what[loop < _unlocked(recording)[seat, caster]] = IGNORED
    casts = family == caster[order]
    return what, reach, np.bincount(order[casts], minlength=len(rows)), actor[casts]


def _unlocked(recording: Recording) -> Ints:
    """The loop from which each seat's casters of each form have their ability."""
    lives, loops = recording.lives, np.zeros((2, len(FORMS)), np.int64)
    for form, upgrade in _RESEARCHED.items():
        done = lives[lives["piece"] == PIECE_CODES[upgrade]]
        loops[:, FORMS[form]] = NEVER
        loops[recording.seat_of(done["player"]), FORMS[form]] = done["start_loop"]
    return loops
