"""Dictionary word segmentation of a Chinese document.

The dictionary identifies common words. It is unreliable on names: it merges them with verbs, and
lacks most names of any novel.
"""

from functools import lru_cache
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from novel2graph.document import Document
from novel2graph.languages.chinese.prose import find_name_dots

NAME_TAGS = ("nr", "nrt", "nrfg")


class Segmentation(NamedTuple):
    text: str  # Offsets are token indices.
    words: dict[int, tuple[str, str]]  # Each word and its part-of-speech tag, by start offset.


@lru_cache(maxsize=1)
def segment_document(document: Document) -> Segmentation:
    """Return the segmentation of `document`, in whose text every dot within a name is ·."""
    characters = list(document.words)
    for start, end in document.book.paragraphs:
        for offset in find_name_dots(document.book.text[start:end]):
            characters[document.find_span_tokens(start + offset, end).start] = "·"
    return segment_text("".join(characters))


def segment_text(text: str) -> Segmentation:
    import rjieba

    tagged = rjieba.tag(text, hmm=False)
    starts = accumulate(map(len, map(itemgetter(0), tagged)), initial=0)
    return Segmentation(text, dict(zip(starts, tagged, strict=False)))


@lru_cache(maxsize=200_000)
def get_dictionary_tag(word: str) -> str:
    """Return the part-of-speech tag of `word`, or "" if the dictionary lacks it."""
    import rjieba

    tagged = rjieba.tag(word, hmm=False)
    return tagged[0][1] if len(tagged) == 1 else ""
