"""Which research each of a player's commands orders.

A command names an ability by a number that shifts from build to build. But from 3.0 to 5.0.16 the
research abilities have kept their distance from those that train workers, and every game opens
with workers. The Dark Shrine's and the Lurker Den's have not, so they are missing here.
"""

import numpy as np
from numpy.typing import NDArray

from fogline.replay.commands import ORDER, Commands
from fogline.replay.tracker import ABSENT
from fogline.rules.pieces import PIECE_CODES

_FIRST_BUILD = 38215
_WORKER_ABILITY = {"Protoss": 0, "Terran": -20, "Zerg": 18}
_OPENING_COMMANDS = 8

# For each ability's distance from the Nexus's, its commands. A # stands for three in a row.
_RESEARCH = {
    -106: "2:PhoenixRangeUpgrade 4:VoidRaySpeedUpgrade 5:TempestGroundAttackUpgrade",
    5: "0:ProtossGroundWeaponsLevel# 3:ProtossGroundArmorsLevel# 6:ProtossShieldsLevel#",
    6: "1:ObserverGraviticBooster 2:GraviticDrive 5:ExtendedThermalLance",
    7: "4:PsiStormTech",
    61: "0:ProtossAirWeaponsLevel# 3:ProtossAirArmorsLevel# 6:WarpGateResearch",
    62: "0:Charge 1:BlinkTech 2:AdeptPiercingAttack",
    -13: """0:HiSecAutoTracking 1:TerranBuildingArmor 2:TerranInfantryWeaponsLevel#
        5:NeosteelFrame 6:TerranInfantryArmorsLevel#""",
    -10: "0:Stimpack 1:ShieldWall 2:PunisherGrenades",
    -9: "1:HighCapacityBarrels 4:DrillClaws 6:SmartServos 9:CycloneLockOnDamageUpgrade",
    -8: """0:BansheeCloak 3:RavenCorvidReactor 9:BansheeSpeed 15:LiberatorAGRangeUpgrade
        17:InterferenceMatrix""",
    -7: "0:PersonalCloaking 2:EnhancedShockwaves",
    -6: """5:TerranVehicleWeaponsLevel# 11:TerranShipWeaponsLevel#
        14:TerranVehicleAndShipArmorsLevel#""",
    60: "0:BattlecruiserEnableSpecializations 1:LiberatorAGRangeUpgrade",
    -68: "1:GlialReconstitution 2:TunnelingClaws",
    -58: "0:AnabolicSynthesis 2:ChitinousPlating",
    10: "0:ZergMeleeWeaponsLevel# 3:ZergGroundArmorsLevel# 6:ZergMissileWeaponsLevel#",
    14: "1:overlordspeed 3:Burrow",
    15: "0:zerglingattackspeed 1:zerglingmovementspeed",
    16: "0:EvolveGroovedSpines 1:EvolveMuscularAugments 2:Frenzy",
    17: "0:ZergFlyerWeaponsLevel# 3:ZergFlyerArmorsLevel#",
    48: "2:InfestorEnergyUpgrade 3:NeuralParasite 5:MicrobialShroud",
    49: "0:CentrificalHooks",
}


def _read_table() -> dict[tuple[int, int], int]:
    codes = {}
    for distance, entries in _RESEARCH.items():
        for entry in entries.split():
            first, name = entry.split(":")
            for level in range(3 if "#" in name else 1):
                codes[distance, int(first) + level] = PIECE_CODES[name.replace("#", str(level + 1))]
    return codes


_PIECE_OF_COMMAND = _read_table()


def last_research_commands(
    commands: Commands, user: int | None, race: str, base_build: int
) -> dict[int, int]:
    """For the piece code of each research that a player ordered, the loop of the last command."""
    events = commands.events
    if base_build < _FIRST_BUILD or not len(events):
        return {}
    events = events.take(np.flatnonzero(events["ability"] != ABSENT))
    is_own = (events["kind"] == ORDER) & (events["user"] == user) & (events["x"] == ABSENT)
    loops, abilities, numbers = (events[name][is_own] for name in ("loop", "ability", "command"))
    if not len(opening := abilities[numbers == 0][:_OPENING_COMMANDS]):
        return {}
    distances = abilities - _commonest(opening) + _WORKER_ABILITY[race]
    last = dict(
        zip(zip(distances.tolist(), numbers.tolist(), strict=True), loops.tolist(), strict=True)
    )
    return {code: last[command] for command, code in _PIECE_OF_COMMAND.items() if command in last}


def _commonest(abilities: NDArray[np.int64]) -> int:
    return int(np.bincount(abilities).argmax())
