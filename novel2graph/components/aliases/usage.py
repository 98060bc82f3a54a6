"""How each surface form is used, and how two forms co-occur, as counts that add up over a cluster.

Two people are listed together, meet in a sentence and say each other's names. Two names of one
person share scenes but avoid each other, and a call to one is answered by the other.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self, get_args

import numpy as np

from novel2graph.components.aliases.meetings import Meetings, find_meetings
from novel2graph.components.aliases.surface_forms import SurfaceForm
from novel2graph.components.aliases.word_cues import (
    NARRATED,
    QUOTED,
    ROLE_COUNTS,
    TAG,
    VOCATIVE,
    VOICES,
    Spans,
    find_cue_tokens,
    find_role_owners,
)
from novel2graph.document import NARRATION, Document
from novel2graph.languages.language import load_language
from novel2graph.languages.names import ContextCue, Link, Rank
from novel2graph.ml.weights import Array

MAX_SAMPLED_SPANS = 100  # Of one form, for the context cues.
MAX_FIXED_NAME_SPANS = 1000  # The same, for the gender cues of a fixed name.
MIN_KNOWN_SPANS = 10
MAX_NEIGHBOURS = 6
MAX_DISTANCE = 300  # tokens
MAX_CLOSE_DISTANCE = 6  # tokens
MAX_CUE_DISTANCE = 8  # Tokens from a naming or marriage word to one of two names.
MAX_CUE_GAP = 40  # Tokens between those names.
SEGMENT_COUNT = 128
MIN_SEGMENT_LENGTH = 500  # tokens

# By the number of turns between two names (in English, paragraphs) and their voices, in any order.
_BY_VOICES = {
    (0, NARRATED, NARRATED): "same_paragraph",
    (0, NARRATED, TAG): "same_paragraph",
    (0, QUOTED, QUOTED): "same_quotation",
    (0, VOCATIVE, VOCATIVE): "repeated_vocative",
    (0, TAG, VOCATIVE): "addresses",
    (0, TAG, QUOTED): "speaks_of",
    (0, NARRATED, VOCATIVE): "may_address",
    (0, NARRATED, QUOTED): "may_speak_of",
    (0, VOCATIVE, QUOTED): "vocative_and_topic",
    (1, TAG, TAG): "alternates",
    (1, NARRATED, TAG): "may_alternate",
    (1, NARRATED, NARRATED): "next_paragraph",
    (1, TAG, VOCATIVE): "answers",
    (1, NARRATED, VOCATIVE): "may_answer",
    (1, TAG, QUOTED): "hears_of",
    (1, NARRATED, QUOTED): "may_hear_of",
    (1, QUOTED, QUOTED): "same_topic",
    (1, VOCATIVE, VOCATIVE): "alternate_vocatives",
    (1, VOCATIVE, QUOTED): "vocative_and_reply_topic",
    (2, VOCATIVE, VOCATIVE): "repeated_vocative",
    (2, TAG, TAG): "speaks_again",
}
LINKS: tuple[str, ...] = get_args(Link)
# Every meeting of two names is of one kind. Two consecutive names may also have a cue word nearby.
PAIR_CUES = ("naming", "marriage")
COOCCURRENCES = (
    "near", "close", "same_narrated_sentence", "same_quoted_sentence",
    *dict.fromkeys(_BY_VOICES.values()), *LINKS, *PAIR_CUES,
)  # fmt: skip
_BY_VOICES_TABLE = np.zeros((4, len(VOICES), len(VOICES)), int)
for (_turns, _one, _other), _name in _BY_VOICES.items():
    _BY_VOICES_TABLE[_turns, [_one, _other], [_other, _one]] = COOCCURRENCES.index(_name)

CONTEXT_CUES: tuple[str, ...] = get_args(ContextCue)
RANKS = tuple(rank or "none" for rank in get_args(Rank))
COUNTS = (
    "mentions", "forms", *VOICES, *CONTEXT_CUES, *(f"rank_{rank}" for rank in RANKS),
    "female_pronoun", "male_pronoun", "female_name", "male_name", "female_title", "male_title",
    "given_only", "surname_only", "full_name", "title_only", "epithet", "husband_name",
    "junior", "senior", "typed_person", "answered_by_narrator", "answered_by_name",
    "narrated_given", "narrated_surname", "narrated_titled", "self_name", *ROLE_COUNTS,
)  # fmt: skip
_COLUMNS = {name: index for index, name in enumerate(COUNTS)}


@dataclass(frozen=True, eq=False)
class Usage:
    """The rows of `counts` and of the two histograms are forms.

    Row n of `cooccurrences` counts how the two forms `pairs[n]` meet. The histograms count spans in
    equal segments of the book, and `surname_histograms` only those with a surname. `meetings`
    are always by form, also after `aggregate`.
    """

    counts: Array
    histograms: Array
    surname_histograms: Array
    pairs: Array
    cooccurrences: Array
    meetings: Meetings

    @classmethod
    def measure(cls, document: Document, forms: Sequence[SurfaceForm]) -> Self:
        rules = load_language(document.book.language).names
        located = sorted((s.start, s.stop, n) for n, form in enumerate(forms) for s in form.spans)
        starts, stops, owners = np.array(located, int).reshape(-1, 3).T
        all_turns = np.array(rules.index_turns(document), int)
        turns = all_turns[starts]
        voices = np.array([_get_voice(document, range(*row[:2])) for row in located], int)
        spans = Spans(starts, stops, owners, turns, voices)

        counts = np.zeros((len(forms), len(COUNTS)), np.float32)
        np.add.at(counts, (owners, COUNTS.index(VOICES[0]) + voices), 1)
        narrator_turns = [
            all_turns[token]
            for token in document.find_tokens(rules.first_person)
            if _get_voice(document, range(token, token + 1)) == TAG
        ]
        for name, tagged in ("narrator", narrator_turns), ("name", turns[voices == TAG]):
            is_answered = (voices == VOCATIVE) & np.isin(turns + 1, tagged)
            np.add.at(counts[:, COUNTS.index(f"answered_by_{name}")], owners[is_answered], 1)
        for name, role_owners in find_role_owners(document, spans, all_turns):
            np.add.at(counts[:, COUNTS.index(name)], role_owners, 1)
        for row, form in zip(counts, forms, strict=True):
            narrated_count = row[COUNTS.index("narrated")] + row[COUNTS.index("tag")]
            for name, count in _count_properties(document, form, narrated_count):
                row[COUNTS.index(name)] += count

        histograms = np.zeros((len(forms), SEGMENT_COUNT), np.float32)
        segment_length = max(MIN_SEGMENT_LENGTH, 1 + len(document.words) // SEGMENT_COUNT)
        np.add.at(histograms, (owners, starts // segment_length), 1)
        has_surname = np.array([bool(form.parts.surname) for form in forms])[:, None]
        is_person = np.array([form.person_share > 0 for form in forms], bool)[owners]
        meetings = find_meetings(document, Spans(*(column[is_person] for column in spans)))
        pairs, cooccurrences = _count_pairs(document, spans)
        return cls(counts, histograms, histograms * has_surname, pairs, cooccurrences, meetings)

    def select(self, is_kept: Array) -> Usage:
        """Return the usage of the forms for which `is_kept`, renumbered."""
        kept_pairs, new_indices = is_kept[self.pairs].all(axis=1), is_kept.cumsum() - 1
        kept_meetings = is_kept[self.meetings.pairs].all(axis=1)
        return Usage(
            self.counts[is_kept],
            self.histograms[is_kept],
            self.surname_histograms[is_kept],
            new_indices[self.pairs[kept_pairs]],
            self.cooccurrences[kept_pairs],
            Meetings(
                new_indices[self.meetings.pairs[kept_meetings]],
                self.meetings.columns[kept_meetings],
            ),
        )

    def aggregate(self, labels: Array) -> Usage:
        """Return the usage of the clusters, given the cluster of each form in `labels`."""
        tables = (self.counts, self.histograms, self.surname_histograms)
        counts, histograms, surname_histograms = (sum_rows(labels, table) for table in tables)
        pairs, rows = find_distinct_pairs(labels[self.pairs])
        cooccurrences = sum_rows(rows, self.cooccurrences)
        return Usage(counts, histograms, surname_histograms, pairs, cooccurrences, self.meetings)

    def get_counts(self, *names: str) -> Array:
        """Return, for each row, the sum of the columns `names`."""
        return np.asarray(self.counts[:, [_COLUMNS[name] for name in names]].sum(axis=1))

    def get_cooccurrences(self, pairs: Array) -> Array:
        """Return a row of counts for each of `pairs`, which is zero where the two never meet."""
        padded = np.vstack([self.cooccurrences, np.zeros(len(COOCCURRENCES), np.float32)])
        return np.asarray(padded[find_pair_rows(self.pairs, pairs)])

    def sum_cooccurrences(self, names: Sequence[str], pairs: Array | None = None) -> Array:
        """Return the sum of the columns `names` for each of `pairs`, by default `self.pairs`."""
        sums = self.cooccurrences[:, list(map(COOCCURRENCES.index, names))].sum(axis=1)
        return np.asarray(
            sums
            if pairs is None
            else np.append(sums, np.float64(0))[find_pair_rows(self.pairs, pairs)]
        )

    def list_pairs(self, *names: str) -> Array:
        """Return the pairs of two different rows that co-occur in any of the ways `names`."""
        columns = self.cooccurrences[:, list(map(COOCCURRENCES.index, names))]
        return np.asarray(self.pairs[columns.any(axis=1) & (self.pairs[:, 0] != self.pairs[:, 1])])


def sum_rows(labels: Array, table: Array) -> Array:
    """Return the sum of the rows of `table` for each label from 0 to the largest in `labels`."""
    return reduce_rows(np.add, labels, table, labels.max(initial=-1) + 1)


def reduce_rows(operation: np.ufunc, labels: Array, table: Array, label_count: int) -> Array:
    """Return `operation` over the rows of `table` with each label, or 0 for an unused label."""
    reduced = np.zeros((label_count, *table.shape[1:]), np.float32)
    reduced[labels] = table  # Most labels have one row, and `reduceat` is slow for each label.
    order = np.argsort(labels, kind="stable")
    order = order[np.bincount(labels)[labels[order]] > 1]
    used, starts = np.unique(labels[order], return_index=True)
    reduced[used] = operation.reduceat(table[order], starts)
    return reduced


def sum_rows_by_pair(distinct_pairs: Array, pairs: Array, table: Array) -> Array:
    """Return for each of `distinct_pairs` the sum of the rows of `table` with it in `pairs`."""
    rows = find_pair_rows(distinct_pairs, pairs)
    return reduce_rows(np.add, rows[rows >= 0], table[rows >= 0], len(distinct_pairs))


def find_distinct_pairs(pairs: Array) -> tuple[Array, Array]:
    """Return the distinct unordered `pairs`, sorted, and the row among them of each input pair."""
    keys, rows = np.unique(_encode_pairs(pairs), return_inverse=True)
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]), rows


def find_pair_rows(distinct_pairs: Array, pairs: Array) -> Array:
    """Return the row of each of `pairs` in the sorted `distinct_pairs`, or -1."""
    keys, queries = np.append(_encode_pairs(distinct_pairs), -1), _encode_pairs(pairs)
    rows = np.searchsorted(keys[:-1], queries)
    return np.where(keys[rows] == queries, rows, -1)


def _encode_pairs(pairs: Array) -> Array:
    one, other = pairs.astype(np.int64).T
    return np.asarray(np.minimum(one, other) << 32 | np.maximum(one, other))


def _get_voice(document: Document, span: range) -> int:
    if document.quote_indices[span.start] != NARRATION:
        is_vocative = load_language(document.book.language).names.is_vocative(document, span)
        return VOCATIVE if is_vocative else QUOTED
    paragraph = document.paragraphs[document.paragraph_indices[span.start]]
    start, stop = max(paragraph.start, span.start - 3), min(paragraph.stop, span.stop + 4)
    return TAG if max(document.quote_indices[start:stop]) != NARRATION else NARRATED


def _count_properties(
    document: Document, form: SurfaceForm, narrated_count: float
) -> Iterator[tuple[str, float]]:
    """Yield the columns of `COUNTS` that follow from the spelling and contexts of `form`."""
    rules, parts, count = load_language(document.book.language).names, form.parts, len(form.spans)
    sample = form.spans[:: 1 + count // MAX_SAMPLED_SPANS]
    cues = Counter[str](cue for span in sample for cue in rules.find_context_cues(document, span))
    yield from ((cue, total * count / len(sample)) for cue, total in cues.items())
    # Chinese gender cues are rare, and one wrong cue in a small sample would decide.
    sample = form.spans[:: 1 + count // MAX_FIXED_NAME_SPANS] if form.is_fixed else sample
    cues = Counter(f"{rules.infer_gender(document, span)}_pronoun" for span in sample)
    del cues["unknown_pronoun"]
    yield from ((cue, total * count / len(sample)) for cue, total in cues.items())
    is_short = len(parts.words) == 1
    flags = {
        "mentions": True,
        f"rank_{parts.rank or 'none'}": True,
        "given_only": is_short and parts.given,
        "surname_only": is_short and parts.surname,
        "full_name": form.is_full,
        "title_only": not parts.words,
        "epithet": parts.epithet,
        "husband_name": parts.husband,
        "junior": parts.generation == "junior",
        "senior": parts.generation == "senior",
        "self_name": rules.is_self_name(form.text),
    }
    yield from ((name, count) for name, is_set in flags.items() if is_set)
    yield from (("forms", 1), ("typed_person", count * form.person_share))
    if parts.gender != "unknown":
        is_titled = parts.rank not in ("", "office")
        yield (f"{parts.gender}_title", count) if is_titled else (f"{parts.gender}_name", 1)
    if is_short:
        style = "titled" if parts.title else "given" if parts.given else "surname"
        yield f"narrated_{style}", narrated_count


def _is_namesake(spans: Spans, index: int) -> bool:
    """Return whether span `index` is far from the other spans of a form that is well known by then.

    There, "Ivy, who was called Wren" introduces a second Ivy.
    """
    distances = spans.starts[spans.owners == spans.owners[index]] - spans.starts[index]
    return bool(
        (distances < 0).sum() >= MIN_KNOWN_SPANS and (abs(distances) <= MAX_DISTANCE).sum() == 1
    )


def _count_pairs(document: Document, spans: Spans) -> tuple[Array, Array]:
    """Return the pairs of forms whose `spans` are near each other, and a row of counts for each."""
    first, second = spans.list_neighbours(MAX_NEIGHBOURS, MAX_DISTANCE)

    sentences = np.array([document.sentence_indices[start] for start in spans.starts.tolist()])
    is_quoted = spans.voices >= VOCATIVE
    in_one_sentence = sentences[first] == sentences[second]
    in_one_clause = in_one_sentence & (is_quoted[first] == is_quoted[second])
    turn_gaps = (spans.turns[second] - spans.turns[first]).clip(max=3)
    kinds = np.select(
        [
            in_one_clause & (spans.starts[second] - spans.stops[first] <= MAX_CLOSE_DISTANCE),
            in_one_clause,
        ],
        [
            COOCCURRENCES.index("close"),
            COOCCURRENCES.index("same_narrated_sentence") + is_quoted[first],
        ],
        _BY_VOICES_TABLE[turn_gaps, spans.voices[first], spans.voices[second]],
    )
    find_link = load_language(document.book.language).names.find_link
    ranges = list(map(range, spans.starts.tolist(), spans.stops.tolist(), strict=True))
    for row in np.flatnonzero(in_one_sentence & (second == first + 1)).tolist():
        link = find_link(document, ranges[first[row]], ranges[second[row]])
        if link and not (link == "named" and _is_namesake(spans, first[row])):
            kinds[row] = COOCCURRENCES.index(link)

    pairs, rows = find_distinct_pairs(spans.owners[np.column_stack([first, second])])
    cooccurrences = np.zeros((len(pairs), len(COOCCURRENCES)), np.float32)
    np.add.at(cooccurrences, (rows, kinds), 1)
    is_adjacent = (second <= first + 2) & (spans.starts[second] - spans.stops[first] <= MAX_CUE_GAP)
    window = spans.starts[second] + np.array([[-MAX_CUE_DISTANCE], [MAX_CUE_DISTANCE // 2]])
    for cue in PAIR_CUES:
        has_cue = np.diff(np.searchsorted(find_cue_tokens(document, cue), window), axis=0)[0] > 0
        np.add.at(cooccurrences[:, COOCCURRENCES.index(cue)], rows[is_adjacent & has_cue], 1)
    return pairs, cooccurrences
