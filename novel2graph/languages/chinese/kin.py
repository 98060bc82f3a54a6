"""Chinese patterns for relation extraction."""

import re
from collections.abc import Sequence
from functools import lru_cache

from novel2graph.languages import load_word_list
from novel2graph.languages.chinese.lineage import (
    NAMING_VERB,
    TERMS,
    find_statements,
    is_corroborated,
    is_possible,
)
from novel2graph.languages.chinese.segments import NAME_TAGS, get_dictionary_tag
from novel2graph.languages.kin import NAME, PERSON, Construction, KinRules, LinkPattern

_MODIFIERS = "(?:那个?|这个?|唯一的|亲生的?|嫡亲的?|同胞|[大小亲老]|第?[二三四]个?)?"
_NAMES = rf"{NAME}(?:[、和与]{NAME})*"
_COPULA = "，?(?:[就正便原本也乃即还却确并不]|原来|其实|已经|曾经)*[是乃即系为]"
_NOT_AN_OWNER = "(?![的之家])"
_BEFORE_TERM = frozenset("之其吾汝我你他她的")
_LINKS: Sequence[tuple[Construction, str]] = (
    ("apposition", rf"<phrase>—*(?P<who>{_NAMES})"),  # 她姐姐小兰
    ("predicate", rf"(?P<who>{NAME})[和与跟同](?P<whose>{NAME}){_COPULA}<phrase>"),
    # 小兰是她姐姐; 王平，字子安，乃王林之子也
    (
        "predicate",
        rf"(?P<who>{PERSON})者?(?:，?字(?:\w\w|{NAME}))?{_COPULA}[^<，。：；的之]{{0,6}}"
        rf"<phrase>{_NOT_AN_OWNER}",
    ),
    # 她姐姐名叫小兰
    ("predicate", rf"<phrase>(?:，?{NAMING_VERB}|就?是|乃)(?P<who>{NAME}){_NOT_AN_OWNER}"),
    ("predicate", rf"<phrase>[叫唤](?P<who>{NAME})[，。]"),
    ("aside", rf"(?P<who>{NAME})[，（—]+<phrase>也[，。；]"),  # 王平，王林之子也。
)


def is_term(words: Sequence[str], tokens: range) -> bool:
    """Return whether `tokens` is a kinship term: not the 子 of 日子, the 娘 of 姑娘, or 妹妹们."""
    start, stop = tokens.start, tokens.stop
    before, after = "".join(words[max(0, start - 1) : start]), "".join(words[stop : stop + 1])
    return _is_term_between(before, "".join(words[start:stop]), after)


@lru_cache(maxsize=50_000)
def _is_term_between(before: str, word: str, after: str) -> bool:
    if after == "们" or not load_word_list("zh", "not_kin").isdisjoint(
        (before + word, word + after)
    ):
        return False
    compounds = [word + after] * after.isalpha()
    if len(word) == 1 and before.isalpha() and before not in _BEFORE_TERM:
        compounds.append(before + word)
    return len(word) > 1 or all(
        get_dictionary_tag(compound) in ("", *NAME_TAGS) for compound in compounds
    )


RULES = KinRules(
    separator="",
    terms=TERMS,
    genitive="的",
    possessives=frozenset(),
    conjunctions=frozenset("和与同跟"),
    phrases=[
        re.compile(rf"(?P<whose>{PERSON})[的之]?{_MODIFIERS}<kin>"),  # 小翠的姐姐, 其弟
        re.compile(rf"(?P<whose>{PERSON})[还只又]?有一?[个位]{_MODIFIERS}<kin>"),  # 我有个兄弟
    ],
    links=[LinkPattern(cue, re.compile(pattern)) for cue, pattern in _LINKS],
    address=re.compile(r"(?:^|[“，。！？\"])<phrase>(?:大人|啊|呀)?(?=[，。！？”\"])"),
    name_usage=re.compile(r"(?<![的之个做当作为有无没他她你其们])<phrase>"),
    couple_titles={},
    affection_words=frozenset("吻恋爱搂偎羞"),
    courtship_verbs={"吻": 1, "恋": 1, "爱": 0.5, "娶": 0.6, "嫁": 0.6},
    mutual_verbs=frozenset("吻娶嫁"),
    negations=frozenset("不没未莫休非若岂"),
    death_words=frozenset("死亡卒殁丧"),
    remarriage_words=frozenset("寡鳏续"),
    is_term=is_term,
    find_statements=find_statements,
    is_possible=is_possible,
    is_corroborated=is_corroborated,
    trusts_roles=False,  # 他 has no gender in older books, and 他哥哥 may be any cousin.
    # Surnames are common, wives keep their own, and given names do not indicate youth.
    ignored_features=frozenset(
        {
            *("has_same_surname", "surname_rarity", "surname_roles", "uses_husband_name"),
            *("coordination_count", "coordination_ratio"),
            *(f"{end}_narrated_given_name_share" for end in ("first", "second")),
        }
    ),
)
