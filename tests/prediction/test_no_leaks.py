"""Nothing later than a moment, and nothing unseen, reaches the prediction at that moment."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fogline.prediction.stored import observers_of
from fogline.prediction.timeline import timelines_of
from fogline.prediction.training_set import sides_of
from fogline.rules.activity import MORPHED_FROM, RESEARCHED_AT
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from fogline.tables import GAME_TABLES, GameSet
from fogline.verbs.labelling import labels_of

IS_WORK = pl.col("piece").is_in([*RESEARCHED_AT, *MORPHED_FROM])
"""A building that is in sight shows this from when it is ordered."""


def tables_of(games):
    return {name: games.scan(name).collect() for name in GAME_TABLES}


def told_to_player_1(model, games, loop):
    found = timelines_of(games, model, [loop / 22.4])
    columns = (
        found.chances.filter(observer=1)["probability"],
        found.forecast.filter(observer=1)["probability"],
        found.attack.filter(observer=1)["probability"],
        found.hidden.filter(observer=1)["expected"],
    )
    return np.concatenate(columns)


def scrambled(rows, loop, random):
    """Every row that begins after `loop` is changed or dropped, and so is every later ending."""
    later = pl.lit(loop + 1 + random.integers(3000, size=rows.height))
    begins, ends = pl.col("start_loop") > loop, pl.col("end_loop") > loop
    changes = {"start_loop": (begins, later), "end_loop": (ends, later + 3000)}
    is_work = IS_WORK if "ordered_loop" in rows else pl.lit(False)
    if "piece" in rows:
        changes["piece"] = begins, pl.col("piece").shuffle(int(random.integers(99)))
    if "died" in rows:
        changes["died"] = ends, ~pl.col("died")
    if "ordered_loop" in rows:
        is_hidden = (pl.col("ordered_loop") > loop) | ~IS_WORK
        changes["ordered_loop"] = is_hidden, later
        changes["piece"] = begins & ~IS_WORK, pl.col("piece").first()
    rows = rows.with_columns(
        pl.when(when).then(new).otherwise(name).cast(rows[name].dtype).alias(name)
        for name, (when, new) in changes.items()
    )
    return rows.filter(~begins | is_work | pl.lit(random.random(rows.height) < 0.7))


@settings(max_examples=4, deadline=None, derandomize=True)
@given(loop=st.integers(0, 9000), seed=st.integers(0, 999))
def test_the_future_and_the_unseen_change_nothing(model, games, loop, seed):
    random, tables = np.random.default_rng(seed), tables_of(games)
    changed = {
        name: scrambled(tables[name], loop, random)
        for name in ("pieces", "sightings", "base_visits")
    }
    changed["pieces"] = changed["pieces"].filter((pl.col("player") == 1) | IS_WORK)
    changed["games"] = games.games.with_columns(end_loop=loop + 5)
    changed["players"] = games.players.with_columns(pl.col("result").reverse())
    np.testing.assert_array_equal(
        told_to_player_1(model, GameSet.of(changed), loop), told_to_player_1(model, games, loop)
    )


def test_the_past_does_change_it(model, games):
    blind = GameSet.of(tables_of(games) | {"sightings": pl.DataFrame()})
    change = told_to_player_1(model, blind, 6048) - told_to_player_1(model, games, 6048)
    assert abs(change).max() > 0.3


def test_a_random_enemys_race_is_neither_told_nor_learned_before_it_is_seen(model, games):
    games = games.only(games.games.filter(matchup="PvZ")["game_id"][:1])
    tables = tables_of(games)
    late = tables["sightings"].filter(pl.col("start_loop") > 2240)
    players = games.players.with_columns(picked_random=pl.col("player") == 2)
    random = GameSet.of(tables | {"players": players, "sightings": late})
    race = pl.when(player=2).then(pl.lit("Terran")).otherwise("race")
    as_terran = replace(random, players=random.players.with_columns(race=race))
    np.testing.assert_array_equal(
        *(told_to_player_1(model, own, 2000) for own in (random, as_terran))
    )

    found = timelines_of(random, model, [60, 400])
    totals = found.chances.group_by("observer", "seconds", "method").agg(pl.sum("probability"))
    assert totals["probability"].to_list() == pytest.approx([1] * totals.height, abs=1e-5)
    side = next(sides_of(random, observers_of(random).filter(player=1), labels_of(random, None)))
    first_sight = late.filter(observer=1)["start_loop"].min() / 22.4
    assert not side.is_playing(first_sight - 1).item()
    assert side.is_playing(first_sight + 1).item()


def test_real_replays_cut_at_the_moment_give_nearly_the_same_forecast(model, shared):
    """Vision is smoothed with later events. Cutting the replay takes that hindsight away."""
    files, loop = sorted((shared / "replays/1v1").glob("*/*.SC2Replay"))[::250], 6048

    def forecast(cut_loop):
        rows = [read_game(f.read_bytes(), str(f), ReadOptions(), cut_loop=cut_loop) for f in files]
        games = GameSet.of(to_tables(rows)).with_vision()
        paths = games.games.select("game_id", "path")
        found = timelines_of(games, model, [loop / 22.4]).forecast.join(paths, on="game_id")
        return found.sort("path", "observer", "piece")["probability"]

    change = (forecast(loop) - forecast(None)).abs()
    assert len(change) > 500
    assert change.mean() < 0.005
