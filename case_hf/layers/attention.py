"""Attention scorers: how much each word of the context matters to a seed."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

_INNER_SIZE = 10  # the paper's d'


def attend(scores: Tensor, states: Tensor, is_word: Tensor) -> Tensor:
    """The sum of states `(rows, words, size)` under the softmax of scores `(rows, seeds, words)`."""
    # A finite floor and a second masking give a zero vector for an empty context, where -inf would give NaN.
    weights = scores.masked_fill(~is_word[:, None], torch.finfo(scores.dtype).min).softmax(-1) * is_word[:, None]
    return weights @ states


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


class AttnScorer(AttentionScorer):
    """`w · tanh(W c_i)`, whatever the seed: Han et al. (2020), equation 5."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.transform = nn.Linear(size, _INNER_SIZE, bias=False)
        self.output = nn.Linear(_INNER_SIZE, 1, bias=False)

    def keys(self, states: Tensor) -> Tensor:
        return self.output(torch.tanh(self.transform(states)))

    def forward(self, *, seeds: Tensor, keys: Tensor) -> Tensor:
        return keys.mT.expand(-1, seeds.shape[1], -1)


class DotScorer(AttentionScorer):
    """`v_s · c_i`: equation 8."""

    def forward(self, *, seeds: Tensor, keys: Tensor) -> Tensor:
        return seeds @ keys.mT


class ConcatScorer(AttentionScorer):
    """`w · tanh(W [v_s ; c_i])`: equation 9, with the two halves of `W` applied apart."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.from_seed = nn.Linear(size, _INNER_SIZE, bias=False)
        self.from_word = nn.Linear(size, _INNER_SIZE, bias=False)
        self.output = nn.Linear(_INNER_SIZE, 1, bias=False)

    def keys(self, states: Tensor) -> Tensor:
        return self.from_word(states)

    def forward(self, *, seeds: Tensor, keys: Tensor) -> Tensor:
        return self.output(torch.tanh(self.from_seed(seeds)[:, :, None] + keys[:, None])).squeeze(3)


class TransDotScorer(DotScorer):
    """`v_s · tanh(W c_i)`: equation 10."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.transform = nn.Linear(size, size, bias=False)

    def keys(self, states: Tensor) -> Tensor:
        return torch.tanh(self.transform(states))


SCORERS: dict[str | None, type[AttentionScorer]] = {
    "none": UniformScorer,
    "attn": AttnScorer,
    "dot": DotScorer,
    "concat": ConcatScorer,
    "trans_dot": TransDotScorer,
}
