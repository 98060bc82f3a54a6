"""The paper's alias resolver: DBSCAN over the Ratcliff-Obershelp distance of whole strings."""

from dataclasses import dataclass

import numpy as np

from novel2graph.components.aliases.clusters import Clusters
from novel2graph.components.aliases.entities import build_entities
from novel2graph.components.aliases.name_features import compute_similarity, list_block_pairs
from novel2graph.components.aliases.resolver import build_singletons, select_participants
from novel2graph.components.aliases.usage import find_distinct_pairs
from novel2graph.components.component import Component
from novel2graph.document import RecognizedEntities, ResolvedEntities
from novel2graph.ml.dbscan import run_dbscan
from novel2graph.ml.weights import Array

RADIUS = 0.25
Candidates = tuple[Clusters, Array]  # A cluster for each form, and the pairs with a common trigram.


@dataclass(frozen=True)
class PlainAliasResolver(Component[RecognizedEntities, Candidates, Array, ResolvedEntities]):
    """Makes one character of "Mr. Pell" and "Mrs. Pell", named by the longest alias."""

    def generate_candidates(self, document: RecognizedEntities) -> Candidates:
        singletons = build_singletons(document)
        person_shares = np.array([form.person_share for form in singletons.forms])
        singletons = select_participants(singletons, person_shares, document.document.book.language)
        pairs = list_block_pairs(
            {form.text[start : start + 3] for start in range(max(1, len(form.text) - 2))}
            for form in singletons.forms
        )
        return singletons, find_distinct_pairs(np.array(pairs, int).reshape(-1, 2))[0]

    def score_candidates(self, document: RecognizedEntities, candidates: Candidates) -> Array:
        singletons, pairs = candidates
        texts = [form.text for form in singletons.forms]
        return np.array([compute_similarity(texts[a], texts[b]) for a, b in pairs.tolist()])

    def decode(
        self, document: RecognizedEntities, candidates: Candidates, scores: Array
    ) -> ResolvedEntities:
        singletons, pairs = candidates
        clusters = singletons.relabel(run_dbscan(len(singletons.forms), pairs, 1 - scores, RADIUS))
        names = [max((form.text for form in forms), key=len) for forms in clusters.members]
        owners = (
            (span, cluster)
            for cluster, forms in enumerate(clusters.members)
            for form in forms
            for span in form.spans
        )
        return build_entities(document, clusters, names, owners)
