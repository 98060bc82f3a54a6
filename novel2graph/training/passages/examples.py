"""Training examples for the passage model, their target vectors, and their augmentation."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novel2graph.components.passages.schema import HEAD_COLUMNS, HEADS, OUTPUTS, TASK_HEADS

_MARKER = re.compile(r"\[[ABC](?:[fmu]|>[ABC])?\]")
# Old novels seldom state these relations, so examples are derived from those of a related one.
_DERIVED_RELATIONS = (
    ("spouse", "former-spouse", "wife|husband", ("ex-{}", "former {}", "divorced {}")),
    ("parent", "step-parent", "mother|father|son|daughter", ("step{}", "step-{}")),
    ("parent", "guardian", "mother|father|son|daughter", ("foster {}", "adopted {}")),
    ("parent", "in-law", "mother|father|son|daughter", ("{}-in-law",)),
    ("sibling", "in-law", "sister|brother", ("{}-in-law",)),
)
DERIVATION_RATE = 0.15
# The words of a group can replace each other in an unlabelled passage.
_KINSHIP_WORD_GROUPS = (
    "mother mom mum mamma wife ex-wife widow bride girlfriend fiancée daughter sister half-sister "
    "stepsister twin aunt auntie niece cousin grandmother grandma gran nana granddaughter "
    "stepmother stepmom stepdaughter mother-in-law sister-in-law daughter-in-law guardian ward "
    "godmother maid housekeeper boss friend partner ex".split(),
    "father dad daddy papa husband ex-husband boyfriend fiancé lover son brother half-brother "
    "stepbrother twin uncle nephew cousin grandfather grandpa grandad grandson stepfather stepdad "
    "stepson father-in-law brother-in-law son-in-law guardian ward godfather kinsman valet servant "
    "master employer friend partner ex".split(),
)


class Example(NamedTuple):
    """A rendered passage of one task. `labels` omits the heads that have their default class."""

    task: str
    text: str
    labels: Mapping[str, str]


def build_targets(examples: Sequence[Example]) -> NDArray[np.float32]:
    """Return a row over `OUTPUTS` for each of `examples`: one-hot in its heads, zero elsewhere."""
    targets = np.zeros((len(examples), len(OUTPUTS)), np.float32)
    for row, (task, _, labels) in zip(targets, examples, strict=True):
        for head in TASK_HEADS[task]:
            if head != "modality" or "relation" in labels:
                row[HEAD_COLUMNS[head]][HEADS[head].index(labels.get(head, HEADS[head][0]))] = 1
    return targets


def swap_characters(example: Example) -> Example:
    """Return `example` with A and B exchanged, or unchanged if it has no B."""
    if "B" not in "".join(_MARKER.findall(example.text)):
        return example
    labels = {_swap_side(head): _swap_side(label) for head, label in example.labels.items()}
    return Example(example.task, rename_roles(example.text, "BAC"), labels)


def rename_roles(text: str, roles: str) -> str:
    """Return `text` with the A, B and C of its markers replaced by the letters of `roles`."""
    table = str.maketrans("ABC", roles)
    return _MARKER.sub(lambda marker: marker[0].translate(table), text)


def _swap_side(name: str) -> str:
    stem, separator, side = name.partition(":")
    return stem + separator + {"a": "b", "b": "a", "": ""}[side]


def derive_rare_relations(examples: Iterable[Example], rng: random.Random) -> Iterator[Example]:
    """Yield copies of some `examples` with, for instance, "wife" changed to "ex-wife"."""
    for task, text, labels in examples:
        kind, separator, side = labels.get("relation", "none").partition(":")
        for source_kind, new_kind, words, templates in _DERIVED_RELATIONS:
            # A possessive excludes forms of address, which the derived words are not.
            matches = list(re.finditer(rf"(?:\]|'s) ({words})\b(?!-)", text))
            rate = {source_kind: DERIVATION_RATE, "none": DERIVATION_RATE / 3}.get(kind, 0)
            if task != "relation" or len(matches) != 1 or rng.random() >= rate:
                continue
            start, end = matches[0].span(1)
            new_text = text[:start] + rng.choice(templates).format(matches[0][1]) + text[end:]
            label = new_kind if new_kind in HEADS["relation"] else new_kind + separator + side
            new_labels = labels if kind == "none" else {**labels, "relation": label}
            yield Example(task, new_text, new_labels)


def replace_kinship_words(examples: Iterable[Example], rng: random.Random) -> Iterator[Example]:
    """Yield unlabelled copies of the relation `examples`, each with one kinship word replaced."""
    groups = {word: group for group in _KINSHIP_WORD_GROUPS for word in group}
    for task, text, _ in examples:
        if task == "relation" and (
            matches := [match for match in re.finditer(r"[\w-]+", text) if match[0] in groups]
        ):
            match = rng.choice(matches)
            word = rng.choice(groups[match[0]])
            yield Example(task, text[: match.start()] + word + text[match.end() :], {})
