"""Query encoders: from a seed in its sentence to one vector."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from case_hf.configuration import CaseConfig
from case_hf.layers.attention import SCORERS
from case_hf.layers.inputs import SeedFacts, Tokens, pack_left
from case_hf.layers.term_vectors import TermTable, WordTable


class QueryEncoder(nn.Module, ABC):
    """Turns queries into vectors `(queries, output_size)`. Each row of the tokens is one query.

    If `shares_context` is true, a row may hold several seeds, numbered 1, 2, … in `seed_mask`. Each is then a query
    whose context is the row's unnumbered tokens, which are encoded once. Queries come out by row, then by number.
    """

    shares_context: ClassVar[bool] = False
    output_size: int

    def __init__(self, config: CaseConfig) -> None:
        super().__init__()

    def term_vectors(self, num_terms: int) -> TermTable:
        """The kind of output side that suits this encoder."""
        return TermTable(num_terms, self.output_size)

    @abstractmethod
    def forward(self, text: Tokens, facts: SeedFacts | None, terms: Any) -> Tensor:
        """`terms` is what `term_vectors` made, for an encoder that takes a seed's own term vector as input."""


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

    def forward(self, text: Tokens, facts: SeedFacts | None, terms: TermTable) -> Tensor:
        seeds, present = self.seed_vectors(text.input_ids, text.seed_mask)
        return seeds[present]


class BagOfWordsEncoder(SeedEncoder):
    """NBOW: the seed's vector, joined to an attention-weighted sum of the context's word vectors."""

    def __init__(self, config: CaseConfig) -> None:
        super().__init__(config)
        self.output_size = 2 * config.hidden_size
        self.unk_token_id = config.unk_token_id
        self.context_words = WordTable(config.context_vocab_size or config.vocab_size, config.hidden_size)
        self.scorer = SCORERS[config.attention](config.hidden_size)

    def forward(self, text: Tokens, facts: SeedFacts | None, terms: TermTable) -> Tensor:
        seeds, present = self.seed_vectors(text.input_ids, text.seed_mask)
        ids, is_word = pack_left(text.input_ids, text.attention_mask.bool() & (text.seed_mask == 0))
        ids = ids.masked_fill(ids >= self.context_words.num_embeddings, self.unk_token_id)
        distinct, positions = ids.unique(return_inverse=True)
        states = self.context_words(distinct)
        scores = self.scorer(seeds=seeds, keys=functional.embedding(positions, self.scorer.keys(states)))
        # A finite floor and a second masking give a zero vector for an empty context, where -inf would give NaN.
        weights = scores.masked_fill(~is_word[:, None], torch.finfo(scores.dtype).min).softmax(-1) * is_word[:, None]
        contexts = weights @ functional.embedding(positions, states)
        chosen = present.flatten().nonzero().squeeze(1)
        return torch.cat([part.flatten(0, 1).index_select(0, chosen) for part in (seeds, contexts)], dim=1)
