"""The token window and the descriptive phrases of each mention, as arrays."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from novel2graph.document import NARRATION, AnnotatedDocument, Document
from novel2graph.languages.language import load_language
from novel2graph.languages.portrayal import Slot, Traits
from novel2graph.ml.weights import Array

WINDOW_RADIUS = 14  # Tokens on each side of a mention.
INNER_WINDOW_RADIUS = 8
MAX_PASSAGES = 3  # Kept as evidence for one prediction.
NO_CHARACTER = -1


@dataclass(frozen=True, eq=False)
class MentionTable:
    """The last axis of each array is parallel to `annotated.mentions`.

    `spans`, `windows` and each of `phrases` have a row of start and a row of stop tokens; an absent
    phrase is empty. A window stays in one sentence, and in one quotation or stretch of narration.
    `characters`, `speakers` and `addressees` are indices into `annotated.characters`, or
    NO_CHARACTER. The speaker of narration is the narrator. `is_speech_tag` marks "said IVY", whose
    addressee is that of the quotation.
    """

    characters: Array
    spans: Array
    is_name: Array
    probabilities: Array
    windows: Array
    phrases: Mapping[Slot, Array]
    quote_indices: Array
    speakers: Array
    addressees: Array
    is_speech_tag: Array

    @classmethod
    def from_document(cls, annotated: AnnotatedDocument, traits: Traits) -> Self:
        document, mentions = annotated.document, annotated.mentions
        rules = load_language(document.book.language).portrayal
        characters = index_characters(annotated, (mention.character for mention in mentions))
        spans = stack_ranges(mention.tokens for mention in mentions)
        token_quotes = _index_quote_tokens(document)
        windows = _compute_windows(annotated, spans, token_quotes)
        # Index NARRATION reads the appended last entry.
        narrator = next((c.id for c in annotated.characters if c.narrator), None)
        speakers = index_characters(annotated, [*(q.speaker for q in annotated.quotes), narrator])
        addressees = index_characters(annotated, [*(q.hearer for q in annotated.quotes), None])
        quotes = token_quotes[spans[0]]
        paragraph_breaks = stack_ranges(document.paragraphs).ravel()
        tagged = np.full(len(mentions), NARRATION)
        for edge, offset in ((windows[1], 0), (windows[0], -1)):
            adjacent = token_quotes[edge + offset]
            is_tag = (quotes == NARRATION) & (adjacent != NARRATION)
            is_tag &= (speakers[adjacent] == characters) & ~np.isin(edge, paragraph_breaks)
            tagged = np.where(is_tag, adjacent, tagged)
        return cls(
            characters,
            spans,
            np.array([mention.kind == "name" for mention in mentions], bool),
            np.array([mention.probability for mention in mentions], float),
            windows,
            rules.find_phrases(document, spans, windows, traits),
            quotes,
            speakers[quotes],
            addressees[np.maximum(quotes, tagged)],
            tagged != NARRATION,
        )

    @property
    def inner_windows(self) -> Array:
        return _clip_windows(self.spans, INNER_WINDOW_RADIUS, self.windows)

    @property
    def is_quoted(self) -> Array:
        return np.asarray(self.quote_indices != NARRATION)

    @property
    def is_self_reference(self) -> Array:
        return np.asarray(self.speakers == self.characters)

    @property
    def is_address(self) -> Array:
        return np.asarray(self.is_quoted & (self.addressees == self.characters))

    def find_phrases(self, *slots: Slot) -> Iterator[tuple[int, range]]:
        """Yield the mention index and the tokens of each phrase in `slots`, in mention order."""
        bounds = np.array([self.phrases[slot] for slot in slots])
        indices, slot_indices = np.nonzero((bounds[:, 1] > bounds[:, 0]).T)
        starts, stops = bounds[slot_indices, :, indices].T.tolist()
        return zip(indices.tolist(), map(range, starts, stops, strict=True), strict=True)


def stack_ranges(ranges: Iterable[range]) -> Array:
    """Return a row of the starts and a row of the stops of `ranges`."""
    bounds = [bound for tokens in ranges for bound in (tokens.start, tokens.stop)]
    return np.array(bounds, np.int64).reshape(-1, 2).T


def index_characters(annotated: AnnotatedDocument, ids: Iterable[str | None]) -> Array:
    """Return the index in `annotated.characters` of each of `ids`, and NO_CHARACTER for None."""
    indices: dict[str | None, int] = {c.id: n for n, c in enumerate(annotated.characters)}
    return np.array([indices.get(id_, NO_CHARACTER) for id_ in ids], np.int64)


def _index_quote_tokens(document: Document) -> Array:
    """Return `document.quote_indices` as an array, with NARRATION appended."""
    bounds = np.r_[0, stack_ranges(document.quotes).T.ravel(), len(document.words) + 1]
    indices = np.full(len(bounds) - 1, NARRATION)
    indices[1::2] = np.arange(len(document.quotes))
    return np.repeat(indices, np.diff(bounds))


def _clip_windows(spans: Array, radius: int, bounds: Array) -> Array:
    return np.array(
        [np.maximum(spans[0] - radius, bounds[0]), np.minimum(spans[1] + radius, bounds[1])]
    )


def _compute_windows(annotated: AnnotatedDocument, spans: Array, token_quotes: Array) -> Array:
    sentence_breaks = stack_ranges(annotated.document.sentences).ravel()
    breaks = np.union1d(sentence_breaks, np.flatnonzero(np.diff(token_quotes)) + 1)
    following = np.searchsorted(breaks, spans[0], "right")
    bounds = np.array([breaks[following - 1], np.maximum(breaks[following], spans[1])])
    return _clip_windows(spans, WINDOW_RADIUS, bounds)
