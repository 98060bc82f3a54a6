"""Extraction of the phrase that says who each character is: "housekeeper at Saltby Hall"."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from novel2graph.components.attributes.statements import (
    Candidate,
    ScoredStatement,
    Statement,
    StatementFeatureExtractor,
    group_statements,
)
from novel2graph.components.evidence import select_passages
from novel2graph.components.passages.candidates import PassageSelector
from novel2graph.document import NARRATION, AnnotatedDocument
from novel2graph.languages.language import load_language
from novel2graph.model import Character, Evidence

MAX_CHARACTER_COUNT, MAX_PASSAGE_COUNT = 40, 45
MIN_PROBABILITY = 0.87  # Chosen by cross-validation.
ROLE_MENTION_PRIORITY = 0.25  # "Said the doctor" is resolved by guesswork.
DOUBTFUL_PRIORITY = 0.7  # For a pronoun, and again for speech.
STORY_LENGTH, NOVEL_LENGTH = 2_000, 100_000  # Tokens.
NAME_BONUS = 0.05  # For a phrase with a name in it, which says more: "clerk to Mr. Pell".


def find_occupation_candidates(extractor: StatementFeatureExtractor) -> list[Candidate]:
    """Return the statements of an occupation in the document of `extractor`, with features."""
    annotated = extractor.annotated
    document, statements = annotated.document, list(_find_statements(annotated))
    counts = Counter((each.mention.character, each.value) for each in statements)
    value_counts = Counter(each.value for each in statements)
    stated = {(s.mention.character, s.value) for s in statements if s.construction != "role"}
    language = load_language(document.book.language)
    names, rules = language.names, language.portrayal

    @cache
    def find_field_tokens(words: frozenset[str]) -> list[int]:
        return [token for word in words for token in document.token_indices.get(word, ())]

    def add_features(candidate: Candidate) -> Candidate:
        mention, head, phrase, value, construction, _ = candidate.statement
        character, count = mention.character, counts[mention.character, value]
        parts = names.parse_name(annotated.characters_by_id[character].name)
        is_figurative = value in rules.figurative_occupations
        field_tokens = find_field_tokens(rules.occupation_fields.get(value, frozenset()) - {value})
        features = {
            "field_association": extractor.compute_association(character, field_tokens),
            # In a short text, no word is near a character much more often than by chance.
            "text_length": math.log(max(STORY_LENGTH, len(document.words)) / NOVEL_LENGTH),
            "is_figurative_noun": is_figurative,
            "is_literal_predicate": not is_figurative and construction == "copula",
            "statement_count": math.log(count),
            "other_bearer_count": math.log1p(value_counts[value] - count),
            f"determiner={document.lower[phrase.start] if phrase.start < head else ''}": 1,
            f"rank={parts.rank}": 1,
            "has_matching_title": names.parse_name(f"{value} X").title == parts.title != "",
            "is_stated_elsewhere": construction == "role" and (character, value) in stated,
            "has_complement": phrase.stop > head + 1,
            "has_name": not document.get_text(phrase)[1:].islower(),
        }
        return candidate._replace(features={**candidate.features, **features})

    candidates = extractor.build_candidates(statements, "role", "yes", MAX_PASSAGE_COUNT)
    return list(map(add_features, candidates))


def attach_occupations(
    annotated: AnnotatedDocument, scored: Sequence[ScoredStatement]
) -> AnnotatedDocument:
    """Return `annotated` with each character's likeliest occupation in `scored`, if it is sure."""
    document = annotated.document
    rules = load_language(document.book.language).portrayal
    groups = group_statements(each for each in scored if each.probability >= MIN_PROBABILITY)

    def format_phrase(each: ScoredStatement) -> str:
        return rules.format_occupation(annotated, each.statement.head, each.statement.phrase)

    def compute_rank(each: ScoredStatement) -> tuple[bool, float]:
        """Return a sort key, by which a stated phrase comes before a resolved role mention."""
        bonus = NAME_BONUS * (not format_phrase(each).islower())
        return each.statement.construction == "role", -each.probability - bonus

    def attach_occupation(character: Character) -> Character:
        if character.id not in groups:
            return character
        ranked = sorted(next(iter(groups[character.id].values())), key=compute_rank)
        passages = select_passages(document, (each.tokens for each in ranked))
        evidence = {"occupation": Evidence(round(ranked[0].probability, 2), passages)}
        return replace(
            character,
            occupation=format_phrase(ranked[0]),
            evidence={**character.evidence, **evidence},
        )

    return replace(annotated, characters=list(map(attach_occupation, annotated.characters)))


def _find_statements(annotated: AnnotatedDocument) -> Iterator[Statement]:
    """Yield the printable occupation phrases that are said of a main character of `annotated`."""
    document = annotated.document
    rules = load_language(document.book.language).portrayal
    names = {c.id: c.name.lower().split() for c in annotated.characters[:MAX_CHARACTER_COUNT]}
    for head, phrase in PassageSelector(annotated, names).rules.find_role_phrases(annotated):
        subjects = list(rules.find_phrase_subjects(annotated, head, phrase))
        if not subjects and (role := annotated.mentions_by_token.get(head)):
            subjects = [(role, "role")]
        for mention, construction in subjects:
            if mention.character not in names:
                continue
            words = rules.format_occupation(annotated, head, phrase).split()
            noun = rules.get_occupation_noun(document, head, phrase)
            # "The duchess" says nothing new of the Duchess, nor 知县 of 王知县.
            name = names[mention.character]
            if words and not (len(words) <= 2 and any(_is_title(words[-1], w) for w in name)):
                priority = ROLE_MENTION_PRIORITY if construction == "role" else mention.probability
                is_quoted = document.quote_indices[head] != NARRATION
                priority *= DOUBTFUL_PRIORITY ** ((mention.kind == "pronoun") + is_quoted)
                yield Statement(mention, head, phrase, noun, construction, priority)


def _is_title(word: str, name_word: str) -> bool:
    """Return whether `word` is the lower-case `name_word`, or in Chinese its ending."""
    return word.lower() == name_word or (not word.isascii() and name_word.endswith(word))
