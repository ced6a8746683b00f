"""Term vectors: the output side of the model. A term's logit is `vector · query + bias`."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from case_hf.layers.encoders import WordTable


class TermVectors(nn.Module, ABC):
    """A subclass says how a term's vector is made: by look-up, from its spelling, or both."""

    def __init__(self, num_terms: int) -> None:
        super().__init__()
        self.num_terms = num_terms
        self._cache: tuple[object, Tensor, Tensor] | None = None

    @abstractmethod
    def forward(self, term_ids: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors `(terms, size)` and biases `(terms,)` of these terms."""

    def score_all(self, queries: Tensor) -> Tensor:
        """Logits `(queries, num_terms)`."""
        if self.training or torch.is_grad_enabled():
            self._cache = None
            vectors, biases = self(torch.arange(self.num_terms, device=queries.device))
            return torch.addmm(biases, queries, vectors.T)
        state = [(weight.data_ptr(), weight._version) for weight in self.parameters()]
        if self._cache is None or self._cache[0] != state:
            vectors, biases = self(torch.arange(self.num_terms, device=queries.device))
            # With the terms along the rows' inner dimension, one query is scored over twice as fast on a CPU.
            self._cache = state, vectors.T.contiguous(), biases
        _, columns, biases = self._cache
        return torch.addmm(biases, queries, columns)

    def train(self, mode: bool = True) -> "TermVectors":
        self._cache = None  # fused optimizers change weights without raising their version
        return super().train(mode)


class TermTable(TermVectors):
    """A learned vector and bias for each term: Han et al. (2020), equation 4."""

    def __init__(self, num_terms: int, size: int) -> None:
        super().__init__(num_terms)
        # Embeddings, not bare parameters: distributed training gives those wrong sparse gradients, silently.
        self.vectors = WordTable(num_terms, size)
        self.biases = WordTable(num_terms, 1)

    def forward(self, term_ids: Tensor) -> tuple[Tensor, Tensor]:
        return self.vectors(term_ids), self.biases(term_ids).squeeze(-1)
