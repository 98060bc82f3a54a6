"""One small original book, with builders for each file format."""

import io
import zipfile

import pytest

from novel2graph.readers import Source, read_book

CHAPTERS = {
    "The Ferry": [
        "Mara Venn came down to the ferry before the sun was up, with her brother's coat over her "
        "arm and a letter that she had not yet dared to open folded small in its pocket.",
        "“You are early,” said Owen Pell.",
        "“I could not sleep,” said Mara, “and the tide will not wait for me, whatever my aunt may "
        "choose to think about it.”",
    ],
    "The Salt Road": [
        "They walked all that day along the salt road, past the café where the carters stopped and "
        "the long white pans where nothing had grown within the memory of anyone living.",
        "Owen said nothing.",
    ],
    "Home Again": [
        "It was dark when the two of them reached the mill, and Ivy Pell was waiting at the gate "
        "with a lantern in one hand and the key of the old counting house in the other.",
        "“Come in,” she said.",
    ],
}


class SampleBook:
    """The sample book, and the helpers that the reader tests share."""

    chapters = CHAPTERS
    paragraphs = tuple(paragraph for body in CHAPTERS.values() for paragraph in body)

    @staticmethod
    def build_text(heading=lambda number, title: f"Chapter {number}"):
        return "".join(
            f"{heading(number, title)}\n\n" + "".join(f"{paragraph}\n\n" for paragraph in body)
            for number, (title, body) in enumerate(CHAPTERS.items(), 1)
        )

    @staticmethod
    def list_paragraphs(book):
        return tuple(" ".join(book.text[start:end].split()) for start, end in book.paragraphs)

    @staticmethod
    def list_titles(book):
        return [chapter.title for chapter in book.chapters]

    @staticmethod
    def read_content(data, suffix=".txt", encoding=None):
        data = data.encode() if isinstance(data, str) else data
        return read_book(Source(f"book{suffix}", "book", suffix, data=data), encoding)

    @staticmethod
    def build_zip(members):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
        return buffer.getvalue()

    @staticmethod
    def build_pages(heading=lambda number, title: f"<h2>{title}</h2>"):
        return [
            heading(number, title) + "".join(f"<p>{paragraph}</p>" for paragraph in body)
            for number, (title, body) in enumerate(CHAPTERS.items(), 1)
        ]

    @classmethod
    def build_epub(cls, pages, manifest="", extra_members=None):
        """Return an EPUB of `pages`. The manifest is reversed, uses ../ and has a dead link."""
        numbers = range(len(pages))
        items = "".join(
            f'<item id="p{n}" href="../text/page%20{n}.xhtml" media-type="application/xhtml+xml"/>'
            for n in reversed(numbers)
        )
        spine = "".join(f'<itemref idref="p{n}"/>' for n in numbers)
        package = (
            '<package xmlns="http://www.idpf.org/2007/opf" '
            'xmlns:dc="http://purl.org/dc/elements/1.1/"><metadata>'
            "<dc:title>THE MILL KEY</dc:title><dc:creator>Ann Lee</dc:creator></metadata><manifest>"
            f'<item id="cover" href="cover.jpg" media-type="image/jpeg"/>{items}{manifest}'
            f"</manifest><spine>{spine}</spine></package>"
        )
        page = '<?xml version="1.0"?><html><head><title/><script/></head><body>{}</body></html>'
        return cls.build_zip(
            {
                "mimetype": "application/epub+zip",
                "META-INF/container.xml": '<container><rootfile full-path="meta/b"/></container>',
                "meta/b": package,
                **{f"text/page {n}.xhtml": page.format(body) for n, body in enumerate(pages)},
                **(extra_members or {}),
            }
        )


@pytest.fixture(scope="session")
def sample():
    return SampleBook
