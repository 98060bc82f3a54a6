"""Rank the candidate antecedents of anaphors such as "she" and "the doctor"."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, get_args

import numpy as np

from novel2graph.components.component import Component
from novel2graph.components.coreference.attributes import (
    GENDER_IDS,
    SYNTACTIC_ROLE_IDS,
    Discourse,
    compute_mention_features,
)
from novel2graph.components.coreference.context_model import ContextModel
from novel2graph.components.coreference.distributions import MIN_PROBABILITY, AntecedentLinks
from novel2graph.components.coreference.references import NO_INDEX
from novel2graph.languages.speech import ReferenceForm
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.dense import compute_softmax
from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.weights import Array
from novel2graph.model import Gender

ANAPHOR_FORMS: tuple[ReferenceForm, ...] = ("third", "definite", "owned")
MAX_RECENT, MAX_RECENT_NAMES, MAX_ACROSS_QUOTES = 6, 3, 2
# Two more columns: no antecedent, and the last use of the same noun.
CANDIDATE_COUNT = 2 + MAX_RECENT + MAX_RECENT_NAMES + MAX_ACROSS_QUOTES
BATCH_SIZE = 2048


class AntecedentCandidates(NamedTuple):
    """Each anaphor's candidates. Column 0 means no antecedent; padding is NO_INDEX.

    `candidates` is in column-major order, in which NumPy broadcasts a column several times faster.
    """

    anaphors: Array
    candidates: Array

    @property
    def allowed(self) -> Array:
        allowed: Array = self.candidates != NO_INDEX
        allowed[:, 0] = True
        return allowed

    def compute_probabilities(self, scores: Array) -> Array:
        return compute_softmax(np.where(self.allowed, scores[..., 0], -np.inf))


@dataclass(frozen=True)
class PronounResolver(Component[Discourse, AntecedentCandidates, Array, AntecedentLinks]):
    """Links each anaphor to its likely antecedents, as `ranker` scores them.

    The scores of `context_model`, in a language that has one, are features of `ranker`.
    """

    ranker: FeatureClassifier
    context_model: ContextModel | None

    def generate_candidates(self, document: Discourse) -> AntecedentCandidates:
        return find_antecedents(document)

    def score_candidates(self, document: Discourse, candidates: AntecedentCandidates) -> Array:
        scores = [
            batch.compute_probabilities(self.ranker.compute_logits(features))
            for batch, features in compute_feature_batches(document, candidates, self.context_model)
        ]
        return np.concatenate([np.empty((0, CANDIDATE_COUNT), np.float32), *scores])

    def decode(
        self, document: Discourse, candidates: AntecedentCandidates, scores: Array
    ) -> AntecedentLinks:
        is_kept = scores > MIN_PROBABILITY
        rows, columns = np.nonzero(is_kept & (candidates.candidates != NO_INDEX))
        probabilities = scores[rows, columns] / (scores * is_kept).sum(axis=1)[rows]
        order = np.argsort(2 * rows - probabilities, kind="stable")
        antecedents = candidates.candidates[rows, columns][order].tolist()
        pairs = list(zip(antecedents, probabilities[order].tolist(), strict=True))
        starts = np.flatnonzero(np.diff(rows, prepend=-1))
        groups = (pairs[start:stop] for start, stop in pairwise([*starts.tolist(), len(pairs)]))
        return dict(zip(candidates.anaphors[rows[starts]].tolist(), groups, strict=True))


def mask_eligible(discourse: Discourse) -> Array:
    """Return whether each reference in `discourse` is in the third person, and so can be linked."""
    is_eligible: Array = ~(discourse.mask_forms("i", "you") | discourse.mask_roles("called"))
    return is_eligible


def find_antecedents(discourse: Discourse) -> AntecedentCandidates:
    """Return the nearest gender-compatible references in `discourse`, in speech and narration."""
    attributes, is_quoted = discourse.attributes, discourse.attributes["is_quoted"]
    is_eligible, is_name = mask_eligible(discourse), discourse.mask_forms("name")
    anaphors = np.flatnonzero(is_eligible & discourse.mask_forms(*ANAPHOR_FORMS))
    candidates = np.full((len(anaphors), CANDIDATE_COUNT), NO_INDEX, order="F")
    for gender in get_args(Gender):
        is_compatible = is_eligible & discourse.mask_compatible(gender)
        has_gender = attributes["gender"] == GENDER_IDS[gender]
        for is_same_mode in (is_quoted, ~is_quoted):
            rows = np.flatnonzero((has_gender & is_same_mode)[anaphors])
            recent, names, across = (
                _find_previous(is_compatible & mask, anaphors[rows], count)
                for mask, count in (
                    (is_same_mode, MAX_RECENT),
                    (is_same_mode & is_name, MAX_RECENT_NAMES),
                    (~is_same_mode, MAX_ACROSS_QUOTES),
                )
            )
            names[names >= recent[:, :1]] = NO_INDEX
            candidates[rows, 1:-1] = np.hstack([recent, names, across])
    nouns = np.flatnonzero(is_eligible & ~discourse.mask_forms("third"))
    nouns = nouns[np.argsort(attributes["word"][nouns], kind="stable")]
    previous_uses = np.full(len(is_name), NO_INDEX)
    is_same_word = np.diff(attributes["word"][nouns]) == 0
    previous_uses[nouns[1:]] = np.where(is_same_word, nouns[:-1], NO_INDEX)
    is_repeated = (candidates == previous_uses[anaphors, None]).any(axis=1)
    candidates[:, -1] = np.where(is_repeated, NO_INDEX, previous_uses[anaphors])
    return AntecedentCandidates(anaphors, candidates)


def compute_feature_batches(
    discourse: Discourse, antecedents: AntecedentCandidates, context_model: ContextModel | None
) -> Iterator[tuple[AntecedentCandidates, FeatureArrays]]:
    """Yield batches of `antecedents` with their features, those of `context_model` included."""
    vectors = context_model.encode_references(discourse) if context_model else np.empty(0)
    for start in range(0, len(antecedents.anaphors), BATCH_SIZE):
        batch = AntecedentCandidates(*(array[start : start + BATCH_SIZE] for array in antecedents))
        features = dict(_compute_pair_features(discourse, batch))
        if context_model:
            features |= context_model.compute_features(discourse, vectors, *batch)
        yield batch, features


def _find_previous(mask: Array, indices: Array, count: int) -> Array:
    """Return the last `count` references of `mask` before each of `indices`, in text order."""
    selected = np.flatnonzero(mask)
    padded = np.concatenate([np.full(count, NO_INDEX), selected])
    previous: Array = padded[np.searchsorted(selected, indices)[:, None] + np.arange(count)]
    return previous


def _compute_pair_features(discourse: Discourse, batch: AntecedentCandidates) -> FeatureArrays:
    attributes, anaphor = discourse.attributes, batch.anaphors[:, None]
    candidate = np.asfortranarray(batch.candidates)
    is_candidate = candidate != NO_INDEX
    units = ("clause", "sentence", "paragraph")
    differences = {
        name: attributes[name][anaphor] - attributes[name][candidate]
        for name in ("token", "turn", "quote", "word", "syntactic_role", *units)
    }
    is_same_mode = attributes["is_quoted"][anaphor] == attributes["is_quoted"][candidate]
    rivals = np.where(is_same_mode, candidate, NO_INDEX)
    closer_counts = np.zeros_like(candidate, np.int8)
    for rival in rivals.T[1:]:
        closer_counts += rival[:, None] > candidate
    is_subject = attributes["syntactic_role"][candidate] == SYNTACTIC_ROLE_IDS["subject"]
    last_subject = np.where(is_subject, rivals, NO_INDEX).max(axis=1, keepdims=True)
    pair_features = {
        **{
            f"{name}_distance": np.log(differences[name] * is_candidate + 1, dtype=np.float32) / 3
            for name in ("token", "turn", *units)
        },
        **{
            f"is_same_{name}": differences[name] == 0
            for name in ("quote", "word", "syntactic_role", *units)
        },
        "is_previous_sentence": differences["sentence"] == 1,
        "is_previous_turn": differences["turn"] == 1,
        "is_second_previous_turn": differences["turn"] == 2,
        "is_same_speech_mode": is_same_mode,
        "is_previous_reference": anaphor - 1 == candidate,
        "is_nearest": closer_counts == 0,
        "closer_candidate_count": closer_counts / np.float32(4),
        "has_no_closer_subject": candidate >= last_subject,
        "is_possessor": attributes["possessor"][anaphor] == candidate,
        "has_matching_title": _match_titles(discourse, anaphor, candidate),
        **{
            f"antecedent_{name}": value
            for name, value in compute_mention_features(attributes, candidate).items()
        },
    }
    for values in pair_features.values():
        values[:, 0] = 0
    null_feature = {"is_null_antecedent": ~is_candidate}
    return pair_features | null_feature | compute_mention_features(attributes, anaphor)


def _match_titles(discourse: Discourse, anaphor: Array, candidate: Array) -> Array:
    """Return whether each `candidate` has the noun of `anaphor` as a title.

    Example: Dr. Pell ... the doctor.
    """
    characters = discourse.attributes["character"][candidate]
    is_queried = discourse.mask_forms("definite")[anaphor] & (characters != NO_INDEX)
    rows, columns = np.nonzero(is_queried)
    matches = np.zeros_like(is_queried)
    matches[rows, columns] = discourse.match_roles(
        anaphor[rows, 0], np.full_like(rows, NO_INDEX), characters[rows, columns]
    )
    return np.asarray(matches)
