"""Steps and questions in the words that players use."""

import re

from fogline.discovery.openings.tree import Question
from fogline.features.steps import ANYTHING, Step
from fogline.rules.clock import clock
from fogline.rules.pieces import label_of

_SHORT = {
    "RoboticsFacility": "Robo",
    "RoboticsBay": "Robo Bay",
    "TwilightCouncil": "Twilight",
    "CyberneticsCore": "Core",
    "PhotonCannon": "cannons",
    "ShieldBattery": "Battery",
    "WarpPrism": "Prism",
    "WarpGateResearch": "Warp Gate",
    "SpawningPool": "Pool",
    "EvolutionChamber": "Evo",
    "SpineCrawler": "Spine",
    "SporeCrawler": "Spore",
    "NydusNetwork": "Nydus",
    "zerglingmovementspeed": "Speedling",
    "SiegeTank": "Tank",
    "WidowMine": "Mine",
    "MissileTurret": "Turret",
    "EngineeringBay": "Ebay",
    "OrbitalCommand": "Orbital",
    "BarracksTechLab": "Tech Lab",
    "BarracksReactor": "Reactor",
    "FactoryReactor": "Reactor",
    "Assimilator": "gas",
    "Refinery": "gas",
    "Extractor": "gas",
}
_ORDINALS = {2: "2nd", 3: "3rd"}


def short_word(piece: str) -> str:
    """For names, where `Robo` is enough."""
    return _SHORT.get(piece) or re.sub(r"^\+(\d)", r"level \1", label_of(piece))


def step_words(step: Step) -> str:
    """`Stargate`, `2nd Gateway`, `8 × Marine` or `proxy Barracks`."""
    label = label_of(step.piece)
    if step.proxy:
        return "proxy building" if step.piece == ANYTHING else f"proxy {label}"
    if step.nth == 1:
        return label
    if step.role in ("army", "worker"):
        return f"{step.nth} × {label}"
    return f"{_ORDINALS.get(step.nth, f'{step.nth}th')} {label}"


def answer_words(step: Step, question: Question, answer: bool) -> str:
    when = "" if question.before is None else f" before {clock(question.before)}"
    return f"{'' if answer else 'no '}{step_words(step)}{when}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
