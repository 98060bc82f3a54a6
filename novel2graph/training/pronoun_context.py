"""Train the context model on unlabelled novels, by self-supervision from gender.

The model sees no gender, and must put its probability on antecedents of the anaphor's gender.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from novel2graph.components.coreference import context_model
from novel2graph.components.coreference.attributes import Discourse
from novel2graph.components.coreference.context_model import PAIR_SIZE, UNKNOWN_ID, ContextModel
from novel2graph.components.coreference.narrator import find_references_and_turns
from novel2graph.components.coreference.pronouns import ANAPHOR_FORMS, mask_eligible
from novel2graph.ml.weights import Array, ModelCard
from novel2graph.training.annotations import load_annotations
from novel2graph.training.corpus import TrainingBook, map_books
from novel2graph.training.fitting import minimise_loss

VOCABULARY_SIZE, EMBEDDING_SIZE, HIDDEN_SIZE, PRODUCT_SIZE = 3000, 16, 96, 16
MAX_WORD_COUNT = 30  # In one book, so that the vocabulary has the words of many books.
CANDIDATE_COUNT = 12
BATCH_SIZE, MAX_BATCH_REFERENCES = 128, 320
EPOCHS, LEARNING_RATE, WEIGHT_DECAY = 2, 0.003, 0.05
HOLDOUT_INTERVAL = 20  # Books


class ContextSample(NamedTuple):
    """One book. The windows in `contexts` index `words`, offset by UNKNOWN_ID + 1."""

    words: list[str]
    word_counts: Array
    contexts: Array
    anaphors: Array
    antecedents: Array
    pair_inputs: Array
    has_same_gender: Array


def train_context_model(corpus: Path, output_directory: Path) -> None:
    annotations = load_annotations("novels", "stories")
    samples = list(map_books(_read_sample, annotations, corpus, output_directory))
    save_model(samples, output_directory)


def _read_sample(source: TrainingBook) -> ContextSample:
    return build_sample(Discourse(*find_references_and_turns(source.resolve_entities())))


def build_sample(discourse: Discourse) -> ContextSample:
    """Return the gendered anaphors in `discourse` whose candidates have both genders."""
    attributes = discourse.attributes
    gendered = np.flatnonzero(mask_eligible(discourse) & attributes["has_gender"])
    offsets = np.flatnonzero(discourse.mask_forms(*ANAPHOR_FORMS)[gendered])
    offsets = offsets[offsets >= CANDIDATE_COUNT]
    anaphors = gendered[offsets]
    antecedents = gendered[offsets[:, None] - 1 - np.arange(CANDIDATE_COUNT)]
    is_same = attributes["gender"][antecedents] == attributes["gender"][anaphors, None]
    is_mixed = is_same.any(axis=1) & ~is_same.all(axis=1)
    anaphors, antecedents = anaphors[is_mixed], antecedents[is_mixed]
    words, token_ids = context_model.mask_words(discourse)
    return ContextSample(
        words,
        np.bincount(token_ids, minlength=len(words)),
        context_model.build_contexts(discourse, token_ids + UNKNOWN_ID + 1),
        anaphors,
        antecedents,
        context_model.compute_pair_inputs(attributes, anaphors, antecedents).astype(np.float16),
        is_same[is_mixed],
    )


def save_model(samples: Sequence[ContextSample], output_directory: Path) -> None:
    counts = Counter[str]()
    for sample in samples:
        capped_counts = sample.word_counts.clip(max=MAX_WORD_COUNT).tolist()
        for word, count in zip(sample.words, capped_counts, strict=True):
            counts[word] += count
    common = counts.most_common(VOCABULARY_SIZE)
    vocabulary = {word: row for row, (word, _) in enumerate(common, UNKNOWN_ID + 1)}
    training: list[tuple[Array, ...]] = []
    held_out: list[tuple[Array, ...]] = []
    for index, sample in enumerate(samples):
        batches = list(_build_batches(sample, vocabulary))
        (training if index % HOLDOUT_INTERVAL else held_out).extend(batches)
    parameters = minimise_loss(
        _create_parameters(samples[0]),
        _compute_loss,
        training,
        epochs=EPOCHS,
        learning_rate=LEARNING_RATE,
        weight_decay=WEIGHT_DECAY,
    )
    is_same = np.concatenate([batch[-1] for batch in held_out])
    best = np.concatenate([_compute_logits(parameters, b).argmax(axis=1) for b in held_out])
    card = ModelCard(
        "Scores the antecedents of a pronoun or role noun from the words around both.",
        "A small network over word embeddings, with names and genders masked. It maximises the "
        "total probability of the candidates that have the gender of the anaphor.",
        f"{len(training) * BATCH_SIZE:,} anaphors from the books that "
        "`training_data/annotations/` lists. No labels.",
        {
            "The best candidate has the masked gender, in books held out": (
                f"{is_same[np.arange(len(best)), best].mean():.1%} of {len(best):,}"
            ),
            "The nearest candidate has it, likewise": f"{is_same[:, 0].mean():.1%}",
        },
    )
    path = output_directory / f"{context_model.CONTEXT_MODEL_NAME}.npz"
    ContextModel(vocabulary, parameters).save(path, card)


def _build_batches(
    sample: ContextSample, vocabulary: Mapping[str, int]
) -> Iterator[tuple[Array, ...]]:
    """Yield runs of consecutive anaphors in `sample`, so that each reference is encoded once."""
    word_rows = [vocabulary.get(word, UNKNOWN_ID) for word in sample.words]
    contexts = np.array([*range(UNKNOWN_ID + 1), *word_rows], np.int32)[sample.contexts]
    references = np.column_stack([sample.anaphors, sample.antecedents])
    for stop in range(BATCH_SIZE, len(references) + 1, BATCH_SIZE):
        rows = slice(stop - BATCH_SIZE, stop)
        distinct, indices = np.unique(references[rows], return_inverse=True)
        if len(distinct) <= MAX_BATCH_REFERENCES:
            yield (
                contexts[np.resize(distinct, MAX_BATCH_REFERENCES)],
                indices[:, 0],
                indices[:, 1:],
                sample.pair_inputs[rows],
                sample.has_same_gender[rows],
            )


def _create_parameters(sample: ContextSample) -> dict[str, Array]:
    shapes = {
        "embeddings": (UNKNOWN_ID + 1 + VOCABULARY_SIZE, EMBEDDING_SIZE),
        "window": (sample.contexts.shape[1] * EMBEDDING_SIZE, HIDDEN_SIZE),
        "window_bias": (HIDDEN_SIZE,),
        "projections": (2, HIDDEN_SIZE, PAIR_SIZE + PRODUCT_SIZE),
        "pair": (sample.pair_inputs.shape[-1], PAIR_SIZE),
        "pair_bias": (PAIR_SIZE,),
        "output": (PAIR_SIZE,),
    }
    generator = np.random.default_rng(0)
    return {name: generator.normal(0, 0.1, s).astype(np.float32) for name, s in shapes.items()}


def _compute_logits(parameters: Mapping[str, Array], batch: Sequence[Array]) -> Array:
    contexts, anaphors, antecedents, pair_inputs, _ = batch
    vectors = context_model.encode_contexts(parameters, contexts)
    return context_model.compute_context_logits(
        parameters, vectors, anaphors, antecedents, pair_inputs.astype(np.float32)
    )


def _compute_loss(parameters: Mapping[str, Array], batch: Sequence[Array]) -> Any:
    """Return the negative log-likelihood of the genders in `batch`.

    An anaphor with no antecedent has either gender with probability 0.5.
    """
    from jax.nn import logsumexp, softplus

    logits = _compute_logits(parameters, batch)
    total, same = logsumexp(logits, axis=1), logsumexp(logits, axis=1, where=batch[-1])
    return (softplus(total) - softplus(same + np.log(2))).mean() + np.log(2)
