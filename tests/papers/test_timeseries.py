import numpy as np
import polars as pl
import pytest
from sklearn.model_selection import ShuffleSplit

from fogline import bundle
from fogline.discovery.timeseries import (
    Recipe,
    TimeseriesResult,
    discover_timeseries,
    split_cluster,
)
from fogline.errors import NotEnoughDataError, UsageError
from fogline.features.series import game_series
from fogline.rules.races import MATCHUPS
from fogline.studies.thesis.figures.clusters import recovery_blocks
from fogline.studies.thesis.recovery import Recovery, score_recovery, summarise, trials
from fogline.tables import GameSet
from papers.planted import planted
from simulated import simulate
from thesis_recipe import plain_clusters, same_partition

# Only player 2 differs, so player 1 can tell the cluster only by scouting.
PAIRS = [("robo", "air")] * 60 + [("robo", "dark")] * 40 + [("robo", "cannons")] * 30
TRUTH = np.repeat([0, 1, 2], [60, 40, 30])


def discover(games, **options):
    return discover_timeseries(games, **{"trees": 20, "min_share": 0.2} | options)


@pytest.fixture(scope="module")
def games():
    return planted(PAIRS)


@pytest.fixture(scope="module")
def result(games):
    return discover(games)


def test_appendix_a4():
    counts = {
        (1, "Probe"): (0, 1),
        (1, "Nexus"): (2, 3),
        (2, "Probe"): (5, 10),
        (2, "Nexus"): (6, 12),
    }
    pieces = [
        {"game_id": "g", "player": player, "piece": piece, "start_loop": 672 * (nth >= at_start)}
        for (player, piece), (at_start, later) in counts.items()
        for nth in range(later)
    ]
    tables = {
        "games": pl.DataFrame({"game_id": ["g"], "matchup": "PvP", "end_loop": 672}),
        "players": pl.DataFrame({"game_id": "g", "player": [1, 2], "race": "Protoss"}),
        "pieces": pl.DataFrame(pieces),
    }
    series = game_series(GameSet.of(tables), 60, pieces=("Probe", "Nexus"))
    assert series.at(0).vectors().tolist() == [[0, 2, 5, 6]]
    assert series.at(30).vectors().tolist() == [[0, 2, 5, 6, 1, 3, 10, 12]]
    assert len(series.at(60)) == 0


@pytest.mark.parametrize("linkage", ["cosine", "chord", "euclidean", "manhattan"])
def test_planted_clusters_are_found(games, linkage):
    assert discover(games, linkage=linkage).labels.tolist() == TRUTH.tolist()


def test_clusters_are_explained_by_the_planted_pieces(result):
    assert result.clusters["seat_1"].to_list() == [None] * 3
    assert result.clusters["seat_2"][0] in ("Stargate", "Oracle", "Fleet Beacon")
    assert result.clusters["seat_2"][2] in ("Forge", "Photon Cannon", "Zealot")
    by_seat = result.importance_by("seat")
    assert by_seat.group_by("cluster").sum()["importance"].to_list() == pytest.approx([1, 1, 1])
    assert by_seat.filter(seat=2)["importance"].min() > 0.9
    curve = result.profiles.filter(cluster=3, seat=2, piece="Forge")["mean_count"]
    assert (curve[1], curve[3]) == (0, 1)


def assert_plain_recipe(games):
    expected = plain_clusters(game_series(games, 270).at(270).vectors())
    if len(expected):
        assert same_partition(discover_timeseries(games, trees=1).labels, expected)
    else:
        with pytest.raises(NotEnoughDataError):
            discover_timeseries(games)


def test_the_partition_is_scipys_on_simulated_games():
    assert_plain_recipe(simulate(500, matchups=["TvZ"], until_seconds=270))


@pytest.mark.parametrize("matchup", MATCHUPS)
def test_the_partition_is_scipys_on_real_games(real_games, matchup):
    assert_plain_recipe(real_games.where(pl.col("matchup") == matchup))


def test_seats_go_by_race_whoever_is_player_1():
    pairs = [("air", "bio"), ("bio", "air"), ("air", "mech"), ("mech", "air")] * 20
    found = discover(planted(pairs), min_share=0.3)
    assert found.seats == ("Protoss", "Terran")
    assert same_partition(found.labels, np.tile([0, 0, 1, 1], 20))


def test_the_symmetric_recipe_joins_mirrored_clusters():
    pairs = [("robo", "robo"), ("robo", "robo"), ("air", "robo"), ("robo", "air")] * 25
    assert discover(planted(pairs)).clusters.height >= 3
    found = discover(planted(pairs), symmetric=True, min_share=0.3)
    assert same_partition(found.labels, np.tile([0, 0, 1, 1], 25))
    assert found.clusters["seat_2"].to_list() == [None, None]


def test_weights_decide_which_difference_counts():
    crossed = planted([(one, two) for one in ("air", "robo") for two in ("dark", "cannons")] * 20)
    for pieces, truth in ((("Stargate", "Immortal"), [0, 0, 1, 1]), (("Forge",), [0, 1, 0, 1])):
        found = discover(crossed, weights=dict.fromkeys(pieces, 10.0), min_share=0.3)
        assert same_partition(found.labels, np.tile(truth, 20))


def test_the_narrowest_weight_counts():
    recipe = Recipe(weights={"building": 2, "tech": 3, "Forge": 4})
    pieces = ("Probe", "Nexus", "DarkShrine", "Forge")
    assert [recipe.weight_of(piece) for piece in pieces] == [1, 2, 3, 4]


def test_a_dominant_cluster_splits_further():
    games = planted([("robo", "air"), ("robo", "dark"), ("cannons", "cannons")] * 40)
    coarse = discover(games, max_clusters=2)
    assert same_partition(split_cluster(games, coarse, trees=5).labels, np.tile([0, 1], 40))


def test_beyond_max_games_the_rest_are_placed_and_it_says_so(games):
    found = discover(games, max_games=80, min_share=0.16)
    assert len(found.tree) == 79
    assert same_partition(found.labels, TRUTH)
    assert "80 games drawn at random from 130" in found.notes[0]


def test_games_that_end_before_the_horizon_are_left_out():
    found = discover(planted(PAIRS, seconds=[100] * 5 + [400] * 125))
    assert found.assignments.height == 125
    assert found.notes == ["Left out 5 of 130 games: ended before 4:30."]


@pytest.mark.parametrize(
    ("pairs", "options", "message"),
    [
        (PAIRS[:10], {}, "Only 10 games .* Add replays"),
        (PAIRS, {"horizon_seconds": 600}, "Only 0 games"),
        (PAIRS, {"horizon_seconds": 0.1}, "alike"),
        (PAIRS[:60] + [("cannons", "dark")] * 8, {}, "only 11.8% .* lower minimum share"),
        ([], {}, "no games"),
    ],
)
def test_too_little_data_says_what_would_help(pairs, options, message):
    with pytest.raises(NotEnoughDataError, match=message):
        discover(planted(pairs), **options)


@pytest.mark.parametrize(
    "options",
    [
        {"linkage": "single"},
        {"index": "best"},
        {"min_share": 5},
        {"max_clusters": 1},
        {"weights": {"Forgery": 1}},
        {"weights": {"Forge": -1}},
        {"horizon_seconds": 0},
        {"trees": 0},
    ],
)
def test_bad_settings_are_refused(games, options):
    with pytest.raises(UsageError):
        discover(games, **options)


def test_matchups_are_not_pooled():
    with pytest.raises(UsageError, match="PvP, PvT"):
        discover(planted([("air", "air"), ("air", "bio")]))


def accuracies(recovery):
    return dict(recovery.scores.select("column", "accuracy").rows())


def test_only_what_was_scouted_reveals_the_opponent(games, result):
    seeing = accuracies(score_recovery(games, result, trees=20))
    assert seeing["1"] < 0.6 < 0.95 < min(seeing["1+V"], seeing["1+V*"], seeing["2"])
    blind = accuracies(score_recovery(planted(PAIRS, scouted=0), result, trees=20))
    assert blind["1"] == blind["1+V"] == blind["1+V*"] < 0.6


def test_recovery_counts_what_was_on_screen_and_says_so(result):
    games = planted(PAIRS, on_screen=False)
    camera = score_recovery(games, result, trees=10)
    fog = score_recovery(games, result, trees=10, view="fog")
    assert accuracies(camera)["1+V*"] < 0.6 < 0.9 < accuracies(fog)["1+V*"]
    assert "on the player's screen" in recovery_blocks(camera)[0].caption
    assert "out of the fog" in recovery_blocks(fog)[0].caption


def test_results_print_briefly(result):
    assert len(repr(result)) < 400


def test_games_without_vision_stay_out_of_the_fog_columns(result):
    games = planted(PAIRS, vision=["simulated", "unavailable"] * 65)
    recovery = score_recovery(games, result, trees=20)
    assert recovery.scores["predictions"].to_list() == [130, 65, 65, 130]
    assert accuracies(recovery)["1+V*"] > 0.9
    unseen = score_recovery(planted(PAIRS, vision=["off"] * 130), result, trees=5)
    assert list(accuracies(unseen)) == ["1", "2"]


def test_held_out_games_never_shape_the_training_labels():
    splitter = ShuffleSplit(1, test_size=0.25, random_state=0)
    series = game_series(simulate(200, matchups=["PvP"], until_seconds=270), 270)
    (before,) = trials(series, 270, Recipe(min_share=0), splitter)
    series.values[before.test] *= 7
    (after,) = trials(series, 270, Recipe(min_share=0), splitter)
    np.testing.assert_array_equal(before.labels[before.train], after.labels[after.train])


def test_accuracy_is_adjusted_by_equation_3_1():
    runs = {
        "column": "2",
        "accuracy": [0.6, 0.9],
        "baseline": [0.2, 0.8],
        "clusters": 2,
        "games": 9,
    }
    summary = summarise(pl.DataFrame(runs), "column")
    assert summary["adjusted", "adjusted_deviation"].row(0) == pytest.approx((0.5, 0))


def test_results_survive_storage(games, result, tmp_path):
    recovery = score_recovery(games, result, trees=2)
    bundle.save(result, tmp_path / "result.zip")
    bundle.save(recovery, tmp_path / "recovery.zip")
    loaded = bundle.load(TimeseriesResult, tmp_path / "result.zip")
    assert (loaded.recipe, loaded.index) == (result.recipe, result.index)
    assert loaded.assignments.equals(result.assignments)
    assert bundle.load(Recovery, tmp_path / "recovery.zip").scores.equals(recovery.scores)
