"""Finding a strategy by its name, whichever era has it."""

from collections.abc import Mapping

from fogline.defaults import Chapter
from fogline.errors import UsageError
from fogline.explain.book import Book, Strategy


def find_strategy(
    books: Mapping[str, Book], name: str, side: str | None, chapter: Chapter | None = None
) -> tuple[str, Strategy]:
    """The first era in `books` that has it, and the strategy.

    If none has, the UsageError is that of the first era with the side, which suggests names.
    """
    with_side = {era: book for era, book in books.items() if side is None or side in book.sides}
    errors = []
    for era, book in (with_side or books).items():
        try:
            return era, book.find(name, side, chapter)
        except UsageError as error:
            errors.append(error)
    raise errors[0]
