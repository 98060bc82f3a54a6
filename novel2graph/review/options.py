"""The validated options of a review."""

import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

from novel2graph import extras
from novel2graph.errors import UsageError
from novel2graph.files import decode_bytes

API_KEY_VARIABLE = "NOVEL2GRAPH_REVIEW_API_KEY"
DEFAULT_TOKENS, MIN_TOKENS = 16_000, 2_500
DEFAULT_TIMEOUT = 600.0  # Seconds. A local model may take minutes to read a prompt.
MAX_TIMEOUT = 86_400.0


@dataclass(frozen=True)
class Server:
    """An OpenAI-compatible chat server at `url`, which has no credentials in it."""

    url: str
    model: str
    timeout: float

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc


@dataclass(frozen=True)
class ReviewOptions:
    """With neither `server` nor `reply_texts`, the prompts are written and nothing is changed."""

    max_tokens: int = DEFAULT_TOKENS
    server: Server | None = None
    reply_texts: tuple[str, ...] = ()
    reply_paths: tuple[Path, ...] = ()
    model: str = ""

    @classmethod
    def from_keywords(
        cls,
        *,
        is_prompt_only: bool = False,
        review_url: str | None = None,
        review_model: str | None = None,
        review_reply: Any = None,
        review_tokens: int | None = None,
        review_timeout: float | None = None,
    ) -> Self:
        """Return the options for `review_url` and the other API keywords.

        Raises UsageError or SetupError.
        """
        max_tokens = DEFAULT_TOKENS if review_tokens is None else review_tokens
        if max_tokens < MIN_TOKENS:
            raise UsageError(f"--review-tokens {max_tokens}: give {MIN_TOKENS} or more.")
        model = " ".join((review_model or "").split())
        if review_url is not None and review_reply is not None:
            raise UsageError("--review-url and --review-reply are alternatives. Give one.")
        if review_url is not None:
            return cls(max_tokens, _build_server(review_url, model, review_timeout), model=model)
        if review_reply:
            names = [review_reply] if isinstance(review_reply, str | os.PathLike) else review_reply
            paths = tuple(Path(name).expanduser() for name in names)
            return cls(max_tokens, None, tuple(map(_read_reply, paths)), paths, model or "unnamed")
        if not is_prompt_only:
            raise UsageError("a review needs --review-url URL or --review-reply FILE. Add one.")
        return cls(max_tokens)


def read_api_key() -> str:
    """Return the value of API_KEY_VARIABLE, or "". Raises UsageError if no header can hold it."""
    key = os.environ.get(API_KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{API_KEY_VARIABLE} has a character that no key has. Copy it again.")
    return key


def _build_server(url: str, model: str, timeout: float | None) -> Server:
    # No message repeats `url`, which may hold a secret.
    url = url.strip()
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid or not url.isprintable() or " " in url:
        raise UsageError("--review-url: give an address such as http://localhost:11434/v1.")
    if "@" in url or parts.query or parts.fragment:
        raise UsageError(
            f"--review-url takes no user name, password or query. Set {API_KEY_VARIABLE} instead."
        )
    if not model:
        raise UsageError("--review-url needs --review-model NAME, as the server calls the model.")
    timeout = DEFAULT_TIMEOUT if timeout is None else timeout
    if math.isnan(timeout) or timeout <= 0:
        raise UsageError(f"--review-timeout {timeout:g}: give a number of seconds above zero.")
    extras.require_extra("review", "--review-url")
    read_api_key()
    path = (
        parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
    )
    return Server(f"{parts.scheme}://{parts.netloc}{path}", model, min(timeout, MAX_TIMEOUT))


def _read_reply(path: Path) -> str:
    try:
        return decode_bytes(path.read_bytes())
    except OSError as error:
        raise UsageError(f"--review-reply {path}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise UsageError(
            f"--review-reply {path}: it is not text. Save it as plain text."
        ) from error
