"""The report in a real browser. `open_page` fails a test on any script error or network request."""

import csv
from pathlib import Path

import plotly.graph_objects as go
import pytest

import fogline
from replay_writer import Game, stargate_game


def draw_all_visible(page):
    for plot in page.locator(".plot:visible").all():
        plot.scroll_into_view_if_needed()
        plot.locator(".main-svg").first.wait_for()


def test_the_demo_says_that_it_is_simulated_and_every_section_draws(demo, open_page):
    page = open_page(demo.report)
    assert "simulated" in page.locator("main > .warning").first.inner_text()
    assert page.locator("nav a").all_inner_texts() == [
        *("Openings", "Counters", "Map of builds", "Trends", "How early you can tell"),
        *("Who saw what", "The data", "The thesis's clusters"),
    ]
    assert page.locator(".card:visible h4").count() == len(
        demo.discovery.book.sides["PvP"].openings
    )
    draw_all_visible(page)


def test_the_controls_work(demo, open_page):
    page = open_page(demo.report)
    page.get_by_role("tab", name="ZvT").first.click()
    assert (
        page.locator("#" + page.locator("nav a").nth(1).get_attribute("href")[1:] + " h4:visible")
        .last.inner_text()
        .startswith("ZvT")
    )

    played = (
        fogline.export("players", workspace=demo.report.parent).filter(name="SimZerg17").collect()
    )
    page.locator(".search input:visible").fill("simzerg17")
    page.locator(".search output:visible", has_text=f"{played.height} builds").wait_for()

    with page.expect_download() as table:
        page.locator("[data-save=csv]:visible").first.click()
    rows = list(
        csv.DictReader(Path(table.value.path()).read_text(encoding="utf-8-sig").splitlines())
    )
    assert {row["Opening"] for row in rows} == set(demo.discovery.book.sides["ZvT"].names)
    with page.expect_download() as figure:
        page.locator("[data-save=svg]:visible").first.click()
    assert Path(figure.value.path()).read_text(encoding="utf-8").startswith("<svg")


def test_it_fits_a_phone_and_follows_dark_mode(demo, open_page):
    page = open_page(demo.report, viewport={"width": 375, "height": 700}, color_scheme="dark")
    draw_all_visible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 21, 27)"


@pytest.fixture(scope="module")
def figures(demo):
    return fogline.figures(workspace=demo.report.parent)


def test_every_figure_is_valid_plotly(figures):
    assert len(figures) > 30
    for figure in figures.values():
        assert go.Figure(figure.to_dict()).data


def test_an_opening_keeps_its_colour(demo, figures):
    names, colours = demo.discovery.book.sides["TvZ"].names, {}
    for trace in (
        trace
        for title, figure in figures.items()
        if "/ TvZ /" in title
        for trace in figure.to_dict()["data"]
    ):
        if trace.get("name") in names:
            colours.setdefault(trace["name"], set()).add(
                (trace.get("line") or trace["marker"])["color"]
            )
    assert [len(used) for used in colours.values()] == [1] * len(names)
    assert len(set.union(*colours.values())) == len(names)


def test_users_text_stays_text_and_their_folders_stay_out(tmp_path, open_page):
    attack = "</script><img src=x onerror=window.hit=1><a href='https://example.invalid'>x</a>"
    stargate_game(names=(attack, "Bob"), map=attack).write(
        tmp_path / "private folder" / "a.SC2Replay"
    )
    for name in ("b", "c"):
        Game(seed=2).write(tmp_path / "private folder" / f"{name}.SC2Replay")
    report = fogline.analyze(tmp_path / "private folder", workspace=tmp_path / "w").report
    page = open_page(report)
    draw_all_visible(page)
    assert attack in page.locator(".card details").first.text_content()
    assert page.evaluate("[window.hit, document.querySelectorAll('img, main a').length]") == [
        None,
        0,
    ]
    assert "private folder" not in report.read_text(encoding="utf-8")


def test_results_that_predate_the_games_are_flagged(tmp_path):
    fogline.analyze(stargate_game().write(tmp_path / "a.SC2Replay"), workspace=tmp_path / "w")
    fogline.ingest(Game(seed=2).write(tmp_path / "b.SC2Replay"), workspace=tmp_path / "w")
    assert "Run it again" in fogline.report(workspace=tmp_path / "w").read_text(encoding="utf-8")
