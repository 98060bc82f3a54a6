"""Gender evidence for Chinese, where older books write 他 for women too."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise, permutations

from novel2graph.document import AnnotatedDocument
from novel2graph.languages.chinese.clauses import NOUNS
from novel2graph.languages.chinese.names.cues import has_feminine_pronoun
from novel2graph.languages.chinese.names.parts import SURNAMES, parse_name
from novel2graph.languages.chinese.segments import segment_document
from novel2graph.languages.chinese.vocabulary import build_alternation, load_words
from novel2graph.languages.portrayal import GenderEvidence
from novel2graph.model import Character

MIN_FULL_NAME_SHARE = 0.7
MAX_FULL_NAME_EVIDENCE = 6
MAX_EVIDENCE_PER_PAIR = 4
MIN_FEMALE_MARGIN = 10  # Female minus male evidence, at which a full name is ignored.
_ADDRESSEE_TERM = re.compile(
    rf"\W?好?({build_alternation(load_words('portrayal', 'hearer'))})(?![们妹姐呢的在])"
)
_SPEAKER_TERM = re.compile(rf"(?<=\W){build_alternation(load_words('portrayal', 'speaker'))}")
_SIBLING_LIST = re.compile(  # 兄弟三人，老大王平，老二王安
    "(?:(兄弟|弟兄|姐妹|姊妹)[二两三四五六七八九][人个]|[两三四五六七八九]个(儿子|女儿))[，：。][^。“”]{1,60}"
)
_BEFORE_SIBLING = re.compile("(?:老[大二三四五六七八九]|[大小]的|[曰名叫唤做、：])$")
_GENDER_SCORES = {"female": 1, "male": -1, "unknown": 0}


def find_gender_evidence(annotated: AnnotatedDocument) -> list[GenderEvidence]:
    evidence = [*_find_dialogue_evidence(annotated), *_find_sibling_evidence(annotated)]
    if has_feminine_pronoun(annotated.document):
        return [*evidence, *_find_pronoun_evidence(annotated)]
    full_names = list(_find_full_name_evidence(annotated))
    scores = Counter(
        {character.id: 3 * _GENDER_SCORES[character.gender] for character in annotated.characters}
    )
    for item in (*evidence, *full_names):
        scores[item.character_id] += _score_evidence(item)
    evidence += _find_coordination_evidence(annotated, scores)
    # A few women have a full name too, so it counts only where other evidence is not against it.
    margins = Counter[str]()
    for item in evidence:
        margins[item.character_id] += _score_evidence(item)
    return evidence + [
        item for item in full_names if margins[item.character_id] < MIN_FEMALE_MARGIN
    ]


def _score_evidence(item: GenderEvidence) -> int:
    """Return 1 if `item` is female evidence, -1 if it is male, and otherwise 0."""
    return _GENDER_SCORES.get(NOUNS.get(item.text, item.text), 0)


def _find_dialogue_evidence(annotated: AnnotatedDocument) -> Iterator[GenderEvidence]:
    """Yield the gendered terms for the addressee and the speaker in the quotes of `annotated`.

    Examples: “姑娘请坐。” for the addressee, “妾有一言。” for the speaker.
    """
    text = segment_document(annotated.document).text
    for tokens, quote in zip(annotated.document.quotes, annotated.quotes, strict=True):
        if quote.hearer and (match := _ADDRESSEE_TERM.match(text, tokens.start, tokens.stop)):
            yield GenderEvidence(quote.hearer, "address", range(*match.span(1)), match[1])
        if quote.speaker and (match := _SPEAKER_TERM.search(text, tokens.start, tokens.stop)):
            yield GenderEvidence(quote.speaker, "role", range(*match.span()), match[0])


def _find_sibling_evidence(annotated: AnnotatedDocument) -> Iterator[GenderEvidence]:
    """Yield evidence for each name in a list of brothers, sisters, sons or daughters."""
    text = segment_document(annotated.document).text
    for match in _SIBLING_LIST.finditer(text):
        gender = "male" if (match[1] or match[2])[0] in "兄弟儿" else "female"
        for index in range(*match.span()):
            mention = annotated.mentions_by_token.get(index)
            is_name = mention and mention.kind == "name" and mention.tokens.start == index
            if mention and is_name and _BEFORE_SIBLING.search(text, match.start(), index):
                yield GenderEvidence(mention.character, "description", mention.tokens, gender)


def _find_pronoun_evidence(annotated: AnnotatedDocument) -> Iterator[GenderEvidence]:
    """Yield each 他 in `annotated` as male evidence, valid only if the book also uses 她."""
    for tokens, character_id, kind, _ in annotated.mentions:
        if kind == "pronoun" and annotated.document.words[tokens.start] == "他":
            yield GenderEvidence(character_id, "pronoun", tokens, "male")


def _find_full_name_evidence(annotated: AnnotatedDocument) -> Iterator[GenderEvidence]:
    """Yield the full names in `annotated` as male evidence.

    Older books give women only a given name or a title.
    """
    remaining = {
        character.id: MAX_FULL_NAME_EVIDENCE
        for character in annotated.characters
        if _has_mostly_full_names(character)
    }
    for tokens, character_id, kind, _ in annotated.mentions:
        if kind == "name" and remaining.get(character_id):
            remaining[character_id] -= 1
            yield GenderEvidence(character_id, "name", tokens, "male")


def _has_mostly_full_names(character: Character) -> bool:
    """Return whether `character` mostly has full names, or their abbreviations: 平 for 王平."""
    full = sum(
        count
        for alias, count in character.aliases.items()
        if len(alias) == 1 or _is_full_name(alias)
    )
    return full > MIN_FULL_NAME_SHARE * sum(character.aliases.values())


def _is_full_name(name: str) -> bool:
    parts = parse_name(name)
    is_pet_name = parts.title or parts.given.endswith(("儿", "娘", "姐"))
    return SURNAMES.get(parts.surname) == "sure" and not is_pet_name


def _find_coordination_evidence(
    annotated: AnnotatedDocument, scores: Mapping[str, int]
) -> Iterator[GenderEvidence]:
    """Yield evidence from coordinated names in `annotated`, which mostly share a gender.

    Example: 小翠、小兰等.
    """
    text = segment_document(annotated.document).text
    names = (mention for mention in annotated.mentions if mention.kind == "name")
    seen: Counter[tuple[str, str]] = Counter()
    for first, second in pairwise(names):
        gap = second.tokens.start - first.tokens.stop
        if gap <= 1 and text[first.tokens.stop : second.tokens.start] in ("", "、"):
            tokens = range(first.tokens.start, second.tokens.stop)
            for one, other in permutations((first.character, second.character)):
                seen[one, other] += 1
                if one != other and scores[other] and seen[one, other] <= MAX_EVIDENCE_PER_PAIR:
                    yield GenderEvidence(
                        one, "company", tokens, "female" if scores[other] > 0 else "male"
                    )
