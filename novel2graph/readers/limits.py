"""Upper limits on the input, each far above any real book."""

from novel2graph.errors import BookError

MAX_FILE_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 100_000_000  # Of the markup in an EPUB or DOCX. Images are never unpacked.
MAX_TEXT_LENGTH = 30_000_000  # War and Peace has 3.2 million.
MAX_NESTING_DEPTH = 1000
MAX_PDF_PAGES = 20_000
MAX_HEADING_LENGTH = 300  # Anything longer is a paragraph, however it is marked.


def check_limit(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise BookError(
            f"it is past the limit of {limit:,} {unit}. Split it, or save the story as plain text."
        )
