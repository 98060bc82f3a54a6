"""What a partial run and `hide` keep out of the outputs, and how a partial output is labelled."""

import json
from pathlib import Path

import pypdfium2
import pytest
from cli.sample_books import FIXTURES, HARBOUR, ONE, THREE, TWO

from novel2graph import load, summarise, summarise_all
from novel2graph.model import Cutoff

PROLOGUE = "Prologue\n\nIvy Pell was born in a flood, and Owen Finch was born in a drought.\n\n"
MARRIAGE = '[[relation]]\nbetween = ["Ivy", "Owen"]\nkinds = ["spouse"]\nrevealed-in = {}\n'
CHINESE = "".join(
    f"第{number}回 相见\n\n"
    + "林小梅走进院子。林小梅笑道：“大川，你来得真早。”\n周大川道：“小梅，走吧。”\n" * 5
    for number in "一二三"
)


def write_file(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def is_married(result):
    return "spouse" in result.relation("Ivy Pell", "Owen Finch").kinds


def read_outputs(pattern="*"):
    """Return the text of each output file that matches `pattern`, by file name."""

    def read_text(path):
        if path.suffix != ".pdf":
            return path.read_text(encoding="utf-8")
        pages = pypdfium2.PdfDocument(path.read_bytes())
        return "".join(page.get_textpage().get_text_range() for page in pages)

    return {path.name: read_text(path) for path in Path("outputs").glob(pattern)}


@pytest.mark.parametrize(
    ("text", "revealed_in", "last_withheld", "first_applied"),
    [
        (PROLOGUE + HARBOUR + ONE.replace("1", "4"), 3, 2, 3),
        (PROLOGUE + HARBOUR, 1, "Prologue", 1),
        (PROLOGUE + HARBOUR, 2, "50%", "90%"),
        (HARBOUR, '"60%"', 1, 2),
        (HARBOUR.replace("Chapter ", "Chapter 1"), 12, 11, 12),
        (f"BOOK ONE\n\n{ONE}{TWO}BOOK TWO\n\n{ONE}{TWO}", 3, 2, "Book Two, Chapter 1"),
        (HARBOUR, 9, 2, 3),
    ],
    ids=["prologue", "title", "within-chapter", "percentage", "offset", "restart", "out-of-range"],
)
def test_revealed_in_counts_like_up_to(text, revealed_in, last_withheld, first_applied):
    cast = write_file("cast.toml", MARRIAGE.format(revealed_in))
    assert not is_married(summarise(text=text, cast=cast, up_to=last_withheld))
    assert is_married(summarise(text=text, cast=cast, up_to=first_applied))


def test_prologue_does_not_advance_revealed_in():
    book, cast = FIXTURES / "prologue.txt", FIXTURES / "revealed-in-3.toml"
    assert not any("spouse" in r.kinds for r in summarise(book, cast=cast, up_to=2).relations)
    assert summarise(book, cast=cast, up_to=3).relation("Martin", "Nora").kinds == ("spouse",)


@pytest.mark.parametrize(("up_to", "expected"), [(1, False), (2, True)])
def test_revealed_in_is_withheld_from_earlier_volumes(up_to, expected):
    books = [write_file("v1.txt", ONE + TWO), write_file("v2.txt", HARBOUR)]
    cast = write_file("cast.toml", MARRIAGE.format(2))
    results = summarise_all(books, series=True, cast=cast, up_to=up_to)
    assert [is_married(result) for result in (*results, *results.series)] == [expected] * 3


def test_revealed_in_applies_to_an_earlier_volume_that_it_names():
    books = [write_file("first.txt", HARBOUR), write_file("second.txt", HARBOUR)]
    cast = write_file("cast.toml", MARRIAGE.format(3) + 'book = "first"')
    assert is_married(summarise_all(books, series=True, cast=cast, up_to=1)[0])


def test_revealed_in_is_withheld_from_a_stored_partial_result():
    summarise("harbour.txt", up_to=2).save("partial.json")
    assert not is_married(summarise("partial.json", cast=write_file("c.toml", MARRIAGE.format(3))))


def test_married_name_is_withheld_until_it_occurs():
    cast = write_file("cast.toml", '[[character]]\nname = "Ivy"\nrename = "Ivy Finch"')
    text = ONE + TWO + "They called her Ivy Finch from then on.\n\n" + THREE
    assert summarise(text=text, cast=cast, up_to=1).character("Ivy").name == "Ivy Pell"
    assert summarise(text=text, cast=cast, up_to=2).character("Ivy").name == "Ivy Finch"


def test_partial_run_prints_and_writes_nothing_from_later_chapters(command):
    contents = "Contents\n\nChapter 1\n\nChapter 2\n\nChapter 3: Jasper Returns\n\n"
    write_file("book.txt", contents + HARBOUR.replace("Chapter 3", "Chapter 3: Jasper Returns"))
    table = '[[character]]\nname = "Silas Crane"\nbook = ["book", "Jasper Again"]\ngender = "male"'
    write_file("c.toml", table)
    outcomes = [
        command("book.txt --up-to 2 --cast c.toml --format pdf,html,json,txt,dot,gexf,csv"),
        command("who Ivy book.txt --up-to 2 --cast c.toml"),
        command("cast book.txt --up-to 2 --cast outputs/cast.toml"),
    ]
    assert [outcome.status for outcome in outcomes] == [0, 0, 0]
    for text in [*read_outputs().values(), *(o.out + o.err for o in outcomes)]:
        assert "Jasper" not in text and "Silas" not in text and "Chapter 3" not in text


@pytest.mark.parametrize("view", ["all", "core", "family"])
def test_partial_page_states_its_cutoff_in_every_format(command, view):
    view_option = "" if view == "all" else f"--view {view}"
    command(f"harbour.txt --up-to 2 --format pdf,dot,html {view_option}")
    outputs = read_outputs()
    assert len(outputs) == 3
    assert all("Up to the end of Chapter 2" in text for text in outputs.values())


@pytest.mark.parametrize(
    ("text", "up_to", "cutoff", "label"),
    [
        (HARBOUR, "62.5%", Cutoff(percent=62.5), "Up to 62.5%"),
        (CHINESE, 2, Cutoff(chapter="第二回 相见"), "截至 第二回 相见"),
    ],
    ids=["en", "zh"],
)
def test_cutoff_is_redrawn_from_json(text, up_to, cutoff, label):
    (path,) = summarise(text=text, up_to=up_to).save("partial.json")
    assert load(path).up_to == cutoff
    assert label in load(path).draw("dot").decode()
    assert f'<p id="cutoff">{label}</p>' in load(path).draw("html").decode()


def test_whole_book_has_no_cutoff():
    assert summarise("harbour.txt").up_to is summarise("harbour.txt", up_to="100%").up_to is None


def test_series_overview_names_the_partial_volume(command):
    write_file("sequel.txt", HARBOUR)
    command("harbour.txt sequel.txt --series --up-to 1 --format pdf")
    booklet = read_outputs()["series.pdf"]
    assert booklet.count("Up to the end of Chapter 1 of Sequel") == 2
    assert booklet.count("Up to the end of Chapter 1") == 3


def test_analysis_states_its_cutoff(command):
    assert command("analyse harbour.txt --up-to 2 --format json").status == 0
    analysis = json.loads(Path("outputs/harbour.analysis/analysis.json").read_bytes())
    assert analysis["up_to"]["chapter"] == "Chapter 2"


def test_hidden_name_is_absent_from_every_output(command):
    text = HARBOUR.replace("Chapter 2", "Chapter 2: OWEN'S BOAT")
    write_file("book.txt", text.replace("her basket.", "her basket to the Finch house.", 1))
    write_file("c.toml", '[[character]]\nname = "Owen"\nhide = true')
    outcomes = [
        command("book.txt --up-to 2 --cast c.toml --format pdf,html,json,txt,dot,graphml,csv"),
        command("who Jasper book.txt --cast c.toml"),
    ]
    outputs = read_outputs()
    outputs["book.html"] = outputs["book.html"].rpartition("</style>")[2]  # Without font data.
    assert "████" in outputs["book.html"] and "████" in outcomes[1].out
    for text in [*outputs.values(), *(outcome.out for outcome in outcomes)]:
        assert "owen" not in text.lower() and "finch" not in text.lower()


def test_hiding_keeps_offsets_ordinary_words_and_other_names():
    text = HARBOUR.replace("Owen Finch", "Will Pell").replace("Owen", "Will") + "It will rain."
    cast = write_file("c.toml", '[[character]]\nname = "Will"\nhide = true')
    result = summarise(text=text, cast=cast)
    assert len(result.text) == len(text) and "Will" not in result.text
    assert "Ivy Pell came" in result.text and "It will rain." in result.text


def test_hidden_chinese_name_is_masked():
    cast = write_file("c.toml", '[[character]]\nname = "周大川"\nhide = true')
    text = summarise(text=CHINESE, cast=cast).text
    assert "大川" not in text and "林小梅" in text
