"""Build orders as text: written as Spawning Tool does, and read as people paste or type them."""

import re
import unicodedata
from dataclasses import dataclass, field

import polars as pl

from fogline.errors import UsageError
from fogline.explain.builds.lines import build_order, step_text
from fogline.explain.builds.names import game_name, pieces_called
from fogline.explain.builds.written import Entry, Unread, WrittenBuild, assemble
from fogline.rules.clock import to_seconds

_GAP = r"[\s|,;:\"*–—-]*"
_TIME = r"[@~(\[]?\s?(?P<{}>\d{{1,2}}:[0-5]\d)(?![\d:])[)\]]?"
_LINE = re.compile(
    rf"""
    {_GAP} (?:[•·>]|\d+[.)](?=\s))? {_GAP}                       # a list's bullet or number
    (?:{_TIME.format("time_first")} {_GAP})?
    (?:(?:@\s?)?(?P<supply>\d{{1,3}})(?:/\d+|\.0)?(?:\s+supply\b)?(?![\w%.]|:\d) {_GAP})?
    (?:{_TIME.format("time")} {_GAP})?
    (?:@\s?100\s?%[^:,–—-]+[:,–—-] {_GAP})?                  # as in `@100% Barracks: Reaper`
    (?P<steps>.*)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_STEP_FIRST = re.compile(
    r"(?P<steps>[^\W\d].*?)(?P<figures>(?:[\s|,;\"@]+\d+(?::\d\d)?){1,2})[\s|\"]*"
)
_AFTER_A_TIME = re.compile(rf"\d:\d\d{_GAP}(?P<steps>.+)")
_NOTE = re.compile(r"\t|\s{2,}|[|;\"#]|//|\s[–—-]\s")
_BETWEEN_STEPS = re.compile(r"(?:,|&|\s\+\s|\sand\s(?!ship)|\sthen\s)(?![^(]*\))", re.IGNORECASE)
_STEP = re.compile(
    r"""
    (?:(?:build|start|make|research|then)\s+)?
    (?:(?P<count_first>\d{1,3})\s?[x×]?\s+ | (?:\d(?:st|nd|rd|th)|second|third|fourth)\s+)?
    (?P<name>.+?)
    (?:\s?[x×*\[]\s?(?P<count>\d{1,3})\b.* | \s(?:at|in|on|when|after|for|to|with|from)\s.* | \.)?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ASIDE = re.compile(r"\([^)]*\)?")
_PROXY = re.compile(r"\bproxy\b", re.IGNORECASE)
_NOT_A_PIECE = re.compile(
    r"(?:action|creep tumou?r|mule|chrono|nuke|scout|supply\W+time|time\W+supply)s?\b|[\W_]*$",
    re.IGNORECASE,
)
_LEAST_SUPPLY, _MOST_SUPPLY = 6, 200
_MOST_SUPPLY_LOST = 5  # Without a time, a number that much below the last supply is a count.
_LONGEST_LINE = 500
_RESTART_BEFORE_SECONDS, _UNDER_WAY_SECONDS = 30, 120


def write_text(steps: pl.DataFrame) -> str:
    """Supply, time and step between tabs, under the names that the game uses."""
    return "\n".join(
        f"{line['supply'] or ''}\t{line['time']}\t"
        + step_text(game_name(line["piece"]), line["count"], line["proxy"])
        for line in build_order(steps).iter_rows(named=True)
    )


def read_text(text: str) -> WrittenBuild:
    """Raises UsageError if the text holds no build, or a second one."""
    reader = _Reader()
    for number, line in enumerate(text.splitlines(), 1):
        reader.read(f"line {number}", unicodedata.normalize("NFKC", line)[:_LONGEST_LINE].strip())
    return assemble(reader.title, reader.entries, reader.unread)


@dataclass
class _Reader:
    title: str = ""
    entries: list[Entry] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    last_supply: int = 0
    last_seconds: float = 0

    def read(self, place: str, line: str) -> None:
        parts = _LINE.match(_figures_first(line))
        if parts is None or _NOT_A_PIECE.match(parts["steps"]):
            return
        time = parts["time"] or parts["time_first"]
        seconds = to_seconds(time) if time else None
        supply = int(parts["supply"]) if parts["supply"] else None
        if not (time or supply) and _holds_a_timed_step(line):
            self.unread.append(Unread(place, line, "it does not start with a supply or a time"))
            return
        listed = _NOTE.split(parts["steps"], maxsplit=1)[0]
        least = max(_LEAST_SUPPLY, self.last_supply - _MOST_SUPPLY_LOST)
        if supply and seconds is None and supply < least:
            listed, supply = f"{supply} {listed}", None
        if supply and supply > _MOST_SUPPLY:
            self.unread.append(Unread(place, line, f"supply stops at {_MOST_SUPPLY}"))
            return
        for words in map(str.strip, _BETWEEN_STEPS.split(listed)):
            meanings, count = _pieces_in(words)
            if meanings:
                self._note_progress(place, supply, seconds)
                is_proxy = bool(_PROXY.search(words))
                self.entries += [Entry(place, words, meanings, supply, seconds, is_proxy)] * count
            elif not (self.title or self.entries or supply or time):
                self.title = line
                return
            elif not _NOT_A_PIECE.match(words):
                self.unread.append(Unread(place, words, "no unit, building or upgrade is so named"))

    def _note_progress(self, place: str, supply: int | None, seconds: float | None) -> None:
        self.last_supply = supply or self.last_supply
        if seconds is None:
            return
        if seconds < _RESTART_BEFORE_SECONDS and self.last_seconds > _UNDER_WAY_SECONDS:
            raise UsageError(f"The clock starts again at {place}. Give one build at a time.")
        self.last_seconds = seconds


def _figures_first(line: str) -> str:
    """`Pylon 0:18 14` as `0:18 14 Pylon`. The number in `Marine x 2` or `Level 1` stays."""
    parts = _STEP_FIRST.fullmatch(line)
    if not parts or not _pieces_in(parts["steps"])[0] or pieces_called(line):
        return line
    return f"{parts['figures']} {parts['steps']}"


def _holds_a_timed_step(line: str) -> bool:
    after = _AFTER_A_TIME.search(line)
    return bool(after and _pieces_in(after["steps"])[0])


def _pieces_in(words: str) -> tuple[dict[str, str], int]:
    """The meanings of a step such as `proxy Barracks x2`, and how many it stands for."""
    words = _PROXY.sub("", words).strip(" *")
    if meanings := pieces_called(words):
        return meanings, 1
    # Brackets hold a note, unless they complete a name such as `Reactor (Factory)`.
    for spelling in (words, _ASIDE.sub("", words).strip()):
        if (step := _STEP.fullmatch(spelling)) and (meanings := pieces_called(step["name"])):
            return meanings, int(step["count"] or step["count_first"] or 1)
    return {}, 0
