"""Surface forms: the distinct spellings of the names in a book, each with its spans."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from novel2graph.components.aliases.stories import assign_stories, split_reintroduced_names
from novel2graph.document import RecognizedEntities
from novel2graph.languages.language import load_language
from novel2graph.languages.names import NameParts

MIN_DESCRIPTION_COUNT = 10  # Spans. Each such form costs a search of the text.


@dataclass(frozen=True, eq=False)
class SurfaceForm:
    """`story` is 0, except in a collection, where each story has forms of its own."""

    text: str
    parts: NameParts
    spans: Sequence[range]
    person_share: float  # Of the spans, those that the recogniser typed as PER.
    story: int = 0
    is_fixed: bool = False  # See `NameRules.has_fixed_names`.
    is_description: bool = False  # "Tall Man", in a book that mostly says "the tall man".
    elder_relation: str | None = None  # The same for "Mom" and "Mother".

    @property
    def is_full(self) -> bool:
        return len(self.parts.words) > 1

    @property
    def has_initial(self) -> bool:
        return self.is_full and len(self.parts.words[0]) == 1 and self.parts.words[0].isascii()


def collect_forms(entities: RecognizedEntities) -> list[SurfaceForm]:
    """Return the forms of all the spans of `entities`, the most frequent first."""
    document = entities.document
    language = load_language(document.book.language)
    rules = language.names
    spans_by_text = defaultdict(list)
    for span in entities.spans:
        spans_by_text[rules.build_surface_form(document, span.tokens)].append(span.tokens)
    person_spans = {span.tokens for span in entities.spans if span.type == "PER"}
    forms = [
        SurfaceForm(
            text,
            parts._replace(namesake=number) if len(groups) > 1 else parts,
            spans,
            sum(s in person_spans for s in spans) / len(spans),
            is_fixed=rules.has_fixed_names,
            is_description=len(spans) >= MIN_DESCRIPTION_COUNT
            and text != text.lower()
            and document.book.text.count(f"the {text.lower()}") > len(spans),
            elder_relation=language.speech.elder_terms.get(text.lower()),
        )
        for text, parts in rules.parse_in_context(document, spans_by_text, person_spans).items()
        for groups in [rules.split_namesakes(document, text, spans_by_text[text])]
        for number, spans in enumerate(groups, start=1)
    ]
    forms = list(split_reintroduced_names(document, forms))
    return sorted(assign_stories(document, forms), key=lambda form: -len(form.spans))
