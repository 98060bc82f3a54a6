"""Extraction of a PDF's text layer as lines with page coordinates."""

import re
from collections.abc import Callable
from string import ascii_lowercase, digits
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from novel2graph.errors import BookError
from novel2graph.pdfium_lock import PDFIUM_LOCK
from novel2graph.readers import limits
from novel2graph.readers.draft import Draft, Passage, assemble_draft, compute_title_key
from novel2graph.readers.formats.typesetting import Line, reflow_pages

_MIN_CHARACTERS_PER_PAGE = 20  # A scan has at most a stamp or a page number.
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
_UNMAPPED_CHARACTER = re.compile("[\ue000-\uf8ff\ufffd\x00-\x08]")


# Ligatures, small capitals and old-style figures: Unicode's, then the private codes of Adobe's
# fonts and of Linux Libertine, which TeX writes into the text layer as they are.
_TEXT_BY_GLYPH = {
    **dict(enumerate(["ff", "fi", "fl", "ffi", "ffl", "st", "st"], 0xFB00)),
    **dict(enumerate(digits, 0xF730)),
    **dict(enumerate(ascii_lowercase, 0xF761)),
    **dict(enumerate(digits, 0xE020)),
    **dict(enumerate(digits, 0xE118)),
    **dict(enumerate(ascii_lowercase, 0xE051)),
    **dict(enumerate(["fb", "ffb", "ffh", "ffj", "ffk", "fft", "fh", "fj", "fk", "ft"], 0xE030)),
    **dict(enumerate(["ck", "ch", "tt", "ct"], 0xE03A)),
    **dict(enumerate(["Qu", "Th", "tz"], 0xE048)),
}


def read_pdf(content: bytes) -> Draft:
    try:
        with PDFIUM_LOCK, pypdfium2.PdfDocument(content) as document:
            limits.check_limit(len(document), limits.MAX_PDF_PAGES, "pages")
            pages = _extract_pages(document)
            bookmarks = {
                compute_title_key(_read_string(bookmark.get_title)): bookmark.level + 1
                for bookmark in document.get_toc()
            }
            metadata = [
                _read_string(document.get_metadata_value, key) for key in ("Title", "Author")
            ]
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise BookError("it is locked with a password or DRM. Use an unlocked copy.") from error
        raise BookError("the PDF is damaged. Get a fresh copy.") from error
    text = "".join(line.text for page in pages for line in page)
    if (
        len(text) < _MIN_CHARACTERS_PER_PAGE * len(pages)
        or len(_UNMAPPED_CHARACTER.findall(text)) > len(text) / 10
    ):
        raise BookError("the PDF has no readable text layer, as in a scan. Run OCR on it first.")
    passages = [_apply_bookmark(passage, bookmarks) for passage in reflow_pages(pages)]
    # Programs default these to file and account names, so the text must contain them too.
    opening_text = compute_title_key(" ".join(line.text for page in pages[:5] for line in page))
    title, author = (
        name if name and compute_title_key(name) in opening_text else None for name in metadata
    )
    return assemble_draft(passages, title, author)


def _read_string(getter: Callable[..., str], *arguments: str) -> str:
    """Return the result of a pypdfium2 string `getter`, or "" if it is invalid UTF-16."""
    try:
        return getter(*arguments)
    except UnicodeDecodeError:
        return ""


def _extract_pages(document: Any) -> list[list[Line]]:
    pages, character_count = [], 0
    for page in document:
        text_page = page.get_textpage()
        character_count += text_page.count_chars()
        limits.check_limit(character_count, limits.MAX_TEXT_LENGTH, "characters")
        pages.append(_extract_lines(text_page))
        text_page.close()
        page.close()
    return pages


def _extract_lines(text_page: Any) -> list[Line]:
    """Return the lines of `text_page`. PDFium writes a line-end hyphen as U+FFFE, with no break."""
    lines, utf16_offset, offset = [], 0, 0
    text = text_page.get_text_range(errors="replace")
    for match in _LINE.finditer(text):
        utf16_offset += _count_utf16_units(text[offset : match.start()])
        offset = match.start()
        first_index, last_index = (
            pdfium.FPDFText_GetCharIndexFromTextIndex(text_page, unit)
            for unit in (utf16_offset, utf16_offset + _count_utf16_units(match[0]) - 1)
        )
        first_index = max(first_index, 0)
        last_index = max(last_index, first_index)
        left = text_page.get_charbox(first_index, loose=True)[0]
        right = text_page.get_charbox(last_index, loose=True)[2]
        # A drop cap or note reference at either end would misstate the font size.
        sample_indices = (
            first_index + (last_index - first_index) * quarter // 4 for quarter in (1, 2, 3)
        )
        boxes = [text_page.get_charbox(index, loose=True) for index in sample_indices]
        size, bottom = max((box[3] - box[1], box[1]) for box in boxes)
        line_text = match[0].translate(_TEXT_BY_GLYPH).replace("\ufffe", "-")
        lines.append(Line(line_text, left, right, bottom, size))
    return lines


def _count_utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2


def _apply_bookmark(passage: Passage, bookmarks: dict[str, int]) -> Passage:
    """Return `passage` with the level of its entry in `bookmarks`, if it is a heading."""
    level = bookmarks.get(compute_title_key(passage.text[: limits.MAX_HEADING_LENGTH]))
    return passage._replace(level=level, listed=True) if level and passage.level else passage
