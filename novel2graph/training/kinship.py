"""Train the kinship sentence classifier, the paper's naive Bayes beside it, and the pooling model.

A row's text has the placeholders [A] and [B], and [C] for anyone else. Its label is what A is to B,
so `[B] is the son of [A]` is a `parent` row.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from novel2graph.components.relations.baseline import build_bag_of_words
from novel2graph.components.relations.patterns import find_terms
from novel2graph.components.relations.sentences import (
    FIRST,
    NONE,
    OTHER,
    REVERSED,
    SECOND,
    compute_sentence_features,
    get_user_words,
)
from novel2graph.errors import UsageError
from novel2graph.files import write_atomically
from novel2graph.languages.language import load_language
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.features import Features
from novel2graph.ml.weights import ModelCard
from novel2graph.model import DIRECTED_KINDS, KINDS, LanguageCode
from novel2graph.training.fitting import fit_classifier
from novel2graph.training.kinship_pooling import train_scorer
from novel2graph.training.rows import Row, is_held_out, read_bundled_rows, read_rows

LABELS = (*KINDS, NONE)
USER_WEIGHT = 10.0  # A user's row outweighs the shipped ones.
L2_PENALTY = 0.2
_PLACEHOLDER = re.compile(r"\[([A-C])\]", re.IGNORECASE)


def train_relation_models(corpus: Path, output_directory: Path) -> None:
    retrain([], "en", output_directory, None)
    retrain([], "zh", output_directory, None)
    train_scorer(corpus, output_directory)


def retrain(
    rows: Sequence[Row],
    language: LanguageCode,
    output_directory: Path,
    directory: Path | None = None,
) -> Mapping[str, tuple[float | None, float]]:
    """Train on the shipped rows plus `rows`, and return held-out accuracy before and after.

    Earlier user rows in `directory` are kept unless `rows` relabel them. The saved weights are
    fitted on every row; the scores come from a fit with a tenth held out.
    """
    rows = _merge_earlier_rows(rows, language, directory)
    overridden = {row.text.lower() for row in rows}
    shipped = read_bundled_rows("kinship", language, LABELS)
    shipped = [row for row in shipped if row.text.lower() not in overridden]
    shipped_train, added_train = (
        [row for row in part if not is_held_out(row.text)] for part in (shipped, rows)
    )
    before, after = (
        fit_sentence_classifier(shipped_train, [], language),
        fit_sentence_classifier(shipped_train, added_train, language),
    )
    final = fit_sentence_classifier(shipped, rows, language)
    scores = {
        f"accuracy on {len(test)} held-out {origin} rows": (
            _evaluate_rows(before, test, language),
            _evaluate_rows(after, test, language),
        )
        for origin, part in (("shipped", shipped), ("added", rows))
        if (test := [row for row in part if is_held_out(row.text)])
    }
    if rows:
        scores[f"accuracy on all {len(rows)} added rows, once learnt"] = (
            _evaluate_rows(before, rows, language),
            _evaluate_rows(final, rows, language),
        )
    data = f"{len(shipped)} model-labelled sentences in `training_data/{language}/`"
    data += f", and {len(rows)} added ones." if rows else "."
    final.save(
        output_directory / f"kinship-{language}.npz",
        ModelCard(
            "Says whether a sentence makes two people kin, and of which kind.",
            "Logistic regression over the words around the two, with every name masked.",
            data,
            {measure: f"{score:.0%}" for measure, (_, score) in scores.items()},
        ),
    )
    _save_bayes([*shipped, *rows], language, data, output_directory)
    _save_added_rows(rows, _get_added_rows_path(output_directory, language))
    return scores


def _get_added_rows_path(directory: Path, language: LanguageCode) -> Path:
    return directory / f"kinship-{language}-added.csv"


def _merge_earlier_rows(
    rows: Sequence[Row], language: LanguageCode, directory: Path | None
) -> list[Row]:
    file = _get_added_rows_path(directory, language) if directory else None
    earlier = read_rows(file, LABELS) if file and file.exists() else []
    return list({row.text.lower(): row for row in [*earlier, *rows]}.values())


def _save_added_rows(rows: Sequence[Row], file: Path) -> None:
    if not rows:
        file.unlink(missing_ok=True)
        return
    table = io.StringIO()
    csv.writer(table).writerows([Row._fields, *rows])
    write_atomically(file, table.getvalue().encode("utf-8-sig"))


def fit_sentence_classifier(
    shipped: Sequence[Row], added: Sequence[Row], language: LanguageCode
) -> FeatureClassifier:
    rows = [*shipped, *added]
    return fit_classifier(
        _compute_features(rows, language, _find_trigger_words(shipped, added, language)),
        [_get_directed_label(row) for row in rows],
        weights=[1.0] * len(shipped) + [USER_WEIGHT] * len(added),
        penalty=L2_PENALTY,
        has_open_vocabulary=True,
    )


def fit_bayes(rows: Sequence[Row], language: LanguageCode) -> FeatureClassifier:
    """Return multinomial naive Bayes fitted on `rows`, stored as a linear classifier."""
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.naive_bayes import MultinomialNB

    vectorizer = DictVectorizer()
    counts = vectorizer.fit_transform(
        [build_bag_of_words(_tokenize_row(row, language)) for row in rows]
    )
    bayes = MultinomialNB(alpha=0.1).fit(counts, [_get_directed_label(row) for row in rows])
    layer = (
        bayes.feature_log_prob_.T.astype(np.float32),
        bayes.class_log_prior_.astype(np.float32),
    )
    columns = {word: column for column, word in enumerate(vectorizer.feature_names_)}
    return FeatureClassifier(columns, [str(label) for label in bayes.classes_], [layer], True)


def _save_bayes(
    rows: Sequence[Row], language: LanguageCode, data_description: str, output_directory: Path
) -> None:
    test = [row for row in rows if is_held_out(row.text)]
    held_out_model = fit_bayes([row for row in rows if not is_held_out(row.text)], language)
    score = _compute_accuracy(
        held_out_model, [build_bag_of_words(_tokenize_row(row, language)) for row in test], test
    )
    card = ModelCard(
        "The paper's kinship classifier, for `--method paper`.",
        "Multinomial naive Bayes over the words around two masked names.",
        data_description,
        {f"accuracy on {len(test)} held-out rows": f"{score:.0%}"},
    )
    fit_bayes(rows, language).save(output_directory / f"kinship-bayes-{language}.npz", card)


def _evaluate_rows(
    classifier: FeatureClassifier, rows: Sequence[Row], language: LanguageCode
) -> float:
    return _compute_accuracy(
        classifier, _compute_features(rows, language, get_user_words(classifier)), rows
    )


def _compute_accuracy(
    classifier: FeatureClassifier, features: Sequence[Features], rows: Sequence[Row]
) -> float:
    predicted = classifier.predict_probabilities(features).argmax(axis=1)
    is_correct = [
        classifier.labels[n] == _get_directed_label(row)
        for n, row in zip(predicted, rows, strict=True)
    ]
    return sum(is_correct) / len(is_correct)


def _compute_features(
    rows: Sequence[Row], language: LanguageCode, user_words: Collection[str]
) -> list[dict[str, float]]:
    return [
        compute_sentence_features(
            _tokenize_row(row, language), load_language(language).kin, user_words
        )
        for row in rows
    ]


def _find_trigger_words(
    shipped: Sequence[Row], added: Sequence[Row], language: LanguageCode
) -> set[str]:
    """Return a trigger word for each positive row of `added` that has no known kinship term.

    It is the word that is rarest in `shipped`, and then nearest to the two placeholders.
    """
    frequencies = Counter(word for row in shipped for word in _tokenize_row(row, language))
    triggers = set()
    for row in added:
        words = _tokenize_row(row, language)
        if row.label != NONE and not any(find_terms(words, load_language(language).kin)):
            first, second = words.index(FIRST), words.index(SECOND)
            ranked = [
                (frequencies[word], max(first - index, index - second, 0), word)
                for index, word in enumerate(words)
            ]
            best = min(ranked)[:2]
            triggers |= {word for *rank, word in ranked if tuple(rank) == best}
    return triggers


def _tokenize_row(row: Row, language: LanguageCode) -> list[str]:
    """Return the masked tokens of `row`, in the form used for a book's sentences."""
    rules = load_language(language).prose
    letters = [letter.upper() for letter in _PLACEHOLDER.findall(row.text)]
    if letters.count("A") != 1 or letters.count("B") != 1:
        raise UsageError(
            f"the kinship row {row.text!r} needs [A] and [B] once each, where the two people "
            'stand. Write it like "[A] is the mother of [B]".'
        )
    order = (FIRST, SECOND) if letters.index("A") < letters.index("B") else (SECOND, FIRST)
    masks = dict(zip("ABC", (*order, OTHER), strict=True))
    # A placeholder is tokenised as a word, so that a genitive after it splits as after a name.
    masks_by_offset = {
        match.start(): masks[match[1].upper()] for match in _PLACEHOLDER.finditer(row.text)
    }
    text = _PLACEHOLDER.sub("xxx", row.text)
    return [
        masks_by_offset.get(match.start()) or rules.normalize_token(match[0]).lower()
        for match in rules.token_pattern.finditer(text)
        if masks_by_offset.keys().isdisjoint((match.start() - 1, match.start() - 2))
    ]


def _get_directed_label(row: Row) -> str:
    text = row.text.upper()
    is_reversed = row.label in DIRECTED_KINDS and text.index("[B]") < text.index("[A]")
    return row.label + REVERSED * is_reversed
