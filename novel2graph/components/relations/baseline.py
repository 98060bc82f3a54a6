"""The paper's method: naive Bayes over each sentence that names two characters."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from novel2graph.components.descriptors import MAX_PASSAGES
from novel2graph.components.relations.records import RelationPrediction, Triple
from novel2graph.components.relations.sentences import NONE, parse_label
from novel2graph.document import AnnotatedDocument, Mention
from novel2graph.ml.weights import Array
from novel2graph.model import Evidence

MentionPair = tuple[Mention, Mention]


def build_bag_of_words(words: Sequence[str]) -> dict[str, float]:
    return dict.fromkeys(words, 1.0)


def find_mention_pairs(annotated: AnnotatedDocument) -> list[MentionPair]:
    """Return the consecutive names of two characters within each sentence of `annotated`."""
    document = annotated.document
    return [
        (first, second)
        for first, second in pairwise(annotated.name_mentions)
        if first.character != second.character
        and document.sentence_indices[first.tokens.start]
        == document.sentence_indices[second.tokens[-1]]
    ]


def select_best_labels(
    annotated: AnnotatedDocument,
    pairs: Sequence[MentionPair],
    probabilities: Array,
    labels: Sequence[str],
) -> list[RelationPrediction]:
    """Return, for each two characters, the most probable label among their `pairs`, if any."""
    document = annotated.document
    by_pair: dict[frozenset[str], list[tuple[float, Triple, int]]] = defaultdict(list)
    for (first, second), distribution in zip(pairs, probabilities, strict=True):
        label = labels[distribution.argmax()]
        if label != NONE:
            triple = parse_label(label, first.character, second.character)
            by_pair[triple.pair].append((float(distribution.max()), triple, first.tokens.start))
    predictions = []
    for sentences in by_pair.values():
        confidence, best, _ = max(sentences)
        tokens = [token for _, triple, token in sorted(sentences, reverse=True) if triple == best]
        passages = tuple(
            document.get_span(document.get_sentence(token)) for token in tokens[:MAX_PASSAGES]
        )
        predictions.append(RelationPrediction(best, Evidence(confidence, passages)))
    return predictions
