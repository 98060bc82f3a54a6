"""Find where a narrator can change, and who the heading or signature there names."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from itertools import groupby

from novel2graph.components.coreference.references import NO_INDEX, References
from novel2graph.document import NARRATION, Document, ResolvedEntities
from novel2graph.languages.speech import SpeechRules

MAX_CAPTION_LENGTH = 14  # Tokens
MAX_LETTER_LENGTH = 20  # Paragraphs
MAX_GREETING_DISTANCE = 3  # Paragraphs from the start of a chapter that is a letter.
MAX_CLOSING_DISTANCE = 6  # Tokens
MIN_SIGNATURE_COUNT = 3
MAX_TOKENS_PER_SIGNATURE = 3000  # For a book to be epistolary.
# Of all headings, those that are a name. Below it, a name that heads one segment is its topic.
MIN_NAME_HEADING_RATIO = 0.5
TITLE_SEPARATOR = re.compile(r"[:(),|—–]|\d+\.?| - |(?<=\w{4})\. ")


def find_segment_authors(references: References) -> tuple[dict[int, int], set[int]]:
    """Return each segment's author or NO_INDEX by first token, and the paragraphs to ignore.

    Those are the signatures, which are no third-person mentions, and the embedded letters.
    """
    document = references.entities.document
    authors = _find_headings(references.entities, references.rules)
    signatures = _find_signatures(references)
    if len(signatures) >= max(MIN_SIGNATURE_COUNT, len(document.words) / MAX_TOKENS_PER_SIGNATURE):
        return _add_signed_letters(document, authors, signatures), set(signatures)
    letters = _find_letter_chapters(references, signatures)
    embedded = {
        index
        for index in _find_letter_paragraphs(references, authors)
        if not any(index in paragraphs for paragraphs in letters)
    }
    authors |= {document.paragraphs[indices[0]].start: n for indices, n in letters.items()}
    return authors, embedded | signatures.keys()


def _find_headings(entities: ResolvedEntities, rules: SpeechRules) -> dict[int, int]:
    """Return the named author of each chapter or captioned account, by its first token."""
    document = entities.document
    indices_by_alias = {
        a.casefold(): index for index, c in enumerate(entities.characters) for a in c.aliases
    }
    authors, names, chapter = {}, {}, -1
    for paragraph in document.paragraphs:
        headings: list[str] = []
        if chapter != (chapter := document.get_chapter_index(paragraph.start)):
            title = document.book.chapters[chapter].title.upper()  # The reader changes its case.
            headings += map(str.strip, TITLE_SEPARATOR.split(title))
            authors[paragraph.start] = NO_INDEX
        if _is_caption(document, paragraph):  # A heading that the reader kept as text.
            text = document.get_text(paragraph)
            if rules.parse_caption_author(text) or not _follows_closing(document, rules, paragraph):
                headings.insert(0, text)
        for heading in reversed(headings):
            if author := rules.parse_caption_author(heading):
                authors[paragraph.start] = indices_by_alias.get(author.casefold(), NO_INDEX)
            elif heading.casefold() in indices_by_alias:
                names[paragraph.start] = indices_by_alias[heading.casefold()]
    is_usual = len(names) >= MIN_NAME_HEADING_RATIO * len(authors | names)
    counts = Counter(names.values())
    authors |= {start: name for start, name in names.items() if is_usual or counts[name] > 1}
    return dict(sorted(authors.items()))


def _is_caption(document: Document, paragraph: range) -> bool:
    is_narration = document.quote_indices[paragraph.start] == NARRATION
    return is_narration and len(paragraph) <= MAX_CAPTION_LENGTH


def _follows_closing(document: Document, rules: SpeechRules, paragraph: range) -> bool:
    """Return whether a closing formula ends the text before the end of the short `paragraph`."""
    before = range(max(0, paragraph.start - MAX_CLOSING_DISTANCE), paragraph.stop)
    return document.words[paragraph.start - 1] == "," or rules.is_letter_closing(document, before)


def _find_signatures(references: References) -> dict[int, int]:
    """Return the signers in `references` by paragraph index."""
    entities, rules = references.entities, references.rules
    document = entities.document
    signers = {}
    for reference in references.all:
        if reference.form != "name":
            continue
        paragraph_index = document.paragraph_indices[reference.tokens.start]
        paragraph = document.paragraphs[paragraph_index]
        if (
            _is_caption(document, paragraph)
            and document.words[reference.tokens.stop : paragraph.stop] in ([], ["."])
            and not rules.is_letter_opening(document, paragraph)
            and _follows_closing(document, rules, paragraph)
        ):
            signers[paragraph_index] = reference.character_index
    return signers


def _add_signed_letters(
    document: Document, authors: Mapping[int, int], signatures: Mapping[int, int]
) -> dict[int, int]:
    """Return `authors` with a segment that ends at each of `signatures`, written by its signer."""
    ends = {document.paragraphs[index].stop: signer for index, signer in signatures.items()}
    starts = sorted({*authors, *ends})
    return {
        start: ends.get(stop, authors.get(start, NO_INDEX))
        for start, stop in zip(starts, [*starts[1:], NO_INDEX], strict=False)
    }


def _find_letter_paragraphs(
    references: References, segment_starts: Container[int]
) -> Iterator[int]:
    """Yield the paragraph indices of embedded letters, except those at `segment_starts`."""
    document, rules = references.entities.document, references.rules
    paragraphs = document.paragraphs
    for first, paragraph in enumerate(paragraphs):
        if rules.is_letter_opening(document, paragraph) and not any(
            earlier.start in segment_starts for earlier in paragraphs[max(0, first - 1) : first + 1]
        ):
            following = range(first, min(first + MAX_LETTER_LENGTH, len(paragraphs)))
            body = following[len(paragraph) <= MAX_CAPTION_LENGTH :]
            last = next(
                (index for index in body if rules.is_letter_closing(document, paragraphs[index])),
                body.start,
            )
            yield from range(first, last + 1)


def _find_letter_chapters(
    references: References, signatures: Mapping[int, int]
) -> dict[range, int]:
    """Return the paragraph indices and the author of each chapter that is one whole letter.

    It begins as a letter and ends with one of `signatures`. If all those have one signer, the
    unsigned chapters whose titles call them letters have that author too.
    """
    document, rules = references.entities.document, references.rules
    chapters = [document.get_chapter_index(paragraph.start) for paragraph in document.paragraphs]
    signed, unsigned = {}, []
    for chapter, group in groupby(range(len(chapters)), chapters.__getitem__):
        members = list(group)
        indices = range(members[0], members[-1] + 1)
        is_titled = rules.is_letter_title(document.book.chapters[chapter].title)
        openings = (document.paragraphs[index] for index in indices[:MAX_GREETING_DISTANCE])
        if indices[-1] not in signatures:
            unsigned += [indices] * is_titled
        elif is_titled or any(rules.is_letter_opening(document, each) for each in openings):
            signed[indices] = signatures[indices[-1]]
    signers = set(signed.values())
    return signed | dict.fromkeys(unsigned, *signers) if len(signers) == 1 else signed
