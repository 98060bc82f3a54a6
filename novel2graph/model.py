"""The public records: a book as it was read, and its summary.

Offsets are half-open and count characters in `Book.text`.

"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple, get_args

from msgspec import Meta

LanguageCode = Literal["en", "zh"]
Locale = Literal["en", "zh", "zh-Hant"]  # The language and script of captions.
Gender = Literal["female", "male", "nonbinary", "unknown"]
EntityType = Literal["PER", "LOC", "ORG"]
# The kinds of a relation are in this order, and the first is its label.
Kind = Literal[
    "spouse", "former-spouse", "lover", "parent", "step-parent", "sibling", "grandparent",
    "aunt-or-uncle", "cousin", "in-law", "guardian", "relative", "master", "friend", "enemy",
]  # fmt: skip

# The constraints are checked when a JSON result is read. An integer stays an integer, so that a
# result that is read and written again has the same bytes.
type Count = Annotated[int, Meta(ge=0, le=2**53)]
type NonBlank = Annotated[str, Meta(pattern=r"\S")]
type Probability = Annotated[float, Meta(ge=0, le=1)]
type Weight = Count | Annotated[float, Meta(ge=0, le=1e18)]
type Sentiment = Annotated[int, Meta(ge=-1, le=1)] | Annotated[float, Meta(ge=-1, le=1)] | None
# The tables of a cast file by heading, "character" or "relation". See docs/cast.md.
type CorrectionTables = Mapping[str, tuple[dict[str, Any], ...]]

FAMILY_KINDS: tuple[Kind, ...] = (
    "spouse", "former-spouse", "parent", "step-parent", "sibling", "grandparent", "aunt-or-uncle",
    "cousin", "in-law", "guardian", "relative",
)  # fmt: skip
KINDS: tuple[Kind, ...] = get_args(Kind)
DIRECTED_KINDS: tuple[Kind, ...] = (
    "parent", "step-parent", "grandparent", "aunt-or-uncle", "guardian", "master",
)  # fmt: skip
MAX_PASSAGE_LENGTH = 400  # Characters. A longer sentence is quoted in part.
TRAIT_PREFIX, TURN_PREFIX = "trait:", "turn:"  # Of keys in `evidence`.
MIN_POLAR_SENTIMENT = 0.1  # A smaller magnitude is drawn grey.


def get_polarity(sentiment: float | None) -> int:
    """Return the polarity of `sentiment`: 1, -1, or 0 if it is None or near zero."""
    if sentiment is None or abs(sentiment) < MIN_POLAR_SENTIMENT:
        return 0
    return 1 if sentiment > 0 else -1


class Span(NamedTuple):
    start: Count
    end: Count


class SkippedRange(NamedTuple):
    """A non-blank range of the text that is not analysed, with a `reason` such as "heading"."""

    start: Count
    end: Count
    reason: str


@dataclass(frozen=True, slots=True)
class Chapter:
    title: str
    start: Count
    end: Count


@dataclass(frozen=True, slots=True)
class Cutoff:
    """The end of a partial text: the title of its last `chapter`, or a `percent` of the story.

    In a series overview, `book` is the title of the volume that was cut. `phrase` accompanies
    `percent` if the text was cut at a phrase, and holds the last words of that.
    """

    chapter: str | None = None
    percent: Annotated[float, Meta(gt=0, le=100)] | None = None
    book: str | None = None
    phrase: str | None = None

    def __post_init__(self) -> None:
        if (self.chapter is None) == (self.percent is None):
            raise ValueError("Expected exactly one of `chapter` and `percent`")


@dataclass(frozen=True, slots=True)
class Book:
    """The text of a whole file, with the offsets of its chapters and story paragraphs.

    `paragraphs` are in order, each inside one chapter. What they leave out (licence, contents,
    headings, captions, notes) is never analysed, and is listed in `skipped`.
    `has_synthetic_chapters` is true if the text has no headings, so `chapters` are equal parts.
    """

    title: str
    author: str | None
    language: LanguageCode
    text: str = field(repr=False)
    chapters: tuple[Chapter, ...] = field(repr=False)
    paragraphs: tuple[Span, ...] = field(repr=False)
    skipped: tuple[SkippedRange, ...] = field(default=(), repr=False)
    has_synthetic_chapters: bool = False
    up_to: Cutoff | None = None


@dataclass(frozen=True, slots=True)
class Evidence:
    """A claim's confidence, from 0 to 1, and its supporting passages, the strongest first."""

    confidence: Probability
    passages: tuple[Span, ...] = ()


@dataclass(frozen=True, slots=True)
class Character:
    """A character. `presence` is the mention count of each chapter, and sums to `mentions`.

    `occupation` is a phrase from the book. `description` is derived from it and from the relations:
    "a clergyman, cousin of Mr. Pell". `evidence` is keyed by claim: "gender", "sentiment",
    "occupation", "introduction" (first appearance), and "trait:kind" for each of `traits`. It has
    "description" if a correction gave that, and "identity" if one cites a merge, split or addition.
    """

    id: NonBlank
    name: NonBlank
    aliases: Mapping[NonBlank, Count]
    mentions: Count
    gender: Gender = "unknown"
    sentiment: Sentiment = None
    narrator: bool = False
    newcomer: bool = False
    traits: tuple[str, ...] = ()
    presence: tuple[Count, ...] = field(default=(), repr=False)
    evidence: Mapping[str, Evidence] = field(default_factory=dict, repr=False)
    occupation: str = ""
    description: str = ""
    # The probability, by id, that another character is the same person.
    doubtful_merges: Mapping[str, float] = field(default_factory=dict, repr=False)
    # What a language model set: "identity", "name", "gender", "sentiment" or "description".
    reviewed: tuple[str, ...] = field(default=(), repr=False)


@dataclass(frozen=True, slots=True)
class Episode:
    """The part of a relation in one chapter, given by its index in `Summary.chapters`."""

    chapter: Count
    weight: Weight
    sentiment: Sentiment = None


@dataclass(frozen=True, slots=True)
class Relation:
    """A character pair. For a directed kind, `source` is the parent, aunt, guardian or master.

    `evidence` is keyed by claim: "sentiment", each of `kinds`, and "turn:4" if the polarity of
    `episodes` reverses at chapter index 4. Relatives who never meet have a weight of zero.
    `pinned` is true if the cast file gave the relation, which is then always drawn.
    """

    source: str
    target: str
    weight: Weight
    sentiment: Sentiment = None
    kinds: tuple[Kind, ...] = ()
    episodes: tuple[Episode, ...] = field(default=(), repr=False)
    evidence: Mapping[str, Evidence] = field(default_factory=dict, repr=False)
    pinned: bool = field(default=False, repr=False)
    reviewed: tuple[str, ...] = field(default=(), repr=False)  # Of "kinds" and "sentiment".


@dataclass(frozen=True, slots=True)
class Entity:
    start: Count
    end: Count
    type: EntityType
    character: str | None = None


@dataclass(frozen=True, slots=True)
class Quote:
    """A quotation, including its quotation marks, within one paragraph."""

    start: Count
    end: Count
    speaker: str | None = None
    hearer: str | None = None


@dataclass(frozen=True)
class Summary:
    """The characters and relations of one book, in descending order of mentions and weight."""

    title: str
    author: str | None
    language: LanguageCode
    engines: Mapping[str, str]
    chapters: tuple[Chapter, ...] = field(repr=False)
    characters: tuple[Character, ...] = field(repr=False)
    relations: tuple[Relation, ...] = field(repr=False)
    entities: tuple[Entity, ...] = field(repr=False)
    quotes: tuple[Quote, ...] = field(repr=False)
    text: str = field(default="", repr=False)  # Never written into the JSON result.
    skipped: tuple[SkippedRange, ...] = field(default=(), repr=False)
    up_to: Cutoff | None = None  # None if the whole story was analysed.
    # The pronouns and role nouns that refer to a character, in order.
    references: tuple[Entity, ...] = field(default=(), repr=False)
    # The corrections that were applied, without the names that are hidden or not yet read.
    corrections: CorrectionTables = field(default_factory=dict, repr=False)
    traditional: bool = False  # Whether the book is in traditional Chinese script.

    @property
    def locale(self) -> Locale:
        return "zh-Hant" if self.traditional else self.language
