"""The `NameRules` of Chinese: name detection, parsing and context features."""

from novel2graph.languages.chinese.names import (
    bare_titles,
    birth_order,
    book_parsing,
    cues,
    overlaps,
    parts,
)
from novel2graph.languages.names import NameRules

RULES = NameRules(
    titles=frozenset(),  # Chinese titles follow the name, and are found as part of it.
    resolve_overlaps=overlaps.resolve_overlaps,
    build_surface_form=cues.build_surface_form,
    parse_name=parts.parse_name,
    parse_in_context=book_parsing.parse_in_context,
    find_context_cues=cues.find_context_cues,
    find_lexical_cues=cues.find_lexical_cues,
    first_person=frozenset("我"),
    find_formal_names=parts.find_formal_names,
    index_turns=cues.index_turns,
    is_vocative=cues.is_vocative,
    infer_gender=cues.infer_gender,
    find_link=cues.find_link,
    find_relative_names=lambda entities: [
        *birth_order.find_birth_order_mentions(entities),
        *bare_titles.find_bare_title_mentions(entities),
    ],
    cue_words=cues.CUE_WORDS,
    split_namesakes=book_parsing.split_namesakes,
    has_fixed_names=True,
    is_self_name=lambda name: len(name) == 1,  # 平 is how 王平 says "I".
)
