"""The cards: each opening's name, share, win rate, build order and replays to watch."""

from pathlib import PureWindowsPath
from typing import Any

import polars as pl

from fogline.explain.book import STABLE_FROM, SideOpenings
from fogline.explain.build_orders import TYPICAL
from fogline.explain.metagame import shares, win_rates
from fogline.features.steps import ANYTHING
from fogline.reporting.page import Block, Partial, Table, Text
from fogline.reporting.theme import colour
from fogline.rules.clock import LOOPS_PER_SECOND, clock
from fogline.rules.races import side_words

_STEPS_SHOWN, _REPLAYS_SHOWN = 11, 3
_MARKED_LEAD = 0.25
_UNSHOWN = (ANYTHING, "WarpGate")  # Other steps say the same.


def blocks(side: str, found: SideOpenings, played: pl.DataFrame) -> list[Block]:
    """`played` has the rows of this side alone, with the opponent's name as `against`."""
    rates = win_rates(played).select("strategy", "games", "shrunk", win_low="low", win_high="high")
    rows = shares(played).drop_nulls("strategy").join(rates, on="strategy", how="left")
    rows = rows.sort(-pl.col("share"), "opening")
    source = (
        f"These are the atlas's openings, found in {found.players:,} builds from public games"
        if found.from_atlas
        else f"{len(found.openings)} openings were found in these games"
    )
    lead = (
        f"{side_words(side)}, {played.height:,} builds. {source}, and "
        f"{played['strategy'].null_count() / played.height:.0%} of the builds here fit none."
    )
    cards = [_card(found, row, played) for row in rows.iter_rows(named=True)]
    horizon = found.tree.space.horizon_seconds
    ticks = [
        (100 * at / horizon, clock(at))
        for at in range(0, int(horizon), 60 * int(1 + horizon // 360))
    ]
    table = rows.select(
        Opening="strategy",
        Family=pl.Series([card["opening"].family for card in cards], dtype=pl.String),
        Builds="count",
        Share="share",
        **{"Win rate": "shrunk", "From": "win_low", "To": "win_high"},
        Stability=pl.Series([card["opening"].stability for card in cards], dtype=pl.Float64),
    )
    caption = (
        "Win rates are pulled toward the side's average where games are few, with 95% intervals. "
        "Stability is an opening's overlap with its match when a fifth of the games is left out: "
        f"1 is perfect, and under {STABLE_FROM} is tentative."
    )
    formats = dict.fromkeys(("Share", "Win rate", "From", "To"), ".0%") | {"Stability": ".2f"}
    return [
        Text(lead),
        Partial("cards.html", {"cards": cards, "ticks": ticks}),
        Table(f"{side} openings", table, caption, formats),
    ]


def _card(found: SideOpenings, row: dict[str, Any], played: pl.DataFrame) -> dict[str, Any]:
    opening, horizon = found.openings[row["opening"]], found.tree.space.horizon_seconds
    cut_short = pl.col("end_loop") < horizon * LOOPS_PER_SECOND
    typical = played.filter(opening=row["opening"]).bottom_k(
        _REPLAYS_SHOWN, by=[cut_short, "distance", "game_id"]
    )
    return row | {
        "opening": opening,
        "colour": colour(row["opening"]),
        "tentative": opening.stability < STABLE_FROM,
        "steps": [
            step
            | {name: 100 * step[name] / horizon for name in ("early", "median", "late")}
            | {
                "at": clock(step["median"]),
                "spread": f"{clock(step['early'])} to {clock(step['late'])}",
            }
            for step in _build_order(found, row["opening"]).iter_rows(named=True)
        ],
        "replays": [
            # A Windows path splits at either slash. Folders stay out of a page that is passed on.
            game | {"file": PureWindowsPath(game["path"] or "").name}
            for game in typical.sort("distance", "game_id").iter_rows(named=True)
        ],
    }


def _build_order(found: SideOpenings, opening: int) -> pl.DataFrame:
    """The typical steps that say most: those that set it apart, then its first buildings."""
    steps = found.tree.space.steps
    own = found.steps.filter(pl.col("share") >= TYPICAL, opening=opening).drop_nulls("median")
    listed = [steps[place] for place in own["step"]]
    weights = {"base": 3, "production": 3, "tech": 3, "gas": 2, "supply": -9, "worker": -9}
    weight = [
        weights.get(step.role, 1.5) - 0.6 * min(step.nth - 1, 3)
        if step.piece not in _UNSHOWN
        else -9
        for step in listed
    ]
    lead = pl.col("share") - pl.col("others")
    return (
        own.with_columns(
            marked=lead >= _MARKED_LEAD, weight=pl.Series(weight, dtype=pl.Float64) + 5 * lead
        )
        .filter(pl.col("weight") > -3)
        .top_k(_STEPS_SHOWN, by=["weight", "step"])
        .sort("median", "step")
    )
