"""The `train` command."""

import fogline
from fogline import defaults
from fogline.cli import options
from fogline.cli.options import DEFAULT_WORKSPACE


def train(
    *,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    compare: options.Flag = False,
    seed: options.Seed = defaults.SEED,
    json: options.Json = False,
) -> None:
    """Adjust the predictor to your games, and score it on some that it has not seen.

    Parameters
    ----------
    compare
        Also score forests and the thesis's network. This takes several times as long.
    """
    from fogline.cli import display, summaries

    with display.Bars() as progress:
        model = fogline.train(workspace=workspace, compare=compare, seed=seed, progress=progress)
    summaries.training(model, workspace, json)
