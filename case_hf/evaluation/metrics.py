"""Ranking metrics with binary relevance."""

import numpy as np
from numpy.typing import NDArray

CUTOFFS = (5, 10, 20)
METRICS = {"recall": "Recall", "map": "MAP", "mrr": "MRR", "ndcg": "nDCG"}


def ranking_metrics(hits: NDArray[np.bool_], gold_counts: NDArray[np.int64], cutoff: int) -> dict[str, NDArray]:
    """Each query's metrics, from 0 to 1. `hits[q, r]` says whether rank `r` holds one of its `gold_counts[q]` terms."""
    hits, ranks = hits[:, :cutoff], np.arange(1, cutoff + 1)
    discounts = 1 / np.log2(ranks + 1)
    return {
        "recall": hits.sum(1) / gold_counts,
        "map": (hits * hits.cumsum(1) / ranks).sum(1) / gold_counts,
        "mrr": (hits / ranks).max(1),
        "ndcg": hits @ discounts / discounts.cumsum()[np.minimum(gold_counts, cutoff) - 1],
    }
