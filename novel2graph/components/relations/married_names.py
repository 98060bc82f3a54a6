"""Features from married names that alias resolution gave to nobody who matters.

A few late uses of "Mrs. Pell" near Ivy suggest that she has married Pell.
"""

from bisect import bisect_left
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from novel2graph.components.relations.records import FeatureItems
from novel2graph.components.relations.surnames import SurnameFeatures
from novel2graph.document import AnnotatedDocument
from novel2graph.languages.names import NameParts

MAX_STRAY_SHARE = 0.15  # Of a woman's mentions, for another character to be her married name.
MAX_NEARBY_DISTANCE = 150  # Tokens.


class _MarriedName(NamedTuple):
    parts: NameParts
    character: str


class MarriedNameFeatures:
    def __init__(self, annotated: AnnotatedDocument, surnames: SurnameFeatures) -> None:
        self._annotated, self._surnames = annotated, surnames
        self._starts: dict[str, list[int]] = defaultdict(list)
        self._uses: dict[_MarriedName, list[int]] = defaultdict(list)
        women = {c.id for c in annotated.characters if c.gender == "female"}
        uses: dict[tuple[str, ...], list[range]] = defaultdict(list)
        for tokens, character_id, _, _ in annotated.name_mentions:
            if character_id in women:
                self._starts[character_id].append(tokens.start)
                if len(tokens) > 1:
                    words = annotated.document.words[tokens.start : tokens.stop]
                    uses[character_id, *words].append(tokens)
        for (character_id, *_), ranges in uses.items():
            parts = surnames.parse_name(annotated.document.get_text(ranges[0]))
            if parts.rank in ("married", "noble") and not parts.given:
                self._uses[_MarriedName(parts, character_id)] += [each.start for each in ranges]
        self._names_by_husband: dict[str, list[_MarriedName]] = {}

    def compute_features(self, woman: str, man: str) -> FeatureItems:
        """Yield the uses of a wife's name of `man`: by `woman`, by a rival, and by neither."""
        characters = self._annotated.characters_by_id
        if woman not in self._starts or characters[man].gender != "male":
            return
        if man not in self._names_by_husband:
            self._names_by_husband[man] = [
                name for name in self._uses if self._surnames.is_wife_name(name.parts, man)
            ]
        groups: dict[str, list[int]] = defaultdict(list)
        for name in self._names_by_husband[man]:
            is_rare = (
                characters[name.character].mentions < MAX_STRAY_SHARE * characters[woman].mentions
            )
            group = "own" if name.character == woman else "stray" if is_rare else "rival"
            groups[group] += self._uses[name]
        for group, tokens in groups.items():
            yield f"{group}_married_name_count", len(tokens)
            yield (
                f"{group}_married_name_position",
                sum(tokens) / len(tokens) / len(self._annotated.document.words),
            )
        if strays := groups.get("stray"):
            find_index = partial(bisect_left, self._starts[woman])
            near_count = sum(
                find_index(token - MAX_NEARBY_DISTANCE) < find_index(token + MAX_NEARBY_DISTANCE)
                for token in strays
            )
            yield "stray_married_name_nearby_share", near_count / (len(strays) + 1)
