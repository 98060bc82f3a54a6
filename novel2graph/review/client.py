"""Requests to an OpenAI-compatible chat server, through the official client.

The client itself retries a timeout, a lost connection and the statuses 408, 409, 429 and 5xx, with
exponential backoff or the server's Retry-After.
"""

from typing import Any

import httpx2
import openai

from novel2graph.errors import ReviewError
from novel2graph.review.options import API_KEY_VARIABLE, Server, read_api_key
from novel2graph.review.prompt import Prompt
from novel2graph.review.reply import Reply, build_schema, find_replies
from novel2graph.review.segments import clean_text
from novel2graph.review.tokens import estimate_tokens

MAX_TRANSPORT_RETRIES = 2
MAX_REPLY_ATTEMPTS = 2
RETRY_COMPLETION_TOKENS = 8192
CONNECT_TIMEOUT = 10.0
MAX_DETAIL_LENGTH = 200
MIN_SECRET_LENGTH = 12  # A shorter key is a placeholder, such as "ollama", or part of a word.
# A server that reports this many prompt tokens, but under this share of them, truncated the prompt.
MIN_CONTEXT_TOKENS, MIN_READ_SHARE = 1000, 0.5
_KEPT_HEADERS = ("host", "content-length", "x-stainless-raw-response")
_RETRY_NOTE = "\nAnswer with the JSON object alone, complete and brief: give only corrections."


class _UnusableReplyError(ReviewError):
    """A fault that another sample from the model may not have."""


class _TruncatedReplyError(_UnusableReplyError):
    """The reply reached the end of the context, or the default token limit of the server."""


def request_reply(server: Server, prompt: Prompt) -> Reply:
    """Return the reply of `server` to `prompt`. Raises ReviewError once the retries are spent."""
    key = read_api_key()
    schema = build_schema(prompt.id, has_descriptions=not prompt.is_spoiler_safe)
    formats: list[Any] = [
        {
            "type": "json_schema",
            "json_schema": {"name": "review", "strict": True, "schema": schema},
        },
        {"type": "json_object"},
        openai.omit,
    ]
    attempt_count = 0
    token_limit: int | openai.Omit = openai.omit  # A limit above a model's own is an error.
    try:
        client = _create_client(server, key)
    except httpx2.InvalidURL, ValueError, OSError:
        raise ReviewError(
            f"no connection to {server.host} can be set up. "
            "Check --review-url, HTTPS_PROXY and SSL_CERT_FILE."
        ) from None
    with client:
        while True:
            text = prompt.text + _RETRY_NOTE * bool(attempt_count)
            try:
                response = client.chat.completions.with_raw_response.create(
                    model=server.model,
                    messages=[{"role": "user", "content": text}],
                    response_format=formats[0],
                    max_completion_tokens=token_limit,
                )
                return _read_reply(response.http_response, estimate_tokens(text), key)
            except _UnusableReplyError as error:
                if isinstance(error, _TruncatedReplyError):
                    token_limit = RETRY_COMPLETION_TOKENS
                if (attempt_count := attempt_count + 1) == MAX_REPLY_ATTEMPTS:
                    raise ReviewError(f"{server.host} {error}") from None
            except ReviewError as error:
                raise ReviewError(f"{server.host} {error}") from None
            except openai.APIError as error:
                # No cause is attached: the client's errors hold the request, with its key.
                if len(formats) == 1 or not _is_format_rejection(error):
                    raise ReviewError(
                        f"{server.host} {_describe_error(error, server, key)}"
                    ) from None
                del formats[0]


def _create_client(server: Server, key: str) -> openai.OpenAI:
    def set_headers(request: httpx2.Request) -> None:
        # The client adds headers from OPENAI_CUSTOM_HEADERS, OPENAI_ORG_ID and the like.
        headers = {name: request.headers[name] for name in _KEPT_HEADERS}
        headers |= {"accept": "application/json", "content-type": "application/json"}
        headers |= {"user-agent": "novel2graph"}
        request.headers = httpx2.Headers(
            headers | ({"authorization": f"Bearer {key}"} if key else {})
        )

    return openai.OpenAI(
        base_url=server.url,
        api_key="unset",  # Otherwise it reads OPENAI_API_KEY. `set_headers` replaces it.
        timeout=httpx2.Timeout(server.timeout, connect=min(server.timeout, CONNECT_TIMEOUT)),
        max_retries=MAX_TRANSPORT_RETRIES,
        http_client=httpx2.Client(
            follow_redirects=False,
            trust_env=server.url.startswith("https:"),  # A proxy could read a plain HTTP request.
            event_hooks={"request": [set_headers]},
        ),
    )


def _read_reply(response: httpx2.Response, prompt_tokens: int, key: str) -> Reply:
    try:
        completion = response.json()
        choice = completion["choices"][0]
        content, finish_reason = choice["message"].get("content") or "", choice.get("finish_reason")
        is_refusal = choice["message"].get("refusal") or finish_reason == "content_filter"
        read_tokens = int((completion.get("usage") or {}).get("prompt_tokens") or 0)
        replies = find_replies(
            content.replace(key, "") if len(key) >= MIN_SECRET_LENGTH else content
        )
    except ValueError, LookupError, TypeError, AttributeError:
        raise _UnusableReplyError("sent no chat completion. Check --review-url.") from None
    if MIN_CONTEXT_TOKENS <= read_tokens < MIN_READ_SHARE * prompt_tokens:
        raise ReviewError(
            f"read only {read_tokens:,} tokens of the prompt. "
            "Give the model a longer context, or lower --review-tokens."
        )
    if is_refusal:
        raise _UnusableReplyError("sent a refusal to review the book. Try another model.")
    if finish_reason == "length":
        raise _TruncatedReplyError(
            "sent a truncated reply. Give the model a longer context, or lower --review-tokens."
        )
    if not replies:
        raise _UnusableReplyError(
            "sent a reply that is not the JSON asked for. Try a larger model."
        )
    return replies[-1]


def _is_format_rejection(error: openai.APIError) -> bool:
    """Return whether `error` may mean that the server lacks the requested `response_format`."""
    if not isinstance(error, openai.APIStatusError):
        return False
    names_format = any(word in error.message.lower() for word in ("response_format", "schema"))
    return error.status_code in (400, 422, 501) or (error.status_code == 500 and names_format)


def _describe_error(error: openai.APIError, server: Server, key: str) -> str:
    """Return the cause of `error` and its remedy, to follow the name of the host."""
    if isinstance(error, openai.APITimeoutError):
        return f"timed out, with a limit of {server.timeout:g} s. Raise --review-timeout."
    if not isinstance(error, openai.APIStatusError):
        return "cannot be reached. Check --review-url, and that the server is running."
    status = error.status_code
    if status in (401, 403):  # The body may quote part of the key.
        return f"denied access (HTTP {status}). Check {API_KEY_VARIABLE}."
    if status < 400:
        return f"sent a redirect (HTTP {status}), which is not followed. Give the final address."
    detail = str(
        error.body.get("message", "") if isinstance(error.body, dict) else error.body or ""
    )
    detail = clean_text(detail.replace(key, "[key]") if key else detail)[:MAX_DETAIL_LENGTH]
    cause = f"HTTP {status}: {detail.rstrip('.')}" if detail else f"HTTP {status}"
    if status == 429:
        return f"reported a rate limit or a spent quota ({cause}). Try again later."
    if status >= 500:
        return f"failed ({cause}). See the server's log."
    options = (
        "--review-url and --review-model" if status == 404 else "--review-model and --review-tokens"
    )
    return f"rejected the request ({cause}). Check {options}."
