"""The pieces of the three races: their names, what they need and cost, and how long they take.

The figures are those of the newest version. `rules.patches` has those of earlier ones.
"""

import re
from dataclasses import dataclass
from typing import Literal

from fogline.rules.clock import LOOPS_PER_NORMAL_SECOND, LOOPS_PER_SECOND

Kind = Literal["unit", "building", "upgrade"]

_MORPHS_FROM = {
    "WarpGate": "Gateway",
    "Archon": "HighTemplar",
    "OrbitalCommand": "CommandCenter",
    "PlanetaryFortress": "CommandCenter",
    "Lair": "Hatchery",
    "Hive": "Lair",
    "GreaterSpire": "Spire",
    "Baneling": "Zergling",
    "Ravager": "Roach",
    "Overseer": "Overlord",
    "OverlordTransport": "Overlord",
    "LurkerMP": "Hydralisk",
    "BroodLord": "Corruptor",
}


@dataclass(frozen=True)
class Piece:
    name: str
    """The tracker's spelling."""
    label: str
    """What players call it."""
    race: str
    kind: Kind
    role: str
    """worker, supply, army, base, gas, production, addon, tech, defence or upgrade."""
    loops: int
    """The time to build, train or research it, without boosts."""
    minerals: int
    gas: int
    """What its order costs, apart from the piece or the Drone that turns into it."""
    supply: float
    """What one takes up once it exists."""
    needs: tuple[str, ...]
    """Pieces that must have been finished first, the one that makes it leading."""

    @property
    def seconds(self) -> int:
        """`loops` on the clock that players see."""
        return round(self.loops / LOOPS_PER_SECOND)

    @property
    def morphs_from(self) -> str | None:
        """The piece that turns into it. An Archon is made of any two templar."""
        return _MORPHS_FROM.get(self.name)

    @property
    def added_supply(self) -> float:
        """What its order adds to the player's supply."""
        return self.supply - self._inherited("supply")

    @property
    def value(self) -> int:
        """The minerals and gas that are lost with it, those of what turned into it included."""
        return self.minerals + self.gas + int(self._inherited("value"))

    def _inherited(self, amount: Literal["supply", "value"]) -> float:
        if self.morphs_from is None:
            return 0
        sources = 2 if self.name == "Archon" else 1
        return sources * float(getattr(PIECES[self.morphs_from], amount))

    @property
    def morphed(self) -> bool:
        """Whether it is a building that another turns into, and so appears only when finished."""
        return self.kind == "building" and self.morphs_from is not None


# Each row is: name | label, if it is more than the name with spaces | time | minerals, gas and
# supply | needs. A # stands for the levels 1 to 3, with slashes between their times and costs.
# Times are in seconds at Normal speed, as in the game's own data: 1.4 times what players see.
_CATALOGUE = {
    ("Protoss", "base"): "Nexus||100|400 0|",
    ("Protoss", "gas"): "Assimilator||30|75 0|",
    ("Protoss", "supply"): "Pylon||25|100 0|",
    ("Protoss", "worker"): "Probe||17|50 0 1|Nexus",
    ("Protoss", "production"): """
        Gateway||65|150 0|Pylon
        WarpGate||10|0 0|Gateway WarpGateResearch
        RoboticsFacility||65|150 100|CyberneticsCore
        Stargate||60|150 150|CyberneticsCore""",
    ("Protoss", "tech"): """
        Forge||45|150 0|Pylon
        CyberneticsCore||50|150 0|Gateway
        TwilightCouncil||50|150 100|CyberneticsCore
        RoboticsBay||65|150 150|RoboticsFacility
        FleetBeacon||60|300 200|Stargate
        TemplarArchive|Templar Archives|50|150 200|TwilightCouncil
        DarkShrine||100|150 150|TwilightCouncil""",
    ("Protoss", "defence"): """
        PhotonCannon||40|150 0|Forge
        ShieldBattery||40|100 0|CyberneticsCore""",
    ("Protoss", "army"): """
        Zealot||38|100 0 2|Gateway
        Stalker||38|125 50 2|Gateway CyberneticsCore
        Sentry||32|50 100 2|Gateway CyberneticsCore
        Adept||46|100 25 2|Gateway CyberneticsCore
        HighTemplar||56|50 150 2|Gateway TemplarArchive
        DarkTemplar||56|125 125 2|Gateway DarkShrine
        Archon||12|0 0 4|TwilightCouncil
        Observer||25|25 75 1|RoboticsFacility
        WarpPrism||50|250 0 2|RoboticsFacility
        Immortal||55|250 100 4|RoboticsFacility
        Colossus||76|300 200 6|RoboticsFacility RoboticsBay
        Disruptor||50|150 150 4|RoboticsFacility RoboticsBay
        Phoenix||35|150 100 2|Stargate
        Oracle||52|150 150 3|Stargate
        VoidRay||60|250 150 4|Stargate
        Tempest||60|250 175 4|Stargate FleetBeacon
        Carrier||90|350 250 6|Stargate FleetBeacon
        MothershipCore||30|100 100 2|Nexus CyberneticsCore
        Mothership||125|400 400 8|Nexus FleetBeacon""",
    ("Protoss", "upgrade"): """
        WarpGateResearch|Warp Gate research|140|50 50|CyberneticsCore
        Charge||140|100 100|TwilightCouncil
        BlinkTech|Blink|170|150 150|TwilightCouncil
        AdeptPiercingAttack|Glaives|140|100 100|TwilightCouncil
        AdeptShieldUpgrade|Adept shields|80|100 100|TwilightCouncil
        PsiStormTech|Psionic Storm|110|200 200|TemplarArchive
        DarkTemplarBlinkUpgrade|Shadow Stride|140|100 100|DarkShrine
        ExtendedThermalLance||140|150 150|RoboticsBay
        GraviticDrive||80|100 100|RoboticsBay
        ObserverGraviticBooster|Gravitic Boosters|80|100 100|RoboticsBay
        PhoenixRangeUpgrade|Anion Pulse-Crystals|90|150 150|FleetBeacon
        CarrierLaunchSpeedUpgrade|Graviton Catapult|80|150 150|FleetBeacon
        VoidRaySpeedUpgrade|Flux Vanes|80|100 100|FleetBeacon
        TempestGroundAttackUpgrade|Tectonic Destabilizers|140|150 150|FleetBeacon
        haltech|Hallucination|80|100 100|CyberneticsCore
        ProtossGroundWeaponsLevel#|+# ground weapons|170/202.5/235|100 100/150 150/200 200|Forge
        ProtossGroundArmorsLevel#|+# ground armor|170/202.5/235|100 100/150 150/200 200|Forge
        ProtossShieldsLevel#|+# shields|170/202.5/235|150 150/200 200/250 250|Forge
        ProtossAirWeaponsLevel#|+# air weapons|180/215/250|100 100/175 175/250 250|CyberneticsCore
        ProtossAirArmorsLevel#|+# air armor|180/215/250|100 100/175 175/250 250|CyberneticsCore""",
    ("Terran", "base"): """
        CommandCenter||100|400 0|
        OrbitalCommand||35|150 0|CommandCenter Barracks
        PlanetaryFortress||50|150 150|CommandCenter EngineeringBay""",
    ("Terran", "gas"): "Refinery||30|75 0|",
    ("Terran", "supply"): "SupplyDepot||30|100 0|",
    ("Terran", "worker"): "SCV||17|50 0 1|CommandCenter",
    ("Terran", "production"): """
        Barracks||65|150 0|SupplyDepot
        Factory||60|150 100|Barracks
        Starport||50|150 100|Factory""",
    ("Terran", "addon"): """
        BarracksTechLab||25|50 25|Barracks
        BarracksReactor||50|50 50|Barracks
        FactoryTechLab||25|50 25|Factory
        FactoryReactor||50|50 50|Factory
        StarportTechLab||25|50 25|Starport
        StarportReactor||50|50 50|Starport""",
    ("Terran", "tech"): """
        EngineeringBay||35|125 0|
        GhostAcademy||40|150 50|Barracks
        Armory||65|150 50|Factory
        FusionCore||65|150 150|Starport""",
    ("Terran", "defence"): """
        Bunker||40|100 0|Barracks
        MissileTurret||25|100 0|EngineeringBay
        SensorTower||25|100 50|EngineeringBay""",
    ("Terran", "army"): """
        Marine||25|50 0 1|Barracks
        Reaper||48|50 50 1|Barracks
        Marauder||30|100 25 2|Barracks BarracksTechLab
        Ghost||40|150 125 3|Barracks BarracksTechLab GhostAcademy
        Hellion||30|100 0 2|Factory
        HellionTank|Hellbat|30|100 0 2|Factory Armory
        WidowMine||30|75 25 2|Factory
        Cyclone||45|150 100 3|Factory
        SiegeTank||45|150 125 3|Factory FactoryTechLab
        Thor||60|300 200 6|Factory FactoryTechLab Armory
        VikingFighter|Viking|42|150 75 2|Starport
        Medivac||42|100 100 2|Starport
        Liberator||60|150 125 3|Starport
        Raven||48|100 150 2|Starport StarportTechLab
        Banshee||60|150 100 3|Starport StarportTechLab
        Battlecruiser||90|400 300 6|Starport StarportTechLab FusionCore""",
    ("Terran", "upgrade"): """
        Stimpack|Stim|140|100 100|BarracksTechLab
        ShieldWall|Combat Shield|110|100 100|BarracksTechLab
        PunisherGrenades|Concussive Shells|60|50 50|BarracksTechLab
        ReaperSpeed|Nitro Packs|100|50 50|BarracksTechLab
        PersonalCloaking|Ghost Cloak|120|150 150|GhostAcademy
        GhostMoebiusReactor|Moebius Reactor|80|100 100|GhostAcademy
        EnhancedShockwaves||110|150 150|GhostAcademy
        HighCapacityBarrels|Blue Flame|110|100 100|FactoryTechLab
        DrillClaws|Drilling Claws|110|75 75|FactoryTechLab
        SmartServos||110|100 100|FactoryTechLab
        TransformationServos||110|150 150|FactoryTechLab
        SiegeTech||80|100 100|FactoryTechLab
        StrikeCannons||110|150 150|FactoryTechLab
        CycloneLockOnDamageUpgrade|Mag-Field Accelerator|140|100 100|FactoryTechLab
        CycloneLockOnRangeUpgrade|Cyclone range|110|150 150|FactoryTechLab
        CycloneAirUpgrade|Cyclone anti-air|110|150 150|FactoryTechLab
        CycloneRapidFireLaunchers|Rapid Fire Launchers|110|75 75|FactoryTechLab
        HurricaneThrusters|Hurricane Engines|140|100 100|FactoryTechLab
        BansheeCloak||110|100 100|StarportTechLab
        BansheeSpeed|Hyperflight Rotors|110|125 125|StarportTechLab
        RavenCorvidReactor|Corvid Reactor|110|150 150|StarportTechLab
        RavenDamageUpgrade|Explosive Shrapnel Shells|110|150 150|StarportTechLab
        RavenRecalibratedExplosives|Recalibrated Explosives|110|150 150|StarportTechLab
        RavenEnhancedMunitions|Enhanced Munitions|110|150 150|StarportTechLab
        InterferenceMatrix||80|50 50|StarportTechLab
        DurableMaterials||110|150 150|StarportTechLab
        HunterSeeker|Seeker Missile|110|150 150|StarportTechLab
        LiberatorMorph|Defender Mode|110|150 150|StarportTechLab
        MedivacCaduceusReactor|Caduceus Reactor|70|100 100|Starport
        MedivacIncreaseSpeedBoost|Rapid Reignition|80|100 100|Starport
        MedivacRapidDeployment|Rapid Deployment|120|150 150|Starport
        LiberatorAGRangeUpgrade|Advanced Ballistics|110|150 150|FusionCore
        BattlecruiserEnableSpecializations|Yamato Cannon|140|150 150|FusionCore
        BattlecruiserBehemothReactor|Behemoth Reactor|80|150 150|FusionCore
        HiSecAutoTracking|Hi-Sec Auto Tracking|80|100 100|EngineeringBay
        TerranBuildingArmor|Neosteel Armor|140|150 150|EngineeringBay
        NeosteelFrame||110|100 100|EngineeringBay
        TerranInfantryWeaponsLevel#|+# infantry weapons|160/190/220|100 100/150 150/200 200|EngineeringBay
        TerranInfantryArmorsLevel#|+# infantry armor|160/190/220|100 100/150 150/200 200|EngineeringBay
        TerranVehicleWeaponsLevel#|+# vehicle weapons|160/190/220|100 100/175 175/250 250|Armory
        TerranShipWeaponsLevel#|+# ship weapons|160/190/220|100 100/175 175/250 250|Armory
        TerranVehicleArmorsLevel#|+# vehicle plating|160/190/220|100 100/175 175/250 250|Armory
        TerranShipArmorsLevel#|+# ship plating|160/190/220|100 100/175 175/250 250|Armory
        TerranVehicleAndShipWeaponsLevel#|+# vehicle and ship weapons|160/190/220|100 100/175 175/250 250|Armory
        TerranVehicleAndShipArmorsLevel#|+# vehicle and ship plating|160/190/220|100 100/175 175/250 250|Armory""",  # noqa: E501
    ("Zerg", "base"): "Hatchery||100|275 0|",
    ("Zerg", "gas"): "Extractor||30|25 0|",
    ("Zerg", "worker"): "Drone||17|50 0 1|Hatchery",
    ("Zerg", "tech"): """
        SpawningPool||65|200 0|
        EvolutionChamber||35|75 0|
        RoachWarren||55|150 0|SpawningPool
        BanelingNest||60|100 50|SpawningPool
        Lair||80|150 100|Hatchery SpawningPool
        HydraliskDen||40|100 100|Lair
        LurkerDenMP|Lurker Den|80|100 150|HydraliskDen
        InfestationPit||50|100 100|Lair
        Spire||92.4|150 150|Lair
        NydusNetwork||50|150 150|Lair
        NydusCanal|Nydus Worm|20|75 75|NydusNetwork
        Hive||100|200 150|Lair InfestationPit
        UltraliskCavern||65|150 200|Hive
        GreaterSpire||100|100 150|Spire Hive""",
    ("Zerg", "defence"): """
        SpineCrawler||50|100 0|SpawningPool
        SporeCrawler||30|75 0|SpawningPool""",
    ("Zerg", "overlord"): "Overlord||25|100 0|Hatchery",
    ("Zerg", "army"): """
        Queen||50|175 0 2|Hatchery SpawningPool
        Zergling||24|25 0 0.5|SpawningPool
        Baneling||20|25 25 0.5|Zergling BanelingNest
        Roach||27|75 25 2|RoachWarren
        Ravager||17|25 75 3|Roach
        Overseer||17|50 50|Overlord Lair
        OverlordTransport|Dropperlord|17|25 25|Overlord
        Hydralisk||33|100 50 2|HydraliskDen
        LurkerMP|Lurker|25|50 100 3|Hydralisk LurkerDenMP
        Infestor||50|100 150 2|InfestationPit
        SwarmHostMP|Swarm Host|40|100 75 3|InfestationPit
        Mutalisk||33|100 100 2|Spire
        Corruptor||40|150 100 2|Spire
        BroodLord||34|150 150 4|Corruptor GreaterSpire
        Viper||40|100 200 3|Hive
        Ultralisk||55|275 200 6|UltraliskCavern""",
    ("Zerg", "upgrade"): """
        zerglingmovementspeed|Zergling speed|110|100 100|SpawningPool
        zerglingattackspeed|Adrenal Glands|130|200 200|SpawningPool Hive
        overlordspeed|Overlord speed|60|100 100|Hatchery
        overlordtransport|Ventral Sacs|130|200 200|Lair
        Burrow||100|100 100|Hatchery
        CentrificalHooks|Baneling speed|100|100 100|BanelingNest Lair
        GlialReconstitution|Roach speed|110|100 100|RoachWarren Lair
        TunnelingClaws||110|100 100|RoachWarren Lair
        EvolveGroovedSpines|Grooved Spines|70|75 75|HydraliskDen
        hydraliskspeed|Hydralisk range|100|150 150|HydraliskDen
        EvolveMuscularAugments|Muscular Augments|90|100 100|HydraliskDen
        HydraliskSpeedUpgrade|Hydralisk speed|100|150 150|HydraliskDen
        Frenzy|Nanomuscular Swell|90|100 100|HydraliskDen
        DiggingClaws|Adaptive Talons|80|100 100|LurkerDenMP
        LurkerRange|Seismic Spines|80|150 150|LurkerDenMP
        InfestorEnergyUpgrade|Pathogen Glands|80|150 150|InfestationPit
        NeuralParasite||110|150 150|InfestationPit
        MicrobialShroud||110|150 150|InfestationPit
        LocustLifetimeIncrease|Enduring Locusts|120|200 200|InfestationPit
        FlyingLocusts||120|200 200|InfestationPit
        ChitinousPlating||110|150 150|UltraliskCavern
        AnabolicSynthesis||60|150 150|UltraliskCavern
        ZergMeleeWeaponsLevel#|+# melee attacks|160/190/220|100 100/150 150/200 200|EvolutionChamber
        ZergMissileWeaponsLevel#|+# missile attacks|160/190/220|100 100/150 150/200 200|EvolutionChamber
        ZergGroundArmorsLevel#|+# carapace|160/190/220|150 150/200 200/250 250|EvolutionChamber
        ZergFlyerWeaponsLevel#|+# flyer attacks|160/190/220|100 100/175 175/250 250|Spire
        ZergFlyerArmorsLevel#|+# flyer carapace|160/190/220|100 100/175 175/250 250|Spire""",  # noqa: E501
}
_KINDS: dict[str, Kind] = {
    "worker": "unit",
    "overlord": "unit",
    "army": "unit",
    "upgrade": "upgrade",
}


def _read_catalogue() -> dict[str, Piece]:
    pieces = {}
    for (race, role), rows in _CATALOGUE.items():
        for row in rows.strip().splitlines():
            for level in range(3 if "#" in row else 1):
                name, label, times, costs, needs = (
                    row.strip().replace("#", str(level + 1)).split("|")
                )
                minerals, gas, *supply = costs.split("/")[level].split()
                pieces[name] = Piece(
                    name=name,
                    label=label or re.sub("(?<=[a-z])(?=[A-Z])", " ", name),
                    race=race,
                    kind=_KINDS.get(role, "building"),
                    role="supply" if role == "overlord" else role,
                    loops=round(float(times.split("/")[level]) * LOOPS_PER_NORMAL_SECOND),
                    minerals=int(minerals),
                    gas=int(gas),
                    supply=float(supply[0]) if supply else 0,
                    needs=tuple(needs.split()),
                )
    return pieces


PIECES = _read_catalogue()
PIECE_CODES = {name: code for code, name in enumerate(PIECES)}
"""Numbers for use in arrays. They are never stored."""


HALLUCINATED = frozenset(
    {
        *("Probe", "Zealot", "Stalker", "Adept", "HighTemplar", "Archon", "Immortal", "Colossus"),
        *("Disruptor", "WarpPrism", "Phoenix", "Oracle", "VoidRay"),
    }
)
"""What a Sentry can conjure."""


def label_of(piece: str) -> str:
    """The players' word for a piece. Pieces of other games keep their names."""
    return PIECES[piece].label if piece in PIECES else piece
