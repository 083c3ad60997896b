"""Names that the user gave, which follow an opening's players from one discovery to the next."""

from dataclasses import dataclass

import polars as pl

from fogline.explain.book import Book

_MIN_FOLLOWING, _MIN_MAKING_UP = 0.3, 0.5


@dataclass(frozen=True)
class Rename:
    side: str
    name: str
    players: pl.DataFrame
    """The side's `game_id` and `player` when it was named, and who was a `member`."""


@dataclass(frozen=True)
class Renames:
    renames: list[Rename]

    def apply(self, book: Book, placed: pl.DataFrame) -> tuple[Book, list[str]]:
        """Give each name to the opening that now holds most of its players.

        They must also be most of what it holds of that time. Also returns the names that found no
        such opening. They stay stored for later runs.
        """
        claims = []
        for place, rename in enumerate(self.renames):
            now = placed.join(rename.players, on=["game_id", "player"])
            overlaps = now.group_by("opening").agg(pl.sum("member"), purity=pl.mean("member"))
            claims += [
                (members / now["member"].sum(), place, opening)
                for opening, members, purity in overlaps.iter_rows()
                if opening >= 0 and purity >= _MIN_MAKING_UP
            ]
        given: dict[int, tuple[str, int]] = {}
        for share, place, opening in sorted(claims, reverse=True):
            rename = self.renames[place]
            target = rename.side, opening
            if share >= _MIN_FOLLOWING and place not in given and target not in given.values():
                given[place] = target
                book = _give(book, rename, opening)
        waiting = (rename for place, rename in enumerate(self.renames) if place not in given)
        return book, [rename.name for rename in waiting if rename.side in book.sides]


def _give(book: Book, rename: Rename, opening: int) -> Book:
    for other, name in enumerate(book.sides[rename.side].names):
        if name == rename.name and other != opening:  # A made name yields to the user's.
            book = book.renamed(rename.side, other, f"{name}, other variant")
    return book.renamed(rename.side, opening, rename.name)
