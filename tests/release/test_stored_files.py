"""What users stored with version 0.1.0 opens whole, and answers as it did."""

import json
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import fogline
from fogline import bundle
from fogline.discovery.embedding import EmbeddingResult
from fogline.workspace.store import Workspace
from release.questions import OWN_NAME, live_answers, replay_answers, table_answers

pytestmark = pytest.mark.usefixtures("upgraded")

# Each map now has one name and one id, whatever its copies were called.
REDEFINED_COLUMNS = ("map", "map_id")


def answer(released, name):
    return pl.read_parquet(released / "answers" / f"{name}.parquet")


def assert_same_rows(now, then):
    assert then.height
    assert_frame_equal(now.select(then.columns), then, check_row_order=False, check_dtypes=False)


def players_of(assignments):
    return set(assignments.select("game_id", "player").rows())


def has_its_file(path):
    return Path(path).is_file()


def test_every_game_and_player_is_still_there(released):
    for table in ("games", "players"):
        then = answer(released, table).drop(REDEFINED_COLUMNS, strict=False)
        assert_same_rows(fogline.export(table).collect(), then)


def test_games_whose_files_are_gone_keep_every_row(released):
    """The others may be read again, by a better reader, but must not come out empty."""
    paths = answer(released, "games").select("game_id", "path").rows()
    is_gone = pl.col("game_id").is_in([game for game, path in paths if not has_its_file(path)])
    for table in ("pieces", "sightings", "camera_sightings", "base_visits"):
        now, then = fogline.export(table).collect(), answer(released, table)
        assert_same_rows(now.filter(is_gone), then.filter(is_gone))
        if table in ("pieces", "sightings"):
            assert set(now["game_id"]) >= set(then["game_id"])


def test_files_that_are_read_again_keep_their_game_ids(released):
    files, then = [released / "replays", released / "builds.csv"], answer(released, "games")
    fogline.ingest(files)
    assert_same_rows(fogline.export("games").collect(), then.select("game_id", "path"))
    fogline.ingest(files, workspace="new")
    from_files = then.filter([has_its_file(path) for path in then["path"]]).select(
        "game_id", "path"
    )
    assert_same_rows(fogline.export("games", workspace="new").collect(), from_files)


@pytest.mark.parametrize("method", ["timeseries", "embedding"])
def test_the_papers_methods_keep_their_clusters(released, method):
    now = fogline.export("assignments", method=method).collect()
    assert_same_rows(now, answer(released, "assignments").filter(method=method))


def test_a_users_name_goes_to_the_opening_that_most_of_its_players_have(released):
    then = answer(released, "assignments").filter(method="openings")
    named = players_of(then.filter(strategy=OWN_NAME))
    opened = fogline.export("assignments", method="openings").collect()
    fogline.discover()
    found_again = fogline.export("assignments", method="openings").collect()
    for now in (opened, found_again):
        assert players_of(now) >= players_of(then)
        theirs = now.join(then.filter(strategy=OWN_NAME), on=["game_id", "player"], how="semi")
        assert theirs["strategy"].mode().to_list() == [OWN_NAME]
        renamed = players_of(now.filter(strategy=OWN_NAME))
        assert len(renamed & named) / len(renamed) > len(named) / len(players_of(then))


def test_pseudonyms_stay_the_same(released):
    now = fogline.export("players", pseudonyms=True).collect()
    assert_same_rows(now, answer(released, "pseudonyms").select("name", "account", "clan"))


def test_the_report_and_the_workspaces_predictor_need_no_new_run(released):
    assert "Zoë" in fogline.report().read_text(encoding="utf-8")
    found = fogline.predict(released / "replays/unscouted.SC2Replay", at=60)
    assert found.probabilities["probability"].sum() == pytest.approx(2, abs=1e-3)


def test_a_saved_embedding_places_players_as_it_did(released):
    embedding = bundle.load(EmbeddingResult, released / "embedding.zip")
    placed = embedding.place(Workspace.open("fogline-workspace").games())
    assert_same_rows(placed, answer(released, "placed"))


@pytest.mark.parametrize(("name", "ask"), [("replay", replay_answers), ("table", table_answers)])
def test_a_model_file_gives_its_old_probabilities(released, name, ask):
    now, then = (rows.sort(pl.all()) for rows in (ask(released), answer(released, name)))
    assert then.height
    assert_frame_equal(now, then, check_dtypes=False, abs_tol=1e-4)


def test_a_model_file_gives_a_bot_its_old_predictions(released):
    then = json.loads((released / "answers/live.json").read_text())
    assert OWN_NAME in then[0][0]
    for new, old in zip(live_answers(released), then, strict=True):
        assert new == [pytest.approx(numbers, abs=1e-4) for numbers in old]
