"""The inputs of the Chinese name tagger: characters, dictionary tags and n-gram statistics."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novel2graph.document import Document
from novel2graph.languages import load_word_list
from novel2graph.languages.chinese.names.parts import (
    NAME_CHARACTERS,
    SURNAMES,
    find_surname,
    is_transliteration,
    parse_simplified_name,
)
from novel2graph.languages.chinese.segments import (
    NAME_TAGS,
    Segmentation,
    get_dictionary_tag,
    segment_document,
)
from novel2graph.languages.chinese.vocabulary import load_words
from novel2graph.languages.names import TaggerInputs

_TAGS = "x n nr nrt nrfg ns nt nz ng v vn vg d a ad ag b c f i j l m o p q r s t u z e y".split()
_TAG_INDICES = {tag: index for index, tag in enumerate(_TAGS)}
BEFORE_PLACE, AFTER_PLACE = frozenset("在到回进入出往至开去"), frozenset("中内里上外")
WORD_TAG_COUNT = 6 * len(_TAGS)
_SPEECH_TAG = re.compile(r"\W(\w{2,4}?)[忙便又因]?[笑叹问答]?(?:说?道|曰|说)：")
MAX_TAG_LENGTH = 10  # Of a match of `_SPEECH_TAG`.


def find_speaker_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the offsets of each short clause opening in `text` that a speech verb follows."""
    stops = (colon.end() for colon in re.finditer("：", text))
    tags = (_SPEECH_TAG.search(text, max(0, stop - MAX_TAG_LENGTH), stop) for stop in stops)
    return (tag.span(1) for tag in tags if tag)


def list_name_words(document: Document) -> list[str]:
    """Return the recurring words of `document` that have a surname and a dictionary's name tag."""
    return [
        word
        for (word, tag), count in Counter(segment_document(document).words.values()).items()
        if count > 2 and tag in NAME_TAGS and 1 < len(word) < 5 and find_surname(word)
    ]


def compute_spelling_features(strings: Sequence[str]) -> dict[str, NDArray[Any]]:
    """Return the features of `strings` that need no text."""
    rows, place_endings = [], tuple(load_word_list("zh", "place_endings"))
    for string in strings:
        parts, tag = parse_simplified_name(string, ()), get_dictionary_tag(string)
        rows.append(
            (
                len(string),
                {"sure": 2, "japanese": 2, "maybe": 1}.get(SURNAMES.get(parts.surname, ""), 0),
                len(parts.given),
                len(parts.title),
                sum(character in NAME_CHARACTERS for character in parts.given),
                string[-1] in NAME_CHARACTERS,
                is_transliteration(string),
                string in load_words("person_nouns") or string in load_words("not_names"),
                tag in NAME_TAGS,
                tag == "ns",
                string.endswith(place_endings),
                tag not in ("", "ns", *NAME_TAGS),
                get_dictionary_tag(string[0])[:1] in ("c", "d", "p", "r", "u"),
                len(string) > 2 and get_dictionary_tag(string[:2]) not in ("", "ns", *NAME_TAGS),
                get_dictionary_tag(string[-1])[:1] in ("v", "d", "p", "u"),
            )
        )
    names = (
        "length", "surname_kind", "given_length", "title_length", "name_character_count",
        "ends_with_name_character", "is_transliteration", "is_listed_word", "is_dictionary_name",
        "is_dictionary_place", "has_place_ending", "is_dictionary_word",
        "starts_with_particle", "starts_with_word", "ends_with_verb",
    )  # fmt: skip
    return dict(zip(names, np.array(rows, np.float32).reshape(-1, len(names)).T, strict=True))


def find_locative_contexts(
    code_points: NDArray[Any], starts: NDArray[Any], stops: NDArray[Any]
) -> NDArray[Any]:
    """Return whether each span from `starts` to `stops` is used as a place is: 在_, _里."""
    before, after = code_points[starts - 1], code_points.take(stops, mode="wrap")
    follows_verb = np.isin(before, list(map(ord, BEFORE_PLACE)))
    return np.asarray(follows_verb | np.isin(after, list(map(ord, AFTER_PLACE))))


def encode_document(document: Document) -> TaggerInputs:
    return encode_text(segment_document(document), [part.start for part in document.paragraphs])


def encode_text(segmentation: Segmentation, paragraph_starts: Sequence[int]) -> TaggerInputs:
    """Return the inputs for each character of `segmentation`."""
    text, words = segmentation
    code_points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(int)

    starts = np.fromiter(words, int, len(words))
    lengths = np.diff(starts, append=len(text))
    indices = map(_get_tag_index, map(itemgetter(1), words.values()))
    tags = np.fromiter(indices, int, len(words)).repeat(lengths)
    # A word of one character; the ends of one of two; the ends and inside of a longer one.
    positions = np.full(len(text), 5)
    positions[starts] = np.select([lengths == 1, lengths == 2], [0, 1], 3)
    positions[starts + lengths - 1] = np.select([lengths == 1, lengths == 2], [0, 2], 4)
    statistics = compute_statistics(code_points, paragraph_starts)
    return TaggerInputs(text, code_points, 6 * tags + positions, statistics)


@cache
def _get_tag_index(tag: str) -> int:
    return _TAG_INDICES.get(tag, _TAG_INDICES.get(tag[:1], 0))


def compute_statistics(code_points: NDArray[Any], paragraph_starts: Sequence[int]) -> NDArray[Any]:
    """Return a row of n-gram statistics for each of `code_points`.

    They show which characters belong together in this text: 诸葛 nearly always precedes the same
    character, whereas a whole name has varied neighbours.
    """
    padded = np.pad(code_points, 3)
    trigrams = padded[:-2] << 42 | padded[1:-1] << 21 | padded[2:]
    order = trigrams.argsort()  # It also groups the unigrams and bigrams that begin them.
    trigrams, counts = trigrams[order], np.empty((3, len(order)), np.float32)
    for row, shift in zip(counts, (42, 21, 0), strict=True):
        totals = np.diff(np.flatnonzero(np.diff(trigrams >> shift, prepend=-1, append=-1)))
        row[order] = totals.repeat(totals)
    (unigram, next_unigram), (bigram, next_bigram), (trigram, _) = (
        (count[3 : 3 + len(code_points)], count[4 : 4 + len(code_points)]) for count in counts
    )
    is_paragraph_start = np.zeros(len(code_points), np.float32)
    is_paragraph_start[np.array(paragraph_starts, int)] = 1
    statistics = [
        np.log(bigram).clip(max=4) / 2,
        np.log(trigram).clip(max=4) / 2,
        *(
            np.sqrt(whole / (part + 1))
            for whole, part in (
                (bigram, unigram),
                (bigram, next_unigram),
                (trigram, bigram),
                (trigram, next_bigram),
            )
        ),
        is_paragraph_start,
    ]
    return np.stack(statistics, axis=1)
