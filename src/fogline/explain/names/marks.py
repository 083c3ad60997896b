"""A strategy's marks: the questions that its players answer yes to, and that its name may quote."""

from fogline.discovery.strategies.importance import COMMITMENT, all_needs, importances
from fogline.explain.known_builds import KnownBuild
from fogline.explain.names.words import is_choice, played_as
from fogline.features.conditions import Condition, Question, Rule, meets
from fogline.features.steps import Builds, Step
from fogline.rules.pieces import label_of

NEARLY_ALL, MOST, MAJORITY = 0.9, 0.75, 0.55

# What this share of a side does says nothing about one of its strategies.
_ROUTINE_SHARE = 0.62


def share(builds: Builds, question: Question, *, answer: bool = True) -> float:
    return float(meets(builds, (Condition(question, answer),)).sum() / max(len(builds), 1))


def asked_for(rule: Rule, side: Builds) -> list[Question]:
    """What the rule asks for, apart from what most of the side does anyway."""
    asked = (condition.question for condition in rule if condition.answer)
    return [question for question in asked if share(side, question) < _ROUTINE_SHARE]


def habits(members: Builds, others: Builds, horizon: float, least_share: float) -> list[Question]:
    """Commitments that this share of the members make and others need not, the weightiest first."""
    weights = importances(members)
    questions = [
        Question(step, horizon)
        for step in sorted(weights, key=lambda step: -weights[step])
        if weights[step] >= COMMITMENT and step.role != "base"
    ]
    return [
        question
        for question in questions
        if share(members, question) >= least_share and share(others, question) < _ROUTINE_SHARE
    ]


def earlier_choices(rule: Rule, members: Builds, horizon: float) -> list[Question]:
    """Where the rule asks for a step that does not come first: what the members chose first."""
    asked = required(rule)
    rivals = [
        chosen_instead(each.question, members)
        for each in rule
        if not each.answer and is_choice(each.question, horizon) and each.question.step in asked
    ]
    return [Question(rival, horizon) for rival in rivals if rival]


def chosen_instead(choice: Question, members: Builds) -> Step | None:
    """The rival that most members ordered ahead of the step that `choice` asks about."""
    ahead = {
        rival: share(members, Question(rival, choice.by, choice.steps[:1]))
        for rival in choice.before
    }
    rival = max(ahead, key=ahead.__getitem__)
    return rival if ahead[rival] >= MAJORITY else None


def beyond(marks: list[Question], lenders: list[KnownBuild]) -> list[Question]:
    """The marks that neither the known builds nor the other marks say already, one for a step."""
    named = [step for known in lenders for step in required(known.rule)]
    by_step = {mark.steps[0]: mark for mark in marks}
    return [
        mark
        for step, mark in by_step.items()
        if step not in named
        and not (step.role in ("army", "upgrade") and played_as(step) in map(played_as, named))
        and not any(_implies(other, step) for other in [*named, *by_step])
        and not any(_is_in_name(step, known) for known in lenders)
    ]


def required(rule: Rule) -> list[Step]:
    return [each.question.step for each in rule if each.answer and each.question.step]


def _is_in_name(step: Step, known: KnownBuild) -> bool:
    return step.nth == 1 and not step.proxy and label_of(step.piece) in known.name


def _implies(step: Step, other: Step) -> bool:
    """Blink says that there is a Twilight Council, and a third Gateway that there are two."""
    if other.proxy:
        return False
    if step.piece == other.piece:
        return step.nth > other.nth or step.proxy
    return other.nth == 1 and other.piece in all_needs(step.piece) and other.role != "army"
