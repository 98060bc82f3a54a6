"""A partition of the surface forms of a book into alias clusters."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from novel2graph.components.aliases.surface_forms import SurfaceForm
from novel2graph.components.aliases.usage import Usage, sum_rows
from novel2graph.ml.weights import Array
from novel2graph.model import Gender

GENDERS: tuple[Gender, ...] = ("unknown", "female", "male")  # Indexed by a gender sign.
SPAN_KEY_STRIDE = np.int64(1 << 32)  # A span's key is its group times this, plus its first token.


@dataclass(frozen=True, eq=False)
class Clusters:
    """`labels` gives the cluster of each of `forms`. Clusters count from the most mentioned."""

    forms: Sequence[SurfaceForm]
    form_usage: Usage
    labels: Array

    def relabel(self, labels: Array) -> Clusters:
        """Return the partition in which forms with equal `labels` share a cluster."""
        _, labels = np.unique(labels, return_inverse=True)
        sizes = sum_rows(labels, self.form_usage.get_counts("mentions"))
        ranks = np.argsort(np.argsort(-sizes, kind="stable"))
        return Clusters(self.forms, self.form_usage, ranks[labels])

    @cached_property
    def usage(self) -> Usage:
        return self.form_usage.aggregate(self.labels)

    @cached_property
    def member_indices(self) -> list[list[int]]:
        indices: list[list[int]] = [[] for _ in range(self.labels.max(initial=-1) + 1)]
        for index, label in enumerate(self.labels.tolist()):
            indices[label].append(index)
        return indices

    @cached_property
    def members(self) -> list[list[SurfaceForm]]:
        return [[self.forms[index] for index in indices] for indices in self.member_indices]

    @cached_property
    def form_starts(self) -> list[Array]:
        """The first token of each span of each form."""
        return [np.array([span.start for span in form.spans]) for form in self.forms]

    @cached_property
    def form_span_keys(self) -> Array:
        """The sorted keys of all spans, grouped by form."""
        return self._build_span_keys(np.arange(len(self.forms)))

    @cached_property
    def span_keys(self) -> Array:
        """The sorted keys of all spans, grouped by cluster."""
        return self._build_span_keys(self.labels)

    @cached_property
    def given_names(self) -> list[Counter[str]]:
        return self._count_parts("given")

    @cached_property
    def surnames(self) -> list[Counter[str]]:
        return self._count_parts("surname")

    @cached_property
    def by_word(self) -> defaultdict[str, list[int]]:
        """The clusters that hold each word or title, the most mentioned first."""
        clusters = defaultdict(list)
        for cluster, forms in enumerate(self.members):
            for word in {word for f in forms for word in (*f.parts.words, f.parts.title)} - {""}:
                clusters[word].append(cluster)
        return clusters

    @cached_property
    def gender_scores(self) -> Array:
        """Female votes less male votes, in standard errors. A title outweighs a pronoun."""
        female, male = (
            self.usage.get_counts(f"{gender}_pronoun")
            + 4 * self.usage.get_counts(f"{gender}_name")
            + 3 * (titled := self.usage.get_counts(f"{gender}_title"))
            + 8 * (titled > 0)
            for gender in GENDERS[1:]
        )
        return np.asarray((female - male) / np.sqrt((female + male).clip(min=2.4)))

    @cached_property
    def gender_signs(self) -> Array:
        """1 for female, -1 for male, and 0 where the votes do not decide."""
        return np.asarray(np.sign(self.gender_scores) * (abs(self.gender_scores) >= 1.29), int)

    def _build_span_keys(self, groups: Array) -> Array:
        keys = map(np.add, groups * SPAN_KEY_STRIDE, self.form_starts, strict=True)
        return np.sort(np.concatenate([np.empty(0, int), *keys]))

    def _count_parts(self, part: str) -> list[Counter[str]]:
        counts = [Counter[str]() for _ in self.members]
        for label, form in zip(self.labels.tolist(), self.forms, strict=True):
            if word := getattr(form.parts, part):
                counts[label][word] += len(form.spans)
        return counts
