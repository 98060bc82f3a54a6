"""The parts of each name as one book means them, given its other names and its introductions."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cache
from itertools import pairwise

from novel2graph.document import Document
from novel2graph.languages.chinese.names.cues import find_context_cues, has_feminine_pronoun
from novel2graph.languages.chinese.names.equations import apply_equations
from novel2graph.languages.chinese.names.introductions import find_introductions
from novel2graph.languages.chinese.names.parts import (
    NAME_CHARACTERS,
    SURNAMES,
    add_title,
    build_full_name_parts,
    build_given_name_parts,
    build_pet_form,
    build_surname_parts,
    is_transliteration,
    parse_simplified_name,
)
from novel2graph.languages.chinese.segments import NAME_TAGS, get_dictionary_tag, segment_document
from novel2graph.languages.chinese.vocabulary import load_words
from novel2graph.languages.names import NameParts

MAX_TITLE_DISTANCE = 50  # Characters from the start of a sentence's name to its title.
MIN_TITLE_SHARE = 0.7
MAX_CONTEXT_COUNT = 200
MIN_SPEAKING_SHARE = 0.03  # Of the uses of a name that is also a dictionary word.
MIN_LONG_BOOK_LENGTH, MAX_STRAY_COUNT = 30_000, 5
MIN_FULL_NAME_SHARE = 0.06  # A rarer surname before a given name may be another word.
MAX_MAIDEN_NAME_RATIO = 0.2  # A more frequent 周氏 is probably another woman than 周夫人.
MIN_NAMESAKE_DISTANCE, RELATIVE_RADIUS = 20_000, 30  # Characters.
_WOMAN_INTRODUCTION = re.compile("(?:[妻妾母娶室媳]|妻子|母亲|夫人|浑家|娘子|媳妇|老婆)[，是了]?$")
_PET_NAME = re.compile(r"[阿小](\w)|(\w)儿|(\w)\3")


def parse_in_context(
    document: Document, spans_by_name: Mapping[str, Sequence[range]], person_spans: Container[range]
) -> dict[str, NameParts]:
    """Return the parts of each personal name in `spans_by_name`.

    A title alone, such as 太太, is not a personal name.
    """
    text = segment_document(document).text
    keys = {
        name: text[spans[0].start : spans[0].stop]
        for name, spans in spans_by_name.items()
        if spans[0] in person_spans
    }
    spans_by_key = defaultdict[str, list[range]](list)
    for name, key in keys.items():
        if key not in load_words("not_names") and parse_simplified_name(key, ()).words:
            spans_by_key[key] += spans_by_name[name]
    parser = _NameParser({key: len(spans) for key, spans in spans_by_key.items()})
    parts = {key: parser.parse_name(key) for key in spans_by_key}
    owners = find_introductions(text, parts, spans_by_key)
    parts = {
        key: each
        for key, each in _apply_introductions(parts, owners).items()
        if key in owners
        or not (
            _is_common_word(document, key, each, spans_by_key[key])
            or _is_stray_string(document, key, each, spans_by_key[key])
        )
    }
    parts |= _attribute_short_forms(parts, spans_by_key)
    parts = apply_equations(text, parts, spans_by_key)
    parts |= _attribute_titles(text, parts, spans_by_key)
    parts |= _attribute_maiden_names(parts, spans_by_key)
    if not has_feminine_pronoun(document):
        parts = {key: _infer_classical_gender(each) for key, each in parts.items()}
    return {name: parts[key] for name, key in keys.items() if key in parts}


def split_namesakes(document: Document, name: str, spans: Sequence[range]) -> list[list[range]]:
    """Return `spans` in groups. A 刘氏 who is introduced long after the last one starts a group.

    She does not if her husband or child was also named beside the last one.
    """
    if len(name) != 2 or name[1] != "氏":
        return [list(spans)]
    text, groups = segment_document(document).text, [[spans[0]]]

    def get_context(span: range) -> str:
        return text[max(0, span.start - RELATIVE_RADIUS) : span.stop + RELATIVE_RADIUS]

    for previous, span in pairwise(spans):
        if span.start - previous.start > MIN_NAMESAKE_DISTANCE and (
            match := _WOMAN_INTRODUCTION.search(text, max(0, span.start - 4), span.start)
        ):
            relative = text[max(0, match.start() - 4) : match.start()].rstrip("之的")[-2:]
            if not any(relative in get_context(earlier) for earlier in groups[-1]):
                groups.append([])
        groups[-1].append(span)
    return groups


def _is_common_word(
    document: Document, name: str, parts: NameParts, spans: Sequence[range]
) -> bool:
    """Return whether `name` is a dictionary word that hardly ever speaks.

    A word followed by a verb (大雁飞) counts too.
    """
    may_have_verb = len(name) > 2 and name[0] not in load_words("surnames", "sure")
    word = name[:-1] if may_have_verb and get_dictionary_tag(name[-1]) == "v" else name
    return (
        len(name) > 1
        and not {get_dictionary_tag(word), get_dictionary_tag(name)} <= {"", *NAME_TAGS}
        and not (parts.title or (parts.surname and parts.given == name))
        and sum("speaks" in find_context_cues(document, span) for span in spans)
        < MIN_SPEAKING_SHARE * len(spans)
    )


def _is_stray_string(
    document: Document, name: str, parts: NameParts, spans: Sequence[range]
) -> bool:
    """Return whether `name` is rare in a long book, never speaks, and is not shaped like a name."""
    if len(document.words) < MIN_LONG_BOOK_LENGTH or len(spans) > MAX_STRAY_COUNT or len(name) < 2:
        return False
    has_common_word = any(
        get_dictionary_tag(name[start : start + 2]) not in ("", *NAME_TAGS)
        for start in range(len(name) - 1)
    )
    is_full_name = len(parts.words) > 1 and (parts.given == name or not has_common_word)
    return not (
        parts.title
        or is_full_name
        or parts.given.startswith("~")
        or is_transliteration(name)
        or any("speaks" in find_context_cues(document, span) for span in spans)
    )


class _NameParser:
    """Parses the names in `counts`, which show each other's surnames and given names."""

    def __init__(self, counts: Mapping[str, int]) -> None:
        known = {name[:size] for name in counts if len(name) > 3 for size in (2, 3)} | counts.keys()
        parts = {name: parse_simplified_name(name, known) for name in counts}
        self._stems = {p.words[0] for p in parts.values() if len(p.words) == 1} | counts.keys()
        for name, each in parts.items():
            if not (each.title or each.surname) and (split := _split_full_name(name, self._stems)):
                parts[name] = split
        self._parts = parts
        full = [
            each
            for name, each in parts.items()
            if len(each.words) > 1
            and len(name) > 2
            and counts[name] >= min(3, MIN_FULL_NAME_SHARE * counts.get(each.given, 0))
        ]
        self._long_surnames = {each.surname for each in full if len(each.surname) > 1}
        self._bearers = defaultdict[str, set[NameParts]](set)
        for each in full:
            if len(each.given) > 1:
                self._bearers[each.given].add(build_full_name_parts(each.surname, each.given))
        self._titled_bearers = {
            name[len(each.surname) :]: each
            for name, each in sorted(parts.items(), key=lambda item: counts[item[0]])
            if each.title and len(each.words) > 1 and each.given not in SURNAMES
        }
        self._surname_counts, self._given_counts = Counter[str](), Counter[str]()
        for name, each in parts.items():
            if name in self._bearers or not (each.title or each.surname):
                self._given_counts.update(dict.fromkeys(name, counts[name]))
            elif len(each.words) > 1:
                self._surname_counts[each.surname] += counts[name]
                self._given_counts.update(dict.fromkeys(each.given, counts[name]))
            elif each.title and not _is_intimate(each.title):
                self._surname_counts[each.surname] += counts[name]

    def parse_name(self, name: str) -> NameParts:
        parts = self._parts[name]
        if not parts.title:
            return self._parse_stem(name, parts)
        if name[:2] in self._long_surnames and name[2:] in ("", parts.title):  # 小林 is no 林.
            surname = build_surname_parts(name[:2])
            return add_title(surname, parts) if name[2:] else surname
        if full := self._titled_bearers.get(name):  # 秀娘 after 王秀娘
            return full
        if len(stem := parts.surname + parts.given) > 1:
            return add_title(self._parse_stem(stem, parts), parts)
        given_count, surname_count = self._given_counts[stem], self._surname_counts[stem]
        is_pet_name = (  # 兰姐 for 秋兰, but 林姑娘 for a 林.
            _is_intimate(parts.title)
            and SURNAMES.get(stem) != "sure"
            and given_count > surname_count
        ) or (stem not in SURNAMES and given_count > 3 * surname_count)
        return add_title(
            _build_pet_parts(stem) if is_pet_name else build_surname_parts(stem), parts
        )

    def _parse_stem(self, stem: str, default: NameParts) -> NameParts:
        """Return the parts of the untitled `stem`. A given name takes its only bearer's."""
        if len(bearers := self._bearers.get(stem, set())) == 1:
            return next(iter(bearers))
        if bearers:  # 文清 is no 清 of the 文 family.
            return build_given_name_parts(stem)
        if len(stem) > 2 and stem[0] in "小老阿" and stem[1:] in self._stems:
            return self._parse_stem(stem[1:], parse_simplified_name(stem[1:], ()))
        if stem in self._long_surnames:
            return build_surname_parts(stem)
        if pet := _PET_NAME.fullmatch(stem):
            return _build_pet_parts(pet[1] or pet[2] or pet[3])._replace(gender=default.gender)
        return self._parts.get(stem, default)


def _is_intimate(title: str) -> bool:
    """Return whether `title` may follow one character of a given name: 兰姐, but not 兰小姐."""
    return title.endswith(tuple("姐妹哥兄弟翁叔姨姑头娘")) and not title.endswith("小姐")


def _split_full_name(name: str, stems: Container[str]) -> NameParts | None:
    """Return the parts of `name` if the book also uses its given name or long surname alone."""
    for size in (1,) if len(name) == 3 else (2, 3) if len(name) in (4, 5, 6) else ():
        surname, given = name[:size], name[size:]
        if len(given) > 1 and (given in stems or surname in stems) and surname not in "小老阿大":
            return build_full_name_parts(surname, given)
    return None


def _build_pet_parts(character: str) -> NameParts:
    return build_given_name_parts(build_pet_form(character))


def _apply_introductions(
    parts: Mapping[str, NameParts], owners: Mapping[str, NameParts]
) -> dict[str, NameParts]:
    """Return `parts` with each introduced alias, and each name built on one, as its owner's."""

    def resolve_owner(name: str, each: NameParts) -> NameParts:
        owner = owners.get(name)
        if owner and len(each.words) > 1 and each.given == name and each.surname != owner.surname:
            return each  # The book also has this given name after another surname.
        if (
            not owner
            and (owner := owners.get(each.given))
            and each.surname not in ("", owner.surname)
        ):
            return each
        if owner and not owner.surname:  # The owner may be known by an alias too.
            owner = owners.get(owner.given, owner)
        return each if not owner else add_title(owner, each) if each.title else owner

    return {name: resolve_owner(name, each) for name, each in parts.items()}


def _attribute_titles(
    text: str, parts: Mapping[str, NameParts], spans_by_name: Mapping[str, Sequence[range]]
) -> dict[str, NameParts]:
    """Return full parts for each name like 王御史 whose title `text` gives to one 王: 御史王平."""
    bearers = defaultdict[str, list[str]](list)
    is_name = bytearray(len(text))
    for name, each in parts.items():
        if len(each.words) > 1 and not each.title and len(name) > 1:
            bearers[each.surname].append(name)
        for span in spans_by_name[name]:
            is_name[span.start : span.stop] = b"\1" * len(span)
    list_contexts = cache(lambda name: _list_contexts(text, spans_by_name[name], is_name))
    attributed = {}
    for name, each in parts.items():
        if len(each.words) == 1 and len(each.title) > 1 and each.surname in bearers:
            title = re.escape(each.generation + each.title)
            pattern = re.compile(
                rf"{title}，?(?:[姓名叫唤是乃做]){{0,2}}_|_{title}"
                rf"|_[^。“”：]*(?:[官现任拜升授做当为是乃系称][^，。“”的之]{{0,5}}){title}(?![的之])"
            )
            votes = Counter[NameParts]()
            for bearer in bearers[each.surname]:
                if {parts[bearer].gender, each.gender} != {"female", "male"}:
                    found = (pattern.search(c) for c in list_contexts(bearer) if each.title in c)
                    votes[parts[bearer]] += sum(map(bool, found))
            for owner, count in (+votes).most_common(1):
                # Many men of one family are 相公 or 老爷, so one passage does not settle those.
                is_main = (
                    owner == parts[max(bearers[each.surname], key=lambda n: len(spans_by_name[n]))]
                )
                is_stated = (
                    (count > 1 and (is_main or each.gender == "female"))
                    or each.rank == "office"
                    or len(bearers[each.surname]) == 1
                )
                if is_stated and count >= MIN_TITLE_SHARE * votes.total():
                    attributed[name] = add_title(owner, each)
    return attributed


def _attribute_short_forms(
    parts: Mapping[str, NameParts], spans_by_name: Mapping[str, Sequence[range]]
) -> dict[str, NameParts]:
    """Return, for each one-character name, the most used full name that ends with it."""
    by_count = sorted(parts, key=lambda name: len(spans_by_name[name]))
    return {
        name[-1]: parts[name]
        for name in by_count
        if name[-1] in parts and len(name) > 1 and name == parts[name].surname + name[-1]
    }


def _attribute_maiden_names(
    parts: Mapping[str, NameParts], spans_by_name: Mapping[str, Sequence[range]]
) -> dict[str, NameParts]:
    """Return the `parts` of a frequent 周夫人 for a rare 周氏, the form that introduces her."""
    return {
        name: parts[usual_name]
        for name in parts
        if name.endswith("氏")
        and (usual_name := f"{name[:-1]}夫人") in parts
        and len(spans_by_name[name]) <= MAX_MAIDEN_NAME_RATIO * len(spans_by_name[usual_name])
    }


def _list_contexts(text: str, spans: Sequence[range], is_name: bytearray) -> list[str]:
    """Return the text around each of the first `spans`, as "before_after", up to other names."""
    contexts = []
    for span in spans[:MAX_CONTEXT_COUNT]:
        start, limit = max(0, span.start - 6), span.stop + MAX_TITLE_DISTANCE
        start = max(start, is_name.rfind(1, start, span.start) + 1)
        stop = is_name.find(1, span.stop, limit)
        contexts.append(
            f"{text[start : span.start]}_{text[span.stop : limit if stop < 0 else stop]}"
        )
    return contexts


def _infer_classical_gender(parts: NameParts) -> NameParts:
    """Return `parts` with the gender that classical usage implies.

    A surname and one character is a man's name, whatever it means. A maid may have any name.
    """
    if parts.title:
        return parts
    if len(parts.given) == 1 and parts.surname:
        is_female_character = NAME_CHARACTERS.get(parts.surname) == "female"
        if is_female_character and SURNAMES.get(parts.surname) != "sure":
            return parts  # 秋菊 is likelier to be a given name.
        return parts._replace(gender="male")
    return parts._replace(gender="unknown") if parts.gender == "male" else parts
