"""The language-specific rules that preselect passages for the passage model."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from novel2graph.document import Document, RecognizedEntities, ResolvedEntities
from novel2graph.languages import load_word_table
from novel2graph.model import LanguageCode


@dataclass(frozen=True)
class PassageRules:
    """Lexicons hold words in lower case and, for Chinese, in simplified script."""

    relation_words: Mapping[str, float]  # With the prior that a use states a relation.
    conduct_words: Mapping[str, float]  # With the strength of the conduct or feeling.
    # For "good", "bad", "warm" and "hostile": how reliably each word shows it.
    evidence_words: Mapping[str, Mapping[str, float]]
    clause_delimiters: frozenset[str]  # Where a long sentence may be cropped.
    # The first token of each use of a lexicon's words, in ascending order, with the word.
    find_words: Callable[[Document, Collection[str]], Mapping[int, str]]
    # The head token and the whole range of each phrase like "the housekeeper at Pell Hall".
    find_role_phrases: Callable[[RecognizedEntities], Iterable[tuple[int, range]]] = lambda _: ()
    # Whether the term at this token is unlikely to be about the mention at these tokens.
    is_bystander: Callable[[ResolvedEntities, range, int], bool] = lambda *_: False
    tokens_per_word: float = 1  # Scales every length and distance of the selector.
    normalize_text: Callable[[str], str] = str  # Applied to the model's input.


def read_word_weights(language: LanguageCode, name: str) -> dict[str, float]:
    """Return the weight of each word in the table `name`, whose rows are (weight, words)."""
    rows = load_word_table(language, name)
    return {word: float(weight) for weight, words in rows for word in words.split()}


def read_graded_classes(language: LanguageCode, name: str) -> dict[str, dict[str, float]]:
    """Return each class's word strengths in the table `name`, of (class, strength, words) rows."""
    strengths: dict[str, dict[str, float]] = {}
    for label, strength, words in load_word_table(language, name):
        strengths.setdefault(label, {}).update(dict.fromkeys(words.split(), float(strength)))
    return strengths
