"""The threats that a player faced, and whether they had seen each one coming."""

import polars as pl

from fogline.features.proxies import is_away
from fogline.rules.clock import LOOPS_PER_SECOND
from fogline.rules.pieces import label_of
from fogline.rules.threats import THREATS
from fogline.tables import WITH_VISION, GameSet

_WITH_SIGNS = pl.DataFrame(
    (
        (piece, threat.label, threat.sign, threat.until_seconds, threat.advice)
        for piece, threat in THREATS.items()
        if threat.sign
    ),
    {
        **dict.fromkeys(("piece", "threat", "sign"), pl.String),
        "until_seconds": pl.Float64,
        "advice": pl.String,
    },
    orient="row",
)
THREATS_AND_SIGNS = {*_WITH_SIGNS["piece"], *_WITH_SIGNS["sign"]}
"""The pieces that `threats_faced` reads."""
_ONLY_AWAY_FROM_HOME = ("PhotonCannon",)


def threats_faced(games: GameSet, own: pl.DataFrame) -> pl.DataFrame:
    """A row for each threat in each of the games with vision, in the order of `own`.

    The columns are `game_id`, `side`, `result`, the `threat`, its `sign` and the `advice`, when the
    sign was `begun` and the first threat was `ready` (seconds), whether the sign was `proxied`, and
    whether it was `missed`: neither it nor the threat had been in sight before then.
    """
    # `is_away` asks about the builder, who is the opponent.
    enemies = own.filter(pl.col("vision").is_in(WITH_VISION)).select(
        "game_id",
        "side",
        "result",
        observer="player",
        player="opponent",
        start_x="opponent_x",
        start_y="opponent_y",
        opponent_x="start_x",
        opponent_y="start_y",
    )
    pieces = (
        games.scan("pieces")
        .filter(pl.col("piece").is_in(THREATS_AND_SIGNS))
        .join(enemies.lazy(), on=["game_id", "player"])
        .with_columns(away=is_away())
        .filter(pl.col("away") | ~pl.col("piece").is_in(_ONLY_AWAY_FROM_HOME))
        .sort("start_loop")
        .group_by("game_id", "piece")
        .agg(pl.min("start_loop", "done_loop"), pl.first("away"))
        .collect()
    )
    seen = (
        games.scan("sightings")
        .filter(pl.col("piece").is_in(THREATS_AND_SIGNS))
        .join(enemies.lazy(), on=["game_id", "observer"], how="semi")
        .join(pieces.lazy().select("game_id", "piece", first="start_loop"), on=["game_id", "piece"])
        .filter(pl.col("start_loop") >= pl.col("first"))  # Any earlier one was a hallucination.
        .group_by("game_id", "piece")
        .agg(seen=pl.min("start_loop"))
        .collect()
    )
    signs = pieces.select("game_id", sign="piece", begun="start_loop", proxied="away")
    first_seen = pl.min_horizontal("seen", "seen_sign")
    return (
        enemies.join(pieces.drop_nulls("done_loop"), on="game_id", maintain_order="left")
        .join(_WITH_SIGNS, on="piece", maintain_order="left")
        .filter(pl.col("start_loop") / LOOPS_PER_SECOND <= pl.col("until_seconds"))
        .join(signs, on=["game_id", "sign"], maintain_order="left")
        .join(seen, on=["game_id", "piece"], how="left", maintain_order="left")
        .join(
            seen.select("game_id", sign="piece", seen_sign="seen"),
            on=["game_id", "sign"],
            how="left",
            maintain_order="left",
        )
        .select(
            "game_id",
            "side",
            "result",
            "threat",
            "sign",
            "advice",
            "proxied",
            begun=pl.col("begun") / LOOPS_PER_SECOND,
            ready=pl.col("done_loop") / LOOPS_PER_SECOND,
            missed=(first_seen >= pl.col("done_loop")).fill_null(True),
        )
    )


def threat_summary(faced: pl.DataFrame) -> pl.DataFrame:
    """As `SelfReview.threats` describes it, from `threats_faced`."""
    missed = pl.col("missed")
    return (
        faced.group_by("side", "threat", "sign", "advice")
        .agg(
            pl.col("begun", "ready").median().round(),
            faced=pl.len(),
            missed=missed.sum(),
            lost_when_missed=(missed & (pl.col("result") == "loss")).sum(),
            proxied=pl.sum("proxied"),
            game_id=pl.col("game_id").filter(missed).first(),
        )
        .with_columns(pl.col("sign").map_elements(label_of, pl.String))
        .sort("missed", "lost_when_missed", "side", "threat", descending=[True, True, False, False])
    )
