"""A memory of which terms were listed together, for what short vectors cannot hold."""

import torch
from torch import Tensor, nn

from case_hf.lexicon import NO_TERM

# A link is one 32-bit number: a term id below 8 million, then a bonus in 8 bits.
_BONUS_BITS = 8
_BONUS_STEP = 1 / 16


class Links(nn.Module):
    """For each seed term, bonuses to the logits of some other terms."""

    starts: Tensor  # (terms + 1,): where each seed's links begin
    packed: Tensor  # (capacity,): fixed in advance, so that filling it changes no shape

    def __init__(self, num_terms: int, capacity: int) -> None:
        super().__init__()
        self.register_buffer("starts", torch.zeros(num_terms + 1, dtype=torch.int32))
        self.register_buffer("packed", torch.zeros(capacity, dtype=torch.int32))

    def fill(self, seeds: Tensor, terms: Tensor, bonuses: Tensor) -> None:
        order = seeds.argsort(stable=True)
        steps = (bonuses / _BONUS_STEP).round().clamp(0, (1 << _BONUS_BITS) - 1).long()
        self.packed.zero_()[: len(order)] = (terms << _BONUS_BITS | steps)[order]
        self.starts[1:] = seeds.bincount(minlength=len(self.starts) - 1).cumsum(0)

    def of(self, seeds: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Each link of these seeds: its position in `seeds`, its term and its bonus."""
        first = self.starts[seeds].long()
        counts = (self.starts[seeds + 1] - first) * (seeds != NO_TERM)
        rows = torch.repeat_interleave(counts)
        packed = self.packed[
            torch.arange(len(rows), device=rows.device) + (first + counts - counts.cumsum(0))[rows]
        ].long()
        return rows, packed >> _BONUS_BITS, (packed & ((1 << _BONUS_BITS) - 1)) * _BONUS_STEP

    def all(self) -> tuple[Tensor, Tensor, Tensor]:
        """What `fill` was given."""
        return self.of(torch.arange(len(self.starts) - 1, device=self.starts.device))

    def forward(self, logits: Tensor, seeds: Tensor) -> Tensor:
        """Add the bonuses to `logits`, in place."""
        rows, terms, bonuses = self.of(seeds)
        return logits.index_put_((rows, terms), bonuses.to(logits), accumulate=True)
