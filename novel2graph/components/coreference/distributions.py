"""The distribution over characters of each reference, and its propagation along links."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from novel2graph.components.coreference.attributes import GENDER_IDS, Discourse
from novel2graph.components.coreference.references import NO_INDEX
from novel2graph.ml.weights import Array

# Character index to probability. The remaining mass means no character.
type CharacterDistribution = Mapping[int, float]
# The antecedents of each anaphor with their probabilities, the most probable first.
type AntecedentLinks = Mapping[int, Sequence[tuple[int, float]]]

TOP_COUNT = 3  # Characters kept from each distribution.
MIN_PROBABILITY = 0.03
MIN_NORMALIZER = 0.3  # Keeps an improbable candidate from being renormalized to 1.
OPPOSITE_GENDERS = {"female": "male", "male": "female"}


class DistributionTable(NamedTuple):
    """The TOP_COUNT most probable characters of each distribution, in descending order.

    Padding is NO_INDEX with probability 0. The last row, at NO_INDEX, is all padding.
    """

    characters: Array
    probabilities: Array

    @classmethod
    def from_distributions(cls, distributions: Sequence[CharacterDistribution]) -> Self:
        lengths = np.fromiter(map(len, distributions), int)
        rows = np.repeat(np.arange(len(lengths)), lengths)
        characters = np.fromiter(chain.from_iterable(distributions), int)
        probabilities = np.fromiter(chain.from_iterable(d.values() for d in distributions), float)
        columns = np.arange(len(rows)) - (np.cumsum(lengths) - lengths)[rows]
        is_kept = columns < TOP_COUNT
        kept = np.argsort(2 * rows - probabilities, kind="stable")[is_kept]
        table = cls.create_empty(len(lengths))
        table.characters[rows[kept], columns[is_kept]] = characters[kept]
        table.probabilities[rows[kept], columns[is_kept]] = probabilities[kept]
        return table

    @classmethod
    def from_candidates(cls, candidates: Array, probabilities: Array) -> Self:
        """Return a row for each row of `candidates`, of which the negative are no characters."""
        probabilities = probabilities * (
            (candidates > NO_INDEX) & (probabilities > MIN_PROBABILITY)
        )
        top = np.arange(len(candidates))[:, None], np.argsort(-probabilities)[:, :TOP_COUNT]
        table = cls.create_empty(len(candidates))
        table.characters[:-1] = np.where(probabilities[top] > 0, candidates[top], NO_INDEX)
        table.probabilities[:-1] = probabilities[top]
        return table

    @classmethod
    def create_empty(cls, row_count: int) -> Self:
        shape = (row_count + 1, TOP_COUNT)
        return cls(np.full(shape, NO_INDEX, np.int32, "F"), np.zeros(shape, np.float32, "F"))

    def get_distribution(self, index: int) -> CharacterDistribution:
        pairs = zip(
            self.characters[index].tolist(), self.probabilities[index].tolist(), strict=True
        )
        return {character: probability for character, probability in pairs if probability}

    def get_probabilities(self, indices: Array, candidates: Array) -> Array:
        """Return the probability of each row of `candidates` in the distribution at `indices`."""
        matches = np.zeros_like(candidates, np.float32)
        for characters, probabilities in zip(self.characters.T, self.probabilities.T, strict=True):
            matches += (candidates == characters[indices, None]) * probabilities[indices, None]
        return matches

    def select_characters(self, threshold: float) -> Array:
        """Return the most probable character of each row, or NO_INDEX below `threshold`."""
        return np.where(self.probabilities[:, 0] >= threshold, self.characters[:, 0], NO_INDEX)


def propagate_distributions(
    discourse: Discourse,
    links: AntecedentLinks,
    known: Mapping[int, CharacterDistribution],
    excluded: Mapping[int, Sequence[int]],
) -> DistributionTable:
    """Return a character distribution for each reference, propagated along `links`.

    `known` fixes the distributions of some references. `excluded` maps a quotation to its speaker
    and addressee, whom its "he" cannot refer to. An incidental character takes only anaphors in the
    paragraph of its name and in the next sentence.
    """
    attributes, characters = discourse.attributes, discourse.references.entities.characters
    names, paragraphs, sentences, quotes, genders = (
        attributes[name].tolist()
        for name in ("character", "paragraph", "sentence", "quote", "gender")
    )
    incidental = frozenset(np.flatnonzero(discourse.is_incidental).tolist())
    incidental_names = np.flatnonzero(discourse.is_incidental[attributes["character"]]).tolist()
    in_paragraph = {(names[index], paragraphs[index]) for index in incidental_names}
    in_sentence = {(names[index], sentences[index] + 1) for index in incidental_names}
    conflicts = [
        {index for index, c in enumerate(characters) if c.gender == OPPOSITE_GENDERS.get(gender)}
        for gender in GENDER_IDS
    ]
    certain = [*({index: 1.0} for index in range(len(characters))), {}]
    distributions: list[CharacterDistribution] = [certain[index] for index in names]
    for index, distribution in known.items():
        distributions[index] = distributions[index] or distribution
    for index, antecedents in links.items():
        if index in known:
            continue
        total: dict[int, float] = {}
        for antecedent, weight in antecedents:
            for character, probability in distributions[antecedent].items():
                total[character] = total.get(character, 0.0) + weight * probability
        normalizer, conflicting = 1.0, conflicts[genders[index]]
        for character in excluded.get(quotes[index], ()):
            normalizer -= total.pop(character, 0.0)
        distribution = distributions[index] = {}
        if not conflicting.isdisjoint(total):
            normalizer -= sum(map(total.pop, conflicting.intersection(total)))
        if normalizer < MIN_NORMALIZER:
            normalizer = MIN_NORMALIZER
        for character, probability in total.items():
            if probability > MIN_PROBABILITY and (
                character not in incidental
                or (character, paragraphs[index]) in in_paragraph
                or (character, sentences[index]) in in_sentence
            ):
                distribution[character] = probability / normalizer
    indices = [*links, *known]
    resolved = DistributionTable.from_distributions([distributions[index] for index in indices])
    table = DistributionTable.create_empty(len(names))
    table.characters[:-1, 0] = attributes["character"]
    table.probabilities[:-1, 0] = attributes["character"] != NO_INDEX
    for array, rows in zip(table, resolved, strict=True):
        array[indices] = rows[:-1]
    return table


def find_chain_heads(discourse: Discourse, links: AntecedentLinks) -> tuple[Array, Array]:
    """Return the name or noun that each pronoun's best `links` reach, and their joint probability.

    A name, a noun and a pronoun without an antecedent are their own heads.
    """
    is_pronoun = discourse.mask_forms("third").tolist()
    heads, probabilities = list(range(len(is_pronoun))), [1.0] * len(is_pronoun)
    for index, antecedents in links.items():
        if is_pronoun[index]:
            antecedent, probability = antecedents[0]
            heads[index] = heads[antecedent]
            probabilities[index] = probability * probabilities[antecedent]
    return np.array(heads, int), np.array(probabilities, np.float32)
