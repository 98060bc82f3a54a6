"""Weighted co-occurrence of each pair of characters."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby, islice

from novel2graph.document import NARRATION, AnnotatedDocument, Mention
from novel2graph.errors import UsageError
from novel2graph.languages.language import load_language
from novel2graph.model import Episode, Relation

Cooccurrence = tuple[int, str, str, float]  # A token index, two character ids and a weight.
CooccurrenceRule = Callable[[AnnotatedDocument], Iterable[Cooccurrence]]

MAX_NEIGHBOURS = 40  # Per mention, which keeps the cost of a list of names linear.
DIALOGUE_WEIGHT, NARRATION_WEIGHT, INDIRECT_WEIGHT = 1.0, 0.5, 0.05
MAX_SCENE_DISTANCE = 40  # Tokens between two mentions of one scene.


def parse_cooccurrence_rule(name: str) -> CooccurrenceRule:
    """Return the co-occurrence rule called `name`. Raise UsageError if there is none."""
    if name == "scene":
        return _find_scene_cooccurrences
    if name == "sentence":
        return lambda annotated: _find_unit_cooccurrences(
            annotated, annotated.document.sentence_indices
        )
    if name == "paragraph":
        return lambda annotated: _find_unit_cooccurrences(
            annotated, annotated.document.paragraph_indices
        )
    if match := re.fullmatch(r"window:([1-9][0-9]{0,8})", name):
        return partial(_find_window_cooccurrences, size=int(match[1]))
    raise UsageError(
        f"{name!r} is not a rule for ties. "
        "Use scene, sentence, paragraph or window:N, as in window:15."
    )


def compute_cooccurrence(annotated: AnnotatedDocument, rule: str = "scene") -> tuple[Relation, ...]:
    """Return the relations under `rule`, by descending weight. `source` has more mentions."""
    rank = {character.id: index for index, character in enumerate(annotated.characters)}
    chapters: defaultdict[tuple[str, str], defaultdict[int, float]] = defaultdict(
        lambda: defaultdict(float)
    )
    for token, first, second, weight in parse_cooccurrence_rule(rule)(annotated):
        if first != second:
            pair = (first, second) if rank[first] < rank[second] else (second, first)
            chapters[pair][annotated.document.get_chapter_index(token)] += weight
    relations = []
    for pair, weights in chapters.items():
        episodes = tuple(
            Episode(index, round(weight, 2)) for index, weight in sorted(weights.items())
        )
        total = round(sum(episode.weight for episode in episodes), 2)
        relations.append(Relation(*pair, total, episodes=episodes))
    return tuple(sorted(relations, key=lambda r: (-r.weight, rank[r.source], rank[r.target])))


def _find_unit_cooccurrences(
    annotated: AnnotatedDocument, unit_indices: Sequence[int]
) -> Iterator[Cooccurrence]:
    """Yield one co-occurrence for each unit of `unit_indices` that mentions both characters."""
    for _, mentions in groupby(
        annotated.mentions, key=lambda mention: unit_indices[mention.tokens.start]
    ):
        first_tokens: dict[str, int] = {}
        for mention in mentions:
            first_tokens.setdefault(mention.character, mention.tokens.start)
        order = list(first_tokens)
        for index, character_id in enumerate(order):
            for second in order[max(0, index - MAX_NEIGHBOURS) : index]:
                yield first_tokens[character_id], second, character_id, 1


def _find_window_cooccurrences(annotated: AnnotatedDocument, size: int) -> Iterator[Cooccurrence]:
    """Yield one co-occurrence for each mention within `size` words after another character's."""
    words = list(accumulate(word[0].isalnum() for word in annotated.document.words))
    for mention, earlier in _find_nearby_mentions(annotated, annotated.mentions, words, size):
        yield mention.tokens.start, earlier.character, mention.character, 1


def _find_nearby_mentions(
    annotated: AnnotatedDocument,
    mentions: Iterable[Mention],
    position: Sequence[int],
    max_distance: int,
) -> Iterator[tuple[Mention, Mention]]:
    """Yield each mention with every other character's latest one within `max_distance`.

    Pairs do not cross chapter boundaries.
    """
    for _, chapter in groupby(
        mentions, key=lambda m: annotated.document.get_chapter_index(m.tokens.start)
    ):
        latest: dict[str, Mention] = {}
        for mention in chapter:
            latest.pop(mention.character, None)
            for earlier in islice(reversed(latest.values()), MAX_NEIGHBOURS):
                if position[mention.tokens.start] - position[earlier.tokens[-1]] > max_distance:
                    break
                yield mention, earlier
            latest[mention.character] = mention


def _find_scene_cooccurrences(annotated: AnnotatedDocument) -> Iterator[Cooccurrence]:
    yield from _find_dialogue_cooccurrences(annotated)
    yield from _find_narration_cooccurrences(annotated)


def _find_dialogue_cooccurrences(annotated: AnnotatedDocument) -> Iterator[Cooccurrence]:
    """Yield a co-occurrence per addressee of a speech in `annotated`, and a weak one per name."""
    document, counted = annotated.document, set()
    for tokens, quote in zip(document.quotes, annotated.quotes, strict=True):
        key = (document.paragraph_indices[tokens.start], quote.speaker, quote.hearer)
        if quote.speaker and quote.hearer and key not in counted:
            counted.add(key)
            yield tokens.start, quote.speaker, quote.hearer, DIALOGUE_WEIGHT
    for tokens, character_id, kind, _ in annotated.mentions:
        if kind == "name" and document.quote_indices[tokens.start] != NARRATION:
            quote = annotated.quotes[document.quote_indices[tokens.start]]
            if quote.speaker and character_id != quote.hearer:
                yield tokens.start, quote.speaker, character_id, INDIRECT_WEIGHT


def _find_narration_cooccurrences(annotated: AnnotatedDocument) -> Iterator[Cooccurrence]:
    """Yield a co-occurrence per narrated paragraph of `annotated` and pair of nearby characters.

    A possessor ("Ann's letter") is absent from the scene, and gets INDIRECT_WEIGHT.
    """
    document = annotated.document
    get_syntactic_role = load_language(document.book.language).speech.get_syntactic_role
    narrated_mentions = [
        m for m in annotated.mentions if document.quote_indices[m.tokens.start] == NARRATION
    ]
    possessor_tokens = {
        m.tokens.start
        for m in narrated_mentions
        if m.kind == "name" and get_syntactic_role(document, m.tokens, "name") == "owner"
    }
    weights: dict[tuple[int, str, str], float] = {}
    for mention, earlier in _find_nearby_mentions(
        annotated, narrated_mentions, range(len(document.words)), MAX_SCENE_DISTANCE
    ):
        paragraph = document.paragraph_indices[mention.tokens.start]
        if paragraph == document.paragraph_indices[earlier.tokens.start]:
            first, second = sorted([mention.character, earlier.character])
            key = (document.paragraphs[paragraph].start, first, second)
            are_both_present = possessor_tokens.isdisjoint(
                [mention.tokens.start, earlier.tokens.start]
            )
            weights[key] = max(
                weights.get(key, 0), NARRATION_WEIGHT if are_both_present else INDIRECT_WEIGHT
            )
    for (token, first, second), weight in weights.items():
        yield token, first, second, weight
