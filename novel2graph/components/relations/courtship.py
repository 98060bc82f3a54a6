"""Features from the co-occurrence of a woman and a man with love and marriage terms."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import numpy as np

from novel2graph.components.relations.phrases import KinshipPhrase
from novel2graph.components.relations.records import COUPLE_KINDS, Triple
from novel2graph.document import NARRATION, AnnotatedDocument
from novel2graph.languages.language import load_language
from novel2graph.ml.classifier import index_features
from novel2graph.ml.weights import Array

WINDOW_RADIUS = 60  # Tokens on each side of a term.
AFFECTION_RADIUS = 25


class CourtshipFeatures:
    """Counts terms for the pairs of `character_ids`. Final terms need an `ending_start`."""

    def __init__(
        self,
        annotated: AnnotatedDocument,
        phrases: Sequence[KinshipPhrase],
        character_ids: Collection[str],
        ending_start: int | None,
    ) -> None:
        document = annotated.document
        self._ids = list(character_ids)
        genders = [annotated.characters_by_id[each].gender for each in self._ids]
        self._gender_masks = np.array([[*genders, ""]]) == np.array([["female"], ["male"]])
        indices = defaultdict(lambda: len(self._ids), index_features(self._ids))
        self._starts = np.array([mention.tokens.start for mention in annotated.mentions], int)
        self._indices = np.array([indices[m.character] for m in annotated.mentions], int)
        kinds = {p.tokens.start: p.term.kind for p in phrases if p.term.kind in COUPLE_KINDS}
        marriages = [token for token, kind in kinds.items() if kind == "spouse"]
        affections = document.find_tokens(load_language(document.book.language).kin.affection_words)
        ending = range(ending_start or len(document.words), len(document.words))
        self._counts = {
            "couple": self._count_pairs(list(kinds), WINDOW_RADIUS),
            "lover": self._count_pairs([t for t in kinds if kinds[t] == "lover"], WINDOW_RADIUS),
            "narrated_marriage": self._count_pairs(
                [t for t in marriages if document.quote_indices[t] == NARRATION], WINDOW_RADIUS
            ),
            "affection": self._count_pairs(affections, AFFECTION_RADIUS),
            "final_marriage": self._count_pairs(
                [token for token in marriages if token in ending], WINDOW_RADIUS
            ),
            "final_scene": self._count_pairs(ending[:: 4 * WINDOW_RADIUS], WINDOW_RADIUS),
        }

    def generate_pairs(self) -> Iterator[tuple[str, str]]:
        """Yield each character with their highest-scoring partner under each measure."""
        for counts in self._counts.values():
            for index in np.flatnonzero(counts.max(axis=1) >= 1):
                yield self._ids[index], self._ids[counts[index].argmax()]

    def compute_features(self, triples: Sequence[Triple]) -> dict[str, Array]:
        """Return the term counts of `triples`, and their ratios to each argument's maximum."""
        indices = index_features(self._ids)
        ends = [(indices.get(t.source, -1), indices.get(t.target, -1)) for t in triples]
        sources, targets = np.array(ends, int).reshape(-1, 2).T
        features = {}
        for measure, counts in self._counts.items():
            own, maxima = counts[sources, targets], counts.max(axis=1) + 3
            ratios = own / maxima[sources], own / maxima[targets]
            features[f"{measure}_count"] = own
            features[f"min_{measure}_ratio"] = np.minimum(*ratios)
            features[f"max_{measure}_ratio"] = np.maximum(*ratios)
        return features

    def _count_pairs(self, tokens: Sequence[int], radius: int) -> Array:
        """Return a symmetric matrix in which the pairs near each of `tokens` share a count of 1.

        The last row and column are zero, and stand for every other character.
        """
        centres = np.array(tokens, int)
        first, last = self._starts.searchsorted([centres - radius, centres + radius])
        columns = np.repeat(np.arange(len(centres)), last - first)
        mentions = np.arange(len(columns)) + (last - np.cumsum(last - first))[columns]
        is_present = np.zeros((len(self._ids) + 1, len(centres)), np.float32)
        is_present[self._indices[mentions], columns] = 1
        is_near = is_present * self._gender_masks[:, :, None]
        women, men = is_near / is_near.sum(axis=1, keepdims=True).clip(1)
        counts: Array = women @ men.T
        return counts + counts.T
