"""Candidate generation and features for the English entity recogniser."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log1p

from novel2graph.document import NARRATION, Document
from novel2graph.languages import load_word_list
from novel2graph.languages.english.names.parts import (
    GIVEN_NAMES,
    PERSON_WORDS,
    RANK_INITIALS,
    normalise_word,
    parse_name,
)
from novel2graph.languages.english.names.phrases import Capitalisation, build_surface_form
from novel2graph.languages.names import Candidate, Features, Lexicon

MAX_RULE_SPAN_COUNT = 5
_PERSONAL_OFFICES = ("ms", "mx", "doctor", "inspector", "sergeant", "constable")
_QUOTE_MARKS = dict.fromkeys("“”‘’'`«»", '"')


def generate_candidates(document: Document, lexicon: Lexicon) -> dict[str, Candidate]:
    """Return the capitalised phrases of `document` with their features, by normalised form."""
    capitalisation = Capitalisation(document, lexicon)
    spans_by_key = defaultdict(list)
    for phrase in capitalisation.find_phrases():
        first, *rest = document.words[phrase.start : phrase.stop]
        words = (RANK_INITIALS.get(first, first), *rest)
        spans_by_key[
            " ".join(normalise_word(word) for word in words if word not in _QUOTE_MARKS)
        ].append(phrase)
    parsed = {
        key: parse_name(build_surface_form(document, spans[0]))
        for key, spans in spans_by_key.items()
    }
    titled_words = {word for parts in parsed.values() if parts.title for word in parts.words}
    candidates_by_key = {}
    for key, spans in spans_by_key.items():
        if len(key) == 1 or key in load_word_list("en", "not_people"):
            continue
        ambiguous_starts: frozenset[int] = frozenset()
        if len(spans[0]) == 1 and capitalisation.is_common_word(key):
            ambiguous_starts = frozenset(
                span.start for span in spans if span.start in capitalisation.forced_indices
            )
        unambiguous_spans = [span for span in spans if span.start not in ambiguous_starts] or spans
        features = _compute_spelling_features(key, titled_words) | _compute_usage_features(
            capitalisation, unambiguous_spans
        )
        candidates_by_key[key] = Candidate(
            spans, features, ambiguous_starts, _is_person(capitalisation, key, unambiguous_spans)
        )
    return candidates_by_key


def _is_person(capitalisation: Capitalisation, key: str, spans: Sequence[range]) -> bool:
    """Return whether a rule shows `key` to be a person, so that no classifier is needed.

    For example: Miss King; a man called "Stumpy"; or, with few `spans`, "Silent said".
    """
    lower, parts = capitalisation.document.lower, parse_name(key)
    has_honorific_suffix = bool(parts.title) and key.endswith(f"-{parts.title}")
    is_titled = parts.rank in ("male", "married", "unmarried") or parts.title in _PERSONAL_OFFICES
    if has_honorific_suffix or (is_titled and len(parts.words) == 1):
        return True
    if len(spans) > MAX_RULE_SPAN_COUNT:
        return False
    for span in spans:
        before = [word for word in lower[max(0, span.start - 3) : span.start] if word.isalpha()]
        if before[-1:] in (["called"], ["named"]) and before[-2:-1] and before[-2] in PERSON_WORDS:
            return True
        if (
            lower[span.stop : span.stop + 1] == ["said"]
            and span.start in capitalisation.forced_indices
        ):
            return capitalisation.unforced_counts[key] > 0 and capitalisation.counts[key] == 0
    return False


def _compute_spelling_features(key: str, titled_words: set[str]) -> Features:
    """Return the features of the form `key`. Those named `word_*` depend on its words alone."""
    words, parts = key.split(), parse_name(key)
    first, last = words[0], words[-1]
    singular = last.removesuffix("s")
    flags = {
        f"word_count={min(len(words), 3)}": True,
        "has_title_and_name": parts.title and parts.words,
        f"title_rank={parts.rank}": parts.title and parts.words,
        "is_bare_title": parts.title and not parts.words,
        "is_titled_elsewhere": last in titled_words,
        "is_plural_surname": last not in titled_words
        and not titled_words.isdisjoint([singular, last[:-2]]),
        "word_is_given_name": first in GIVEN_NAMES,
        "word_is_leading_given_name": first in GIVEN_NAMES and len(words) > 1,
        "word_is_location_name": key in load_word_list("en", "places"),
        "word_ends_with_location_noun": len(words) > 1
        and last in load_word_list("en", "place_words"),
        "word_starts_with_location_noun": len(words) > 1
        and first in load_word_list("en", "place_words"),
        "word_is_location_noun": key in load_word_list("en", "place_words"),
        "word_is_group_noun": not load_word_list("en", "group_words").isdisjoint(words),
        "word_is_person_noun": last in PERSON_WORDS,
        "word_is_demonym": not load_word_list("en", "peoples").isdisjoint([last, singular]),
        "word_is_calendar_term": not load_word_list("en", "calendar").isdisjoint([first, singular]),
        "word_is_kinship_term": key in load_word_list("en", "kin_names"),
        f"word_suffix={last[-3:]}": True,
        f"word_suffix={last[-1:]}": True,
    }
    return {name: 1.0 for name, present in flags.items() if present}


def _compute_usage_features(capitalisation: Capitalisation, spans: Sequence[range]) -> Features:
    document = capitalisation.document
    last = document.lower[spans[0][-1]]
    before = [document.lower[span.start - 1] for span in spans]
    speech_verbs = load_word_list("en", "saying")
    speech_count = sum(
        not speech_verbs.isdisjoint(document.lower[max(0, span.start - 2) : span.stop + 1])
        for span in spans
    )
    is_common_noun = capitalisation.lexicon.get(last, 0) > 0.5 and last not in PERSON_WORDS
    is_nonspeaking_noun = is_common_noun and not speech_count and len(spans) >= 4
    return {
        "speech_verb_score": log1p(speech_count) / 2,
        "is_nonspeaking_common_noun": float(is_nonspeaking_noun),
        "nonspeaking_noun_article_share": is_nonspeaking_noun * before.count("the") / len(spans),
        "word_is_in_lexicon": float(last in capitalisation.lexicon),
        "word_lexicon_lowercase_share": capitalisation.lexicon.get(last, 0),
        "word_document_lowercase_share": capitalisation.counts[last]
        / (capitalisation.counts[last] + len(spans)),
        "word_log_lowercase_count": log1p(capitalisation.counts[last]) / 4,
        "forced_capital_share": sum(span.start in capitalisation.forced_indices for span in spans)
        / len(spans),
        "uppercase_share": sum(document.words[span.start].isupper() for span in spans) / len(spans),
        "is_only_in_quotations": float(
            all(document.quote_indices[span.start] != NARRATION for span in spans)
        ),
        "definite_article_share": before.count("the") / len(spans),
        "indefinite_article_share": (before.count("a") + before.count("an")) / len(spans),
    }


def compute_context_features(document: Document, span: range) -> Features:
    """Return the features of the two tokens on each side of `span`.

    A preceding "the" is skipped, as both epithets and rivers take it.
    """
    start = span.start - (span.start > 0 and document.lower[span.start - 1] == "the")
    sentence = document.get_sentence(span.start)
    second_before, first_before, after, second_after = (
        _QUOTE_MARKS.get(document.lower[index], document.lower[index]) if index in sentence else "|"
        for index in (start - 2, start - 1, span.stop, span.stop + 1)
    )
    return dict.fromkeys(
        (
            f"{first_before} _",
            f"{second_before} . _",
            f"{second_before} {first_before} _",
            f"_ {after}",
            f"_ . {second_after}",
            f"_ {after} {second_after}",
            f"{first_before} _ {after}",
            f"_ -{after[-2:]}",
        ),
        1.0,
    )


def generate_weak_labels(
    document: Document, candidates_by_key: dict[str, Candidate], lexicon: Lexicon
) -> Iterator[tuple[range, str]]:
    """Yield the spans of `candidates_by_key` that titles and word lists label, with the label."""
    for candidate in candidates_by_key.values():
        features = candidate.features
        if "word_is_calendar_term" in features or "word_is_demonym" in features:
            label = "other"
        elif "word_is_location_name" in features or "word_ends_with_location_noun" in features:
            label = "" if {"is_titled_elsewhere", "word_is_given_name"} & set(features) else "LOC"
        elif "has_title_and_name" in features or "word_is_given_name" in features:
            label = "PER"
        else:
            label = "other" if features["word_document_lowercase_share"] > 0.9 else ""
        if label:
            yield from (
                (span, label) for span in candidate.spans if span.start not in candidate.doubtful
            )
    for sentence in document.sentences[::8]:
        first = next(
            (index for index in sentence if document.words[index].isalpha()), sentence.start
        )
        word = document.lower[first]
        if lexicon.get(word, 0) > 0.97 and word not in ("he", "she", "they", "we", "it", "you"):
            yield range(first, first + 1), "other"
