"""Fights: deaths that lie close together in time and place, who attacked, and to what end."""

import numpy as np
from numpy.typing import NDArray

from fogline.kernels import inner, short_kernel
from fogline.replay.lives import DESTROYED
from fogline.replay.tracker import ABSENT, MAX_UNIT_INDEX, RECYCLE_BITS
from fogline.rules.clock import to_loop
from fogline.rules.pieces import PIECES
from fogline.tables import FIGHT_KINDS, FIGHTS

Place = tuple[int, int]

FIGHT = np.dtype([(column, np.int64) for column in FIGHTS.names()[1:]])
"""A row of `fights`, with `kind` a place in FIGHT_KINDS."""

_SKIRMISH, _BATTLE, _HARASSMENT, _PUSH = map(
    FIGHT_KINDS.index, ("skirmish", "battle", "harassment", "push")
)

_LULL_LOOPS = to_loop(12)  # A fight is over when nothing has died for this long.
_FIGHT_RADIUS = 20  # Cells from where the last few died.
_DRIFT = 0.3  # How far each death draws that place towards itself.
_BASE_RADIUS = 18  # Cells from a building that count as its owner's base.

# A push commits this much, not counting raiders. Values are minerals plus gas.
_PUSH_UNITS, _PUSH_VALUE = 5, 600  # Either of them,
_PUSH_SHARE, _LARGE_PUSH_VALUE = 0.3, 2000  # and either this share of the army or this value.
_PUSH_LOSSES = 250  # What both players lose at least, or else it was only a look.
_ROUTED_VALUE = 1000  # What a defender's army loses only to a main army.
_HARASSED_WORKERS = 2
_HARASSMENT_LOSSES = 2000  # If the armies lose this much, the fight was not about the workers.
_BATTLE_LOSSES = 1000
_MOST_COUNTED = 2**15 - 1  # What the table's columns hold. Only a modded game loses more.

_RAIDERS = (
    *("Reaper", "Hellion", "WidowMine", "Banshee", "Liberator"),
    *("Oracle", "Phoenix", "DarkTemplar", "Mutalisk"),
)
_VALUE = np.array([piece.value for piece in PIECES.values()])
_IS_RAIDER = np.array([name in _RAIDERS for name in PIECES])
_IS_ARMY = np.array([piece.role == "army" for piece in PIECES.values()])
_IS_WORKER = np.array([piece.role == "worker" for piece in PIECES.values()])
_IS_BUILDING = np.array([piece.kind == "building" for piece in PIECES.values()])
_IS_DEFENCE = np.array([piece.role == "defence" for piece in PIECES.values()])
_MARKS_BASE = np.array(
    [
        piece.role in ("base", "gas", "production", "tech") and piece.name != "NydusCanal"
        for piece in PIECES.values()
    ]
)

# Where the last few of a fight died, how many did in all, and whether the enemy killed any.
_FRONT = np.dtype(
    [("x", np.float64), ("y", np.float64), ("deaths", np.int64), ("is_fought", np.bool_)]
)
# What is summed for each player in a fight. Those who took part are known by killing or dying.
_TALLY = np.dtype(
    [
        (name, np.int64)
        for name in (
            *("army_lost", "workers_lost", "buildings_lost", "value_lost"),
            *("units", "value", "raider_value", "defences"),
        )
    ]
    # The player's whole army when the fight began, and how far its nearest base was.
    + [("army_value", np.int64), ("from_base", np.float64)]
)


def find_fights(
    pieces: NDArray[np.void], players: tuple[int, int], starts: tuple[Place, Place]
) -> NDArray[np.void]:
    """FIGHT records from both players' LIFE records. `starts` are their first town halls."""
    dead = np.flatnonzero(pieces["fate"] == DESTROYED)
    dead = dead[pieces["end_loop"][dead].argsort(kind="stable")]
    fights, fronts = np.zeros(len(dead), FIGHT), np.zeros(len(dead), _FRONT)
    tallies, fight_of = np.zeros((len(dead), 2), _TALLY), np.empty(len(dead), np.int64)
    # The fight and the tag with which each unit index last took part.
    seen_in = np.full((MAX_UNIT_INDEX, 2), ABSENT, np.int32)
    count = _find(
        pieces, dead, players, np.array(starts), fronts, tallies, fight_of, seen_in, fights
    )
    return fights[:count].copy()


@short_kernel
def _find(
    pieces: NDArray[np.void],
    dead: NDArray[np.int64],
    players: tuple[int, int],
    starts: NDArray[np.int64],
    fronts: NDArray[np.void],
    tallies: NDArray[np.void],
    fight_of: NDArray[np.int64],
    seen_in: NDArray[np.int32],
    fights: NDArray[np.void],
) -> int:
    count = _group(pieces, dead, fronts, fight_of, fights)
    for i in range(len(dead)):
        victim, fight = pieces[dead[i]], fight_of[i]
        seat = int(victim.player == players[1])
        _lose(tallies[fight, seat], victim.piece)
        _take_part(tallies[fight, seat], seen_in, fight, victim.tag, victim.piece)
        if victim.killer != ABSENT:
            _take_part(tallies[fight, 1 - seat], seen_in, fight, victim.killer, victim.killer_piece)
        fronts[fight].is_fought |= victim.killer_player == players[1 - seat]

    kept = 0
    for fight in range(count):
        if fronts[fight].is_fought:
            _judge(fights[fight], tallies[fight], pieces, players, starts)
            fights[kept] = fights[fight]
            kept += 1
    return kept


@inner
def _group(
    pieces: NDArray[np.void],
    dead: NDArray[np.int64],
    fronts: NDArray[np.void],
    fight_of: NDArray[np.int64],
    fights: NDArray[np.void],
) -> int:
    """Set the fights' times and places, and each death's fight. Returns the number of fights."""
    count = first_open = 0
    for i in range(len(dead)):
        victim = pieces[dead[i]]
        loop, x, y = victim.end_loop, victim.end_x, victim.end_y
        while first_open < count and loop - fights[first_open].end_loop > _LULL_LOOPS:
            first_open += 1
        nearest, least = count, float(_FIGHT_RADIUS)
        for fight in range(first_open, count):
            distance = np.hypot(x - fronts[fight].x, y - fronts[fight].y)
            if loop - fights[fight].end_loop <= _LULL_LOOPS and distance <= least:
                nearest, least = fight, distance
        if nearest == count:
            fights[count].start_loop, fronts[count].x, fronts[count].y = loop, x, y
            count += 1
        front = fronts[nearest]
        front.x += _DRIFT * (x - front.x)
        front.y += _DRIFT * (y - front.y)
        front.deaths += 1
        fights[nearest].end_loop = loop
        fights[nearest].x += x
        fights[nearest].y += y
        fight_of[i] = nearest
    for fight in range(count):
        fights[fight].x = round(fights[fight].x / fronts[fight].deaths)
        fights[fight].y = round(fights[fight].y / fronts[fight].deaths)
    return count


@inner
def _lose(tally: np.record, piece: int) -> None:
    tally["value_lost"] += _VALUE[piece]
    if _IS_WORKER[piece]:
        tally["workers_lost"] = min(tally["workers_lost"] + 1, _MOST_COUNTED)
    elif _IS_BUILDING[piece]:
        tally["buildings_lost"] = min(tally["buildings_lost"] + 1, _MOST_COUNTED)
    elif _IS_ARMY[piece]:
        tally["army_lost"] += _VALUE[piece]


@inner
def _take_part(
    tally: np.record, seen_in: NDArray[np.int32], fight: int, tag: int, piece: int
) -> None:
    index, recycle = tag >> RECYCLE_BITS, tag % (1 << RECYCLE_BITS)
    if seen_in[index, 0] == fight and seen_in[index, 1] == recycle:
        return
    seen_in[index, 0], seen_in[index, 1] = fight, recycle
    if _IS_RAIDER[piece]:
        tally["raider_value"] += _VALUE[piece]
    elif _IS_ARMY[piece]:
        tally["units"] += 1
        tally["value"] += _VALUE[piece]
    elif _IS_DEFENCE[piece]:
        tally["defences"] += 1


@inner
def _judge(
    fight: np.record,
    tallies: NDArray[np.void],
    pieces: NDArray[np.void],
    players: tuple[int, int],
    starts: NDArray[np.int64],
) -> None:
    """Name the attacker and the kind, and enter the losses."""
    for seat in range(2):
        tallies[seat].from_base = np.hypot(
            fight["x"] - starts[seat, 0], fight["y"] - starts[seat, 1]
        )
    for piece in pieces:
        if not 0 <= piece.start_loop <= fight["start_loop"]:
            continue
        if ABSENT < piece.end_loop < fight["start_loop"]:
            continue
        seat = int(piece.player == players[1])
        if _IS_ARMY[piece.piece]:
            tallies[seat].army_value += _VALUE[piece.piece]
        elif _MARKS_BASE[piece.piece] and not _is_proxy(piece, starts, seat):
            distance = np.hypot(fight["x"] - piece.x, fight["y"] - piece.y)
            tallies[seat].from_base = min(tallies[seat].from_base, distance)
    seat = int(tallies[1].from_base > tallies[0].from_base)
    attack, defence = tallies[seat], tallies[1 - seat]
    fight["attacker"], fight["defender"] = players[seat], players[1 - seat]
    fight["kind"] = _kind(attack, defence)
    fight["attacker_army_lost"], fight["defender_army_lost"] = attack.army_lost, defence.army_lost
    fight["attacker_workers_lost"] = attack.workers_lost
    fight["defender_workers_lost"] = defence.workers_lost
    fight["attacker_buildings_lost"] = attack.buildings_lost
    fight["defender_buildings_lost"] = defence.buildings_lost


@inner
def _is_proxy(building: np.record, starts: NDArray[np.int64], seat: int) -> bool:
    x, y = building["x"], building["y"]
    from_home = (x - starts[seat, 0]) ** 2 + (y - starts[seat, 1]) ** 2
    from_enemy = (x - starts[1 - seat, 0]) ** 2 + (y - starts[1 - seat, 1]) ** 2
    return from_enemy < from_home


@inner
def _kind(attack: np.record, defence: np.record) -> int:
    armies_lost = attack["army_lost"] + defence["army_lost"]
    if defence["from_base"] <= _BASE_RADIUS:
        value = attack["value"]
        is_force = attack["units"] >= _PUSH_UNITS or value >= _PUSH_VALUE
        committed = value + attack["raider_value"]
        is_main_army = committed >= min(_PUSH_SHARE * attack["army_value"], _LARGE_PUSH_VALUE)
        # Few of an army that wins easily die or land a kill, so it is known by what it destroys.
        is_rout = value > 0 and defence["army_lost"] >= _ROUTED_VALUE
        # Cannons, Bunkers and Spines in the enemy's base are a push without an army.
        is_push = (is_force and is_main_army) or is_rout or attack["defences"] > 0
        if is_push and attack["value_lost"] + defence["value_lost"] >= _PUSH_LOSSES:
            return _PUSH
        if defence["workers_lost"] >= _HARASSED_WORKERS and armies_lost < _HARASSMENT_LOSSES:
            return _HARASSMENT
    return _BATTLE if armies_lost >= _BATTLE_LOSSES else _SKIRMISH
