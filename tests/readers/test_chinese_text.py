from dataclasses import replace

import pytest

from novel2graph.languages.language import load_language
from novel2graph.readers import book_from_text, cut_book

SIMPLIFIED = [
    "话说城东有个姓周的老人，名叫周明远，每日天还没亮便到河边去等那只渡船，一等就是大半日，从来不曾间断过。",
    "明远笑道：“你来得正好，我们一同过河去罢。”",
]
TRADITIONAL = [
    "話說城東有個姓周的老人，名叫周明遠，每日天還沒亮便到河邊去等那隻渡船，一等就是大半日，從來不曾間斷過。",
    "明遠笑道：「你來得正好，我們一同過河去罷。」",
]


def build_novel(paragraphs, headings=("第一回　渡口", "第二回　盐路"), width=999):
    lines = [f"　　{paragraph}" for paragraph in paragraphs]
    body = "".join(
        line[offset : offset + width] + "\n"
        for line in lines
        for offset in range(0, len(line), width)
    )
    return "".join(f"{heading}\n{body}" for heading in headings)


def list_paragraphs(book):
    return [book.text[start:end].replace("\n", "") for start, end in book.paragraphs]


@pytest.mark.parametrize(
    ("paragraphs", "encoding"),
    [
        (SIMPLIFIED, "gb18030"),
        (TRADITIONAL, "big5"),
        (TRADITIONAL, "gb18030"),
        (SIMPLIFIED, "utf-16"),
    ],
)
@pytest.mark.parametrize("width", [24, 999])
def test_wrapped_text_is_read_in_each_encoding(sample, paragraphs, encoding, width):
    book = sample.read_content(
        build_novel(paragraphs, ["第一回　渡口", "第二回　回家"], width).encode(encoding)
    )
    assert (book.language, len(book.chapters)) == ("zh", 2)
    assert list_paragraphs(book) == paragraphs * 2


@pytest.mark.parametrize(
    "headings",
    [
        ["第1章 渡口", "第2章 盐路"],
        ["第一章渡口", "第二章盐路"],
        ["正文 第一百零九回 渡口", "正文 第一一〇回 盐路"],
        ["第一卷 河东\n第一章", "第二卷 河西\n第一章"],
        ["楔子", "第１节：盐路"],
        ["一", "二"],
    ],
)
def test_each_heading_style_starts_a_chapter(headings):
    book = book_from_text(build_novel(SIMPLIFIED, headings))
    assert len(book.chapters) == 2
    assert list_paragraphs(book) == SIMPLIFIED * 2


def test_sentence_with_ordinal_prefix_is_not_a_heading():
    line = "第二回他又来了，却不肯进门。"
    book = book_from_text(build_novel([*SIMPLIFIED, line, *SIMPLIFIED]))
    assert len(book.chapters) == 2
    assert line in list_paragraphs(book)


@pytest.mark.parametrize(
    "page", ["《渡口记》\n作者：李安", "[渡口记 / 李安 著 ]", "书名：渡口记\n作者：李安"]
)
def test_download_site_boilerplate_is_skipped(page):
    headings = [f"第{n}章 渡口\n更新时间:2020-1-1 本章字数:80" for n in (1, 2)]
    text = f"{page}\n本书由某某网整理，仅供读者预览\n内容简介\n王五写了这本书。\n"
    book = book_from_text(
        text + build_novel(SIMPLIFIED, headings) + "(本章完)\n最新章节请到www.example.com\n"
    )
    assert (book.title, book.author) == ("渡口记", "李安")
    assert list_paragraphs(book) == SIMPLIFIED * 2


@pytest.mark.parametrize(
    ("numeral", "value"),
    [("十", 10), ("二十三", 23), ("廿一", 21), ("一百零五", 105), ("一二○", 120)],
)
def test_numerals_are_parsed(numeral, value):
    assert load_language("zh").headings.parse_number(numeral) == value


@pytest.mark.parametrize("up_to", ["1", "第一回"])
def test_truncated_book_equals_shorter_text(up_to):
    first = book_from_text(build_novel(SIMPLIFIED, ["第一回　渡口"]))
    truncated = cut_book(book_from_text(build_novel(SIMPLIFIED)), up_to)
    assert replace(truncated, up_to=None) == first
