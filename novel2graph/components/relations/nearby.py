"""Candidate referents of a kinship term that no pattern links to a name."""

from collections import Counter
from collections.abc import Iterator

from novel2graph.components.relations.phrases import (
    KinshipPhrase,
    get_speaker_and_addressee,
    matches_gender,
)
from novel2graph.components.relations.records import KinshipRole, RelationMention, Triple
from novel2graph.document import NARRATION, AnnotatedDocument, Document, Mention
from novel2graph.languages.kin import KinRules
from novel2graph.model import FAMILY_KINDS

MAX_NEARBY_DISTANCE, MIN_NEARBY_DISTANCE = 40, 6  # In "Ivy and her mother", Ivy is not the mother.
MAX_NEARBY_CHARACTERS = 3
ABSENCE_RADIUS = 2  # Tokens on each side of a phrase.
MAX_INTRODUCTION_DISTANCE = 60  # Tokens from a term to the first use of its referent's name.


def find_first_names(annotated: AnnotatedDocument) -> dict[str, int]:
    """Return the token of the first name mention of each character in `annotated`."""
    return {m.character: m.tokens.start for m in reversed(annotated.name_mentions)}


def is_absent(document: Document, phrase: KinshipPhrase, rules: KinRules) -> bool:
    """Return whether the referent of `phrase` is elsewhere: "Owen wrote to his wife"."""
    start = (phrase.possessor or phrase).tokens.start
    before = document.lower[max(0, start - ABSENCE_RADIUS) : start]
    after = document.lower[phrase.tokens.stop : phrase.tokens.stop + ABSENCE_RADIUS]
    return not rules.absence_words.isdisjoint(before + after)


def has_apposition(document: Document, name: Mention) -> bool:
    """Return whether a description may follow `name`: "Ann, the cook,"."""
    return "," in document.words[name.tokens.stop : name.tokens.stop + 1]


class NearbyReferents:
    """Finds the names near the phrases of `annotated`, which it must be given in book order."""

    def __init__(self, annotated: AnnotatedDocument, rules: KinRules) -> None:
        self._annotated, self._rules = annotated, rules
        self._first_names = set(find_first_names(annotated).values())
        self._role_counts = Counter[KinshipRole]()

    def find_mentions(self, phrase: KinshipPhrase) -> Iterator[RelationMention]:
        """Yield a relation to each possible referent of `phrase`. They share a score of 1.

        Example: "Ivy looked at her mother. Mrs. Pell smiled."
        """
        token, owner, term = phrase.tokens.start, phrase.owner, phrase.term
        if term.kind not in FAMILY_KINDS:
            return
        if owner is None:
            yield from self._find_viewpoint_mentions(phrase)
            return
        self._role_counts[role := KinshipRole.from_term(owner, term)] += 1
        nearest = self._find_nearest_names(phrase)
        introduced = self._find_introduction(phrase) if phrase.possessor else None
        if len(nearest) > MAX_NEARBY_CHARACTERS and "plural" not in term.flags:
            nearest = {}
        if introduced:
            nearest[introduced.character] = introduced.tokens.start
        sentence = self._annotated.document.get_sentence(token)
        for relative, start in nearest.items():
            if start not in sentence or abs(start - token) >= MIN_NEARBY_DISTANCE:
                is_introduced = introduced is not None and introduced.character == relative
                yield RelationMention(
                    Triple.from_term(relative, term, owner),
                    "nearby",
                    token,
                    1 / len(nearest),
                    probability=phrase.possessor.probability if phrase.possessor else 1,
                    referent_token=start,
                    introduction=is_introduced / self._role_counts[role],
                )

    def _find_names(self, phrase: KinshipPhrase, window: range) -> list[Mention]:
        """Return the name mentions in `window` that can be the referent of `phrase`."""
        annotated = self._annotated
        participants = get_speaker_and_addressee(annotated, phrase.tokens.start)
        excluded = phrase.owner, *participants[: 1 if phrase.is_address else 2]
        return [
            mention
            for mention in filter(None, map(annotated.mentions_by_token.get, window))
            if mention.kind == "name"
            and mention.character not in excluded
            and matches_gender(annotated.characters_by_id[mention.character], phrase.term.gender)
        ]

    def _find_nearest_names(self, phrase: KinshipPhrase) -> dict[str, int]:
        """Return the token of each character's name in the three sentences around `phrase`."""
        token, document = phrase.tokens.start, self._annotated.document
        sentences, index = document.sentences, document.sentence_indices[token]
        window = range(
            max(token - MAX_NEARBY_DISTANCE, sentences[max(0, index - 1)].start),
            min(token + MAX_NEARBY_DISTANCE, sentences[index : index + 2][-1].stop),
        )
        names = self._find_names(phrase, window)
        names.sort(key=lambda mention: -abs(mention.tokens.start - token))
        return {mention.character: mention.tokens.start for mention in names}

    def _find_introduction(self, phrase: KinshipPhrase) -> Mention | None:
        """Return the next name after the sentence of `phrase`, if it is a character's first.

        Example: "Ivy called her brother. Tom came down."
        """
        token, document = phrase.tokens.start, self._annotated.document
        window = range(document.get_sentence(token).stop, token + MAX_INTRODUCTION_DISTANCE)
        if "plural" in phrase.term.flags or self._first_names.isdisjoint(window):
            return None
        if is_absent(document, phrase, self._rules):
            return None
        name = next(iter(self._find_names(phrase, window)), None)
        is_new = name is not None and name.tokens.start in self._first_names
        return name if name and is_new and not has_apposition(document, name) else None

    def _find_viewpoint_mentions(self, phrase: KinshipPhrase) -> Iterator[RelationMention]:
        """Yield a relation to the first other name in the sentence: "Ivy looked for Grandpa"."""
        annotated, token = self._annotated, phrase.tokens.start
        elder = annotated.mentions_by_token.get(token)
        if (
            elder
            and elder[::2] == (phrase.tokens, "name")
            and phrase.narrator is None
            and annotated.document.quote_indices[token] == NARRATION
        ):
            sentence = annotated.document.get_sentence(token)
            for name in filter(None, map(annotated.mentions_by_token.get, sentence)):
                if name.kind == "name" and name.character != elder.character:
                    triple = Triple.from_term(elder.character, phrase.term, name.character)
                    yield RelationMention(triple, "nearby", token, referent_token=name.tokens.start)
                    return
