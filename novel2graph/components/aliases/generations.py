"""Split a character who is a parent and the child named after them, mention by mention.

A wife does not become a little girl again. A character who does is two people.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import mode
from typing import NamedTuple

import numpy as np

from novel2graph.components.aliases.characters import count_mentions, create_id
from novel2graph.components.aliases.discourse_features import KIN_CUES, DiscourseTables
from novel2graph.document import AnnotatedDocument, Document, ResolvedEntities
from novel2graph.languages.language import load_language
from novel2graph.ml.weights import Array
from novel2graph.model import Character

MAIN_CHARACTER_COUNT = 20
MIN_CUE_COUNT = 15  # Each of: a spouse before the change point, and a parent and youth after it.
MIN_LOG_LIKELIHOOD_RATIO = 9  # Of one change point in the share of adult cues, against none.
MAX_CUE_DISTANCE = 80  # Tokens from a marriage cue, within which a name is the parent's.
MARRIED, HAS_CHILD, HAS_PARENT, JUNIOR = range(4)  # The first two are adult cues.
_KIN_CUE_KINDS = {"husband": MARRIED, "wife": MARRIED, "child": HAS_CHILD, "parent": HAS_PARENT}


class AgeCues(NamedTuple):
    """The sorted `tokens` that show the age of one character, and the kind of each."""

    tokens: Array
    kinds: Array


def split_generations(entities: ResolvedEntities, annotated: AnnotatedDocument) -> ResolvedEntities:
    """Return `entities` with a new character for each namesake child that `annotated` shows."""
    tables = DiscourseTables(annotated, annotated.characters[:MAIN_CHARACTER_COUNT])
    _, owners, _, cue_indices = tables.kin_references
    has_spouse = np.isin(cue_indices, [KIN_CUES.index("husband"), KIN_CUES.index("wife")])
    spouse_counts = np.bincount(owners[has_spouse], minlength=len(tables.characters))
    for index, character in enumerate(tables.characters):
        # A narrator's "my father" and "my wife" may be decades apart, in any order.
        if character.narrator or spouse_counts[index] < MIN_CUE_COUNT:
            continue
        spans = [m.tokens for m in entities.mentions if m.character == character.id]
        cues = find_age_cues(tables, index, spans)
        if (change_point := find_change_point(cues)) is not None:
            child_spans = select_child_spans(entities.document, spans, cues, change_point)
            entities = _add_child(entities, character, child_spans)
    return entities


def find_age_cues(tables: DiscourseTables, index: int, spans: Sequence[range]) -> AgeCues:
    """Return the cues of character `index` of `tables`, whose names are at `spans`."""
    document = tables.annotated.document
    rules = load_language(document.book.language).names
    rows = [
        (token, _KIN_CUE_KINDS[KIN_CUES[cue]])
        for token, owner, _, cue in tables.kin_references.T.tolist()
        if owner == index and KIN_CUES[cue] in _KIN_CUE_KINDS
    ]
    for span in spans:
        parts = rules.parse_name(rules.build_surface_form(document, span))
        words = {document.lower[span.start - 1], document.lower[span.start]}
        if parts.rank == "married":
            rows.append((span.start, MARRIED))
        elif parts.rank == "unmarried" or not words.isdisjoint(rules.cue_words["junior"]):
            rows.append((span.start, JUNIOR))
    return AgeCues(*np.array(sorted(rows), int).reshape(-1, 2).T)


def find_change_point(cues: AgeCues) -> int | None:
    """Return the token from which `cues` are a child's more often than before, or None."""
    before = np.eye(JUNIOR + 1)[cues.kinds].cumsum(axis=0)
    before, after = before[:-1], before[-1] - before[:-1]

    def compute_adult_share(counts: Array) -> Array:
        return np.asarray((counts[:, :HAS_PARENT].sum(axis=1) + 0.5) / (counts.sum(axis=1) + 1))

    def compute_log_likelihood(counts: Array) -> Array:
        share = compute_adult_share(counts)[:, None]
        shares = np.where(np.arange(JUNIOR + 1) < HAS_PARENT, share, 1 - share)
        return np.asarray((counts * np.log(shares)).sum(axis=1))

    ratios = compute_log_likelihood(before) + compute_log_likelihood(after)
    ratios -= compute_log_likelihood(before + after)
    best = (ratios * (compute_adult_share(before) > compute_adult_share(after))).argmax()
    min_count = min(before[best, MARRIED], *after[best, HAS_PARENT:])
    is_sure = ratios[best] >= MIN_LOG_LIKELIHOOD_RATIO and min_count >= MIN_CUE_COUNT
    return int(cues.tokens[best + 1]) if is_sure else None


def select_child_spans(
    document: Document, spans: Sequence[range], cues: AgeCues, change_point: int
) -> list[range]:
    """Return those of `spans`, the names of the character with `cues`, that are the child's.

    The rate of marriage cues estimates how many names after `change_point` are still the parent's.
    A given name is the child's if it is used far more than that explains, away from such a cue.
    """
    rules = load_language(document.book.language).names
    forms = {span: rules.build_surface_form(document, span) for span in spans}
    late_start = document.paragraphs[document.paragraph_indices[change_point]].start
    late_spans = [span for span in spans if span.start >= late_start]
    late_counts = Counter(forms[span] for span in late_spans)
    early_counts = Counter(forms.values()) - late_counts
    marriage_tokens = cues.tokens[cues.kinds == MARRIED]
    late_tokens = marriage_tokens[marriage_tokens >= change_point]
    parent_rate = len(late_tokens) / (len(marriage_tokens) - len(late_tokens))
    junior_tokens = set(cues.tokens[cues.kinds == JUNIOR].tolist())

    def is_child(span: range) -> bool:
        form = forms[span]
        parts = rules.parse_name(form)
        # People who recall the parent use the full name, so it must not have become rarer.
        min_ratio = max(2 * parent_rate, bool(parts.surname))
        return span.start in junior_tokens or (
            bool(parts.given)
            and not parts.title
            and late_counts[form] > min_ratio * early_counts[form]
            and (abs(late_tokens - span.start) > MAX_CUE_DISTANCE).all()
        )

    return list(filter(is_child, late_spans))


def _add_child(
    entities: ResolvedEntities, parent: Character, spans: Sequence[range]
) -> ResolvedEntities:
    """Return `entities` with the mentions of `parent` at `spans` given to "Young <name>"."""
    rules = load_language(entities.document.book.language).names
    names = [rules.build_surface_form(entities.document, span) for span in spans]
    untitled = [name for name in names if not rules.parse_name(name).title] or names
    name = f"Young {mode(untitled)}"
    child = Character(create_id(name, entities.characters_by_id), name, {}, 0, parent.gender)
    moved = set(spans)
    mentions = [
        m._replace(character=child.id) if m.tokens in moved else m for m in entities.mentions
    ]
    characters = count_mentions(entities.document, [*entities.characters, child], mentions)
    return replace(entities, characters=characters, mentions=mentions)
