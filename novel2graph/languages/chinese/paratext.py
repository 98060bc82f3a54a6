"""Chinese patterns for narrative, author's notes, licences and other paratext."""

import re

from novel2graph.languages.headings import build_alternation
from novel2graph.languages.paratext import ParatextRules

_NO_MATCH = re.compile(r"(?!)")

RULES = ParatextRules(
    word=re.compile(r"\w{1,2}"),
    name=_NO_MATCH,  # No capital letter marks a name.
    dialogue=re.compile(r"\A[“「]|[：:﹕][“「\"]|[。！？][”」]"),
    narration=re.compile(r"[他她了着著道]"),
    past_tense=re.compile(r"[他她]|[了着著](?=\w)"),
    first_person=re.compile("我"),
    publishing_term=re.compile(build_alternation("zh", "publishing_terms")),
    list_entry=re.compile(r"\W?\d{1,4}\W|[①-⑳]|[\w·]{1,8}(?:[：:](?![“「\"])|——)"),
    dedication=re.compile(r"[谨謹]以|[献獻][给給]"),
    ambiguous_heading=re.compile(r"封面|[简簡]介|[注註]解"),
    licence_notice=re.compile(r"本作品[采採]用.{0,60}(?:[许許]可|授[权權])|creativecommons\.org/"),
    defined_term=_NO_MATCH,
    legal_term=re.compile(
        r"[许許]可(?:[协協][议議]|人|方)|著作[权權]|知[识識]共享|演[绎繹]作品|本[协協][议議]"
    ),
    note_label=re.compile(
        r"\W{0,8}(?:(?P<explicit>作者有[话話]要?[说說]|作者的[话話]|[题題]外[话話]|作者[按注註]|[译譯]者[按注註])"
        r"(?:\W|\Z)|p\.?s\.?\d?[:：，,. ])",
        re.IGNORECASE,
    ),
    note_phrase=re.compile(build_alternation("zh", "note_phrases")),
    note_term=re.compile(build_alternation("zh", "note_terms")),
)
