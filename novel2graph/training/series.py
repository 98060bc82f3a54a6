"""Fit the models that link the characters of a series, with cross-validation by series."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.weights import Array, ModelCard
from novel2graph.model import Summary
from novel2graph.series.features import Pair, compute_pair_features, find_candidate_pairs
from novel2graph.series.linker import LinkHints, SeriesLinker
from novel2graph.series.matching import MODEL_NAMES, LinkModel, add_context_features
from novel2graph.series.profiles import Profiles, build_profiles, merge_profiles
from novel2graph.series.remapping import remap_ids
from novel2graph.training.annotations import (
    NON_CHARACTER,
    Annotation,
    assign_folds,
    load_annotations,
)
from novel2graph.training.boosting import CrossValidation, Examples, cross_validate
from novel2graph.training.corpus import TrainingBook, map_books
from novel2graph.training.series_simulation import simulate_results, simulate_series
from novel2graph.training.series_volumes import AnnotatedNovel, Volume, count_annotated_names

FOLD_COUNT = 5
SIMULATIONS_PER_NOVEL, SIMULATIONS_PER_SERIES = 4, 3
EASY_NEGATIVE_RATE = 0.25  # The sampled share of negative pairs with no compatible name.
REAL_SERIES_WEIGHT = 2
# The simulation has over three times the real rate of namesakes, so those that no feature reveals
# are weighted down. Those that a relation or another feature reveals are weighted up.
HIDDEN_NAMESAKE_WEIGHT, RELATED_NAMESAKE_WEIGHT, REVEALED_NAMESAKE_WEIGHT = 0.2, 8, 3
MIN_RECURRING_NAME_COUNT = 8
MISMATCH_FEATURES = ("given_name_mismatch_count", "surname_mismatch_count", "generation_mismatch")
RELATION_FEATURES = ("was_partner_of_parent", "was_peer_of_parent")
# Constraints on the trees, which keep a few mislabelled pairs from teaching the opposite.
MONOTONIC = {
    **dict.fromkeys(("given_name_mismatch_count", "surname_mismatch_count"), -1),
    **dict.fromkeys(("generation_mismatch", "was_partner_of_parent", "was_peer_of_parent"), -1),
    **dict.fromkeys(("is_own_relative", "has_other_parent", "has_other_spouse"), -1),
    **dict.fromkeys(("new_rival_probability", "old_rival_probability"), -1),
    **dict.fromkeys(("new_rival_margin", "old_rival_margin", "first_pass_probability"), 1),
    **dict.fromkeys(("name_overlap", "new_is_compatible", "old_is_compatible"), 1),
    **dict.fromkeys(("distinctive_match_count", "full_name_match_count", "head_match_count"), 1),
    **dict.fromkeys(("given_name_agreement", "surname_agreement", "married_name_share"), 1),
    **dict.fromkeys(("gender_agreement", "companion_similarity", "same_role_count"), 1),
    "old_mention_share": 1,
}
PURPOSES = (
    "Says whether a character is one from an earlier volume, by names, gender and prominence.",
    "Says whether a character is one from an earlier volume, also by companions, kin and rivals.",
)


class BookGroup(NamedTuple):
    """A series or a single novel. Only a series has `results`, the pipeline's own output."""

    novels: Sequence[AnnotatedNovel]
    results: Sequence[Volume]
    fold: int


class LinkSample(NamedTuple):
    """The labelled candidate pairs of one volume and those before it."""

    pairs: Sequence[Pair]
    features: FeatureArrays
    targets: Array
    weights: Array
    is_fragment: Array  # The earlier character is the right person, but not their main character.
    is_simulated: bool = False


def train_linker(corpus: Path, output_directory: Path) -> None:
    """Write the link models, from the books in `corpus` and the classifiers written so far."""
    annotations = load_annotations("novels")
    volumes = [each for each in annotations if each.group != each.book]
    results = map_books(TrainingBook.summarise_book, volumes, corpus, output_directory)
    summaries = dict(zip(volumes, results, strict=True))
    novels = [count_annotated_names(each, corpus) for each in annotations]
    groups = group_novels(novels, summaries.__getitem__)
    save_models(fit_models(groups), groups, output_directory)


def group_novels(
    novels: Sequence[AnnotatedNovel], summarise: Callable[[Annotation], Summary]
) -> list[BookGroup]:
    """Return each series or single novel in `novels` with its fold. Series get distinct folds."""
    by_group = defaultdict(list)
    for novel in novels:
        by_group[novel.annotation.group].append(novel)
    groups = sorted(by_group.values(), key=lambda group: len(group) == 1)
    folds = assign_folds([group[0].annotation for group in groups], FOLD_COUNT)
    return [
        BookGroup(
            group,
            [label_summary(n.annotation, summarise(n.annotation)) for n in group if len(group) > 1],
            fold,
        )
        for group, fold in zip(groups, folds, strict=True)
    ]


def label_summary(annotation: Annotation, summary: Summary) -> Volume:
    """Return `summary` without its text, and with the people of `annotation`."""
    matches = {c.id: annotation.match_person(c.aliases) for c in summary.characters}
    people = {
        id_: min(found)
        for id_, found in matches.items()
        if len(found) == 1 and NON_CHARACTER not in found
    }
    return Volume(replace(summary, text="", entities=(), quotes=(), references=()), people)


def fit_models(groups: Sequence[BookGroup]) -> list[CrossValidation]:
    """Return the first and the second pass, fitted to `groups`.

    The second is fitted to the held-out links of the first.
    """
    samples, folds = zip(*collect_samples(groups), strict=True)

    def fit_pass(features: Iterable[FeatureArrays]) -> CrossValidation:
        examples = list(map(_build_examples, samples, features, strict=True))
        return cross_validate(
            examples, folds, tree_count=150, depth=5, monotonic=MONOTONIC, min_data_in_leaf=10
        )

    first_pass = fit_pass(sample.features for sample in samples)
    second_pass = fit_pass(
        add_context_features(sample.pairs, sample.features, first_pass.models[fold])
        for sample, fold in zip(samples, folds, strict=True)
    )
    return [first_pass, second_pass]


def collect_samples(groups: Sequence[BookGroup]) -> Iterator[tuple[LinkSample, int]]:
    """Yield the samples of the real series in `groups` and of simulated ones, with their folds."""
    for novels, results, fold in groups:
        rng = random.Random(novels[0].annotation.group)
        draws = [
            simulate_results(novels, rng) for _ in range(SIMULATIONS_PER_SERIES * bool(results))
        ]
        for volumes in (results, *draws):
            for end in range(2, len(volumes) + 1):
                # All the earlier volumes, and for `results` also the last one alone.
                for start in sorted({0, end - 2}) if volumes is results else [0]:
                    for sample in _label_pairs(volumes[start:end]):
                        yield sample._replace(weights=sample.weights * REAL_SERIES_WEIGHT), fold
        unrelated = [g.novels[0] for g in groups if g.fold == fold and g.novels is not novels]
        for novel in [*novels] * SIMULATIONS_PER_NOVEL:
            series = simulate_series(novel, rng.sample(unrelated, min(3, len(unrelated))), rng)
            yield from ((each._replace(is_simulated=True), fold) for each in _label_pairs(series))


def score_series(group: BookGroup, model: LinkModel) -> tuple[dict[str, set[str]], set[str]]:
    """Return the ids that `model` gives each recurring main person, and the ids that two share."""
    linker = SeriesLinker(link=True)
    linker.model = model
    ids, people = defaultdict[str, list[str]](list), defaultdict[str, set[str]](set)
    for volume in group.results:
        main_ids = _select_main_ids(volume)
        # A trait survives the remapping of ids, and so identifies the character afterwards.
        tagged = tuple(replace(c, traits=(c.id,)) for c in volume.summary.characters)
        _, linked = linker.link_volume(replace(volume.summary, characters=tagged), LinkHints({}))
        linked_ids = {character.traits[0]: character.id for character in linked.characters}
        for person, id_ in main_ids.items():
            if id_ in linked_ids:
                ids[person].append(linked_ids[id_])
                people[linked_ids[id_]].add(person)
    main = {p for novel in group.novels for p in novel.annotation.table["major"].split()}
    recurring = {p: set(found) for p, found in ids.items() if p in main and len(found) > 1}
    return recurring, {id_ for id_, bearers in people.items() if len(bearers) > 1}


def save_models(
    passes: Sequence[CrossValidation], groups: Sequence[BookGroup], output_directory: Path
) -> None:
    results = [
        score_series(group, LinkModel(*(each.models[group.fold] for each in passes)))
        for group in groups
        if group.results
    ]
    is_kept = [len(ids) == 1 for recurring, _ in results for ids in recurring.values()]
    series_scores = {
        "Recurring main people with one id, series held out": f"{sum(is_kept)} of {len(is_kept)}",
        "Ids that two people share, likewise": str(sum(len(shared) for _, shared in results)),
    }
    novel_count = sum(len(group.novels) for group in groups)
    data = (
        f"{len(results)} series, and simulated series cut from {novel_count} novels, with the "
        "model-labelled casts in `training_data/annotations/`."
    )
    for name, purpose, each in zip(MODEL_NAMES, PURPOSES, passes, strict=True):
        scores = each.compute_scores() | (series_scores if each is passes[-1] else {})
        card = ModelCard(purpose, "Gradient-boosted trees.", data, scores)
        each.fit_all().save(output_directory / f"{name}.npz", card)


def _build_examples(sample: LinkSample, features: FeatureArrays) -> Examples:
    """Return the examples of `sample` for the pass that has `features`."""
    weights = sample.weights.copy()
    if "first_pass_probability" not in features:  # Only its rivals distinguish a fragment.
        weights[sample.is_fragment] = 0
    if sample.is_simulated:
        is_namesake = (features["name_overlap"] > 0) & (sample.targets == 0) & ~sample.is_fragment
        name_counts = np.minimum(features["new_name_count"], features["old_name_count"])
        has_mismatch = sum(features[name] for name in MISMATCH_FEATURES) > 0
        is_rare = name_counts < MIN_RECURRING_NAME_COUNT
        has_relation = sum(features.get(name, 0) for name in RELATION_FEATURES) > 0
        has_rival = features.get("new_rival_probability", 0) > 0.5
        factors = np.select(
            [has_relation, is_rare | has_mismatch | has_rival],
            [RELATED_NAMESAKE_WEIGHT, REVEALED_NAMESAKE_WEIGHT],
            HIDDEN_NAMESAKE_WEIGHT,
        )
        weights[is_namesake] *= factors[is_namesake]
    return Examples.from_features(features, sample.targets, weights)


def _select_main_ids(volume: Volume) -> dict[str, str]:
    """Return the id of the most mentioned character for each person of `volume`."""
    ids = [c.id for c in reversed(volume.summary.characters) if c.id in volume.people]
    return {volume.people[id_]: id_ for id_ in ids}


def _label_pairs(volumes: Sequence[Volume]) -> Iterator[LinkSample]:
    """Yield the sample of the last of `volumes`, if it has any pair, given true earlier links."""
    *earlier, last = volumes
    old_profiles: Profiles = {}
    old_people: dict[str, str] = {}
    for number, volume in enumerate(earlier):
        ids = {c.id: f"{number}/{c.id}" for c in volume.summary.characters}
        ids |= {id_: person for person, id_ in _select_main_ids(volume).items()}
        old_people |= {ids[id_]: volume.people[id_] for id_ in ids.keys() & volume.people.keys()}
        old_profiles = merge_profiles(old_profiles, build_profiles(remap_ids(volume.summary, ids)))
    if not (pairs := find_candidate_pairs(build_profiles(last.summary), old_profiles)):
        return
    features = compute_pair_features(pairs)
    targets, weights = np.zeros((2, len(pairs)))
    is_fragment = np.zeros(len(pairs), bool)
    compatible_ids = {(new.id, old.id) for new, old in compress(pairs, features["name_overlap"])}
    for index, (new, old) in enumerate(pairs):
        person, old_person = last.people.get(new.id), old_people.get(old.id)
        # Of several earlier characters for one person, only the main one has the right id. It is
        # an error to choose another, unless the main one has no compatible name.
        targets[index] = person == old.id
        is_known = (person and old_person) or not features["name_overlap"][index]
        if person and person == old_person and not targets[index]:
            is_fragment[index] = True
            is_known = (new.id, person) in compatible_ids
        # An error about a frequent name is likelier to be seen.
        weights[index] = bool(is_known) * np.log(2 + new.forms.total()) / 2
    is_easy = (features["name_overlap"] == 0) & (targets == 0)
    is_sampled = np.random.default_rng(len(pairs)).random(len(pairs)) < EASY_NEGATIVE_RATE
    weights *= np.where(is_easy, is_sampled / EASY_NEGATIVE_RATE, 1)
    yield LinkSample(pairs, features, targets, weights, is_fragment)
