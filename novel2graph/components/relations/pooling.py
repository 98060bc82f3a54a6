"""Features of a candidate triple, pooled over the scored supports of a whole book."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from heapq import nlargest

import numpy as np

from novel2graph.components.relations.candidates import RelationCandidates
from novel2graph.components.relations.features import COOCCURRENCE_SMOOTHING
from novel2graph.components.relations.records import COUPLE_KINDS, Triple
from novel2graph.ml.weights import Array
from novel2graph.model import DIRECTED_KINDS, Character

TOP_SUPPORT_COUNT = 3
_ENDS = ("source", "target")
_Role = tuple[str, str, bool, str]  # Owner, kind, whether the relative is the source, gender.


def pool_supports(candidates: RelationCandidates, probabilities: Array) -> dict[str, Array]:
    """Return features of `candidates.triples`, given the `probabilities` of its supports."""
    indices_by_triple = {triple: index for index, triple in enumerate(candidates.triples)}
    count = len(candidates.triples)
    # The supports of other triples go to an extra row, which is dropped.
    indices = np.array([indices_by_triple.get(s.triple, count) for s in candidates.supports], int)
    get_column = candidates.get_support_feature

    def compute_totals(values: Array) -> Array:
        return np.bincount(indices, values, count + 1)[:count].astype(np.float32)

    def compute_maxima(values: Array) -> Array:
        maxima = np.zeros(count + 1, np.float32)
        np.maximum.at(maxima, indices, values.astype(np.float32))
        return maxima[:count]

    strengths, squares = candidates.strengths.relation, probabilities**2
    references = candidates.reference_probabilities
    cooccurrences = candidates.features.get("cooccurrence_count", np.zeros(count, np.float32))
    is_narrated = 1 - get_column("is_spoken")
    # The pattern and the passage model agree, and no pronoun is in doubt.
    named_scores = candidates.explicit_scores * strengths * (get_column("unambiguous_count") == 2)
    is_read = get_column("passage_is_read")
    stated = get_column("passage_relation") + get_column("passage_former")
    features = {
        "support_count": compute_totals(np.ones(len(indices))),
        "support_total": compute_totals(squares),
        "strength_total": compute_totals(strengths * references),
        "max_strength": compute_maxima(strengths),
        "max_resolved_strength": (resolved := compute_maxima(strengths * references)),
        "short_book_strength": resolved * candidates.features["is_short_book"],
        "rare_pair_strength": resolved / (1 + cooccurrences / COOCCURRENCE_SMOOTHING),
        # A character who is named by the term itself, such as "Mom".
        "term_name_strength": compute_maxima(
            strengths * references * (get_column("term_in_name") == 2)
        ),
        "narrated_term_name_total": compute_totals(
            get_column("title") * is_narrated * (get_column("term_in_name") == 2)
        ),
        "denial_total": compute_totals(get_column("is_denied") * references),
        "hedge_total": compute_totals(get_column("is_hedged") * references),
        "max_introduction": compute_maxima(get_column("narrated_introduction") * references),
        "max_subject_introduction": compute_maxima(get_column("subject_introduction") * references),
        "max_named_statement": compute_maxima(named_scores),
        "max_narrated_statement": compute_maxima(named_scores * is_narrated),
        "mutual_total": compute_totals(get_column("is_mutual") * strengths * references),
        "max_quotable_support": compute_maxima(strengths * probabilities),
        "max_explicit_score": compute_maxima(candidates.explicit_scores),
        "passage_rate": compute_totals(stated) / (compute_totals(is_read) + 1),
        "max_passage_fact": compute_maxima(stated * get_column("passage_fact") * references),
    }
    features["support_mean"] = compute_totals(probabilities) / (features["support_count"] + 1)
    order = np.lexsort((-probabilities, indices))
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - indices[order].searchsorted(indices[order])
    for rank in range(TOP_SUPPORT_COUNT):
        features[f"support_{rank + 1}"] = compute_totals(probabilities * (ranks == rank))
    is_source = get_column("term_is_source")
    for name, weights in {
        **{name: get_column(name) for name in ("statement", "address", "title", "role", "nearby")},
        "narrated": is_narrated,
        "shared": get_column("shared"),
        "courtesy": get_column("term_flag=courtesy") * get_column("term_is_vocative"),
        "source_term": get_column("term_has_kind") * is_source,
        "target_term": get_column("term_has_kind") * (1 - is_source),
    }.items():
        features[f"{name}_total"] = compute_totals(probabilities * weights)
    features["title_share"] = features["title_total"] / (compute_totals(probabilities) + 0.3)
    features["min_term_total"] = np.minimum(
        features["source_term_total"], features["target_term_total"]
    )
    courtship = [compute_totals(get_column(f"{end}_courtship") * references) for end in _ENDS]
    features["min_courtship_total"], features["max_courtship_total"] = np.sort(courtship, axis=0)
    for name in ("fact", "implied", "wished", "denied", "figurative"):
        features[f"passage_{name}_total"] = compute_totals(stated * get_column(f"passage_{name}"))
    for name in ("admirer", "marriage"):
        features[f"passage_{name}_total"] = compute_totals(get_column(f"passage_{name}"))
    if candidates.ending_start is not None:
        is_final = np.array([s.trigger >= candidates.ending_start for s in candidates.supports])
        features["final_support_total"] = compute_totals(probabilities * is_final)
        features["max_final_strength"] = compute_maxima(strengths * references * is_final)
        features["max_final_statement"] = compute_maxima(
            candidates.explicit_scores * strengths * is_final
        )
        features["final_support_share"] = features["final_support_total"] / (
            compute_totals(probabilities) + 0.5
        )
    for kind in COUPLE_KINDS:
        couples = (Triple.from_parts(t.source, kind, t.target) for t in candidates.triples)
        rows = np.array([indices_by_triple.get(couple, count) for couple in couples], int)
        for name in (
            "support_total",
            "passage_fact_total",
            "passage_wished_total",
            "max_courtship_total",
        ):
            features[f"{kind}_{name}"] = np.append(features[name], np.float32(0))[rows]
    features["support_rate"] = features["support_total"] / np.sqrt(cooccurrences + 10)
    return features | _compare_rivals(candidates, features["support_total"], features["support_1"])


def _compare_rivals(
    candidates: RelationCandidates, totals: Array, maxima: Array
) -> dict[str, Array]:
    """Return how the support `totals` and `maxima` compare with those of incompatible triples.

    These are the other kinds of a pair, and the other candidates for a role, such as Ivy's mother.
    """
    by_pair: dict[frozenset[str], list[tuple[Triple, float, float]]] = defaultdict(list)
    by_role: dict[_Role, dict[str, float]] = defaultdict(dict)
    for triple, total, maximum in zip(
        candidates.triples, totals.tolist(), maxima.tolist(), strict=True
    ):
        if total:
            by_pair[triple.pair].append((triple, total, maximum))
            for role, relative in _generate_roles(triple, candidates.characters):
                by_role[role][relative] = total
    leaders = {role: nlargest(2, own.items(), lambda x: x[1]) for role, own in by_role.items()}
    rows = []
    for triple in candidates.triples:
        conflicts = [
            (total, maximum)
            for other, total, maximum in by_pair.get(triple.pair, ())
            if triple.conflicts_with(other)
            and not (triple.kind in COUPLE_KINDS and other.kind in COUPLE_KINDS)
        ]
        rivals = [
            next((total for other, total in leaders.get(role, ()) if other != relative), 0)
            for role, relative in _generate_roles(triple, candidates.characters)
        ]
        rows.append(
            (
                sum(total for total, _ in conflicts),
                max((maximum for _, maximum in conflicts), default=0),
                *(rivals if triple.kind in DIRECTED_KINDS else sorted(rivals)),
            )
        )
    conflict, max_conflict, first, second = np.array(rows, np.float32).reshape(-1, 4).T
    return {
        "conflict_total": conflict,
        "conflict_margin": maxima - max_conflict,
        "pair_support_share": totals / (totals + conflict + 0.3),
        "first_role_lead": (totals - first) / (totals + first + 0.5),
        "second_role_lead": (totals - second) / (totals + second + 0.5),
    }


def _generate_roles(
    triple: Triple, characters: Mapping[str, Character]
) -> Iterator[tuple[_Role, str]]:
    """Yield each argument of `triple`, after its role: the other's relative of its gender."""
    source, kind, target = triple
    yield (target, kind, True, characters[source].gender), source
    yield (source, kind, kind not in DIRECTED_KINDS, characters[target].gender), target
