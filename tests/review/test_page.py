import numpy as np

import fogline
from fogline.vision.minimap import pack_minimap

_PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True}


def opened(open_page, replay, **options):
    review = fogline.review(replay, to="review.html")
    page = open_page("review.html", **options)
    page.wait_for_function("document.querySelector('.minimap').style.length")
    return page, review


def tap(page, review, x, y):
    """The words for what stands at a place on the map."""
    left, bottom, width, height = pack_minimap(review.scene)["bounds"]
    canvas = page.locator("canvas")
    box = canvas.bounding_box()
    scale = min(box["width"] / width, box["height"] / height)
    offset = scale * np.array([x - left - width / 2, bottom + height / 2 - y])
    canvas.tap(position={"x": box["width"] / 2 + offset[0], "y": box["height"] / 2 + offset[1]})
    return page.locator(".named").inner_text()


def test_a_finger_tells_apart_what_was_scouted_and_what_was_never_found(replay, open_page):
    page, review = opened(open_page, replay, **_PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("output").inner_text() == "4:51"
    assert "Dark Shrine: never found" in tap(page, review, 21, 21)
    assert "scouted earlier" in tap(page, review, 30, 30)

    lanes = page.locator(".lanes")
    lanes.tap(position={"x": lanes.bounding_box()["width"] * 390 / 420, "y": 20})
    assert page.locator("output").inner_text() in ("6:29", "6:30", "6:31")
    assert "Hallucinated Colossus: in sight" in tap(page, review, 128, 126)


def test_a_time_in_a_sentence_moves_the_viewer_and_survives_a_reload(replay, open_page):
    page, _ = opened(open_page, replay)
    page.locator(".headlines").get_by_role("link", name="3:40").last.click()
    page.reload()
    assert page.locator("output").inner_text() == "3:40"
    assert page.locator("[aria-pressed=true]").inner_text() == "Bob's view"
    page.get_by_label("Game time").press("ArrowRight")
    assert page.locator("output").inner_text() == "3:41"
    assert page.locator(".chips .never").inner_text() == "Dark Shrine"


def test_names_stay_text(replay, open_page, dark_templar_game):
    name = "</script><b>`x`"
    dark_templar_game(names=(name, name)).write(replay)
    page, _ = opened(open_page, replay)
    assert f"{name} 2 never saw" in page.locator(".headlines").inner_text()
    assert f"What {name} 2 could tell" in page.locator(".moment").inner_text()
