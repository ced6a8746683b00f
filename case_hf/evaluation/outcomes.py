"""What a ranker found for each query, and the statistics of that."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from case_hf.evaluation.metrics import CUTOFFS, METRICS, ranking_metrics
from case_hf.terms import term_key

DEPTH = max(CUTOFFS)
_QUERIES_AT_ONCE = 50_000


def hit_matrix(rankings: Sequence[Iterable[str]], gold_keys: Sequence[Collection[str]]) -> NDArray[np.bool_]:
    """`(queries, DEPTH)`. A variant of an earlier term takes no rank."""
    hits = np.zeros((len(rankings), DEPTH), dtype=bool)
    for row, terms, gold in zip(hits, rankings, gold_keys, strict=True):
        keys = list(dict.fromkeys(map(term_key, terms)))[:DEPTH]
        row[: len(keys)] = [key in gold for key in keys]
    return hits


class Estimate(NamedTuple):
    mean: float
    margin: float  # half of the 95% confidence interval
    p_value: float  # two-sided, against a mean of zero


def estimate(values: NDArray, sentences: NDArray) -> Estimate:
    """The mean of the queries' values, with each sentence as one draw: its queries succeed and fail together.

    Given two rankers' differences, this is a paired t-test.
    """
    mean = float(values.mean())
    residuals = np.bincount(np.unique(sentences, return_inverse=True)[1], values - mean)
    if (draws := len(residuals)) < 2:
        return Estimate(mean, 100.0, 1.0)
    error = float(np.sqrt(draws / (draws - 1) * (residuals**2).sum())) / len(values)
    p_value = 2 * stats.t.sf(abs(mean) / error, draws - 1) if error else float(mean == 0)
    return Estimate(mean, float(stats.t.ppf(0.975, draws - 1)) * error, float(p_value))


class Outcomes(NamedTuple):
    hits: NDArray[np.bool_]  # (queries, DEPTH)
    gold_counts: NDArray[np.int64]
    sentences: NDArray[np.uint64]

    def among(self, chosen: NDArray[np.bool_]) -> "Outcomes":
        return Outcomes(self.hits[chosen], self.gold_counts[chosen], self.sentences[chosen])

    def _metrics(self, cutoff: int) -> Iterable[dict[str, NDArray]]:
        parts = (slice(start, start + _QUERIES_AT_ONCE) for start in range(0, len(self.hits), _QUERIES_AT_ONCE))
        return (ranking_metrics(self.hits[part], self.gold_counts[part], cutoff) for part in parts)

    def values(self, metric: str = "recall", cutoff: int = 10) -> NDArray[np.float64]:
        """Each query's figure, in percent."""
        return 100 * np.concatenate([part[metric] for part in self._metrics(cutoff)])

    def means(self) -> dict[str, float]:
        """In percent, as {"recall@5": …}."""
        means: dict[str, float] = {}
        for cutoff in CUTOFFS:
            sums = np.sum([[part[name].sum() for name in METRICS] for part in self._metrics(cutoff)], axis=0)
            means |= {
                f"{name}@{cutoff}": 100 * float(total) / len(self.hits)
                for name, total in zip(METRICS, sums, strict=True)
            }
        return means
