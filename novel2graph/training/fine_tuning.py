"""A resumable training loop for a token-classification model."""

import hashlib
import io
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from novel2graph.errors import UsageError
from novel2graph.files import write_atomically
from novel2graph.ml.tagger import Tagger, Window, batch_by_length
from novel2graph.training.bio import Sentence

CHECKPOINT_FORMAT = 1
SECONDS_BETWEEN_CHECKPOINTS = 180
MAX_TOKENS_PER_STEP = 640
WARM_UP_FRACTION = 0.06
IGNORE_INDEX = -100  # PyTorch's cross-entropy skips this target.


@dataclass(frozen=True)
class TrainingConfig:
    """Hyperparameters. `train_layers` counts from the top; None also trains the embeddings.

    If `model` is empty, the default model for the corpus's language is used.
    """

    model: str = ""
    epochs: int = 3
    learning_rate: float = 5e-5
    train_layers: int | None = None
    seed: int = 0


def fine_tune(
    sentences: Sequence[Sentence],
    config: TrainingConfig,
    checkpoint: Path,
    log: Callable[[str], None],
) -> Tagger:
    """Return a tagger trained on `sentences` by AdamW with linear warm-up and decay.

    Resuming from `checkpoint` gives the same weights as an uninterrupted run.
    """
    import torch

    tags = [sentence.to_tags() for sentence in sentences]
    torch.manual_seed(config.seed)
    tagger = Tagger.load(config.model, labels=sorted({tag for row in tags for tag in row}))
    tagger.model.config.strict_bio = True
    weights = _freeze_lower_layers(tagger.model, config.train_layers)
    optimizer = torch.optim.AdamW(weights.values(), fused=True)
    steps = _plan_steps(tagger.split_windows([sentence.passage for sentence in sentences]), config)
    run_digest = hashlib.sha256(repr((CHECKPOINT_FORMAT, config, tags, steps)).encode()).hexdigest()
    completed_steps = (
        _load_checkpoint(checkpoint, run_digest, tagger.model, optimizer)
        if checkpoint.exists()
        else 0
    )
    log(f"Training on {len(sentences)} sentences, from step {completed_steps + 1} of {len(steps)}")

    tagger.model.train()
    saved_at, losses = time.monotonic(), []
    for step, batch in enumerate(steps[completed_steps:], start=completed_steps + 1):
        torch.manual_seed(config.seed + step)  # Dropout must not depend on where a run resumed.
        optimizer.param_groups[0]["lr"] = config.learning_rate * _compute_rate_factor(
            step, len(steps)
        )
        loss = tagger.model(
            **tagger.build_inputs(batch), labels=_build_targets(tagger, batch, tags)
        ).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if time.monotonic() - saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
            state = {"weights": weights, "optimizer": optimizer.state_dict()}
            _save_checkpoint(checkpoint, {"run": run_digest, "step": step, **state})
            saved_at = time.monotonic()
        if step % max(1, len(steps) // 50) == 0:
            log(f"Step {step} of {len(steps)}: loss {sum(losses) / len(losses):.4f}")
            losses.clear()
    return tagger


def _freeze_lower_layers(model: Any, top_layers: int | None) -> dict[str, Any]:
    """Freeze all but `top_layers` layers of `model`, and return the trainable parameters.

    A frozen layer skips the backward pass, which is two thirds of its cost.
    """
    import torch

    if top_layers is not None:
        stacks = (m for m in model.base_model.modules() if isinstance(m, torch.nn.ModuleList))
        model.base_model.requires_grad_(False)
        for layer in list(next(stacks, ()))[::-1][:top_layers]:
            layer.requires_grad_(True)
    return {name: weight for name, weight in model.named_parameters() if weight.requires_grad}


def _plan_steps(windows: list[Window], config: TrainingConfig) -> list[list[Window]]:
    generator = random.Random(config.seed)
    steps = []
    for _ in range(config.epochs):
        generator.shuffle(windows)
        batches = batch_by_length(windows, MAX_TOKENS_PER_STEP)
        steps += generator.sample(batches, len(batches))
    return steps


def _compute_rate_factor(step: int, step_count: int) -> float:
    return min(
        step / (WARM_UP_FRACTION * step_count),
        (step_count + 1 - step) / ((1 - WARM_UP_FRACTION) * step_count),
        1,
    )


def _build_targets(tagger: Tagger, batch: Sequence[Window], tags: Sequence[Sequence[str]]) -> Any:
    import torch

    label_ids = tagger.model.config.label2id
    max_length = max(len(window.token_ids) for window in batch)
    targets = [[IGNORE_INDEX] * max_length for _ in batch]
    for row, window in zip(targets, batch, strict=True):
        for token_index, words in window.word_ranges.items():
            row[token_index] = label_ids[tags[window.passage_index][words.start]]
    return torch.tensor(targets, device=tagger.model.device)


def _save_checkpoint(checkpoint: Path, state: dict[str, Any]) -> None:
    import torch

    buffer = io.BytesIO()
    torch.save(state, buffer)
    write_atomically(checkpoint, buffer.getvalue())


def _load_checkpoint(checkpoint: Path, run_digest: str, model: Any, optimizer: Any) -> int:
    """Restore `model` and `optimizer` from `checkpoint`, and return the completed step count."""
    import torch

    try:
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
    except Exception as error:  # What torch raises depends on where the file is broken.
        raise UsageError(f"{checkpoint} is damaged. Delete it to start again.") from error
    if state.get("run") != run_digest:
        raise UsageError(
            f"{checkpoint} is from a run with other data or options. "
            "Repeat that command to finish it, or delete the file, or choose another --out."
        )
    model.load_state_dict(state["weights"], strict=False)
    optimizer.load_state_dict(state["optimizer"])
    return int(state["step"])
