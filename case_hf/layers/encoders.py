"""Query encoders: from a seed in its sentence to one vector."""

from abc import ABC, abstractmethod
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from case_hf.configuration import CaseConfig
from case_hf.layers.attention import SCORERS


class QueryEncoder(nn.Module, ABC):
    """Takes three `(rows, tokens)` tensors, and returns `(queries, output_size)`.

    `attention_mask` is 1 on real tokens, and `seed_mask` is 1 on the seed's. Each row is one query.

    If `shares_context` is true, a row may hold several seeds, numbered 1, 2, … in `seed_mask`. Each is then a query
    whose context is the row's unnumbered tokens, which are encoded once. Queries come out by row, then by number.
    """

    shares_context: ClassVar[bool] = False
    output_size: int

    def __init__(self, config: CaseConfig) -> None:
        super().__init__()

    @abstractmethod
    def forward(self, *, input_ids: Tensor, attention_mask: Tensor, seed_mask: Tensor) -> Tensor: ...


class WordTable(nn.Embedding):
    """A table that is large and lightly used in each step, so it is worth training with sparse gradients."""


class SeedEncoder(QueryEncoder):
    """The mean of the seed's word vectors. The sentence is ignored."""

    shares_context = True

    def __init__(self, config: CaseConfig) -> None:
        super().__init__(config)
        self.output_size = config.hidden_size
        self.seed_words = WordTable(config.vocab_size, config.hidden_size)

    def seed_vectors(self, input_ids: Tensor, seed_mask: Tensor) -> tuple[Tensor, Tensor]:
        """Vectors `(rows, most seeds in a row, size)`, and which of those places hold a seed."""
        numbers = seed_mask.long()
        height, width = len(numbers), int(numbers.max())
        rows, columns = numbers.nonzero(as_tuple=True)
        places = rows * width + numbers[rows, columns] - 1
        words = self.seed_words(input_ids[rows, columns])
        sums = words.new_zeros(height * width, words.shape[1]).index_add_(0, places, words)
        lengths = torch.bincount(places, minlength=height * width).view(height, width)
        return sums.view(height, width, -1) / lengths.clamp(min=1)[..., None], lengths > 0

    def forward(self, *, input_ids: Tensor, attention_mask: Tensor, seed_mask: Tensor) -> Tensor:
        seeds, present = self.seed_vectors(input_ids, seed_mask)
        return seeds[present]


class BagOfWordsEncoder(SeedEncoder):
    """NBOW: the seed's vector, joined to an attention-weighted sum of the context's word vectors."""

    def __init__(self, config: CaseConfig) -> None:
        super().__init__(config)
        self.output_size = 2 * config.hidden_size
        self.unk_token_id = config.unk_token_id
        self.context_words = WordTable(config.context_vocab_size or config.vocab_size, config.hidden_size)
        self.scorer = SCORERS[config.attention](config.hidden_size)

    def forward(self, *, input_ids: Tensor, attention_mask: Tensor, seed_mask: Tensor) -> Tensor:
        seeds, present = self.seed_vectors(input_ids, seed_mask)
        ids, is_word = _pack_left(input_ids, attention_mask.bool() & (seed_mask == 0))
        ids = ids.masked_fill(ids >= self.context_words.num_embeddings, self.unk_token_id)
        distinct, positions = ids.unique(return_inverse=True)
        states = self.context_words(distinct)
        scores = self.scorer(seeds=seeds, keys=functional.embedding(positions, self.scorer.keys(states)))
        # A finite floor and a second masking give a zero vector for an empty context, where -inf would give NaN.
        weights = scores.masked_fill(~is_word[:, None], torch.finfo(scores.dtype).min).softmax(-1) * is_word[:, None]
        contexts = weights @ functional.embedding(positions, states)
        chosen = present.flatten().nonzero().squeeze(1)
        return torch.cat([part.flatten(0, 1).index_select(0, chosen) for part in (seeds, contexts)], dim=1)


def _pack_left(ids: Tensor, keep: Tensor) -> tuple[Tensor, Tensor]:
    """Move the kept ids to the front of each row, and cut the columns that are left over."""
    lengths = keep.sum(1, keepdim=True)
    is_kept = torch.arange(max(int(lengths.max()), 1), device=ids.device) < lengths
    return ids.new_zeros(is_kept.shape).masked_scatter_(is_kept, ids[keep]), is_kept


ENCODERS: dict[str, type[QueryEncoder]] = {"none": SeedEncoder, "nbow": BagOfWordsEncoder}
