"""Language-specific patterns that separate narrative from paratext (text about the book)."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ParatextRules:
    """Patterns over the text of a paragraph, with an example of each."""

    word: re.Pattern[str]  # The unit in which densities are measured.
    name: re.Pattern[str]  # "Ann" in "said Ann"
    dialogue: re.Pattern[str]  # “Come in,” she said.
    narration: re.Pattern[str]  # she, was, walked
    past_tense: re.Pattern[str]  # was, walked
    first_person: re.Pattern[str]  # I, my
    publishing_term: re.Pattern[str]  # edition, reader
    list_entry: re.Pattern[str]  # Ann Lee, a miller
    dedication: re.Pattern[str]  # For my mother
    ambiguous_heading: re.Pattern[str]  # Index: a paratext heading that may also title a chapter.
    licence_notice: re.Pattern[str]  # This work is licensed under
    defined_term: re.Pattern[str]  # Work: capitalised in a licence, but not a name.
    legal_term: re.Pattern[str]  # Licensor
    note_label: re.Pattern[str]  # A/N: the group `explicit` is unset for "Notes:" and the like.
    note_phrase: re.Pattern[str]  # Thanks for reading: sufficient at the edge of a chapter.
    note_term: re.Pattern[str]  # sorry, update: needs a label or a delimiter too.
