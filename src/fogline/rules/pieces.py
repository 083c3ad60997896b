"""The pieces of the three races: their names, what they need and cost, and how long they take."""

import re
from dataclasses import dataclass
from typing import Literal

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
    seconds: int
    """The time to build, train or research it, without boosts, in version 5."""
    minerals: int
    gas: int
    """What its order costs, apart from the piece or the Drone that turns into it."""
    supply: float
    """What one takes up once it exists."""
    needs: tuple[str, ...]
    """Pieces that must have been finished first, the one that makes it leading."""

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


# Each row is: name | label, if it is more than the name with spaces | seconds | minerals, gas and
# supply | needs. A # stands for the levels 1 to 3, with slashes between their times and costs.
_CATALOGUE = {
    ("Protoss", "base"): "Nexus||71|400 0|",
    ("Protoss", "gas"): "Assimilator||21|75 0|",
    ("Protoss", "supply"): "Pylon||18|100 0|",
    ("Protoss", "worker"): "Probe||12|50 0 1|Nexus",
    ("Protoss", "production"): """
        Gateway||46|150 0|Pylon
        WarpGate||7|0 0|Gateway WarpGateResearch
        RoboticsFacility||46|150 100|CyberneticsCore
        Stargate||43|150 150|CyberneticsCore""",
    ("Protoss", "tech"): """
        Forge||32|150 0|Pylon
        CyberneticsCore||36|150 0|Gateway
        TwilightCouncil||36|150 100|CyberneticsCore
        RoboticsBay||46|150 150|RoboticsFacility
        FleetBeacon||43|300 200|Stargate
        TemplarArchive|Templar Archives|36|150 200|TwilightCouncil
        DarkShrine||71|150 150|TwilightCouncil""",
    ("Protoss", "defence"): """
        PhotonCannon||29|150 0|Forge
        ShieldBattery||29|100 0|CyberneticsCore""",
    ("Protoss", "army"): """
        Zealot||27|100 0 2|Gateway
        Stalker||30|125 50 2|Gateway CyberneticsCore
        Sentry||23|50 100 2|Gateway CyberneticsCore
        Adept||30|100 25 2|Gateway CyberneticsCore
        HighTemplar||39|50 150 2|Gateway TemplarArchive
        DarkTemplar||39|125 125 2|Gateway DarkShrine
        Archon||9|0 0 4|TwilightCouncil
        Observer||21|25 75 1|RoboticsFacility
        WarpPrism||36|250 0 2|RoboticsFacility
        Immortal||39|275 100 4|RoboticsFacility
        Colossus||54|300 200 6|RoboticsFacility RoboticsBay
        Disruptor||36|150 150 3|RoboticsFacility RoboticsBay
        Phoenix||25|150 100 2|Stargate
        Oracle||37|150 150 3|Stargate
        VoidRay||43|250 150 4|Stargate
        Tempest||43|250 175 5|Stargate FleetBeacon
        Carrier||64|350 250 6|Stargate FleetBeacon
        MothershipCore||21|100 100 2|Nexus CyberneticsCore
        Mothership||114|400 400 8|Nexus FleetBeacon""",
    ("Protoss", "upgrade"): """
        WarpGateResearch|Warp Gate research|100|50 50|CyberneticsCore
        Charge||100|100 100|TwilightCouncil
        BlinkTech|Blink|121|150 150|TwilightCouncil
        AdeptPiercingAttack|Glaives|100|100 100|TwilightCouncil
        AdeptShieldUpgrade|Adept shields|100|100 100|TwilightCouncil
        PsiStormTech|Psionic Storm|79|200 200|TemplarArchive
        DarkTemplarBlinkUpgrade|Shadow Stride|100|100 100|DarkShrine
        ExtendedThermalLance||100|150 150|RoboticsBay
        GraviticDrive||57|100 100|RoboticsBay
        ObserverGraviticBooster|Gravitic Boosters|57|100 100|RoboticsBay
        PhoenixRangeUpgrade|Anion Pulse-Crystals|64|150 150|FleetBeacon
        CarrierLaunchSpeedUpgrade|Graviton Catapult|57|150 150|FleetBeacon
        VoidRaySpeedUpgrade|Flux Vanes|57|100 100|FleetBeacon
        TempestGroundAttackUpgrade|Tectonic Destabilizers|100|150 150|FleetBeacon
        haltech|Hallucination|57|100 100|CyberneticsCore
        ProtossGroundWeaponsLevel#|+# ground weapons|121/145/168|100 100/150 150/200 200|Forge
        ProtossGroundArmorsLevel#|+# ground armor|121/145/168|100 100/150 150/200 200|Forge
        ProtossShieldsLevel#|+# shields|121/145/168|150 150/225 225/300 300|Forge
        ProtossAirWeaponsLevel#|+# air weapons|129/154/179|100 100/175 175/250 250|CyberneticsCore
        ProtossAirArmorsLevel#|+# air armor|129/154/179|150 150/225 225/300 300|CyberneticsCore""",
    ("Terran", "base"): """
        CommandCenter||71|400 0|
        OrbitalCommand||25|150 0|CommandCenter Barracks
        PlanetaryFortress||36|150 150|CommandCenter EngineeringBay""",
    ("Terran", "gas"): "Refinery||21|75 0|",
    ("Terran", "supply"): "SupplyDepot||21|100 0|",
    ("Terran", "worker"): "SCV||12|50 0 1|CommandCenter",
    ("Terran", "production"): """
        Barracks||46|150 0|SupplyDepot
        Factory||43|150 100|Barracks
        Starport||36|150 100|Factory""",
    ("Terran", "addon"): """
        BarracksTechLab||18|50 25|Barracks
        BarracksReactor||36|50 50|Barracks
        FactoryTechLab||18|50 25|Factory
        FactoryReactor||36|50 50|Factory
        StarportTechLab||18|50 25|Starport
        StarportReactor||36|50 50|Starport""",
    ("Terran", "tech"): """
        EngineeringBay||25|125 0|
        GhostAcademy||29|150 50|Barracks
        Armory||46|150 100|Factory
        FusionCore||46|150 150|Starport""",
    ("Terran", "defence"): """
        Bunker||29|100 0|Barracks
        MissileTurret||18|100 0|EngineeringBay
        SensorTower||18|125 100|EngineeringBay""",
    ("Terran", "army"): """
        Marine||18|50 0 1|Barracks
        Reaper||32|50 50 1|Barracks
        Marauder||21|100 25 2|Barracks BarracksTechLab
        Ghost||29|150 125 2|Barracks BarracksTechLab GhostAcademy
        Hellion||21|100 0 2|Factory
        HellionTank|Hellbat|21|100 0 2|Factory Armory
        WidowMine||21|75 25 2|Factory
        Cyclone||32|150 100 3|Factory
        SiegeTank||32|150 125 3|Factory FactoryTechLab
        Thor||43|300 200 6|Factory FactoryTechLab Armory
        VikingFighter|Viking|30|150 75 2|Starport
        Medivac||30|100 100 2|Starport
        Liberator||43|150 125 3|Starport
        Raven||34|100 150 2|Starport StarportTechLab
        Banshee||43|150 100 3|Starport StarportTechLab
        Battlecruiser||64|400 300 6|Starport StarportTechLab FusionCore""",
    ("Terran", "upgrade"): """
        Stimpack|Stim|100|100 100|BarracksTechLab
        ShieldWall|Combat Shield|79|100 100|BarracksTechLab
        PunisherGrenades|Concussive Shells|43|50 50|BarracksTechLab
        ReaperSpeed|Nitro Packs|71|50 50|BarracksTechLab
        PersonalCloaking|Ghost Cloak|86|150 150|GhostAcademy
        GhostMoebiusReactor|Moebius Reactor|57|100 100|GhostAcademy
        EnhancedShockwaves||79|150 150|GhostAcademy
        HighCapacityBarrels|Blue Flame|79|100 100|FactoryTechLab
        DrillClaws|Drilling Claws|79|75 75|FactoryTechLab
        SmartServos||79|100 100|FactoryTechLab
        TransformationServos||79|150 150|FactoryTechLab
        SiegeTech||57|100 100|FactoryTechLab
        StrikeCannons||79|150 150|FactoryTechLab
        CycloneLockOnDamageUpgrade|Mag-Field Accelerator|100|100 100|FactoryTechLab
        CycloneLockOnRangeUpgrade|Cyclone range|79|150 150|FactoryTechLab
        CycloneAirUpgrade|Cyclone anti-air|79|150 150|FactoryTechLab
        CycloneRapidFireLaunchers|Rapid Fire Launchers|79|75 75|FactoryTechLab
        HurricaneThrusters|Hurricane Engines|100|100 100|FactoryTechLab
        BansheeCloak||79|100 100|StarportTechLab
        BansheeSpeed|Hyperflight Rotors|100|125 125|StarportTechLab
        RavenCorvidReactor|Corvid Reactor|79|150 150|StarportTechLab
        RavenDamageUpgrade|Explosive Shrapnel Shells|79|150 150|StarportTechLab
        RavenRecalibratedExplosives|Recalibrated Explosives|79|150 150|StarportTechLab
        RavenEnhancedMunitions|Enhanced Munitions|79|150 150|StarportTechLab
        InterferenceMatrix||57|50 50|StarportTechLab
        DurableMaterials||79|150 150|StarportTechLab
        HunterSeeker|Seeker Missile|79|150 150|StarportTechLab
        LiberatorMorph|Defender Mode|79|150 150|StarportTechLab
        MedivacCaduceusReactor|Caduceus Reactor|50|100 100|Starport
        MedivacIncreaseSpeedBoost|Rapid Reignition|57|100 100|Starport
        MedivacRapidDeployment|Rapid Deployment|86|150 150|Starport
        LiberatorAGRangeUpgrade|Advanced Ballistics|79|150 150|FusionCore
        BattlecruiserEnableSpecializations|Yamato Cannon|100|150 150|FusionCore
        BattlecruiserBehemothReactor|Behemoth Reactor|57|150 150|FusionCore
        HiSecAutoTracking|Hi-Sec Auto Tracking|57|100 100|EngineeringBay
        TerranBuildingArmor|Neosteel Armor|100|150 150|EngineeringBay
        NeosteelFrame||79|100 100|EngineeringBay
        TerranInfantryWeaponsLevel#|+# infantry weapons|114/136/157|100 100/175 175/250 250|EngineeringBay
        TerranInfantryArmorsLevel#|+# infantry armor|114/136/157|100 100/175 175/250 250|EngineeringBay
        TerranVehicleWeaponsLevel#|+# vehicle weapons|114/136/157|100 100/175 175/250 250|Armory
        TerranShipWeaponsLevel#|+# ship weapons|114/136/157|100 100/175 175/250 250|Armory
        TerranVehicleArmorsLevel#|+# vehicle plating|114/136/157|100 100/175 175/250 250|Armory
        TerranShipArmorsLevel#|+# ship plating|114/136/157|100 100/175 175/250 250|Armory
        TerranVehicleAndShipWeaponsLevel#|+# vehicle and ship weapons|114/136/157|100 100/175 175/250 250|Armory
        TerranVehicleAndShipArmorsLevel#|+# vehicle and ship plating|114/136/157|100 100/175 175/250 250|Armory""",  # noqa: E501
    ("Zerg", "base"): "Hatchery||71|300 0|",
    ("Zerg", "gas"): "Extractor||21|25 0|",
    ("Zerg", "worker"): "Drone||12|50 0 1|Hatchery",
    ("Zerg", "tech"): """
        SpawningPool||46|200 0|
        EvolutionChamber||25|75 0|
        RoachWarren||39|150 0|SpawningPool
        BanelingNest||43|100 50|SpawningPool
        Lair||57|150 100|Hatchery SpawningPool
        HydraliskDen||29|100 100|Lair
        LurkerDenMP|Lurker Den|57|100 150|HydraliskDen
        InfestationPit||36|100 100|Lair
        Spire||71|200 200|Lair
        NydusNetwork||36|150 150|Lair
        NydusCanal|Nydus Worm|14|75 75|NydusNetwork
        Hive||71|200 150|Lair InfestationPit
        UltraliskCavern||46|150 200|Hive
        GreaterSpire||71|100 150|Spire Hive""",
    ("Zerg", "defence"): """
        SpineCrawler||36|100 0|SpawningPool
        SporeCrawler||21|75 0|SpawningPool""",
    ("Zerg", "overlord"): "Overlord||18|100 0|Hatchery",
    ("Zerg", "army"): """
        Queen||36|150 0 2|Hatchery SpawningPool
        Zergling||17|25 0 0.5|SpawningPool
        Baneling||14|25 25 0.5|Zergling BanelingNest
        Roach||19|75 25 2|RoachWarren
        Ravager||12|25 75 3|Roach
        Overseer||12|50 50|Overlord Lair
        OverlordTransport|Dropperlord|12|25 25|Overlord
        Hydralisk||24|100 50 2|HydraliskDen
        LurkerMP|Lurker|18|50 100 3|Hydralisk LurkerDenMP
        Infestor||36|100 150 2|InfestationPit
        SwarmHostMP|Swarm Host|29|100 75 3|InfestationPit
        Mutalisk||24|100 100 2|Spire
        Corruptor||29|150 100 2|Spire
        BroodLord||24|150 150 4|Corruptor GreaterSpire
        Viper||29|100 200 3|Hive
        Ultralisk||39|300 200 6|UltraliskCavern""",
    ("Zerg", "upgrade"): """
        zerglingmovementspeed|Zergling speed|79|100 100|SpawningPool
        zerglingattackspeed|Adrenal Glands|93|200 200|SpawningPool Hive
        overlordspeed|Overlord speed|43|100 100|Hatchery
        overlordtransport|Ventral Sacs|93|200 200|Lair
        Burrow||71|100 100|Hatchery
        CentrificalHooks|Baneling speed|71|150 150|BanelingNest Lair
        GlialReconstitution|Roach speed|79|100 100|RoachWarren Lair
        TunnelingClaws||79|100 100|RoachWarren Lair
        EvolveGroovedSpines|Grooved Spines|50|100 100|HydraliskDen
        hydraliskspeed|Hydralisk range|57|150 150|HydraliskDen
        EvolveMuscularAugments|Muscular Augments|64|100 100|HydraliskDen
        HydraliskSpeedUpgrade|Hydralisk speed|71|150 150|HydraliskDen
        Frenzy|Nanomuscular Swell|64|100 100|HydraliskDen
        DiggingClaws|Adaptive Talons|57|150 150|LurkerDenMP
        LurkerRange|Seismic Spines|57|150 150|LurkerDenMP
        InfestorEnergyUpgrade|Pathogen Glands|57|150 150|InfestationPit
        NeuralParasite||79|150 150|InfestationPit
        MicrobialShroud||79|150 150|InfestationPit
        LocustLifetimeIncrease|Enduring Locusts|86|200 200|InfestationPit
        FlyingLocusts||114|200 200|InfestationPit
        ChitinousPlating||79|150 150|UltraliskCavern
        AnabolicSynthesis||43|150 150|UltraliskCavern
        ZergMeleeWeaponsLevel#|+# melee attacks|114/136/157|100 100/150 150/200 200|EvolutionChamber
        ZergMissileWeaponsLevel#|+# missile attacks|114/136/157|100 100/150 150/200 200|EvolutionChamber
        ZergGroundArmorsLevel#|+# carapace|114/136/157|150 150/225 225/300 300|EvolutionChamber
        ZergFlyerWeaponsLevel#|+# flyer attacks|114/136/157|100 100/175 175/250 250|Spire
        ZergFlyerArmorsLevel#|+# flyer carapace|114/136/157|150 150/225 225/300 300|Spire""",  # noqa: E501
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
                    seconds=int(times.split("/")[level]),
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
