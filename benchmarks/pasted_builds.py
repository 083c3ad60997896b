"""How often a game's build, written out and pasted back, is given the game's own opening.

Usage: python benchmarks/pasted_builds.py WORKSPACE
"""

import re
import sys
from collections.abc import Callable

import polars as pl

from fogline.explain.book import shipped_atlas
from fogline.explain.builds.pasted_game import as_game
from fogline.explain.builds.reading import read_build
from fogline.explain.builds.salt import write_salt
from fogline.explain.builds.steps import ordered_steps
from fogline.explain.builds.text import write_text
from fogline.tables import GameSet
from fogline.workspace.store import Workspace

GAMES = 300
FORMS: dict[str, Callable[[pl.DataFrame], str]] = {
    "text": write_text,
    "SALT": lambda steps: write_salt(steps, "")[0],
    "text without times": lambda steps: re.sub(r"\t\d+:\d\d", "", write_text(steps)),
}


def together(games: list[GameSet]) -> GameSet:
    """Each game's id becomes its place in the list."""
    return GameSet.of(
        {
            table: pl.concat(
                game.scan(table).with_columns(game_id=pl.lit(f"{place:06}"))
                for place, game in enumerate(games)
            ).collect()
            for table in ("games", "players", "pieces")
        }
    )


def main(workspace: str) -> None:
    book = shipped_atlas().book
    games = Workspace.open(workspace).games().where(pl.col("era") == book.era)
    games = games.only(games.games["game_id"].head(GAMES)).in_memory("pieces")
    players = games.sides().join(book.place(games).filter(method="openings"), ["game_id", "player"])
    steps = ordered_steps(games, players, book.horizon_seconds)
    builds = players.join(steps, ["game_id", "player"], maintain_order="right").partition_by(
        "game_id", "player"
    )
    played = pl.Series([build["key"][0] for build in builds])
    for form, write in FORMS.items():
        pasted = [as_game(read_build(write(own)), own["opponent_race"][0]) for own in builds]
        named = book.place(together(pasted)).filter(method="openings", player=1)["key"]
        print(f"{form}: {named.eq_missing(played).mean():.0%} of {len(builds)} builds")


if __name__ == "__main__":
    main(sys.argv[1])
