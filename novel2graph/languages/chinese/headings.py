"""Chinese headings, title pages and the boilerplate of download sites."""

import re

from novel2graph.languages.headings import HeadingRules, build_alternation, parse_numeral

_DIGITS = {
    digit: value
    for value, digits in enumerate(["零〇○", "一", "二两兩", *"三四五六七八九"])
    for digit in digits
}
_UNITS = {"十": 10, "廿": 20, "卅": 30, "百": 100, "千": 1000}
_NUMBER = rf"(?P<number>\d{{1,5}}(?!\d)|[{''.join([*_DIGITS, *_UNITS])}]{{1,8}})"
_TITLE_SUFFIX = r"(?P<mark>[ :：、.．)）]+|$)?(?P<title>.*)"
_VOLUME = r"(?:第\w{1,5}[卷部集]|卷\w{1,3}|正文卷?)"
_NAME = r"[\w·]{2,12}"


def _parse_numeral(numeral: str) -> int | None:
    """Return the value of `numeral`: 105 for 一百零五, 一〇五 and 105."""
    if numeral[0] not in _DIGITS and numeral[0] not in _UNITS:
        return parse_numeral(numeral)
    total = digits = 0
    for character in numeral:
        if character in _UNITS:
            total, digits = total + max(digits, 1) * _UNITS[character], 0
        else:
            digits = digits * 10 + _DIGITS.get(character, 0)
    return total + digits


def _is_title(line: str) -> bool:
    """Return whether `line` is short and neither contains nor introduces a sentence."""
    return 0 < len(line) <= 30 and not re.search(r"[。．；“”「」\"]|[，：:、！？…﹐﹕]$", line)


RULES = HeadingRules(
    chapter=re.compile(
        rf"(?:{_VOLUME}.{{0,20}}?)?第 ?{_NUMBER} ?(?P<unit>[回章节節折场場])(?!合)" + _TITLE_SUFFIX
    ),
    part=re.compile(rf"(?:第|卷之?){_NUMBER}(?P<unit>[卷部集篇幕]|\b){_TITLE_SUFFIX}"),
    bare=re.compile(rf"[(（]?{_NUMBER}(?![^ :：、.．)）]){_TITLE_SUFFIX}"),
    unnumbered=re.compile(
        r"(?:正文 )?(?:楔子|引子|序章|序幕|序曲"
        r"|(?P<late>尾[声聲]|[终終]章|大?[结結]局|番外篇?\w{0,3}))"
        r"(?:[ :：](?P<title>.*))?"
    ),
    contents=re.compile(r"目 ?[录錄次][:：]?"),
    paratext=re.compile(rf"[【〔]?{build_alternation('zh', 'paratext_headings')}[】〕]?[:：]?"),
    ending=re.compile(r"[(（【]?(?:全[书書文剧劇本][完终終]|完)[)）】]?"),
    byline=re.compile(
        rf"(?:《?(?P<title>[^《》/]{{1,30}}?)(?:》 ?| / | ))?"
        rf"(?=作者|.*[著撰]$)(?:作者[:： ]+)?(?P<author>{_NAME}?)(?: ?[著撰])?"
    ),
    labelled_title=re.compile(r"^\W{0,8}(?:[书書]名[:：]|Title:) *(\S.*)", re.MULTILINE),
    labelled_author=re.compile(r"^\W{0,8}(?:作者[:：]|Author:) *(\S.*)", re.MULTILINE),
    imprint=re.compile(r"版[权權]|出版社|ISBN|[书書]名[:：]|作者[:：]|Produced by|Gutenberg"),
    insertion=re.compile(
        rf"^(?=.{{0,200}}$)[^“「\n]*?{build_alternation('zh', 'download_site_phrases')}.*"
        r"|^[^\S\n]*[〔\[［]\d{1,3}[〕\]］].*"
        r"|[(（](?:本章完|未完待[续續].{0,60}?)[)）]",
        re.MULTILINE | re.IGNORECASE,
    ),
    parse_number=_parse_numeral,
    is_title=_is_title,
    is_person=lambda line: bool(re.fullmatch(r"\w{2,4}|\w+·\w+", line)),
    normalise_title=lambda title: title.removeprefix("正文 ").strip("《》"),
    opening_title="卷首",
    part_title="第{}部分",
)
