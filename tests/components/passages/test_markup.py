from dataclasses import replace

import pytest
from components.scenes import annotate_paragraphs

from novel2graph.components.passages.candidates import Passage
from novel2graph.components.passages.markup import render_passage
from novel2graph.document import EntitySpan


def render_last_paragraph(annotated, a, b=None, attribute=None):
    tokens = annotated.document.paragraphs[-1]
    return render_passage(annotated, Passage(tokens, a, b, tokens.start, attribute))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ivy took her hat to Dr. Crane.", "[Af] took her[A] hat to Dr. [Bm]."),
        ("Mrs. Pell saw Sparrow with Ivy.", "Mrs. [Cf] saw [Cu] with [Af]."),
        ("Ivy wrote [B] on it.", "[Af] wrote (B) on it."),
        ("Ivy was _very_\nlate--again.", "[Af] was very late—again."),
    ],
)
def test_names_are_masked_and_titles_are_kept(text, expected):
    assert render_last_paragraph(annotate_paragraphs(text), "Ivy", "Dr. Crane") == expected


@pytest.mark.parametrize("marks", ['""', "“”"])
def test_speech_is_marked_with_its_speaker_and_addressee(marks):
    annotated = annotate_paragraphs(f"{marks[0]}I trust you, Tom,{marks[1]} said Ivy.")
    expected = '[A>B] I[A] trust you[B], [Bm]," said [Af].'
    assert render_last_paragraph(annotated, "Ivy", "Tom") == expected


def test_attribute_is_delimited_around_a_masked_location():
    annotated = annotate_paragraphs("Ann was housekeeper at Thornby.")
    annotated = replace(annotated, spans=[EntitySpan(range(4, 5), "LOC")])
    rendered = render_last_paragraph(annotated, "Ann", attribute=range(2, 5))
    assert rendered == "[Af] was «housekeeper at [LOC]»."
