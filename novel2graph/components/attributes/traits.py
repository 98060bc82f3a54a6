"""Extraction of the adjectives that are distinctive of each character, each with its passages."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from novel2graph.components.attributes.statements import (
    Candidate,
    ScoredStatement,
    Statement,
    StatementFeatureExtractor,
    group_statements,
)
from novel2graph.components.evidence import select_passages
from novel2graph.components.sentiment.counts import PolaritySums, SubjectSpans, compute_log_odds
from novel2graph.components.sentiment.description import DescribedDocument
from novel2graph.document import AnnotatedDocument
from novel2graph.languages.language import load_language
from novel2graph.languages.portrayal import Slot
from novel2graph.ml.weights import Array
from novel2graph.model import TRAIT_PREFIX, Character, Evidence, get_polarity

MAX_TRAITS = 4
MIN_CONTRARY_COUNT = 3  # Of passages, for a trait against the character's polarity.
MIN_PROBABILITY = 0.82  # Chosen by cross-validation.
MIN_SUBJECT_PROBABILITY = 0.65
MIN_EVIDENCE_GRADE = 1  # "Kind" shows a colour, and "clever" does not.
MAX_CHARACTER_COUNT, MAX_PASSAGE_COUNT = 24, 60
POSSESSED_WEIGHT = 0.5  # "Her kind smile". With a passage model, only a user's word counts there.
QUOTED_PRIORITY = 0.7
LIST_RADIUS = 4  # Tokens, in which other traits make a list: "a kind, brave and simple man".
FREQUENCY_SMOOTHING = 30
SIGN_SMOOTHING = 3


def find_trait_candidates(
    described: DescribedDocument, extractor: StatementFeatureExtractor
) -> list[Candidate]:
    """Return the statements of a shipped trait word in `described`, with features."""
    annotated, polarity = described.annotated, described.polarities[0]
    document = annotated.document
    ids = {character.id for character in annotated.characters[:MAX_CHARACTER_COUNT]}
    statements = [
        each
        for each in _find_statements(described, ("called", "is"), ~polarity.is_user_row)
        if each.mention.character in ids and each.mention.probability >= MIN_SUBJECT_PROBABILITY
    ]
    counts = Counter((each.mention.character, each.value) for each in statements)
    sign_counts = Counter((s.mention.character, polarity.values[s.head]) for s in statements)
    indices = {character.id: index for index, character in enumerate(annotated.characters)}
    windows = SubjectSpans.from_bounds(described.mentions.characters, described.mentions.windows)
    context = PolaritySums(polarity.graded).count_spans({"window": windows}, {"window": 1})
    balances = compute_log_odds(context.sum_by_subject(len(indices)), context)

    def add_features(candidate: Candidate) -> Candidate:
        mention, head, _, value, *_ = candidate.statement
        sign, character = polarity.values[head], mention.character
        nearby = range(head - LIST_RADIUS, head + LIST_RADIUS + 1)
        same, opposite = (sign_counts[character, s] + SIGN_SMOOTHING for s in (sign, -sign))
        features = {
            "statement_count": math.log(counts[character, value]),
            "list_length": sum(polarity.rows.get(t) in described.trait_words for t in nearby) - 1,
            "sign": sign,
            "sign_agreement": math.log(same / opposite),
            "context_agreement": sign * balances[indices[character]],
            "is_compound": "-" in value,
            "subject_distance": math.log1p(abs(head - mention.tokens.start)),
            "has_article": "a" in document.lower[mention.tokens.stop : head],
        }
        return candidate._replace(features={**candidate.features, **features})

    candidates = extractor.build_candidates(statements, "trait", "lasting", MAX_PASSAGE_COUNT)
    return list(map(add_features, candidates))


def attach_traits(
    described: DescribedDocument,
    annotated: AnnotatedDocument,
    scored: Sequence[ScoredStatement] | None,
) -> AnnotatedDocument:
    """Return `annotated` with the sure traits in `scored`, and those that the user labelled.

    `scored` is None for a language without trait labels, where every statement counts.
    """
    document, polarity = annotated.document, described.polarities[0]
    trusted = [
        ScoredStatement(
            each,
            each.phrase,
            each.mention.probability * (POSSESSED_WEIGHT if each.construction == "has" else 1),
        )
        for each in _find_statements(
            described, ("called", "is", "has"), polarity.is_user_row | (scored is None)
        )
    ]
    groups = group_statements(
        [*trusted, *(each for each in scored or () if each.probability >= MIN_PROBABILITY)]
    )
    book_counts = Counter(polarity.rows.values())

    def get_surface_form(statement: Statement) -> str:
        """Return the value of `statement` in the script of the book."""
        word, token = statement.value, statement.head
        size = len(load_language(document.book.language).prose.token_pattern.findall(word))
        return word if word.isascii() else document.get_text(range(token, token + size))

    def update_character(character: Character) -> Character:
        by_word = groups[character.id]
        signs = {word: polarity.values[each[0].statement.head] for word, each in by_word.items()}
        totals = {word: sum(use.probability for use in each) for word, each in by_word.items()}
        sign = get_polarity(character.sentiment) or sum(signs[w] * totals[w] for w in totals)
        kept = [w for w in by_word if signs[w] * sign >= 0 or len(by_word[w]) >= MIN_CONTRARY_COUNT]
        kept.sort(key=lambda word: -totals[word] / (book_counts[word] + FREQUENCY_SMOOTHING) ** 0.5)
        traits = {get_surface_form(by_word[w][0].statement): by_word[w] for w in kept[:MAX_TRAITS]}
        evidence = {
            TRAIT_PREFIX + trait: Evidence(
                round(each[0].probability, 2), select_passages(document, (u.tokens for u in each))
            )
            for trait, each in traits.items()
        }
        colour = character.evidence.get("sentiment")
        if colour and not colour.passages:  # "Ivy was generous" shows why she is blue.
            uses = (use for word in kept for use in by_word[word])
            tokens = (
                use.tokens
                for use in uses
                if sign * polarity.grades[use.statement.head] >= MIN_EVIDENCE_GRADE
            )
            evidence["sentiment"] = replace(colour, passages=select_passages(document, tokens))
        return replace(character, traits=tuple(traits), evidence={**character.evidence, **evidence})

    return replace(annotated, characters=list(map(update_character, annotated.characters)))


def _find_statements(
    described: DescribedDocument, slots: Sequence[Slot], is_included: Array
) -> Iterator[Statement]:
    """Yield the trait words in the phrases of `slots`, except boasts and compliments.

    `is_included` is a mask over the tokens.
    """
    mentions, polarity = described.mentions, described.polarities[0]
    words = polarity.rows
    # A magnitude below 1 indicates negation or an unseen word.
    polar_tokens = np.flatnonzero(is_included & (abs(polarity.values) == 1)).tolist()
    tokens = np.array([t for t in polar_tokens if words[t] in described.trait_words], int)
    is_third_person = ~(mentions.is_self_reference | mentions.is_address)
    priorities = mentions.probabilities * np.where(mentions.is_quoted, QUOTED_PRIORITY, 1)
    for slot in slots:
        first, last = tokens.searchsorted(mentions.phrases[slot])
        lengths = np.ptp(mentions.phrases[slot], axis=0)
        for index in np.flatnonzero(is_third_person & (last > first)).tolist():
            # A long description ("a kind, brave man") is more often lasting than "was kind".
            priority = priorities[index] * lengths[index] ** 0.5
            mention = described.annotated.mentions[index]
            for head in tokens[first[index] : last[index]].tolist():
                yield Statement(mention, head, range(head, head + 1), words[head], slot, priority)
