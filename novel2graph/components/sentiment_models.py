"""The gender and sentiment models, loaded once for any number of books."""

from dataclasses import dataclass
from pathlib import Path

from novel2graph.errors import UsageError
from novel2graph.files import CLASSIFIERS, get_cache_directory
from novel2graph.ml.digest import digest_files
from novel2graph.ml.encoders import Encoder
from novel2graph.ml.heads import Head, Task, format_head_name
from novel2graph.ml.weights import find_weights
from novel2graph.model import LanguageCode


@dataclass(frozen=True, eq=False)
class SentimentModels:
    """The sentence encoder and its three heads."""

    encoder: Encoder
    sentiment: Head
    relation: Head
    gender: Head


def load_sentiment_models(
    encoder: Encoder,
    language: LanguageCode = "en",
    directory: Path | None = None,
) -> SentimentModels:
    """Return the heads for `encoder`, from `directory` where present and else the shipped ones."""
    return SentimentModels(
        encoder,
        sentiment=load_head("sentiment", encoder, language, directory),
        relation=load_head("relation", encoder, language, directory),
        gender=load_head("gender", encoder, language, directory),
    )


def load_head(task: Task, encoder: Encoder, language: LanguageCode, directory: Path | None) -> Head:
    path = find_weights(format_head_name(task, language), directory)
    head = Head.load(path) if path.exists() else None
    if head and head.encoder == encoder.name:
        return head
    if head and path.parent != CLASSIFIERS:
        raise UsageError(
            f"{path} was trained for the encoder {head.encoder}, not {encoder.name}. "
            "Give the same --encoder here and to `novel2graph train`."
        )
    return _load_or_train_head(task, encoder, language)


def _load_or_train_head(task: Task, encoder: Encoder, language: LanguageCode) -> Head:
    import hashlib

    from novel2graph.training.heads import train_head
    from novel2graph.training.rows import list_bundled_files

    key = f"{encoder.name} {digest_files(list_bundled_files(task, language))}"
    directory = get_cache_directory() / "heads" / hashlib.sha256(key.encode()).hexdigest()[:16]
    path = directory / f"{format_head_name(task, language)}.npz"
    if not path.exists():
        train_head(task, language, encoder).save(directory)
    return Head.load(path)
