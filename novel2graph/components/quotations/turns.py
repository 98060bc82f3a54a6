"""Group quotations into turns: runs of consecutive quotations by one speaker."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from novel2graph.components.coreference.references import NO_INDEX, References
from novel2graph.components.quotations.messages import find_messages
from novel2graph.components.quotations.plays import find_speaker_labels
from novel2graph.document import NARRATION, Document
from novel2graph.languages.language import load_language
from novel2graph.languages.speech import SpeechRules

MAX_SUBJECT_DISTANCE = 8  # Tokens from the end of a quotation.
MIN_MONOLOGUE_LENGTH = 2000  # Tokens of a turn that tells a story within the story.
MAX_MONOLOGUE_GAP = 5000  # Tokens between two parts of one.
FORMS_BY_SPECIFICITY = ("name", "i", "owned", "definite", "indefinite", "bare", "third")


@dataclass
class Turn:
    """A run of quotations. `subject` indexes the tag's subject: the "she" of "she said"."""

    quotes: list[int]
    tokens: range
    tags: list[range] = field(default_factory=list)
    subjects: list[int] = field(default_factory=list)
    subject: int = NO_INDEX
    vocative: int = NO_INDEX  # The reference to the addressee: a name, if there is one.

    @property
    def is_monologue(self) -> bool:
        return len(self.tokens) >= MIN_MONOLOGUE_LENGTH


def find_turns(references: References) -> list[Turn]:
    document = references.entities.document
    turns: list[Turn] = []
    vocatives = _group_vocatives(references)
    for quote, tag, subject in _find_tagged_quotes(references):
        tokens = document.quotes[quote]
        if not (turns and _is_same_turn(references, turns[-1], quote, tag, subject)):
            turns.append(Turn([], tokens))
        turn = turns[-1]
        turn.quotes.append(quote)
        turn.tokens = range(turn.tokens.start, tokens.stop)
        if tag:
            turn.tags.append(tag)
        if subject != NO_INDEX:
            turn.subjects.append(subject)
            turn.subject = _select_most_specific(references, [turn.subject, subject])
        if quote in vocatives:
            indices = [*reversed(vocatives[quote]), turn.vocative]
            turn.vocative = _select_most_specific(references, indices)
    # A monologue resumes without a tag after a chapter break or an interruption.
    for previous, turn in pairwise(turn for turn in turns if turn.is_monologue):
        gap = turn.tokens.start - previous.tokens.stop
        if turn.subject == NO_INDEX and gap <= MAX_MONOLOGUE_GAP:
            turn.subject = previous.subject
    return turns


def _group_vocatives(references: References) -> Mapping[int, list[int]]:
    """Return the indices of the vocative `references` by quotation, excluding nested quotations."""
    quote_indices, nested = (
        references.entities.document.quote_indices,
        set(references.nested_indices),
    )
    vocatives = defaultdict(list)
    for index, reference in enumerate(references.all):
        if reference.syntactic_role == "called" and index not in nested:
            vocatives[quote_indices[reference.tokens.start]].append(index)
    return vocatives


def _select_most_specific(references: References, indices: list[int]) -> int:
    valid_indices = [index for index in indices if index != NO_INDEX]
    return min(
        valid_indices,
        key=lambda index: FORMS_BY_SPECIFICITY.index(references.all[index].form),
        default=NO_INDEX,
    )


def _find_tagged_quotes(references: References) -> Iterator[tuple[int, range, int]]:
    document = references.entities.document
    labels, messages = find_speaker_labels(document), find_messages(document)
    for quote, tokens in enumerate(document.quotes):
        if labels or tokens.start in messages:
            paragraph_index = document.paragraph_indices[tokens.start]
            label = (
                labels.get(paragraph_index, range(0)) if labels else messages[tokens.start].label
            )
            yield quote, label, next(iter(references.find_in_span(label)), NO_INDEX)
            continue
        tag, is_trailing = _find_tags(document)[quote]
        if tag or not _is_embedded(document, quote):
            yield quote, tag, _find_tag_subject(references, tag, is_trailing)


@lru_cache(maxsize=1)  # The turns are found again after each change to the characters.
def _find_tags(document: Document) -> list[tuple[range, bool]]:
    rules = load_language(document.book.language).speech
    return [_find_tag(document, rules, quote) for quote in range(len(document.quotes))]


def _find_tag(document: Document, rules: SpeechRules, quote: int) -> tuple[range, bool]:
    """Return the speech tag of `quote`, and whether the tag follows it."""
    before, after = _find_adjacent_narration(document, quote)
    if after and (tag := rules.find_trailing_tag(document, after)):
        return tag, True
    return (rules.find_leading_tag(document, before) if before else range(0)), False


def _find_adjacent_narration(document: Document, quote: int) -> tuple[range, range]:
    """Return the narration before and after `quote`, up to the adjacent quotations.

    A tag may end the previous paragraph, but may not open the next one.
    """
    tokens, quotes = document.quotes[quote], document.quotes
    paragraph = document.paragraphs[document.paragraph_indices[tokens.start]]
    previous_stop = quotes[quote - 1].stop if quote else 0
    next_start = quotes[quote + 1].start if quote + 1 < len(quotes) else paragraph.stop
    return range(previous_stop, tokens.start), range(tokens.stop, min(next_start, paragraph.stop))


def _find_tag_subject(references: References, tag: range, is_trailing: bool) -> int:
    all_references = references.all
    candidates = [
        index for index in references.find_in_span(tag) if all_references[index].form != "you"
    ]
    subjects = [index for index in candidates if all_references[index].syntactic_role == "subject"]
    if is_trailing:
        return next(
            (
                index
                for index in subjects
                if all_references[index].tokens.start in tag[:MAX_SUBJECT_DISTANCE]
            ),
            NO_INDEX,
        )
    adjacent = [
        index
        for index in candidates
        if all_references[index].syntactic_role == "inner"
        and all_references[index].tokens.stop == tag[-1]
    ]
    return (adjacent or subjects or [NO_INDEX])[-1]


def _is_embedded(document: Document, quote: int) -> bool:
    """Return whether `quote` is inside a clause, and so no turn: She thought it “improper”."""
    start = document.quotes[quote].start
    if start == document.paragraphs[document.paragraph_indices[start]].start:
        return False
    return (
        document.quote_indices[start - 1] == NARRATION and document.words[start - 1][-1].isalnum()
    )


def _is_same_turn(references: References, turn: Turn, quote: int, tag: range, subject: int) -> bool:
    """Return whether `quote` continues `turn`.

    A paragraph has one speaker, unless its tags differ, two quotations are adjacent, or a leading
    tag brings in a subject: “Oh!” She sat, and Tom said, “Wait.”
    """
    document = references.entities.document
    start = document.quotes[quote].start
    if document.paragraph_indices[start] != document.paragraph_indices[turn.tokens[-1]]:
        if quote not in document.continued_quotes or turn.quotes[-1] != quote - 1:
            return False
    elif start == turn.tokens.stop:
        return False
    has_leading_tag = turn.tokens.stop <= tag.start < start and subject not in (
        NO_INDEX,
        *turn.subjects,
    )
    if NO_INDEX in (subject, turn.subject):
        return not has_leading_tag
    first, second = references.all[turn.subject], references.all[subject]
    if (first.form == "i") != (second.form == "i") or {first.gender, second.gender} == {
        "female",
        "male",
    }:
        return False
    return (
        second.form == "third"
        or (first.form == "third" and not has_leading_tag)
        or (
            first.character_index == second.character_index
            and (first.form == "name" or first.word == second.word)
        )
    )
