import textwrap
from dataclasses import replace
from unittest.mock import MagicMock

import pytest

from novel2graph.errors import BookError
from novel2graph.files import decode_bytes
from novel2graph.readers import cut_book

WORD_NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def test_epub_is_read_in_spine_order(sample):
    book = sample.read_content(sample.build_epub(sample.build_pages()), ".epub")
    assert (book.title, book.author) == ("The Mill Key", "Ann Lee")
    assert sample.list_titles(book) == list(sample.chapters)
    assert sample.list_paragraphs(book) == sample.paragraphs


def test_signature_overrides_suffix(sample):
    assert (
        sample.list_paragraphs(sample.read_content(sample.build_epub(sample.build_pages()), ".txt"))
        == sample.paragraphs
    )


@pytest.mark.parametrize("version", [2, 3])
def test_epub_toc_labels_replace_image_headings(sample, version):
    links = [(f"../text/page%20{n}.xhtml#c", title) for n, title in enumerate(sample.chapters)]
    if version == 2:
        point = '<navPoint><navLabel><text>{1}</text></navLabel><content src="{0}"/></navPoint>'
        table = "<ncx><navMap>" + "".join(point.format(*link) for link in links) + "</navMap></ncx>"
        item = '<item id="t" href="toc" media-type="application/x-dtbncx+xml"/>'
    else:
        entries = "".join('<li><a href="{}">{}</a></li>'.format(*link) for link in links)
        table = f"<html><nav><ol>{entries}</ol></nav></html>"
        item = '<item id="t" href="toc" properties="nav"/>'
    pages = sample.build_pages(lambda n, title: '<img id="c" src="heading.png"/>')
    book = sample.read_content(sample.build_epub(pages, item, {"meta/toc": table}), ".epub")
    assert sample.list_titles(book) == list(sample.chapters)
    assert sample.list_paragraphs(book) == sample.paragraphs


def test_epub_without_any_headings_has_a_chapter_for_each_page(sample):
    book = sample.read_content(sample.build_epub(sample.build_pages(lambda n, title: "")), ".epub")
    assert len(book.chapters) == 3
    assert sample.list_paragraphs(book) == sample.paragraphs


def test_epub_front_and_back_matter_is_skipped(sample):
    essay = "<p>Edna Moss was born by the sea, and she wrote of it.</p>" * 40
    front = [
        f'<section epub:type="foreword"><h2>A Life</h2>{essay}</section>',
        f"<h2>Preface</h2>{essay}",
    ]
    back = [f"<h2>Acknowledgments</h2>{essay}"]
    book = sample.read_content(sample.build_epub([*front, *sample.build_pages(), *back]), ".epub")
    assert sample.list_titles(book) == list(sample.chapters)
    assert sample.list_paragraphs(book) == sample.paragraphs


def test_only_encrypted_pages_are_refused_as_drm(sample):
    def build_encrypted_epub(name):
        rights = f'<encryption><CipherReference URI="{name}"/></encryption>'
        return sample.build_epub(
            sample.build_pages(), extra_members={"META-INF/encryption.xml": rights}
        )

    assert len(sample.read_content(build_encrypted_epub("font.otf"), ".epub").chapters) == 3
    with pytest.raises(BookError, match=r"book\.epub: it is locked with DRM"):
        sample.read_content(build_encrypted_epub("text/page%201.xhtml"), ".epub")


def test_cutting_an_epub_equals_a_shorter_epub(sample):
    whole, short = (
        sample.read_content(sample.build_epub(sample.build_pages()[:n]), ".epub") for n in (3, 2)
    )
    assert replace(cut_book(whole, "2"), up_to=None) == short


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<p><span class="dropcap">M</span>ara ran.</p>', "Mara ran."),
        ('<p><img alt="M" src="m.png">ara ran.</p>', "Mara ran."),
        ("<p><ruby>黛玉<rp>(</rp><rt>dài yù</rt></ruby>笑了。</p>", "黛玉笑了。"),
        ('<p>Mara<a epub:type="noteref">1</a> <span class="pagenum">[9]</span>ran.', "Mara ran."),
        ("<style>p{}</style><p>Mara &amp;\n <i>Owen</i><!-- Tom --> ran.", "Mara & Owen ran."),
        ("<p>Mara ran.<figure><figcaption>Tom sat.</figcaption></figure>", "Mara ran."),
        ('<!DOCTYPE html [<!ENTITY who "Tom">]><p>Mara saw &who; run.', "Mara saw &who; run."),
        ('<meta charset="iso-8859-1"><p>Mara ran to the café.', "Mara ran to the café."),
    ],
)
def test_html_is_read_as_a_browser_shows_it(sample, markup, text):
    assert sample.list_paragraphs(sample.read_content(markup, ".html")) == (text,)


@pytest.mark.parametrize("separator", ["<br>", "<br><br>"])
def test_html_line_breaks_separate_paragraphs(sample, separator):
    book = sample.read_content("<html><div>" + sample.build_text().replace("\n\n", separator), "")
    assert sample.list_paragraphs(book) == sample.paragraphs
    assert len(book.chapters) == 3


def test_html_title_element_yields_title_and_author(sample):
    book = sample.read_content(
        "<title>The Mill Key, by Ann Lee</title>" + "".join(sample.build_pages()), ".htm"
    )
    assert (book.title, book.author, len(book.chapters)) == ("The Mill Key", "Ann Lee", 3)


@pytest.mark.parametrize(
    "front",
    ["---\ntitle: The Mill Key\nauthor: Ann Lee\n---\n", "# The Mill Key\n\nby Ann Lee\n\n"],
)
@pytest.mark.parametrize("heading", ["# {1}", "## {1}", "{0}. {1}", "**Chapter {0}**"])
def test_markdown_yields_metadata_chapters_and_story(sample, front, heading):
    text = sample.build_text(heading.format).replace("Mara Venn", "*Mara* [Venn](venn.md)[^1]")
    book = sample.read_content(f"{front}{text}[^1]: So says Tom Hale.\n", ".md")
    assert (book.title, book.author, len(book.chapters)) == ("The Mill Key", "Ann Lee", 3)
    assert sample.list_paragraphs(book) == sample.paragraphs


def test_docx_is_read_with_its_changes_accepted(sample):
    def build_paragraph(text, style="Body"):
        properties = (
            f'<w:pPr><w:pStyle w:val="{style}"/><w:tabs><w:tab w:pos="9"/></w:tabs></w:pPr>'
        )
        removed = "<w:del><w:r><w:t>Tom</w:t></w:r></w:del>"
        added = f"<w:ins><w:r><w:t>{text[1:]}</w:t></w:r></w:ins>"
        return f"<w:p>{properties}<w:r><w:t>{text[0]}</w:t></w:r>{removed}{added}</w:p>"

    body = build_paragraph("The Mill Key", "Titel") + build_paragraph("by Ann Lee")
    for title, paragraphs in sample.chapters.items():
        body += build_paragraph(title, "Kapitel") + "".join(map(build_paragraph, paragraphs))
        body += build_paragraph("Edna Moss sat here.", "Bild")
    names = {"Titel": "Title", "Kapitel": "heading 1", "Bild": "caption"}
    styles = "".join(
        f'<w:style w:styleId="{key}"><w:name w:val="{name}"/></w:style>'
        for key, name in names.items()
    )
    members = {
        "[Content_Types].xml": "<Types/>",
        "word/document.xml": f"<w:document {WORD_NAMESPACE}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {WORD_NAMESPACE}>{styles}</w:styles>",
        "docProps/core.xml": "<core><creator>Office User</creator></core>",
    }
    book = sample.read_content(sample.build_zip(members), ".docx")
    assert (book.title, book.author) == ("The Mill Key", "Ann Lee")
    assert sample.list_titles(book) == list(sample.chapters)
    assert sample.list_paragraphs(book) == sample.paragraphs


def build_pdf(pages):
    """Return a PDF of `pages`, each a list of (x, y, font_size, text)."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>"
    page_references = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{page_references}]>>",
    ]
    for lines in pages:
        stream = "".join(f"BT/F {size} Tf {x} {y} Td({text})Tj ET\n" for x, y, size, text in lines)
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 420 600]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<</F{font}>>>>>>",
            f"<</Length {len(stream)}>>stream\n{stream}endstream",
        ]
    body = "".join(f"{n} 0 obj\n{content}\nendobj\n" for n, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("cp1252")


@pytest.mark.parametrize("heading_size", [10, 16])
def test_pdf_headers_page_numbers_and_hyphenation_are_removed(sample, heading_size):
    pages = []
    for number, paragraphs in enumerate(sample.chapters.values(), 1):
        lines = [(40, heading_size, f"Chapter {number}")]
        for paragraph in paragraphs:
            first, *rest = textwrap.wrap(paragraph, 50)
            if first.endswith("sun"):
                first, rest[0] = first + " wa-", rest[0].removeprefix("wa")
            lines += [(58, 10, first), *((40, 10, line) for line in rest)]
        for part in (lines[:3], lines[3:]):
            page = [(x, 520 - 18 * row, size, text) for row, (x, size, text) in enumerate(part)]
            pages.append([(150, 570, 8, "ANN LEE"), *page, (200, 30, 8, str(len(pages) + 7))])
    assert any(text.endswith("wa-") for *_, text in pages[0])
    book = sample.read_content(build_pdf(pages), ".pdf")
    assert sample.list_titles(book) == ["Chapter 1", "Chapter 2", "Chapter 3"]
    assert sample.list_paragraphs(book) == sample.paragraphs


def test_pdf_drop_cap_joins_its_word(sample):
    page = [
        (40, 488, 30, "M"),
        (60, 500, 10, "ara ran down to the ferry and"),
        (60, 488, 10, "waited."),
    ]
    assert sample.list_paragraphs(sample.read_content(build_pdf([page]), ".pdf")) == (
        "Mara ran down to the ferry and waited.",
    )


def test_scanned_pdf_is_refused(sample):
    with pytest.raises(BookError, match=r"no readable text layer.*OCR"):
        sample.read_content(build_pdf([[], [(200, 30, 8, "2")]]), ".pdf")


def test_pdf_is_read_under_the_pdfium_lock(sample, monkeypatch):
    lock = MagicMock()
    monkeypatch.setattr("novel2graph.readers.formats.pdf.PDFIUM_LOCK", lock)
    sample.read_content(
        build_pdf([[(40, 500, 10, "Mara ran down to the ferry and waited.")]]), ".pdf"
    )
    lock.__enter__.assert_called_once()


def test_creator_with_author_and_illustrator_roles_is_an_author(sample):
    roles = [("a", "ill"), ("b", "aut"), ("b", "ill")]
    package = (
        '<package><creator id="a">Tom Hale</creator><creator id="b">Ann Lee</creator>'
        + "".join(f'<meta refines="#{key}" property="role">{role}</meta>' for key, role in roles)
        + '<item id="p" href="../text/page%200.xhtml"/><itemref idref="p"/></package>'
    )
    book = sample.read_content(
        sample.build_epub(sample.build_pages(), extra_members={"meta/b": package}), ".epub"
    )
    assert book.author == "Ann Lee"


@pytest.mark.parametrize("repeat_count", [1, 50])
@pytest.mark.parametrize("word", ["家", "裏"])  # Only Windows' Big5 has the second.
def test_cp950_text_with_a_euro_sign_is_decoded(repeat_count, word):
    text = (
        f"他們兩個人一起走到園子去看花，說我們{word}沒有那麼多錢。" * repeat_count + "這本書要五€。"
    )
    assert decode_bytes(text.encode("cp950")) == text


@pytest.mark.parametrize("encoding", [None, "gbk"])
@pytest.mark.parametrize("repeat_count", [1, 50])
@pytest.mark.parametrize("price", ["五€。", "€5。", "5€", "€€，一個人"])  # 個 ends in byte 0x80.
def test_windows_gbk_text_with_a_euro_sign_is_decoded(encoding, repeat_count, price):
    text = (
        "他们两个人一起走到园子去看花，说我们家没有那么多钱。" * repeat_count + f"这本书要{price}"
    )
    data = b"\x80".join(part.encode("gbk") for part in text.split("€"))
    assert decode_bytes(data, encoding) == text


@pytest.mark.parametrize("text", ["It cost €5.", "Zoë’s café charged 5€.", "“€5,” said Renée."])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_western_text_with_a_euro_sign_is_not_taken_for_gbk(text, encoding):
    assert decode_bytes(text.encode(encoding)) == text
