"""The command as a user meets it."""

import io
import json
import os
import shutil
import subprocess
import sys

import pytest

import fogline
from fogline.cli import main
from replay_writer import Game, stargate_game


def test_help_imports_no_heavy_library():
    script = (
        "import sys; from fogline.cli import main; main(['--help'])\n"
        "print({'numpy', 'polars', 'numba', 'sklearn', 'plotly'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], text=True, encoding="utf-8")
    assert "analyze" in output
    assert output.endswith("set()\n")


def test_one_replay_gets_named_openings_a_report_and_a_next_step(run, tmp_path):
    game = stargate_game()
    for loop, piece in (
        (1000, "Assimilator"),
        (1900, "Nexus"),
        (2200, "Assimilator"),
        (5900, "WarpGate"),
    ):
        game.begin(loop, 1, piece, (40, 40), done=loop + 600)
    for piece in ["Adept", "Adept", "Oracle", *["Probe"] * 30]:
        game.born(4000, 1, piece)
    game.upgrade(5800, 1, "WarpGateResearch")
    game.write(tmp_path / "my replays" / "game.SC2Replay")
    code, output, _ = run("analyze", "my replays")
    assert code == 0
    assert "Oracle" in output
    assert output.splitlines()[-1].startswith("Next: open")
    assert "Stargate" in (tmp_path / "fogline-workspace/report.html").read_text(encoding="utf-8")
    assert "One game only" in run("scout", "alice")[1]
    assert "too early to tell" in run("predict", "my replays")[1]
    assert run("export", "players", "--to", "players.csv")[:2] == (
        0,
        "Wrote 2 rows to players.csv.\n",
    )


@pytest.mark.parametrize(
    ("words", "key"),
    [
        (["ingest", "game.SC2Replay"], "games"),
        (["analyze", "game.SC2Replay"], "report"),
        (["discover"], "strategies"),
        (["train"], "scores"),
        (["scout", "Bob"], "openings"),
        (["predict", "game.SC2Replay", "--at", "4:30", "--at", "60"], "probabilities"),
    ],
)
def test_json_is_all_that_is_printed(run, tmp_path, words, key):
    run("ingest", stargate_game().write(tmp_path / "game.SC2Replay"))
    code, output, _ = run(*words, "--json")
    assert code == 0
    assert key in json.loads(output)


@pytest.mark.parametrize(
    ("words", "code", "cause"),
    [
        (["analyze", "nowhere"], 2, "no file or folder"),
        (["analyze", "game.SC2Replay", "--horizon", "4.30.1"], 2, "not a game time"),
        (["analyze", "game.SC2Replay", "--since", "01/02/2020"], 2, "year-month-day"),
        (["discover", "--matchup", "PvX"], 2, "not a match-up"),
        (["discover", "--min-mmr", "9000"], 1, "MMR"),
        (["discover", "--method", "timeseries"], 1, "PvZ"),
        (["discover", "--method", "magic"], 2, "openings"),
        (["report", "-w", "elsewhere"], 1, "no workspace"),
        (["export", "games", "--to", "games.xlsx"], 2, ".csv or .parquet"),
        (["scout", "Alicia"], 2, "Did you mean Alice"),
        (["predict", "game.SC2Replay", "--model", "game.SC2Replay"], 1, "not a Fogline file"),
        (["demo"], 1, "your own games"),
    ],
)
def test_a_mistake_gets_its_cause_and_an_exit_code(run, tmp_path, words, code, cause):
    run("ingest", stargate_game().write(tmp_path / "game.SC2Replay"))
    status, output, errors = run(*words)
    assert (status, output) == (code, "")
    assert cause in errors


def test_names_cannot_control_the_terminal(run, tmp_path):
    run(
        "ingest",
        stargate_game(names=("Alice", "[red]\x1b[2Jx[/oops]")).write(tmp_path / "g.SC2Replay"),
    )
    output = run("scout", "Alice")[1]
    assert "[red]\ufffd[2Jx[/oops]" in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    "folder",
    [
        "Documents/StarCraft II",
        "OneDrive - Club/Dokumente/StarCraft II",
        "Library/Application Support/Blizzard/StarCraft II",
        ".wine/drive_c/users/me/My Documents/StarCraft II",
    ],
)
def test_analyze_finds_the_games_own_folder(run, tmp_path, monkeypatch, folder):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.delenv("WINEPREFIX", raising=False)
    assert "No StarCraft II replay folder" in run("analyze")[2]
    stargate_game().write(
        tmp_path / folder / "Accounts/1/2-S2-1-101/Replays/Multiplayer/g.SC2Replay"
    )
    assert json.loads(run("analyze", "--json")[1])["ingested"]["games"] == 1


def test_watching_updates_the_report_after_a_game(tmp_path):
    stargate_game().write(tmp_path / "replays/1.SC2Replay")
    analyses = fogline.watch(tmp_path / "replays", workspace=tmp_path / "w", poll_seconds=0.01)
    assert next(analyses).ingested.games == 1
    Game(seed=2).write(tmp_path / "replays/2.SC2Replay")
    assert "in 2 games" in next(analyses).report.read_text(encoding="utf-8")


def test_real_games_take_the_demos_place(demo, run, tmp_path):
    shutil.copytree(demo.report.parent, tmp_path / "fogline-workspace")
    replay = stargate_game().write(tmp_path / "game.SC2Replay")
    assert "simulated, so the atlas" in run("predict", replay)[1]
    assert json.loads(run("ingest", replay, "--json")[1])["games"] == 1


def test_output_survives_an_encoding_that_lacks_a_name(run, tmp_path):
    run("ingest", stargate_game(names=("Alice", "저그")).write(tmp_path / "g.SC2Replay"))
    command = [sys.executable, "-m", "fogline", "scout", "Alice"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp437"})
    assert b"??" in output


def test_redirected_output_keeps_every_name(run, tmp_path, monkeypatch):
    run("ingest", stargate_game(names=("Zoë", "저그")).write(tmp_path / "g.SC2Replay"))
    file = io.TextIOWrapper(io.BytesIO(), "cp1252")  # As Windows opens it.
    monkeypatch.setattr(sys, "stdout", file)
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    assert main(["scout", "Zoë"]) == 0
    saved = file.buffer.getvalue().decode("utf-8")
    assert "Zoë" in saved
    assert "저그" in saved
    assert "─" not in saved
