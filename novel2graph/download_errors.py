"""The root cause of a failed download, whichever HTTP client wrapped it."""

import errno
import re
from collections.abc import Iterator

MAX_DETAIL_LENGTH = 200
_URL_CREDENTIALS = re.compile(r"(?<=://)\S*@")


def describe_download_error(error: BaseException) -> str:
    """Return two sentences: the root cause of `error`, and what to do about it."""
    from urllib.request import getproxies

    chain = list(_iterate_causes(error))
    for cause in chain:
        response = getattr(cause, "response", cause)
        status = getattr(response, "status_code", None) or getattr(response, "status", None)
        if status in (401, 403, 404):
            return (
                f"the server answered with status {status}, so the name is wrong or access is "
                "restricted. Check the name and your login."
            )
        if isinstance(status, int) and status >= 400:
            return f"the server answered with status {status}. Try again later."
    root = chain[-1]
    detail = " ".join(_URL_CREDENTIALS.sub("", str(root)).split())[:MAX_DETAIL_LENGTH].rstrip(".")
    if isinstance(root, OSError) and root.errno and (root.filename or root.errno == errno.ENOSPC):
        return f"the cache cannot be written ({detail}). Check its permissions and free space."
    if any("Timeout" in type(cause).__name__ for cause in chain):
        detail = "the request timed out"
    proxies = [
        f"{scheme.upper()}_PROXY={_URL_CREDENTIALS.sub('', url)}"
        for scheme, url in sorted(getproxies().items())
        if scheme in ("all", "http", "https")
    ]
    proxy_advice = f" and the proxy ({', '.join(proxies)})" if proxies else ""
    return f"{detail or type(root).__name__}. Check the network{proxy_advice}."


def _iterate_causes(error: BaseException) -> Iterator[BaseException]:
    """Yield `error` and the exceptions that led to it, outermost first."""
    seen: set[int] = set()
    cause: BaseException | None = error
    while cause is not None and id(cause) not in seen:
        seen.add(id(cause))
        yield cause
        cause = cause.__cause__ or cause.__context__
