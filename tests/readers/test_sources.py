import io
import pickle
from pathlib import Path

import pytest

from novel2graph.errors import BookError
from novel2graph.readers import find_sources, read_book


@pytest.fixture(name="directory")
def create_book_directory(tmp_path):
    for name in ["book10.txt", "book2.txt", "Book1.md", "cover.jpg", ".hidden.txt", "~$draft.docx"]:
        (tmp_path / name).write_text("Mara ran.", encoding="utf-8")
    return tmp_path


def find_stems(*arguments):
    return [source.stem for source in find_sources(arguments)]


def test_directory_expands_in_natural_order(directory):
    assert find_stems(directory) == ["Book1", "book2", "book10"]


def test_wildcards_are_expanded_without_duplicates(directory):
    assert find_stems(str(directory / "b*.txt"), str(directory / "book2.txt")) == [
        "book2",
        "book10",
    ]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("winter spring", "winter spring"),
        ("Winter spring", "Winter spring"),
        ("book2 book1", "book2 book1"),
        ("book2 book10 book3", "book2 book10 book3"),
        ("book1 book10 book2", "book1 book2 book10"),
        ("prequel book10 book2 appendix", "prequel book2 book10 appendix"),
        ("10_c 1_a 2_b", "1_a 2_b 10_c"),
        ("1-a 10-c 2-b", "1-a 2-b 10-c"),
        ("v1/book v10/book v2/book", "v1/book v2/book v10/book"),
    ],
)
def test_typed_order_is_kept_but_shell_order_is_made_numeric(
    typed, expected, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    names = [f"{stem}.txt" for stem in typed.split()]
    for path in map(Path, [*names, "notes.txt", "book3.jpg", "bookmarks.txt"]):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    assert [source.name.removesuffix(".txt") for source in find_sources(names)] == expected.split()


@pytest.mark.parametrize("template", ["book{}.txt", "{}-tale.txt", "v{}/book.txt", "[a] {}.md"])
def test_books_chosen_from_a_longer_series_keep_the_typed_order(tmp_path, template):
    paths = {number: tmp_path / template.format(number) for number in (10, 2, 3)}
    for path in paths.values():
        path.parent.mkdir(exist_ok=True)
        path.touch()
    typed = [paths[10], paths[2]]
    assert [source.path for source in find_sources(typed)] == typed


@pytest.mark.parametrize(
    "expected",
    [
        ["Prologue", "Chapter 2", "Chapter 10", "Epilogue"],
        ["Chapter One", "Chapter Two", "Chapter Three", "Chapter Four"],
        ["chapter-iv", "chapter-v", "chapter-ix"],
        ["楔子", "第一章", "第二章", "第三章", "第十章"],
        ["1 Dawn", "2 Interlude", "10 Dusk"],
    ],
)
def test_joined_files_are_in_chapter_order(tmp_path, expected):
    for stem in expected:
        (tmp_path / f"{stem}.md").write_text("Mara ran.")
    for arguments in ([tmp_path], sorted(tmp_path.iterdir())):
        (source,) = find_sources(arguments, join=True)
        assert [part.stem for part in source.parts] == expected


def test_existing_name_with_brackets_is_not_expanded(directory):
    (directory / "book[2].txt").write_text("Owen hid.", encoding="utf-8")
    assert find_stems(directory / "book[2].txt") == ["book[2]"]


def test_missing_file_fails_only_on_read(directory):
    (source,) = find_sources([directory / "*.epub"])
    with pytest.raises(BookError, match=r"\*\.epub: no such file"):
        source.read()


def test_loaded_source_is_readable_without_its_file(directory):
    (source,) = find_sources([directory / "book2.txt"])
    pickled = pickle.dumps(source.load_content())
    source.path.unlink()
    assert read_book(pickle.loads(pickled)).text == "Mara ran."


def test_standard_input_is_read_once(monkeypatch, sample):
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(sample.build_epub(sample.build_pages())))
    )
    (source,) = find_sources(["-", "-"])
    assert (source.stem, source.path, len(read_book(source).chapters)) == ("stdin", None, 3)


@pytest.mark.parametrize(
    ("stem", "title"),
    [
        ("02-the_key-of-the-mill", "The Key of the Mill"),
        ("AKeyForMara", "A Key for Mara"),
        ("1999", "1999"),
    ],
)
def test_title_defaults_to_file_stem(tmp_path, stem, title):
    (tmp_path / f"{stem}.txt").write_text("Mara ran.", encoding="utf-8")
    assert read_book(tmp_path / f"{stem}.txt").title == title
