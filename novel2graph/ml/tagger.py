"""A Hugging Face token-classification model that tags the words of passages of any length."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from logging import ERROR
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from novel2graph.errors import SetupError, UsageError
from novel2graph.ml.dense import compute_softmax
from novel2graph.ml.hub import configure_hub_client, guard_download, is_hub_name
from novel2graph.ml.pooling import compute_span_probabilities, decode_pooled_entities
from novel2graph.ml.tags import (
    OUTSIDE,
    LabelledSpan,
    Passage,
    decode_tags,
    split_tag,
)
from novel2graph.ml.weights import Array

MAX_WINDOW_TOKENS = 512
MAX_BATCH_TOKENS = 1024
_UNQUALIFIED_HUB_NAME = re.compile(r"[a-z-]*berta?-(base|large)[a-z-]*")  # bert-base-chinese


class Window(NamedTuple):
    """A slice of a passage that fits the model's context.

    `word_ranges` maps the index of each word-initial token to its word (in Chinese, its words).
    """

    passage_index: int
    token_ids: list[int]
    word_ranges: dict[int, range]


def batch_by_length(windows: Sequence[Window], max_tokens: int) -> list[list[Window]]:
    """Return `windows` in batches of similar length and at most `max_tokens` padded tokens."""
    batches: list[list[Window]] = []
    for window in sorted(windows, key=lambda window: len(window.token_ids)):
        if not batches or (len(batches[-1]) + 1) * len(window.token_ids) > max_tokens:
            batches.append([])
        batches[-1].append(window)
    return batches


@dataclass(frozen=True)
class Tagger:
    model: Any
    tokenizer: Any

    @classmethod
    def load(cls, source: str, labels: Sequence[str] = ()) -> Self:
        """Load the model from `source`, a directory or hub name. `labels` adds a new head."""
        configure_hub_client()
        import torch
        from transformers import AutoModelForTokenClassification, AutoTokenizer

        directory = resolve_model_directory(source)
        path, _, revision = (str(directory), "", "") if directory else source.partition("@")
        load_options: dict[str, Any] = {"revision": revision or None, "trust_remote_code": False}
        head_options: dict[str, Any] = {
            "id2label": dict(enumerate(labels)),
            "label2id": {label: index for index, label in enumerate(labels)},
            "ignore_mismatched_sizes": True,
        }
        command = f"hf download {path} --local-dir DIRECTORY"
        guard = (
            nullcontext() if directory else guard_download(path, command, "DIRECTORY as the model")
        )
        try:
            with guard, _silence_transformers():
                model = AutoModelForTokenClassification.from_pretrained(
                    path, dtype=torch.float32, **load_options, **(head_options if labels else {})
                )
                tokenizer = AutoTokenizer.from_pretrained(path, **load_options)
        except SetupError:
            raise
        except Exception as error:  # The weight loaders share no narrower base class.
            raise _build_invalid_model_error(path) from error
        # If its files are missing, transformers builds a tokenizer with an empty vocabulary.
        if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
            raise _build_invalid_model_error(path)
        device = torch.accelerator.current_accelerator(check_available=True)
        return cls(model.to(device or "cpu"), tokenizer)

    def save(self, directory: Path) -> None:
        try:
            with _silence_transformers():
                self.model.save_pretrained(directory)
                self.tokenizer.save_pretrained(directory)
        except Exception as error:  # safetensors and tokenizers do not raise OSError.
            raise SetupError(
                f"cannot write the model in {directory}: {error}. Free some space and run it again."
            ) from error

    @property
    def labels(self) -> list[str]:
        """The entity labels that the model predicts, such as PER."""
        tags = set(self.model.config.id2label.values()) - {OUTSIDE}
        return sorted({split_tag(tag)[1] for tag in tags})

    def predict_spans(self, passages: Sequence[Passage]) -> list[list[LabelledSpan]]:
        """Return the entity spans in each of `passages`."""
        import torch

        self.model.eval()
        scores: list[dict[range, Array]] = [{} for _ in passages]
        for batch in batch_by_length(self.split_windows(passages), MAX_BATCH_TOKENS):
            with torch.inference_mode():
                logits = self.model(**self.build_inputs(batch)).logits.cpu().numpy()
            for window, rows in zip(batch, logits, strict=True):
                for token_index, words in window.word_ranges.items():
                    scores[window.passage_index][words] = rows[token_index]
        tags = [self.model.config.id2label[index] for index in range(self.model.config.num_labels)]
        logit_matrices = [_stack_logits(rows, len(tags)) for rows in scores]
        # Only models from `novel2graph train` are known to start every entity with B-.
        if getattr(self.model.config, "strict_bio", False):
            probabilities = [
                compute_span_probabilities(units, compute_softmax(logits), tags)
                for units, logits in logit_matrices
            ]
            return decode_pooled_entities(passages, probabilities)
        return [_decode_greedily(units, logits, tags) for units, logits in logit_matrices]

    def build_inputs(self, batch: Sequence[Window]) -> Any:
        encoding = {"input_ids": [window.token_ids for window in batch]}
        padded = self.tokenizer.pad(encoding, padding_side="right", return_tensors="pt")
        return padded.to(self.model.device)

    def split_windows(self, passages: Sequence[Passage]) -> list[Window]:
        return [
            window
            for index, passage in enumerate(passages)
            for window in self._split_passage(index, passage)
            if window.word_ranges
        ]

    def _split_passage(self, index: int, passage: Passage) -> Iterator[Window]:
        """Yield overlapping windows of `passage`. Each word is assigned to exactly one window."""
        # RoBERTa-family models reserve two positions.
        positions = getattr(self.model.config, "max_position_embeddings", MAX_WINDOW_TOKENS) - 2
        window_size = min(MAX_WINDOW_TOKENS, positions, self.tokenizer.model_max_length)
        margin = window_size // 8
        encoded = self.tokenizer(
            passage.text,
            truncation=True,
            max_length=window_size,
            stride=2 * margin,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )
        starts, ends = zip(*passage.words, strict=True)
        next_word = 0
        for window_index, token_ids in enumerate(encoded["input_ids"]):
            offsets = encoded["offset_mapping"][window_index]
            is_last = window_index == len(encoded["input_ids"]) - 1
            word_ranges = {}
            for token_index, (start, end) in enumerate(
                offsets if is_last else offsets[: -margin - 1]
            ):
                words = range(max(next_word, bisect_right(ends, start)), bisect_left(starts, end))
                if words:
                    word_ranges[token_index], next_word = words, words.stop
            yield Window(index, token_ids, word_ranges)


def _stack_logits(scores: Mapping[range, Array], tag_count: int) -> tuple[list[range], Array]:
    units = sorted(scores, key=lambda words: words.start)
    return units, np.array([scores[words] for words in units]).reshape(-1, tag_count)


def _decode_greedily(
    units: Sequence[range], logits: Array, tags: Sequence[str]
) -> list[LabelledSpan]:
    return [
        LabelledSpan(range(units[span.start].start, units[span.stop - 1].stop), label)
        for span, label in decode_tags([tags[index] for index in logits.argmax(axis=1)])
    ]


def resolve_model_directory(source: str) -> Path | None:
    """Return the directory that `source` names, or None for a hub name; otherwise raise."""
    if (directory := Path(source).expanduser()).is_dir():
        return directory
    if is_hub_name(source) or _UNQUALIFIED_HUB_NAME.fullmatch(source):
        return None
    raise UsageError(
        f"model {source}: no such directory. "
        "Give a directory, or a hub name such as dslim/bert-base-NER."
    )


@contextmanager
def _silence_transformers() -> Iterator[None]:
    """Suppress transformers' progress bars and its warnings about unused checkpoint weights."""
    from transformers import logging

    level = logging.get_verbosity()
    logging.set_verbosity(ERROR)
    hook = logging.set_tqdm_hook(
        lambda bar, args, options: bar(*args, **options | {"disable": True})
    )
    try:
        yield
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)


def _build_invalid_model_error(source: Path | str) -> SetupError:
    return SetupError(
        f"{source} does not hold a whole model that transformers can read. It needs config.json, "
        "the weights and tokenizer.json, as `novel2graph train names` or `hf download` writes them."
    )
