"""The spans that are quoted as evidence, and the mentions inside them."""

from collections.abc import Iterable

from novel2graph.components.descriptors import MAX_PASSAGES
from novel2graph.document import NARRATION, AnnotatedDocument, Document
from novel2graph.model import MAX_PASSAGE_LENGTH, Entity, Span


def expand_to_sentences(document: Document, tokens: range) -> Span:
    """Return the span of the sentences of `tokens`, or of `tokens` alone if those are too long."""
    first, last = document.get_sentence(tokens[0]), document.get_sentence(tokens[-1])
    span = document.get_span(range(first.start, last.stop))
    return span if span.end - span.start <= MAX_PASSAGE_LENGTH else document.get_span(tokens)


def select_passages(document: Document, ranked: Iterable[range]) -> tuple[Span, ...]:
    """Return the sentences of the first token ranges in `ranked` that do not overlap."""
    spans: list[Span] = []
    for tokens in ranked:
        span = expand_to_sentences(document, tokens)
        if all(span.end <= other.start or other.end <= span.start for other in spans):
            spans.append(span)
            if len(spans) == MAX_PASSAGES:
                break
    return tuple(spans)


def compute_reference_probability(
    annotated: AnnotatedDocument, tokens: range, character_id: str
) -> float:
    """Return the probability of the surest mention of, speech by or address to `character_id`."""
    mentions = filter(None, map(annotated.mentions_by_token.get, tokens))
    candidates: list[tuple[str | None, float]] = [(m.character, m.probability) for m in mentions]
    for index in set(annotated.document.quote_indices[tokens.start : tokens.stop]) - {NARRATION}:
        quote, probabilities = annotated.quotes[index], annotated.quote_probabilities[index]
        candidates += zip((quote.speaker, quote.hearer), probabilities, strict=True)
    return max((p for candidate, p in candidates if candidate == character_id), default=0)


def find_references(annotated: AnnotatedDocument) -> tuple[Entity, ...]:
    """Return the pronoun and role mentions of `annotated`, in order."""
    return tuple(
        Entity(*annotated.document.get_span(mention.tokens), "PER", mention.character)
        for mention in annotated.mentions
        if mention.kind != "name"
    )
