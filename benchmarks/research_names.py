"""Which research each of sc2reader's ability names orders, in the tracker's spelling."""

from fogline.rules.pieces import PIECES

_SINGLE = {
    "ResearchWarpGate": "WarpGateResearch",
    "ResearchBlink": "BlinkTech",
    "ResearchPsiStorm": "PsiStormTech",
    "ResearchGraviticBoosters": "ObserverGraviticBooster",
    "ResearchAnionPulseCrystals": "PhoenixRangeUpgrade",
    "ResearchGravitonCatapult": "CarrierLaunchSpeedUpgrade",
    "ResearchFluxVanes": "VoidRaySpeedUpgrade",
    "ResearchCombatShield": "ShieldWall",
    "ResearchConcussiveShells": "PunisherGrenades",
    "ResearchInfernalPreIgniter": "HighCapacityBarrels",
    "ResearchDrillingClaws": "DrillClaws",
    "ResearchCloakingField": "BansheeCloak",
    "ResearchCorvidReactor": "RavenCorvidReactor",
    "ResearchWeaponRefit": "BattlecruiserEnableSpecializations",
    "UpgradeStructureArmor": "TerranBuildingArmor",
    "UpgradesShields3": "ProtossShieldsLevel3",
    "EvolveMetabolicBoost": "zerglingmovementspeed",
    "EvolveAdrenalGlands": "zerglingattackspeed",
    "EvolvePneumatizedCarapace": "overlordspeed",
    "EvolveCentrifugalHooks": "CentrificalHooks",
    "EvolvePathogenGlands": "InfestorEnergyUpgrade",
    "EvolveGroovedSpines": "EvolveGroovedSpines",
    "EvolveMuscularAugments": "EvolveMuscularAugments",
}
_LEVELLED = {
    "UpgradeGroundWeapons": "ProtossGroundWeapons",
    "UpgradeGroundArmor": "ProtossGroundArmors",
    "UpgradeShields": "ProtossShields",
    "UpgradeAirWeapons": "ProtossAirWeapons",
    "UpgradeAirArmor": "ProtossAirArmors",
    "UpgradeTerranInfantryWeapons": "TerranInfantryWeapons",
    "UpgradeTerranInfantryArmor": "TerranInfantryArmors",
    "UpgradeVehicleWeapons": "TerranVehicleWeapons",
    "UpgradeShipWeapons": "TerranShipWeapons",
    "VehicleAndShipPlating": "TerranVehicleAndShipArmors",
    "EvolveMeleeAttacks": "ZergMeleeWeapons",
    "EvolveMissileAttacks": "ZergMissileWeapons",
    "EvolveGroundCarapace": "ZergGroundArmors",
    "EvolveFlyerAttacks": "ZergFlyerWeapons",
    "EvolveFlyerCarapace": "ZergFlyerArmors",
}

RESEARCH_OF_COMMAND = (
    {
        verb + name: name
        for name, piece in PIECES.items()
        if piece.kind == "upgrade"
        for verb in ("Research", "Evolve")
    }
    | {
        f"{command}{level}": f"{upgrade}Level{level}"
        for command, upgrade in _LEVELLED.items()
        for level in "123"
    }
    | _SINGLE
)
