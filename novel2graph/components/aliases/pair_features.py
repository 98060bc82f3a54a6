"""The features of a pair of alias clusters. A pair of surface forms is two clusters of one form."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from novel2graph.components.aliases.clusters import Clusters
from novel2graph.components.aliases.meetings import compute_meeting_features
from novel2graph.components.aliases.name_features import BRIDGE_FEATURES, NAME_FEATURES
from novel2graph.components.aliases.network_features import (
    COMPANION_COUNT,
    CONFLICTS,
    compare_networks,
)
from novel2graph.components.aliases.title_features import compare_bearers
from novel2graph.components.aliases.usage import (
    CONTEXT_CUES,
    COOCCURRENCES,
    COUNTS,
    PAIR_CUES,
    Usage,
    find_pair_rows,
    reduce_rows,
    sum_rows,
    sum_rows_by_pair,
)
from novel2graph.ml.weights import Array

SPELLING_FEATURES = NAME_FEATURES + BRIDGE_FEATURES
MAX_FAMILY_SIZE = 20
_UNUSED_COUNTS = ("mentions", "forms", "female_name", "male_name", "after_simile", "exclaimed")
_SHARES = [name for name in COUNTS if name not in _UNUSED_COUNTS]
_KEPT_CUES = ("speaks", "after_definite_article", "after_possessive")  # The rest find participants.
_POOLED = (
    "same_given", "same_surname", "other_given", "other_surname", "other_title", "title_clash",
    "fits_inside", "min_bridge_share",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class FormPairs:
    """The candidate pairs of forms, with a row of `SPELLING_FEATURES` for each.

    In a language with a meeting model, each also has a row of `meetings.TOTALS`.
    """

    pairs: Array
    name_features: Array
    meeting_totals: Array | None
    has_fixed_names: bool  # See `NameRules.has_fixed_names`.


def compute_pair_features(
    clusters: Clusters, pairs: Array, form_pairs: FormPairs, is_pooled: bool = False
) -> dict[str, Array]:
    """Return the features of `pairs`, in each of which the more mentioned cluster is first."""
    own = compute_cluster_features(clusters)
    features = {
        f"{side}_{name}": values[ends]
        for side, ends in zip(("larger", "smaller"), pairs.T, strict=True)
        for name, values in own.items()
        if name in _KEPT_CUES or name not in CONTEXT_CUES
    }
    book_mentions = clusters.usage.get_counts("mentions").sum()
    features["log_book_mentions"] = np.full(len(pairs), np.log1p(book_mentions))
    features["size_ratio"] = features["larger_log_mentions"] - features["smaller_log_mentions"]
    features["gender_agreement"] = clusters.gender_scores.clip(-4, 4)[pairs].prod(axis=1)
    maxima, means = pool_form_pairs(clusters, pairs, form_pairs.pairs, form_pairs.name_features)
    features |= dict(zip(SPELLING_FEATURES, maxima.T, strict=True))
    if is_pooled:
        features |= {f"mean_{name}": means[:, SPELLING_FEATURES.index(name)] for name in _POOLED}
    if form_pairs.meeting_totals is not None:
        cluster_pairs = clusters.labels[form_pairs.pairs]
        totals = sum_rows_by_pair(pairs, cluster_pairs, form_pairs.meeting_totals)
        features |= compute_meeting_features(totals)
    features.update(compare_networks(clusters, pairs))
    if form_pairs.has_fixed_names:
        features |= compare_bearers(clusters, pairs)
    return features | dict(_compare_usage(clusters, pairs)) | _compare_name_sets(clusters, pairs)


def compute_cluster_features(clusters: Clusters) -> dict[str, Array]:
    """Return the features of each of `clusters` that do not depend on another cluster."""
    usage = clusters.usage
    sizes = usage.get_counts("mentions")
    positions = np.linspace(0, 1, usage.histograms.shape[1]) / max(
        1e-3, usage.histograms.any(axis=0).mean()
    )
    return {
        "log_mentions": np.log(sizes),
        "relative_mentions": sizes / sizes.max(initial=1),
        "form_count": usage.get_counts("forms"),
        "gender_score": clusters.gender_scores.clip(-6, 6),
        "has_listed_given_name": usage.get_counts("female_name", "male_name") > 0,
        "mean_position": usage.histograms @ positions / sizes,
        "coverage": (usage.histograms > 0).sum(axis=1) / usage.histograms.any(axis=0).sum(),
        **{name: usage.get_counts(name) / sizes for name in _SHARES},
    }


def pool_form_pairs(
    clusters: Clusters, pairs: Array, form_pairs: Array, values: Array
) -> tuple[Array, Array]:
    """Return the maximum and the mean of `values` over the `form_pairs` between each of `pairs`.

    The mean is weighted by the mentions of both forms. A form pair that is not listed counts as 0.
    """
    rows = find_pair_rows(pairs, clusters.labels[form_pairs])
    form_weights = np.sqrt(clusters.form_usage.get_counts("mentions"))
    weights = form_weights[form_pairs].prod(axis=1)
    rows, values, weights = rows[rows >= 0], values[rows >= 0], weights[rows >= 0]
    sums = reduce_rows(np.add, rows, values * weights[:, None], len(pairs))
    totals = sum_rows(clusters.labels, form_weights)[pairs].prod(axis=1)
    return reduce_rows(np.maximum, rows, values, len(pairs)), sums / totals[:, None]


def compute_score_features(
    clusters: Clusters, pairs: Array, form_pairs: FormPairs, form_scores: Array
) -> dict[str, Array]:
    """Return what the scores of `form_pairs` say of `pairs`, and of each end's other candidates."""
    maxima, means = pool_form_pairs(clusters, pairs, form_pairs.pairs, form_scores[:, None])
    features = {"max_form_score": maxima[:, 0], "mean_form_score": means[:, 0]}
    sizes = clusters.usage.get_counts("mentions")
    for name, scores in list(features.items()):
        best, second, total = np.zeros((3, len(sizes)))
        np.maximum.at(best, pairs, scores[:, None])
        np.maximum.at(second, pairs, scores[:, None] * (scores[:, None] < best[pairs]))
        np.add.at(total, pairs, scores[:, None] * np.sqrt(sizes[pairs[:, ::-1]]))
        rivals = np.where(scores[:, None] < best[pairs], best[pairs], second[pairs])
        shares = scores[:, None] * np.sqrt(sizes[pairs[:, ::-1]]) / (total[pairs] + 1e-3)
        for column, side in enumerate(("larger", "smaller")):
            features[f"{side}_rival_{name}"] = rivals[:, column]
            features[f"{side}_margin_{name}"] = scores - rivals[:, column]
            features[f"{side}_share_{name}"] = shares[:, column]
    # One pair of related spellings that is surely two people outweighs a link between two others.
    is_frequent = clusters.form_usage.get_counts("mentions")[form_pairs.pairs].min(axis=1) > 1
    is_related = form_pairs.name_features[:, SPELLING_FEATURES.index("shared_word_count")] > 0
    doubts = ((1 - form_scores) * is_related * is_frequent)[:, None]
    features["min_form_score"] = (
        1 - pool_form_pairs(clusters, pairs, form_pairs.pairs, doubts)[0][:, 0]
    )
    heads = np.array([indices[0] for indices in clusters.member_indices], int)
    rows = find_pair_rows(form_pairs.pairs, heads[pairs])
    return features | {"head_form_score": np.append(form_scores, 0)[rows]}


def _compare_usage(clusters: Clusters, pairs: Array) -> Iterator[tuple[str, Array]]:
    usage = clusters.usage
    sizes, counts = usage.get_counts("mentions")[pairs], usage.get_cooccurrences(pairs)
    total = counts[:, : -len(PAIR_CUES)].sum(axis=1)
    by_name = dict(zip(COOCCURRENCES, counts.T, strict=True))
    by_name["conflict"] = sum(by_name[n] for n in CONFLICTS)
    by_name["one_sentence"] = counts[:, 1:4].sum(axis=1)
    larger, smaller = usage.histograms[pairs[:, 0]], usage.histograms[pairs[:, 1]]
    expected = (larger * smaller / (usage.histograms.sum(axis=0) + 1)).sum(axis=1)
    for name, count in by_name.items():
        yield f"{name}_count", count
        yield f"{name}_share", count / (total + 3)
    for name in ("conflict", "one_sentence", "answers"):
        yield f"{name}_lift", (by_name[name] + 0.5) / (expected + 2)
    # Two people who often speak and often meet would by now have spoken in turn.
    turn_count = total * (usage.get_counts("tag")[pairs] / sizes).prod(axis=1)
    yield "alternation_lift", (by_name["alternates"] + 1) / (turn_count + 1)
    yield "conflict_rate", (by_name["conflict"] + by_name["one_sentence"] + 2) / (total + 8)
    yield "expected_cooccurrences", expected
    yield "cooccurrence_lift", (total + 1) / (expected + 1)
    yield "shared_scene_share", expected / sizes[:, 1]
    yield "smaller_alone_share", (smaller * (larger == 0)).sum(axis=1) / sizes[:, 1]
    yield "larger_alone_share", (larger * (smaller == 0)).sum(axis=1) / sizes[:, 0]
    yield "segment_similarity", np.sqrt(larger * smaller).sum(axis=1) / np.sqrt(sizes.prod(axis=1))
    yield "companion_similarity", _compare_companions(usage, pairs)
    answered = usage.get_counts("answered_by_name")[pairs]
    yield "answer_share", by_name["answers"] / (answered.min(axis=1) + 2)
    yield "answer_share_of_all", by_name["answers"] / (answered.sum(axis=1) + 2)
    vocatives = usage.get_counts("vocative")
    yield (
        "both_name_narrator",
        (usage.get_counts("answered_by_narrator") / (vocatives + 5))[pairs].min(axis=1),
    )
    # A maiden name is given up, so its mentions precede those of the married name.
    is_married = usage.get_counts("rank_married", "rank_noble") / usage.get_counts("mentions")
    for name, histograms in ("", usage.histograms), ("surname_", usage.surname_histograms):
        one, other = histograms[pairs[:, 0]], histograms[pairs[:, 1]]
        ordered = ((one.cumsum(axis=1) - one / 2) * other).sum(axis=1)
        precedence = (ordered + 1) / (one.sum(axis=1) * other.sum(axis=1) + 2) - 0.5
        yield f"{name}precedence", precedence
        yield f"married_{name}precedence", precedence * np.sign(np.diff(is_married[pairs])[:, 0])


def _compare_companions(usage: Usage, pairs: Array) -> Array:
    """Return the cosine of the main characters that each of `pairs` meets, besides each other."""
    meetings = np.zeros((len(usage.counts), COMPANION_COUNT + 1))
    for one, other in usage.pairs.T, usage.pairs.T[::-1]:
        meetings[one, other.clip(max=COMPANION_COUNT)] = np.sqrt(usage.cooccurrences.sum(axis=1))
    is_other = (np.arange(COMPANION_COUNT) != pairs[:, :, None]).all(axis=1)
    one, other = (meetings[ends, :-1] * is_other for ends in pairs.T)
    norms = np.linalg.norm(one, axis=1) * np.linalg.norm(other, axis=1)
    return np.asarray((one * other).sum(axis=1) / (norms + 1))


def _compare_name_sets(clusters: Clusters, pairs: Array) -> dict[str, Array]:
    """Return how the given names and surnames of `pairs` agree, and who else bears them."""
    sizes = clusters.usage.get_counts("mentions").tolist()
    signs = clusters.gender_signs.tolist()
    givens, surnames = clusters.given_names, clusters.surnames
    words = [{word for form in forms for word in form.parts.words} for forms in clusters.members]
    titles = [{form.parts.title for form in forms} - {""} for forms in clusters.members]
    partner_surnames = _count_partner_surnames(clusters)

    def compute_mismatch(parts: Sequence[Counter[str]], one: int, other: int) -> float:
        """Return the lesser share of one's `parts` that the other lacks, or -1 without any."""
        if not (parts[one] and parts[other]):
            return -1
        return min(
            sum([n for word, n in parts[a].items() if word not in words[b]]) / parts[a].total()
            for a, b in ((one, other), (other, one))
        )

    def describe_rivals(one: int, other: int) -> tuple[float, ...]:
        """Return the count and weight of other bearers of the rarest word in `one` and `other`."""
        shared = words[one] & words[other]
        if not shared and not (words[one] and words[other]):
            shared = (words[one] | titles[one]) & (words[other] | titles[other])
        if not shared:
            return (0,) * 7
        bearers = min((clusters.by_word[word] for word in sorted(shared)), key=len)
        sign = signs[one] or signs[other]
        others = [n for n in bearers[:MAX_FAMILY_SIZE] if n != one and n != other]
        rivals = [n for n in others if signs[n] * sign >= 0]
        own_words = words[one] | words[other]
        named = [
            n
            for n in rivals
            if (givens[n] and own_words.isdisjoint(givens[n]))
            or (surnames[n] and own_words.isdisjoint(surnames[n]))
        ]
        other_size, rival_size, named_size = (
            sum([sizes[n] for n in group]) for group in (others, rivals, named)
        )
        return (
            *(len(bearers), len(rivals), len(named)),
            *(named_size / sizes[one], named_size / sizes[other], rival_size / sizes[one]),
            (other_size - rival_size) / sizes[one],
        )

    def count_wedding_links(bride: int, wife: int) -> int:
        partners = partner_surnames[bride]
        return sum(
            n for name, n in partners.items() if name in surnames[wife].keys() - words[bride]
        )

    rows = [
        (
            compute_mismatch(givens, one, other),
            compute_mismatch(surnames, one, other),
            *describe_rivals(one, other),
            max(count_wedding_links(one, other), count_wedding_links(other, one)),
            bool(givens[one]) + 2 * bool(surnames[one]),
            bool(givens[other]) + 2 * bool(surnames[other]),
        )
        for one, other in pairs.tolist()
    ]
    columns = (
        "given_mismatch", "surname_mismatch", "bearer_count", "rival_count", "named_rival_count",
        "named_rivals_to_larger", "named_rivals_to_smaller", "rivals_to_larger",
        "other_gender_bearers_to_larger", "wedding_link_count", "larger_name_parts",
        "smaller_name_parts",
    )  # fmt: skip
    return dict(zip(columns, np.array(rows, np.float32).reshape(-1, len(columns)).T, strict=True))


def _count_partner_surnames(clusters: Clusters) -> defaultdict[int, Counter[str]]:
    """Return, for each of `clusters`, the surnames of the men linked to it by a marriage word."""
    pairs = clusters.usage.list_pairs("wed")
    counts = clusters.usage.get_cooccurrences(pairs)[:, COOCCURRENCES.index("wed")]
    surnames = defaultdict[int, Counter[str]](Counter)
    for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
        for bride, groom in pair, pair[::-1]:
            if clusters.gender_signs[groom] < 0 <= clusters.gender_signs[bride]:
                surnames[bride].update(dict.fromkeys(clusters.surnames[groom], int(count)))
    return surnames
