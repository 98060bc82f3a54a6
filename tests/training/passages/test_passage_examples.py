import random
import re

import numpy as np
import pytest

from novel2graph.components.passages.markup import Marker
from novel2graph.components.passages.schema import HEADS, OUTPUTS, TASK_HEADS
from novel2graph.errors import UsageError
from novel2graph.files import TRAINING_DATA
from novel2graph.model import Span
from novel2graph.readers import read_book
from novel2graph.training.passages.augmentation import Augmenter
from novel2graph.training.passages.corpus import load_templates
from novel2graph.training.passages.examples import (
    Example,
    build_targets,
    derive_rare_relations,
    swap_characters,
)
from novel2graph.training.passages.labels import (
    LabelledPassage,
    compute_checksum,
    read_labelled_passages,
)
from novel2graph.training.passages.scoring import score_predictions
from novel2graph.training.passages.templates import Term, expand_template

TEXT = "It rained. Ivy met her son."
PASSAGE = LabelledPassage(
    "relation",
    "stories/rain.txt",
    Span(11, 27),
    compute_checksum(TEXT, Span(11, 27)),
    (Marker(11, 14, "[Af]"), Marker(22, 22, "[A]"), Marker(26, 26, "[B]")),
    {"relation": "parent:a"},
)


def test_labelled_passage_round_trips_without_book_text():
    line = PASSAGE.to_line()
    assert "met" not in line
    example = LabelledPassage.from_line("relation", line).to_example(TEXT)
    assert example == Example("relation", "[Af] met her[A] son[B].", {"relation": "parent:a"})


def test_shifted_book_text_is_rejected():
    with pytest.raises(UsageError, match=r"stories/rain\.txt differs .* offset 11"):
        PASSAGE.to_example("Preface. " + TEXT)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_bundled_labels_are_valid_and_match_the_stories(language):
    passages = list(read_labelled_passages(TRAINING_DATA / "passages" / language))
    assert len(passages) > 3000
    for passage in passages:
        for head, label in passage.labels.items():
            assert head in TASK_HEADS[passage.task]
            assert label in HEADS[head][1:]
    for book in {passage.book for passage in passages if passage.book.startswith("stories/")}:
        text = read_book(TRAINING_DATA / book).text
        assert all(p.to_example(text).text for p in passages if p.book == book)


def test_swap_exchanges_markers_and_labels():
    example = Example("conduct", "[A>B] A cur, [Bm]!", {"conduct:b": "unpleasant"})
    expected = Example("conduct", "[B>A] A cur, [Am]!", {"conduct:a": "unpleasant"})
    assert swap_characters(example) == expected
    assert swap_characters(PASSAGE.to_example(TEXT)).labels == {"relation": "parent:b"}


def test_example_with_one_character_is_not_swapped():
    example = Example("trait", "But [Af] was «kind».", {"trait": "lasting"})
    assert swap_characters(example) == example


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({}, {("relation", "none")}),
        ({"relation": "lover"}, {("relation", "lover"), ("modality", "fact")}),
    ],
)
def test_targets_cover_only_the_heads_that_were_labelled(labels, expected):
    [row] = build_targets([Example("relation", "", labels)])
    assert {output for output, value in zip(OUTPUTS, row, strict=True) if value} == expected


def test_derived_relation_keeps_its_direction():
    derived = derive_rare_relations([PASSAGE.to_example(TEXT)] * 100, random.Random(0))
    labels = {example.text: example.labels["relation"] for example in derived}
    assert labels["[Af] met her[A] stepson[B]."] == "step-parent:a"
    assert labels["[Af] met her[A] son-in-law[B]."] == "in-law"


@pytest.mark.filterwarnings("ignore:No positive class")
def test_relation_with_the_wrong_direction_scores_as_an_error():
    def build_relation_targets(*labels):
        return build_targets([Example("relation", "", {"relation": label}) for label in labels])

    other_tasks = build_targets([Example(task, "", {}) for task in ("conduct", "trait", "role")])
    predicted = np.vstack([build_relation_targets("spouse", "parent:a"), other_tasks])
    expected = np.vstack([build_relation_targets("spouse", "parent:b"), other_tasks])
    scores = score_predictions(predicted, expected)
    assert scores["Relation and direction"].startswith("precision 50%, recall 50% of 2")


def test_template_labels_only_the_pair_that_its_term_joins():
    template = Example("relation", "[Au]的{term}[B?](见了|问)[Cu]。", {"relation": "term"})
    term, rng = Term("妻子", "f", {"relation": "spouse"}), random.Random(0)
    examples = [expand_template(template, term, rng) for _ in range(50)]
    actual = {(example.text[:11], example.labels.get("relation")) for example in examples}
    assert actual == {("[Am]的妻子[Bf]", "spouse"), ("[Am]的妻子[Cf]", None)}


def test_bundled_templates_expand_to_valid_examples():
    templates = load_templates("zh")
    examples = list(templates.generate_examples(2000, ["[Am]一早就出门了。"], random.Random(0)))
    assert build_targets(examples).any(axis=1).all()
    assert not [example.text for example in examples if re.search(r"[(|){?]", example.text)]


def test_variant_has_the_label_of_its_replaced_term():
    terms = [
        Term("父亲", "m", {"relation": "parent:b"}),
        Term("哥哥", "m", {"relation": "sibling"}),
        Term("师父", "m", {}),
    ]
    example = Example("relation", "[Af]的父亲[Bm]", {"relation": "parent:b"})
    variants = Augmenter(terms, random.Random(0)).generate_examples([example], 200)
    assert {(each.text, each.labels.get("relation")) for each in variants} == {
        ("[Af]的父亲[Bm]", "parent:b"),
        ("[Bf]的父亲[Am]", "parent:a"),
        ("[Af]的哥哥[Bm]", "sibling"),
        ("[Bf]的哥哥[Am]", "sibling"),
        ("[Af]的师父[Bm]", None),
        ("[Bf]的师父[Am]", None),
    }
