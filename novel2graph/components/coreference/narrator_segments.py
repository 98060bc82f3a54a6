"""Split a book into segments with one narrator each, and collect the evidence of who it is."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from novel2graph.components.coreference.alternation import find_alternating_narrators
from novel2graph.components.coreference.narrator_headings import (
    MAX_CAPTION_LENGTH,
    find_segment_authors,
)
from novel2graph.components.coreference.references import NO_INDEX, Reference, References
from novel2graph.components.quotations.messages import find_messages
from novel2graph.components.quotations.turns import Turn
from novel2graph.document import NARRATION, ResolvedEntities
from novel2graph.model import Gender

# Vote weights, relative to 1 for a vocative name next to an "I said".
CAPTION_VOTE = 12.0
INTRODUCTION_VOTE = 3.0
BOOK_TITLE_VOTE = 2.0
WEAK_VOCATIVE_VOTE = 0.25
OTHER_RESPONDENT_VOTE = -0.5
NARRATOR_ADDRESSEE_VOTE = -3.0
NARRATION_MENTION_VOTE = -0.5
TOLERATED_MENTION_VOTE = -0.2  # For a name that is not a subject.
MAX_SHORT_PRONOUN_COUNT = 600
MAX_NARRATED_RATIO = 0.25
MAX_OBJECT_DISTANCE = 25  # Tokens before a quotation.


@dataclass
class NarratorSegment:
    """A span with one narrator. Tag and subject counts are keyed by whether the form is "I"."""

    author: int  # The character that its heading names.
    first_person_indices: list[int] = field(default_factory=list)
    subject_counts: Counter[bool] = field(default_factory=Counter)
    tag_counts: Counter[bool] = field(default_factory=Counter)
    votes: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    vocative_genders: Counter[Gender] = field(default_factory=Counter)  # "Yes, sir."
    name_counts: Counter[int] = field(default_factory=Counter)  # A subject counts twice.
    named_subject_counts: Counter[int] = field(default_factory=Counter)
    introduced: set[int] = field(default_factory=set)  # "My name is Ann."

    def score_narrator(self, character_index: int) -> float:
        return (
            self.votes.get(character_index, 0)
            + NARRATION_MENTION_VOTE * self.name_counts[character_index]
        )

    def score_candidate(self, character_index: int) -> float:
        """Return `score_narrator` with less penalty for the names that are not subjects.

        A narrator may write of their own name or family: "the house of Pell".
        """
        count = self.name_counts[character_index] - 2 * self.named_subject_counts[character_index]
        refund = TOLERATED_MENTION_VOTE - NARRATION_MENTION_VOTE
        return self.score_narrator(character_index) + refund * count


def find_narrator_segments(references: References, turns: Sequence[Turn]) -> list[NarratorSegment]:
    document = references.entities.document
    authors, excluded = find_segment_authors(references)
    starts = list(authors)
    segments = [NarratorSegment(author) for author in authors.values()]

    def get_segment(token: int) -> NarratorSegment:
        return segments[bisect_right(starts, token) - 1]

    labels = {index for message in find_messages(document).values() for index in message.label}
    for index, reference in enumerate(references.all):
        start = reference.tokens.start
        if (
            (reference.form in ("i", "name") or reference.syntactic_role == "subject")
            and document.quote_indices[start] == NARRATION
            and (start not in labels or reference.form == "i")
            and document.paragraph_indices[start] not in excluded
        ):
            _count_reference(references, index, get_segment(start), authors)
    for turn in turns:
        if turn.subject != NO_INDEX:
            get_segment(turn.tokens.start).tag_counts[references.all[turn.subject].form == "i"] += 1
    vocatives = list(_score_vocatives(references, turns, _find_unnarrated(references, segments)))
    find_title_holders = cache(
        partial(
            _find_title_holders,
            references,
            {vocative.character_index for vocative, _ in vocatives} - {NO_INDEX},
        )
    )
    for vocative, vote in vocatives:
        segment = get_segment(vocative.tokens.start)
        if vocative.character_index != NO_INDEX:
            segment.votes[vocative.character_index] += vote
        elif vocative.gender != "unknown":
            segment.vocative_genders[vocative.gender] += vote == 1
        else:
            for character_index in find_title_holders(vocative.word):
                segment.votes[character_index] += vote / len(find_title_holders(vocative.word))
    if all(segment.author == NO_INDEX for segment in segments):
        narrated = [segment for segment in segments if segment.first_person_indices]
        alternation = find_alternating_narrators(
            [segment.name_counts for segment in narrated], [segment.votes for segment in narrated]
        )
        for index, narrator in alternation.items():
            narrated[index].author = narrator
    _add_heading_votes(references.entities, segments)
    return segments


def _find_unnarrated(references: References, segments: Sequence[NarratorSegment]) -> set[int]:
    """Return the characters named in speech and rarely in narration, if `segments` are short.

    A short text has few vocatives next to an "I said". In a long one, most such names are
    nicknames of other characters.
    """
    if sum(len(segment.first_person_indices) for segment in segments) > MAX_SHORT_PRONOUN_COUNT:
        return set()
    name_counts = sum((segment.name_counts for segment in segments), Counter[int]())
    return {
        index
        for index, character in enumerate(references.entities.characters)
        if character.mentions > 1 and name_counts[index] <= MAX_NARRATED_RATIO * character.mentions
    }


def _find_title_holders(references: References, addressed: Iterable[int], title: str) -> list[int]:
    """Return the `addressed` characters who have `title`: “Come along, Doctor” may mean any."""
    characters, is_titled = references.entities.characters, references.rules.has_title
    return [
        index
        for index in sorted(addressed)
        if any(is_titled(title, a) for a in characters[index].aliases)
    ]


def _count_reference(
    references: References, index: int, segment: NarratorSegment, authors: Mapping[int, int]
) -> None:
    """Add the narrated reference at `index` to the counts of `segment`."""
    document = references.entities.document
    tokens, form, syntactic_role, _, _, character_index, _ = references.all[index]
    segment.subject_counts[form == "i"] += syntactic_role == "subject"
    if form == "i":
        segment.first_person_indices.append(index)
    elif form == "name" and references.rules.is_self_introduction(document, tokens):
        segment.votes[character_index] += INTRODUCTION_VOTE
        segment.introduced.add(character_index)
    elif form == "name":
        paragraph = document.paragraphs[document.paragraph_indices[tokens.start]]
        if authors.get(paragraph.start) != character_index or len(paragraph) > MAX_CAPTION_LENGTH:
            segment.name_counts[character_index] += 1 + (syntactic_role == "subject")
            segment.named_subject_counts[character_index] += syntactic_role == "subject"


def _add_heading_votes(entities: ResolvedEntities, segments: Sequence[NarratorSegment]) -> None:
    """Add votes to `segments` for names in headings and the title.

    A chapter "Ann" that names her gets none.
    """
    for segment in segments:
        if segment.name_counts[segment.author] > 1:
            segment.author = NO_INDEX
        if segment.author != NO_INDEX:
            segment.votes[segment.author] += CAPTION_VOTE
    first = next((segment for segment in segments if segment.author == NO_INDEX), segments[0])
    for character_index, character in enumerate(entities.characters):
        if character.name in entities.document.book.title:
            first.votes[character_index] += BOOK_TITLE_VOTE


def _score_vocatives(
    references: References, turns: Sequence[Turn], unnarrated: Container[int]
) -> Iterator[tuple[Reference, float]]:
    """Yield each vocative in `turns` with its vote for the narrator.

    Example: “Come in, Nora.” “I can't,” I said.
    """
    forms = ["" if t.subject == NO_INDEX else references.all[t.subject].form for t in turns]
    for before, form, after, turn in zip(
        ["", *forms], forms, [*forms[1:], ""], turns, strict=False
    ):
        if turn.is_monologue:  # Its vocatives belong to the story that it tells.
            continue
        addressed = [
            reference
            for index in references.find_in_span(turn.tokens)
            if (reference := references.all[index]).character_index in unnarrated
            and reference.syntactic_role in ("called", "exclaimed")
        ]
        if addressed and form != "i":
            yield addressed[0], 1
        elif turn.vocative != NO_INDEX:
            if form == "i":
                vote = NARRATOR_ADDRESSEE_VOTE
            elif _is_directed_at_narrator(references, turn):
                vote = 1
            elif after not in ("", "i", "third"):
                vote = OTHER_RESPONDENT_VOTE if form and before != "i" else WEAK_VOCATIVE_VOTE
            else:
                vote = 1 if "i" in (before, after) else WEAK_VOCATIVE_VOTE
            yield references.all[turn.vocative], vote


def _is_directed_at_narrator(references: References, turn: Turn) -> bool:
    """Return whether the last narrated object next to the vocative of `turn` is "me".

    Examples: “Come, Nora,” he said to me. He patted me: “Good night, Nora.”
    """
    document = references.entities.document
    quote = document.quotes[document.quote_indices[references.starts[turn.vocative]]]
    start = quote.start - MAX_OBJECT_DISTANCE
    if document.words[quote.start - 1] not in ",:":
        start = max(start, document.paragraphs[document.paragraph_indices[quote.start]].start)
    stop = max([quote.stop, *(tag.stop for tag in turn.tags if tag.start == quote.stop)])
    nearby = map(references.all.__getitem__, references.find_in_span(range(start, stop)))
    forms = [
        reference.form
        for reference in nearby
        if reference.syntactic_role in ("object", "goal", "oblique")
        and document.quote_indices[reference.tokens.start] == NARRATION
    ]
    return forms[-1:] == ["i"]
