"""Corrections that keep the reviewed kinship labels when merges and splits change the analysis."""

from dataclasses import replace

from novel2graph.components.relations.labels import extract_predictions, get_pair, reconcile_kinship
from novel2graph.components.relations.records import Triple
from novel2graph.corrections.records import Corrections, RelationFix
from novel2graph.corrections.relations import correct_relations
from novel2graph.lookup import CharacterIndex
from novel2graph.model import Character, Relation, Summary
from novel2graph.review.groups import MAIN_COUNT
from novel2graph.review.validation import KINSHIP_KINDS
from novel2graph.series.remapping import remap_ids


def pin_reviewed_kinds(review: Corrections, original: Summary, reanalysed: Summary) -> Corrections:
    """Return `review` with a fix for each main pair whose kinship labels `reanalysed` changes.

    The reviewer checked the labels of `original`, so a pair gets those, as `review` corrects them.
    """
    index = CharacterIndex(reanalysed.characters)

    def apply_review(relations: tuple[Relation, ...]) -> dict[frozenset[str], Relation]:
        summary = replace(reanalysed, relations=relations)
        corrected = correct_relations(summary, review.relations, index.find_id)
        return {get_pair(relation): relation for relation in corrected.relations}

    new_ids = {c.id: _find_new_id(c, reanalysed, index) for c in original.characters}
    checked = reconcile_kinship(reanalysed.characters, remap_ids(original, new_ids).relations, [])
    expected_by_pair, actual_by_pair = apply_review(checked), apply_review(reanalysed.relations)
    names = {
        character.id: character.name
        if index.find_id(character.name) == character.id
        else character.id
        for character in reanalysed.characters[:MAIN_COUNT]
    }
    scope, fixes = review.characters[0], []
    for pair, relation in (actual_by_pair | expected_by_pair).items():
        unlabelled = replace(relation, kinds=())
        expected, actual = (r.get(pair, unlabelled) for r in (expected_by_pair, actual_by_pair))
        if pair <= names.keys() and _extract_kinship(expected) != _extract_kinship(actual):
            cited = expected if expected.kinds else actual
            fix = RelationFix(
                (names[expected.source], names[expected.target]),
                kinds=expected.kinds,
                book=scope.book,
                revealed_in=scope.revealed_in,
                passages=tuple(cited.evidence[cited.kinds[0]].passages),
                reviewer=scope.reviewer,
            )
            fixes.append(fix)
    return replace(review, relations=(*review.relations, *fixes))


def _extract_kinship(relation: Relation) -> set[Triple]:
    return {p.triple for p in extract_predictions([relation]) if p.triple.kind in KINSHIP_KINDS}


def _find_new_id(character: Character, reanalysed: Summary, index: CharacterIndex) -> str | None:
    """Return the id in `reanalysed`, which `index` covers, of the original `character`."""
    if character.narrator and not character.aliases:
        return next((c.id for c in reanalysed.characters if c.narrator), None)
    if any(other.id == character.id for other in reanalysed.characters):
        return character.id
    return index.find_id(character.name, *character.aliases)
