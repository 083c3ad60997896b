"""Reading a model of format 2, which Fogline 0.1.0 wrote, so that it gives its old answers.

It had one network for each side, with unnamed inputs, and knew only openings. Everything that
it fixed by its code is written out here, so that later changes cannot move it.
"""

from typing import Any

import numpy as np

from fogline.bundle import Members
from fogline.errors import WorkspaceError
from fogline.networks.network import Network
from fogline.prediction.encoding import Encoding
from fogline.prediction.exclusions import Exclusions, event_names
from fogline.prediction.inputs import input_names
from fogline.prediction.outputs import (
    COUNT,
    OPENINGS,
    UNCLASSIFIED_KEY,
    UNCLASSIFIED_NAME,
    Chapter,
    Outputs,
)
from fogline.prediction.weights import NamedNetwork, SideWeights
from fogline.rules.eras import MAIN_ERA

_STEP_SECONDS = 10
_INPUT_FACTORS = {
    "begun_early": 1.0,
    "first_found_early": 1.0,
    "nth_found_early": 1.0,
    "proxy_early": 1.0,
    "own_early": 1.0,
    "is_begun": 1.0,
    "is_found": 1.0,
    "seen": 0.7,
    "seen_in_zone": 0.7,
    "seen_at_least": 0.5,
    "seen_to_die": 0.5,
    "own_count": 0.4,
    "own_before": 0.5,
    "own_workers_at_least": 0.5,
    "newest_found_late": 0.7,
    "farthest_from_home": 0.7,
    "looked_late": 1.0,
    "main_seen_after": 1.0,
    "expansion_seen_after": 1.0,
    "clock": 1.0,
}
"""Its groups of inputs in their order, and what each was multiplied by."""

_BUILD_SECONDS = {
    "P": "71 21 18 12 46 7 46 43 32 36 36 46 43 36 71 29 29 27 30 23 30 39 39 9 21 36 "
    "39 54 36 25 37 43 43 64 21 114",
    "T": "71 25 36 21 21 12 46 43 36 18 36 18 36 18 36 25 29 46 46 29 18 18 18 32 21 "
    "29 21 21 21 32 32 43 30 30 43 34 43 64",
    "Z": "71 21 12 46 25 39 43 57 29 57 36 71 36 14 71 46 71 36 21 18 36 17 14 19 12 "
    "12 12 24 18 36 29 24 29 24 29 39",
}
"""Of each race's units and buildings, in the order in which the file lists them."""


class OutdatedModelError(WorkspaceError):
    """The model is of format 1, which was never released."""


def from_format_2(model: dict[str, Any], members: Members) -> dict[str, Any]:
    if model["format"] < 2:
        raise OutdatedModelError(
            f"The model in {members.archive.filename} is from a version before the first release, "
            "and would give wrong answers. Run `fogline train` again."
        )
    if model["format"] > 2:
        return model
    migrated = {side: _side(side, model, members) for side in model["sides"]}
    return {
        "networks": {side: network for side, (network, _) in migrated.items()},
        "sides": [weights for _, weights in migrated.values()],
        "format": 3,
        **{name: model[name] for name in ("evaluation", "notes", "is_simulated", "labels")},
    }


def _side(side: str, model: dict[str, Any], members: Members) -> tuple[NamedNetwork, SideWeights]:
    old, openings = model["sides"][side], model["book"]["sides"][side]
    encoding = Encoding(
        own=tuple(old["cast"]["own"]),
        enemy=tuple(old["cast"]["enemy"]),
        build_seconds=tuple(map(int, _BUILD_SECONDS[side[0]].split())),
        delay_seconds=None,
        time_scale_seconds=old["horizon_seconds"],
        is_told_start=True,
    )
    names = [opening["name"] for opening in openings["openings"]]
    log_shares = members.array(old["log_shares"])
    chapter = Chapter(
        keys=(*(f"0.1.0/{number}" for number in range(len(names))), UNCLASSIFIED_KEY),
        names=(*names, UNCLASSIFIED_NAME),
        shares=np.exp(log_shares),
    )
    tech = tuple(encoding.enemy[place] for place in encoding.tech)
    outputs = Outputs(side, {OPENINGS: chapter}, tech, encoding.enemy)

    inverse_temperature = members.array(old["sharpness"])[:, None]
    offsets = np.zeros((len(inverse_temperature), len(outputs.names)), np.float32)
    scales = np.ones_like(offsets)
    classes, counts = outputs.columns[OPENINGS], outputs.columns[COUNT]
    offsets[:, classes] = (1 - inverse_temperature) * log_shares
    scales[:, classes] = inverse_temperature
    offsets[:, counts] = members.array(old["mean_counts"])
    scales[:, counts] = members.array(old["count_scales"])

    rules = {name: members.array(member) for name, member in old["rules"].items()}
    events = event_names(encoding)
    weights = SideWeights(
        era=MAIN_ERA if openings["from_atlas"] else model["book"]["era"],
        encoding=encoding,
        outputs=outputs,
        network=side,
        step_seconds=_STEP_SECONDS,
        offsets=offsets,
        scales=scales,
        made_by=np.zeros((len(offsets), 0), np.float32),
        rules=Exclusions(
            tuple(events[column] for column in rules["columns"]),
            rules["limits"],
            rules["penalties"],
        ),
        players=old["players"],
        is_adjusted=not openings["from_atlas"],
    )
    return _network(old, encoding, outputs, members), weights


def _network(
    old: dict[str, Any], encoding: Encoding, outputs: Outputs, members: Members
) -> NamedNetwork:
    every = input_names(encoding, _INPUT_FACTORS)
    inputs = tuple(every[place] for place in members.array(old["used_inputs"]))
    factors = np.array([[_INPUT_FACTORS[name.partition("/")[0]]] for name in inputs])
    arrays = {name: members.array(member) for name, member in old["network"].items()}
    hidden_layer = factors * arrays["inner"], arrays["inner_bias"]
    output_layer = arrays["outer"], arrays["outer_bias"]
    return NamedNetwork(inputs, tuple(outputs.names), Network.of([hidden_layer, output_layer]))
