"""Heading candidates: the classification of each block, independent of the heading sequence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

from novel2graph.languages.headings import HeadingRules
from novel2graph.readers import limits
from novel2graph.readers.content import ContentClassifier, ContentType
from novel2graph.readers.draft import Block

Kind = Literal["part", "chapter", "bare", "unnumbered", "contents", "paratext", "ending", "title"]

# Each of these kinds has a pattern of its name in `HeadingRules`. The first match applies.
_NUMBERED_KINDS: tuple[Kind, ...] = ("chapter", "part", "bare")
_NAMED_KINDS: tuple[Kind, ...] = ("contents", "paratext", "ending")
_MAX_IMPRINT_INDEX, _MAX_IMPRINT_LENGTH = 40, 800
_DOT_LEADERS = re.compile(r"(?:\. ?){4} *\d+$")
_NOTE_MARK = re.compile(r"(?<=[^\s#*=~-]) ?\[\d{1,3}\]$")
_MESSAGE = re.compile(r"[^:：\n]{1,30}(?:: |：)(?P<body>.+)")
ORNAMENTS = " #*_=~-—–―•·[]"


@dataclass(frozen=True, slots=True)
class Heading:
    """A heading candidate at block `index`. The headings of one series share a `style`."""

    index: int
    kind: Kind
    label: str
    number: int = 0
    has_title: bool = False
    style: tuple[object, ...] = ()
    unit: str = ""  # "ch" for both "Chapter" and "Chap."; "late" for an epilogue.


def match_numbered_heading(label: str, rules: HeadingRules) -> re.Match[str] | None:
    """Return the match of `label` as a chapter, a part or a bare number, or None."""
    return (
        rules.chapter.fullmatch(label) or rules.part.fullmatch(label) or rules.bare.fullmatch(label)
    )


class Outline:
    """A book's blocks, with the precomputed label, heading and prose flag of each."""

    def __init__(
        self, text: str, blocks: list[Block], rules: HeadingRules, classifier: ContentClassifier
    ) -> None:
        self.text, self.blocks, self.rules, self.classifier = text, blocks, rules, classifier
        self.labels = [_extract_label(text, block) for block in blocks]
        self._title_flags = [
            bool(block.level) or (rules.is_title(label) and not self._is_message(index))
            for index, (block, label) in enumerate(zip(blocks, self.labels, strict=True))
        ]
        self.headings: dict[int, Heading] = {}
        for index, label in enumerate(self.labels):
            if label and (heading := self._parse_heading(index)):
                self.headings[index] = heading
        self.chapter_indices = list(filter(self.is_chapter_heading, self.headings))
        self.has_numbered_chapters = any(h.kind == "chapter" for h in self.headings.values())
        self.is_prose = [self._is_prose(index) for index in range(len(blocks))]
        sizes = (
            b.end - b.start if is_prose else 0
            for b, is_prose in zip(blocks, self.is_prose, strict=True)
        )
        self._cumulative_lengths = [0, *accumulate(sizes)]

    def count_prose(self, first: int = 0, stop: int | None = None) -> int:
        """Return the number of prose characters in the blocks from `first` up to `stop`."""
        return (
            self._cumulative_lengths[-1 if stop is None else stop] - self._cumulative_lengths[first]
        )

    def measure_sections(self, headings: list[Heading]) -> list[int]:
        """Return the number of prose characters from each of `headings` to the next."""
        indices = [*(heading.index for heading in headings), len(self.blocks)]
        return [self.count_prose(first, stop) for first, stop in pairwise(indices)]

    def has_words(self, index: int) -> bool:
        return any(map(str.isalpha, self.get_text(index)))

    def get_text(self, index: int) -> str:
        return self.text[self.blocks[index].start : self.blocks[index].end]

    def is_title(self, index: int) -> bool:
        return self._title_flags[index]

    def is_chapter_heading(self, index: int) -> bool:
        heading = self.headings.get(index)
        return heading is not None and heading.kind in ("chapter", "part", "unnumbered")

    def follows_chapter_heading(self, index: int) -> bool:
        return index - 1 in self.headings and bool(self.headings[index - 1].number)

    def follows_separator(self, index: int) -> bool:
        return self.blocks[index].follows_separator

    def classify_blocks(self, indices: Iterable[int], is_suspect: bool = False) -> ContentType:
        """Return the content type of the blocks at `indices`."""
        return self.classifier.classify_paragraphs(map(self.get_text, indices), is_suspect)

    def _is_message(self, index: int) -> bool:
        """Return whether block `index` is a text message, such as "Tess: oh honey"."""
        match = _MESSAGE.fullmatch(self.labels[index])
        if not match or self.rules.unnumbered.fullmatch(match[0]):
            return False
        neighbours = [*self.labels[max(0, index - 1) : index], *self.labels[index + 1 : index + 2]]
        body = match["body"]
        return (
            body.split()[-1].islower()
            or not self.rules.is_title(body)
            or any(map(_MESSAGE.fullmatch, neighbours))
        )

    def _is_prose(self, index: int) -> bool:
        if index in self.headings or self.is_title(index):
            return False
        source = self.get_text(index)
        if (
            index < _MAX_IMPRINT_INDEX
            and len(source) < _MAX_IMPRINT_LENGTH
            and self._is_imprint(index)
        ):
            return False
        return self.has_words(index) and not self._is_listing(source)

    def _is_imprint(self, index: int) -> bool:
        return bool(
            self.parse_author(self.labels[index]) or self.rules.imprint.search(self.get_text(index))
        )

    def parse_author(self, line: str) -> str | None:
        """Return the name in a `line` like "by Ann Lee", and None for "By then Ann was gone."."""
        match = self.rules.byline.fullmatch(line)
        words = match["author"].split() if match and not match["title"] else []
        is_name = 0 < len(words) < 7 and not (words[0].islower() or words[-1].islower())
        return " ".join(words) if is_name else None

    def _is_listing(self, source: str) -> bool:
        """Return whether `source` is a table of contents: consecutive lines of numbered titles."""
        lines = source.split("\n", 8)[:8]
        if _DOT_LEADERS.search(source[-40:]):
            return True
        if len(lines) < 2:
            return False
        starts = [line.strip()[:40] for line in lines if not line.lstrip()[:1].islower()]
        keyword_count = sum(
            bool(self.rules.chapter.match(s) or self.rules.part.match(s)) for s in starts
        )
        bare_count = sum(bool(self.rules.bare.match(start)) for start in starts)
        return keyword_count > 2 or (
            len(starts) == len(lines) and keyword_count + bare_count > len(lines) * 0.6
        )

    def _parse_heading(self, index: int) -> Heading | None:
        rules, label, level = self.rules, self.labels[index], self.blocks[index].level
        if label[0].islower() and not level and len(label.split()) > 2:
            return None
        for kind in _NUMBERED_KINDS:
            match = getattr(rules, kind).fullmatch(label)
            number = rules.parse_number(match["number"]) if match else None
            if (
                match
                and number is not None
                and (level or self._is_standalone_heading(kind, match, index))
            ):
                has_title = bool(match["title"])
                style = (kind, _get_numeral_style(match["number"]), has_title, level)
                unit = match.groupdict().get("unit", "")[:2].lower()
                return Heading(index, kind, label, number, has_title, style, unit)
        match = rules.unnumbered.fullmatch(label)
        if match and (self.is_title(index) or not match["title"]):
            unit = "late" if match["late"] else "early"
            return Heading(index, "unnumbered", label, has_title=bool(match["title"]), unit=unit)
        for kind in _NAMED_KINDS:
            if getattr(rules, kind).fullmatch(label) and (
                self.is_title(index) or label[-1] in ":：" or kind == "ending"
            ):
                return Heading(index, kind, label)
        return None

    def _is_standalone_heading(self, kind: Kind, match: re.Match[str], index: int) -> bool:
        """Return whether `match` is like "Chapter 2: It rains", not "Chapter two was dull."."""
        number, title = match["number"], match["title"]
        is_punctuated = bool(match["mark"]) and match["mark"] != ","
        if self._is_listing(self.get_text(index)) or (kind == "bare" and number.islower()):
            return False
        if not title:
            return match["mark"] != ","
        if kind != "bare":
            # "Book Two--the Long Road" has a title despite the lower case.
            has_title = self.rules.is_title(
                title[0].upper() + title[1:] if is_punctuated else title
            )
            return has_title or (is_punctuated and not title[0].islower())
        if is_punctuated:
            return self.rules.is_title(title) or (len(title) < 120 and title[0].isupper())
        # "I Go to Sea" under a "7" is that chapter's title, and "Two Friends" is never numbered.
        previous = self.headings.get(index - 1)
        is_subtitle = (
            previous is not None and previous.kind in ("chapter", "bare") and not previous.has_title
        )
        return (
            self.rules.is_title(title)
            and not is_subtitle
            and not match["mark"]
            and _get_numeral_style(number) != "spelled"
        )


def _extract_label(text: str, block: Block) -> str:
    """Return `block` on one line without ornaments or a note number, or "" if it is long."""
    if block.end - block.start > limits.MAX_HEADING_LENGTH:
        return ""
    line = " ".join(text[block.start : block.end].replace("_", "").split())
    return _NOTE_MARK.sub("", line).strip(ORNAMENTS)


def _get_numeral_style(numeral: str) -> str:
    if numeral.isdecimal():
        return "arabic"
    return "roman" if re.fullmatch("[IVXLC]+", numeral.upper()) else "spelled"
