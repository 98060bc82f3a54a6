"""Distillation of the Chinese encoder's embedding table.

Each entry concatenates a sentence encoder's word embedding and BERT's input embedding of a single
character. Single characters carry most of the meaning in classical Chinese.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from novel2graph.extras import require_extra
from novel2graph.languages.chinese.prose import simplify_text
from novel2graph.ml.hub import guard_download
from novel2graph.ml.table_encoder import MAX_NGRAM_LENGTH, TABLE_NAME
from novel2graph.ml.weights import Array, ModelCard, save_weights

WORD_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORD_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
CHARACTER_MODEL = "google-bert/bert-base-chinese"
CHARACTER_REVISION = "8f23c25b06e129b6c986331a13d8d025a92cf0ea"
WORD_DIMENSION, CHARACTER_DIMENSION = 192, 128
BATCH_SIZE = 256
QUANTIZATION_SCALE = 12  # int8 units per standard deviation.
_ENTRY = re.compile(f"[一-鿿]{{1,{MAX_NGRAM_LENGTH}}}")


def build_embedding_table(output_directory: Path) -> None:
    """Write the table to `output_directory`. It must be built before the heads that use it."""
    require_extra("bert", "distilling the Chinese encoder")
    models = f"{WORD_MODEL} and {CHARACTER_MODEL}"
    with guard_download(models, "hf download MODEL", "its cache as HF_HUB_CACHE"):
        embeddings = [_compute_word_vectors(), _load_character_vectors()]
    entries = sorted({entry for vocabulary, _ in embeddings for entry in vocabulary})
    row_by_entry = {entry: row for row, entry in enumerate(entries)}
    columns = []
    for (vocabulary, vectors), dimension in zip(
        embeddings, (WORD_DIMENSION, CHARACTER_DIMENSION), strict=True
    ):
        columns.append(np.zeros((len(entries), dimension)))
        columns[-1][[row_by_entry[entry] for entry in vocabulary]] = _reduce_dimension(
            vectors, dimension
        )
    table = (QUANTIZATION_SCALE * np.hstack(columns)).round().clip(-127, 127).astype(np.int8)
    card = ModelCard(
        "Turns a Chinese word or phrase into the vector that the heads read.",
        f"A table of 8-bit vectors. The first {WORD_DIMENSION} columns are principal components "
        "of a sentence encoder's output for each Chinese piece of its vocabulary; the other "
        f"{CHARACTER_DIMENSION} are those of BERT's input vectors for single characters. A text "
        "is the sum of the entries in it. The cards of the `-zh` heads give its accuracy.",
        f"Distilled from `{WORD_MODEL}` (Reimers and Gurevych) and `{CHARACTER_MODEL}` (Devlin, "
        "Chang, Lee and Toutanova), both under the Apache-2.0 licence.",
        {"Entries": f"{len(entries):,}"},
    )
    save_weights(
        output_directory / f"{TABLE_NAME}.npz", {"entries": entries}, {"vectors": table}, card
    )


def _compute_word_vectors() -> tuple[Sequence[str], Array]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(WORD_MODEL, revision=WORD_REVISION)
    model = AutoModel.from_pretrained(WORD_MODEL, revision=WORD_REVISION)
    tokens = {simplify_text(token) for token in tokenizer.get_vocab() if _ENTRY.fullmatch(token)}
    words = sorted(tokens, key=lambda word: (len(word), word))
    vectors = []
    for start in range(0, len(words), BATCH_SIZE):
        batch = tokenizer(words[start : start + BATCH_SIZE], padding=True, return_tensors="pt")
        with torch.inference_mode():
            states, mask = model(**batch).last_hidden_state, batch["attention_mask"][..., None]
            vectors.append(((states * mask).sum(1) / mask.sum(1)).numpy())
    return words, np.vstack(vectors)


def _load_character_vectors() -> tuple[Sequence[str], Array]:
    from transformers import AutoModel, AutoTokenizer

    ids = AutoTokenizer.from_pretrained(CHARACTER_MODEL, revision=CHARACTER_REVISION).get_vocab()
    model = AutoModel.from_pretrained(CHARACTER_MODEL, revision=CHARACTER_REVISION)
    characters = sorted(c for c in ids if len(c) == 1 and _ENTRY.match(c) and simplify_text(c) == c)
    vectors = model.get_input_embeddings().weight.detach().numpy()
    return characters, vectors[[ids[character] for character in characters]]


def _reduce_dimension(vectors: Array, dimension: int) -> Array:
    """Return `dimension` half-whitened principal components, scaled to equal total variance."""
    left_vectors, singular_values, _ = np.linalg.svd(
        vectors - vectors.mean(axis=0), full_matrices=False
    )
    reduced = left_vectors[:, :dimension] * np.sqrt(singular_values[:dimension])
    scaled: Array = reduced / reduced.std() * np.sqrt(CHARACTER_DIMENSION / dimension)
    return scaled
