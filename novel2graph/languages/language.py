"""The `Language` record, through which components reach all that differs by language."""

from dataclasses import dataclass, replace
from functools import cache

from novel2graph.languages.headings import HeadingRules
from novel2graph.languages.kin import KinRules
from novel2graph.languages.names import NameRules
from novel2graph.languages.paratext import ParatextRules
from novel2graph.languages.passages import PassageRules
from novel2graph.languages.portrayal import PortrayalRules
from novel2graph.languages.prose import TokenizationRules
from novel2graph.languages.script import convert_to_traditional
from novel2graph.languages.speech import SpeechRules
from novel2graph.languages.wording import WordingRules
from novel2graph.model import Locale


@dataclass(frozen=True)
class Language:
    """The rules and lexicons of one language. No part has a default, so mypy reports a gap."""

    headings: HeadingRules
    paratext: ParatextRules
    prose: TokenizationRules
    names: NameRules
    speech: SpeechRules
    kin: KinRules
    portrayal: PortrayalRules
    passages: PassageRules
    wording: WordingRules


@cache
def load_language(code: Locale) -> Language:
    """Return the language of `code`, imported now so that a run pays only for its own."""
    match code:
        case "en":
            from novel2graph.languages.english.language import ENGLISH

            return ENGLISH
        case "zh":
            from novel2graph.languages.chinese.language import CHINESE

            return CHINESE
        case "zh-Hant":
            chinese = load_language("zh")
            return replace(chinese, wording=chinese.wording.convert(convert_to_traditional))
