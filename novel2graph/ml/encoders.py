"""Sentence encoders, which map a phrase to the input vector of a classification head."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from itertools import chain, groupby
from pathlib import Path
from typing import Any, Protocol

import msgspec
import numpy as np

from novel2graph.errors import SetupError, UsageError
from novel2graph.ml.digest import digest_files
from novel2graph.ml.hub import download_encoder, is_hub_name
from novel2graph.ml.weights import Array, find_weights
from novel2graph.model import LanguageCode
from novel2graph.threads import map_in_threads, start_task

MINILM = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
MINILM_DIGEST = "80f4ac48976a"
MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
MAX_TOKENS = 128
MAX_BATCH_TOKENS = 256


class Encoder(Protocol):
    @property
    def name(self) -> str:
        """The identifier that a head stores, to reject vectors from a different encoder."""

    def encode(self, texts: Sequence[str]) -> Array:
        """Return one L2-normalised float32 row for each of `texts`."""


class TextModel(Protocol):
    def predict(self, texts: Sequence[str]) -> Array:
        """Return one float32 output row for each of `texts`."""


def load_encoder(name: str | None = None, language: LanguageCode = "en") -> Encoder:
    """Return the encoder `name`, or the default for `language` if `name` is None.

    `name` is `minilm`, `use`, `use:DIRECTORY`, or the directory or hub name of an ONNX sentence
    encoder. The model is downloaded immediately, and loaded on first use.
    """
    if name is None and language == "zh":
        from novel2graph.ml.table_encoder import TABLE_NAME, TableEncoder

        return TableEncoder(find_weights(TABLE_NAME))
    if name is None or name == "minilm":
        return _load_minilm(download_encoder(MINILM, MODEL_FILES).resolve())
    if name == "use" and language != "en":
        raise UsageError("--encoder use reads English only. Leave --encoder out for this book.")
    if name == "use" or name.startswith("use:"):
        from novel2graph.ml.use import UseEncoder

        return UseEncoder(name.removeprefix("use").removeprefix(":") or None)
    if name and (directory := Path(name).expanduser()).is_dir():
        return OnnxEncoder(directory)
    if is_hub_name(name):
        return OnnxEncoder(download_encoder(name, MODEL_FILES))
    raise UsageError(
        f"--encoder {name}: there is no such directory. "
        "Give minilm, use, a directory, or a hub name such as owner/model."
    )


class OnnxTextModel:
    """An ONNX model from token IDs to one vector for each text."""

    def __init__(self, model_path: Path, tokenizer_path: Path) -> None:
        self._model_path, self._tokenizer_path = model_path, tokenizer_path

    def start_loading(self) -> None:
        """Load the model in a thread. That releases the GIL, so it overlaps the earlier stages."""
        _ = self._get_session, self._get_tokenizer

    def predict(self, texts: Sequence[str], outputs: dict[str, bytes] | None = None) -> Array:
        """Return the output row for each of `texts`.

        `outputs` has the float32 rows of the batches that ran before, and gains the new ones.
        """
        if not texts:
            return self.predict([""])[:0]
        encode_text = self._get_tokenizer()
        token_ids = {text: encode_text(text) for text in texts}
        batches = {json.dumps(batch): batch for batch in _batch_by_length(token_ids)}
        outputs = {} if outputs is None else outputs
        new_keys = [key for key in batches if key not in outputs]
        if new_keys:
            self._get_session()  # Loaded once, and not by each thread.
        inputs = ([token_ids[text] for text in batches[key]] for key in new_keys)
        for key, rows in zip(new_keys, map_in_threads(self._encode_batch, inputs), strict=True):
            outputs[key] = rows.astype(np.float32).tobytes()
        vectors = np.frombuffer(b"".join(map(outputs.__getitem__, batches)), np.float32)
        row_by_text = {text: row for row, text in enumerate(chain.from_iterable(batches.values()))}
        return vectors.reshape(len(token_ids), -1)[[row_by_text[text] for text in texts]]

    def _encode_batch(self, batch: list[list[int]]) -> Array:
        token_ids = np.array(batch, np.int64)
        inputs = {
            "input_ids": token_ids,
            "attention_mask": np.ones_like(token_ids),
            "token_type_ids": 0 * token_ids,
        }
        session = self._get_session()
        try:
            output = session.run(None, {i.name: inputs[i.name] for i in session.get_inputs()})[0]
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise SetupError(
                f"{self._model_path} does not take token ids. Give an ONNX sentence encoder."
            ) from error
        vectors: Array = output.mean(axis=1) if output.ndim == 3 else output
        return vectors

    @cached_property
    def _get_tokenizer(self) -> Callable[[], Callable[[str], list[int]]]:
        return start_task(self._report_damage()(lambda: _load_tokenizer(self._tokenizer_path)))

    @cached_property
    def _get_session(self) -> Callable[[], Any]:
        return start_task(self._load_session)

    def _load_session(self) -> Any:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Book processing must send no telemetry.
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Batches run in parallel instead.
        options.log_severity_level = 4
        with self._report_damage():
            return onnxruntime.InferenceSession(self._model_path, options, ["CPUExecutionProvider"])

    @contextmanager
    def _report_damage(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # onnxruntime and tokenizers raise the base Exception.
            raise SetupError(
                f"the encoder in {self._tokenizer_path.parent} is damaged. "
                "Delete it and fetch it again."
            ) from error


class OnnxEncoder(OnnxTextModel):
    """A mean-pooled transformer, from a directory with an ONNX model and `tokenizer.json`."""

    def __init__(self, directory: Path, name: str | None = None) -> None:
        model_paths = [directory / file for file in MODEL_FILES if (directory / file).is_file()]
        if not model_paths or not (directory / "tokenizer.json").is_file():
            raise SetupError(
                f"{directory} is not an ONNX sentence encoder. "
                "It needs tokenizer.json, and model.onnx or onnx/model.onnx."
            )
        super().__init__(model_paths[0], directory / "tokenizer.json")
        if name is None:
            digest = digest_files([self._model_path, directory / "tokenizer.json"])
            name = "minilm" if digest == MINILM_DIGEST else f"onnx-{digest}"
        self.name = name

    def encode(self, texts: Sequence[str]) -> Array:
        vectors = self.predict(texts)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        return vectors


@lru_cache(maxsize=1)
def _load_minilm(directory: Path) -> OnnxEncoder:
    """Return one encoder for all pipelines. The revision in `directory` is pinned."""
    return OnnxEncoder(directory, "minilm")


def _load_tokenizer(path: Path) -> Callable[[str], list[int]]:
    """Return the function from a text to at most MAX_TOKENS IDs that the file `path` defines.

    The `bert` extra pins tokenizers below version 1. Both versions read padding and truncation
    from the file, but only version 1 requires compilation.
    """
    from tokenizers import Tokenizer

    truncation = {
        "max_length": MAX_TOKENS,
        "strategy": "LongestFirst",
        "stride": 0,
        "direction": "Right",
    }
    settings = msgspec.json.decode(path.read_bytes(), type=dict[str, msgspec.Raw])
    overrides = {"padding": None, "truncation": truncation}
    tokenizer = Tokenizer.from_str(msgspec.json.encode(settings | overrides).decode())
    compiled = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    return lambda text: compiled.encode(text).ids


def _batch_by_length(token_ids: Mapping[str, list[int]]) -> Iterator[list[str]]:
    """Yield batches of the texts in `token_ids` with equal token counts, to avoid padding.

    An int8 model scales its activations per batch, so the batches must depend only on the set of
    texts, and not on their order or the thread count.
    """
    ordered = sorted(token_ids, key=lambda text: (len(token_ids[text]), text))
    for length, group in groupby(ordered, key=lambda text: len(token_ids[text])):
        texts, batch_size = list(group), MAX_BATCH_TOKENS // max(1, length)
        yield from (texts[start : start + batch_size] for start in range(0, len(texts), batch_size))
