"""Circumstantial candidates and features: all that does not come from a support."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from heapq import nlargest
from math import sqrt

import numpy as np

from novel2graph.components.relations.address import AddressFeatures
from novel2graph.components.relations.courtship import CourtshipFeatures
from novel2graph.components.relations.married_names import MarriedNameFeatures
from novel2graph.components.relations.phrases import KinshipPhrase
from novel2graph.components.relations.proximity import ProximityFeatures
from novel2graph.components.relations.records import (
    CLOSE_KINDS,
    COUPLE_KINDS,
    Triple,
    build_arrays,
)
from novel2graph.components.relations.surnames import SurnameFeatures
from novel2graph.document import AnnotatedDocument, Document
from novel2graph.languages.language import load_language
from novel2graph.ml.features import get_template
from novel2graph.ml.weights import Array
from novel2graph.model import DIRECTED_KINDS, Character

MAX_CANDIDATES = 3  # Referents for each kinship role.
MIN_REFERENT_SCORE = 0.5
COOCCURRENCE_SMOOTHING = 30
MIN_NOVEL_LENGTH = 20_000  # Tokens.
ENDING_FRACTION = 0.08
MAX_SHORT_BOOK_LENGTH = 25_000  # Characters.
BOOK_FEATURES = ("token_count", "has_ending", "is_short_book", "is_short_text")


class PairFeatureExtractor:
    """Computes the circumstantial features of `annotated`. `main_ids` are its main characters."""

    def __init__(
        self,
        annotated: AnnotatedDocument,
        phrases: Sequence[KinshipPhrase],
        main_ids: Collection[str],
    ) -> None:
        language = annotated.document.book.language
        self._rules = load_language(language).kin
        self._annotated = annotated
        self.ending_start = find_ending(annotated.document)
        self.surnames = SurnameFeatures(annotated.characters, language)
        self._proximity = ProximityFeatures(annotated, phrases)
        self._courtship = CourtshipFeatures(annotated, phrases, main_ids, self.ending_start)
        self._married_names = MarriedNameFeatures(annotated, self.surnames)
        self._address = AddressFeatures(annotated, phrases, self.surnames, self._rules)

    def generate_candidates(self) -> Iterator[Triple]:
        """Yield the triples that surnames, nearby terms, coordination and courtship suggest."""
        for one, other in self.surnames.generate_pairs():
            for kind in CLOSE_KINDS:
                yield Triple.from_parts(one, kind, other)
                yield Triple.from_parts(other, kind, one)
        for (owner, kind, is_source, _), scores in self._proximity.referent_scores.items():
            for relative in nlargest(MAX_CANDIDATES, scores, scores.__getitem__):
                if scores[relative] >= MIN_REFERENT_SCORE:
                    source, target = (relative, owner) if is_source else (owner, relative)
                    yield Triple.from_parts(source, kind, target)
        for character_id, others in self._address.coordinations.items():
            for other, count in others.most_common(MAX_CANDIDATES):
                if count > 1:
                    yield Triple.from_parts(character_id, "sibling", other)
                    yield Triple.from_parts(character_id, "spouse", other)
        for one, other in self._courtship.generate_pairs():
            yield from (Triple.from_parts(one, kind, other) for kind in COUPLE_KINDS)

    def compute_features(self, triples: Sequence[Triple]) -> dict[str, Array]:
        """Return the features of `triples`, without those that the language ignores."""
        characters = self._annotated.characters_by_id
        get_pair_features = cache(self._compute_pair_features)
        rows = [
            get_pair_features(*_order_by_gender(triple, characters))
            | self._proximity.compute_features(triple)
            for triple in triples
        ]
        get_directed_features = cache(self._compute_directed_features)
        directed = build_arrays(
            [get_directed_features(triple.source, triple.target) for triple in triples]
            + [get_directed_features(triple.target, triple.source) for triple in triples]
        )
        document = self._annotated.document
        book_values = (
            len(document.words),
            self.ending_start is not None,
            len(document.book.text) < MAX_SHORT_BOOK_LENGTH,
            len(document.words) < MIN_NOVEL_LENGTH,  # Also an excerpt.
        )
        features = {
            **{
                name: np.full(len(triples), value, np.float32)
                for name, value in zip(BOOK_FEATURES, book_values, strict=True)
            },
            **compute_basic_features(triples, characters),
            **build_arrays(rows),
            **_combine_directions(triples, directed),
            **self._courtship.compute_features(triples),
        }
        ignored = self._rules.ignored_features
        return {name: x for name, x in features.items() if get_template(name) not in ignored}

    def _compute_pair_features(self, one: str, other: str) -> dict[str, float]:
        coordinations = self._address.coordinations
        max_total = max(coordinations[one].total(), coordinations[other].total())
        return {
            "cooccurrence_count": self._proximity.cooccurrences[one][other],
            "coordination_count": coordinations[one][other],
            "coordination_ratio": coordinations[one][other] / (max_total + 2),
            **dict(self.surnames.compute_features(one, other)),
            **dict(self._married_names.compute_features(one, other)),
        }

    def _compute_directed_features(self, character_id: str, other: str) -> dict[str, float]:
        """Return the features of `character_id` towards `other`, and proxies for age."""
        proximity = self._proximity
        total = proximity.cooccurrence_totals[character_id] + COOCCURRENCE_SMOOTHING
        return {
            "cooccurrence_share": 2 * sqrt(proximity.cooccurrences[character_id][other] / total),
            "parent_term_rate": proximity.get_term_rate(character_id, "parent", True),
            "child_term_rate": proximity.get_term_rate(character_id, "parent", False),
            **self._address.compute_features(character_id, other),
        }


def find_ending(document: Document) -> int | None:
    """Return the first token of the ending of `document`, or None if short or cut by `up_to`."""
    token_count = len(document.words)
    has_ending = document.book.up_to is None and token_count >= MIN_NOVEL_LENGTH
    return int(token_count * (1 - ENDING_FRACTION)) if has_ending else None


def compute_basic_features(
    triples: Sequence[Triple], characters: Mapping[str, Character]
) -> dict[str, Array]:
    """Return the features that need only the kind and the two characters of each of `triples`."""
    sources = [characters[triple.source] for triple in triples]
    targets = [characters[triple.target] for triple in triples]
    rows = [
        {
            f"kind={kind}": 1,
            "is_close_kind": kind in CLOSE_KINDS,
            "is_directed_kind": kind in DIRECTED_KINDS,
            "has_opposite_genders": {source.gender, target.gender} == {"female", "male"},
            "has_unknown_gender": "unknown" in (source.gender, target.gender),
            "is_source_female": kind in DIRECTED_KINDS and source.gender == "female",
            "has_narrator": source.narrator or target.narrator,
        }
        for (_, kind, _), source, target in zip(triples, sources, targets, strict=True)
    ]
    counts = np.array([character.mentions for character in sources + targets], np.float32)
    return build_arrays(rows) | _combine_directions(triples, {"mention_count": counts})


def _order_by_gender(triple: Triple, characters: Mapping[str, Character]) -> tuple[str, str]:
    """Return the arguments of `triple`, with the woman first if its kind is symmetric."""
    source, kind, target = triple
    is_ordered = kind in DIRECTED_KINDS or characters[source].gender == "female"
    return (source, target) if is_ordered else (target, source)


def _combine_directions(
    triples: Sequence[Triple], features: Mapping[str, Array]
) -> dict[str, Array]:
    """Split `features`, whose rows are the sources and then the targets of `triples`.

    For a symmetric kind, the first value is the maximum and the second the minimum.
    """
    is_directed = np.array([triple.kind in DIRECTED_KINDS for triple in triples], bool)
    combined = {}
    for name, values in features.items():
        source, target = values.reshape(2, -1)
        is_ordered = is_directed | (source >= target)
        combined[f"first_{name}"] = np.where(is_ordered, source, target)
        combined[f"second_{name}"] = np.where(is_ordered, target, source)
    return combined
