import pytest
from components.pipelines import ENGLISH

from novel2graph.readers import book_from_text

MILLER = "Mr. Rook owned the mill. Mr. Rook shut it at six, and Mr. Pell walked home with him."


def find_merges(introduction, speaker):
    scene = [f'"I must ask Papa about the boat," said {speaker}.', "The clock struck."] * 3
    book = book_from_text("\n\n".join([MILLER, introduction, *scene]))
    return ENGLISH.merger.run(ENGLISH.discourse.run(ENGLISH.resolve_entities(book)))


def test_parent_term_joins_the_head_of_the_speakers_family():
    assert find_merges("Nora Rook was alone in the kitchen.", "Nora") == {"papa": "mr-rook"}


@pytest.mark.parametrize(
    ("introduction", "speaker"),
    [("Nora Crane was alone in the kitchen.", "Nora"), ("The kitchen was cold.", "Mrs. Rook")],
)
def test_parent_term_of_a_stranger_or_a_wife_stays_apart(introduction, speaker):
    assert find_merges(introduction, speaker) == {}


def test_parent_term_joins_the_spouse_of_the_speakers_other_parent():
    scene = ['"Is it true, Mamma?" asked Nora.', '"It is," said Mrs. Rook.'] * 6
    assert find_merges("\n\n".join(scene), "Nora")["papa"] == "mr-rook"
