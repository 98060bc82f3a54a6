"""Features from the characters that occur near a kinship term with no named referent.

If Mrs. Pell occurs near Ivy's "mother" far more often than near Ivy, she is probably its referent.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from novel2graph.components.relations.phrases import (
    KinshipPhrase,
    get_speaker_and_addressee,
    matches_gender,
)
from novel2graph.components.relations.records import UNANNOTATED_KINDS, KinshipRole, Triple
from novel2graph.document import AnnotatedDocument
from novel2graph.languages.wording import GENDERS
from novel2graph.ml.classifier import index_features
from novel2graph.ml.weights import Array
from novel2graph.model import DIRECTED_KINDS, Gender, Kind

MAX_NEIGHBOURS = 5  # Appearances on each side of a kinship term.
HALF_WEIGHT_DISTANCE = 40  # Tokens at which an appearance has weight 0.5.
MIN_REFERENT_DISTANCE = 6  # Tokens. In "Ivy and her mother", Ivy is not the mother.
COOCCURRENCE_STEPS = (1, 2, 3)  # Between two appearances that co-occur.
SCENE_LENGTH = 300  # Tokens.
_FEATURE_NAMES = (
    "proximity_total", "proximity_excess", "proximity_ratio", "term_count", "term_rate",
    "exclusion_share", "scene_overlap", "scene_lift",
)  # fmt: skip
_FIRST_NAMES = [f"first_{name}" for name in _FEATURE_NAMES]
_SECOND_NAMES = [f"second_{name}" for name in _FEATURE_NAMES]


class _RoleSummary(NamedTuple):
    """Totals over `roles`. `rate` is the expected referent score for each co-occurrence."""

    roles: Sequence[KinshipRole]
    term_count: int
    max_score: float
    rate: float
    scene_mask: int


class ProximityFeatures:
    """`cooccurrences[one][other]` counts the nearly consecutive appearances of two characters."""

    def __init__(self, annotated: AnnotatedDocument, phrases: Sequence[KinshipPhrase]) -> None:
        self._annotated = annotated
        appearances = sorted(_find_appearances(annotated))
        self._tokens = [token for token, _ in appearances]
        self._character_ids = [character_id for _, character_id in appearances]
        self._scene_masks: dict[str | KinshipRole, int] = defaultdict(int)  # A bit for each scene.
        ids = list(dict.fromkeys(self._character_ids))
        indices = np.array(list(map(index_features(ids).__getitem__, self._character_ids)), int)
        scenes = np.array(self._tokens, int) // SCENE_LENGTH
        for scene, index in _count_pairs(scenes, indices, len(ids)):
            self._scene_masks[ids[index]] |= 1 << scene
        self.cooccurrences: dict[str, Counter[str]] = defaultdict(Counter)
        earlier = np.concatenate([indices[:-step] for step in COOCCURRENCE_STEPS])
        later = np.concatenate([indices[step:] for step in COOCCURRENCE_STEPS])
        ones, others = np.concatenate([[earlier, later], [later, earlier]], axis=1)
        for (one, other), count in _count_pairs(ones, others, len(ids)).items():
            if one != other:
                self.cooccurrences[ids[one]][ids[other]] = count
        self.cooccurrence_totals = Counter(
            {one: counts.total() for one, counts in self.cooccurrences.items()}
        )
        self._role_counts: Counter[KinshipRole] = Counter()
        self._owner_counts: Counter[str] = Counter()
        self.referent_scores: dict[KinshipRole, dict[str, float]] = defaultdict(dict)
        self._exclusions: Counter[tuple[KinshipRole, str | None]] = Counter()
        self.get_term_rate = cache(self._compute_term_rate)
        self._get_summary = cache(self._summarise_roles)
        for phrase in phrases:
            if phrase.owner and phrase.term.kind in UNANNOTATED_KINDS:
                self._owner_counts[phrase.owner] += 1
            elif phrase.owner:
                self._count_phrase(phrase, KinshipRole.from_term(phrase.owner, phrase.term))

    def compute_features(self, triple: Triple) -> dict[str, float]:
        """Return the features of both directions of `triple`.

        The child's "mother" is first and the mother's "daughter" second. For a symmetric kind, the
        stronger direction is first.
        """
        source, kind, target = triple
        is_symmetric = kind not in DIRECTED_KINDS
        first = self._compute_direction(target, kind, True, source)
        second = self._compute_direction(source, kind, is_symmetric, target)
        if is_symmetric and first < second:
            first, second = second, first
        return dict(zip(_FIRST_NAMES, first, strict=False)) | dict(
            zip(_SECOND_NAMES, second, strict=False)
        )

    def _compute_term_rate(self, owner: str, kind: Kind, is_source: bool) -> float:
        """Return how often `owner` has terms of `kind`, which is a proxy for age."""
        roles = self._find_roles(owner, kind, is_source, "unknown")
        return sqrt(
            sum(map(self._role_counts.__getitem__, roles)) / (self._owner_counts[owner] + 2)
        )

    def _compute_direction(
        self, owner: str, kind: Kind, is_source: bool, relative: str
    ) -> tuple[float, ...]:
        """Return the `_FEATURE_NAMES` of `relative` at the terms of `owner`, if it has any."""
        gender = self._annotated.characters_by_id[relative].gender
        roles, term_count, max_score, rate, scenes = self._get_summary(
            owner, kind, is_source, gender
        )
        if not roles:
            return ()
        observed = sum(self.referent_scores[role].get(relative, 0) for role in roles)
        expected = rate * self.cooccurrences[owner][relative]
        relative_scenes = self._scene_masks[relative]
        relative_scenes |= relative_scenes << 1 | relative_scenes >> 1
        other_scenes = self._scene_masks[owner] & ~scenes
        base_rate = ((other_scenes & relative_scenes).bit_count() + 0.3) / (
            other_scenes.bit_count() + 1
        )
        overlap = (scenes & relative_scenes).bit_count()
        return (
            observed,
            (observed - expected) / sqrt(expected + 1),
            observed / (max_score + 1),
            term_count,
            sqrt(term_count / (self._owner_counts[owner] + 3)),
            sum(self._exclusions[role, relative] for role in roles) / (term_count + 2),
            overlap / (scenes.bit_count() + 2),
            log((overlap + 1) / (base_rate * scenes.bit_count() + 1)),
        )

    def _summarise_roles(
        self, owner: str, kind: Kind, is_source: bool, gender: Gender
    ) -> _RoleSummary:
        roles = self._find_roles(owner, kind, is_source, gender)
        characters = self._annotated.characters_by_id
        term_count = scenes = 0
        max_score = rate = 0.0
        for role in roles:
            scores = self.referent_scores[role].values()
            total = sum(
                count
                for character_id, count in self.cooccurrences[owner].items()
                if matches_gender(characters[character_id], role.gender)
            )
            term_count += self._role_counts[role]
            max_score += max(scores, default=0)
            rate += sum(scores) / (total + 1)
            scenes |= self._scene_masks[role]
        return _RoleSummary(roles, term_count, max_score, rate, scenes)

    def _find_roles(
        self, owner: str, kind: Kind, is_source: bool, gender: Gender
    ) -> list[KinshipRole]:
        """Return the attested roles of `owner` that are compatible with `gender`."""
        genders = GENDERS if gender == "unknown" else (gender, GENDERS[-1])
        roles = (KinshipRole(owner, kind, is_source, term_gender) for term_gender in genders)
        return [role for role in roles if role in self._role_counts]

    def _count_phrase(self, phrase: KinshipPhrase, role: KinshipRole) -> None:
        token = phrase.tokens.start
        self._role_counts[role] += 1
        self._owner_counts[role.owner] += 1
        self._scene_masks[role] |= 1 << token // SCENE_LENGTH
        weights, excluded = self._score_referents(phrase, role)
        self._exclusions.update((role, character_id) for character_id in excluded)
        scores = self.referent_scores[role]
        total = max(1.0, sum(weights.values()))
        for character_id, weight in weights.items():
            scores[character_id] = scores.get(character_id, 0) + weight / total

    def _score_referents(
        self, phrase: KinshipPhrase, role: KinshipRole
    ) -> tuple[dict[str, float], set[str | None]]:
        """Return a distance weight for each candidate referent of `phrase`, and who is excluded.

        The speaker is excluded, and so is the addressee unless `phrase` is a vocative.
        """
        annotated, token = self._annotated, phrase.tokens.start
        sentence = annotated.document.get_sentence(token)
        participants = get_speaker_and_addressee(annotated, token)[: 1 if phrase.is_address else 2]
        middle = bisect_left(self._tokens, token)
        window = slice(max(0, middle - MAX_NEIGHBOURS), middle + MAX_NEIGHBOURS)
        weights: dict[str, float] = {}
        adjacent = set()
        for index, character_id in zip(
            self._tokens[window], self._character_ids[window], strict=True
        ):
            if character_id not in (role.owner, *participants) and matches_gender(
                annotated.characters_by_id[character_id], role.gender
            ):
                if (
                    index in sentence
                    and abs(index - token) < MIN_REFERENT_DISTANCE
                    and index in annotated.mentions_by_token
                ):
                    adjacent.add(character_id)
                weight = HALF_WEIGHT_DISTANCE / (HALF_WEIGHT_DISTANCE + abs(index - token))
                weights[character_id] = max(weight, weights.get(character_id, 0))
        return {
            character_id: weight
            for character_id, weight in weights.items()
            if character_id not in adjacent
        }, {*adjacent, *participants}


def _count_pairs(firsts: Array, seconds: Array, width: int) -> dict[tuple[int, int], int]:
    """Return the count of each pair of `firsts` and `seconds`, which are less than `width`."""
    keys, counts = np.unique(firsts * width + seconds, return_counts=True)
    pairs = zip((keys // width).tolist(), (keys % width).tolist(), strict=True)
    return dict(zip(pairs, counts.tolist(), strict=True))


def _find_appearances(annotated: AnnotatedDocument) -> Iterator[tuple[int, str]]:
    """Yield (token, character id) for each name mention and attributed quotation in `annotated`."""
    for mention in annotated.name_mentions:
        yield mention.tokens.start, mention.character
    for tokens, quote in zip(annotated.document.quotes, annotated.quotes, strict=True):
        if quote.speaker:
            yield tokens.start, quote.speaker
