"""Split the turns into conversations, and assign the candidate participants of each to slots."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from novel2graph.components.coreference.attributes import Discourse
from novel2graph.components.coreference.distributions import DistributionTable
from novel2graph.components.coreference.references import NO_INDEX, Reference, References
from novel2graph.components.quotations.hmm import SLOT_COUNT
from novel2graph.components.quotations.turns import Turn
from novel2graph.ml.weights import Array
from novel2graph.model import Character

EMPTY_SLOT = -2
MAX_GAP, MAX_LONG_CONVERSATION_GAP = 250, 60  # Tokens of narration.
MIN_LONG_CONVERSATION_TURNS = 20  # Turns, after which the shorter gap ends a conversation.
LEFT_CONTEXT, RIGHT_CONTEXT = 400, 60  # Tokens searched for candidates.
SCORE_DECAY = 0.3  # The factor on a candidate's score in the next conversation.
PARTICIPANT_WEIGHT = 4  # Of a tag subject or a vocative, relative to a narrated subject.
MAX_RETAINED_CANDIDATES = 3 * SLOT_COUNT


@dataclass(frozen=True, eq=False)
class Dialogue:
    """A book's turns, with their `positions` in a conversation and their candidate `slots`."""

    discourse: Discourse
    table: DistributionTable
    positions: Array
    slots: Array

    @property
    def references(self) -> References:
        return self.discourse.references

    @property
    def turns(self) -> Sequence[Turn]:
        return self.discourse.turns

    @property
    def slot_mask(self) -> Array:
        is_filled: Array = self.slots != EMPTY_SLOT
        return is_filled

    @cached_property
    def _sparse_distributions(self) -> tuple[Array, Array, Array]:
        """The keys, reference indices and probabilities, sorted by character and reference."""
        characters, probabilities = (array[:-1] for array in self.table)
        characters = np.column_stack([characters, np.full(len(characters), NO_INDEX)])
        probabilities = np.column_stack([probabilities, 1 - probabilities.sum(axis=1)])
        entries = np.nonzero(probabilities > 0)
        keys = characters[entries] * len(self.table.characters) + entries[0]
        order = np.argsort(keys)
        return keys[order], entries[0][order], probabilities[entries][order].astype(float)

    def find_offsets(self, tokens: Array) -> Array:
        """Return each slot's offset into the cumulative counts at the `tokens` of each turn."""
        indices = np.searchsorted(self.starts, tokens)[:, None]
        keys = self.slots * len(self.table.characters) + indices
        offsets: Array = np.searchsorted(self._sparse_distributions[0], keys.T).T
        return offsets

    def accumulate_counts(self, mask: Array) -> Array:
        """Return cumulative counts of the references in `mask`, indexed by `find_offsets`."""
        _, indices, probabilities = self._sparse_distributions
        return np.concatenate([[0], np.cumsum(probabilities * mask[indices])])

    def get_slot_probabilities(self, indices: Array) -> Array:
        """Return the probability that each turn's reference in `indices` refers to each slot."""
        probabilities = self.table.get_probabilities(indices, self.slots)
        totals = self.table.probabilities[indices].sum(axis=1)
        probabilities[:, 0] = (1 - totals).clip(0) * (indices != NO_INDEX)
        return probabilities

    def shift_turns(self, values: Array, step: int) -> Array:
        """Return the `values` of the previous (`step` -1) or next (1) turn of the conversation."""
        is_same_conversation = np.roll(self.positions, -step) == self.positions + step
        shifted_values: Array = np.roll(values, -step, axis=0) * is_same_conversation[:, None]
        return shifted_values

    @cached_property
    def conversation_indices(self) -> Array:
        indices: Array = np.cumsum(self.positions == 0) - 1
        return indices

    @cached_property
    def starts(self) -> Array:
        return self.discourse.attributes["token"]

    @cached_property
    def subjects(self) -> Array:
        return np.array([turn.subject for turn in self.turns])

    @cached_property
    def vocatives(self) -> Array:
        return np.array([turn.vocative for turn in self.turns])

    def map_references[T](
        self, indices: Array, getter: Callable[[Reference], T], default: T
    ) -> Array:
        all_references = self.references.all
        return np.array(
            [
                default if index == NO_INDEX else getter(all_references[index])
                for index in indices.tolist()
            ]
        )

    def map_characters[T](self, getter: Callable[[Character], T], default: T) -> Array:
        """Return `getter` of each slot's character, or `default` for NO_INDEX and EMPTY_SLOT."""
        characters = self.references.entities.characters
        values: Array = np.array([*map(getter, characters), default, default])[self.slots]
        return values


def build_dialogue(discourse: Discourse, table: DistributionTable) -> Dialogue:
    references, turns = discourse.references, discourse.turns
    conversations = list(_split_conversations(references, turns))
    local_scores = list(_score_participants(discourse, table, conversations))
    later_scores = list(_accumulate_scores(local_scores[::-1]))[::-1]
    incidental = set(np.flatnonzero(discourse.is_incidental).tolist())
    positions: list[int] = []
    slots = []
    for conversation, scores, later in zip(
        conversations, _accumulate_scores(local_scores), later_scores, strict=True
    ):
        named = set().union(*(_find_named_participants(references, turn) for turn in conversation))
        candidates = named | (scores.keys() | later.keys()) - incidental
        ranked = sorted(
            candidates, key=lambda index: (index not in named, -scores[index] - later[index], index)
        )
        positions += range(len(conversation))
        slots += [[NO_INDEX, *ranked, *[EMPTY_SLOT] * SLOT_COUNT][:SLOT_COUNT]] * len(conversation)
    return Dialogue(discourse, table, np.array(positions), np.array(slots, order="F"))


def _accumulate_scores(local_scores: Sequence[dict[int, float]]) -> Iterator[Counter[int]]:
    """Yield each of `local_scores` plus the decayed scores of the conversations before it."""
    scores: Counter[int] = Counter()
    for local in local_scores:
        retained = scores.most_common(MAX_RETAINED_CANDIDATES)
        scores = Counter({candidate: SCORE_DECAY * score for candidate, score in retained})
        scores.update(local)
        yield scores


def _split_conversations(references: References, turns: Sequence[Turn]) -> Iterator[list[Turn]]:
    get_chapter_index = references.entities.document.get_chapter_index
    conversation: list[Turn] = []
    character_indices: set[int] = set()
    for turn in turns:
        named = _find_named_participants(references, turn)
        is_long = len(conversation) >= MIN_LONG_CONVERSATION_TURNS
        max_gap = MAX_LONG_CONVERSATION_GAP if is_long else MAX_GAP
        if conversation and (
            turn.tokens.start - conversation[-1].tokens.stop > max_gap
            or get_chapter_index(turn.tokens.start)
            != get_chapter_index(conversation[-1].tokens.start)
            or len(character_indices | named) >= SLOT_COUNT - 1
        ):
            yield conversation
            conversation, character_indices = [], set()
        conversation.append(turn)
        character_indices |= named
    yield conversation


def _find_named_participants(references: References, turn: Turn) -> set[int]:
    return {
        references.all[index].character_index
        for index in (turn.subject, turn.vocative)
        if index != NO_INDEX
    } - {NO_INDEX}


def _score_participants(
    discourse: Discourse, table: DistributionTable, conversations: Sequence[Sequence[Turn]]
) -> Iterator[dict[int, float]]:
    """Yield the weighted count of each character's references around each of `conversations`."""
    conditions = [
        discourse.mask_roles("called"),
        discourse.attributes["is_quoted"],
        discourse.mask_roles("subject"),
    ]
    all_weights = np.select(conditions, [PARTICIPANT_WEIGHT, 0.1, 1], 0.5)
    for turns in conversations:
        start = min([turns[0].tokens.start - LEFT_CONTEXT, *(tag.start for tag in turns[0].tags)])
        span = discourse.references.find_in_span(
            range(start, turns[-1].tokens.stop + RIGHT_CONTEXT)
        )
        rows = slice(span.start, span.stop)
        weights = all_weights[rows].copy()
        weights[[t.subject - span.start for t in turns if t.subject in span]] = PARTICIPANT_WEIGHT
        products = table.probabilities[rows] * weights[:, None]
        scores = np.bincount(table.characters[rows].ravel() + 1, products.ravel())[1:]
        characters = np.flatnonzero(scores)
        yield dict(zip(characters.tolist(), scores[characters].tolist(), strict=True))
