"""Kinship phrases: the matches of `patterns`, with their owners resolved to characters."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from novel2graph.components.relations.patterns import TermMatch, match_terms
from novel2graph.components.relations.records import ELDER_KINDS
from novel2graph.document import NARRATION, AnnotatedDocument, Mention, QuoteProbabilities
from novel2graph.languages.kin import KinRules, KinshipTerm
from novel2graph.model import Character, Gender

MAX_NARRATOR_DISTANCE = 400  # Tokens from a kinship term to the narrator's nearest pronoun.
PLURAL_POSSESSIVE_PROBABILITY = 0.85  # That "their" refers to the nearest two people.


class KinshipPhrase(NamedTuple):
    """One occurrence of a kinship term with one of its owners: "their son" is two phrases."""

    tokens: range
    term: KinshipTerm
    match: TermMatch
    possessor: Mention | None  # The explicit owner: "her", "Ivy's".
    owner: str | None  # Also the speaker, in "ask Mother".
    is_address: bool = False  # "Yes, Mother."
    narrator: Mention | None = None  # For a narrated term with no possessor.


def find_phrases(annotated: AnnotatedDocument, rules: KinRules) -> list[KinshipPhrase]:
    return list(resolve_matches(annotated, match_terms(annotated, rules)))


def resolve_matches(
    annotated: AnnotatedDocument, matches: Iterable[TermMatch]
) -> Iterator[KinshipPhrase]:
    """Yield a phrase for each owner of each of `matches`, or one if it has no owner."""
    narrator_mentions = _find_narrator_mentions(annotated)
    for match in matches:
        tokens, term = match[:2]
        speaker, _ = get_speaker_and_addressee(annotated, tokens.start)
        narrator = None
        if not match.owners and annotated.document.quote_indices[tokens.start] == NARRATION:
            narrator = _find_nearest_mention(narrator_mentions, tokens.start)
        for possessor in _resolve_possessors(annotated, match, narrator) or [None]:
            owner = possessor.character if possessor else None
            is_own = speaker is not None and owner in (None, speaker)
            is_elder = match.is_used_as_name and term.kind in ELDER_KINDS and term.is_source
            if is_own and (match.is_vocative or is_elder):
                owner = speaker
            is_address = is_own and match.is_vocative
            yield KinshipPhrase(tokens, term, match, possessor, owner, is_address, narrator)


def matches_gender(character: Character, gender: Gender) -> bool:
    return "unknown" in (gender, character.gender) or gender == character.gender


def get_speaker_and_addressee(
    annotated: AnnotatedDocument, token: int
) -> tuple[str | None, str | None]:
    index = annotated.document.quote_indices[token]
    if index == NARRATION:
        return None, None
    return annotated.quotes[index].speaker, annotated.quotes[index].hearer


def get_quote_probabilities(annotated: AnnotatedDocument, token: int) -> QuoteProbabilities:
    index = annotated.document.quote_indices[token]
    return QuoteProbabilities(0, 0) if index == NARRATION else annotated.quote_probabilities[index]


def _resolve_possessors(
    annotated: AnnotatedDocument, match: TermMatch, narrator: Mention | None
) -> Sequence[Mention | None]:
    """Return the explicit owners of `match`. "Their" and "our" become a mention for each person."""
    mentions = [annotated.mentions_by_token[token] for token in match.owners]
    if (token := match.plural_possessive) is None:
        return mentions
    probabilities = {m.character: m.probability * PLURAL_POSSESSIVE_PROBABILITY for m in mentions}
    if narrator:
        probabilities[narrator.character] = narrator.probability
    elif not mentions and (speaker := get_speaker_and_addressee(annotated, token)[0]):
        probabilities[speaker] = get_quote_probabilities(annotated, token).speaker
    return [
        Mention(range(token, token + 1), character_id, "pronoun", probability)
        for character_id, probability in probabilities.items()
    ]


def _find_narrator_mentions(annotated: AnnotatedDocument) -> list[Mention]:
    narrator_ids = {character.id for character in annotated.characters if character.narrator}
    return [
        mention
        for mention in (annotated.mentions if narrator_ids else ())
        if mention.character in narrator_ids
        and mention.kind == "pronoun"
        and annotated.document.quote_indices[mention.tokens.start] == NARRATION
    ]


def _find_nearest_mention(mentions: Sequence[Mention], token: int) -> Mention | None:
    """Return the one of `mentions` before `token`, or else the one after, if it is near enough."""
    index = bisect_left(mentions, token, key=lambda mention: mention.tokens.start)
    nearest = mentions[max(0, index - 1) : index + 1]
    return next((m for m in nearest if abs(m.tokens.start - token) < MAX_NARRATOR_DISTANCE), None)
