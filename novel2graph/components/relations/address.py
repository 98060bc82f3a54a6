"""Features from the forms of name used by speakers and by the narrator.

A child never calls its mother "Mrs. Pell". Siblings use given names, and acquaintances titles.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import pairwise

from novel2graph.components.relations.phrases import KinshipPhrase, get_speaker_and_addressee
from novel2graph.components.relations.surnames import SurnameFeatures
from novel2graph.document import AnnotatedDocument
from novel2graph.languages.kin import KinRules

NARRATOR = ""  # As a speaker; no character has this id.


class AddressFeatures:
    """`coordinations[one][other]` counts the phrases such as "Ivy and Nora"."""

    def __init__(
        self,
        annotated: AnnotatedDocument,
        phrases: Iterable[KinshipPhrase],
        surnames: SurnameFeatures,
        rules: KinRules,
    ) -> None:
        self._names: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._parent_terms: dict[tuple[str | None, ...], Counter[str]] = defaultdict(Counter)
        self._quote_counts = Counter((quote.speaker, quote.hearer) for quote in annotated.quotes)
        self.coordinations: dict[str, Counter[str]] = defaultdict(Counter)
        self._count_names(annotated, surnames)
        self._count_coordinations(annotated, rules)
        self._count_parent_terms(annotated, phrases)

    def compute_features(self, speaker: str, other: str) -> dict[str, float]:
        """Return how `speaker` talks to and names `other`, and how the narrator names `speaker`."""
        features: dict[str, float] = {"quote_count": self._quote_counts[speaker, other]}
        features.update(self._parent_terms.get((speaker, other), {}))
        for label, pair in (("spoken", (speaker, other)), ("narrated", (NARRATOR, speaker))):
            if names := self._names.get(pair):
                total = names.total() + 1
                features |= {f"{label}_{style}_name_share": n / total for style, n in names.items()}
        return features

    def _count_parent_terms(
        self, annotated: AnnotatedDocument, phrases: Iterable[KinshipPhrase]
    ) -> None:
        """Count the parent terms in `phrases`.

        They are "Father" (said within a family), "your father" (to a child) and "my father".
        """
        for phrase in phrases:
            if phrase.owner and phrase.term[:2] == ("parent", True) and not phrase.is_address:
                speaker, addressee = get_speaker_and_addressee(annotated, phrase.tokens.start)
                if phrase.owner == speaker:
                    name = "own" if phrase.possessor else "shared"
                    self._parent_terms[speaker, addressee][f"{name}_parent_term_count"] += 1
                elif phrase.owner == addressee:
                    self._parent_terms[speaker, addressee]["addressee_parent_term_count"] += 1

    def _count_coordinations(self, annotated: AnnotatedDocument, rules: KinRules) -> None:
        """Count the coordinated names in `annotated`, which suggest siblings or a couple.

        Example: "Ivy and Nora".
        """
        for first, second in pairwise(annotated.name_mentions):
            if (
                second.tokens.start == first.tokens.stop + 1
                and annotated.document.lower[first.tokens.stop] in rules.conjunctions
                and first.character != second.character
            ):
                self.coordinations[first.character][second.character] += 1
                self.coordinations[second.character][first.character] += 1

    def _count_names(self, annotated: AnnotatedDocument, surnames: SurnameFeatures) -> None:
        document = annotated.document

        @cache
        def classify_name(character_id: str, name: str) -> str:
            """Return the style of `name`, which refers to `character_id`."""
            parts = surnames.parse_name(name)
            if parts.rank:
                return "kin" if parts.rank == "kin" else "formal"
            return "surname" if surnames.is_surname(parts.surname, character_id) else "given"

        uses: dict[tuple[str | None, str, str, int], list[range]] = defaultdict(list)
        speakers = [*(quote.speaker for quote in annotated.quotes), NARRATOR]  # NARRATION is -1.
        words, quote_indices = document.words, document.quote_indices
        for tokens, character_id, _, _ in annotated.name_mentions:
            start = tokens.start
            uses[speakers[quote_indices[start]], character_id, words[start], len(tokens)].append(
                tokens
            )
        for (speaker, named, *_), ranges in uses.items():
            if speaker is not None:
                style = classify_name(named, document.get_text(ranges[0]))
                self._names[speaker, named][style] += len(ranges)
