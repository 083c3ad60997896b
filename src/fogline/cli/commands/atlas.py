"""The `atlas` command."""

from pathlib import Path

from fogline.cli import options
from fogline.cli.options import DEFAULT_WORKSPACE


def atlas(
    *paths: str,
    test: list[str],
    to: Path,
    workspace: options.Workspace = DEFAULT_WORKSPACE,
    compare: options.Flag = False,
) -> None:
    """Rebuild the strategies, timings, maps and models that Fogline ships.

    Parameters
    ----------
    test
        Replays to score on and never fit on, as a file, folder or glob. May be repeated.
    to
        The folder to write to.
    compare
        Also score forests and the thesis's network.
    """
    from fogline.cli import answers, display
    from fogline.verbs.atlas import build_atlas

    with display.Bars() as progress:
        model = build_atlas(
            paths, test_paths=test, to=to, workspace=workspace, compare=compare, progress=progress
        )
    answers.scores(model)
    display.say(f"Wrote the atlas to {to}.")
