"""The picture files, read back."""

import hashlib
import io
import os
import re
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from output.samples import (
    HOSTILE_NAMES,
    build_character,
    build_family_summary,
    build_random_summary,
    build_relation,
    build_summary,
)
from PIL import Image, ImageDraw, ImageFont, ImageOps

from novel2graph.errors import UsageError
from novel2graph.output.drawing.marks import Page, Text
from novel2graph.output.drawing.pdf import render_pdf, render_png
from novel2graph.output.drawing.typography import (
    FONT_DIRECTORY,
    get_glyph,
    measure_text,
    sanitise_text,
    wrap_text,
)
from novel2graph.output.pictures import PictureOptions, draw_series, draw_summary
from novel2graph.series.overview import combine_volumes


def extract_pdf_texts(data):
    return [
        page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(io.BytesIO(data))
    ]


def extract_svg_texts(data):
    return [text.text for text in ElementTree.fromstring(data).iterfind(".//{*}text")]


def run_python(code, **environment):
    environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parent.parent), **environment}
    code = f"from output.samples import *\nfrom novel2graph.output.pictures import *\n{code}"
    return subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)


def test_each_format_has_a4_size():
    document = pypdfium2.PdfDocument(draw_summary(build_family_summary(), "pdf"))
    assert [page.get_size() for page in document] == [(595, 842)]
    assert (
        ElementTree.fromstring(draw_summary(build_family_summary(), "svg")).get("width") == "595pt"
    )
    assert draw_summary(build_family_summary(), "png")[16:24] == (1653).to_bytes(4) + (
        2339
    ).to_bytes(4)
    assert b'label="Silas\\nCrane"' in draw_summary(build_family_summary(), "dot")
    with pytest.raises(UsageError, match="jpg"):
        draw_summary(build_family_summary(), "jpg")


@pytest.mark.parametrize("view", ["summary", "family"])
def test_markup_in_names_is_escaped(view):
    people = [build_character(name) for name in HOSTILE_NAMES]
    ties = [build_relation(HOSTILE_NAMES[0], name, kind="parent") for name in HOSTILE_NAMES[1:]]
    summary, options = (
        build_summary(people, ties, title="</title><script>\x00&"),
        PictureOptions(view=view),
    )
    expected = [word for name in [*HOSTILE_NAMES, "</title><script>&"] for word in name.split()]
    assert set(expected) <= set(
        " ".join(extract_svg_texts(draw_summary(summary, "svg", options))).split()
    )
    assert set(expected) <= set(extract_pdf_texts(draw_summary(summary, "pdf", options))[0].split())


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.text(max_size=8), st.text(max_size=300))
def test_any_name_and_title_give_well_formed_svg(name, title):
    svg_texts = extract_svg_texts(
        draw_summary(build_summary([build_character(name)], title=title), "svg")
    )
    assert sanitise_text(name).replace(" ", "") in "".join(filter(None, svg_texts)).replace(" ", "")


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text(alphabet="Wi -林，", max_size=80))
def test_wrapped_lines_fit(text):
    lines = wrap_text(text, 8, 90, 3)
    assert len(lines) <= 3 and all(measure_text(line, 8) <= 90 for line in lines)
    if "…" not in "".join(lines):
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")


def test_chinese_uses_bundled_font(recwarn):
    people = [build_character(name) for name in ("林黛玉", "薛寶釵", "贾㻞")]
    pdf = draw_summary(build_summary(people, title="红楼梦", language="zh"), "pdf")
    assert all(text in extract_pdf_texts(pdf)[0] for text in ("林黛玉", "薛寶釵", "贾㻞", "正面"))
    assert b"NotoSansCJK" in pdf and not recwarn


def test_missing_glyphs_raise_warning_and_stay_searchable(recwarn):
    summary = build_summary([build_character("민수")])
    assert "민수" in extract_svg_texts(draw_summary(summary, "svg")) and not recwarn
    with pytest.warns(UserWarning, match=r"lack 민 \(U\+BBFC\)"):
        assert "민수" in extract_pdf_texts(draw_summary(summary, "pdf"))[0]


def test_pdf_and_png_name_their_creator():
    pdf = draw_summary(build_family_summary(), "pdf")
    metadata = pypdfium2.PdfDocument(pdf).get_metadata_dict(skip_empty=True)
    assert metadata == {"Title": "The Salt Road", "Creator": "novel2graph"}
    assert Image.open(io.BytesIO(draw_summary(build_family_summary(), "png"))).text == {
        "Software": "novel2graph"
    }


@pytest.mark.parametrize("name", ["Zoë", "Zoe\u0308", "Наташа", "林黛玉", "さくら"])
def test_embedded_glyphs_match_bundled_font(name):
    """Compare the title in the PNG with FreeType's rendering of the font file."""
    page = Page("", 300 + 80j, (Text(10 + 40j, name, 36, "#000000"),))
    actual = ImageOps.invert(Image.open(io.BytesIO(render_png(page))).convert("L"))
    font = ImageFont.truetype(FONT_DIRECTORY / f"{get_glyph(name[0], False).font_name}.ttf", 100)
    expected = Image.new("L", actual.size)
    ImageDraw.Draw(expected).text((10, 10), unicodedata.normalize("NFC", name), 255, font)
    render_pixels = [
        np.ravel(image.crop(image.getbbox()).resize((40, 14))) for image in (actual, expected)
    ]
    assert np.corrcoef(render_pixels)[0, 1] > 0.9


def test_pdf_has_only_subset_fonts_and_keeps_every_character():
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 300)))
    pdf = render_pdf([Page("", 3100 + 50j, (Text(25j, f"A {text}", 10),))])
    assert extract_pdf_texts(pdf) == [f"A {text}"]
    assert len(pdf) < 100_000 and pdf.count(b"/FontFile2") == 2


def test_threads_render_same_bytes():
    summary = build_family_summary()
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(draw_summary, [summary] * 3, ["png"] * 3))) == 1


def test_output_is_reproducible_with_empty_stderr():
    code = """
import hashlib
for view in ("summary", "family"):
    for format in ("svg", "dot", "pdf", "png"):
        picture = draw_summary(build_family_summary(), format, PictureOptions(view=view))
        print(hashlib.sha256(picture).hexdigest())
"""
    process = run_python(
        code, PYTHONHASHSEED="2", LC_ALL="C", PYTHONUTF8="0", FONTCONFIG_FILE="missing"
    )
    assert (process.returncode, process.stderr) == (0, b"")
    pictures = (
        draw_summary(build_family_summary(), format, PictureOptions(view=view))
        for view in ("summary", "family")
        for format in ("svg", "dot", "pdf", "png")
    )
    assert process.stdout.decode().split() == [hashlib.sha256(p).hexdigest() for p in pictures]


def test_missing_system_libraries_are_named():
    code = "import sys; sys.modules['pygraphviz'] = None\n"
    code += "print(draw_summary(build_family_summary(), 'pdf')[:4])\n"
    process = run_python(
        code + "draw_summary(build_family_summary(), 'pdf', PictureOptions(view='family'))"
    )
    assert b"%PDF" in process.stdout
    assert b"SetupError" in process.stderr and b"apt install libglib2.0-0" in process.stderr


def test_added_volume_does_not_change_earlier_series_pages():
    books = [build_random_summary(6, seed, first=2 * seed) for seed in range(3)]
    short, long = (draw_series(books[:n], combine_volumes(books[:n]), "pdf") for n in (2, 3))
    overview, chart, *volumes = extract_pdf_texts(long)
    assert "3 books" in overview and "Who appears in which book" in chart and len(volumes) == 3
    assert all(character.name in chart for character in combine_volumes(books).characters)

    def render_pixels(pdf, page_index):
        return bytes(pypdfium2.PdfDocument(pdf)[page_index].render().buffer)

    assert (
        render_pixels(short, 3)
        == render_pixels(long, 3)
        == render_pixels(draw_summary(books[1], "pdf", earlier=books[:1]), 0)
    )
    assert any(
        "3 books" in text
        for text in extract_svg_texts(draw_series(books, combine_volumes(books), "svg"))
    )


@pytest.mark.parametrize("view", ["summary", "family"])
@pytest.mark.parametrize("blank", ["", " ", "\u200b", "\x00 Silas"])
def test_dot_label_never_starts_with_blank_line(blank, view):
    """Graphviz may crash on such a label."""
    summary, options = (
        build_summary([build_character(blank)], title=blank),
        PictureOptions(view=view),
    )
    assert not re.search(rb'label="\\[nl]', draw_summary(summary, "dot", options))
    assert ("Silas" in extract_pdf_texts(draw_summary(summary, "pdf", options))[0]) == (
        "Silas" in blank
    )
