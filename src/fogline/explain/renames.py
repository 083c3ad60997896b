"""Names that the user gave, which follow an opening's players from one discovery to the next."""

from dataclasses import dataclass

import polars as pl

from fogline.explain.book import Book

_MIN_FOLLOWING = 0.3


@dataclass(frozen=True)
class Rename:
    side: str
    name: str
    members: pl.DataFrame
    """The `game_id` and `player` of those who played the opening when it was named."""


@dataclass(frozen=True)
class Renames:
    renames: list[Rename]

    def apply(self, book: Book, placed: pl.DataFrame) -> tuple[Book, list[str]]:
        """Give each name to the opening that now holds most of its players.

        Also returns the names that none holds enough of. They stay stored for later runs.
        """
        claims = []
        for place, rename in enumerate(self.renames):
            now = placed.join(rename.members, on=["game_id", "player"])["opening"]
            shares = now.value_counts(normalize=True).iter_rows()
            claims += [(share, place, opening) for opening, share in shares if opening >= 0]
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
