"""Queries on the references around each turn, answered for all turns and slots at once."""

import numpy as np

from novel2graph.components.coreference.references import NO_INDEX
from novel2graph.components.quotations.conversations import Dialogue
from novel2graph.components.quotations.style_features import build_vocative_model, build_word_model
from novel2graph.ml.weights import Array

NEAR_WINDOW, FAR_WINDOW, WIDE_WINDOW = 250, 1500, 6000  # Tokens


class TurnContext:
    """`masks` select references by kind, and `bounds` hold a token index for each turn."""

    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self.masks, self.bounds = _build_reference_masks(dialogue), _compute_bounds(dialogue)
        self.word_model = build_word_model(dialogue)
        self.vocative_model = build_vocative_model(dialogue)
        self._counts = {kind: dialogue.accumulate_counts(mask) for kind, mask in self.masks.items()}
        self._offsets = {
            name: dialogue.find_offsets(tokens) for name, tokens in self.bounds.items()
        }

    def compute_log_count(self, kind: str, since: str, until: str) -> Array:
        """Return log(1 + each slot's references of `kind` between two bounds)."""
        counts = self._counts[kind]
        totals = counts[self._offsets[until]] - counts[self._offsets[since]]
        log_counts: Array = np.log(totals + 1, dtype=np.float32)
        return log_counts

    def match_last(self, mask: Array, since: str, until: str) -> Array:
        """Return the slot probabilities of the last reference of `mask` between two bounds."""
        indices = np.append(NO_INDEX, np.flatnonzero(mask))
        tokens = np.concatenate([[-FAR_WINDOW * 2], self.dialogue.starts[mask]])
        last = np.searchsorted(tokens, self.bounds[until]) - 1
        return self.dialogue.get_slot_probabilities(
            np.where(tokens[last] >= self.bounds[since], indices[last], NO_INDEX)
        )

    def match_first(self, mask: Array, since: str, until: str) -> Array:
        """Return the slot probabilities of the first reference of `mask` between two bounds."""
        indices = np.append(np.flatnonzero(mask), NO_INDEX)
        tokens = np.append(self.dialogue.starts[mask], self.bounds["wide_after"][-1])
        first = np.searchsorted(tokens, self.bounds[since])
        return self.dialogue.get_slot_probabilities(
            np.where(tokens[first] < self.bounds[until], indices[first], NO_INDEX)
        )


def _build_reference_masks(dialogue: Dialogue) -> dict[str, Array]:
    discourse = dialogue.discourse
    mask_roles, attributes = discourse.mask_roles, discourse.attributes
    is_named, is_tagged = attributes["character"] != NO_INDEX, attributes["is_tag_subject"]
    is_third_person = ~discourse.mask_forms("i", "you") | is_named
    is_action = ~attributes["is_quoted"] & is_third_person & ~is_tagged
    is_topic = attributes["is_quoted"] & ~mask_roles("called", "exclaimed")
    return {
        "subject": is_action & mask_roles("subject"),
        "object": is_action & mask_roles("object", "goal", "oblique", "inner"),
        "possessor": is_action & mask_roles("owner", "self"),
        "goal": is_action & mask_roles("goal"),
        "named": is_action & is_named,
        "named_subject": is_action & is_named & mask_roles("subject"),
        "tagged": is_tagged,
        "named_tag": is_tagged & is_named,
        "quoted_name": is_topic & is_named,
        "vocative": is_named & mask_roles("called"),
        "exclaimed": is_named & mask_roles("exclaimed"),
        "quoted_mention": is_topic & is_third_person,
    }


def _compute_bounds(dialogue: Dialogue) -> dict[str, Array]:
    """Return token indices around each turn of `dialogue`.

    `opening` is the turn's first quotation or leading tag.
    """
    document, turns = dialogue.references.entities.document, dialogue.turns
    start, stop = np.array([(turn.tokens.start, turn.tokens.stop) for turn in turns]).T
    opening = np.array([min([turn.tokens.start, *(t.start for t in turn.tags)]) for turn in turns])
    paragraph = np.array(
        [
            document.paragraphs[document.paragraph_indices[token_index]].start
            for token_index in start
        ]
    )
    end = np.array(
        [
            document.paragraphs[document.paragraph_indices[token_index - 1]].stop
            for token_index in stop
        ]
    )
    paragraph = np.maximum(paragraph, [0, *stop[:-1]])
    end = np.minimum(end, [*start[1:], end[-1]])
    conversations = dialogue.conversation_indices
    first_turns = np.searchsorted(conversations, conversations)
    last_turns = np.searchsorted(conversations, conversations, side="right") - 1
    return {
        "wide": opening - WIDE_WINDOW,
        "far": opening - FAR_WINDOW,
        "near": opening - NEAR_WINDOW,
        "previous_turn": np.clip([0, *end[:-1]], paragraph - NEAR_WINDOW, paragraph),
        "paragraph": paragraph,
        "opening": opening,
        "start": start,
        "stop": stop,
        "end": end,
        "next_turn": np.clip([*paragraph[1:], end[-1]], end, end + NEAR_WINDOW // 4),
        "near_after": end + NEAR_WINDOW,
        "far_after": end + FAR_WINDOW,
        "wide_after": end + WIDE_WINDOW,
        "conversation": opening[first_turns] - NEAR_WINDOW // 4,
        "conversation_end": end[last_turns],
    }
