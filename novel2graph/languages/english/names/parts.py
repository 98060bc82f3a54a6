"""Parsing of an English name into title, given name, surname and gender."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple, cast

from novel2graph.languages import load_word_list, load_word_table
from novel2graph.languages.names import NameParts, Rank
from novel2graph.model import Gender


class Title(NamedTuple):
    usual: str
    rank: Rank
    gender: Gender


def normalise_word(word: str) -> str:
    """Return `word` without case, accents or a final full stop: "Natásha" is "natasha"."""
    word = word.lower().rstrip(".")
    if word.isascii():
        return word
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def _load_genders(table: str) -> dict[str, Gender]:
    return {word: cast(Gender, gender) for word, gender in load_word_table("en", table)}


TITLES = {
    written: Title(usual, cast(Rank, rank), cast(Gender, gender))
    for written, usual, rank, gender in load_word_table("en", "titles")
}
GIVEN_NAMES = _load_genders("given_names")
ANIMAL_WORDS = _load_genders("animal_words")
PERSON_WORDS = _load_genders("person_nouns") | _load_genders("person_words") | ANIMAL_WORDS
RANK_INITIALS = {row[0]: row[1] for row in load_word_table("en", "rank_initials")}
_KINSHIP_TITLES = {
    written: Title(usual, "kin", cast(Gender, gender))
    for written, usual, gender in load_word_table("en", "kin_names")
}
_HONORIFIC_SUFFIXES = {
    separator + written: Title(usual, cast(Rank, rank), cast(Gender, gender))
    for written, usual, rank, gender, joining in load_word_table("en", "honorific_suffixes")
    for separator in ("-" if joining == "hyphen" else "- ")
}
_NO_TITLE = Title("", "", "unknown")
_CONNECTIVES = load_word_list("en", "particles") | {"of", "the"}
_GENERATION_PREFIXES = dict.fromkeys(["old", "big", "lao"], "senior")
_GENERATION_PREFIXES |= dict.fromkeys(["young", "little", "xiao"], "junior")
_GENERATION_SUFFIXES = {"sr": "senior", "senior": "senior", "jr": "junior", "junior": "junior"}
_NUMERAL = re.compile(r"[ivx]{2,}")
_NICKNAME_QUOTE = re.compile(r"""["“”‘]|(?<!\S)['’]|['’](?!\S)""")
# St. Clair and Ó Briain are one word of a name, and Abu Samir is not Samir.
_BOUND_PREFIX = re.compile(r"\b(st|abu|abou|umm|abd|abdel|ó|ní|uí)\.? (?=\w)", re.IGNORECASE)
_TEKNONYM_GENDERS: dict[str, Gender] = {"abu": "male", "abou": "male", "umm": "female"}
_ARABIC_ARTICLE = re.compile(r"\b([ae]l)-(?=\w{3})", re.IGNORECASE)
_PATRONYMIC = re.compile(
    r".{2,}(?:[oe][vw](?:[iy]t?s?ch|na)|[iy]t?chna|[^w]itch|[^w]ych)|(?:il.?|kuzm|fom|luk|nikit)ich"
)
_PATRONYMIC_ENDING = re.compile(r"(?:(?<=[oe])[vw])?[iy]t?s?ch$")
_PINYIN = r"(?:[zcs]h|[^aeiouv\W])(?:[iu]?(?:[ae]ng?|a[oi]|ei|[aeo])|i?ong|ou|ing?|i?u|u[in]|i)"
_HANGUL = r"(?:ch|[bdghjkmnstw])?y?(?:eo|eu|ae|oo|ee|oung|[aiou]|on(?<=won))(?:ng|[nk])?"
_EAST_ASIAN_GIVEN_NAME = re.compile(
    rf"(?:{_PINYIN}){{1,2}}|{_HANGUL}-?{_HANGUL}|\w{{2,5}}-\w{{2,5}}"
)
_PINYIN_PET_FORM = re.compile(rf"ah?-({_PINYIN})|((?:{_PINYIN}){{1,2}})['-]er")
_HYPOCORISTIC_ENDING = re.compile(r"(?<=...)(?:ie|ey|y|kins?)$")
_DIMINUTIVE_ENDING = re.compile(
    r"(?<=...)(?:[eo]nka|[oe]t?chka|[uy]shka|y?usha|ya|c?it[oa]|inh[oa]|chen|lein|ette)$"
)


@lru_cache(maxsize=50_000)
def parse_name(name: str) -> NameParts:
    words = _move_head_last(_split_words(name))
    generation = ""
    if len(words) > 1 and words[0] in _GENERATION_PREFIXES:
        generation = _GENERATION_PREFIXES[words.pop(0)]
    title = _pop_title(words)
    if name.partition(" ")[0] in RANK_INITIALS or name.lower().startswith("detective"):
        title = title._replace(gender="unknown")  # Modern ranks do not imply a man.
    honorific = _pop_honorific_suffix(words)
    title = title if title.usual else honorific
    last_word = "".join(words[-1:]) or normalise_word(name.rpartition(" ")[2])
    epithet = last_word in PERSON_WORDS or last_word in load_word_list("en", "peoples")
    if len(words) > 1 and (words[-1] in _GENERATION_SUFFIXES or _NUMERAL.fullmatch(words[-1])):
        generation = _GENERATION_SUFFIXES.get(words[-1], words[-1])
        words.pop()
    # "Di Pell" has a given name, where "di Lana" and "Signor Di Lana" have none.
    is_particle_given_name = not title.usual and name[0].isupper() and words[0] in GIVEN_NAMES
    is_particle_given_name = is_particle_given_name and not _ARABIC_ARTICLE.match(name)
    after_particle = bool(words) and words[0] in _CONNECTIVES and not is_particle_given_name
    kept = [
        w
        for n, w in enumerate(words[:-1])
        if w not in _CONNECTIVES or (is_particle_given_name and not n)
    ]
    words = kept + words[-1:]

    husband = ""
    is_married_style = title.rank == "married" and title.usual != "dona" and len(words) > 1
    if is_married_style and GIVEN_NAMES.get(words[0]) != "female":
        husband, words = words[0], words[-1:]
    given, surname = _split_given_and_surname(words, title, after_particle)
    if pet_form := _PINYIN_PET_FORM.fullmatch("".join(words[-1:])):
        given = words[-1] = pet_form[1] or pet_form[2]
        surname = "".join(words[-2:-1])
    gender = GIVEN_NAMES.get(given) or _infer_gender(words)
    if title.gender != "unknown" and (title.rank != "office" or given not in GIVEN_NAMES):
        gender = title.gender
    return NameParts(
        title.usual, title.rank, tuple(words), given, surname, gender, husband, generation, epithet
    )


def is_title_modifier(word: str, next_word: str) -> bool:
    """Return whether `word` qualifies the title `next_word`, as in "deputy director"."""
    rank = TITLES.get(next_word, _NO_TITLE).rank
    return word in load_word_list("en", "title_modifiers") and rank in ("office", "kin")


def _split_words(name: str) -> list[str]:
    """Return the normalised words of `name`, with one spelling for each rank and patronymic."""
    text = _NICKNAME_QUOTE.sub(" ", name).strip() or name
    first, *rest = _BOUND_PREFIX.sub(r"\1-", _ARABIC_ARTICLE.sub(r"\1 ", text)).split()
    words = [normalise_word(word) for word in (RANK_INITIALS.get(first, first), *rest)]
    modifier, _, head = words[0].partition("-")
    if rest and head in TITLES and (modifier in TITLES or is_title_modifier(modifier, head)):
        words[:1] = [modifier, head]  # Lieutenant-Colonel
    if len(words) > 2 and is_title_modifier(*words[:2]):
        del words[0]
    return [
        _PATRONYMIC_ENDING.sub(lambda match: "vich" if match[0][0] in "vw" else "ich", word)
        if _PATRONYMIC.fullmatch(word) and "v" in word.replace("w", "v")
        else word
        for word in words
    ]


def _pop_honorific_suffix(words: list[str]) -> Title:
    """Remove the honorific that ends `words` (Mori-san, Kemal Bey), and return it."""
    match = re.fullmatch(r"(.{2,})([- ]\w+)", " ".join(words))
    if not match or match[2] not in _HONORIFIC_SUFFIXES:
        return _NO_TITLE
    if "-" in words[-1] and (words[-1] in GIVEN_NAMES or words[-1] in _KINSHIP_TITLES):
        return _NO_TITLE  # Min-ji, Onii-chan
    words[:] = match[1].split()
    return _HONORIFIC_SUFFIXES[match[2]]


def _infer_gender(words: list[str]) -> Gender:
    """Return the gender that a kinship term, teknonym, patronymic or noun in `words` implies."""
    last_word = "".join(words[-1:])
    if len(words) == 1 and last_word in _KINSHIP_TITLES:
        return _KINSHIP_TITLES[last_word].gender
    if words and (gender := _TEKNONYM_GENDERS.get(words[0].partition("-")[0])):
        return gender
    if any(word.endswith("na") and _PATRONYMIC.fullmatch(word) for word in words):
        return "female"
    return PERSON_WORDS.get(last_word, "unknown")


def _move_head_last(words: list[str]) -> list[str]:
    """Return `words` with the head noun last: the Steward of Orn is a steward.

    A title stays first, since the Duke of Orn may be called Orn.
    """
    of_index = words.index("of") if "of" in words[1:-1] else 0
    if not of_index or words[of_index - 1] in TITLES or words[of_index - 1] not in PERSON_WORDS:
        return words
    return ["-".join(words[of_index:][::-1]), *words[:of_index]]


def _pop_title(words: list[str]) -> Title:
    """Remove the leading titles of `words`, and return the most informative one."""
    titles: list[Title] = []
    while words and (words[0] in TITLES or (titles and words[0] in ("the", "le", "la"))):
        is_last = len(words) == 1 and words[0] not in ("dr", "doctor")
        if is_last and titles and titles[-1].rank in ("male", "married", "unmarried"):
            break  # Mr. King
        titles.append(TITLES.get(words.pop(0), _NO_TITLE))
    if (
        len(words) > 1
        and not titles
        and words[0] in _KINSHIP_TITLES
        and words[0] not in GIVEN_NAMES
    ):
        return _KINSHIP_TITLES[words.pop(0)]
    # Any occupation can be a title: Boss Crane.
    is_occupation = len(words) > 1 and words[0] in PERSON_WORDS and words[0] not in GIVEN_NAMES
    if is_occupation and not titles and words[1] not in PERSON_WORDS and words[1] != "of":
        return Title(words[0], "office", PERSON_WORDS[words.pop(0)])
    # The last of several offices is the head: a Detective Inspector is an inspector.
    personal = (title for title in titles if title.rank != "office" and title.gender != "unknown")
    return next(personal, next((title for title in reversed(titles) if title.usual), _NO_TITLE))


def _split_given_and_surname(
    words: list[str], title: Title, after_particle: bool
) -> tuple[str, str]:
    if len(words) == 2 and _is_surname_first(*words):
        return words[1], words[0]
    if len(words) > 1:
        return words[0], "" if _PATRONYMIC.fullmatch(words[-1]) else words[-1]
    word = "".join(words)
    takes_surname = title.rank in ("male", "married", "office") or after_particle
    takes_surname = takes_surname and title.usual not in ("don", "dona")
    is_given = title.usual == "sir" or (word in GIVEN_NAMES and not takes_surname)
    return (word, "") if is_given else ("", word)


def _is_surname_first(first_word: str, last_word: str) -> bool:
    """Return whether `first_word` is an East Asian surname: Lin Yue, but not Kim Carter."""
    is_surname = first_word in load_word_list("en", "leading_surnames")
    return is_surname and bool(_EAST_ASIAN_GIVEN_NAME.fullmatch(last_word))


@cache
def _load_nicknames() -> dict[str, set[str]]:
    names_by_nickname = defaultdict(set)
    for name, nickname in load_word_table("en", "nicknames"):
        names_by_nickname[normalise_word(nickname)].add(normalise_word(name))
    return names_by_nickname


@lru_cache(maxsize=50_000)
def find_formal_names(word: str) -> frozenset[str]:
    """Return `word`, the names that it may be short for, and its stem without a diminutive."""
    stem = _HYPOCORISTIC_ENDING.sub("", word)
    names = {word, stem, re.sub(r"(.)\1$", r"\1", stem)}
    for spelling in (word,) if stem == word else (word, f"{stem}ie", f"{stem}y"):
        names.update(_load_nicknames().get(spelling, ()))
    if pet_form := _PINYIN_PET_FORM.fullmatch(word):
        names.add(pet_form[1] or pet_form[2])
    if (root := _DIMINUTIVE_ENDING.sub("", word)) != word:  # Dunechka is Dunya, so Avdotya.
        for base in (root + ending for ending in ("", "a", "e", "o", "ya", "ia")):
            if base in GIVEN_NAMES or base in _load_nicknames():
                names |= {base, *_load_nicknames().get(base, ())}
    return frozenset(names)
