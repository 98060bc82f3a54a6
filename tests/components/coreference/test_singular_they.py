import pytest
from components.pipelines import ENGLISH
from components.scenes import build_entities, get_resolved_mentions

from novel2graph.components.coreference.cast import complete_characters
from novel2graph.components.gender import GenderClassifier
from novel2graph.output.descriptions import get_role_noun
from novel2graph.readers import book_from_text

SINGULAR_THEY = [
    '"The tide is out," said Sparrow. They rubbed their chin.',
    "Sparrow pulled on their boots.",
    "Sparrow was tired. They had not slept.",
]


def annotate_completed(*paragraphs):
    return ENGLISH.discourse.run(complete_characters(build_entities("\n\n".join(paragraphs))))


def get_genders(annotated):
    return {c.name: c.gender for c in GenderClassifier(ENGLISH.heads).run(annotated)}


def test_consistent_singular_they_is_nonbinary_and_resolves():
    annotated = annotate_completed(*SINGULAR_THEY, "Ann and Tom waved. They had a boat.")
    assert get_genders(annotated) == {"Sparrow": "nonbinary", "Ann": "female", "Tom": "male"}
    assert get_resolved_mentions(annotated) == [
        (word, "Sparrow") for word in ("They", "their", "their", "They")
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "Sparrow and Tom took their seats. They were late.",
        "Tom met Sparrow. They shook their heads.",
        "Sparrow fed the hens. They ruffled their feathers.",
        "Sparrow knocked. They were all out.",
        "Sparrow knocked. They had gone.",
        "Mrs. Pell took their coats.",
    ],
)
def test_plural_they_is_not_nonbinary(sentence):
    assert "nonbinary" not in get_genders(annotate_completed(*[sentence] * 4)).values()


def test_frequent_gendered_pronouns_outweigh_they():
    annotated = annotate_completed(*SINGULAR_THEY, *["Sparrow shut her eyes."] * 4)
    assert get_genders(annotated) == {"Sparrow": "female"}


def test_title_mx_is_nonbinary():
    book = book_from_text('"Sit down," said Mx. Thorne. Owen Marsh sat.\n\n' * 3)
    genders = {c.name: c.gender for c in ENGLISH.resolve_entities(book).characters}
    assert genders["Mx. Thorne"] == "nonbinary"


def test_nonbinary_relative_has_a_neutral_role_noun():
    assert get_role_noun("sibling", "nonbinary", True, "en") == "sibling"
