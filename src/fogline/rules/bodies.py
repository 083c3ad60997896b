"""How far each form of a unit sees, how fast it moves and how it hides.

Sight, speed, size and range are the engine's figures as python-sc2 (BurnySc2/python-sc2) recorded
them. The table holds from version 4.0 to 5.0.10, and `bodies_in` applies the later patches.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fogline.rules.clock import to_loop
from fogline.rules.forms import piece_of

FLIES, SEES_OVER_CLIFFS, DETECTS, CLOAKED, BUILDING, WORKER, CARRIES, NYDUS = (
    1 << bit for bit in range(8)
)
MAKES_CREEP, ARMY, HALL, STAYS_TO_BUILD = (1 << bit for bit in range(8, 12))
HITS_GROUND, HITS_AIR, LOWERED, SHOWS_TO_FIRE, SPLASHES = (1 << bit for bit in range(12, 17))
CLIMBS, IGNORES_RALLY = (1 << bit for bit in range(17, 19))
_TRAITS = {
    "flies": FLIES | SEES_OVER_CLIFFS,
    "tall": SEES_OVER_CLIFFS,
    "detects": DETECTS,
    "cloaked": CLOAKED,
    "building": BUILDING,
    "worker": WORKER,
    "carries": CARRIES,
    "nydus": NYDUS | CARRIES,
    "creep": MAKES_CREEP,
    "army": ARMY,
    "hall": HALL | BUILDING,
    "stays": STAYS_TO_BUILD,
    "lowered": LOWERED,
    "shows": SHOWS_TO_FIRE,
    "climbs": CLIMBS,
    "unrallied": IGNORES_RALLY,
}

UNFINISHED_SIGHT = 4.0
SCAN_LOOPS = 197
TOWER_SIGHT, TOWER_REACH = 22.0, 3.0
REVELATION_RADIUS = 6.0
AIR_ATTACK_REVEAL_LOOPS = 48
"""A flyer stays in sight of whom it hit for this long, even in the fog."""

# Each row is: names | sight, speed in cells per 16 loops, radius, weapon range | traits.
_TABLE = """
    Nothing | 0 0 0 0 |
    Scan | 13 0 0 0 | flies detects
    Nexus CommandCenter OrbitalCommand | 11 0 2.75 0 | hall
    PlanetaryFortress | 11 0 2.75 6 | hall
    Hatchery | 10 0 2.75 0 | hall creep
    Lair | 11 0 2.75 0 | hall creep
    Hive | 12 0 2.75 0 | hall creep
    CommandCenterFlying OrbitalCommandFlying | 11 0.94 2.5 0 | building flies
    BarracksFlying FactoryFlying StarportFlying | 9 0.94 1.7 0 | building flies
    Gateway WarpGate Forge CyberneticsCore TwilightCouncil Stargate | 9 0 1.8 0 | building
    RoboticsFacility RoboticsBay FleetBeacon TemplarArchive Assimilator | 9 0 1.8 0 | building
    Barracks Factory Starport EngineeringBay GhostAcademy Armory FusionCore | 9 0 1.8 0 | building
    Refinery Extractor SpawningPool EvolutionChamber RoachWarren | 9 0 1.8 0 | building
    BanelingNest HydraliskDen LurkerDenMP InfestationPit UltraliskCavern | 9 0 1.8 0 | building
    Pylon ShieldBattery DarkShrine SupplyDepot Spire GreaterSpire | 9 0 1.1 0 | building
    SupplyDepotLowered | 9 0 1.1 0 | building lowered
    TechLab BarracksTechLab FactoryTechLab StarportTechLab | 9 0 1.1 0 | building
    Reactor BarracksReactor FactoryReactor StarportReactor | 9 0 1.1 0 | building
    PhotonCannon MissileTurret SporeCrawler | 11 0 1.1 7 | building detects
    SpineCrawler | 11 0 1.1 7 | building
    SpineCrawlerUprooted SporeCrawlerUprooted | 11 1 0.5 0 | building
    Bunker | 10 0 1.8 6 | building carries
    SensorTower | 12 0 0.75 0 | building
    NydusNetwork | 9 0 1.8 0 | building nydus
    NydusCanal | 10 0 1.1 0 | building nydus
    CreepTumor CreepTumorQueen CreepTumorBurrowed | 11 0 0.5 0 | building creep lowered
    AutoTurret PointDefenseDrone | 7 0 1 6 |
    OracleStasisTrap | 4 0 0.4 0 |
    Probe Drone MULE | 8 2.81 0.375 0.1 | worker
    SCV | 8 2.81 0.375 0.1 | worker stays
    Zealot | 9 2.25 0.5 0.1 | army
    Stalker | 10 2.95 0.625 6 | army
    Sentry | 10 2.25 0.5 5 | army
    Adept | 9 2.5 0.5 4 | army
    AdeptPhaseShift | 4 4 0.5 0 |
    HighTemplar | 10 1.88 0.375 6 | army
    DarkTemplar | 8 2.81 0.375 0.1 | army cloaked
    Archon | 9 2.81 1 3 | army
    Immortal | 9 2.25 0.75 6 | army
    Colossus | 10 2.25 1 8 | army tall climbs
    Disruptor | 9 2.25 0.5 0 | army
    DisruptorPhased | 9 4.25 0.5 1.5 |
    Observer | 11 1.88 0.5 0 | army flies detects cloaked
    ObserverSiegeMode | 13.75 0 0.5 0 | flies detects cloaked
    WarpPrism | 10 2.95 0.875 0 | army flies carries
    WarpPrismPhasing | 11 0 0.875 0 | army flies carries
    Phoenix | 10 4.25 0.75 5 | army flies
    Oracle | 10 4 0.75 4 | army flies
    VoidRay | 10 2.75 1 6 | army flies
    Tempest | 12 2.25 1.25 12 | army flies
    Carrier | 12 1.88 1.25 8 | army flies
    MothershipCore | 9 1.88 1 5 | army flies
    Mothership | 14 1.88 1.375 7 | army flies
    Marine | 9 2.25 0.375 5 | army
    Marauder | 10 2.25 0.56 6 | army
    Reaper | 9 3.75 0.375 5 | army climbs
    Ghost | 11 2.81 0.375 6 | army
    Hellion | 10 4.25 0.625 5 | army
    HellionTank | 10 2.25 0.625 2 | army
    WidowMine | 7 2.81 0.5 0 | army
    WidowMineBurrowed | 7 0 0.5 5 | army cloaked shows
    Cyclone | 11 3.38 0.75 7 | army
    SiegeTank | 11 2.25 0.875 7 | army
    SiegeTankSieged | 11 0 0.875 13 | army
    Thor | 11 1.88 1 8 | army
    VikingFighter | 10 2.75 0.75 9 | army flies
    VikingAssault | 10 2.25 0.75 6 | army
    Medivac | 11 2.5 0.75 4 | army flies carries
    Liberator | 10 3.38 0.75 5 | army flies
    LiberatorAG | 10 0 0.75 10 | army flies
    Raven | 11 2.95 0.625 0 | army flies detects
    Banshee | 10 2.75 0.75 6 | army flies
    Battlecruiser | 12 1.88 1.25 6 | army flies
    Overlord | 11 0.645 1 0 | flies
    OverlordTransport | 11 0.645 1 0 | flies carries
    Overseer | 11 1.88 1 0 | army flies detects
    OverseerSiegeMode | 13.75 0 1 0 | flies detects
    Queen | 9 0.94 0.875 6 | unrallied
    Zergling | 8 2.95 0.375 0.1 | army
    Baneling | 8 2.5 0.375 0.3 | army
    Roach | 9 2.25 0.5 4 | army
    Ravager | 9 2.75 0.75 6 | army
    Hydralisk | 9 2.25 0.625 6 | army
    LurkerMP | 10 2.95 0.94 0 | army
    LurkerMPBurrowed | 10 0 0.75 9 | army cloaked
    Infestor | 10 2.25 0.625 0 | army
    InfestorBurrowed | 10 2 0.625 0 | army cloaked
    InfestorTerran | 9 0.94 0.375 5 |
    SwarmHostMP | 10 2.25 0.8 0 | army
    SwarmHostBurrowedMP | 10 0 0.8 0 | army cloaked
    Ultralisk | 9 2.95 0.875 1 | army
    Mutalisk | 11 4 0.5 3 | army flies
    Corruptor | 10 3.38 0.625 6 | army flies
    BroodLord | 12 1.41 1 10 | army flies
    Viper | 11 2.95 1 0 | army flies
    LocustMP | 6 1.88 0.375 3 |
    LocustMPFlying | 6 1.88 0.375 0 | flies
    Broodling | 7 3.84 0.375 0.1 | unrallied
    Changeling | 8 2.25 0.375 0 | unrallied
    ChangelingZealot ChangelingMarine ChangelingMarineShield | 9 2.25 0.375 0 |
    ChangelingZergling ChangelingZerglingWings | 8 2.95 0.375 0 |
    BanelingCocoon RavagerCocoon LurkerMPEgg | 5 0 0.5 0 |
    BroodLordCocoon OverlordCocoon TransportOverlordCocoon | 5 0 0.625 0 | flies
    BanelingBurrowed | 8 0 0.375 0.3 | army cloaked
    DroneBurrowed ZerglingBurrowed InfestorTerranBurrowed | 4 0 0.375 0 | cloaked
    RoachBurrowed | 5 2 0.5 0 | cloaked
    RavagerBurrowed HydraliskBurrowed QueenBurrowed | 5 0 0.6 0 | cloaked
    UltraliskBurrowed | 5 0 0.875 0 | cloaked
"""
# From each base build on: the new sight or speed of some forms.
_PATCHES: dict[int, dict[str, dict[str, float]]] = {
    89634: {  # 5.0.11
        "sight": {"Hatchery Lair": 12, "CreepTumor CreepTumorQueen CreepTumorBurrowed": 10},
        "speed": {"Sentry": 2.5, "HighTemplar Observer": 2.02, "BroodLord": 1.6},
    },
    91115: {"sight": {"OracleStasisTrap": 7}},  # 5.0.12
    92440: {"sight": {"Pylon": 10}, "speed": {"OverlordTransport": 0.914}},  # 5.0.13
}
_SPEED_LOOPS = 16
# From each base build on: for how long Revelation shows what it hit.
_REVELATION_SECONDS = {0: 43, 59587: 30, 79998: 15, 81433: 20}
_HITS_ONLY_GROUND = """
    PlanetaryFortress SpineCrawler Probe Drone SCV Zealot Adept HighTemplar DarkTemplar Immortal
    Colossus Oracle MothershipCore Marauder Reaper Hellion HellionTank SiegeTank SiegeTankSieged
    VikingAssault LiberatorAG Banshee Zergling Baneling Roach Ravager LurkerMPBurrowed Ultralisk
    BroodLord LocustMP Broodling
"""
_HITS_ONLY_AIR = "MissileTurret SporeCrawler Phoenix VikingFighter Liberator Corruptor"
_SPLASHING = """
    PlanetaryFortress SiegeTankSieged Hellion HellionTank WidowMineBurrowed Thor Liberator Ghost
    Raven Archon Colossus HighTemplar Disruptor DisruptorPhased Baneling BanelingBurrowed Ravager
    LurkerMPBurrowed Ultralisk Infestor Viper
"""
_ON_CREEP = {
    **dict.fromkeys(("Zergling", "Baneling", "Roach", "Ravager", "Hydralisk", "LurkerMP"), 1.3),
    **dict.fromkeys(("Infestor", "SwarmHostMP", "Ultralisk", "LocustMP"), 1.3),
    **dict.fromkeys(("Queen", "SpineCrawlerUprooted", "SporeCrawlerUprooted"), 2.6),
}
SPEED_UPGRADES = {
    "zerglingmovementspeed": {"Zergling": 1.6},
    "CentrificalHooks": {"Baneling": 1.18},
    "GlialReconstitution": {"Roach": 1.33},
    "EvolveMuscularAugments": {"Hydralisk": 1.25},
    "AnabolicSynthesis": {"Ultralisk": 1.15},
    "overlordspeed": {"Overlord": 2.91, "OverlordTransport": 2.91, "Overseer": 1.8},
    "Charge": {"Zealot": 1.4},
    "GraviticDrive": {"WarpPrism": 1.3},
    "ObserverGraviticBooster": {"Observer": 1.5},
    "VoidRaySpeedUpgrade": {"VoidRay": 1.2},
    "BansheeSpeed": {"Banshee": 1.36},
}
"""The factor by which each upgrade speeds up each form."""

BODY = np.dtype(
    [(name, np.float64) for name in ("sight", "speed", "radius", "range", "on_creep", "extent")]
    + [("traits", np.int64)]
)
"""`speed` is in cells per loop, and `on_creep` is a factor on it.

A body counts as a square that reaches `extent` from its middle, and is seen if any part of that
is. For a building, the square runs through the centres of its outermost cells.
"""


def _read_table() -> dict[str, tuple[float, ...]]:
    bodies: dict[str, tuple[float, ...]] = {}
    for row in _TABLE.strip().splitlines():
        names, figures, traits = (part.split() for part in row.split("|"))
        sight, speed, radius, reach = map(float, figures)
        bits = np.bitwise_or.reduce([0, *(_TRAITS[trait] for trait in traits)])
        extent = (int(2 * radius) - 1) / 2 if bits & BUILDING else radius
        for name in names:
            creep = _ON_CREEP.get(name, 1)
            hits = HITS_GROUND if reach and name not in _HITS_ONLY_AIR.split() else 0
            hits |= HITS_AIR if reach and name not in _HITS_ONLY_GROUND.split() else 0
            hits |= SPLASHES if name in _SPLASHING.split() else 0
            bodies[name] = (sight, speed / _SPEED_LOOPS, radius, reach, creep, extent, bits | hits)
    return bodies


_BODIES = _read_table()
FORMS = {name: code for code, name in enumerate(_BODIES)}
BODIES = np.array(list(_BODIES.values()), BODY)
"""A BODY for each code in FORMS."""
NOTHING = FORMS["Nothing"]
"""The form of what adds no sight of its own: larvae, eggs, interceptors, markers, scenery."""


@lru_cache(maxsize=256)
def bodies_in(base_build: int) -> NDArray[np.void]:
    """BODIES with the sight and speed of one version. Callers share the array."""
    bodies = BODIES.copy()
    for first_build, patch in _PATCHES.items():
        if base_build < first_build:
            break
        for column, changes in patch.items():
            for names, value in changes.items():
                forms = [FORMS[name] for name in names.split()]
                bodies[column][forms] = value / _SPEED_LOOPS if column == "speed" else value
    return bodies


def revelation_loops(base_build: int) -> int:
    latest = max(build for build in _REVELATION_SECONDS if build <= max(base_build, 0))
    return to_loop(_REVELATION_SECONDS[latest])


@lru_cache(maxsize=4096)
def form_of(unit_name: str) -> int:
    """A tracker name's code in FORMS. A form with no row of its own takes its piece's."""
    return FORMS.get(unit_name) or FORMS.get(piece_of(unit_name) or "", NOTHING)
