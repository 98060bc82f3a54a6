"""Post-processing that adapts a general-purpose NER model's spans to names in fiction."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from novel2graph.document import Document, EntitySpan
from novel2graph.languages.language import load_language
from novel2graph.languages.names import NameRules
from novel2graph.ml.tags import LabelledSpan
from novel2graph.model import EntityType

# The labels of CoNLL, OntoNotes, MSRA, Weibo and CLUENER. Others (DATE, MISC) are discarded.
_LABELS: dict[EntityType, tuple[str, ...]] = {
    "PER": ("PER", "PERSON", "PERS", "CHARACTER", "NR", "PER.NAM", "NAME"),
    "LOC": ("LOC", "LOCATION", "GPE", "FAC", "NS", "LOC.NAM", "GPE.NAM", "ADDRESS"),
    "ORG": ("ORG", "ORGANIZATION", "ORGANISATION", "NT", "ORG.NAM", "COMPANY", "GOVERNMENT"),
}
_TYPES = {label: kind for kind, labels in _LABELS.items() for label in labels}
MAX_TITLE_LENGTH = 4  # Characters, for a title that follows the name.


def get_entity_type(label: str) -> EntityType | None:
    return _TYPES.get(label.upper())


def postprocess_entities(
    document: Document, tagged: Iterable[tuple[range, Sequence[LabelledSpan]]]
) -> list[EntitySpan]:
    """Return the trimmed, consistently typed entities of `document`, with titles attached.

    `tagged` holds each sentence in order, with spans relative to the sentence's first token.
    """
    entities = [
        EntitySpan(tokens, kind)
        for sentence, spans in tagged
        for words, label in spans
        if (kind := get_entity_type(label))
        and (tokens := _trim_span(document, sentence[words.start : words.stop]))
    ]
    return _attach_titles(document, list(_apply_majority_type(document, entities)))


def _trim_span(document: Document, tokens: range) -> range:
    """Return `tokens` without leading and trailing punctuation or clitics: "Pell 's" is "Pell"."""
    word_tokens = [token for token in tokens if document.words[token][0].isalnum()]
    return range(word_tokens[0], word_tokens[-1] + 1) if word_tokens else range(0)


def _apply_majority_type(
    document: Document, entities: Sequence[EntitySpan]
) -> Iterator[EntitySpan]:
    """Yield `entities` with the majority type of their surface form, such as "Florence"."""
    surface_forms = [tuple(document.lower[tokens.start : tokens.stop]) for tokens, _ in entities]
    votes: defaultdict[tuple[str, ...], Counter[EntityType]] = defaultdict(Counter)
    for surface_form, entity in zip(surface_forms, entities, strict=True):
        votes[surface_form][entity.type] += 1
    for surface_form, entity in zip(surface_forms, entities, strict=True):
        yield EntitySpan(entity.tokens, votes[surface_form].most_common(1)[0][0])


def _attach_titles(document: Document, entities: Sequence[EntitySpan]) -> list[EntitySpan]:
    """Return `entities` extended to their titles, which NER corpora omit ("Mr." or "Mrs.")."""
    rules = load_language(document.book.language).names
    merged: list[EntitySpan] = []
    for tokens, kind in entities:
        start = _find_title_start(document, tokens, rules)
        if start < tokens.start and kind != "ORG":
            tokens, kind = range(start, tokens.stop), "PER"
        if kind == "PER":
            tokens = range(tokens.start, _find_title_stop(document, tokens, rules))
        if merged and merged[-1].tokens.stop > tokens.start:  # The title was tagged on its own.
            previous, kind = merged.pop().tokens, "PER"
            tokens = range(min(previous.start, tokens.start), max(previous.stop, tokens.stop))
        merged.append(EntitySpan(tokens, kind))
    return merged


def _find_title_start(document: Document, name: range, rules: NameRules) -> int:
    """Return the start index of `name` with its titles: "Rev. Dr. Pell", but not "miss Pell"."""
    start, first = name.start, document.get_sentence(name.start).start
    while start > first and document.lower[start - 1] in rules.titles:
        if not document.words[start - 1][0].isupper():
            break
        start -= 1
    return start


def _find_title_stop(document: Document, name: range, rules: NameRules) -> int:
    """Return the stop index of `name` with its title: 林姑娘.

    Only a surname without a given name takes one, and only in a caseless script.
    """
    last = min(name.stop + MAX_TITLE_LENGTH, document.get_sentence(name.start).stop)
    for stop in range(last, name.stop, -1):
        title = "".join(document.lower[name.stop : stop])
        if title.isalpha() and not title.islower():
            parts = rules.parse_name(rules.build_surface_form(document, range(name.start, stop)))
            if parts.title == title and not parts.given:
                return stop
    return name.stop
