"""The Chinese passage model: an ensemble of LSTMs over pretrained character vectors.

With a few thousand labels and no teacher, an LSTM learns more than a transformer does.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from novel2graph.components.passages.schema import MARKER_TOKENS, OUTPUTS
from novel2graph.training.passages.student import PADDING_ID

EMBEDDING_WIDTH, STATE_WIDTH, HIDDEN_WIDTH = 128, 96, 256
DROPOUT, CHANNEL_DROPOUT, CHARACTER_DROPOUT = 0.2, 0.15, 0.06


def reduce_vectors(pretrained: Tensor) -> Tensor:
    """Return the principal components of `pretrained`, each row with a mean square of 1."""
    centred = pretrained - pretrained.mean(0)
    components = centred @ torch.pca_lowrank(centred, EMBEDDING_WIDTH, niter=4)[2]
    vectors: Tensor = nn.functional.normalize(components) * EMBEDDING_WIDTH**0.5
    return vectors


def _create_marker_vectors() -> Tensor:
    """Return a random vector for each marker. Those of one role, or one gender, share a part."""
    parts = {name: 0.8 * torch.randn(EMBEDDING_WIDTH) for name in [*"ABCabcfmu>L", "name"]}

    def build_vector(marker: str) -> Tensor:
        if ">" in marker:
            return parts[">"] + parts[marker[1]] + parts[marker[3].lower()]
        if marker[2] in "fmu":
            return parts[marker[1]] + parts["name"] + parts[marker[2]] / 2
        return parts[marker[1]]

    return torch.stack(list(map(build_vector, MARKER_TOKENS)))


class RecurrentClassifier(nn.Module):
    """A bidirectional LSTM, pooled over the passage, over A's markers and over B's markers."""

    argument_masks: Tensor

    def __init__(self, vectors: Tensor) -> None:
        super().__init__()
        self.character_count = len(vectors)
        self.embeddings = nn.Parameter(torch.cat([vectors, _create_marker_vectors()]))
        masks = torch.tensor([[role in marker for role in "AB"] for marker in MARKER_TOKENS])
        self.register_buffer("argument_masks", torch.cat([torch.zeros(len(vectors), 2), masks]))
        self.lstm = nn.LSTM(EMBEDDING_WIDTH, STATE_WIDTH, batch_first=True, bidirectional=True)
        self.classifier = nn.Sequential(
            nn.Dropout(DROPOUT),
            nn.Linear(6 * STATE_WIDTH, HIDDEN_WIDTH),
            nn.ReLU(),
            nn.Linear(HIDDEN_WIDTH, len(OUTPUTS)),
        )

    def forward(self, token_ids: Tensor) -> Tensor:
        inputs = nn.functional.embedding(token_ids, self.embeddings)
        if self.training:
            is_kept = torch.rand_like(token_ids, dtype=torch.float) > CHARACTER_DROPOUT
            inputs = inputs * (is_kept | (token_ids >= self.character_count))[..., None]
            inputs = nn.functional.dropout1d(inputs.mT, CHANNEL_DROPOUT).mT
        states = self.lstm(inputs)[0]
        masks = nn.functional.embedding(token_ids, self.argument_masks).transpose(1, 2)
        arguments = masks @ states / masks.sum(-1, keepdim=True).clamp(min=1)
        passage = states.masked_fill((token_ids == PADDING_ID)[..., None], -1).amax(1)
        logits: Tensor = self.classifier(torch.cat([passage, arguments.flatten(1)], -1))
        return logits


class Ensemble(nn.Module):
    """Maps token IDs to the mean logits of `members`."""

    def __init__(self, members: Iterable[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, token_ids: Tensor) -> Tensor:
        return torch.stack([member(token_ids) for member in self.members]).mean(0)
