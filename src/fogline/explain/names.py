"""A name for each opening, made from what its players build."""

from collections.abc import Iterator

import polars as pl

from fogline.discovery.openings.tree import OpeningTree, Path
from fogline.explain.build_orders import TYPICAL
from fogline.explain.wording import answer_words, capitalised, short_word
from fogline.features.steps import ANYTHING, Step
from fogline.rules.pieces import PIECES

_MOST_WORDS = 3
_MARK_SHARE, _MARK_LEAD = 0.65, 0.25
_NAMING_ROLES = {"production": 1.0, "tech": 1.0, "army": 0.9, "upgrade": 0.9, "defence": 0.6}
_ECONOMY = {1: "one-base", 2: "expand", 3: "three-base"}
# These follow from other steps, or say less than the units that they make.
_UNTELLING = ("WarpGate", "WarpGateResearch", "Queen")


def opening_names(tree: OpeningTree, steps: pl.DataFrame) -> list[str]:
    """Distinct names such as `Stargate Oracle expand`. `steps` is a STEP_TABLE."""
    paths = tree.paths()
    names = [
        capitalised(" ".join(_name_parts(tree, path, steps.filter(opening=opening))))
        for opening, path in enumerate(paths)
    ]
    while namesakes := _namesakes(names):
        # Two paths part at some question, and the answers to it tell the namesakes apart.
        fork = next(
            depth
            for depth, turns in enumerate(zip(*(paths[k] for k in namesakes), strict=False))
            if len(set(turns)) > 1
        )
        for opening in namesakes:
            question, answer = paths[opening][fork]
            names[opening] += f", {answer_words(tree.space.steps[question.step], question, answer)}"
    return names


def _namesakes(names: list[str]) -> list[int]:
    """Some openings whose names have the same words, in whatever order."""
    words = [sorted(name.lower().split()) for name in names]
    groups = ([place for place, other in enumerate(words) if other == own] for own in words)
    return next((group for group in groups if len(group) > 1), [])


def family_names(tree: OpeningTree) -> list[str]:
    """An opening belongs to the family of the first question that it answers with a yes.

    The one that answers none is a family of its own, named for its last no.
    """
    families = []
    for path in tree.paths():
        question, answer = next((turn for turn in path if turn[1]), path[-1])
        step = tree.space.steps[question.step]
        name = answer_words(step, question, answer)
        if answer and step.proxy:
            name = "proxy"
        elif step.role == "base" and not step.proxy and question.before is None:
            name = _ECONOMY.get(step.nth - (not answer), name)
        families.append(capitalised(name))
    return families


def _name_parts(tree: OpeningTree, path: Path, own: pl.DataFrame) -> Iterator[str]:
    steps = tree.space.steps
    typical = {
        steps[row["step"]]: row for row in own.iter_rows(named=True) if row["share"] >= TYPICAL
    }
    asked = {steps[question.step] for question, answer in path if answer}
    early = {steps[question.step] for question, answer in path if answer and question.before}

    def score(step: Step) -> float:
        lead = typical[step]["share"] - typical[step]["others"]
        marked = typical[step]["share"] >= _MARK_SHARE and lead >= _MARK_LEAD
        everyday = step.role == "base" or (step.role, step.nth) == ("gas", 1)
        if step.piece == ANYTHING or (everyday and not step.proxy and step not in early):
            return 0.0
        own_word = marked and step.piece not in _UNTELLING
        return (step in asked or step.proxy) + own_word * lead * _NAMING_ROLES.get(step.role, 0.0)

    marks: dict[str, Step] = {}
    for step in sorted(filter(score, typical), key=score, reverse=True):
        marks.setdefault(step.piece, step)
    # Roaches say that there is a Roach Warren.
    words = {short_word(piece) for piece in marks}
    distinct = [
        step for step in marks.values() if short_word(step.piece).rpartition(" ")[0] not in words
    ]
    chosen = distinct[:_MOST_WORDS] or _plainest(typical)
    chosen.sort(key=lambda step: (not step.proxy, typical[step]["median"] or 0.0))

    if any(step.proxy for step in typical):
        yield "proxy" if any(step.proxy for step in chosen) else "forward"
    for step in chosen:
        word = short_word(step.piece)
        if step.nth > 1 and step.role != "army":
            word = f"double {word}" if step.nth == 2 else f"{step.nth}-{word}"
        yield f"early {word}" if step in early else word
    bases = [step.nth for step in typical if step.role == "base" and not step.proxy]
    if typical and all(step.piece in PIECES for step in typical if not step.proxy):
        yield _ECONOMY.get(max(bases, default=1), "four-base")
    elif not chosen:
        yield "standard"


def _plainest(typical: dict[Step, dict[str, float]]) -> list[Step]:
    """For an opening marked only by what it lacks: the army unit that it leans on most."""
    army = [step for step in typical if step.role == "army" and step.piece not in _UNTELLING]
    return sorted(army, key=lambda step: typical[step]["others"] - typical[step]["share"])[:1]
