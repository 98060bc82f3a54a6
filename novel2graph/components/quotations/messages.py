"""Text messages and chat logs in prose: the label of "Tess: oh honey" attributes its line."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from novel2graph.document import Document
from novel2graph.languages.language import load_language
from novel2graph.model import Book

_TIME = r"[\[(]?\d[\d/.:, -]*(?i:[ap]\.?m\.?)?[\])]?"
_MESSAGE = re.compile(
    rf"""[ \t]*(?:{_TIME}[ -]*)?[*_]*
    (?P<label>[^\W\d_][\w.'’-]*(?:\ [^\W\d_][\w.'’-]*){{0,2}})
    [*_]*(?:,?\ {_TIME})?[*_]*:[*_]*[ \t]+(?=[^\s"“‘'])""",
    re.VERBOSE,
)


class Message(NamedTuple):
    label: range
    body: range


def add_message_quotations(document: Document) -> Document:
    """Return `document` with the body of each message as a quotation."""
    messages = find_messages(document).values()
    if not messages:
        return document
    paragraph_indices = {document.paragraph_indices[message.label.start] for message in messages}
    kept = [
        quote
        for quote in document.quotes
        if document.paragraph_indices[quote.start] not in paragraph_indices
    ]
    quotes = sorted([*kept, *(message.body for message in messages)], key=lambda quote: quote.start)
    continued = {document.quotes[index] for index in document.continued_quotes}
    return replace(
        document,
        quotes=quotes,
        continued_quotes=frozenset(i for i, quote in enumerate(quotes) if quote in continued),
    )


@lru_cache(maxsize=1)
def find_messages(document: Document) -> Mapping[int, Message]:
    """Return the messages in `document` by the first token of their body.

    A sender's label recurs or adjoins another label, or else is a name elsewhere in the text.
    """
    non_senders = load_language(document.book.language).speech.non_sender_labels
    candidates = [
        message
        for paragraph in document.paragraphs
        for message in _split_messages(document, paragraph)
        if document.lower[message.label.start] not in non_senders
    ]
    labels = [document.get_text(message.label) for message in candidates]
    label_counts = Counter(labels)
    senders = set()
    for index, (message, label) in enumerate(zip(candidates, labels, strict=True)):
        previous = max(0, index - 1)
        paragraph_distance = (
            document.paragraph_indices[message.label.start]
            - document.paragraph_indices[candidates[previous].label.start]
        )
        is_recurring = label_counts[label] > 1 or label_counts[labels[previous]] > 1
        if index and paragraph_distance <= 1 and is_recurring:
            senders |= {label, labels[previous]}
    last_tokens = {label: m.label[-1] for m, label in zip(candidates, labels, strict=True)}
    senders |= {
        label
        for label, token in last_tokens.items()
        if _is_proper_noun(document, token, label_counts[label])
    }
    return {
        message.body.start: message
        for message, label in zip(candidates, labels, strict=True)
        if label in senders
    }


def _is_proper_noun(document: Document, token: int, label_count: int) -> bool:
    """Return whether the word at `token` also occurs outside labels, and never in lower case."""
    indices = document.token_indices[document.lower[token]]
    return len(indices) > label_count and not any(document.words[i].islower() for i in indices)


def _split_messages(document: Document, paragraph: range) -> Iterator[Message]:
    """Yield the messages of a `paragraph` that opens with a label. Each line may start another."""
    start, end = document.get_span(paragraph)
    matches = []
    while start and document.book.text[start - 1] in "*_":
        start -= 1
    while True:
        if match := _match_label(document.book, start, end):
            matches.append(match)
        start = document.book.text.find("\n", start, end) + 1
        if not (matches and start):
            break
    stops = [*(match.start() for match in matches[1:]), end]
    for match, stop in zip(matches, stops, strict=False):
        if body := document.find_span_tokens(match.end(), stop):
            yield Message(document.find_span_tokens(*match.span("label")), body)


def _match_label(book: Book, start: int, end: int) -> re.Match[str] | None:
    match = _MESSAGE.match(book.text, start, end)
    return match if match and all(word[0].isupper() for word in match["label"].split()) else None
