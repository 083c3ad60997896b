"""One game against the typical build of its opening: how late, how big, and how long blocked."""

from dataclasses import dataclass

import polars as pl

from fogline.explain.builds.field import by_minute
from fogline.explain.builds.nearest import match_to
from fogline.explain.builds.steps import ordered_steps
from fogline.features.economy import supply_blocks
from fogline.notebook import Shown
from fogline.rules.clock import LOOPS_PER_SECOND, clock
from fogline.rules.pieces import label_of
from fogline.tables import GameSet

LAST_MINUTE_TOLD = 8
"""Later workers and supply blocks say more about the game's fights than about its build."""
_NOTICEABLE_SECONDS = 10
_LEFT_OUT_AFTER_SECONDS = 90
_STEPS_IN_A_TREND, _LAST_STEPS = 3, 5
LOOSE_MATCH = 0.55
"""A build that matches the typical one less than this is another variant."""
_ORDINALS = {1: "", 2: "2nd ", 3: "3rd "}


@dataclass(frozen=True, repr=False)
class Execution(Shown):
    steps: pl.DataFrame
    """The typical build's `step`s that were due before the game ended, with the `typical` and the
    `actual` seconds and the seconds `behind`. The `verdict` is `early`, `late`, `left out` or null.
    """
    match: float
    """How like the typical build the game's is, from 0 to 1."""
    fell_behind_at: str | None
    """The first late step that the next ones did not make up for."""
    minutes: pl.DataFrame
    """The player's `workers`, `supply` and `blocked` seconds, beside the field's quartiles."""
    blocks: pl.DataFrame
    """Each supply block's `start_seconds`, its length in `seconds`, and the `supply_cap`."""

    def summary(self) -> list[str]:
        """The findings, in sentences."""
        sentences = [self._timing(), *self._economy()]
        if self.match < LOOSE_MATCH:
            sentences.append(
                f"The game matches the typical build by only {self.match:.0%}, so some of these "
                "differences are choices and not slips."
            )
        return sentences

    def _timing(self) -> str:
        if self.steps["behind"].count() == 0:
            return "No step of the typical build was played."
        last = self.steps["behind"].drop_nulls().tail(_LAST_STEPS)
        delay = last.sort()[len(last) // 2]
        ending = f"{abs(delay)} s {'behind' if delay > 0 else 'ahead'}"
        ending = "on time" if abs(delay) < _NOTICEABLE_SECONDS else ending
        if self.fell_behind_at is None and delay >= _NOTICEABLE_SECONDS:
            return f"Ended the typical build {ending}."
        if self.fell_behind_at is None:
            return f"Kept up with the typical build, and ended it {ending}."
        step = self.steps.row(by_predicate=pl.col("step") == self.fell_behind_at, named=True)
        return (
            f"Fell behind at the {step['step']}: {clock(step['actual'])} against "
            f"{clock(step['typical'])}, {step['behind']} s late. Ended the build {ending}."
        )

    def _economy(self) -> list[str]:
        compared = self.minutes.filter(pl.col("minute") <= LAST_MINUTE_TOLD).drop_nulls(
            "workers_low"
        )
        if compared.is_empty():
            return []
        last = compared.row(-1, named=True)
        sentences = []
        short = compared.filter(pl.col("workers") < pl.col("workers_low") - 1)
        if not short.is_empty():
            row = short.row(0, named=True)
            sentences.append(
                f"First short of workers at {row['minute']}:00, with {row['workers']} against the "
                f"field's {_span(row['workers_low'], row['workers_high'])}."
            )
        blocked = (
            f"Supply-blocked for {last['blocked']} s" if last["blocked"] else "Never supply-blocked"
        )
        sentences.append(
            f"{blocked} by {last['minute']}:00, against the field's "
            f"{_span(last['blocked_low'], last['blocked_high'])} s."
        )
        return sentences


def _span(low: int, high: int) -> str:
    return str(low) if low == high else f"{low} to {high}"


def measure_execution(
    games: GameSet, game_id: str, player: int, typical: pl.DataFrame, field: pl.DataFrame
) -> Execution:
    """`typical` and `field` are one group's rows of `typical_builds` and `field_by_minute`."""
    game = games.only([game_id])
    who = game.players.filter(player=player).select("game_id", "player")
    played = game.games["end_loop"].item() / LOOPS_PER_SECOND
    own = ordered_steps(game, who, played)
    steps = _against(typical, own, played)
    matches = match_to(typical, own, ["player"], min(played, typical["seconds"][-1]))["match"]
    blocks = supply_blocks(game).filter(player=player)
    quartiles = field.select("minute", pl.selectors.ends_with("_low", "_median", "_high"))
    return Execution(
        steps=steps,
        match=matches[0] if len(matches) else 0.0,
        fell_behind_at=_first_lasting_delay(steps),
        minutes=by_minute(game, who)
        .drop("game_id", "player")
        .join(quartiles, on="minute", how="left", maintain_order="left"),
        blocks=blocks.select(
            "supply_cap",
            start_seconds=(pl.col("start_loop") / LOOPS_PER_SECOND).round(),
            seconds=((pl.col("end_loop") - pl.col("start_loop")) / LOOPS_PER_SECOND).round(),
        ),
    )


def _against(typical: pl.DataFrame, own: pl.DataFrame, played: float) -> pl.DataFrame:
    # Later units and supply follow from the economy, and defences from what the enemy does.
    is_first = (pl.col("nth") == 1) & pl.col("role").is_in(["army", "supply"])
    milestones = typical.filter(is_first | ~pl.col("role").is_in(["army", "supply", "defence"]))
    own = own.select("piece", "nth", actual=pl.col("seconds").round())
    deadline = pl.col("seconds") + _LEFT_OUT_AFTER_SECONDS
    actual, behind = pl.col("actual"), pl.col("actual") - pl.col("seconds")
    verdict = (
        pl.when(actual.is_null())
        .then(pl.lit("left out"))
        .when(behind >= _NOTICEABLE_SECONDS, actual > pl.col("late"))
        .then(pl.lit("late"))
        .when(behind <= -_NOTICEABLE_SECONDS, actual < pl.col("early"))
        .then(pl.lit("early"))
    )
    steps = (
        milestones.join(own, on=["piece", "nth"], how="left", maintain_order="left")
        .with_columns(actual=pl.when(actual <= deadline).then(actual))
        .filter(actual.is_not_null() | (deadline <= played))
    )
    names = [
        _ORDINALS.get(nth, f"{nth}th ") + label_of(piece)
        for piece, nth in steps["piece", "nth"].rows()
    ]
    return steps.select(
        step=pl.Series(names, dtype=pl.String),
        typical="seconds",
        actual=actual,
        behind=behind.cast(pl.Int32),
        verdict=verdict,
    )


def _first_lasting_delay(steps: pl.DataFrame) -> str | None:
    """One late step, last or before others that are on time, is only another order of a build."""
    made = steps.drop_nulls("behind")
    trend = pl.col("behind").reverse().rolling_min(_STEPS_IN_A_TREND, min_samples=2).reverse()
    lasting = made.filter(pl.col("verdict") == "late", trend >= _NOTICEABLE_SECONDS / 2)
    return None if lasting.is_empty() else lasting["step"][0]
