"""What a query encoder is given."""

from typing import NamedTuple

import torch
from torch import Tensor


class Readings(NamedTuple):
    """What a frozen transformer made of some queries. Several seeds may share a sentence."""

    contexts: Tensor  # (sentences, context size)
    sentence_of: Tensor  # (queries,)
    spellings: Tensor | None = None  # (queries, spelling size), where the contexts were read with the seed masked

    def to(self, device: torch.device) -> "Readings":
        return Readings(*(part.to(device) for part in self if part is not None))


class Tokens(NamedTuple):
    """Three `(rows, tokens)` tensors."""

    input_ids: Tensor
    attention_mask: Tensor  # 1 on real tokens
    seed_mask: Tensor  # 1 on the seed's


class SeedFacts(NamedTuple):
    """What word pieces do not tell about each query's seed."""

    term_ids: Tensor  # (queries, 3), as `Lexicon.seed_terms` gives them
    is_capitalized: Tensor  # (queries,)


def pack_left(ids: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
    """Move the kept ids to the front of each row, and cut the columns that are left over."""
    lengths = keep.sum(1, keepdim=True)
    is_kept = torch.arange(max(int(lengths.max()), 1), device=ids.device) < lengths
    return ids.new_zeros(is_kept.shape).masked_scatter_(is_kept, ids[keep]), is_kept
