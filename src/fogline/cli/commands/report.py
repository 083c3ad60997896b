"""The `report` command."""

import fogline
from fogline.cli import options


def report(
    *,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    pseudonyms: options.Pseudonyms = False,
) -> None:
    """Write report.html again, or with --pseudonyms, report-shared.html."""
    from fogline.cli import display

    page = fogline.report(workspace=workspace, pseudonyms=pseudonyms)
    display.suggest(f"open {page} in a browser.")
