"""The intermediate representation that every format reader returns."""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

from novel2graph.errors import BookError
from novel2graph.readers import limits

_LINE_END = re.compile("\r\n?|\x85|\u2028|\u2029")


class Block(NamedTuple):
    """The offsets of a paragraph or heading. `level` is 0 for a paragraph, 1 for a top heading."""

    start: int
    end: int
    level: int = 0
    listed: bool = False  # The format's own table of contents points here.
    skip_reason: str | None = None
    bold: bool = False
    follows_separator: bool = False  # A scene break or horizontal rule precedes it.


class Passage(NamedTuple):
    """The text of a block, before `assemble_draft` assigns its offsets.

    `skip_reason` (such as "author's note") is set if the markup shows that it is not story.
    `bold` is true if all of it is set in bold.
    """

    text: str
    level: int = 0
    listed: bool = False
    skip_reason: str | None = None
    bold: bool = False
    follows_separator: bool = False


@dataclass(frozen=True, slots=True)
class Draft:
    """A text and its blocks. `blocks` is None for plain text, where they are inferred."""

    text: str = field(repr=False)
    blocks: tuple[Block, ...] | None = field(default=None, repr=False)
    title: str | None = None
    author: str | None = None


def normalise_text(text: str) -> str:
    """Return `text` in NFC with Unix line ends, without byte-order marks and soft hyphens."""
    limits.check_limit(len(text), limits.MAX_TEXT_LENGTH, "characters")
    text = _LINE_END.sub("\n", text).replace("\ufeff", "").replace("\xad", "")
    return unicodedata.normalize("NFC", text)


def assemble_draft(
    passages: list[Passage], title: str | None = None, author: str | None = None
) -> Draft:
    """Return a draft whose text is `passages`, with a blank line after each."""
    pieces, blocks, offset = [], [], 0
    for passage in passages:
        text = normalise_text(passage.text).strip()
        if text:
            level = passage.level if len(text) <= limits.MAX_HEADING_LENGTH else 0
            blocks.append(Block(offset, offset + len(text), level, *passage[2:]))
            pieces.append(text + "\n\n")
            offset += len(text) + 2
    limits.check_limit(offset, limits.MAX_TEXT_LENGTH, "characters")
    if not pieces:
        raise BookError("it holds no text. If its pages are images, run OCR on it first.")
    return Draft("".join(pieces), tuple(blocks), title, author)


def compute_title_key(text: str) -> str:
    """Return the case-folded letters and digits of `text`, as a key for comparing titles."""
    return "".join(filter(str.isalnum, text.casefold()))
