import shutil
from pathlib import Path

import pytest
from cli.sample_books import FIXTURES, ONE, THREE, TWO, load_result

import novel2graph

BODIES = [chapter.partition("\n\n")[2] for chapter in (ONE, TWO, THREE)]


def write_chapters(files):
    Path("the-mill").mkdir()
    for name, text in files.items():
        Path("the-mill", name).write_text(text, encoding="utf-8")


def get_chapter_titles(result):
    return [chapter.title for chapter in result.chapters]


def test_chapter_directory_equals_single_file():
    joined = novel2graph.summarise(FIXTURES / "chapter-folder", join=True)
    single = novel2graph.summarise(FIXTURES / "base.txt")
    assert get_chapter_titles(joined) == ["Chapter 1", "Chapter 2", "Chapter 3"]
    assert {c.name: c.presence for c in joined.characters} == {
        c.name: c.presence for c in single.characters
    }


def test_each_file_of_any_format_is_a_chapter():
    html = "".join(f"<p>{paragraph}</p>" for paragraph in BODIES[1].split("\n\n"))
    write_chapters(
        {"1-morning.txt": BODIES[0], "2.html": f"<h1>Noon</h1>{html}", "10.md": BODIES[2]}
    )
    Path("the-mill/11.md").touch()
    with pytest.warns(UserWarning, match="empty chapter files"):
        result = novel2graph.summarise("the-mill", join=True)
    assert (result.title, get_chapter_titles(result)) == ("The Mill", ["Morning", "Noon", "10"])
    assert [count > 0 for count in result.character("Jasper").presence] == [False, False, True]
    assert all(result.text[quote.start] == '"' for quote in result.quotes)


def test_up_to_counts_chapter_numbers_in_file_names():
    scenes = f"## 1\n\n{BODIES[1]}## 2\n\n{BODIES[1]}"
    write_chapters(
        {"Chapter 1.md": f"# Morning\n\n{BODIES[0]}", "Chapter 2.md": scenes, "Chapter 3.md": THREE}
    )
    result = novel2graph.summarise("the-mill", join=True, up_to=2)
    assert get_chapter_titles(result) == ["Chapter 1: Morning", "Chapter 2"]


def test_join_works_with_up_to_who_and_cast(command):
    write_chapters({f"{name}.txt": body for name, body in zip("abc", BODIES, strict=True)})
    assert command("the-mill --join --up-to 2 --format json").status == 0
    assert len(load_result("the-mill")["chapters"]) == 2
    assert "Jasper" not in str(load_result("the-mill"))
    assert "First named in C" in command("who Jasper the-mill --join").out
    command("cast the-mill --join")
    assert Path("cast.toml").read_text().count("# ==== The Mill") == 1


def test_cache_notices_edited_chapter_and_typed_order():
    write_chapters({"a.txt": BODIES[0], "b.txt": BODIES[1]})
    paths = ["the-mill/a.txt", "the-mill/b.txt"]
    assert get_chapter_titles(novel2graph.summarise(paths, join=True)) == ["A", "B"]
    assert get_chapter_titles(novel2graph.summarise(paths[::-1], join=True)) == ["B", "A"]
    Path(paths[1]).write_text(BODIES[2])
    assert novel2graph.summarise(paths, join=True).character("Jasper").name == "Jasper Quill"


def test_error_names_the_chapter_file(command):
    shutil.copytree(FIXTURES / "chapter-folder", "book")
    Path("book/Chapter 4.docx").write_text("damaged")
    status, _, err = command("book --join")
    assert status == 1 and "Chapter 4.docx: it is damaged" in err
