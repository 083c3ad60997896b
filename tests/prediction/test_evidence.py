"""What follows from a few sightings, worked out by hand."""

import numpy as np
import pytest

from fogline.prediction.evidence import (
    GAIN,
    LOOK,
    SIGHT,
    ZONES,
    Cast,
    Evidence,
    knowledge_at,
    locate,
)

CAST = Cast.of("Zerg", "Protoss")
ENEMY_START, OWN_START = (20, 20), (140, 20)
ZEALOT = CAST.enemy.index("Zealot")


def zealots(*found):
    """One observer, who found a Zealot at each (second, x)."""
    sights = np.array([(0, ZEALOT, at, 1, np.inf, 0, 0) for at, _ in found], SIGHT)
    locate(sights, [(x, 20) for _, x in found], ENEMY_START, OWN_START)
    return Evidence(1, CAST, sights, np.zeros(0, LOOK), np.array([(0, 0, 0, 1)], GAIN))


@pytest.mark.parametrize(
    ("x", "zone"),
    [(30, "enemy main"), (50, "enemy expansions"), (80, "open map"), (120, "own bases")],
)
def test_a_sighting_has_a_zone_and_a_share_of_the_way(x, zone):
    sight = zealots((100, x)).sights[0]
    assert ZONES[sight["zone"]] == zone
    assert sight["way"] == pytest.approx((x - 20) / 120)


def test_findings_are_counted_by_zone_and_ranked_by_time():
    known = knowledge_at(zealots((150, 120), (100, 30), (120, 130), (201, 80)), 200)
    assert known.seen_in[0, ZEALOT].tolist() == [1, 0, 0, 2]
    assert known.found_at[0, ZEALOT, :4].tolist() == [100, 120, 150, np.inf]


def test_joined_observers_keep_their_sightings_and_only_the_first_its_own_pieces():
    known = knowledge_at(zealots((100, 30)).joined([zealots((90, 30), (95, 30))] * 2), 200)
    assert known.seen[:, ZEALOT].tolist() == [1, 2, 2]
    assert known.own.sum(axis=1).tolist() == [1, 0, 0]
