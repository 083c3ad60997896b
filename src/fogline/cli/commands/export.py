"""The `export` command."""

from pathlib import Path

import fogline
from fogline import defaults
from fogline.cli import options
from fogline.cli.options import DEFAULT_WORKSPACE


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
