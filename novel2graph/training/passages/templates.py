"""Training examples from sentence templates, for what the annotated books seldom state.

A template is a rendered passage in which `(x|y)` is a choice, `[Au]` has any gender, `{term}` is a
kinship term that B is to A, and `[B?]` has the term's gender. `[Cu]` is unrelated to A.
"""

import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from novel2graph.training.passages.examples import Example, rename_roles, swap_characters

TERM_LABEL = "term"  # As a template's relation: that of its term.
TERM_TEMPLATE_WEIGHT = 4  # Such a template has many more expansions than another.
BYSTANDER_RATE, CONTEXT_RATE = 0.3, 0.4
_CHOICE = re.compile(r"\(([^()]*)\)")
_MARKER = re.compile(r"\[[ABC][^\]]*\]")
COUPLE_RELATIONS = ("spouse", "former-spouse", "lover")


class Term(NamedTuple):
    """A kinship `word`, the `gender` that it denotes ("f" or "m"), and the `labels` of its use."""

    word: str
    gender: str
    labels: dict[str, str]


class Templates(NamedTuple):
    """The `sentences` to expand, and the `terms` that fill them."""

    sentences: Sequence[Example]
    terms: Sequence[Term]

    def generate_examples(
        self, count: int, contexts: Sequence[str], rng: random.Random
    ) -> Iterator[Example]:
        """Yield `count` expansions, some of them beside a clause from the passages `contexts`."""
        weights = [TERM_TEMPLATE_WEIGHT if "{term}" in s.text else 1 for s in self.sentences]
        for sentence in rng.choices(self.sentences, weights, k=count) if weights else ():
            task, text, labels = expand_template(sentence, rng.choice(self.terms), rng)
            if rng.random() < CONTEXT_RATE and task == "relation":
                clauses = re.findall(r"\w{4,}", _MARKER.sub(" ", rng.choice(contexts)))
                text = f"{rng.choice(clauses)}，{text}" if clauses else text
            example = Example(task, text, labels)
            yield swap_characters(example) if rng.random() < 0.5 else example


def expand_template(template: Example, term: Term, rng: random.Random) -> Example:
    """Return one expansion of `template`. In some, B is the bystander and has no relation."""
    task, text, labels = template
    text = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), text)
    text = text.replace("{term}", term.word).replace("[B?]", f"[B{term.gender}]")
    if labels.get("relation") == TERM_LABEL:
        labels = term.labels and {**labels, **term.labels}
        if labels.get("relation") in COUPLE_RELATIONS:
            text = text.replace("[Au]", "[Am]" if term.gender == "f" else "[Af]")
    if task == "relation" and "[Cu]" in text and rng.random() < BYSTANDER_RATE:
        text, labels = rename_roles(text, "ACB"), {}
    for role in "ABC":
        text = text.replace(f"[{role}u]", f"[{role}{rng.choice('ffmmu')}]")
    return Example(task, text, labels)
