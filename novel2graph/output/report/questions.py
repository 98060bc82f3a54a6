"""Selection of the doubtful merges and labels that the report asks the user about."""

from collections.abc import Iterator
from math import log1p
from typing import NamedTuple

from novel2graph.model import Character, Evidence, Span, Summary

MAX_QUESTION_COUNT = 20
MAX_CHARACTER_RANK = 40  # A question involves at least one of the most mentioned characters.
MIN_ERROR_PROBABILITY = 0.1
MIN_MERGE_PROBABILITY = 0.25
# The relative cost of a mistake. A gender or a colour is easier to notice unprompted.
MERGE_COST, KIND_COST, LABEL_COST = 1.0, 1.0, 0.3


class Question(NamedTuple):
    """A doubtful `claim` about the characters `ids`: "merge", "gender", "sentiment" or a kind."""

    claim: str
    ids: tuple[str, ...]
    passages: tuple[Span, ...]
    expected_cost: float


def select_questions(summary: Summary) -> list[Question]:
    """Return the questions about `summary`, in descending order of expected cost."""
    main_ids = {character.id for character in summary.characters[:MAX_CHARACTER_RANK]}
    questions = (q for q in _generate_questions(summary) if not main_ids.isdisjoint(q.ids))
    return sorted(questions, key=lambda question: -question.expected_cost)[:MAX_QUESTION_COUNT]


def _generate_questions(summary: Summary) -> Iterator[Question]:
    by_id = {character.id: character for character in summary.characters}
    ranks = {id_: rank for rank, id_ in enumerate(by_id)}

    def build_question(
        claim: str, ids: tuple[str, ...], passages: tuple[Span, ...], cost: float
    ) -> Question:
        return Question(claim, ids, passages, cost * log1p(min(by_id[i].mentions for i in ids)))

    def build_label_questions(
        claim: str, ids: tuple[str, ...], evidence: Evidence | None, cost: float
    ) -> Iterator[Question]:
        if evidence and (error := round(1 - evidence.confidence, 3)) > MIN_ERROR_PROBABILITY:
            yield build_question(claim, ids, evidence.passages[:2], cost * error)

    for character in summary.characters:
        for id_, probability in character.doubtful_merges.items():
            if probability >= MIN_MERGE_PROBABILITY and ranks.get(id_, -1) > ranks[character.id]:
                passages = _get_introduction(character) + _get_introduction(by_id[id_])
                cost = MERGE_COST * probability
                yield build_question("merge", (character.id, id_), passages, cost)
        for claim in ("gender", "sentiment"):
            evidence = character.evidence.get(claim)
            yield from build_label_questions(claim, (character.id,), evidence, LABEL_COST)
    for relation in summary.relations:
        for kind in relation.kinds:
            ids = (relation.source, relation.target)
            yield from build_label_questions(kind, ids, relation.evidence.get(kind), KIND_COST)


def _get_introduction(character: Character) -> tuple[Span, ...]:
    return character.evidence.get("introduction", Evidence(1)).passages[:1]
