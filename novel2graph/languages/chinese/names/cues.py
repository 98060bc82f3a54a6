"""Context features of a Chinese name: its gender, vocative position and links."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from novel2graph.document import NARRATION, Document
from novel2graph.languages import load_word_list
from novel2graph.languages.chinese.names.parts import SURNAMES, TITLES
from novel2graph.languages.chinese.prose import simplify_text
from novel2graph.languages.chinese.segments import NAME_TAGS, get_dictionary_tag, segment_document
from novel2graph.languages.chinese.vocabulary import build_alternation, load_words
from novel2graph.languages.names import ContextCue, LexicalCue, Link
from novel2graph.model import Gender

_SPEECH_VERB = re.compile(r"\w{0,4}[道曰说问][着道]?[：，。“]")
_LISTING = frozenset("、 和 与 同 并 及 跟 或".split())
_NAMED = "(?:，?名[唤叫]做?|[唤叫]做)?$"
_WOMAN = re.compile(f"(?:丫[头鬟环]|[妻妾婢]|[之其侍长次幼一]女|[之其胞]妹|女儿|母亲){_NAMED}")
_MAN = re.compile(
    f"(?:[之其儿长次幼]子|[之其胞从族][兄弟父侄]|[大部上副]将|哥哥|父亲|太守|将军|小厮){_NAMED}"
)
_MALE_PREDICATE = re.compile(
    "，?(?:字|[引领率起]\\w{0,3}[兵军]|[挺提]\\w?[枪刀]|[拍纵出]马|[二三大]爷|兄弟)"
)
_TERM_GENDERS: dict[str, Gender] = {
    **{title: gender for title, (_, gender) in TITLES.items() if len(title) > 1},
    **dict.fromkeys("妾 妾身 贱妾 臣妾 奴家 老身 愚姐 小女子".split(), "female"),
    **dict.fromkeys("老夫 老朽 老汉 小生 小弟 愚兄 晚生 下官 末将 贫僧 洒家".split(), "male"),
}
_ADDRESS = re.compile(
    f"“好?({build_alternation(load_words('portrayal', 'hearer'))})(?![们妹姐呢的在])"
)
_HUMBLE_SPEECH = re.compile(
    rf"\w{{0,4}}[道曰]：“({build_alternation(_TERM_GENDERS.keys() - TITLES.keys())})"
)
# See `NameRules.cue_words`. A token is one character.
CUE_WORDS = {
    "possessive": tuple("他她其之"),
    "own": tuple("我吾俺"),
    "wife": tuple("妻"),
    "parent": tuple("父母爹娘爸妈"),
    "child": tuple("儿女子"),
    "sibling": tuple("兄弟哥姐妹"),
}


def build_surface_form(document: Document, span: range) -> str:
    """Return the source text of `span`, which needs no cleaning if its tokens are adjacent."""
    text = document.book.text[document.starts[span.start] : document.ends[span.stop - 1]]
    return text if len(text) == len(span) else document.get_text(span)


def find_context_cues(document: Document, span: range) -> Iterator[ContextCue]:
    text = segment_document(document).text
    before, after = text[span.start - 1 : span.start], text[span.stop : span.stop + 3]
    if _SPEECH_VERB.match(text, span.stop):
        yield "speaks"
    if not before.isalpha() and get_dictionary_tag(after[:1])[:1] in ("v", "d", "p"):
        yield "before_verb"
    if after[:1] in ("兵", "军", "家", "府", "庙", "诗", "里", "中", "上"):
        yield "before_noun"
    if before in ("如", "似", "像", "比", "昔", "学"):
        yield "after_simile"
    if before in ("那", "这"):
        yield "after_definite_article"
    if before in ("的", "之"):
        yield "after_possessive"
    if before in ("《", "‘", "“") and after[:1] in ("》", "’", "”"):
        yield "is_emphasised"
    if after[:1] in ("的", "之"):
        yield "possessive"
    if before in ("在", "到", "往", "至"):
        yield "after_locative"
    if before in ("与", "和", "同", "跟"):
        yield "after_with"
    if before in ("个", "些", "众", "位"):
        yield "after_quantifier"


def find_lexical_cues(name: str) -> set[LexicalCue]:
    name = simplify_text(name)
    tag = get_dictionary_tag(name)
    flags: dict[LexicalCue, bool] = {
        "is_stop_name": len(name) > 1 and tag not in ("", *NAME_TAGS),  # A common word.
        "is_kin_word": name in load_words("person_nouns"),
        "is_plural": name.endswith(tuple("们等兵军家")) or name.startswith(tuple("众诸两")),
        "is_place_word": SURNAMES.get(name[0]) != "sure"  # 峰 and 江 end men's names too.
        and (tag == "ns" or name[-1] in load_word_list("zh", "place_endings")),
    }
    return {cue for cue, is_set in flags.items() if is_set}


def index_turns(document: Document) -> Sequence[int]:
    """Return the turn index of each token in `document`. A paragraph or a quotation ends a turn."""
    ends = bytearray(len(document.words) + 1)
    for part in (*document.quotes, *document.paragraphs):
        ends[part.stop] = 1
    return list(accumulate(ends))


def is_vocative(document: Document, span: range) -> bool:
    """Return whether `span` opens a quotation or is set off by punctuation: “子敬休忧。”"""
    text = segment_document(document).text
    before, after = text[span.start - 1 : span.start], text[span.stop : span.stop + 1]
    return before in ("“", '"') or not (before.isalpha() or after.isalpha())


@lru_cache(maxsize=1)
def has_feminine_pronoun(document: Document) -> bool:
    """Return whether `document` uses 她. Before the 1920s 他 was written for women too."""
    text = segment_document(document).text
    return text.count("她") > text.count("他") / 50


def infer_gender(document: Document, span: range) -> Gender:
    text = segment_document(document).text
    before = text[max(0, span.start - 6) : span.start]
    if _WOMAN.search(before):
        return "female"
    if _MAN.search(before) or _MALE_PREDICATE.match(text, span.stop):
        return "male"
    if term := _HUMBLE_SPEECH.match(text, span.stop) or _match_address(document, span):
        return _TERM_GENDERS.get(term[1], "unknown")
    is_subject = (
        has_feminine_pronoun(document)
        and document.quote_indices[span.start] == NARRATION
        and not before[-1:].isalpha()
    )
    if is_subject and (
        pronoun := re.search("[，。]([他她])(?!们)|[“：]", text[span.stop : span.stop + 40])
    ):
        return "female" if pronoun[1] == "她" else "male" if pronoun[1] else "unknown"
    return "unknown"


def _match_address(document: Document, span: range) -> re.Match[str] | None:
    """Return the form of address that opens the quotation which `span` answers: “姑娘请。”小翠道"""
    text = segment_document(document).text
    quote_index = document.quote_indices[span.start - 1]
    if text[span.start - 1] != "”" or quote_index == NARRATION:
        return None
    return _ADDRESS.match(text, document.quotes[quote_index].start)


def find_link(document: Document, first: range, second: range) -> Link | None:
    between = segment_document(document).text[first.stop : second.start]
    return "listed" if not between or between in _LISTING else None
