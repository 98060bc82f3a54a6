"""Markdown and HTML: stray markup, Obsidian syntax, semantic roles and fiction sites."""

import random

import pytest

STRAY_MARKUP = [
    "<title>", "<Title of a song>", "<script>", "<style>", "<textarea>", "<plaintext>", "<svg>",
    "<template>", "<noscript>", "<iframe src='x'>", "<nav>", "<!--", "<b>", "<![CDATA[", "<3",
]  # fmt: skip
STRAY_MARKDOWN = [
    *STRAY_MARKUP, "---", "===", "-", "```", "~~~", "%%", "<div hidden>", "<h2>", "<figcaption>",
    "<pre>", "<?php", "[[", "==", ">" * 40, "[Tess]:", "    ", "[^1]", "$$",
]  # fmt: skip


def assert_story_is_complete(sample, book, source):
    story = " ".join(sample.list_paragraphs(book))
    assert [text for text in sample.paragraphs if text not in story] == [], source
    assert len(book.chapters) == 3, source


@pytest.mark.parametrize("markup", STRAY_MARKDOWN)
@pytest.mark.parametrize("template", ["{1}\n\n{0}", "{1} {0}", "{0} {1}", "{0}\n{1}", "{1}\n{0}"])
def test_stray_markdown_hides_no_text(sample, markup, template):
    paragraph = sample.paragraphs[1]
    source = sample.build_text("## Chapter {}".format)
    source = source.replace(paragraph, template.format(paragraph, markup))
    assert_story_is_complete(sample, sample.read_content(source, ".md"), source)


@pytest.mark.parametrize("seed", range(30))
def test_random_stray_markdown_hides_no_text(sample, seed):
    generator = random.Random(seed)
    blocks = sample.build_text("## Chapter {}".format).split("\n\n")
    source = "".join(f"{block}\n\n{generator.choice(STRAY_MARKDOWN)}\n\n" for block in blocks)
    assert_story_is_complete(sample, sample.read_content(source, ".md"), source)


@pytest.mark.parametrize("markup", [*STRAY_MARKUP, "<sighs"])
def test_stray_html_hides_no_text(sample, markup):
    body = "".join(sample.build_pages()).replace("Pell.</p>", f"Pell. {markup}</p>")
    source = f"<title>Salt</title>{body}<!-- end --><script>var a;</script>"
    assert_story_is_complete(sample, sample.read_content(source, ".html"), source)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("[[Mara Venn|Mara]] met [[people/Owen]] at [[the mill]].", "Mara met Owen at the mill."),
        ("Mara ==ran== home. ![[Tom Hale.png]] ^a1b2", "Mara ran home."),
        ("#draft #pov/Tom\n\npov:: Tom Hale\n\nMara ran. #todo", "Mara ran."),
        ("Mara %%ask Tom%% ran.^[So says Tom.]", "Mara ran."),
        ("%%\nAsk Tom.\n\nOr Edna.\n%%\n\nMara ran.", "Mara ran."),
        ("<!-- Ask Tom.\n\nOr Edna. -->\n\nMara <!-- Tom --> ran.", "Mara ran."),
        ("Mara ran.\n\n> [!todo] Later\n> Ask Tom Hale.", "Mara ran."),
        ("> [!note] Author's note\n> Thanks to Tom Hale.\n\nMara ran.", "Mara ran."),
        ("> [!quote]\n> Mara ran.", "Mara ran."),
        ("```dataview\nLIST FROM Tom\n```\n\n```text\nMara ran.\n```", "Mara ran."),
        ("<style>p {}</style>\n\n<p>Mara <i>ran</i>.</p>", "Mara ran."),
        ("[Mara][1] ran.\n\n[1]: https://example.org/Tom", "Mara ran."),
        ("[^1]: So says Tom.\nMara ran.", "Mara ran."),
        ("Mara ran. #TeamOwen", "Mara ran. #TeamOwen"),
        ("[Tess]: hello!", "[Tess]: hello!"),
        ("<I am here> said Mara.", "<I am here> said Mara."),
        ("# of coins was wrong, said Mara.", "# of coins was wrong, said Mara."),
        ("---\nTess: are you up?\nMara: I am now.\n---\n", "Tess: are you up? Mara: I am now."),
    ],
)
def test_markdown_yields_its_displayed_text(sample, source, expected):
    assert " ".join(sample.list_paragraphs(sample.read_content(source, ".md"))) == expected


def test_setext_headings_and_front_matter_lists_are_read(sample):
    front_matter = "---\n# draft\nDate Made: 1\ntitle: Salt: A Novel\nauthor:\n  - Ann Lee\n---\n"
    book = sample.read_content(front_matter + sample.build_text("{1}\n---".format), ".md")
    assert (book.title, book.author) == ("Salt: A Novel", "Ann Lee")
    assert sample.list_titles(book) == list(sample.chapters)


@pytest.mark.parametrize(
    "markup",
    [
        "<p><![CDATA[Mara & Owen ran.]]></p><script>/*<![CDATA[*/ a<b /*]]>*/</script>",
        '<div epub:type="pagebreak">Page 12</div><p>Mara &amp; Owen ran.</p>',
        '<p role="doc-pagebreak"><b>[xii]</b></p><p class="pagebreak">Mara &amp; Owen ran.</p>',
        '<p>Mara &amp; Owen <span style="display: none">and Tom </span>ran.</p>',
    ],
)
def test_xhtml_yields_its_displayed_text(sample, markup):
    assert sample.read_content(sample.build_epub([markup]), ".epub").text == "Mara & Owen ran.\n\n"


@pytest.mark.parametrize(
    ("label", "encoding", "name"),
    [
        ("macintosh", "mac-roman", "Zoë"),
        ("windows-1250", "cp1250", "Łucja"),
        ("iso-8859-1", "cp1252", "“Zoë”"),
        ("unknown", "utf-8", "Zoë"),
    ],
)
@pytest.mark.parametrize(
    "declaration",
    ["<meta charset={}>", '<meta http-equiv="Content-Type" content="text/html; charset={}">'],
)
def test_declared_charset_is_used(sample, declaration, label, encoding, name):
    text = f"{name} ran to the café, and she was not seen again."
    content = f"{declaration.format(label)}<p>{text}".encode(encoding)
    assert sample.list_paragraphs(sample.read_content(content, ".html")) == (text,)


@pytest.mark.parametrize(
    ("role", "heading", "is_story"),
    [
        ("frontmatter", "A Life", False),
        ("backmatter", "Thanks", False),
        ("frontmatter", "Prologue", True),
        ("backmatter", "Epilogue: The Mill", True),
        ("frontmatter prologue", "Before", True),
        ("backmatter doc-epilogue", "After", True),
    ],
)
def test_front_and_back_matter_is_skipped_except_story_sections(sample, role, heading, is_story):
    text = "Edna Moss was born by the sea, and she wrote of it."
    section = f'<section epub:type="{role}"><h2>{heading}</h2>{f"<p>{text}</p>" * 9}</section>'
    pages = sample.build_pages(lambda number, title: f"<h2>Chapter {number}</h2>")
    pages.insert(0 if "front" in role else 3, section)
    story = sample.list_paragraphs(sample.read_content(sample.build_epub(pages), ".epub"))
    assert set(story) == {*sample.paragraphs, *[text] * is_story}


NOTE = "<p>Thanks to Edna Moss, who read this first.</p>"
CHAPTER_TEMPLATE_BY_SITE = {
    "ao3": (
        '<div class="chapter"><div class="chapter preface group"><h3 class="title">{title}</h3>'
        '<div class="notes module"><h3 class="heading">Notes:</h3>{note}</div></div>'
        '<div class="userstuff module"><h3 class="landmark heading">Chapter Text</h3>{body}</div>'
        '<div class="chapter preface group"><div class="end notes module"><h3>Notes:</h3>'
        '<blockquote class="userstuff">{note}</blockquote></div></div></div>'
    ),
    "ao3 converted by calibre": (
        '<div class="calibre1"><h2 class="heading">{title}</h2><p>Chapter Notes</p>'
        '<blockquote class="userstuff">{note}</blockquote></div>'
        '<div class="userstuff2">{body}</div>'
    ),
    "royal road": (
        "<style>.cjA1 {{ display: none; speak: never; }}</style><h1>{title}</h1>"
        '<div class="portlet author-note-portlet"><h3>A note from Ann</h3>{note}</div>'
        '<div class="chapter-inner chapter-content">{body}<p class="cjA1">Report it.</p></div>'
        "<h3>About Edna Moss</h3>{note}"
    ),
    "wattpad": '<h1>{title}</h1><div class="panel-reading"><pre>{body}</pre></div>{note}',
    "scribble hub": (
        '<h1>{title}</h1><div id="chp_raw">{body}<div class="wi_authornotes">{note}</div></div>'
    ),
    "fanficfare": (
        '<h3 class="fff_chapter_title">{title}</h3><div class="fff_chapter_notes fff_head_notes">'
        '{note}</div>{body}<div class="fff_chapter_notes fff_foot_notes">{note}</div>'
    ),
    "blog": (
        '<h1>{title}</h1><div class="entry-content">{body}</div>{note}'
        '<div class="comments-area"><h2>Two replies</h2>{note}</div>'
    ),
}


@pytest.mark.parametrize("site", CHAPTER_TEMPLATE_BY_SITE)
@pytest.mark.parametrize("suffix", [".html", ".epub"])
def test_fiction_site_yields_only_story(sample, site, suffix):
    attribute = ' data-p-id="1"' if site == "wattpad" else ""
    pages = [
        CHAPTER_TEMPLATE_BY_SITE[site].format(
            title=title, note=NOTE, body="".join(f"<p{attribute}>{text}</p>" for text in paragraphs)
        )
        for title, paragraphs in sample.chapters.items()
    ]
    book = sample.read_content(
        sample.build_epub(pages) if suffix == ".epub" else "".join(pages), suffix
    )
    assert sample.list_paragraphs(book) == sample.paragraphs
    assert sample.list_titles(book) == list(sample.chapters)


def test_ao3_work_page_yields_title_and_author(sample):
    body = "".join(f"<p>{text}</p>" for text in sample.paragraphs)
    page = (
        "<title>Salt - Ann Lee - Original Work [Archive of Our Own]</title><h1>Archive</h1>"
        '<dl class="work meta group"><dd>Edna Moss/Tom Hale</dd></dl><div class="preface group">'
        '<h2 class="title heading">Salt</h2><h3 class="byline heading">Ann Lee</h3></div>'
        f'<div id="chapters"><div class="userstuff">{body}</div></div>'
        f'<div id="feedback"><blockquote class="userstuff">{NOTE}</blockquote></div>'
    )
    book = sample.read_content(page, ".html")
    assert (book.title, book.author, sample.list_paragraphs(book)) == (
        "Salt",
        "Ann Lee",
        sample.paragraphs,
    )


@pytest.mark.parametrize("name", ["cover", "index", "notes", "comments"])
def test_element_id_alone_skips_nothing(sample, name):
    source = f'<section id="{name}">{"".join(sample.build_pages())}</section>'
    assert sample.list_paragraphs(sample.read_content(source, ".html")) == sample.paragraphs
