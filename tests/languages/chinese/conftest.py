import re
from dataclasses import replace

import pytest
from components.pipelines import CHINESE

from novel2graph.components.aliases.characters import count_mentions
from novel2graph.components.tokenization import tokenize_book
from novel2graph.document import EntitySpan, Mention, ResolvedEntities
from novel2graph.model import Character
from novel2graph.readers import book_from_text


@pytest.fixture(name="annotate_text", scope="session")
def build_annotator():
    """A function that annotates a text whose characters are given, bypassing the recognizer."""

    def annotate_text(text, women="", men="", others=""):
        document = tokenize_book(replace(book_from_text(text), language="zh"))
        groups = {"female": women, "male": men, "unknown": others}
        characters = [
            Character(name, name, {}, 0, gender)
            for gender, spans in groups.items()
            for name in spans.split()
        ]
        matches = re.finditer(
            "|".join(character.id for character in characters), "".join(document.words)
        )
        mentions = [Mention(range(*match.span()), match[0]) for match in matches]
        spans = [EntitySpan(mention.tokens, "PER") for mention in mentions]
        return CHINESE.discourse.run(
            ResolvedEntities(
                document, spans, count_mentions(document, characters, mentions), mentions
            )
        )

    return annotate_text
