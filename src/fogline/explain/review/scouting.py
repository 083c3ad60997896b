"""What each player found of the other's buildings, and when they looked."""

import polars as pl

from fogline.explain.review.places import Geography
from fogline.features.proxies import is_away, opens_proxy
from fogline.rules.clock import LOOPS_PER_SECOND, to_loop
from fogline.rules.pieces import PIECES
from fogline.rules.spots import MAIN_SPOTS
from fogline.tables import GameSet
from fogline.vision.confidence import PROBABLE_BELOW

_ONE_LOOK_LOOPS = to_loop(5)  # A shorter gap in sight does not end a look.
_NEW_FORMS = [
    *(name for name, piece in PIECES.items() if piece.morphed and name != "WarpGate"),
    "StarportTechLab",
]
_ROLES = {name: piece.role for name, piece in PIECES.items()}


def seconds_of(loops: str | pl.Expr) -> pl.Expr:
    return ((pl.col(loops) if isinstance(loops, str) else loops) / LOOPS_PER_SECOND).round(1)


def first_sights(game: GameSet, by: list[str]) -> pl.DataFrame:
    """The columns `by` of `sightings`, with `found_seconds` and whether that is only `probable`."""
    is_doubtful = (pl.col("confidence") < PROBABLE_BELOW).fill_null(False)
    is_first_look = pl.col("start_loop") <= pl.min("start_loop") + _ONE_LOOK_LOOPS
    return (
        game.scan("sightings")
        .group_by(by)
        .agg(
            found_seconds=seconds_of(pl.min("start_loop")),
            probable=is_doubtful.filter(is_first_look).all(),
        )
        .collect()
    )


def building_table(game: GameSet, geography: Geography) -> pl.DataFrame:
    """A row for each building that was begun in the game, in order. See `Course.buildings`."""
    places = game.sides().select("player", "start_x", "start_y", "opponent_x", "opponent_y")
    # A Gateway that becomes a Warp Gate, or an add-on that changes hands, is no new building. A
    # Tech Lab that goes to a Starport is the exception, since it gives Banshees away.
    is_morph = ~pl.col("tag").is_first_distinct()
    is_new = (
        ~is_morph
        | pl.col("piece").is_in(_NEW_FORMS) & pl.struct("tag", "piece").is_first_distinct()
    )
    last_end = pl.col("end_loop").last().over("tag")
    own = (
        game.scan("pieces")
        .filter(pl.col("start_loop").is_not_null(), kind="building")
        .sort("start_loop", "tag")
        .with_columns(
            end_loop=pl.when(fate="morphed").then(last_end).otherwise("end_loop"),
            is_morph=is_morph,
        )
        .filter(is_new, pl.col("start_loop") > 0)
        .join(places.lazy(), on="player", maintain_order="left")
        .with_columns(
            seconds=seconds_of("start_loop"), cancelled=pl.col("fate").eq_missing("cancelled")
        )
        .with_columns(proxy=is_away() & opens_proxy())
        .collect()
    )
    as_itself = own.filter("is_morph").join(
        first_sights(game, ["tag", "piece"]), ["tag", "piece"], "left"
    )
    in_any_form = own.remove("is_morph").join(first_sights(game, ["tag"]), "tag", "left")
    rows = pl.concat([as_itself, in_any_form]).sort("start_loop", "tag")
    where = [
        geography.words((x, y), loop, subject=player)
        for x, y, loop, player in rows["x", "y", "start_loop", "player"].rows()
    ]
    return rows.select(
        *("player", "tag", "piece", "x", "y", "proxy", "cancelled"),
        role=pl.col("piece").replace_strict(_ROLES, default=None),
        where=pl.Series(where, dtype=pl.String),
        begun_seconds="seconds",
        done_seconds=seconds_of("done_loop"),
        end_seconds=seconds_of("end_loop"),
        found_seconds="found_seconds",
        probable=pl.col("probable").fill_null(False),
    )


def look_table(game: GameSet) -> pl.DataFrame:
    """The stretches in which each observer had some of the enemy's main in sight."""
    reached = pl.col("end_loop").cum_max().shift().over("observer") + _ONE_LOOK_LOOPS
    return (
        game.scan("base_visits")
        .filter(pl.col("spot") < MAIN_SPOTS)
        .sort("observer", "start_loop")
        .with_columns(look=(pl.col("start_loop") > reached).fill_null(True).cum_sum())
        .group_by("observer", "look", maintain_order=True)
        .agg(
            start_seconds=seconds_of(pl.min("start_loop")),
            end_seconds=seconds_of(pl.max("end_loop")),
            share=pl.n_unique("spot") / MAIN_SPOTS,
        )
        .drop("look")
        .collect()
    )


def real_sightings(game: GameSet) -> pl.DataFrame:
    """The rows of `sightings`, without those of hallucinations."""
    return game.scan("sightings").join(game.scan("pieces"), on="tag", how="semi").collect()


def hallucination_table(game: GameSet) -> pl.DataFrame:
    """A hallucination is the one thing that can be sighted and is no piece."""
    return (
        game.scan("sightings")
        .join(game.scan("pieces"), on="tag", how="anti")
        .group_by("observer", "tag", "piece")
        .agg(seconds=seconds_of(pl.min("start_loop")))
        .sort("seconds", "tag")
        .drop("tag")
        .collect()
    )
