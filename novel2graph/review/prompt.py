"""The prompts of a book: its cast, doubtful candidates and numbered passages."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from pathlib import Path
from string import Template
from typing import NamedTuple, get_args

from novel2graph.model import (
    DIRECTED_KINDS,
    MAX_PASSAGE_LENGTH,
    Character,
    Kind,
    Relation,
    Span,
    Summary,
    get_polarity,
)
from novel2graph.review.candidates import CandidateGenerator, Question
from novel2graph.review.groups import Group, build_groups
from novel2graph.review.pseudonyms import Pseudonyms, build_pseudonyms
from novel2graph.review.segments import Segment, SegmentIndex, clean_text
from novel2graph.review.selection import select_segments
from novel2graph.review.tokens import estimate_tokens

COLOURS = {1: "positive", 0: "neutral", -1: "negative"}
MAX_ALIAS_COUNT = 8
MAX_NAME_LENGTH = 60
MIN_SEGMENT_TOKENS = 20
MAX_CITED_COUNT = 2  # Passage numbers beside one relation.
_ID_PLACEHOLDER = "0a" * 5
_QUOTE_NORMALIZATION = str.maketrans("“”‘’", "\"\"''")  # Straight marks take fewer tokens.
_DESCRIPTIONS_RULE = (
    'descriptions: "who": ["C1"], "text": .... For each main character, who they are in at most '
    "12 words, in the language of the book, with names and no ids.\n"
)
_WHOLE_BOOK_RULE = (
    "The passages are excerpts, so a listed claim that they omit may still be true. "
    "If you know the book, use that to interpret them."
)
_PARTIAL_BOOK_RULE = (
    "The reader has not finished the book, and its names are replaced. Use only what these "
    "passages say, even if you recognise it, and do not guess at what comes later."
)


class Passage(NamedTuple):
    """A numbered passage: its `text` as the prompt shows it, and the characters it involves."""

    span: Span
    text: str
    character_ids: frozenset[str]


@dataclass(frozen=True)
class Prompt:
    """`text`, and what its labels ("C1") and passage numbers refer to. `id` is its digest."""

    id: str
    text: str
    characters: Mapping[str, Character]
    passages: Mapping[int, Passage]
    pseudonyms: Pseudonyms
    is_spoiler_safe: bool


def build_prompts(summary: Summary, max_tokens: int, is_spoiler_safe: bool) -> list[Prompt]:
    """Return the prompts of `summary`, each within `max_tokens`.

    With `is_spoiler_safe` they have no title, author or real name, and ask for no free text.
    """
    if not summary.characters:
        return []
    generator = CandidateGenerator(SegmentIndex(summary))
    pseudonyms = build_pseudonyms(summary) if is_spoiler_safe else Pseudonyms()
    fixed_tokens = estimate_tokens(_render_instructions(_ID_PLACEHOLDER, is_spoiler_safe))
    return [
        _PromptBuilder(generator, group, pseudonyms, is_spoiler_safe).build_prompt(max_tokens)
        for group in build_groups(summary, max_tokens, fixed_tokens)
    ]


def _render_instructions(prompt_id: str, is_spoiler_safe: bool) -> str:
    kinds = (f"{kind} (of)" if kind in DIRECTED_KINDS else kind for kind in get_args(Kind))
    template = Path(__file__).with_name("instructions.txt").read_text(encoding="utf-8")
    return Template(template).substitute(
        id=prompt_id,
        kinds=", ".join(kinds),
        descriptions_key="" if is_spoiler_safe else ', "descriptions": [...]',
        descriptions_rule="" if is_spoiler_safe else _DESCRIPTIONS_RULE,
        knowledge_rule=_PARTIAL_BOOK_RULE if is_spoiler_safe else _WHOLE_BOOK_RULE,
    )


@dataclass(frozen=True)
class _PromptBuilder:
    generator: CandidateGenerator
    group: Group
    pseudonyms: Pseudonyms
    is_spoiler_safe: bool

    def build_prompt(self, max_tokens: int) -> Prompt:
        questions = list(self.generator.generate_questions(self.group))
        segments = self.generator.index.segments
        if len(segments) * MIN_SEGMENT_TOKENS <= max_tokens:  # A short story may fit whole.
            questions += (Question(0.01, [(1, range(i, i + 1))]) for i in range(len(segments)))

        @cache
        def get_cost(index: int) -> int:
            return estimate_tokens(self._format_passage(100, segments[index : index + 1])) + 1

        # Joined segments share a header and relations cite passages, so the cost is not additive.
        budget = max_tokens - estimate_tokens(self._assemble_prompt([]).text)
        while True:
            prompt = self._assemble_prompt(select_segments(questions, get_cost, budget))
            excess = estimate_tokens(prompt.text) - max_tokens
            if excess <= 0 or not prompt.passages:
                return prompt
            budget -= excess + 20

    @cached_property
    def _labels(self) -> dict[str, str]:
        return {c.id: f"C{number}" for number, c in enumerate(self.group.characters, 1)}

    def _assemble_prompt(self, indices: Sequence[int]) -> Prompt:
        runs = dict(enumerate(self._join_segments(indices), 1))
        passages = {
            number: Passage(
                Span(run[0].start, run[-1].end),
                self._get_text(run),
                frozenset(id_ for s in run for id_ in (*s.direct_ids, *s.context_ids)),
            )
            for number, run in runs.items()
        }
        data = "\n".join([*self._format_cast(passages), *self._format_passages(runs)])
        spans = [passage.span for passage in passages.values()]
        prompt_id = hashlib.sha256(ascii((data, spans)).encode()).hexdigest()[:10]
        text = (
            f"{_render_instructions(prompt_id, self.is_spoiler_safe)}\n"
            f"==== begin {prompt_id} ====\n{data}\n==== end {prompt_id} ====\n\n"
            "Now answer with the JSON object described at the top, and nothing else.\n"
        )
        characters = {self._labels[c.id]: c for c in self.group.characters}
        return Prompt(prompt_id, text, characters, passages, self.pseudonyms, self.is_spoiler_safe)

    def _join_segments(self, indices: Sequence[int]) -> list[list[Segment]]:
        """Return the segments at `indices`, with neighbours joined up to MAX_PASSAGE_LENGTH."""
        text = self.generator.index.summary.text
        runs: list[list[Segment]] = []
        for segment in map(self.generator.index.segments.__getitem__, indices):
            is_short = runs and segment.end - runs[-1][0].start <= MAX_PASSAGE_LENGTH
            if is_short and not text[runs[-1][-1].end : segment.start].strip():
                runs[-1].append(segment)
            else:
                runs.append([segment])
        return runs

    def _format_cast(self, passages: Mapping[int, Passage]) -> Iterator[str]:
        summary, group = self.generator.index.summary, self.group
        if not self.is_spoiler_safe:
            names = map(self._format_name, filter(None, (summary.title, summary.author)))
            yield f"Book: {', by '.join(names)}\n"
        yield "Main characters (id | name shown | gender | colour | names, with their counts):"
        yield from map(self._format_character, group.main)
        if group.minor:
            yield "\nOther characters, who matter only as the same person or close kin as those:"
            yield from map(self._format_character, group.minor)
        doubtful = [
            f"{self._labels[one.id]}={self._labels[other.id]}"
            for one, other in combinations(group.characters, 2)
            if other.id in one.doubtful_merges
        ]
        if doubtful:
            yield f"\nDoubtful merges: {', '.join(doubtful)}"
        if unlisted := self.generator.find_unlisted_names(group):
            counts = (f"{self._format_name(name)} {len(uses)}" for name, uses in unlisted.items())
            yield f"\nFrequent, but not taken for characters: {', '.join(counts)}"
        yield "\nPairs (ids | kinds | colour | passages to check and cite):"
        yield from (self._format_relation(relation, passages) for relation in group.relations)

    def _format_character(self, character: Character) -> str:
        aliases = list(character.aliases.items())[:MAX_ALIAS_COUNT]
        columns = [
            self._labels[character.id],
            self._format_name(character.name) + " (narrates)" * character.narrator,
            character.gender,
            COLOURS[get_polarity(character.sentiment)],
            ", ".join(f"{self._format_name(alias)} {count}" for alias, count in aliases),
        ]
        return " | ".join(columns)

    def _format_relation(self, relation: Relation, passages: Mapping[int, Passage]) -> str:
        cited = dict.fromkeys(
            str(number)
            for claim in (*relation.kinds, "sentiment")
            if claim in relation.evidence
            for start, end in relation.evidence[claim].passages
            for number, passage in passages.items()
            if passage.span.start < end and start < passage.span.end
        )
        pair = {relation.source, relation.target}
        shared = [str(n) for n, passage in passages.items() if pair <= passage.character_ids]
        columns = [
            f"{self._labels[relation.source]} {self._labels[relation.target]}",
            ", ".join(relation.kinds) or "-",
            COLOURS[get_polarity(relation.sentiment)],
            " ".join(list(cited)[:MAX_CITED_COUNT] or shared[-1:]),
        ]
        return " | ".join(filter(None, columns))

    def _format_passages(self, runs: Mapping[int, Sequence[Segment]]) -> Iterator[str]:
        yield (
            "\nPassages, in book order, each with the program's guess at who is involved. "
            "C1>C2 is C1 speaking to C2, and (C3) was named just before."
        )
        segments = self.generator.index.segments
        last_percent = 0
        for number, run in runs.items():
            position = (run[0].start - segments[0].start) / (segments[-1].end - segments[0].start)
            if (percent := int(position * 10) * 10) > last_percent:
                last_percent = percent
                yield f"-- {percent}% --"
            yield self._format_passage(number, run)

    def _format_passage(self, number: int, run: Sequence[Segment]) -> str:
        labels = self._labels
        turns = dict.fromkeys((q.speaker or "", q.hearer or "") for s in run for q in s.quotes)
        tags = [f"{labels[a]}>{labels.get(b, '')}" for a, b in turns if a in labels]
        shown = {id_ for turn in turns if turn[0] in labels for id_ in turn}
        direct = dict.fromkeys(id_ for segment in run for id_ in segment.direct_ids)
        tags += [labels[id_] for id_ in direct if id_ in labels and id_ not in shown]
        context = [labels[id_] for id_ in run[0].context_ids if id_ in labels.keys() - direct]
        tags += [f"({' '.join(context)})"] if context else []
        return f"[{number}] {' '.join(tags)}: {self._get_text(run)}"

    def _get_text(self, run: Sequence[Segment]) -> str:
        text = self.generator.index.get_text(run[0].start, run[-1].end)
        return self.pseudonyms.replace_names(text.translate(_QUOTE_NORMALIZATION))

    def _format_name(self, name: str) -> str:
        return self.pseudonyms.replace_names(clean_text(name))[:MAX_NAME_LENGTH]
