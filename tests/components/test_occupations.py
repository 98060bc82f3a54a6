import pytest
from components.pipelines import ENGLISH

from novel2graph.components.sentiment.description import describe_document
from novel2graph.languages.english.occupations import find_phrase_subjects, format_occupation
from novel2graph.languages.english.passages import find_role_phrases
from novel2graph.readers import book_from_text


def annotate_text(text):
    return ENGLISH.discourse.run(ENGLISH.resolve_entities(book_from_text(text, title="A test")))


def find_attributes(text):
    annotated = annotate_text(text)
    annotated = ENGLISH.attributes.run(describe_document(annotated, ENGLISH.heads), annotated)
    return {character.name: character for character in annotated.characters}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("She was the housekeeper at Saltby Hall.", "housekeeper at Saltby Hall"),
        ("He was a retired army surgeon.", "a retired army surgeon"),
        ("The worthy old doctor came.", "the doctor"),
        ("He was an honest lawyer.", "a lawyer"),
        ("She rang for her apprentice.", "an apprentice"),
        ("He was the colonel of his regiment.", "the colonel"),
        ("He was Mr. Pell's clerk.", "Mr. Pell's clerk"),
        ("He was master of the school.", "master of the school"),
        ("She turned to her companion.", ""),
        ("He was the draper's son.", ""),
        ("He was a clerk in the employment of a bank.", "a clerk"),
        ("He was a clergyman of a type now rare.", "a clergyman"),
        ("He was the clerk in the next room.", "the clerk"),
        ("She was matron of the workhouse.", "matron of the workhouse"),
        ("He was a red-hot politician.", "a politician"),
        ("She was a French maid.", "a French maid"),
        ("He was Mr. Pell's invaluable secretary.", "Mr. Pell's secretary"),
        ("He was a prosperous horse-dealer.", "a horse-dealer"),
    ],
)
def test_phrase_is_printable_without_its_sentence(sentence, expected):
    annotated = annotate_text(f"They walked from Saltby Hall with Mr. Pell. {sentence}")
    ((head, phrase),) = find_role_phrases(annotated)
    assert format_occupation(annotated, head, phrase) == expected


@pytest.mark.parametrize(
    ("sentence", "expected_count"),
    [
        ("Mr. Pell, the rector, came.", 1),
        ("Mr. Pell had once been a soldier.", 1),
        ("They sent for the lawyer, Mr. Pell.", 1),
        ("Mr. Pell was not a doctor.", 0),
        ("Mr. Pell would be a doctor.", 0),
        ("Mr. Pell and the rector came.", 0),
        ("Mr. Pell sent for a doctor.", 0),
        ("Seeing the doctor, Mr. Pell rose.", 0),
        ("Mr. Pell is the best landlord.", 0),
        ("Mr. Pell is a capital dancer.", 0),
        ("Mr. Pell is a king.", 0),
        ("Mr. Pell is a doctor, then?", 0),
        ("They thanked the innkeeper, Mr. Pell, the boy and the girl.", 0),
        ("The two ladies, Mr. Pell, the servant, were all there.", 0),
        ("When they saw Mr. Pell, the landlord ran out.", 0),
        ("They called on the widow Pell.", 0),
        ("Mr. Pell had worked as a porter.", 1),
        ("Mr. Pell was as grave as a judge.", 0),
        ("They stared as if Mr. Pell were a thief.", 0),
        ("Mr. Pell was the high priest of fashion.", 0),
        ("Miss Finch was an old maid.", 0),
        ("Mr. Pell, the future bishop, came.", 0),
        ("She could nurse Mr. Pell.", 0),
    ],
)
def test_phrase_needs_apposition_or_copula(sentence, expected_count):
    annotated = annotate_text(f"It was Mr. Pell. {sentence}")
    ((head, phrase),) = find_role_phrases(annotated)
    assert len(list(find_phrase_subjects(annotated, head, phrase))) == expected_count


def test_occupation_belongs_to_its_bearer_and_has_a_passage():
    sentence = "Mrs. Finch, the housekeeper, opened the door."
    text = f"{sentence}\n\nMr. Pell sent for a doctor.\n\nMrs. Finch sighed. Mr. Pell sat down."
    finch, pell = map(find_attributes(text).get, ("Mrs. Finch", "Mr. Pell"))
    assert (finch.occupation, pell.occupation) == ("the housekeeper", "")
    assert text[slice(*finch.evidence["occupation"].passages[0])] == sentence


@pytest.mark.parametrize(
    "remark",
    ["Mr. Pell was the king of the table.", "He was an artist in such things.", "He was a slave."],
)
def test_late_remark_about_a_main_character_is_no_occupation(remark):
    scenes = "Mr. Pell walked home. He shut the door, and he sat down by his fire.\n\n" * 100
    assert find_attributes(f"{scenes}Mr. Pell laughed. {remark}")["Mr. Pell"].occupation == ""
    introduction = "Mr. Pell, the lawyer, lived alone.\n\n"
    actual = find_attributes(f"{introduction}{scenes}Mr. Pell laughed. {remark}")
    assert actual["Mr. Pell"].occupation == "the lawyer"
