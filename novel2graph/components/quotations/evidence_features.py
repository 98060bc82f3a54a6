"""Features of the second pass, which may read each turn's own tag and all that follows the turn."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from novel2graph.components.coreference.references import NO_INDEX, NOUN_FORMS, Reference
from novel2graph.components.coreference.roles import resolve_possessors
from novel2graph.components.quotations.conversations import Dialogue
from novel2graph.components.quotations.hmm import SpeakerHMM
from novel2graph.components.quotations.style_features import WordUsageModel
from novel2graph.components.quotations.turn_context import TurnContext
from novel2graph.ml.weights import Array

ROLE_PRIOR, REFERENCE_PRIOR, MANNER_PRIOR = 3, 40, 150  # Pseudo-counts.
WINDOWS = {
    "near_after": ("end", "near_after"),
    "far_after": ("end", "far_after"),
    "conversation": ("conversation", "conversation_end"),
    "wide": ("wide", "wide_after"),
}


def compute_evidence_features(
    context: TurnContext, hmm: SpeakerHMM, posteriors: Array
) -> dict[str, Array]:
    """Return the features, given the emissions of `hmm` and its first-pass `posteriors`."""
    dialogue = context.dialogue
    speakers, addressees = posteriors.sum(axis=2), posteriors.sum(axis=1)
    return (
        _compute_observation_features(dialogue, "tag", dialogue.subjects, hmm.speaker_emissions)
        | _compute_observation_features(
            dialogue, "vocative", dialogue.vocatives, hmm.addressee_emissions
        )
        | _compute_presence_features(context)
        | _compute_adjacent_features(context)
        | _compute_posterior_features(dialogue, "speaker", speakers)
        | _compute_posterior_features(dialogue, "addressee", addressees)
        | _compute_usage_features(context, speakers, addressees)
        | _compute_content_features(context)
    )


def _compute_observation_features(
    dialogue: Dialogue, prefix: str, indices: Array, emissions: Array
) -> dict[str, Array]:
    """Return how each slot agrees with the tag subject or the vocative at `indices`."""
    forms = dialogue.map_references(indices, lambda reference: reference.form, "")[:, None]
    gender = dialogue.map_references(indices, lambda reference: reference.gender, "")[:, None]
    return {
        f"{prefix}_log_emission": np.log(emissions / emissions.max(axis=1, keepdims=True)) / 5,
        f"{prefix}_probability": dialogue.get_slot_probabilities(indices),
        f"{prefix}_has_same_gender": (gender != "unknown")
        & (gender == dialogue.map_characters(lambda character: character.gender, "unknown")),
        f"{prefix}_is_noun": np.isin(forms, NOUN_FORMS),
        f"{prefix}_is_possessed": forms == "owned",
    }


def _compute_presence_features(context: TurnContext) -> dict[str, Array]:
    """Return counts from `context` that separate who acts in a scene from who is only discussed."""
    dialogue = context.dialogue
    features = {
        f"{kind}_count_in_{window}": context.compute_log_count(kind, *bounds) / 2
        for kind in ("named_subject", "named", "named_tag", "vocative", "quoted_name")
        for window, bounds in WINDOWS.items()
    }
    for kind in ("named_subject", "named_tag", "quoted_name"):
        for bound in ("near", "far"):
            counts = context.compute_log_count(kind, bound, "opening")
            features[f"{kind}_count_in_{bound}_before"] = counts / 2
    for kind in ("subject", "quoted_mention", "tagged"):
        counts = context.compute_log_count(kind, *WINDOWS["conversation"])
        features[f"{kind}_count_in_conversation"] = counts / 2
    name_counts = dialogue.map_characters(lambda character: character.mentions, 0)
    return features | {
        "relative_name_count": np.log((name_counts + 1) / (name_counts.max() + 1)) / 5,
        "has_unknown_gender": dialogue.map_characters(lambda c: c.gender == "unknown", False),
    }


def _compute_adjacent_features(context: TurnContext) -> dict[str, Array]:
    """Return who acts next to each turn of `context`: “Is it in?” Ann shook her head."""
    dialogue, masks = context.dialogue, context.masks
    quoted_names = context.compute_log_count("quoted_name", "start", "end")
    tagged = dialogue.get_slot_probabilities(dialogue.subjects)
    return {
        "is_next_subject": context.match_first(masks["subject"], "end", "next_turn"),
        "is_subject_after_quote": context.match_first(masks["subject"], "start", "end"),
        "is_last_goal": context.match_last(masks["goal"], "previous_turn", "start"),
        "is_last_object": context.match_last(masks["object"], "previous_turn", "start"),
        "is_first_object_in_tag": context.match_first(masks["object"], "opening", "end"),
        "is_in_subjectless_tag": dialogue.get_slot_probabilities(_find_tag_references(dialogue)),
        "is_next_tagged": context.match_first(masks["tagged"], "end", "far_after"),
        "is_last_named_tag": context.match_last(masks["named_tag"], "far", "opening"),
        "is_next_named_tag": context.match_first(masks["named_tag"], "end", "far_after"),
        "is_last_named_subject": context.match_last(masks["named_subject"], "far", "start"),
        "object_count_before_next_turn": context.compute_log_count("object", "end", "next_turn"),
        "vocative_count": context.compute_log_count("vocative", "start", "end"),
        "quoted_name_count": quoted_names,
        "next_turn_is_tagged": dialogue.shift_turns(tagged, 1),
        "previous_turn_is_tagged": dialogue.shift_turns(tagged, -1),
    }


def _find_tag_references(dialogue: Dialogue) -> Array:
    """Return the first reference of each subjectless tag in `dialogue`: “No,” was Ann's reply."""
    tags = (
        turn.tags[0] if turn.tags and not turn.subjects else range(0) for turn in dialogue.turns
    )
    return np.array([next(iter(dialogue.references.find_in_span(tag)), NO_INDEX) for tag in tags])


def _compute_posterior_features(
    dialogue: Dialogue, prefix: str, probabilities: Array
) -> dict[str, Array]:
    """Return each slot's share of its own and the adjacent conversations, by `probabilities`.

    The probabilities are those of the first pass.
    """
    conversations = dialogue.conversation_indices
    first_turns = np.flatnonzero(dialogue.positions == 0)
    shares = np.add.reduceat(probabilities, first_turns) / np.bincount(conversations)[:, None]
    slots = dialogue.slots[first_turns]
    features = {f"{prefix}_share": shares[conversations]}
    for name, step in (("previous", 1), ("next", -1)):
        is_same = slots[:, :, None] == np.roll(slots, step, axis=0)[:, None, :]
        adjacent = (is_same * np.roll(shares, step, axis=0)[:, None, :]).sum(axis=2)
        adjacent[0 if step == 1 else -1] = 0
        features[f"{prefix}_share_in_{name}_conversation"] = adjacent[conversations]
    return features | {f"{prefix}_posterior": probabilities}


def _compute_usage_features(
    context: TurnContext, speakers: Array, addressees: Array
) -> dict[str, Array]:
    """Return how well the words of each turn in `context` fit each slot's other conversations."""
    dialogue = context.dialogue
    models = {
        "word": context.word_model,
        "vocative": context.vocative_model,
        "reference": WordUsageModel.from_words(
            dialogue, _list_quoted_references(dialogue), REFERENCE_PRIOR
        ),
    }
    features = {
        f"refined_{prefix}_{name}_log_ratio": model.compute_log_ratios(probabilities)
        for name, model in models.items()
        for prefix, probabilities in (("speaker", speakers), ("addressee", addressees))
    }
    role_model = WordUsageModel.from_words(dialogue, _list_tag_roles(dialogue), ROLE_PRIOR)
    manner_model = WordUsageModel.from_words(dialogue, _list_manners(dialogue), MANNER_PRIOR)
    return features | {
        "role_log_ratio": role_model.compute_log_ratios(speakers),
        "manner_log_ratio": manner_model.compute_log_ratios(speakers),
    }


def _list_tag_roles(dialogue: Dialogue) -> Iterator[Sequence[str]]:
    """Yield the role noun of each turn's tag in `dialogue`, with its possessor or modifiers.

    Example: "the old man".
    """
    references = dialogue.references
    possessors = resolve_possessors(dialogue.discourse, dialogue.table)
    for index in dialogue.subjects.tolist():
        match references.all[index] if index != NO_INDEX else None:
            case Reference(form="owned", word=word):
                yield [f"{word} of {possessors[index]}"]
            case Reference(form="definite", tokens=tokens):
                yield [references.entities.document.get_text(tokens).lower()]
            case _:
                yield []


def _list_quoted_references(dialogue: Dialogue) -> Iterator[Sequence[str]]:
    """Yield each turn's terms for third parties in `dialogue`: only a child says "my father"."""
    discourse, lower = dialogue.discourse, dialogue.references.entities.document.lower
    is_selected = discourse.mask_forms("name", "owned", "bare") & ~discourse.mask_roles("called")
    indices = np.flatnonzero(is_selected & discourse.attributes["is_quoted"])
    quotes = discourse.attributes["quote"][indices].tolist()
    words = defaultdict(list)
    for index, quote in zip(indices.tolist(), quotes, strict=True):
        tokens, form, _, _, word, _, _ = dialogue.references.all[index]
        words[quote].append(f"{lower[tokens.start - 1]} {word}" if form == "owned" else word)
    for turn in dialogue.turns:
        yield list(dict.fromkeys(word for quote in turn.quotes for word in words[quote]))


def _list_manners(dialogue: Dialogue) -> Iterator[Sequence[str]]:
    """Yield the binned length, first token and final punctuation of each turn in `dialogue`."""
    lower = dialogue.references.entities.document.lower
    for turn in dialogue.turns:
        tokens = turn.tokens
        first, last = tokens[min(1, len(tokens) - 1)], tokens[-min(2, len(tokens))]
        yield [f"length={len(tokens).bit_length()}", f"first={lower[first]}", f"last={lower[last]}"]


def _compute_content_features(context: TurnContext) -> dict[str, Array]:
    """Return the features of `context` that all slots share: pronoun counts and vocative kinds."""
    dialogue = context.dialogue
    first, last = (np.searchsorted(dialogue.starts, context.bounds[b]) for b in ("start", "stop"))
    features = {}
    for form in ("i", "you"):
        counts = np.concatenate([[0], np.cumsum(dialogue.discourse.mask_forms(form))])
        features[f"{form}_count"] = np.log1p(counts[last] - counts[first]) / 2
    words = dialogue.map_references(dialogue.vocatives, lambda reference: reference.word, "")
    features |= {
        "repeats_vocative": (words != "") & (words == np.roll(words, 1)),
        "has_tag": np.array([bool(turn.tags) for turn in dialogue.turns]),
        "has_named_vocative": dialogue.map_references(
            dialogue.vocatives, lambda reference: reference.character_index != NO_INDEX, False
        ),
    }
    columns = {name: values[:, None] for name, values in features.items()}
    return columns | {
        f"previous_turn_{name}": dialogue.shift_turns(values, -1)
        for name, values in columns.items()
    }
