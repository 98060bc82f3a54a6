"""Record types shared by the stages of relation extraction."""

from collections.abc import Iterator, Sequence
from itertools import chain, product
from typing import NamedTuple, Self

import numpy as np

from novel2graph.languages.kin import STATEMENT_CONSTRUCTIONS, Construction, KinshipTerm
from novel2graph.ml.classifier import encode_rows, index_features
from novel2graph.ml.features import Features
from novel2graph.ml.weights import Array
from novel2graph.model import DIRECTED_KINDS, Evidence, Gender, Kind

CLOSE_KINDS: tuple[Kind, ...] = ("spouse", "parent", "sibling")
ELDER_KINDS: tuple[Kind, ...] = ("parent", "grandparent", "aunt-or-uncle")
COUPLE_KINDS: tuple[Kind, ...] = ("spouse", "lover")

UNANNOTATED_KINDS: tuple[Kind, ...] = ("master", "friend", "enemy")

MIN_LINK_SCORE = 0.5
MAX_CONFIDENCE = 0.99  # Only a user's correction has confidence 1.

# Kinds that can hold for one pair of characters at once.
_COMPATIBLE_KINDS: frozenset[frozenset[Kind]] = frozenset(
    map(
        frozenset,  # type: ignore[arg-type]
        [
            *product(["cousin"], ["spouse", "former-spouse", "lover", "in-law", "guardian"]),
            *product(["guardian"], ["aunt-or-uncle", "grandparent", "spouse", "lover"]),
            *product(["master"], ["spouse", "lover", "friend", "enemy"]),
            *product(["cousin", "in-law", "relative", "former-spouse"], ["friend", "enemy"]),
            *product(["relative"], ["lover", "master"]),
        ],
    )
)

FeatureItems = Iterator[tuple[str, float]]  # Pairs of feature name and value.


def build_arrays(rows: Sequence[Features]) -> dict[str, Array]:
    """Return an array for each feature that any of `rows` has."""
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    values, columns, pointers = encode_rows(rows, index_features(names))
    matrix = np.zeros((len(names), len(rows)), np.float32)
    matrix[columns, np.repeat(np.arange(len(rows)), np.diff(pointers))] = values
    return dict(zip(names, matrix, strict=True))


class Triple(NamedTuple):
    """`source` is `kind` to `target`. `from_parts` orders a symmetric triple canonically."""

    source: str
    kind: Kind
    target: str

    @classmethod
    def from_parts(cls, source: str, kind: Kind, target: str) -> Self:
        if kind not in DIRECTED_KINDS and target < source:
            return cls(target, kind, source)
        return cls(source, kind, target)

    @classmethod
    def from_term(cls, relative: str, term: KinshipTerm, owner: str) -> Self:
        """Return the triple for "`relative` is `owner`'s `term`"."""
        source, target = (relative, owner) if term.is_source else (owner, relative)
        return cls.from_parts(source, term.kind, target)

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.source, self.target))

    def conflicts_with(self, other: Self) -> bool:
        """Return whether this triple and `other` cannot both hold for one pair."""
        return self != other and frozenset((self.kind, other.kind)) not in _COMPATIBLE_KINDS


class KinshipRole(NamedTuple):
    """A kinship term's owner and its constraints on the relative, as in Ivy's "mother"."""

    owner: str
    kind: Kind
    is_source: bool
    gender: Gender

    @classmethod
    def from_term(cls, owner: str, term: KinshipTerm) -> Self:
        return cls(owner, term.kind, term.is_source, term.gender)


class RelationMention(NamedTuple):
    """Textual evidence for `triple` at `token`, with a `score` from 0 to 1."""

    triple: Triple
    construction: Construction
    token: int
    score: float = 1.0
    name_count: int = 2  # Arguments that are names or unambiguous pronouns.
    probability: float = 1.0  # That its pronouns, speaker and addressee are resolved correctly.
    referent_token: int | None = None  # A name in an adjacent sentence, for "nearby".
    introduction: float = 0  # 1 / n, if that name first occurs after the term's n-th use.
    agent: str | None = None  # The subject of the verb, for "courtship".

    @property
    def is_link(self) -> bool:
        """Whether this is a statement that is sure enough to decide whom its term is about."""
        return self.construction in STATEMENT_CONSTRUCTIONS and self.score > MIN_LINK_SCORE


class RelationPrediction(NamedTuple):
    triple: Triple
    evidence: Evidence
    is_half: bool = False  # Siblings through one parent.
    premises: tuple[Triple, ...] = ()  # The stated triples from which it is inferred, if any.
