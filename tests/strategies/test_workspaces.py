"""One vocabulary in every workspace and era, with what is new, and the user's names."""

from dataclasses import replace

import polars as pl
import pytest

import fogline
from fogline import atlas
from fogline.errors import NotEnoughDataError, UsageError
from fogline.explain.book import shipped_atlas
from fogline.verbs.atlas import is_copy_of
from simulated import simulate
from sources.helpers import planted_builds
from strategies.planting import (
    BLINK,
    DARK,
    ROBO,
    STARGATE,
    TEMPEST,
    add,
    drawn,
    plant,
    with_eight_workers,
)


def table(name, workspace, **options):
    return fogline.export(name, workspace=workspace, **options).collect()


def openings(workspace):
    return table("assignments", workspace, method="openings").sort("game_id", "player")["strategy"]


def test_the_atlas_is_small():
    assert sum(path.stat().st_size for path in atlas.FOLDER.glob("*.zip")) < 10e6


def test_one_game_has_three_chapters_and_needs_the_atlas(tmp_path):
    add(tmp_path, plant([[*DARK, *[("Stalker", 400)] * 20], BLINK]))
    rows = table("assignments", tmp_path).filter(player=1)
    chapters = dict(rows["method", "strategy"].rows())
    assert chapters["starts"].startswith("Two-Gate start")
    assert "Dark Templar" in chapters["openings"]
    assert chapters["armies"].startswith("Stalker")
    assert set(fogline.discover(workspace=tmp_path, method="armies").assignments["method"]) == {
        "armies"
    }
    with pytest.raises(NotEnoughDataError, match="too few"):
        fogline.discover(workspace=tmp_path, use_atlas=False)


def test_more_games_keep_every_name_and_the_export_has_their_own_shares(tmp_path):
    before = openings(add(tmp_path, plant([DARK, BLINK] * 3, prefix="a", extras=())))
    after = openings(add(tmp_path, plant([DARK, DARK, DARK, BLINK] * 75, extras=())))
    assert after[:6].equals(before)
    listed = table("openings", tmp_path)
    assert set(shipped_atlas().book.vocabulary("PvP").names) <= set(listed["name"])
    assert listed.filter(name=before[0])["share"].item() == pytest.approx(228 / 306)


def test_a_build_that_the_atlas_lacks_is_new_and_keeps_the_users_name(tmp_path):
    add(tmp_path, plant([TEMPEST] * 15 + drawn([STARGATE, ROBO, BLINK], 485)[0], extras=()))
    named = openings(tmp_path)
    assert named.eq_missing(named[0]).arg_true().to_list() == list(range(15))
    assert table("openings", tmp_path).filter(name=named[0])["new"].item()
    fogline.rename(named[0], "Tempest rush", workspace=tmp_path)
    # Among many more games it no longer stands out.
    add(tmp_path, plant(drawn([STARGATE, ROBO, BLINK], 900)[0], extras=(), prefix="h"))
    assert openings(tmp_path).eq_missing("Tempest rush").arg_true().to_list() == list(range(15))


@pytest.mark.parametrize(("accounts", "is_new"), [(40, False), (2, True)])
def test_a_step_that_everybody_takes_is_new_only_among_few_people(tmp_path, accounts, is_new):
    novelty = ("Mothership", 200)
    games = plant([[*DARK, novelty], [*BLINK, novelty]] * 20, extras=())
    account = (pl.int_range(pl.len()) % accounts).cast(pl.String)
    games = replace(games, players=games.players.with_columns(account=account))
    run = fogline.discover(workspace=add(tmp_path, games))
    assert any(each.is_new for each in run.book.by_key.values()) == is_new


def test_nothing_is_new_in_the_games_that_the_atlas_never_saw_but_are_like_its_own(
    real_games, tmp_path
):
    tests = real_games.where(pl.col("path").str.contains(r"[/\\][0-3][^/\\]*$"))
    run = fogline.discover(workspace=add(tmp_path, tests))
    assert [each.name for each in run.book.by_key.values() if each.is_new] == []


def test_every_era_is_analysed_apart_with_its_own_timings(tmp_path):
    add(tmp_path, plant([DARK, BLINK] * 30, extras=()))
    add(
        tmp_path, with_eight_workers(plant([DARK, DARK] * 5 + [BLINK, ROBO], extras=(), prefix="n"))
    )
    run = fogline.discover(workspace=tmp_path)
    assert (run.era, list(run.books)) == ("8-worker", ["8-worker", "12-worker"])
    assert run.assignments.height == 72
    dark = run.placed.filter(game_id="g00000", player=1, method="openings")["key"].item()
    assert run.placed.filter(key=dark)["era"].value_counts().sort("era").rows() == [
        ("12-worker", 30),
        ("8-worker", 10),
    ]
    shrines = [
        book.typical_build(dark).filter(piece="DarkShrine")["seconds"].item()
        for book in run.books.values()
    ]
    assert shrines == pytest.approx([205, 175], abs=5)

    # One player's Blink has the atlas's timings, moved by as much as the era's games run late.
    blink = run.placed.filter(game_id="n00005", player=1, method="openings")["key"].item()
    moved, usual = (
        book.typical_build(blink)["seconds"][-1] for book in (run.book, shipped_atlas().book)
    )
    assert moved - usual == pytest.approx(30, abs=8)


def test_a_large_table_hides_no_replays(tmp_path):
    planted_builds(200).write_csv(tmp_path / "builds.csv")
    fogline.ingest(tmp_path / "builds.csv", workspace=add(tmp_path / "w", plant([DARK, BLINK])))
    run = fogline.discover(workspace=tmp_path / "w")
    assert list(run.books) == ["12-worker", "table"]
    assert run.assignments["strategy"].count() == 202


def test_a_narrower_discovery_leaves_the_other_sides_strategies_alone(tmp_path):
    planted_builds(200).with_columns(name=pl.lit("Bo")).write_csv(tmp_path / "builds.csv")
    fogline.ingest(tmp_path / "builds.csv", workspace=add(tmp_path / "w", plant([DARK, BLINK])))
    before = fogline.scout("Bo", workspace=tmp_path / "w").openings
    assert before["strategy"].count() == 2
    for _ in range(2):
        assert fogline.discover(workspace=tmp_path / "w", matchup="PvP").assignments.height == 2
    assert fogline.scout("Bo", workspace=tmp_path / "w").openings.equals(before)


def test_the_thesiss_clusters_are_found_in_every_era(tmp_path):
    games = simulate(160, matchups=["PvP"], until_seconds=300)
    lengths = pl.lit(6700, pl.Int32)
    era = pl.when(pl.int_range(pl.len()) < 70).then(pl.lit("8-worker")).otherwise("era")
    add(tmp_path, replace(games, games=games.games.with_columns(era=era, end_loop=lengths)))
    run = fogline.discover(workspace=tmp_path, method="timeseries", min_share=0.02)
    counts = run.strategies.group_by("era").agg(pl.sum("count")).sort("era")
    assert counts.rows() == [("12-worker", 90), ("8-worker", 70)]


def test_a_name_holds_in_every_era_and_without_the_atlas(tmp_path):
    builds, truth = drawn([DARK, ROBO], 100)
    add(tmp_path, plant(builds, extras=()))
    is_dark = (truth == 0).tolist()
    fogline.rename(openings(tmp_path)[is_dark.index(True)].upper(), "DT = doom", workspace=tmp_path)
    add(tmp_path, with_eight_workers(plant([DARK, ROBO], extras=(), prefix="n")))
    assert openings(tmp_path).eq_missing("DT = doom").to_list() == [*is_dark, True, False]
    fogline.discover(workspace=tmp_path, use_atlas=False)
    assert openings(tmp_path).eq_missing("DT = doom").to_list() == is_dark
    for new_name in ("Unclassified", " "):
        with pytest.raises(UsageError, match="must not be empty"):
            fogline.rename("DT = doom", new_name, workspace=tmp_path)
    with pytest.raises(UsageError, match="Did you mean 'DT = doom'"):
        fogline.rename("DT = dom", "x", workspace=tmp_path)


def test_a_name_waits_rather_than_move_to_a_wider_opening(tmp_path):
    forge = [*STARGATE[:33], ("Forge", 40), ("PhotonCannon", 75, "proxy")]
    add(tmp_path, plant(drawn([DARK, STARGATE, ROBO, forge], 200, seed=1)[0], extras=()))
    dark = next(name for name in openings(tmp_path) if name and "Dark" in name)
    fogline.rename(dark, "Ours", workspace=tmp_path)
    run = fogline.discover(workspace=tmp_path, horizon="2:00")
    assert "Ours" not in run.strategies["strategy"]
    assert "Ours" in fogline.discover(workspace=tmp_path).strategies["strategy"]


def test_the_flow_counts_what_follows_what(tmp_path):
    add(tmp_path, plant([DARK, BLINK, BLINK, BLINK], extras=()))
    steps = table("flow", tmp_path).filter(method="starts")
    assert steps["next"].to_list() == openings(tmp_path)[:2].reverse().to_list()
    assert steps["players", "share"].rows() == [(3, 0.75), (1, 0.25)]


def test_splits_list_each_strategy_and_share_no_game(tmp_path):
    splits = table("splits", add(tmp_path, plant(drawn([DARK, BLINK], 200)[0], extras=())))
    assert splits.group_by("strategy").agg(pl.col("part").n_unique())["part"].to_list() == [3, 3]
    assert splits.group_by("path").agg(pl.col("part").n_unique())["part"].max() == 1


@pytest.mark.parametrize("races", [None, ("Brit", "Brit"), ("Brit", "Frank")])
def test_a_tables_report_does_not_depend_on_what_its_sides_are_called(tmp_path, races):
    row = pl.int_range(pl.len())
    rows = planted_builds(200).with_columns(game=row // 2, result=row % 2)
    rows.with_columns(**{"race": pl.Series(races * 100)} if races else {}).write_csv(
        tmp_path / "rivals.csv"
    )
    fogline.ingest(tmp_path / "rivals.csv", workspace=tmp_path / "w")
    assert fogline.discover(workspace=tmp_path / "w").agreement["purity"].min() == 1
    assert "won and lost" in fogline.report(workspace=tmp_path / "w").read_text(encoding="utf-8")


def test_a_table_of_single_players_has_its_win_rates(tmp_path):
    result = pl.when(strategy="air").then(pl.lit("win")).otherwise(pl.lit("loss"))
    planted_builds(200).with_columns(result=result).write_csv(tmp_path / "alone.csv")
    fogline.ingest(tmp_path / "alone.csv", workspace=tmp_path / "w")
    listed = table("openings", tmp_path / "w")
    assert listed["games"].sum() == 200
    assert set(listed["wins"] / listed["games"]) == {0, 1}


def test_test_games_without_a_seed_are_held_out_too():
    games = plant([DARK, BLINK] * 4)
    rows = games.games.with_columns(
        seed=pl.Series([None, 7, 8, None]), unseeded_id=pl.Series([None, "u1", "u2", None])
    )
    tests = rows.head(2).with_columns(game_id=pl.Series(["g00000", "a repaired copy"]))
    assert rows.select(is_copy_of(replace(games, games=tests))).to_series().to_list() == [
        True,
        True,
        False,
        False,
    ]
