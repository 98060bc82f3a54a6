"""Chinese kinship statements with an implicit owner, and surname constraints.

A term's `flags` may hold "implied" (长子王平: the son of the current topic), "ranked" (it gives a
birth order), "pair" (王林、王平父子), "humble" (家父: the speaker's) and "polite" (令尊: the
addressee's).
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from novel2graph.document import NARRATION, AnnotatedDocument, Mention, ResolvedEntities
from novel2graph.languages.chinese.clauses import get_syntactic_role
from novel2graph.languages.chinese.couples import find_couple_statements
from novel2graph.languages.chinese.names.parts import ORDINALS, SURNAMES, parse_name
from novel2graph.languages.chinese.prose import simplify_text
from novel2graph.languages.chinese.referents import find_recurring_statements
from novel2graph.languages.chinese.segments import segment_document
from novel2graph.languages.kin import KinshipTerm, Statement, TermMatches, read_terms
from novel2graph.model import FAMILY_KINDS, Character, Kind

TERMS = read_terms("zh")
SIBLING, CHILD, PARENT, SPOUSE = TERMS["兄妹"], TERMS["儿女"], TERMS["父母"], TERMS["配偶"]
MAX_OWNER_DISTANCE, MAX_NAMESAKE_DISTANCE = 60, 400  # Characters before the term.
MAX_SIBLING_GAP, MAX_NUMBERED_GAP, MAX_ABBREVIATION_DISTANCE = 40, 120, 500
MAX_VERB_LENGTH = 9  # Of 又生了一个 and the like.
# 叫 alone may be an order.
NAMING_VERB = "(?:[乳小学单取]?名字?[叫唤曰为]?[做作]?|[叫唤][做作]|[小表]字|号)"
_BEFORE_NAME = re.compile(f"(?:，?{NAMING_VERB}|[曰乃]|，[叫唤])?")
# 一个儿子，今年十六岁，名叫; 有个兄弟叫
_BEFORE_INTRODUCED_NAME = re.compile(rf"(?:，\w{{2,10}}){{0,2}}?，?{NAMING_VERB}")
_POSSESSION = re.compile(
    "[也又只止还却单]?(?:有|[生养][了得下有]?|娶[了得]?)了?(?:一?[个位]|一)?(?:同胞|嫡亲的?|亲)?$"
)
_NUMBERED = re.compile(
    rf"(?=[老第长次小{ORDINALS}])"  # This rejects most positions at once.
    rf"(?:老([{ORDINALS}])|第?([{ORDINALS}])(?:爷|少爷|公子|小姐|个|的)|(?<=\W)([长次三四五六]|小的))"
    rf"(?:，?{NAMING_VERB}|[叫唤是])?"
)
_BIRTH_ORDER = re.compile("老|.[爷少公小]")  # The others, such as 第二个, may count anyone.
_RANKS = {**{ordinal: rank for rank, ordinal in enumerate(ORDINALS)}, "长": 0, "次": 1, "小的": 1}
_CHILDREN = re.compile("[共只又]?[有生][了下得有]?[两二三四五六七八九]个?(?:儿子|女儿|孩子|子|女)")
_CONCUBINE_TITLES = ("姨娘", "姨太太", "姨奶奶")
_OWNERLESS_FLAGS = frozenset(["implied", "humble", "polite"])
_HUMBLE_PRONOUNS = ("小的", "小人", "在下", "下官", "卑职", "老汉", "老身")
_ELDEST = "长大"
_AMBIGUOUS_TERMS = ("姐姐", "姊姊", "妹妹", "妹子", "哥哥", "兄弟")  # These also apply to cousins.


class Relative(NamedTuple):
    """A kinship term and the character named after it, with a naming verb if `is_introduced`."""

    tokens: range
    term: KinshipTerm
    character_id: str
    is_introduced: bool


def find_birth_surname(character: Character) -> str:
    """Return the birth surname of `character`, or "". 王氏 has her own; 王太太 may not."""
    full = parse_name(character.name)
    if len(full.words) == 2:  # Its aliases may include a courtesy name that looks like a full one.
        is_given_name = len(character.name) == 2 and SURNAMES.get(full.surname) != "sure"  # 元吉
        return "" if is_given_name else full.surname
    counts: Counter[str] = Counter()
    for alias, count in character.aliases.items():
        parts = parse_name(alias)
        if parts.surname and (parts.rank != "married" or parts.title == "氏"):
            counts[parts.surname] += count
    return max(counts, key=counts.__getitem__, default="")


def is_possible(source: Character, kind: Kind, target: Character, is_stated: bool) -> bool:
    """Return whether the surnames of `source` and `target` permit `kind`.

    Children take their father's surname, so brothers with two surnames are only sworn. Any two
    girls may be 姐姐 and 妹妹, so siblings need a shared surname unless `is_stated`. A concubine
    is no spouse.
    """
    if kind == "spouse":
        return not (_is_concubine(source) or _is_concubine(target))
    if kind != "sibling" and (kind != "parent" or source.gender == "female"):
        return True
    surnames = {find_birth_surname(source), find_birth_surname(target)}
    if kind == "sibling" and not is_stated:
        return len(surnames) == 1 and "" not in surnames
    return len(surnames - {""}) < 2


def is_corroborated(source: Character, kind: Kind, target: Character, is_spoken: bool) -> bool:
    """Return whether the names of `source` and `target` confirm a statement of `kind`.

    A Chinese novel often states a tie once, where it introduces someone, and then uses the name.
    A statement that `is_spoken` may call any clansman a brother.
    """
    parts, surnames = parse_name(source.name), list(map(find_birth_surname, (source, target)))
    if kind == "spouse":
        return {source.gender, target.gender} == {"female", "male"}
    if kind == "parent" and source.gender == "female":
        return parts.rank == "married"
    if kind == "parent":
        return surnames[0] != "" and (surnames[1] == surnames[0] or not is_spoken)
    is_clan = "氏" in (parts.title, parse_name(target.name).title)  # 王氏兄弟王平
    return kind == "sibling" and not (is_spoken or is_clan) and surnames[0] == surnames[1] != ""


def is_ambiguous_maiden_name(entities: ResolvedEntities, name: Mention) -> bool:
    """Return whether `name` is like 王氏 (any wife born 王) but is not her main name."""
    main_name = entities.characters_by_id[name.character].name
    return entities.document.words[name.tokens[-1]] == "氏" != main_name[-1]


def _is_concubine(character: Character) -> bool:
    return parse_name(character.name).title in _CONCUBINE_TITLES


def find_statements(annotated: AnnotatedDocument, terms: TermMatches) -> Iterator[Statement]:
    parser = _GenealogyParser(annotated, terms)
    yield from find_couple_statements(annotated)
    yield from find_recurring_statements(annotated, terms, is_possible)
    yield from parser.find_numbered_siblings()
    relatives = []
    for tokens, term in terms:
        if "pair" in term.flags or parser.text[tokens.start : tokens.stop] == "兄弟":
            yield from parser.parse_pair(tokens, term)
        is_implied = bool(term.flags & _OWNERLESS_FLAGS) or parser.text[tokens.start - 1] == "其"
        if introduced := parser.find_introduced_referent(tokens, term):
            relatives.append(Relative(tokens, term, introduced, True))
        elif is_implied and (referent := parser.find_referent(tokens, term)):
            relatives.append(Relative(tokens, term, referent, False))
    siblings = list(
        parser.find_siblings(
            [relative for relative in relatives if "ranked" in relative.term.flags]
        )
    )
    yield from siblings
    couples = list(parser.find_parent_couples(relatives))
    yield from couples
    partners = {one: other for w, _, h, *_ in couples for one, other in ((w, h), (h, w))}
    sibling_groups: dict[str, set[str]] = {}
    for younger, _, elder, *_ in siblings:
        sibling_groups[younger] = sibling_groups.setdefault(elder, {elder})
        sibling_groups[younger].add(younger)
    for relative in relatives:
        others = (
            sibling_groups.get(relative.character_id, set())
            if relative.term.kind != "sibling"
            else set()
        )
        partner = partners.get(relative.character_id) if relative.term[:2] == PARENT[:2] else None
        if partner is None:
            yield from parser.resolve_owner(relative, others)
        elif relative.term.gender == "male":  # Only the father's surname identifies the child.
            for statement in parser.resolve_owner(relative, others | {partner}):
                yield from (statement, statement._replace(relative=partner, term=TERMS["母亲"]))


class _GenealogyParser:
    def __init__(self, annotated: AnnotatedDocument, terms: TermMatches) -> None:
        self.annotated, self.text = annotated, segment_document(annotated.document).text
        self._names = [mention for mention in annotated.mentions if mention.kind == "name"]
        self._starts = [name.tokens.start for name in self._names]
        self._surnames = {
            character.id: find_birth_surname(character) for character in annotated.characters
        }
        self._kinds = {tokens.start: term.kind for tokens, term in terms}
        self._term_starts = {tokens.stop: tokens.start for tokens, _ in terms}  # By stop.
        self._bearers = {
            simplify_text(alias): character.id
            for character in reversed(annotated.characters)
            for alias in character.aliases
        }

    def parse_pair(self, tokens: range, term: KinshipTerm) -> Iterator[Statement]:
        """Yield the statement of the pair `term`, whose elder is named first: 王林、王平父子."""
        match self._find_names_before(tokens.start)[:2]:
            case [second, first] if second.tokens.stop == tokens.start:
                is_listed = self.text[first.tokens.stop : second.tokens.start] in ("", "、")
                # 与沈秋、王林夫妇 may be three people.
                is_listed &= (
                    term.kind != "spouse" or self.text[first.tokens.start - 1] not in "与同和"
                )
                if is_listed and self._is_valid_pair(first.character, term, second.character):
                    yield Statement(first.character, term, second.character, tokens.start)

    def find_introduced_referent(self, tokens: range, term: KinshipTerm) -> str | None:
        """Return the character whom a naming verb gives to the term at `tokens`, or None.

        Example: 一个儿子，今年十六岁，名叫王平.
        """
        link = _BEFORE_INTRODUCED_NAME.match(self.text, tokens.stop)
        if not link or term.kind not in FAMILY_KINDS or term.flags & {"plural", "event"}:
            return None
        mentions = self.annotated.mentions_by_token
        if any(token in mentions or token in self._kinds for token in range(*link.span())):
            return None
        return self._get_name_at(link.end())

    def find_referent(self, tokens: range, term: KinshipTerm) -> str | None:
        """Return the character named after `tokens`, or None.

        Examples: 长子王平; 一女，乳名小翠; 长子名平, who has his father's surname.
        """
        link = _BEFORE_NAME.match(self.text, tokens.stop)
        index = link.end() if link else tokens.stop
        if (mention := self.annotated.mentions_by_token.get(index)) and mention.kind == "name":
            return self._get_name_at(index)
        if index == tokens.stop and "ranked" not in term.flags:
            return None
        surnames = (
            self._surnames[name.character] for name in self._find_names_before(tokens.start)
        )
        full = (
            surname + self.text[index] for surname in surnames if surname and index < len(self.text)
        )
        return next(filter(None, map(self._bearers.get, full)), None)

    def find_siblings(self, children: Sequence[Relative]) -> Iterator[Statement]:
        """Yield a sibling statement for consecutive `children`: 长子王平，次子王安."""
        for elder, younger in pairwise(children):
            index = younger.tokens.start
            is_later = self.text[index] not in _ELDEST + self.text[elder.tokens.start]
            if (
                index - elder.tokens.stop < MAX_SIBLING_GAP
                and is_later
                and not self._has_owner(index)
            ):
                yield Statement(younger.character_id, SIBLING, elder.character_id, index)

    def find_parent_couples(self, relatives: Sequence[Relative]) -> Iterator[Statement]:
        """Yield a spouse statement for consecutive parents in `relatives`: 父亲王林，母亲周氏."""
        for first, second in pairwise(relatives):
            index = second.tokens.start
            if (
                first.term[:2] == second.term[:2] == PARENT[:2]
                and first.term.gender != second.term.gender
                and index - first.tokens.stop < MAX_SIBLING_GAP
                and not self._has_owner(index)
            ):
                yield Statement(first.character_id, SPOUSE, second.character_id, index)

    def find_numbered_siblings(self) -> Iterator[Statement]:
        """Yield the statements of brothers introduced by birth order: 老大叫王平，老二叫王安.

        After 有三个儿子, each is also the son of the person named before that.
        """
        numbered = [
            (match.start(), _RANKS[match[1] or match[2] or match[3]], named)
            for match in _NUMBERED.finditer(self.text)
            if (named := self._get_name_at(match.end()))
        ]
        parent = None
        for (start, rank, elder), (index, next_rank, younger) in pairwise(numbered):
            if children := _CHILDREN.search(self.text, max(0, start - MAX_SIBLING_GAP), start):
                parent = self._find_subject(children.start())
            if index - start > MAX_NUMBERED_GAP or next_rank != rank + 1 or elder == younger:
                parent = None
            elif parent or children or _BIRTH_ORDER.match(self.text, index):
                yield Statement(younger, SIBLING, elder, index)
                if parent:
                    yield Statement(elder, CHILD, parent, start)
                    yield Statement(younger, CHILD, parent, index)

    def resolve_owner(self, relative: Relative, others: set[str]) -> Iterator[Statement]:
        """Yield the statement that links `relative` to the most salient compatible owner.

        A shared surname makes the owner unambiguous.
        """
        tokens, term, referent, is_introduced = relative
        stated = self._find_stated_owners(tokens.start, term, is_introduced)
        if stated is not None:
            name_count = 1 if "polite" in term.flags else 2  # An addressee is often a guess.
            yield from (Statement(referent, term, id_, tokens.start, name_count) for id_ in stated)
            return
        candidates = self._expand_abbreviation(tokens.start - 1) or self._rank_owners(
            tokens.start, term.kind
        )
        if term.kind == "parent" and (is_introduced or term.is_source) and self._surnames[referent]:
            names = self._find_names_before(tokens.start, MAX_NAMESAKE_DISTANCE)
            bearers = {
                name.character
                for name in names
                if self._surnames[name.character] == self._surnames[referent]
            } - {referent, *others}
            candidates += list(bearers) if len(bearers) == 1 else []
        owners = [each for each in candidates if each != referent and each not in others]
        if not owners:
            return
        surname = self._surnames[referent]
        is_mother = (term.kind, term.is_source, term.gender) == ("parent", True, "female")
        if term.kind == "spouse":
            if self.annotated.characters_by_id[owners[0]].gender != term.gender:
                yield Statement(referent, term, owners[0], tokens.start)
        elif is_mother or not surname:
            # With no surname to confirm it, a bare term needs an owner in its own sentence.
            sentence = self.annotated.document.get_sentence(tokens.start)
            mentions = filter(None, map(self.annotated.mentions_by_token.get, sentence))
            is_near = any(mention.character == owners[0] for mention in mentions)
            if is_near or is_mother or is_introduced or "ranked" in term.flags:
                yield Statement(referent, term, owners[0], tokens.start, name_count=1)
        elif namesakes := [
            character_id for character_id in owners if self._surnames[character_id] == surname
        ]:
            is_maternal = (
                self.annotated.characters_by_id[namesakes[0]].gender == "female"
                and not term.is_source
            )
            word = self.text[tokens.start : tokens.stop]
            is_ambiguous = word in _AMBIGUOUS_TERMS and not is_introduced
            if term.kind == "sibling":  # A wife's title has her father's surname, like her nephews.
                name = self.annotated.characters_by_id[namesakes[0]].name
                is_ambiguous |= namesakes[0] != owners[0] or parse_name(name).rank == "married"
            if not is_maternal:  # Her children would not share her surname.
                yield Statement(
                    referent, term, namesakes[0], tokens.start, name_count=1 if is_ambiguous else 2
                )

    def _find_stated_owners(
        self, index: int, term: KinshipTerm, is_introduced: bool
    ) -> list[str] | None:
        """Return the owner that the words of the `term` at `index` give, or None if it is implicit.

        The list is empty if the owner is no character, or is left to the link patterns.
        """
        annotated, mentions = self.annotated, self.annotated.mentions_by_token
        is_humble = "humble" in term.flags or self.text.endswith(_HUMBLE_PRONOUNS, 0, index)
        if is_humble or "polite" in term.flags:
            quote_index = annotated.document.quote_indices[index]
            if quote_index == NARRATION:
                return []
            quote = annotated.quotes[quote_index]
            return list(filter(None, [quote.speaker if is_humble else quote.hearer]))
        if not is_introduced:
            is_pronoun = self.text[index - 1] in "他她" and index - 1 not in mentions
            is_father = term[:3] == TERMS["父亲"][:3]  # His surname identifies the owner.
            return [] if self._has_owner(index) and not (is_pronoun and is_father) else None
        verb = _POSSESSION.search(self.text, max(0, index - MAX_VERB_LENGTH), index)
        end = verb.start() if verb else index - (self.text[index - 1] in "的之")
        if self.text[end - 1] in "他她":
            return None  # A surname identifies the owner better than the pronoun's resolution.
        if owner := mentions.get(end - 1):
            return [owner.character] if owner.kind != "role" else []
        return [] if self._has_owner(index) else None

    def _get_name_at(self, index: int) -> str | None:
        """Return the character whose unambiguous name begins at the token `index`, or None."""
        name = self.annotated.mentions_by_token.get(index)
        if name and name.kind == "name" and name.tokens.start == index:
            return None if is_ambiguous_maiden_name(self.annotated, name) else name.character
        return None

    def _find_subject(self, verb: int) -> str | None:
        """Return the subject of the token `verb`, which may be abbreviated or omitted, or None."""
        if subject := self.annotated.mentions_by_token.get(verb - 1):
            return subject.character
        if self.text[verb - 1].isalpha() and self.text[verb - 2 : verb] not in ("膝下", "跟前"):
            return next(iter(self._expand_abbreviation(verb - 1)), None)
        return next(iter(self._rank_owners(verb, "parent")), None)

    def _expand_abbreviation(self, index: int) -> list[str]:
        """Return the character whose recent name ends in token `index`: the 平 of 赐平妻李氏."""
        names = self._find_names_before(index, MAX_ABBREVIATION_DISTANCE)
        return [name.character for name in names if self.text[name.tokens[-1]] == self.text[index]][
            :1
        ]

    def _rank_owners(self, index: int, kind: Kind) -> list[str]:
        """Return the owners before `index`: its sentence's and subjects first, the speaker last."""
        document, quote = self.annotated.document, self.annotated.document.quote_indices[index]
        preceding = map(
            self.annotated.mentions_by_token.get, range(index - 1, index - MAX_OWNER_DISTANCE, -1)
        )
        mentions = [
            m
            for m in dict.fromkeys(preceding)
            if m and document.quote_indices[m.tokens.start] == quote
        ]
        sentence = document.get_sentence(index)
        mentions.sort(
            key=lambda m: (
                m.tokens.start not in sentence,
                get_syntactic_role(document, m.tokens, "third") != "subject",
            )
        )
        speaker = None if quote == NARRATION else self.annotated.quotes[quote].speaker
        return [
            *(m.character for m in mentions if self._can_be_owner(m, kind)),
            *filter(None, [speaker]),
        ]

    def _can_be_owner(self, mention: Mention, kind: Kind) -> bool:
        """Return whether `mention` can own a `kind` term. 王平 cannot in 王平的嫂子带着女儿小翠.

        Nor can a relative who is only an object: 生子王平，…长子王安.
        """
        term_start = self._term_starts.get(mention.tokens.start)
        if (
            term_start
            and (before := self.text[term_start - 1]).isalpha()
            and before not in "个之的"
        ):
            return False
        after = (self._kinds.get(mention.tokens.stop + gap) for gap in (0, 1))
        return mention.kind != "role" and set(after) <= {None, kind}

    def _find_names_before(
        self, index: int, max_distance: int = MAX_OWNER_DISTANCE
    ) -> list[Mention]:
        """Return the name mentions within `max_distance` before `index`, nearest first."""
        first, last = (
            bisect_left(self._starts, index - max_distance),
            bisect_left(self._starts, index),
        )
        return self._names[first:last][::-1]

    def _has_owner(self, index: int) -> bool:
        return (
            self.text[index - 1] in "之的他她你我" or index - 1 in self.annotated.mentions_by_token
        )

    def _is_valid_pair(self, one: str, term: KinshipTerm, other: str) -> bool:
        """Return whether `term` can join `one` and `other`. 李安、王林夫妇 is 王林 and his wife."""
        genders = [
            self.annotated.characters_by_id[character_id].gender for character_id in (one, other)
        ]
        if term.kind == "spouse":
            return set(genders) == {"female", "male"}
        if term.kind == "in-law" or (term.kind != "sibling" and genders[0] == "female"):
            return True
        return self._surnames[one] == self._surnames[other] != ""
