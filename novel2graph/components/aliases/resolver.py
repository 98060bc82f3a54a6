"""The default alias resolver, whose every decision is a fitted, calibrated model's."""

from collections import Counter, deque
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from novel2graph.components.aliases.clustering import (
    MergeRound,
    merge_clusters,
)
from novel2graph.components.aliases.clusters import Clusters
from novel2graph.components.aliases.disambiguation import (
    assign_mentions,
    compute_rivalry_features,
    find_rivalries,
)
from novel2graph.components.aliases.entities import build_entities, select_display_name
from novel2graph.components.aliases.meetings import score_meetings
from novel2graph.components.aliases.name_features import (
    compare_bridges,
    compare_names,
    find_bridges,
    find_candidate_pairs,
)
from novel2graph.components.aliases.pair_features import (
    SPELLING_FEATURES,
    FormPairs,
    compute_pair_features,
)
from novel2graph.components.aliases.participants import WordPriors, compute_participant_features
from novel2graph.components.aliases.surface_forms import SurfaceForm, collect_forms
from novel2graph.components.aliases.usage import (
    Usage,
    sum_rows_by_pair,
)
from novel2graph.components.component import Component
from novel2graph.document import RecognizedEntities, ResolvedEntities
from novel2graph.languages.language import load_language
from novel2graph.languages.names import NameRules
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.trees import TreeEnsemble
from novel2graph.ml.weights import Array, find_weights, load_weights
from novel2graph.model import LanguageCode

# Above a half, as a place on the page is worse than a missing minor character.
MIN_PARTICIPANT_PROBABILITIES = {"en": 0.7, "zh": 0.6}
MIN_OWN_PROBABILITY = 0.75
# A wrong merge of a rare form is harmless unless it becomes the shown name.
MAX_RARE_FORM_SHARE, MIN_RARE_OWN_PROBABILITY = 0.1, 0.85
MIN_MAIN_PROBABILITY = 0.75  # A less sure merge of two main characters waits for the second pass.
SECOND_PASS_LANGUAGES = ("en",)
MODEL_NAMES = ("participants", "alias-forms", "alias-clusters", "alias-bearers")
PRIORS_NAME, MEETINGS_NAME = "participant-priors", "alias-meetings"


class ScoredForms(NamedTuple):
    """The forms that name participants, and the probability that each pair names one person."""

    singletons: Clusters
    form_pairs: FormPairs
    probabilities: Array


@dataclass(frozen=True)
class AliasResolver(Component[RecognizedEntities, Clusters, ScoredForms, ResolvedEntities]):
    """Keeps the forms that name participants, clusters them, and assigns each mention."""

    participant_model: TreeEnsemble
    form_model: TreeEnsemble
    cluster_model: TreeEnsemble
    bearer_model: TreeEnsemble
    meeting_model: FeatureClassifier | None
    priors: WordPriors = field(repr=False)
    min_main_probability: float = 0  # See `merge_clusters`.

    @classmethod
    def load(cls, language: LanguageCode, directory: Path | None = None) -> Self:
        participants, forms, clusters, bearers = (
            TreeEnsemble.load(find_weights(f"{name}-{language}", directory)) for name in MODEL_NAMES
        )
        header, arrays = load_weights(find_weights(f"{PRIORS_NAME}-{language}", directory))
        priors = dict(zip(header["words"], arrays["priors"].tolist(), strict=True))
        min_main_probability = MIN_MAIN_PROBABILITY if language in SECOND_PASS_LANGUAGES else 0
        meetings = None
        if load_language(language).names.context_words:
            meetings = FeatureClassifier.load(
                find_weights(f"{MEETINGS_NAME}-{language}", directory)
            )
        return cls(participants, forms, clusters, bearers, meetings, priors, min_main_probability)

    def generate_candidates(self, document: RecognizedEntities) -> Clusters:
        return build_singletons(document)

    def score_candidates(self, document: RecognizedEntities, candidates: Clusters) -> ScoredForms:
        language = document.document.book.language
        rules = load_language(language).names
        features = compute_participant_features(candidates, self.priors, rules)
        singletons = select_participants(
            candidates, self.participant_model.predict_probability(features), language
        )
        form_pairs = build_form_pairs(singletons, rules, self.meeting_model)
        features = compute_pair_features(singletons, form_pairs.pairs, form_pairs)
        return ScoredForms(singletons, form_pairs, self.form_model.predict_probability(features))

    def decode(
        self, document: RecognizedEntities, candidates: Clusters, scores: ScoredForms
    ) -> ResolvedEntities:
        predict = self.cluster_model.predict_probability
        (state,) = deque(merge_clusters(*scores, predict, self.min_main_probability), maxlen=1)
        return self.assign_characters(document, scores, state)

    def assign_characters(
        self, entities: RecognizedEntities, scores: ScoredForms, state: MergeRound
    ) -> ResolvedEntities:
        """Return `entities` with a character for each cluster of `state`."""
        clusters, token_count = state.clusters, len(entities.document.words)
        rivalries = find_rivalries(clusters, scores.form_pairs, scores.probabilities)
        probabilities = self.bearer_model.predict_probability(
            compute_rivalry_features(clusters, rivalries, token_count)
        )
        rules = load_language(entities.document.book.language).names
        bearer_counts = Counter(surname for surnames in clusters.surnames for surname in surnames)
        shared = {surname for surname, count in bearer_counts.items() if count > 1}
        return build_entities(
            entities,
            clusters,
            [
                select_display_name(forms, shared, rules)
                for forms in list_own_forms(clusters, scores)
            ],
            assign_mentions(clusters, rivalries, probabilities, token_count),
            zip(state.pairs.tolist(), state.probabilities.tolist(), strict=True),
        )


def list_own_forms(clusters: Clusters, scores: ScoredForms) -> list[list[SurfaceForm]]:
    """Return the most frequent form of each of `clusters`, and those sure to name that person."""
    own_forms = [forms[:1] for forms in clusters.members]
    pairs, counts = scores.form_pairs.pairs, np.array([len(form.spans) for form in clusters.forms])
    is_rare = counts[pairs[:, 1]] < MAX_RARE_FORM_SHARE * counts[pairs[:, 0]]
    thresholds = np.where(is_rare, MIN_RARE_OWN_PROBABILITY, MIN_OWN_PROBABILITY)
    for one, other in pairs[scores.probabilities >= thresholds].tolist():
        label = clusters.labels[one]
        if clusters.labels[other] == label and clusters.member_indices[label][0] == one:
            own_forms[label].append(clusters.forms[other])
    return own_forms


def build_singletons(entities: RecognizedEntities) -> Clusters:
    """Return a cluster for each surface form of `entities`."""
    forms = collect_forms(entities)
    return Clusters(forms, Usage.measure(entities.document, forms), np.arange(len(forms)))


def select_participants(
    singletons: Clusters, probabilities: Array, language: LanguageCode
) -> Clusters:
    """Return the `singletons` whose `probabilities` of naming a participant are high enough."""
    is_kept = probabilities >= MIN_PARTICIPANT_PROBABILITIES[language]
    forms = list(compress(singletons.forms, is_kept))
    return Clusters(forms, singletons.form_usage.select(is_kept), np.arange(len(forms)))


def build_form_pairs(
    singletons: Clusters, rules: NameRules, meeting_model: FeatureClassifier | None
) -> FormPairs:
    """Return the candidate pairs of `singletons`, with their spelling and meeting features."""
    forms = singletons.forms
    bridges, sizes = find_bridges(forms, rules), [len(form.spans) for form in forms]
    pairs = find_candidate_pairs(forms, singletons.usage, bridges, rules)
    rows = [
        compare_names(forms[a].parts, forms[b].parts, rules)
        + compare_bridges(bridges[a], bridges[b], sizes)
        for a, b in pairs.tolist()
    ]
    spellings = np.array(rows, np.float32).reshape(-1, len(SPELLING_FEATURES))
    if meeting_model is None:
        return FormPairs(pairs, spellings, None, rules.has_fixed_names)
    meetings = singletons.form_usage.meetings
    totals = sum_rows_by_pair(
        pairs, meetings.pairs, score_meetings(meeting_model, meetings.columns)
    )
    return FormPairs(pairs, spellings, totals, rules.has_fixed_names)
