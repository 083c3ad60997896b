"""The commands that ask something of a workspace or a model."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import fogline
from fogline import defaults
from fogline.cli import options
from fogline.cli.options import DEFAULT_WORKSPACE


def scout(
    player: str,
    /,
    *,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    matchup: options.Matchup = None,
    all_accounts: Annotated[bool, Parameter(negative=())] = False,
    json: options.Json = False,
) -> None:
    """What a player opens with, what beats it, and what gives it away.

    Parameters
    ----------
    player
        A name, or an account id such as 2-S2-1-123456.
    all_accounts
        Take all accounts of that name as one person.
    """
    from fogline.cli import answers, display

    dossier = fogline.scout(player, workspace=workspace, matchup=matchup, all_accounts=all_accounts)
    if json:
        display.show_json(**vars(dossier))
    else:
        answers.dossier(dossier)


def predict(
    paths: Annotated[list[str], Parameter(allow_leading_hyphen=False)],
    /,
    *,
    at: tuple[str, ...] = (),
    to: Path | None = None,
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
        A moment, as 270 or 4:30. May be repeated. By default, every 30 s to 6:00.
    to
        A .csv or .parquet file for the probabilities.
    model
        A predictor file. By default the workspace's, or else the atlas's.
    """
    from fogline.cli import answers, display

    with display.Bars() as progress:
        predictions = fogline.predict(
            paths, at=at, to=to, workspace=workspace, model=model, tables=tables, progress=progress
        )
    if json:
        display.show_json(**vars(predictions))
    else:
        answers.predictions(predictions, to)


def export(
    table: defaults.Table,
    /,
    *,
    to: Path,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    method: defaults.Method | None = None,
    by: defaults.SplitBy = "game",
    shares: tuple[float, float, float] = (0.8, 0.1, 0.1),
    seed: options.Seed = defaults.SEED,
    pseudonyms: options.Pseudonyms = False,
) -> None:
    """Write a table as CSV or Parquet.

    Parameters
    ----------
    to
        The file. Its extension, .csv or .parquet, decides the format.
    method
        For assignments and splits: whose strategies.
    by
        For splits: keep apart games, players, or earlier and later dates.
    shares
        For splits: the sizes of the train, validation and test parts.
    """
    from fogline.cli import display

    rows = fogline.export(
        table,
        to=to,
        workspace=workspace,
        method=method,
        by=by,
        shares=shares,
        seed=seed,
        pseudonyms=pseudonyms,
    )
    display.say(f"Wrote {rows.count().collect().max_horizontal().item():,} rows to {to}.")


def rename(
    name: str,
    new_name: str,
    /,
    *,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    side: str | None = None,
) -> None:
    """Give an opening a name of your own, which it keeps when games are added.

    Parameters
    ----------
    side
        Such as ZvP, if several sides have an opening of that name.
    """
    from fogline.cli import display, summaries

    renamed = fogline.rename(name, new_name, workspace=workspace, side=side)
    display.say(f"The {renamed} opening {name!r} is now {new_name!r}.")
    display.suggest(f"{summaries.command('report', workspace)} shows the new name.")
