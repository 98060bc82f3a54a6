"""Chinese rules for speech tags, letters and title nouns."""

import re
from collections.abc import Iterator
from functools import lru_cache

from novel2graph.document import Document
from novel2graph.languages.chinese.clauses import (
    find_phrase_start,
    find_phrases,
    get_syntactic_role,
)
from novel2graph.languages.chinese.names.parts import parse_name
from novel2graph.languages.chinese.prose import simplify_text
from novel2graph.languages.chinese.segments import segment_document
from novel2graph.languages.chinese.vocabulary import build_alternation, load_words
from novel2graph.languages.speech import SpeechRules

MAX_TAG_LENGTH = 120  # A dropped subject is the last one named, which may be sentences back.
MAX_VERB_DISTANCE = 24
TAG_TYPE_PATTERNS = {
    tag_type: re.compile(build_alternation(load_words("speech_verbs", tag_type)))
    for tag_type in ("reply", "resume", "ask", "aside")
}
_VERB = build_alternation(load_words("speech_verbs", "say", "reply", "ask", "aside"))
_SPEECH_VERB = re.compile(rf"(?<![知难味街]){_VERB}(?:着|了|起来|了?一[句声])?(?!\w)")
_LAST_CLAUSE = re.compile(r"\w*\W*$")
_ANSWER, _CONTINUATION = (
    re.compile(rf"\W*{build_alternation(load_words('clause_words', name))}")
    for name in ("answer", "adds")
)
_INTRODUCTION = re.compile("(?:我叫|我是|我就是|叫我|我的名字[叫是]|吾乃|我乃|在下)$")
_TRADE = re.compile(r"\w*(?:[船车马渔农樵更伙]夫|匠|厨子|裁缝|司机)")
_CAPTION = re.compile(r"(\w{2,4}?)的?(?:日记|手记|自述|来信)\W*$")
_GREETING = re.compile(r"(?:亲爱的|敬爱的|尊敬的)\w{1,6}[：，]|\w{2,6}(?:如晤|台鉴|钧鉴|膝下)")
_LETTER_CLOSING = re.compile(r"(?:敬上|敬礼|顿首|谨启|手书|再拜|拜上)\W*$")
_TITLE_RANK_BY_KINSHIP_TERM = {
    "母亲": "married",
    "妈妈": "married",
    "妈": "married",
    "娘": "married",
    "父亲": "male",
    "爹": "male",
}


def find_trailing_tag(document: Document, narration: range) -> range:
    """Return the tag that opens `narration`, or an empty range: “走吧。”小翠低声说。

    There is none after a leading tag, and the 小翠道： of the next quotation is not one.
    """
    text = segment_document(document).text
    quote = document.quotes[document.quote_indices[narration.start - 1]]
    is_paragraph_start = (
        quote.start == document.paragraphs[document.paragraph_indices[quote.start]].start
    )
    if text[quote.start - 1] == "：" and not is_paragraph_start:
        return range(0)
    stop = min(narration.stop, document.get_sentence(narration.start).stop)
    verb = _SPEECH_VERB.search(text, narration.start, stop)
    if not verb or verb.start() - narration.start > MAX_VERB_DISTANCE:
        return range(0)
    is_next_leading_tag = text[verb.end() : verb.end() + 1] == "："
    is_one_speech = text[quote.stop - 2] == "，"
    return (
        range(0)
        if is_next_leading_tag and not is_one_speech
        else range(narration.start, verb.end())
    )


def find_leading_tag(document: Document, narration: range) -> range:
    """Return the tag that ends `narration`, or an empty range: 小翠听了，忙笑道：“走吧。”"""
    text, last = segment_document(document).text, narration[-1]
    paragraph = document.paragraphs[document.paragraph_indices[last]]
    start = max(narration.start, paragraph.start, last - MAX_TAG_LENGTH)
    if text[last] == "：":
        return range(start, last)
    stop = last + text[last].isalpha()
    verbs = _SPEECH_VERB.finditer(text, max(start, stop - 6), stop)
    is_tag = (text[last] == "，" or text[last] in "道曰说问") and any(
        v.end() == stop for v in verbs
    )
    return range(start, stop) if is_tag else range(0)


def find_tag_types(document: Document, tag: range) -> list[str]:
    """Return the types of `tag`, matched in the clause of its verb: 又问道."""
    text = segment_document(document).text
    clause = _LAST_CLAUSE.search(text, max(tag.start, tag.stop - 8), tag.stop)
    return _classify_clause(clause[0] if clause else "")


@lru_cache(maxsize=10_000)
def _classify_clause(clause: str) -> list[str]:
    return [tag_type for tag_type, pattern in TAG_TYPE_PATTERNS.items() if pattern.search(clause)]


def find_speech_acts(document: Document, turn: range) -> Iterator[str]:
    text = segment_document(document).text
    ending = text[max(turn.start, turn.stop - 2) : turn.stop]
    if "？" in ending:
        yield "question"
    if "—" in ending or "…" in ending:
        yield "interruption"
    if _ANSWER.match(text, turn.start, turn.stop):
        yield "answer"
    if _CONTINUATION.match(text, turn.start, turn.stop):
        yield "continuation"


def has_title(noun: str, name: str) -> bool:
    return simplify_text(name).replace(" ", "").endswith(noun)


def is_compatible_relative(noun: str, possessor: str, name: str) -> bool:
    """Return whether `name` can be the `noun` of `possessor`: 王小翠's 母亲 may be 王太太."""
    parts = parse_name(name)
    is_family = bool(parts.surname) and parts.surname == parse_name(possessor).surname
    return is_family and parts.rank == _TITLE_RANK_BY_KINSHIP_TERM.get(noun)


def is_self_introduction(document: Document, name: range) -> bool:
    text = segment_document(document).text
    is_possessor = text[name.stop : name.stop + 1] in ("的", "之")
    return not is_possessor and bool(_INTRODUCTION.search(text, max(0, name.start - 5), name.start))


def parse_caption_author(caption: str) -> str | None:
    match = _CAPTION.search(simplify_text(caption))
    return match and caption[slice(*match.span(1))]


def is_letter_opening(document: Document, paragraph: range) -> bool:
    return bool(_GREETING.match(segment_document(document).text, paragraph.start, paragraph.stop))


def is_letter_closing(document: Document, paragraph: range) -> bool:
    start = max(paragraph.start, paragraph.stop - 8)
    return bool(_LETTER_CLOSING.search(segment_document(document).text, start, paragraph.stop))


def is_role_phrase(noun: str) -> bool:
    """Return whether `noun` can stand for a name: 祖父 and 船夫 can, but 夫人 and 少年 cannot."""
    return noun in load_words("clause_words", "elder") or bool(_TRADE.fullmatch(noun))


RULES = SpeechRules(
    find_phrases=find_phrases,
    find_phrase_start=find_phrase_start,
    get_syntactic_role=get_syntactic_role,
    find_trailing_tag=find_trailing_tag,
    find_leading_tag=find_leading_tag,
    find_tag_types=find_tag_types,
    nested_quote_marks=frozenset("‘’"),
    find_speech_acts=find_speech_acts,
    pause_words=frozenset("默顿"),
    has_title=has_title,
    is_compatible_relative=is_compatible_relative,
    is_self_introduction=is_self_introduction,
    parse_caption_author=parse_caption_author,
    is_letter_opening=is_letter_opening,
    is_letter_closing=is_letter_closing,
    stage_directions=frozenset("幕〔"),
    default_narrator_name="我",
    article_length=0,
    is_role_phrase=is_role_phrase,
    # Whoever has a name is tagged by it, so 众人道 and 丫鬟道 are others.
    non_character_odds={"indefinite": 10_000, "definite": 1000},
)
