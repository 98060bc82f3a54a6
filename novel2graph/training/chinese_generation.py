"""Generated modern Chinese text with complete name labels, from clauses and jieba's dictionary.

The annotated novels are mostly classical. Without this text the tagger takes recurring modern
words for names, and misses names in modern contexts.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import distribution
from itertools import accumulate

from novel2graph.files import TRAINING_DATA
from novel2graph.languages import load_word_list
from novel2graph.languages.chinese.clauses import NOUNS
from novel2graph.languages.chinese.names.parts import (
    FOREIGN_SYLLABLES,
    NAME_CHARACTERS,
    SURNAMES,
    TITLES,
    find_surname,
    is_transliteration,
    parse_name,
)
from novel2graph.languages.chinese.segments import NAME_TAGS, segment_text
from novel2graph.languages.chinese.vocabulary import load_words
from novel2graph.training.chinese_texts import Label, Piece

TOPIC_RATE = 0.35  # The share of content words that repeat an earlier one of the text.
RANDOM_CLAUSE_RATE = 0.3  # The share of clauses that are random words, with no grammar.
# Shares of repeated paragraphs. A stock phrase has the n-gram counts of a name, and is none.
REPEAT_RATES = (0, 0, 0, 0.15, 0.6)
GROUP_RATE = 0.15  # The old novels name few groups, so some of their places become groups.
AFFIXES = frozenset("阿小老儿子大二三四五六七八九王帝")  # A replaced name keeps these.
_SLOT_TAGS = {"N": "n", "V": "v", "A": "a", "D": "d", "I": "i"}
_SLOT_LABELS: dict[str, Label] = {"P": "PER", "L": "LOC", "O": "ORG"}
_TERM_ENDINGS = "丹诀术功剑刀气力兽石符阵法器拳掌草果甲珠鼎火光体期级者师卡机虫狼"
_COMMON_SURNAMES = (
    "李王张刘陈杨赵黄周吴徐孙胡朱高林何郭马罗方叶江白唐沈顾许于安金夏苏秦萧陆楚宁云韩"
)
_COMMON_ENDINGS = {"LOC": "城城城山山州国界域谷村镇市殿峰岛", "ORG": "宗宗门派帮会盟教族军队"}
_PLACE_STEM_CHARACTERS = (
    "东西南北中天地玄黄青白黑赤紫金银铁云风雷雪冰火炎水星月日阳阴龙凤虎狼鹤神魔仙妖鬼灵圣"
    "万千百九三长永安平宁临落望飞幽荒古苍碧清寒松竹枫柳桃梅石沙海江"
)
_TITLES = list(TITLES)
_SYLLABLES = sorted(FOREIGN_SYLLABLES)


def read_dictionary() -> Iterator[tuple[str, int, str]]:
    """Yield the word, frequency and tag of each entry of jieba's dictionary."""
    path = distribution("jieba").locate_file("jieba/dict.txt")
    for word, frequency, tag in map(str.split, path.read_text(encoding="utf-8").splitlines()):
        yield word, int(frequency), tag


def _classify_entry(word: str, frequency: int, tag: str) -> str:
    """Return the pool of a dictionary entry, or "". Name tags are often wrong: 明白, 城市."""
    if tag in (*NAME_TAGS, "ns") and len(word) > 1 and FOREIGN_SYLLABLES.issuperset(word):
        return "place" if tag == "ns" else "foreign" * (SURNAMES.get(word[0]) != "sure")
    if tag in NAME_TAGS and len(word) == 3 and SURNAMES.get(word[0]) == "sure":
        return "person"
    if tag in NAME_TAGS and len(word) > 1:
        return "n" * (len(word) == 2 and frequency > 200 and SURNAMES.get(word[0]) != "sure")
    if tag == "ns":
        is_place = len(word) > 2 and word[-1] in load_word_list("zh", "place_endings")
        return "place" * (is_place or (len(word) > 1 and word[-1] in "州国阳京洲"))
    if tag == "nt":
        return "group" * (len(word) < 8 and word.endswith(("大学", "队", "公司", "学院", "银行")))
    return "" if tag == "nz" or frequency < 5 else tag


class TextGenerator:
    """Draws words, names and whole texts from the dictionary `entries`."""

    def __init__(
        self, entries: Iterable[tuple[str, int, str]], labels: Mapping[str, Label], seed: int = 0
    ) -> None:
        """`labels` has the annotated strings, whose places and common words join the pools."""
        self.random = random.Random(seed)
        pools = defaultdict[str, dict[str, float]](dict)
        for word, frequency, tag in entries:
            pool = {"LOC": "place", "PER": ""}.get(labels.get(word, ""))
            if pool is None:
                is_word = labels.get(word) == "word" and len(word) == 2
                pool = "n" if is_word else _classify_entry(word, frequency, tag)
            if pool in ("person", "foreign", "place", "group"):
                pools[pool][word] = frequency**0.4
            elif pool:
                pools[pool][word] = pools["any"][word] = frequency**0.8
                if len(word) == 1 or (len(word) == 2 and pool in ("n", "a")):
                    pools[f"length{len(word)}"][word] = frequency**0.4
        self.places = frozenset(pools["place"])
        self._pools = {
            name: (list(pool), list(accumulate(pool.values()))) for name, pool in pools.items()
        }
        lines = (TRAINING_DATA / "zh" / "clauses.txt").read_text(encoding="utf-8").splitlines()
        self._clauses = [c for line in lines if not line.startswith("#") for c in line.split()]
        self._nouns, self._name_characters = sorted(NOUNS), list(NAME_CHARACTERS)
        self._surnames = {k: sorted(load_words("surnames", k)) for k in set(SURNAMES.values())}

    def draw_word(self, pool: str) -> str:
        words, weights = self._pools[pool]
        return self.random.choices(words, cum_weights=weights)[0]

    def generate_text(self, length: int) -> list[list[Piece]]:
        """Return paragraphs of about `length` characters, with recurring names and words."""
        style = self.random.choices(("chinese", "foreign", "japanese"), (14, 5, 1))[0]
        name_count = 4 + int(length**0.5 / 2)
        names = {
            "P": [self._draw_aliases(style) for _ in range(name_count)],
            "L": [[self.draw_place("LOC")] for _ in range(name_count)],
            "O": [[self.draw_place("ORG")] for _ in range(name_count // 2)],
        }
        draw_word = self._create_word_source()

        def fill_slot(slot: str) -> Piece:
            if slot in names:  # The ranks are log-uniform, as in Zipf's law.
                rank = int((len(names[slot]) + 1) ** self.random.random()) - 1
                return Piece(self.random.choice(names[slot][rank]), _SLOT_LABELS[slot])
            if slot == "R":
                return Piece(self.random.choice(self._nouns), "text")
            pool = "any" if slot == "W" else _SLOT_TAGS.get(slot)
            return Piece(draw_word(pool) if pool else slot, "text")

        paragraphs: list[list[Piece]] = []
        repeat_rate = self.random.choice(REPEAT_RATES)
        while length > 0:
            if paragraphs and self.random.random() < repeat_rate:
                paragraphs.append(self.random.choice(paragraphs))
            else:
                slots = re.findall("[A-Z]|[^A-Z]+", self._draw_slots())
                paragraphs.append(list(map(fill_slot, slots)))
            length -= sum(len(piece.text) for piece in paragraphs[-1])
        return paragraphs

    def replace_words(self, pieces: Iterable[Piece], rate: float) -> Iterator[Piece]:
        """Yield `pieces` with a share `rate` of their content words replaced by modern ones."""
        draw_word = self._create_word_source()
        for piece in pieces:
            if piece.label == "text":
                words = (
                    draw_word(tag)
                    if len(word) > 1 and tag in _SLOT_TAGS.values() and self.random.random() < rate
                    else word
                    for word, tag in segment_text(piece.text).words.values()
                )
                piece = Piece("".join(words), "text")
            yield piece

    def replace_names(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """Yield `pieces` with each part of a name replaced, the same way wherever it occurs."""
        style = self.random.choices(("chinese", "foreign", "japanese"), (16, 2, 1))[0]

        @cache
        def replace_part(part: str, is_surname: bool, style: str) -> str:
            if not part or style == "foreign":
                return part and self.draw_foreign_word()
            if is_surname:
                return self.draw_surname(style)
            if style == "japanese" or (len(part) == 2 and AFFIXES.isdisjoint(part)):
                return (
                    self.draw_given_name(1) * 2 if part == part[0] * 2 else self.draw_given_name(2)
                )
            return (
                "".join(c if c in AFFIXES else self.draw_given_name(1) for c in part[:2]) + part[2:]
            )

        @cache
        def replace_name(piece: Piece) -> Piece:
            name, label = piece
            if label != "PER":
                is_kept = self.random.random() < 0.4 or name[1:] in ("家", "府", "宅")
                label = "ORG" if self.random.random() < GROUP_RATE else label
                return piece if is_kept else Piece(self.draw_place(label), label)
            parts = parse_name(name)
            if "·" in name or is_transliteration(parts.given):
                words = (replace_part(word, False, "foreign") for word in parts.words)
                return Piece("·".join(words) + parts.title, label)
            own_style = "japanese" if SURNAMES.get(parts.surname) == "japanese" else style
            surname = replace_part(parts.surname, True, own_style)
            given = replace_part(parts.given, False, own_style)
            if own_style == "foreign" and surname and given:
                return Piece(f"{given}·{surname}" if len(name) > 2 else given, label)
            head, _, tail = name.partition(parts.surname + parts.given)
            if tail in TITLES and self.random.random() < 0.3:
                tail = self.random.choice(_TITLES)
            return Piece(head + surname + given + tail, label)

        return (replace_name(p) if p.label in _SLOT_LABELS.values() else p for p in pieces)

    def draw_place(self, label: Label) -> str:
        """Return a real or made-up name of a place, or of a group if `label` is "ORG"."""
        if self.random.random() < (0.3 if label == "LOC" else 0.15):
            return self.draw_word("place" if label == "LOC" else "group")
        stems = (
            self.draw_given_name(2),
            "".join(self.random.choices(_PLACE_STEM_CHARACTERS, k=2)),
            self.draw_word("length2"),
            self.draw_foreign_word(),
            self.random.choice(_PLACE_STEM_CHARACTERS),
        )
        stem = self.random.choices(stems, (6, 6, 4, 2, 1))[0]
        if self.random.random() < 0.4:
            return stem + self.random.choice(_COMMON_ENDINGS[label])
        endings = load_word_list("zh", "place_endings" if label == "LOC" else "group_endings")
        return stem + self.random.choice(sorted(endings))

    def draw_foreign_word(self) -> str:
        if self.random.random() < 0.6:
            return self.draw_word("foreign")
        return "".join(self.random.choices(_SYLLABLES, k=self.random.choice((2, 3, 3, 4))))

    def draw_surname(self, style: str) -> str:
        if style == "japanese":
            first, second = self.random.choices(self._surnames["japanese"], k=2)
            return first if self.random.random() < 0.7 else first[0] + second[-1]
        if self.random.random() < 0.03:
            return self.draw_given_name(1)
        pools = (_COMMON_SURNAMES, self._surnames["sure"], self._surnames["maybe"])
        return self.random.choice(self.random.choices(pools, (4, 4, 2))[0])

    def draw_given_name(self, length: int) -> str:
        source = self.random.random()
        if source < 0.25:
            return self.draw_word("person")[-length:]
        if source < 0.33:
            return self.draw_word(f"length{length}")
        return "".join(
            self.random.choice(self._name_characters)
            if (share := self.random.random()) < 0.4
            else self.random.choice(self.draw_word("person" if share < 0.85 else "length2")[-2:])
            for _ in range(length)
        )

    def _draw_aliases(self, style: str) -> list[str]:
        """Return the names of one person. A name is repeated in proportion to its frequency."""
        title = self.random.choice(_TITLES)
        if self.random.random() < (0.85 if style == "foreign" else 0.04):
            given, surname = self.draw_foreign_word(), self.draw_foreign_word()
            return [*[given] * 8, surname, f"{given}·{surname}", surname + title * (len(title) > 1)]
        surname = self.draw_surname(style)
        given = self.draw_given_name(2 if style == "japanese" else self.random.choice((1, 2, 2)))
        pet_names = (f"小{given[-1]}", f"阿{given[-1]}", given[-1] * 2, f"{given[-1]}儿")
        other = self.random.choice((*pet_names, f"老{surname}", f"小{surname}", given + title))
        names = [surname + given, surname + title, other, given if len(given) > 1 else other]
        real_name = self.draw_word("person")
        if self.random.random() < 0.12 and find_surname(real_name):
            return [real_name]
        return [*names, *self.random.choices(names, (14, 2, 2, 2)) * 12]

    def _create_word_source(self) -> Callable[[str], str]:
        """Return a function that draws from a pool, and repeats some words as a book does."""
        drawn = defaultdict[str, list[str]](list)

        def draw_word(pool: str) -> str:
            if drawn[pool] and self.random.random() < TOPIC_RATE:
                return drawn[pool][int(len(drawn[pool]) ** self.random.random()) - 1]
            word = self.draw_word(pool)
            if pool == "n" and self.random.random() < 0.06:  # A coined term, such as 聚气丹.
                word = word[: self.random.choice((1, 2))] + self.random.choice(_TERM_ENDINGS)
            drawn[pool].append(word)
            return word

        return draw_word

    def _draw_slots(self) -> str:
        """Return a paragraph of clauses with unfilled slots. W stands for any word."""
        paragraph, is_quoted = "", False
        for _ in range(self.random.randint(2, 9)):
            if self.random.random() < RANDOM_CLAUSE_RATE:
                slots = ("W", "N", "V", "的", "了", "P", "L", "R")
                count = self.random.randint(2, 8)
                clause = "".join(self.random.choices(slots, (40, 6, 6, 4, 2, 4, 2, 1), k=count))
            else:
                clause = self.random.choice(self._clauses)
            paragraph += clause
            if clause.endswith("“"):
                is_quoted = True
                paragraph += self.random.choice(("", "", "", "P，", "R，"))
            elif is_quoted and self.random.random() < 0.5:
                is_quoted = False
                paragraph += self.random.choice("。！？") + "”"
            else:
                paragraph += self.random.choices(("，", "。", "！", "", "W"), (10, 3, 1, 3, 3))[0]
        return paragraph.rstrip("，。！") + "。"
