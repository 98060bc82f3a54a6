"""The colour of a couple, whose quarrels are usually on the way to their union."""

from dataclasses import replace

from novel2graph.components.sentiment.episodes import clear_sentiment
from novel2graph.document import AnnotatedDocument
from novel2graph.model import Relation, get_polarity

COUPLE_KINDS = frozenset({"lover", "spouse"})


def clear_past_hostility(annotated: AnnotatedDocument) -> AnnotatedDocument:
    """Return `annotated` with each hostile couple grey, unless their last episode is hostile."""
    chapter_count = len(annotated.document.book.chapters)

    def update_relation(relation: Relation) -> Relation:
        scores = [e.sentiment for e in relation.episodes if e.sentiment is not None]
        is_past = bool(scores) and get_polarity(relation.sentiment) < 0 <= get_polarity(scores[-1])
        if not is_past or COUPLE_KINDS.isdisjoint(relation.kinds):
            return relation
        return clear_sentiment(relation, chapter_count)

    return replace(annotated, relations=list(map(update_relation, annotated.relations)))
