import pytest
from components.pipelines import ENGLISH

from novel2graph.components.aliases.characters import count_mentions
from novel2graph.components.sentiment_models import load_sentiment_models
from novel2graph.components.tokenization import tokenize_book
from novel2graph.document import EntitySpan, Mention, ResolvedEntities
from novel2graph.ml.encoders import load_encoder
from novel2graph.model import Character
from novel2graph.readers import book_from_text


@pytest.fixture(scope="session")
def models():
    return load_sentiment_models(load_encoder())


@pytest.fixture(scope="session")
def annotate_text():
    """Return a function that annotates a text, given {name: prior gender}. Names are the ids."""

    def annotate(text, genders):
        document = tokenize_book(book_from_text(text, title="A test"))
        mentions = [
            Mention(range(index, index + len(words)), name)
            for index in range(len(document.words))
            for name in genders
            if list(document.words[index : index + len(words := name.split())]) == words
        ]
        characters = [Character(name, name, {}, 0, gender) for name, gender in genders.items()]
        names = [EntitySpan(mention.tokens, "PER") for mention in mentions]
        entities = ResolvedEntities(
            document, names, count_mentions(document, characters, mentions), mentions
        )
        return ENGLISH.discourse.run(entities)

    return annotate
