"""Detect English quotations in any style of quotation marks."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from novel2graph.languages import load_word_list
from novel2graph.languages.english.dash_dialogue import find_dash_speeches
from novel2graph.languages.prose import Quotation, Tokens

MARK_STYLES = dict.fromkeys('"“”„«»', "double") | dict.fromkeys("'‘’`‚‹›", "single")
CLAUSE_PUNCTUATION = frozenset([*",.!?;:—)", "..."])
MIN_STYLE_RATIO = 0.2  # A rarer style marks titles and quotations within speech.
MIN_FIRST_PERSON_RATIO = 0.2  # Of the paragraphs without a dash, those that contain "I".
MAX_QUOTED_NAME_LENGTH = 4


class QuotationMark(NamedTuple):
    token: int
    style: str
    is_opening: bool


def find_quotations(tokens: Tokens) -> list[Quotation]:
    words = tokens.words
    marks = [_find_marks(tokens, paragraph) for paragraph in tokens.paragraphs]
    style_counts = Counter(
        paragraph_marks[0].style
        for paragraph_marks in marks
        if paragraph_marks and paragraph_marks[0].is_opening
    )
    dashed = {paragraph for paragraph in tokens.paragraphs if _is_dashed(words, paragraph)}
    style_counts["dash"] = len(dashed)
    styles = {
        style
        for style, count in style_counts.items()
        if count > MIN_STYLE_RATIO * style_counts.total()
    }
    is_first_person = "dash" in styles and _has_first_person_narration(tokens, dashed)
    quotations: list[Quotation] = []
    for paragraph, paragraph_marks in zip(tokens.paragraphs, marks, strict=True):
        if "dash" in styles and paragraph in dashed:
            quotations += map(Quotation, find_dash_speeches(words, paragraph, is_first_person))
        else:
            paired = _pair_marks(
                words, [mark for mark in paragraph_marks if mark.style in styles], paragraph
            )
            quotations += [q for q in paired if not _is_quoted_name(words, q.tokens, paragraph)]
    return quotations


def _is_dashed(words: Sequence[str], paragraph: range) -> bool:
    """Return whether `paragraph` opens with a dash, or with a hyphen that is not a list bullet."""
    opening, ending = words[paragraph.start], words[paragraph[-1]]
    return opening == "—" or (opening == "-" and ending in CLAUSE_PUNCTUATION)


def _has_first_person_narration(tokens: Tokens, dashed: Container[range]) -> bool:
    narration = [paragraph for paragraph in tokens.paragraphs if paragraph not in dashed]
    count = sum("I" in tokens.words[paragraph.start : paragraph.stop] for paragraph in narration)
    return count > MIN_FIRST_PERSON_RATIO * len(narration)


def _find_marks(tokens: Tokens, paragraph: range) -> list[QuotationMark]:
    words = tokens.words
    marks: list[QuotationMark] = []
    for token_index in [
        token_index for token_index in paragraph if words[token_index] in MARK_STYLES
    ]:
        style = MARK_STYLES[words[token_index]]
        is_inside_quote = bool(marks) and marks[-1].is_opening and marks[-1].style == style
        is_opening = _is_opening_mark(tokens, token_index, paragraph, is_inside_quote)
        is_elision = words[token_index] == "’" or (
            style == "single"
            and is_opening
            and words[token_index + 1] in load_word_list("en", "elisions")
        )
        if not (is_opening and is_elision):
            marks.append(QuotationMark(token_index, style, is_opening))
    return marks


def _is_opening_mark(
    tokens: Tokens, token_index: int, paragraph: range, is_inside_quote: bool
) -> bool:
    """Return whether the mark at `token_index` opens a quotation.

    A mark is adjacent to the words that it encloses. If both sides are adjacent, marks alternate.
    """
    words, starts, ends, _ = tokens
    if token_index in (paragraph.start, paragraph.stop - 1):
        return token_index < paragraph.stop - 1
    if words[token_index] in "”„":
        return words[token_index] == "„"
    gap_before, gap_after = (
        ends[token_index - 1] < starts[token_index],
        ends[token_index] < starts[token_index + 1],
    )
    if gap_before != gap_after and words[token_index - 1] not in ",.!?":
        return gap_before
    if words[token_index + 1] in CLAUSE_PUNCTUATION or (gap_after and not gap_before):
        return False
    return words[token_index] in "“‘" or (gap_before and not gap_after) or not is_inside_quote


def _pair_marks(
    words: Sequence[str], marks: list[QuotationMark], paragraph: range
) -> Iterator[Quotation]:
    opening = None
    for index, mark in enumerate(marks):
        if opening is None:
            opening = mark if mark.is_opening else None
        elif mark.style == opening.style and not mark.is_opening:
            next_mark = marks[index + 1] if index + 1 < len(marks) else None
            if not _is_apostrophe(words, mark, next_mark, paragraph.start == opening.token):
                yield Quotation(range(opening.token, mark.token + 1))
                opening = None
    # An unclosed single mark in mid-sentence is an elision, not a quotation.
    if opening and (
        opening.style == "double"
        or opening.token == paragraph.start
        or words[opening.token - 1] in CLAUSE_PUNCTUATION
    ):
        yield Quotation(range(opening.token, paragraph.stop), is_unclosed=True)


def _is_apostrophe(
    words: Sequence[str],
    mark: QuotationMark,
    next_mark: QuotationMark | None,
    is_paragraph_start: bool,
) -> bool:
    """Return whether `mark` is an apostrophe: 'The boys' hats are goin' cheap,' he said."""
    before = words[mark.token - 1]
    if mark.style != "single" or not before[-1].isalpha():
        return False
    return (
        not next_mark.is_opening
        if next_mark
        else is_paragraph_start and before.endswith(("s", "in", "an", "o"))
    )


def _is_quoted_name(words: Sequence[str], quote: range, paragraph: range) -> bool:
    """Return whether `quote` is a quoted name, not speech: A man called "Stumpy"."""
    if quote.start == paragraph.start or not words[quote.start - 1][0].isalpha():
        return False
    length = sum(words[token_index][0].isalnum() for token_index in quote)
    return length <= MAX_QUOTED_NAME_LENGTH and words[quote.start - 1] not in load_word_list(
        "en", "saying"
    )
