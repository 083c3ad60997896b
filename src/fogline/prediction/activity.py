"""Whether a building that is in sight is at work, which the game shows by an animation.

A replay does not say at which building a research runs. So a building counts as working while its
owner researches something at one of its kind.
"""

import polars as pl

from fogline.prediction.evidence import AT_WORK, IN_SIGHT, INSPECTED
from fogline.rules.activity import MORPHED_FROM, RESEARCHED_AT, SHOWS_WORK
from fogline.rules.pieces import PIECES

_WORKED_ON_AT = RESEARCHED_AT | MORPHED_FROM
_BUILD_SECONDS = {name: PIECES[name].seconds for name in SHOWS_WORK}


def work_of(pieces: pl.LazyFrame) -> pl.LazyFrame:
    """For rows of `pieces`, the stretches in which a building worked on them.

    `piece` is now the building, `tag` is null for a research, and `end_loop` is null if it
    outlasted the game.
    """
    building = pl.col("piece").replace_strict(_WORKED_ON_AT, default=None)
    return pieces.filter(pl.col("piece").is_in(list(_WORKED_ON_AT))).select(
        "game_id",
        "player",
        "tag",
        piece=building,
        start_loop="ordered_loop",
        end_loop=pl.coalesce("start_loop", "end_loop"),
    )


def with_activity(sightings: pl.DataFrame, work: pl.DataFrame) -> pl.DataFrame:
    """The stretches of each `kind` of `evidence.SIGHTING`.

    Both frames have `row`, `piece`, `tag`, and `at` and `end` in seconds.
    """
    piece = pl.col("piece").cast(pl.String)
    to_finish = (1 - pl.col("progress").fill_null(1)) * piece.replace_strict(_BUILD_SECONDS)
    sightings = sightings.with_columns(piece, pl.col("end").fill_null(float("inf")))
    inspected = sightings.filter(piece.is_in(list(SHOWS_WORK))).with_columns(
        pl.col("at") + to_finish
    )
    at_work = (
        inspected.join(work.with_columns(piece), on=["row", "piece"], suffix="_of_work")
        .filter((pl.col("tag_of_work") == pl.col("tag")).fill_null(True))
        .drop_nulls("at_of_work")
        .with_columns(
            at=pl.max_horizontal("at", "at_of_work"), end=pl.min_horizontal("end", "end_of_work")
        )
    )
    kinds = {IN_SIGHT: sightings, INSPECTED: inspected, AT_WORK: at_work}
    return pl.concat(
        rows.select("row", "piece", "at", "end", kind=kind) for kind, rows in kinds.items()
    ).filter(pl.col("at") < pl.col("end"))
