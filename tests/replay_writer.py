"""Small but whole replay files, scripted event by event."""

from dataclasses import dataclass, field
from pathlib import Path

from replay_format import BitWriter, archive, protocol, versioned

STARTS = ((30, 30), (130, 120), (30, 120), (130, 30))
_KITS = {
    "Protoss": ("Nexus", "Probe"),
    "Terran": ("CommandCenter", "SCV"),
    "Zerg": ("Hatchery", "Drone"),
}
_LAYOUT = protocol(98310)
_JULY_2020 = 132_380_000_000_000_000


def _unit(tag, prefix="m_unitTag"):
    index, recycle = (None, None) if tag is None else divmod(tag, 1 << 18)
    return {f"{prefix}Index": index, f"{prefix}Recycle": recycle}


@dataclass
class Game:
    """Players 1 and 2 start with a base and workers. Methods add events, in any order."""

    races: tuple = ("Protoss", "Zerg")
    names: tuple = ("Alice", "Bob", "Carol", "Dave")
    accounts: tuple = (101, 102, 103, 104)
    mmr: tuple = (4200, None)
    seed: int = 1
    loops: int = 8000
    version: tuple = (5, 0, 17, 98310)
    workers: int = 12
    winner: int | None = 1
    ai_player: int | None = None
    map: str = "Test Flats"
    saved_minutes_later: int = 0
    with_orders: bool = True
    tracker: list = field(default_factory=list)
    orders: list = field(default_factory=list)
    worker_tags: dict = field(default_factory=dict)
    hall_tags: dict = field(default_factory=dict)
    _units: int = 0

    def __post_init__(self):
        for player in range(1, len(self.races) + 1):
            user = None if player == self.ai_player else player - 1
            self.event(0, 9, m_playerId=player, m_type=1, m_userId=user, m_slotId=player - 1)
        for player, race in enumerate(self.races, 1):
            hall, worker = _KITS[race]
            self.hall_tags[player] = self.born(0, player, hall)
            self.worker_tags[player] = [self.born(0, player, worker) for _ in range(self.workers)]
            if self.with_orders and player != self.ai_player:
                self.move(5, player, self.worker_tags[player][-1:], STARTS[player - 1])

    def event(self, loop, kind, **fields):
        self.tracker.append((loop, kind, fields))

    def born(self, loop, player, name, at=None, *, ability=None, kind=1, maker=None):
        self._units += 1
        tag, (x, y) = self._units << 18 | 1, at or STARTS[player - 1]
        owners = {"m_controlPlayerId": player, "m_upkeepPlayerId": player}
        creator = _unit(maker, "m_creatorUnitTag")
        names = {
            "m_unitTypeName": name.encode(),
            "m_creatorAbilityName": ability and ability.encode(),
        }
        self.event(loop, kind, **_unit(tag), **owners, **names, **creator, m_x=x, m_y=y)
        return tag

    def begin(self, loop, player, name, at=None, *, done=None):
        tag = self.born(loop, player, name, at, kind=6)
        if done is not None:
            self.event(done, 7, **_unit(tag))
        return tag

    def change(self, loop, tag, name):
        self.event(loop, 4, **_unit(tag), m_unitTypeName=name.encode())

    def die(self, loop, tag, at=(0, 0), *, killer=None, by=None):
        killing = {"m_killerPlayerId": killer, **_unit(by, "m_killerUnitTag")}
        self.event(loop, 2, **_unit(tag), **killing, m_x=at[0], m_y=at[1])

    def take_over(self, loop, tag, *, controller, owner):
        self.event(loop, 3, **_unit(tag), m_controlPlayerId=controller, m_upkeepPlayerId=owner)

    def upgrade(self, loop, player, name):
        self.event(loop, 5, m_playerId=player, m_upgradeTypeName=name.encode(), m_count=1)

    def stats(self, loop, player, workers=12, **values):
        """`values` are named as in the protocol, without `m_scoreValue`."""
        values["WorkersActiveCount"] = workers
        fields = {f"m_scoreValue{name}": value for name, value in values.items()}
        self.event(loop, 0, m_playerId=player, m_stats=fields)

    def use(self, loop, player, ability, command=0, *, on=None):
        """Order an ability by its numbers, with no target or on a unit."""
        named = {"m_abilLink": ability, "m_abilCmdIndex": command}
        target = {"None": None} if on is None else {"TargetUnit": {"m_tag": on}}
        self.orders.append((loop, player - 1, 27, {"m_abil": named, "m_data": target}))

    def move(self, loop, player, tags, to):
        """Select just these units, and right-click on the ground."""
        delta = {"m_removeMask": {"ZeroIndices": []}, "m_addUnitTags": tags}
        point = {"x": 4096 * to[0], "y": 4096 * to[1]}
        self.orders.append((loop, player - 1, 28, {"m_controlGroupId": 10, "m_delta": delta}))
        self.orders.append(
            (loop, player - 1, 27, {"m_cmdFlags": 264, "m_data": {"TargetPoint": point}})
        )

    def header(self):
        parts = dict(
            zip(("m_major", "m_minor", "m_revision", "m_build"), self.version, strict=True)
        )
        value = {
            "m_version": parts | {"m_baseBuild": self.version[3]},
            "m_elapsedGameLoops": self.loops,
        }
        return versioned(_LAYOUT.typeinfos, _LAYOUT.replay_header_typeid, value)

    def members(self):
        return {
            "replay.details": self._details(),
            "replay.initData": self._lobby(),
            "replay.tracker.events": self._tracker(),
            "replay.game.events": self._game_events(),
        }

    def data(self, **packing):
        return archive(self.header(), self.members(), **packing)

    def write(self, path, **packing):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(self.data(**packing))
        return Path(path)

    def _details(self):
        players = [
            {
                "m_name": self.names[place].encode(),
                "m_toon": {"m_region": 2, "m_realm": 1, "m_id": self.accounts[place]},
                "m_race": "種族".encode(),
                "m_control": 3 if place + 1 == self.ai_player else 2,
                "m_result": 0 if self.winner is None else 1 + (place + 1 != self.winner),
                "m_workingSetSlotId": place,
            }
            for place in range(len(self.races))
        ]
        value = {
            "m_playerList": players,
            "m_title": self.map.encode(),
            "m_timeUTC": _JULY_2020 + self.saved_minutes_later * 600_000_000,
            "m_cacheHandles": [self.map.encode()[-40:].rjust(40)],
        }
        return versioned(_LAYOUT.typeinfos, _LAYOUT.game_details_typeid, value)

    def _lobby(self):
        slots = [
            {"m_userId": None if place + 1 == self.ai_player else place}
            | {"m_workingSetSlotId": place, "m_racePref": {"m_race": 0}}
            for place in range(len(self.races))
        ]
        state = {
            "m_userInitialData": [{"m_scaledRating": mmr} for mmr in self.mmr],
            "m_gameDescription": {"m_randomValue": self.seed, "m_mapSizeX": 160, "m_mapSizeY": 152},
            "m_lobbyState": {"m_slots": slots, "m_randomSeed": self.seed},
        }
        writer = BitWriter(_LAYOUT.typeinfos)
        writer.write(_LAYOUT.replay_initdata_typeid, {"m_syncLobbyState": state})
        return bytes(writer.data)

    def _tracker(self):
        out, clock = [], 0
        for loop, kind, fields in sorted(self.tracker, key=lambda event: event[0]):
            typeids = (
                _LAYOUT.svaruint32_typeid,
                _LAYOUT.tracker_eventid_typeid,
                _LAYOUT.tracker_event_types[kind][0],
            )
            values = ({"m_uint32": loop - clock}, kind, fields)
            out += [
                versioned(_LAYOUT.typeinfos, *part) for part in zip(typeids, values, strict=True)
            ]
            clock = loop
        return b"".join(out)

    def _game_events(self):
        writer, clock = BitWriter(_LAYOUT.typeinfos), 0
        for loop, user, kind, fields in sorted(self.orders, key=lambda event: event[0]):
            writer.write(_LAYOUT.svaruint32_typeid, {"m_uint32": loop - clock})
            writer.write(_LAYOUT.replay_userid_typeid, {"m_userId": user})
            writer.write(_LAYOUT.game_eventid_typeid, kind)
            writer.write(_LAYOUT.game_event_types[kind][0], fields)
            writer.align()
            clock = loop
        return bytes(writer.data)


def stargate_game(**options):
    """A PvZ in which the Zerg sends a drone that sees the Stargate."""
    game = Game(**options)
    for second, name, offset in (
        (18, "Pylon", 5),
        (39, "Gateway", 3),
        (95, "CyberneticsCore", -4),
        (135, "Stargate", 4),
    ):
        game.begin(int(22.4 * second), 1, name, (30 + offset, 35), done=int(22.4 * (second + 40)))
    game.begin(1600, 2, "SpawningPool", (126, 124), done=2600)
    game.die(2600, game.worker_tags[2][0], (126, 124))
    game.born(4900, 1, "Oracle", (34, 37))
    if game.with_orders:
        game.move(2600, 2, game.worker_tags[2][1:2], (33, 38))
    return game
