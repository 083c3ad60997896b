"""The pieces of the three races: what they are called, what they need and how long they take."""

import re
from dataclasses import dataclass
from typing import Literal

Kind = Literal["unit", "building", "upgrade"]

_MORPHED_BUILDINGS = (
    "WarpGate",
    "OrbitalCommand",
    "PlanetaryFortress",
    "Lair",
    "Hive",
    "GreaterSpire",
)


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
    seconds: int
    """The time to build, train or research it, without boosts, in version 5."""
    needs: tuple[str, ...]
    """Pieces that must have been finished first, the one that makes it leading."""

    @property
    def morphed(self) -> bool:
        """Whether it is a building that another turns into, and so appears only when finished."""
        return self.name in _MORPHED_BUILDINGS


# Each row is: name | label, if it is more than the name with spaces | seconds | needs.
_CATALOGUE = {
    ("Protoss", "base"): "Nexus||71|",
    ("Protoss", "gas"): "Assimilator||21|",
    ("Protoss", "supply"): "Pylon||18|",
    ("Protoss", "worker"): "Probe||12|Nexus",
    ("Protoss", "production"): """
        Gateway||46|Pylon
        WarpGate||7|Gateway WarpGateResearch
        RoboticsFacility||46|CyberneticsCore
        Stargate||43|CyberneticsCore""",
    ("Protoss", "tech"): """
        Forge||32|Pylon
        CyberneticsCore||36|Gateway
        TwilightCouncil||36|CyberneticsCore
        RoboticsBay||46|RoboticsFacility
        FleetBeacon||43|Stargate
        TemplarArchive|Templar Archives|36|TwilightCouncil
        DarkShrine||71|TwilightCouncil""",
    ("Protoss", "defence"): """
        PhotonCannon||29|Forge
        ShieldBattery||29|CyberneticsCore""",
    ("Protoss", "army"): """
        Zealot||27|Gateway
        Stalker||30|Gateway CyberneticsCore
        Sentry||23|Gateway CyberneticsCore
        Adept||30|Gateway CyberneticsCore
        HighTemplar||39|Gateway TemplarArchive
        DarkTemplar||39|Gateway DarkShrine
        Archon||9|TwilightCouncil
        Observer||21|RoboticsFacility
        WarpPrism||36|RoboticsFacility
        Immortal||39|RoboticsFacility
        Colossus||54|RoboticsFacility RoboticsBay
        Disruptor||36|RoboticsFacility RoboticsBay
        Phoenix||25|Stargate
        Oracle||37|Stargate
        VoidRay||43|Stargate
        Tempest||43|Stargate FleetBeacon
        Carrier||64|Stargate FleetBeacon
        MothershipCore||21|Nexus CyberneticsCore
        Mothership||114|Nexus FleetBeacon""",
    ("Protoss", "upgrade"): """
        WarpGateResearch|Warp Gate research|100|CyberneticsCore
        Charge||100|TwilightCouncil
        BlinkTech|Blink|121|TwilightCouncil
        AdeptPiercingAttack|Glaives|100|TwilightCouncil
        AdeptShieldUpgrade|Adept shields|100|TwilightCouncil
        PsiStormTech|Psionic Storm|79|TemplarArchive
        DarkTemplarBlinkUpgrade|Shadow Stride|100|DarkShrine
        ExtendedThermalLance||100|RoboticsBay
        GraviticDrive||57|RoboticsBay
        ObserverGraviticBooster|Gravitic Boosters|57|RoboticsBay
        PhoenixRangeUpgrade|Anion Pulse-Crystals|64|FleetBeacon
        CarrierLaunchSpeedUpgrade|Graviton Catapult|57|FleetBeacon
        VoidRaySpeedUpgrade|Flux Vanes|57|FleetBeacon
        TempestGroundAttackUpgrade|Tectonic Destabilizers|100|FleetBeacon
        haltech|Hallucination|57|CyberneticsCore
        ProtossGroundWeaponsLevel#|+# ground weapons|129|Forge
        ProtossGroundArmorsLevel#|+# ground armor|129|Forge
        ProtossShieldsLevel#|+# shields|129|Forge
        ProtossAirWeaponsLevel#|+# air weapons|129|CyberneticsCore
        ProtossAirArmorsLevel#|+# air armor|129|CyberneticsCore""",
    ("Terran", "base"): """
        CommandCenter||71|
        OrbitalCommand||25|CommandCenter Barracks
        PlanetaryFortress||36|CommandCenter EngineeringBay""",
    ("Terran", "gas"): "Refinery||21|",
    ("Terran", "supply"): "SupplyDepot||21|",
    ("Terran", "worker"): "SCV||12|CommandCenter",
    ("Terran", "production"): """
        Barracks||46|SupplyDepot
        Factory||43|Barracks
        Starport||36|Factory""",
    ("Terran", "addon"): """
        BarracksTechLab||18|Barracks
        BarracksReactor||36|Barracks
        FactoryTechLab||18|Factory
        FactoryReactor||36|Factory
        StarportTechLab||18|Starport
        StarportReactor||36|Starport""",
    ("Terran", "tech"): """
        EngineeringBay||25|
        GhostAcademy||29|Barracks
        Armory||46|Factory
        FusionCore||46|Starport""",
    ("Terran", "defence"): """
        Bunker||29|Barracks
        MissileTurret||18|EngineeringBay
        SensorTower||18|EngineeringBay""",
    ("Terran", "army"): """
        Marine||18|Barracks
        Reaper||32|Barracks
        Marauder||21|Barracks BarracksTechLab
        Ghost||29|Barracks BarracksTechLab GhostAcademy
        Hellion||21|Factory
        HellionTank|Hellbat|21|Factory Armory
        WidowMine||21|Factory
        Cyclone||32|Factory
        SiegeTank||32|Factory FactoryTechLab
        Thor||43|Factory FactoryTechLab Armory
        VikingFighter|Viking|30|Starport
        Medivac||30|Starport
        Liberator||43|Starport
        Raven||34|Starport StarportTechLab
        Banshee||43|Starport StarportTechLab
        Battlecruiser||64|Starport StarportTechLab FusionCore""",
    ("Terran", "upgrade"): """
        Stimpack|Stim|100|BarracksTechLab
        ShieldWall|Combat Shield|79|BarracksTechLab
        PunisherGrenades|Concussive Shells|43|BarracksTechLab
        ReaperSpeed|Nitro Packs|71|BarracksTechLab
        PersonalCloaking|Ghost Cloak|86|GhostAcademy
        GhostMoebiusReactor|Moebius Reactor|57|GhostAcademy
        EnhancedShockwaves||79|GhostAcademy
        HighCapacityBarrels|Blue Flame|79|FactoryTechLab
        DrillClaws|Drilling Claws|79|FactoryTechLab
        SmartServos||79|FactoryTechLab
        TransformationServos||79|FactoryTechLab
        SiegeTech||57|FactoryTechLab
        StrikeCannons||79|FactoryTechLab
        CycloneLockOnDamageUpgrade|Mag-Field Accelerator|100|FactoryTechLab
        CycloneLockOnRangeUpgrade|Cyclone range|79|FactoryTechLab
        CycloneAirUpgrade|Cyclone anti-air|79|FactoryTechLab
        CycloneRapidFireLaunchers|Rapid Fire Launchers|79|FactoryTechLab
        HurricaneThrusters|Hurricane Engines|100|FactoryTechLab
        BansheeCloak||79|StarportTechLab
        BansheeSpeed|Hyperflight Rotors|100|StarportTechLab
        RavenCorvidReactor|Corvid Reactor|79|StarportTechLab
        RavenDamageUpgrade|Explosive Shrapnel Shells|79|StarportTechLab
        RavenRecalibratedExplosives|Recalibrated Explosives|79|StarportTechLab
        RavenEnhancedMunitions|Enhanced Munitions|79|StarportTechLab
        InterferenceMatrix||57|StarportTechLab
        DurableMaterials||79|StarportTechLab
        HunterSeeker|Seeker Missile|79|StarportTechLab
        LiberatorMorph|Defender Mode|79|StarportTechLab
        MedivacCaduceusReactor|Caduceus Reactor|50|Starport
        MedivacIncreaseSpeedBoost|Rapid Reignition|57|Starport
        MedivacRapidDeployment|Rapid Deployment|86|Starport
        LiberatorAGRangeUpgrade|Advanced Ballistics|79|FusionCore
        BattlecruiserEnableSpecializations|Yamato Cannon|100|FusionCore
        BattlecruiserBehemothReactor|Behemoth Reactor|57|FusionCore
        HiSecAutoTracking|Hi-Sec Auto Tracking|57|EngineeringBay
        TerranBuildingArmor|Neosteel Armor|100|EngineeringBay
        NeosteelFrame||79|EngineeringBay
        TerranInfantryWeaponsLevel#|+# infantry weapons|114|EngineeringBay
        TerranInfantryArmorsLevel#|+# infantry armor|114|EngineeringBay
        TerranVehicleWeaponsLevel#|+# vehicle weapons|114|Armory
        TerranShipWeaponsLevel#|+# ship weapons|114|Armory
        TerranVehicleArmorsLevel#|+# vehicle plating|114|Armory
        TerranShipArmorsLevel#|+# ship plating|114|Armory
        TerranVehicleAndShipWeaponsLevel#|+# vehicle and ship weapons|114|Armory
        TerranVehicleAndShipArmorsLevel#|+# vehicle and ship plating|114|Armory""",
    ("Zerg", "base"): "Hatchery||71|",
    ("Zerg", "gas"): "Extractor||21|",
    ("Zerg", "worker"): "Drone||12|Hatchery",
    ("Zerg", "tech"): """
        SpawningPool||46|
        EvolutionChamber||25|
        RoachWarren||39|SpawningPool
        BanelingNest||43|SpawningPool
        Lair||57|Hatchery SpawningPool
        HydraliskDen||29|Lair
        LurkerDenMP|Lurker Den|57|HydraliskDen
        InfestationPit||36|Lair
        Spire||71|Lair
        NydusNetwork||36|Lair
        NydusCanal|Nydus Worm|14|NydusNetwork
        Hive||71|Lair InfestationPit
        UltraliskCavern||46|Hive
        GreaterSpire||71|Spire Hive""",
    ("Zerg", "defence"): """
        SpineCrawler||36|SpawningPool
        SporeCrawler||21|SpawningPool""",
    ("Zerg", "overlord"): "Overlord||18|Hatchery",
    ("Zerg", "army"): """
        Queen||36|Hatchery SpawningPool
        Zergling||17|SpawningPool
        Baneling||14|Zergling BanelingNest
        Roach||19|RoachWarren
        Ravager||12|Roach
        Overseer||12|Overlord Lair
        OverlordTransport|Dropperlord|12|Overlord
        Hydralisk||24|HydraliskDen
        LurkerMP|Lurker|18|Hydralisk LurkerDenMP
        Infestor||36|InfestationPit
        SwarmHostMP|Swarm Host|29|InfestationPit
        Mutalisk||24|Spire
        Corruptor||29|Spire
        BroodLord||24|Corruptor GreaterSpire
        Viper||29|Hive
        Ultralisk||39|UltraliskCavern""",
    ("Zerg", "upgrade"): """
        zerglingmovementspeed|Zergling speed|79|SpawningPool
        zerglingattackspeed|Adrenal Glands|93|SpawningPool Hive
        overlordspeed|Overlord speed|43|Hatchery
        overlordtransport|Ventral Sacs|93|Lair
        Burrow||71|Hatchery
        CentrificalHooks|Baneling speed|71|BanelingNest Lair
        GlialReconstitution|Roach speed|79|RoachWarren Lair
        TunnelingClaws||79|RoachWarren Lair
        EvolveGroovedSpines|Grooved Spines|50|HydraliskDen
        hydraliskspeed|Hydralisk range|57|HydraliskDen
        EvolveMuscularAugments|Muscular Augments|64|HydraliskDen
        HydraliskSpeedUpgrade|Hydralisk speed|71|HydraliskDen
        Frenzy|Nanomuscular Swell|64|HydraliskDen
        DiggingClaws|Adaptive Talons|57|LurkerDenMP
        LurkerRange|Seismic Spines|57|LurkerDenMP
        InfestorEnergyUpgrade|Pathogen Glands|57|InfestationPit
        NeuralParasite||79|InfestationPit
        MicrobialShroud||79|InfestationPit
        LocustLifetimeIncrease|Enduring Locusts|86|InfestationPit
        FlyingLocusts||114|InfestationPit
        ChitinousPlating||79|UltraliskCavern
        AnabolicSynthesis||43|UltraliskCavern
        ZergMeleeWeaponsLevel#|+# melee attacks|114|EvolutionChamber
        ZergMissileWeaponsLevel#|+# missile attacks|114|EvolutionChamber
        ZergGroundArmorsLevel#|+# carapace|114|EvolutionChamber
        ZergFlyerWeaponsLevel#|+# flyer attacks|114|Spire
        ZergFlyerArmorsLevel#|+# flyer carapace|114|Spire""",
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
            for level in "123" if "#" in row else "1":
                name, label, seconds, needs = row.strip().replace("#", level).split("|")
                pieces[name] = Piece(
                    name=name,
                    label=label or re.sub("(?<=[a-z])(?=[A-Z])", " ", name),
                    race=race,
                    kind=_KINDS.get(role, "building"),
                    role="supply" if role == "overlord" else role,
                    seconds=int(seconds),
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
