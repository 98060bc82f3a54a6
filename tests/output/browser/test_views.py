"""What the report shows, and that all of its views follow one state."""

import re

import pytest
from output.samples import build_family_summary

from novel2graph.output.descriptions import describe_characters

pytestmark = pytest.mark.extras


def test_click_shows_description_and_evidence_as_text(page, get_report):
    page.open_report(get_report("sample"))
    page.click_key("graph:Ivy Pell")
    panel = page.get_text("#panel")
    assert "sister of Owen; kind" in panel and "Pip" in panel and "90% sure" in panel
    assert page.get_text("#panel blockquote p") == "Ivy Pell was kind to everyone on the quay."
    assert (page.get_text("#panel cite"), page.get_text("#panel mark")) == ("Low Water", "Ivy Pell")
    page.click_key("graph:Silas")
    assert "</script><img src=x>" in page.get_text("#panel")
    assert "<i>Zoë</i>" in page.get_node_names() and page.get_texts("img, i") == []
    page.press_keys("ESCAPE")
    page.click_element("#ties .negative")
    assert "Then Silas cheated Ivy of the ferry." in page.get_text("#panel")
    assert page.get_attributes(".feelings .bar", "class") == ["bar positive", "bar negative"]
    page.press_keys("ESCAPE")
    page.click_element(".label")
    assert "brother of Ivy Pell" in page.get_text("#panel")
    page.click_key("tree:Owen")
    assert page.get_text("#panel h2") == "Owen"


def test_descriptions_equal_those_of_the_picture(page, get_report):
    page.open_report(get_report("family"))
    shown = dict(zip(page.get_texts("#cast b"), page.get_texts("#cast small"), strict=True))
    assert shown == describe_characters(build_family_summary())


def test_all_views_follow_slider(page, get_report):
    page.open_report(get_report("courtship"))
    assert "not spoiler-proof" in page.get_text("#spoilers")
    assert "wife of Silas" in page.get_text("#cast")
    page.set_value("#slider", 0)
    assert page.get_node_names() == {"Ivy Pell", "Owen"}
    assert page.get_texts("#cast .count") == ["10", "10"]
    assert "Silas" not in page.get_text("main")
    page.set_value("#slider", 1)
    assert page.get_node_names() == {"Ivy Pell", "Owen", "Silas"}
    assert len(page.get_texts("#ties .positive")) == 2 and page.get_texts(".label") == ["siblings"]
    page.click_key("graph:Ivy Pell")
    assert page.get_text('[data-key="tie:Silas"] small') == "warm"
    assert "20 mentions" in page.get_text("#panel") and "wife" not in page.get_text("#panel")
    page.click_key("tie:Silas")
    assert page.get_texts("#panel .verdict") == ["warm"] and "cheated" not in page.get_text(
        "#panel"
    )
    assert page.get_attributes(".feelings .bar", "class") == ["bar positive"]
    page.press_keys("ESCAPE")
    page.select_option("#mode", "Around here")
    assert page.get_node_names() == set(page.get_texts("#cast b")) == {"Ivy Pell", "Silas"}
    assert page.get_text("#moment") == "A Stranger"


def test_playback_runs_from_first_to_last_chapter(page, get_report):
    page.open_report(get_report("sample"))
    page.evaluate_script("window.setInterval = (callback) => { window.tick = callback; return 1; }")
    page.click_element("#play")
    assert page.get_text("#moment") == "Low Water"
    page.evaluate_script("[tick(), tick()]")
    assert page.get_text("#moment") == "The whole story"
    assert page.get_attributes("#play", "aria-label") == ["Play"]


def test_bar_click_shows_passages_of_its_chapter(page, get_report):
    page.open_report(get_report("sample"))
    page.click_element("#presence .strip", x_fraction=0.16)
    assert (page.get_text("#moment"), page.get_text("#panel h2")) == ("Low Water", "Ivy Pell")
    assert page.get_texts("#chapter-passages blockquote p") == [
        "Ivy Pell was kind to everyone on the quay."
    ]
    page.click_element("#panel .strip", x_fraction=0.84)
    assert page.get_texts("#chapter-passages cite") == ["The Ferry"]


def test_url_holds_book_person_and_chapter(page, get_report):
    def get_state():
        book = page.evaluate_script("volumes.selectedOptions[0].text")
        return book, page.get_text("h1"), page.get_text("#panel h2"), page.get_text("#moment")

    page.open_report(get_report("series"), "person=Ivy+Pell")
    assert "60 mentions" in page.get_text("#panel")
    assert page.get_text("#cutoff") == "Up to 40% of The Dry Road"
    assert page.get_text("#panel cite") == "The Salt Road, Low Water"
    overview_state = get_state()
    page.select_option("#volumes", "1. The Salt Road")
    assert "30 mentions" in page.get_text("#panel") and page.get_text("#cutoff") == ""
    page.set_value("#slider", 0)
    page.set_value("#slider", 1)
    expected = ("1. The Salt Road", "The Salt Road", "Ivy Pell", "Up to A Stranger")
    assert page.get_fragment() == "book=1&person=Ivy+Pell&chapter=2"
    page.reload_report()
    assert get_state() == expected
    page.traverse_history(-2)
    assert get_state() == overview_state
    page.traverse_history(2)
    assert get_state() == expected
    page.open_report(get_report("series"), "book=9&person=Nobody&with=%&chapter=-1")
    assert get_state() == (*overview_state[:2], "The cast", "The whole story")


def test_search_finds_aliases_and_undrawn_people(page, get_report):
    page.open_report(get_report("trimmed"))
    for query, name in [("PIP", "Ivy Pell"), ("owen.pell", "Owen")]:
        page.set_value("#search", query)
        page.press_keys("ENTER")
        assert page.get_text("#panel h2") == name
        assert page.get_attributes(".person.chosen", "data-key") == [f"graph:{name}"]
    page.set_value("#search", "Quentin")
    assert page.get_text("#matches").strip() == "Nobody goes by that name."
    page.open_report(get_report("chinese"))
    page.set_value("#search", "寶玉")
    assert page.get_texts("#matches b") == ["贾宝玉"]


def test_search_lists_all_matches_in_other_volumes(page, get_report):
    page.open_report(get_report("series"), "book=1")
    page.set_value("#search", "Collins")
    assert page.get_texts("#matches b") == ["Mr. Collins", "Tom Collins"]
    assert page.get_text("#matches small") == "in The Dry Road"
    page.press_keys("ARROW_DOWN", "ENTER")
    assert (page.get_text("h1"), page.get_text("#panel h2")) == ("The Dry Road", "Tom Collins")
    # A query that was typed before the book changed is matched against the new book.
    page.set_value("#search", "Ivy")
    page.select_option("#volumes", "1. The Salt Road")
    page.focus_element("#search")
    page.press_keys("ENTER")
    assert page.get_fragment() == "book=1&person=Ivy+Pell"
    assert page.get_attributes(".person", "data-key").count("graph:Ivy Pell") == 1
    page.open_report(get_report("sequel"))
    page.set_value("#search", "Owen")
    assert page.get_texts("#matches small") == ["in The Salt Road"]


def test_empty_cast_shows_notice_in_system_theme(page, get_report):
    def get_brightness():
        colour = page.evaluate_script("getComputedStyle(document.body).backgroundColor")
        return int(re.search(r"\d+", colour)[0])

    page.open_report(get_report("empty"))
    assert page.count_elements("#nobody") == 1 and get_brightness() < 40
    page.click_element("#theme")
    assert get_brightness() > 220
