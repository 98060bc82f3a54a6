"""The token spans that carry sentiment about a character."""

from collections.abc import Mapping

import numpy as np

from novel2graph.components.descriptors import MentionTable, index_characters, stack_ranges
from novel2graph.components.sentiment.counts import (
    PolarityCounts,
    PolaritySums,
    SubjectSpans,
    expand_ranges,
    remove_overlaps,
)
from novel2graph.components.sentiment.polarity import TokenPolarity
from novel2graph.document import AnnotatedDocument

# The weight of a token in each kind of span.
SPAN_WEIGHTS = {
    "described": 2.0,  # Pell was CRUEL; that WRETCH Pell
    "addressed": 2.5,  # "you are very KIND"; "DEAR Ivy"
    "feature": 3.0,  # Pell's CRUEL EYES
    "manner": 2.0,  # "Go," SNEERED Pell
    "deed": 1.0,  # Pell ROBBED the widow
    "conduct": 2.0,  # the rest of the clause in which they act
    "spoken_of": 1.0,  # the words around their name in another's speech
}
DIRECT_KINDS = ("described", "addressed", "feature", "manner", "deed")
VERB_PHRASE_LENGTH = 2  # Tokens of an action: the verb and its modifier.
SCENE_RADIUS = 40  # Tokens on each side of a name.


def count_character_polarity(
    polarity: TokenPolarity, spans: Mapping[str, SubjectSpans]
) -> dict[str, PolarityCounts]:
    """Return the lexical channels of the characters, from `polarity` over their `spans`."""
    # A description applies to one character: "Ivy fled the cruel Pell" is neutral for Ivy.
    undescriptive = polarity.damped.copy()
    for _, starts, stops in (spans["described"], spans["addressed"]):
        undescriptive[expand_ranges(starts, stops)[1]] = 0
    sources = (
        (polarity.values, ("described",)),
        (polarity.damped, ("addressed", "feature")),
        (undescriptive, ("manner", "deed", "conduct", "spoken_of")),
    )
    graded, damped = PolaritySums(polarity.graded), PolaritySums(polarity.damped)
    return {
        "words": PolarityCounts.concatenate(
            PolaritySums(values).count_spans(spans, {kind: SPAN_WEIGHTS[kind] for kind in kinds})
            for values, kinds in sources
        ),
        "user_words": PolarityCounts.concatenate(
            PolaritySums(values * polarity.is_user_row).count_spans(
                spans, {kind: SPAN_WEIGHTS[kind] for kind in kinds if kind in DIRECT_KINDS}
            )
            for values, kinds in sources
        ),
        "graded_words": graded.count_spans(spans, SPAN_WEIGHTS),
        **{
            f"graded_{kind}": graded.count_spans(spans, {kind: 1})
            for kind in ("manner", "spoken_of", "undergoes", "window", "scene")
        },
        **{kind: damped.count_spans(spans, {kind: 1}) for kind in ("window", "scene", "heard")},
    }


def find_character_spans(
    annotated: AnnotatedDocument, mentions: MentionTable
) -> dict[str, SubjectSpans]:
    """Return the spans around `mentions` for each SPAN_WEIGHTS kind and each circumstance kind.

    Self-descriptions are excluded: a villain boasts, and a heroine repents. The clause of a verb's
    patient is not their conduct: a victim is not a villain.
    """
    subjects, phrases, is_tag = mentions.characters, mentions.phrases, mentions.is_speech_tag
    is_addressed = mentions.is_address & ~mentions.is_self_reference
    is_third_person = ~mentions.is_address & ~mentions.is_self_reference
    is_patient = phrases["undergoes"][1] > 0
    is_spoken_of = is_third_person & mentions.is_quoted
    is_agent = is_third_person & ~(mentions.is_quoted | is_tag | is_patient)

    clauses = mentions.inner_windows
    previous_stops = mentions.spans[1, :-1] * (subjects[:-1] != subjects[1:])
    clauses[0, 1:] = np.maximum(clauses[0, 1:], previous_stops)
    clauses = np.where(is_tag, mentions.windows, clauses) * (is_tag | is_spoken_of | is_agent)
    clauses = remove_overlaps(subjects, clauses)

    # In a name, only a word that the user labelled has a polarity.
    descriptions = np.c_[mentions.spans, phrases["called"], phrases["is"]]
    described = np.r_[mentions.is_name, is_third_person, is_third_person]
    addressed = np.r_[np.zeros_like(is_addressed), is_addressed, is_addressed]
    verb_phrases = np.minimum(phrases["does"], phrases["does"][0] + VERB_PHRASE_LENGTH)
    is_passive = phrases["undergoes"][0] >= mentions.spans[1]
    is_subject = (phrases["does"][1] > 0) | (phrases["is"][1] > 0) | is_passive
    subject_starts = np.r_[mentions.spans[0, is_subject], len(annotated.document.words)]
    next_subjects = subject_starts[subject_starts.searchsorted(mentions.spans[1])]
    predicates = np.array([mentions.spans[1], np.minimum(mentions.windows[1], next_subjects)])
    scenes = (mentions.spans + np.array([[-SCENE_RADIUS], [SCENE_RADIUS]])).clip(
        0, len(annotated.document.words)
    )
    quotes = stack_ranges(annotated.document.quotes)
    speakers = index_characters(annotated, (quote.speaker for quote in annotated.quotes))
    addressees = index_characters(annotated, (quote.hearer for quote in annotated.quotes))
    select = SubjectSpans.from_bounds
    return {
        "described": select(np.tile(subjects, 3), descriptions, described),
        "addressed": select(np.tile(subjects, 3), descriptions, addressed),
        "feature": select(subjects, phrases["has"], is_third_person),
        "manner": select(subjects, clauses, is_tag),
        "deed": select(subjects, verb_phrases, is_third_person & ~is_tag),
        "conduct": select(subjects, clauses, is_agent),
        "spoken_of": select(subjects, clauses, is_spoken_of),
        "action": select(subjects, predicates, is_subject & ~is_passive),
        "predicate": select(subjects, predicates, is_subject),
        "undergoes": select(subjects, phrases["undergoes"]),
        "window": select(subjects, mentions.windows),
        "scene": select(subjects, scenes, mentions.is_name),
        "speech": select(speakers, quotes),
        "heard": select(addressees, quotes),
    }
