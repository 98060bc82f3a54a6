"""Corpora in the BIO format: a word and its tag on each line, a blank line after each sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from novel2graph.errors import UsageError
from novel2graph.files import decode_bytes
from novel2graph.ml.tags import OUTSIDE, LabelledSpan, Passage, decode_tags
from novel2graph.model import Span

_TAG = re.compile(r"O|[BIESMLU][-_]\S+")


class Sentence(NamedTuple):
    passage: Passage
    names: Sequence[LabelledSpan]

    def get_surface_form(self, entity: LabelledSpan) -> str:
        text, words = self.passage
        return text[words[entity.words.start].start : words[entity.words.stop - 1].end]

    def to_tags(self) -> list[str]:
        """Return the sentence's tags in plain BIO, regardless of the file's tagging scheme."""
        tags = [OUTSIDE] * len(self.passage.words)
        for words, label in self.names:
            tags[words.start : words.stop] = [f"B-{label}"] + [f"I-{label}"] * (len(words) - 1)
        return tags


def read_bio(path: Path) -> list[Sentence]:
    """Return the sentences in `path`. The word is the first column and the tag the last (CoNLL)."""
    blocks = [
        list(rows) for is_sentence, rows in groupby(_read_rows(path), key=bool) if is_sentence
    ]
    # A corpus with one character a line (Chinese, Japanese) was written without spaces.
    lengths = [len(row[0]) for block in blocks for row in block]
    separator = "" if lengths.count(1) > 0.9 * len(lengths) else " "
    sentences = [
        Sentence(
            _join_words([row[0] for row in block], separator),
            decode_tags([row[1] for row in block]),
        )
        for block in blocks
    ]
    if not any(sentence.names for sentence in sentences):
        raise UsageError(f"{path} has no names in it. Tag some words as in 'Mara B-PER'.")
    return sentences


def _read_rows(path: Path) -> Iterator[tuple[str, ...]]:
    """Yield `(word, tag)` for each line of `path`, and an empty tuple at a sentence boundary."""
    try:
        text = decode_bytes(path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise UsageError(f"cannot read {path}: {error}. Save it as UTF-8 text.") from error
    for line_number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        columns = line.split()
        if not columns or columns[0] == "-DOCSTART-":
            yield ()
        elif len(columns) > 1 and _TAG.fullmatch(columns[-1]):
            yield columns[0], columns[-1]
        elif not (line[0].isspace() and _TAG.fullmatch(columns[-1])):  # Skip tagged whitespace.
            raise UsageError(
                f"{path}, line {line_number}: {line[:40]!r} is not a word and a tag. "
                "Write lines such as 'Mara B-PER', 'Voss I-PER' and 'ran O'."
            )


def _join_words(words: Sequence[str], separator: str) -> Passage:
    starts = accumulate((len(word) + len(separator) for word in words), initial=0)
    spans = [Span(start, start + len(word)) for word, start in zip(words, starts, strict=False)]
    return Passage(separator.join(words), spans)
