import pytest

from fogline.reporting import vision
from fogline.reporting.page import Page
from fogline.rules.bodies import FORMS
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from fogline.tables import GameSet
from fogline.vision.minimap import form_label
from replay_writer import stargate_game


@pytest.fixture
def stored(tmp_path):
    """A game, and the file that it was read from."""
    copy = stargate_game().write(tmp_path / "game.SC2Replay")
    return GameSet.of(to_tables([read_game(copy.read_bytes(), str(copy), ReadOptions())])), copy


def html_of(games, folder):
    return Page("", "", vision.blocks(games)).save(folder / "page.html").read_text("utf-8")


def test_the_timeline_stays_when_the_file_is_gone_and_the_file_is_not_named(stored, tmp_path):
    games, copy = stored
    assert "<canvas" in html_of(games, tmp_path)
    copy.unlink()
    html = html_of(games, tmp_path)
    assert "<canvas" not in html
    assert 'class="timeline"' in html
    assert "Stargate" in html
    assert copy.name not in html


def test_no_unit_goes_by_its_internal_name():
    labels = {name: form_label(name) for name in FORMS}
    assert labels["CreepTumorBurrowed"] == "Creep Tumor"
    assert labels["AutoTurret"] == "Auto Turret"
    assert [label for label in labels.values() if "MP" in label or "Burrowed" in label] == []
