import logging
import re
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import pypdfium2
import pytest
from network.sample_summaries import build_entries, build_summary

from novel2graph.network import classifier
from novel2graph.network.analysis import analyse_summary
from novel2graph.network.corpus import analyse_corpus
from novel2graph.output.analysis_sections import build_sections
from novel2graph.output.figures import render_book_figures, render_corpus_figures

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

NAMES = ["$\\frac{$", "林黛玉", "--><script>", "R&D\\", "=Sum"]
SUMMARY = build_summary("a-b:2 b-c a-c a-d", "a-b c-d:4", "a-b:5 d-e a-e", title="$x^$ 红楼梦")
SPECIAL_NAME_SUMMARY = replace(
    SUMMARY,
    characters=tuple(replace(c, name=n) for c, n in zip(SUMMARY.characters, NAMES, strict=True)),
)


def extract_pdf_text(pdf):
    return pypdfium2.PdfDocument(pdf)[0].get_textpage().get_text_range()


def test_figures_render_names_literally_in_bundled_fonts(caplog):
    analysis = analyse_summary(SPECIAL_NAME_SUMMARY)
    with caplog.at_level(logging.WARNING):
        figures = dict(render_book_figures(analysis, ["pdf", "svg"]))
    assert not caplog.records  # Where matplotlib reports a font that it cannot find.
    assert len(figures) == 9
    for files in figures.values():
        assert "$x^$ 红楼梦" in extract_pdf_text(files["pdf"])
        assert b"/FontFile2" in files["pdf"] and b"/Type3" not in files["pdf"]
        assert not ElementTree.fromstring(files["svg"]).findall(".//{*}script")
        assert b"Date" not in files["pdf"] and b"date" not in files["svg"]
    for figure in ("rankings", "dendrogram", "groups", "importance", "communities"):
        assert all(name in extract_pdf_text(figures[figure]["pdf"]) for name in NAMES)

    svgs = {name: files["svg"] for name, files in figures.items()}
    page = "".join(section.svg or "" for section in build_sections(analysis, svgs))
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([^")]+)', page)) <= set(ids)
    assert "<style" not in page and "script" not in page


def test_figure_bytes_are_independent_of_rcparams_and_format_order():
    analysis = analyse_summary(SUMMARY)
    ((_, first),) = render_book_figures(analysis, ["pdf", "svg"], "paths")
    with matplotlib.rc_context({"font.size": 30, "savefig.bbox": "tight", "text.usetex": True}):
        ((_, second),) = render_book_figures(analysis, ["svg", "pdf"], "paths")
        assert matplotlib.rcParams["font.size"] == 30
    assert first == second


def test_empty_figures_are_omitted():
    assert not dict(
        render_book_figures(analyse_summary(build_summary("", "", isolates="a")), ["svg"])
    )
    pair = dict(render_book_figures(analyse_summary(build_summary("a-b")), []))
    assert list(pair) == ["rankings", "degrees", "paths", "dendrogram", "groups"]


def test_corpus_figures_contain_labels_and_accuracy(monkeypatch):
    monkeypatch.setattr(classifier, "PERMUTATION_COUNT", 1)
    figures = dict(
        render_corpus_figures(
            analyse_corpus(build_entries({"_$a^$": 4, "武侠": 5}, effect_size=9)), ["pdf"]
        )
    )
    assert list(figures) == ["measures", "comparison", "alike", "classifier"]
    for figure in ("comparison", "alike", "classifier"):
        assert all(label in extract_pdf_text(figures[figure]["pdf"]) for label in ("_$a^$", "武侠"))
    assert "Balanced accuracy 100.0%" in extract_pdf_text(figures["classifier"]["pdf"])
