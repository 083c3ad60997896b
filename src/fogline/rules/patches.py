"""How times, costs and Chrono Boost have changed from version to version.

They are measured on replays, and taken from the patch notes for versions of which there were none.
A balance update can arrive between two builds, so a change may be dated a few weeks off.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from fogline.rules.clock import LOOPS_PER_NORMAL_SECOND, to_loop
from fogline.rules.pieces import PIECES, Piece

FIRST_BUILD_OF_3_0 = 38215
_FIRST_BUILD_OF_3_2, _FIRST_BUILD_OF_4_0, _FIRST_BUILD_OF_4_1 = 41743, 59587, 60321
LAST_MEASURED_BUILD = 93333  # 5.0.14


def _levels(figures: str, *upgrades: str) -> dict[str, str]:
    return {
        f"{upgrade}Level{level}": figure
        for upgrade in upgrades
        for level, figure in enumerate(figures.split("/"), 1)
    }


_FORGE = ("ProtossGroundWeapons", "ProtossGroundArmors", "ProtossShields")
_PROTOSS_AIR = ("ProtossAirWeapons", "ProtossAirArmors")

# Each key is the first build of a version, and its entry is what held until then, in the units of
# the catalogue in `rules.pieces`.
_EARLIER_TIMES: dict[int, dict[str, str]] = {
    97364: {"Adept": "42", "Reaper": "45", "HighTemplar": "55", "DarkTemplar": "55"},  # 5.0.16
    95122: {"Spire": "100", "BansheeSpeed": "140"},  # 5.0.15
    93272: {"Stalker": "42", "Mothership": "110"},  # 5.0.14
    92028: {"Observer": "30"},  # 5.0.13
    91115: {  # 5.0.12
        "CentrificalHooks": "110",
        "EvolveGroovedSpines": "100",
        "EvolveMuscularAugments": "100",
        "Mothership": "160",
        "MedivacCaduceusReactor": "80",
    },
    89634: {  # 5.0.11
        "BansheeSpeed": "170",
        "Raven": "60",
        "Sentry": "37",
        **_levels("180/215/250", *_FORGE),
    },
    87702: {"VoidRay": "52"},  # 5.0.9
    81433: {"VoidRay": "60"},  # 5.0.2
    76811: {"LurkerDenMP": "120"},  # 4.10.4
    75800: {"Stimpack": "170"},  # 4.10.1
    73286: _levels("160/190/220", *_FORGE, *_PROTOSS_AIR),  # 4.8.4
    71523: {  # 4.8.2
        "Adept": "38",
        "BattlecruiserEnableSpecializations": "60",
        "CycloneLockOnDamageUpgrade": "110",
        "WarpGateResearch": "160",
    },
    70154: {"Carrier": "120", "DarkTemplarBlinkUpgrade": "170"},  # 4.7
    60321: {"WidowMine": "40"},  # 4.1
    48258: {"BansheeSpeed": "130"},  # 3.8
}
_EARLIER_COSTS: dict[int, dict[str, str]] = {
    97364: {"Ghost": "150 125 2"},
    95122: {"Spire": "200 200", "Ghost": "150 125 3"},
    93272: {
        "Cyclone": "125 50 2",
        "Ghost": "150 125 2",
        "Hatchery": "300 0",
        "Immortal": "275 100 4",
        "Mothership": "300 300 6",
        "Queen": "150 0 2",
        "SensorTower": "125 100",
        "Tempest": "250 175 5",
    },
    92028: {
        "Armory": "150 100",
        **_levels("100 100/175 175/250 250", "TerranInfantryWeapons", "TerranInfantryArmors"),
    },
    91115: {
        "CentrificalHooks": "150 150",
        "Cyclone": "150 100 3",
        "DiggingClaws": "150 150",
        "Disruptor": "150 150 3",
        "EvolveGroovedSpines": "100 100",
        "Mothership": "400 400 8",
        "Ultralisk": "300 200 6",
        **_levels(
            "150 150/225 225/300 300",
            *("ProtossShields", "ProtossAirArmors", "ZergGroundArmors", "ZergFlyerArmors"),
        ),
    },
    89634: {"BansheeSpeed": "150 150", "Liberator": "150 150 3", "Raven": "100 200 2"},
    87702: {"VoidRay": "200 150 4"},
    81433: {"VoidRay": "250 150 4"},
    77379: {"NydusCanal": "50 50"},
    75800: {"WarpPrism": "200 0 2"},
    71523: {"Immortal": "250 100 4"},
    70154: {
        "NydusCanal": "100 100",
        "RoboticsBay": "200 200",
        "RoboticsFacility": "200 100",
        "Tempest": "300 200 6",
    },
    59587: {"ExtendedThermalLance": "200 200", "Ghost": "200 100 2"},  # 4.0
    55505: {"Charge": "200 200"},  # 3.16
    48258: {"Tempest": "300 200 4"},
}


@cache
def catalogue_in(base_build: int | None) -> Mapping[str, Piece]:
    """`PIECES` as they were in one build. None, or a newer build, gives the newest figures."""
    pieces = dict(PIECES)
    for first_build in sorted(_EARLIER_TIMES.keys() | _EARLIER_COSTS.keys(), reverse=True):
        if base_build is None or base_build >= first_build:
            break
        for name, seconds in _EARLIER_TIMES.get(first_build, {}).items():
            pieces[name] = replace(pieces[name], loops=int(seconds) * LOOPS_PER_NORMAL_SECOND)
        for name, cost in _EARLIER_COSTS.get(first_build, {}).items():
            minerals, gas, *supply = map(int, cost.split())
            pieces[name] = replace(pieces[name], minerals=minerals, gas=gas, supply=sum(supply))
    return pieces


@dataclass(frozen=True)
class ChronoBoost:
    speed: float
    """How many times as fast a boosted building works."""
    saved_loops: int
    """What one whole boost saves. It is 0 for a boost that lasts until it is moved."""


def chrono_boost_in(base_build: int) -> ChronoBoost:
    if base_build >= _FIRST_BUILD_OF_4_1:
        return ChronoBoost(1.5, 224)
    if base_build >= _FIRST_BUILD_OF_4_0:
        return ChronoBoost(2.0, 224)
    if base_build >= FIRST_BUILD_OF_3_0:
        return ChronoBoost(1.15, 0)
    return ChronoBoost(1.5, 160)


def income_loops_in(base_build: int) -> int:
    """The loops in the minute by which the game's statistics give income."""
    if base_build < _FIRST_BUILD_OF_3_2:
        return 60 * LOOPS_PER_NORMAL_SECOND
    return to_loop(60)
