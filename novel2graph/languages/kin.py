"""Language-specific rules for relation extraction.

Patterns are regular expressions over part of a lower-case sentence, its tokens joined by
`KinRules.separator`. A name appears as `<name:7>`, a resolved pronoun as `<her:7>` (7 is the token
index), and the kinship term as `<kin>`. So "Ivy met her sister Nora" is
`<name:0> met <her:2> <kin> <name:4>`.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, cast

from novel2graph.document import AnnotatedDocument
from novel2graph.languages import load_word_table
from novel2graph.model import Character, Gender, Kind, LanguageCode

NAME = r"<name:\d+>"
PERSON = r"<[^ <>:]+:\d+>"

Construction = Literal[
    "apposition",
    "aside",
    "predicate",
    "address",
    "title",
    "role",
    "shared",
    "nearby",
    "couple",
    "sentence",
    "taught",
    "courtship",
    "recurring",
]
STATEMENT_CONSTRUCTIONS = (
    "apposition",
    "aside",
    "predicate",
    "couple",
    "sentence",
    "taught",
    "recurring",
)
# These depend on a speaker or a referent.
DIALOGUE_CONSTRUCTIONS = ("address", "title", "role", "shared")


class KinshipTerm(NamedTuple):
    """A kinship term. "Aunt" denotes the source of its kind and "niece" the target.

    `flags` may hold: "plural"; "address" ("Yes, Papa"); "title" ("Aunt Ivy"); "half" (a sibling
    through one parent); "event" ("wedding", which has no referent); "courtesy" ("Listen, son",
    which is also said to strangers).
    """

    kind: Kind
    is_source: bool
    gender: Gender
    flags: frozenset[str]


class LinkPattern(NamedTuple):
    """A pattern that links a kinship phrase, written `<phrase>`, to its referents.

    Its group `who` holds the referents. Where the phrase has no owner, the group `whose` may give
    one: "Ivy and Nora were sisters".
    """

    construction: Construction
    pattern: re.Pattern[str]


class Statement(NamedTuple):
    """An assertion at `token` that `relative` is `owner`'s `term`."""

    relative: str
    term: KinshipTerm
    owner: str
    token: int
    name_count: int = 2  # Or 1, where the owner is as ambiguous as a pronoun.
    construction: Construction = "apposition"


TermMatches = Sequence[tuple[range, KinshipTerm]]


@dataclass(frozen=True)
class KinRules:
    separator: str
    terms: Mapping[str, KinshipTerm]  # In lower case, with `separator` between tokens.
    genitive: str  # The token that makes a name an owner: "'s".
    possessives: frozenset[str]  # Pronouns that are always a person and a genitive: "his".
    conjunctions: frozenset[str]  # What joins names in a list: "and".
    phrases: Sequence[re.Pattern[str]]  # Whole kin phrases, with their owners in the group `whose`.
    links: Sequence[LinkPattern]  # The first match is used.
    address: re.Pattern[str]  # Matches a vocative `<phrase>`.
    name_usage: re.Pattern[
        str
    ]  # Matches a `<phrase>` implicitly owned by the speaker: "ask Mother".
    couple_titles: Mapping[
        str, str
    ]  # Maps the prefix of a wife's name to her husband's title rank.
    is_modifier: Callable[[str], bool] = lambda word: False  # Patterns do not see "elder".
    # Maps "their" to a pattern of the tokens up to it, with its antecedents in the group `whose`.
    plural_possessives: Mapping[str, re.Pattern[str]] = field(default_factory=dict)
    speaker_possessives: frozenset[str] = frozenset()  # Those that include the speaker: "our".
    marriage: re.Pattern[str] | None = None  # Its group `who` marries the `<phrase>`.
    # These match the plain tokens up to a term that is only wished ("would have married"), and
    # that is denied, pretended or figurative ("like a sister").
    hedge: re.Pattern[str] | None = None
    denial: re.Pattern[str] | None = None
    # Near a term, these show that its referent is not in the scene: "wrote to his wife".
    absence_words: frozenset[str] = frozenset()
    death_words: frozenset[str] = frozenset()
    remarriage_words: frozenset[str] = frozenset()  # Said of the one who can remarry: "widow".
    remarriage_modifiers: frozenset[str] = frozenset()  # Of a spouse: "second".
    # Where words are not spaced, a term may be part of another word.
    is_term: Callable[[Sequence[str], range], bool] = lambda words, tokens: True
    # Yields the statements that `phrases` and `links` cannot match.
    find_statements: Callable[[AnnotatedDocument, TermMatches], Iterable[Statement]] = (
        lambda annotated, terms: ()
    )
    # Whether the names permit (source, kind, target), given whether it is stated explicitly.
    is_possible: Callable[[Character, Kind, Character, bool], bool] = lambda *arguments: True
    # Whether the names confirm a single explicit statement of (source, kind, target), given
    # whether it is spoken.
    is_corroborated: Callable[[Character, Kind, Character, bool], bool] = lambda *arguments: False
    trusts_roles: bool = True  # Whether the resolved referent of "her mother" is evidence.
    affection_words: frozenset[str] = frozenset()  # Tokens that are frequent near lovers: "kissed".
    # How plainly each verb between two people shows a couple, from 0 to 1: "Owen loved Ivy".
    courtship_verbs: Mapping[str, float] = field(default_factory=dict)
    mutual_verbs: frozenset[str] = frozenset()  # Those that are not one-sided: "kissed".
    negations: frozenset[str] = frozenset()
    ignored_features: frozenset[str] = frozenset()  # Templates that hold only for English names.

    @cached_property
    def max_term_lengths(self) -> dict[str, int]:
        """The maximum length of the terms that begin with each token."""
        split = sorted(
            (term.split() if self.separator else list(term) for term in self.terms), key=len
        )
        return {tokens[0]: len(tokens) for tokens in split}


def read_terms(language: LanguageCode) -> dict[str, KinshipTerm]:
    """Return the terms of `language`, from rows of kind, end, gender, flags and words."""
    return {
        word: KinshipTerm(
            cast(Kind, kind), end == "source", cast(Gender, gender), frozenset(flags.split())
        )
        for kind, end, gender, flags, words in load_word_table(language, "kin-terms")
        for word in words.split(",")
    }
