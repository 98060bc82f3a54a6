"""Training of the built-in English entity recogniser."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from novel2graph.components.ner.builtin import NOT_A_NAME, build_feature_rows
from novel2graph.components.tokenization import tokenize_book
from novel2graph.document import Document
from novel2graph.languages.english.names.entity_features import generate_weak_labels
from novel2graph.languages.language import load_language
from novel2graph.languages.names import Candidate, Features, Lexicon
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.weights import ModelCard, save_weights
from novel2graph.model import Span
from novel2graph.training.fitting import fit_classifier
from novel2graph.training.litbank import ATTRIBUTION, read_annotated_opening
from novel2graph.training.novels import tokenize_lines, tokenize_novels

RULES = load_language("en").names
LITBANK_TYPES = {"PER": "PER", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC", "ORG": "ORG"}
MAX_SPANS_PER_NAME = 25  # Otherwise the contexts of main characters outweigh those of locations.
MAX_WEAKLY_LABELLED_PHRASES = (
    60  # Sampled from each novel, in addition to the labelled phrases of its opening.
)
SHORT_STORY_LENGTH = 20_000  # characters
Example = tuple[Features, str]


def train_recognizer(litbank: Path, output_directory: Path) -> None:
    novels = tokenize_novels(litbank)
    documents = list(novels.values())
    lexicon = _build_lexicon(documents, output_directory)
    book_candidates = [RULES.generate_candidates(document, lexicon) for document in documents]
    labels = [_read_gold_labels(novel, lexicon) for novel in novels]
    context_classifier = _train_context_classifier(
        documents, book_candidates, lexicon, output_directory
    )
    examples = [
        list(_generate_type_examples(document, candidates, gold, lexicon, context_classifier))
        for document, candidates, gold in zip(documents, book_candidates, labels, strict=True)
    ]
    evaluated_classifier = _fit_type_classifier(
        [row for n, rows in enumerate(examples) if n % 5 for row in rows]
    )
    score = compute_accuracy(evaluated_classifier, [row for rows in examples[::5] for row in rows])
    card = ModelCard(
        "Says whether a capitalised phrase names a person, a place, an organisation or nothing.",
        "A perceptron over the phrase's spelling and what `name-contexts-en` makes of its uses.",
        f"The entities that people labelled in the openings of {ATTRIBUTION}, and phrases whose "
        "type the titles and this project's model-labelled word lists make plain.",
        {"Accuracy on the phrases of a fifth of the novels, held out": f"{score:.1%}"},
    )
    _fit_type_classifier([row for rows in examples for row in rows]).save(
        output_directory / "names-en.npz", card
    )


def _build_lexicon(documents: Sequence[Document], output_directory: Path) -> Lexicon:
    """Save and return each word's lower-case share, as a mean over `documents`.

    Each novel has equal weight, so that one character called Grace does not make "grace" a name.
    """
    shares = defaultdict(list)
    for document in documents:
        words = document.words
        mid_sentence_counts = Counter(
            words[index] for index in range(1, len(words)) if words[index - 1].islower()
        )
        word_counts = Counter(words)
        for word in sorted({word.lower() for word in word_counts if word.isalpha()}):
            if uses := word_counts[word] + mid_sentence_counts[word.title()]:
                shares[word].append(word_counts[word] / uses)
    lexicon = {
        word: round(sum(votes) / len(votes), 2)
        for word, votes in sorted(shares.items())
        if sum(vote > 0 for vote in votes) >= 2
    }
    card = ModelCard(
        "Tells ordinary words from names: how often each word is written in lower case.",
        "The mean share over novels, for the words that two or more write in lower case.",
        f"The text of {ATTRIBUTION}.",
        {"Words": f"{len(lexicon):,}"},
    )
    arrays = {"shares": np.array(list(lexicon.values()))}
    save_weights(output_directory / "lexicon-en.npz", {"words": list(lexicon)}, arrays, card)
    return lexicon


def _train_context_classifier(
    documents: Sequence[Document],
    book_candidates: Sequence[dict[str, Candidate]],
    lexicon: Lexicon,
    output_directory: Path,
) -> FeatureClassifier:
    examples: list[Example] = []
    for document, candidates in zip(documents, book_candidates, strict=True):
        uses = list(generate_weak_labels(document, candidates, lexicon))
        random.Random(0).shuffle(uses)
        span_counts: Counter[str] = Counter()
        for span, label in uses:
            span_counts[document.get_text(span)] += 1
            if span_counts[document.get_text(span)] <= MAX_SPANS_PER_NAME:
                examples.append((RULES.compute_context_features(document, span), label))
    # Any word beside a name could be some book's character, so keep only those in lower case.
    examples = [
        ({n: 1.0 for n in row if _has_only_common_words(n, lexicon)}, label)
        for row, label in examples
    ]
    split_index = len(examples) * 19 // 20
    classifier = fit_classifier(
        *zip(*examples[:split_index], strict=True), penalty=2, min_count=4, has_open_vocabulary=True
    )
    accuracy = compute_accuracy(classifier, examples[split_index:])
    card = ModelCard(
        "Guesses from the two words on each side whether a phrase is a person, a place or neither.",
        "Logistic regression, on uses whose type the titles and word lists make plain.",
        f"The text of {ATTRIBUTION}, and this project's model-labelled word lists.",
        {"Accuracy on the last twentieth, held out": f"{accuracy:.1%}"},
    )
    classifier.save(output_directory / "name-contexts-en.npz", card)
    return classifier


def _has_only_common_words(feature: str, lexicon: Lexicon) -> bool:
    return all(
        lexicon.get(word, 0) > 0.3 for word in feature.split() if word.isalpha() and word != "i"
    )


def _read_gold_labels(novel: Path, lexicon: Lexicon) -> dict[str, str]:
    """Return the type of each phrase in the opening of `novel`: that of the mention it heads."""
    text, mentions = read_annotated_opening(novel)
    document = tokenize_lines(text, "en")
    mentions.sort(key=lambda mention: mention[0].end - mention[0].start)
    labels = {}
    for key, candidate in RULES.generate_candidates(document, lexicon).items():
        votes: Counter[str] = Counter()
        for start, end in map(document.get_span, candidate.spans):
            enclosing = (
                (span, entity_type)
                for span, entity_type in mentions
                if span.start <= start < span.end
            )
            span, entity_type = next(enclosing, (Span(0, 0), ""))
            is_head = re.match(r"$| (\W|of |who)", text[end : span.end]) or entity_type != "PER"
            votes[LITBANK_TYPES.get(entity_type, NOT_A_NAME) if is_head else NOT_A_NAME] += 1
        is_demonym = (
            "word_is_demonym" in candidate.features and "word_count=1" in candidate.features
        )
        labels[key] = NOT_A_NAME if is_demonym else votes.most_common(1)[0][0]
    return labels


def _generate_type_examples(
    document: Document,
    candidates: dict[str, Candidate],
    labels: dict[str, str],
    lexicon: Lexicon,
    context_classifier: FeatureClassifier,
) -> Iterator[Example]:
    """Yield each labelled phrase with features from all of `document`, and from its opening."""
    first = document.book.paragraphs[0].start
    opening = tuple(
        span for span in document.book.paragraphs if span.start < first + SHORT_STORY_LENGTH
    )
    short = tokenize_book(replace(document.book, paragraphs=opening))
    generator = random.Random(0)
    for text, book_candidates in (
        (document, candidates),
        (short, RULES.generate_candidates(short, lexicon)),
    ):
        rows = dict(
            zip(
                book_candidates,
                build_feature_rows(text, book_candidates, context_classifier),
                strict=True,
            )
        )
        single_word_rows = [row for row in rows.values() if "word_count=1" in row]
        weak_labels = {
            span.start: label
            for span, label in generate_weak_labels(text, book_candidates, lexicon)
        }
        for key in generator.sample(list(rows), min(len(rows), MAX_WEAKLY_LABELLED_PHRASES)):
            if (
                "word_count=1" not in rows[key]
                and book_candidates[key].spans[0].start in weak_labels
            ):
                yield rows[key], weak_labels[book_candidates[key].spans[0].start]
        for key, row in rows.items():
            if key in labels:
                yield row, labels[key]
                if (
                    labels[key] == "PER"
                    and "word_count=1" in row
                    and len(book_candidates[key].spans) >= 5
                ):
                    for _ in range(2):
                        yield _swap_lexical_features(row, generator.choice(single_word_rows)), "PER"


def _swap_lexical_features(row: Features, other: Features) -> Features:
    """Return `row` with the lexical features of `other`: a person may be called Friday or Paris."""
    kept = {
        n: v
        for n, v in row.items()
        if not _is_lexical(n) and not n.startswith(("is_titled", "shared_word"))
    }
    return kept | {name: value for name, value in other.items() if _is_lexical(name)}


def _is_lexical(feature: str) -> bool:
    return feature.startswith("word") and not feature.startswith("word_count")


def _fit_type_classifier(examples: Sequence[Example]) -> FeatureClassifier:
    return fit_classifier(
        *zip(*examples, strict=True), hidden_size=32, penalty=0.2, epochs=25, min_count=12
    )


def compute_accuracy(classifier: FeatureClassifier, examples: Sequence[Example]) -> float:
    best = classifier.predict_probabilities([row for row, _ in examples]).argmax(axis=1)
    return float(
        np.mean([classifier.labels[n] == y for n, (_, y) in zip(best, examples, strict=True)])
    )
