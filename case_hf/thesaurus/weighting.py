"""From counts `(words, contexts)` to weights. Every row and column must have a count."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

# Raises the share of rare contexts, whose PMI would otherwise be too high.
_SMOOTHING = 0.75
_HALF_TRUST_CONTEXTS = 20
# Long paths are many, and at full weight they drown the direct ones, which say more.
_SHARE_PER_STEP = 0.6


def _with_values(counts: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    weights = sparse.csr_array((values.astype(np.float32), counts.indices, counts.indptr), counts.shape, copy=True)
    weights.eliminate_zeros()
    return weights


def tf_idf(counts: sparse.csr_array) -> sparse.csr_array:
    """The paper's equations 1 and 2."""
    idf = np.log(counts.shape[0] / np.bincount(counts.indices))
    return _with_values(counts, counts.data * (idf / (idf.max() or 1))[counts.indices])


def positive_pmi(counts: sparse.csr_array) -> sparse.csr_array:
    contexts = counts.sum(0, dtype=np.float64) ** _SMOOTHING
    expected = (
        np.repeat(counts.sum(1, dtype=np.float64), np.diff(counts.indptr)) * (contexts / contexts.sum())[counts.indices]
    )
    return _with_values(counts, np.log(counts.data / expected).clip(min=0))


def unit_rows(weights: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(weights.power(2).sum(1))
    return _with_values(weights, weights.data / np.repeat(lengths, np.diff(weights.indptr)))


def shrunk_rows(weights: sparse.csr_array) -> sparse.csr_array:
    """Unit rows, shortened where they have few contexts. By plain cosine, one lucky context puts a rare word first."""
    sizes = np.diff(weights.indptr)
    return _with_values(weights, unit_rows(weights).data * np.repeat(sizes / (sizes + _HALF_TRUST_CONTEXTS), sizes))


def faded(weights: sparse.csr_array, steps: np.ndarray) -> sparse.csr_array:
    return _with_values(weights, weights.data * (_SHARE_PER_STEP ** (steps - 1))[weights.indices])


# From the counts and each context's path length, to vectors whose dot products are the similarities.
WEIGHTINGS: dict[str, Callable[[sparse.csr_array, np.ndarray], sparse.csr_array]] = {
    "ppmi": lambda counts, steps: shrunk_rows(faded(positive_pmi(counts), steps)),
    "tfidf": lambda counts, _: unit_rows(tf_idf(counts)),
}
