import random

import pytest

from novel2graph.errors import BookError, UsageError
from novel2graph.readers import book_from_text, limits, read_book


@pytest.mark.parametrize(
    ("data", "suffix", "cause"),
    [
        (b"", ".txt", "empty"),
        (b" \r\n\t", ".txt", "empty"),
        (b"", ".epub", "empty"),
        (b"* * *\n123", ".txt", "no story"),
        (random.Random(1).randbytes(3000), ".txt", "binary"),
        (b"\x00" * 500, ".txt", "binary"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01", ".png", "binary"),
        (b"PK\x03\x04 and no more", ".epub", "damaged"),
        (b"Not found", ".docx", "damaged"),
        (b"%PDF-1.4 and no more", ".pdf", "damaged"),
        (b"\x00" * 60 + b"BOOKMOBI", ".azw3", "Kindle"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", ".doc", "old Word"),
        (b"{\\rtf1 Mara ran.}", ".txt", "RTF"),
        (b'<?xml version="1.0"?><TEI>Mara ran.</TEI>', ".xml", "XML"),
        (b"<FictionBook><body>Mara ran.", ".fb2", "damaged"),
        (b"<html><img src=page.png></html>", ".html", "no text"),
        (b"<div>" * 5000 + b"Mara ran.", ".html", "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_file_error_names_the_file_and_the_cause(sample, data, suffix, cause):
    with pytest.raises(BookError, match=rf"^book\{suffix}: [^\n]*{cause}[^\n]*\.$"):
        sample.read_content(data, suffix)


def test_missing_file_and_empty_directory_are_refused(tmp_path):
    with pytest.raises(BookError, match=r"lost\.txt: no such file"):
        read_book(tmp_path / "lost.txt")
    with pytest.raises(BookError, match="directory with no book"):
        read_book(tmp_path)


def test_wrong_or_unknown_encoding_is_refused(sample):
    with pytest.raises(BookError, match=r"byte 3 is not valid utf-8.*--encoding"):
        sample.read_content("café au lait".encode("cp1252"), encoding="utf-8")
    for name in ("klingon", "hex"):
        with pytest.raises(UsageError, match=f"--encoding {name}"):
            sample.read_content("Mara ran.", encoding=name)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("French", "Marie est venue dans la maison, et elle a dit que le train ne partait pas."),
        ("German", "Anna kam in das Haus und sagte, dass der Zug nicht mit ihr fahren wollte."),
        ("Spanish", "Ana llegó a la casa y dijo que el tren no salía por la mañana con los niños."),
        ("Italian", "Anna entrò nel giardino e disse che il treno non era ancora partito."),
        ("Russian", "Анна вошла в дом и сказала, что поезд ещё не ушёл."),
        ("Japanese", "花子は家に入って、電車はまだ出ていないと言った。"),
        ("Korean", "영희는 집에 들어와서 기차가 아직 떠나지 않았다고 말했다."),
    ],
)
def test_other_languages_are_refused_by_name(language, text):
    with pytest.raises(BookError, match=f"it is in {language}"):
        book_from_text(text)


@pytest.mark.parametrize(
    "text", ["Mara ran.", "Jean de la Tour met Luc de Vere.", "“Mais oui,” said Ann, and she left."]
)
def test_very_short_english_is_accepted(text):
    assert book_from_text(text).language == "en"


def test_language_detection_ignores_the_licence():
    licence = (
        "This is for the use of anyone. " * 50 + "*** START OF THE PROJECT GUTENBERG EBOOK ***"
    )
    with pytest.raises(BookError, match="French"):
        book_from_text(licence + "\n\nElle a dit que le train ne partait pas.")


def test_xml_entities_are_never_expanded(sample):
    container = '<!DOCTYPE c [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><container>&b;</container>'
    with pytest.raises(BookError, match="declares XML entities"):
        sample.read_content(sample.build_zip({"META-INF/container.xml": container}), ".epub")


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_UNPACKED_BYTES", "MAX_TEXT_LENGTH"])
def test_input_over_a_size_limit_is_refused(sample, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 600)
    with pytest.raises(BookError, match="limit of 600"):
        sample.read_content(sample.build_epub(sample.build_pages()), ".epub")


def test_corrupt_archive_byte_is_refused_or_changes_nothing(sample):
    data = sample.build_epub(sample.build_pages())
    refusal_count = 0
    for offset in range(4, len(data), 7):
        try:
            book = sample.read_content(
                data[:offset] + bytes([data[offset] ^ 0x55]) + data[offset + 1 :], ".epub"
            )
        except BookError:
            refusal_count += 1
        else:
            assert sample.list_paragraphs(book) == sample.paragraphs
    assert refusal_count
