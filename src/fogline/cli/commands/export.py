"""The `export` command."""

from pathlib import Path

import fogline
from fogline import defaults
from fogline.cli import options


def export(
    table: defaults.Table,
    /,
    *,
    to: Path,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    method: defaults.Method | None = None,
    by: defaults.SplitBy = "game",
    shares: tuple[float, float, float] = defaults.SPLIT_SHARES,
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
    import polars as pl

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
    display.say(f"Wrote {rows.select(pl.len()).collect().item():,} rows to {to}.")
