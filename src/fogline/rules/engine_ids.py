"""The numbers by which the game engine's observations name things, in the tracker's spelling.

They are the game's stable ids, as BurnySc2/python-sc2 lists them. Only the ids of the newest
research are not stable: they differ from version to version.
"""

from fogline.rules.pieces import PIECES


def _by_id(entries: str) -> dict[int, str]:
    return {int(number): name for number, name in (entry.split(":") for entry in entries.split())}


UNIT_NAMES = _by_id("""
    4:Colossus 5:TechLab 6:Reactor 7:InfestorTerran 8:BanelingCocoon 9:Baneling 10:Mothership
    11:PointDefenseDrone 12:Changeling 13:ChangelingZealot 14:ChangelingMarineShield
    15:ChangelingMarine 16:ChangelingZerglingWings 17:ChangelingZergling 18:CommandCenter
    19:SupplyDepot 20:Refinery 21:Barracks 22:EngineeringBay 23:MissileTurret 24:Bunker
    25:SensorTower 26:GhostAcademy 27:Factory 28:Starport 29:Armory 30:FusionCore 31:AutoTurret
    32:SiegeTankSieged 33:SiegeTank 34:VikingAssault 35:VikingFighter 36:CommandCenterFlying
    37:BarracksTechLab 38:BarracksReactor 39:FactoryTechLab 40:FactoryReactor 41:StarportTechLab
    42:StarportReactor 43:FactoryFlying 44:StarportFlying 45:SCV 46:BarracksFlying
    47:SupplyDepotLowered 48:Marine 49:Reaper 50:Ghost 51:Marauder 52:Thor 53:Hellion 54:Medivac
    55:Banshee 56:Raven 57:Battlecruiser 58:Nuke 59:Nexus 60:Pylon 61:Assimilator 62:Gateway
    63:Forge 64:FleetBeacon 65:TwilightCouncil 66:PhotonCannon 67:Stargate 68:TemplarArchive
    69:DarkShrine 70:RoboticsBay 71:RoboticsFacility 72:CyberneticsCore 73:Zealot 74:Stalker
    75:HighTemplar 76:DarkTemplar 77:Sentry 78:Phoenix 79:Carrier 80:VoidRay 81:WarpPrism
    82:Observer 83:Immortal 84:Probe 85:Interceptor 86:Hatchery 87:CreepTumor 88:Extractor
    89:SpawningPool 90:EvolutionChamber 91:HydraliskDen 92:Spire 93:UltraliskCavern
    94:InfestationPit 95:NydusNetwork 96:BanelingNest 97:RoachWarren 98:SpineCrawler 99:SporeCrawler
    100:Lair 101:Hive 102:GreaterSpire 103:Egg 104:Drone 105:Zergling 106:Overlord 107:Hydralisk
    108:Mutalisk 109:Ultralisk 110:Roach 111:Infestor 112:Corruptor 113:BroodLordCocoon
    114:BroodLord 115:BanelingBurrowed 116:DroneBurrowed 117:HydraliskBurrowed 118:RoachBurrowed
    119:ZerglingBurrowed 120:InfestorTerranBurrowed 125:QueenBurrowed 126:Queen 127:InfestorBurrowed
    128:OverlordCocoon 129:Overseer 130:PlanetaryFortress 131:UltraliskBurrowed 132:OrbitalCommand
    133:WarpGate 134:OrbitalCommandFlying 135:ForceField 136:WarpPrismPhasing 137:CreepTumorBurrowed
    138:CreepTumorQueen 139:SpineCrawlerUprooted 140:SporeCrawlerUprooted 141:Archon 142:NydusCanal
    143:BroodlingEscort 144:GhostAlternate 145:GhostNova 150:InfestedTerransEgg 151:Larva 268:MULE
    289:Broodling 311:Adept 484:HellionTank 488:MothershipCore 489:LocustMP 493:SwarmHostBurrowedMP
    494:SwarmHostMP 495:Oracle 496:Tempest 498:WidowMine 499:Viper 500:WidowMineBurrowed
    501:LurkerMPEgg 502:LurkerMP 503:LurkerMPBurrowed 504:LurkerDenMP 607:InvisibleTargetDummy
    687:RavagerCocoon 688:Ravager 689:Liberator 690:RavagerBurrowed 691:ThorAP 692:Cyclone
    693:LocustMPFlying 694:Disruptor 732:OracleStasisTrap 733:DisruptorPhased 734:LiberatorAG
    799:LocustMPPrecursor 800:ReleaseInterceptorsBeacon 801:AdeptPhaseShift 824:ParasiticBombDummy
    830:KD8Charge 892:TransportOverlordCocoon 893:OverlordTransport 894:PylonOvercharged
    1910:ShieldBattery 1911:ObserverSiegeMode 1912:OverseerSiegeMode 1913:RavenRepairDrone
    1942:ParasiticBombRelayDummy 1943:RefineryRich 1994:AssimilatorRich 1995:ExtractorRich
""")
"""Pieces in all their forms, and what else a player may own."""

UPGRADE_NAMES = _by_id("""
    1:CarrierLaunchSpeedUpgrade 2:GlialReconstitution 3:TunnelingClaws 4:ChitinousPlating
    5:HiSecAutoTracking 6:TerranBuildingArmor 7:TerranInfantryWeaponsLevel1
    8:TerranInfantryWeaponsLevel2 9:TerranInfantryWeaponsLevel3 10:NeosteelFrame
    11:TerranInfantryArmorsLevel1 12:TerranInfantryArmorsLevel2 13:TerranInfantryArmorsLevel3
    14:ReaperSpeed 15:Stimpack 16:ShieldWall 17:PunisherGrenades 18:SiegeTech 19:HighCapacityBarrels
    20:BansheeCloak 21:MedivacCaduceusReactor 22:RavenCorvidReactor 23:HunterSeeker
    24:DurableMaterials 25:PersonalCloaking 26:GhostMoebiusReactor 27:TerranVehicleArmorsLevel1
    28:TerranVehicleArmorsLevel2 29:TerranVehicleArmorsLevel3 30:TerranVehicleWeaponsLevel1
    31:TerranVehicleWeaponsLevel2 32:TerranVehicleWeaponsLevel3 33:TerranShipArmorsLevel1
    34:TerranShipArmorsLevel2 35:TerranShipArmorsLevel3 36:TerranShipWeaponsLevel1
    37:TerranShipWeaponsLevel2 38:TerranShipWeaponsLevel3 39:ProtossGroundWeaponsLevel1
    40:ProtossGroundWeaponsLevel2 41:ProtossGroundWeaponsLevel3 42:ProtossGroundArmorsLevel1
    43:ProtossGroundArmorsLevel2 44:ProtossGroundArmorsLevel3 45:ProtossShieldsLevel1
    46:ProtossShieldsLevel2 47:ProtossShieldsLevel3 48:ObserverGraviticBooster 49:GraviticDrive
    50:ExtendedThermalLance 52:PsiStormTech 53:ZergMeleeWeaponsLevel1 54:ZergMeleeWeaponsLevel2
    55:ZergMeleeWeaponsLevel3 56:ZergGroundArmorsLevel1 57:ZergGroundArmorsLevel2
    58:ZergGroundArmorsLevel3 59:ZergMissileWeaponsLevel1 60:ZergMissileWeaponsLevel2
    61:ZergMissileWeaponsLevel3 62:overlordspeed 63:overlordtransport 64:Burrow
    65:zerglingattackspeed 66:zerglingmovementspeed 67:hydraliskspeed 68:ZergFlyerWeaponsLevel1
    69:ZergFlyerWeaponsLevel2 70:ZergFlyerWeaponsLevel3 71:ZergFlyerArmorsLevel1
    72:ZergFlyerArmorsLevel2 73:ZergFlyerArmorsLevel3 74:InfestorEnergyUpgrade 75:CentrificalHooks
    76:BattlecruiserEnableSpecializations 77:BattlecruiserBehemothReactor 78:ProtossAirWeaponsLevel1
    79:ProtossAirWeaponsLevel2 80:ProtossAirWeaponsLevel3 81:ProtossAirArmorsLevel1
    82:ProtossAirArmorsLevel2 83:ProtossAirArmorsLevel3 84:WarpGateResearch 85:haltech 86:Charge
    87:BlinkTech 88:AnabolicSynthesis 94:HydraliskSpeedUpgrade 97:StrikeCannons
    98:TransformationServos 99:PhoenixRangeUpgrade 101:NeuralParasite 102:LocustLifetimeIncrease
    113:TerranVehicleAndShipWeaponsLevel1 114:TerranVehicleAndShipWeaponsLevel2
    115:TerranVehicleAndShipWeaponsLevel3 116:TerranVehicleAndShipArmorsLevel1
    117:TerranVehicleAndShipArmorsLevel2 118:TerranVehicleAndShipArmorsLevel3 119:FlyingLocusts
    122:DrillClaws 123:CycloneLockOnRangeUpgrade 124:CycloneAirUpgrade 125:LiberatorMorph
    126:AdeptShieldUpgrade 127:LurkerRange 130:AdeptPiercingAttack 134:EvolveGroovedSpines
    135:EvolveMuscularAugments 136:BansheeSpeed 137:MedivacRapidDeployment
    138:RavenRecalibratedExplosives 139:MedivacIncreaseSpeedBoost 140:LiberatorAGRangeUpgrade
    141:DarkTemplarBlinkUpgrade 143:RavenDamageUpgrade 144:CycloneLockOnDamageUpgrade
    288:VoidRaySpeedUpgrade 289:SmartServos 291:CycloneRapidFireLaunchers 292:RavenEnhancedMunitions
    293:DiggingClaws
""")
"""The research whose ids every version shares."""

_FIRST_UNSTABLE_ID = 296
# Up to 5.0.10 each race had one research with such an id, so the race tells which it is.
_FIRST_BUILD_WITH_SEVERAL = 89634
_ONLY_LATE_RESEARCH = {
    "Protoss": "TempestGroundAttackUpgrade",
    "Terran": "EnhancedShockwaves",
    "Zerg": "MicrobialShroud",
}
_FIRST_BUILD_OF_LATEST_IDS = 93272
LATEST_UPGRADE_NAMES = _by_id("""
    296:HurricaneThrusters 297:TempestGroundAttackUpgrade 298:Frenzy 299:MicrobialShroud
    300:InterferenceMatrix 305:EnhancedShockwaves
""")


def upgrade_name(number: int, race: str, build: int) -> str | None:
    """The research that a player of `race` has under this id, or None if that is not known."""
    if number < _FIRST_UNSTABLE_ID:
        return UPGRADE_NAMES.get(number)
    if build < _FIRST_BUILD_WITH_SEVERAL:
        return _ONLY_LATE_RESEARCH[race]
    name = LATEST_UPGRADE_NAMES.get(number) if build >= _FIRST_BUILD_OF_LATEST_IDS else None
    return name if name and PIECES[name].race == race else None
