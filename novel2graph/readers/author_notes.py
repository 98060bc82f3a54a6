"""Detection of the notes that a serial's author puts before and after each chapter."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile
from typing import Literal, NamedTuple

from novel2graph.languages.paratext import ParatextRules
from novel2graph.readers.draft import Block
from novel2graph.readers.headings import Outline

_ParagraphType = Literal["note", "story", "unknown"]

_MAX_NOTE_LENGTH = 3000  # Characters.
_MAX_UNKNOWN_LENGTH = 400  # Of paragraphs that only a delimiter assigns to a note.
_MAX_LENGTH_PER_TERM = 200  # A note has at least one note term in this many characters.
_MAX_LABEL_DISTANCE = 3  # Blocks from a label to the end of a typical note.
_MAX_FIRST_PERSON_SHARE = 0.15  # Of the paragraphs without dialogue, in third-person narration.
_TWO_LINES = re.compile(r"(.*\S)\s*\n\s*(.*)")
_QUOTATION_MARK = re.compile(r"[\"“‘「]")
_BRACKETED = re.compile(r"[*_]*[\[(（【].*[\])）】][*_.]*", re.DOTALL)


class _LabelContext(NamedTuple):
    is_explicit: bool  # The label alone is sufficient evidence of a note.
    is_first: bool  # No story precedes it in its chapter.
    is_third_person: bool  # The book's narrator does not say "I", so an "I" is the author.


def split_note_lines(text: str, blocks: Iterable[Block], rules: ParatextRules) -> Iterator[Block]:
    """Yield `blocks`, splitting off a labelled first line that is too short to be wrapped."""
    for block in blocks:
        label = rules.note_label.match(text, block.start, block.end)
        lines = label and _TWO_LINES.match(text, block.start, block.end)
        if lines and len(lines[1]) * 1.4 < len(lines[2]):
            yield block._replace(end=lines.end(1))
            yield Block(lines.start(2), block.end)
        else:
            yield block


def find_note_blocks(outline: Outline) -> set[int]:
    """Return the indices of the blocks of `outline` that belong to an author's note."""
    rules, block_count = outline.classifier.rules, len(outline.blocks)
    labels = {
        i: m for i in range(block_count) if (m := rules.note_label.match(outline.get_text(i)))
    }
    headings = [i for i in range(block_count) if i not in labels and _is_boundary(outline, i)]
    notes: set[int] = set()
    sections = [range(i + 1, stop) for i, stop in pairwise([-1, *headings, block_count])]
    # "Notes:" at the edge of several chapters is as certain as "A/N".
    edge_labels = {
        index
        for section in sections
        for index in (*section[:1], *section[-_MAX_LABEL_DISTANCE:])
        if index in labels and "notes:" in labels[index][0].lower()
    }
    is_third_person = bool(labels) and _is_third_person(outline, labels)
    for section in sections:
        for index in section:
            if (label := labels.get(index)) and index not in notes:
                context = _LabelContext(
                    is_explicit=bool(label["explicit"])
                    or "/" in label[0]
                    or (index in edge_labels and len(edge_labels) > 1),
                    is_first=index == section.start or index - 1 in notes,
                    is_third_person=is_third_person,
                )
                blocks = range(index, section.stop)
                notes.update(_find_labelled_note(outline, blocks, label, context))
        remaining = [index for index in section if index not in notes]
        notes.update(_find_unlabelled_note(outline, remaining))
        notes.update(_find_unlabelled_note(outline, remaining[::-1]))
    return notes


def _is_third_person(outline: Outline, label_indices: Iterable[int]) -> bool:
    """Return whether the narration away from `label_indices` rarely uses the first person."""
    rules = outline.classifier.rules
    excluded = {index + offset for index in label_indices for offset in range(_MAX_LABEL_DISTANCE)}
    texts = (outline.get_text(i) for i in range(len(outline.blocks)) if i not in excluded)
    narration = [text for text in texts if not rules.dialogue.search(text)]
    count = sum(bool(rules.first_person.search(text)) for text in narration)
    return count < len(narration) * _MAX_FIRST_PERSON_SHARE


def _is_boundary(outline: Outline, index: int) -> bool:
    """Return whether block `index` may be a heading, as opposed to a line like "Enjoy!"."""
    if index in outline.headings or outline.blocks[index].level:
        return True
    return (
        outline.is_title(index)
        and outline.labels[index][-1].isalnum()
        and not outline.classifier.rules.note_phrase.search(outline.labels[index])
    )


def _find_labelled_note(
    outline: Outline, blocks: range, label: re.Match[str], context: _LabelContext
) -> range:
    """Return the note that `label` opens at the start of `blocks`, or no blocks if it is story."""
    rules, start = outline.classifier.rules, blocks.start
    is_explicit, is_first = context.is_explicit, context.is_first
    is_alone = not any(map(str.isalpha, outline.get_text(start)[label.end() :]))
    if _BRACKETED.fullmatch(outline.get_text(start)) and not is_alone:
        stop = start + 1
    else:
        stop = _find_note_end(outline, blocks, is_alone and is_explicit, context)
    is_summary = is_first and "summary" in label[0].lower()
    if is_summary and is_alone:
        # A summary reads like story, so only its first paragraph is certain.
        return range(start, min(blocks.stop, max(stop, start + 2)))
    text = "\n".join(map(outline.get_text, range(start, stop)))[label.end() :]
    if is_explicit:
        # A preface under this heading is longer than its first paragraphs.
        is_preface = (
            start in outline.headings
            and not outline.follows_chapter_heading(start)
            and outline.classify_blocks(range(stop, blocks.stop)) == "paratext"
        )
        return range(0) if is_preface else range(start, stop)
    is_delimited = stop == blocks.stop or outline.follows_separator(stop)
    is_last = is_delimited and (stop == blocks.stop or outline.follows_separator(start))
    min_term_count = 1 if is_first or outline.follows_separator(start) else 2
    has_note_content = rules.note_phrase.search(text) or (
        len(_find_note_terms(outline, text)) >= min_term_count
    )
    is_note = is_summary or ((is_first or is_last) and has_note_content)
    return range(start, stop) if is_note else range(0)


def _find_note_end(
    outline: Outline, blocks: range, needs_body: bool, context: _LabelContext
) -> int:
    """Return the index at which the story resumes after the note label at `blocks.start`.

    `needs_body` is true if the label stands alone, so that the next paragraph is expected to be
    the note.
    """
    rules, stop, unknown_length = outline.classifier.rules, blocks.start + 1, 0
    is_first = context.is_first
    for index in blocks[1:]:
        is_body = needs_body and index == blocks.start + 1
        text = outline.get_text(index)
        if not is_body and (outline.follows_separator(index) or rules.note_label.match(text)):
            return index
        paragraph_type = _classify_paragraph(outline, index)
        if paragraph_type == "story" and context.is_third_person:
            has_quotation = _QUOTATION_MARK.search(text)
            if not has_quotation and rules.first_person.search(text):
                paragraph_type = "unknown"
        if is_body and not rules.dialogue.search(text):
            is_closed = index + 1 == blocks.stop or outline.follows_separator(index + 1)
            if is_closed or outline.classify_blocks([index]) != "story":
                paragraph_type = "note"
        if paragraph_type == "note":
            stop, unknown_length = index + 1, 0
            continue
        unknown_length += len(text)
        max_length = _MAX_UNKNOWN_LENGTH if is_first else _MAX_NOTE_LENGTH
        if paragraph_type == "story" or unknown_length > max_length:
            return stop
    # A chapter is not all note on the evidence of its end alone.
    return stop if is_first and outline.follows_chapter_heading(blocks.start) else blocks.stop


def _find_unlabelled_note(outline: Outline, indices: list[int]) -> list[int]:
    """Return the leading `indices` that form a note. They run inwards from a chapter's edge."""
    rules, candidates, length = outline.classifier.rules, [], 0
    is_delimited = False
    for index, following in zip(indices, [*indices[1:], None], strict=False):
        length += len(outline.get_text(index))
        if length > _MAX_NOTE_LENGTH or _classify_paragraph(outline, index) == "story":
            break
        candidates.append(index)
        is_delimited = following is not None and outline.follows_separator(max(index, following))
        if is_delimited:
            break
    texts = {index: outline.get_text(index) for index in candidates}

    def is_note(text: str, has_delimiter: bool) -> bool:
        # A narrator may speak of "this chapter" too, so such terms are not sufficient.
        terms = _find_note_terms(outline, text)
        is_informal = not all(map(rules.publishing_term.fullmatch, terms))
        return bool(rules.note_phrase.search(text)) or (
            has_delimiter and is_informal and len(terms) > 1
        )

    if is_delimited and is_note("\n".join(texts.values()), True):
        return candidates
    certain = [i for i, text in texts.items() if is_note(text, bool(_BRACKETED.fullmatch(text)))]
    run = list(
        takewhile(lambda i: i in certain or _classify_paragraph(outline, i) == "note", candidates)
    )
    return [*run, *certain] if certain else []


def _classify_paragraph(outline: Outline, index: int) -> _ParagraphType:
    rules, text = outline.classifier.rules, outline.get_text(index)
    if len(text) > _MAX_NOTE_LENGTH or rules.dialogue.search(text):
        return "story"
    if rules.note_phrase.search(text):
        return "note"
    # One note term, such as "sorry" or "story", does not outweigh narration in the past tense.
    is_past = bool(rules.past_tense.search(text))
    term_count = len(_find_note_terms(outline, text))
    if term_count > max(is_past, len(text) // _MAX_LENGTH_PER_TERM):
        return "note"
    return "story" if is_past else "unknown"


def _find_note_terms(outline: Outline, text: str) -> set[str]:
    return {term.lower() for term in outline.classifier.rules.note_term.findall(text)}
