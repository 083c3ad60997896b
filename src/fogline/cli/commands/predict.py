"""The `predict` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import fogline
from fogline.cli import options
from fogline.cli.options import DEFAULT_WORKSPACE


def predict(
    paths: Annotated[list[str], Parameter(allow_leading_hyphen=False)],
    /,
    *,
    at: tuple[str, ...] = (),
    to: Path | None = None,
    forecast_to: Path | None = None,
    history: bool = True,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    model: Path | None = None,
    json: options.Json = False,
    tables: options.Tables = None,
) -> None:
    """What each player could have inferred about the other, over time.

    Parameters
    ----------
    paths
        Replays, or folders of them. They are not added to the workspace.
    at
        A moment, as 270 or 4:30. May be repeated. By default, every 30 s to 7:00.
    to
        A .csv or .parquet file for the probabilities of the openings.
    forecast_to
        A .csv or .parquet file for the chance that each piece comes within 90 s.
    history
        Use the workspace's earlier games of each opponent.
    model
        A predictor file. By default the workspace's, or else the atlas's.
    """
    from fogline.cli import answers, display

    with display.Bars() as progress:
        predictions = fogline.predict(
            paths,
            at=at,
            to=to,
            forecast_to=forecast_to,
            history=history,
            workspace=workspace,
            model=model,
            tables=tables,
            progress=progress,
        )
    if json:
        display.show_json(**vars(predictions))
    else:
        answers.predictions(predictions, [file for file in (to, forecast_to) if file])
