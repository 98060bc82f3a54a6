"""The polarity of each token of a book, according to one classification head."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from novel2graph.components.descriptors import MentionTable
from novel2graph.components.sentiment_models import SentimentModels
from novel2graph.document import Document, RecognizedEntities
from novel2graph.languages.language import load_language
from novel2graph.ml.heads import LABEL_POLARITIES, NEUTRAL, Head
from novel2graph.ml.weights import Array
from novel2graph.model import LanguageCode

NEGATION_FACTOR = -0.5  # "not kind" is weaker than "cruel".
MILD_FACTOR = 0.2  # The weight of "sharply" or "dear" outside a description.
MIN_PREDICTED_POLARITY = 0.9  # Weaker predictions for unseen words are ignored.
MAX_ENCODED_WORD_COUNT = 60  # For one book, as each takes about 0.5 ms.
PREDICTED_WORD_WEIGHT = 0.5  # Relative to a labelled word.


@dataclass(frozen=True, eq=False)
class TokenPolarity:
    """Arrays with an entry for each token. A word's polarity is on its first token."""

    values: Array
    is_user_row: Array  # Whether the user labelled it, with any label.
    is_mild: Array  # Whether it often shows only a mood or a habit of speech.
    is_name: Array
    is_negated: Array
    is_known: Array  # Whether it is in a name or a row.
    grades: Array  # From the language's list, where it has the word.
    rows: dict[int, str]  # The row that starts at a token.

    @cached_property
    def damped(self) -> Array:
        return np.multiply(self.values, MILD_FACTOR, self.values.copy(), where=self.is_mild)

    @cached_property
    def graded(self) -> Array:
        """The lexicon grade (hero or villain) of each token, or else its damped polarity."""
        return np.where(self.grades != 0, self.grades, self.damped)


class Lexicon:
    """A head's training rows as token sequences, for matching in a document.

    `common` holds the single neutral tokens, which are frequent and are not matched. `words` holds
    the other single tokens, except the user's.
    """

    def __init__(self, head: Head, language: LanguageCode) -> None:
        rules = load_language(language).prose
        self._user_rows = head.user_labels_by_text
        self._rows: dict[tuple[str, ...], str] = {}
        self.common: set[str] = set()
        self.words: dict[str, str] = {}
        lengths: dict[tuple[str, ...], set[int]] = {}
        for text, label in head.labels_by_text.items():
            is_word = text.isascii() and text.isalpha()
            tokens = (
                (text,)
                if is_word
                else tuple(map(rules.normalize_token, rules.token_pattern.findall(text)))
            )
            if len(tokens) != 1 or text in self._user_rows:
                self._rows[tokens] = text
                lengths.setdefault(tokens[:2], {1}).add(len(tokens))
            elif label == NEUTRAL:
                self.common.add(tokens[0])
            else:
                self.words[tokens[0]] = text
        self._lengths = {start: sorted(sizes, reverse=True) for start, sizes in lengths.items()}

    def find_phrases(self, document: Document) -> Iterator[tuple[int, int, str]]:
        """Yield the start, stop and text of each multi-token or user's row in `document`.

        The longest match wins, but a user's row always matches.
        """
        last_stop, words = 0, document.lower
        for start in self._find_starts(document):
            for length in self._lengths.get(tuple(words[start : start + 2]), (1,)):
                row = self._rows.get(tuple(words[start : start + length]))
                if row is not None and (start >= last_stop or row in self._user_rows):
                    last_stop = max(last_stop, start + length)
                    yield start, start + length, row
                    if row in self._user_rows:
                        break

    def _find_starts(self, document: Document) -> list[int]:
        """Return the tokens of `document` that begin with the first one or two tokens of a row."""
        ids_by_word, ids = document.word_ids
        size = len(ids_by_word)
        prefixes = [[ids_by_word.get(word) for word in prefix] for prefix in self._lengths]
        singles, pairs = (
            np.array([p for p in prefixes if len(p) == n and None not in p], int).reshape(-1, n)
            for n in (1, 2)
        )
        starts = np.flatnonzero(np.isin(ids[:-1], pairs[:, 0]) & np.isin(ids[1:], pairs[:, 1]))
        starts = starts[np.isin(ids[starts] * size + ids[starts + 1], pairs @ [size, 1])]
        return sorted([*starts.tolist(), *np.flatnonzero(np.isin(ids, singles)).tolist()])


_get_lexicon = lru_cache(maxsize=8)(Lexicon)


def match_lexicons(
    entities: RecognizedEntities, models: SentimentModels
) -> tuple[TokenPolarity, TokenPolarity]:
    """Return the token polarities of `entities` from the rows of the sentiment and relation heads.

    They do not depend on which character a name or a pronoun refers to.
    """
    document = entities.document
    language = load_language(document.book.language)
    is_name, is_negated = np.zeros((2, len(document.words)), bool)
    is_name[[index for name in entities.spans for index in name.tokens]] = True
    is_negated[list(language.portrayal.find_negated(document))] = True
    words = language.passages.find_words(document, language.portrayal.grades)
    grades = np.zeros(len(document.words))
    grades[list(words)] = list(map(language.portrayal.grades.__getitem__, words.values()))
    grades[is_name] = 0
    grades[is_negated] *= NEGATION_FACTOR
    return (
        _match_training_rows(document, models.sentiment, is_name, is_negated, grades),
        _match_training_rows(document, models.relation, is_name, is_negated, grades),
    )


def add_unseen_words(
    document: Document,
    polarities: tuple[TokenPolarity, TokenPolarity],
    mentions: MentionTable,
    models: SentimentModels,
) -> tuple[TokenPolarity, TokenPolarity]:
    """Return `polarities` with predictions for the unseen words that describe `mentions`.

    Elsewhere the predictions are mostly noise.
    """
    rules = load_language(document.book.language).portrayal
    is_known = (polarities[0].is_known | polarities[1].is_known).tobytes()
    unseen = {
        word.start: document.get_text(word).lower()
        for _, phrase in mentions.find_phrases("called", "is")
        if 0 in is_known[phrase.start : phrase.stop]
        for word in rules.find_words(document, phrase)
        if 0 in is_known[word.start : word.stop]
    }
    # A long word is more often an adjective of character than a short one.
    counts = Counter(unseen.values())
    selected = sorted(counts, key=lambda word: -counts[word] * len(word))[:MAX_ENCODED_WORD_COUNT]
    vectors, tokens = models.encoder.encode(selected), list(unseen)

    def add_predictions(polarity: TokenPolarity, head: Head) -> TokenPolarity:
        scores = head.predict_probabilities(vectors) @ LABEL_POLARITIES
        signs = np.sign(scores) * (abs(scores) > MIN_PREDICTED_POLARITY)
        predicted = dict(zip(selected, PREDICTED_WORD_WEIGHT * signs, strict=True))
        values = polarity.values.copy()
        values[tokens] = [predicted.get(word, 0) for word in unseen.values()]
        values[tokens] *= np.where(polarity.is_negated[tokens], NEGATION_FACTOR, 1)
        return replace(polarity, values=values)

    return (
        add_predictions(polarities[0], models.sentiment),
        add_predictions(polarities[1], models.relation),
    )


def _match_training_rows(
    document: Document, head: Head, is_name: Array, is_negated: Array, grades: Array
) -> TokenPolarity:
    """Return the polarities of the rows of `head` in `document`.

    A name ("Grace") counts only if the user labelled it. A user's row overrides a word's grade, and
    so does an ungraded multiword row ("kind of").
    """
    rules = load_language(document.book.language).portrayal
    lexicon, grades = _get_lexicon(head, document.book.language), grades.copy()
    is_user_row, is_mild = np.zeros((2, len(document.words)), bool)
    is_known, rows = is_name.copy(), {}
    for start, stop, row in lexicon.find_phrases(document):
        is_known[start:stop] = True
        is_user_row[start] |= (is_user := row in head.user_labels_by_text)
        if is_user or row not in rules.grades:
            grades[start:stop] = 0
        if head.labels_by_text[row] != NEUTRAL and (is_user or not is_name[start]):
            rows[start] = row
    is_word = document.map_words(lexicon.words.__contains__)
    for token in np.flatnonzero(is_word & ~is_known).tolist():
        rows[token] = lexicon.words[document.lower[token]]
    is_known |= is_word | document.map_words(lexicon.common.__contains__)
    tokens, values = np.fromiter(rows, int), np.zeros(len(document.words))
    values[tokens] = LABEL_POLARITIES[list(map(head.labels_by_text.__getitem__, rows.values()))]
    values[is_negated] *= NEGATION_FACTOR
    is_mild[tokens] = list(map(rules.mild_words.__contains__, rows.values()))
    is_mild &= ~is_user_row
    return TokenPolarity(values, is_user_row, is_mild, is_name, is_negated, is_known, grades, rows)
