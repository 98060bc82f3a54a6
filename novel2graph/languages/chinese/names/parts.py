"""Parsing of a Chinese name. As in English, `words` has the given name before the surname."""

import re
from collections import Counter
from collections.abc import Container
from functools import lru_cache
from typing import Literal, cast

from novel2graph.languages import load_word_table
from novel2graph.languages.chinese.prose import simplify_text
from novel2graph.languages.chinese.vocabulary import build_alternation, load_classes, load_words
from novel2graph.languages.names import NameParts, Rank
from novel2graph.model import Gender

SURNAMES = load_classes("surnames")
NAME_CHARACTERS = cast(dict[str, Gender], load_classes("name_characters"))
FOREIGN_SYLLABLES = load_words("foreign_syllables")
TITLES = {
    title: (cast(Rank, rank), cast(Gender, gender))
    for rank, gender, titles, *_ in load_word_table("zh", "titles")
    for title in titles.split()
}
AMBIGUOUS_TITLES = frozenset(
    title for row in load_word_table("zh", "titles") if len(row) > 3 for title in row[2].split()
)
ORDINALS = "大二三四五六七八九"
# 林姑娘, 邹七嫂, 方老先生, 兰姐儿
_TITLED_NAME = re.compile(rf"(.*?)([{ORDINALS}]?)([老少]?)({build_alternation(TITLES)})儿?")
_AGES: dict[str, Literal["elder", "young"]] = {
    **dict.fromkeys("父 母 太公 太夫人 太君 太后 太妃 姥姥".split(), "elder"),
    **dict.fromkeys("太爷 老爹 老丈 老汉 老儿 爷爷 夫人 太太 婆婆 妈妈 嬷嬷".split(), "elder"),
    **dict.fromkeys("公子 少爷 小姐 姑娘 丫头 妃 贵妃".split(), "young"),
}
_FAMILIAR_NAME = re.compile("[老小阿](.)")
_BIRTH_ORDER_NAME = re.compile(f"老([{ORDINALS}])")
_CONFERRED_NAME = re.compile(
    r"\w{1,3}(?:[王侯]|[公郡]主|国公)|\w[帝宗祖]|[先后]主|太?上皇"
    r"|[齐楚燕韩赵魏秦晋唐宋鲁吴越蜀郑卫梁]公"
)
_DOT = re.compile("[·。=-]")  # `simplify_text` turns a full stop into 。.


def find_surname(name: str) -> str:
    """Return the longest listed surname that begins `name`, or ""."""
    return next((name[:size] for size in (3, 2, 1) if name[:size] in SURNAMES), "")


def is_transliteration(name: str) -> bool:
    """Return whether `name` spells out a foreign name, and is not a surname and a given name."""
    is_too_long = len(name) > 3 or SURNAMES.get(find_surname(name)) != "sure"
    return len(name) > 2 and is_too_long and FOREIGN_SYLLABLES.issuperset(name)


@lru_cache(maxsize=50_000)
def is_conferred_name(name: str) -> bool:
    """Return whether `name` is a noble or regnal title, whose first character is no surname."""
    return bool(_CONFERRED_NAME.fullmatch(name))


@lru_cache(maxsize=50_000)
def parse_name(name: str) -> NameParts:
    """Return the parts of `name`, in simplified script. `generation` is a birth order.

    >>> parse_name("凤四老爹")[:6]
    ('老爹', 'male', ('凤',), '', '凤', 'male')
    """
    return parse_simplified_name(simplify_text(name), ())


def parse_simplified_name(name: str, known_names: Container[str]) -> NameParts:
    """Return the parts of `name`. An ambiguous title may follow any of `known_names`: 悠真君."""
    if birth_order := _BIRTH_ORDER_NAME.fullmatch(name):
        return NameParts(name, "kin", (), "", "", "unknown", generation=birth_order[1])
    if titled := _TITLED_NAME.fullmatch(name):
        stem, order, age, title = titled.groups()
        rank, gender = TITLES[title]
        if title.startswith("大") and rank != "office":
            order = order or "大" * (title[1:] in ("爷", "官人"))
        if stem in ("", "老", "小"):
            return NameParts(name, rank, (), "", "", gender, generation=order)
        has_stem = stem in SURNAMES or stem in known_names or (order and len(stem) == 1)
        if title not in AMBIGUOUS_TITLES or has_stem:
            parts = (
                build_surname_parts(stem)
                if stem in SURNAMES
                else parse_simplified_name(stem, known_names)
            )
            return parts._replace(
                title=age + title,
                rank=rank,
                gender=gender,
                generation=order,
                age="elder" if age == "老" else _AGES.get(title, ""),
            )
    if (familiar := _FAMILIAR_NAME.fullmatch(name)) and SURNAMES.get(familiar[1]) == "sure":
        return build_surname_parts(familiar[1])._replace(title=name[0], rank="office")
    if len(words := tuple(filter(None, _DOT.split(name)))) > 1:
        return NameParts("", "", words, words[0], words[-1], _infer_foreign_gender(words[0]))
    if is_transliteration(name):
        return NameParts("", "", (name,), name, "", _infer_foreign_gender(name))
    surname = find_surname(name)
    given = name[len(surname) :]
    if len(surname) > 1 and not given:
        return build_surname_parts(surname)
    max_length = 3 if SURNAMES.get(surname) == "japanese" else 2
    if not surname or not 0 < len(given) <= max_length or given in ("儿", surname):
        return build_given_name_parts(name)
    return build_full_name_parts(surname, given)


def add_title(parts: NameParts, titled: NameParts) -> NameParts:
    """Return the words of `parts` with the title, gender and birth order of `titled`."""
    return titled._replace(words=parts.words, given=parts.given, surname=parts.surname)


def build_surname_parts(surname: str) -> NameParts:
    return NameParts("", "", (surname,), "", surname, "unknown")


def build_given_name_parts(given: str) -> NameParts:
    return NameParts("", "", (given,), given, "", _infer_gender(given))


def build_full_name_parts(surname: str, given: str) -> NameParts:
    return NameParts("", "", (given, surname), given, surname, _infer_gender(given))


def _infer_gender(given: str) -> Gender:
    votes = Counter(NAME_CHARACTERS.get(character) for character in given)
    female_margin = votes["female"] - votes["male"]
    return "unknown" if not female_margin else "female" if female_margin > 0 else "male"


def _infer_foreign_gender(given: str) -> Gender:
    """Return "female" if `given` has a character that translators keep for women's names."""
    return "unknown" if set(given).isdisjoint("娜妮莉丽丝莎琳蕾娅娃薇玛芙茜蒂珊") else "female"


def find_formal_names(given: str) -> frozenset[str]:
    """Return `given` and a pet form for each of its characters: 兰 stands for 秋兰 and 小兰."""
    characters = given.removesuffix("儿").lstrip("阿小") if len(given) <= 2 else ""
    return frozenset({given, *(build_pet_form(c) for c in characters if c != "~")})


def build_pet_form(character: str) -> str:
    """Return `character` with a prefix that distinguishes it from a one-character given name."""
    return f"~{character}"
