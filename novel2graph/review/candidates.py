"""The candidate passages, each scored for the questions that it may settle."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import combinations
from math import sqrt
from typing import NamedTuple

from novel2graph.lookup import normalise_name
from novel2graph.model import FAMILY_KINDS, Character, Evidence, Kind, Span, get_polarity
from novel2graph.review.groups import Group, find_doubtful_pairs, get_name_words
from novel2graph.review.segments import Segment, SegmentIndex

KIND_WEIGHTS: Mapping[Kind, float] = {
    **dict.fromkeys((*FAMILY_KINDS, "lover"), 0.5),
    **dict.fromkeys(("spouse", "parent", "sibling"), 1.0),
}
MAX_CANDIDATES_PER_QUESTION = 4
MAX_UNLISTED_COUNT, MIN_UNLISTED_USES = 10, 8
MIN_ALIAS_SHARE = 0.05
# The strength of a character's link to a kinship term. That of a mention halves at this distance.
HALF_LINK_DISTANCE = 30
SPEAKER_LINK, HEARER_LINK, NARRATOR_LINK, CONTEXT_LINK = 0.55, 0.45, 0.55, 0.25


class Question(NamedTuple):
    """A question for the reviewer. Each candidate is a quality and a range of segment indices."""

    weight: float
    candidates: Sequence[tuple[float, range]]


@dataclass(frozen=True)
class CandidateGenerator:
    """Generates the questions of any group of the book that `index` holds."""

    index: SegmentIndex

    def generate_questions(self, group: Group) -> Iterator[Question]:
        ranks = {c.id: rank for rank, c in enumerate(self.index.summary.characters)}
        importance = {c.id: min(1.0, 14 / (ranks[c.id] + 1)) for c in group.main}
        importance |= {c.id: 0.25 for c in group.minor}
        for character in group.characters:
            first = self._indices_by_id[character.id][:1]
            yield Question(30 * importance[character.id], _build_candidates(first))
        for character in group.main:
            for question in self._generate_character_questions(character):
                yield question._replace(weight=question.weight * importance[character.id])
        yield from self._generate_relation_questions(group, importance)
        yield from self._generate_kinship_questions(group, importance)
        for pair in find_doubtful_pairs(self.index.summary, group.characters):
            weight = 3 * min(importance[id_] for id_ in pair)
            yield Question(weight, self._find_shared_segments(*sorted(pair)))
        for indices in self.find_unlisted_names(group).values():
            yield Question(2, _build_candidates([indices[0], indices[len(indices) // 2]]))

    def find_unlisted_names(self, group: Group) -> dict[str, list[int]]:
        """Return the segment indices of frequent names and role nouns of no character, for `group`.

        Only the group of the most mentioned character has any, so that each is reviewed once.
        """
        if group.main[0] is not self.index.summary.characters[0]:
            return {}
        count = min(MAX_UNLISTED_COUNT, len(group.main) // 2)
        return dict(nlargest(count, self._unlisted_names.items(), key=lambda item: len(item[1])))

    def find_evidence_candidates(self, evidence: Evidence | None) -> list[tuple[float, range]]:
        """Return the passages of `evidence` as candidates, the strongest first."""
        spans = evidence.passages if evidence else ()
        return [(0.8**rank, self.index.find_indices(*span)) for rank, span in enumerate(spans)]

    def _generate_character_questions(self, character: Character) -> Iterator[Question]:
        indices = self._indices_by_id[character.id]
        yield Question(1.2, _build_candidates([*indices[1:2], *indices[-1:]]))
        yield Question(1.5, self.find_evidence_candidates(character.evidence.get("occupation")))
        weight = 3 if get_polarity(character.sentiment) < 0 else 1.8
        yield Question(weight, self.find_evidence_candidates(character.evidence.get("sentiment")))
        graded = ((self._grades[index], index) for index in indices if self._grades[index])
        strongest = nlargest(MAX_CANDIDATES_PER_QUESTION, graded)
        yield Question(1.8, _build_candidates([index for _, index in strongest]))
        alias_indices = defaultdict(list)
        for index in indices:
            for mention in self.index.segments[index].mentions:
                if mention.character == character.id:
                    text = self.index.summary.text[mention.start : mention.end]
                    alias_indices[normalise_name(text)].append(index)
        parse_name = self.index.language.names.parse_name
        # A lone surname or title may stand for several people, so more of its uses are shown.
        is_ambiguous = len(character.aliases) == 1 and bool(character.doubtful_merges)
        for alias, count in character.aliases.items():
            if count >= max(2, MIN_ALIAS_SHARE * character.mentions):
                parts = parse_name(alias)
                is_doubtful = parts.title or parts.given != parse_name(character.name).given
                uses = alias_indices[normalise_name(alias)]
                spread = uses[:: max(1, len(uses) // 2)][:3]  # A shared title shows in later uses.
                yield Question(2.5 if is_doubtful else 0.5, _build_candidates(spread))
                for index in uses[:: max(1, len(uses) // 4)][1:4] if is_ambiguous else ():
                    yield Question(2.5, _build_candidates([index]))

    def _generate_relation_questions(
        self, group: Group, importance: Mapping[str, float]
    ) -> Iterator[Question]:
        for relation in group.relations:
            weight = min(importance[relation.source], importance[relation.target])
            for kind in relation.kinds:
                candidates = self.find_evidence_candidates(relation.evidence.get(kind))
                yield Question(weight * 6 * KIND_WEIGHTS.get(kind, 0.2), candidates)
            polarity = get_polarity(relation.sentiment)
            candidates = self.find_evidence_candidates(relation.evidence.get("sentiment"))
            candidates = candidates or self._find_shared_segments(relation.source, relation.target)
            yield Question(weight * {-1: 3, 0: 1, 1: 1.5}[polarity], candidates)

    def _generate_kinship_questions(
        self, group: Group, importance: Mapping[str, float]
    ) -> Iterator[Question]:
        """Yield a question per kind for each character and pair in `group` near a kinship term."""
        words = {c.id: get_name_words(self.index.summary, c) for c in group.characters}
        qualities: dict[tuple[Kind, tuple[str, ...]], dict[int, float]] = defaultdict(dict)
        for index, kind, prior, all_links in self._kinship_cues:
            links = {id_: link for id_, link in all_links.items() if id_ in importance}
            for ids in (*combinations(sorted(links), 1), *combinations(sorted(links), 2)):
                link = sqrt(links[ids[0]] * links[ids[-1]])
                by_index = qualities[kind, ids]
                by_index[index] = max(by_index.get(index, 0), prior * link)
        for (kind, ids), by_index in qualities.items():
            best = nlargest(MAX_CANDIDATES_PER_QUESTION, by_index.items(), key=lambda item: item[1])
            support = min(1.0, sum(quality**2 for quality in by_index.values()))
            shares_name = len(ids) == 2 and not words[ids[0]].isdisjoint(words[ids[-1]])
            weight = KIND_WEIGHTS[kind] * min(importance[id_] for id_ in ids) * sqrt(support)
            weight *= 2 if len(ids) == 1 else 10 if shares_name else 5
            yield Question(weight, [(quality, range(i, i + 1)) for i, quality in best])

    def _find_shared_segments(self, one: str, other: str) -> list[tuple[float, range]]:
        shared = set(self._indices_by_id[one]) & set(self._indices_by_id[other])
        ranked = sorted(shared, key=lambda index: (-self._grades[index], index))
        return _build_candidates(ranked[:MAX_CANDIDATES_PER_QUESTION])

    @cached_property
    def _indices_by_id(self) -> defaultdict[str, list[int]]:
        """The indices of the segments that mention each character, or that an unnamed one tells."""
        unnamed_ids = {c.id for c in self.index.summary.characters if not c.aliases}
        indices = defaultdict(list)
        for index, segment in enumerate(self.index.segments):
            ids = {mention.character or "" for mention in segment.mentions}
            for id_ in ids | unnamed_ids.intersection(segment.narrator_ids):
                indices[id_].append(index)
        return indices

    @cached_property
    def _grades(self) -> defaultdict[int, float]:
        """The strength of the words for conduct and character in each segment."""
        language = self.index.language
        conduct_words = language.passages.conduct_words if language.passages else {}
        strengths = {w: abs(g) for w, g in language.portrayal.grades.items() if abs(g) > 1}
        strengths |= conduct_words
        grades = defaultdict[int, float](float)
        for index, _, word in self.index.find_words(strengths):
            grades[index] += strengths[word]
        return grades

    @cached_property
    def _kinship_cues(self) -> list[tuple[int, Kind, float, dict[str, float]]]:
        """The segment index, kind, prior and linked characters of each kinship term."""
        language = self.index.language
        priors = language.passages.relation_words if language.passages else {}
        terms = {w: t for w, t in language.kin.terms.items() if t.kind in KIND_WEIGHTS}
        return [
            (
                index,
                terms[word].kind,
                priors.get(word, 0.8 if len(word) > 1 and not priors else 0.4),
                _compute_links(self.index.segments[index], span),
            )
            for index, span, word in self.index.find_words(terms)
        ]

    @cached_property
    def _unlisted_names(self) -> dict[str, list[int]]:
        summary, speech = self.index.summary, self.index.language.speech
        indices = defaultdict[str, list[int]](list)
        for entity in summary.entities:
            if not entity.character:
                name = self.index.get_text(entity.start, entity.end)
                indices[name] += self.index.find_indices(entity.start, entity.end)[:1]
        nouns = {*speech.noun_genders, *speech.elder_terms}
        for index, (start, end), word in self.index.find_words(nouns):
            article = re.search(r"\b[Tt]he\s$", summary.text[max(0, start - 5) : start])
            if article and summary.text[start].islower() and speech.is_role_phrase(word):
                indices[f"the {word}"].append(index)
            elif word in speech.elder_terms and summary.text[start].isupper():
                indices[summary.text[start:end]].append(index)
        alias_counts = Counter[str]()
        for character in summary.characters:
            alias_counts.update({normalise_name(a): n for a, n in character.aliases.items()})
        return {
            name: uses
            for name, uses in indices.items()
            if len(uses) >= MIN_UNLISTED_USES and not alias_counts[normalise_name(name)]
        }


def _build_candidates(indices: Sequence[int]) -> list[tuple[float, range]]:
    return [(0.9**rank, range(index, index + 1)) for rank, index in enumerate(indices)]


def _compute_links(segment: Segment, term: Span) -> dict[str, float]:
    """Return how strongly each character of `segment` is linked to the kinship term at `term`."""
    links: list[tuple[str | None, float]] = [(id_, CONTEXT_LINK) for id_ in segment.context_ids]
    links += [(id_, NARRATOR_LINK) for id_ in segment.narrator_ids]
    for quote in segment.quotes:
        scale = 1.0 if quote.start <= term.start < quote.end else 0.7
        links += [(quote.speaker, scale * SPEAKER_LINK), (quote.hearer, scale * HEARER_LINK)]
    for mention in segment.mentions:
        distance = max(mention.start - term.end, term.start - mention.end)
        # A term inside a name ("Aunt Ivy", "Papa") is repeated often, and says less.
        link = 0.6 if distance < 0 else 1 / (1 + distance / HALF_LINK_DISTANCE)
        links.append((mention.character, link))
    return {id_: link for id_, link in sorted(links, key=lambda item: item[1]) if id_}
