"""SALT, the one-line build orders that Spawning Tool gives for the game's practice mod.

After `$title|author|description|~`, each step is five characters: supply less 4, minutes,
seconds, a table and a place in it. A character stands for its ASCII code less 32.
"""

import re
from collections import Counter

import polars as pl

from fogline.errors import UsageError
from fogline.explain.builds.written import Entry, Unread, WrittenBuild, assemble
from fogline.rules.pieces import PIECES

# Buildings, units, morphs and upgrades. `-` is unused or no piece, and `#` is an upgrade's level.
_TABLES = [
    names.split()
    for names in (
        """Armory Barracks Bunker CommandCenter EngineeringBay Factory FusionCore GhostAcademy
        MissileTurret BarracksReactor FactoryReactor StarportReactor Refinery SensorTower Starport
        SupplyDepot BarracksTechLab FactoryTechLab StarportTechLab Assimilator CyberneticsCore
        DarkShrine FleetBeacon Forge Gateway Nexus PhotonCannon Pylon RoboticsBay RoboticsFacility
        Stargate TemplarArchive TwilightCouncil BanelingNest EvolutionChamber Extractor Hatchery
        HydraliskDen InfestationPit NydusNetwork RoachWarren SpawningPool SpineCrawler Spire
        SporeCrawler UltraliskCavern CreepTumor""",
        """Banshee Battlecruiser Ghost Hellion Marauder Marine Medivac Raven Reaper SCV SiegeTank
        Thor VikingFighter - Carrier Colossus DarkTemplar HighTemplar Immortal Mothership Observer
        Phoenix Probe Sentry Stalker VoidRay Zealot Corruptor Drone Hydralisk Mutalisk Overlord
        Queen Roach Ultralisk Zergling - - Infestor WarpPrism HellionTank - WidowMine MothershipCore
        Oracle Tempest SwarmHostMP Viper Cyclone Liberator Disruptor Adept""",
        # Spawning Tool writes the Warp Gate research as this morph.
        """OrbitalCommand PlanetaryFortress WarpGateResearch Lair Hive GreaterSpire BroodLord
        Baneling Overseer Ravager LurkerMP - LurkerDenMP Archon""",
        """TerranBuildingArmor TerranInfantryArmorsLevel# TerranInfantryWeaponsLevel#
        TerranShipArmorsLevel# TerranShipWeaponsLevel# TerranVehicleAndShipArmorsLevel#
        TerranVehicleWeaponsLevel# StrikeCannons BansheeCloak PersonalCloaking HighCapacityBarrels
        Stimpack HunterSeeker SiegeTech NeosteelFrame PunisherGrenades ShieldWall ReaperSpeed
        ProtossGroundArmorsLevel# ProtossGroundWeaponsLevel# ProtossAirArmorsLevel#
        ProtossAirWeaponsLevel# ProtossShieldsLevel# haltech PsiStormTech BlinkTech WarpGateResearch
        Charge ZergGroundArmorsLevel# ZergMeleeWeaponsLevel# ZergFlyerArmorsLevel#
        ZergFlyerWeaponsLevel# ZergMissileWeaponsLevel# EvolveGroovedSpines overlordspeed
        overlordtransport GlialReconstitution - TunnelingClaws - ChitinousPlating
        zerglingattackspeed zerglingmovementspeed - Burrow CentrificalHooks GhostMoebiusReactor
        ExtendedThermalLance - NeuralParasite InfestorEnergyUpgrade BattlecruiserBehemothReactor
        BattlecruiserEnableSpecializations HiSecAutoTracking MedivacCaduceusReactor
        RavenCorvidReactor DurableMaterials SmartServos CarrierLaunchSpeedUpgrade
        ObserverGraviticBooster GraviticDrive - - - LocustLifetimeIncrease EvolveMuscularAugments
        DrillClaws PhoenixRangeUpgrade FlyingLocusts LurkerRange - - LiberatorAGRangeUpgrade
        AdeptPiercingAttack""",
    )
]
_CODES = {
    name: (table, place) for table, names in enumerate(_TABLES) for place, name in enumerate(names)
}
_NAMES = {
    (table, place): name for table, names in enumerate(_TABLES) for place, name in enumerate(names)
}
_LEVEL = re.compile(r"(?<=Level)\d$")
_ZERO, _STEP_LENGTH = ord(" "), 5
_SUPPLY_OFFSET = 4
_LARGEST = ord("}") - _ZERO  # The next character is the ~ that ends the heading.
_SALT = re.compile(
    r"""
    (?P<quote>["'`])? \$ (?P<title>[^|~\n]*) \|[^~]{0,2000}\|~
    (?P<steps>.*?) (?(quote)(?P=quote)[ ]*) (?:\n\n|\n?\Z)  # Wrapped lines run to an empty one.
    """,
    re.DOTALL | re.VERBOSE,
)
_HEADING = re.compile(r"\|[^|\n]*\|~")
_NOT_IN_A_TITLE = re.compile(r"[^ -{}]")


def write_salt(steps: pl.DataFrame, title: str) -> tuple[str, list[str]]:
    """The SALT, and the pieces that it has no code for, such as the Shield Battery."""
    numbers: list[int] = []
    left_out = []
    for piece, seconds, supply in steps["piece", "seconds", "supply"].iter_rows():
        code = _CODES.get(_LEVEL.sub("#", piece))
        minutes, rest = divmod(round(seconds), 60)
        if code is None or minutes > _LARGEST:
            left_out.append(piece)
            continue
        shifted = (supply or 0) - _SUPPLY_OFFSET
        numbers += [shifted if 0 < shifted <= _LARGEST else 0, minutes, rest, *code]
    characters = "".join(chr(_ZERO + number) for number in numbers)
    heading = f"${_NOT_IN_A_TITLE.sub('?', title)}|Fogline||~"
    return heading + characters, list(dict.fromkeys(left_out))


def read_salt(text: str) -> WrittenBuild | None:
    """None if `text` holds no SALT. Raises UsageError unless it is one build with steps."""
    if not (found := _SALT.search("\n".join(text.splitlines()).replace("\xa0", " "))):
        return None
    if len(_HEADING.findall(text)) > 1:
        raise UsageError("There are several lines of SALT here. Give one build at a time.")
    characters = found["steps"].replace("\n", "")
    entries, unread, levels = [], [], Counter[str]()
    for number, start in enumerate(range(0, len(characters), _STEP_LENGTH), 1):
        place, step = f"step {number}", characters[start : start + _STEP_LENGTH]
        if step.isspace():
            continue
        # Copying drops the spaces at the end, and a last Armory or Orbital Command ends in them.
        supply, minutes, seconds, table, item = (
            ord(character) - _ZERO for character in step.ljust(_STEP_LENGTH)
        )
        name = _NAMES.get((table, item), "-")
        levels[name] += 1
        piece = PIECES.get(name.replace("#", str(levels[name])))
        is_whole = len(step) >= _STEP_LENGTH - 2 and all(" " <= letter <= "~" for letter in step)
        if piece and is_whole and seconds < 60:
            shown = supply + _SUPPLY_OFFSET if supply else None
            # A build that has only supply has 0:00 throughout.
            time = 60 * minutes + seconds or None
            entries.append(Entry(place, step, {piece.race: piece.name}, shown, time))
        elif name != "CreepTumor":
            unread.append(Unread(place, step, "it is no step of SALT. Copy the line again, whole"))
    return assemble(found["title"], entries, unread)
