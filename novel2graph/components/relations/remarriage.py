"""Evidence that a character can have two spouses in one book."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from novel2graph.components.relations.features import MIN_NOVEL_LENGTH
from novel2graph.components.relations.phrases import KinshipPhrase
from novel2graph.document import AnnotatedDocument
from novel2graph.languages.kin import KinRules

MAX_DEATH_DISTANCE = 2  # Tokens from a word to its subject: "Ivy had died".
MAX_REMARRIAGE_DISTANCE = 4  # Likewise: "Ivy was now a widow".


class MarriageHistory(NamedTuple):
    """The IDs of the characters who are said to be `dead`, and to be widowed or `remarried`.

    In a novel either cue alone is found for many who marry once, so it `needs_both`.
    """

    dead: frozenset[str] = frozenset()
    remarried: frozenset[str] = frozenset()
    needs_both: bool = False

    def permits_spouses(self, character_id: str, one: str, other: str) -> bool:
        """Return whether `character_id` can have married both `one` and `other`."""
        cues = character_id in self.remarried, not self.dead.isdisjoint((one, other))
        return all(cues) if self.needs_both else any(cues)


def find_marriage_history(
    annotated: AnnotatedDocument, phrases: Iterable[KinshipPhrase], rules: KinRules
) -> MarriageHistory:
    """Return who in `annotated` is next to a word of death, or has a "second wife" or the like."""

    def find_subjects(words: frozenset[str], radius: int) -> Iterator[str]:
        for token in annotated.document.find_tokens(words):
            nearby = map(annotated.mentions_by_token.get, range(token - radius, token + radius + 1))
            yield from (m.character for m in nearby if m and m.kind != "pronoun")

    owners = [
        phrase.owner
        for phrase in phrases
        if phrase.term.kind == "spouse"
        and phrase.owner
        and not rules.remarriage_modifiers.isdisjoint(phrase.match.modifiers)
    ]
    return MarriageHistory(
        frozenset(find_subjects(rules.death_words, MAX_DEATH_DISTANCE)),
        frozenset([*owners, *find_subjects(rules.remarriage_words, MAX_REMARRIAGE_DISTANCE)]),
        len(annotated.document.words) >= MIN_NOVEL_LENGTH,
    )
