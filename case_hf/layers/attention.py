"""Attention scorers: how much each word of the context matters to a seed."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn


class AttentionScorer(nn.Module, ABC):
    """Scores in two steps, so that the work that needs no seed is done once for each distinct word."""

    def __init__(self, size: int) -> None:
        super().__init__()

    def keys(self, states: Tensor) -> Tensor:
        """Map word states `(..., size)` to keys, each on its own."""
        return states

    @abstractmethod
    def forward(self, *, seeds: Tensor, keys: Tensor) -> Tensor:
        """Score keys `(rows, words, ...)` for seeds `(rows, seeds, size)`, giving `(rows, seeds, words)`."""


class UniformScorer(AttentionScorer):
    """No attention: the context vector is the mean."""

    def forward(self, *, seeds: Tensor, keys: Tensor) -> Tensor:
        return seeds.new_zeros(*seeds.shape[:2], keys.shape[1])


class TransDotScorer(AttentionScorer):
    """`v_s · tanh(W c_i)`: Han et al. (2020), equation 10."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.transform = nn.Linear(size, size, bias=False)

    def keys(self, states: Tensor) -> Tensor:
        return torch.tanh(self.transform(states))

    def forward(self, *, seeds: Tensor, keys: Tensor) -> Tensor:
        return seeds @ keys.mT


SCORERS: dict[str | None, type[AttentionScorer]] = {"none": UniformScorer, "trans_dot": TransDotScorer}
