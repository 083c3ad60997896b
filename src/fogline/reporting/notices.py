"""What the app says when it has no page to show, and when a game arrives."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from fogline.explain.snapshot import Snapshot
from fogline.reporting import addresses, quality
from fogline.reporting.page import Block, Headline, Headlines, Page, Text
from fogline.reporting.prose import Link
from fogline.sources.urls import redacted


def waiting_page(paths: Sequence[str], skipped: pl.DataFrame) -> Page:
    """For a workspace that has no games yet."""
    lines = [Headline(redacted(path), "Watching") for path in paths]
    advice = (
        "Play a 1v1 game against a person, or copy replays into a watched folder. This page opens "
        "by itself when the first game has been read. Right after installing, that takes some "
        "seconds longer, while Fogline compiles its replay reader."
        if paths
        else "No folder is being watched. Start again with `fogline serve FOLDER`."
    )
    blocks: list[Block] = [Headlines(lines)] if lines else []
    return Page("Waiting for the first game", advice, [*blocks, *quality.skipped_files(skipped)])


def problem_page(message: str) -> Page:
    lines = [Text(line, warning=True) for line in message.splitlines()]
    onward = Text(Link("See all games", addresses.games()))
    return Page("That did not work", "", [*lines, onward])


def news(snapshot: Snapshot) -> dict[str, Any]:
    """How many games there are, and the newest."""
    played, newest = snapshot.played, None
    if played.height:
        row = played.row(0, named=True)
        names = " against ".join(name or "a player" for name in (row["name"], row["against"]))
        newest = {"address": addresses.game(row["game_id"]), "words": names}
    return {"games": len(snapshot.games), "newest": newest}
