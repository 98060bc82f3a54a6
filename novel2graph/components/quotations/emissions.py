"""The likelihood of each turn's tag subject, vocative and action beat, for each slot.

A likelihood is the exponential of a weighted sum of features.
"""

from typing import NamedTuple

import numpy as np

from novel2graph.components.coreference.references import NO_INDEX, NOUN_FORMS
from novel2graph.components.coreference.roles import resolve_possessors
from novel2graph.components.quotations.conversations import Dialogue
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.weights import Array


class Observations[T](NamedTuple):
    """`tag` and `beat` are evidence of the speaker, and `vocative` of the addressee."""

    tag: T
    vocative: T
    beat: T


def compute_emission_features(
    dialogue: Dialogue, context_features: FeatureArrays
) -> Observations[FeatureArrays]:
    return Observations(
        _compute_reference_features(dialogue, "tag", dialogue.subjects),
        _compute_reference_features(dialogue, "vocative", dialogue.vocatives),
        _compute_beat_features(context_features),
    )


def compute_emissions(
    dialogue: Dialogue, features: Observations[FeatureArrays], model: FeatureClassifier
) -> Observations[Array]:
    """Return the likelihoods, shaped (turns, slots), that the linear `model` gives `features`."""
    ((weights, _),) = model.layers
    tag, vocative, beat = (
        np.exp(sum(weights[model.columns[name], 0] * values for name, values in group.items()))
        for group in features
    )
    odds = dialogue.references.rules.non_character_odds
    tag[:, 0] *= dialogue.map_references(dialogue.subjects, lambda r: odds.get(r.form, 1), 1.0)
    return Observations(tag, vocative, beat)


def _compute_reference_features(dialogue: Dialogue, prefix: str, indices: Array) -> FeatureArrays:
    """Return how each slot agrees with each turn's reference in `indices`."""
    forms = dialogue.map_references(indices, lambda reference: reference.form, "")[:, None]
    gender = dialogue.map_references(indices, lambda r: r.gender, "unknown")[:, None]
    slot_genders = dialogue.map_characters(lambda character: character.gender, "unknown")
    probabilities, is_character = dialogue.get_slot_probabilities(indices), dialogue.slots >= 0
    is_named = (forms == "name") | (forms == "i")
    is_anaphor = ~is_named & (forms != "")
    has_gender = is_anaphor & (gender != "unknown") & is_character
    is_narrator = dialogue.map_characters(lambda character: character.narrator, False)
    features = {
        "is_other_name": is_named * (1 - probabilities),
        "anaphor_probability": (is_anaphor & is_character) * probabilities,
        "has_other_gender": has_gender & (slot_genders != gender) & (slot_genders != "unknown"),
        "has_unknown_gender": has_gender & (slot_genders == "unknown"),
        "is_narrator": is_anaphor & is_narrator,
        "has_matching_role": _match_roles(dialogue, indices),
        **{
            f"non_character_form={form}": (forms == form) & ~is_character
            for form in ("third", *NOUN_FORMS)
        },
    }
    return {f"{prefix}_{name}": values for name, values in features.items()}


def _compute_beat_features(features: FeatureArrays) -> FeatureArrays:
    """Return from `features` who acts in the paragraph of an untagged turn: Ann frowned. “No.”

    A beat is surer evidence in a book that often has one instead of a tag.
    """
    preceding = features["is_last_subject_in_paragraph"] * features["tag_form=none"]
    has_preceding = preceding.any(axis=1, keepdims=True)
    actor = np.where(has_preceding, preceding, features["is_first_subject_in_paragraph"])
    return {"is_actor": actor, "actor_beat_rate": actor * np.sqrt(actor.any(axis=1).mean())}


def _match_roles(dialogue: Dialogue, indices: Array) -> Array:
    """Return whether each slot matches the role noun at `indices`: "the doctor", "her mother"."""
    discourse, slots = dialogue.discourse, dialogue.slots
    is_role = np.append(discourse.mask_forms("definite", "owned", "bare"), False)[indices]
    is_queried = is_role[:, None] & (slots > NO_INDEX)
    nouns = indices[np.nonzero(is_queried)[0]]
    possessors = resolve_possessors(discourse, dialogue.table)[nouns]
    matches = np.zeros_like(is_queried)
    matches[is_queried] = discourse.match_roles(nouns, possessors, slots[is_queried])
    return np.asarray(matches)
