"""The input of the sentiment components: the phrases about each character, and their polarity."""

from typing import NamedTuple

from novel2graph.components.descriptors import MentionTable
from novel2graph.components.sentiment.polarity import (
    TokenPolarity,
    add_unseen_words,
    match_lexicons,
)
from novel2graph.components.sentiment_models import SentimentModels
from novel2graph.document import AnnotatedDocument


class DescribedDocument(NamedTuple):
    """`polarities` come from the sentiment head and from the relation head."""

    annotated: AnnotatedDocument
    mentions: MentionTable
    polarities: tuple[TokenPolarity, TokenPolarity]
    trait_words: frozenset[str]


def describe_document(annotated: AnnotatedDocument, models: SentimentModels) -> DescribedDocument:
    """Return `annotated` with its descriptive phrases, scored by the heads of `models`."""
    trait_words = frozenset(models.sentiment.traits)
    mentions = MentionTable.from_document(annotated, trait_words)
    matched = match_lexicons(annotated, models)
    polarities = add_unseen_words(annotated.document, matched, mentions, models)
    return DescribedDocument(annotated, mentions, polarities, trait_words)
