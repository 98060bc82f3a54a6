"""Google's Universal Sentence Encoder (Cer et al. 2018), through tensorflow-hub."""

import os
import socket
import warnings
from collections.abc import Sequence
from functools import cached_property
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from novel2graph.errors import SetupError, UsageError
from novel2graph.extras import require_extra, select_keras_backend
from novel2graph.files import get_cache_directory
from novel2graph.ml.digest import digest_files
from novel2graph.ml.hub import guard_download
from novel2graph.ml.weights import Array

PUBLIC_HANDLE = (
    "https://www.kaggle.com/models/google/universal-sentence-encoder"
    "/TensorFlow2/universal-sentence-encoder/2"
)
TEXTS_PER_BATCH = 256
TIMEOUT_SECONDS = 60


class UseEncoder:
    """`location` is a SavedModel directory or a TF Hub URL; None is the public English model.

    TensorFlow is imported, and the model loaded, when the first text is encoded.
    """

    def __init__(self, location: str | None = None) -> None:
        require_extra("use", "--encoder use")
        # Set before JAX sets a log level at which TensorFlow reports a missing GPU as an error.
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
        self._handle = location or PUBLIC_HANDLE
        self._is_url = self._handle.startswith(("https://", "http://"))
        if self._is_url:
            self.name = "use" if self._handle == PUBLIC_HANDLE else f"use:{self._handle}"
            return
        directory = Path(self._handle).expanduser()
        if not (directory / "saved_model.pb").is_file():
            raise UsageError(
                f"--encoder use:{location}: there is no saved_model.pb in that directory. "
                "Give the directory into which the model's archive was unpacked."
            )
        self._handle = str(directory.resolve())
        files = [
            directory / "saved_model.pb",
            *directory.glob("variables/*"),
            *directory.glob("assets/*"),
        ]
        self.name = f"use-{digest_files(files)}"

    def encode(self, texts: Sequence[str]) -> Array:
        if not texts:
            return self.encode([""])[:0]
        batches = batched(texts, TEXTS_PER_BATCH, strict=False)
        vectors = np.vstack([self._encode_batch(batch) for batch in batches])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        return vectors

    def _encode_batch(self, texts: Sequence[str]) -> Array:
        model = self._model
        try:
            return np.array(model(list(texts)), np.float32).reshape(len(texts), -1)
        except (TypeError, ValueError) as error:
            raise SetupError(
                f"{self._handle} does not turn a list of texts into one vector each. "
                "Give a TensorFlow 2 Universal Sentence Encoder."
            ) from error

    @cached_property
    def _model(self) -> Any:
        # tensorflow-hub defaults to the temporary directory, which a reboot clears.
        os.environ.setdefault("TFHUB_CACHE_DIR", str(get_cache_directory() / "tfhub"))
        select_keras_backend()  # Importing TensorFlow imports Keras, which fixes its backend.
        with warnings.catch_warnings(action="ignore"):  # It warns of its own pkg_resources import.
            import tensorflow_hub

        command = (
            f'curl -L -o use.tar.gz "{self._handle}?tf-hub-format=compressed" '
            "&& mkdir use && tar -xzf use.tar.gz -C use"
        )
        default_timeout = socket.getdefaulttimeout()
        socket.setdefaulttimeout(TIMEOUT_SECONDS)  # tensorflow-hub sets no timeout.
        try:
            with guard_download(
                "the Universal Sentence Encoder", command, "--encoder use:DIRECTORY"
            ):
                directory = tensorflow_hub.resolve(self._handle)
        finally:
            socket.setdefaulttimeout(default_timeout)
        try:
            return tensorflow_hub.load(directory)
        except Exception as error:  # TensorFlow's errors share no narrower base.
            raise SetupError(
                f"TensorFlow cannot load the model in {directory}: it is damaged, or needs "
                "operations from tensorflow-text. Delete it and fetch the English model again."
            ) from error
