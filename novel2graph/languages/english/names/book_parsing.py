"""Parsing of each English name in the context of the other names of its book."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence

from novel2graph.document import NARRATION, Document, EntitySpan
from novel2graph.languages.english.names.parts import (
    GIVEN_NAMES,
    TITLES,
    normalise_word,
    parse_name,
)
from novel2graph.languages.names import NameParts

MIN_SEPARATE_USES = 3


def split_adjacent_names(document: Document, spans: Sequence[EntitySpan]) -> list[EntitySpan]:
    """Return `spans` in order, with two spans for "When the rain reached Ivy Nora ran indoors".

    Such a span occurs once, between two words, and each half is a given name that is used alone.
    """
    words = document.words
    counts = Counter(tuple(words[tokens.start : tokens.stop]) for tokens, _ in spans)

    def is_two_names(tokens: range) -> bool:
        return (
            len(tokens) == 2
            and counts[words[tokens.start], words[tokens.start + 1]] == 1
            and all(counts[words[token],] >= MIN_SEPARATE_USES for token in tokens)
            and all(document.lower[token] in GIVEN_NAMES for token in tokens)
            and all(
                "".join(words[token : token + 1]).islower() and words[token].isalpha()
                for token in (tokens.start - 1, tokens.stop)
            )
        )

    return [
        EntitySpan(part, entity_type)
        for tokens, entity_type in sorted(spans, key=lambda span: span.tokens.start)
        for part in ((tokens[:1], tokens[1:]) if is_two_names(tokens) else (tokens,))
    ]


def parse_in_context(
    document: Document, spans_by_name: Mapping[str, Sequence[range]], person_spans: Container[range]
) -> dict[str, NameParts]:
    """Return the parts of each name of `spans_by_name`."""
    people = {name: spans for name, spans in spans_by_name.items() if spans[0] in person_spans}
    offices = {
        normalise_word(name)
        for name in people
        if _compute_article_share(document, people[name]) > 0.4
    }
    bare_names = {
        normalise_word(name) for name in people if _is_narrated_bare(document, people[name])
    }
    parsed = {name: _parse_with_office(name, offices, bare_names) for name in spans_by_name}
    parsed |= _normalise_word_order({name: parsed[name] for name in people}, people)
    role_counts = Counter[tuple[str, str]]()
    for name, spans in people.items():
        parts = parsed[name]
        if len(parts.words) > 1:
            role_counts["given", parts.given] += len(spans)
            role_counts["surname", parts.surname] += len(spans)
        elif parts.rank == "male" and GIVEN_NAMES.get(parts.surname) == "female":  # Mr. Rose
            role_counts["surname", parts.surname] += len(spans)
        role_counts["husband", parts.husband] += len(spans)
        role_counts["titled", parts.surname] += bool(parts.title)
    return {
        name: _assign_single_word(parts, role_counts, len(spans_by_name[name]))
        for name, parts in parsed.items()
    }


def _compute_article_share(document: Document, spans: Sequence[range]) -> float:
    return sum(document.lower[span.start - 1] == "the" for span in spans) / len(spans)


def _is_narrated_bare(document: Document, spans: Sequence[range]) -> bool:
    """Return whether `spans` are frequent in the narration, with no article."""
    narrated = [span for span in spans if document.quote_indices[span.start] == NARRATION]
    return len(narrated) >= 10 and _compute_article_share(document, narrated) < 0.1


def _parse_with_office(name: str, offices: set[str], bare_names: set[str]) -> NameParts:
    """Return the parts of `name`, whose first word is a title only if the book uses it as one.

    Beside "the Warlock", "Warlock Pell" has a title. Beside "Hunter laughed", "Hunter Pell" has a
    given name.
    """
    parts = parse_name(name)
    if not parts.title and len(parts.words) > 1 and not parts.epithet and parts.words[0] in offices:
        return parse_name(name.partition(" ")[2])._replace(title=parts.words[0], rank="office")
    if parts.title in bare_names and parts.title not in TITLES and parts.words:
        words = (parts.title, *parts.words)
        return NameParts("", "", words, words[0], words[-1], "unknown")
    return parts


def _normalise_word_order(
    parsed: Mapping[str, NameParts], spans_by_name: Mapping[str, Sequence[range]]
) -> dict[str, NameParts]:
    """Return `parsed` with each set of words in its most frequent order: "Pell Owen" is Owen."""
    rarest_first = sorted(parsed, key=lambda name: len(spans_by_name[name]))
    usual = {frozenset(parsed[name].words): parsed[name] for name in rarest_first}
    return {
        name: parts if (same := usual[frozenset(parts.words)]).words == parts.words else same
        for name, parts in parsed.items()
    }


def _assign_single_word(
    parts: NameParts, role_counts: Counter[tuple[str, str]], span_count: int
) -> NameParts:
    """Return `parts` with a single word in the role that it has in the book's full names.

    Beside "Sir Owen Lucas", "Lady Lucas" has a surname. Beside "Vrenna Pell", "Vrenna" has none.
    """
    if len(parts.words) != 1:
        return parts
    (word,) = parts.words
    as_given, as_surname = role_counts["given", word], role_counts["surname", word]
    if parts.given and as_surname > max(3 * as_given, span_count / 20):
        gender = parts.gender if parts.title else "unknown"
        return parts._replace(given="", surname=word, gender=gender)
    if not (parts.title or parts.given) and role_counts["husband", word] > 3 * as_surname:
        return parts._replace(given=word, surname="", gender="male")
    if not parts.given and parts.rank not in ("male", "married") and as_given > 3 * as_surname:
        return parts._replace(given=word, surname="")
    if not (parts.title or as_surname or role_counts["titled", word]):
        return parts._replace(surname="")  # It may as well be a nickname or an only name.
    return parts
