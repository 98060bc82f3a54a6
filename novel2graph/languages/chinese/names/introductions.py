"""The passages that give one person several names: 姓王，名平，字子安，人称过江龙."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from novel2graph.languages.chinese.names.parts import SURNAMES, build_full_name_parts
from novel2graph.languages.chinese.vocabulary import build_alternation
from novel2graph.languages.names import NameParts

MAX_NAME_LENGTH = 6
MAX_EARLIER_COUNT = 15  # Uses of a name before its introduction.
MAX_CHAIN_GAP = 40  # Characters of description between two names of one introduction.
MAX_SPEECH_LENGTH = 300
MAX_COURTESY_GAP = 3  # A courtesy name follows its name directly.
MIN_NICKNAME_COUNT, MIN_NICKNAME_SHARE = 2, 0.7
_LONG_GAP = "。。。"  # Stands for a gap that ends an introduction.
_CALLED = "(?:[唤叫称][做作为]?|[做作为是曰])?"
_FULL_NAME = (
    rf"[复覆]?姓(?P<surname>{build_alternation(s for s in SURNAMES if len(s) > 1)}|\w)氏?[，、]?"
    r"(?:[单双]?[名讳](?:[唤叫]做?)?(?:一个|个)?(?P<given>\w\w??)[二两]?字?(?=\W|表?字))?"
)
_GIVEN_NAME = r"(?<=\W)[单双]?[名讳](?P<own>\w\w?)(?=，(?:表?字|号))"
_OTHER_NAME = (
    r"(?:(?:[表小草别]字|(?<![名个写识的])字|[道绰外诨混别法雅自]号|(?<=[，又])号"
    rf"|[小乳学又法诨混本原化艺笔]名儿?|法讳|封号|[后更]?改名|更名|后改)(?:，(?=[唤叫]))?{_CALLED}"
    r"|(?:[人都皆]称|人[呼唤]|人送外号|号称|[都皆][叫唤称呼喊管][他她我其之]叫?|[就便][称呼][他她其之]|[赐取起]名"
    r"|封[他她])[做作为曰]?)"
)
# Every first character of the three patterns above. Testing it first makes a scan 7 times faster.
_INITIAL = "[单双名讳复覆姓表小草别字道绰外诨混法雅自号乳学又本原化艺笔后更改人都皆就便赐取起封]"
_INTRODUCTION = re.compile(
    rf"(?={_INITIAL})(?:{_FULL_NAME}|{_GIVEN_NAME}"
    rf"|{_OTHER_NAME}[，：]?[“‘]?(?=(?P<alias>\w{{2,8}})))"
)
_SUBJECT_GAP = re.compile(
    r"(?:者也?|的|是也)?[，。（]?(?:[他她其又乃便因]|江湖上?|道上的|人们?|大家)*"
)
_LAST_CLAUSE = re.compile(r"(?:^|[。”！？])[那这]?(\w+)，(?:\w{0,2}人们?|大家)?$")
# What refers back to the subject of the sentence: 村里人给他起了个, 因此得了个, 加(封他为).
_ANAPHORIC_NAMING = re.compile(
    r"[那这]?([\w，]+)，\w{0,6}?"
    r"(?:[给与替送][他她][起取]?了?一?个|得了?一?个|[加进]?(?=封[他她]))"
)
_SPEECH_TAG = re.compile(r"\W(\w{2,6})[^。“”]{0,20}[道曰说]：“")
_CONFERRAL = re.compile(r"封(?:\w{0,4}为|做)(\w{1,3}(?:[王侯]|[公郡]主|国公))\W")
_CHILD = re.compile(
    "[生有得][了下得]?一?[个位]?(?:女儿|儿子|小姐|公子|[女子])[，。](?:[^“”]*[名字][唤叫曰]?|[唤叫])[做作]?$"
)
_OTHER_PERSON = re.compile("[妻妾父母兄弟姐妹女儿徒友]|[之一长次]子|太太|一[人个位员名]")


def find_introductions(
    text: str, parts_by_name: Mapping[str, NameParts], spans_by_name: Mapping[str, Sequence[range]]
) -> dict[str, NameParts]:
    """Return the parts of the owner of each name that `text` introduces as another's."""
    owners: defaultdict[str, list[NameParts]] = defaultdict(list)
    for name, owner, index in _parse_introductions(text, parts_by_name):
        # "都称" before a name that is long familiar is praise, or else introduces a namesake.
        earlier_count = sum(span.start < index for span in spans_by_name.get(name, ()))
        if earlier_count <= MAX_EARLIER_COUNT:
            owners[name].append(owner)
    # A courtesy name that two people have is the one's who is named more.
    counts = Counter[tuple[str, ...]]()
    for name, parts in parts_by_name.items():
        counts[parts.words] += len(spans_by_name[name])
    introduced = {
        name: max(candidates, key=lambda parts: counts[parts.words])
        for name, candidates in owners.items()
    }
    located = sorted(
        (s.start, s.stop, name) for name, spans in spans_by_name.items() for s in spans
    )
    children = dict(_find_children(text, parts_by_name, located))
    return children | dict(_find_nicknames(text, parts_by_name, located)) | introduced


def _parse_introductions(
    text: str, known: Mapping[str, NameParts]
) -> Iterator[tuple[str, NameParts, int]]:
    """Yield each name that `text` introduces, with its owner's parts and its offset."""
    owner, surname, end = None, "", -MAX_CHAIN_GAP
    for match in _INTRODUCTION.finditer(text):
        if match["surname"]:
            surname, end = match["surname"], match.end()
            given = (match["given"] or "").removeprefix(surname)
            owner = build_full_name_parts(surname, given) if given else None
            if owner and len(given) > 1:
                yield given, owner, match.start()
            continue
        if given := match["own"]:  # 王林之子，名平，字子安
            owner, end = _find_full_name(text, match.start(), given, known), match.end()
            surname = owner.surname if owner else ""
            continue
        gap = text[end : match.start()] if match.start() - end < MAX_CHAIN_GAP else _LONG_GAP
        if match[0].lstrip("表").startswith("字") and len(gap) > MAX_COURTESY_GAP:
            gap = _LONG_GAP
        if subject := _find_subject(text, match.start(), known):
            if not (owner and len(gap) < 3):
                owner, surname = subject, subject.surname
        elif gap.count("。") > 1 or "”" in gap or _OTHER_PERSON.search(gap):
            owner, surname = None, ""
        words = match["alias"]
        prefixes = (words[:size] for size in range(MAX_NAME_LENGTH, 1, -1))
        alias = next((prefix for prefix in prefixes if prefix in known), words * (len(words) == 2))
        end = match.end() + len(alias or words)
        if alias and owner is None and surname and len(alias) == 2:  # 姓王，表字子安
            owner = build_full_name_parts(surname, alias)
        own = known.get(alias)  # A full name is another person's, however it is introduced.
        is_full_name = own and len(alias) == 3 and SURNAMES.get(own.surname) == "sure"
        if own and owner and not owner.given and own.surname == owner.surname != "":
            owner = own  # 王公子学名王平 is an equation, after which 王平 has further names.
        if alias and owner and not (is_full_name and own and own.surname != owner.surname):
            yield alias, owner, match.start()


def _find_full_name(
    text: str, index: int, given: str, known: Mapping[str, NameParts]
) -> NameParts | None:
    """Return the parts of the `known` name with `given` whose surname is last before `index`."""
    context = text[max(0, index - MAX_CHAIN_GAP) : index]
    return next(filter(None, (known.get(c + given) for c in context[::-1] if c in SURNAMES)), None)


def find_introduced_names(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each name that `text` introduces, and whether it is a courtesy name (字)."""
    yield from ((match[1], False) for match in _CONFERRAL.finditer(text))
    for match in _INTRODUCTION.finditer(text):
        if len(name := match["alias"] or match["given"] or "") in (2, 3):
            yield name, text.startswith(("，字", "，表字"), match.start() - 1)


def _find_subject(text: str, index: int, known: Mapping[str, NameParts]) -> NameParts | None:
    """Return the parts of the name that directly precedes `index`, or None."""
    for stop in range(index, max(1, index - 8), -1):
        if _SUBJECT_GAP.fullmatch(text, stop, index):
            for size in range(min(stop, MAX_NAME_LENGTH), 1, -1):
                if parts := known.get(text[stop - size : stop]):
                    return parts
    if text[index - 1] == "我":  # 王平道：“我改名王安。”
        tags = _SPEECH_TAG.findall(text, max(0, index - MAX_SPEECH_LENGTH), index)[-1:]
        return next(filter(None, (known.get(t[:size]) for t in tags for size in (3, 2))), None)
    if clause := _LAST_CLAUSE.search(text, max(0, index - 24), index):  # 王平出了家，法名智通
        heads = (clause[1][:size] for size in (4, 3, 2))
        parts = next(filter(None, map(known.get, heads)), None)
        if parts and not _OTHER_PERSON.search(clause[1]) and "的" not in clause[1]:
            return parts
    if parts := _find_antecedent(text, index, known):
        return parts
    if index > 1 and not text[index - 2].isalpha():  # 平字子安, after 王平
        context = text[max(0, index - 60) : index - 1]
        stop = context.rfind(text[index - 1]) + 1
        return next(filter(None, (known.get(context[stop - n : stop]) for n in (3, 2))), None)
    return None


def _find_antecedent(text: str, index: int, known: Mapping[str, NameParts]) -> NameParts | None:
    """Return the parts of the only name in the sentence that gives "him" a name at `index`."""
    sentence = re.split("[。”！？]", text[max(0, index - MAX_CHAIN_GAP) : index + 2])[-1]
    naming = _ANAPHORIC_NAMING.match(sentence)
    if not naming or naming.end() != len(sentence) - 2 or _OTHER_PERSON.search(naming[1]):
        return None
    strings = (naming[1][start:][:size] for start in range(len(naming[1])) for size in (4, 3, 2))
    names = [string for string in strings if string in known]
    is_only_name = names and all(name in names[0] for name in names)
    return known[names[0]] if is_only_name and naming[1].startswith(names[0]) else None


def _find_children(
    text: str, parts_by_name: Mapping[str, NameParts], located: Sequence[tuple[int, int, str]]
) -> Iterator[tuple[str, NameParts]]:
    """Yield each given name that introduces a child, with the surname of the last man named.

    Example: 王员外只有一个女儿，名唤小翠.
    """
    for (_, parent_stop, parent), (start, _, name) in pairwise(located):
        father, child = parts_by_name[parent], parts_by_name[name]
        if (
            start - parent_stop <= MAX_SPEECH_LENGTH
            and text[start - 1] in "名唤叫做字作曰"
            and father.surname
            and father.gender != "female"
            and not (child.surname or child.title)
            and _CHILD.search(text, max(0, start - 2 * MAX_CHAIN_GAP), start)
        ):
            yield name, build_full_name_parts(father.surname, child.given)


def _find_nicknames(
    text: str, parts_by_name: Mapping[str, NameParts], located: Sequence[tuple[int, int, str]]
) -> Iterator[tuple[str, NameParts]]:
    """Yield each nickname that repeatedly precedes one full name in `text`, with no punctuation.

    Example: 过江龙王平. One use is enough if it is quoted: “过江龙”王平.
    """
    pairs, totals = Counter[tuple[str, str]](), Counter[str]()
    listed = set()
    for (first_start, stop, first), (start, _, second) in pairwise(located):
        if (gap := text[stop:start] if start - stop < 2 else "-") in ("", "”", "’"):
            is_quoted = gap and text[first_start - 1] in "“‘" and text[first_start - 2] != "："
            pairs[first, second] += MIN_NICKNAME_COUNT if is_quoted else 1
        elif gap == "、":
            listed.add((first, second))
        totals[first] += gap in ("", "”", "’", "、")
    for (first, second), count in pairs.items():
        nickname, owner = parts_by_name[first], parts_by_name[second]
        if (
            count >= max(MIN_NICKNAME_COUNT, MIN_NICKNAME_SHARE * totals[first])
            and (len(first) > 2 or first[-1] in "侠王侯公")
            and (len(owner.words) > 1 and not owner.title)
            and SURNAMES.get(nickname.surname) != "sure"
            and not pairs[second, first]
            and (first, second) not in listed
        ):
            yield first, owner
