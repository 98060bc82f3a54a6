"""The second pass of alias resolution, which settles the main cast once speakers are known."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from novel2graph.components.aliases.discourse_features import (
    DiscourseTables,
    compare_characters,
    compute_character_features,
)
from novel2graph.components.aliases.family_heads import find_family_heads
from novel2graph.components.component import Component
from novel2graph.document import AnnotatedDocument
from novel2graph.languages.language import load_language
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.dense import compute_softmax
from novel2graph.ml.weights import Array, find_weights
from novel2graph.model import Character

MODEL_NAME = "alias-characters-en"
MAIN_CHARACTER_COUNT = 40
MIN_NAME_COUNT = 3  # Fewer uses of a name give the discourse nothing to add.
MIN_MERGE_PROBABILITY = 0.55  # A wrong merge also gives false labels, so it costs more.
FIRST_PASS_FEATURE = "first_pass_logit"


class CharacterPairs(NamedTuple):
    """`pairs` are indices of `characters`, the more mentioned first."""

    characters: list[Character]
    pairs: Array
    features: dict[str, Array]


@dataclass(frozen=True)
class CharacterMerger(Component[AnnotatedDocument, CharacterPairs, Array, Mapping[str, str]]):
    """Maps the id of each character who is a duplicate to the id of the one that remains."""

    model: FeatureClassifier

    @classmethod
    def load(cls, directory: Path | None = None) -> Self:
        return cls(FeatureClassifier.load(find_weights(MODEL_NAME, directory)))

    def generate_candidates(self, document: AnnotatedDocument) -> CharacterPairs:
        return build_character_pairs(document)

    def score_candidates(self, document: AnnotatedDocument, candidates: CharacterPairs) -> Array:
        if not len(candidates.pairs):
            return np.zeros(0)
        return compute_softmax(self.model.compute_logits(candidates.features))[:, 1]

    def decode(
        self, document: AnnotatedDocument, candidates: CharacterPairs, scores: Array
    ) -> dict[str, str]:
        ids = decode_merges(candidates, scores)
        for term_id, head_id in find_family_heads(document).items():
            if term_id not in ids and (new_id := ids.get(head_id, head_id)) != term_id:
                ids = {old: new_id if new == term_id else new for old, new in ids.items()}
                ids[term_id] = new_id
        rules = load_language(document.document.book.language).names

        def is_role(id_: str) -> bool:
            character = document.characters_by_id[id_]
            parts = rules.parse_name(character.name)
            use_count = len(document.document.token_indices.get(character.name.lower(), ()))
            is_common_word = use_count > 2 * sum(character.aliases.values())
            return parts.epithet or not parts.words or is_common_word

        # "Mr. Pell" names the merged character, even if "the Rector" is more frequent.
        named = {new: old for old, new in ids.items() if is_role(new) and not is_role(old)}
        ids = {old: named.get(new, new) for old, new in ids.items()} | named
        return {old: new for old, new in ids.items() if old != new}


def build_character_pairs(annotated: AnnotatedDocument) -> CharacterPairs:
    """Return the doubtful merges among the main characters of `annotated`, with their features."""
    characters = [c for c in annotated.characters if sum(c.aliases.values()) >= MIN_NAME_COUNT]
    characters = characters[:MAIN_CHARACTER_COUNT]
    first_pass = np.array(
        [[one.doubtful_merges.get(other.id, 0) for other in characters] for one in characters]
    ).reshape(len(characters), len(characters))
    first_pass = np.maximum(first_pass, first_pass.T)
    pairs = np.argwhere(np.triu(first_pass))
    if not len(pairs):
        return CharacterPairs(characters, pairs, {})
    tables = DiscourseTables(annotated, characters)
    scores = first_pass[*pairs.T]
    features = {FIRST_PASS_FEATURE: np.log(scores / (1.001 - scores))}
    features |= {name: matrix[*pairs.T] for name, matrix in compare_characters(tables)}
    own = dict(compute_character_features(tables))
    own["total_probability"] = first_pass.sum(axis=1)
    for side, ends in zip(("larger", "smaller"), pairs.T, strict=True):
        features |= {f"{side}_{name}": values[ends] for name, values in own.items()}
        features[f"{side}_probability_share"] = scores / own["total_probability"][ends]
    return CharacterPairs(characters, pairs, features)


def decode_merges(candidates: CharacterPairs, probabilities: Array) -> dict[str, str]:
    """Return the new id of each merged character, taking the surest of `candidates` first.

    A character joins only one other, so a shared surname cannot link two of its bearers.
    """
    ids: dict[str, str] = {}
    order = np.argsort(-probabilities, kind="stable")
    is_sure = probabilities >= MIN_MERGE_PROBABILITY
    for pair in candidates.pairs[order[is_sure[order]]].tolist():
        larger, smaller = (candidates.characters[index].id for index in pair)
        if smaller not in ids and smaller not in ids.values():
            ids[smaller] = ids.get(larger, larger)
    return ids
