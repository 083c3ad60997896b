"""Where StarCraft II keeps its replays on this computer."""

import os
from collections.abc import Iterator
from pathlib import Path

import platformdirs

from fogline.errors import UsageError

_REPLAYS = "StarCraft II/Accounts/*/*/Replays"

_UNDER_HOME = (
    # Windows leaves older replays here when Documents moves. OneDrive translates its name.
    "Documents",
    "OneDrive*/*",
    "Library/Application Support/Blizzard",  # macOS
)
# Flatpak and Snap give each program a home folder of its own.
_LINUX_HOMES = (".", ".var/app/*", "snap/*/common")
_WINE_PREFIXES = (
    ".wine",
    "Games/*",  # Lutris
    "Games/Heroic/Prefixes/*",
    "Games/Heroic/Prefixes/*/*",
    ".local/share/bottles/bottles/*",
    "data/bottles/bottles/*",
    ".steam/steam/steamapps/compatdata/*",
    ".local/share/Steam/steamapps/compatdata/*",
    "data/Steam/steamapps/compatdata/*",
)
# Proton keeps its prefix one folder down.
_UNDER_PREFIX = ("drive_c/users/*/*Documents", "pfx/drive_c/users/*/*Documents")


def game_folders() -> list[Path]:
    """The replay folder of every account, on Windows, on macOS and in Wine."""
    found = {
        folder.resolve() for parent in _documents_folders() for folder in parent.glob(_REPLAYS)
    }
    if not found:
        raise UsageError(
            "No StarCraft II replay folder was found on this computer. Name the folder that "
            "holds your replays, or try `fogline demo`."
        )
    return sorted(found)


def _documents_folders() -> Iterator[Path]:
    """The folders in which the game may have made its own."""
    yield platformdirs.user_documents_path()
    for pattern in _UNDER_HOME:
        yield from Path.home().glob(pattern)
    for prefix in _wine_prefixes():
        for pattern in _UNDER_PREFIX:
            yield from prefix.glob(pattern)


def _wine_prefixes() -> Iterator[Path]:
    if named := os.environ.get("WINEPREFIX"):
        yield Path(named)
    for home in _LINUX_HOMES:
        for pattern in _WINE_PREFIXES:
            yield from Path.home().glob(f"{home}/{pattern}")
