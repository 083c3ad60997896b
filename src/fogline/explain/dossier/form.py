"""How well a player executed each game, and whether that is changing by more than chance."""

from collections.abc import Mapping
from typing import NamedTuple

import polars as pl
from scipy.special import ndtr

from fogline.explain.builds.field import by_minute
from fogline.explain.builds.groups import PLAYER
from fogline.explain.descriptions import Descriptions
from fogline.explain.dossier.chance import stands_out
from fogline.explain.dossier.habits import IS_CHEESE
from fogline.explain.dossier.observed import Observed
from fogline.features.steps import step_of
from fogline.rules.pieces import PIECES
from fogline.tables import GameSet

MINUTE = 6
"""When workers and supply blocks are compared."""

FEWEST_FOR_A_TREND = 20


class Measure(NamedTuple):
    title: str
    format: str
    unit: str
    higher_is_better: bool

    def words(self, value: float) -> str:
        return f"{value:{self.format}}{self.unit}"


MEASURES = {
    "won": Measure("Games won", ".0%", "", True),
    "scouted": Measure("Threats scouted in time", ".0%", "", True),
    "looked": Measure("Looked into their main, 3:00 to 5:30", ".0%", "", True),
    "workers": Measure(f"Workers at {MINUTE}:00", ".0f", "", True),
    "blocked": Measure(f"Supply-blocked by {MINUTE}:00", ".0f", " s", False),
    "behind": Measure("Behind the typical build", "z.0f", " s", False),
}
TRENDS = pl.Schema(
    {
        "measure": pl.String,  # a key of MEASURES
        "games": pl.Int64,
        "mean": pl.Float64,
        "typical": pl.Float64,  # for the atlas's players in the same openings
        "earlier": pl.Float64,  # the mean of the first half of the games
        "later": pl.Float64,
        "verdict": pl.String,  # better, worse, or null for within chance
    }
)

_OF_A_BUILD = ("workers", "blocked", "behind")
# Units and supply follow from the economy, and defences from what the enemy does.
_MILESTONE_ROLES = ("base", "gas", "production", "tech", "upgrade")


def form_by_game(
    games: GameSet,
    own: pl.DataFrame,
    observed: Mapping[str, Observed],
    faced: pl.DataFrame,
    typical: Descriptions,
) -> pl.DataFrame:
    """As `SelfReview.form` describes it. `faced` is `threats_faced`."""
    economy = by_minute(games, own).filter(minute=MINUTE).select(*PLAYER, "workers", "blocked")
    usual = typical.field.filter(minute=MINUTE).select(
        "key", typical_workers="workers_median", typical_blocked="blocked_median"
    )
    events = pl.concat(each.events for each in observed.values()).filter(event="second look")
    looks = events.select(*PLAYER, looked=pl.col("seconds").is_not_null())
    threats = faced.group_by("game_id").agg(
        scouted=1 - pl.mean("missed"), missed=pl.col("threat").filter("missed").sort()
    )
    won = pl.col("result").replace_strict({"win": 1.0, "loss": 0.0}, default=None)
    form = own.select(
        *PLAYER, "played_at", "side", "key", "strategy", "expected", won=won, is_cheese=IS_CHEESE
    )
    delays = pl.concat(_delays(each, typical.steps) for each in observed.values())
    for part in (economy, looks, delays, threats, usual):
        on = [name for name in (*PLAYER, "key") if name in part.columns]
        form = form.join(part, on=on, how="left", maintain_order="left")
    # A cheese gives up workers and the usual order on purpose.
    unless_cheese = pl.when(~pl.col("is_cheese")).then(pl.col("workers", "behind"))
    form = form.with_columns(unless_cheese).drop("key", "is_cheese")
    return form.with_columns(pl.col(MEASURES.keys()).cast(pl.Float64))


def trends(form: pl.DataFrame) -> pl.DataFrame:
    """TRENDS from `form_by_game`: the earlier half of the games against the later."""
    rows, tails = [], []
    for name, measure in MEASURES.items():
        value = pl.col(name)
        known = form.drop_nulls(name)
        if known.is_empty():
            continue
        typical = known.get_column(f"typical_{name}", default=pl.Series([None])).mean()
        dated = known.drop_nulls("played_at").sort("played_at")
        earlier = later = verdict = None
        shift = 0.0
        if dated.height >= FEWEST_FOR_A_TREND:
            dated = dated.with_columns(is_later=pl.int_range(pl.len()) >= pl.len() // 2)
            earlier, later = (dated.filter(is_later=half)[name].mean() for half in (False, True))
            # Stronger opponents are no decline, and weaker ones are no progress.
            value -= pl.col("expected") if name == "won" else 0
            shift = _shift(dated, value, ["side", "strategy"] if name in _OF_A_BUILD else ["side"])
            if (shift > 0) == (later > earlier):  # type: ignore[operator]
                verdict = "better" if (shift > 0) == measure.higher_is_better else "worse"
        rows.append((name, known.height, known[name].mean(), typical, earlier, later, verdict))
        tails.append(ndtr(-abs(shift)))
    is_finding = pl.Series(stands_out(tails, len(tails)), dtype=pl.Boolean)
    table = pl.DataFrame(rows, TRENDS, orient="row")
    return table.with_columns(verdict=pl.when(is_finding).then("verdict"))


def _shift(dated: pl.DataFrame, value: pl.Expr, alike: list[str]) -> float:
    """How much higher the later games rank, in standard deviations.

    Games are ranked among those that are `alike`, so that a change of race or build is no trend.
    One day's games go well or badly together, so they count as one observation if that says less.
    """
    rank = value.rank().over(alike) / (pl.len().over(alike) + 1) - 0.5
    is_later = pl.col("is_later").cast(pl.Float64)
    terms = dated.select(
        day=pl.col("played_at").dt.date(), term=rank * (is_later - is_later.mean().over(alike))
    )
    by_day = terms.group_by("day").agg(pl.sum("term"))
    variance = max(float((each["term"] ** 2).sum()) for each in (terms, by_day))
    return float(terms["term"].sum()) / variance**0.5 if variance else 0.0


def _delays(observed: Observed, typical_steps: pl.DataFrame) -> pl.DataFrame:
    """Each game's median seconds `behind` the milestones of its opening's typical build."""
    players = observed.players.select(*PLAYER, "key").with_row_index("row")
    due = typical_steps.filter(
        pl.col("role").is_in(_MILESTONE_ROLES), pl.col("piece").is_in(PIECES)
    )
    due = players.join(due.select("key", "piece", "nth", "seconds"), on="key")
    actual = [
        float(observed.builds.seconds_of(step_of(piece, nth))[row])
        for row, piece, nth in due["row", "piece", "nth"].rows()
    ]
    behind = pl.Series(actual, dtype=pl.Float64) - due["seconds"]
    taken = due.with_columns(behind=behind).filter(pl.col("behind").is_finite())
    return taken.group_by(PLAYER).agg(pl.median("behind"))
