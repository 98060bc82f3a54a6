"""Features of each turn's context, for each candidate speaker or addressee.

No feature may leak the tag or vocative of this turn or a later one: those are the training
targets, from which the ranker generalizes to the turns that have none.
"""

import numpy as np

from novel2graph.components.coreference.references import NO_INDEX
from novel2graph.components.quotations.conversations import Dialogue
from novel2graph.components.quotations.turn_context import TurnContext
from novel2graph.ml.weights import Array

TAG_TYPES = ("reply", "resume", "ask", "aside")
SPEECH_ACTS = ("question", "answer", "continuation", "interruption")


def compute_slot_features(context: TurnContext) -> dict[str, Array]:
    dialogue, compute_log_count = context.dialogue, context.compute_log_count
    features = {}
    for kind in ("subject", "object", "possessor"):
        features[f"{kind}_count_before_quote"] = compute_log_count(kind, "paragraph", "start")
        features[f"{kind}_count_since_previous_turn"] = compute_log_count(
            kind, "previous_turn", "paragraph"
        )
    for kind in ("subject", "object", "tagged", "vocative", "quoted_mention"):
        features[f"{kind}_count_in_near_window"] = compute_log_count(kind, "near", "opening")
        features[f"{kind}_count_in_far_window"] = compute_log_count(kind, "far", "opening")
    untagged = (dialogue.subjects == NO_INDEX)[:, None]
    features |= {
        "subject_count_after_quote": compute_log_count("subject", "start", "end") * untagged,
        "possessor_count_after_quote": compute_log_count("possessor", "start", "end") * untagged,
        "name_count_after_quote": compute_log_count("named", "start", "end"),
        "goal_count_in_paragraph": compute_log_count("goal", "opening", "end"),
        "name_count_before_next_turn": compute_log_count("named", "end", "next_turn"),
        "quoted_mention_count": compute_log_count("quoted_mention", "start", "end"),
        "exclamation_count": compute_log_count("exclaimed", "start", "end"),
        "is_non_character": dialogue.slots == NO_INDEX,
    }
    for name in ("quoted_mention_count", "exclamation_count"):
        features[f"previous_turn_{name}"] = dialogue.shift_turns(features[name], -1)
        features[f"next_turn_{name}"] = dialogue.shift_turns(features[name], 1)
    for name in (
        "tagged_count_in_near_window",
        "tagged_count_in_far_window",
        "subject_count_since_previous_turn",
        "subject_count_before_quote",
    ):
        features[f"total_{name}"] = features[name].clip(max=0.5).sum(axis=1, keepdims=True) / 2
    return features | _compute_subject_features(context) | _compute_frequency_features(dialogue)


def _compute_subject_features(context: TurnContext) -> dict[str, Array]:
    dialogue, masks = context.dialogue, context.masks
    is_subject = masks["subject"]
    owners = dialogue.map_references(
        dialogue.subjects, lambda reference: reference.possessor, NO_INDEX
    )
    return {
        "is_last_subject_in_paragraph": context.match_last(is_subject, "paragraph", "start"),
        "is_last_subject_since_previous_turn": context.match_last(
            is_subject, "previous_turn", "paragraph"
        ),
        "is_first_subject_since_previous_turn": context.match_first(
            is_subject, "previous_turn", "start"
        ),
        "is_last_subject_or_speaker": context.match_last(
            is_subject | masks["tagged"], "far", "opening"
        ),
        "is_last_tagged": context.match_last(masks["tagged"], "far", "opening"),
        "is_last_named": context.match_last(masks["named"], "previous_turn", "start"),
        "is_next_named_subject": context.match_first(
            is_subject & masks["named"], "end", "next_turn"
        ),
        "is_first_subject_in_paragraph": context.match_first(is_subject, "paragraph", "end")
        * (dialogue.subjects == NO_INDEX)[:, None],
        "is_speaker_possessor": dialogue.get_slot_probabilities(owners),
    }


def _compute_frequency_features(dialogue: Dialogue) -> dict[str, Array]:
    """Return features of each character's tag count in all of `dialogue`, excluding this turn."""
    tagged = dialogue.map_references(
        dialogue.subjects, lambda reference: reference.character_index, NO_INDEX
    )
    counts = np.bincount(
        tagged[tagged != NO_INDEX], minlength=len(dialogue.references.entities.characters) + 2
    )
    other_tag_counts = counts[dialogue.slots] - (
        (dialogue.slots == tagged[:, None]) & (dialogue.slots != NO_INDEX)
    )
    return {
        "has_other_tags": other_tag_counts > 0,
        "binned_tag_count": np.log1p(other_tag_counts) // 0.7 / 6,  # Binned, to hide the omission.
        "is_narrator": dialogue.map_characters(lambda character: character.narrator, False),
    }


def compute_turn_features(context: TurnContext) -> dict[str, Array]:
    """Return the features of `context` that all slots share.

    They are the tag form, the preceding narration and the speech act.
    """
    dialogue, bounds = context.dialogue, context.bounds
    references = dialogue.references
    document, rules = references.entities.document, references.rules
    forms = dialogue.map_references(dialogue.subjects, lambda reference: reference.form, "")
    tag_types = [
        {tag_type for tag in turn.tags[:1] for tag_type in rules.find_tag_types(document, tag)}
        for turn in dialogue.turns
    ]
    speech_acts = [set(rules.find_speech_acts(document, turn.tokens)) for turn in dialogue.turns]
    narration_spans = zip(bounds["previous_turn"].tolist(), bounds["start"].tolist(), strict=True)
    gap_lengths = bounds["paragraph"] - bounds["previous_turn"]
    turn_features = {
        "tag_form=none": forms == "",
        "tag_form=name": forms == "name",
        "tag_form=first_person": forms == "i",
        "tag_form=pronoun": forms == "third",
        "tag_form=indefinite": forms == "indefinite",
        "tag_form=role": np.isin(forms, ["definite", "owned", "bare"]),
        **{
            f"speech_act={speech_act}": np.array([speech_act in values for values in speech_acts])
            for speech_act in SPEECH_ACTS
        },
        "has_vocative": dialogue.vocatives != NO_INDEX,
        "token_count": np.log1p(bounds["stop"] - bounds["start"]) / 4,
        "trailing_narration_length": np.log1p(bounds["end"] - bounds["stop"]) / 4,
    }
    features = {name: values[:, None] for name, values in turn_features.items()}
    features |= {
        f"previous_turn_{name}": dialogue.shift_turns(values, -1)
        for name, values in features.items()
    }
    paragraphs = np.array(
        [document.paragraph_indices[token_index] for token_index in bounds["start"]]
    )
    context_features = {
        **{
            f"tag_type={tag_type}": np.array([tag_type in values for values in tag_types])
            for tag_type in TAG_TYPES
        },
        "has_pause_word": np.array(
            [not rules.pause_words.isdisjoint(document.lower[a:b]) for a, b in narration_spans]
        ),
        "untagged_turn_ratio": np.full(len(forms), np.mean(forms == "")),
        "is_first_turn": dialogue.positions == 0,
        "is_second_turn": dialogue.positions == 1,
        "has_no_gap": gap_lengths == 0,
        "gap_length": np.log1p(gap_lengths) / 4,
        "has_leading_narration": bounds["start"] > bounds["paragraph"],
        "has_leading_tag": bounds["opening"] < bounds["start"],
        "is_same_paragraph": np.diff(paragraphs, prepend=-1) == 0,
    }
    return features | {name: values[:, None] for name, values in context_features.items()}
