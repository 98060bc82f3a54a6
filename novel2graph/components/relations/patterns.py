"""Pattern matching around kinship terms.

It uses the spans and kinds of mentions but not their characters, so a merge of two characters does
not change its result.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from novel2graph.document import NARRATION, ResolvedEntities
from novel2graph.languages.kin import Construction, KinRules, KinshipTerm
from novel2graph.model import DIRECTED_KINDS, FAMILY_KINDS

CONTEXT_RADIUS = 14  # Tokens that a pattern can match on each side of a kinship phrase.
MAX_ANTECEDENT_DISTANCE = 40  # Tokens from "Ivy and Owen" to "their".
MAX_MODIFIER_COUNT = 3
_TOKEN = re.compile(r":(\d+)>")


class Link(NamedTuple):
    """The mention tokens of a term's `relatives`, and of its `owners` if the term has none."""

    construction: Construction
    relatives: Sequence[int]
    owners: Sequence[int]
    spouses: Sequence[int]  # Owen in "Owen married her sister Nora".


class TermMatch(NamedTuple):
    """One occurrence of a kinship term. `owners` has a token of each owner's mention.

    `plural_possessive` is the token of "their", whose antecedents are `owners`, or of "our".
    """

    tokens: range
    term: KinshipTerm
    modifiers: Sequence[str] = ()
    owners: Sequence[int] = ()
    plural_possessive: int | None = None
    link: Link | None = None
    is_vocative: bool = False  # "Yes, Mother."
    is_used_as_name: bool = False  # "Ask Mother."


def find_terms(
    words: Sequence[str], rules: KinRules, starts: Iterable[int] | None = None
) -> Iterator[tuple[range, KinshipTerm]]:
    """Yield the kinship terms in the lower-case tokens `words`, by longest match.

    `starts`, if given, are the indices of the `words` that can begin a term.
    """
    max_lengths, last_stop = rules.max_term_lengths, 0
    if starts is None:
        starts = [index for index, word in enumerate(words) if word in max_lengths]
    for start in starts:
        for stop in range(min(start + max_lengths[words[start]], len(words)), start, -1):
            if start >= last_stop and (
                term := rules.terms.get(rules.separator.join(words[start:stop]))
            ):
                if rules.is_term(words, range(start, stop)):
                    yield range(start, stop), term
                last_stop = stop


def match_terms(entities: ResolvedEntities, rules: KinRules) -> list[TermMatch]:
    """Return a match for each kinship term in `entities` that is not merely part of a name."""
    document, items = entities.document, _build_pattern_tokens(entities)
    starts = document.find_tokens(rules.max_term_lengths)
    return [
        TermMatch(tokens, term)
        if "event" in term.flags
        else _match_term(entities, tokens, term, items, rules)
        for tokens, term in find_terms(document.lower, rules, starts)
        if not _is_inside_name(entities, tokens, term)
    ]


def _build_pattern_tokens(entities: ResolvedEntities) -> list[str]:
    """Return the tokens of `entities` with each mention replaced by a placeholder.

    The placeholder is at the mention's last token, after any title.
    """
    items = list(entities.document.lower)
    for tokens, _, kind, _ in entities.mentions:
        if kind != "role":
            start, last = tokens.start, tokens.stop - 1
            items[last] = f"<{'name' if kind == 'name' else items[start]}:{last}>"
            if start < last:
                items[start:last] = [""] * (last - start)
    return items


def _is_inside_name(entities: ResolvedEntities, tokens: range, term: KinshipTerm) -> bool:
    """Return whether `term` is only part of a name: "Miss Ward", "Master Tom", not "Aunt Ivy"."""
    mention = entities.mentions_by_token.get(tokens.start)
    if mention is None or mention.kind != "name":
        return False
    return mention.tokens.start != tokens.start or term.kind not in FAMILY_KINDS


def _match_term(
    entities: ResolvedEntities, tokens: range, term: KinshipTerm, items: list[str], rules: KinRules
) -> TermMatch:
    document = entities.document
    sentence = document.get_sentence(tokens.start)
    start = _skip_modifiers(items, range(sentence.start, tokens.start), rules)
    modifiers = items[start : tokens.start]
    owners: Sequence[int] = ()
    possessive = None
    if start > sentence.start and term.kind in FAMILY_KINDS:
        if (pattern := rules.plural_possessives.get(items[start - 1])) is not None:
            first = document.get_sentence(max(0, sentence.start - 1)).start
            earlier = items[max(first, start - MAX_ANTECEDENT_DISTANCE) : start]
            owners = _parse_tokens(pattern.match(_join_items(earlier, rules)), "whose")
        if owners or items[start - 1] in rules.speaker_possessives:
            possessive = start = start - 1
    before = items[max(sentence.start, start - CONTEXT_RADIUS) : start]
    after = items[tokens.stop : min(sentence.stop, tokens.stop + CONTEXT_RADIUS)]
    context = _join_items([*before, "<kin>", *after], rules)
    for pattern in rules.phrases if possessive is None else ():
        if match := pattern.search(context):
            context = f"{context[: match.start()]}<kin>{context[match.end() :]}"
            owners = _parse_tokens(match, "whose")
            break
    context = context.replace("<kin>", "<phrase>")
    has_owner = bool(owners) or possessive is not None
    link = _match_link(context, term, has_owner, rules)
    if document.quote_indices[tokens.start] == NARRATION or "address" not in term.flags:
        return TermMatch(tokens, term, modifiers, owners, possessive, link)
    usage = bool(rules.address.search(context)), bool(rules.name_usage.search(context))
    return TermMatch(tokens, term, modifiers, owners, possessive, link, *usage)


def _skip_modifiers(items: Sequence[str], tokens: range, rules: KinRules) -> int:
    """Return the start of the modifiers that end `tokens`: "dear and only"."""
    start = index = tokens.stop
    for _ in range(MAX_MODIFIER_COUNT):
        if index - 1 not in tokens or not rules.is_modifier(items[index - 1]):
            break
        start = index - 1
        index = start - (items[start - 1] == "," or items[start - 1] in rules.conjunctions)
    return start


def _match_link(context: str, term: KinshipTerm, has_owner: bool, rules: KinRules) -> Link | None:
    """Return the first link pattern that matches `context`, if any.

    Examples: "her sister Nora", "Nora, the daughter of Owen", "Ivy and Nora were sisters".
    """
    is_plural = "plural" in term.flags
    if not has_owner and (not is_plural or term.kind in DIRECTED_KINDS):
        return None
    for construction, pattern in rules.links:
        if has_owner != ("whose" in pattern.groupindex) and (match := pattern.search(context)):
            relatives = _parse_tokens(match, "who")
            if has_owner and is_plural and len(relatives) < 2:
                continue
            spouses = _parse_tokens(rules.marriage and rules.marriage.search(context), "who")
            return Link(construction, relatives, _parse_tokens(match, "whose"), spouses)
    return None


def _join_items(items: Iterable[str], rules: KinRules) -> str:
    return rules.separator.join(filter(None, items))


def _parse_tokens(match: re.Match[str] | None, group: str) -> list[int]:
    """Return the tokens of the mention placeholders in the `group` of `match`."""
    matched = match and match.groupdict().get(group)
    return list(map(int, _TOKEN.findall(matched))) if matched else []
