"""Builds that players know by name, read from plain rules. Discovery never reads them."""

import difflib
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from fogline.defaults import CHAPTERS, Chapter
from fogline.errors import FoglineError, UsageError
from fogline.features.conditions import Condition, Question, Rule
from fogline.features.steps import Step, step_of
from fogline.rules.clock import to_seconds
from fogline.rules.pieces import PIECES
from fogline.rules.races import RACES

FILE_NAME = "known_builds.txt"
"""Of the shipped rules, and of the user's own in a workspace."""

LAST_SECONDS = 20 * 60

_HEADING = re.compile(r"\[\s*(\w+)\s+(\w+)\s*\]")
_SHARE = re.compile(r"(.+) (over|under) (\d+(?:\.\d+)?) ?%", re.IGNORECASE)
_TIMED = re.compile(r"(.+?) (by|before) (.+)", re.IGNORECASE)
_STEP = re.compile(r"(?:(proxy) |([1-9]\d{0,2})(?:st|nd|rd|th| ?[x×])? )?(.+)", re.IGNORECASE)
_EXAMPLES = "`Dark Shrine by 5:00`, `Blink before Charge` or `Stalker over 50%`"


@dataclass(frozen=True)
class KnownBuild:
    name: str
    race: str
    side: str | None
    """None if it holds against every race."""
    chapter: Chapter
    rule: Rule
    is_shipped: bool = False

    def is_for(self, side: str) -> bool:
        return side == self.side if self.side else side in (f"{self.race[0]}v{r}" for r in RACES)


class _MistakeError(Exception):
    """The cause of a mistake, without its line."""


def known_builds(workspace: Path | None = None) -> list[KnownBuild]:
    """The user's rules in `workspace`, then the shipped ones that they do not replace."""
    shipped = read_rules(Path(__file__).with_name(FILE_NAME))
    has_own = workspace is not None and (workspace / FILE_NAME).is_file()
    own = read_rules(workspace / FILE_NAME) if workspace and has_own else []
    replaced = {(build.race, build.name.casefold()) for build in own}
    kept = (build for build in shipped if (build.race, build.name.casefold()) not in replaced)
    return [*own, *(replace(build, is_shipped=True) for build in kept)]


def digest_of_own_rules(workspace: Path) -> str:
    path = workspace / FILE_NAME
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def read_rules(path: Path) -> list[KnownBuild]:
    """Raises FoglineError with the line and the cause of the first mistake."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise FoglineError(f"{path} is not UTF-8 text. Save it with that encoding.") from error
    builds: list[KnownBuild] = []
    section = None
    for number, line in enumerate(text.splitlines(), 1):
        line = " ".join(re.sub(r"(^|\s)#(?!\d).*", "", line).split())
        try:
            if line.startswith("["):
                section = _read_heading(line)
            elif line:
                builds.append(_read_rule(line, section))
        except (_MistakeError, UsageError) as error:
            raise FoglineError(f"{path}, line {number}: {error}") from error
    return builds


def _read_heading(line: str) -> KnownBuild:
    """As a build without a name or conditions."""
    match = _HEADING.fullmatch(line)
    who, chapter = (match[1].upper(), match[2].lower()) if match else ("", "")
    is_side = re.fullmatch("[PTZ]V[PTZ]", who) is not None
    if chapter not in CHAPTERS or not (is_side or who.title() in RACES.values()):
        raise _MistakeError(
            f"{line} must name a race or a side, and then starts, openings or armies, as in "
            "[Protoss openings] or [ZvP starts]."
        )
    side = f"{who[0]}v{who[2]}" if is_side else None
    return KnownBuild("", RACES[who[0]], side, CHAPTERS[CHAPTERS.index(chapter)], ())


def _read_rule(line: str, section: KnownBuild | None) -> KnownBuild:
    if section is None:
        raise _MistakeError("A rule needs a heading above it, such as [Protoss openings].")
    # The colon of a time is not the one after the name.
    parts = re.split(r"(?<!\d):|:(?!\d\d(?:\W|$))", line, maxsplit=1)
    texts = [text.strip() for text in parts[-1].rstrip(".").split(",") if text.strip()]
    if len(parts) < 2 or not parts[0].strip() or not texts:
        raise _MistakeError("A rule is a name, a colon, and conditions with commas between them.")
    rule = tuple(_read_condition(text, section.race) for text in texts)
    return replace(section, name=parts[0].strip(), rule=rule)


def _read_condition(text: str, race: str) -> Condition:
    answer = not text.lower().startswith("no ")
    text = text if answer else text[len("no ") :]
    if match := _SHARE.fullmatch(text):
        units = tuple(_read_unit(name, race) for name in _split(match[1], "and"))
        if float(match[3]) >= 100:
            raise _MistakeError(f"A share must be under 100%, and {match[3]}% is not.")
        question = Question(units=units, over=float(match[3]) / 100)
        return Condition(question, answer == (match[2].lower() == "over"))
    if not (match := _TIMED.fullmatch(text)):
        raise _MistakeError(f"{text!r} is not a condition. Write one like {_EXAMPLES}.")
    step, rest = _read_step(match[1], race), match[3]
    if match[2].lower() == "by" or re.fullmatch(r"[\d:.]+", rest):
        if ":" not in rest or to_seconds(rest) > LAST_SECONDS:
            raise _MistakeError(f"{rest!r} is not a time from 0:00 to 20:00, written as 4:30.")
        return Condition(Question(step, by=to_seconds(rest)), answer)
    others = tuple(_read_step(name, race) for name in _split(rest, "or"))
    return Condition(Question(step, before=others), answer)


def _split(text: str, word: str) -> list[str]:
    return re.split(f" {word} ", text, flags=re.IGNORECASE)


def _read_step(text: str, race: str) -> Step:
    match = _STEP.fullmatch(text)
    assert match  # Its last group takes anything.
    piece = _read_piece(match[3], race)
    if match[1] and PIECES[piece].kind != "building":
        raise _MistakeError(f"Only a building can be a proxy, and {match[3]} is none.")
    return step_of(piece, int(match[2] or 1), proxy=bool(match[1]))


def _read_unit(text: str, race: str) -> str:
    piece = _read_piece(text, race)
    if PIECES[piece].role != "army":
        raise _MistakeError(f"Only army units have a share of the army, and {text} is none.")
    return piece


def _read_piece(text: str, race: str) -> str:
    names = dict(_spellings(race))
    if (squeezed := text.lower().replace(" ", "")) in names:
        return names[squeezed]
    close = difflib.get_close_matches(squeezed, names, n=1)
    hint = f" Did you mean {PIECES[names[close[0]]].label}?" if close else ""
    raise _MistakeError(f"{race} has no unit, building or upgrade called {text!r}.{hint}")


def _spellings(race: str) -> Iterator[tuple[str, str]]:
    for piece in PIECES.values():
        if piece.race == race:
            for word in (piece.name, piece.label, f"{piece.label}s", f"{piece.label}es"):
                yield word.lower().replace(" ", ""), piece.name
