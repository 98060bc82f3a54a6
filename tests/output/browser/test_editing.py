"""Corrections in the report: questions, undo, drafts, and the saved cast file."""

import tomllib
from functools import cache
from pathlib import Path

import pytest

import novel2graph
from novel2graph.cli import main
from novel2graph.corrections.parsing import read_corrections

pytestmark = pytest.mark.extras

BOOKS = sorted((Path(novel2graph.__file__).parents[1] / "series").glob("*.txt"))
HOSTILE_TEXT = "A \"Q\" \\N \\\" </script><img src=x> ''' [[relation]] # 𠮷"


@pytest.fixture(scope="session", name="run_command")
def create_command_runner(tmp_path_factory):
    """A function that returns the report of the first `book_count` books with a cast file."""

    @cache
    def run_command(cast_text="", book_count=1):
        directory = tmp_path_factory.mktemp("run")
        (directory / "cast.toml").write_text(cast_text, encoding="utf-8")
        options = ["--cast", directory / "cast.toml", "--out", directory, "--format", "html"]
        assert main(list(map(str, [*BOOKS[:book_count], *options, "--jobs", 1]))) == 0
        return max(directory.glob("*.html"))  # series.html, if there is one.

    return run_command


def pick_person(page, key, query):
    page.click_key(key)
    page.press_keys(query)
    page.click_element(f"#{key}-options li")


def get_cast(page):
    """Return the outline of each person in the cast list, which shows their gender, by name."""
    return page.evaluate_script(
        """Object.fromEntries([...document.querySelectorAll("#cast .row")].map((row) =>
        [row.querySelector("b").textContent, row.querySelector(".body").tagName]))"""
    )


def open_person(page, name):
    page.set_value("#search", name)
    page.press_keys("ENTER")


def get_aliases(page, name):
    open_person(page, name)
    return sorted(page.get_texts(".chips li"))


def test_questions_come_first_and_answers_can_be_undone(page, get_report):
    page.open_report(get_report("doubtful"))
    page.click_element("#correct")
    assert page.get_text("#question-text") == "Are Silas and Owen the same person?"
    assert "He smiled at Ivy" in page.get_text("#question blockquote")
    page.click_key("answer:yes")
    assert page.get_node_names() == {"Ivy Pell", "Silas", "<i>Zoë</i>"}
    page.press_keys("z", modifier="CONTROL")
    assert "Owen" in page.get_node_names()
    page.click_key("answer:no")
    assert page.get_text("#question-text") == "Is Owen the brother of Ivy Pell?"
    assert page.get_text("#question blockquote p") == "Owen helped his sister."
    page.click_key("answer:no")
    assert page.get_texts(".label") == [] and page.count_elements(".tree .canvas") == 0
    page.click_element("#undo")
    assert page.get_texts(".label") == ["siblings"]
    page.click_element("#redo")
    page.click_key("answer:yes")
    assert "No doubtful claims are left." in page.get_text("#panel")
    assert tomllib.loads(page.download_file("#save")) == {
        "format": 1,
        "character": [
            {"name": "Silas", "distinct": ["Owen"]},
            {"name": "Silas", "sentiment": "negative"},
        ],
        "relation": [{"between": ["Owen", "Ivy Pell"], "kinds": []}],
    }


def test_typed_text_stays_text_in_page_and_file(page, get_report, tmp_path):
    page.open_report(get_report("sample"), "person=Owen&mode=correct")
    page.set_value('[data-key="edit_name"]', HOSTILE_TEXT)
    page.set_value('[data-key="edit_description"]', "a\x00\x1b\x7f\x85\u2028 b")
    page.press_keys("END", "oat")
    assert page.get_text("#status") == "Unsaved: 2"
    page.reload_report()
    assert (page.get_text("#panel h2"), page.get_text(".about")) == (HOSTILE_TEXT, "a boat")
    assert page.get_texts("img") == []
    (path := tmp_path / "cast.toml").write_text(page.download_file("#save"), encoding="utf-8")
    assert [
        (fix.name, fix.rename, fix.description) for fix in read_corrections(path).characters
    ] == [
        ("Owen", HOSTILE_TEXT, None),
        ("Owen", None, "a boat"),
    ]


def test_draft_belongs_to_one_result(page, get_report, tmp_path):
    def open_copy(name, fragment=""):
        """Open each report at one path, as Firefox has a separate storage for each file."""
        (path := tmp_path / "report.html").write_bytes(get_report(name).read_bytes())
        page.open_report(path, fragment)

    open_copy("sample", "person=Ivy+Pell&mode=correct")
    page.click_key("edit_hide")
    assert "Ivy Pell" not in page.get_node_names()
    open_copy("retitled")
    assert "Ivy Pell" in page.get_node_names() and page.count_elements(".banner") == 0
    open_copy("trimmed")  # The same result, drawn with other options.
    assert "Ivy Pell" not in page.get_node_names() and page.get_text("#status") == "Unsaved: 1"
    open_copy("courtship")
    assert "Ivy Pell" in page.get_node_names() and page.count_elements("#toolbar") == 0
    saved = tomllib.loads(page.download_file("#stale-save"))
    assert saved["character"] == [{"name": "Ivy Pell", "hide": True}]
    assert page.count_elements("#stale") == 0


def test_rerun_with_saved_file_gives_what_was_shown(page, run_command):
    def get_corrected_facts():
        page.press_keys("ESCAPE")
        labels = page.get_attributes(".person", "aria-label")
        return {
            "cast": get_cast(page),
            "described": next(label for label in labels if label.startswith("Old Tuck")),
            "ties": [
                title
                for title in page.get_texts("#ties title")
                if "Toby" in title and "Ro" in title
            ],
            "labels": [label for label in page.get_texts(".label") if "guardian" in label],
            "aliases": [get_aliases(page, name) for name in ("Amory", "Garrowby", "Lucius")],
        }

    page.open_report(run_command())
    page.click_count = 0
    page.click_element("#correct")
    page.click_element(".person", "Tuck")
    page.click_key("edit_gender:female")
    page.click_key("edit_colour:negative")
    page.click_element(".person", "Bunce")
    page.click_key("edit_hide")
    page.click_element(".person", "Garrowby")
    page.click_key("split:Garrowby")
    page.click_element("#search")
    page.press_keys("Josiah", "ENTER")
    pick_person(page, "edit_merge", "Amory")
    assert page.click_count + 1 <= 15  # Five mistakes, and the click that saves.
    page.click_element(".person", "Tuck")
    page.set_value('[data-key="edit_name"]', "Old Tuck")
    page.set_value('[data-key="edit_description"]', "a pilot")
    page.click_element(".person", "Anselm")
    pick_person(page, "edit_relate", "Toby")
    page.select_option('[data-key="edit_kind:0"]', "ward of Toby")
    page.click_key("feeling:negative")
    cast_text = page.download_file("#save")
    shown = get_corrected_facts()
    assert shown["described"] == "Old Tuck. a pilot. negative"
    assert shown["ties"] == ["Toby – Anselm Roke"] and "Mrs. Bunce" not in shown["cast"]
    assert shown["labels"] == ["guardian (−)"]
    page.open_report(run_command(cast_text), "mode=correct")
    assert page.get_text("#status") == "No changes"
    assert get_corrected_facts() == shown

    # A second round undoes the first one's merge, and its file still has the other corrections.
    open_person(page, "Amory")
    page.click_key("split:Josiah")
    cast_text = page.download_file("#save")
    shown = get_corrected_facts()
    assert "Josiah" in shown["cast"] and "Bunce" not in cast_text
    page.open_report(run_command(cast_text), "mode=correct")
    assert get_corrected_facts() == shown


def test_namesake_is_split_by_chapters_in_one_volume(page, run_command):
    page.open_report(run_command(book_count=2), "book=1&mode=correct")
    open_person(page, "Ned Sayle")
    page.click_element("#panel summary")
    page.select_option('[data-key="edit_first"]', "Chapter 4")
    page.click_key("edit_namesake_name")
    page.press_keys("Ned Sayle", "ENTER")
    assert page.get_text(".error") == "Give the namesake a name of their own."
    page.press_keys(" II", "ENTER")
    assert {"Ned Sayle", "Ned Sayle II"} <= page.get_node_names()
    cast_text = page.download_file("#save")
    shown = [get_aliases(page, name) for name in ("Ned Sayle II", "Ned Sayle")]
    page.open_report(run_command(cast_text, book_count=2), "book=1")
    assert [get_aliases(page, name) for name in ("Ned Sayle II", "Ned Sayle")] == shown
    page.select_option("#volumes", "2. ")
    assert "Ned Sayle II" not in page.get_node_names()


def test_tie_can_be_hidden_or_always_drawn(page, get_report):
    page.open_report(get_report("sample"), "person=Silas&with=Owen&mode=correct")
    page.click_key("edit_show")
    page.press_keys("ESCAPE")
    page.click_element(".label")
    page.click_key("edit_hide")
    assert sorted(page.get_texts("#ties title")) == ["Ivy Pell – Silas", "Silas – Owen"]
    assert tomllib.loads(page.download_file("#save"))["relation"] == [
        {"between": ["Silas", "Owen"], "show": True},
        {"between": ["Owen", "Ivy Pell"], "hide": True},
    ]
    page.click_key("discard")
    assert sorted(page.get_texts("#ties title")) == ["Ivy Pell – Silas", "Owen – Ivy Pell"]
