import numpy as np
import polars as pl
import pytest
from sklearn.metrics import homogeneity_score

from fogline import bundle
from fogline.discovery.embedding import EmbeddingResult, discover_embedding
from fogline.discovery.embedding.comparison import reading_of
from fogline.discovery.embedding.model import coded
from fogline.errors import NotEnoughDataError, UsageError
from fogline.features.first_builds import first_builds
from papers.planted import PLANS, planted

PAIRS = [(one, two) for one in ("air", "dark", "robo") for two in ("bio", "mech")] * 20
QUICK = {"steps": 800, "max_clusters": 6, "max_mapped": 60, "min_share": 0.15}


@pytest.fixture(scope="module")
def result():
    return discover_embedding(planted(PAIRS), control=True, **QUICK)


def test_first_builds_are_the_first_made_after_the_start():
    games = planted(PAIRS[:6])
    builds = first_builds(games)
    made = games.scan("pieces").filter(pl.col("start_loop") > 0).collect()
    firsts = made.group_by("game_id", "player", "piece").agg(pl.col("start_loop").min())
    rows = games.players.select("game_id", "player").rows()
    for game, player, piece, loop in firsts.rows():
        found = builds.seconds[rows.index((game, player)), builds.pieces.index(piece)]
        assert found == pytest.approx(loop / 22.4)
    assert np.count_nonzero(builds.seconds) == firsts.height


def test_never_is_further_from_early_than_late_is():
    never, early, late = coded(np.array([0, 10, 3000], np.float32), "earliness")
    assert never < late < early


def test_each_race_gets_its_planted_plans_by_name(result):
    assert [side.side for side in result.sides] == ["PvT", "TvP"]
    plans = pl.Series(np.ravel(PAIRS))
    assert homogeneity_score(plans, result.assignments["strategy"].fill_null("")) > 0.95
    for side in result.sides:
        for cluster, name in side.clusters.select("cluster", "strategy").rows():
            plan = plans.filter(result.assignments["strategy"] == name).mode()[0]
            assert side.traits.filter(cluster=cluster)["piece"][0] in PLANS[plan]


def test_the_input_space_tells_real_clusters_from_random_and_shuffled_ones(result):
    hdbscan, kmeans, random, shuffled = result.sides[0].scores["input_silhouette"]
    assert min(hdbscan, kmeans) > 0.9
    assert random < 0.05
    assert shuffled is None or shuffled < 0.4


def test_timings_are_of_those_who_make_the_piece(result):
    rows = result.sides[0].timings.filter(piece="DarkShrine").sort("share")
    assert rows["share"].to_list() == [0, 0, 1]
    assert rows["median"][0] is None
    assert 170 < rows["q1"][2] < rows["median"][2] < rows["q3"][2] < 205


def test_a_saved_model_places_new_games(result, tmp_path):
    bundle.save(result, tmp_path / "model.zip")
    model = bundle.load(EmbeddingResult, tmp_path / "model.zip")
    assert model.place(planted(PAIRS)).equals(result.assignments)
    swapped = [pair[::-1] for pair in PAIRS[:30]]
    placed = model.place(planted([*swapped, ("air", "air")], seed=1))["strategy"].to_numpy()
    plan_of = dict(zip(result.assignments["strategy"], np.ravel(PAIRS), strict=True)) | {None: None}
    assert ([plan_of[name] for name in placed] == np.ravel(swapped)).mean() > 0.9
    assert model.place(planted([("air", "air")])).is_empty()


def test_sampling_is_stated_and_still_assigns_everyone():
    pairs = [("air", "dark"), ("robo", "air"), ("dark", "robo")] * 30
    found = discover_embedding(planted(pairs), max_clustered=100, **QUICK)
    assert "100 drawn at random" in found.sides[0].notes[0]
    assert "show 60 players" in found.sides[0].notes[1]
    assert homogeneity_score(np.ravel(pairs), found.assignments["strategy"].fill_null("")) > 0.9


def test_table_2s_readings():
    readings = [reading_of(value) for value in (-0.2, 0.25, 0.26, 0.5, 0.51, 0.75, 0.76, np.nan)]
    assert readings == ["none", "none", "weak", "weak", "moderate", "moderate", "strong", None]


def test_too_few_players_says_what_would_help():
    with pytest.raises(NotEnoughDataError, match="Add replays"):
        discover_embedding(planted(PAIRS[:20]))


@pytest.mark.parametrize(
    "options", [{"coding": "x"}, {"code_size": 0}, {"noise": -1}, {"max_mapped": 3}, {"steps": 0}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(UsageError):
        discover_embedding(planted(PAIRS[:1]), **options)


def test_real_pvp_has_named_clusters_and_little_noise(real_games):
    found = discover_embedding(real_games.where(pl.col("matchup") == "PvP"), max_mapped=60)
    (side,) = found.sides
    assert side.clusters.height >= 6
    assert found.assignments["strategy"].is_null().mean() <= 0.25
    assert side.traits["cluster"].n_unique() == side.clusters.height
