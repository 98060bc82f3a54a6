"""Titles used alone (皇叔, 县尊), which mean the nearest person whose name has that title."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from novel2graph.document import Mention, ResolvedEntities
from novel2graph.languages import load_word_table
from novel2graph.languages.chinese.names.parts import TITLES, parse_name
from novel2graph.languages.chinese.segments import segment_document
from novel2graph.languages.chinese.vocabulary import build_alternation, load_words

# Characters to the nearest mention of a bearer, and of the only bearer of a title that speaks.
MAX_BEARER_DISTANCE, MAX_SOLE_BEARER_DISTANCE = 1000, 20_000
MIN_TITLED_COUNT = 3  # Uses of a name with the title, for its owner to be a bearer.
MIN_NEAR_SHARE = 0.7  # With fewer uses near a bearer, unnamed people have the title too.
MAX_BEARER_COUNT = 3
_SYNONYMS = {
    title: titles.split()[0]
    for (titles,) in load_word_table("zh", "title_synonyms")
    for title in titles.split()
}
_DISTINCTIVE_TITLE = re.compile(
    "(?<![个位名是为做当任拜封升授的])"  # After these, it is an office and not its holder.
    + build_alternation(
        title
        for title in {
            *TITLES.keys() - load_words("person_nouns") - load_words("not_names"),
            *_SYNONYMS,
        }
        if len(title) > 1 and (title in _SYNONYMS or TITLES[title][0] in ("office", "noble"))
    )
    + "(?![们府衙室])"
)


def find_bare_title_mentions(entities: ResolvedEntities) -> Iterator[Mention]:
    """Yield a mention for each title that only a few characters of `entities` have."""
    text, words = segment_document(entities.document)
    by_token = entities.mentions_by_token
    bearers = defaultdict[str, set[str]](set)
    for character in entities.characters:
        for alias, count in character.aliases.items():
            if count >= MIN_TITLED_COUNT and (title := parse_name(alias).title):
                bearers[_SYNONYMS.get(title, title)].add(character.id)
    spans_by_title = defaultdict[str, list[range]](list)
    for match in _DISTINCTIVE_TITLE.finditer(text):
        start, stop = match.span()
        if start in words and by_token.keys().isdisjoint(range(start - 1, stop + 1)):
            spans_by_title[match[0]].append(range(start, stop))
    index = MentionIndex(entities.mentions)
    for title, spans in spans_by_title.items():
        candidates = bearers[_SYNONYMS.get(title, title)]
        if 0 < len(candidates) <= MAX_BEARER_COUNT:
            is_name = (
                len(candidates) == 1 and text.count(f"{title}道") + text.count(f"{title}说") > 2
            )
            limit = MAX_SOLE_BEARER_DISTANCE if is_name else MAX_BEARER_DISTANCE
            nearest = [index.find_nearest(candidates, span.start) for span in spans]
            mentions = [
                Mention(span, id_)
                for span, (distance, id_) in zip(spans, nearest, strict=True)
                if distance <= limit
            ]
            if len(mentions) >= MIN_NEAR_SHARE * len(spans):
                yield from mentions


class MentionIndex:
    """The first tokens of `mentions`, by character id."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        self._starts = defaultdict[str, list[int]](list)
        for mention in mentions:
            self._starts[mention.character].append(mention.tokens.start)

    def find_nearest(self, character_ids: Iterable[str], index: int) -> tuple[int, str]:
        """Return the distance and id of the one of `character_ids` named nearest to `index`."""
        return min(
            (abs(start - index), id_)
            for id_ in character_ids
            for row in [bisect_left(self._starts[id_], index)]
            for start in self._starts[id_][max(0, row - 1) : row + 1]
        )
