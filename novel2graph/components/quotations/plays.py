"""Speaker labels in plays: a label attributes the rest of its paragraph, with no quote marks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from novel2graph.document import Document
from novel2graph.languages.language import load_language

MAX_LABEL_LENGTH = 5  # Tokens
MIN_LABELLED_RATIO = 0.4  # Of all paragraphs, for a book to be a play.
MIN_SCREENPLAY_RATIO = 0.2  # A screenplay has more paragraphs of action.
MAX_QUOTED_RATIO = 0.1  # Quoted paragraphs per label. Prose with a chat log has more.
QUOTATION_MARKS = frozenset('"“‘—')
OPENING_BRACKETS, CLOSING_BRACKETS = frozenset("[(（【"), frozenset("])）】")
COLONS = frozenset(":：")


def add_play_quotations(document: Document) -> Document:
    """Return `document` with a play's speeches, less stage directions, as its quotations."""
    labels, is_screenplay = find_speaker_labels(document), _is_screenplay(document)
    quotes: list[range] = []
    continued = set()
    is_speech = False
    for index, paragraph in enumerate(document.paragraphs):
        label = labels.get(index)
        # In a screenplay, a paragraph that follows a speech is action.
        is_open = is_speech and not (
            is_screenplay and quotes and document.paragraph_indices[quotes[-1].start] == index - 1
        )
        is_speech = bool(label) or (is_open and _is_speech_continuation(document, index))
        if is_speech:
            start = label.stop if label else paragraph.start
            for count, speech in enumerate(
                _find_unbracketed_spans(document.words, range(start, paragraph.stop))
            ):
                if not label and not count:
                    continued.add(len(quotes))
                quotes.append(speech)
    return replace(document, quotes=quotes, continued_quotes=frozenset(continued))


@lru_cache(maxsize=1)
def find_speaker_labels(document: Document) -> Mapping[int, range]:
    """Return the label tokens by paragraph index, or nothing if `document` is not a play."""
    labels = {
        index: label
        for index, tokens in enumerate(document.paragraphs)
        if (label := _find_label(document, tokens))
    }
    texts = {index: document.get_text(label) for index, label in labels.items()}
    label_counts = Counter(texts.values())
    repeated_count = sum(count for count in label_counts.values() if count > 1)
    min_ratio = MIN_SCREENPLAY_RATIO if _is_screenplay(document) else MIN_LABELLED_RATIO
    if len(label_counts) < 2 or repeated_count < min_ratio * len(document.paragraphs):
        return {}
    quoted_count = sum(
        document.words[paragraph.start] in QUOTATION_MARKS for paragraph in document.paragraphs
    )
    if quoted_count > MAX_QUOTED_RATIO * repeated_count:
        return {}
    return {
        index: label
        for index, label in labels.items()
        if label_counts[texts[index]] > 1 or texts[index].isupper()
    }


def _is_screenplay(document: Document) -> bool:
    sluglines = load_language(document.book.language).speech.sluglines
    return any(
        document.lower[paragraph.start] in sluglines and document.words[paragraph.start].isupper()
        for paragraph in document.paragraphs
    )


def _find_label(document: Document, paragraph: range) -> range:
    """Return the tokens of the label that opens `paragraph`: ANN. / Mrs. Pell: / OWEN [rising].

    An upper-case label may also end with its line.
    """
    words = document.words
    for token_index in paragraph[: MAX_LABEL_LENGTH + 1]:
        word, label = words[token_index], range(paragraph.start, token_index)
        if word == "." or word in COLONS or word in OPENING_BRACKETS:
            # 小翠道：“ is a tag.
            is_label = token_index + 1 < paragraph.stop and words[token_index + 1] != "“"
        elif label and _is_line_start(document, token_index):
            is_label = document.get_text(label).isupper()
        elif word.islower() or not (word[0].isalnum() or word in ("'s", "'S", "&", "#")):
            break
        else:
            continue
        return label if is_label and not _is_direction(document, paragraph.start) else range(0)
    return range(0)


def _is_line_start(document: Document, token: int) -> bool:
    return "\n" in document.book.text[document.ends[token - 1] : document.starts[token]]


def _is_direction(document: Document, token: int) -> bool:
    """Return whether `token` opens a stage direction, a slugline or a transition."""
    rules, word = load_language(document.book.language).speech, document.lower[token]
    return word in rules.stage_directions or (
        document.words[token].isupper() and (word in rules.sluglines or word in rules.transitions)
    )


def _is_speech_continuation(document: Document, index: int) -> bool:
    """Return whether unlabelled paragraph `index` is neither a direction nor a new scene."""
    start = document.paragraphs[index].start
    is_same_chapter = document.get_chapter_index(start) == document.get_chapter_index(start - 1)
    return is_same_chapter and not _is_direction(document, start)


def _find_unbracketed_spans(words: Sequence[str], tokens: range) -> Iterator[range]:
    flagged_tokens, depth = [], 0
    for token_index in tokens:
        depth += words[token_index] in OPENING_BRACKETS
        flagged_tokens.append((token_index, not depth))
        depth = max(0, depth - (words[token_index] in CLOSING_BRACKETS))
    for is_spoken, group in groupby(flagged_tokens, key=lambda pair: pair[1]):
        span = [token_index for token_index, _ in group]
        word_indices = [token_index for token_index in span if words[token_index][0].isalnum()]
        if is_spoken and word_indices:
            yield range(word_indices[0], span[-1] + 1)
