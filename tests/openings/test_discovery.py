"""Planted openings are found, and nothing is found where nothing was planted."""

import numpy as np
import polars as pl
import pytest
from fogline.discovery.openings.quality import stability
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from fogline.discovery.openings.estimator import OpeningClusterer
from fogline.explain.book import find_openings
from fogline.features.steps import ANYTHING, side_builds
from fogline.prediction.model import load_model
from fogline.tables import GameSet
from openings.planting import BASICS, ROBO, STARGATE, TWILIGHT, drawn, plant


def discover(games):
    _, builds = side_builds(games, 270)["PvP"]
    found = find_openings(builds, horizon_seconds=270, seed=0)
    return found, found and found.tree.place(builds)[0]


def assert_told_apart(labels, truth):
    """No opening mixes two planted ones, and nearly everyone has an opening."""
    assert (labels >= 0).mean() > 0.95
    for opening in set(labels) - {-1}:
        assert np.bincount(truth[labels == opening]).max() >= 0.98 * (labels == opening).sum()


def test_three_openings_are_found_and_named_in_players_words():
    builds, truth = drawn([STARGATE, ROBO, TWILIGHT], 1200)
    found, labels = discover(plant(builds))
    assert adjusted_rand_score(truth, labels) > 0.97
    assert sorted(found.names) == [
        "Robo Immortal expand",
        "Stargate Oracle expand",
        "Twilight Dark Shrine one-base",
    ]
    stargate = found.names.index("Stargate Oracle expand")
    order = found.steps.filter(pl.col("share") > 0.9, opening=stargate)
    assert order["words"].to_list()[-3:] == ["Stargate", "2nd Nexus", "Oracle"]
    assert order["median"].to_list()[-3:] == pytest.approx([135, 170, 215], abs=2)
    assert found.openings[stargate].tell.words == "Stargate by 2:20"
    assert min(opening.stability for opening in found.openings) > 0.95


@pytest.mark.parametrize(
    "other",
    [
        pytest.param(
            [(piece, 180 if piece == "Stargate" else at) for piece, at in STARGATE], id="timing"
        ),
        pytest.param(
            [(piece, {90: 125, 170: 85}.get(at, at)) for piece, at in STARGATE], id="order"
        ),
        pytest.param(
            [(*step, "proxy") if step[0] == "Stargate" else step for step in STARGATE], id="place"
        ),
        pytest.param([*STARGATE, *[("Gateway", 190)] * 3], id="count"),
    ],
)
def test_openings_that_differ_in_one_way_only_are_told_apart(other):
    builds, truth = drawn([STARGATE, other])
    found, labels = discover(plant(builds))
    assert_told_apart(labels, truth)
    assert len(set(found.names)) == len(found.names)


@pytest.mark.parametrize("seed", range(5))
def test_one_build_with_noise_has_no_openings(seed):
    on_the_horizon = [("Forge", 268), ("TwilightCouncil", 272)]
    assert discover(plant([[*STARGATE, *on_the_horizon]] * 600, seed=seed))[0] is None


def test_steps_that_straddle_the_horizon_split_no_opening():
    late = [("Forge", 270), ("PhotonCannon", 270), ("RoboticsBay", 270)]
    builds, truth = drawn([STARGATE, ROBO], 500)
    labels = discover(plant([[*build, *late] for build in builds]))[1]
    assert adjusted_rand_score(truth, labels) > 0.97


@pytest.mark.parametrize(
    ("steps", "proxies"),
    [
        ([("Gateway", 100)], {"Gateway"}),
        ([("Gateway", 230)], set()),
        ([("DarkShrine", 230)], {"DarkShrine"}),
        ([("Gateway", 100), ("ShieldBattery", 230)], {"Gateway", "ShieldBattery"}),
    ],
)
def test_a_late_forward_building_is_a_proxy_only_as_tech_or_after_one(steps, proxies):
    build = [*BASICS, *((*step, "proxy") for step in steps)]
    _, builds = side_builds(plant([build, BASICS]), 270)["PvP"]
    assert {step.piece for step in builds.steps if step.proxy} - {ANYTHING} == proxies


def test_no_two_names_in_the_atlas_differ_only_in_word_order():
    for found in load_model().book.sides.values():
        assert len({frozenset(name.lower().split()) for name in found.names}) == len(found.names)


def test_a_rush_that_ends_the_game_early_is_an_opening():
    rush = [("Nexus", 0), ("Pylon", 18), ("Forge", 38), ("PhotonCannon", 80, "proxy")]
    builds, truth = drawn([STARGATE, ROBO])
    builds[:60:2], truth[:60:2] = [rush] * 30, 2
    found, labels = discover(plant(builds, ends=[120] * 30 + [600] * 170))
    assert {found.names[label] for label in labels[:60:2]} == {"Proxy cannons Forge one-base"}
    # Their victims had not chosen yet.
    assert (labels[1:60:2] == -1).all()
    assert_told_apart(labels[60:], truth[60:])


def test_builds_that_fit_no_opening_are_unclassified():
    builds, _ = drawn([STARGATE, ROBO, TWILIGHT])
    builds[0] = [("Nexus", 0)]
    builds[1] = [(*step, "proxy") if step[0] == "Stargate" else step for step in STARGATE]
    builds[2] = [
        *BASICS,
        *[
            (piece, 200)
            for piece in ("Stargate", "FleetBeacon", "Forge", "PhotonCannon", "RoboticsFacility")
        ],
    ]
    assert discover(plant(builds))[1][:3].tolist() == [-1] * 3


def test_seats_and_the_order_of_games_change_nothing():
    games = plant(drawn([STARGATE, ROBO, TWILIGHT])[0])
    found, labels = discover(games)
    backwards = (99_999 - pl.col("game_id").str.tail(5).cast(int)).cast(str)
    mirrored = {
        name: games.scan(name).collect().with_columns(game_id=backwards)
        for name in ("games", "players", "pieces")
    }
    for name in ("players", "pieces"):
        mirrored[name] = mirrored[name].with_columns(player=3 - pl.col("player"))
    again, relabelled = discover(GameSet.of(mirrored))
    assert again.openings == found.openings
    assert relabelled[::-1].tolist() == labels.tolist()


def test_stability_is_scikit_learns_adjusted_rand_index():
    labels, other = np.random.default_rng(0).integers(-1, 4, (2, 300))
    other[:200], expected = labels[:200], []

    def rerun(rows):
        expected.append(adjusted_rand_score(labels[rows], other[rows]))
        return other[rows]

    assert stability(labels, rerun, reruns=3, seed=0)[0] == pytest.approx(np.mean(expected))


def test_the_estimator_gives_the_same_openings():
    games = plant(drawn([STARGATE, ROBO, TWILIGHT])[0])
    _, builds = side_builds(games, 270)["PvP"]
    clusterer = OpeningClusterer(steps=builds.steps).fit(builds.seconds)
    assert clusterer.labels_.tolist() == discover(games)[1].tolist()
    assert clusterer.predict(builds.seconds[:5]).tolist() == clusterer.labels_[:5].tolist()


@parametrize_with_checks(
    [OpeningClusterer()],
    expected_failed_checks=lambda _: {"check_clustering": "its blobs are not times"},
)
def test_the_estimator_follows_scikit_learns_conventions(estimator, check):
    check(estimator)
