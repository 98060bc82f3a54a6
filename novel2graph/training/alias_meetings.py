"""Fit the model that scores a meeting of two names, to the annotated casts."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from novel2graph.components.aliases.clusters import Clusters
from novel2graph.components.aliases.meetings import list_feature_names
from novel2graph.components.aliases.usage import find_distinct_pairs
from novel2graph.ml.classifier import FeatureClassifier, index_features
from novel2graph.ml.weights import Array, ModelCard
from novel2graph.training.annotations import NON_CHARACTER, Annotation
from novel2graph.training.fitting import fit_matrix

MAX_FULL_COUNT = 30  # More meetings of one pair are sampled, so that no pair dominates.
NEGATIVE_RATE = 0.6
HIDDEN_SIZE, PENALTY, EPOCH_COUNT, BATCH_SIZE = 32, 0.05, 5, 1024
MeetingExamples = tuple[Array, Array]  # Feature columns, and whether each row is one person.


def label_meetings(annotation: Annotation, singletons: Clusters) -> MeetingExamples:
    """Return a seeded sample of the meetings of `singletons` that gender does not decide."""
    pairs, columns = singletons.form_usage.meetings
    owners = [annotation.get_owners(form.text) for form in singletons.forms]
    ids = {own: n for n, own in enumerate(owners) if len(own) == 1 and NON_CHARACTER not in own}
    people = np.array([ids.get(own, -1) for own in owners], int)[pairs]
    is_same = people[:, 0] == people[:, 1]
    _, rows = find_distinct_pairs(pairs)
    rates = np.sqrt(MAX_FULL_COUNT / np.bincount(rows)[rows]).clip(max=1)
    rates *= np.where(is_same, 1, NEGATIVE_RATE) * (people >= 0).all(axis=1)
    rates *= singletons.gender_signs[pairs].prod(axis=1) >= 0
    is_kept = np.random.default_rng(len(rates)).random(len(rates)) < rates
    return columns[is_kept], is_same[is_kept]


def fit_meeting_model(
    examples: Sequence[MeetingExamples], context_words: Sequence[str]
) -> FeatureClassifier:
    """Return a perceptron whose logit is a likelihood ratio: 0 for a meeting that says nothing."""
    from scipy.sparse import csr_matrix

    columns, targets = _concatenate_examples(examples)
    names = list_feature_names(context_words)
    pointers = np.arange(len(columns) + 1) * columns.shape[1]
    matrix = csr_matrix(
        (np.ones(columns.size, np.float32), columns.ravel(), pointers), (len(columns), len(names))
    )
    model = fit_matrix(
        matrix,
        index_features(names),
        np.where(targets, "same", "other"),
        hidden_size=HIDDEN_SIZE,
        penalty=PENALTY,
        epochs=EPOCH_COUNT,
        batch_size=BATCH_SIZE,
    )
    hidden, (weights, bias) = model.layers
    prior_logits = np.log([1, targets.sum() / (~targets).sum()], dtype=np.float32)
    return replace(model, layers=[hidden, (weights, bias - prior_logits)])


def cross_validate_meetings(
    examples: Sequence[MeetingExamples], folds: Sequence[int], context_words: Sequence[str]
) -> tuple[list[FeatureClassifier], ModelCard]:
    """Return a model without each of `folds`, then one fitted to all `examples`, and its card."""
    from sklearn.metrics import roc_auc_score

    masks = [np.array(folds) == fold for fold in range(max(folds) + 2)]
    models = [fit_meeting_model(list(compress(examples, ~mask)), context_words) for mask in masks]
    held_out = [_concatenate_examples(list(compress(examples, mask))) for mask in masks[:-1]]
    areas = [
        roc_auc_score(targets, model.compute_one_hot_logits(columns)[:, 1])
        for model, (columns, targets) in zip(models, held_out, strict=False)
    ]
    return models, ModelCard(
        "Says whether two names that are near each other are one person's, from their context.",
        "A small network over the common words around both, and their voices and distance.",
        "The books with model-labelled casts in `training_data/annotations/`.",
        {
            "Examples": f"{sum(len(targets) for _, targets in examples):,}",
            f"Area under the ROC curve, {len(areas)} folds of books": f"{np.mean(areas):.2f}",
        },
    )


def _concatenate_examples(examples: Sequence[MeetingExamples]) -> MeetingExamples:
    columns, targets = zip(*(each for each in examples if len(each[1])), strict=True)
    return np.concatenate(columns), np.concatenate(targets)
