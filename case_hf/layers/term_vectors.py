"""Term vectors: the output side of the model. A term's logit is `vector · query + bias`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from case_hf.layers.caching import WeightCache
from case_hf.layers.low_precision import Int8Linear

_RARE_QUANTILE = 0.1
_CAPITAL_WEIGHT = 4


class WordTable(nn.Embedding):
    """A table that is large and lightly used in each step, so it is worth training with sparse gradients."""


class TermVectors(nn.Module, ABC):
    """A subclass says how a term's vector is made: by look-up, from its spelling, or both."""

    in_8_bits = False  # how queries are scored on a CPU

    def __init__(self, num_terms: int) -> None:
        super().__init__()
        self.num_terms = num_terms
        self._scorer: WeightCache[Callable[[Tensor], Tensor]] = WeightCache()

    @abstractmethod
    def forward(self, term_ids: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors `(terms, size)` and biases `(terms,)` of these terms."""

    def score_all(self, queries: Tensor) -> Tensor:
        """Logits `(queries, num_terms)`."""
        if self.training or torch.is_grad_enabled():
            return functional.linear(queries, *self.all())

        def scorer() -> Callable[[Tensor], Tensor]:
            vectors, biases = self.all()
            if self.in_8_bits and vectors.is_cpu:
                return Int8Linear(vectors, biases)
            # With the terms along the rows' inner dimension, one query is scored over twice as fast on a CPU.
            return partial(torch.addmm, biases, mat2=vectors.T.contiguous())

        return self._scorer.get(self.parameters(), scorer)(queries)

    def all(self) -> tuple[Tensor, Tensor]:
        """Every term's vector and bias."""
        return self(torch.arange(self.num_terms, device=next(self.parameters()).device))

    def train(self, mode: bool = True) -> "TermVectors":
        self._scorer.clear()  # fused optimizers change weights without raising their version
        return super().train(mode)

    @contextmanager
    def saveable(self) -> Iterator[None]:
        """Within this block, the weights alone give the vectors."""
        yield


class TermTable(TermVectors):
    """A learned vector and bias for each term: Han et al. (2020), equation 4."""

    def __init__(self, num_terms: int, size: int) -> None:
        super().__init__(num_terms)
        # Embeddings, not bare parameters: distributed training gives those wrong sparse gradients, silently.
        self.vectors = WordTable(num_terms, size)
        self.biases = WordTable(num_terms, 1)

    def forward(self, term_ids: Tensor) -> tuple[Tensor, Tensor]:
        return self.vectors(term_ids), self.biases(term_ids).squeeze(-1)

    def all(self) -> tuple[Tensor, Tensor]:
        return self.vectors.weight, self.biases.weight.squeeze(-1)

    def rare_bias(self) -> Tensor:
        """The bias for a term that the corpus lacked."""
        biases = self.biases.weight.detach().flatten()
        return biases.kthvalue(max(1, int(_RARE_QUANTILE * len(biases)))).values


class SpelledTerms(TermTable):
    """Each vector is a function of the term's spelling, plus a learned correction. Any phrase has the first part.

    A saved table holds the sums. To train, `split` turns it into the corrections.
    """

    mean_reading: Tensor  # taken off, since a direction that all inputs share slows learning

    def __init__(self, num_terms: int, size: int, spelling_size: int) -> None:
        super().__init__(num_terms, size)
        self.speller = nn.Linear(spelling_size + 1, size)
        self.register_buffer("mean_reading", torch.zeros(spelling_size))
        self._features: Tensor | None = None

    def features(self, readings: Tensor, is_capitalized: Tensor) -> Tensor:
        readings = functional.layer_norm(readings.float(), readings.shape[1:]) - self.mean_reading
        return torch.cat([readings, _CAPITAL_WEIGHT * is_capitalized[:, None].to(readings)], dim=1)

    def spell(self, readings: Tensor, is_capitalized: Tensor) -> Tensor:
        return self.speller(self.features(readings, is_capitalized).to(self.speller.weight))

    def forward(self, term_ids: Tensor) -> tuple[Tensor, Tensor]:
        vectors, biases = super().forward(term_ids)
        return vectors if self._features is None else vectors + self.speller(self._features[term_ids]), biases

    def all(self) -> tuple[Tensor, Tensor]:
        vectors, biases = super().all()
        return vectors if self._features is None else vectors + self.speller(self._features), biases

    @torch.no_grad()
    def split(self, features: Tensor, is_new: Tensor) -> None:
        """Given every term's `features`, keep only the corrections in the table. New terms start with none."""
        self._features = features
        self.vectors.weight -= self.speller(features)
        self.vectors.weight[is_new] = 0

    @contextmanager
    def saveable(self) -> Iterator[None]:
        features, corrections = self._features, self.vectors.weight.data
        if features is not None:
            self.vectors.weight.data, self._features = corrections + self.speller(features).detach(), None
        try:
            yield
        finally:
            self.vectors.weight.data, self._features = corrections, features
