"""Fit the word model of the colours, by ridge regression on the annotated casts."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from novel2graph.components.sentiment.scoring import NEGATIVE, POSITIVE
from novel2graph.components.sentiment.word_model import (
    CHARACTER_CHANNELS,
    RELATION_CHANNELS,
    WordModel,
    normalize_counts,
    subtract_baseline,
)
from novel2graph.languages import load_word_list
from novel2graph.ml.weights import Array
from novel2graph.training.colour_labels import LabelledBook, encode_labels

MIN_BOOK_SHARE = 0.3  # Of the books that have a word, so that no name or setting is learnt.
MAX_SUBJECT_COUNT = 30  # Of each book.
L2_PENALTY = 1.5
IDF_SMOOTHING = 3
SCORE_SCALE = 10  # Gives the scores a deviation near 1, like the other features.


def fit_word_models(books: Sequence[LabelledBook], subsets: Sequence[Array]) -> list[WordModel]:
    """Return a model for each of `subsets`, which are masks over `books`."""
    from sklearn.linear_model import Ridge

    vocabulary = _select_vocabulary(books)
    columns = {word: column for column, word in enumerate(vocabulary)}
    channels: list[dict[str, Array]] = [{} for _ in subsets]
    for name in CHARACTER_CHANNELS | RELATION_CHANNELS:
        labels = [
            book.characters if name in CHARACTER_CHANNELS else book.relations for book in books
        ]
        labels = [each[:MAX_SUBJECT_COUNT] for each in labels]
        matrix, idf = _build_matrix(books, name, columns, [len(each) for each in labels])
        classes, weights = encode_labels([label for each in labels for label in each])
        targets = SCORE_SCALE * np.c_[classes == NEGATIVE, classes == POSITIVE].astype(np.float32)
        book_indices = np.repeat(np.arange(len(books)), [len(each) for each in labels])
        for fitted, is_training in zip(channels, subsets, strict=True):
            rows = is_training[book_indices] & (weights > 0)
            model = Ridge(L2_PENALTY, solver="lsqr", tol=1e-3, copy_X=False)
            model.fit(matrix[rows], targets[rows], weights[rows])
            fitted[name] = np.vstack([idf, model.coef_]).astype(np.float16)
    return [WordModel(vocabulary, fitted) for fitted in channels]


def _select_vocabulary(books: Sequence[LabelledBook]) -> list[str]:
    counts = Counter(
        words[index]
        for words, indices, _ in (book.observations.words for book in books)
        for index in np.unique(indices[indices >= 0]).tolist()
    )
    common = {word for word, count in counts.items() if count >= MIN_BOOK_SHARE * len(books)}
    return sorted(common - load_word_list("en", "protected_words"))


def _build_matrix(
    books: Sequence[LabelledBook], channel: str, columns: dict[str, int], sizes: Sequence[int]
) -> tuple[Array, Array]:
    """Return the inputs of `channel` for the first `sizes` subjects of `books`, and their IDF."""
    counts = [book.observations.words.count_words(channel, columns) for book in books]
    used = [each.columns[each.rows < size] for each, size in zip(counts, sizes, strict=True)]
    frequencies = np.bincount(np.concatenate(used), minlength=len(columns))
    idf = np.log((sum(sizes) + IDF_SMOOTHING) / (frequencies + IDF_SMOOTHING))
    blocks = []
    for each, size in zip(counts, sizes, strict=True):
        rows, word_columns, values = normalize_counts(each, idf)
        block, is_kept = np.zeros((size, len(columns)), np.float32), rows < size
        block[rows[is_kept], word_columns[is_kept]] = values[is_kept]
        blocks.append(subtract_baseline(block))
    return np.vstack(blocks), idf
