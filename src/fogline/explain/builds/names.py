"""The names of pieces in written builds: the game's own, and the short ones that players type."""

import re
from functools import cache

from fogline.rules.forms import piece_of
from fogline.rules.pieces import PIECES, label_of
from fogline.rules.races import TOWN_HALLS, WORKERS

# The names in the game, which Spawning Tool uses, where players' labels differ from them.
_GAME_NAMES = {
    "WarpGateResearch": "Warp Gate",
    "AdeptPiercingAttack": "Resonating Glaives",
    "Stimpack": "Stimpack",
    "PersonalCloaking": "Personal Cloaking",
    "HighCapacityBarrels": "Infernal Pre-Igniter",
    "BansheeCloak": "Cloaking Field",
    "BattlecruiserEnableSpecializations": "Weapon Refit",
    "zerglingmovementspeed": "Metabolic Boost",
    "overlordspeed": "Pneumatized Carapace",
    "CentrificalHooks": "Centrifugal Hooks",
    "GlialReconstitution": "Glial Reconstitution",
}
_LEVELLED = re.compile(r"(?P<name>.+)Level(?P<level>\d)")
_WORD_START = re.compile("(?<=[a-z])(?=[A-Z])")

_NICKNAMES = {
    "Gateway": "gate",
    "CyberneticsCore": "core, cyber, cyber core, cybernetics",
    "TwilightCouncil": "twilight",
    "RoboticsFacility": "robo, robotics",
    "RoboticsBay": "robo bay",
    "Stargate": "sg",
    "DarkShrine": "dt shrine",
    "PhotonCannon": "cannon",
    "ShieldBattery": "battery, batteries",
    "WarpGateResearch": "wg, warp gate tech",
    "WarpPrism": "prism",
    "Observer": "obs",
    "DarkTemplar": "dt",
    "HighTemplar": "ht",
    "VoidRay": "void",
    "Sentry": "sentries",
    "Colossus": "colossi",
    "PsiStormTech": "storm, psi storm",
    "ExtendedThermalLance": "thermal lance, colossus range",
    "SupplyDepot": "depot",
    "Barracks": "rax",
    "Factory": "fact, factories",
    "Starport": "port",
    "CommandCenter": "cc, command centre",
    "OrbitalCommand": "orbital, oc",
    "PlanetaryFortress": "planetary, pf",
    "EngineeringBay": "ebay, engi bay",
    "Armory": "armoury",
    "MissileTurret": "turret",
    "BarracksReactor": "reactor, rax reactor",
    "BarracksTechLab": "tech lab, rax tech lab",
    "SiegeTank": "tank",
    "WidowMine": "mine",
    "HellionTank": "battle hellion",
    "Battlecruiser": "bc",
    "ShieldWall": "combat shields",
    "PunisherGrenades": "concussive",
    "BansheeCloak": "cloak",
    "Hatchery": "hatch, hatcheries",
    "SpawningPool": "pool",
    "EvolutionChamber": "evo, evo chamber",
    "RoachWarren": "warren",
    "BanelingNest": "bane nest",
    "HydraliskDen": "hydra den",
    "NydusNetwork": "nydus",
    "SpineCrawler": "spine",
    "SporeCrawler": "spore",
    "Overlord": "ovi, ovie, ol",
    "Zergling": "ling",
    "Baneling": "bane",
    "Hydralisk": "hydra",
    "Mutalisk": "muta",
    "Ultralisk": "ultra",
    "zerglingmovementspeed": "ling speed, speed",
    "CentrificalHooks": "bane speed",
}
_GAS = {"Protoss": "Assimilator", "Terran": "Refinery", "Zerg": "Extractor"}
_OF_ANY_RACE = {
    **dict.fromkeys(("gas", "geyser"), _GAS),
    **dict.fromkeys(("base", "expand", "expansion", "natural", "third", "fourth"), TOWN_HALLS),
    "worker": WORKERS,
}
_ADD_ON = re.compile(r"(reactor|techlab)(?:on)?(barracks|rax|factory|starport)")


def game_name(piece: str) -> str:
    """As Spawning Tool writes it, such as `Metabolic Boost` or `Zerg Melee Weapons Level 1`."""
    if piece in PIECES and (parts := _LEVELLED.fullmatch(piece)):
        words = _WORD_START.sub(" ", parts["name"]).replace("Armors", "Armor")
        return f"{words} Level {parts['level']}"
    return _GAME_NAMES.get(piece) or label_of(piece)


def pieces_called(words: str) -> dict[str, str]:
    """The piece that `words` mean to each race that has one: `gas` gives three, `rax` one."""
    exact = words if words in PIECES else piece_of(words)  # As tools that read replays spell it.
    if exact and exact != "WarpGate":
        return {PIECES[exact].race: exact}
    key = _ADD_ON.sub(r"\2\1", _key(words))
    spellings = (key, key.removesuffix("s"), key.removesuffix("es"))
    return next((_meanings()[word] for word in spellings if word in _meanings()), {})


@cache
def _meanings() -> dict[str, dict[str, str]]:
    meanings = dict(_OF_ANY_RACE)
    for name, piece in PIECES.items():
        if name == "WarpGate":  # In a build order, these words mean the research.
            continue
        nicknames = _NICKNAMES[name].split(", ") if name in _NICKNAMES else []
        shortened = piece.label.removesuffix(" attacks")  # As in `+1 melee`.
        for spelling in (piece.label, shortened, game_name(name), *nicknames):
            meanings.setdefault(_key(spelling), {})[piece.race] = name
    for name, piece in PIECES.items():
        meanings.setdefault(_key(name), {piece.race: name})
    return meanings


def _key(words: str) -> str:
    return re.sub(r"[\W_]", "", words.casefold()).replace("armour", "armor")
