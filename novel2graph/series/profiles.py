"""The attributes by which a character is identified in another volume."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from novel2graph.languages.language import load_language
from novel2graph.languages.names import NameParts
from novel2graph.model import DIRECTED_KINDS, Character, Gender, LanguageCode, Summary

MAX_COMPANION_COUNT = 8
MAX_COMPARED_FORM_COUNT = 10

type Profiles = Mapping[str, Profile]  # By character id.


@dataclass(frozen=True, eq=False)
class Profile:
    """A character in one volume, or in all the earlier ones.

    `forms` counts the uses of each name. `mention_share` is the fraction of a volume's mentions,
    and `rank` the index by mentions, in the volume where the character is most prominent.
    `companions` has the fraction of the character's relation weight that goes to each other id, and
    `roles` what the character is to it: "spouse", "parent" or "has parent".
    """

    id: str
    language: LanguageCode
    forms: Counter[NameParts]
    gender: Gender
    is_narrator: bool
    rank: int
    mention_share: float
    companions: Mapping[str, float]
    roles: Mapping[str, frozenset[str]]
    partner_names: frozenset[str] = frozenset()  # A wife may be "Mrs. Pell" or "Mrs. Owen".

    @cached_property
    def main_forms(self) -> tuple[NameParts, ...]:
        """The most used forms, in descending order of uses."""
        return tuple(form for form, _ in self.forms.most_common(MAX_COMPARED_FORM_COUNT))

    @cached_property
    def given_names(self) -> Counter[str]:
        """The uses of each given name, and of the formal names that it may be short for.

        "Wise" in "Wise Scarecrow" is not one: it is not listed or used alone, and there is no
        "Mr. Scarecrow".
        """
        rules = load_language(self.language).names
        single_words = {form.words[0] for form in self.forms if len(form.words) == 1}
        titled_surnames = {form.surname for form in self.forms if form.title and not form.given}
        counts = Counter[str]()
        for form, count in self.forms.items():
            is_attested = form.given in single_words or form.surname in titled_surnames - {""}
            if form.given and not form.epithet and (is_attested or self._has_listed_name(form)):
                counts.update(
                    dict.fromkeys((form.given, *rules.find_formal_names(form.given)), count)
                )
        return counts

    @cached_property
    def surnames(self) -> Counter[str]:
        """The uses of each surname. A single word with no title is ambiguous, and is excluded."""
        counts = Counter[str]()
        for form, count in self.forms.items():
            is_full = len(form.words) > 1 and (not form.epithet or self._has_listed_name(form))
            if form.surname and (is_full or (form.title and not form.epithet)):
                counts[form.surname] += count
            if form.words == (form.given,):  # The "Ivy" of "Mrs. Ivy" is no surname.
                counts[form.given] -= count
        return +counts

    def is_distinctive(self, form: NameParts) -> bool:
        """Return whether `form` is a distinctive name.

        True for "Ivy Pell", "Mrs. Pell" or "Ozma", and False for "Mary" or "the King".
        """
        if len(form.words) != 1:
            return bool(form.words)
        has_title = form.rank in ("male", "married", "unmarried", "office") and not form.given
        return has_title or not (form.epithet or self._has_listed_name(form))

    def find_role_ids(self, role: str) -> list[str]:
        """Return the ids of the characters to whom this one is `role`."""
        return [other_id for other_id, roles in self.roles.items() if role in roles]

    def _has_listed_name(self, form: NameParts) -> bool:
        return bool(form.words) and _is_listed_given_name(form.words[0], self.language)


def build_profiles(summary: Summary) -> dict[str, Profile]:
    """Return the profile of each character of `summary`, by id."""
    weights = defaultdict[str, dict[str, float]](dict)
    roles = defaultdict[str, dict[str, frozenset[str]]](dict)
    for relation in summary.relations:
        for one, other in ((relation.source, relation.target), (relation.target, relation.source)):
            if relation.weight and len(weights[one]) < MAX_COMPANION_COUNT:
                weights[one][other] = relation.weight
            if relation.kinds:
                roles[one][other] = frozenset(
                    f"has {kind}" if kind in DIRECTED_KINDS and one == relation.target else kind
                    for kind in relation.kinds
                )
    mention_count = sum(character.mentions for character in summary.characters) or 1
    profiles = {
        character.id: Profile(
            character.id,
            summary.language,
            _count_forms(character, summary.language),
            character.gender,
            character.narrator,
            rank,
            character.mentions / mention_count,
            _normalise_weights(weights[character.id]),
            roles[character.id],
        )
        for rank, character in enumerate(summary.characters)
    }
    return {id_: _add_partner_names(profile, profiles) for id_, profile in profiles.items()}


def merge_profiles(earlier: Profiles, later: Profiles) -> dict[str, Profile]:
    """Return one profile for each id of `earlier` and `later`, in descending mention share."""
    merged = {**earlier, **later}
    for id_ in earlier.keys() & later.keys():
        main, other = sorted((earlier[id_], later[id_]), key=lambda part: -part.mention_share)
        shared_ids = main.roles.keys() & other.roles.keys()
        merged[id_] = replace(
            main,
            forms=main.forms + other.forms,
            gender=other.gender if main.gender == "unknown" else main.gender,
            is_narrator=main.is_narrator or other.is_narrator,
            companions=Counter(main.companions) | Counter(other.companions),
            roles={**main.roles, **other.roles}
            | {shared: main.roles[shared] | other.roles[shared] for shared in shared_ids},
            partner_names=main.partner_names | other.partner_names,
        )
    return dict(sorted(merged.items(), key=lambda item: -item[1].mention_share))


@lru_cache(maxsize=10_000)
def _is_listed_given_name(word: str, language: LanguageCode) -> bool:
    rules = load_language(language).names
    return any(rules.parse_name(name).gender != "unknown" for name in rules.find_formal_names(word))


def _count_forms(character: Character, language: LanguageCode) -> Counter[NameParts]:
    forms = Counter[NameParts]()
    for alias, count in character.aliases.items():
        # Editions differ in hyphens: "Saw-Horse" and "Sawhorse".
        if count > 0 and (name := alias.replace("-", "").strip()):
            forms[_parse_name(name, language)] += count
    # A bare "King" fits every king, so it is kept only for a character with few other mentions.
    named = Counter({form: count for form, count in forms.items() if form.words})
    return named if named.total() * 5 > forms.total() else forms


@lru_cache(maxsize=10_000)
def _parse_name(name: str, language: LanguageCode) -> NameParts:
    return load_language(language).names.parse_name(name)


def _add_partner_names(profile: Profile, profiles: Profiles) -> Profile:
    partner_id = _find_partner_id(profile) if profile.gender == "female" else None
    if not partner_id or _find_partner_id(profiles[partner_id]) != profile.id:
        return profile
    partner = profiles[partner_id]
    most_used = partner.surnames.most_common(1) + partner.given_names.most_common(1)
    return replace(profile, partner_names=frozenset(name for name, _ in most_used))


def _find_partner_id(profile: Profile) -> str | None:
    """Return the id of the spouse of `profile`, or else of the lover with the greatest weight."""
    return next(iter(profile.find_role_ids("spouse") or profile.find_role_ids("lover")), None)


def _normalise_weights(weights: Mapping[str, float]) -> dict[str, float]:
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items()}
