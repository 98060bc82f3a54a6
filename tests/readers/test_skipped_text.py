"""Story is analysed by default, and paratext is skipped only on evidence."""

import random

import pytest

from novel2graph.errors import BookError
from novel2graph.readers import Source, book_from_text, compute_skipped_share, read_book

CHAPTERS = [
    [
        "Alice Thorne lived at the mill with her brother Martin. Alice was a patient woman, and "
        "she kept the accounts while Martin slept through most of the mornings.",
        '"Good morning, Martin," said Alice. "The cart is waiting in the lane."',
        "Mr. Crane came to the door at noon, because he wanted the mill for himself.",
        '"You shall have the rent on Friday, Mr. Crane," said Alice.',
    ],
    [
        "On Friday Alice walked to the town with Nora Bell, who knew every shop in the street.",
        '"You look tired, Alice," said Nora.',
        '"I am sorry, Nora," said Alice. "Martin has lost the rent at cards."',
        "Nora gave Alice her own purse, and the two of them went on to see Mr. Crane.",
    ],
    [
        "In the spring Inspector Quill came down from the city and asked Alice many questions.",
        '"Where is Mr. Crane?" asked Inspector Quill.',
        '"He has run away," said Martin. "Alice saw him go."',
        "Quill arrested Mr. Crane at the harbour, and in the summer Martin married Nora.",
    ],
]
STORY = tuple(paragraph for chapter in CHAPTERS for paragraph in chapter)
NUMBERED = ["Chapter 1", "Chapter 2", "Chapter 3"]
TITLED = ["The Rent", "The Purse", "The Harbour"]
ODD_TITLES = [
    "Cover", "Index", "Characters", "Notes", "The End", "Introduction", "Dedication", "Contents",
    "Acknowledgements", "Afterword", "License", "Glossary",
]  # fmt: skip
OPENING_NOTES = [
    "AN: Jessica is back, yay",
    "A/N: Hello!\n\nMy sister Jessica said that Quill was her favourite.\n\n---",
    "A/N: Jessica made me do it.",
    "Author's Note:\n\nSorry this is late!\n\n* * *",
    "Author's note: Thanks to Jessica!\n\nShe is the best, and so is her cat.\n\n~~~~",
    "**A/N** - Jessica again.\n\nSorry for the typos, I hope you enjoy it!",
    "Notes:\n\nThanks to Jessica, who beta-read this chapter.",
    "Chapter Summary\n\nJessica wanted a wedding.\n\nChapter Notes\n\nFor Jessica!",
    "[Hi everyone, Jessica here. The update is short, sorry.]",
    "Hi guys! Jessica has exams, so the next update is late.\n\nxXx",
    "Disclaimer: I don't own these characters, and neither does Jessica.",
]
CLOSING_NOTES = [
    "---\n\nA/N: Done!\n\nMy sister Jessica visited, and we watched films all week.",
    "Notes:\n\nJessica drew the mill!",
    "Previous Chapter | Next Chapter",
    "A/N: Jessica cried.\n\nNext time there is a wedding!",
    "* * *\n\nNotes:\n\nThanks again to Jessica.",
    "Chapter End Notes\n\nJessica drew a picture of the mill.",
    "(A/N: Jessica (my sister) hates this part.)",
    "Thanks for reading! Jessica says hello.",
    "Read ten chapters ahead on my Patreon, like Jessica does.",
    "* * *\n\nThat's it for this week. Let me know what you think in the comments, Jessica.",
]
LICENCE = (
    "THE WORK IS PROVIDED UNDER THE TERMS OF THIS CREATIVE COMMONS PUBLIC LICENSE.\n\n"
    '1. Definitions\n\n"Licensor" means the individual that offers the Work.\n\n'
    "2. Fair Use Rights\n\nNothing in this License limits fair use under applicable law.\n\n"
    "3. Termination\n\nLicensor reserves the right to stop distributing the Work.\n\n"
    "No term of this License shall be deemed waived, unless it is signed by the Licensor."
)


def build_text(titles=NUMBERED, before="", after="", prefix=""):
    """Return the story under `titles`, with `before` and `after` around each chapter's text."""
    chapters = zip(titles, CHAPTERS, strict=True)
    blocks = [block for title, body in chapters for block in (prefix + title, before, *body, after)]
    return "\n\n".join(filter(None, blocks)) + "\n\n"


def list_skipped(book):
    return [(book.text[start:end], reason) for start, end, reason in book.skipped]


def assert_text_is_partitioned(book):
    ranges = sorted([*book.paragraphs, *(skipped[:2] for skipped in book.skipped)])
    assert "".join("".join(book.text[a:b].split()) for a, b in ranges) == "".join(book.text.split())


@pytest.mark.parametrize("note", OPENING_NOTES)
def test_opening_note_ends_where_story_resumes(sample, note):
    book = book_from_text(build_text(before=note))
    assert (sample.list_titles(book), sample.list_paragraphs(book)) == (NUMBERED, STORY)
    assert {reason for text, reason in list_skipped(book) if "Jess" in text} <= {"author's note"}


@pytest.mark.parametrize("note", CLOSING_NOTES)
def test_closing_note_is_skipped(sample, note):
    book = book_from_text(build_text(after=note))
    assert (sample.list_titles(book), sample.list_paragraphs(book)) == (NUMBERED, STORY)


@pytest.mark.parametrize("note", OPENING_NOTES)
def test_note_before_story_without_chapters_is_skipped(sample, note):
    assert sample.list_paragraphs(book_from_text("\n\n".join([note, *STORY]))) == STORY


def test_note_without_blank_line_ends_with_its_line(sample):
    text = build_text().replace("Chapter 2\n\n", "Chapter 2\n\nA/N: Hi, Jessica!\n")
    assert sample.list_paragraphs(book_from_text(text)) == STORY


def test_first_person_story_resumes_after_note(sample):
    story = ("I walked to the mill before dawn.", "I waited, and my feet were cold.") * 3
    text = "\n\n".join(["A/N: Hi!", story[0], "* * *", *story[1:]])
    assert sample.list_paragraphs(book_from_text(f"Chapter 1\n\n{text}")) == story


def test_note_inside_paragraph_is_skipped():
    book = book_from_text(build_text().replace("at noon,", "at noon (A/N: hi Jessica),"))
    assert ("(A/N: hi Jessica)", "author's note") in list_skipped(book)


@pytest.mark.parametrize(
    "note",
    [
        "作者有话要说：王小二催得紧。\n\n谢谢大家的支持，明天见！",
        "——题外话——\n\n王小二生日快乐！",
        "PS：感谢王小二的留言，大家晚安。",
        "（感谢王小二的打赏！）",
    ],
)
def test_chinese_note_is_skipped(sample, note):
    story = ("周明远每日天还没亮便到河边去，他等了大半日。", "明远笑道：“你来得正好。”")
    book = book_from_text("".join("\n\n".join([f"第{n}章", *story, note, ""]) for n in (1, 2)))
    assert sample.list_paragraphs(book) == story * 2


@pytest.mark.parametrize(
    "line",
    [
        "Notes.", "Index.", "THE END", "The End.", "Contents:", "Characters", "Note: buy flour.",
        "P.S. Write soon, and sorry for the blots.", '"Thanks for reading," said Nora.',
        "We shall see in the next chapter how this story ends.",
    ],
)  # fmt: skip
@pytest.mark.parametrize("index", [1, 6, 11])
def test_single_line_does_not_end_story(sample, line, index):
    book = book_from_text(build_text().replace(STORY[index], f"{line}\n\n{STORY[index]}"))
    assert sample.list_paragraphs(book) == (*STORY[:index], line, *STORY[index:])


@pytest.mark.parametrize("title", ODD_TITLES)
@pytest.mark.parametrize("index", [0, 1, 2])
@pytest.mark.parametrize(("prefix", "suffix"), [("", ".txt"), ("## ", ".md")])
def test_chapter_with_paratext_title_is_read(sample, title, index, prefix, suffix):
    titles = [*TITLED[:index], title, *TITLED[index + 1 :]]
    book = sample.read_content("# The Salt Road\n\n" + build_text(titles, prefix=prefix), suffix)
    assert (sample.list_titles(book), sample.list_paragraphs(book)) == (titles, STORY)


@pytest.mark.parametrize(
    "opening",
    [
        "The river had been rising for a week, and nobody in the valley slept well. " * 12,
        "It began with a letter that Alice never opened.",
        "To Alice it seemed that the rain would never stop, and she said so.",
    ],
    ids=len,
)
def test_opening_before_first_heading_is_read(sample, opening):
    book = book_from_text(f"The Salt Road\n\nFor my mother\n\n{opening}\n\n{build_text() * 9}")
    assert sample.list_titles(book)[0] == "Opening"
    assert sample.list_paragraphs(book) == (opening.strip(), *STORY * 9)


@pytest.mark.parametrize(
    "paratext",
    [
        LICENCE,
        "This work by Jessica Hale is licensed under a Creative Commons Attribution 4.0 License.",
        "Notes and References\n\n1. Jessica Hale, Mills of England, p. 4.\n\n2. Ibid., p. 9.",
        "Acknowledgements\n\nThanks to my agent Jessica, who loved Alice, and to my editor, who "
        "made this a better book.",
        "Afterword\n\nI started Alice in winter, and Jessica told me that Martin was too idle.",
        "=== Bio ===\n\nJessica Hale lives in Leeds with two dogs.",
        "Characters\n\nAlice Thorne, a miller.\n\nMartin Thorne: her brother, who was idle.",
    ],
    ids=lambda paratext: paratext[:20],
)
@pytest.mark.parametrize("template", ["{paratext}\n\n{story}", "{story}{paratext}"])
def test_paratext_at_edge_is_skipped(sample, paratext, template):
    book = book_from_text(template.format(paratext=paratext, story=build_text()))
    assert (sample.list_titles(book), sample.list_paragraphs(book)) == (NUMBERED, STORY)
    assert_text_is_partitioned(book)


def test_skipped_ranges_have_reasons_and_share_omits_headings():
    text = "Salt\n\nby Ann Lee\n\n" + build_text(["Chapter 1\n\nA/N: Hi!", *NUMBERED[1:]])
    book = book_from_text(text + "[Illustration: a mill]\n\nAbout the Author\n\nShe lives here.")
    assert list_skipped(book) == [
        ("Salt\n\nby Ann Lee", "title page"),
        ("Chapter 1", "heading"),
        ("A/N: Hi!", "author's note"),
        ("Chapter 2", "heading"),
        ("Chapter 3", "heading"),
        ("[Illustration: a mill]", "editorial insertion"),
        ("About the Author\n\nShe lives here.", "back matter"),
    ]
    assert compute_skipped_share(book) == len("A/N: Hi!") / (len(text) - text.index("Chapter 1"))
    assert compute_skipped_share(book_from_text(build_text(after="* * *"))) == 0


def test_read_all_skips_only_headings(sample):
    text = f"{LICENCE}\n\n{build_text(before=OPENING_NOTES[0])}About the Author\n\nShe lives here."
    book = read_book(Source("book.txt", "book", ".txt", data=text.encode()), read_all=True)
    assert list_skipped(book) == [(title, "heading") for title in NUMBERED]
    assert sample.list_titles(book) == NUMBERED
    assert (book.chapters[0].start, book.chapters[-1].end) == (0, len(text))
    assert_text_is_partitioned(book)


@pytest.mark.parametrize(
    "names",
    [
        ["Alice", "Nora", "Alice"],
        ["ALICE", "MARTIN", "NORA"],
        ["Alice's POV", "Nora's POV", "Alice's POV"],
    ],
)
def test_narrator_names_are_chapters_and_messages_are_story(sample, names):
    messages = ("Tess: oh honey", "Alice: OK", "Tess: Call Me")
    book = book_from_text("Salt\n\n" + build_text(names, after="\n\n".join(messages)))
    assert [title.lower() for title in sample.list_titles(book)] == [name.lower() for name in names]
    assert sample.list_paragraphs(book) == tuple(p for body in CHAPTERS for p in (*body, *messages))


def test_bold_titles_outrank_other_short_lines(sample):
    def format_paragraph(text):
        properties = "<w:rPr><w:b/></w:rPr>" if text in names else ""
        return f"<w:p><w:r>{properties}<w:t>{text}</w:t></w:r></w:p>"

    names = ["Alice", "Nora", "Martin"]
    text = build_text(names, before="It was late.\n\nTess: oh honey\n\nNobody spoke.\n\nCall Me")
    body = "".join(map(format_paragraph, text.split("\n\n")))
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    archive = sample.build_zip({"[Content_Types].xml": "<Types/>", "word/document.xml": document})
    assert sample.list_titles(sample.read_content(archive, ".docx")) == names


def test_upper_case_book_is_refused_with_cause():
    with pytest.raises(BookError, match="capitals only"):
        book_from_text(build_text().upper())


def test_each_story_of_collection_is_a_chapter(sample):
    story = "\n\n".join(STORY)
    text = "Three Tales" + "".join(f"\n\n{title.upper()}\n\n{story}" for title in TITLED)
    assert sample.list_titles(book_from_text(text)) == TITLED


def test_story_without_sections_is_divided_from_numbered_stories(sample):
    numbered = build_text(["I", "II", "III"])
    bodies = zip(TITLED, [numbered, "\n\n".join(STORY) + "\n\n", numbered], strict=True)
    book = book_from_text("Tales\n\n" + "".join(f"\n\n{t.upper()}\n\n{body}" for t, body in bodies))
    assert sample.list_titles(book) == ["I", "II", "III", "The Purse", "I", "II", "III"]
    assert book.text[book.chapters[4].start :].startswith("THE HARBOUR")


def test_only_book_without_headings_has_synthetic_chapters():
    assert book_from_text("\n\n".join(STORY)).has_synthetic_chapters
    assert not book_from_text(build_text(["Part 1", "Part 2", "Part 3"])).has_synthetic_chapters


def generate_blocks(generator):
    """Yield `(is_heading, text)` for the story with random notes, titles, breaks and markup."""
    insertions = [
        "* * *",
        "---",
        "#",
        "Notes.",
        "THE END",
        "Tess: oh honey",
        "<sigh>",
        "```",
        "[",
        "<!--",
    ]
    is_numbered = generator.random() < 0.5
    titles = generator.sample([*ODD_TITLES, *TITLED], len(CHAPTERS))
    for number, (title, body) in enumerate(zip(titles, CHAPTERS, strict=True), 1):
        yield (
            True,
            generator.choice([f"Chapter {number}", f"Chapter {number}: {title}"])
            if is_numbered
            else title,
        )
        texts = [generator.choice(OPENING_NOTES)] * generator.randrange(2)
        for paragraph in body:
            texts += [paragraph, *generator.sample(insertions, generator.choice([0, 0, 1]))]
        texts += [generator.choice(CLOSING_NOTES)] * generator.randrange(2)
        yield from ((False, block) for text in texts for block in text.split("\n\n"))


@pytest.mark.parametrize("suffix", [".txt", ".md", ".html"])
def test_random_insertions_lose_no_sentence(sample, suffix):
    templates = {
        ".txt": ("{}", "{}"),
        ".md": ("{}", "## {}"),
        ".html": ("<p>{}</p>", "<h2>{}</h2>"),
    }
    for seed in range(100):
        blocks = generate_blocks(random.Random(seed))
        text = "\n\n".join(templates[suffix][is_heading].format(t) for is_heading, t in blocks)
        book = sample.read_content(text, suffix)
        analysed = " ".join(sample.list_paragraphs(book))
        assert [paragraph for paragraph in STORY if paragraph not in analysed] == [], text
        assert_text_is_partitioned(book)
