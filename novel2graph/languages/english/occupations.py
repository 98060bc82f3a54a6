"""Whom an English occupation phrase describes, and its wording outside its sentence."""

from collections.abc import Iterator
from itertools import islice

from novel2graph.document import AnnotatedDocument, Mention
from novel2graph.languages import load_word_list, load_word_table

MAX_EMPLOYMENT_GAP = 7  # Tokens from a subject to its phrase: "HE had found work as a clerk".

_ARTICLES = frozenset({"a", "an", "the"})
_POSSESSIVES = frozenset({"his", "her", "my", "our", "their", "your"})
_DEICTICS = _POSSESSIVES | {"this", "that", "these", "those", "same", "other"}
_OCCUPATIONS = load_word_list("en", "occupations")
_FUNCTION_WORDS = load_word_list("en", "portrayal")
_RELATIONAL_NOUNS = load_word_list("en", "relational_nouns")
_SKILL_MODIFIERS = load_word_list("en", "skill_modifiers")
_MODIFIERS = load_word_list("en", "occupation_modifiers")
_COMPLEMENTS = load_word_list("en", "occupation_complements")
_IDIOMS = frozenset({("old", "maid"), ("high", "priest"), ("high", "priestess")})
_UNREAL_MODIFIERS = frozenset({"future", "would-be", "pretended", "sham", "false", "supposed"})
_BE, _ADVERBS = (
    frozenset(word for word, *classes in load_word_table("en", "portrayal") if name in classes)
    for name in ("be", "adverb")
)
_LINKING_WORDS = _BE | _ADVERBS | {",", "who", "had", "has", "have", "once"}
_FIGURATIVE_NOUNS = frozenset({"king", "queen", "prince", "princess", "slave", "witch", "wizard"})
_EMPLOYMENT_WORDS = frozenset(
    "career duties employed engaged hired job living position post served serving situation "
    "trained work worked working works years".split()
)
_VERB_MARKERS = frozenset("can could may might must shall should to will would".split())
_PHRASE_CONTINUATIONS = frozenset("and who whom of at to in on for from with".split())
_FEMININE_ENDINGS = ("ess", "maid", "widow", "spinster", "lady", "woman")
_MASCULINE_ENDINGS = ("boy", "clergyman", "coachman", "footman", "king", "lord", "widower")
_TEMPORARY_NOUNS = frozenset({"widow", "widower", "spinster"})


def find_phrase_subjects(
    annotated: AnnotatedDocument, head: int, phrase: range
) -> Iterator[tuple[Mention, str]]:
    """Yield each mention that `phrase` describes, with the name of the construction.

    `head` is the index of the noun. A man is no "widow", whoever shares his name.
    """
    lower = annotated.document.lower
    if (lower[head - 1], lower[head]) in _IDIOMS or lower[head - 1] in _UNREAL_MODIFIERS:
        return
    for mention, construction in _find_linked_mentions(annotated, phrase):
        gender = annotated.characters_by_id[mention.character].gender
        is_feminine = lower[head].endswith(_FEMININE_ENDINGS)
        is_masculine = not is_feminine and lower[head].endswith(_MASCULINE_ENDINGS)
        if not {"male": is_feminine, "female": is_masculine}.get(gender):
            yield mention, construction


def _find_linked_mentions(
    annotated: AnnotatedDocument, phrase: range
) -> Iterator[tuple[Mention, str]]:
    """Yield the mention in apposition to `phrase`, or joined to it by a copula or by "as".

    "PELL, the clerk", "HE had been a clerk", "hired HIM as a clerk" and "the clerk, PELL", but not
    "Pell and the clerk", nor a list: "the cook, the clerk, Pell".
    """
    lower, mentions = annotated.document.lower, annotated.mentions_by_token
    sentence, start = annotated.document.get_sentence(phrase.start), phrase.start
    while start > sentence.start and lower[start - 1] in _LINKING_WORDS:
        start -= 1
    links = lower[start : phrase.start]
    if start > sentence.start and (before := mentions.get(start - 1)):
        if not _BE.isdisjoint(links):
            if links[-1] != "," and _is_literal_predicate(annotated, phrase, links):
                yield before, "relative_clause" if "who" in links else "copula"
        elif before.kind == "name" and _is_apposition(annotated, before.tokens, phrase):
            yield before, "apposition"
    elif phrase.start - 1 in sentence and lower[phrase.start - 1] == "as":
        tokens = range(max(sentence.start, phrase.start - MAX_EMPLOYMENT_GAP), phrase.start)
        if not _EMPLOYMENT_WORDS.isdisjoint(lower[tokens.start : tokens.stop]):
            nearest = filter(None, map(mentions.get, reversed(tokens)))
            yield from ((mention, "employment") for mention in islice(nearest, 1))
    stop = phrase.stop + (phrase.stop in sentence and lower[phrase.stop] == ",")
    if stop in sentence and (after := mentions.get(stop)) and after.kind == "name":
        following = lower[after.tokens.stop] if after.tokens.stop in sentence else "."
        is_verb = len(phrase) == 1 and lower[phrase.start - 1] in _VERB_MARKERS  # "could nurse Ivy"
        is_closed = not is_verb if stop == phrase.stop else not following.isalpha()
        if following != "'s" and is_closed and not _is_list_item(annotated, phrase, after.tokens):
            yield after, "prefix" if stop == phrase.stop else "inverted_apposition"


def _is_literal_predicate(annotated: AnnotatedDocument, phrase: range, links: list[str]) -> bool:
    """Return whether `phrase`, after the copula `links`, states its subject's occupation.

    "She is an excellent manager", "he is a king", "she had been a widow", "as if he were a
    judge" and a question do not.
    """
    document = annotated.document
    words = document.lower[phrase.start : phrase.stop]
    return not (
        _SKILL_MODIFIERS.intersection(words)
        or "were" in links[:1]
        or (words[0] in ("a", "an") and words[-1] in _FIGURATIVE_NOUNS)
        or ("had" in links and words[-1] in _TEMPORARY_NOUNS)
        or "?" in document.lower[phrase.stop : document.get_sentence(phrase.start).stop]
    )


def _is_apposition(annotated: AnnotatedDocument, name: range, phrase: range) -> bool:
    """Return whether `phrase` describes the `name` before it, and starts no clause of its own."""
    lower = annotated.document.lower
    if name.stop == phrase.start:
        return lower[phrase.start] == "the"
    following = "".join(lower[phrase.stop : phrase.stop + 1])
    is_closed = not following.isalpha() or following in _PHRASE_CONTINUATIONS
    has_comma = lower[name.stop : phrase.start] == [","]
    return has_comma and is_closed and not _is_list_item(annotated, name, phrase)


def _is_list_item(annotated: AnnotatedDocument, first: range, second: range) -> bool:
    """Return whether a comma joins the adjacent phrases `first` and `second` to another person."""
    lower, mentions = annotated.document.lower, annotated.mentions_by_token
    if second.start == first.stop:
        return False
    preceding = lower[max(0, first.start - 2) : first.start]
    has_previous = preceding[1:] == [","] and preceding[0] in _OCCUPATIONS
    following = lower[second.stop : second.stop + 2]
    next_mention = mentions.get(second.stop + 1)
    has_next = following in ([",", "the"], [",", "were"], [",", "are"]) or (
        following[:1] == [","] and next_mention is not None and next_mention.kind == "name"
    )
    return has_previous or has_next


def format_occupation(annotated: AnnotatedDocument, head: int, phrase: range) -> str:
    """Return `phrase` without the words that need its context, or "" if too little remains.

    "The housekeeper at Saltby" is "housekeeper at Saltby", "his poor old valet" is "a valet", and
    "her companion" is "". `head` is the index of the noun.
    """
    document, lower = annotated.document, annotated.document.lower
    complement = lower[head + 1 : phrase.stop]
    is_possessive = lower[phrase.stop : phrase.stop + 1] == ["'s"] or (
        lower[phrase[-1]].endswith("s") and lower[phrase.stop : phrase.stop + 1] == ["'"]
    )
    if is_possessive and not complement:  # "The draper's son" is no draper.
        return ""
    has_complement = (
        bool(complement)
        and not is_possessive
        and _DEICTICS.isdisjoint(complement)
        and _is_workplace(annotated, range(head + 2, phrase.stop))
    )
    stop = phrase.stop if has_complement else head + 1
    start = head
    while start > phrase.start and _is_classifying(annotated, start - 1):
        start -= 1
    if "'s" in lower[phrase.start : head]:
        owner = range(phrase.start, lower.index("'s", phrase.start) + 1)
        noun = document.get_text(range(max(start, owner.stop), stop))
        return f"{document.get_text(owner)} {noun}"
    if lower[head] in _RELATIONAL_NOUNS and not has_complement:
        return ""
    text = document.get_text(range(start, stop))
    if document.get_sentence(head).start == start or start == head:
        text = text[0].lower() + text[1:]
    if has_complement and lower[phrase.start] not in ("a", "an"):
        return text
    if lower[phrase.start] == "the":
        return f"the {text}"
    has_vowel = text.lower().startswith((*"aeio", "heir", "und", "ush"))
    return f"{'an' if has_vowel else 'a'} {text}"


def _is_classifying(annotated: AnnotatedDocument, token: int) -> bool:
    """Return whether the modifier at `token` is like "army" or "French", and unlike "worthy"."""
    document = annotated.document
    word, is_initial = document.lower[token], document.get_sentence(token).start == token
    is_proper = document.words[token].istitle() and not is_initial and word not in _FUNCTION_WORDS
    return word in _MODIFIERS or (is_proper and token not in annotated.mentions_by_token)


def _is_workplace(annotated: AnnotatedDocument, tokens: range) -> bool:
    """Return whether `tokens` are a whole name, or end in an institution or a discipline."""
    words = annotated.document.words
    if not words[tokens[-1]][0].isupper():
        return words[tokens[-1]] in _COMPLEMENTS
    following = words[tokens.stop : tokens.stop + 2]  # "Pell AND FINCH" may be one firm.
    return not (len(following) == 2 and following[0] in ("and", "&") and following[1].istitle())
