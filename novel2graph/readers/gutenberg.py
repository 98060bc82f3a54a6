"""Detection of Project Gutenberg's licence header and footer."""

import re

from novel2graph.model import Span

_HEADER_END = re.compile(
    r"\*\*\* ?START OF (?:THE|THIS) PROJECT GUTENBERG(?:[^*]{0,300}\*\*\*|.{0,200})"
    r"|\*END\*? ?THE SMALL PRINT.{0,100}\*"
)
_FOOTER_START = re.compile(
    r"\*\*\* ?END OF (?:THE|THIS) PROJECT GUTENBERG|End of (?:[Tt]he |this )?Project Gutenberg"
)


def find_licence_spans(text: str) -> list[Span]:
    """Return the spans of the headers and footers in `text`, which may hold several books."""
    markers = [(match.end(), True) for match in _HEADER_END.finditer(text)]
    markers += [(match.start(), False) for match in _FOOTER_START.finditer(text)]
    spans: list[Span] = []
    start: int | None = None
    for offset, ends_header in sorted(markers):
        if not ends_header:
            start = offset if start is None else start
        elif start is not None:
            spans.append(Span(start, offset))
            start = None
        elif not spans and offset < max(30_000, len(text) / 2):
            spans.append(Span(0, offset))
    return spans if start is None else [*spans, Span(start, len(text))]
