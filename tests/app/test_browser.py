"""The app's main tasks in a real browser."""

from contextlib import contextmanager

from playwright.sync_api import expect

import fogline
from replay_writer import Game, stargate_game

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}


@contextmanager
def visiting(browser, app, **options):
    """Fails on a script error, on what the page's policy blocks, and on outside requests."""
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    with browser.new_context(base_url=app.address, **options) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.route(lambda url: not url.startswith(f"{app.address}/"), refuse)
        yield page
    assert faults == []


def test_on_a_phone_games_are_filtered_and_opened_and_back_keeps_the_filter(browser, app):
    with visiting(browser, app, **PHONE) as page:
        page.goto("/games")
        page.get_by_label("Player", exact=True).fill("alice")
        page.locator("select[name=result]").select_option("win")
        page.wait_for_url("**/games?player=alice&result=win")
        expect(page.locator(".games li")).to_have_count(2)
        assert app.markup in page.locator(".games li").first.inner_text()

        page.get_by_role("link", name="Review").first.tap()
        page.wait_for_url("**/games/*")
        page.go_back()
        expect(page.locator("select[name=result]")).to_have_value("win")
        for entry in ("Me", "Strategies", "Metagame", "Games"):
            page.locator(".topbar").get_by_role("link", name=entry, exact=True).tap()
            expect(page.locator(".topbar [aria-current]")).to_have_text(entry)
            page.wait_for_load_state()
            assert page.evaluate("document.documentElement.scrollWidth") == 375, entry
            assert page.evaluate("window.hit") is None


def test_the_first_game_opens_the_app_and_a_rename_and_the_next_game_show(browser, empty_app):
    app = empty_app
    with visiting(browser, app) as page:
        page.goto("/strategies/PvZ")
        expect(page.locator("h1")).to_have_text("Waiting for the first game")
        stargate_game().write(app.replays / "first.SC2Replay")
        app.wait_for(1)
        page.locator(".side-index a").click()

        card = page.locator(".card.wanted")
        card.get_by_text("Rename").click()
        card.get_by_label("New name").fill("<b>Mine</b> & yours")
        card.get_by_role("button", name="Save").click()
        page.locator(".card.wanted", has_text="<b>Mine</b> & yours").wait_for()
        stored = fogline.games(workspace=app.workspace, side="PvZ").games
        assert stored["strategy"].to_list() == ["<b>Mine</b> & yours"]

        later = Game(seed=2, names=("Alice", "Erin"), saved_minutes_later=20)
        later.write(app.replays / "second.SC2Replay")
        page.get_by_role("link", name="Review it").click()
        page.locator("h1", has_text="Erin").wait_for()
