"""The marriages that Chinese names state: 王平家的 is 王平's wife, and 王太太 is 王先生's."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from novel2graph.document import AnnotatedDocument
from novel2graph.languages.chinese.names.parts import parse_name
from novel2graph.languages.chinese.segments import segment_document
from novel2graph.languages.kin import KinshipTerm, Statement

MAX_STATEMENT_COUNT = 3  # For one couple.
MAX_PAIR_DISTANCE = 40  # Characters between the two names.
MIN_BEARER_SHARE = 0.8
_WIFE = KinshipTerm("spouse", True, "female", frozenset())
_WIFE_SUFFIXES = ("家的", "媳妇", "太太", "娘子", "夫人")
# 夫人 is left out, since a 夫人 of the old novels goes by her father's surname.
_HUSBAND_TITLES = {
    "太太": ("先生", "老爷"),
    "老太太": ("老太爷", "老先生"),
    "奶奶": ("爷", "爷爷"),
    "皇后": ("皇帝", "皇上"),
    "王妃": ("王", "王爷"),
    "少奶奶": ("少爷",),
    "妈": ("爷",),
    "大妈": ("大爷",),
    "大娘": ("大爷",),
    "婶": ("叔",),
    "大婶": ("大叔",),
}


def find_couple_statements(annotated: AnnotatedDocument) -> Iterator[Statement]:
    """Yield the first few statements of each couple that the names of `annotated` make."""
    counts = Counter[tuple[str, str]]()
    for statement in _find_all_statements(annotated):
        counts[statement.relative, statement.owner] += 1
        is_male = annotated.characters_by_id[statement.owner].gender != "female"
        if is_male and counts[statement.relative, statement.owner] <= MAX_STATEMENT_COUNT:
            yield statement._replace(construction="couple")


def _find_all_statements(annotated: AnnotatedDocument) -> Iterator[Statement]:
    text = segment_document(annotated.document).text
    names = [mention for mention in annotated.mentions if mention.kind == "name"]
    spellings = [text[name.tokens.start : name.tokens.stop] for name in names]
    bearers = defaultdict[str, Counter[str]](Counter)
    for name, spelling in zip(names, spellings, strict=True):
        bearers[spelling][name.character] += 1

    def find_bearer(spelling: str) -> str | None:
        """Return the one character who nearly always bears `spelling`, or None."""
        counts = bearers.get(spelling, Counter())
        return next((c for c, n in counts.items() if n >= MIN_BEARER_SHARE * counts.total()), None)

    couples = set()
    for spelling in bearers:
        title = parse_name(spelling).title
        husbands = (spelling.removesuffix(title) + each for each in _HUSBAND_TITLES.get(title, ()))
        couples |= {(find_bearer(spelling), find_bearer(husband)) for husband in husbands}
    for name, spelling in zip(names, spellings, strict=True):
        has_suffix = len(spelling) > 3 and spelling.endswith(_WIFE_SUFFIXES)
        if has_suffix and (husband := find_bearer(spelling[:-2])):
            yield Statement(name.character, _WIFE, husband, name.tokens.start)
    for first, second in pairwise(names):
        if second.tokens.start - first.tokens.stop <= MAX_PAIR_DISTANCE:
            for wife, other in (first, second), (second, first):
                if (wife.character, other.character) in couples:
                    yield Statement(wife.character, _WIFE, other.character, wife.tokens.start, 1)
