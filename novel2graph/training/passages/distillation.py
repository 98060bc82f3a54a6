"""The training loops of the teacher and the student. Distillation needs a GPU."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from novel2graph.components.passages.schema import HEAD_COLUMNS, OUTPUTS, TASK_HEADS
from novel2graph.training.passages.examples import Example, build_targets, swap_characters
from novel2graph.training.passages.student import PADDING_ID, Calibration, Student

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
MAX_TOKEN_COUNT = 112
INFERENCE_BATCH_SIZE = 1024
DISTILLATION_TEMPERATURE = 2.0
# The teacher reads placeholder names better than markers that it has never seen.
_PLACEHOLDER_NAMES = {
    "Af": "Anna[A]", "Am": "Adam[A]", "Au": "Alex[A]",
    "Bf": "Beth[B]", "Bm": "Ben[B]", "Bu": "Blair[B]",
    "Cf": "Clara", "Cm": "Carl", "Cu": "Chris", "LOC": "Newton",
}  # fmt: skip


class EncodedTexts:
    """Token IDs on the device, padded with `padding_id`."""

    def __init__(self, tokenizer: Tokenizer, texts: Sequence[str], padding_id: int) -> None:
        token_ids = np.full((len(texts), MAX_TOKEN_COUNT), padding_id, np.int32)
        for row, encoding in zip(token_ids, tokenizer.encode_batch_fast(texts), strict=True):
            ids = encoding.ids[:MAX_TOKEN_COUNT]
            row[: len(ids)] = ids
        self.lengths = (token_ids != padding_id).sum(1)
        self.token_ids = torch.from_numpy(token_ids).to(DEVICE)

    def iterate_batches(
        self, size: int, length_noise: float = 0
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield the row indices and token IDs of batches of `size` rows, in random order.

        The rows of a batch have similar lengths.
        """
        order = np.argsort(self.lengths + length_noise * torch.rand(len(self.lengths)).numpy())
        device_order = torch.from_numpy(order).to(DEVICE)
        for start in (size * torch.randperm(-(-len(order) // size))).tolist():
            rows = device_order[start : start + size]
            yield rows, self.token_ids[rows, : self.lengths[order[start : start + size]].max()]


class Teacher(nn.Module):
    """A pretrained encoder with a linear layer from its first token to `OUTPUTS`."""

    def __init__(self, encoder: Any, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.encoder, self.tokenizer = encoder, tokenizer
        self.padding_id = encoder.config.pad_token_id
        self.classifier = nn.Linear(encoder.config.hidden_size, len(OUTPUTS))

    def encode_examples(self, examples: Sequence[Example]) -> EncodedTexts:
        texts = [_insert_placeholder_names(example.text) for example in examples]
        return EncodedTexts(self.tokenizer, texts, self.padding_id)

    def forward(self, token_ids: Tensor) -> Tensor:
        states = self.encoder(token_ids, attention_mask=token_ids != self.padding_id)[0]
        logits: Tensor = self.classifier(states[:, 0])
        return logits


def _insert_placeholder_names(text: str) -> str:
    text = re.sub(r"\[(\w+)\]", lambda marker: _PLACEHOLDER_NAMES.get(marker[1], marker[0]), text)
    return re.sub(r"\[(.)>(.)\] ", r'(\1 to \2:) "', text)


def compute_loss(logits: Tensor, targets: Tensor) -> Tensor:
    """Return the cross-entropy summed over the heads. A head with zero `targets` adds nothing."""
    heads = [logits[:, columns].float().log_softmax(-1) for columns in HEAD_COLUMNS.values()]
    return -(torch.cat(heads, -1) * targets).sum(-1).mean()


def fit_model(
    model: nn.Module,
    texts: EncodedTexts,
    targets: Tensor,
    epoch_count: int,
    batch_size: int,
    learning_rate: float,
    length_noise: float = 24,
) -> None:
    """Train `model` with AdamW and a linear warm-up and decay."""
    torch.backends.cuda.enable_cudnn_sdp(False)  # With it, the teacher's weights became NaN.
    model.to(DEVICE).train()
    optimizer = torch.optim.AdamW(model.parameters(), learning_rate, (0.9, 0.98), fused=True)
    step_count = epoch_count * -(-len(targets) // batch_size)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (0.08 * step_count), 1 - step / step_count)
    )
    for _ in range(epoch_count):
        for rows, token_ids in texts.iterate_batches(batch_size, length_noise):
            with torch.autocast(DEVICE, torch.bfloat16, DEVICE == "cuda"):
                loss = compute_loss(model(token_ids), targets[rows])
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()


def predict_logits(model: nn.Module, texts: EncodedTexts) -> Tensor:
    model.eval()
    logits = torch.empty(len(texts.lengths), len(OUTPUTS), device=DEVICE)
    with torch.no_grad(), torch.autocast(DEVICE, torch.bfloat16, DEVICE == "cuda"):
        for rows, token_ids in texts.iterate_batches(INFERENCE_BATCH_SIZE):
            logits[rows] = model(token_ids).float()
    return logits


def train_teacher(teacher: Teacher, examples: Sequence[Example]) -> None:
    """Fine-tune `teacher` on the labelled `examples`, each also with A and B exchanged."""
    examples = [*examples, *map(swap_characters, examples)]
    targets = torch.from_numpy(build_targets(examples)).to(DEVICE)
    texts = teacher.encode_examples(examples)
    fit_model(teacher, texts, targets, epoch_count=3, batch_size=64, learning_rate=2.5e-5)


def compute_soft_targets(teacher: Teacher, examples: Sequence[Example]) -> Tensor:
    """Return `teacher`'s softened probabilities for the heads of each example's task."""
    logits = predict_logits(teacher, teacher.encode_examples(examples)) / DISTILLATION_TEMPERATURE
    targets = torch.zeros_like(logits)
    for task, heads in TASK_HEADS.items():
        rows = torch.tensor([example.task == task for example in examples], device=DEVICE)
        for columns in map(HEAD_COLUMNS.__getitem__, heads):
            targets[rows, columns] = logits[rows, columns].softmax(-1)
    # Modality is conditional on there being a relation.
    targets[:, HEAD_COLUMNS["modality"]] *= 1 - targets[:, [OUTPUTS.index(("relation", "none"))]]
    return targets


def swap_randomly(examples: Sequence[Example], rng: random.Random) -> list[Example]:
    return [swap_characters(example) if rng.random() < 0.5 else example for example in examples]


def train_student(
    student: Student, tokenizer: Tokenizer, examples: Sequence[Example], soft_targets: Tensor
) -> None:
    texts = EncodedTexts(tokenizer, [example.text for example in examples], PADDING_ID)
    fit_model(student, texts, soft_targets, epoch_count=6, batch_size=1024, learning_rate=2e-3)


def train_on_labels(
    model: nn.Module, tokenizer: Tokenizer, examples: Sequence[Example], learning_rate: float
) -> None:
    """Train the recurrent `model` for one pass over the labels of `examples`, with no teacher."""
    texts = EncodedTexts(tokenizer, [example.text for example in examples], PADDING_ID)
    targets = torch.from_numpy(build_targets(examples)).to(DEVICE)
    fit_model(model, texts, targets, 1, 48, learning_rate, length_noise=2)


def fit_calibration(logits: Tensor, targets: Tensor) -> Calibration:
    """Return the calibration that minimises the loss of `logits` on `targets`.

    Each head has one scale, and one offset for its default class, because the training set has a
    higher rate of positive labels than a book has.
    """
    calibration = Calibration(torch.ones(len(OUTPUTS)), torch.zeros(len(OUTPUTS)))
    grid = torch.cartesian_prod(torch.linspace(0.5, 2.5, 41), torch.linspace(-2, 2, 21))
    for columns in HEAD_COLUMNS.values():
        candidates = logits[:, columns] * grid[:, 0, None, None]
        candidates[..., 0] += grid[:, 1, None]
        likelihoods = (candidates.log_softmax(-1) * targets[:, columns]).sum((1, 2))
        calibration.scales[columns], calibration.offsets[columns.start] = grid[likelihoods.argmax()]
    return calibration
