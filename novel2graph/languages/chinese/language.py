"""The `Language` record of Chinese."""

from novel2graph.languages.chinese import (
    headings,
    kin,
    names,
    paratext,
    passages,
    portrayal,
    prose,
    speech,
    wording,
)
from novel2graph.languages.language import Language

CHINESE = Language(
    headings=headings.RULES,
    paratext=paratext.RULES,
    prose=prose.RULES,
    names=names.RULES,
    speech=speech.RULES,
    kin=kin.RULES,
    portrayal=portrayal.RULES,
    passages=passages.RULES,
    wording=wording.RULES,
)
