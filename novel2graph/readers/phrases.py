"""Location of a phrase that a reader typed from the page."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from novel2graph.errors import UsageError
from novel2graph.lookup import WORD, compute_search_key
from novel2graph.model import Book, Span

MIN_PHRASE_WORD_COUNT = 3  # A shorter one may be a mistyped title that occurs late in the text.
_SENTENCE_END = re.compile(r"""(?<!\b[A-Z][a-z])(?<!Mrs)[.!?]+[_"'”’)]*(?=\s)|[。！？]+[”」’』]*""")


def is_phrase(text: str) -> bool:
    """Return whether `text` has enough words to be searched for. A Chinese character is one."""
    return len(WORD.findall(re.sub("['’]", "", text))) >= MIN_PHRASE_WORD_COUNT


def find_phrase(book: Book, phrase: str) -> Span:
    """Return the span of `phrase` in the story. Raises UsageError unless it occurs exactly once.

    The messages give no position, since a later chapter's title may be a spoiler.
    """
    spans = list(_find_occurrences(book, phrase))
    prefix = f'--up-to "{" ".join(phrase.split())}"'
    if not spans:
        raise UsageError(
            f"{prefix}: {book.title} has no such phrase or chapter title. "
            "Check the spelling, or give another few words from the page."
        )
    if len(spans) > 1:
        raise UsageError(
            f"{prefix}: the phrase occurs {len(spans)} times in {book.title}. "
            "Add the words before or after it."
        )
    return spans[0]


def find_sentence_end(book: Book, offset: int) -> int:
    """Return the end of the sentence of `book` that contains the word ending at `offset`."""
    end = next(paragraph.end for paragraph in book.paragraphs if paragraph.end >= offset)
    match = _SENTENCE_END.search(book.text, offset, end)
    return match.end() if match else end


def _find_occurrences(book: Book, phrase: str) -> Iterator[Span]:
    """Yield each run of whole words with the letters and digits of `phrase`, in either script."""

    @cache
    def compute_key(text: str) -> str:
        if book.language == "zh":
            from novel2graph.languages.chinese.prose import simplify_text

            text = simplify_text(text)
        return compute_search_key(text)

    words = [word for paragraph in book.paragraphs for word in WORD.finditer(book.text, *paragraph)]
    keys = [compute_key(word[0]) for word in words]
    index_by_offset = {n: i for i, n in enumerate(accumulate(map(len, keys), initial=0))}
    for match in re.finditer(f"(?=({re.escape(compute_key(phrase))}))", "".join(keys)):
        start, stop = map(index_by_offset.get, match.span(1))
        if start is not None and stop is not None:
            yield Span(words[start].start(), words[stop - 1].end())
