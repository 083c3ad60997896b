"""Finding what the user's paths stand for: files, folders, globs, URLs and databases."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from fogline.errors import UsageError
from fogline.sources import packs, sc2reaper, urls
from fogline.sources.found import MARKER, UNSTAMPED, Found, Kind, kind_of

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def path_list(paths: Paths) -> list[str]:
    """Callers give one path or several."""
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [os.fspath(path) for path in given]


def find_replays(paths: Paths) -> list[Found]:
    """Every source of games among `paths` and below its folders, sorted. No pack is opened yet.

    A folder's tables are `passed_over` if it holds other games, since exports often lie there.
    """
    paths = path_list(paths)
    sources = [source for given in paths for source in _find(given)]
    found = {source.path: source for source in sources}
    found |= {source.path: source for source in sources if not source.passed_over}
    if not found:
        raise UsageError(f"There are no .SC2Replay files, packs or tables in {', '.join(paths)}.")
    return [found[path] for path in sorted(found)]


def _find(given: str) -> Iterator[Found]:
    if urls.is_url(given):
        yield urls.describe(given)
        return
    named = Path(given).expanduser()
    matches = [named] if os.path.lexists(named) else _glob(named)
    if not matches:
        raise UsageError(f"There is no file or folder at {urls.redacted(given)}.")
    for match in matches:
        path = os.path.realpath(match)
        if os.path.isdir(path):  # noqa: PTH112
            yield from _passing_over_tables(list(_walk(path)))
        elif states := sc2reaper.states_file(path):
            yield _describe(states, "export")
        elif not match.name.startswith("._"):
            yield _describe(path, kind_of(match.name) or "replay")


def _passing_over_tables(inside: list[Found]) -> list[Found]:
    has_tables = any(source.kind == "table" for source in inside)
    if not has_tables or not any(map(_is_other_games, inside)):
        return inside
    return [replace(source, passed_over=source.kind == "table") for source in inside]


def _is_other_games(source: Found) -> bool:
    return packs.holds_games(source.location) if source.kind == "pack" else source.kind != "table"


def _glob(pattern: Path) -> list[Path]:
    """`**` is expanded here, because the standard library goes round and round a looping link."""
    if "**" not in pattern.parts:
        return [*map(Path, glob.glob(str(pattern)))]  # noqa: PTH207
    place = pattern.parts.index("**")
    roots, rest = _glob(Path(*pattern.parts[:place])), pattern.parts[place + 1 :]
    folders = (folder for root in roots for folder, _ in _folders(str(root)))
    return [match for folder in folders for match in _glob(Path(glob.escape(folder), *rest))]


def _walk(root: str) -> Iterator[Found]:
    for folder, names in _folders(root):
        if names is None:
            yield _describe(folder, "pack")  # Opening it fails too, and that gives the reason.
        for name in names or ():
            path = f"{folder}{os.sep}{name}"
            if kind := kind_of(name):
                yield _describe(path, kind)
            elif sc2reaper.states_file(path) == path:
                yield _describe(path, "export")


def _folders(root: str) -> list[tuple[str, list[str] | None]]:
    """Each folder once, links included, with its files' names, or None if it cannot be listed."""
    listed: dict[str, list[str] | None] = {}

    def note_closed(error: OSError) -> None:
        listed[error.filename] = None

    for parent, children, names in os.walk(root, onerror=note_closed, followlinks=True):
        folder = os.path.realpath(parent)
        if folder in listed or (MARKER in names and "batches" in children):
            children.clear()
        else:
            listed[folder] = names
    return list(listed.items())


def _describe(location: str, kind: Kind) -> Found:
    # A name need not be valid Unicode, but a table's text must.
    path = os.fsencode(location).decode(errors="backslashreplace")
    parts = sc2reaper.export_files(location) if kind == "export" else [location]
    try:
        states = [os.stat(part) for part in parts]  # noqa: PTH116
    except OSError:
        return Found(path, UNSTAMPED, 0, kind, location=location)
    size, stamp = sum(s.st_size for s in states), max(s.st_mtime_ns for s in states)
    return Found(path, size, stamp, kind, location=location)
