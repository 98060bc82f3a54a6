"""Chinese pronouns and person nouns, and their grammatical roles, without a parser."""

import re
from collections.abc import Iterator
from functools import lru_cache

from novel2graph.document import NARRATION, Document
from novel2graph.languages.chinese.names.cues import has_feminine_pronoun
from novel2graph.languages.chinese.names.parts import SURNAMES, find_surname
from novel2graph.languages.chinese.segments import NAME_TAGS, get_dictionary_tag, segment_document
from novel2graph.languages.chinese.vocabulary import build_alternation, load_words
from novel2graph.languages.speech import Phrase, ReferenceForm, SyntacticRole
from novel2graph.languages.wording import GENDERS
from novel2graph.model import Gender

MAX_CLAUSE_LENGTH = 12  # Characters before a name.
MAX_MARKER_LENGTH = 3  # Of the word before a name that shows its role, with any 那.


def _build_class_pattern(*names: str) -> str:
    return build_alternation(load_words("clause_words", *names))


NOUNS = {noun: gender for gender in GENDERS for noun in load_words("person_nouns", gender)}
PLURAL_NOUNS = load_words("person_nouns", "several")
_POSSESSABLE_NOUNS = {noun for noun in NOUNS if noun != "人"}
_PRONOUNS = {
    word: name for name in ("i", "you", "he", "she") for word in load_words("clause_words", name)
}
_PERSON = re.compile(build_alternation([*_PRONOUNS, *NOUNS, *PLURAL_NOUNS]))
_PLURAL = re.compile("[们俩]|[等辈](?![着了一])|[二两三]人")
_SPEECH_TAG_SOURCE = r"(?:[一-鿿]?[笑叹问喝叫答怒惊骂]|[因便又忙乃])?(?:曰|道|说道?|问)[：，]?[“\"]"
_SPEECH_TAG = re.compile(_SPEECH_TAG_SOURCE)
_OTHER_SPEAKER = re.compile(
    rf"(?<=\W)(?:[那这][个位]?|(有?一[个位名]|有个))?(\w{{2,4}}?)(?={_SPEECH_TAG_SOURCE})"
)
_AGENT = re.compile(r"[。！？”](?:[那这][个位]?|(有?一[个位名]))?(\w{1,2}[长员师贩夫者官兵工客])")
_UNNAMED_REPLY = re.compile('[答对回](?<=[”"].)(?=[曰道说]：)')
_DETERMINER = re.compile(
    rf"(?:(?P<owned>{_build_class_pattern('i', 'you', 'he', 'she')}的?|[的之])"
    rf"|(?P<indefinite>{_build_class_pattern('indefinite')})|(?P<definite>{_build_class_pattern('definite')}))[老小]?$"
)
_CLAUSE = re.compile(r"[\w、]*")  # Matched backwards.
_OPENING = re.compile(f"{_build_class_pattern('opener')}*")
_ROLES_BY_PREFIX: tuple[tuple[re.Pattern[str], SyntacticRole], ...] = (
    (re.compile(f"{_build_class_pattern('goal')}[那这]?$"), "goal"),
    (re.compile(f"{_build_class_pattern('lesser')}[那这]?$"), "inner"),
    (re.compile(f"{_build_class_pattern('preposition')}[那这]?$"), "oblique"),
)
_COVERB = re.compile("[向对朝冲把将给和与跟了着]")
_POSSESSION = re.compile(rf"[的之]|{build_alternation(_POSSESSABLE_NOUNS)}")
_APPOSITION = re.compile(
    rf"\w{{2,3}}(?:之[妻母父子女兄弟妹]|[的之]{build_alternation(_POSSESSABLE_NOUNS)})"
)
_ENDEARMENT = re.compile(f"{_build_class_pattern('endearment')}?")
_IMPERATIVE = re.compile(_build_class_pattern("urging"))


@lru_cache(maxsize=1)  # The cast and then the discourse both read them.
def find_phrases(document: Document) -> list[Phrase]:
    by_last_token = {
        phrase.tokens[-1]: phrase
        for phrase in (*_find_unlisted_speakers(document), *_find_lexicon_phrases(document))
    }
    return [by_last_token[last] for last in sorted(by_last_token)]


def _find_lexicon_phrases(document: Document) -> Iterator[Phrase]:
    text, words = segment_document(document)
    genders: dict[str, Gender] = {
        "he": "male" if has_feminine_pronoun(document) else "unknown",
        "she": "female",
    }
    for match in _PERSON.finditer(text):
        word, (start, stop) = match[0], match.span()
        tokens, is_narration = range(start, stop), document.quote_indices[start] == NARRATION
        is_whole = start in words and (stop in words or len(word) > 1)
        if word in PLURAL_NOUNS or _PLURAL.match(text, stop):
            if is_narration and start in words:
                yield Phrase(tokens, "indefinite", "unknown", word, start)
        elif kind := _PRONOUNS.get(word):
            form: ReferenceForm = "i" if kind == "i" else "you" if kind == "you" else "third"
            is_pronoun = is_whole or _is_compound_pronoun(words.get(start))
            if is_pronoun and not (is_narration and len(word) > 1):
                yield Phrase(tokens, form, genders.get(kind, "unknown"), word, start)
        elif is_whole or _SPEECH_TAG.match(text, stop):
            phrase = _build_noun_phrase(text, tokens, is_narration)
            if word != "人" or (is_narration and phrase.start < start and phrase.form != "owned"):
                yield phrase


def _is_compound_pronoun(word: tuple[str, str] | None) -> bool:
    """Return whether `word` begins with a pronoun: 他家 and 你好, but not 他日 or 他乡."""
    return word is not None and len(word[0]) > 1 and word[0][1] not in "人日乡处方国"


def _build_noun_phrase(text: str, tokens: range, is_narration: bool) -> Phrase:
    """Return the phrase of the noun at `tokens`. A bare noun in narration is definite: 医生说."""
    word = text[tokens.start : tokens.stop]
    match = _DETERMINER.search(text, max(0, tokens.start - 4), tokens.start)
    if match is None:
        start = tokens.start - (text[tokens.start - 1] in "老小")
        return Phrase(tokens, "definite" if is_narration else "bare", NOUNS[word], word, start)
    form: ReferenceForm = (
        "owned" if match["owned"] else "definite" if match["definite"] else "indefinite"
    )
    return Phrase(tokens, form, NOUNS[word], word, match.start())


def _find_unlisted_speakers(document: Document) -> Iterator[Phrase]:
    """Yield the speakers in `document` that are common nouns or implicit.

    These are nouns that speak (船夫道) or name a trade (村长), and the subject of 答曰.
    """
    text = segment_document(document).text
    speakers = (
        _OTHER_SPEAKER.search(text, max(0, quote.start - MAX_CLAUSE_LENGTH), quote.start + 1)
        for quote in document.quotes
    )
    for match in (*_AGENT.finditer(text), *filter(None, speakers)):
        is_manner = match[2].endswith("声")  # 低声道
        if not is_manner and get_dictionary_tag(match[2]) in ("n", *NAME_TAGS):
            form: ReferenceForm = "indefinite" if match[1] else "definite"
            yield Phrase(
                range(*match.span(2)),
                form,
                "unknown",
                match[2],
                match.start() + (match.re is _AGENT),
            )
    for match in _UNNAMED_REPLY.finditer(text):
        yield Phrase(range(*match.span()), "bare", "unknown", match[0], match.start())


def find_phrase_start(document: Document, name: range) -> int:
    """Return the start of `name`, including a noun in apposition: 丫鬟小翠, 将军王平."""
    text = segment_document(document).text
    sizes = (
        size
        for size in (3, 2)
        if text[max(0, name.start - size) : name.start] in _POSSESSABLE_NOUNS
    )
    return name.start - next(sizes, 0)


def get_clause_prefix(document: Document, index: int) -> str:
    """Return the text from the last punctuation mark up to token `index`."""
    start = max(
        index - MAX_CLAUSE_LENGTH, document.paragraphs[document.paragraph_indices[index]].start
    )
    match = _CLAUSE.match(segment_document(document).text[start:index][::-1])
    return match[0][::-1] if match else ""


def get_syntactic_role(document: Document, tokens: range, form: ReferenceForm) -> SyntacticRole:
    text = segment_document(document).text
    before = get_clause_prefix(document, tokens.start)
    if _POSSESSION.match(text, tokens.stop):
        return "owner"
    is_spoken = document.quote_indices[tokens.start] != NARRATION
    can_be_vocative = (
        is_spoken and form in ("name", "bare", "owned") and _ENDEARMENT.fullmatch(before)
    )
    if can_be_vocative and (vocative := _classify_vocative(document, tokens)):
        return vocative
    role = _classify_prefix(before, text[tokens.stop : tokens.stop + 1].isalpha())
    is_speaker = role == "inner" and before[-1] != "说" and _SPEECH_TAG.match(text, tokens.stop)
    return "subject" if is_speaker else role


@lru_cache(maxsize=100_000)
def _classify_prefix(before: str, has_continuation: bool) -> SyntacticRole:
    """Return the role of a phrase whose clause begins with `before`."""
    if _OPENING.fullmatch(before):
        return "subject"
    for pattern, role in _ROLES_BY_PREFIX:
        if pattern.search(before[-MAX_MARKER_LENGTH:]):
            return role
    has_no_verb = _is_adverbial_prefix(before) or _is_apposition_prefix(before)
    return "subject" if has_continuation and has_no_verb else "object"


def _is_apposition_prefix(before: str) -> bool:
    """Return whether `before` is only a name and a relative's term: 王平之妻, 王平的母亲."""
    return bool(_APPOSITION.fullmatch(before)) and SURNAMES.get(find_surname(before)) == "sure"


def _is_adverbial_prefix(before: str) -> bool:
    """Return whether `before` has no main verb: 第二天早上, 半晌, 坐在一旁的."""
    if before.endswith("的"):
        return not _COVERB.search(before)
    is_time = len(before) > 1 and get_dictionary_tag(before[-2:]) in ("t", "c")
    return is_time and len(before) <= 5 and not _COVERB.search(before)


def _classify_vocative(document: Document, tokens: range) -> SyntacticRole | None:
    """Return the vocative role of `tokens`, or None: “妈，我回来了。” “将军休忧。” “小翠！”"""
    text = segment_document(document).text
    before, after = text[tokens.start - 1], text[tokens.stop : tokens.stop + 1]
    if text[tokens.start] in "你他她" or after in ("、", "："):
        return None
    if after.isalpha():
        is_initial = tokens.start <= document.quotes[document.quote_indices[tokens.start]].start + 1
        return "called" if is_initial and _IMPERATIVE.match(text, tokens.stop) else None
    return "called" if "，" in (before, after) or before.isalpha() else "exclaimed"
