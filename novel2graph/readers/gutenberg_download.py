"""Downloads of `gutenberg:NUMBER` books, cached on disk.

Project Gutenberg's robot policy reserves its main site for people and blocks programs by IP
address. So requests go to a mirror, one at a time, with the pause that the policy asks for.
"""

import os
import re
import time
from pathlib import Path

from novel2graph import __version__
from novel2graph.download_errors import describe_download_error
from novel2graph.errors import BookError, SetupError
from novel2graph.files import get_cache_directory, write_atomically
from novel2graph.readers import limits

DEFAULT_MIRROR = "https://gutenberg.pglaf.org"
MIN_REQUEST_INTERVAL_SECONDS = 2
TIMEOUT_SECONDS = 30
USER_AGENT = f"novel2graph/{__version__} (automated; downloads each requested book once)"


def download_book(number: str) -> bytes:
    """Return the plain text of book `number`, from the cache if it was downloaded before."""
    if not re.fullmatch(r"[0-9]{1,7}", number):
        raise BookError("that is not a book's number. Write it like gutenberg:45.")
    path = get_cache_directory() / "gutenberg" / f"{int(number)}.txt"
    if not path.is_file():
        mirror = (os.environ.get("NOVEL2GRAPH_GUTENBERG") or DEFAULT_MIRROR).rstrip("/")
        _download_throttled(f"{mirror}/cache/epub/{path.stem}/pg{path.stem}.txt", path)
    return path.read_bytes()


def _download_throttled(url: str, path: Path) -> None:
    """Save `url` as `path`. All processes that share the cache share one request interval."""
    from filelock import FileLock

    timestamp = path.with_name("last-request")
    try:
        with FileLock(path.with_name("download.lock")):
            if path.is_file():
                return
            if timestamp.exists():
                elapsed = max(0, time.time() - timestamp.stat().st_mtime)
                time.sleep(max(0, MIN_REQUEST_INTERVAL_SECONDS - elapsed))
            try:
                write_atomically(path, _fetch_text(url))
            finally:
                timestamp.touch()
    except OSError as error:
        raise SetupError(f"cannot download {url}: {describe_download_error(error)}") from error


def _fetch_text(url: str) -> bytes:
    from http.client import HTTPException
    from urllib.error import HTTPError
    from urllib.request import Request, urlopen

    alternative = "set NOVEL2GRAPH_GUTENBERG to another mirror, or give the path of a saved copy."
    try:
        request = Request(url, headers={"User-Agent": USER_AGENT})
        with urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            data: bytes = response.read(limits.MAX_FILE_BYTES + 1)
            limits.check_limit(len(data), limits.MAX_FILE_BYTES, "bytes")
            # A sign-in page or a truncated body must not be cached.
            if response.length or not data or response.headers.get_content_type() == "text/html":
                raise BookError(f"{url} did not send the whole book. Try again, {alternative}")
            return data
    except HTTPError as error:
        error.close()
        if error.code == 404:
            raise BookError("Project Gutenberg has no such text. Check the number.") from error
        raise BookError(
            f"{url} answered with status {error.code}. Try again later, {alternative}"
        ) from error
    except (OSError, HTTPException, ValueError) as error:
        raise BookError(
            f"cannot reach {url}: {describe_download_error(error)} Or {alternative}"
        ) from error
