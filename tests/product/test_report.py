"""The report in a real browser. `open_page` fails a test on any script error or network request."""

import csv
from pathlib import Path

import plotly.graph_objects as go
import pytest
from playwright.sync_api import expect

import fogline
from fogline.reporting.prose import Link, prose_html
from fogline.reporting.strategies import family_colours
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
    played = demo.discovery.strategies.filter(group="PvP")["strategy"].drop_nulls()
    cards = page.locator(".card:visible").evaluate_all("all => all.map(c => c.dataset.strategy)")
    assert sorted(cards) == sorted(played)
    draw_all_visible(page)


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return Path(download.value.path()).read_text(encoding="utf-8-sig")


def test_the_address_keeps_the_tabs_through_back_and_reload(demo, open_page):
    page = open_page(demo.report)
    page.get_by_role("tab", name="ZvT").first.click()
    page.get_by_role("tab", name="Starts").click()
    assert page.locator("#counters h4:visible").last.inner_text().startswith("ZvT")

    def chosen():
        return page.locator("#openings [aria-selected=true]:visible").all_inner_texts()

    page.reload()
    assert chosen() == ["ZvT", "Starts"]
    page.go_back()
    expect(page.get_by_role("tab", name="Openings")).to_have_attribute("aria-selected", "true")
    assert chosen() == ["ZvT", "Openings"]


def test_a_chart_is_searched_read_by_keyboard_and_saved(demo, open_page):
    page = open_page(demo.report)
    page.get_by_role("tab", name="ZvT").first.click()
    players = fogline.export("players", workspace=demo.report.parent).filter(race="Zerg").collect()
    theirs = players.filter(name="SimZerg17").height
    page.locator(".search input:visible").fill("simzerg17")
    page.locator(".search output:visible", has_text=f"{theirs} builds").wait_for()

    chart = page.locator("#map-of-builds figure:visible")
    chart.get_by_role("button", name="Values").press("Enter")
    expect(chart.locator(".values tbody tr")).to_have_count(players.height)
    values = downloaded(page, chart.get_by_label("Download as CSV"))
    assert values.count("SimZerg17 ") >= theirs
    assert ">Every ZvT build</text>" in downloaded(page, chart.get_by_label("Download as SVG"))


def test_a_table_is_sorted_and_saved(demo, open_page):
    page = open_page(demo.report)
    table = page.locator("#trends figure:visible")
    table.get_by_role("button", name="Builds").click()
    rows = csv.DictReader(downloaded(page, table.get_by_label("Download as CSV")).splitlines())
    builds = [int(row["Builds"]) for row in rows]
    assert builds == sorted(builds, reverse=True)
    assert sum(builds) == demo.discovery.strategies.filter(group="PvP")["count"].sum()


def test_on_a_phone_it_fits_and_a_swipe_on_a_chart_scrolls(demo, open_page):
    phone = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
    page = open_page(demo.report, color_scheme="dark", **phone)
    draw_all_visible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 21, 27)"

    plot = page.locator("#map-of-builds .plot:visible")
    plot.evaluate("plot => plot.scrollIntoView()")
    zoom, top = plot.evaluate("plot => [plot.layout.yaxis.range, scrollY]")
    touches = page.context.new_cdp_session(page)
    for kind, *heights in (("Start", 500), ("Move", 450), ("Move", 380), ("Move", 300), ("End",)):
        points = [{"x": 180, "y": y} for y in heights]
        touches.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function(f"scrollY > {top} + 100")
    assert plot.evaluate("plot => plot.layout.yaxis.range") == zoom


@pytest.fixture(scope="module")
def figures(demo):
    return fogline.figures(workspace=demo.report.parent)


def test_every_figure_is_valid_plotly(figures):
    assert {"Counters", "Trends", "Map of builds"} <= {title.split(" / ")[0] for title in figures}
    for figure in figures.values():
        assert go.Figure(figure.to_dict()).data


def test_the_map_of_builds_has_a_colour_for_each_family(demo, figures):
    traces = figures["Map of builds / TvZ / Every TvZ build"].to_dict()["data"]
    colours = {trace["name"]: trace["marker"]["color"] for trace in traces}
    colours.pop("Unclassified", None)
    assert colours.items() <= family_colours(demo.discovery.book, "TvZ").items()
    assert len(set(colours.values())) == len(colours) > 1


def test_commands_are_set_as_code_and_links_become_text_in_a_saved_page():
    prose = ["Run `a <b>` ", Link("<here>", "/games"), Link("below", "#part")]
    assert prose_html(prose, served=False) == (
        'Run <code>a &lt;b&gt;</code> &lt;here&gt;<a href="#part">below</a>'
    )


def test_the_heading_counts_only_the_games_that_a_filter_kept(tmp_path):
    stargate_game().write(tmp_path / "games" / "a.SC2Replay")
    Game(seed=2, map="Other Hills").write(tmp_path / "games" / "b.SC2Replay")
    filters = fogline.Filters(map="Flats")
    report = fogline.analyze(tmp_path / "games", workspace=tmp_path / "w", filters=filters).report
    assert "in 1 of the workspace&#39;s 2 games, played in June 2020." in report.read_text("utf-8")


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
