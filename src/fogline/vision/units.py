"""Every unit that the tracker names, numbered in the order of tags, and what it says of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from fogline.kernels import kernel
from fogline.replay import tracker
from fogline.replay.tracker import ABSENT, RECYCLE_BITS
from fogline.rules.bodies import BODIES, BUILDING, FORMS, NOTHING, SPEED_UPGRADES, form_of
from fogline.vision import cues
from fogline.vision.arrays import Floats, Ints, Records
from fogline.vision.recording import MAP_CELLS, Recording

NEVER = 2**31 - 1
_LOOP_BITS = 32
_TAG_SLOTS = 1024
_SHADE_LOOPS = 156  # A shade that lasts this long was not cancelled, so its Adept follows it.
_KILL_SLACK = 1.5  # Cells that a killer and its victim may part by while a shot is in the air.
_LISTING_LOOPS = 240  # The tracker lists the units that fought at this interval.
_DISENGAGE_LOOPS = 24
_BORN_AT_CASTER = ("AdeptPhaseShift", "Changeling", "DisruptorPhased", "Interceptor", "LocustMP")
_SPAWN_REACH = 1.0
_NO_MARKSMEN = ("Disruptor", "Ravager", "Infestor", "SwarmHostMP", "Raven", "Viper", "HighTemplar")
_IS_CHANGELING = np.array([name.startswith("Changeling") for name in FORMS])
_KILL_REACH = BODIES["range"] + BODIES["radius"] + _KILL_SLACK
_KILL_REACH[[FORMS[name] for name in _NO_MARKSMEN]] = 14


@dataclass(frozen=True)
class Units:
    """A column each, with a unit's number as its place."""

    tag: Ints
    name: Ints
    """At birth, as a place in `Tracker.names`."""
    seat: Ints
    form: Ints
    x: Floats
    y: Floats
    born: Ints
    done: Ints
    died: Ints
    """Like `done`, NEVER if the recording ends first."""
    parent: Ints
    """The unit that made it, or ABSENT."""
    changes: tuple[Ints, Ints]
    """Sorted keys of unit and loop, and the form that each unit took then."""

    def find(self, tags: Ints) -> Ints:
        return find_sorted(self.tag, tags)

    def form_at(self, units: Ints, loops: Ints) -> Ints:
        keys, forms = self.changes
        found = self.form[units]
        changing = np.flatnonzero(self._ever_changes[units])  # Few do, and searching is slow.
        wanted = time_keys(units[changing], loops[changing])
        found[changing] = forms[np.searchsorted(keys, wanted, "right") - 1]
        return found

    @cached_property
    def _ever_changes(self) -> NDArray[np.bool_]:
        return np.bincount(self.changes[0] >> _LOOP_BITS) > 1

    def named(self, names: list[str], *words: str) -> NDArray[np.bool_]:
        """Which units were born with one of `words` in their names."""
        return np.array([*map(_test_for_any(words), names), False])[self.name]


@cache
def _test_for_any(words: tuple[str, ...]) -> Callable[[str], bool]:
    """It remembers its answers, since every game has much the same names."""
    return lru_cache(maxsize=2048)(lambda name: any(word in name for word in words))


def time_keys(numbers: Ints, loops: Ints) -> Ints:
    """Keys that sort by number and then by loop."""
    return numbers << _LOOP_BITS | loops


def or_never(loops: Ints) -> Ints:
    return np.where(loops == ABSENT, NEVER, loops)


def find_sorted(known: Ints, wanted: Ints) -> Ints:
    """The place of each of `wanted` in `known`, or ABSENT."""
    places = np.empty(len(wanted), np.int64)
    _find_tags(known, np.ascontiguousarray(wanted), np.full(_TAG_SLOTS, ABSENT), places)
    return places


@kernel
def _find_tags(known: Ints, wanted: Ints, recent: Ints, places: Ints) -> None:
    """A binary search that first tries the last place found for a tag with the same index."""
    for i in range(len(wanted)):
        tag, slot = wanted[i], (wanted[i] >> RECYCLE_BITS) & (_TAG_SLOTS - 1)
        if tag >= 0 and (recent[slot] == ABSENT or known[recent[slot]] != tag):
            low, high = 0, len(known)
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if known[middle] < tag else (low, middle)
            recent[slot] = low if low < len(known) and known[low] == tag else ABSENT
        places[i] = recent[slot] if tag >= 0 else ABSENT


def list_units(recording: Recording) -> Units:
    events, lives = recording.tracker.events, recording.lives
    forms = np.array([*map(form_of, recording.tracker.names), NOTHING])
    births = _of_kind(events, tracker.BORN, tracker.INIT)
    tag, firsts = np.unique(_tags(births), return_index=True)
    births = births.take(firsts)
    born, form = births["loop"], forms[births["name"]]

    def when(kind: int) -> Ints:
        happened = _of_kind(events, kind)
        loops = np.full(len(tag) + 1, NEVER)  # The last place takes unknown tags.
        loops[find_sorted(tag, _tags(happened))] = happened["loop"]
        return loops

    died = when(tracker.DIED)
    # A drone is gone once its building is begun, long before the tracker says so.
    died[find_sorted(tag, lives["tag"])] = or_never(lives["end_loop"])
    done = np.where(births["kind"] == tracker.INIT, when(tracker.DONE)[:-1], born)

    morphs = _of_kind(events, tracker.TYPE_CHANGE)
    morphed = find_sorted(tag, _tags(morphs))
    keys = np.append(np.arange(len(tag)) << _LOOP_BITS, time_keys(morphed, morphs["loop"]))
    order = np.argsort(keys, kind="stable")[np.count_nonzero(morphed == ABSENT) :]

    # Places are rounded down, and only buildings two cells wide stand on a cell's corner.
    is_small = (BODIES["traits"] & BUILDING > 0) & (BODIES["extent"] == 0.5)
    x, y = ((births[axis] + 0.5 * ~is_small[form]).clip(0, MAP_CELLS - 1) for axis in "xy")
    changes = keys[order], np.append(form, forms[morphs["name"]])[order]
    seat = recording.seat_of(births["player"])
    parent = find_sorted(tag, _tags(births, "other_"))
    # A changeling in disguise is listed as the enemy's, but sees for the player who made it.
    seat = np.where(_IS_CHANGELING[form] & (parent != ABSENT), seat[parent], seat)
    died = died[:-1].clip(born)
    return Units(tag, births["name"], seat, form, x, y, born, done, died, parent, changes)


def life_cues(recording: Recording, units: Units) -> Iterator[cues.Columns]:
    """Births, morphs, deaths and upgrades of speed."""
    events, names = recording.tracker.events, recording.tracker.names
    own = np.flatnonzero((units.seat >= 0) & (units.form != NOTHING))
    yield {"loop": units.born[own], "what": cues.BIRTH, "unit": own}
    yield {"loop": units.done[own], "what": cues.FINISH, "unit": own}

    keys, forms = units.changes
    unit, loop = keys >> _LOOP_BITS, keys & (1 << _LOOP_BITS) - 1
    real = (loop > 0) & (forms != NOTHING)
    yield {"loop": loop[real], "what": cues.MORPH, "unit": unit[real], "other": forms[real]}
    yield {"loop": units.died[own], "what": cues.DEATH, "unit": own}

    upgrades = _of_kind(events, tracker.UPGRADE)
    boosts = [
        (loop, seat, FORMS[form], factor)
        for (loop, name), seat in zip(
            upgrades[["loop", "name"]].tolist(), recording.seat_of(upgrades["player"]), strict=True
        )
        if seat >= 0 and name != ABSENT
        for form, factor in SPEED_UPGRADES.get(names[name], {}).items()
    ]
    columns = np.array(boosts).reshape(-1, 4).T
    yield {
        "what": cues.SPEED_UP,
        **dict(zip(("loop", "first", "other", "reach"), columns, strict=True)),
    }

    deaths = _of_kind(events, tracker.DIED)
    shade = units.find(_tags(deaths))
    landed = (shade != ABSENT) & (units.form[shade] == FORMS["AdeptPhaseShift"])
    landed &= units.died[shade] - units.born[shade] >= _SHADE_LOOPS
    yield _placed(deaths, landed, cues.LEAP, units.parent[shade])


def place_cues(recording: Recording, units: Units) -> Iterator[cues.Columns]:
    """Where units died, where they were while fighting, and where their killers must have been."""
    events = recording.tracker.events
    deaths = _of_kind(events, tracker.DIED)
    victim, killer = units.find(_tags(deaths)), units.find(_tags(deaths, "other_"))
    known = victim != ABSENT
    yield {**_placed(deaths, known, cues.NEAR, victim), "loop": units.died[victim[known]]}

    shot = known & (killer != ABSENT) & (units.seat[killer] != units.seat[victim])
    reach = _KILL_REACH[units.form_at(killer[shot], deaths["loop"][shot])]
    reach += BODIES["radius"][units.form[victim[shot]]]
    yield {**_placed(deaths, shot, cues.NEAR, killer), "reach": reach}

    # These name a unit by its index alone, which the newest unit with that index holds.
    spots = _of_kind(events, tracker.POSITIONS)
    keys = time_keys(units.tag >> RECYCLE_BITS, units.born)
    unit = np.searchsorted(keys, time_keys(spots["index"], spots["loop"]), "right") - 1
    listed = units.tag[unit] >> RECYCLE_BITS == spots["index"]
    yield _placed(spots, listed, cues.LISTED, unit)
    yield _engaged(unit[listed], spots["loop"][listed])
    for fighter in (victim, killer):
        yield _engaged(fighter[shot], deaths["loop"][shot])

    is_spawn = units.named(recording.tracker.names, *_BORN_AT_CASTER) & (units.parent != ABSENT)
    columns = {"loop": units.born, "unit": units.parent, "x": units.x, "y": units.y}
    yield {"what": cues.NEAR, "reach": _SPAWN_REACH, **cues.only(columns, is_spawn)}


def kills(recording: Recording, units: Units) -> tuple[Ints, Ints, Ints]:
    """The loop, the victim and the killer of each kill of one seat's unit by the other's."""
    deaths = _of_kind(recording.tracker.events, tracker.DIED)
    victim, killer = units.find(_tags(deaths)), units.find(_tags(deaths, "other_"))
    shot = (victim != ABSENT) & (killer != ABSENT) & (units.seat[killer] + units.seat[victim] == 1)
    return deaths["loop"][shot], victim[shot], killer[shot]


def _engaged(units: Ints, loops: Ints) -> cues.Columns:
    """These units fought at some time in the span that ends at their loops."""
    return {
        "loop": (loops - _LISTING_LOOPS).clip(0),
        "what": cues.ENGAGE,
        "unit": units,
        "other": loops + _DISENGAGE_LOOPS,
    }


def _placed(events: Records, kept: NDArray[np.bool_], what: int, unit: Ints) -> cues.Columns:
    x, y = (events[axis][kept] + 0.5 for axis in "xy")
    return {"loop": events["loop"][kept], "what": what, "unit": unit[kept], "x": x, "y": y}


def _of_kind(events: Records, kind: int, other_kind: int = ABSENT) -> Records:
    kinds = events["kind"]
    return events.take(np.flatnonzero((kinds == kind) | (kinds == other_kind)))


def _tags(events: Records, prefix: str = "") -> Ints:
    """Negative where the event names no unit."""
    return events[f"{prefix}index"] << RECYCLE_BITS | events[f"{prefix}recycle"]
