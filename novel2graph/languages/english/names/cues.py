"""Context features of an English name: vocative position, gender and links to other names."""

import re
from itertools import accumulate, pairwise

from novel2graph.document import NARRATION, Document
from novel2graph.languages import load_word_list
from novel2graph.languages.english.names.parts import parse_name
from novel2graph.languages.names import Link
from novel2graph.model import Gender

_PRONOUNS: dict[str, Gender] = {
    **dict.fromkeys(("she", "her", "herself"), "female"),
    **dict.fromkeys(("he", "his", "himself"), "male"),
}
_AFTER_OBJECT = frozenset(
    "to with in a an the and that as at for from on by so up how what if again into".split()
)
_ENDEARMENTS = frozenset("my dear dearest darling good little old friend oh o".split())
MAX_LINK_LENGTH = 12  # tokens
_LISTING = re.compile(r"(, and|and|or|nor)( the)?")
# Ivy, better known as the Wren; Ivy, whose real name was Ivanka; Mrs. Crane, née Pell;
# Ivy herself was the Wren
_NAMING = re.compile(
    r"""(?x) (?: [,(—] \s )? (?! (?:he|she|they|we|now) \s call)
      (?: (?:or|who|whom|whose|as|he|she|they|we|was|is|now|better|also|once|real|true|maiden
        |commonly|usually|always|otherwise|familiarly|generally|afterwards) \s )+
      (?: called | call | named | styled | name \s (?:was|is)
        | known \s (?:as|by \s the \s \w+ \s of) )
      (?: \s (?:him|her) )? (?: \s ["“‘'] )? (?: \s the )?
    | [,(—] \s (?: called | christened | dubbed | nicknamed | alias | aka | n[eé]e | formerly
        | otherwise | known \s (?:as|by \s the \s \w+ \s of) ) (?: \s ["“‘'] )? (?: \s the )?
    | (?:him|her)self \s (?:is|was) \s the
    """
)
_NEW_TITLE = re.compile(r"[,(—] (who (is|was) )?(now|afterwards|later|by marriage)")
# Owen, the Miller, came in. Owen is the Miller.
_APPOSED = re.compile(r"(,|—|is|was) the")
_LIST_CONTINUATION = re.compile(r"'s|(, )?(and|or) |, the ")
_MARRIAGE_BETWEEN = re.compile(
    r"\b(marr(y|ying|ies|ied|iage)|wed|wedded|(engaged|betrothed|engagement) to|(wife|bride) of)\b"
    r"(?! *[,;:—])[^,;:—]{0,16}$"
)
_MARRIAGE_BEFORE = re.compile(r"\b(marriage|wedding|engagement|match|union) (of|between)$")
_MARRIAGE_AFTER = re.compile(r"(\w+ ){0,3}(married|marry|wed|engaged)\b")


def index_turns(document: Document) -> list[int]:
    """Return the turn index of each token in `document`.

    A turn starts with a paragraph, and between two quotations.
    """
    is_start = [0] * len(document.words)
    for paragraph in document.paragraphs[1:]:
        is_start[paragraph.start] = 1
    for quote, following in pairwise(document.quotes):
        is_start[following.start] |= quote.stop == following.start
    return list(accumulate(is_start))


def is_vocative(document: Document, span: range) -> bool:
    """Return whether punctuation sets off `span`: "Come here, my dear Ivy," he said."""
    start = span.start
    while start > 0 and document.lower[start - 1] in _ENDEARMENTS:
        start -= 1
    neighbours = (*document.words[start - 1 : start], *document.words[span.stop : span.stop + 1])
    return not any(word[0].isalnum() or word == "'s" for word in neighbours)


def infer_gender(document: Document, span: range) -> Gender:
    """Return the gender of the first pronoun after `span`, as in "Ivy raised her head".

    It is unknown if another name or a quotation boundary comes first.
    """
    sentence = document.sentence_indices[span.start]
    if is_vocative(document, span) and document.quote_indices[span.start] != NARRATION:
        return "unknown"
    for index in range(
        max(document.sentences[sentence].start + 1, span.start - 15) - 1, span.start
    ):
        is_same_quote = document.quote_indices[index] == document.quote_indices[span.start]
        is_name = document.words[index].istitle() and document.lower[index] not in load_word_list(
            "en", "openers"
        )
        if is_same_quote and (document.lower[index] in _PRONOUNS or is_name):
            return "unknown"  # The pronoun may refer to that earlier mention.
    stop = document.sentences[min(sentence + 1, len(document.sentences) - 1)].stop
    quote_index, paragraph = (
        document.quote_indices[span.start],
        document.paragraph_indices[span.start],
    )
    for index in range(span.stop, min(stop - 1, span.stop + 20)):
        word = document.lower[index]
        if (
            document.quote_indices[index] != quote_index
            or document.paragraph_indices[index] != paragraph
            or word == "him"
        ):
            break
        if word in _PRONOUNS:
            following = document.lower[index + 1]
            is_object = word == "her" and (following in _AFTER_OBJECT or not following.isalpha())
            return "unknown" if is_object else _PRONOUNS[word]
        if document.words[index].istitle() and word != "i":
            break
    return "unknown"


def find_link(document: Document, first: range, second: range) -> Link | None:
    """Return the link between the consecutive names `first` and `second` of a sentence, if any."""
    if second.start - first.stop > MAX_LINK_LENGTH:
        return None
    before, between, after = (
        " ".join(document.lower[max(0, start) : stop])
        for start, stop in (
            (first.start - 3, first.start),
            (first.stop, second.start),
            (second.stop, second.stop + 5),
        )
    )
    has_title = parse_name(document.words[second.start]).rank in ("married", "noble")
    if _NAMING.fullmatch(between) or (has_title and _NEW_TITLE.fullmatch(between)):
        return None if after.startswith("'s") else "named"
    if after.startswith("that was") and between[:1] in tuple(",(—") and len(between) < 8:
        return "named"  # Mrs. Crane, Miss Pell that was
    is_second_item = before.endswith(", the") and between.startswith(",")
    if _APPOSED.fullmatch(between) and not (is_second_item or _LIST_CONTINUATION.match(after)):
        return "described"
    is_office = len(first) == 1 and before.endswith(" the") and not is_second_item
    if is_office and between == "," and after[:1] in ",." and not _LIST_CONTINUATION.match(after):
        return "described"  # the Rector, Mr. Pell,
    if _MARRIAGE_BETWEEN.search(between) or (
        between in ("and", "with", "to")
        and (_MARRIAGE_BEFORE.search(before) or _MARRIAGE_AFTER.match(after))
    ):
        return "wed"
    return "listed" if _LISTING.fullmatch(between) else None
