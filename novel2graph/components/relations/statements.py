"""The choice of passages for the passage model, and the relations that it reads in them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, cast

from novel2graph.components.passages.candidates import Passage, PassageSelector, limit_passages
from novel2graph.components.passages.classifier import PassagePrediction
from novel2graph.components.relations.phrases import (
    KinshipPhrase,
    get_quote_probabilities,
    get_speaker_and_addressee,
    matches_gender,
)
from novel2graph.components.relations.records import COUPLE_KINDS, RelationMention, Triple
from novel2graph.document import AnnotatedDocument
from novel2graph.languages.kin import DIALOGUE_CONSTRUCTIONS
from novel2graph.model import Kind

MAX_PASSAGE_COUNT = 90  # For each book.
# With more phrases than this, only events and the terms that a pattern matched are read: under 5%
# of the other passages state a true relation.
MAX_UNFILTERED_PHRASES = 150
HALF_PRIORITY_RANK = 20  # The rank, by mentions, at which a character's passages count half.
# Multipliers of a passage's priority.
STATEMENT_BOOST, DIALOGUE_BOOST, ENDING_BOOST, MISMATCH_PENALTY = 4.0, 2.0, 2.5, 0.15
MAX_REJECTED_SCORE = 0.2  # At or below it the sentence classifier, which users retrain, vetoes.
MIN_LABEL_PROBABILITY = 0.1
# The kind that a label of the passage model supports, and the feature that holds its probability.
_LABEL_TARGETS: Mapping[str, Sequence[tuple[Kind, str]]] = {
    "admirer": [("lover", "passage_admirer")],
    "former-spouse": [("spouse", "passage_former")],
    "spouse": [("spouse", "passage_relation"), ("lover", "passage_marriage")],
}


class PassageStatement(NamedTuple):
    """`features` hold the passage model's probabilities that `passage` states `triple`."""

    triple: Triple
    passage: Passage
    features: dict[str, float]


def select_passages(
    annotated: AnnotatedDocument,
    ranks: Mapping[str, int],
    phrases: Sequence[KinshipPhrase],
    relation_mentions: Sequence[RelationMention],
    ending_start: int | None,
) -> list[Passage]:
    """Return the passages most likely to state a relation between two characters in `ranks`."""
    phrases_by_token = {token: phrase for phrase in phrases for token in phrase.tokens}
    mentions = {
        (m.token, m.triple.pair): m for m in relation_mentions if m.construction != "nearby"
    }

    linked_tokens = {m.token for m in mentions.values() if m.is_link}

    def compute_weight(passage: Passage) -> float:
        pair = get_pair(passage)
        phrase = phrases_by_token.get(passage.trigger)
        weight = HALF_PRIORITY_RANK / (HALF_PRIORITY_RANK + max(map(ranks.__getitem__, pair)))
        if phrase and phrase.term.kind in COUPLE_KINDS and ending_start is not None:
            weight *= ENDING_BOOST if passage.trigger >= ending_start else 1
        if mention := mentions.get((phrase.tokens.start if phrase else passage.trigger, pair)):
            is_dialogue = mention.construction in DIALOGUE_CONSTRUCTIONS
            boost = DIALOGUE_BOOST if is_dialogue else STATEMENT_BOOST
            return weight * boost * (mention.score > MAX_REJECTED_SCORE)
        if phrase and phrase.tokens.start in linked_tokens:
            return 0  # The term is about another pair.
        if phrase and phrase.owner:
            referents = [annotated.characters_by_id[other] for other in pair - {phrase.owner}]
            if len(referents) > 1 or not matches_gender(referents[0], phrase.term.gender):
                return weight * MISMATCH_PENALTY
        return weight

    def get_group(passage: Passage) -> tuple[frozenset[str], Kind | None]:
        phrase = phrases_by_token.get(passage.trigger)
        return get_pair(passage), phrase.term.kind if phrase else None

    triggers = None
    if len(phrases) > MAX_UNFILTERED_PHRASES:
        starts = {m.token for m in relation_mentions if m.construction != "nearby" or m.score == 1}
        triggers = starts | {
            token
            for token, phrase in phrases_by_token.items()
            if phrase.tokens.start in starts or "event" in phrase.term.flags
        }
    weighted = (
        passage._replace(priority=passage.priority * weight)
        for passage in PassageSelector(annotated, ranks).find_relation_passages(triggers)
        if (weight := compute_weight(passage))
    )
    return limit_passages(weighted, MAX_PASSAGE_COUNT, get_group)


def get_pair(passage: Passage) -> frozenset[str]:
    return frozenset(filter(None, (passage.a, passage.b)))


def parse_statements(
    annotated: AnnotatedDocument, predictions: Iterable[PassagePrediction]
) -> Iterator[PassageStatement]:
    """Yield a statement for each plausible relation label of each of `predictions`."""
    for passage, probabilities in predictions:
        one, other = passage.a, cast(str, passage.b)
        references = [_resolve_argument(annotated, passage, each) for each in (one, other)]
        shared = {
            "passage_reference": references[0][0] * references[1][0],
            "passage_name_count": sum(is_named for _, is_named in references),
            **{f"passage_{name}": value for name, value in probabilities["modality"].items()},
        }
        for directed_label, probability in probabilities["relation"].items():
            if probability >= MIN_LABEL_PROBABILITY and directed_label != "none":
                label, _, side = directed_label.partition(":")
                source, target = (other, one) if side == "b" else (one, other)
                default = [(cast(Kind, label), "passage_relation")]
                for kind, feature in _LABEL_TARGETS.get(label, default):
                    triple = Triple.from_parts(source, kind, target)
                    yield PassageStatement(triple, passage, shared | {feature: probability})


def _resolve_argument(
    annotated: AnnotatedDocument, passage: Passage, character_id: str
) -> tuple[float, bool]:
    """Return the probability of the reference to `character_id`, and whether `passage` names it."""
    covering = filter(None, map(annotated.mentions_by_token.get, passage.tokens))
    mentions = [mention for mention in covering if mention.character == character_id]
    if mentions:
        nearest = min(mentions, key=lambda mention: abs(mention.tokens.start - passage.trigger))
        return nearest.probability, any(mention.kind == "name" for mention in mentions)
    speaker, _ = get_speaker_and_addressee(annotated, passage.trigger)
    return get_quote_probabilities(annotated, passage.trigger)[character_id != speaker], False
