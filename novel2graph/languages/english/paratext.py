"""English patterns for narrative, author's notes, licences and other paratext."""

import re

from novel2graph.languages.headings import build_alternation
from novel2graph.languages.paratext import ParatextRules

_PAST_TENSE = (
    r"was|were|had|did|said|came|went|saw|took|stood|sat|knew|felt|ran|began|told|gave|woke|fell"
    r"|[a-z]{2,}[^\We]ed"
)
_EXPLICIT_LABEL = (
    r"(?:(?-i:AN(?=:))|a/n|t/n|e/n|tl/n|(?:author|translator|tl)(?:['’]?s['’]?)? (?:end ?)?notes?"
    r"|(?:a )?note from (?:the )?(?:author|translator)|chapter (?:end )?notes|chapter summary)"
    r"(?: ?#?\d{1,2})?"
)
_AMBIGUOUS_LABEL = (
    r"(?:end ?)?notes?|summary|disclaimer|a\.?n\.?|edit|[tc]w"
    r"|(?:(?:content|trigger) )?warnings?"
)


def _compile_word_list(name: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?=\w){build_alternation('en', name)}(?!\w)", re.IGNORECASE)


RULES = ParatextRules(
    word=re.compile(r"\w+"),
    name=re.compile(r" (?=[A-Z])(?<=[a-z,] )(?:(?:Mrs?|Ms|Dr)\.? |Miss )?([A-Z][a-z]{2,})\b"),
    dialogue=re.compile(
        r"\A[\"“‘'](?s:.*?)[,.?!—…-][\"”’'](?!\w)|\A[—―] ?[A-Z]"
        r"|[,?!][\"”’']\s+(?:\w+\s+)?(?:said|says|asked|asks|cried|replied|answered|whispered)\b"
    ),
    narration=re.compile(rf"\b(?:I|[Hh]e|[Ss]he|[Tt]hey|[Ww]e|him|his|her|{_PAST_TENSE})\b"),
    past_tense=re.compile(rf"\b(?:{_PAST_TENSE})\b"),
    first_person=re.compile(r"\b(?:I|me|[Mm]y|[Ww]e)\b"),
    publishing_term=_compile_word_list("publishing_terms"),
    list_entry=re.compile(
        r"\W{0,2}(?:\d{1,4}\W|(?:[Pp]age|[Pp]p?\.|Note) ?\d)|[*+•†] "
        r"|_?[A-Z][\w.'’-]*(?: [\w.'’-]+){0,3}_?"
        r"(?:: | ?[—–] ?| - | ?--| \(|, (?:an?|the|his|her|who|\d+|\w+['’]s|\w+ (?:of|to))\b)"
    ),
    dedication=re.compile(
        r"\W*(?:(?:To|For|TO|FOR)(?:\Z|\s+(?:my|all|the memory|[A-Z]))"
        r"|(?i:dedicated|in (?:loving )?memory|to the\s[^.]{0,100}\btoken\s+of))"
    ),
    ambiguous_heading=re.compile(
        build_alternation("en", "ambiguous_headings") + r"[.:]?", re.IGNORECASE
    ),
    licence_notice=re.compile(
        r"\b(?:is|are)\s+(?:licen[cs]ed|released|distributed|provided)\s+under\s+(?:an?|the)\s"
        r"[^.]{0,80}?(?:creative\s+commons|licen[cs]e)|creativecommons\.org/|<rdf:",
        re.IGNORECASE,
    ),
    defined_term=re.compile(r"(?:Licens\w+|Works?|Your?|Author|Collective|Derivative)\b"),
    legal_term=_compile_word_list("legal_terms"),
    note_label=re.compile(
        rf"[*_\[(~=# -]{{0,4}}(?:(?P<explicit>{_EXPLICIT_LABEL})|{_AMBIGUOUS_LABEL})"
        r"[*_]{0,3}(?:\s?[:：]|\s?[-–—]+\s|(?(explicit)(?:[.)\]]|\s*\n|\W*\Z)|\Z))"
        r"|a/n\b",
        re.IGNORECASE,
    ),
    note_phrase=_compile_word_list("note_phrases"),
    note_term=_compile_word_list("note_terms"),
)
