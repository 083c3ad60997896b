from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from fogline.errors import UnusableReplayError
from fogline.explain.winning import shipped_win_model, win_chances
from fogline.explain.winning.form import earlier_leads
from fogline.explain.winning.model import fit_win_model, positions
from fogline.features.standing import standings
from fogline.rules.clock import to_loop
from fogline.rules.pieces import PIECES
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from fogline.tables import GameSet
from replay_writer import Game

_NO_VISION = ReadOptions(vision=False)


def games_of(replays, **options):
    rows = []
    for data in replays:
        with suppress(UnusableReplayError):
            rows.append(read_game(data, "", _NO_VISION, **options))
    return GameSet.of(to_tables(rows))


@pytest.fixture(scope="module")
def real_replays(shared):
    """Some of the test games, which the shipped weights were not fitted on."""
    return [path.read_bytes() for path in sorted(shared.glob("replays/1v1/*/0*.SC2Replay"))]


@pytest.fixture(scope="module")
def real(real_replays):
    return games_of(real_replays)


def test_standings_equal_a_plain_count(real):
    rows = standings(real, 30).filter(seconds=300)
    loop, values = to_loop(300), {name: piece.value for name, piece in PIECES.items()}
    army = [name for name, piece in PIECES.items() if piece.role == "army"]
    value, ended = (
        pl.col("piece").replace_strict(values),
        pl.col("end_loop").le(loop).fill_null(False),
    )
    counted = (
        real.scan("pieces")
        .group_by("game_id", "player")
        .agg(
            army=value.filter(
                pl.col("piece").is_in(army), pl.col("start_loop") <= loop, ~ended
            ).sum(),
            army_lost=value.filter(pl.col("piece").is_in(army), ended, fate="destroyed").sum(),
        )
        .collect()
        .join(rows, on=["game_id", "player"], how="semi")
        .sort("game_id", "player")
    )
    assert_frame_equal(rows.select(counted.columns), counted, check_dtypes=False)


def test_nothing_later_than_a_moment_changes_its_chance(real_replays):
    whole = win_chances(games_of(real_replays[:10]))
    cut = win_chances(games_of(real_replays[:10], cut_loop=to_loop(301)))
    assert_frame_equal(cut, whole.filter(pl.col("seconds") <= 300), abs_tol=0.02)


@pytest.mark.parametrize("has_economy", [True, False])
def test_the_chances_beat_a_coin_on_unseen_games(real, has_economy):
    economy = real.details["economy"]
    games = replace(
        real, details={**real.details, "economy": economy if has_economy else economy.clear()}
    )
    chances = win_chances(games).join(real.players, on=["game_id", "player"])
    assert chances.group_by("game_id", "seconds").agg(pl.sum("probability"))[
        "probability"
    ].to_numpy() == pytest.approx(1)
    of_winners = chances.filter(pl.col("seconds") >= 300, result="win")["probability"]
    assert -of_winners.log().mean() < 0.6


def test_a_fit_learns_what_the_shipped_weights_know(real):
    rows = positions(real, earlier_leads(real), 60)
    chances = (model.chances(rows) for model in (fit_win_model(real), shipped_win_model()))
    assert np.corrcoef(*chances)[0, 1] > 0.7


def test_form_goes_by_earlier_games_and_never_by_a_copy_of_the_game():
    played = [Game(seed=day, saved_minutes_later=60 * day, mmr=(None, None)) for day in (1, 2, 3)]
    games = games_of(game.data() for game in played)
    form = earlier_leads(games).join(games.games, on="game_id").filter(player=1).sort("played_at")
    first, second, third = form["form"]
    assert 0 == first < second < third

    opener = games.where(pl.col("seed") == 1)
    copy = games_of([replace(played[0], saved_minutes_later=0, map="Copy").data()])
    for history in (games, copy):
        assert earlier_leads(opener, history).join(opener.games, on="game_id")[
            "form"
        ].to_list() == [0, 0]
