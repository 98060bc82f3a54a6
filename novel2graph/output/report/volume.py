"""The JSON data of one book, for the report's script."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from novel2graph.languages.captions import load_captions
from novel2graph.lookup import compute_search_key
from novel2graph.model import (
    TRAIT_PREFIX,
    Chapter,
    Character,
    Evidence,
    Kind,
    Relation,
    Span,
    Summary,
)
from novel2graph.output.descriptions import (
    describe_cutoff,
    describe_turns,
    has_synthetic_chapters,
    is_bare_number,
)
from novel2graph.output.drawing.brackets import RADIUS as TREE_NODE_RADIUS
from novel2graph.output.drawing.family_page import build_tree_pages
from novel2graph.output.drawing.marks import Line, Page, Shape
from novel2graph.output.drawing.sociogram import Sociogram, lay_out_sociogram
from novel2graph.output.drawing.svg import build_svg_element
from novel2graph.output.excerpts import Excerpt, cite_position, extract_excerpts, find_chapter_index
from novel2graph.output.options import PictureOptions
from novel2graph.output.report.passages import MAX_PASSAGES_PER_CLAIM, rank_passages
from novel2graph.output.report.questions import select_questions
from novel2graph.readers.cutting import list_chapter_positions

MAX_RELATION_COUNT = 6000  # By descending weight. Relations with a kind are always kept.
CORRECTED_PERCENT = 100  # A prediction is never shown as certain.
# These hold from birth. Any other kind holds from the chapter of its earliest passage.
_PERMANENT_KINDS: tuple[Kind, ...] = (
    "parent", "sibling", "grandparent", "aunt-or-uncle", "cousin", "relative",
)  # fmt: skip

Data = dict[str, Any]


def build_volume_data(
    summary: Summary,
    options: PictureOptions,
    earlier: Sequence[Summary],
    volume_count: int = 1,
    parts: Sequence[Summary] = (),
) -> Data:
    """Return the data of `summary`. If it is the overview of a series, `parts` are its books."""
    graph = lay_out_sociogram(summary, options, earlier)
    max_relation_count = MAX_RELATION_COUNT / volume_count**0.5
    relations = [
        relation
        for rank, relation in enumerate(summary.relations)
        if rank < max_relation_count or relation.kinds or relation.pinned
    ]
    questions = select_questions(summary)
    excerpts = extract_excerpts(
        summary, rank_passages(summary, relations, graph, questions), volume_count
    )
    in_text_order = sorted(dict.fromkeys(excerpts.values()), key=lambda excerpt: excerpt.start)
    indices = {excerpt: index for index, excerpt in enumerate(in_text_order)}
    serialiser = _Serialiser(
        summary, graph, {span: indices[e] for span, e in excerpts.items()}, _find_first_parts(parts)
    )
    alias_presence = _count_aliases_by_chapter(summary)
    is_synthetic = has_synthetic_chapters(summary)
    drawn_pairs = {(relation.source, relation.target) for relation in graph.relations}
    return {
        "title": summary.title,
        "author": summary.author,
        "cutoff": describe_cutoff(summary.up_to, summary.locale),
        "chapters": [part.title for part in parts]
        or [_format_chapter_title(chapter, summary) for chapter in summary.chapters],
        "positions": list(range(1, len(parts) + 1))
        or list_chapter_positions(summary.chapters, summary.language),
        # The equal parts of a partial text are not those of the whole, so no table can name them.
        "canSplitChapters": not parts and not (summary.up_to and is_synthetic),
        "pageSize": [graph.size.real, graph.size.imag],
        "people": [serialiser.serialise_character(c, alias_presence) for c in summary.characters],
        "ties": [
            serialiser.serialise_relation(r, (r.source, r.target) in drawn_pairs) for r in relations
        ],
        "quotations": [
            _serialise_excerpt(excerpt, summary, parts, is_synthetic) for excerpt in indices
        ],
        "questions": [{"claim": question.claim, "ids": question.ids} for question in questions],
        "trees": [_serialise_tree(tree) for tree in build_tree_pages(summary, options)],
    }


@dataclass(frozen=True)
class _Serialiser:
    """`first_parts` has the index of the first book that gives a pair of ids a kind."""

    summary: Summary
    graph: Sociogram
    excerpt_indices: Mapping[Span, int]
    first_parts: Mapping[tuple[frozenset[str], Kind], int]

    def serialise_character(
        self, character: Character, alias_presence: Mapping[tuple[str, str], Counter[int]]
    ) -> Data:
        aliases: dict[str, Data] = {}  # Spellings that a cast file cannot tell apart are one.
        for name, count in sorted(character.aliases.items(), key=lambda alias: -alias[1]):
            key = compute_search_key(name)
            presence = sorted(alias_presence.get((character.id, key), {}).items())
            aliases.setdefault(key, {"name": name, "count": 0, "presence": presence})
            aliases[key]["count"] += count
        data = {
            "id": character.id,
            "name": character.name,
            "aliases": list(aliases.values()),
            "mentions": character.mentions,
            "gender": character.gender,
            "sentiment": _truncate_sentiment(character.sentiment),
            "presence": [[index, count] for index, count in enumerate(character.presence) if count],
        }
        if "description" in character.evidence:
            data["description"] = character.description
        if node := self.graph.nodes.get(character.id):
            data["layoutId"] = character.id
            data["node"] = _serialise_node(node.position, node.radius)
        return data | _drop_empty(
            isNarrator=character.narrator,
            isNewcomer=character.newcomer,
            occupation=character.occupation,
            traits={TRAIT_PREFIX + trait: trait for trait in character.traits},
            doubtfulIds=list(character.doubtful_merges),
            isReviewed=bool(character.reviewed),
            claims=self._serialise_claims(character.evidence),
        )

    def serialise_relation(self, relation: Relation, is_drawn: bool) -> Data:
        claims = self._serialise_claims(relation.evidence)
        pair = frozenset((relation.source, relation.target))
        corrected_kinds = [
            k for k in relation.kinds if claims.get(k, {}).get("percent") == CORRECTED_PERCENT
        ]
        return {
            "ids": [relation.source, relation.target],
            "weight": round(relation.weight, 2),
            "sentiment": _truncate_sentiment(relation.sentiment),
            "episodes": [
                [e.chapter, round(e.weight, 2), _truncate_sentiment(e.sentiment)]
                for e in relation.episodes
            ],
        } | _drop_empty(
            kinds=relation.kinds,
            kindChapters={
                kind: self.first_parts.get((pair, kind), claims.get(kind, {}).get("chapter", 0))
                for kind in relation.kinds
                if kind not in _PERMANENT_KINDS
            },
            hasCorrectedKinds=bool(corrected_kinds),
            turns=describe_turns(self.summary, relation, self.summary.locale),
            isDrawn=is_drawn,
            isPinned=relation.pinned,
            wasPinned=relation.pinned,
            isReviewed=bool(relation.reviewed),
            claims=claims,
        )

    def _serialise_claims(self, evidence: Mapping[str, Evidence]) -> dict[str, Data]:
        return {claim: self._serialise_claim(value) for claim, value in evidence.items()}

    def _serialise_claim(self, evidence: Evidence) -> Data:
        is_corrected = evidence.confidence == 1 and self.summary.corrections
        spans = evidence.passages[:MAX_PASSAGES_PER_CLAIM]
        indices = (self.excerpt_indices[span] for span in spans if span in self.excerpt_indices)
        first_offset = min((span.start for span in evidence.passages), default=0)
        return {
            "percent": CORRECTED_PERCENT
            if is_corrected
            else min(CORRECTED_PERCENT - 1, round(100 * evidence.confidence)),
            "passages": list(dict.fromkeys(indices)),
            "chapter": find_chapter_index(self.summary, first_offset),
        }


def _drop_empty(**values: object) -> Data:
    return {key: value for key, value in values.items() if value}


def _find_first_parts(parts: Sequence[Summary]) -> dict[tuple[frozenset[str], Kind], int]:
    return {
        (frozenset((relation.source, relation.target)), kind): index
        for index, part in reversed(list(enumerate(parts)))
        for relation in part.relations
        for kind in relation.kinds
    }


def _count_aliases_by_chapter(summary: Summary) -> dict[tuple[str, str], Counter[int]]:
    """Return the uses in each chapter of `summary`, by character id and an alias's search key.

    Without the text, each alias is assumed to be spread like the character's mentions.
    """
    counts: defaultdict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    compute_key = cache(compute_search_key)
    starts = [chapter.start for chapter in summary.chapters]
    for entity in summary.entities if summary.text else ():
        if entity.character:
            key = compute_key(summary.text[entity.start : entity.end])
            counts[entity.character, key][max(0, bisect_right(starts, entity.start) - 1)] += 1
    for character in summary.characters:
        for alias, alias_count in character.aliases.items():
            if not (alias_counts := counts[character.id, compute_search_key(alias)]):
                total, previous = 0, 0
                for chapter, count in enumerate(character.presence):
                    total += count
                    cumulative = round(alias_count * total / (character.mentions or 1))
                    if cumulative > previous:
                        alias_counts[chapter], previous = cumulative - previous, cumulative
    return counts


def _format_chapter_title(chapter: Chapter, summary: Summary) -> str:
    """Return the title of `chapter` as printed. A bare numeral becomes "Chapter IV"."""
    title = chapter.title.replace("_", "")
    is_numeral = is_bare_number(title, summary.language)
    return (
        load_captions(summary.locale)["cite_number"].format(chapter=title) if is_numeral else title
    )


def _serialise_excerpt(
    excerpt: Excerpt, summary: Summary, parts: Sequence[Summary], is_synthetic: bool
) -> Data:
    """Return `excerpt`, with a citation if the title of its chapter is not one that is printed."""
    citation = ""
    if parts:
        offset = excerpt.start - summary.chapters[excerpt.chapter].start
        citation = cite_position(
            parts[excerpt.chapter], offset, summary.locale, has_book_title=True
        )
    elif is_synthetic:
        citation = cite_position(summary, excerpt.start, summary.locale)
    pieces = [list(piece) if piece.character else piece.text for piece in excerpt.pieces]
    optional_fields = _drop_empty(turns=excerpt.turns, citation=citation)
    return {"chapter": excerpt.chapter, "pieces": pieces, **optional_fields}


def _serialise_node(position: complex, radius: float) -> list[float]:
    return [round(length, 1) for length in (position.real, position.imag, radius)]


def _serialise_tree(tree: Page) -> Data:
    """Return the lines of `tree` as SVG, and its people as [id, x, y, radius]."""
    lines = tuple(mark for mark in tree.marks if isinstance(mark, Line))
    return {
        "svg": build_svg_element(replace(tree, marks=lines)),
        "size": [tree.size.real, tree.size.imag],
        "nodes": [
            [mark.character, *_serialise_node(mark.position, TREE_NODE_RADIUS)]
            for mark in tree.marks
            if isinstance(mark, Shape) and mark.character
        ],
    }


def _truncate_sentiment(sentiment: float | None) -> float | None:
    """Return `sentiment` truncated to two decimals, so that rounding cannot change its polarity."""
    return None if sentiment is None else int(round(sentiment * 100, 6)) / 100
