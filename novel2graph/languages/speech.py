"""The language-specific interface of quotation attribution and coreference."""

from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from novel2graph.document import Document, ResolvedEntities
from novel2graph.model import Gender

ReferenceForm = Literal[
    "name",
    "i",  # I, me, my
    "you",
    "third",  # he, her; never a plural
    "definite",  # the doctor
    "owned",  # her father
    "indefinite",  # a stranger
    "bare",  # papa, sir
]
SyntacticRole = Literal[
    "subject",
    "inner",  # the subject of a subordinate clause: when Ann came
    "object",
    "goal",  # to Ann, at Ann
    "oblique",  # of Ann, with Ann
    "owner",  # Ann's, her
    "self",  # herself
    "called",  # "Come here, Ann."
    "exclaimed",  # "Ann!": a vocative or only a mention
]


class Phrase(NamedTuple):
    """A pronoun or a noun for one person.

    In "her old father", `tokens` is "old father", `word` is "father", and `start` is at "her".
    """

    tokens: range
    form: ReferenceForm
    gender: Gender
    word: str
    start: int


class PronounCue(NamedTuple):
    """The pronoun that continues a name. `is_singular`: "Ash bit their lip", "themself"."""

    token: int
    gender: Gender
    is_singular: bool


@dataclass(frozen=True)
class SpeechRules:
    find_phrases: Callable[[Document], Iterable[Phrase]]  # In text order.
    find_phrase_start: Callable[[Document, range], int]  # Of its phrase: "her old friend Ann".
    get_syntactic_role: Callable[
        [Document, range, ReferenceForm], SyntacticRole
    ]  # The syntactic role of a phrase or name.
    # Given the narration just after or before a quotation, the clause that tags it, or range(0).
    # A trailing tag's speaker is its first subject; a leading tag's is its last.
    find_trailing_tag: Callable[[Document, range], range]
    find_leading_tag: Callable[[Document, range], range]
    find_tag_types: Callable[[Document, range], Iterable[str]]  # "reply", "resume", "ask", "aside"
    nested_quote_marks: frozenset[str]  # They delimit a nested quotation.
    # Of a turn, marks included: "question", "answer", "continuation" (And ...), "interruption".
    find_speech_acts: Callable[[Document, range], Iterable[str]]
    pause_words: frozenset[str]  # Tokens of narration that signal a skipped turn: "paused".
    # Whether the noun is a title or part of the name: ("doctor", "Dr. Pell").
    has_title: Callable[[str, str], bool]
    # Whether the last name can be that relative of the first: ("mother", "Ivy Pell", "Mrs. Pell").
    is_compatible_relative: Callable[[str, str, str], bool]
    is_self_introduction: Callable[[Document, range], bool]  # Of a name: "My name is Ann."
    parse_caption_author: Callable[
        [str], str | None
    ]  # The name in a caption such as "Ann Pell's Diary".
    is_letter_opening: Callable[[Document, range], bool]  # Of a paragraph: "My dear Ann,"
    is_letter_closing: Callable[[Document, range], bool]  # "Yours ever, Tom."
    stage_directions: frozenset[str]  # The first token of one that has no brackets: "enter".
    default_narrator_name: str  # The display name of an unnamed narrator.
    # The odds, relative to English, that a tag subject of each form is not a character.
    non_character_odds: Mapping[ReferenceForm, float] = field(default_factory=dict)
    # Needed only where a language has a singular "they".
    find_next_pronoun: Callable[[ResolvedEntities, range], PronounCue | None] = lambda *_: None
    title_genders: Mapping[str, Gender] = field(default_factory=dict)  # "mrs", "mx"
    noun_genders: Mapping[str, Gender] = field(default_factory=dict)  # "nurse", "ferryman"
    elder_terms: Mapping[str, str] = field(default_factory=dict)  # "mom" to "mother".
    naming_phrases: frozenset[str] = frozenset()  # Between a noun and its name: "'s name is".
    article_length: int = 1  # The tokens of a definite phrase that precede its noun.
    generic_nouns: Container[str] = frozenset()  # "man", "girl"
    relational_nouns: Container[str] = frozenset()  # "master", "tenant"
    is_role_phrase: Callable[[str], bool] = lambda _: False  # "ferryman" is one; "girl" is not.
    # Whether the words before a term or name imply siblings: "our mother", "my twin, Ann".
    is_sibling_cue: Callable[[Document, range], bool] = lambda *_: False
    is_letter_title: Callable[[str], bool] = lambda _: False  # Of a chapter: "Letter 4".
    sluglines: frozenset[str] = frozenset()  # The first token of a screenplay's scene: "int".
    transitions: frozenset[str] = frozenset()  # The first token of "CUT TO:".
    anonymous_labels: frozenset[str] = frozenset()  # Tokens of a label that names nobody: "all".
    non_sender_labels: frozenset[str] = frozenset()  # "Subject: rent" is not a message.
