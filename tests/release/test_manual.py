"""The examples in the manual of version 0.1.0 still run, on a workspace that it made."""

import re
import shlex
import shutil

import pytest

import fogline
from fogline.cli import main

GUIDES = ("analysts", "bots", "papers", "players", "researchers", "sources", "vision")
PAGES = ["README.md", *(f"docs/{guide}.md" for guide in GUIDES)]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ fogline (.*)", re.MULTILINE)
EXAMPLE_OPENING = "Stargate expand"


def words_of(command):
    """The openings depend on the games, so one that is played stands in for the example's."""
    words = shlex.split(command, comments=True)
    if EXAMPLE_OPENING in words:
        openings = fogline.export("openings").collect().filter(side="PvP")
        words[words.index(EXAMPLE_OPENING)] = openings.sort("share")["name"][-1]
    return words


@pytest.mark.parametrize("page", PAGES)
def test_examples_run(page, released_source, released, upgraded, capsys):
    shutil.copytree(released / "replays", "replays")
    blocks = BLOCK.findall((released_source / page).read_text(encoding="utf-8"))
    assert blocks
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page, "exec"), names)
        for command in COMMAND.findall(code):
            assert main(words_of(command)) == 0, f"fogline {command}: {capsys.readouterr().err}"
