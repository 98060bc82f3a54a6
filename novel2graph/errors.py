"""Errors that the user can fix. Each message is one line: the value, the cause and the remedy."""

from collections.abc import Iterator
from contextlib import contextmanager


class Novel2GraphError(Exception):
    """The base class of every error that novel2graph raises deliberately."""


class BookError(Novel2GraphError):
    """One book cannot be read or summarised. The other books are still processed."""


class ReviewError(BookError):
    """A review failed. The unreviewed result of the book is still made."""


class UsageError(Novel2GraphError):
    """An option, cast file or training file is invalid."""


class SetupError(Novel2GraphError):
    """A required library, model or directory is unavailable."""


def format_unexpected_error(error: Exception) -> str:
    """Return a one-line message for an `error` that is not a Novel2GraphError."""
    if isinstance(error, MemoryError):
        return "there is not enough memory. Close other programs, or use --jobs 1."
    if isinstance(error, OSError) and error.strerror:
        filename_suffix = f" ({error.filename})" if error.filename else ""
        return f"{error.strerror}{filename_suffix}. Check the disk's free space and permissions."
    detail = " ".join(str(error).split())[:200]
    return (
        f"an unexpected fault ({type(error).__name__}: {detail}). "
        "Please report it, with the output of a run that has NOVEL2GRAPH_DEBUG=1 set."
    )


@contextmanager
def prefix_errors(name: str) -> Iterator[None]:
    """Prefix the message of a BookError raised in the block with `name`."""
    try:
        yield
    except BookError as error:
        raise BookError(f"{name}: {error}") from error
