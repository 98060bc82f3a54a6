"""The records that pass between stages: Document, ResolvedEntities, AnnotatedDocument.

Here a position is the index of a token. In English a token is a word, a clitic ("'s", "n't") or
a punctuation mark; in Chinese it is one character.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, pairwise
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from novel2graph.model import Book, Character, EntityType, Quote, Relation, Span

if TYPE_CHECKING:
    from numpy.typing import NDArray

NARRATION = -1


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    """A tokenised book, with its paragraphs, sentences and quotations as token ranges.

    `words` have one spelling for each apostrophe and dash. Emphasis marks are not tokens, and an
    abbreviation keeps its full stop ("Mr."). A quotation includes its marks and never crosses a
    paragraph: a longer speech is several, and all but the first are listed in `continued`.
    """

    book: Book
    words: Sequence[str]
    starts: Sequence[int]
    ends: Sequence[int]
    paragraphs: Sequence[range]
    sentences: Sequence[range]
    quotes: Sequence[range]
    continued_quotes: frozenset[int]

    @cached_property
    def lower(self) -> list[str]:
        lowered = {word: word.lower() for word in set(self.words)}
        return list(map(lowered.__getitem__, self.words))

    @cached_property
    def paragraph_indices(self) -> list[int]:
        return self._index_tokens(self.paragraphs)

    @cached_property
    def sentence_indices(self) -> list[int]:
        return self._index_tokens(self.sentences)

    @cached_property
    def quote_indices(self) -> list[int]:
        """The quotation index of each token, or NARRATION."""
        return self._index_tokens(self.quotes)

    @cached_property
    def _chapter_breaks(self) -> list[int]:
        """The first token of every chapter but the first."""
        return [bisect_left(self.starts, chapter.start) for chapter in self.book.chapters[1:]]

    def get_chapter_index(self, token: int) -> int:
        return bisect_right(self._chapter_breaks, token)

    def find_tokens(self, words: Container[str]) -> list[int]:
        """Return the sorted indices of the tokens whose lower-case form is in `words`."""
        found = filter(words.__contains__, self.token_indices)
        return sorted(chain.from_iterable(map(self.token_indices.__getitem__, found)))

    @cached_property
    def word_ids(self) -> tuple[Mapping[str, int], NDArray[Any]]:
        """The ID of each lower-case form, in the order of first occurrence, and of each token."""
        import numpy as np

        ids_by_word: defaultdict[str, int] = defaultdict(count().__next__)
        ids = np.fromiter(map(ids_by_word.__getitem__, self.lower), np.intp, len(self.words))
        return dict(ids_by_word), ids

    @cached_property
    def token_indices(self) -> Mapping[str, list[int]]:
        """The indices of each lower-case form, in the order of first occurrence."""
        import numpy as np

        ids_by_word, ids = self.word_ids
        # NumPy sorts integers of up to 16 bits by radix.
        order = ids.astype(np.min_scalar_type(len(ids_by_word))).argsort(stable=True).tolist()
        bounds = pairwise([0, *np.bincount(ids).cumsum().tolist()])
        return {word: order[a:b] for word, (a, b) in zip(ids_by_word, bounds, strict=True)}

    def map_words(self, function: Callable[[str], object], dtype: type = bool) -> NDArray[Any]:
        """Return `function` of each token's lower-case form, with one call for each form."""
        import numpy as np

        ids_by_word, ids = self.word_ids
        return np.fromiter(map(function, ids_by_word), dtype, len(ids_by_word)).take(ids)

    def get_sentence(self, token: int) -> range:
        return self.sentences[self.sentence_indices[token]]

    def get_span(self, tokens: range) -> Span:
        return Span(self.starts[tokens.start], self.ends[tokens.stop - 1])

    def find_span_tokens(self, start: int, end: int) -> range:
        """Return the tokens that begin between the character offsets `start` and `end`."""
        return range(bisect_left(self.starts, start), bisect_left(self.starts, end))

    def get_text(self, tokens: range) -> str:
        """Return the source text of `tokens` on one line, without emphasis marks."""
        start, end = self.starts[tokens.start], self.ends[tokens.stop - 1]
        space = "" if self.book.language == "zh" else " "
        return space.join(self.book.text[start:end].replace("_", "").split())

    def _index_tokens(self, parts: Sequence[range]) -> list[int]:
        indices = [NARRATION] * len(self.words)
        for index, part in enumerate(parts):
            indices[part.start : part.stop] = [index] * len(part)
        return indices


class EntitySpan(NamedTuple):
    """One proper name with its title, or a Chinese place noun. Entity spans never overlap."""

    tokens: range
    type: EntityType


class Mention(NamedTuple):
    """One reference to a character: by name, by pronoun, or by role ("her aunt", "the doctor")."""

    tokens: range
    character: str
    kind: Literal["name", "pronoun", "role"] = "name"
    probability: float = 1.0  # That `tokens` refer to `character`.


class QuoteProbabilities(NamedTuple):
    """The probability of a `Quote`'s speaker and of its addressee; 0 where that is None."""

    speaker: float
    addressee: float


@dataclass(frozen=True, eq=False, repr=False)
class RecognizedEntities:
    """A document and its entity spans, in order."""

    document: Document
    spans: Sequence[EntitySpan]


@dataclass(frozen=True, eq=False, repr=False)
class ResolvedEntities(RecognizedEntities):
    """A document with its characters and their name mentions, in order."""

    characters: Sequence[Character]
    mentions: Sequence[Mention]

    @cached_property
    def characters_by_id(self) -> Mapping[str, Character]:
        return {character.id: character for character in self.characters}

    @cached_property
    def name_mentions(self) -> Sequence[Mention]:
        return [mention for mention in self.mentions if mention.kind == "name"]

    @cached_property
    def mentions_by_token(self) -> Mapping[int, Mention]:
        """The mention that covers each token, where there is one."""
        return {token: mention for mention in self.mentions for token in mention.tokens}


@dataclass(frozen=True, eq=False, repr=False)
class AnnotatedDocument(ResolvedEntities):
    """Resolved entities whose mentions include pronouns and roles.

    `quotes` and `quote_probabilities` are parallel to `document.quotes`.
    """

    quotes: Sequence[Quote]
    relations: Sequence[Relation] = ()
    quote_probabilities: Sequence[QuoteProbabilities] = ()
