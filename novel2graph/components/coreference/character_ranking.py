"""Rank characters, rather than antecedents, for each anaphor once the speakers are known.

The propagated links are one feature among others. The softmax gives the final probabilities.
"""

from dataclasses import dataclass
from typing import NamedTuple, get_args

import numpy as np

from novel2graph.components.component import Component
from novel2graph.components.coreference.attributes import GENDER_IDS, Discourse
from novel2graph.components.coreference.character_features import (
    LinkedDiscourse,
    compute_character_features,
)
from novel2graph.components.coreference.pronouns import ANAPHOR_FORMS, AntecedentCandidates
from novel2graph.components.coreference.references import NO_INDEX
from novel2graph.components.coreference.roles import resolve_possessors
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.weights import Array
from novel2graph.model import Gender

CANDIDATE_COUNT = 6  # Including column 0, which stands for no character.
MAX_RELATIVES, MAX_RECENT = 2, 5
MIN_CERTAIN_PROBABILITY = 0.9  # Ranking a pronoun with such a link does not make it more accurate.


class Referents(NamedTuple):
    """The most probable character of each reference, or NO_INDEX, and its probability."""

    characters: Array
    probabilities: Array


@dataclass(frozen=True)
class CharacterRanker(Component[LinkedDiscourse, AntecedentCandidates, Array, Referents]):
    """Chooses the final character of each reference, as `ranker` scores the candidates."""

    ranker: FeatureClassifier

    def generate_candidates(self, document: LinkedDiscourse) -> AntecedentCandidates:
        return find_character_candidates(document)

    def score_candidates(
        self, document: LinkedDiscourse, candidates: AntecedentCandidates
    ) -> Array:
        if not len(candidates.anaphors):
            return np.zeros((0, CANDIDATE_COUNT))
        features = compute_character_features(document, candidates)
        return candidates.compute_probabilities(self.ranker.compute_logits(features))

    def decode(
        self, document: LinkedDiscourse, candidates: AntecedentCandidates, scores: Array
    ) -> Referents:
        referents = Referents(*(array[:-1, 0].copy() for array in document.table))
        best = np.arange(len(scores)), scores[:, 1:].argmax(axis=1) + 1
        referents.characters[candidates.anaphors] = candidates.candidates[best]
        referents.probabilities[candidates.anaphors] = scores[best]
        return referents


def find_character_candidates(linked: LinkedDiscourse) -> AntecedentCandidates:
    """Return the likeliest characters of each anaphor in `linked` that is not yet resolved.

    Those are the linked ones, the namesakes of its possessor, and the ones named nearby.
    """
    discourse, attributes = linked.discourse, linked.discourse.attributes
    is_resolved = attributes["is_tag_subject"] | discourse.mask_roles("called")
    is_certain = linked.table.probabilities[:-1, 0] >= MIN_CERTAIN_PROBABILITY
    is_resolved |= is_certain & discourse.mask_forms("third")
    anaphors = np.flatnonzero(discourse.mask_forms(*ANAPHOR_FORMS) & ~is_resolved)
    possessors = resolve_possessors(discourse, linked.table)[linked.heads[anaphors]]
    nearby = np.empty((len(anaphors), MAX_RELATIVES + 1 + MAX_RECENT), np.int32)
    for gender in get_args(Gender):
        if len(rows := np.flatnonzero(attributes["gender"][anaphors] == GENDER_IDS[gender])):
            nearby[rows, :MAX_RELATIVES] = _find_relatives(discourse, gender)[possessors[rows]]
            nearby[rows, MAX_RELATIVES:] = _find_named_characters(discourse, gender, anaphors[rows])
    ranked = np.asfortranarray(np.hstack([linked.table.characters[anaphors], nearby]))
    candidates = np.full((len(anaphors), CANDIDATE_COUNT), NO_INDEX, np.int32, "F")
    counts = np.ones(len(anaphors), int)
    for column in ranked.T:
        is_new = (candidates != column[:, None]).all(axis=1) & (counts < CANDIDATE_COUNT)
        rows = np.flatnonzero(is_new)
        candidates[rows, counts[rows]] = column[rows]
        counts += is_new
    return AntecedentCandidates(anaphors[counts > 1], np.asfortranarray(candidates[counts > 1]))


def _find_relatives(discourse: Discourse, gender: Gender) -> Array:
    """Return, by character, the main ones of `gender` with its surname. The last row is padding."""
    characters = discourse.references.entities.characters
    relatives = np.full((len(characters) + 1, MAX_RELATIVES), NO_INDEX)
    for index, group in enumerate(discourse.references.surname_groups):
        if selected := [n for n in group if characters[n].gender == gender][:MAX_RELATIVES]:
            relatives[index, : len(selected)] = selected
    return relatives


def _find_named_characters(discourse: Discourse, gender: Gender, anaphors: Array) -> Array:
    """Return the next character of `gender` named after each of `anaphors`, then the last ones."""
    characters = discourse.attributes["character"]
    names = np.flatnonzero(
        discourse.mask_forms("name")
        & discourse.mask_compatible(gender)
        & ~discourse.is_incidental[characters]
    )
    recent = [NO_INDEX] * MAX_RECENT
    states = recent.copy()
    for character in characters[names].tolist():
        if character in recent:
            recent.remove(character)
        else:
            recent.pop()
        recent.insert(0, character)
        states += recent
    offsets = np.searchsorted(names, anaphors)
    following = np.append(characters[names], np.int64(NO_INDEX))[offsets]
    return np.column_stack([following, np.reshape(states, (-1, MAX_RECENT))[offsets]])
