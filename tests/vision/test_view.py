import numpy as np
import polars as pl
import pytest

from fogline.errors import NotEnoughDataError, UsageError
from fogline.features.view import first_seen, seen_counts
from fogline.rules.clock import to_loop
from fogline.rules.spots import SPOTS, watch_spots
from fogline.tables import GameSet


def game_of(lives, sightings, vision="estimated", table="sightings"):
    """Player 1 watches player 2. Rows are (tag, piece, start, end, ...) in seconds."""

    def frame(rows, *more, **constants):
        rows = [(tag, piece, to_loop(a), b and to_loop(b), *c) for tag, piece, a, b, *c in rows]
        columns = ["tag", "piece", "start_loop", "end_loop", *more]
        return pl.DataFrame(rows, columns, orient="row").with_columns(
            game_id=pl.lit("g"), **constants
        )

    return GameSet.of(
        {
            "games": pl.DataFrame({"game_id": ["g"], "vision": [vision]}),
            "players": pl.DataFrame({"game_id": ["g", "g"], "player": [1, 2]}),
            "pieces": frame(lives, player=2),
            table: frame(sightings, "died", "progress", observer=1),
        }
    )


def known(games, piece, seconds, **options):
    values = seen_counts(games, seconds, pieces=[piece], **options).values
    assert not values[1].any()
    return values[0, :, 0].tolist()


STALKERS = (
    [(1, "Stalker", 0, 100), (2, "Stalker", 0, None), (3, "Stalker", 0, None)],
    [
        (1, "Stalker", 10, 20, False, 1.0),
        (2, "Stalker", 20, 40, False, 1.0),
        (3, "Stalker", 35, 50, False, 1.0),
        (2, "Stalker", 60, 70, False, 1.0),
    ],
)


def test_weak_vision_is_the_most_seen_at_once():
    assert known(game_of(*STALKERS), "Stalker", [5, 15, 25, 36, 200], strong=False) == [
        0,
        1,
        1,
        2,
        2,
    ]


def test_strong_vision_counts_individuals_and_hears_of_deaths_in_the_fog():
    counts = known(game_of(*STALKERS), "Stalker", [5, 15, 25, 65, 200], strong=True)
    assert counts == [0, 1, 2, 3, 2]


def test_a_morph_in_the_fog_is_not_known_until_it_is_seen():
    games = game_of(
        [(1, "Hatchery", 0, 50), (1, "Lair", 50, None)],
        [(1, "Hatchery", 10, 20, False, 1.0), (1, "Lair", 90, 95, False, 1.0)],
    )
    assert known(games, "Hatchery", [30, 60, 100], strong=True) == [1, 1, 0]
    assert known(games, "Lair", [30, 60, 100], strong=True) == [0, 0, 1]


def test_a_hallucination_counts_until_it_must_have_run_out():
    games = game_of([(1, "Sentry", 0, None)], [(9, "Phoenix", 10, 20, False, 1.0)])
    assert known(games, "Phoenix", [15, 40, 60], strong=True) == [1, 1, 0]


def test_views_read_their_own_tables():
    games = game_of(*STALKERS, table="camera_sightings")
    assert known(games, "Stalker", [200], strong=False, view="camera") == [2]
    assert known(games, "Stalker", [200], strong=False) == [0]
    with pytest.raises(UsageError, match="fog, camera"):
        first_seen(games, view="screen")


@pytest.mark.parametrize("vision", ["unavailable", "off"])
def test_missing_vision_never_passes_for_seeing_nothing(vision):
    with pytest.raises(NotEnoughDataError, match="with_vision"):
        seen_counts(game_of(*STALKERS, vision=vision), [60], strong=False)


def test_first_sight_of_a_type_gives_the_one_furthest_along():
    seen = [(1, "Gateway", 10, 20, False, 0.25), (2, "Gateway", 10, 20, False, 0.5)]
    games = game_of(STALKERS[0], [*seen, (3, "Gateway", 30, 40, False, 1.0)])
    assert first_seen(games).select("row", "piece", "start_loop", "progress").rows() == [
        (0, "Gateway", to_loop(10), 0.5)
    ]


def test_spots_are_the_start_a_ring_and_the_nearest_expansions():
    sites = [(90, 90), (20, 50), (20.5, 20), (45, 20), (60, 60)]
    spots = watch_spots((20, 20), sites)
    assert spots.shape == (SPOTS, 2)
    np.testing.assert_allclose(np.hypot(*(spots[1:9] - spots[0]).T), 11)
    assert spots[9:].tolist() == [[45, 20], [20, 50], [60, 60]]
    assert watch_spots((20, 20), [])[9:].tolist() == [[20, 20]] * 3
