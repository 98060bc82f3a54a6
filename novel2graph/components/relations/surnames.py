"""Features from shared surnames and titles such as Mr., Mrs. and Miss."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from novel2graph.components.relations.records import FeatureItems
from novel2graph.languages.language import load_language
from novel2graph.languages.names import NameParts
from novel2graph.model import Character, Gender, LanguageCode

MIN_FORMAL_SHARE = 0.4  # Of a man's name mentions.
MAX_SURNAME_BEARERS = 12  # Only the most mentioned bearers of a surname form candidates.
# Votes on whether a word is a given name or a surname. A word alone has one.
FULL_NAME_VOTES, TITLED_NAME_VOTES = 10, 3
CountedNames = Sequence[tuple[NameParts, int]]


class SurnameFeatures:
    """A surname index. `clergy` mostly have a non-family kinship title: Father Pell."""

    def __init__(self, characters: Sequence[Character], language: LanguageCode) -> None:
        self.parse_name = load_language(language).names.parse_name
        terms = load_language(language).kin.terms
        self._names = {
            character.id: [(self.parse_name(alias), n) for alias, n in character.aliases.items()]
            for character in characters
        }
        book_votes = _count_surname_votes([each for own in self._names.values() for each in own])
        self._roles: dict[str, dict[str, str]] = {}
        self._given_names: dict[str, set[str]] = {}
        self._bearers: dict[str, list[str]] = defaultdict(list)
        for character in sorted(characters, key=lambda character: -character.mentions):
            names = self._names[character.id]
            votes = _count_surname_votes(names)
            # "Mrs. Owen" has no surname, and "Pell" alone has one, by the other names of the book.
            surnames = {
                name.surname
                for name, _ in names
                if (name.given and votes[name.surname] > 0)
                or (votes[name.surname] >= 0 and book_votes[name.surname] > 0)
            }
            self._roles[character.id] = _compute_surname_roles(names, surnames, character.gender)
            self._given_names[character.id] = {
                name.given or name.surname for name, _ in names if not _get_husband_name(name)
            } - {"", *surnames}
            for surname in self._roles[character.id]:
                self._bearers[surname].append(character.id)
        titles = {word for word, term in terms.items() if "title" in term.flags}
        self.clergy = frozenset(
            character_id for character_id, names in self._names.items() if _is_clergy(names, titles)
        )

    def generate_pairs(self) -> Iterator[tuple[str, str]]:
        for bearers in self._bearers.values():
            yield from combinations(bearers[:MAX_SURNAME_BEARERS], 2)
        by_given_name = {
            name: character_id
            for character_id, names in reversed(self._given_names.items())
            for name in names
        }
        for wife, names in self._names.items():
            for name, _ in names:
                if (husband := by_given_name.get(_get_husband_name(name), wife)) != wife:
                    yield wife, husband

    def compute_features(self, one: str, other: str) -> FeatureItems:
        first_roles, second_roles = self._roles[one], self._roles[other]
        shared = [surname for surname in first_roles if surname in second_roles]
        if shared:
            surname = max(
                shared, key=lambda name: "married" in (first_roles[name], second_roles[name])
            )
            yield "has_same_surname", 1
            yield "surname_rarity", 2 / len(self._bearers[surname])
            yield f"surname_roles={first_roles[surname]},{second_roles[surname]}", 1
        elif first_roles and second_roles:
            yield "has_different_surname", 1
            yield "has_different_surname_first_married", set(first_roles.values()) == {"married"}
            yield "has_different_surname_second_married", set(second_roles.values()) == {"married"}
        yield "has_same_given_name", not self._given_names[one].isdisjoint(self._given_names[other])
        uses_husband_name = self._uses_husband_name(one, other)
        yield "uses_husband_name", uses_husband_name
        yield "uses_other_husband_name", not uses_husband_name and self._uses_any_husband_name(one)

    def is_surname(self, word: str, character_id: str) -> bool:
        return word in self._roles[character_id]

    def is_wife_name(self, name: NameParts, husband: str) -> bool:
        """Return whether a wife of `husband` could have `name`: Mrs. Pell or Mrs. Owen."""
        has_surname = name.surname in self._roles[husband]
        has_given_name = _get_husband_name(name) in self._given_names[husband]
        return has_surname and has_given_name if name.husband else has_surname or has_given_name

    def _uses_husband_name(self, wife: str, husband: str) -> bool:
        """Return whether `wife` uses the name of `husband`: Mrs. Owen Pell and Owen."""
        return any(
            _get_husband_name(name) in self._given_names[husband]
            and self.is_wife_name(name, husband)
            for name, _ in self._names[wife]
        )

    def _uses_any_husband_name(self, wife: str) -> bool:
        names = (name for name, _ in self._names[wife] if name.husband)
        men = (man for name in names for man in self._bearers[name.surname][:MAX_SURNAME_BEARERS])
        return any(self._uses_husband_name(wife, man) for man in men)

    def find_husband(self, wife: str, rank: str) -> str | None:
        """Return the character who most often has the name `wife` under a title of `rank`."""
        parts = self.parse_name(wife)
        words = (*parts.husband.split(), *parts.words)
        bearers = self._bearers.get(words[-1], []) if words and parts.rank == "married" else []
        counts = {
            character_id: sum(
                n for name, n in self._names[character_id] if name[1:3] == (rank, words)
            )
            for character_id in bearers[:MAX_SURNAME_BEARERS]
        }
        return max(filter(counts.get, counts), key=counts.__getitem__, default=None)


def _count_surname_votes(names: CountedNames) -> Counter[str]:
    """Return for each word of `names` its votes as a surname, less those as a given name."""
    votes = Counter[str]()
    for name, count in names:
        weight = FULL_NAME_VOTES if name.given and name.surname else TITLED_NAME_VOTES
        votes[name.surname] += count * weight * bool(name.given or name.rank)
        votes[name.given] -= count * (weight if name.surname else 1)
    del votes[""]
    return votes


def _is_clergy(names: CountedNames, family_titles: Collection[str]) -> bool:
    titled = [(name, count) for name, count in names if name.rank == "kin" and name.words]
    # "Father" alone is as much a priest's name as a parent's.
    total = sum(count for name, count in names if name.words)
    is_majority = 2 * sum(count for _, count in titled) > total
    return is_majority and not any(name.title in family_titles for name, _ in titled)


def _get_husband_name(name: NameParts) -> str:
    """Return the husband's given name that `name` may contain: "Mrs. Owen Pell", "Mrs. Owen"."""
    return name.husband or (
        name.words[0] if name.rank == "married" and len(name.words) == 1 else ""
    )


def _compute_surname_roles(
    names: CountedNames, surnames: Collection[str], gender: Gender
) -> dict[str, str]:
    """Map each of `surnames` to the role under it of the character with `names`.

    A man is "formal_male" if he is often mentioned by title or surname.
    """
    by_surname: dict[str, list[tuple[NameParts, int]]] = defaultdict(list)
    for name, count in names:
        if name.surname in surnames:
            by_surname[name.surname].append((name, count))
    if gender == "female":
        return {surname: _infer_marital_status(forms) for surname, forms in by_surname.items()}
    formal = sum(
        n for name, n in names if name.rank or (name.surname in surnames and not name.given)
    )
    role = (
        "formal_male"
        if formal > MIN_FORMAL_SHARE * sum(count for _, count in names)
        else "informal_male"
    )
    return dict.fromkeys(by_surname, role if gender == "male" else "unknown")


def _infer_marital_status(names: CountedNames) -> str:
    """Return "married", "unmarried" or, if `names` have no title, "woman".

    Lady Ivy Pell may be unmarried.
    """
    married = sum(
        count
        for name, count in names
        if name.rank == "married" or (name.rank in ("noble", "kin") and not name.given)
    )
    single = sum(count for name, count in names if name.rank == "unmarried")
    return "married" if married > single else "unmarried" if single else "woman"
