"""Split a book's text into tokens, sentences and quotations."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count, pairwise, starmap

import numpy as np

from novel2graph.components.quotations.messages import add_message_quotations
from novel2graph.components.quotations.plays import add_play_quotations, find_speaker_labels
from novel2graph.document import Document
from novel2graph.languages.language import load_language
from novel2graph.languages.prose import TokenizationRules, Tokens
from novel2graph.model import Book

MAX_SENTENCE_LENGTH = 300  # Tokens. Bounds the algorithms that are quadratic in a sentence.


def tokenize_book(book: Book) -> Document:
    rules = load_language(book.language).prose
    tokens = _split_tokens(book, rules)
    quotations = rules.find_quotations(tokens)
    paragraph_starts = {paragraph.start for paragraph in tokens.paragraphs}
    continued = frozenset(
        index
        for index, (earlier, later) in enumerate(pairwise(quotations), start=1)
        if earlier.is_unclosed and earlier.tokens.stop == later.tokens.start in paragraph_starts
    )
    sentences = list(_split_sentences(book.text, tokens, rules))
    quotes = [quote.tokens for quote in quotations]
    document = Document(book, *tokens, sentences, quotes, continued)
    is_play = bool(find_speaker_labels(document))
    return add_play_quotations(document) if is_play else add_message_quotations(document)


def _split_tokens(book: Book, rules: TokenizationRules) -> Tokens:
    """Return the tokens of the paragraphs of `book`. Each distinct chunk is matched only once."""
    ids_by_chunk: defaultdict[str, int] = defaultdict(count().__next__)
    ids_by_paragraph = [
        list(map(ids_by_chunk.__getitem__, rules.split_chunks(book.text[start:end])))
        for start, end in book.paragraphs
    ]
    chunk_ids = np.fromiter(chain.from_iterable(ids_by_paragraph), np.intp)
    chunk_bounds = np.cumsum([0, *map(len, ids_by_paragraph)])
    lengths = np.fromiter(map(len, ids_by_chunk), np.intp)

    # The tokens of the distinct chunks, with offsets into their concatenation.
    parts = rules.token_pattern.split("\n".join(ids_by_chunk))  # Gaps and tokens alternate.
    words = np.array(list(map(rules.normalize_token, parts[1::2])), object)
    offsets = np.fromiter(map(len, parts), np.intp).cumsum()
    joined_starts = np.concatenate([[0], (lengths + 1).cumsum()])
    first_rows = np.searchsorted(offsets[:-1:2], joined_starts)

    # The start of each chunk in the text, and then the row of each of its tokens.
    totals = np.concatenate([[0], lengths[chunk_ids].cumsum()])
    gaps = np.array([start for start, _ in book.paragraphs], np.intp) - totals[chunk_bounds[:-1]]
    chunk_starts = totals[:-1] + gaps.repeat(np.diff(chunk_bounds))
    counts = np.diff(first_rows)[chunk_ids]
    token_bounds = np.concatenate([[0], counts.cumsum()])
    rows = np.arange(token_bounds[-1]) + (first_rows[chunk_ids] - token_bounds[:-1]).repeat(counts)
    shifts = (chunk_starts - joined_starts[chunk_ids]).repeat(counts)
    paragraphs = starmap(range, pairwise(token_bounds[chunk_bounds].tolist()))
    return Tokens(
        words[rows].tolist(),
        (offsets[2 * rows] + shifts).tolist(),
        (offsets[2 * rows + 1] + shifts).tolist(),
        list(filter(None, paragraphs)),
    )


def _split_sentences(text: str, tokens: Tokens, rules: TokenizationRules) -> Iterator[range]:
    for paragraph in tokens.paragraphs:
        first, stop = paragraph.start, paragraph.stop
        offset = tokens.starts[first]
        breaks = rules.find_sentence_starts(text[offset : tokens.ends[stop - 1]])
        boundaries = [
            bisect_left(tokens.starts, offset + boundary, first, stop) for boundary in breaks
        ]
        for start, end in pairwise([first, *boundaries, stop]):
            for chunk_start in range(start, end, MAX_SENTENCE_LENGTH):
                yield range(chunk_start, min(chunk_start + MAX_SENTENCE_LENGTH, end))
