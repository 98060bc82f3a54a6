"""Training samples for the relation scorer: annotated books, and excerpts of them.

The excerpts teach it short texts, and that a couple is not married before the book says so.
"""

import random
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress, cycle
from operator import attrgetter

from novel2graph.components.aliases.characters import count_mentions
from novel2graph.components.relations.candidates import RelationCandidates, build_candidates
from novel2graph.components.relations.features import MIN_NOVEL_LENGTH
from novel2graph.components.relations.records import COUPLE_KINDS, Triple
from novel2graph.document import AnnotatedDocument, EntitySpan, Mention
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.weights import Array, find_weights
from novel2graph.pipeline import Pipeline
from novel2graph.training.annotations import Annotation
from novel2graph.training.families import RelationLabels

# Tokens. An opening is shorter than MIN_NOVEL_LENGTH, and so has no ending.
OPENING_LENGTHS = (3000, 6000, 12_000, 19_000)  # One is drawn for each novel.
EXCERPT_LENGTHS = (0, 0, 0, 0, 0, 0, 300, 300, 2500)  # Around a support; 0 is its paragraph.
MIN_EXCERPT_STRENGTH = 0.3
MIN_DATING_STRENGTH = 1.0  # The total of a couple's supports that can date its beginning.


@dataclass(frozen=True, eq=False)
class Sample:
    """A book or an excerpt. `overrides` has the labels that differ from the whole book's."""

    annotation: Annotation
    candidates: RelationCandidates
    labels: RelationLabels
    is_excerpt: bool
    overrides: dict[Triple, bool | None]
    weight: float = 1

    def get_label(self, triple: Triple) -> bool | None:
        return self.overrides[triple] if triple in self.overrides else self.labels.get_label(triple)


def generate_samples(
    annotation: Annotation, annotated: AnnotatedDocument, pipeline: Pipeline
) -> Iterator[Sample]:
    """Yield the sample of `annotated` and, for a novel, those of its opening and of excerpts."""
    path = find_weights(f"kinship-{pipeline.language}", pipeline.settings.classifiers)
    classifiers = FeatureClassifier.load(path), pipeline.passages
    whole = build_candidates(annotated, *classifiers)
    labels = RelationLabels(annotation, annotated.characters)
    yield Sample(annotation, whole, labels, False, {})
    token_count = len(annotated.document.words)
    if token_count < MIN_NOVEL_LENGTH:
        return

    def find_triggers(strengths: Array) -> list[int]:
        supports = compress(whole.supports, strengths > MIN_EXCERPT_STRENGTH)
        return sorted({s.trigger for s in supports if labels.get_label(s.triple) is not None})

    # Every other excerpt is around an explicit statement, as those are rare.
    centres = map(find_triggers, (whole.get_support_feature("statement"), whole.strengths.relation))
    generator = random.Random(annotation.book)
    ranges = [range(generator.choice(OPENING_LENGTHS))]
    for length, triggers in zip(EXCERPT_LENGTHS, cycle(filter(None, centres)), strict=False):
        start = max(0, generator.choice(triggers) - length // 2)
        ranges.append(range(start, min(token_count, start + length + 1)))
    for tokens in dict.fromkeys(ranges):
        candidates = build_candidates(slice_document(annotated, tokens), *classifiers)
        overrides = {
            triple: label_couple(whole, triple, tokens.stop, token_count)
            for triple in candidates.triples
            if triple.kind in COUPLE_KINDS and labels.get_label(triple)
        }
        yield Sample(annotation, candidates, labels, True, overrides)


def slice_document(annotated: AnnotatedDocument, tokens: range) -> AnnotatedDocument:
    """Return the paragraphs of `annotated` that overlap `tokens`, with recounted characters."""
    whole = annotated.document
    start = whole.paragraphs[whole.paragraph_indices[tokens[0]]].start
    stop = whole.paragraphs[whole.paragraph_indices[tokens[-1]]].stop

    def shift_range(each: range) -> range:
        return range(each.start - start, each.stop - start)

    def find_slice[T](items: Sequence[T], key: Callable[[T], int] = attrgetter("start")) -> slice:
        return slice(bisect_left(items, start, key=key), bisect_left(items, stop, key=key))

    def slice_ranges(ranges: Sequence[range]) -> list[range]:
        return list(map(shift_range, ranges[find_slice(ranges)]))

    def slice_spans[T: (Mention, EntitySpan)](items: Sequence[T]) -> list[T]:
        selected = items[find_slice(items, attrgetter("tokens.start"))]
        return [each._replace(tokens=shift_range(each.tokens)) for each in selected]

    document = replace(
        whole,
        words=whole.words[start:stop],
        starts=whole.starts[start:stop],
        ends=whole.ends[start:stop],
        paragraphs=slice_ranges(whole.paragraphs),
        sentences=slice_ranges(whole.sentences),
        quotes=slice_ranges(whole.quotes),
        continued_quotes=frozenset(),
    )
    mentions = slice_spans(annotated.mentions)
    quotes = annotated.quotes[find_slice(whole.quotes)]
    present = {m.character for m in mentions} | {x for q in quotes for x in (q.speaker, q.hearer)}
    characters = [character for character in annotated.characters if character.id in present]
    narrators = {character.id for character in characters if character.narrator}
    names = [m for m in mentions if m.kind == "name" or m.character in narrators]
    counted = {c.id: c for c in count_mentions(document, characters, names)}
    return replace(
        annotated,
        document=document,
        spans=slice_spans(annotated.spans),
        characters=[counted.get(c.id) or replace(c, aliases={}, mentions=0) for c in characters],
        mentions=mentions,
        quotes=quotes,
        quote_probabilities=annotated.quote_probabilities[find_slice(whole.quotes)],
    )


def label_couple(
    whole: RelationCandidates, triple: Triple, stop: int, token_count: int
) -> bool | None:
    """Return whether the true couple `triple` holds at the token `stop`, or None if unclear.

    Annotations have no dates, so this compares the share of the `whole` book's evidence that
    precedes `stop` with the share of its `token_count` tokens that does.
    """
    triples = {triple, triple._replace(kind="spouse")}  # A marriage also dates a romance.
    own = [index for index, support in enumerate(whole.supports) if support.triple in triples]
    strengths = whole.strengths.relation[own]
    earlier = strengths[[whole.supports[index].trigger < stop for index in own]].sum()
    expected = strengths.sum() * stop / token_count
    if strengths.sum() >= MIN_DATING_STRENGTH and earlier < expected / 3:
        return False
    return True if earlier > expected * 2 / 3 else None
