"""Role nouns that refer to one character throughout a book: "her mother", "the old man"."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from novel2graph.components.coreference.attributes import Discourse
from novel2graph.components.coreference.distributions import (
    CharacterDistribution,
    DistributionTable,
)
from novel2graph.components.coreference.references import NO_INDEX
from novel2graph.ml.weights import Array

MIN_POSSESSOR_PROBABILITY, MIN_POOLING_PROBABILITY = 0.3, 0.6
SMOOTHING_COUNT = 0.3  # Pseudo-count of uses that refer to another character.


def resolve_possessors(
    discourse: Discourse, table: DistributionTable, threshold: float = MIN_POSSESSOR_PROBABILITY
) -> Array:
    """Return the character who possesses each reference in `discourse`, or NO_INDEX.

    The last entry is padding.
    """
    possessors = np.append(discourse.attributes["possessor"], np.int64(NO_INDEX))
    characters: Array = table.select_characters(threshold)[possessors]
    return characters


def resolve_kinship_roles(
    discourse: Discourse, table: DistributionTable, speakers: Mapping[int, CharacterDistribution]
) -> Iterator[tuple[int, CharacterDistribution]]:
    """Yield the untagged uses of each possessed role in `discourse`, with its tagged distribution.

    The speaker tagged as Ann's mother is the referent of "her mother" elsewhere.
    """
    possessors = resolve_possessors(discourse, table, MIN_POOLING_PROBABILITY)
    owned = np.flatnonzero(possessors != NO_INDEX)
    indices_by_role = defaultdict(list)
    for index, possessor in zip(owned.tolist(), possessors[owned].tolist(), strict=True):
        indices_by_role[discourse.references.all[index].word, possessor].append(index)
    for indices in indices_by_role.values():
        tagged = [speakers[index] for index in indices if index in speakers]
        if len(tagged) > 1:
            pooled = defaultdict[int, float](float)
            for distribution in tagged:
                for character, probability in distribution.items():
                    pooled[character] += probability / (len(tagged) + SMOOTHING_COUNT)
            yield from ((index, pooled) for index in indices if index not in speakers)
