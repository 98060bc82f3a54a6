"""Train the Chinese name tagger on the annotated books and stories."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, chain, islice
from pathlib import Path

import numpy as np

from novel2graph.components.ner.tagger import (
    ENTITY_TYPES,
    PERSON_MODEL_NAME,
    TAG_COUNT,
    TAGGER_NAME,
)
from novel2graph.components.tokenization import tokenize_book
from novel2graph.document import Document
from novel2graph.languages import load_word_list
from novel2graph.languages.chinese.names.encoding import WORD_TAG_COUNT, encode_text
from novel2graph.languages.chinese.names.parts import (
    FOREIGN_SYLLABLES,
    NAME_CHARACTERS,
    SURNAMES,
    TITLES,
    parse_name,
)
from novel2graph.languages.chinese.segments import (
    NAME_TAGS,
    segment_text,
)
from novel2graph.languages.chinese.vocabulary import build_alternation, load_words
from novel2graph.ml.convolution import (
    DILATIONS,
    ConvolutionalTagger,
    index_characters,
)
from novel2graph.ml.table_encoder import TABLE_NAME
from novel2graph.ml.weights import Array, ModelCard, find_weights, load_weights
from novel2graph.model import EntityType
from novel2graph.training.annotations import Annotation, load_annotations
from novel2graph.training.chinese_generation import AFFIXES, TextGenerator, read_dictionary
from novel2graph.training.chinese_tagger import GIVEN, SURNAME, WIDTH, TaggedText, fit_weights
from novel2graph.training.chinese_texts import (
    Piece,
    label_paragraphs,
    list_labels,
    sample_extract,
)

CHARACTER_COUNT = 7_000_000  # Of training text.
GENERATED_SHARE, STORY_SHARE = 0.4, 0.06
MODERNISED_EXTRACT_SHARE, REPLACED_WORD_RATE = 0.3, 0.4
EXTRACT_LENGTHS = {1_500: 12, 8_000: 6, 40_000: 3, 120_000: 1}  # With their weights.
# The probability that a name is labelled as none: annotations list only the frequent names.
UNLISTED_RATE, NAME_LIKE_RATE = 0.02, 0.9
_PLACE_ENDING = build_alternation(load_word_list("zh", "place_endings"))
_UNLISTED_PLACE = re.compile(
    rf"(?:(?<=[在到至往于回入出进离过去上])\w{{1,3}}{_PLACE_ENDING}|\w\w[山州县城村寺庵楼阁殿宫园岭桥镇])"
)


def train_tagger(corpus: Path, output_directory: Path) -> None:
    """Write the tagger to `output_directory`."""
    annotations = load_annotations("chinese", "chinese-stories")
    documents = {each: tokenize_book(each.read_book(corpus)) for each in annotations}
    save_tagger(fit_tagger(documents, output_directory), len(documents), output_directory)


def fit_tagger(documents: Mapping[Annotation, Document], directory: Path) -> ConvolutionalTagger:
    """Return a tagger whose embeddings start from the Chinese encoder in `directory`."""
    header, arrays = load_weights(find_weights(TABLE_NAME, directory))
    vectors = dict(zip(header["entries"], arrays["vectors"], strict=True))
    texts = list(_generate_texts(documents))
    text = TaggedText(*map(np.concatenate, zip(*texts, strict=True)))
    frequent = map(chr, np.flatnonzero(np.bincount(text.characters) >= 5).tolist())
    vocabulary = "\0" + "".join(sorted({*frequent, *(e for e in vectors if len(e) == 1)}))
    weights = fit_weights(
        text._replace(characters=index_characters(vocabulary, text.characters)),
        _describe_characters(vocabulary, vectors),
        WORD_TAG_COUNT,
        TAG_COUNT,
    )
    return ConvolutionalTagger(vocabulary, weights)


def save_tagger(tagger: ConvolutionalTagger, book_count: int, output_directory: Path) -> None:
    card = ModelCard(
        "Gives the probability that a character begins, continues or ends the name of a person, "
        "a place or a group.",
        f"{len(DILATIONS)} dilated convolutions of width {WIDTH}, over characters, jieba's tags "
        "and the book's own n-gram counts. Every listed person's name was replaced by a made-up "
        f"one. The card of `{PERSON_MODEL_NAME}` scores the two models together.",
        f"{book_count} Chinese books and model-written stories, with the model-labelled names "
        "of `training_data/annotations/`; text generated from `training_data/zh/clauses.txt` and "
        "jieba's dictionary (MIT), whose "
        "places also label those books; the vectors of `encoder-zh`.",
        {"Characters": f"{len(tagger.vocabulary):,}"},
    )
    tagger.save(output_directory / f"{TAGGER_NAME}.npz", card)


def _generate_texts(documents: Mapping[Annotation, Document]) -> Iterator[TaggedText]:
    """Yield generated texts, and extracts of `documents` with their names replaced."""
    labels = {name: label for each in documents for name, label in list_labels(each).items()}
    generator = TextGenerator(read_dictionary(), labels)

    def draw_length(remaining: float) -> int:
        lengths = generator.random.choices(list(EXTRACT_LENGTHS), list(EXTRACT_LENGTHS.values()))
        return min(lengths[0], int(remaining) + 1500)

    remaining = CHARACTER_COUNT * GENERATED_SHARE
    while remaining > 0:
        paragraphs = generator.generate_text(draw_length(remaining))
        yield (text := _tag_text(paragraphs, generator.places, is_complete=True))
        remaining -= len(text.tags)
    is_story = {each: each.book.startswith("stories/") for each in documents}
    totals = Counter[bool]()
    for annotation, document in documents.items():
        totals[is_story[annotation]] += len(document.words) ** 0.5
    for annotation, document in documents.items():
        paragraphs = label_paragraphs(document, annotation)
        share = STORY_SHARE if is_story[annotation] else 1 - STORY_SHARE - GENERATED_SHARE
        remaining = CHARACTER_COUNT * share * len(document.words) ** 0.5
        remaining /= totals[is_story[annotation]]
        while remaining > 0:
            extract = sample_extract(paragraphs, draw_length(remaining), generator.random)
            pieces = generator.replace_names(chain.from_iterable(extract))
            if is_story[annotation] or generator.random.random() < MODERNISED_EXTRACT_SHARE:
                pieces = generator.replace_words(pieces, REPLACED_WORD_RATE)
            renamed = [list(islice(pieces, len(paragraph))) for paragraph in extract]
            yield (text := _tag_text(renamed, generator.places, is_complete=is_story[annotation]))
            remaining -= len(text.tags)


def _tag_text(
    paragraphs: Sequence[list[Piece]], places: Container[str], is_complete: bool
) -> TaggedText:
    """Return the inputs and targets of `paragraphs`, which list every name if `is_complete`.

    An unlabelled word that is in `places` is tagged as a place.
    """
    lines = ["".join(piece.text for piece in pieces) for pieces in paragraphs]
    segmentation = segment_text("".join(lines))
    inputs = encode_text(segmentation, list(accumulate(map(len, lines[:-1]), initial=0)))
    tags = np.zeros(len(inputs.text), np.int8)
    noise = np.full(len(tags), 0 if is_complete else UNLISTED_RATE, np.float32)
    for start, (word, tag) in () if is_complete else segmentation.words.items():
        if SURNAMES.get(word) == "sure":
            noise[start : start + 3] = NAME_LIKE_RATE
        elif len(word) > 1 and tag in (*NAME_TAGS, "ns", "nt"):
            is_name_like = len(word) > 2 or SURNAMES.get(word[0]) == "sure"
            noise[start : start + len(word)] = NAME_LIKE_RATE * (1 if is_name_like else 0.2)
    for match in () if is_complete else _UNLISTED_PLACE.finditer(inputs.text):
        noise[slice(*match.span())] = NAME_LIKE_RATE
    roles = np.zeros(len(tags), np.int8)
    end = 0
    for text, label in chain.from_iterable(paragraphs):
        start, end = end, end + len(text)
        if label != "text":
            noise[start:end] = label == "unknown"
        if label in ENTITY_TYPES:
            _set_tags(tags[start:end], label)
        if label == "PER":
            roles[start:end] = _list_roles(text)
    for start, (word, _) in segmentation.words.items():
        if word in places and not tags[span := slice(start, start + len(word))].any():
            _set_tags(tags[span], "LOC")
            noise[span] = UNLISTED_RATE
    return TaggedText(
        inputs.code_points.astype(np.int32),
        inputs.word_tags.astype(np.int16),
        inputs.statistics.astype(np.float16),
        tags,
        noise,
        roles,
    )


def _set_tags(tags: Array, entity_type: EntityType) -> None:
    """Overwrite `tags` with those of one name of `entity_type`."""
    first_tag = 1 + 3 * ENTITY_TYPES.index(entity_type)
    tags[:] = first_tag + 1
    tags[0], tags[-1] = first_tag, first_tag + 2


@cache
def _list_roles(name: str) -> list[int]:
    """Return, for each character of `name`, whether it is a `SURNAME`, `GIVEN`, or 0 for fixed."""
    parts = parse_name(name)
    given = set(parts.given) - AFFIXES if len(parts.given) <= 2 else set()
    return [SURNAME if c == parts.surname else GIVEN * (c in given) for c in name]


def _describe_characters(vocabulary: str, vectors: Mapping[str, Array]) -> Array:
    """Return the pretrained vector and word list memberships of each character in `vocabulary`."""
    zeros = np.zeros_like(next(iter(vectors.values())))
    pretrained = np.array([vectors.get(character, zeros) for character in vocabulary], np.float32)
    lists = (
        *(load_words("surnames", kind) for kind in ("sure", "maybe")),
        NAME_CHARACTERS,
        FOREIGN_SYLLABLES,
        {title[-1] for title in TITLES},
        *({w[-1] for w in load_word_list("zh", f"{k}_endings")} for k in ("place", "group")),
    )
    flags = np.array([[character in each for each in lists] for character in vocabulary])
    return np.hstack([pretrained / pretrained.std() / 12, flags]).astype(np.float32)
