"""Channels for how a book refers to each character and gives them speech, whatever the words."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from novel2graph.components.descriptors import MentionTable
from novel2graph.components.sentiment.counts import PolarityCounts, SubjectSpans
from novel2graph.document import AnnotatedDocument
from novel2graph.languages.language import load_language

FORM_CHANNELS = (
    "pronoun", "perceives", "discussed", "vocative", "formal", "pitied", "ending", "long_speech",
    "speaks",
)  # fmt: skip
ENDING_SHARE = 0.15
LONG_SPEECH_LENGTH = 25  # Tokens.


def count_ending(spans: SubjectSpans, token_count: int) -> PolarityCounts:
    """Return counts that are positive for the `spans` near the end of `token_count` tokens."""
    return PolarityCounts.from_flags(spans, spans.starts > (1 - ENDING_SHARE) * token_count)


def count_mention_forms(
    annotated: AnnotatedDocument, mentions: MentionTable, spans: Mapping[str, SubjectSpans]
) -> dict[str, PolarityCounts]:
    """Return FORM_CHANNELS, where each of `spans` is positive if it has the form, else negative."""
    document = annotated.document
    rules = load_language(document.book.language).portrayal
    is_formal = cache(rules.is_formal)
    all_mentions = SubjectSpans(mentions.characters, *mentions.spans)
    name_mentions = SubjectSpans(*(column[mentions.is_name] for column in all_mentions))
    names = map(slice, name_mentions.starts.tolist(), name_mentions.stops.tolist(), strict=True)
    formal = [is_formal(" ".join(document.words[name])) for name in names]
    is_pitied = np.isin(name_mentions.starts - 1, document.find_tokens(rules.pity_words))
    is_third_person = ~mentions.is_address & ~mentions.is_self_reference
    is_perceiver = np.isin(mentions.spans[1], document.find_tokens(rules.perception_verbs))
    speech, heard = spans["speech"], spans["heard"]
    flags = {
        "pronoun": (all_mentions, ~mentions.is_name),
        "perceives": (all_mentions, is_perceiver & ~mentions.is_quoted),
        "discussed": (all_mentions, is_third_person & mentions.is_quoted),
        "vocative": (all_mentions, mentions.is_address & mentions.is_name),
        "formal": (name_mentions, np.array(formal, bool)),
        "pitied": (name_mentions, is_pitied),
        "long_speech": (speech, speech.stops - speech.starts > LONG_SPEECH_LENGTH),
    }
    spoken, listened = ((each.stops - each.starts) / LONG_SPEECH_LENGTH for each in (speech, heard))
    turns = (
        PolarityCounts(*speech, spoken, 0 * spoken),
        PolarityCounts(*heard, 0 * listened, listened),
    )
    return {
        **{name: PolarityCounts.from_flags(*arguments) for name, arguments in flags.items()},
        "ending": count_ending(all_mentions, len(document.words)),
        "speaks": PolarityCounts.concatenate(turns),
    }
