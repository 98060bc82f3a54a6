"""The optional dependencies, and the command that installs them."""

import os
import sys
from importlib.util import find_spec
from typing import Literal

from novel2graph.errors import SetupError

Extra = Literal["train", "stanza", "use", "bert", "tagger", "cluster", "review"]

_TRAIN = {
    "keras": "keras>=3.16",
    "jax": "jax>=0.12",
    "optax": "optax>=0.2.9",
    "lightgbm": "lightgbm>=4.7",
}
_BERT = {"torch": "torch>=2.15", "transformers": "transformers>=5.27"}
# Each extra of pyproject.toml, as {module: requirement}.
EXTRAS: dict[Extra, dict[str, str]] = {
    "train": _TRAIN,
    "stanza": {
        "stanza": "stanza>=1.15",
        "torch": "torch<2.16",  # That version cannot safely load the format of Stanza's models.
    },
    "use": {
        **_TRAIN,
        "tensorflow": "tensorflow>=2.22",
        "tensorflow_hub": "tensorflow-hub>=0.16",
        "pkg_resources": "setuptools<82",  # tensorflow-hub imports what version 82 removed.
        "numpy": "numpy<2.6",  # TensorFlow 2.22 fails to import beside it.
    },
    "bert": _BERT,
    "tagger": {**_BERT, "jieba": "jieba>=0.42.1"},
    "cluster": {"distributed": "dask[distributed]>=2027.1"},
    "review": {"openai": "openai>=3.80", "httpx2": "httpx2>=2.19"},
}


def require_extra(extra: Extra, purpose: str) -> None:
    """Raise SetupError unless `extra` is installed. It imports nothing, so it can run early.

    `purpose` is the option that needs the extra, such as "--ner stanza".
    """
    if not all(find_spec(module) for module in EXTRAS[extra]):
        raise SetupError(
            f"{purpose} needs the '{extra}' extra, which is not installed. "
            f"Run: {build_install_command(extra)}"
        )


def build_install_command(extra: Extra) -> str:
    """Return a command that installs `extra` for this interpreter, from any directory."""
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    # Environments made by uv have no pip.
    install = f"{python} -m pip install" if find_spec("pip") else f"uv pip install -p {python}"
    # cmd.exe accepts only double quotes.
    return " ".join([install, *(f'"{library}"' for library in EXTRAS[extra].values())])


def select_keras_backend() -> None:
    """Select JAX on the CPU, which trains the same weights on every run. Call before any import of
    Keras, which reads its backend once.
    """
    os.environ["KERAS_BACKEND"] = "jax"
    os.environ.setdefault("JAX_PLATFORMS", "cpu")
