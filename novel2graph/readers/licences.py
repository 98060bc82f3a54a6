"""Detection of licence text, such as a Creative Commons notice or its whole legal code."""

import re
from collections.abc import Iterator

from novel2graph.readers.headings import Outline

# Each alternative starts with a literal, which lets the engine skip ahead.
_KEYWORD = re.compile(r"Licen[cs]|licen[cs]|LICEN[CS]|creativecommons|<rdf:|许可|許可|授[权權]")
_MAX_GAP_LENGTH = 1000  # Characters between two legal paragraphs of one licence.
_MAX_NOTICE_LENGTH = 2000
_MIN_TERM_COUNT = 4  # Distinct legal terms in a licence that has no notice.
_MAX_MARGIN_LENGTH = 30_000  # Of other paratext between a licence and the edge of the file.


def find_licence_blocks(outline: Outline) -> set[int]:
    """Return the indices of the blocks of `outline` that belong to a licence."""
    indices: set[int] = set()
    for run in _find_licence_runs(outline):
        indices.update(run)
        # The title page stays, since the title and the author are read from it.
        first_prose = outline.is_prose.index(True) if outline.count_prose() else run.start
        for margin in (range(first_prose, run.start), range(run.stop, len(outline.blocks))):
            if margin and _is_paratext_margin(outline, margin):
                indices.update(margin)
    return indices


def _is_paratext_margin(outline: Outline, margin: range) -> bool:
    """Return whether `margin`, between a licence and the edge of the file, is all paratext."""
    length = outline.count_prose(margin.start, margin.stop)
    return (
        length < min(_MAX_MARGIN_LENGTH, outline.count_prose() / 4)
        and not any(outline.is_chapter_heading(index) for index in margin)
        and outline.classify_blocks(margin) == "paratext"
    )


def _find_licence_runs(outline: Outline) -> Iterator[range]:
    """Yield each run of legal paragraphs in `outline` with a licence notice or varied terms."""
    rules, stop = outline.classifier.rules, 0
    for index in range(len(outline.blocks)):
        if index < stop or not _KEYWORD.search(outline.get_text(index)):
            continue
        if not _is_legal(outline, index):
            continue
        start = _find_run_edge(outline, range(index, stop - 1, -1))
        stop = _find_run_edge(outline, range(index, len(outline.blocks))) + 1
        text = "\n".join(map(outline.get_text, range(start, stop)))
        terms = {term.lower() for term in rules.legal_term.findall(text)}
        if len(terms) >= _MIN_TERM_COUNT or rules.licence_notice.search(text):
            yield range(start, stop)


def _find_run_edge(outline: Outline, indices: range) -> int:
    """Return the last legal block of `indices` before a chapter, story or a long gap."""
    edge, gap_length = indices[0], 0
    for index in indices:
        if _is_legal(outline, index):
            edge, gap_length = index, 0
            continue
        gap_length += len(outline.get_text(index))
        is_story = outline.is_chapter_heading(index) or outline.classify_blocks([index]) == "story"
        if is_story or gap_length > _MAX_GAP_LENGTH:
            break
    return edge


def _is_legal(outline: Outline, index: int) -> bool:
    rules, text = outline.classifier.rules, outline.get_text(index)
    if len(text) < _MAX_NOTICE_LENGTH and rules.licence_notice.search(text):
        return not rules.dialogue.search(text)
    term_count = len(rules.legal_term.findall(text))
    return term_count > len(text) / 800 and outline.classify_blocks([index]) != "story"
