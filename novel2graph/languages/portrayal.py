"""Language-specific rules for extracting descriptive phrases."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from novel2graph.document import AnnotatedDocument, Document, Mention

if TYPE_CHECKING:
    from numpy.typing import NDArray

Traits = Container[str]  # Adjectives that describe personality.
Slot = Literal[
    "called",  # that WRETCH Pell
    "is",  # Pell was VERY KIND
    "has",  # Pell's CRUEL SMILE
    "does",  # Pell KICKED THE DOG
    "undergoes",  # they HATED Pell; Pell was ROBBED
]
# From mentions and their windows to the phrases of each slot. Each array has a row of start and a
# row of stop tokens, with a column for each mention. An absent phrase is (0, 0).
type PhraseFinder = Callable[
    [Document, NDArray[Any], NDArray[Any], Traits], Mapping[Slot, NDArray[Any]]
]


class GenderEvidence(NamedTuple):
    """`text` is a word for the gender head to score, or else "female" or "male"."""

    character_id: str
    kind: str
    tokens: range
    text: str


@dataclass(frozen=True)
class PortrayalRules:
    # Yields the content words in a token range, for the encoder to score unseen ones.
    find_words: Callable[[Document, range], Iterable[range]]
    find_phrases: PhraseFinder
    # The tokens that a negation governs: "not KIND".
    find_negated: Callable[[Document], Iterable[int]]
    # Training rows that often show only a mood or a habit of speech: "sharply", "dear".
    mild_words: frozenset[str]
    # Yields language-specific gender evidence.
    find_gender_evidence: Callable[[AnnotatedDocument], Iterable[GenderEvidence]] = lambda _: ()
    # How much a word near someone suggests a hero (above 0) or a villain: "wistful", "leered".
    grades: Mapping[str, float] = field(default_factory=dict)
    # For each class of deed or manner, the grade of its words, from 1 to 3: "forged", "arrested".
    deed_words: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    # The words that pity someone, just before their name: "POOR Ivy".
    pity_words: frozenset[str] = frozenset()
    # The verbs that give their subject's point of view: "Ivy WONDERED".
    perception_verbs: frozenset[str] = frozenset()
    # The words that coordinate two mentions: "Ivy AND I".
    conjunctions: frozenset[str] = frozenset()
    # Whether a name is formal: "Mr. Pell", but not "Ivy" or "Aunt Ivy".
    is_formal: Callable[[str], bool] = lambda name: False
    # The words that make a sentence a supposition or an opinion: "if", "seemed".
    hedges: frozenset[str] = frozenset()
    # The words of the field of work that a noun belongs to: "sermon" and "rector" for "vicar".
    occupation_fields: Mapping[str, frozenset[str]] = field(default_factory=dict)
    # The occupation nouns that are often a figure of speech: "artist", "king".
    figurative_occupations: frozenset[str] = frozenset()
    # The mentions of whom a noun phrase (a range) with a head token is said, and the construction:
    # "PELL, a clerk" is an "apposition".
    find_phrase_subjects: Callable[
        [AnnotatedDocument, int, range], Iterable[tuple[Mention, str]]
    ] = lambda *_: ()
    # The noun of an occupation phrase (a range) that begins at its head token.
    get_occupation_noun: Callable[[Document, int, range], str] = lambda d, head, _: d.lower[head]
    # The wording of an occupation phrase (a range) with a head token, or "" if it says too little.
    format_occupation: Callable[[AnnotatedDocument, int, range], str] = lambda *_: ""


def vectorize_finder(
    find_phrases: Callable[[Document, range, range, Traits], Iterable[tuple[Slot, range]]],
) -> PhraseFinder:
    """Return a finder that calls `find_phrases` with each mention and its window."""

    def find_all_phrases(
        document: Document, mentions: NDArray[Any], windows: NDArray[Any], traits: Traits
    ) -> dict[Slot, NDArray[Any]]:
        import numpy as np  # `--help` imports this module.

        phrases: dict[Slot, NDArray[Any]] = {
            slot: np.zeros_like(windows) for slot in get_args(Slot)
        }
        for index, (mention, window) in enumerate(np.array([mentions, windows]).T.mT.tolist()):
            for slot, tokens in find_phrases(document, range(*mention), range(*window), traits):
                if tokens:
                    phrases[slot][:, index] = tokens.start, tokens.stop
        return phrases

    return find_all_phrases
