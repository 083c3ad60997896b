"""Planted strategies are found, and nothing is found where nothing was planted."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from fogline.discovery.openings.estimator import OpeningClusterer
from fogline.discovery.run import Settings
from fogline.explain.book import shipped_atlas
from fogline.explain.known_builds import known_builds
from fogline.features.selection import Selection
from fogline.features.steps import side_builds
from fogline.tables import GameSet
from fogline.verbs.discover.chapters import Discovery
from strategies.planting import (
    BASICS,
    BLINK,
    DARK,
    ROBO,
    STARGATE,
    drawn,
    plant,
    with_eight_workers,
)


def discover(games, known=None):
    known = known_builds() if known is None else known
    return Discovery(Settings(use_atlas=False), known).of_era(Selection(games, "12-worker", []))


def names_in(found, chapter="openings"):
    return found.placed.filter(method=chapter)["strategy"].fill_null("").to_numpy()


def assert_told_apart(names, truth):
    """No strategy mixes two planted ones, and nearly everyone has a strategy."""
    assert (names != "").mean() > 0.95
    for name in set(names) - {""}:
        assert np.bincount(truth[names == name]).max() >= 0.97 * (names == name).sum()


@pytest.fixture(scope="module")
def planted():
    builds, truth = drawn([STARGATE, ROBO, DARK, BLINK], 500)
    games = plant(builds)
    return games, truth, discover(games)


def test_four_openings_are_found_and_named_in_players_words(planted):
    _, truth, found = planted
    assert adjusted_rand_score(truth, names_in(found)) > 0.97
    named = [names_in(found)[truth == choice][0] for choice in range(4)]
    assert named[0] == "Oracle opening"
    assert "Immortal" in named[1] or "Robo" in named[1]
    assert named[2:] == ["Dark Templar", "Blink Stalkers"]
    assert min(each.stability for each in found.book.vocabulary("PvP").strategies) > 0.95


def test_a_card_has_the_planted_build_and_a_tell_that_can_be_seen(planted):
    book = planted[2].book
    key = book.find("Dark Templar").key
    steps = book.typical_build(key).filter(pl.col("role").is_in(["base", "gas", "tech"]))
    assert steps["piece", "nth"].rows() == [
        *(("Assimilator", 1), ("Assimilator", 2), ("CyberneticsCore", 1), ("TwilightCouncil", 1)),
        *(("DarkShrine", 1), ("Nexus", 2)),
    ]
    assert steps["seconds"].to_list() == pytest.approx([48, 58, 88, 135, 175, 250], abs=5)
    tell = book.descriptions.tells.row(by_predicate=pl.col("key") == key, named=True)
    assert (tell["sign"], tell["precision"]) == ("Dark Shrine in their main or natural", 1)
    assert 175 <= tell["seconds"] <= 195
    # Research cannot be seen, and a Twilight Council means Dark Templar as often.
    blink = book.descriptions.tells.filter(key=book.find("Blink Stalkers").key)
    assert not any("Blink" in sign for sign in blink["sign"])


def test_known_builds_change_names_and_never_who_plays_what(planted):
    games, _, found = planted
    assert discover(games, known=[]).placed["key"].equals(found.placed["key"])


def test_a_start_with_fewer_workers_keeps_the_openings(planted):
    games, _, found = planted
    assert found.book.place(with_eight_workers(games))["key"].equals(found.placed["key"])


def test_seats_and_the_order_of_games_change_nothing(planted):
    games, _, found = planted
    backwards = (99_999 - pl.col("game_id").str.tail(5).cast(int)).cast(str)
    mirrored = {
        name: games.scan(name).collect().with_columns(game_id=backwards)
        for name in ("games", "players", "pieces")
    }
    for name in ("players", "pieces"):
        mirrored[name] = mirrored[name].with_columns(player=3 - pl.col("player"))
    assert names_in(discover(GameSet.of(mirrored)))[::-1].tolist() == names_in(found).tolist()


def test_the_estimator_gives_the_same_openings(planted):
    games, _, found = planted
    _, builds = side_builds(games, 330)["PvP"]
    clusterer = OpeningClusterer(steps=builds.steps).fit(builds.seconds)
    assert adjusted_rand_score(clusterer.labels_, names_in(found)) == 1
    assert clusterer.predict(builds.seconds[:5]).tolist() == clusterer.labels_[:5].tolist()


@pytest.mark.parametrize(
    ("other", "chapter"),
    [
        ([(*step, "proxy") if step[0] == "Stargate" else step for step in STARGATE], "openings"),
        ([*STARGATE, *[("Stargate", 210)] * 2, *[("Oracle", 260)] * 3], "openings"),
        ([("Phoenix", 180) if step[0] == "Oracle" else step for step in STARGATE], "openings"),
        ([("Nexus", 62) if step == ("Nexus", 200) else step for step in STARGATE], "starts"),
    ],
    ids=["place", "count", "choice", "order"],
)
def test_builds_that_differ_in_one_way_only_are_told_apart(other, chapter):
    builds, truth = drawn([STARGATE, other], 200)
    assert_told_apart(names_in(discover(plant(builds)), chapter), truth)


def test_armies_are_told_apart_and_a_short_game_has_none():
    skytoss = [*STARGATE, *[("VoidRay", 400)] * 8, *[("Carrier", 550)] * 4]
    stalkers = [*STARGATE, *[("Stalker", 400)] * 20]
    builds, truth = drawn([skytoss, stalkers], 200)
    names = names_in(discover(plant(builds, ends=[410] + [700] * 99)), "armies")
    assert names[:2].tolist() == ["", ""]
    assert names[2:].tolist() == [("Skytoss", "Stalkers")[choice] for choice in truth[2:]]


@pytest.mark.parametrize("seed", range(3))
def test_one_build_with_noise_has_no_openings(seed):
    on_the_horizon = [("Forge", 328), ("TwilightCouncil", 332)]
    found = discover(plant([[*STARGATE, *on_the_horizon]] * 300, seed=seed))
    assert found.book.vocabulary("PvP") is None


@pytest.mark.parametrize(
    ("steps", "proxies"),
    [
        ([("Gateway", 100)], {"Gateway"}),
        ([("Gateway", 230)], set()),
        ([("DarkShrine", 230)], {"DarkShrine"}),
        ([("ShieldBattery", 230)], set()),
    ],
)
def test_a_late_forward_building_is_a_proxy_only_as_tech(steps, proxies):
    build = [*BASICS, *((*step, "proxy") for step in steps)]
    _, builds = side_builds(plant([build, BASICS]), 270)["PvP"]
    assert {step.piece for step in builds.steps if step.proxy} == proxies


def test_a_rush_that_ends_the_game_is_a_start_and_its_victim_has_no_opening():
    rush = [*BASICS[:17], ("Pylon", 18), ("Forge", 38), ("PhotonCannon", 80, "proxy")]
    builds, _ = drawn([STARGATE, ROBO], 200)
    builds[:40:2] = [rush] * 20
    found = discover(plant(builds, ends=[120] * 20 + [700] * 80))
    assert set(names_in(found, "starts")[:40:2]) == {"Cannon rush"}
    assert not any("Oracle" in name or "Robo" in name for name in names_in(found)[1:40:2])


def test_the_atlas_has_the_builds_that_players_know_in_few_families():
    book = shipped_atlas().book
    wanted = {
        "PvZ": ("Glaive Adepts", "Dark Templar", "Chargelots"),
        "PvT": ("Blink Stalkers",),
        "TvZ": ("Banshee", "Battlecruiser"),
        "ZvT": ("Mutalisks", "Nydus"),
    }
    for side, words in wanted.items():
        assert all(any(word in name for name in book.vocabulary(side).names) for word in words)
    for vocabulary in book.vocabularies:
        assert len({each.family for each in vocabulary.strategies}) <= 8
        spellings = {tuple(sorted(name.lower().split())) for name in vocabulary.names}
        assert len(spellings) == len(vocabulary.names) <= 32
    assert len(book.vocabularies) == 27


def test_no_name_claims_a_proxy_or_a_base_that_its_players_lack(real_games):
    placed = shipped_atlas().book.place(real_games).filter(method="openings")
    for side, (players, builds) in side_builds(real_games, 330).items():
        names = players.join(placed, ["game_id", "player"], maintain_order="left")["strategy"]
        taken = np.isfinite(builds.seconds)
        has_proxy = taken[:, [step.proxy for step in builds.steps]].any(axis=1)
        is_natural = [
            step.role == "base" and step.nth == 2 and "Orbital" not in step.piece
            for step in builds.steps
        ]
        has_natural = taken[:, is_natural].any(axis=1)
        says = names.fill_null("").str.to_lowercase().str.contains
        assert has_proxy[says("^proxy").to_numpy()].sum() >= 0.95 * says("^proxy").sum(), side
        assert not has_natural[says("^one-base").to_numpy()].any(), side
        expands = (says(" expand$") & ~says("before|after|no expand|later expand")).to_numpy()
        assert has_natural[expands].sum() >= 0.9 * expands.sum(), side


@parametrize_with_checks(
    [OpeningClusterer()],
    expected_failed_checks=lambda _: {"check_clustering": "its blobs are not times"},
)
def test_the_estimator_follows_scikit_learns_conventions(estimator, check):
    check(estimator)
