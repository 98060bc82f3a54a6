"""Supports: a row of local features for each sentence that may state a triple.

A row merges what the patterns and the passage model found in its sentence.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from novel2graph.components.passages.candidates import Passage
from novel2graph.components.relations.nearby import find_first_names, has_apposition, is_absent
from novel2graph.components.relations.phrases import (
    KinshipPhrase,
    get_quote_probabilities,
    get_speaker_and_addressee,
    matches_gender,
)
from novel2graph.components.relations.records import (
    COUPLE_KINDS,
    UNANNOTATED_KINDS,
    RelationMention,
    Triple,
)
from novel2graph.components.relations.statements import PassageStatement, get_pair
from novel2graph.document import NARRATION, AnnotatedDocument
from novel2graph.languages.kin import DIALOGUE_CONSTRUCTIONS, STATEMENT_CONSTRUCTIONS
from novel2graph.languages.language import load_language
from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.weights import Array
from novel2graph.model import FAMILY_KINDS, Kind

# The strength of a pattern match, by construction, and its weight if the passage model read it.
STATEMENT_STRENGTH, DIALOGUE_STRENGTH, NEARBY_STRENGTH, SCORED_MATCH_WEIGHT = 0.9, 0.55, 0.2, 0.65
INTRODUCTION_STRENGTH = 0.3
IMPLIED_WEIGHT = 0.7  # Of a relation that a passage implies, against one that it states.
COURTSHIP_WEIGHT = 0.6  # Of a proposal or of one side's love, as evidence of a couple.
MIN_STATED_STRENGTH = 0.3  # The passage model gives less to mere associations.
HEDGE_RADIUS = 18  # Tokens before a term.
MATCH_RADIUS = 24  # Tokens on each side of a term.
# Patterns that the passage model has no label for, or that a user defined.
_UNCHECKED_CONSTRUCTIONS = ("couple", "recurring", "taught")
_ASSERTION_FEATURES = frozenset({"statement", "courtship", "passage_reference"})
_Row = dict[str, float]


class Support(NamedTuple):
    """`tokens` may state `triple`, by the term at the token `trigger`."""

    triple: Triple
    tokens: range
    trigger: int


class SupportCollector:
    """Builds the supports of `annotated`, of which the passage model read `passages`."""

    def __init__(
        self,
        annotated: AnnotatedDocument,
        phrases: Iterable[KinshipPhrase],
        mentions: Sequence[RelationMention],
        passages: Iterable[Passage],
    ) -> None:
        self._annotated, self._document = annotated, annotated.document
        language = load_language(annotated.document.book.language)
        self._rules, self._titles = language.kin, language.names.titles
        self._phrases: dict[int, list[KinshipPhrase]] = defaultdict(list)
        for phrase in phrases:
            for token in phrase.tokens:
                self._phrases[token].append(phrase)
        self._read_sentences = {
            (get_pair(passage), self._document.sentence_indices[passage.trigger])
            for passage in passages
        }
        self._links: dict[int, set[tuple[frozenset[str], Kind]]] = defaultdict(set)
        for mention in mentions:
            if mention.is_link:
                self._links[mention.token].add(_get_link_key(mention.triple))
        for mention in mentions:
            if mention.construction == "shared" and mention.token in self._links:
                self._links[mention.token].add(_get_link_key(mention.triple))
        self._first_names = find_first_names(annotated)

    def collect_rows(
        self, mentions: Sequence[RelationMention], statements: Iterable[PassageStatement]
    ) -> dict[Support, _Row]:
        """Return a row for each triple and sentence in `mentions` and `statements`.

        The row has the maximum of each feature.
        """
        merged: dict[tuple[Triple, int], tuple[Support, _Row]] = {}
        for support, features in (
            *(self._convert_mention(m) for m in mentions if m.construction != "nearby"),
            *((Support(t, p.tokens, p.trigger), features) for t, p, features in statements),
            *(self._convert_mention(m) for m in mentions if m.construction == "nearby"),
        ):
            key = support.triple, self._document.sentence_indices[support.trigger]
            if key in merged:
                row = merged[key][1]
                row |= {name: max(x, row.get(name, x)) for name, x in features.items()}
            else:
                merged[key] = support, features | self._compute_context_features(support)
        for support, row in merged.values():
            # "Her mother smiled" and "Yes, Mother" presuppose the relation in any modality.
            if row.keys() & _ASSERTION_FEATURES:
                row |= self._compute_modality_features(support, row)
        return dict(merged.values())

    def _convert_mention(self, mention: RelationMention) -> tuple[Support, _Row]:
        triple, token = mention.triple, mention.token
        sentence = self._document.get_sentence(token)
        features = {mention.construction: mention.score, "reference": mention.probability}
        if triple.kind == "former-spouse":  # Decoding tells it from `spouse`.
            triple, features["former_term"] = triple._replace(kind="spouse"), mention.score
        if mention.construction in STATEMENT_CONSTRUCTIONS:
            features |= {"statement": mention.score, "unambiguous_count": mention.name_count}
        if mention.agent:
            side = "source" if mention.agent == triple.source else "target"
            features[f"{side}_courtship"] = mention.score
            features["is_mutual"] = self._document.lower[token] in self._rules.mutual_verbs
        if (referent := mention.referent_token) is None:
            start, stop = token - MATCH_RADIUS, token + MATCH_RADIUS
            tokens = range(max(sentence.start, start), min(sentence.stop, stop))
            return Support(triple, tokens, token), features
        indices = self._document.sentence_indices
        paragraphs, quotes = self._document.paragraph_indices, self._document.quote_indices
        name = self._annotated.mentions_by_token[referent]
        following = self._document.lower[name.tokens.stop : name.tokens.stop + 1]
        # It begins its sentence or a speech tag, and has no apposition or genitive.
        is_subject = (
            referent == self._document.get_sentence(referent).start
            or quotes[referent - 1] != quotes[referent] == NARRATION
        ) and "".join(following).isalpha()
        is_narrated = quotes[token] == quotes[referent] == NARRATION
        features |= {
            "introduction": mention.introduction,
            "narrated_introduction": mention.introduction * is_narrated,
            "subject_introduction": mention.introduction * is_narrated * is_subject,
            "referent_is_subject": is_subject,
            "referent_has_apposition": has_apposition(self._document, name),
            "referent_has_title": self._document.lower[referent] in self._titles,
            "referent_is_after": indices[referent] > indices[token],
            "referent_sentence": 2 + indices[referent] - indices[token],
            "referent_distance": abs(referent - token),
            "referent_offset": 1 + referent - self._document.get_sentence(referent).start,
            "referent_is_first_name": self._first_names[name.character] == referent,
            "referent_in_paragraph": paragraphs[referent] == paragraphs[token],
            "referent_in_quote": quotes[referent] != NARRATION,
        }
        tokens = range(min(token, referent), max(token, referent) + 1)
        return Support(triple, tokens, token), features

    def _compute_context_features(self, support: Support) -> _Row:
        annotated, document = self._annotated, self._document
        triple, token, pair = support.triple, support.trigger, support.triple.pair
        sentence = document.get_sentence(token)
        speaker, addressee = get_speaker_and_addressee(annotated, token)
        probabilities = get_quote_probabilities(annotated, token)
        source, target = (annotated.characters_by_id[end] for end in (triple.source, triple.target))
        first_names = (self._first_names.get(end, -MATCH_RADIUS) for end in pair)
        link_key = _get_link_key(triple)
        features: _Row = {
            f"kind={triple.kind}": 1,
            "passage_is_read": (pair, document.sentence_indices[token]) in self._read_sentences,
            "is_misattributed": link_key not in self._links.get(token, (link_key,)),
            "is_spoken": document.quote_indices[token] != NARRATION,
            "is_question": "?" in document.words[token : sentence.stop],
            "is_introduction": any(abs(first - token) < MATCH_RADIUS for first in first_names),
            "has_opposite_genders": {source.gender, target.gender} == {"female", "male"},
            "has_narrator": source.narrator or target.narrator,
            "speaker_in_pair": probabilities.speaker * (speaker in pair),
            "addressee_in_pair": probabilities.addressee * (addressee in pair),
            "term_offset": token - sentence.start,
            "sentence_length": len(sentence),
        }
        if phrases := self._phrases.get(token):
            phrase = max(phrases, key=lambda phrase: phrase.owner in pair)
            features.update(self._generate_term_features(triple, phrase, speaker, addressee))
        return features

    def _generate_term_features(
        self, triple: Triple, phrase: KinshipPhrase, speaker: str | None, addressee: str | None
    ) -> Iterator[tuple[str, float]]:
        term, owner = phrase.term, phrase.owner
        yield from ((f"term_flag={flag}", 1) for flag in term.flags)
        yield "term_has_kind", term.kind == triple.kind
        yield "term_is_source", term.is_source
        yield "term_has_gender", term.gender != "unknown"
        yield "term_is_absent", is_absent(self._document, phrase, self._rules)
        yield "term_is_vocative", phrase.is_address
        mention = self._annotated.mentions_by_token.get(phrase.tokens.start)
        if mention and mention.kind == "name":
            yield "term_in_name", 1 + (mention.tokens == phrase.tokens)
        if owner is None:
            return
        yield "owner_in_pair", 1 if owner in triple.pair else -1
        yield "owner_is_speaker", owner == speaker
        yield "owner_is_addressee", owner == addressee
        if phrase.possessor:
            yield "possessor_probability", phrase.possessor.probability
            start = phrase.possessor.tokens.start
            yield "term_is_subject", start == self._document.get_sentence(start).start
            yield "possessor_is_name", phrase.possessor.kind == "name"
        if owner in triple.pair:
            relative = triple.target if owner == triple.source else triple.source
            is_match = matches_gender(self._annotated.characters_by_id[relative], term.gender)
            yield "term_fits_triple", is_match and Triple.from_term(relative, term, owner) == triple

    def _compute_modality_features(self, support: Support, row: _Row) -> _Row:
        """Return whether the words up to the trigger of `support` hedge it, or deny it."""
        token, rules = support.trigger, self._rules
        text = rules.separator.join(self._document.lower[max(0, token - HEDGE_RADIUS) : token + 1])
        is_family = support.triple.kind in FAMILY_KINDS
        return {
            "is_hedged": bool(is_family and rules.hedge and rules.hedge.search(text)),
            "is_denied": bool(
                rules.denial and not row["is_question"] and rules.denial.search(text)
            ),
        }


def _get_link_key(triple: Triple) -> tuple[frozenset[str], Kind]:
    """Return the pair and kind of `triple`, with one kind for every couple."""
    return triple.pair, "spouse" if triple.kind in (*COUPLE_KINDS, "former-spouse") else triple.kind


class SupportStrengths(NamedTuple):
    """For each support, how plainly its sentence states its triple, and a divorce, from 0 to 1."""

    relation: Array
    divorce: Array


def compute_strengths(supports: Sequence[Support], features: FeatureArrays) -> SupportStrengths:
    """Return the strengths of `supports`. A pattern match that the passage model read defers to it.

    Unlike the fitted support model, this ignores whether the triple is true elsewhere in the book.
    """
    columns = defaultdict(lambda: np.zeros(len(supports), np.float32), features)
    asserted = columns["passage_fact"] + IMPLIED_WEIGHT * columns["passage_implied"]
    courtship = np.maximum(
        columns["passage_admirer"] * asserted,
        columns["passage_marriage"] * columns["passage_wished"],
    )
    stated = (columns["passage_relation"] + columns["passage_former"]) * asserted
    is_checked = np.array([s.triple.kind not in UNANNOTATED_KINDS for s in supports], bool)
    weight = np.where(is_checked & (columns["passage_is_read"] > 0), SCORED_MATCH_WEIGHT, 1)
    relation = np.maximum.reduce(
        [
            stated * (stated >= MIN_STATED_STRENGTH),
            COURTSHIP_WEIGHT * courtship,
            COURTSHIP_WEIGHT * weight * columns["courtship"],
            weight * STATEMENT_STRENGTH * columns["statement"],
            *(weight * DIALOGUE_STRENGTH * columns[name] for name in DIALOGUE_CONSTRUCTIONS),
            *(STATEMENT_STRENGTH * columns[name] for name in _UNCHECKED_CONSTRUCTIONS),
            NEARBY_STRENGTH * columns["nearby"],
            INTRODUCTION_STRENGTH * columns["introduction"],
        ]
    )
    divorce = np.maximum(
        columns["passage_former"] * asserted, weight * STATEMENT_STRENGTH * columns["former_term"]
    )
    is_valid = columns["is_hedged"] + columns["is_denied"] + columns["is_misattributed"] == 0
    return SupportStrengths(relation * is_valid, divorce * is_valid)
