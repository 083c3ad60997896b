"""Fitting the predictor of labels, and scoring it on games that it has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier

from fogline.features.first_builds import first_builds, pieces_in
from fogline.features.splits import lottery
from fogline.labels.model import Forest, GroupModel, LabelModel, OrderInputs, Times
from fogline.progress import Progress, tracked
from fogline.tables import GameSet

FOLDS = 4
FEWEST_PLAYERS = 20

_TREES, _MOST_LEAVES = 60, 1024
_MOST_PAIRS, _MOST_PLAYERS = 2000, 20_000
_LEAST_SUPPORT = 2  # Players who make a piece, or who make a pair in each of its orders.


@dataclass(frozen=True)
class LabelledBuilds:
    """The labelled players of one group."""

    players: pl.DataFrame
    """Their rows of `games.sides()`."""
    pieces: tuple[str, ...]
    times: Times
    labels: tuple[str, ...]
    answers: NDArray[np.intp]
    folds: NDArray[np.intp]


def fit_labels(
    games: GameSet, moments: Sequence[float], *, state: str, seed: int, progress: Progress
) -> tuple[LabelModel | None, list[str]]:
    """The model, if any group has enough labels, and a note for each that has not."""
    groups, scores, notes = {}, [], []
    for group, examples in tracked(list(examples_of(games, seed)), "Learning labels", progress):
        count, answers = examples.players.height, examples.answers
        if count < FEWEST_PLAYERS or len(examples.labels) < 2 or len(set(examples.folds)) < 2:
            notes.append(
                f"{group}: too few labels to learn from. It takes {FEWEST_PLAYERS} labelled "
                "players with different builds, and two labels."
            )
            continue
        forests = [fit_forest(examples, np.arange(count), seconds, seed) for seconds in moments]
        priors = (np.bincount(answers) / count).astype(np.float32)
        groups[group] = GroupModel(examples.pieces, examples.labels, priors, forests)
        commonest = np.zeros(count, np.intp)
        for seen, unseen in _splits(examples):
            commonest[unseen] = np.bincount(answers[seen]).argmax()
        for seconds in moments:
            hits = unseen_guesses(examples, seconds, seed) == answers
            scores.append((group, seconds, count, hits.mean(), (commonest == answers).mean()))
    return (LabelModel(groups, _with_totals(scores), state) if groups else None), notes


def examples_of(games: GameSet, seed: int) -> Iterator[tuple[str, LabelledBuilds]]:
    """A game's fold follows from its builds, so a game that is listed twice is in one fold."""
    labelled = games.players.drop_nulls("label")
    for group in labelled["group"].unique().sort():
        own = games.only(labelled.filter(group=group)["game_id"])
        builds, sides = first_builds(own, pieces_in(own)), own.sides()
        pairs = builds.seconds.reshape(len(own), 2, -1)
        keys = pl.Series([b"".join(sorted(map(bytes, pair))).hex() for pair in pairs])
        folds = (lottery(keys, seed) * FOLDS).astype(np.intp).repeat(2)
        chosen = (sides["group"].eq_missing(group) & sides["label"].is_not_null()).to_numpy()
        players, builds = sides.filter(chosen), builds.take(chosen)
        labels, answers = np.unique(players["label"].to_numpy(), return_inverse=True)
        yield (
            group,
            LabelledBuilds(
                players, builds.pieces, builds.seconds, tuple(labels), answers, folds[chosen]
            ),
        )


def unseen_guesses(examples: LabelledBuilds, seconds: float, seed: int) -> NDArray[np.intp]:
    """Each player's likeliest label, by a forest that was fitted on the other folds."""
    guesses = np.zeros(len(examples.answers), np.intp)
    for seen, unseen in _splits(examples):
        forest = fit_forest(examples, seen, seconds, seed)
        guesses[unseen] = forest.probabilities(examples.times[unseen]).argmax(axis=1)
    return guesses


def fit_forest(
    examples: LabelledBuilds, rows: NDArray[np.intp], seconds: float, seed: int
) -> Forest:
    rows = rows[:: -(-len(rows) // _MOST_PLAYERS)]
    times = examples.times[rows]
    inputs = _choose_inputs(times, seconds)
    fitted = ExtraTreesClassifier(
        _TREES, max_features=0.3, min_samples_leaf=2, max_leaf_nodes=_MOST_LEAVES, random_state=seed
    ).fit(inputs.of(times), examples.answers[rows])

    trees = [estimator.tree_ for estimator in fitted.estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]], dtype=np.int32)
    asks, limits, left, right, values = (
        np.concatenate([getattr(tree, name) for tree in trees])
        for name in ("feature", "threshold", "children_left", "children_right", "value")
    )
    is_leaf = (left < 0)[:, None]
    children = np.column_stack([left, right]) + roots.repeat(sizes)[:, None]
    children = np.where(is_leaf, np.arange(len(asks))[:, None], children)
    shares = np.zeros((len(asks), len(examples.labels)), np.float32)
    shares[:, fitted.classes_] = values[:, 0] * is_leaf
    return Forest(
        inputs, roots, asks.clip(0).astype(np.int32), limits, children.astype(np.int32), shares
    )


def _choose_inputs(times: Times, seconds: float) -> OrderInputs:
    """The pieces that are made by then, and the pairs whose order varies most."""
    makers = ((times > 0) & (times <= seconds)).sum(axis=0)
    pieces = np.flatnonzero(makers >= min(_LEAST_SUPPORT, makers.max()))
    known = OrderInputs(seconds, pieces, np.empty((2, 0), np.intp)).of(times)
    before = np.array([(column[:, None] < known).sum(axis=0) for column in known.T])
    contest = np.triu(np.minimum(before, before.T))
    pairs = np.array(np.nonzero(contest >= _LEAST_SUPPORT))
    best = np.argsort(-contest[*pairs], kind="stable")[:_MOST_PAIRS]
    return OrderInputs(seconds, pieces, pairs[:, np.sort(best)])


def _splits(examples: LabelledBuilds) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    for fold in np.unique(examples.folds):
        yield np.flatnonzero(examples.folds != fold), np.flatnonzero(examples.folds == fold)


def _with_totals(rows: list[tuple[str, float, int, float, float]]) -> pl.DataFrame:
    schema = {"group": str, "seconds": float, "players": int, "accuracy": float, "commonest": float}
    scores = pl.DataFrame(rows, schema, orient="row")
    if scores["group"].n_unique() == 1:
        return scores
    pooled = (pl.col("accuracy", "commonest") * pl.col("players")).sum() / pl.sum("players")
    totals = scores.group_by("seconds", maintain_order=True).agg(pl.sum("players"), pooled)
    return pl.concat([scores, totals.select(pl.lit("all").alias("group"), pl.all())])
