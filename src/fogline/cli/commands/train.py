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
    """Fit the predictors, and score them on games that they have not seen.

    Parameters
    ----------
    compare
        Also score the thesis's forest and network. This takes several times as long.
    """
    from fogline.cli import display, summaries

    with display.Bars() as progress:
        model = fogline.train(workspace=workspace, compare=compare, seed=seed, progress=progress)
    summaries.training(model, workspace, json)
