"""The references and turns of a book, with their attributes as arrays."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain
from typing import get_args

import numpy as np

from novel2graph.components.coreference.references import (
    NO_INDEX,
    Reference,
    References,
    is_role_match,
)
from novel2graph.components.quotations.turns import Turn
from novel2graph.document import NARRATION
from novel2graph.languages.language import load_language
from novel2graph.languages.speech import ReferenceForm, SyntacticRole
from novel2graph.ml.weights import Array
from novel2graph.model import Gender

CLAUSE_MARKS = frozenset(",;:.!?—，；：。！？")
MAX_INCIDENTAL_COUNT = 2
# In a short text every name is rare, so the most frequent one must exceed it by this factor.
MIN_FREQUENCY_RATIO = 5


def index_values[T: Hashable](values: Iterable[T]) -> dict[T, int]:
    """Return consecutive ids for the distinct `values`, in order of first occurrence."""
    return {value: index for index, value in enumerate(dict.fromkeys(values))}


FORM_IDS, SYNTACTIC_ROLE_IDS, GENDER_IDS = (
    index_values(get_args(literal)) for literal in (ReferenceForm, SyntacticRole, Gender)
)


@dataclass(frozen=True, eq=False)
class Discourse:
    references: References
    turns: Sequence[Turn]

    @cached_property
    def attributes(self) -> Mapping[str, Array]:
        """Arrays parallel to the references, such as "sentence" and "syntactic_role"."""
        return _compute_attributes(self.references, self.turns)

    @cached_property
    def token_ids(self) -> Array:
        """The index of each token's word in `Document.token_indices`. Names take the next index."""
        entities = self.references.entities
        groups = entities.document.token_indices.values()
        ids = np.empty(len(entities.document.words), np.int32)
        tokens = np.fromiter(chain.from_iterable(groups), np.int32, len(ids))
        ids[tokens] = np.repeat(np.arange(len(groups)), list(map(len, groups)))
        ids[list(entities.mentions_by_token)] = len(groups)
        return ids

    @cached_property
    def is_incidental(self) -> Array:
        """Whether each character is named once or twice, and never in a speech tag.

        Such a name is often an allusion: "strong as Hercules". The last entry is for NO_INDEX.
        """
        characters = self.attributes["character"]
        size = len(self.references.entities.characters) + 1
        counts = np.bincount(characters[characters != NO_INDEX], minlength=size)
        max_count = min(MAX_INCIDENTAL_COUNT, counts.max() / MIN_FREQUENCY_RATIO)
        is_incidental: Array = (counts > 0) & (counts <= max_count)
        is_incidental[characters[self.attributes["is_tag_subject"]]] = False
        return is_incidental

    def mask_forms(self, *forms: ReferenceForm) -> Array:
        """Return whether each reference has one of `forms`."""
        return _mask_values(self.attributes["form"], FORM_IDS, forms)

    def mask_roles(self, *syntactic_roles: SyntacticRole) -> Array:
        """Return whether each reference has one of `syntactic_roles`."""
        return _mask_values(self.attributes["syntactic_role"], SYNTACTIC_ROLE_IDS, syntactic_roles)

    def mask_compatible(self, gender: Gender) -> Array:
        """Return whether each reference can be the antecedent of an anaphor of `gender`."""
        genders = self.attributes["gender"]
        is_unknown = (genders == GENDER_IDS["unknown"]) & (gender != "nonbinary")
        is_compatible: Array = (genders == GENDER_IDS[gender]) | is_unknown | (gender == "unknown")
        return is_compatible

    def match_roles(self, indices: Array, possessors: Array, characters: Array) -> Array:
        """Return `is_role_match` for the nouns at `indices`, elementwise over 1-D arrays."""
        size = len(self.references.entities.characters) + 2
        keys = (
            self.attributes["word"][indices].astype(int) * size + possessors
        ) * size + characters
        _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
        words = [self.references.all[index].word for index in indices[firsts].tolist()]
        arguments = (possessors[firsts].tolist(), characters[firsts].tolist())
        matches = np.fromiter(map(self._is_role_match, words, *arguments, strict=True), bool)
        return matches.take(inverse)

    @cached_property
    def _is_role_match(self) -> Callable[[str, int, int], bool]:
        return cache(partial(is_role_match, self.references))


def compute_mention_features(attributes: Mapping[str, Array], indices: Array) -> dict[str, Array]:
    """Return the features of the references at `indices`, each in the shape of `indices`."""
    forms, syntactic_roles = attributes["form"][indices], attributes["syntactic_role"][indices]
    flags = ("has_gender", "is_tag_subject", "is_first_in_sentence", "is_kinship_term", "is_quoted")
    return {
        **{f"form={form}": forms == index for form, index in FORM_IDS.items()},
        **{
            f"syntactic_role={name}": syntactic_roles == n for name, n in SYNTACTIC_ROLE_IDS.items()
        },
        **{
            name: attributes[name][indices] for name in (*flags, "name_frequency", "possesses_noun")
        },
    }


def gather_values[T](table: Mapping[T, int] | Sequence[int], keys: Iterable[T]) -> Array:
    """Return the entry of `table` for each of `keys`."""
    return np.fromiter(map(table.__getitem__, keys), np.int32)  # type: ignore[arg-type]


def _mask_values(values: Array, ids: Mapping[str, int], selected: Sequence[str]) -> Array:
    mask: Array = np.array([name in selected for name in ids])[values]
    return mask


def _compute_attributes(references: References, turns: Sequence[Turn]) -> dict[str, Array]:
    document, starts = references.entities.document, references.starts
    columns = list(zip(*references.all, strict=True)) or [()] * len(Reference._fields)
    spans, forms, syntactic_roles, genders, words, character_indices, possessor_indices = columns
    tokens, characters, possessors = (
        np.array(column, np.int32) for column in (starts, character_indices, possessor_indices)
    )
    word_ids, terms = index_values(words), load_language(document.book.language).kin.terms
    encoded_words, encoded_genders = (
        gather_values(word_ids, words),
        gather_values(GENDER_IDS, genders),
    )
    name_counts = np.bincount(characters + 1)[characters + 1] * (characters != NO_INDEX)
    sentences = gather_values(document.sentence_indices, starts)
    quotes = gather_values(document.quote_indices, starts)
    is_tag_subject, possesses_noun = np.zeros((2, len(starts)), bool)
    is_tag_subject[[index for turn in turns for index in turn.subjects]] = True
    possesses_noun[possessors[possessors != NO_INDEX]] = True
    role_ids = gather_values(SYNTACTIC_ROLE_IDS, syntactic_roles).astype(np.int8)
    turn_starts = [turn.tokens.start for turn in turns]
    return {
        "token": tokens,
        "last_token": np.array([span.stop - 1 for span in spans], np.int32),
        "clause": np.searchsorted(document.find_tokens(CLAUSE_MARKS), tokens).astype(np.int32),
        "sentence": sentences,
        "paragraph": gather_values(document.paragraph_indices, starts),
        "quote": quotes,
        "turn": np.searchsorted(turn_starts, tokens, side="right").astype(np.int32),
        "form": gather_values(FORM_IDS, forms).astype(np.int8),
        "syntactic_role": role_ids,
        "subject_count": np.cumsum(role_ids == SYNTACTIC_ROLE_IDS["subject"], dtype=np.int32),
        "gender": encoded_genders,
        "word": encoded_words,
        "character": characters,
        "possessor": possessors,
        "has_gender": encoded_genders != GENDER_IDS["unknown"],
        "is_quoted": quotes != NARRATION,
        "is_tag_subject": is_tag_subject,
        "is_kinship_term": np.array([word in terms for word in word_ids], bool)[encoded_words],
        "possesses_noun": possesses_noun,
        "is_first_in_sentence": np.diff(sentences, prepend=-1) > 0,
        "name_frequency": np.sqrt(name_counts / name_counts.max(initial=1), dtype=np.float32),
    }
