"""The game's replay folders are found wherever a system or a launcher puts them."""

import pytest

from fogline.errors import UsageError
from fogline.sources.game_folders import game_folders

REPLAYS = "StarCraft II/Accounts/1/2-S2-1-101/Replays"
IN_PREFIX = "drive_c/users/steamuser/Documents"
FLATPAK_STEAM = ".var/app/com.valvesoftware.Steam"


def move_documents(monkeypatch, folder):
    for variable in ("XDG_DOCUMENTS_DIR", "WIN_PD_OVERRIDE_PERSONAL"):
        monkeypatch.setenv(variable, str(folder))


def make_replay_folder(documents):
    (documents / REPLAYS).mkdir(parents=True)
    return (documents / REPLAYS).resolve()


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "Zoë [home]"
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    move_documents(monkeypatch, home / "Documents")
    monkeypatch.delenv("WINEPREFIX", raising=False)
    return home


def test_documents_on_another_drive_and_the_folder_left_behind(home, tmp_path, monkeypatch):
    moved = tmp_path / "D" / "Mes documents"
    move_documents(monkeypatch, moved)
    folders = [make_replay_folder(moved), make_replay_folder(home / "Documents")]
    assert game_folders() == sorted(folders)


@pytest.mark.parametrize(
    "documents",
    [
        "Documents",
        f"{FLATPAK_STEAM}/.local/share/Steam/steamapps/compatdata/31/pfx/{IN_PREFIX}",
        f"{FLATPAK_STEAM}/data/Steam/steamapps/compatdata/31/pfx/{IN_PREFIX}",
        f"snap/steam/common/.local/share/Steam/steamapps/compatdata/31/pfx/{IN_PREFIX}",
        f".steam/steam/steamapps/compatdata/31/pfx/{IN_PREFIX}",
        f"Games/Heroic/Prefixes/Battle.net/{IN_PREFIX}",
        f"Games/Heroic/Prefixes/default/Battle.net/pfx/{IN_PREFIX}",
        f".var/app/com.heroicgameslauncher.hgl/Games/Heroic/Prefixes/Battle.net/{IN_PREFIX}",
        f".var/app/com.usebottles.bottles/data/bottles/bottles/Battle.net/{IN_PREFIX}",
        f"Games/battlenet/{IN_PREFIX}",
    ],
)
def test_each_launchers_folder_is_found_once(home, documents):
    folder = make_replay_folder(home / documents)
    assert game_folders() == [folder]


def test_a_prefix_elsewhere_is_found_once_it_is_named(home, tmp_path, monkeypatch):
    folder = make_replay_folder(tmp_path / "prefix" / IN_PREFIX)
    with pytest.raises(UsageError, match="No StarCraft II replay folder"):
        game_folders()
    monkeypatch.setenv("WINEPREFIX", str(tmp_path / "prefix"))
    assert game_folders() == [folder]
