"""Fit the weights of a `ConvolutionalTagger` with PyTorch."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from novel2graph.ml.convolution import CONTEXT_LENGTH, DILATIONS, compute_tag_logits
from novel2graph.ml.weights import Array

WIDTH = 48
STEP_COUNT = 6000
ROW_LENGTH, ROWS_PER_BATCH = 80, 32
LEARNING_RATE, WEIGHT_DECAY = 0.006, 0.05
NAME_WEIGHT = 10  # How much likelier a row is to be centred on a name than on other text.
RENAMED_ROW_SHARE, CHARACTER_DROPOUT, WORD_TAG_DROPOUT = 0.5, 0.02, 0.05
SURNAME, GIVEN = 1, 2
# By the index of a dictionary tag (none, n, nr, nrt, nrfg, ns, nz, v, a), the share of rows.
NAME_TAG_SHARES = {0: 0.42, 1: 0.05, 2: 0.35, 3: 0.03, 4: 0.05, 5: 0.03, 7: 0.03, 9: 0.02, 13: 0.02}


class TaggedText(NamedTuple):
    """Arrays with a row for each character."""

    characters: Array
    word_tags: Array
    statistics: Array
    tags: Array
    noise: Array  # The probability that the tag is wrong, as for a name that is not listed.
    roles: Array  # `SURNAME` or `GIVEN` for a character that any other of that role may replace.


def fit_weights(
    text: TaggedText, descriptions: Array, word_tag_count: int, tag_count: int
) -> dict[str, Array]:
    """Return the weights that seeded AdamW fits to `text`.

    An embedding is a projection of the character's row of `descriptions` plus a learned offset,
    so that a rare character stays near similar ones.
    """
    import torch

    generator = np.random.default_rng(0)
    shapes = {
        "projection": ((descriptions.shape[1], WIDTH), 0.2),
        "characters": ((len(descriptions), WIDTH), 0),
        "word_tags": ((word_tag_count, WIDTH), 0.1),
        "statistics": ((text.statistics.shape[1], WIDTH), 0.2),
        "kernels": ((len(DILATIONS), 3, WIDTH, WIDTH), 0.06),
        "biases": ((len(DILATIONS), WIDTH), 0),
        "output": ((WIDTH, tag_count), 0.03),
        "output_bias": ((tag_count,), 0),
    }
    initial = {
        name: generator.normal(0, scale, shape).astype(np.float32)
        for name, (shape, scale) in shapes.items()
    }
    device = "cuda" if torch.cuda.is_available() else "cpu"
    weights = {
        name: torch.tensor(a, device=device, requires_grad=True) for name, a in initial.items()
    }
    described = torch.tensor(descriptions, device=device)
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=WEIGHT_DECAY, fused=True)
    # The rows of a batch are joined end to end, so the positions near a joint have no loss.
    inner = slice(CONTEXT_LENGTH, -CONTEXT_LENGTH)
    positions = torch.arange(ROW_LENGTH, device=device).repeat(ROWS_PER_BATCH)[inner]
    has_loss = (positions >= CONTEXT_LENGTH) & (positions < ROW_LENGTH - CONTEXT_LENGTH)

    def compute_embeddings(rows: Any) -> Any:
        return weights["characters"][rows] + described[rows] @ weights["projection"]

    for step, batch in zip(range(STEP_COUNT), _draw_batches(text, generator)):  # noqa: B905
        tensors: list[Any] = [torch.tensor(array, device=device) for array in batch]
        characters, word_tags, statistics, tags, noise, _ = tensors
        rows, indices = characters.long().unique(return_inverse=True)
        parameters: dict[str, Any] = weights | {"characters": compute_embeddings(rows)}
        logits: Any = compute_tag_logits(parameters, indices, word_tags.long(), statistics.float())
        likelihood = logits.softmax(1).gather(1, tags[inner, None].long())[:, 0]
        likelihood = likelihood + noise[inner] * (1 - likelihood)
        optimizer.zero_grad()
        (-(likelihood + 1e-7).log() * has_loss).mean().backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1)
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(step / 30, 1 - step / STEP_COUNT)
        optimizer.step()
    weights["characters"] = compute_embeddings(slice(None))
    return {name: w.detach().cpu().numpy() for name, w in weights.items() if name != "projection"}


def _draw_batches(text: TaggedText, generator: np.random.Generator) -> Iterator[TaggedText]:
    """Yield random rows of `text`, end to end. Most have a name, and most get other names."""
    pools = {role: text.characters[text.roles == role] for role in (SURNAME, GIVEN)}
    weights = np.where(text.tags > 0, NAME_WEIGHT, 1)[ROW_LENGTH:-ROW_LENGTH].cumsum()
    while True:
        starts = weights.searchsorted(generator.integers(weights[-1], size=(ROWS_PER_BATCH, 1)))
        starts += ROW_LENGTH // 2
        batch = TaggedText(*(array[(starts + np.arange(ROW_LENGTH)).ravel()] for array in text))
        is_renamed = (generator.random(ROWS_PER_BATCH) < RENAMED_ROW_SHARE).repeat(ROW_LENGTH)
        keys = batch.characters.astype(int) * 7919 + starts.repeat(ROW_LENGTH)  # One for each row.
        for role, pool in pools.items():
            is_replaced = is_renamed & (batch.roles == role)
            batch.characters[is_replaced] = pool[keys[is_replaced] % len(pool)]
        _tag_names_as_words(batch, generator)
        batch.characters[generator.random(len(keys)) < CHARACTER_DROPOUT] = 0
        batch.word_tags[generator.random(len(keys)) < WORD_TAG_DROPOUT] = 0
        yield batch


def _tag_names_as_words(batch: TaggedText, generator: np.random.Generator) -> None:
    """Give some names of `batch` the word tags of a dictionary entry, as many real names have."""
    tags = generator.choice(list(NAME_TAG_SHARES), ROWS_PER_BATCH, p=[*NAME_TAG_SHARES.values()])
    tags = tags.repeat(ROW_LENGTH)
    has_surname = (generator.random(ROWS_PER_BATCH) < 0.75).repeat(ROW_LENGTH)
    in_word = np.pad((tags > 0) & (batch.roles >= np.where(has_surname, SURNAME, GIVEN)), 2)
    before_2, before, own, after, after_2 = (in_word[n : n + len(tags)] for n in range(5))
    positions = np.select([before & after, after], [5, 1 + 2 * after_2], 2 + 2 * before_2)
    is_changed = own & (before | after)
    batch.word_tags[is_changed] = (6 * tags + positions)[is_changed]
