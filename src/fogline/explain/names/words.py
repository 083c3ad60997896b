"""Pieces, steps and conditions in the short words that players use."""

import re

from fogline.features.conditions import Condition, Question
from fogline.features.steps import Step
from fogline.rules.clock import clock
from fogline.rules.pieces import PIECES, label_of
from fogline.rules.races import TOWN_HALLS

_SHORT = {
    "RoboticsFacility": "Robo",
    "RoboticsBay": "Robo Bay",
    "TwilightCouncil": "Twilight",
    "CyberneticsCore": "Core",
    "PhotonCannon": "cannons",
    "CycloneLockOnDamageUpgrade": "Mag-Field",
    "ShieldBattery": "Battery",
    "WarpPrism": "Prism",
    "ExtendedThermalLance": "Colossus range",
    "GraviticDrive": "Prism speed",
    "SiegeTank": "Tank",
    "WidowMine": "Mine",
    "EngineeringBay": "Ebay",
    "BansheeCloak": "cloaked Banshees",
    "BattlecruiserEnableSpecializations": "Yamato",
    "SpawningPool": "Pool",
    "EvolutionChamber": "Evo",
    "SpineCrawler": "Spine",
    "NydusNetwork": "Nydus",
    "NydusCanal": "Nydus",
    "zerglingmovementspeed": "ling speed",
    "EvolveMuscularAugments": "Hydralisk speed",
    "EvolveGroovedSpines": "Hydralisk range",
    "Assimilator": "gas",
    "Refinery": "gas",
    "Extractor": "gas",
}
# Players speak of these upgrades by the army that they are for.
_PLAYED_AS = {
    "Stimpack": "bio",
    "ShieldWall": "bio",
    "PunisherGrenades": "Marauders",
    "HighCapacityBarrels": "Blue Flame Hellions",
    "CycloneLockOnDamageUpgrade": "Mag-Field Cyclones",
    "EvolveMuscularAugments": "speed Hydralisks",
}
_BASES = {2: "expand", 3: "third base", 4: "fourth base"}
_ORDINALS = {2: "second", 3: "third", 4: "fourth"}
_COMMON_WORDS = (
    "Fast|Early|Cloaked|Expand|Proxy|Double|Three|Two|One|Ling|Cannon|Mass|Bio|Mech|Skytoss|Gas"
    "|Battle"
)


def short_word(piece: str) -> str:
    return _SHORT.get(piece) or label_of(piece)


def played_as(step: Step) -> str:
    """The word for what a step is for: `bio` for Stim, and `Factory` for its Tech Lab."""
    if step.role == "addon":
        return short_word(PIECES[step.piece].needs[0])
    return _PLAYED_AS.get(step.piece) or short_word(step.piece)


def plural(word: str) -> str:
    if word.endswith(("s", "x", "Templar")):
        return word.replace("Colossus", "Colossi")
    if word.endswith("ry"):
        return f"{word[:-1]}ies"
    return f"{word}es" if word.endswith("ch") else f"{word}s"


def is_town_hall(step: Step) -> bool:
    return step.piece in TOWN_HALLS.values() and step.role == "base" and not step.proxy


def step_words(step: Step) -> str:
    """`Robo`, `double Stargate`, `third base`, `8 Roaches` or `proxy Barracks`."""
    word = short_word(step.piece)
    if step.proxy and step.piece == "PhotonCannon":
        return "cannon rush"
    if step.proxy:
        return f"proxy {word}"
    if step.nth == 1 or step.role == "supply":
        return word
    if is_town_hall(step) and step.nth in _BASES:
        return _BASES[step.nth]
    if step.role == "gas" and step.nth in _ORDINALS:
        return f"{_ORDINALS[step.nth]} gas"
    is_double = step.nth == 2 and step.role not in ("army", "worker")
    return f"double {word}" if is_double else f"{step.nth} {plural(word)}"


def is_choice(question: Question, horizon_seconds: float) -> bool:
    """Whether it asks if a step came before its rivals, as opposed to a base or some workers."""
    return question.by == horizon_seconds and any(other.nth == 1 for other in question.before)


def exact_words(condition: Condition, horizon_seconds: float) -> str:
    """For telling namesakes apart: `Lair by 4:00`, `no Prism` or `Oracle first`."""
    question = condition.question
    words = step_words(question.steps[0])
    if is_choice(question, horizon_seconds):
        return f"{words} first" if condition.answer else f"not {words} first"
    if question.before:
        return (
            f"{words} {'before' if condition.answer else 'after'} {step_words(question.before[0])}"
        )
    if question.by != horizon_seconds and not question.steps[0].proxy:
        words += f" by {clock(question.by or 0)}"
    return words if condition.answer else f"no {words}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def lowered(name: str) -> str:
    """For the middle of a phrase. Pieces keep their capitals."""
    return re.sub(rf"^({_COMMON_WORDS})\b", lambda word: word[0].lower(), name)
