"""The coreference and quotation labels of LitBank and PDNC, aligned to a novel's tokens."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from novel2graph.components.coreference.attributes import Discourse
from novel2graph.components.coreference.references import NO_INDEX
from novel2graph.components.quotations.conversations import Dialogue
from novel2graph.components.quotations.turns import Turn
from novel2graph.document import Document
from novel2graph.ml.weights import Array
from novel2graph.training import pdnc
from novel2graph.training.litbank import find_annotation_path

NGRAM_SIZE = 5  # Tokens that must match to align two positions.
MAX_SEARCH_LENGTH = 20_000  # Tokens at the start of the novel, which contain the excerpt.
MIN_VOTE_SHARE = 0.25  # A character that merges two people matches both.


class LabelledExcerpt(NamedTuple):
    """The labelled token indices of a novel, and their referents, speakers and addressees."""

    labelled: frozenset[int]
    referents: dict[int, str]
    speakers: dict[int, str]
    addressees: dict[int, list[str]]


def read_excerpt(novel: Path, document: Document) -> LabelledExcerpt:
    def read_rows(kind: str) -> list[list[str]]:
        path = find_annotation_path(novel, kind)
        return [row.split("\t") for row in path.read_text(encoding="utf-8").splitlines()]

    text = find_annotation_path(novel, "coref").with_suffix(".txt").read_text(encoding="utf-8")
    lines = [line.lower().split(" ") for line in text.splitlines()]
    offsets = [0, *accumulate(map(len, lines))]
    alignment = dict(
        _align_tokens([word for line in lines for word in line], document.lower[:MAX_SEARCH_LENGTH])
    )

    def project_labels(table: list[list[str]], span: str, link: str) -> dict[int, str]:
        """Return, by token index, the label of the token's shortest enclosing span in `table`."""
        labels = {row[1]: row[2] for row in table if row[0] == link}
        spans = [
            (
                range(offsets[int(row[2])] + int(row[3]), offsets[int(row[4])] + int(row[5]) + 1),
                row[1],
            )
            for row in table
            if row[0] == span
        ]
        spans.sort(key=lambda pair: -len(pair[0]))
        return {
            alignment[token_index]: labels.get(id_, id_)
            for tokens, id_ in spans
            for token_index in tokens
            if token_index in alignment
        }

    return LabelledExcerpt(
        frozenset(alignment.values()),
        project_labels(read_rows("coref"), "MENTION", "COREF"),
        project_labels(read_rows("quotations"), "QUOTE", "ATTRIB"),
        {},
    )


def read_pdnc_labels(novel: Path, document: Document) -> LabelledExcerpt:
    """Return the labels of a PDNC `novel`, which cover its quotations and no narration."""
    referents: dict[int, str] = {}
    speakers: dict[int, str] = {}
    addressees: dict[int, list[str]] = {}
    for quotation in pdnc.read_quotations(novel):
        for start, end in quotation.spans:
            tokens = document.find_span_tokens(start, end)
            speakers |= dict.fromkeys(tokens, quotation.speaker)
            addressees |= dict.fromkeys(tokens, quotation.addressees)
        for (_, end), person in quotation.mentions:
            referents[bisect_left(document.starts, end) - 1] = person
    return LabelledExcerpt(frozenset(speakers), referents, speakers, addressees)


def get_turn_label[T](labels: Mapping[int, T], turn: Turn) -> T | None:
    """Return the first of `labels` among the tokens of `turn`."""
    return next((labels[index] for index in turn.tokens if index in labels), None)


class CharacterLabels:
    """Matches labelled people to characters, by the labels of their names and speech tags."""

    def __init__(self, discourse: Discourse, excerpt: LabelledExcerpt) -> None:
        references, turns = discourse.references, discourse.turns
        labels = [excerpt.referents.get(reference.tokens[-1]) for reference in references.all]
        for turn in turns:
            for index in turn.subjects:
                labels[index] = labels[index] or get_turn_label(excerpt.speakers, turn)
        votes: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for reference, label in zip(references.all, labels, strict=True):
            if label and reference.character_index != NO_INDEX:
                votes[reference.character_index][label] += 1
        self.reference_labels = labels
        self.characters: defaultdict[str, list[int]] = defaultdict(list)
        for character_index, counts in votes.items():
            for label, count in counts.items():
                if count >= MIN_VOTE_SHARE * counts.total():
                    self.characters[label].append(character_index)
        self.matched = {index for indices in self.characters.values() for index in indices}

    def mark_correct(self, label: str, candidates: Sequence[int]) -> list[bool]:
        """Return which of `candidates` can be the person `label`. The first means no character.

        A person with no matched character may be any candidate that matches nobody.
        """
        if expected := self.characters.get(label):
            correct = [candidate in expected for candidate in candidates[1:]]
            return [not any(correct), *correct]
        return [True, *(c > NO_INDEX and c not in self.matched for c in candidates[1:])]


def mark_correct_slots(dialogue: Dialogue, excerpt: LabelledExcerpt) -> tuple[Array, Array]:
    """Return the slots that can be the speaker and the addressee of each turn in `dialogue`.

    A turn with no label allows all slots.
    """
    labels = CharacterLabels(dialogue.discourse, excerpt)
    speakers, addressees = np.ones((2, *dialogue.slots.shape), bool)
    for index, (turn, slots) in enumerate(
        zip(dialogue.turns, dialogue.slots.tolist(), strict=True)
    ):
        speaker = get_turn_label(excerpt.speakers, turn)
        if speaker:
            speakers[index] = labels.mark_correct(speaker, slots)
        names = get_turn_label(excerpt.addressees, turn)
        if names is not None:
            others = [name for name in names if name != speaker] or [""]
            addressees[index] = np.any([labels.mark_correct(name, slots) for name in others], 0)
    return speakers, addressees


def _align_tokens(source: Sequence[str], target: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield index pairs of the same word in `source` and `target`.

    Punctuation is skipped, because the two tokenizers split it differently.
    """

    def index_ngrams(words: Sequence[str]) -> dict[tuple[str, ...], list[int]]:
        word_indices = [token_index for token_index, word in enumerate(words) if word.isalpha()]
        runs = [
            word_indices[index : index + NGRAM_SIZE]
            for index in range(len(word_indices) - NGRAM_SIZE + 1)
        ]
        return {tuple(words[token_index] for token_index in run): run for run in reversed(runs)}

    target_ngrams = index_ngrams(target)
    for ngram, run in index_ngrams(source).items():
        yield from zip(run, target_ngrams.get(ngram, []), strict=False)
