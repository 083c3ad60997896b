"""Where StarCraft II keeps its replays on this computer."""

import os
from pathlib import Path

from fogline.errors import UsageError

_REPLAYS = "StarCraft II/Accounts/*/*/Replays"
_UNDER_HOME = (
    # Windows, where OneDrive may have moved Documents and translated its name.
    *("Documents", "OneDrive*/*"),
    "Library/Application Support/Blizzard",
)
_WINE_PREFIXES = (
    *(".wine", "Games/*", ".local/share/bottles/bottles/*", ".var/app/*/data/bottles/bottles/*"),
    *(".steam/steam/steamapps/compatdata/*/pfx", ".local/share/Steam/steamapps/compatdata/*/pfx"),
)
_UNDER_PREFIX = "drive_c/users/*/*Documents"


def game_folders() -> list[Path]:
    """The replay folder of every account, on Windows, on macOS and in Wine."""
    patterns = [*_UNDER_HOME, *(f"{prefix}/{_UNDER_PREFIX}" for prefix in _WINE_PREFIXES)]
    searches = [(Path.home(), pattern) for pattern in patterns]
    if prefix := os.environ.get("WINEPREFIX"):
        searches.append((Path(prefix), _UNDER_PREFIX))
    found = {
        path.resolve() for root, pattern in searches for path in root.glob(f"{pattern}/{_REPLAYS}")
    }
    if not found:
        raise UsageError(
            "No StarCraft II replay folder was found on this computer. Name the folder that "
            "holds your replays, or try `fogline demo`."
        )
    return sorted(found)
