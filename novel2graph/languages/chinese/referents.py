"""Kinship that recurs in scenes without being stated: 王平见了他父亲。王林道：“…”

One such use of a term is weak evidence, so each is a vote and only a clear winner is returned.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from novel2graph.document import NARRATION, AnnotatedDocument, Mention
from novel2graph.languages.chinese.names.parts import parse_name
from novel2graph.languages.chinese.segments import segment_document
from novel2graph.languages.kin import KinshipTerm, Statement, TermMatches
from novel2graph.model import Character, Kind

MAX_NAME_DISTANCE = 60  # Characters from a term.
MIN_VOTE_COUNT, MIN_VOTE_RATIO = 3, 1.5  # The ratio is to the runner-up's count.
MAX_STATEMENT_COUNT = 4  # For one pair.
_WIFE = KinshipTerm("spouse", True, "female", frozenset())
_PARENTS = {
    gender: KinshipTerm("parent", True, gender, frozenset()) for gender in ("female", "male")
}
# Between a child's name and the term. 王平的母亲 is excluded: it stands for an unnamed woman.
_BEFORE_PARENT = re.compile(
    "[因便忙又方一]?(?:[看听]?见[了是]?|[向对与同随跟]着?|告诉|[禀回][明知])"
)
_BEFORE_WIFE = re.compile(r"\w{0,3}(?:[与同和对向]|告诉)[他其]?")
# The speaker is the child, unless the group `child` matches. Another group gives a gender.
_SPOKEN = re.compile(
    r"(?<=\W)(?:(?P<male>父亲|爹爹|爸爸)|(?P<female>母亲|娘亲)|孩儿|儿子|(?P<child>[我吾]儿(?!子)))"
)
_ENDEARMENT = re.compile(r"(?<=\W)(?P<child>我的儿(?!子))")

Constraint = Callable[[Character, Kind, Character, bool], bool]
_Role = tuple[str, KinshipTerm]  # An owner's character id and a term.


def find_recurring_statements(
    annotated: AnnotatedDocument, terms: TermMatches, is_possible: Constraint
) -> Iterator[Statement]:
    """Yield a few statements for each father, mother or wife that most votes in `annotated` name.

    One vote makes a mother of the father's only stated wife, even a “我的儿”, which any older woman
    may say.
    """
    finder = _VoteFinder(annotated, is_possible)
    votes = _group_votes((*finder.find_narrated_votes(terms), *finder.find_spoken_votes(_SPOKEN)))
    endearments = _group_votes(finder.find_spoken_votes(_ENDEARMENT))
    wives = finder.find_stated_wives(terms)
    winners = {role: best for role, own in votes.items() if (best := _select_winner(own.values()))}
    for (child, term), (father, *_) in list(winners.items()):
        if term == _PARENTS["male"] and len(wives[father.relative]) == 1:
            role, (wife,) = (child, _PARENTS["female"]), wives[father.relative]
            winners[role] = votes[role][wife] + endearments[role][wife] or winners.get(role, [])
    for statements in winners.values():
        yield from statements[:MAX_STATEMENT_COUNT]


def _group_votes(votes: Iterable[Statement]) -> dict[_Role, dict[str, list[Statement]]]:
    """Return `votes` by role and then by relative. A missing key has no votes."""
    groups: dict[_Role, dict[str, list[Statement]]] = defaultdict(lambda: defaultdict(list))
    for vote in votes:
        groups[vote.owner, vote.term][vote.relative].append(vote)
    return groups


def _select_winner(groups: Iterable[list[Statement]]) -> list[Statement]:
    """Return the largest of `groups` if its lead is clear, or else an empty list."""
    best, second, *_ = *sorted(groups, key=len, reverse=True), []
    return best if len(best) >= max(MIN_VOTE_COUNT, MIN_VOTE_RATIO * len(second)) else []


class _VoteFinder:
    def __init__(self, annotated: AnnotatedDocument, is_possible: Constraint) -> None:
        self._annotated, self._is_possible = annotated, is_possible
        self._characters = annotated.characters_by_id
        self._text = segment_document(annotated.document).text
        self._names = [
            mention
            for mention in annotated.mentions
            if mention.kind == "name"
            and annotated.document.quote_indices[mention.tokens.start] == NARRATION
        ]
        self._starts = [name.tokens.start for name in self._names]

    def find_narrated_votes(self, terms: TermMatches) -> Iterator[Statement]:
        """Yield a vote for the nearest compatible name at each of `terms`: 王平夫妻, 他母亲."""
        for tokens, term in terms:
            index = tokens.start
            if self._annotated.document.quote_indices[index] != NARRATION:
                continue
            before, after = self._find_names(index)
            if not before:
                continue
            if term.kind == "spouse" and "pair" in term.flags:
                names = sorted(before + after, key=lambda name: abs(name.tokens.start - index))
                ids = [name.character for name in (before[0], *names)]
                for husband in [c for c in ids if self._characters[c].gender == "male"][:1]:
                    wives = ids if husband == ids[0] else ids[:1]
                    yield from self._select_vote(wives, _WIFE, husband, index)
            elif term[:3] == _WIFE[:3] and self._is_husband(before[0], tokens):
                ids = [n.character for n in after + before if self._is_married(n.character)]
                yield from self._select_vote(ids, _WIFE, before[0].character, index)
            role = term._replace(flags=frozenset())
            if role in _PARENTS.values() and (child := self._find_child(before[0], index)):
                ids = [name.character for name in after + before]
                yield from self._select_vote(ids, role, child, index)

    def find_spoken_votes(self, pattern: re.Pattern[str]) -> Iterator[Statement]:
        """Yield a vote for the two parties of each quotation with `pattern`: “孩儿知道。”"""
        annotated = self._annotated
        for tokens, quote in zip(annotated.document.quotes, annotated.quotes, strict=True):
            match = pattern.search(self._text, tokens.start, tokens.stop)
            if match and quote.speaker and quote.hearer:
                pair = (quote.speaker, quote.hearer)
                parent, child = pair if match["child"] else pair[::-1]
                term = _PARENTS.get(self._characters[parent].gender)
                if term and match.lastgroup in (None, "child", term.gender):
                    yield from self._select_vote([parent], term, child, match.start())

    def find_stated_wives(self, terms: TermMatches) -> dict[str, set[str]]:
        """Return the wives that `terms` give each character: 王林之妻周氏."""
        wives = defaultdict(set)
        get_mention = self._annotated.mentions_by_token.get
        for tokens, term in terms:
            if term[:3] == _WIFE[:3] and (wife := get_mention(tokens.stop)):
                husband = get_mention(tokens.start - 1 - (self._text[tokens.start - 1] in "的之"))
                if husband and husband.kind == wife.kind == "name":
                    wives[husband.character].add(wife.character)
        return wives

    def _is_married(self, character_id: str) -> bool:
        return parse_name(self._characters[character_id].name).rank == "married"

    def _is_husband(self, name: Mention, tokens: range) -> bool:
        """Return whether the term for a wife at `tokens` is that of `name`: 王平与夫人商量."""
        return (
            self._characters[name.character].gender == "male"
            and self._text[tokens.start : tokens.stop] != "太太"  # Any mistress of the house.
            and bool(_BEFORE_WIFE.fullmatch(self._text, name.tokens.stop, tokens.start))
        )

    def _find_child(self, name: Mention, index: int) -> str | None:
        """Return the owner of the parent term at `index`, which follows `name`, or None."""
        if _BEFORE_PARENT.fullmatch(self._text[name.tokens.stop : index].removesuffix("他")):
            return name.character
        owner = self._annotated.mentions_by_token.get(index - 1 - (self._text[index - 1] == "的"))
        return owner.character if owner and owner.kind == "pronoun" else None

    def _select_vote(
        self, candidate_ids: Iterable[str], term: KinshipTerm, owner: str, index: int
    ) -> Iterator[Statement]:
        """Yield a vote for the first of `candidate_ids` who can be `owner`'s `term`."""
        votes = (
            Statement(relative.id, term, owner, index, construction="recurring")
            for relative in map(self._characters.__getitem__, candidate_ids)
            if relative.id != owner
            and relative.gender == term.gender
            and (term != _PARENTS["female"] or self._is_married(relative.id))
            and self._is_possible(relative, term.kind, self._characters[owner], True)
        )
        return islice(votes, 1)

    def _find_names(self, index: int) -> tuple[list[Mention], list[Mention]]:
        """Return the narrated names before and after token `index`, nearest first."""
        first, middle, last = (
            bisect_left(self._starts, index + offset)
            for offset in (-MAX_NAME_DISTANCE, 0, MAX_NAME_DISTANCE)
        )
        return self._names[first:middle][::-1], self._names[middle:last]
