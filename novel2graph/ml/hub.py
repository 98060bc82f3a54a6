"""Model downloads: the entry point that every download goes through, and the encoder cache."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from novel2graph.download_errors import describe_download_error
from novel2graph.errors import Novel2GraphError, SetupError
from novel2graph.files import get_cache_directory, write_atomically

_HUB_NAME = re.compile(r"(?P<owner>\w[\w.-]*)/\w[\w.-]*(@\w[\w.-]*)?", re.ASCII)
MAX_TIMEOUT_SECONDS = 24 * 60 * 60


def is_hub_name(name: str) -> bool:
    """Return whether `name` is `owner/model` or `owner/model@revision`, and no mistyped path.

    >>> is_hub_name("Xenova/all-MiniLM-L6-v2"), is_hub_name("./minilm"), is_hub_name("minlm")
    (True, False, False)
    """
    match = _HUB_NAME.fullmatch(name)
    return match is not None and not Path(match["owner"]).exists()


def configure_hub_client() -> None:
    """Disable the hub client's telemetry, and cap its timeouts at MAX_TIMEOUT_SECONDS.

    Behind a mirror the timeouts are often set to years, but the HTTP client overflows beyond 24
    days. Call this before importing a library that uses the hub, which binds them as defaults.
    """
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # hf-xet reads the environment, not `constants`.
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True
    for name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
        setattr(constants, name, min(getattr(constants, name), MAX_TIMEOUT_SECONDS))


@contextmanager
def guard_download(model: str, command: str, option: str) -> Iterator[None]:
    """Configure the hub client, and turn a failure of the block into a SetupError with its cause.

    The message offers an alternative: run `command` on another machine and pass `option`.
    """
    try:
        configure_hub_client()
        yield
    except Novel2GraphError:
        raise
    except Exception as error:  # The HTTP clients and model loaders share no narrower base.
        raise SetupError(
            f"cannot download {model}: {describe_download_error(error)} "
            f"Or run `{command}` on another machine and pass {option}."
        ) from error


def download_encoder(name: str, model_files: Sequence[str]) -> Path:
    """Return a directory with the tokenizer and the first of `model_files` that `name` has.

    A cached encoder needs neither the network nor huggingface_hub, which is slow to import.
    """
    directory = get_cache_directory() / "encoders" / name.replace("/", "--")
    if not (directory / "model.onnx").exists():
        write_atomically(directory / "tokenizer.json", _download_file(name, ["tokenizer.json"]))
        write_atomically(directory / "model.onnx", _download_file(name, model_files))
    return directory


def _download_file(name: str, candidates: Sequence[str]) -> bytes:
    repository, _, revision = name.partition("@")
    command = f"hf download {repository} --local-dir DIRECTORY"
    with guard_download(f"the encoder {repository}", command, "--encoder DIRECTORY"):
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import RemoteEntryNotFoundError

        for file in candidates:
            with suppress(RemoteEntryNotFoundError):
                path = hf_hub_download(repository, file, revision=revision or None)
                return Path(path).read_bytes()
    raise SetupError(f"{repository} has no {candidates[-1]}. Choose an ONNX sentence encoder.")
