"""Fitting the predictors of one race in one era, from nothing or from the atlas's.

Replays are scarce, so each game is made to teach much: the sides of a race share their network,
and it answers every question about every piece at once.
"""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from fogline.prediction.base_rates import Tables, made_by, pooled_tables, sums_of, updated_tables
from fogline.prediction.descent import Hyperparameters, train_further, train_new
from fogline.prediction.examples import QUICK, THOROUGH, examples_of, output_names
from fogline.prediction.exclusions import Exclusions
from fogline.prediction.input_groups import CURRENT_GROUPS
from fogline.prediction.inputs import input_names
from fogline.prediction.outputs import (
    CHAPTERS,
    UNCLASSIFIED_KEY,
    UNCLASSIFIED_NAME,
    Chapter,
    Outputs,
)
from fogline.prediction.predictors import Predictors
from fogline.prediction.training_set import SideGames
from fogline.prediction.truth import GRID_SECONDS
from fogline.prediction.weights import NamedNetwork, SideWeights, places_in, rounded

FROM_NOTHING = Hyperparameters(
    epochs=7, learning_rate=0.006, l2=0.0003, l1=0.0003, hidden_units=256
)
_ADJUSTING = Hyperparameters(epochs=2, learning_rate=0.004, l2=0.005)
# Two epochs of a few games are too few steps to learn a strategy that the atlas lacks.
_WITH_A_NEW_STRATEGY = replace(_ADJUSTING, least_steps=30)

StrategyRules = Mapping[str, dict[str, bool]]
"""As `Chapter.rules`."""

_RACE_PRIOR_PLAYERS, _ATLAS_PRIOR_PLAYERS = 20, 200
"""A side's base rates lean on its race's, or on the atlas's, as if those were this many players."""

_LEAST_INPUT_SHARE, _FEWEST_ANSWERS = 0.003, 30
_TABLE_GRAIN, _SHARE_GRAIN = 2.0**-5, 2.0**-8
_NO_EXCLUSIONS = Exclusions((), np.zeros(0, np.float32), np.zeros((0, 0), np.float32))


def fit_race(
    games: Sequence[SideGames],
    names: Mapping[str, str],
    rules: StrategyRules,
    settings: Hyperparameters,
    seed: int,
) -> Predictors:
    """From nothing. `names` and `rules` are by the strategies' keys."""
    rng, sums, sides = np.random.default_rng(seed), [sums_of(own) for own in games], []
    for own, own_sums in zip(games, sums, strict=True):
        outputs = _outputs(own, names, rules, {})
        pooled = pooled_tables(sums, outputs)
        tables = updated_tables(pooled, own_sums, _RACE_PRIOR_PLAYERS, outputs)
        sides.append(_side_weights(own, outputs, tables, made_by(own)))

    every = (input_names(own.evidence.encoding, CURRENT_GROUPS) for own in games)
    inputs = np.array(list(dict.fromkeys(name for own in every for name in own)))
    asked = np.array(output_names(sides))
    examples = examples_of(games, sides, inputs.tolist(), asked.tolist(), THOROUGH, rng)
    is_used = np.count_nonzero(examples.inputs, axis=0) > _LEAST_INPUT_SHARE * len(examples.inputs)
    is_asked = (examples.targets > 0).sum(axis=0) >= _FEWEST_ANSWERS
    is_asked[: examples.softmax_ends.max(initial=0)] = True
    examples = examples.with_only(is_used, is_asked)
    network = train_new(inputs[is_used].tolist(), asked[is_asked].tolist(), examples, settings, rng)
    return _predictors(network, sides)


def extend_race(
    atlas: Predictors, games: Sequence[SideGames], names: Mapping[str, str]
) -> Predictors:
    """The atlas's predictors, which give the strategies that they lack no more than their share."""
    sides = []
    for own in games:
        old = atlas.weights_for(own.side)
        outputs = _outputs(own, names, {}, old.outputs.chapters)
        columns = places_in(old.outputs.names, outputs.names)
        offsets = np.where(columns < 0, 0, old.offsets[:, columns])
        for method, chapter in outputs.chapters.items():
            offsets[:, outputs.columns[method]] = np.log(chapter.shares)
        tables = Tables(offsets, np.where(columns < 0, 1, old.scales[:, columns]))
        usual = old.made_by[:, places_in(old.outputs.forecast, outputs.forecast)]
        sides.append(replace(_side_weights(own, outputs, tables, usual), players=old.players))
    network = atlas.networks[atlas.weights_for(games[0].side).network]
    learned = set(network.outputs)
    asked = [n for n in output_names(sides) if n in learned or n.partition("/")[0] in CHAPTERS]
    return _predictors(network.with_only(network.inputs, asked), sides)


def adjust_race(start: Predictors, games: Sequence[SideGames], seed: int) -> Predictors:
    """Go on from the result of `extend_race` for the same games."""
    rng, sides = np.random.default_rng(seed), []
    for own, old in zip(games, start.sides, strict=True):
        prior = Tables(old.offsets, old.scales)
        tables = updated_tables(prior, sums_of(own), _ATLAS_PRIOR_PLAYERS, old.outputs)
        usual = made_by(own, old.made_by, _ATLAS_PRIOR_PLAYERS)
        sides.append(replace(_side_weights(own, old.outputs, tables, usual), is_adjusted=True))
    (network,) = start.networks.values()
    examples = examples_of(games, sides, network.inputs, network.outputs, QUICK, rng)
    chapters = (chapter for own in sides for chapter in own.outputs.chapters.values())
    has_new = any({*each.keys} - {*each.rules, UNCLASSIFIED_KEY} for each in chapters)
    settings = _WITH_A_NEW_STRATEGY if has_new else _ADJUSTING
    return _predictors(train_further(network, examples, settings, rng), sides)


def _outputs(
    games: SideGames, names: Mapping[str, str], rules: StrategyRules, old: Mapping[str, Chapter]
) -> Outputs:
    chapters = {}
    for method in CHAPTERS:
        played = Counter(key for key in games.keys(method, games.side) if key is not None)
        if chapter := _chapter(played, names, old.get(method)):
            known = old[method].rules if method in old else rules
            own = {key: known[key] for key in chapter.keys if key in known}
            chapters[method] = replace(chapter, rules=own)
    encoding = games.evidence.encoding
    tech = tuple(encoding.enemy[place] for place in encoding.tech)
    return Outputs(games.side, chapters, tech, encoding.enemy, games.pieces)


def _chapter(played: Counter[str], names: Mapping[str, str], old: Chapter | None) -> Chapter | None:
    """The strategies that were played, and those of `old` unless none of them was."""
    keys = played.keys() - {UNCLASSIFIED_KEY}
    if not keys:
        return old
    sizes = {key: count + 0.5 for key, count in {UNCLASSIFIED_KEY: 0, **played}.items()}
    shown = {**names, UNCLASSIFIED_KEY: UNCLASSIFIED_NAME}
    if old and keys.intersection(old.keys):
        shown = dict(zip(old.keys, old.names, strict=True)) | shown
        for key, share in zip(old.keys, old.shares.tolist(), strict=True):
            sizes[key] = sizes.get(key, 0) + _ATLAS_PRIOR_PLAYERS * share
    ordered = (*sorted(sizes.keys() - {UNCLASSIFIED_KEY}), UNCLASSIFIED_KEY)
    shares = np.array([sizes[key] for key in ordered], np.float32)
    return Chapter(ordered, tuple(shown[key] for key in ordered), shares / shares.sum())


def _side_weights(
    games: SideGames, outputs: Outputs, tables: Tables, usual: np.ndarray
) -> SideWeights:
    return SideWeights(
        era=games.era,
        encoding=games.evidence.encoding,
        outputs=outputs,
        network="",
        step_seconds=GRID_SECONDS,
        offsets=rounded(tables.offsets, _TABLE_GRAIN),
        scales=rounded(tables.scales, _TABLE_GRAIN),
        made_by=rounded(usual, _SHARE_GRAIN),
        rules=_NO_EXCLUSIONS,
        players=len(games),
    )


def _predictors(network: NamedNetwork, sides: Sequence[SideWeights]) -> Predictors:
    """A network is named by its weights, so that merging models cannot mix up two."""
    name = hashlib.blake2b(network.network.parameters.tobytes(), digest_size=6).hexdigest()
    return Predictors({name: network}, [replace(own, network=name) for own in sides])
