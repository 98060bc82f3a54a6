"""Test helpers with fixed characters, so that entity recognition is not under test."""

import re

from components.pipelines import ENGLISH, extract_relations

from novel2graph.components.aliases.characters import count_mentions
from novel2graph.components.cooccurrence import compute_cooccurrence
from novel2graph.components.tokenization import tokenize_book
from novel2graph.document import Mention, ResolvedEntities
from novel2graph.model import DIRECTED_KINDS, Character
from novel2graph.readers import book_from_text

WOMEN = ["Mrs. Pell", "Ivy Pell", "Ivy", "Nora Pell", "Nora", "Ann", "Aunt Bess", "Mrs. Crane"]
WOMEN += ["Miss Crane"]
MEN = [
    "Mr. Pell",
    "Owen",
    "Tom",
    "Mr. Crane",
    "Silas Crane",
    "Silas",
    "Brother John",
    "Father Hugh",
]
CANONICAL_NAMES = {"Ivy Pell": "Ivy", "Nora Pell": "Nora", "Silas Crane": "Silas"}
_NAME = re.compile(rf"\b({'|'.join(WOMEN + MEN)})\b")


def annotate_paragraphs(*paragraphs):
    document = tokenize_book(book_from_text("\n\n".join(paragraphs), title="A Tale"))
    mentions = [
        Mention(
            range(document.starts.index(name.start()), document.ends.index(name.end()) + 1),
            CANONICAL_NAMES.get(name[0], name[0]),
        )
        for name in _NAME.finditer(document.book.text)
    ]
    characters = [
        Character(name, name, {}, 0, "female" if name in WOMEN else "male")
        for name in WOMEN + MEN
        if name not in CANONICAL_NAMES
    ]
    entities = ResolvedEntities(
        document, [], count_mentions(document, characters, mentions), mentions
    )
    return ENGLISH.discourse.run(entities)


def extract_from_paragraphs(*paragraphs, model=None):
    annotated = annotate_paragraphs(*paragraphs)
    return extract_relations(annotated, compute_cooccurrence(annotated), model or ENGLISH.relations)


def format_triples(relations):
    """Return `relations` as strings such as "Mr. Pell parent Ivy", with symmetric pairs sorted."""
    triples = set()
    for relation in relations:
        for kind in relation.kinds:
            endpoints = [relation.source, relation.target]
            first, second = endpoints if kind in DIRECTED_KINDS else sorted(endpoints)
            triples.add(f"{first} {kind} {second}")
    return triples


def extract_triples(*paragraphs, **options):
    return format_triples(extract_from_paragraphs(*paragraphs, **options))
