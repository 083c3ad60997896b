"""What is kept from an earlier run never makes a result differ from one made afresh."""

import shutil
from dataclasses import replace

import polars as pl
import pytest

import fogline
from fogline.reporting import build_map
from fogline.verbs.discover import chapters
from replay_writer import stargate_game
from strategies.planting import BLINK, DARK, ROBO, add, plant, with_eight_workers


def as_zerg(games):
    players = games.players.with_columns(race=pl.lit("Zerg"))
    return replace(games, games=games.games.with_columns(matchup=pl.lit("ZvZ")), players=players)


def report_of(workspace):
    fogline.discover(workspace=workspace)
    return fogline.report(workspace=workspace).read_text("utf-8").splitlines()


def fresh_report_of(workspace, copy):
    shutil.copytree(workspace, copy, ignore=shutil.ignore_patterns("openings.zip", "report*"))
    return report_of(copy)


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    """Two sides in one era, and one of them in a second era too."""
    workspace = add(tmp_path_factory.mktemp("reported"), plant([DARK, BLINK] * 15))
    add(workspace, as_zerg(plant([[("SpawningPool", 40)]] * 4, prefix="z", extras=())))
    add(workspace, with_eight_workers(plant([DARK, ROBO] * 5, prefix="n")))
    report_of(workspace)
    return workspace


@pytest.fixture
def workspace(reported, tmp_path):
    return shutil.copytree(reported, tmp_path / "workspace")


def add_a_game(workspace):
    add(workspace, plant([ROBO, DARK], prefix="a"))


def add_to_the_newer_era(workspace):
    add(workspace, with_eight_workers(plant([BLINK, ROBO] * 10, prefix="a")))


def remove_a_game(workspace):
    fogline.remove("g00000", workspace=workspace)


def rename_an_opening(workspace):
    name = fogline.discover(workspace=workspace).assignments.filter(game_id="g00000")["strategy"][0]
    fogline.rename(name, "My build", workspace=workspace)


def write_a_known_build(workspace):
    (workspace / "known_builds.txt").write_text("[PvP openings]\nMy DTs: Dark Shrine by 5:00\n")


def damage_what_was_kept(workspace):
    (workspace / "results" / "report-fragments.zip").write_bytes(b"PK")


@pytest.mark.parametrize(
    "change",
    [
        *(add_a_game, add_to_the_newer_era, remove_a_game),
        *(rename_an_opening, write_a_known_build, damage_what_was_kept),
    ],
)
def test_after_a_change_the_report_is_that_of_a_fresh_workspace(workspace, tmp_path, change):
    change(workspace)
    assert report_of(workspace) == fresh_report_of(workspace, tmp_path / "fresh")


def test_a_new_game_costs_work_only_on_its_own_side(workspace, monkeypatch):
    described, mapped = [], []
    describe, lay_out = chapters.describe, build_map.lay_out

    def noting_sides(book, *arguments, **options):
        described.append((book.era, book.sides))
        return describe(book, *arguments, **options)

    def noting_dots(points, openings):
        mapped.append(len(points))
        return lay_out(points, openings)

    monkeypatch.setattr(chapters, "describe", noting_sides)
    monkeypatch.setattr(build_map, "lay_out", noting_dots)
    add_a_game(workspace)
    report_of(workspace)
    assert described == [("12-worker", ["PvP"])]
    assert mapped == [32]


def test_the_report_loses_a_minimap_when_its_replay_is_gone(tmp_path):
    replay = stargate_game().write(tmp_path / "game.SC2Replay")
    report = fogline.analyze(replay, workspace=tmp_path / "workspace").report
    assert "<canvas" in report.read_text("utf-8")
    replay.unlink()
    assert "<canvas" not in fogline.report(workspace=report.parent).read_text("utf-8")
