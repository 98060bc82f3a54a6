"""Fit the models of the alias resolver to the annotated books.

Each model learns from what the earlier ones predict for books that they were not fitted to, so it
meets the errors that it will meet on a new book.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import compress, starmap
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from novel2graph.components.aliases.clustering import MergeRound, merge_clusters
from novel2graph.components.aliases.clusters import Clusters
from novel2graph.components.aliases.disambiguation import compute_rivalry_features, find_rivalries
from novel2graph.components.aliases.pair_features import compute_pair_features
from novel2graph.components.aliases.participants import (
    WordPriors,
    compute_participant_features,
    get_prior_key,
)
from novel2graph.components.aliases.resolver import (
    MEETINGS_NAME,
    MIN_MAIN_PROBABILITY,
    MODEL_NAMES,
    PRIORS_NAME,
    AliasResolver,
    ScoredForms,
    build_form_pairs,
    build_singletons,
    select_participants,
)
from novel2graph.languages.language import load_language
from novel2graph.languages.names import NameRules
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.features import FeatureArrays, stack_features
from novel2graph.ml.weights import Array, ModelCard, save_weights
from novel2graph.model import Book, LanguageCode
from novel2graph.pipeline import Pipeline
from novel2graph.training.alias_meetings import cross_validate_meetings, label_meetings
from novel2graph.training.annotations import (
    NON_CHARACTER,
    Annotation,
    assign_folds,
    compute_name_key,
    load_annotations,
    split_names,
)
from novel2graph.training.augmentation import generate_variants
from novel2graph.training.boosting import CrossValidation, Examples, cross_validate
from novel2graph.training.corpus import TrainingBook, map_books
from novel2graph.training.novels import load_training_pipeline
from novel2graph.training.synthetic_stories import generate_stories

FOLD_COUNT = 3
GENERATED_STORY_COUNT = 400
MIN_PRIOR_BOOKS = 4  # A rarer word could be one book's character, and is not remembered.
UNLISTED_WEIGHT = 0.3  # A form that the annotation omits is usually, not always, someone else's.
EASY_NEGATIVE_RATE = 0.15  # The share of pairs with nothing in common that are sampled.
# Constraints on the trees, which keep a few mislabelled pairs from teaching the opposite.
MONOTONIC = {
    **dict.fromkeys(("conflict_count", "conflict_share", "conflict_lift", "listed_count"), -1),
    **dict.fromkeys(("other_given", "given_mismatch", "title_clash", "other_generation"), -1),
    **dict.fromkeys(("named_count", "described_count", "wedding_link_count", "is_nickname"), 1),
    **dict.fromkeys(("conflict_rate", "alternation_lift", "conflict_to_own"), -1),
    **dict.fromkeys(("answers_to_conflicts", "answer_share", "husband_share", "has_pet_stem"), 1),
    **dict.fromkeys(("smaller_answers_to_best", "larger_answers_to_best", "naming_count"), 1),
    **dict.fromkeys(("same_parts", "fits_inside", "min_bridge_share", "gender_agreement"), 1),
    **{f"meeting_{name}": 1 for name in ("mean", "z_score", "high_count", "high_lead")},
    **{f"meeting_{name}": 1 for name in ("maximum", "minimum", "soft_balance")},
    **{f"{kind}_form_score": 1 for kind in ("min", "max", "mean", "head")},
}
_PAIR_OPTIONS: dict[str, Any] = {"tree_count": 200, "depth": 6, "monotonic": MONOTONIC}
PURPOSES = (
    "Says whether a surface form names a participant, not a place, a thing or an allusion.",
    "Says whether two surface forms name one person.",
    "Says whether two alias clusters are one person.",
    "Says whether a second character also bears a surface form.",
)


@dataclass(frozen=True, eq=False)
class Sample:
    """A book or a variant of one, with a cluster for each of its surface forms."""

    annotation: Annotation
    language: LanguageCode
    token_count: int
    singletons: Clusters
    is_variant: bool

    @property
    def rules(self) -> NameRules:
        return load_language(self.language).names


@dataclass(frozen=True, eq=False)
class FittedAliasModels:
    """`states` has the clusters of each sample, from the models that did not see its book."""

    models: Sequence[CrossValidation]
    priors: WordPriors
    scored_forms: Sequence[ScoredForms]
    states: Sequence[MergeRound]
    meeting_models: Sequence[FeatureClassifier | None]  # Without each fold, and then with all.
    meeting_card: ModelCard | None


def train_resolver(corpus: Path, output_directory: Path) -> dict[str, AliasResolver]:
    """Write the English models to `output_directory`, and return a held-out resolver per book."""
    annotations = load_annotations("novels", "stories")
    fitted = fit_models(list(collect_samples(annotations, corpus, output_directory)))
    save_models(fitted, len(annotations), output_directory)
    participants, forms, clusters, bearers = (each.models for each in fitted.models)
    return {
        annotation.book: AliasResolver(
            participants[n],
            forms[n],
            clusters[n],
            bearers[n],
            fitted.meeting_models[n],
            fitted.priors,
            MIN_MAIN_PROBABILITY,
        )
        for annotation, n in zip(annotations, assign_folds(annotations, FOLD_COUNT), strict=True)
    }


def collect_samples(
    annotations: Sequence[Annotation], corpus: Path, directory: Path
) -> Iterator[Sample]:
    """Yield the book of each of `annotations`, its variants, and the generated stories.

    Their names are found with the classifiers in `directory`.
    """
    for samples in map_books(_read_samples, annotations, corpus, directory):
        yield from samples
    build_sample = partial(_build_sample, load_training_pipeline(directory))
    yield from starmap(build_sample, generate_stories(GENERATED_STORY_COUNT))


def _read_samples(source: TrainingBook) -> list[Sample]:
    build_sample = partial(_build_sample, source.pipeline)
    variants = generate_variants(source.book, source.annotation)
    return [build_sample(source.book, source.annotation, False), *starmap(build_sample, variants)]


def _build_sample(
    pipeline: Pipeline, book: Book, annotation: Annotation, is_variant: bool = True
) -> Sample:
    entities = pipeline.recognize_entities(book)
    token_count = len(entities.document.words)
    return Sample(annotation, book.language, token_count, build_singletons(entities), is_variant)


def fit_models(samples: Sequence[Sample], **pair_options: Any) -> FittedAliasModels:
    """Return the models of `samples`. `pair_options` go to `fit_trees` for the two pair models."""
    folds = assign_folds([sample.annotation for sample in samples], FOLD_COUNT)
    priors, participants, singletons = _fit_participants(samples, folds)
    meetings, meeting_card = _fit_meetings(samples, folds)
    forms, scored = _fit_forms(samples, folds, singletons, meetings, _PAIR_OPTIONS | pair_options)
    examples = _collect_cluster_examples(samples, scored)
    clusters = cross_validate(examples, folds, **_PAIR_OPTIONS | {"depth": 5} | pair_options)
    policies = [partial(clusters.predict, fold) for fold in range(FOLD_COUNT)]
    states = [
        list(merge_clusters(*scores, policies[fold]))[-1]._replace(features={})
        for scores, fold in zip(scored, folds, strict=True)
    ]
    examples = list(map(_label_bearers, samples, scored, states, strict=True))
    bearers = cross_validate(examples, folds, tree_count=100, depth=4)
    models = [participants, forms, clusters, bearers]
    return FittedAliasModels(models, priors, scored, states, meetings, meeting_card)


def _fit_meetings(
    samples: Sequence[Sample], folds: Sequence[int]
) -> tuple[Sequence[FeatureClassifier | None], ModelCard | None]:
    """Return the meeting models of the whole books in `samples`, if their language has any."""
    if not (context_words := samples[0].rules.context_words):
        return [None] * (FOLD_COUNT + 1), None
    is_whole = [not sample.is_variant for sample in samples]
    examples = [label_meetings(s.annotation, s.singletons) for s in compress(samples, is_whole)]
    return cross_validate_meetings(examples, list(compress(folds, is_whole)), context_words)


def _fit_participants(
    samples: Sequence[Sample], folds: Sequence[int]
) -> tuple[WordPriors, CrossValidation, list[Clusters]]:
    """Return the priors, the models, and the forms kept by held-out models in each of `samples`."""
    priors, held_out_priors = _estimate_priors(samples)
    features = [
        compute_participant_features(s.singletons, held_out_priors(s.annotation.group), s.rules)
        for s in samples
    ]
    examples = list(map(_label_participants, samples, features, strict=True))
    models = cross_validate(examples, folds, tree_count=150, depth=5)
    return (
        priors,
        models,
        [
            select_participants(
                sample.singletons, models.predict(fold, own_features), sample.language
            )
            for sample, fold, own_features in zip(samples, folds, features, strict=True)
        ],
    )


def _fit_forms(
    samples: Sequence[Sample],
    folds: Sequence[int],
    singletons: Sequence[Clusters],
    meeting_models: Sequence[FeatureClassifier | None],
    options: dict[str, Any],
) -> tuple[CrossValidation, list[ScoredForms]]:
    """Return the models of form pairs, and the held-out scores of each sample's `singletons`."""
    examples, candidates = [], []
    for sample, fold, clusters in zip(samples, folds, singletons, strict=True):
        form_pairs = build_form_pairs(clusters, sample.rules, meeting_models[fold])
        features = compute_pair_features(clusters, form_pairs.pairs, form_pairs)
        examples.append(_label_pairs(sample, clusters, form_pairs.pairs, features, True))
        candidates.append((clusters, form_pairs, stack_features(features, list(features)).T))
    models = cross_validate(examples, folds, **options)
    return models, [
        ScoredForms(clusters, form_pairs, models.models[fold].predict_rows(rows))
        for (clusters, form_pairs, rows), fold in zip(candidates, folds, strict=True)
    ]


def _collect_cluster_examples(
    samples: Sequence[Sample], scored: Sequence[ScoredForms]
) -> list[Examples]:
    """Return the examples of the states reached in merging `samples` by the form scores alone."""
    rounds = (merge_clusters(*scores, itemgetter("mean_form_score")) for scores in scored)
    return [
        Examples.concatenate(list(_label_rounds(*pair)))
        for pair in zip(samples, rounds, strict=True)
    ]


def save_models(
    fitted: FittedAliasModels,
    book_count: int,
    output_directory: Path,
    language: LanguageCode = "en",
) -> None:
    data = (
        f"{book_count} books with model-labelled casts in `training_data/annotations/`, their "
        "openings, openings with other names, and generated stories."
    )
    for name, purpose, model in zip(MODEL_NAMES, PURPOSES, fitted.models, strict=True):
        card = ModelCard(purpose, "Gradient-boosted trees.", data, model.compute_scores())
        model.fit_all().save(output_directory / f"{name}-{language}.npz", card)
    if (meetings := fitted.meeting_models[-1]) and fitted.meeting_card:
        meetings.save(output_directory / f"{MEETINGS_NAME}-{language}.npz", fitted.meeting_card)
    card = ModelCard(
        "Says how often a word, where it is a name, is that of someone who speaks or is addressed.",
        f"The share of books, for the words that are names in {MIN_PRIOR_BOOKS} or more.",
        data,
        {"Words": f"{len(fitted.priors):,}"},
    )
    arrays = {"priors": np.array(list(fitted.priors.values()), np.float32)}
    save_weights(
        output_directory / f"{PRIORS_NAME}-{language}.npz",
        {"words": list(fitted.priors)},
        arrays,
        card,
    )


def _estimate_priors(samples: Sequence[Sample]) -> tuple[WordPriors, Callable[[str], WordPriors]]:
    """Return the priors from all `samples`, and a function that returns them without one group."""
    speaks: defaultdict[str, dict[str, bool]] = defaultdict(dict)
    for sample in samples:
        if not sample.is_variant:
            counts = sample.singletons.usage.get_counts("tag", "speaks", "answered_by_name")
            for form, count in zip(sample.singletons.forms, counts.tolist(), strict=True):
                by_group, group = speaks[get_prior_key(form)], sample.annotation.group
                by_group[group] = by_group.get(group, False) or count >= 2
    common = {word: groups for word, groups in speaks.items() if len(groups) >= MIN_PRIOR_BOOKS}

    def compute_priors(without: str) -> WordPriors:
        rows = {
            word: (len(groups) - (without in groups), sum(groups.values()) - groups.get(without, 0))
            for word, groups in common.items()
        }
        return {w: (np.log(n), k / n) for w, (n, k) in rows.items() if n >= MIN_PRIOR_BOOKS}

    return compute_priors(""), lru_cache(maxsize=1)(compute_priors)


def _label_participants(sample: Sample, features: FeatureArrays) -> Examples:
    annotation, forms = sample.annotation, sample.singletons.forms
    minor = set(map(compute_name_key, split_names(annotation.table.get("minor_characters", ""))))
    targets, weights = np.zeros((2, len(forms)))
    for n, form in enumerate(forms):
        owners = annotation.get_owners(form.text)
        is_minor = compute_name_key(form.text) in minor
        targets[n] = is_minor or bool(owners - {NON_CHARACTER})
        # Annotations list every frequent name of a person, but not every place.
        is_unlisted_thing = not form.person_share and not sample.is_variant
        weights[n] = 1 if owners or is_minor else UNLISTED_WEIGHT * is_unlisted_thing
    weights *= _compute_importance(sample.singletons.usage.get_counts("mentions"))
    return Examples.from_features(features, targets, weights)


def compare_people(
    annotation: Annotation, people: Sequence[frozenset[str]], pairs: Array
) -> tuple[Array, Array]:
    """Return the probability that each of `pairs` is one person, and the weight of that label.

    `people` holds, for each index in `pairs`, the annotated people whom it may be.
    """
    alter_egos = {
        frozenset((row.split()[0], other))
        for section in ("relations", "arguable")
        for row in annotation.table.get(section, {}).get("alter-ego", [])
        for other in row.split()[1:]
    }
    ids = sorted(frozenset[str]().union(*people))
    is_person = np.array([[id_ in own for id_ in ids] for own in people], np.float32)
    is_person = is_person.reshape(len(people), len(ids))
    links = np.array([[frozenset((a, b)) in alter_egos for b in ids] for a in ids], np.float32)
    shared = ((is_person * [id_ != NON_CHARACTER for id_ in ids]) @ is_person.T)[*pairs.T]
    disguises = (is_person @ links.reshape(len(ids), len(ids)) @ is_person.T)[*pairs.T]
    counts = is_person.sum(axis=1)[pairs]
    weights = np.where(counts.all(axis=1), 1, UNLISTED_WEIGHT * counts.any(axis=1))
    return shared / counts.prod(axis=1).clip(min=1), weights * ((disguises == 0) | (shared > 0))


def _label_pairs(
    sample: Sample, clusters: Clusters, pairs: Array, features: FeatureArrays, is_soft: bool
) -> Examples:
    """Return the weighted rows. With `is_soft`, a shared name is each bearer's only in part."""
    people = [
        sample.annotation.match_person({form.text: len(form.spans) for form in forms})
        for forms in clusters.members
    ]
    targets, weights = compare_people(sample.annotation, people, pairs)
    targets = targets if is_soft else np.ceil(targets)
    weights *= _compute_importance(clusters.usage.get_counts("mentions")[pairs[:, 1]])
    is_easy = (targets == 0) & (features["shared_word_count"] + features["answers_count"] == 0)
    is_easy &= features.get("max_form_score", 0) + features["is_nickname"] < 0.05
    is_sampled = np.random.default_rng(len(pairs)).random(len(pairs)) < EASY_NEGATIVE_RATE
    weights *= np.where(is_easy, is_sampled / EASY_NEGATIVE_RATE, 1)
    return Examples.from_features(features, targets, weights)


def _label_rounds(sample: Sample, rounds: Iterable[MergeRound]) -> Iterator[Examples]:
    """Yield the examples of each of `rounds`, excluding the cluster pairs of earlier rounds."""
    seen: set[frozenset[tuple[int, ...]]] = set()
    for clusters, pairs, features, _ in rounds:
        members = list(map(tuple, clusters.member_indices))
        keys = [frozenset((members[a], members[b])) for a, b in pairs.tolist()]
        is_new = np.array([key not in seen for key in keys], bool)
        seen.update(keys)
        new_features = {name: values[is_new] for name, values in features.items()}
        yield _label_pairs(sample, clusters, pairs[is_new], new_features, False)


def _label_bearers(sample: Sample, scores: ScoredForms, state: MergeRound) -> Examples:
    clusters, annotation = state.clusters, sample.annotation
    rivalries = find_rivalries(clusters, scores.form_pairs, scores.probabilities)
    people = [
        annotation.match_person({form.text: len(form.spans) for form in forms})
        for forms in clusters.members
    ]
    targets, weights = np.zeros((2, len(rivalries)))
    for n, (form, rival, _) in enumerate(rivalries):
        owners = annotation.get_owners(clusters.forms[form].text)
        # Two clusters of one person are a missed merge, which sharing a form would not mend.
        targets[n] = bool(owners & people[rival] - people[clusters.labels[form]])
        weights[n] = bool(owners) * _compute_importance(np.array(len(clusters.forms[form].spans)))
    return Examples.from_features(
        compute_rivalry_features(clusters, rivalries, sample.token_count), targets, weights
    )


def _compute_importance(mention_counts: Array) -> Array:
    """Return the weight of each example from its `mention_counts`.

    An error about a frequent name is likelier to be seen.
    """
    return np.asarray(np.log(2 + mention_counts) / 2)
