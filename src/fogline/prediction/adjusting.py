"""Adjusting the atlas's model to a workspace's games, wherever that proves to be better."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import polars as pl

from fogline.features.splits import lottery
from fogline.prediction.evaluation import Answers, all_answers, answers_of, known_enemies, summarise
from fogline.prediction.model import Evaluation, Model
from fogline.prediction.outputs import OPENINGS
from fogline.prediction.parallel import in_parallel
from fogline.prediction.predictors import Predictors
from fogline.prediction.scores import UNADJUSTED, overall_loss
from fogline.prediction.stored import observers_of
from fogline.prediction.stored_history import Past
from fogline.prediction.training_set import SideGames, names_in, sides_of
from fogline.progress import Progress
from fogline.tables import GameSet

FEWEST_BUILDS = 100
"""Of one race in one era. With fewer, the atlas's predictors are used as they are."""

MOST_BUILDS = 1500
"""Of one side in one era. Of more, the latest are used, which bounds time and memory."""

_HELD_OUT_GAMES = 0.15
_TASK = "Adjusting the predictor to your games"


@dataclass
class _Adjustment:
    """Of one race in one era."""

    predictors: Predictors | None
    """None where the atlas's stay."""
    answers: Answers = field(default_factory=Answers)
    known: list[pl.DataFrame] = field(default_factory=list)
    note: str | None = None


def adjusted_model(
    atlas: Model,
    previous: Model | None,
    games: GameSet,
    labels: pl.DataFrame,
    *,
    compare: bool,
    seed: int,
    progress: Progress,
) -> Model:
    """`atlas`, adjusted to those of `games` that have vision and `labels`.

    The sides and eras that have no labels keep what `previous` had for them. `compare` also scores
    the forests and the thesis's classifiers.
    """
    observers = observers_of(games.only(labels["game_id"]))
    covered = set(observers.select("enemy_side", "era").iter_rows())
    chosen = _choose(
        observers.join(games.with_vision().games, "game_id", "semi"), atlas, labels, seed
    )
    groups = [
        group
        for group in chosen.partition_by("era", "opponent_race")
        if group.height >= FEWEST_BUILDS
    ]

    def adjust(group: pl.DataFrame) -> _Adjustment:
        trained, tests = _split(sides_of(games, group, labels))
        return _adjust(atlas, trained, tests, Past(games, labels), compare, seed)

    results = in_parallel(adjust, groups, _TASK, progress)

    parts = [result.predictors for result in results if result.predictors]
    kept = previous and previous.only(
        [own for own in previous.sides if own.is_adjusted and (own.side, own.era) not in covered]
    )
    predictors = Predictors.merged([atlas, *([kept] if kept else []), *parts])
    evaluation = _evaluation(results, chosen)
    return Model(
        predictors.networks,
        predictors.sides,
        _with_kept_rows(evaluation, previous.evaluation if previous else None, covered),
        notes=[result.note for result in results if result.note],
    )


def _choose(observers: pl.DataFrame, atlas: Model, labels: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The observers to use, with `is_held_out`.

    A game that the atlas learned from is never held out. It has more to teach only on a side that
    has strategies of its own.
    """
    learned = atlas.atlas_games
    is_atlas = pl.lit(learned.holds(observers) if learned else False)
    atlas_keys = [k for own in atlas.sides for c in own.outputs.chapters.values() for k in c.keys]
    novel_sides = labels.filter(~pl.col("key").is_in(atlas_keys))["side"]
    is_drawn = pl.lit(lottery(observers["game_id"], seed) < _HELD_OUT_GAMES)
    return (
        observers.with_columns(is_held_out=is_drawn & ~is_atlas)
        .filter(~is_atlas | pl.col("enemy_side").is_in(novel_sides.implode()))
        .sort("played_at", "game_id", "player", descending=True, nulls_last=True)
        .filter(pl.int_range(pl.len()).over("era", "enemy_side") < MOST_BUILDS)
    )


def _split(sides: Iterable[SideGames]) -> tuple[list[SideGames], list[SideGames]]:
    """Those to learn from and those to score on. Only one whole side is in memory at a time."""
    trained, tests = [], []
    for side in sides:
        if len(own := side.where(~pl.col("is_held_out"))):
            trained.append(own)
            if len(own) < len(side):
                tests.append(side.where(pl.col("is_held_out")))
    return trained, tests


def _adjust(
    atlas: Model,
    trained: list[SideGames],
    tests: list[SideGames],
    past: Past,
    compare: bool,
    seed: int,
) -> _Adjustment:
    from fogline.prediction.fitting import adjust_race, extend_race  # It loads Numba.

    extended = extend_race(atlas, trained, names_in(past.labels))
    adjusted = adjust_race(extended, trained, seed)
    result = _Adjustment(adjusted)
    if tests and _loss_of(adjusted, tests) > _loss_of(extended, tests):
        result.predictors = None
        result.note = (
            f"{', '.join(side.side for side in trained)} ({trained[0].era}): learning from your "
            "games did no better on those that were held out, so the shipped predictor stays."
        )

    kept = result.predictors or atlas
    for test in tests:
        predictor = kept.predictor(test.side, test.era)
        history = past.history_of(test.observers, predictor.outputs)
        result.answers.extend(all_answers(predictor, test, history))
        result.answers.extend(answers_of(atlas.predictor(test.side, test.era), test, UNADJUSTED))
        result.known.append(known_enemies(test, history))
        if compare:
            result.answers.extend(_baselines(past.games, trained, test, kept, seed))
    return result


def _loss_of(model: Predictors, tests: list[SideGames]) -> float:
    answers = Answers()
    for test in tests:
        answers.extend(answers_of(model.predictor(test.side, test.era), test))
    return overall_loss(pl.concat(answers.strategies), pl.concat(answers.forecasts))


def _baselines(
    games: GameSet, trained: list[SideGames], test: SideGames, model: Predictors, seed: int
) -> Answers:
    from fogline.prediction.baselines import baseline_answers  # It loads scikit-learn.

    training = next(side for side in trained if side.side == test.side)
    openings = model.weights_for(test.side, test.era).outputs.chapters.get(OPENINGS)
    return baseline_answers(training, games, test, games, openings, seed)


def _evaluation(results: list[_Adjustment], chosen: pl.DataFrame) -> Evaluation | None:
    """The unseen players are the held-out enemies who are in none of the games learned from."""
    answers = Answers()
    for result in results:
        answers.extend(result.answers)
    if not answers.strategies:
        return None
    learned = chosen.filter(~pl.col("is_held_out"))
    met = pl.concat([learned["account"], learned["opponent_account"]]).implode()
    unseen = answers.only(chosen.filter(~pl.col("opponent_account").is_in(met)))
    by_held_out = {"games": answers}
    if unseen.forecasts[0].n_unique(["game_id", "observer"]) >= FEWEST_BUILDS / 2:
        by_held_out["players"] = unseen
    return summarise(by_held_out, pl.concat(frame for result in results for frame in result.known))


def _with_kept_rows(
    new: Evaluation | None, old: Evaluation | None, covered: set[tuple[str, str]]
) -> Evaluation | None:
    """`new`, with the old figures for each strategy of the sides that were left alone."""
    if old is None or old.forecast is None:
        return new
    is_covered = pl.format("{} {}", "side", "era").is_in([" ".join(pair) for pair in covered])
    kept = old.confusion.filter(~is_covered)
    if new is None:
        return replace(old, confusion=kept) if kept.height else None
    return replace(new, confusion=pl.concat([kept, new.confusion]))
