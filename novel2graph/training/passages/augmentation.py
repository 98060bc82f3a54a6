"""Labelled variants of Chinese passages, of which the annotated books give too few."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence

from novel2graph.training.passages.examples import Example, rename_roles, swap_characters
from novel2graph.training.passages.templates import COUPLE_RELATIONS, Term

CLAUSE_RATE, TERM_RATE, BYSTANDER_RATE = 0.5, 0.5, 0.15
POSITIVE_WEIGHT = 2  # Of an example that states a relation.
_CLAUSE = re.compile(r"[^，。；！？]+[，。；！？]*")
_ARGUMENT = re.compile(r"\[[AB]|>[AB]")
_OWNER = re.compile(r"\[([AB])[fmu]?\][的之]?$")


class Augmenter:
    """Edits relation examples at random, with the kinship `terms`, and keeps their labels true."""

    def __init__(self, terms: Sequence[Term], rng: random.Random) -> None:
        self._terms, self._rng = {term.word: term for term in terms}, rng
        self._groups = {gender: [t for t in terms if t.gender == gender] for gender in "fm"}
        self._pattern = re.compile("|".join(sorted(self._terms, key=len, reverse=True)))

    def generate_examples(self, examples: Sequence[Example], count: int) -> Iterator[Example]:
        """Yield `count` variants of `examples`, half of them with A and B exchanged."""
        rng = self._rng
        weights = [POSITIVE_WEIGHT if "relation" in each.labels else 1 for each in examples]
        for example in rng.choices(examples, weights, k=count):
            if example.task == "relation":
                if rng.random() < CLAUSE_RATE:
                    example = self._replace_clause(example, rng.choice(examples).text)
                if rng.random() < TERM_RATE:
                    example = self._replace_term(example)
                if rng.random() < BYSTANDER_RATE:
                    example = self._exchange_bystander(example)
            yield swap_characters(example) if rng.random() < 0.5 else example

    def _replace_clause(self, example: Example, source: str) -> Example:
        """Return `example` with an irrelevant clause deleted, or replaced from `source`."""

        def is_irrelevant(clause: str) -> bool:
            return not (_ARGUMENT.search(clause) or self._pattern.search(clause))

        clauses = _CLAUSE.findall(example.text)
        if indices := [index for index, clause in enumerate(clauses) if is_irrelevant(clause)]:
            replacements = ["", *filter(is_irrelevant, _CLAUSE.findall(source))][:3]
            clauses[self._rng.choice(indices)] = self._rng.choice(replacements)
        return example._replace(text="".join(clauses))

    def _replace_term(self, example: Example) -> Example:
        """Return `example` with another owned term of the same gender, and that term's labels."""
        task, text, labels = example
        matches = [
            match
            for match in self._pattern.finditer(text)
            # An owned term, unlike a form of address, means what it says.
            if text.endswith(("]", "的", "之", "其"), 0, match.start())
            and (not labels or _get_kind(self._terms[match[0]].labels) == _get_kind(labels))
        ]
        if not matches or (labels and (len(matches) > 1 or "modality" in labels)):
            return example
        match = self._rng.choice(matches)
        term = self._rng.choice(self._groups[self._terms[match[0]].gender])
        edited = text[: match.start()] + term.word + text[match.end() :]
        if not labels:
            return Example(task, edited, labels)
        owner = _OWNER.search(text, 0, match.start())
        is_couple = _get_kind(term.labels) in COUPLE_RELATIONS
        if not owner or (is_couple and f"[{owner[1]}{term.gender}]" in text):
            return example
        if owner[1] == "A":
            return Example(task, edited, term.labels)
        return swap_characters(Example(task, rename_roles(edited, "BAC"), term.labels))

    def _exchange_bystander(self, example: Example) -> Example:
        """Return `example` about a third character, and so with no relation, if it names one."""
        task, text, labels = example
        has_one_term = len(self._pattern.findall(text)) == 1 and "、" not in text
        if labels and has_one_term and re.search(r"\[C[fmu]", text):
            return Example(task, rename_roles(text, self._rng.choice(["ACB", "CBA"])), {})
        return example


def _get_kind(labels: Mapping[str, str]) -> str:
    return labels.get("relation", "").partition(":")[0]
