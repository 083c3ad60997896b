"""`discover`, `rename`, `scout` and `export splits` on a workspace."""

from dataclasses import replace

import polars as pl
import pytest

import fogline
from fogline import atlas
from fogline.errors import NotEnoughDataError, UsageError
from fogline.sources.simulation import simulate
from fogline.tables import GAME_TABLES
from fogline.workspace.store import Workspace
from openings.planting import ROBO, STARGATE, TWILIGHT, drawn, plant


def add(root, games):
    Workspace.open(root, create=True).add(
        {name: games.scan(name).collect() for name in GAME_TABLES}
    )


def test_five_games_get_the_atlass_names_and_another_era_is_said(tmp_path):
    games = simulate(5, matchups=["PvT"], until_seconds=300)
    add(tmp_path, replace(games, games=games.games.with_columns(era=pl.lit("8-worker"))))
    run = fogline.discover(workspace=tmp_path)
    assert all(side.from_atlas for side in run.book.sides.values())
    assert run.assignments["strategy"].count() >= 8
    assert any("atlas is from the 12-worker era" in note for note in run.notes)
    with pytest.raises(NotEnoughDataError, match="too few"):
        fogline.discover(workspace=tmp_path, use_atlas=False)


def test_from_200_players_a_side_has_its_own_openings(tmp_path):
    for players, from_atlas in ((198, True), (200, False)):
        add(tmp_path / str(players), plant(drawn([STARGATE, ROBO], players)[0]))
        assert (
            fogline.discover(workspace=tmp_path / str(players)).book.sides["PvP"].from_atlas
            == from_atlas
        )


def test_the_atlas_is_small():
    assert atlas.OPENINGS.stat().st_size + atlas.TIMINGS.stat().st_size < 2e6
    assert sum(path.stat().st_size for path in atlas.FOLDER.glob("*.zip")) < 10e6


def test_a_name_follows_its_opening_when_games_are_added(tmp_path):
    first, truth = drawn([STARGATE, ROBO], 240)
    games = plant([*first, *drawn([TWILIGHT, TWILIGHT, ROBO], 600)[0]], extras=())
    add(tmp_path, games.only(games.games["game_id"][:120]))
    fogline.rename("stargate oracle expand", "Sky = limit", workspace=tmp_path)
    add(tmp_path, games.only(games.games["game_id"][120:]))
    named = fogline.export("assignments", workspace=tmp_path).collect()["strategy"]
    assert (len(named), named.n_unique()) == (840, 3)
    assert (
        named.eq_missing("Sky = limit").arg_true().to_list() == (truth == 0).nonzero()[0].tolist()
    )
    with pytest.raises(UsageError, match="Did you mean 'Robo Immortal expand'"):
        fogline.rename("Robo Imortal", "x", workspace=tmp_path)


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    """Hero plays Stargate in 30 games and loses them to Robo. Two accounts are called Twin."""
    builds = [STARGATE, ROBO] * 30 + drawn([STARGATE, ROBO, TWILIGHT], 340)[0]
    games, row = plant(builds, extras=()), pl.int_range(pl.len())
    hero = (row < 60) & (row % 2 == 0)
    players = games.players.with_columns(
        account=pl.when(hero).then(pl.lit("1-S2-1-1")).otherwise(pl.format("1-S2-1-{}", row + 2)),
        name=pl.when(hero)
        .then(pl.lit("Hero"))
        .when(row >= 398)
        .then(pl.lit("Twin"))
        .otherwise(pl.format("p{}", row)),
        result=pl.when(row % 2 == 0).then(pl.lit("loss")).otherwise(pl.lit("win")),
    )
    root = tmp_path_factory.mktemp("league")
    add(root, replace(games, players=players))
    return root


def test_scout_sets_a_player_against_the_field(league):
    dossier = fogline.scout(" hero ", workspace=league)
    row = dossier.openings.row(0, named=True)
    assert (dossier.games, row["strategy"], row["share"], row["losses"]) == (
        30,
        "Stargate Oracle expand",
        1,
        30,
    )
    assert row["field"] == pytest.approx(0.31, abs=0.06)
    assert row["tell"].startswith("Stargate by")
    assert dossier.answers["answer"][0] == "Robo Immortal expand"
    assert dossier.recent.height == 10


def test_scout_suggests_names_and_keeps_namesakes_apart(league):
    with pytest.raises(UsageError, match="Did you mean Hero"):
        fogline.scout("Heor", workspace=league)
    with pytest.raises(UsageError, match=r"(?s)Several accounts.*1-S2-1-401.*1-S2-1-400"):
        fogline.scout("Twin", workspace=league)
    assert fogline.scout("1-S2-1-400", workspace=league).games == 1
    assert fogline.scout("Twin", workspace=league, all_accounts=True).games == 2


def test_splits_list_each_cluster_and_share_no_game(league):
    splits = fogline.export("splits", workspace=league).collect()
    assert splits.group_by("strategy").agg(pl.col("part").n_unique())["part"].to_list() == [3] * 3
    assert splits.group_by("path").agg(pl.col("part").n_unique())["part"].max() == 1


def test_a_name_does_not_move_to_a_wider_opening(tmp_path):
    early = [*STARGATE[:2], ("Forge", 40)]
    add(tmp_path, plant(drawn([STARGATE, ROBO, TWILIGHT, early])[0], extras=()))
    names = fogline.discover(workspace=tmp_path).book.sides["PvP"].names
    fogline.rename(next(name for name in names if "Oracle" in name), "Ours", workspace=tmp_path)
    with pytest.raises(UsageError, match="Unclassified"):
        fogline.rename("Ours", "Unclassified", workspace=tmp_path)
    run = fogline.discover(workspace=tmp_path, horizon="1:20")
    assert "Ours" not in run.strategies["strategy"]
    assert any("'Ours'" in note for note in run.notes)
    assert "Ours" in fogline.discover(workspace=tmp_path).strategies["strategy"]


def test_a_step_of_the_few_long_games_does_not_name_an_opening(tmp_path):
    builds = [[*STARGATE, ("FleetBeacon", 500)]] * 6 + drawn([STARGATE, ROBO], 394)[0]
    add(tmp_path, plant(builds, ends=[700] * 3 + [300] * 197, extras=()))
    run = fogline.discover(workspace=tmp_path, horizon="10:00")
    assert sorted(run.book.sides["PvP"].names) == ["Robo Immortal expand", "Stargate Oracle expand"]
    assert any("end before 10:00" in note for note in run.notes)
