"""The names that the tagger leaves to rules: forms of address, short forms and place nouns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from operator import itemgetter

from novel2graph.document import Document, EntitySpan
from novel2graph.languages import load_word_list
from novel2graph.languages.chinese.names.encoding import AFTER_PLACE, BEFORE_PLACE
from novel2graph.languages.chinese.names.introductions import find_introduced_names
from novel2graph.languages.chinese.names.parts import (
    NAME_CHARACTERS,
    ORDINALS,
    SURNAMES,
    TITLES,
    parse_name,
)
from novel2graph.languages.chinese.segments import NAME_TAGS, get_dictionary_tag, segment_document
from novel2graph.languages.chinese.vocabulary import build_alternation, load_words

MAX_SHORT_FORM_DISTANCE = 1500  # characters
MIN_PET_STEM_COUNT = 20  # Mentions of a name, for one of its characters to stand for it.
MIN_FULL_NAME_COUNT = 3
MIN_LOCATIVE_SHARE = 0.35
MAX_WORD_LIKE_COUNT = 40  # A more frequent dictionary word is left to the tagger.
_FUNCTION_CHARACTERS = frozenset("的了是不在他她我你这那也来去一个着都就道曰")
_TITLED_SURNAME = re.compile(
    f"[{''.join(sorted(name for name in load_words('surnames', 'sure') if len(name) == 1))}]"
    f"(?<![王叶龙毛黄钱])[{ORDINALS}]?老?"  # Before a title, these are as often common words.
    + build_alternation(title for title in TITLES if len(title) > 1)
)
_PREPOSITIONS = frozenset("向和对与同跟连于应见问被把将叫命令请那时")
_GROUP_ENDING = re.compile("(?:[二两三四五众等]人|们|夫妇|夫妻|父子|母女)$")
_PET_ADDRESS = re.compile(
    f"[{''.join(sorted(NAME_CHARACTERS.keys() - set('小少一子如可亦知')))}]"
    f"(?:姐姐|妹妹|哥哥|兄弟|丫头|姑娘|[{ORDINALS}](?:爷|奶奶|哥|姐|嫂子))"
)
_NOUN_TAGS = frozenset(("n", "ns", "nz", "s"))
_PLACE_HEADS = (*load_word_list("zh", "place_endings"), *"厅房室屋店场校")
_SHORT_SPEAKER = re.compile(r"\W(\w)(?:大?[笑怒惊喜问])?曰")


def resolve_overlaps(document: Document, names: Sequence[EntitySpan]) -> list[EntitySpan]:
    """Return the disjoint `names` in order, with surnames, titles, short forms and nouns added."""
    names = list(_add_surnames(document, list(_trim_names(document, names))))
    names += _find_titled_surnames(document, names)
    names += _find_implied_names(document, names)
    names += _find_short_forms(document, names)
    return sorted([*names, *_find_place_nouns(document, names)], key=lambda n: n.tokens.start)


def _trim_names(document: Document, names: Sequence[EntitySpan]) -> Iterator[EntitySpan]:
    """Yield `names`, cut to a commoner name where they add a word to it: 向小翠 is "to 小翠"."""
    text = segment_document(document).text
    spellings = [text[name.tokens.start : name.tokens.stop] for name in names]
    counts = Counter(spellings)
    for name, spelling in zip(names, spellings, strict=True):
        if _GROUP_ENDING.search(spelling) or spelling in load_words("person_nouns"):
            continue
        is_full_name = len(spelling) > 2 and SURNAMES.get(spelling[1]) == "sure"
        has_prefix = spelling[0] in _PREPOSITIONS or (
            is_full_name and SURNAMES.get(spelling[0]) != "sure" and spelling[0] not in "小老阿"
        )
        is_extended = has_prefix and counts[spelling[1:]] > 2 * counts[spelling]
        tokens = name.tokens[1:] if is_extended else name.tokens
        if len(spelling) > 3 and counts[spelling] == 1 and len(parse_name(spelling).words) == 1:
            sizes = (n for n in (3, 2) if counts[spelling[:n]] > 1 and not counts[spelling[n:]])
            tokens = tokens if parse_name(spelling).title else tokens[: next(sizes, None)]
        if (
            len(spelling) > 2
            and counts[spelling[:-1]] >= 3 * counts[spelling]
            and spelling[-1] not in NAME_CHARACTERS
            and get_dictionary_tag(spelling[-1]) in ("v", "d", "p", "zg")
        ):
            tokens = name.tokens[:-1]  # 王平往 is "王平 goes".
        is_family = spelling[-1] == "家" and spelling[:-1].removeprefix("老") in SURNAMES
        yield EntitySpan(tokens, "ORG" if is_family else name.type)


def _add_surnames(document: Document, names: Sequence[EntitySpan]) -> Iterator[EntitySpan]:
    """Yield `names`, with each given name extended by a free surname before it: 刘 + 仁甫."""
    text, words = segment_document(document)
    stops = {name.tokens.stop for name in names}
    for name in names:
        start, stop = name.tokens.start, name.tokens.stop
        if name.type == "PER" and stop - start == 2 and start and start not in stops:
            has_surname = SURNAMES.get(text[start - 1]) == "sure" and start - 1 in words
            parts = parse_name(text[start:stop])
            if has_surname and not parts.title and SURNAMES.get(parts.surname) != "sure":
                name = EntitySpan(range(start - 1, stop), "PER")
        yield name


def _find_titled_surnames(document: Document, names: Sequence[EntitySpan]) -> list[EntitySpan]:
    """Return the spans like 张公子 and 兰妹妹 that overlap none of `names`."""
    text = segment_document(document).text
    offsets = ((n.tokens.start, n.tokens.stop) for n in names if n.type == "PER")
    counts = Counter(text[start:stop] for start, stop in offsets)
    pet_stems = {c for name, n in counts.items() if n >= MIN_PET_STEM_COUNT for c in name[-2:]}
    matches = [
        *_TITLED_SURNAME.finditer(text),
        *(
            m
            for m in _PET_ADDRESS.finditer(text)
            if m[0][0] in pet_stems and m[0][0] in NAME_CHARACTERS
        ),
    ]
    return list(_select_free_spans(document, names, matches))


def _find_implied_names(document: Document, names: Sequence[EntitySpan]) -> list[EntitySpan]:
    """Return the untagged uses of an introduced name, and of the given name of one of `names`."""
    text = segment_document(document).text
    counts = Counter(text[n.tokens.start : n.tokens.stop] for n in names if n.type == "PER")
    full_names = (
        parse_name(name) for name, count in counts.items() if count >= MIN_FULL_NAME_COUNT
    )
    candidates = (
        *find_introduced_names(text),
        *((p.given, False) for p in full_names if p.surname),
    )
    strings = {
        string
        for string, is_sure in candidates
        if len(string) > 1
        and _FUNCTION_CHARACTERS.isdisjoint(string)
        and (
            get_dictionary_tag(string) in ("", *NAME_TAGS)
            or (is_sure and text.count(string) <= MAX_WORD_LIKE_COUNT)
        )
    }
    matches = re.finditer(build_alternation(strings), text) if strings else ()
    return list(_select_free_spans(document, names, matches))


def _find_place_nouns(document: Document, names: Sequence[EntitySpan]) -> list[EntitySpan]:
    """Return the nouns for settings that overlap none of `names`.

    Such a noun is listed (客栈), or ends like a place and is often used as one (在柴房里).
    """
    text, words = segment_document(document)
    listed, spans_by_word = load_words("place_nouns"), defaultdict[str, list[range]](list)
    nouns = {
        (word, tag)
        for word, tag in set(words.values())
        if word in listed or (tag in _NOUN_TAGS and len(word) > 1 and word.endswith(_PLACE_HEADS))
    }
    for start, (word, _) in compress(words.items(), map(nouns.__contains__, words.values())):
        spans_by_word[word].append(range(start, start + len(word)))

    def is_locative(span: range) -> bool:
        after = text[span.stop : span.stop + 2].removeprefix("之")[:1]
        return text[span.start - 1] in BEFORE_PLACE or after in AFTER_PLACE

    covered = _collect_tokens(names)
    return [
        EntitySpan(span, "LOC")
        for word, spans in spans_by_word.items()
        if word in listed or sum(map(is_locative, spans)) > MIN_LOCATIVE_SHARE * (len(spans) + 1)
        for span in spans
        if covered.isdisjoint(span)
    ]


def _collect_tokens(names: Iterable[EntitySpan]) -> set[int]:
    return set(chain.from_iterable(map(itemgetter(0), names)))


def _select_free_spans(
    document: Document, names: Sequence[EntitySpan], matches: Iterable[re.Match[str]]
) -> Iterator[EntitySpan]:
    """Yield the `matches` that begin a word and overlap neither `names` nor each other."""
    words = segment_document(document).words
    covered = _collect_tokens(names)
    for tokens in (range(*match.span()) for match in matches):
        if tokens.start in words and covered.isdisjoint(tokens):
            covered.update(tokens)
            yield EntitySpan(tokens, "PER")


def _find_short_forms(document: Document, names: Sequence[EntitySpan]) -> Iterator[EntitySpan]:
    """Yield the one-character forms that closely follow their `names`: 平 after 王平."""
    text, words = segment_document(document)
    if not (speakers := "".join(set(_SHORT_SPEAKER.findall(text)))):
        return
    covered = _collect_tokens(names)
    given_name_offsets = {
        tokens[-1]
        for tokens, entity_type in names
        if entity_type == "PER"
        and parse_name(text[tokens.start : tokens.stop]).given == text[tokens[-1]]
    }
    # `parse_in_context` gives a short form to its most named bearer, so only theirs are found.
    counts = Counter(text[offset - 1 : offset + 1] for offset in given_name_offsets)
    main_bearers = {name[-1]: name for name, _ in reversed(counts.most_common())}
    last_offsets: dict[str, int] = {}
    for match in re.finditer(f"[{speakers}]", text):
        offset, character = match.start(), match[0]
        if offset in given_name_offsets:
            is_main = text[offset - 1 : offset + 1] == main_bearers[character]
            last_offsets[character] = offset if is_main else -MAX_SHORT_FORM_DISTANCE
        elif (
            character in last_offsets and offset - last_offsets[character] < MAX_SHORT_FORM_DISTANCE
        ):
            word, tag = words.get(offset, ("", ""))
            is_separate_word = (
                len(word) == 1 or tag in NAME_TAGS or text[offset + 1 : offset + 2] == "曰"
            )
            if (
                is_separate_word
                and offset not in covered
                and (not text[offset - 1].isalpha() or tag in NAME_TAGS)
            ):
                last_offsets[character] = offset
                yield EntitySpan(range(offset, offset + 1), "PER")
