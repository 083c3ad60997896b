"""The manual's examples run: each page's `console` and `python` blocks, in order.

They start in a folder with the demo's workspace and a few replays in `replays`.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from fogline.cli import app
from fogline.tables import ASSIGNMENTS, GAME_TABLES, SKIPPED
from replay_writer import stargate_game

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if _BLOCK.search(text_of(page))], ids=lambda page: page.name
)
def test_examples_run(page, demo, run, tmp_path):
    workspace = tmp_path / "fogline-workspace"
    # Without its mark, the demo's games stay when the examples add others.
    shutil.copytree(demo.report.parent, workspace, ignore=shutil.ignore_patterns(".holds*"))
    stargate_game(names=("PLAYER", "Bob")).write(tmp_path / "replays/game.SC2Replay")
    names = {}
    for language, code in _BLOCK.findall(text_of(page)):
        if language == "python":
            exec(compile(code, page, "exec"), names)
            continue
        for line in re.findall(r"^\$ fogline (.*)", code, re.MULTILINE):
            status, _, errors = run(*shlex.split(line, comments=True))
            assert status == 0, f"fogline {line}: {errors}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(linked), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_every_command_and_column_is_in_the_reference():
    commands, tables = (text_of(ROOT / f"docs/{name}.md") for name in ("commands", "tables"))
    assert [name for name in app if name[0] != "-" and f"`{name}" not in commands] == []
    columns = {
        column for schema in (*GAME_TABLES.values(), SKIPPED, ASSIGNMENTS) for column in schema
    }
    assert [name for name in (*GAME_TABLES, *columns) if f"`{name}`" not in tables] == []
