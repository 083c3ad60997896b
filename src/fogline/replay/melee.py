"""Deciding whether a replay is a 1v1 game, who played it and when it ended."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from fogline.errors import AI_GAME, UnusableReplayError
from fogline.replay.details import ListedPlayer
from fogline.replay.lobby import Seat
from fogline.replay.reader import Decoded
from fogline.replay.tracker import ABSENT, BORN, INIT, SETUP, STATS, UPGRADE, records_where
from fogline.rules.clock import LOOPS_PER_SAMPLE, LOOPS_PER_SECOND, MAX_GAME_SECONDS, clock, to_loop
from fogline.rules.forms import is_known
from fogline.rules.races import TOWN_HALLS, WORKERS

MIN_GAME_LOOPS = to_loop("1:00")
MAX_GAME_LOOPS = to_loop(MAX_GAME_SECONDS)

_MAX_UNKNOWN_NAMES = 6  # More than a map or a patch adds.
_UNIT = ["player", "name", "x", "y"]
_SETUP = ["player", "index", "number"]
_RACE_OF_HALL = {hall: race for race, hall in TOWN_HALLS.items()}


@dataclass(frozen=True)
class Contender:
    player: int
    race: str
    start: tuple[int, int]
    workers: int
    listed: ListedPlayer
    seat: Seat | None
    user: int | None
    """Whose events in the game stream are this player's. The built-in AI has none."""


def find_contenders(replay: Decoded, *, include_ai: bool) -> list[Contender]:
    """The two players. Races come from the starting units, since their names are translated."""
    if replay.lobby and replay.lobby.is_coop:
        raise UnusableReplayError("co-op game", "It is a co-op mission, not a melee game.")
    names, listed = replay.tracker.names, replay.details.players
    born = replay.tracker.at_start(BORN)
    born = records_where(born, (born["player"] > 0) & (born["name"] != ABSENT))
    units = [(player, names[name], x, y) for player, name, x, y in born[_UNIT].tolist()]
    counts = Counter((player, name) for player, name, _, _ in units)
    setups = {row[0]: row[1:] for row in replay.tracker.at_start(SETUP)[_SETUP].tolist()}

    contenders = {}
    for player, hall, x, y in units:
        if (race := _RACE_OF_HALL.get(hall)) and player <= len(listed):
            workers = counts[player, WORKERS[race]]
            seat, user = _find_seat(replay, listed[player - 1], setups.get(player))
            if workers:
                contenders[player] = Contender(
                    player, race, (x, y), workers, listed[player - 1], seat, user
                )
    pair = [contenders[player] for player in sorted(contenders)]
    _require_1v1(replay, pair)
    if not include_ai and any(contender.listed.is_ai for contender in pair):
        raise UnusableReplayError(AI_GAME, "Add --include-ai to read such games.")
    return pair


def _find_seat(
    replay: Decoded, listed: ListedPlayer, setup: tuple[int, int] | None
) -> tuple[Seat | None, int | None]:
    seats = replay.lobby.seats if replay.lobby else []
    if setup:
        place, user = setup
        return seats[place] if 0 <= place < len(seats) else None, None if user == ABSENT else user
    seat = next((seat for seat in seats if seat.slot == listed.slot), None)
    return seat, seat.user if seat else None


def _require_1v1(replay: Decoded, pair: list[Contender]) -> None:
    listed = len(replay.details.players)
    if not pair and listed > 2 and _bases_come_late(replay):
        raise UnusableReplayError(
            "custom start",
            "Its bases appear only after a set-up phase, as on old tournament maps that list "
            "observers as players.",
        )
    if len(pair) > 2 or (len(pair) == 2 and listed > 2):
        raise UnusableReplayError("not a 1v1", f"It has {listed} players.")
    if len(pair) == listed == 1:
        raise UnusableReplayError("not a 1v1", "It has only one player.")
    if len(pair) < 2 or pair[0].workers != pair[1].workers:
        raise UnusableReplayError(
            "not a melee game",
            "Its players do not each start with a base and equal workers, as on arcade and "
            "campaign maps.",
        )


def _bases_come_late(replay: Decoded) -> bool:
    events = replay.tracker.events
    halls = [code for code, name in enumerate(replay.tracker.names) if name in _RACE_OF_HALL]
    is_hall = (events["kind"] == BORN) & np.isin(events["name"], halls)
    return len(set(events["player"][is_hall])) == 2


def find_unknown_names(replay: Decoded) -> list[str]:
    """The players' units and research that the standard game lacks. None counts as a piece."""
    events, names = replay.tracker.events, replay.tracker.names
    kind = events["kind"]
    # Upgrades that a map grants at the start are its settings, not research.
    made = (kind == BORN) | (kind == INIT) | ((kind == UPGRADE) & (events["loop"] > 0))
    owned = set(events["name"][made & (events["player"] > 0)].tolist()) - {ABSENT}
    unknown = sorted(names[code] for code in owned if not is_known(names[code]))
    if len(unknown) > _MAX_UNKNOWN_NAMES:
        raise UnusableReplayError(
            "not a melee game", f"It is played with a mod's own units, such as {unknown[0]}."
        )
    return unknown


def find_end(replay: Decoded) -> int:
    """The game's last loop. The recording goes on for as long as anyone stays in the game."""
    events, end = replay.tracker.events, replay.header.loops
    last_stats = int(events["loop"][events["kind"] == STATS].max(initial=0))
    if last_stats and not last_stats <= end < last_stats + LOOPS_PER_SAMPLE:
        end = last_stats
    return check_length(end)


def check_length(end: int) -> int:
    length = clock(end / LOOPS_PER_SECOND)
    if end < MIN_GAME_LOOPS:
        raise UnusableReplayError("too short", f"It ended after {length}, in under a minute.")
    if end > MAX_GAME_LOOPS:
        raise UnusableReplayError("too long", f"It lasts {length}, and the limit is 12 hours.")
    return end
