"""DOCX and ODT documents, read as a word processor displays them."""

import pytest

from novel2graph.errors import BookError

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
HEADING_STYLE = '<w:style w:styleId="H1"><w:name w:val="heading 1"/></w:style>'


def build_run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def build_paragraph(text, properties="", run_properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{build_run(text, run_properties)}</w:p>"


def build_style(style_id, content):
    return f'<w:style w:styleId="{style_id}">{content}</w:style>'


def build_docx(sample, body, styles="", members=None):
    return sample.build_zip(
        {
            "[Content_Types].xml": "<Types/>",
            "word/document.xml": f"<w:document {NAMESPACE}><w:body>{body}</w:body></w:document>",
            "word/styles.xml": f"<w:styles {NAMESPACE}>{HEADING_STYLE}{styles}</w:styles>",
            **(members or {}),
        }
    )


def build_chapters(sample, build_heading, paragraph_properties=""):
    return "".join(
        build_heading(title) + "".join(build_paragraph(text, paragraph_properties) for text in body)
        for title, body in sample.chapters.items()
    )


@pytest.mark.parametrize(
    ("number_format", "start", "expected"),
    [("decimal", 1, "1 2 3"), ("upperRoman", 8, "VIII IX X"), ("cardinalText", 1, "1 2 3")],
)
def test_style_numbering_labels_empty_headings(sample, number_format, start, expected):
    numbering = (
        f'<w:numbering {NAMESPACE}><w:abstractNum w:abstractNumId="7"><w:lvl w:ilvl="0">'
        f'<w:start w:val="{start}"/><w:numFmt w:val="{number_format}"/>'
        '<w:lvlText w:val="Chapter %1"/></w:lvl></w:abstractNum>'
        '<w:num w:numId="2"><w:abstractNumId w:val="7"/></w:num></w:numbering>'
    )
    style = '<w:basedOn w:val="H1"/><w:pPr><w:numPr><w:numId w:val="2"/></w:numPr></w:pPr>'
    body = build_chapters(sample, lambda title: build_paragraph("", '<w:pStyle w:val="C"/>'))
    content = build_docx(sample, body, build_style("C", style), {"word/numbering.xml": numbering})
    book = sample.read_content(content, ".docx")
    assert sample.list_titles(book) == [f"Chapter {number}" for number in expected.split()]
    assert sample.list_paragraphs(book) == sample.paragraphs


@pytest.mark.parametrize(
    "body_properties",
    ['<w:pStyle w:val="Body"/>', '<w:pStyle w:val="C"/><w:outlineLvl w:val="9"/>'],
)
def test_outline_level_is_inherited_from_a_later_style_and_reset_by_nine(sample, body_properties):
    styles = (
        build_style("C", '<w:basedOn w:val="Later"/>')
        + build_style("Body", '<w:basedOn w:val="H1"/><w:pPr><w:outlineLvl w:val="9"/></w:pPr>')
        + build_style("Later", '<w:basedOn w:val="C"/><w:pPr><w:outlineLvl w:val="0"/></w:pPr>')
    )
    body = build_chapters(
        sample,
        lambda title: build_paragraph(f"{title} now.", '<w:pStyle w:val="C"/>'),
        body_properties,
    )
    book = sample.read_content(build_docx(sample, body, styles), ".docx")
    assert len(book.chapters) == 3
    assert sample.list_paragraphs(book) == sample.paragraphs


@pytest.mark.parametrize(
    "body",
    [
        build_paragraph("Mara ", "<w:rPr><w:del/></w:rPr>") + build_paragraph("ran."),
        build_paragraph("Mara ", "<w:rPr><w:moveFrom/></w:rPr>") + build_paragraph("ran."),
        build_paragraph("Mara ", "<w:rPr><w:vanish/></w:rPr>") + build_paragraph("ran."),
        build_paragraph("Mara ran.", "<w:rPr><w:del/></w:rPr>"),
        f"<w:p><w:moveFrom>{build_run('Tom sat.')}</w:moveFrom>"
        f"<w:moveTo>{build_run('Mara ran.')}</w:moveTo></w:p>",
        build_paragraph("Tom sat.", '<w:pStyle w:val="Aside"/>') + build_paragraph("Mara ran."),
        build_paragraph("Tom sat.", "", '<w:rStyle w:val="Aside"/>') + build_paragraph("Mara ran."),
        build_paragraph("Mara ran.", '<w:pStyle w:val="Aside"/>', '<w:vanish w:val="0"/>'),
        build_paragraph("Mara ran.", "", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>"),
    ],
    ids=range(9),
)
def test_hidden_and_deleted_content_is_removed(sample, body):
    styles = build_style("Aside", "<w:rPr><w:vanish/></w:rPr>")
    assert sample.read_content(build_docx(sample, body, styles), ".docx").text == "Mara ran.\n\n"


def read_with_chunk(sample, filename, content):
    members = {
        "word/_rels/document.xml.rels": f'<all><Relationship Id="c" Target="{filename}"/></all>',
        f"word/{filename}": content,
    }
    body = build_paragraph("Owen sat.") + '<w:altChunk w:id="c"/>' + build_paragraph("Ivy hid.")
    return sample.read_content(build_docx(sample, body, members=members), ".docx")


@pytest.mark.parametrize("suffix", ["html", "txt", "mht", "docx"])
def test_embedded_chunk_is_read_in_position(sample, suffix):
    content = {
        "html": "<p>Mara ran.</p>",
        "txt": "Mara ran.",
        "mht": "Content-Type:text/html\nContent-Transfer-Encoding:quoted-printable\n\nMara=20ran.",
        "docx": build_docx(sample, build_paragraph("Mara ran.")),
    }[suffix]
    book = read_with_chunk(sample, f"chunk.{suffix}", content)
    assert sample.list_paragraphs(book) == ("Owen sat.", "Mara ran.", "Ivy hid.")


def test_embedded_rtf_is_refused(sample):
    with pytest.raises(BookError, match=r"embeds 'word/chunk\.rtf'.*save it again"):
        read_with_chunk(sample, "chunk.rtf", r"{\rtf1 Mara ran.}")


def test_bold_names_are_chapters_and_messages_are_story(sample):
    names = dict(zip(sample.chapters, ["Mara", "Owen", "Mara"], strict=True))
    body = build_chapters(sample, lambda title: build_paragraph(names[title], "", "<w:b/>"))
    messages = {sample.paragraphs[1]: "Tess: oh honey", sample.paragraphs[4]: "Mara: I know"}
    for text, message in messages.items():
        body = body.replace(build_paragraph(text), build_paragraph(message) + build_paragraph(text))
    book = sample.read_content(build_docx(sample, body), ".docx")
    assert sample.list_titles(book) == list(names.values())
    assert set(sample.list_paragraphs(book)) == {*sample.paragraphs, *messages.values()}


def test_odt_is_read_without_notes_and_deletions(sample):
    body = "<tracked-changes><p>Tom sat.</p></tracked-changes>" + "".join(sample.build_pages())
    body = body.replace("<h2>", '<h outline-level="1">').replace("</h2>", "</h>")
    notes = "<annotation><p>Ask Tom.</p></annotation><note><p>So says Tom.</p></note>"
    body = body.replace("Mara Venn", f"<span>Mara</span>{notes}<s/>Venn")
    members = {
        "content.xml": f"<document><body><text>{body}</text></body></document>",
        "meta.xml": "<document><meta><title>The Mill Key</title></meta></document>",
    }
    book = sample.read_content(sample.build_zip(members), ".odt")
    assert (book.title, sample.list_titles(book)) == ("The Mill Key", list(sample.chapters))
    assert sample.list_paragraphs(book) == sample.paragraphs
