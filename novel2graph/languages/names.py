"""The language-specific interface of entity recognition and alias resolution."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from novel2graph.document import Document, EntitySpan, Mention, ResolvedEntities
from novel2graph.model import Gender

if TYPE_CHECKING:
    from numpy.typing import NDArray

Features = dict[str, float]
# The class of a title: "male" is Mr., "married" Mrs., "unmarried" Miss, "office" Dr., "kin" Aunt.
Rank = Literal["", "male", "married", "unmarried", "noble", "office", "kin"]
Link = Literal["listed", "named", "described", "wed"]
# Features of the tokens around one span.
ContextCue = Literal[
    "speaks", "possessive", "after_definite_article", "after_quantifier", "after_possessive",
    "after_locative", "after_directional", "after_of", "after_with", "after_simile", "exclaimed",
    "is_emphasised", "before_verb", "before_person_relative", "before_noun",
]  # fmt: skip
# Word-list features of a surface form.
LexicalCue = Literal[
    "is_stop_name", "is_kin_word", "is_animal", "is_plural", "is_place_word", "is_demonym"
]
Lexicon = Mapping[str, float]  # For each ordinary word, the share of its uses in lower case.


class NameParts(NamedTuple):
    """A name's parts in lower case: "Mrs. Ivy Pell" is ("mrs", "married", ("ivy", "pell"), ...).

    For a name of one word, `given` or `surname` is only the likelier reading. The `given` of a
    woman who goes by her `husband`'s name ("Mrs. Owen Pell") is empty.
    """

    title: str
    rank: Rank
    words: tuple[str, ...]
    given: str
    surname: str
    gender: Gender
    husband: str = ""
    generation: str = ""  # "junior", "senior" or a numeral
    epithet: bool = False  # An ordinary word for a kind of person: "the Miller".
    age: Literal["", "elder", "young"] = ""  # The generation that a title implies: 太公, 公子.
    namesake: int = 0  # From 1, which of the book's several bearers of this name is meant.


class Candidate(NamedTuple):
    """A candidate name: its spans, and the features of its spelling and of the word lists.

    A span is `doubtful` when it may be the common word ("Hope was fading").
    """

    spans: Sequence[range]
    features: Features
    doubtful: frozenset[int] = frozenset()  # first tokens
    is_person: bool = False  # Stated explicitly in the text, so the classifier is skipped.


class TaggerInputs(NamedTuple):
    """The text of a document, and arrays with a row for each of its characters."""

    text: str
    code_points: NDArray[Any]
    word_tags: NDArray[Any]  # The dictionary's tag of its word, with its position in that word.
    statistics: NDArray[Any]


@dataclass(frozen=True)
class NameRules:
    titles: frozenset[str]  # In lower case, as tokens: "mr." and "mr".
    resolve_overlaps: Callable[
        [Document, Sequence[EntitySpan]], list[EntitySpan]
    ]  # In order, and none overlapping.
    build_surface_form: Callable[
        [Document, range], str
    ]  # A use as an alias: "MR. PELL" is "Mr. Pell".
    parse_name: Callable[[str], NameParts]
    # The parts of each name as this book means them, given its spans and all those typed PER.
    parse_in_context: Callable[
        [Document, Mapping[str, Sequence[range]], Container[range]], dict[str, NameParts]
    ]
    find_context_cues: Callable[[Document, range], Iterable[ContextCue]]
    find_lexical_cues: Callable[[str], Container[LexicalCue]]
    first_person: frozenset[str]  # The subject pronoun of a narrator's speech tag.
    find_formal_names: Callable[[str], frozenset[str]]  # "bess" may stand for "elizabeth".
    index_turns: Callable[
        [Document], Sequence[int]
    ]  # For each token, which speaker's turn it is in.
    is_vocative: Callable[
        [Document, range], bool
    ]  # Is a name within a quotation a form of address?
    infer_gender: Callable[[Document, range], Gender]
    find_link: Callable[[Document, range, range], Link | None]
    # Classes of kinship, address and naming words, and of the determiners before them.
    cue_words: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)
    # The words that the meeting model reads around a name. Without any, there is no such model.
    context_words: Sequence[str] = ()
    # For the phrase recogniser. Unspaced text has no phrases, and is read by a tagger.
    generate_candidates: Callable[[Document, Lexicon], dict[str, Candidate]] = lambda *_: {}
    compute_context_features: Callable[[Document, range], Features] = lambda *_: {}
    # The mentions of known characters by a name that depends on the household, such as 老二.
    find_relative_names: Callable[[ResolvedEntities], Iterable[Mention]] = lambda _: ()
    # The spans of one name, in a group for each person who bears it.
    split_namesakes: Callable[[Document, str, Sequence[range]], Sequence[Sequence[range]]] = (
        lambda _document, _name, spans: [spans]
    )
    # Whether equal parts always mean one person, and two surnames or full names two people.
    has_fixed_names: bool = False
    is_self_name: Callable[[str], bool] = lambda _: False  # Do its bearers also use it for "I"?
