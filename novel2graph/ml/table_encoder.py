"""The Chinese encoder: an embedding table of characters and common words."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from novel2graph.languages.chinese.prose import simplify_text
from novel2graph.ml.digest import digest_files
from novel2graph.ml.weights import Array, load_weights

TABLE_NAME = "encoder-zh"
MAX_NGRAM_LENGTH = 4


class TableEncoder:
    """An encoder that sums the embeddings of a text's n-grams: 善良 is 善 + 良 + 善良."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.name = f"table-{digest_files([path])}"

    def encode(self, texts: Sequence[str]) -> Array:
        rows, table = self._embeddings
        vectors = np.zeros((len(texts), table.shape[1]), np.float32)
        for index, text in enumerate(map(simplify_text, texts)):
            ngrams = (
                text[start : start + size]
                for size in range(1, MAX_NGRAM_LENGTH + 1)
                for start in range(len(text) - size + 1)
            )
            vectors[index] = table[[rows[ngram] for ngram in ngrams if ngram in rows]].sum(axis=0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        return vectors

    @cached_property
    def _embeddings(self) -> tuple[Mapping[str, int], Array]:
        header, arrays = load_weights(self._path)
        return {entry: row for row, entry in enumerate(header["entries"])}, arrays["vectors"]
