"""The shipped components, loaded once for all tests."""

from dataclasses import replace

from novel2graph.components.cooccurrence import compute_cooccurrence
from novel2graph.components.sentiment.description import describe_document
from novel2graph.pipeline import Pipeline
from novel2graph.settings import Settings

ENGLISH = Pipeline(Settings(), "en")
CHINESE = Pipeline(Settings(), "zh")
BAYES = Pipeline(Settings(kinship="bayes"), "en").relations


def classify_sentiment(document, heads, classifier=None):
    """Return the characters and relations of `document`, with sentiment and traits."""
    described = describe_document(
        replace(document, relations=compute_cooccurrence(document)), heads
    )
    pipeline = CHINESE if document.document.book.language == "zh" else ENGLISH
    document = pipeline.attributes.run(described, (classifier or pipeline.sentiment).run(described))
    return tuple(document.characters), tuple(document.relations)


def extract_relations(document, relations, extractor):
    return extractor.run(replace(document, relations=relations)).relations


def load_relation_extractor(directory):
    return Pipeline(Settings(classifiers=directory), "en").relations
