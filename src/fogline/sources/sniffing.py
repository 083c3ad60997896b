"""Telling from its first bytes what a download or a supposed zip really holds."""

import codecs

from fogline.errors import UnusableReplayError
from fogline.sources.found import OTHER_ARCHIVES, Found, Kind, kind_of

HEAD_BYTES = 512

_KINDS: dict[bytes, Kind] = {
    b"PK": "pack",
    b"MPQ\x1b": "replay",
    b"PAR1": "table",
    b"{": "sc2egset",
}
_OTHER_ARCHIVE_STARTS = (b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b", b"\xfd7zXZ", b"BZh", b"(\xb5/\xfd")
_TAR_MARK, _TAR_MARK_AT = b"ustar", 257


def refuse_other_archive(path: str, head: bytes = b"") -> None:
    """By its name, or by its first bytes if they are given."""
    is_tar = head.startswith(_TAR_MARK, _TAR_MARK_AT)
    if is_tar or head.startswith(_OTHER_ARCHIVE_STARTS) or path.lower().endswith(OTHER_ARCHIVES):
        raise UnusableReplayError(
            "not a zip", "It is an archive such as 7z, RAR or tar. Unpack it first."
        )


def kind_of_content(source: Found, head: bytes) -> Kind:
    """Raises UnusableReplayError for what is plainly nothing that Fogline reads."""
    refuse_other_archive(source.path, head)
    text = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if text.lower().startswith((b"<!doctype", b"<html", b"<?xml")):
        raise UnusableReplayError(
            "web page", "It is a web page, not a file. Give the link that starts the download."
        )
    for start, kind in _KINDS.items():
        if text.startswith(start):
            return kind
    if not head:
        raise UnusableReplayError("no games in it", "It is empty.")
    if kind_of(source.path.partition("?")[0]) == "pack":
        return "pack"  # A zip may have a program in front of it.
    if b"\0" in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise UnusableReplayError("no games in it", "It is not a replay, a zip or a table.")
    return "table"
