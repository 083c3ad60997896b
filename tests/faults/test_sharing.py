"""What `--pseudonyms` keeps from a reader who holds a replay or guesses names."""

import hmac
import itertools
import json
import zipfile
from datetime import UTC, datetime

import polars as pl
import pytest

import fogline
from fogline.pseudonyms import StandIns
from fogline.tables import GAME_TABLES
from fogline.workspace.store import Workspace
from simulated import simulate

NAMES = ["Ada", "Ben", "Cy", "Dee", "Eli", "Flo"]


@pytest.fixture(scope="module")
def ladder(tmp_path_factory):
    games = simulate(60, matchups=["PvP"], seed=1)
    tables = {name: games.scan(name).collect() for name in GAME_TABLES}
    tables["games"] = tables["games"].with_columns(
        seed=pl.int_range(pl.len()) + 7_000_000,
        unseeded_id=pl.col("game_id").str.reverse(),
        played_at=datetime(2024, 5, 6, 19, 42, 17, tzinfo=UTC),
    )
    tables["players"] = tables["players"].with_columns(mmr=4_567)
    store = Workspace.open(tmp_path_factory.mktemp("ladder"), create=True)
    store.add(tables)
    fogline.discover(workspace=store.root)
    return store.root


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    """Each pair meets four times, and each player's one piece is their own."""
    folder = tmp_path_factory.mktemp("league")
    pairs = list(itertools.combinations(NAMES, 2)) * 4
    lines = [
        f"{game},{name},Tower{NAMES.index(name)},{60 + game}"
        for game, pair in enumerate(pairs)
        for name in pair
    ]
    (folder / "league.csv").write_text("\n".join(["game,player,piece,time", *lines]))
    fogline.ingest([folder / "league.csv"], workspace=folder / "workspace")
    return folder / "workspace"


def exported(table, workspace, **options):
    return fogline.export(table, workspace=workspace, **options).collect()


@pytest.mark.parametrize("table", [*GAME_TABLES, "assignments", "splits"])
def test_no_table_keeps_a_games_id_or_its_place(ladder, table):
    real, shared = exported(table, ladder), exported(table, ladder, pseudonyms=True)
    assert (shared.schema, shared.height) == (real.schema, real.height)
    assert not set(shared["game_id"]) & set(real["game_id"])
    assert set(shared["game_id"]) <= set(exported("games", ladder, pseudonyms=True)["game_id"])
    assert shared["game_id"].is_sorted()


def test_nothing_in_a_replays_header_matches_exactly(ladder):
    real, shared = exported("games", ladder), exported("games", ladder, pseudonyms=True)
    assert not set(shared["unseeded_id"]) & set(real["unseeded_id"])
    assert set(shared["seed"]) == {None}
    assert set(shared["played_at"]) == {datetime(2024, 5, 6, tzinfo=UTC)}
    assert set(exported("players", ladder, pseudonyms=True)["mmr"]) == {4_600}


def test_the_names_of_openings_stay(ladder):
    assert exported("openings", ladder, pseudonyms=True).equals(exported("openings", ladder))


def test_a_reader_cannot_repeat_the_draw_of_a_split(ladder):
    store = Workspace.open(ladder)
    real = exported("splits", ladder, shares=(0.4, 0.3, 0.3))
    shared = exported("splits", ladder, shares=(0.4, 0.3, 0.3), pseudonyms=True)
    repeated = StandIns.of(store, store.games()).table(real).collect()
    assert repeated["game_id"].equals(shared["game_id"])
    assert not repeated["part"].equals(shared["part"])


def test_seats_and_tags_do_not_give_away_the_order_of_a_tables_names(league):
    players = exported("players", league, pseudonyms=True)
    pieces = exported("pieces", league, pseudonyms=True)
    assert players.join(pieces, on=["game_id", "player"]).n_unique(["name", "piece"]) == len(NAMES)
    for order in ("player", "tag"):
        is_alphabetical = pl.col("piece").first() < pl.col("piece").last()
        games = pieces.sort(order).group_by("game_id").agg(is_alphabetical)
        assert 0.1 < games["piece"].mean() < 0.9


def test_the_shared_report_has_a_file_that_no_other_command_writes(ladder):
    shared = fogline.report(workspace=ladder, pseudonyms=True)
    assert fogline.report(workspace=ladder) != shared
    page = shared.read_text("utf-8")
    assert "This copy is for sharing" in page
    assert exported("assignments", ladder).drop_nulls("strategy")["strategy"][0] in page
    assert [game for game in exported("games", ladder)["game_id"] if game in page] == []


def test_a_stored_key_gives_the_same_names_in_every_release(league):
    (league / "results").mkdir(exist_ok=True)
    with zipfile.ZipFile(league / "results" / "pseudonyms.zip", "w") as stored:
        index = {"format": 1, "kind": "Pseudonyms", "value": {"key": "secret"}}
        stored.writestr("index.json", json.dumps(index))
    digest = hmac.digest(b"secret", b"Player Ada", "sha256").hex()
    assert f"Player-{digest[:10]}" in exported("players", league, pseudonyms=True)["name"]
