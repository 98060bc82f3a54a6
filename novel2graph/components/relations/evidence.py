"""The passages that are quoted for a relation, as whole sentences in order of merit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import compress
from sys import maxsize

from novel2graph.components.descriptors import MAX_PASSAGES
from novel2graph.components.relations.candidates import RelationCandidates
from novel2graph.components.relations.phrases import get_speaker_and_addressee
from novel2graph.components.relations.records import Triple
from novel2graph.components.relations.supports import Support
from novel2graph.document import AnnotatedDocument
from novel2graph.languages.kin import DIALOGUE_CONSTRUCTIONS
from novel2graph.model import MAX_PASSAGE_LENGTH, Kind, Span

# A weaker support is no evidence. No model checks a divorce, and any love word scores a little.
MIN_STRENGTH = 0.2
MIN_STRENGTH_BY_KIND: Mapping[Kind, float] = {"former-spouse": 0.5, "lover": 0.35}
# In a whole novel, a couple's probability rests on more than the passage that is quoted.
MIN_NOVEL_STRENGTH_BY_KIND: Mapping[Kind, float] = {**MIN_STRENGTH_BY_KIND, "lover": 0.3}
MIN_SURE_PROBABILITY = 0.88  # Of a couple with only one side's love to quote.
MIN_LONE_STRENGTH = 0.6  # Of a short text's only support, if no pattern matches it.
MAX_QUOTED_SUPPORTS = 8  # For each triple, before their clarity is known.
# How well a reader identifies a character who is in the passage, but not by name.
SPEAKER_CLARITY, UNNAMED_CLARITY = 0.85, 0.6
HALF_CLARITY_LENGTH = 150  # Tokens.
FRAGMENT_CLARITY = 0.5  # Of a part of a sentence.
_PATTERN_FEATURES = ("statement", "courtship", "introduction", *DIALOGUE_CONSTRUCTIONS)
ScoredSupports = Sequence[tuple[float, Support]]


def select_supports(
    candidates: RelationCandidates, probabilities: Mapping[Triple, float]
) -> dict[Triple, ScoredSupports]:
    """Return the best quotable supports of each triple in `probabilities`, and its divorce."""
    selected: dict[Triple, list[tuple[float, Support]]] = defaultdict(list)
    is_novel = candidates.ending_start is not None
    thresholds = MIN_NOVEL_STRENGTH_BY_KIND if is_novel else MIN_STRENGTH_BY_KIND
    columns = (*candidates.strengths, candidates.reference_probabilities)
    for support, relation, divorce, reference in zip(
        candidates.supports, *(column.tolist() for column in columns), strict=True
    ):
        if support.triple in probabilities:
            strengths: dict[Kind, float] = {support.triple.kind: relation, "former-spouse": divorce}
            for kind, strength in strengths.items():
                if strength >= thresholds.get(kind, MIN_STRENGTH):
                    merit = strength**2 * reference
                    selected[support.triple._replace(kind=kind)].append((merit, support))
    weak = _find_weak_supports(candidates)
    # In a whole novel, the models can tell who is loved in return.
    sure = {t for t, p in probabilities.items() if t.kind == "lover" and p >= MIN_SURE_PROBABILITY}
    return {
        triple: nlargest(MAX_QUOTED_SUPPORTS, scored, key=lambda item: item[0])
        for triple, scored in selected.items()
        if (is_novel and triple in sure) or any(weak.get(s, 1) <= len(scored) for _, s in scored)
    }


def _find_weak_supports(candidates: RelationCandidates) -> dict[Support, int]:
    """Map each weak support in `candidates` to the support count that its triple then needs."""
    get_column, find_triples = candidates.get_support_feature, candidates.find_supported_triples
    mutual = find_triples("is_mutual") | (
        find_triples("source_courtship") & find_triples("target_courtship")
    )
    is_unmatched = sum(map(get_column, _PATTERN_FEATURES)) == 0
    is_faint = (
        candidates.strengths.relation * (1 - get_column("term_is_absent")) < MIN_LONE_STRENGTH
    )
    is_title = get_column("title") * get_column("term_flag=title") * (get_column("statement") == 0)
    is_courtesy = get_column("term_flag=courtesy") * get_column("term_is_vocative")
    is_one_sided = get_column("courtship") * [s.triple not in mutual for s in candidates.supports]
    return {
        support: count
        for mask, count in (
            (is_unmatched & is_faint & candidates.is_short, 2),
            (is_title, 2),  # One "Aunt Bess" may be a courtesy.
            (is_courtesy + is_one_sided, maxsize),  # So may any number of "Listen, son".
        )
        for support in compress(candidates.supports, mask)
    }


def quote_supports(annotated: AnnotatedDocument, scored: ScoredSupports) -> tuple[Span, ...]:
    """Return the spans to quote for the `scored` supports, the strongest and clearest first."""
    ranked = []
    for merit, support in scored:
        clarity, span = _build_quotation(annotated, support)
        ranked.append((-merit * clarity, span))
    return tuple(dict.fromkeys(span for _, span in sorted(ranked)))[:MAX_PASSAGES]


def _build_quotation(annotated: AnnotatedDocument, support: Support) -> tuple[float, Span]:
    """Return the clarity and span of the sentences of `support`, and a neighbour if it helps."""
    document = annotated.document
    first, last = (document.get_sentence(support.tokens[index]) for index in (0, -1))
    options = [range(first.start, last.stop)]
    paragraph = document.paragraphs[document.paragraph_indices[first.start]]
    if first == last and first.start > paragraph.start:
        options.append(range(document.get_sentence(first.start - 1).start, last.stop))
    if first == last and last.stop < paragraph.stop:
        options.append(range(first.start, document.get_sentence(last.stop).stop))
    quotations = [
        (_compute_clarity(annotated, support, tokens), span)
        for tokens, span in zip(options, map(document.get_span, options), strict=True)
        if span.end - span.start <= MAX_PASSAGE_LENGTH
    ]
    if quotations:
        return max(quotations, key=lambda quotation: quotation[0])
    clarity = FRAGMENT_CLARITY * _compute_clarity(annotated, support, support.tokens)
    return clarity, document.get_span(support.tokens)


def _compute_clarity(annotated: AnnotatedDocument, support: Support, tokens: range) -> float:
    """Return how well a reader identifies the pair of `support` from `tokens`, from 0 to 1."""
    mentions = filter(None, map(annotated.mentions_by_token.get, tokens))
    named = {mention.character for mention in mentions if mention.kind == "name"}
    speaker, _ = get_speaker_and_addressee(annotated, support.trigger)
    clarity = HALF_CLARITY_LENGTH / (HALF_CLARITY_LENGTH + len(tokens))
    for character_id in support.triple.pair - named:
        is_first_person = character_id == speaker or (
            speaker is None and annotated.characters_by_id[character_id].narrator
        )
        clarity *= SPEAKER_CLARITY if is_first_person else UNNAMED_CLARITY
    return clarity
