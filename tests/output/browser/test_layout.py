"""Legibility, the sheet on a phone, and the keyboard."""

import pytest

pytestmark = pytest.mark.extras

FONT_SIZES = """[...document.querySelectorAll("#graph text, .tree text")].map(
  (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a)"""


def get_focus_key(page):
    return page.evaluate_script("document.activeElement.dataset.key ?? document.activeElement.id")


def test_crowded_graph_is_legible_and_never_covered(page, get_report):
    page.open_report(get_report("crowded"))
    assert min(page.evaluate_script(FONT_SIZES)) > 10.99
    assert page.evaluate_script("document.documentElement.scrollWidth <= innerWidth")
    (stage,), (ties,) = page.get_boxes("#stage"), page.get_boxes("#ties")
    assert stage["top"] < ties["top"] < ties["bottom"] < stage["bottom"]
    keys = page.get_attributes(".person", "data-key")
    tops = [box["top"] for box in page.get_boxes(".person")]
    page.set_value("#search", keys[tops.index(max(tops))].removeprefix("graph:"))
    page.press_keys("ENTER")
    (node,), (panel,) = page.get_boxes(".person.chosen"), page.get_boxes("#panel")
    assert node["right"] <= panel["left"] or 0 <= node["top"] < node["bottom"] <= panel["top"]
    assert page.get_boxes("#panel h2")[0]["bottom"] < page.evaluate_script("innerHeight")


def test_tree_fits_or_says_that_it_scrolls(page, get_report):
    page.open_report(get_report("family"))
    page.driver.execute_async_script(
        "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
    )
    (canvas,), (scroller,) = page.get_boxes(".canvas"), page.get_boxes(".tree .scroll")
    overflows = canvas["width"] > scroller["width"] + 1
    assert overflows == (page.viewport == "phone") == bool(page.count_elements(".tree > .note"))


def test_focus_moves_to_panel_and_back(page, get_report):
    page.open_report(get_report("sample"))
    page.focus_element("#graph")
    page.press_keys("TAB", "TAB", "ENTER")
    assert (page.get_text("#panel h2"), get_focus_key(page)) == ("Silas", "panel")
    page.press_keys("ESCAPE")
    assert get_focus_key(page) == "graph:Silas"
    width = page.get_boxes(".person .body")[1]["width"]
    page.press_keys("+")
    assert page.get_boxes(".person .body")[1]["width"] == pytest.approx(1.4 * width, rel=0.02)
    page.click_element("#zoom-reset")
    assert page.get_boxes(".person .body")[1]["width"] == pytest.approx(width, rel=0.02)
    for key in ("tree:Owen", "cast:Owen"):
        page.reveal_element(f'[data-key="{key}"]')
        scroll_position = page.evaluate_script("scrollY")
        page.click_key(key)
        page.focus_element('[data-key="tie:Ivy Pell"]')
        page.press_keys("ENTER", "TAB", "ENTER")  # Opens the tie, then closes the panel.
        assert get_focus_key(page) == key
        assert page.evaluate_script("scrollY") == pytest.approx(scroll_position, abs=1)
