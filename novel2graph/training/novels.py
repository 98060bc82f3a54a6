"""Training texts, tokenised and resolved by the same pipeline as a run."""

import re
from functools import lru_cache
from pathlib import Path

from novel2graph.components.tokenization import tokenize_book
from novel2graph.document import Document
from novel2graph.model import Book, Chapter, LanguageCode, Span
from novel2graph.pipeline import Pipeline
from novel2graph.readers import read_book
from novel2graph.settings import Settings
from novel2graph.training.litbank import list_training_novels


@lru_cache(maxsize=1)  # Every recipe of a rebuild calls it.
def tokenize_novels(litbank: Path) -> dict[Path, Document]:
    return {novel: tokenize_book(read_book(novel)) for novel in list_training_novels(litbank)}


def load_training_pipeline(directory: Path, language: LanguageCode = "en") -> Pipeline:
    """Return the pipeline with the classifiers that `directory` has so far."""
    return Pipeline(Settings(classifiers=directory), language)


def tokenize_lines(text: str, language: LanguageCode) -> Document:
    """Return the document of `text` with each line as a paragraph, and none skipped."""
    lines = tuple(Span(*line.span()) for line in re.finditer(".+", text))
    return tokenize_book(Book("", None, language, text, (Chapter("", 0, len(text)),), lines))
