"""Passage construction and post-processing of NER tags, without a model."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.components.ner.passages import build_passages, find_overlapping_words
from novel2graph.components.ner.postprocessing import postprocess_entities
from novel2graph.components.tokenization import tokenize_book
from novel2graph.ml.tags import decode_tags
from novel2graph.readers import book_from_text


def build_document(text):
    return tokenize_book(book_from_text(text))


def postprocess_tags(text, tags):
    """Return `surface form/type` for each entity decoded from `tags`, one per token of `text`."""
    document = build_document(text)
    tagged = [(s, decode_tags(tags.split()[s.start : s.stop])) for s in document.sentences]
    return [
        f"{document.get_text(name.tokens)}/{name.type}"
        for name in postprocess_entities(document, tagged)
    ]


@pytest.mark.parametrize(
    ("text", "tags", "names"),
    [
        ("Ask Rev. Dr. Pell", "O O O B-PER", ["Rev. Dr. Pell/PER"]),
        ("Ask Mrs. Pell", "O B-PER B-PER", ["Mrs. Pell/PER"]),
        ("Ask Lord Tarnwick", "O O B-GPE", ["Lord Tarnwick/PER"]),
        ("I miss Pell", "O O B-PER", ["Pell/PER"]),
        ("Yes, Captain. Pell left", "O O O O B-PER O", ["Pell/PER"]),
        ("Tell Ivy Miss Pell left", "O B-PER O B-PER O", ["Ivy/PER", "Miss Pell/PER"]),
        ("Take “Ivy Pell's hat”", "O B-PER I-PER I-PER I-PER O O", ["Ivy Pell/PER"]),
        ("On Monday — Dutch rain", "O B-DATE B-PER B-MISC O", []),
        ("Sull saw Sull and Sull", "B-LOC O B-per O B-PERSON", ["Sull/PER"] * 3),
        ("沈姑娘笑了", "B-PER O O O O", ["沈姑娘/PER"]),
        ("見過陳老爺", "O O B-PER O O", ["陳老爺/PER"]),
        ("沈青禾夫人笑了", "B-PER I-PER I-PER O O O O", ["沈青禾/PER"]),
    ],
)
def test_tags_are_converted_to_entities(text, tags, names):
    assert postprocess_tags(text, tags) == names


def test_passage_is_one_line_and_offsets_map_to_tokens():
    document = build_document("_Ivy’s_  hat\nfell, Owen said.")
    (passage,) = build_passages(document).values()
    (spaced,) = build_passages(document, spaced=True).values()
    assert passage.text == "Ivy's hat fell, Owen said."
    assert spaced.text == "Ivy 's hat fell , Owen said ."
    assert find_overlapping_words(passage, 0, 3) == range(1)
    assert find_overlapping_words(passage, 15, 18) == range(5, 6)  # " Ow" is "Owen"


def test_uppercase_words_are_truecased():
    document = build_document("Ivy had a very old cat. IVY was VERY late for the BBC.")
    assert build_passages(document)[document.sentences[1]].text == "Ivy was very late for the BBC."


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.data(), st.lists(st.sampled_from(["Mr.", "Lady", "Pell", "Ivy", ",", "met"]), max_size=9))
def test_entities_are_disjoint_and_cover_tagged_words(data, words):
    document = build_document(" ".join(["Then", *words]))
    sentence = range(len(document.words))
    tag = st.sampled_from(["O", "B-PER", "I-PER", "B-LOC", "B-ORG"])
    tags = [data.draw(tag) for _ in sentence]
    names = postprocess_entities(document, [(sentence, decode_tags(tags))])
    covered = [token for name in names for token in name.tokens]
    assert covered == sorted(set(covered))
    assert {t for t in sentence if tags[t] != "O" and document.words[t] != ","} <= set(covered)
