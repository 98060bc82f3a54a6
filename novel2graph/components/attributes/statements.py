"""Statements of an attribute, and the model that judges each one with the rest of the book.

The passage model reads one sentence, and trusts its pronouns. It cannot know that "he was a prince"
is said once of a man whom the book mentions 900 times, or that "Eliza" is another Eliza.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from novel2graph.components.passages.candidates import Passage, PassageSelector, limit_passages
from novel2graph.components.passages.classifier import PassageClassifier
from novel2graph.document import NARRATION, AnnotatedDocument, Mention
from novel2graph.languages.language import load_language
from novel2graph.ml.features import Features
from novel2graph.ml.weights import Array

MIN_PASSAGE_PROBABILITY = 0.4  # The training labels cover no statement below this.
ASSOCIATION_RADIUS = 12  # Tokens.
HEDGE_RADIUS = 15  # Tokens before the attribute.
PROBABILITY_FLOOR = 0.02  # Bounds the logit of the passage model.


class Statement(NamedTuple):
    """That the `phrase` with the token `head` is said of `mention`, in a `construction`.

    `value` is the trait or the occupation noun. The passage model reads those of high `priority`.
    """

    mention: Mention
    head: int
    phrase: range
    value: str
    construction: str
    priority: float


class Candidate(NamedTuple):
    """A `statement`, the `tokens` to quote for it, and its `features`."""

    statement: Statement
    tokens: range
    features: Features


class ScoredStatement(NamedTuple):
    """A `statement`, the `tokens` to quote, and the `probability` that the attribute is true."""

    statement: Statement
    tokens: range
    probability: float


def group_statements(
    scored: Iterable[ScoredStatement],
) -> Mapping[str, Mapping[str, Sequence[ScoredStatement]]]:
    """Return `scored` by character ID and then by value, each in descending probability."""
    groups: dict[str, dict[str, list[ScoredStatement]]] = defaultdict(lambda: defaultdict(list))
    for each in sorted(scored, key=lambda each: -each.probability):
        groups[each.statement.mention.character][each.statement.value].append(each)
    return groups


@dataclass(frozen=True, eq=False)
class StatementFeatureExtractor:
    """Computes the features that traits and occupations share, for statements in `annotated`."""

    annotated: AnnotatedDocument
    classifier: PassageClassifier

    def build_candidates(
        self, statements: Sequence[Statement], head: str, label: str, max_count: int
    ) -> list[Candidate]:
        """Return the best `max_count` of `statements`, read for the `label` of the model `head`."""
        selector = PassageSelector(self.annotated, self.annotated.characters_by_id)
        by_passage: dict[Passage, Statement] = {}
        for each in statements:
            passage = selector.build_attribute_passage(each.head, each.phrase, each.mention)
            by_passage[passage._replace(priority=each.priority)] = each
        selected = limit_passages(by_passage, max_count)
        read = [
            (by_passage[passage], passage.tokens, heads[head][label])
            for passage, heads in self.classifier.classify_passages(self.annotated, selected)
            if heads[head][label] >= MIN_PASSAGE_PROBABILITY
        ]
        totals: dict[tuple[str, str], float] = defaultdict(float)
        for statement, _, probability in read:
            totals[statement.mention.character, statement.value] += probability
        document, candidates = self.annotated.document, []
        for statement, tokens, probability in read:
            repetitions = totals[statement.mention.character, statement.value] - probability
            word_tokens = document.token_indices[document.lower[statement.head]]
            features = {
                "passage": math.log(
                    (probability + PROBABILITY_FLOOR) / (1 - probability + PROBABILITY_FLOOR)
                ),
                "repetitions": math.log1p(repetitions),
                **self._compute_subject_features(statement.mention),
                **self._compute_sentence_features(statement),
                "association": self.compute_association(statement.mention.character, word_tokens),
                "word_count": math.log(len(word_tokens)) / 2,
            }
            candidates.append(Candidate(statement, tokens, features))
        return candidates

    def compute_association(self, character: str, tokens: Sequence[int]) -> float:
        """Return the log of how many of `tokens` are near `character`, relative to chance."""
        starts = self._mention_starts[character]
        windows = np.add.outer([-ASSOCIATION_RADIUS, ASSOCIATION_RADIUS], tokens)
        first, last = starts.searchsorted(windows)
        density = len(starts) / len(self.annotated.document.words)
        expected_count = (1 - math.exp(-ASSOCIATION_RADIUS * density)) * len(tokens)
        return math.log((int((last > first).sum()) + 1) / (expected_count + 1))

    @cached_property
    def _mention_starts(self) -> Mapping[str, Array]:
        starts = defaultdict(list)
        for mention in self.annotated.mentions:
            starts[mention.character].append(mention.tokens.start)
        return {character: np.array(each) for character, each in starts.items()}

    def _compute_subject_features(self, mention: Mention) -> Features:
        document = self.annotated.document
        character = self.annotated.characters_by_id[mention.character]
        starts, is_name = self._mention_starts[mention.character], mention.kind == "name"
        titles = load_language(document.book.language).names.titles
        is_short = sum(document.lower[token] not in titles for token in mention.tokens) < 2
        alias_count = character.aliases.get(document.get_text(mention.tokens), 0)
        alias_share = (alias_count + 1) / (max(character.aliases.values(), default=0) + 1)
        is_quoted = document.quote_indices[mention.tokens.start] != NARRATION
        earlier_count = int(starts.searchsorted(mention.tokens.start))
        return {
            f"subject={mention.kind}{'_in_speech' * is_quoted}": 1,
            "subject_probability": mention.probability,
            # A short name that the book seldom gives this character may be a namesake's.
            "short_name_share": math.log(alias_share) * (is_name and is_short),
            "is_full_name": is_name and not is_short,
            "mention_count": math.log(len(starts)) / 2,
            # A character is described where they are introduced.
            "earlier_mention_count": math.log1p(earlier_count) / 2,
            "is_introduction": is_name and not is_quoted and not earlier_count,
        }

    def _compute_sentence_features(self, statement: Statement) -> Features:
        document, phrase = self.annotated.document, statement.phrase
        sentence = document.get_sentence(statement.head)
        hedges = load_language(document.book.language).portrayal.hedges
        preceding = document.lower[max(sentence.start, phrase.start - HEDGE_RADIUS) : phrase.start]
        following = document.lower[phrase.stop : sentence.stop]
        return {
            f"construction={statement.construction}": 1,
            f"value={statement.value}": 1,
            "ends_clause": not "".join(following[:1]).isalpha(),
            "is_hedged": not hedges.isdisjoint(preceding),
            "is_exclamation": "!" in following or "?" in following,
        }
