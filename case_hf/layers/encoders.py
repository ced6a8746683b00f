"""Query encoders: from a seed in its sentence to one vector."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from case_hf.configuration import CaseConfig
from case_hf.layers.attention import SCORERS, attend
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


class Context(NamedTuple):
    """Each row's words, without its seeds."""

    ids: Tensor  # (rows, words), padded on the right
    is_word: Tensor  # (rows, words)
    gaps: Tensor  # (rows,): how many of them come before the seeds


class ContextEncoder(SeedEncoder):
    """The seed's vector, joined to one for the context."""

    def __init__(self, config: CaseConfig) -> None:
        super().__init__(config)
        self.output_size = 2 * config.hidden_size
        self.unk_token_id = config.unk_token_id
        self.context_words = WordTable(config.context_vocab_size or config.vocab_size, config.hidden_size)

    @abstractmethod
    def read(self, seeds: Tensor, context: Context) -> Tensor:
        """Context vectors `(rows, seeds, size)`, or `(rows, 1, size)` if all seeds get the same. Zero for no words."""

    def forward(self, text: Tokens, facts: SeedFacts | None, terms: TermTable) -> Tensor:
        seeds, present = self.seed_vectors(text.input_ids, text.seed_mask)
        is_context = text.attention_mask.bool() & (text.seed_mask == 0)
        ids, is_word = pack_left(text.input_ids, is_context)
        ids = ids.masked_fill(ids >= self.context_words.num_embeddings, self.unk_token_id)
        gaps = (is_context & (text.seed_mask.cumsum(1) == 0)).sum(1)
        contexts = self.read(seeds, Context(ids, is_word, gaps)).expand_as(seeds)
        chosen = present.flatten().nonzero().squeeze(1)
        return torch.cat([part.flatten(0, 1).index_select(0, chosen) for part in (seeds, contexts)], dim=1)


class BagOfWordsEncoder(ContextEncoder):
    """NBOW: an attention-weighted sum of the context's word vectors."""

    def __init__(self, config: CaseConfig) -> None:
        super().__init__(config)
        self.scorer = SCORERS[config.attention](config.hidden_size)

    def read(self, seeds: Tensor, context: Context) -> Tensor:
        distinct, positions = context.ids.flatten().unique(return_inverse=True)

        def by_word(rows: Tensor) -> Tensor:
            return rows.index_select(0, positions).unflatten(0, context.ids.shape)

        states = self.context_words(distinct)
        scores = self.scorer(seeds=seeds, keys=by_word(self.scorer.keys(states)))
        return attend(scores, by_word(states), context.is_word)
