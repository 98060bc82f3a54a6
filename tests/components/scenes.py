"""Annotated documents from short texts with fixed characters, independent of name detection."""

import re

from components.pipelines import ENGLISH

from novel2graph.components.aliases.characters import count_mentions
from novel2graph.components.quotations.label_characters import add_label_characters
from novel2graph.components.tokenization import tokenize_book
from novel2graph.document import Mention, ResolvedEntities
from novel2graph.model import Character
from novel2graph.readers import book_from_text

GENDERS_BY_NAME = {
    "Mrs. Pell": "female",
    "Dr. Crane": "male",
    "Ivy Pell": "female",
    "Ann": "female",
    "Ivy": "female",
    "Nora": "female",
    "Sparrow": "unknown",
    "Owen": "male",
    "Silas": "male",
    "Tom": "male",
}


def build_entities(text, narrator=None):
    document = tokenize_book(book_from_text(text, title="A Tale"))
    mentions = [
        Mention(range(document.starts.index(m.start()), document.ends.index(m.end()) + 1), m[0])
        for m in re.finditer(rf"\b({'|'.join(GENDERS_BY_NAME)})\b", document.book.text)
        if m.start() in document.starts
    ]
    characters = [
        Character(name, name, {}, 0, gender, narrator=name == narrator)
        for name, gender in GENDERS_BY_NAME.items()
    ]
    return ResolvedEntities(document, [], count_mentions(document, characters, mentions), mentions)


def annotate_paragraphs(*paragraphs, narrator=None):
    return ENGLISH.discourse.run(
        add_label_characters(build_entities("\n\n".join(paragraphs), narrator))
    )


def attribute_speakers(*paragraphs):
    return [quote.speaker for quote in annotate_paragraphs(*paragraphs).quotes]


def get_resolved_mentions(annotated, kind="pronoun"):
    return [
        (annotated.document.get_text(m.tokens), m.character)
        for m in annotated.mentions
        if m.kind == kind
    ]


def get_narrator_names(annotated):
    return [character.name for character in annotated.characters if character.narrator]
