"""The characters and relations that each prompt lists."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from novel2graph.languages.language import load_language
from novel2graph.model import FAMILY_KINDS, Character, Relation, Summary

MAIN_COUNT, MINOR_COUNT = 28, 14
MIN_UNSPLIT_TOKENS = 8000  # For MAIN_COUNT characters. A smaller budget splits the cast.
MIN_MINOR_RELEVANCE = 250  # Five mentions, or one with a main character's name.
UNLABELLED_RELATIONS_PER_CHARACTER = 1.4


@dataclass(frozen=True)
class Group:
    """`main` characters are reviewed in full. `minor` ones are their possible aliases and kin."""

    main: Sequence[Character]
    minor: Sequence[Character]
    relations: Sequence[Relation]

    @property
    def characters(self) -> list[Character]:
        return [*self.main, *self.minor]


def build_groups(summary: Summary, max_tokens: int, fixed_tokens: int) -> list[Group]:
    """Return the groups of `summary` for prompts of `max_tokens`, with `fixed_tokens` of rules."""
    main = summary.characters[:MAIN_COUNT]
    size = MAIN_COUNT * (max_tokens - fixed_tokens) // (MIN_UNSPLIT_TOKENS - fixed_tokens)
    affinities = _compute_affinities(summary)
    return [
        _complete_group(summary, members, affinities)
        for members in _cluster_characters(main, affinities, size)
    ]


def find_doubtful_pairs(summary: Summary, characters: Sequence[Character]) -> list[frozenset[str]]:
    """Return the pairs of `characters` that may be one person, by score or by a shared name."""
    return [
        frozenset((one.id, other.id))
        for one, other, shares_name in _compare_names(summary, characters)
        if other.id in one.doubtful_merges
        or (shares_name and {one.gender, other.gender} != {"female", "male"})
    ]


def get_name_words(summary: Summary, character: Character) -> set[str]:
    """Return the given names and surnames in the aliases of `character`."""
    parse_name = load_language(summary.language).names.parse_name
    return {word for alias in character.aliases for word in parse_name(alias).words}


def _compare_names(
    summary: Summary, characters: Sequence[Character]
) -> Iterator[tuple[Character, Character, bool]]:
    """Yield each pair of `characters`, and whether they share a given name or surname."""
    words = {character.id: get_name_words(summary, character) for character in characters}
    for one, other in combinations(characters, 2):
        yield one, other, not words[one.id].isdisjoint(words[other.id])


def _compute_affinities(summary: Summary) -> Counter[frozenset[str]]:
    """Return how strongly each pair of characters in `summary` should share a prompt.

    Identity has the most weight, then family, then co-occurrence.
    """
    affinities = Counter[frozenset[str]]()
    for one, other, shares_name in _compare_names(summary, summary.characters[: 4 * MAIN_COUNT]):
        affinity = 400 * (other.id in one.doubtful_merges) + 200 * shares_name
        affinities[frozenset((one.id, other.id))] = affinity
    max_weight = max((relation.weight for relation in summary.relations), default=0) or 1
    for relation in summary.relations:
        is_family = not set(relation.kinds).isdisjoint(FAMILY_KINDS)
        affinity = 200 * is_family + round(100 * relation.weight / max_weight)
        affinities[frozenset((relation.source, relation.target))] += affinity
    return affinities


def _cluster_characters(
    characters: Sequence[Character], affinities: Counter[frozenset[str]], max_size: int
) -> list[list[Character]]:
    """Return `characters` in clusters of at most `max_size`, by single linkage on `affinities`."""
    clusters = {character.id: frozenset([character.id]) for character in characters}
    for one, other in sorted(combinations(clusters, 2), key=lambda p: -affinities[frozenset(p)]):
        if len(joined := clusters[one] | clusters[other]) <= max_size:
            clusters.update(dict.fromkeys(joined, joined))
    return [[c for c in characters if c.id in ids] for ids in dict.fromkeys(clusters.values())]


def _complete_group(
    summary: Summary, main: Sequence[Character], affinities: Counter[frozenset[str]]
) -> Group:
    main_ids = {character.id for character in main}

    def compute_relevance(character: Character) -> int:
        affinity = max(affinities[frozenset((character.id, id_))] for id_ in main_ids)
        return character.mentions * (50 + affinity)

    others = [
        character
        for character in summary.characters[: 4 * MAIN_COUNT]
        if character.id not in main_ids and compute_relevance(character) >= MIN_MINOR_RELEVANCE
    ]
    minor = sorted(others, key=compute_relevance, reverse=True)
    minor = minor[: max(2, MINOR_COUNT * len(main) // MAIN_COUNT)]
    ids = main_ids | {character.id for character in minor}
    reviewed_ids = ids & {character.id for character in summary.characters[:MAIN_COUNT]}
    relations = [
        relation
        for relation in sorted(summary.relations, key=lambda relation: -relation.weight)
        # A minor character's label reaches the page if that character is merged.
        if {relation.source, relation.target} <= (ids if relation.kinds else reviewed_ids)
        and not main_ids.isdisjoint((relation.source, relation.target))
    ]
    count = UNLABELLED_RELATIONS_PER_CHARACTER * len(main)
    return Group(main, minor, [r for rank, r in enumerate(relations) if rank < count or r.kinds])
