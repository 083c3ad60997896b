"""What is known of each strategy in one era: its build, its timings, its tell and its sequels."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields, replace

import polars as pl

from fogline.explain.builds.field import MEASURES
from fogline.explain.builds.typical import TYPICAL_STEPS
from fogline.features.pace import on_game_clock

FACTS = pl.Schema(
    {
        "key": pl.String,
        "players": pl.Int32,  # how many the figures stand on
        "members": pl.UInt64,  # a hash of who they were
        "from_atlas": pl.Boolean,  # they were the atlas's players and not the workspace's
        "apart": pl.String,
        "push_seconds": pl.Float64,  # the median first push, of those who made one in time
        "push_share": pl.Float64,
        "harassment_seconds": pl.Float64,
        "harassment_share": pl.Float64,
    }
)
TELLS = pl.Schema(
    {
        "key": pl.String,
        "sign": pl.String,
        "seconds": pl.Float64,
        "precision": pl.Float64,
        "recall": pl.Float64,
        "of_family": pl.Boolean,  # it gives away the family, and not this member of it
    }
)
SEQUELS = pl.Schema({"key": pl.String, "next_key": pl.String, "share": pl.Float64})
FIELD = pl.Schema(
    dict.fromkeys(
        [
            "minute",
            "players",
            *(f"{name}_{at}" for name in MEASURES for at in ("low", "median", "high")),
        ],
        pl.Int32,
    )
)
UNITS = pl.Schema({"key": pl.String, "piece": pl.String, "share": pl.Float64})


def _empty(schema: pl.Schema) -> pl.DataFrame:
    return pl.DataFrame(schema={"key": pl.String, **schema})


@dataclass(frozen=True, repr=False)
class Descriptions:
    """Each frame has a strategy's `key`. Times are seconds on the clock that players see."""

    facts: pl.DataFrame = field(default_factory=FACTS.to_frame)
    tells: pl.DataFrame = field(default_factory=TELLS.to_frame)
    steps: pl.DataFrame = field(default_factory=lambda: _empty(TYPICAL_STEPS))
    sequels: pl.DataFrame = field(default_factory=SEQUELS.to_frame)
    """The share of its players who went on to each strategy of the next chapter."""
    units: pl.DataFrame = field(default_factory=UNITS.to_frame)
    """For armies: each unit's mean share of the supply."""
    field: pl.DataFrame = field(default_factory=lambda: _empty(FIELD))

    def only(self, keys: Collection[str]) -> "Descriptions":
        wanted = pl.col("key").is_in(list(keys))
        return Descriptions(*(rows.filter(wanted) for rows in self._frames()))

    def plus(self, other: "Descriptions") -> "Descriptions":
        """With the other's rows for each key that a frame of this one lacks."""
        return Descriptions(
            *(
                pl.concat([own, theirs.join(own, on="key", how="anti", maintain_order="left")])
                for own, theirs in zip(self._frames(), other._frames(), strict=True)
            )
        )

    def delayed(self, lag_seconds: float) -> "Descriptions":
        """For an era that runs this much later. Its supply and worker counts are not known."""

        def later(*columns: str) -> list[pl.Expr]:
            return [on_game_clock(pl.col(name), lag_seconds).round() for name in columns]

        no_supply = pl.lit(None, TYPICAL_STEPS["supply"]).alias("supply")
        return replace(
            self,
            facts=self.facts.with_columns(later("push_seconds", "harassment_seconds")),
            tells=self.tells.with_columns(later("seconds")),
            steps=self.steps.with_columns(*later("seconds", "early", "late"), no_supply),
            field=self.field.clear(),
        )

    def _frames(self) -> list[pl.DataFrame]:
        return [getattr(self, each.name) for each in fields(self)]
