import re

import numpy as np
import plotly.graph_objects as go
import polars as pl
import pytest

from fogline import bundle
from fogline.cli import main
from fogline.discovery.embedding import EmbeddingResult
from fogline.discovery.linkage import matrix
from fogline.errors import NotEnoughDataError, UsageError
from fogline.reporting.page import Chart, Tabs
from fogline.studies.embedding import figures as embedding
from fogline.studies.settings import file_name, folder_name, settings_table
from fogline.studies.thesis import Protocol
from fogline.studies.thesis import figures as thesis
from fogline.studies.thesis.accuracy import levels_in_both_views
from fogline.verbs.ingest import ingest
from fogline.verbs.study import study
from fogline.workspace.store import Workspace
from papers.planted import planted, store_in
from sources.helpers import planted_builds

PAIRS = [("robo", "air"), ("air", "robo"), ("robo", "air"), ("cannons", "cannons")] * 30
QUICK = {
    "horizon_seconds": 180,
    "last_horizon_seconds": 270,
    "min_share": 0.2,
    "repeats": 2,
    "curve_repeats": 1,
    "trees": 8,
    "folds": 2,
    "learning_rate": 0.01,
    "max_epochs": 2,
    "jobs": 1,
}


def workspace_of(folder, *game_sets):
    store = Workspace.open(folder, create=True)
    for games in game_sets:
        store_in(store, games)
    return folder


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    mirrors = planted(PAIRS, seconds=[250] * 100 + [400] * 19 + [2500])
    others = planted([("air", "bio")] * 5, seed=1)
    return workspace_of(tmp_path_factory.mktemp("studies"), mirrors, others)


@pytest.fixture(scope="module")
def of_thesis(workspace):
    return study("thesis", workspace=workspace, **QUICK)


@pytest.fixture(scope="module")
def of_embedding(workspace):
    return study("embedding", workspace=workspace, steps=500, max_clusters=5, max_mapped=60)


def charts_in(blocks):
    for block in blocks:
        if isinstance(block, Chart):
            yield block
        for inner in block.panels.values() if isinstance(block, Tabs) else ():
            yield from charts_in(inner)
        yield from charts_in(getattr(block, "blocks", ()))


def test_every_table_is_written_with_rows(of_thesis, of_embedding):
    for studied in (of_thesis, of_embedding):
        for path, rows in zip(studied.tables[:-1], studied.result.tables().values(), strict=True):
            assert pl.read_csv(path).shape == rows.shape
            assert rows.height


def test_the_page_has_the_thesiss_figures_and_says_what_it_left_out(of_thesis):
    page = of_thesis.page.read_text(encoding="utf-8")
    for number in ("3.1", "A.5", "4.23", *(f"4.{figure}" for figure in range(1, 9))):
        assert f"Figure {number}:" in page
    assert "fewer than 40 games last that long: 4:30" in page
    assert "longer than 33:00" in page
    assert of_thesis.result.remaining["games"][0] == 120


def test_accuracy_rises_as_the_game_unfolds(of_thesis):
    curve = of_thesis.result.by_knowledge.filter(model="Random forest", column="1+V*")
    assert curve["adjusted"][0] == 0
    assert curve["adjusted"][-1] == 1
    table = of_thesis.result.by_information
    assert table["column"].to_list() == ["1", "1+V", "1+V*", "2", "1+V (fog)", "1+V* (fog)"] * 4
    assert table["runs"].to_list() == [2] * 24


def test_the_open_questions_get_the_planted_answers(of_thesis):
    result = of_thesis.result
    by_number, symmetric = result.seat_dependence["agreement"]
    assert by_number < 0.7
    assert symmetric == 1
    assert result.variance["p_value"].max() < 0.01
    assert (result.variance["reduction"] > 3 * result.variance["random_reduction"]).all()
    assert result.search["tuned"].min() > 0.9


def test_mds_keeps_the_clusters_apart(of_thesis):
    layout = of_thesis.result.mds
    points, labels = layout["x", "y", "z"].to_numpy(), layout["cluster"].to_numpy()
    gaps, together = np.linalg.norm(points[:, None] - points, axis=2), labels[:, None] == labels
    assert gaps[together].mean() < gaps[~together].mean() / 2


def test_the_embedding_study_counts_games_and_saves_its_models(of_embedding):
    assert of_embedding.result.games.row(0) == ("Protoss", 120, 5, 0)
    assert any("PvT has 5 players" in note for note in of_embedding.notes)
    model = bundle.load(EmbeddingResult, of_embedding.page.with_name("model-PvP.zip"))
    assert model.assignments.height == 240


def test_plotly_accepts_every_figure(of_thesis, of_embedding):
    blocks = thesis.study_blocks(of_thesis.result, 1980) + embedding.study_blocks(
        of_embedding.result
    )
    charts = {chart.title: chart for chart in charts_in(blocks)}
    assert len(charts) > 20
    for chart in charts.values():
        assert go.Figure(chart.figure.to_dict()).data


def test_the_pages_draw_in_a_browser(of_thesis, of_embedding, open_page):
    for studied in (of_thesis, of_embedding):
        page = open_page(studied.page)
        drawn = page.evaluate(
            """async () => {
                const plots = [...document.querySelectorAll(".plot")].filter(p => p.offsetParent);
                return (await Promise.all(plots.map(draw))).map(plot => plot.data.length);
            }"""
        )
        assert len(drawn) >= 6
        assert min(drawn) > 0


def test_a_horizon_that_cannot_be_clustered_gives_way_to_the_nearest(tmp_path):
    games = planted(PAIRS[:44], seconds=70, vision=["off"] * 44)
    studied = study("thesis", workspace=workspace_of(tmp_path, games), **QUICK)
    assert studied.result.clustering.horizon_seconds == 60
    assert "No split at this horizon could be scored" in studied.page.read_text(encoding="utf-8")


def test_too_few_games_for_any_horizon(workspace):
    with pytest.raises(NotEnoughDataError, match="Only 5 games"):
        study("thesis", workspace=workspace, matchup="TvP")


def test_too_many_games_for_memory_are_refused_before_any_work(workspace, monkeypatch):
    monkeypatch.setattr(matrix, "free_bytes", lambda: 10_000)
    with pytest.raises(UsageError, match="chord"):
        study("thesis", workspace=workspace, progress=lambda *_: pytest.fail("work began"))


@pytest.mark.parametrize(
    ("paper", "settings"),
    [
        ("novel", {}),
        ("embedding", {"trees": 5}),
        ("thesis", {"horizon_seconds": 100}),
        ("thesis", {"horizon_seconds": 900}),
        ("thesis", {"folds": 1}),
        ("thesis", {"hidden": (8, 0)}),
        ("thesis", {"view": "x"}),
        ("thesis", {"jobs": 0}),
    ],
)
def test_bad_settings_are_refused(workspace, paper, settings):
    with pytest.raises(UsageError):
        study(paper, workspace=workspace, **settings)


def test_the_command_passes_its_options_on(workspace, capsys):
    options = "--matchup pvp --hidden 16,8 --code-size 2 --steps 300 --max-mapped 60"
    assert main(["study", "embedding", "-w", str(workspace), *options.split()]) == 0
    assert "index.html" in capsys.readouterr().out
    (saved,) = workspace.glob("studies/embedding-PvP-*/model-PvP.zip")
    model = bundle.load(EmbeddingResult, saved)
    assert model.sides[0].model.encoder.network.widths[1:4].tolist() == [16, 8, 2]
    for wrong, hint in (("--weight Forge", "DarkShrine=3"), ("--horizon 1:40", "multiples of 30")):
        assert main(["study", "thesis", "-w", str(workspace), *wrong.split()]) == 2
        assert hint in capsys.readouterr().err


def test_the_thesis_sees_what_was_on_screen_with_fog_beside_it():
    columns = levels_in_both_views(planted(PAIRS[:20], on_screen=False), Protocol()).columns
    saw = {name: of.values[:, :, 1].any() for name, of in columns.items() if "V" in name}
    assert saw == {"1+V": False, "1+V*": False, "1+V (fog)": True, "1+V* (fog)": True}


def test_a_study_records_its_settings_and_leaves_others_alone(of_embedding, workspace):
    before = of_embedding.page.read_bytes()
    other = study("embedding", workspace=workspace, steps=200, max_clusters=3, max_mapped=60)
    assert other.page != of_embedding.page
    assert of_embedding.page.read_bytes() == before
    settings = pl.read_csv(other.page.with_name("settings.csv"), infer_schema=False)
    assert settings["setting", "value"].rows()[:4] == [
        ("max_clusters", "3"),
        ("max_mapped", "60"),
        ("steps", "200"),
        ("code_size", ""),
    ]
    assert re.search(r"steps</td>\s*<td>200", other.page.read_text("utf-8"))


def test_default_settings_keep_the_plain_folder_and_no_match_up_leaves_it():
    unchanged = settings_table({"horizon": 270.0, "hidden": [8]}, {"horizon": 270, "hidden": (8,)})
    assert folder_name("thesis-PvP", unchanged) == "thesis-PvP"
    assert "/" not in file_name("../a")
    assert file_name("../a") != file_name("/..a")


def test_the_embedding_study_uses_another_games_pieces(tmp_path):
    planted_builds(160).write_csv(tmp_path / "duels.csv")
    ingest(tmp_path / "duels.csv", workspace=tmp_path / "w")
    result = study("embedding", workspace=tmp_path / "w", steps=300, max_clusters=3).result
    assert result.games.rows() == [("duels", 160)]
    assert {"Gryphon", "Knight"} <= set(result.results[0].sides[0].model.pieces)
    with pytest.raises(NotEnoughDataError, match="only one player"):
        study("thesis", workspace=tmp_path / "w")


def test_every_choice_of_box_plot_has_ticks_and_times_and_only_what_was_made(of_embedding):
    charts = charts_in(embedding.study_blocks(of_embedding.result))
    layouts = [chart.figure.to_dict()["layout"] for chart in charts if "action" in chart.title]
    buttons = [button for layout in layouts for button in layout["updatemenus"][0]["buttons"]]
    assert len(buttons) > 10
    for data, layout in (button["args"] for button in buttons):
        assert min(data["median"][0]) > 0
        assert sum(tick <= layout["yaxis.range"][1] for tick in layout["yaxis.tickvals"]) >= 3
        assert all(re.match(r"Median \d+:\d\d", text) for text in data["text"][1])
