"""English headings, title pages and boilerplate."""

import re

from novel2graph.languages import load_word_list, load_word_table
from novel2graph.languages.headings import HeadingRules, build_alternation, parse_numeral

_NUMBER_WORDS = {
    word: int(row[0]) for row in load_word_table("en", "heading_numbers") for word in row[1:]
}
_MINOR_WORDS = load_word_list("en", "title_minor_words")
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
_SPEECH_END = re.compile(r"[,:;]$|[-—,.!?]['\"’”]$")

_SPELLED = "(?:" + "|".join(sorted(_NUMBER_WORDS, key=lambda word: (-len(word), word))) + r")\b"
_NUMBER = (
    rf"(?P<number>\d{{1,4}}(?!\d)|[ivxlc]{{1,9}}\b|{_SPELLED}(?:[- ](?:and )?{_SPELLED}){{0,3}})"
)
_TITLE_SUFFIX = r"(?P<mark> ?[-.:,)\]—–―|]+|(?= )|$)[-.:—–― ]*(?P<title>.*)"
_PART = r"(?:book|part|volume|vol\.|phase|act|epoch|period)"
_CHAPTER = r"(?:chapter|chap\.?|ch\.|letter|stave|canto|scene|episode|adventure)"
_NAME = r"[^\W\d_][\w.,'’&/ -]{2,60}"
_NOTE = (
    r"(?:(?i:a/n|t/n)\b|(?:AN|TN|(?i:(?:author['’]?s?|tl) note)):)"
    r"(?:[^\[\]()\n]{0,1000}+(?:\n(?!\n)|\([^()\n]{0,300}+\))?){1,20}+[\])]"
)


def _parse_numeral(numeral: str) -> int | None:
    """Return the value of `numeral`, such as 21 for "Twenty-First", or None."""
    total = 0
    for word in re.split(r"[- ](?:and )?", numeral.lower()):
        if word not in _NUMBER_WORDS:
            return parse_numeral(numeral)
        total = max(total, 1) * 100 if _NUMBER_WORDS[word] == 100 else total + _NUMBER_WORDS[word]
    return total


def _is_title(line: str) -> bool:
    """Return whether `line` is like "THE MILL." or "In the garden", not "Ann ran." or "Tom,"."""
    if len(line) > (250 if line.isupper() else 120) or _SPEECH_END.search(line[-2:]):
        return False
    words = _WORD.findall(line)
    if not words:
        return False
    if line.isupper():
        return True
    major_words = [word for word in words if word.lower() not in _MINOR_WORDS]
    capitalised_count = sum(not word.islower() for word in major_words)
    if words[0].islower():
        return False
    if line[-1].isalnum():
        return len(words) <= 6 or capitalised_count > len(major_words) / 2
    return capitalised_count == len(major_words) > 0 and line[-1] in ".?!)'\"’”"


def _is_person(line: str) -> bool:
    """Return whether `line` is like "Ann Lee" or "A. B. Lee", not "Second Edition"."""
    words = line.lower().split()
    initials = re.match(r"[A-Z]\.", line)
    has_given_name = bool(words) and (initials or words[0] in load_word_list("en", "given_names"))
    return (
        bool(has_given_name)
        and 2 <= len(words) <= 4
        and not _MINOR_WORDS & {*words} - {"de", "van", "von"}
    )


def _normalise_title(title: str) -> str:
    """Return `title` in title case if it is mostly upper case or all lower case.

    "ANNE'S HOUSE Of DREAMS" becomes "Anne's House of Dreams", and "McTeague" is unchanged.
    """
    is_upper_case = sum(map(str.isupper, title)) > 0.6 * sum(map(str.isalpha, title))
    needs_recasing = is_upper_case or title.islower()

    def recase_word(match: re.Match[str]) -> str:
        word, before = match[0], title[: match.start()].rstrip()
        is_medial = before[-1:].isalpha() and match.end() < len(title) and title[match.end()] != "."
        if word.lower() in _MINOR_WORDS and is_medial and not re.search(r"\b[IVXL]+$", before):
            return word.lower()
        if not needs_recasing or (
            word.isupper() and re.fullmatch("[IVXLC]+", word) and parse_numeral(word)
        ):
            return word
        return re.sub(r"^(Mc|[OD]['’])(\w)", lambda m: m[1] + m[2].upper(), word.capitalize())

    return _WORD.sub(recase_word, title)


def _compile_caseless(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


RULES = HeadingRules(
    chapter=_compile_caseless(
        rf"(?:{_PART} \w+[-.,:— ]+)?(?P<unit>{_CHAPTER}) ?(?:the )?{_NUMBER}{_TITLE_SUFFIX}"
    ),
    part=_compile_caseless(rf"(?P<unit>{_PART}) (?:the )?{_NUMBER}{_TITLE_SUFFIX}"),
    bare=_compile_caseless(_NUMBER + _TITLE_SUFFIX),
    unnumbered=_compile_caseless(
        r"(?:the )?(?:(?:first|second) )?(?:prologue|prelude"
        r"|(?P<late>interlude|epilogue|conclusion|finale"
        r"|coda|last chapter|chapter (?:the )?last))(?: \w{1,5})?(?: ?[-.:—–]+ ?(?P<title>.*))?"
    ),
    contents=_compile_caseless(build_alternation("en", "list_headings") + r"[.:]?"),
    paratext=_compile_caseless(build_alternation("en", "paratext_headings") + r"[.:]?"),
    ending=_compile_caseless(
        r"(?:the end|\(the end\b.{0,40}\)|finis"
        r"|(?:the )?end of (?:the )?(?:\w+ )?(?:vol\.|volume|book|part)(?: \w+)?)\.?"
    ),
    byline=_compile_caseless(
        rf"(?:(?P<title>.+?)[,.]? )??(?:(?:a novel|written) )?by:? (?P<author>{_NAME})"
    ),
    labelled_title=re.compile(
        r"^ *Title: *(\S.*(?:(?:(?<=,)|(?<= of)|(?<= the)|(?<= and))\n {4,}\S.*)?)", re.MULTILINE
    ),
    labelled_author=re.compile(r"^ *Authors?: *(\S.*)", re.MULTILINE),
    imprint=_compile_caseless(build_alternation("en", "imprint_phrases")),
    insertion=re.compile(
        r"\[(?i:illustration|footnote|sidenote|picture|image|frontispiece|transcriber|editor['’]s"
        r"|(?:editorial )?note:|page \d|pg ?\d)(?:[^\[\]]{0,3000}+(?:\[[^\[\]]{0,300}+\])?){1,6}+\]"
        r"|\n\n *(?:\[\d{1,3}\] |\d{1,3} \(return\)|FOOTNOTES: |_\* )"
        r" *\S.{0,1000}(?:\n.{1,200}){0,30}+(?=\n|\Z)"
        r"|\n\n *(?:Next|Previous) [Cc]hapter"
        r"(?::.{0,200}|[ >»›→]{0,4}|.{0,30}Next [Cc]hapter)(?=\n|\Z)"
        # Each alternative starts with a literal, which lets the engine skip ahead.
        rf"|\[(?P<bracketed_note>{_NOTE})|\((?P<parenthesised_note>{_NOTE})"
    ),
    parse_number=_parse_numeral,
    is_title=_is_title,
    is_person=_is_person,
    normalise_title=_normalise_title,
    opening_title="Opening",
    part_title="Part {}",
)
