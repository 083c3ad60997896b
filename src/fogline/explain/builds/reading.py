"""Reading a build in whichever format it was pasted."""

from fogline.errors import UsageError
from fogline.explain.builds.salt import read_salt
from fogline.explain.builds.text import read_text
from fogline.explain.builds.written import WrittenBuild

MOST_CHARACTERS = 50_000
"""The build order of a half-hour game takes about 10,000."""


def read_build(text: str) -> WrittenBuild:
    """From SALT or from lines of text. Raises UsageError if `text` holds no single build."""
    if len(text) > MOST_CHARACTERS:
        raise UsageError(f"A build may have {MOST_CHARACTERS:,} characters, and this has more.")
    text = text.removeprefix("\ufeff")
    return read_salt(text) or read_text(text)
