"""Nothing later than a moment, and nothing unseen, reaches the prediction at that moment."""

from dataclasses import replace

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from fogline.prediction.stored import watchers_of


def beliefs_of_player_1(model, games, loop):
    parts = []
    for watching in watchers_of(games):
        beliefs = model.sides[watching.side].believe(watching.evidence, loop / 22.4)
        first = watching.rows % 2 == 0
        parts += [
            array[first].ravel() for array in (beliefs.openings, beliefs.tech, beliefs.counts)
        ]
    return np.concatenate(parts)


def scrambled(rows, loop, random):
    """Every row that begins after `loop` is changed or dropped, and so is every later ending."""
    later = pl.lit(loop + 1 + random.integers(3000, size=rows.height))
    begins, ends = pl.col("start_loop") > loop, pl.col("end_loop") > loop
    changes = {"start_loop": (begins, later), "end_loop": (ends, later + 3000)}
    if "piece" in rows:
        changes["piece"] = begins, pl.col("piece").shuffle(int(random.integers(99)))
    if "died" in rows:
        changes["died"] = ends, ~pl.col("died")
    rows = rows.with_columns(
        pl.when(when).then(new).otherwise(name).cast(rows[name].dtype).alias(name)
        for name, (when, new) in changes.items()
    )
    return rows.filter(~begins | pl.lit(random.random(rows.height) < 0.7))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(loop=st.integers(0, 9000), seed=st.integers(0, 999))
def test_the_future_and_the_unseen_change_nothing(model, games, loop, seed):
    random = np.random.default_rng(seed)
    tables = {
        name: scrambled(games.scan(name).collect(), loop, random)
        for name in ("pieces", "sightings", "base_visits")
    }
    tables["pieces"] = tables["pieces"].filter(player=1)
    changed = replace(
        games,
        games=games.games.with_columns(end_loop=pl.lit(loop + 5, pl.Int32)),
        players=games.players.with_columns(pl.col("result").reverse()),
        details={name: rows.lazy() for name, rows in tables.items()},
    )
    np.testing.assert_array_equal(
        beliefs_of_player_1(model, changed, loop), beliefs_of_player_1(model, games, loop)
    )


def test_the_past_does_change_it(model, games):
    blind = replace(games, details={**games.details, "sightings": games.scan("sightings").clear()})
    assert (
        abs(beliefs_of_player_1(model, blind, 6048) - beliefs_of_player_1(model, games, 6048)).max()
        > 0.3
    )
