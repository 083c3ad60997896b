import plotly.graph_objects as go
import pytest

from fogline.reporting import vision
from fogline.reporting.page import Partial, write_page
from fogline.sources.options import ReadOptions
from fogline.sources.replay_file import read_game, to_tables
from fogline.tables import GameSet
from replay_writer import stargate_game


@pytest.fixture
def stored(tmp_path):
    """A game, and the file that it was read from."""
    copy = stargate_game().write(tmp_path / "game.SC2Replay")
    rows = read_game(copy.read_bytes(), str(copy), ReadOptions())
    rows.players[0]["name"] = "</script><b>"
    return GameSet.of(to_tables([rows])), copy


def example_of(games):
    (panel,) = vision.blocks(games)[-1].panels.values()
    return panel


def test_the_timeline_stays_when_the_file_is_gone_or_is_another_game(stored):
    games, copy = stored
    timelines, minimap = example_of(games)
    assert isinstance(minimap, Partial)
    for chart in timelines.blocks:
        assert len(go.Figure(chart.figure.to_dict()).data[1].x) > 0
    stargate_game(loops=7000).write(copy)
    assert len(example_of(games)) == 1
    copy.unlink()
    assert len(example_of(games)) == 1


def test_the_minimap_follows_its_slider_and_its_view(stored, tmp_path, open_page):
    blocks = vision.blocks(stored[0])
    assert "estimate" in blocks[0].text
    page = open_page(write_page(tmp_path / "page.html", "", "", blocks))
    page.wait_for_function("document.querySelector('output').value")
    pictures = {page.evaluate("document.querySelector('canvas').toDataURL()")}
    page.get_by_label("Game time").fill("0")
    pictures.add(page.evaluate("document.querySelector('canvas').toDataURL()"))
    page.get_by_label("Whose view").select_option("1")
    pictures.add(page.evaluate("document.querySelector('canvas').toDataURL()"))
    assert page.locator("output").inner_text() == "0:00"
    assert len(pictures) == 3
