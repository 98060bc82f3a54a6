"""The built-in recogniser for unspaced text: a tagger's scores, pooled over each string's uses."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from novel2graph.components.component import Component
from novel2graph.document import Document, EntitySpan
from novel2graph.languages.chinese.names.encoding import (
    compute_spelling_features,
    encode_document,
    find_locative_contexts,
    find_speaker_spans,
    list_name_words,
)
from novel2graph.languages.language import load_language
from novel2graph.languages.names import TaggerInputs
from novel2graph.ml.convolution import ConvolutionalTagger
from novel2graph.ml.trees import TreeEnsemble
from novel2graph.ml.weights import Array, find_weights
from novel2graph.model import EntityType

TAGGER_NAME, PERSON_MODEL_NAME = "name-tagger-zh", "name-people-zh"
ENTITY_TYPES: tuple[EntityType, ...] = ("PER", "LOC", "ORG")
TAG_COUNT = 1 + 3 * len(ENTITY_TYPES)  # Outside; then the first, inner and last tags of each type.
MAX_NAME_LENGTH = 16
MIN_CANDIDATE_PROBABILITY = 0.1
MIN_NAME_SCORE = 0.28
POOLED_WEIGHT = 0.7
MIN_PLACE_SHARE = 0.3  # Of the tags of a word that the dictionary lists as a place.
HASH_SIZE = 1_000_003  # A prime, for a lookup table of bigrams.
MIN_POOLED_COUNT = 3  # A rarer string is judged by the tagger alone.


class Occurrences(NamedTuple):
    """Every occurrence of each of `strings`, in order. `features` has a row for each string."""

    strings: Sequence[str]
    features: dict[str, Array]
    string_indices: Array
    starts: Array
    stops: Array
    probabilities: Array  # That the span is exactly one name.
    free_probabilities: Array  # That it overlaps no other name.


class StringScores(NamedTuple):
    """For each string, the probability that it is a name, and an index into `ENTITY_TYPES`."""

    probabilities: Array
    types: Array


@dataclass(frozen=True)
class TaggerRecognizer(Component[Document, Occurrences, StringScores, list[EntitySpan]]):
    """`person_model` judges each recurring string from what `tagger` makes of all its uses."""

    tagger: ConvolutionalTagger
    person_model: TreeEnsemble
    name = "builtin"

    @classmethod
    def load(cls, directory: Path | None = None) -> Self:
        return cls(
            ConvolutionalTagger.load(find_weights(TAGGER_NAME, directory)),
            TreeEnsemble.load(find_weights(PERSON_MODEL_NAME, directory)),
        )

    def find_entities(self, document: Document) -> list[EntitySpan]:
        return self.run(document)

    def generate_candidates(self, document: Document) -> Occurrences:
        return find_occurrences(document, self.tagger)

    def score_candidates(self, document: Document, candidates: Occurrences) -> StringScores:
        features = candidates.features
        pooled = features["pooled_probability"]
        types = np.argmax([features[f"{name}_share"] for name in ENTITY_TYPES], axis=0)
        person = np.where(
            features["count"] >= MIN_POOLED_COUNT,
            self.person_model.predict_probability(features),
            pooled * (types == 0),
        )
        is_known_place = (features["is_dictionary_place"] > 0) & (
            features["LOC_share"] > MIN_PLACE_SHARE
        )
        types = np.where(is_known_place & (types == 0), ENTITY_TYPES.index("LOC"), types)
        is_person = (types == 0) | (person > 0.5)
        # Annotations list few places and groups, so the tagger underestimates them.
        is_place_like = features["has_place_ending"] + features["is_dictionary_place"] > 0
        locative_share = features["mean_is_locative"] * features["count"] / (features["count"] + 1)
        place = np.maximum(np.sqrt(pooled) * np.where(is_place_like, 1, 0.5), locative_share)
        probabilities = np.choose(types * ~is_person, (person, place, np.sqrt(pooled)))
        return StringScores(probabilities, types * ~is_person)

    def decode(
        self, document: Document, candidates: Occurrences, scores: StringScores
    ) -> list[EntitySpan]:
        """Return the best disjoint `candidates`, by their own tags and their string's score."""
        _, _, indices, starts, stops, own, is_free = candidates
        pooled = scores.probabilities[indices] * (0.4 + 0.6 * is_free)
        combined = (1 - POOLED_WEIGHT) * own + POOLED_WEIGHT * pooled
        order = np.argsort(-combined * (stops - starts), kind="stable")
        rows = np.column_stack([starts, stops, scores.types[indices]])
        is_covered = bytearray(len(document.words))
        names = []
        for start, stop, index in rows[order[combined[order] >= MIN_NAME_SCORE]].tolist():
            if not any(is_covered[start:stop]):
                is_covered[start:stop] = b"\1" * (stop - start)
                names.append(EntitySpan(range(start, stop), ENTITY_TYPES[index]))
        return load_language(document.book.language).names.resolve_overlaps(document, names)


def find_occurrences(document: Document, tagger: ConvolutionalTagger) -> Occurrences:
    """Return the strings that `tagger`, a speech tag or the dictionary proposes as names."""
    inputs = encode_document(document)
    text, tags = inputs.text, tagger.predict_probabilities(*inputs[1:])
    first, inner, last = tags.T[1:].reshape(len(ENTITY_TYPES), 3, -1).sum(axis=0)
    paragraph_starts = [paragraph.start for paragraph in document.paragraphs]
    inner[paragraph_starts] = last[paragraph_starts] = 0
    speech_counts = Counter(text[start:stop] for start, stop in find_speaker_spans(text))
    strings = sorted(
        {
            *_find_candidate_strings(text, first, inner, last),
            *(string for string, count in speech_counts.items() if count > 1),
            *list_name_words(document),
        }
    )
    starts, indices = _locate_strings(inputs, strings)
    stops = starts + np.array(list(map(len, strings)), int)[indices]
    probabilities, in_name = np.minimum(first[starts], last[stops - 1]), 1 - tags[starts, 0]
    for offset in range(1, MAX_NAME_LENGTH):
        rows = np.flatnonzero(starts + offset < stops)
        positions = starts[rows] + offset
        in_name[rows] = np.maximum(in_name[rows], 1 - tags[positions, 0])
        inner_probabilities = np.where(positions < stops[rows] - 1, inner[positions], 1)
        probabilities[rows] = np.minimum(probabilities[rows], inner_probabilities)
    is_free = (1 - in_name + probabilities).clip(0, 1)

    def sum_by_string(values: Array) -> Array:
        return np.bincount(indices, values, len(strings))

    counts, maxima = sum_by_string(np.ones(len(starts))), np.zeros(len(strings))
    np.maximum.at(maxima, indices, probabilities)
    types = np.array(
        [sum_by_string(tags[starts, n] + tags[stops - 1, n + 2]) for n in range(1, TAG_COUNT, 3)]
    )
    is_letter = (inputs.code_points >= ord("㐀")) & (inputs.code_points <= ord("鿿"))
    word_positions = inputs.word_tags % 6
    averaged = {
        "probability": probabilities,
        "is_free": is_free,
        "first_tag": first[starts],
        "last_tag": last[stops - 1],
        "follows_mark": ~is_letter[starts - 1],
        "precedes_mark": ~is_letter.take(stops, mode="wrap"),
        "is_locative": find_locative_contexts(inputs.code_points, starts, stops),
        "starts_word": np.isin(word_positions[starts], (0, 1, 3)),
        "ends_word": np.isin(word_positions[stops - 1], (0, 2, 4)),
        "left_cohesion": inputs.statistics[starts - 1, 5],
        "right_cohesion": inputs.statistics[stops - 2, 4],
        "first_cohesion": inputs.statistics[starts, 2],
        "last_cohesion": inputs.statistics[stops - 2, 3],
    }
    averaged = {name: sum_by_string(row) / counts.clip(min=1) for name, row in averaged.items()}
    types = types / (types.sum(axis=0) + 1e-9)
    spoken = np.array([speech_counts[string] for string in strings])
    features = {
        "count": counts,
        # An occurrence inside another name says little of the string.
        "pooled_probability": sum_by_string(probabilities) / (sum_by_string(is_free**0.5) + 0.3),
        "max_probability": maxima,
        "speech_count": spoken,
        "speech_share": spoken / counts.clip(min=1),
        **{f"{n}_share": row for n, row in zip(ENTITY_TYPES, types, strict=True)},
        **{f"mean_{n}": values for n, values in averaged.items()},
        **compute_spelling_features(strings),
    }
    return Occurrences(strings, features, indices, starts, stops, probabilities, is_free)


def _find_candidate_strings(text: str, first: Array, inner: Array, last: Array) -> list[str]:
    """Return the strings of `text` whose tags are all likely enough somewhere."""
    strings: set[str] = set()
    starts = np.flatnonzero(first >= MIN_CANDIDATE_PROBABILITY)
    for length in range(2, MAX_NAME_LENGTH + 1):
        starts = starts[starts + length <= len(text)]
        complete = starts[last[starts + length - 1] >= MIN_CANDIDATE_PROBABILITY]
        strings.update(text[start : start + length] for start in complete.tolist())
        starts = starts[inner[starts + length - 1] >= MIN_CANDIDATE_PROBABILITY]
    return sorted(string for string in strings if string.replace("·", "", 3).isalpha())


def _locate_strings(inputs: TaggerInputs, strings: Sequence[str]) -> Array:
    """Return the offset and the index in `strings` of every occurrence, as two rows."""
    indices = {string: index for index, string in enumerate(strings)}
    lengths = defaultdict[str, set[int]](set)
    for string in strings:
        lengths[string[:2]].add(len(string))
    text, bigrams = inputs.text, inputs.code_points[:-1] << 21 | inputs.code_points[1:]
    prefixes = [ord(prefix[0]) << 21 | ord(prefix[1]) for prefix in lengths]
    starts = np.flatnonzero(
        np.isin(bigrams % HASH_SIZE, np.array(prefixes, int) % HASH_SIZE, kind="table")
    )
    rows = [
        (start, indices[string])
        for start in starts.tolist()
        for length in lengths.get(text[start : start + 2], ())
        if start + length <= len(text) and (string := text[start : start + length]) in indices
    ]
    return np.array(rows, int).reshape(-1, 2).T
