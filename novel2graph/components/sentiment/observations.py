"""Everything that a book shows of each character and pair, as channels of counts over spans."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from novel2graph.components.descriptors import index_characters
from novel2graph.components.passages.classifier import PassageClassifier
from novel2graph.components.sentiment.character_spans import (
    count_character_polarity,
    find_character_spans,
)
from novel2graph.components.sentiment.claims import ClaimVerifier
from novel2graph.components.sentiment.counts import PolarityCounts
from novel2graph.components.sentiment.deeds import DeedSpans
from novel2graph.components.sentiment.description import DescribedDocument
from novel2graph.components.sentiment.mention_forms import count_ending, count_mention_forms
from novel2graph.components.sentiment.passage_counts import (
    MAX_CHARACTER_PASSAGE_COUNT,
    MAX_RELATION_PASSAGE_COUNT,
    count_negative_passages,
)
from novel2graph.components.sentiment.relation_spans import (
    count_relation_polarity,
    find_relation_spans,
)
from novel2graph.components.sentiment.triggers import Triggers, find_triggers
from novel2graph.components.sentiment.word_model import WordSpans
from novel2graph.languages.language import load_language
from novel2graph.ml.weights import Array


@dataclass(frozen=True, eq=False)
class Observations:
    """`characters` and `relations` map a channel name to counts, indexed as in the document.

    `endpoints` has two rows of character indices: the sources and the targets of the relations.
    `is_partial` is true if the story continues after the `token_count` tokens that were read.
    """

    characters: Mapping[str, PolarityCounts]
    relations: Mapping[str, PolarityCounts]
    words: WordSpans
    deeds: DeedSpans
    character_count: int
    endpoints: Array
    relation_weights: Array
    token_count: int
    is_partial: bool

    def select_opening(self, share: float) -> Self:
        """Return the observations in the first `share` of the tokens, with scaled weights."""
        stop = round(share * self.token_count)
        characters, relations = (
            {name: counts.select_rows(counts.stops <= stop) for name, counts in channels.items()}
            for channels in (self.characters, self.relations)
        )
        return replace(
            self,
            characters=characters,
            relations=relations,
            words=self.words.select_opening(stop),
            deeds=self.deeds.select_opening(stop),
            relation_weights=share * self.relation_weights,
            token_count=stop,
            is_partial=True,
        )


class SentimentCandidates(NamedTuple):
    """The `observations` to score, and the triggers and `verifier` that find their evidence."""

    observations: Observations
    character_triggers: Triggers
    relation_triggers: Triggers
    verifier: ClaimVerifier


def observe_document(
    described: DescribedDocument, classifier: PassageClassifier
) -> SentimentCandidates:
    """Return the channels of `described`."""
    annotated, mentions, (character_polarity, relation_polarity), _ = described
    document, verifier = annotated.document, ClaimVerifier(annotated, classifier)
    pairs = [(relation.source, relation.target) for relation in annotated.relations]
    endpoints = index_characters(annotated, (id_ for pair in pairs for id_ in pair))
    endpoints = endpoints.reshape(-1, 2).T

    character_spans = find_character_spans(annotated, mentions)
    characters = count_character_polarity(character_polarity, character_spans)
    characters |= count_mention_forms(annotated, mentions, character_spans)
    character_triggers = find_triggers(document, character_polarity, character_spans, is_pair=False)
    ids = [(character.id,) for character in annotated.characters]
    characters["passages"] = count_negative_passages(
        verifier, ids, character_triggers, characters, MAX_CHARACTER_PASSAGE_COUNT
    )

    relation_spans = find_relation_spans(annotated, mentions, endpoints)
    relations = count_relation_polarity(relation_polarity, relation_spans)
    relations["ending"] = count_ending(relation_spans["together"], len(document.words))
    relation_triggers = find_triggers(document, relation_polarity, relation_spans, is_pair=True)
    relations["passages"] = count_negative_passages(
        verifier, pairs, relation_triggers, relations, MAX_RELATION_PASSAGE_COUNT
    )

    deeds = DeedSpans.from_document(described, character_spans, relation_spans)
    if load_language(document.book.language).portrayal.deed_words:
        characters["wrongdoing"] = deeds.count_wrongdoing()

    observations = Observations(
        characters,
        relations,
        WordSpans.from_document(described, character_spans, relation_spans),
        deeds,
        len(ids),
        endpoints,
        np.array([relation.weight for relation in annotated.relations], float),
        len(document.words),
        is_partial=document.book.up_to is not None,
    )
    return SentimentCandidates(observations, character_triggers, relation_triggers, verifier)
