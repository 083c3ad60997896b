"""How far discovered strategies agree with the labels that a table came with."""

import polars as pl

from fogline.defaults import UNCLASSIFIED
from fogline.tables import GameSet


def labelled_assignments(assignments: pl.DataFrame, games: GameSet) -> pl.DataFrame:
    """`group`, `strategy` and `label` of those that have one. A whole game has both players'."""
    players = games.players.drop_nulls("label").select("game_id", "player", "group", "label")
    if assignments["player"].is_null().all():
        players = (
            players.group_by("game_id")
            .agg(pl.col("label").sort_by("group", "label").str.join(" vs "), pl.len())
            .filter(len=2)
            .join(games.games.select("game_id", group="matchup"), on="game_id")
        )
    rows = assignments.join(players, on=[key for key in ("game_id", "player") if key in players])
    return rows.select("group", pl.col("strategy").fill_null(UNCLASSIFIED), "label").sort(pl.all())


def agreement(labelled: pl.DataFrame) -> pl.DataFrame:
    """By `group`. Both `rand` (the adjusted Rand index) and `information` (adjusted mutual
    information) are 0 by chance and 1 for the same partition. `purity` is the share that has its
    strategy's commonest label, and `commonest` is what a single strategy would reach."""
    from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

    rows = []
    for (group,), own in labelled.partition_by("group", as_dict=True).items():
        codes = own["label"].rank("dense"), own["strategy"].rank("dense")
        best = own.group_by("strategy", "label").len().group_by("strategy").agg(pl.max("len"))
        rows.append(
            {
                "group": group,
                "labelled": own.height,
                "rand": adjusted_rand_score(*codes),
                "information": adjusted_mutual_info_score(*codes),
                "purity": best.select(pl.sum("len")).item() / own.height,
                "commonest": own.select(pl.col("label").unique_counts().max()).item() / own.height,
            }
        )
    return pl.DataFrame(rows)


FORMATS = {"rand": ".2f", "information": ".2f"} | dict.fromkeys(
    ("purity", "commonest", "accuracy"), ".1%"
)
"""For showing the agreement and the predictor's scores."""
