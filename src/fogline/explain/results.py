"""How strategies fare once skill is allowed for. Each function takes rows of `Run.played`.

A strategy's edge is a term in the ratings' logistic model. Its evidence is the score (wins beyond
expectation) and the information that is left when each player's own rating is free to absorb it. So
a build that only one strong player uses proves little.
"""

from statistics import NormalDist

import polars as pl

from fogline.defaults import Chapter
from fogline.explain.metagame import Z_95
from fogline.explain.ratings import WHO

EVIDENCE = pl.Schema(
    {
        "side": pl.String,
        "level": pl.String,  # one of LEVELS
        "own": pl.String,  # a strategy's key or a family's name
        "theirs": pl.String,  # the same of the opponent, and empty for any
        "games": pl.UInt32,
        "wins": pl.UInt32,
        "expected": pl.Float64,
        "accounts": pl.UInt32,
        "score": pl.Float64,
        "information": pl.Float64,
    }
)
LEVELS = {
    "start": ("start_key", None),
    "opening": ("key", None),
    "family": ("family", None),
    "pair": ("key", "opponent_key"),
    "family pair": ("family", "opponent_family"),
    "army": ("army_key", None),
}
"""The columns that each level of results is grouped by."""

CHAPTER_LEVELS: dict[Chapter, str] = {"starts": "start", "openings": "opening", "armies": "army"}

_CELL = ["side", "level", "own", "theirs"]
# An army is partly a result: the winner lives to make Carriers. So it is shown and never advised.
_TESTED_LEVELS = [level for level in LEVELS if level != "army"]
_FALSE_ADVICE_CHANCE = 0.03
_LEAST_INFORMATION, _FEWEST_ACCOUNTS = 2.0, 3
_EDGE_DEVIATION = 0.25  # Of the prior around the parent's edge, in logits.
_EVEN_GAMES = 40  # A side's own rate starts from this many games at 50%.


def evidence(played: pl.DataFrame) -> pl.DataFrame:
    """An EVIDENCE row for each cell of each level.

    Games without a winner are left out, and so are those in which both play the cell's strategy,
    since each is a win and a loss.
    """
    variance = pl.col("expected") * (1 - pl.col("expected"))
    rows = (
        played.lazy()
        .filter(pl.col("result").is_in(["win", "loss"]))
        .with_columns(
            who=WHO.cast(pl.Categorical), won=pl.col("result") == "win", variance=variance
        )
        .with_columns(precision=pl.col("variance").sum().over("who") + pl.col("prior_precision"))
        .cache()
    )
    cells = [_cells(rows, level, *columns) for level, columns in LEVELS.items()]
    # Sums depend on their order in the last digits, and the same games must give the same tables.
    rounded = pl.col(pl.Float64).round(6)
    return pl.concat(pl.collect_all(cells)).cast(EVIDENCE).with_columns(rounded).sort(_CELL)


def _cells(rows: pl.LazyFrame, level: str, own: str, theirs: str | None) -> pl.LazyFrame:
    is_mirror = pl.col("side").eq_missing(pl.col("opponent_side")) & pl.col(own).eq_missing(
        pl.col(f"opponent_{own}")
    )
    by_player = (
        rows.remove(is_mirror)
        .with_columns(
            level=pl.lit(level), own=pl.col(own), theirs=pl.col(theirs) if theirs else pl.lit("")
        )
        .drop_nulls(["own", "theirs"])
        .group_by(*_CELL, "who")
        .agg(pl.sum("won", "expected", "variance"), pl.first("precision"), games=pl.len())
    )
    absorbed = pl.col("variance") ** 2 / pl.col("precision")
    return by_player.group_by(_CELL).agg(
        pl.sum("games"),
        wins=pl.sum("won"),
        expected=pl.sum("expected"),
        accounts=pl.len(),
        score=pl.sum("won") - pl.sum("expected"),
        information=(pl.col("variance") - absorbed).sum(),
    )


def results(played: pl.DataFrame, pooled: pl.DataFrame | None = None) -> pl.DataFrame:
    """The `evidence` of each cell, with its estimate and its `verdict`.

    `edge` is in logits. It is drawn toward the edge of its families, and uses the `pooled` evidence
    of other games too. `shrunk` is the chance of a win between equal players, from `low` to `high`,
    and `rate` the plain one. The verdict, `better` or `worse`, stands on these games alone: it
    needs three accounts, and to pass a test over all of its side's cells together (Bonferroni).
    """
    own = evidence(played)
    others = own.clear() if pooled is None else pooled
    cells = own.join(others.select(*_CELL, "score", "information"), _CELL, "left", suffix="_pooled")
    score, information = (
        pl.col(name) + pl.col(f"{name}_pooled").fill_null(0) for name in ("score", "information")
    )
    precision = information + _EDGE_DEVIATION**-2
    cells = cells.with_columns(edge=score / precision, spread=Z_95 / precision.sqrt())
    cells = cells.join(_parent_edges(cells, played), _CELL, "left").with_columns(
        edge=pl.col("edge") + pl.col("parent").fill_null(0) * _EDGE_DEVIATION**-2 / precision
    )

    won, decided = pl.col("result") == "win", pl.col("result").is_in(["win", "loss"])
    base = (won.sum() + _EVEN_GAMES / 2) / (decided.sum() + _EVEN_GAMES)
    level = (pl.col("base") / (1 - pl.col("base"))).log() + pl.col("edge")
    chances = {"shrunk": level, "low": level - pl.col("spread"), "high": level + pl.col("spread")}
    return (
        cells.join(played.group_by("side").agg(base=base), on="side")
        .with_columns(
            rate=pl.col("wins") / pl.col("games"),
            **{name: 1 / (1 + (-logit).exp()) for name, logit in chances.items()},
            verdict=_verdict(),
        )
        .drop("score_pooled", "information_pooled", "parent", "spread")
        .sort(_CELL)
    )


def _parent_edges(cells: pl.DataFrame, played: pl.DataFrame) -> pl.DataFrame:
    """For each opening and each pair of openings, the edge of the families."""
    key, family = ("key", "opponent_key"), ("family", "opponent_family")
    pairs = played.select("side", *key, *family).unique()
    alone = pairs.with_columns(opponent_key=pl.lit(""), opponent_family=pl.lit("")).unique()
    links = pl.concat(
        [
            pairs.with_columns(level=pl.lit("pair"), above=pl.lit("family pair")),
            alone.with_columns(level=pl.lit("opening"), above=pl.lit("family")),
        ]
    )
    joined = links.join(cells, left_on=["side", "above", *family], right_on=_CELL)
    return joined.select("side", "level", own="key", theirs="opponent_key", parent="edge")


def _verdict() -> pl.Expr:
    is_tested = (
        (pl.col("information") >= _LEAST_INFORMATION)
        & (pl.col("accounts") >= _FEWEST_ACCOUNTS)
        & pl.col("level").is_in(_TESTED_LEVELS)
    )
    tail = _FALSE_ADVICE_CHANCE / 2 / is_tested.sum().over("side").clip(1)
    needed = -tail.map_elements(NormalDist().inv_cdf, pl.Float64)
    stands_out = pl.col("score").abs() >= needed * pl.col("information").sqrt()
    word = pl.when(pl.col("score") > 0).then(pl.lit("better")).otherwise(pl.lit("worse"))
    return pl.when(is_tested & stands_out).then(word)


def counter_matrix(played: pl.DataFrame, pooled: pl.DataFrame | None = None) -> pl.DataFrame:
    """The `results` of opening against opening by name. A verdict is `counters` or `countered`."""
    names = played.select("side", "strategy", "opponent_strategy", own="key", theirs="opponent_key")
    verdict = pl.col("verdict").replace({"better": "counters", "worse": "countered"})
    figures = ("games", "wins", "expected", "accounts", "rate", "base", "edge", "shrunk")
    return (
        results(played, pooled)
        .filter(level="pair")
        .join(names.unique(["side", "own", "theirs"]), on=["side", "own", "theirs"])
        .select("side", "strategy", "opponent_strategy", *figures, "low", "high", verdict)
        .sort("side", "strategy", "opponent_strategy")
    )
