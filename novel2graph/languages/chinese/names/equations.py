"""The passages that equate two recognised names: 封王平为齐王, 齐王王平, 李三道：“我就是李安。”"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise

from novel2graph.languages.chinese.names.introductions import MAX_EARLIER_COUNT
from novel2graph.languages.chinese.names.parts import (
    SURNAMES,
    add_title,
    is_conferred_name,
)
from novel2graph.languages.names import NameParts

MAX_GAP = 120  # Characters between two names.
MAX_IDENTITY_LENGTH = 12  # Of a context that `_IDENTITY` can match.
MAX_CONFLICTS_PER_STATEMENT = 1.5
# Each pattern matches "before_gap_after", where the underscores are two consecutive names
# and "before" is two characters.
_CONFERRAL = re.compile(
    r"(?:_(?:，?[被进加晋受已]?[封赐][爵为做]?|为)|\W_[^_“”\"]{0,30}(?:是为|称为|号为|庙号))"
    r"\w{0,2}_(?:\W|\w*皇帝)"
)
_IDENTITY = re.compile(
    r"_，?(?:即是?|[就便乃]是|名[唤叫]做?|[本原大真官学]名[叫唤]?|名字叫|讳)_(?:[，。；]|也)"
    r"|(?:[改更化]名|[叫唤]做|[外绰]号|人称)_的_"
)
_SELF_INTRODUCTION = re.compile(
    r"\W_\w{0,4}[道曰说]：“(?:\w{1,6}[，！])?(?:[吾我某]乃|(?:我|小人|在下)[就便正]?[是叫]|在下|小弟)"
    r"_(?:是也|便是|[，。！])"
)
_SELF_REFERENCE = re.compile(  # 王公子道：“……我王平岂是那等人？”
    r"\W_[^_“”。]{0,16}：“[^_”]*(?:我|吾|臣|在下|晚生|学生|小弟|门生|老夫|下官|卑职|小人)_"
)
_CONFLICT = re.compile(r"(?:_[^_。！？“”]{1,5}|\W_\w{0,4}[道曰说]：“[^“”]*”)_")


def apply_equations(
    text: str, parts: Mapping[str, NameParts], spans_by_name: Mapping[str, Sequence[range]]
) -> dict[str, NameParts]:
    """Return `parts`, in which the names that `text` equates have the parts of the fullest one.

    Two names that are listed together or answer each other stay apart, whatever a passage says.
    """
    keys = {name: _get_key(each) for name, each in parts.items()}
    counts = Counter[Hashable]()
    for name, key in keys.items():
        counts[key] += len(spans_by_name[name])
    votes, conflicts = defaultdict[str, Counter[str]](Counter), Counter[frozenset[Hashable]]()
    for first, second, index, context in _list_neighbours(text, parts, spans_by_name):
        if keys[first] == keys[second]:
            continue
        if not _is_equation(first, second, context, parts):
            conflicts[frozenset((keys[first], keys[second]))] += bool(_CONFLICT.search(context))
        elif "__" in context or _is_new_name(second, spans_by_name[second], index):
            alias, owner = sorted(
                (first, second),
                key=lambda n: (not is_conferred_name(n), len(parts[n].words), counts[keys[n]]),
            )
            votes[alias][owner] += 1
    owners: dict[Hashable, NameParts] = {}
    for alias, candidates in votes.items():
        scores = {
            owner: (count, counts[keys[owner]])
            for owner, count in candidates.items()
            if conflicts[frozenset((keys[alias], keys[owner]))]
            <= 1 + MAX_CONFLICTS_PER_STATEMENT * count
        }
        if scores:
            owners[keys[alias]] = parts[max(scores, key=scores.__getitem__)]

    def resolve_owner(name: str, each: NameParts) -> NameParts:
        if not (owner := owners.get(keys[name])):
            return each
        owner = owners.get(_get_key(owner), owner)
        return add_title(owner, each) if each.title and each.given else owner

    return {name: resolve_owner(name, each) for name, each in parts.items()}


def _get_key(parts: NameParts) -> Hashable:
    """Return a value that is equal for two `parts` of one person. A surname needs its title."""
    return parts.words if parts.given else parts


def _list_neighbours(
    text: str, parts: Mapping[str, NameParts], spans_by_name: Mapping[str, Sequence[range]]
) -> Iterator[tuple[str, str, int, str]]:
    """Yield each two consecutive names of `parts`, the offset of the second, and their context."""
    located = sorted((s.start, s.stop, name) for name in parts for s in spans_by_name[name])
    for (first_start, first_stop, first), (start, stop, second) in pairwise(located):
        if start - first_stop <= MAX_GAP:
            before = text[max(0, first_start - 2) : first_start].rjust(2)
            yield first, second, start, f"{before}_{text[first_stop:start]}_{text[stop : stop + 4]}"


def _is_new_name(name: str, spans: Sequence[range], index: int) -> bool:
    """Return False if `name` is a title that was well known before `index`, and so another's."""
    earlier_count = sum(span.start < index for span in spans)
    return not is_conferred_name(name) or earlier_count <= max(MAX_EARLIER_COUNT, len(spans) / 5)


def _is_equation(first: str, second: str, context: str, parts: Mapping[str, NameParts]) -> bool:
    one, other = parts[first], parts[second]
    if one.title and other.title and {one.gender, other.gender} == {"female", "male"}:
        return False
    if is_conferred_name(second) and not is_conferred_name(first):
        return bool(_CONFERRAL.search(context))
    if is_conferred_name(first) and "__" in context:
        return (
            not other.title
            and not is_conferred_name(second)
            and SURNAMES.get(other.surname) == "sure"
        )
    if second == other.surname + other.given != other.given and _SELF_REFERENCE.match(context, 1):
        return one.surname == other.surname and one.rank != "married" and not one.given
    has_two_surnames = len({one.surname, other.surname} - {""}) > 1
    return bool(
        (len(context) <= MAX_IDENTITY_LENGTH and _IDENTITY.search(context))
        or (not has_two_surnames and _SELF_INTRODUCTION.match(context, 1))
    )
