"""The `NameRules` of English: name detection, parsing and context features."""

from novel2graph.languages import load_word_table
from novel2graph.languages.english.names import (
    book_parsing,
    cues,
    entity_features,
    participant_cues,
    parts,
    phrases,
)
from novel2graph.languages.names import NameRules

RULES = NameRules(
    titles=frozenset(parts.TITLES) | {f"{title}." for title in parts.TITLES},
    generate_candidates=entity_features.generate_candidates,
    compute_context_features=entity_features.compute_context_features,
    resolve_overlaps=book_parsing.split_adjacent_names,
    build_surface_form=phrases.build_surface_form,
    parse_name=parts.parse_name,
    parse_in_context=book_parsing.parse_in_context,
    find_context_cues=participant_cues.find_context_cues,
    find_lexical_cues=participant_cues.find_lexical_cues,
    first_person=frozenset(["i"]),
    find_formal_names=parts.find_formal_names,
    index_turns=cues.index_turns,
    is_vocative=cues.is_vocative,
    infer_gender=cues.infer_gender,
    find_link=cues.find_link,
    context_words=tuple(word for (word,) in load_word_table("en", "context_words")),
    cue_words={cue: words.split() for cue, words in load_word_table("en", "alias_cues")},
)
