"""The `report` command."""

import fogline
from fogline.cli import options
from fogline.cli.options import DEFAULT_WORKSPACE


def report(
    *, workspace: options.Workspace = DEFAULT_WORKSPACE, pseudonyms: options.Pseudonyms = False
) -> None:
    """Write report.html again, or with --pseudonyms, report-shared.html."""
    from fogline.cli import display

    page = fogline.report(workspace=workspace, pseudonyms=pseudonyms)
    display.suggest(f"open {page} in a browser.")
