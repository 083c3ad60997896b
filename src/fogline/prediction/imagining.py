"""Games as they would have been with less scouting or with more, to learn from.

Few games show a given hidden building being found, though many have one. An imagined scout finds
it in those too, which teaches what it means.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fogline.networks.network import Floats
from fogline.prediction.encoding import Encoding
from fogline.prediction.evidence import (
    AT_WORK,
    FIND,
    IN_SIGHT,
    INSPECTED,
    LOOK,
    SIGHTING,
    Evidence,
    Records,
    records_of,
)
from fogline.prediction.truth import NO_SPOT, Truth
from fogline.rules.activity import SHOWS_WORK
from fogline.rules.spots import MAIN_SPOTS

_BLIND_SHARE, _WITHOUT_OWN_SHARE = 0.4, 0.5
_UNRATED_SHARE, _UNINSPECTED_SHARE = 0.3, 0.15

_EARLIEST_VISIT = 0.55
"""As a share of the time so far."""

_RING_SPOTS = MAIN_SPOTS - 1
_RING_SPOTS_TO_THE_START = 3
_SEES_NATURAL, _SEES_OTHER_EXPANSIONS, _MEETS_UNIT = 0.6, 0.3, 0.4
_UNIT_STAYS_SECONDS = 40


def with_less_told(evidence: Evidence, rng: np.random.Generator) -> Evidence:
    """Some observers give no rating, or do not say whether a building works, as a bot may not."""
    settings, sightings = evidence.settings.copy(), evidence.sightings
    settings["mmr"][rng.random(len(evidence)) < _UNRATED_SHARE] = np.inf
    is_untold = rng.random((len(evidence), len(evidence.encoding.enemy))) < _UNINSPECTED_SHARE
    is_kept = (sightings["kind"] == IN_SIGHT) | ~is_untold[sightings["row"], sightings["piece"]]
    return replace(evidence, settings=settings, sightings=sightings.compress(is_kept))


def with_scouting_cut_short(
    evidence: Evidence, seconds: Floats, rng: np.random.Generator
) -> Evidence:
    """As if the observers had stopped scouting at some point, and some gave no own pieces.

    People always see something, but a bot may not. Without such examples the networks would take
    an empty view for the few odd games in which it occurs.
    """
    is_blind = rng.random(len(evidence)) < _BLIND_SHARE
    scouted_until = np.where(is_blind, -1, seconds * rng.random(len(evidence)))
    own_until = np.where(rng.random(len(evidence)) < _WITHOUT_OWN_SHARE, scouted_until, np.inf)
    return replace(
        evidence,
        finds=_until(evidence.finds, scouted_until),
        looks=_until(evidence.looks, scouted_until),
        sightings=_until(evidence.sightings, scouted_until),
        contacts=_until(evidence.contacts, scouted_until),
        gains=_until(evidence.gains, own_until),
    )


def with_another_scout(
    evidence: Evidence, truth: Truth, seconds: Floats, rng: np.random.Generator
) -> Evidence:
    """As if each observer had also seen a part of the enemy's bases, once, before `seconds`."""
    visited_at = seconds * rng.uniform(_EARLIEST_VISIT, 1, len(evidence))
    is_visited = _visited_spots(len(evidence), rng)
    row, spot = np.nonzero(is_visited[:, :NO_SPOT])
    looks = records_of(LOOK, row=row, spot=spot, at=visited_at[row], end=visited_at[row])

    lives = _during(truth.lives, visited_at)
    age = visited_at[lives["row"]] - lives["at"]
    is_met = (age < _UNIT_STAYS_SECONDS) & (rng.random(len(lives)) < _MEETS_UNIT)
    is_there = evidence.encoding.is_building[lives["piece"]] | is_met
    is_found = is_there & is_visited[lives["row"], lives["spot"]]
    finds = _as_finds(lives[is_found], visited_at, evidence.encoding.unfinished_seconds)

    settings = evidence.settings.copy()
    settings["is_imagined"] = True
    sightings = _sightings_of(finds, _during(truth.work, visited_at), evidence.encoding)
    return replace(
        evidence,
        settings=settings,
        finds=_first_of_each(np.concatenate([evidence.finds, finds])),
        looks=np.concatenate([evidence.looks, looks]),
        sightings=np.concatenate([evidence.sightings, sightings]),
    )


def _until(records: Records, limits: NDArray[np.floating]) -> Records:
    kept = records.compress(records["at"] <= limits[records["row"]])
    if "end" in (kept.dtype.names or ()):
        kept["end"] = np.minimum(kept["end"], limits[kept["row"]])
    return kept


def _during(stretches: Records, moments: NDArray[np.floating]) -> Records:
    now = moments[stretches["row"]]
    return stretches.compress((stretches["at"] <= now) & (now < stretches["end"]))


def _visited_spots(observers: int, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Shape (observer, spot), with `NO_SPOT` last: an arc of the main, and perhaps expansions."""
    first, length = (
        rng.integers(end, size=(observers, 1)) for end in (_RING_SPOTS, MAIN_SPOTS + 1)
    )
    is_visited = np.zeros((observers, NO_SPOT + 1), bool)
    is_visited[:, :1] = length >= _RING_SPOTS_TO_THE_START
    is_visited[:, 1:MAIN_SPOTS] = (np.arange(_RING_SPOTS) - first) % _RING_SPOTS < length
    is_visited[:, MAIN_SPOTS] = rng.random(observers) < _SEES_NATURAL
    is_visited[:, MAIN_SPOTS + 1 : NO_SPOT] = rng.random((observers, 1)) < _SEES_OTHER_EXPANSIONS
    return is_visited


def _as_finds(lives: Records, found_at: NDArray[np.floating], unfinished: Floats) -> Records:
    at, takes = found_at[lives["row"]], unfinished[lives["piece"]]
    is_finished = (at >= lives["at"] + takes) | (lives["at"] == 0)
    progress = np.where(is_finished, 1, (at - lives["at"]) / np.maximum(takes, 1))
    shared = {name: lives[name] for name in ("row", "piece", "tag", "way", "zone", "from_home")}
    return records_of(FIND, **shared, at=at, progress=progress, lost=np.inf)


def _sightings_of(finds: Records, work: Records, encoding: Encoding) -> Records:
    shows_work = np.array([name in SHOWS_WORK for name in encoding.enemy])
    finished = finds[(finds["progress"] == 1) & shows_work[finds["piece"]]]
    working = finished[np.isin(_kinds_of_piece(finished), _kinds_of_piece(work))]
    return np.concatenate(
        [
            records_of(
                SIGHTING, row=own["row"], piece=own["piece"], at=own["at"], end=own["at"], kind=kind
            )
            for kind, own in ((IN_SIGHT, finds), (INSPECTED, finished), (AT_WORK, working))
        ]
    )


def _kinds_of_piece(records: Records) -> NDArray[np.int64]:
    """A number for each pair of an observer and a piece, of which a race has fewer than 256."""
    return records["row"].astype(np.int64) << 8 | records["piece"]


def _first_of_each(finds: Records) -> Records:
    finds = finds[finds["at"].argsort(kind="stable")]
    _, firsts = np.unique(_kinds_of_piece(finds) << 32 | finds["tag"], return_index=True)
    return finds[firsts]
