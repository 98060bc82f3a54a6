"""The two scripts of Chinese. Word lists are simplified, and are converted for display."""

from functools import cache
from typing import Any

_TRADITIONAL, _SIMPLIFIED = (
    "這們說個來為對時會沒見問開門長與過還",
    "这们说个来为对时会没见问开门长与过还",
)


def is_traditional(text: str) -> bool:
    """Return whether common characters are more often traditional than simplified in `text`."""
    return sum(map(text.count, _TRADITIONAL)) > sum(map(text.count, _SIMPLIFIED))


@cache
def convert_to_traditional(text: str) -> str:
    return str(_load_converter().convert(text))


@cache
def _load_converter() -> Any:
    from opencc import OpenCC

    return OpenCC("s2tw")  # Its forms, such as 為 and 裡, are those of most printed books.
