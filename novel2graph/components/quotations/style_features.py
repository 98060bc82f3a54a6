"""Per-character lexical features, estimated from the book itself: words and vocatives."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Self

import numpy as np

from novel2graph.components.coreference.attributes import gather_values, index_values
from novel2graph.components.coreference.references import NO_INDEX
from novel2graph.components.quotations.conversations import Dialogue
from novel2graph.components.quotations.hmm import SLOT_COUNT
from novel2graph.ml.weights import Array

MAX_CHARACTERS = 48  # The others have too few turns for an estimate.
MAX_QUOTE_LENGTH = 100  # Tokens read of each quotation.
STYLE_PRIOR, VOCATIVE_PRIOR = 1500, 8  # Pseudo-counts of words from the whole book.


class WordUsageModel:
    """A naive Bayes model of words given the character. `words` and their `turns` are parallel."""

    def __init__(self, dialogue: Dialogue, turns: Array, words: Array, prior: float) -> None:
        word_counts = np.bincount(words)
        is_repeated = word_counts[words] > 1
        self._dialogue, self._prior, self._turns = dialogue, prior, turns[is_repeated]
        # A pair is one word in one conversation.
        keys = dialogue.conversation_indices[turns] * len(word_counts) + words
        pairs, self._pairs = np.unique(keys[is_repeated], return_inverse=True)
        conversations, self._pair_words = np.divmod(pairs, len(word_counts))
        self._pair_turns = np.flatnonzero(dialogue.positions == 0)[conversations]
        self._inverse_frequencies = len(self._turns) / word_counts[self._pair_words]
        self._lengths = np.bincount(self._turns, minlength=len(dialogue.turns))[:, None]

    @classmethod
    def from_words(cls, dialogue: Dialogue, words: Iterable[Sequence[str]], prior: float) -> Self:
        """Return the model of `words`, which has a sequence for each turn of `dialogue`."""
        turn_words = list(words)
        all_words = list(chain.from_iterable(turn_words))
        turns = np.repeat(np.arange(len(turn_words)), list(map(len, turn_words)))
        return cls(dialogue, turns, gather_values(index_values(all_words), all_words), prior)

    def compute_log_ratios(self, probabilities: Array) -> Array:
        """Return the log-likelihood ratio of each turn's words, per slot against the book.

        `probabilities` assigns turns to slots. A conversation is scored from the others only.
        """
        dialogue, turns, pairs, lengths = self._dialogue, self._turns, self._pairs, self._lengths
        sums = np.zeros(dialogue.slots.shape, order="F")
        if not len(turns):
            return sums
        ranks = _rank_characters(dialogue.slots, probabilities)
        weights = probabilities * (ranks < MAX_CHARACTERS)
        # One slot at a time, as NumPy is quickest on long 1-D arrays that fit the processor cache.
        counts = np.zeros((self._pair_words.max() + 1) * (MAX_CHARACTERS + 1), np.float32)
        offsets, slot_counts = self._pair_words * (MAX_CHARACTERS + 1), {}
        for slot in range(1, SLOT_COUNT):
            keys = offsets + ranks[:, slot].take(self._pair_turns)
            own_counts = np.bincount(pairs, weights[:, slot].take(turns)).astype(np.float32)
            np.add.at(counts, keys, own_counts)
            slot_counts[slot] = keys, own_counts
        sums[:, :1] = lengths * np.log(self._prior)
        for slot, (keys, own_counts) in slot_counts.items():
            scaled = (counts.take(keys) - own_counts).clip(0) * self._inverse_frequencies
            log_counts = np.log(scaled + self._prior, dtype=np.float32)
            sums[:, slot] = np.bincount(turns, log_counts.take(pairs), len(sums))
        own_keys = dialogue.conversation_indices[:, None] * SLOT_COUNT + np.arange(SLOT_COUNT)
        totals = _sum_by_key(ranks, weights * lengths) - _sum_by_key(own_keys, weights * lengths)
        ratios: Array = (sums - lengths * np.log(totals + self._prior)) / np.sqrt(lengths.clip(1))
        return ratios


def build_word_model(dialogue: Dialogue) -> WordUsageModel:
    """Return the model of the distinct words of each turn in `dialogue`, names excluded."""
    document, token_ids = dialogue.references.entities.document, dialogue.discourse.token_ids
    turns, starts, stops = np.array(
        [
            (index, document.quotes[quote].start, document.quotes[quote].stop)
            for index, turn in enumerate(dialogue.turns)
            for quote in turn.quotes
        ]
    ).T
    lengths = (stops - starts).clip(max=MAX_QUOTE_LENGTH)
    tokens = np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    words, name_id = token_ids[tokens], len(document.token_indices)
    keys = np.sort((np.repeat(turns, lengths) * name_id + words)[words != name_id])
    turns, words = np.divmod(keys[np.diff(keys, prepend=-1) > 0], name_id)
    return WordUsageModel(dialogue, turns, words, STYLE_PRIOR)


def build_vocative_model(dialogue: Dialogue) -> WordUsageModel:
    """Return the model of the vocative of each turn in `dialogue`."""
    turns = np.flatnonzero(dialogue.vocatives != NO_INDEX)
    words = dialogue.discourse.attributes["word"][dialogue.vocatives[turns]]
    return WordUsageModel(dialogue, turns, words, VOCATIVE_PRIOR)


def compute_style_features(
    dialogue: Dialogue, style: WordUsageModel, vocatives: WordUsageModel
) -> dict[str, Array]:
    """Return lexical features, estimated from `dialogue` turns with resolved tags and vocatives."""
    is_noun_vocative = dialogue.map_references(
        dialogue.vocatives, lambda reference: reference.form != "name", False
    )
    speaker_probabilities = dialogue.get_slot_probabilities(dialogue.subjects)
    addressee_probabilities = dialogue.get_slot_probabilities(dialogue.vocatives)
    # The addressee of a tagged turn is most often the speaker of the next.
    next_speaker_probabilities = dialogue.shift_turns(speaker_probabilities, 1) * (
        speaker_probabilities < 0.5
    )
    features = {
        "speaker_word_log_ratio": style.compute_log_ratios(speaker_probabilities),
        "addressee_word_log_ratio": style.compute_log_ratios(
            np.maximum(addressee_probabilities, next_speaker_probabilities)
        ),
        "speaker_vocative_log_ratio": vocatives.compute_log_ratios(speaker_probabilities),
        "addressee_vocative_log_ratio": vocatives.compute_log_ratios(next_speaker_probabilities)
        * is_noun_vocative[:, None],
    }
    return features | {
        f"next_turn_{name}": dialogue.shift_turns(features[name], 1) for name in features
    }


def _rank_characters(slots: Array, probabilities: Array) -> Array:
    """Return the rank of each of `slots` by turn count.

    Non-characters and rare speakers share the last rank.
    """
    keys = slots.clip(NO_INDEX) + 1
    turn_counts = np.bincount(keys.ravel(), probabilities.ravel())
    ranks: Array = np.argsort(np.argsort(-turn_counts[1:], kind="stable")).clip(max=MAX_CHARACTERS)
    return np.asarray(np.append(MAX_CHARACTERS, ranks).take(keys))


def _sum_by_key(keys: Array, weights: Array) -> Array:
    """Return, for each entry of `keys`, the sum of the `weights` that have the same key."""
    totals: Array = np.bincount(keys.ravel(), weights.ravel())[keys]
    return totals
