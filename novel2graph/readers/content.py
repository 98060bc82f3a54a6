"""Classification of a run of paragraphs as story or paratext, from its words alone."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from novel2graph.languages.paratext import ParatextRules

# "narration" reads like a story, but has neither dialogue nor the book's recurring names.
ContentType = Literal["story", "narration", "unknown", "list", "paratext"]

_MAX_SAMPLE_LENGTH = 12_000  # Characters.
_MAX_NAME_COUNT = 30
_MIN_PUBLISHING_DENSITY = 0.006  # Terms per word. A novel has about 0.001.
_MIN_SUSPECT_DENSITY = 0.004  # Under a heading such as "Preface".
_MIN_PUBLISHING_TERM_COUNT = 3  # Distinct terms, so that a story may mention a book.
_HIGH_PUBLISHING_DENSITY = 0.1  # At which one distinct term fewer is sufficient.
_MIN_NARRATION_DENSITY = 0.04
_MIN_NAME_DENSITY = 0.003
_MIN_DIALOGUE_SHARE = 0.25  # Of the paragraphs.
_CAPITALISED_WORD = re.compile(r"[A-Z][a-z]+")


class ContentClassifier:
    """Classifies excerpts of `text`, whose recurring names are evidence of story."""

    def __init__(self, text: str, rules: ParatextRules) -> None:
        self.text, self.rules = text, rules

    @cached_property
    def _name_counts(self) -> dict[str, int]:
        # A licence capitalises its defined terms, such as "the Work" and "You".
        names = Counter(self.rules.name.findall(self.rules.defined_term.sub("", self.text)))
        counts = Counter(_CAPITALISED_WORD.findall(self.text))
        return {name: counts[name] for name, _ in names.most_common(_MAX_NAME_COUNT)}

    def count_recurring_names(self, excerpt: str) -> int:
        """Return the mentions in `excerpt` of frequent names that also occur twice outside it."""
        counts = Counter(_CAPITALISED_WORD.findall(excerpt))
        return sum(n for word, n in counts.items() if self._name_counts.get(word, 0) >= n + 2)

    def classify_paragraphs(
        self, paragraphs: Iterable[str], is_suspect: bool = False
    ) -> ContentType:
        """Return the content type of the first `_MAX_SAMPLE_LENGTH` characters of `paragraphs`.

        `is_suspect` is true if heading and position already indicate paratext.
        """
        rules, sample = self.rules, _take_sample(paragraphs)
        if not sample:
            return "unknown"
        excerpt = "\n".join(sample)
        word_count = max(1, len(rules.word.findall(excerpt)))
        dialogue_share = sum(bool(rules.dialogue.search(p)) for p in sample) / len(sample)
        has_names = self.count_recurring_names(excerpt) >= word_count * _MIN_NAME_DENSITY
        is_narrated = len(rules.narration.findall(excerpt)) >= word_count * _MIN_NARRATION_DENSITY
        terms = [term.lower() for term in rules.publishing_term.findall(excerpt)]
        has_dialogue = dialogue_share >= _MIN_DIALOGUE_SHARE
        min_density = _MIN_SUSPECT_DENSITY if is_suspect else _MIN_PUBLISHING_DENSITY
        if has_dialogue and has_names:  # Characters may talk about books.
            min_density = _MIN_PUBLISHING_DENSITY * (1 + 10 * dialogue_share)
        density = len(terms) / word_count
        min_term_count = _MIN_PUBLISHING_TERM_COUNT - (density >= _HIGH_PUBLISHING_DENSITY)
        if density >= min_density and len(set(terms)) >= (min_term_count if is_narrated else 1):
            return "paratext"
        entry_count = sum(bool(rules.list_entry.match(paragraph)) for paragraph in sample)
        if entry_count > len(sample) * 0.6 and (entry_count > 1 or not is_narrated):
            return "list"
        if (has_dialogue and (has_names or is_narrated)) or (has_names and is_narrated):
            return "story"
        return "narration" if is_narrated else "unknown"


def _take_sample(paragraphs: Iterable[str]) -> list[str]:
    sample, remaining = [], _MAX_SAMPLE_LENGTH
    for paragraph in paragraphs:
        sample.append(paragraph[:remaining])
        remaining -= len(paragraph)
        if remaining <= 0:
            break
    return sample
