"""The small transformer that is shipped, its tokenizer, and its export to int8 ONNX."""

import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from torch import Tensor, nn

from novel2graph.components.passages.schema import HEAD_COLUMNS, MARKER_TOKENS, OUTPUTS

WIDTH, LAYER_COUNT, HEAD_COUNT = 192, 4, 4
MAX_RELATIVE_POSITION = 24
DROPOUT = 0.05
PADDING_ID = 0
MAX_FOLDED_SIZE = 2**18  # Elements.
_SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]")


def prune_vocabulary(vocabulary: Mapping[str, int], token_pattern: str) -> dict[str, int]:
    """Return the special entries of `vocabulary`, and those that match `token_pattern`."""
    pattern = re.compile(token_pattern)
    kept = [*_SPECIAL_TOKENS, *filter(pattern.fullmatch, sorted(vocabulary))]
    return {token: vocabulary[token] for token in kept}


def build_tokenizer(vocabulary: Mapping[str, int]) -> Tokenizer:
    """Return a tokenizer whose IDs are the positions in `vocabulary`, followed by the markers."""
    ids = {token: index for index, token in enumerate([*vocabulary, *MARKER_TOKENS])}
    tokenizer = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A", special_tokens=[("[CLS]", ids["[CLS]"])]
    )
    tokenizer.add_special_tokens(list(MARKER_TOKENS))
    return tokenizer


class EncoderLayer(nn.Module):
    """A pre-norm transformer layer with a relative position bias."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query, self.key_value = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        self.dropout = nn.Dropout(DROPOUT)
        distances = torch.arange(-MAX_RELATIVE_POSITION, MAX_RELATIVE_POSITION + 1).abs()
        self.position_bias = nn.Parameter(-distances / 3.0 ** torch.arange(HEAD_COUNT)[:, None])

    def forward(self, states: Tensor, mask: Tensor | None, is_last: bool) -> Tensor:
        """Return the new `states`: only that of the first token if `is_last`."""
        normalized = self.norm(states)
        key, value = map(_split_heads, self.key_value(normalized).chunk(2, -1))
        if is_last:
            states, normalized = states[:, :1], normalized[:, :1]
        scores = _split_heads(self.query(normalized) * key.shape[-1] ** -0.5) @ key.mT
        if not is_last:
            positions = torch.arange(states.shape[1], device=states.device)
            offsets = (positions - positions[:, None]).clamp(
                -MAX_RELATIVE_POSITION, MAX_RELATIVE_POSITION
            )
            scores = scores + self.position_bias[:, offsets + MAX_RELATIVE_POSITION]
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None, None], -torch.inf)
        context = (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)
        states = states + self.dropout(self.output(context))
        result: Tensor = states + self.dropout(self.feed_forward(states))
        return result


def _split_heads(states: Tensor) -> Tensor:
    return torch.unflatten(states, -1, (HEAD_COUNT, -1)).transpose(1, 2)


class Student(nn.Module):
    """Maps token IDs to logits over `OUTPUTS`.

    A token's embedding is a projection of its fixed `pretrained` vector plus a learned offset, so
    that a word that training never saw stays near its synonyms.
    """

    pretrained: Tensor

    def __init__(self, pretrained: Tensor, width: int = WIDTH) -> None:
        super().__init__()
        scaled = (pretrained - pretrained.mean(0)) / pretrained.std()
        markers = torch.randn(len(MARKER_TOKENS), scaled.shape[1])
        self.register_buffer("pretrained", torch.cat([scaled, markers]))
        self.projection = nn.Linear(scaled.shape[1], width)
        self.offsets = nn.Parameter(torch.zeros(len(self.pretrained), width))
        self.layers = nn.ModuleList(EncoderLayer(width) for _ in range(LAYER_COUNT))
        self.classifier = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, len(OUTPUTS)))

    def compute_embeddings(self) -> Tensor:
        embeddings: Tensor = self.projection(self.pretrained) + self.offsets
        return embeddings

    def compute_logits(self, states: Tensor, mask: Tensor | None = None) -> Tensor:
        for index, layer in enumerate(self.layers, 1):
            states = layer(states, mask, index == LAYER_COUNT)
        logits: Tensor = self.classifier(states[:, 0])
        return logits

    def forward(self, token_ids: Tensor) -> Tensor:
        states = self.projection(self.pretrained[token_ids]) + self.offsets[token_ids]
        return self.compute_logits(states, token_ids != PADDING_ID)


class Calibration(NamedTuple):
    """The affine map that is applied to the logits, with one value of each for every output."""

    scales: Tensor
    offsets: Tensor


class _UnpaddedStudent(nn.Module):
    """`student` for unpadded token IDs, with its embeddings computed once."""

    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student
        self.embeddings = nn.Parameter(student.compute_embeddings().detach())

    def forward(self, token_ids: Tensor) -> Tensor:
        return self.student.compute_logits(nn.functional.embedding(token_ids, self.embeddings))


class CalibratedModel(nn.Module):
    """The inference graph, from unpadded token IDs to each head's probabilities."""

    def __init__(self, model: nn.Module, calibration: Calibration) -> None:
        super().__init__()
        self.model = _UnpaddedStudent(model) if isinstance(model, Student) else model
        self.calibration = calibration

    def forward(self, input_ids: Tensor) -> Tensor:
        logits = self.model(input_ids) * self.calibration.scales + self.calibration.offsets
        return torch.cat([logits[:, columns].softmax(-1) for columns in HEAD_COLUMNS.values()], -1)


def export_model(trained: nn.Module, calibration: Calibration, path: Path) -> None:
    """Write `trained` to `path` as int8 ONNX."""
    import onnx
    from onnxruntime.quantization import quantize_dynamic
    from onnxscript.optimizer import optimize

    program = torch.onnx.export(
        CalibratedModel(trained.cpu(), calibration).eval(),
        (torch.ones(3, 20, dtype=torch.int64),),
        dynamic_shapes=({0: "batch", 1: "length"},),
        verbose=False,
    )
    assert program is not None
    # The quantizer needs an LSTM's reordered gates as constants, which exceed the default limit.
    optimize(program.model, input_size_limit=MAX_FOLDED_SIZE, output_size_limit=MAX_FOLDED_SIZE)
    model = program.model_proto
    del model.graph.value_info[:]  # The quantizer infers the shapes again.
    for node in model.graph.node:
        del node.metadata_props[:]  # Stack traces, with local paths.
    with TemporaryDirectory() as directory:
        onnx.save(model, float_path := Path(directory, "student.onnx"))
        # Without `reduce_range`, int8 products saturate on processors that lack VNNI.
        quantize_dynamic(
            float_path,
            path,
            op_types_to_quantize=["MatMul", "Gather", "LSTM"],
            per_channel=True,
            reduce_range=True,
        )
