"""The report's HTML and data. The tests in browser/ cover its behaviour."""

import json
import re
from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st
from output.samples import build_annotated_summary, build_character, build_relation, build_summary

from novel2graph.languages.captions import load_captions
from novel2graph.model import MAX_PASSAGE_LENGTH, Chapter, Entity, Evidence, Span
from novel2graph.output.excerpts import extract_excerpts
from novel2graph.output.report import Section, render_report


def extract_volume_data(summary):
    data = re.search(r'type="application/json">(.*?)</script>', render_report(summary).decode())
    return json.loads(data[1])["volumes"][0]


def join_pieces(quotation):
    return "".join(piece if isinstance(piece, str) else piece[0] for piece in quotation["pieces"])


def test_evidence_expands_to_whole_sentence():
    data = extract_volume_data(build_annotated_summary())
    claim = data["people"][0]["claims"]["sentiment"]
    assert claim["percent"] == 90
    assert data["quotations"][claim["passages"][0]] == {
        "chapter": 0,
        "pieces": [["Ivy Pell", "Ivy Pell", False, True], " was kind to everyone on the quay."],
    }


def test_book_text_is_escaped():
    page = render_report(replace(build_annotated_summary(), title="<b>$title</b>")).decode()
    assert "<img" not in page and "<i>" not in page and "<b>" not in page
    assert "<title>&lt;b&gt;$title&lt;/b&gt;</title>" in page


def test_total_excerpt_length_is_limited():
    text = "The ferry crossed the grey water once more that day. " * 2000
    spans = [Span(offset, offset + 400) for offset in range(0, len(text) - 400, 300)]
    people = [
        build_character(f"P{n}", evidence={"sentiment": Evidence(1, (span,))})
        for n, span in enumerate(spans)
    ]
    data = extract_volume_data(
        build_summary(people, chapters=(Chapter("One", 0, len(text)),), text=text)
    )
    assert 0.08 < sum(len(join_pieces(q).strip("…")) for q in data["quotations"]) / len(text) <= 0.1
    assert data["people"][0]["claims"]["sentiment"]["passages"] == [0]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["word ", "end. ", "字。", "x" * 90, "\n\n"]), min_size=1, max_size=99
    ),
    st.data(),
)
def test_excerpt_is_bounded_by_length_and_chapter(pieces, data):
    chapter = "".join(pieces)
    text = f"BEFORE{chapter}AFTER"
    start = data.draw(st.integers(6, 5 + len(chapter)))
    span = Span(start, data.draw(st.integers(start + 1, 6 + len(chapter))))
    summary = build_summary([], chapters=(Chapter("One", 6, 6 + len(chapter)),), text=text)
    quoted = "".join(p.text for p in extract_excerpts(summary, [span])[span].pieces).strip("…")
    assert len(quoted) <= MAX_PASSAGE_LENGTH and quoted in re.sub(r"\s+", " ", chapter)


def test_result_without_text_has_claims_but_no_excerpts():
    data = extract_volume_data(replace(build_annotated_summary(), text=""))
    claim = data["people"][0]["claims"]["sentiment"]
    assert data["quotations"] == [] and (claim["percent"], claim["passages"]) == (90, [])


def test_sections_contain_figures_and_escaped_tables():
    section = Section(
        "A & B", '<?xml version="1.0"?><svg id="f"/>', [["who", "n"], ["<Emma>", 0.12345]]
    )
    page = render_report(build_annotated_summary(), sections=[section]).decode()
    assert '<h2>A &amp; B</h2><div class="figure"><svg id="f"/>' in page
    assert "<td>&lt;Emma&gt;</td><td>0.123</td>" in page


def test_captions_have_same_placeholders_in_both_languages():
    def find_placeholders(language):
        return {
            key: set(re.findall(r"{\w+}", text)) for key, text in load_captions(language).items()
        }

    assert find_placeholders("zh") == find_placeholders("en")


def test_every_bar_has_a_passage_of_its_chapter():
    filler = "The tide came in and the tide went out, and nothing else happened. " * 20
    chapters = [
        f"{filler}{name} rowed across the river. {filler}" for name in ("Ann", "Tom", "Ann")
    ]
    text, length = "".join(chapters), len(chapters[0])
    summary = build_summary(
        [
            build_character("Ann", 2, presence=(1, 0, 1)),
            build_character("Tom", 1, presence=(0, 1, 0)),
        ],
        chapters=tuple(
            Chapter(t, n * length, (n + 1) * length) for n, t in enumerate(["I", "II", "_Ann_"])
        ),
        entities=tuple(Entity(*m.span(), "PER", m[0]) for m in re.finditer("Ann|Tom", text)),
        text=text,
    )
    data = extract_volume_data(summary)
    assert [(data["chapters"][q["chapter"]], join_pieces(q)) for q in data["quotations"]] == [
        ("Chapter I", "Ann rowed across the river."),
        ("Chapter II", "Tom rowed across the river."),
        ("Ann", "Ann rowed across the river."),
    ]


def test_emphasis_marks_are_dropped_and_blanks_kept():
    text = "It was _very_ late._ Mr. ____ of the ___shire came _any_how."
    summary = build_summary([], text=text)
    excerpts = extract_excerpts(summary, [Span(0, 5), Span(30, 35)]).values()
    assert ["".join(piece.text for piece in excerpt.pieces) for excerpt in excerpts] == [
        "It was very late.",
        "Mr. —— of the ——shire came anyhow.",
    ]


def test_questions_are_doubtful_claims_in_order_of_cost():
    people = [
        build_character("Ann", 90, doubtful_merges={"Nan": 0.45, "Tom": 0.05}),
        build_character("Tom", 80, "male", -0.5, evidence={"sentiment": Evidence(0.6)}),
        build_character("Nan", 30, doubtful_merges={"Ann": 0.45}, evidence={"gender": Evidence(1)}),
    ]
    relations = [
        build_relation("Ann", "Tom", kind="spouse", evidence={"spouse": Evidence(0.76)}),
        build_relation("Nan", "Tom", kind="cousin", evidence={"cousin": Evidence(0.99)}),
    ]
    assert extract_volume_data(build_summary(people, relations))["questions"] == [
        {"claim": "merge", "ids": ["Ann", "Nan"]},
        {"claim": "spouse", "ids": ["Ann", "Tom"]},
        {"claim": "sentiment", "ids": ["Tom"]},
    ]


def test_cast_file_reference_is_unambiguous_and_predates_a_rename():
    people = [
        replace(build_character("Ann", 9, aliases={"Nan": 5, "Miss Lee": 4}), name="Ann Lee"),
        replace(build_character("lee-2", 2, aliases={"Miss Lee": 2}), name="Ann Lee"),
    ]
    corrections = {"character": ({"name": "Nan", "rename": "Ann Lee"},)}
    data = extract_volume_data(replace(build_summary(people), corrections=corrections))
    assert [person["references"] for person in data["people"]] == [["Nan"], ["lee-2"]]
