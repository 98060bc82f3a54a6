"""The features by which a form that names a participant is told from a place or an allusion."""

from collections import defaultdict
from collections.abc import Mapping
from typing import get_args

import numpy as np

from novel2graph.components.aliases.clusters import Clusters
from novel2graph.components.aliases.pair_features import compute_cluster_features
from novel2graph.components.aliases.surface_forms import SurfaceForm
from novel2graph.components.aliases.usage import CONTEXT_CUES, COOCCURRENCES, sum_rows
from novel2graph.languages.names import LexicalCue, NameRules
from novel2graph.ml.weights import Array

# For a word that is a name in several training books: the log of their number, and the share of
# them in which its bearer speaks or is addressed. "John" often does; "Paris" and "Jove" do not.
WordPriors = Mapping[str, tuple[float, float]]
_POOLED = ("tag", "vocative", "speaks", "possessive", "typed_person", "rank_none", "full_name")


def get_prior_key(form: SurfaceForm) -> str:
    return " ".join(form.parts.words) or form.parts.title


def compute_participant_features(
    singletons: Clusters, priors: WordPriors, rules: NameRules
) -> dict[str, Array]:
    """Return the features of each form of `singletons`, in which a cluster is one form."""
    forms, usage = singletons.forms, singletons.usage
    sizes = usage.get_counts("mentions")
    features = compute_cluster_features(singletons)
    features |= {f"{cue}_share": usage.get_counts(cue) / (sizes + 2) for cue in CONTEXT_CUES}
    features |= {f"{name}_count": usage.get_counts(name) for name in ("tag", "vocative", "speaks")}
    features["pronoun_share"] = usage.get_counts("female_pronoun", "male_pronoun") / (sizes + 2)
    features["log_book_mentions"] = np.log(np.full(len(forms), sizes.sum()))
    features["word_count"] = np.array([len(form.parts.words) for form in forms])

    meetings = sum_rows(
        np.append(usage.pairs.ravel(), len(forms)),
        np.vstack([usage.cooccurrences.repeat(2, axis=0), np.zeros(len(COOCCURRENCES))]),
    )[:-1]
    for name in ("listed", "alternates", "addresses", "answers", "wed"):
        features[f"{name}_rate"] = meetings[:, COOCCURRENCES.index(name)] / (sizes + 2)

    # The other forms with the same first or last word: "Pell" is a person if "Mr. Pell" speaks.
    pooled = np.column_stack([sizes, *map(usage.get_counts, _POOLED)])
    totals = defaultdict[str, Array](lambda: np.zeros(pooled.shape[1]))
    for form, row in zip(forms, pooled, strict=True):
        for word in {*form.parts.words, form.parts.title}:
            totals[word] += row
    words = [form.parts.words or (form.parts.title,) for form in forms]
    for side, position in ("first", 0), ("last", -1):
        others = np.array([totals[w[position]] for w in words]).reshape(pooled.shape) - pooled
        features[f"{side}_word_other_mentions"] = others[:, 0] / sizes
        for name, counts in zip(_POOLED, others.T[1:], strict=True):
            features[f"{side}_word_other_{name}"] = (counts + 0.01) / (others[:, 0] + 1)
    features["singular_mentions"] = np.array(
        [max(totals[w[-1][:-n]][0] for n in (1, 2)) * (len(w[-1]) > 3) for w in words]
    )

    known = np.array([priors.get(get_prior_key(form), (0, -1)) for form in forms]).reshape(-1, 2)
    features["prior_book_count"], features["prior_speaker_share"] = known.T
    lexical = [rules.find_lexical_cues(form.text) for form in forms]
    features |= {cue: np.array([cue in cues for cues in lexical]) for cue in get_args(LexicalCue)}
    # Inns and ships are named after animals, but only the animals of a fable speak.
    is_silent = usage.get_counts("speaks", "vocative") == 0
    is_animal = features.pop("is_animal")
    features["silent_animal_share"] = (
        is_animal * is_silent * features["after_definite_article_share"]
    )
    return features
