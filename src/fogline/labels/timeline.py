"""The rows of `predict` for the players of a table."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from fogline.errors import NotEnoughDataError
from fogline.features.first_builds import first_builds, pieces_in
from fogline.labels.model import GroupModel, LabelModel
from fogline.tables import GameSet

_SURE_FROM = 0.4
_HIDDEN = {"seconds": float, "piece": str, "seen": int, "expected": float, "chance": float}


def label_rows(
    games: GameSet, model: LabelModel, moments: Sequence[float]
) -> Iterator[list[pl.DataFrame]]:
    """The frames of `Predictions`. The observer is the opponent, who is taken to see everything."""
    for group in games.players["group"].drop_nulls().unique().sort():
        own = games.only(games.players.filter(group=group)["game_id"])
        predictor, sides = _model_of(group, model), own.sides()
        chosen = sides["group"].eq_missing(group)
        times = _times(own, predictor, group)[chosen.to_numpy()]
        players = sides.filter(chosen).select(
            path=pl.format("{}#{}", "path", "table_key"),
            observer="opponent",
            name=pl.lit("the opponent"),
            race=pl.lit("seeing all"),
            opponent=pl.coalesce("name", pl.format("player {}", "player")),
            actual="label",
        )
        key, labels = players.select("path", "observer"), pl.Series(predictor.labels)
        rows = pl.concat(
            players.select("path", "observer", "actual", seconds=pl.lit(seconds, pl.Float64))
            .join(labels.to_frame("strategy"), how="cross", maintain_order="left_right")
            .with_columns(probability=predictor.probabilities(times, seconds).ravel().astype(float))
            for seconds in moments
        ).select(
            *key.columns,
            "seconds",
            "strategy",
            "probability",
            actual=pl.col("actual") == pl.col("strategy"),
        )
        likeliest = (
            rows.group_by(*key.columns, "seconds", maintain_order=True)
            .agg(pl.col("strategy", "probability").get(pl.col("probability").arg_max()))
            .with_columns(too_early=pl.col("probability") < _SURE_FROM, because_of=pl.lit(""))
        )
        hidden = pl.DataFrame(schema={**key.schema, **_HIDDEN})
        yield [rows, likeliest, hidden, players]


def _model_of(group: str, model: LabelModel) -> GroupModel:
    if group in model.groups or len(model.groups) == 1:
        return model.groups.get(group) or next(iter(model.groups.values()))
    raise NotEnoughDataError(
        f"The predictor has no group {group!r}. Give the table a column `group` with one of "
        f"{', '.join(model.groups)}."
    )


def _times(games: GameSet, predictor: GroupModel, group: str) -> np.ndarray:
    spellings = {piece.lower(): piece for piece in pieces_in(games)}
    if not spellings.keys() & {piece.lower() for piece in predictor.pieces}:
        raise NotEnoughDataError(f"{group} has none of the pieces that the predictor learned from.")
    pieces = [spellings.get(piece.lower(), piece) for piece in predictor.pieces]
    return first_builds(games, pieces).seconds
