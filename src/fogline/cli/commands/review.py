"""The `review` command."""

from pathlib import Path

import fogline
from fogline.cli import options


def review(
    replay: str,
    /,
    *,
    to: Path | None = None,
    workspace: options.Workspace = options.DEFAULT_WORKSPACE,
    json: options.Json = False,
) -> None:
    """Review one game: who knew what, what was missed, and where it turned.

    Parameters
    ----------
    replay
        A replay, one in a zip (pack.zip/final.SC2Replay), or a stored game's id.
    to
        Also save the review as a page, with the minimap. It needs no network.
    """
    from fogline.cli import display, reviews

    found = fogline.review(replay, to=to, workspace=workspace)
    if json:
        reviews.show_json(found)
        return
    reviews.show(found)
    if to:
        display.say(f"Saved {to}.")
    else:
        display.suggest("add --to review.html for the minimap, the timeline and both builds.")
