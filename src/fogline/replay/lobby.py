"""The lobby as the game began (`replay.initData`): seed, ratings and picked races."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fogline.replay import bitpacked
from fogline.replay.layouts import Layout, candidate_layouts

_MOST_TOKENS = 256
_PATHS = {
    "seed": "m_gameDescription.m_randomValue",
    "commander": "m_lobbyState.m_slots.*.m_commander",
    "rating": "m_userInitialData.*.m_scaledRating",
    "control": "m_lobbyState.m_slots.*.m_control",
    "user": "m_lobbyState.m_slots.*.m_userId",
    "race": "m_lobbyState.m_slots.*.m_racePref.m_race",
    "slot": "m_lobbyState.m_slots.*.m_workingSetSlotId",
}


@dataclass(frozen=True)
class Seat:
    slot: int | None
    """The number under which the details list this seat's player."""
    user: int | None
    mmr: int | None
    picked_random: bool


@dataclass(frozen=True)
class Lobby:
    seed: int
    is_coop: bool
    seats: list[Seat]


@cache
def _program(layout: Layout) -> NDArray[np.void]:
    fields = {f"m_syncLobbyState.{path}": field for field, path in enumerate(_PATHS.values())}
    program: list[list[int]] = []
    bitpacked.compile_type(layout.typeinfos, layout.replay_initdata_typeid, fields, program)
    return bitpacked.assemble(program)


def decode_lobby(data: bytes, base_build: int) -> Lobby | None:
    """None if the build's layout is not known, which does not stop the game from being read."""
    attempts = (_decode(data, layout) for layout in candidate_layouts(base_build))
    return next(filter(None, attempts), None)


def _decode(data: bytes, layout: Layout) -> Lobby | None:
    tokens, stream = np.empty((_MOST_TOKENS, 3), np.int64), np.frombuffer(data, np.uint8)
    bit, count = bitpacked.run_from_start(_program(layout), stream, tokens, bitpacked.new_stack())
    columns: list[dict[int, int]] = [{} for _ in _PATHS]
    for field, item, value in tokens[:count].tolist():
        columns[field][item] = value
    seed, commanders, ratings, controls, users, races, slots = columns
    # A wrong layout can decode without an error, but it does not end where the data does.
    if bit == bitpacked.BROKEN or (bit + 7) // 8 != len(data):
        return None

    # Unrated players have 0 or a negative marker.
    mmr: dict[int | None, int] = {user: rating for user, rating in ratings.items() if rating > 0}
    seats = [
        Seat(slots.get(place), users.get(place), mmr.get(users.get(place)), place not in races)
        for place in controls
    ]
    return Lobby(seed[0], any(commanders.values()), seats)
