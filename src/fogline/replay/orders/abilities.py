"""A player's research commands and Chrono Boosts, from the game stream.

A command names an ability by a number that shifts from build to build. But from 3.0 to 5.0.16 the
research abilities have kept their distance from those that train workers, and every game opens
with workers. The Dark Shrine's and the Lurker Den's have not, so they are missing here.
"""

import numpy as np
from numpy.typing import NDArray

from fogline.kernels import short_kernel
from fogline.replay.commands import NEW_UNIT, ORDER, REPEAT, Commands
from fogline.replay.tracker import ABSENT, records_where
from fogline.rules.patches import FIRST_BUILD_OF_3_0
from fogline.rules.pieces import PIECE_CODES, PIECES

USE = np.dtype([(column, np.int64) for column in ("loop", "ability", "command", "target")])
"""One use of an ability. `target` is a tag, or ABSENT for an ability that takes none."""
NO_USES = np.empty(0, USE)

_FIRST_BUILD_WITH_FRENZY = 93272
_WORKER_ABILITY = {"Protoss": 0, "Terran": -20, "Zerg": 18}
_OPENING_COMMANDS = 8
_CAN_BE_BOOSTED = np.array(
    [
        piece.race == "Protoss" and piece.role in ("base", "production", "tech")
        for piece in PIECES.values()
    ]
)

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


def ability_uses(commands: Commands, user: int | None) -> NDArray[np.void]:
    """USE records for one player's abilities that are not aimed at the ground."""
    if user is None or not len(commands.events):
        return NO_USES
    uses = np.empty(len(commands.events), USE)
    return uses[: _collect_uses(commands.events, user, uses)]


@short_kernel
def _collect_uses(events: NDArray[np.void], user: int, uses: NDArray[np.void]) -> int:
    ability = command = target = ABSENT
    count = 0
    for event in events:
        if event.user != user:
            continue
        if event.kind == ORDER:
            is_on_ground = event.tag == ABSENT and event.x != ABSENT
            ability = ABSENT if is_on_ground else event.ability
            command, target = event.command, event.tag
        elif event.kind == NEW_UNIT and target != ABSENT:
            target = event.tag
        if event.kind in (ORDER, REPEAT) and ability != ABSENT:
            use = uses[count]
            use.loop, use.ability, use.command, use.target = event.loop, ability, command, target
            count += 1
    return count


def chrono_boosts(uses: NDArray[np.void], pieces: NDArray[np.void]) -> NDArray[np.void]:
    """Those of a player's `uses` that are Chrono Boosts: what is most cast on their buildings."""
    if not len(uses):
        return NO_USES
    on_buildings = np.isin(uses["target"], pieces["tag"][_CAN_BE_BOOSTED[pieces["piece"]]])
    if not on_buildings.any():
        return NO_USES
    boost = _commonest(uses["ability"][on_buildings])
    return records_where(uses, on_buildings & (uses["ability"] == boost))


def last_research_commands(uses: NDArray[np.void], race: str, base_build: int) -> dict[int, int]:
    """For the piece code of each research that a player ordered, the loop of the last command."""
    if base_build < FIRST_BUILD_OF_3_0 or not len(uses):
        return {}
    uses = records_where(uses, uses["target"] == ABSENT)
    opening = uses["ability"][uses["command"] == 0][:_OPENING_COMMANDS]
    if not len(opening):
        return {}
    nexus_ability = _commonest(opening) - _WORKER_ABILITY[race]
    last_commands = {
        _PIECE_OF_COMMAND[ability - nexus_ability, command]: loop
        for loop, ability, command, _ in uses.tolist()
        if (ability - nexus_ability, command) in _PIECE_OF_COMMAND
    }
    if base_build < _FIRST_BUILD_WITH_FRENZY:  # Its command then ordered the Hydralisk's range.
        last_commands.pop(PIECE_CODES["Frenzy"], None)
    return last_commands


def _commonest(abilities: NDArray[np.int64]) -> int:
    return int(np.bincount(abilities).argmax())
