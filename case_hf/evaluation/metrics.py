"""Ranking metrics with binary relevance."""

import numpy as np
from numpy.typing import NDArray

CUTOFFS = (5, 10, 20)
METRICS = {"recall": "Recall", "map": "MAP", "paper_map": "paper MAP", "mrr": "MRR", "ndcg": "nDCG"}


def ranking_metrics(hits: NDArray[np.bool_], gold_counts: NDArray[np.int64], cutoff: int) -> dict[str, NDArray]:
    """Each query's metrics, from 0 to 1. `hits[q, r]` says whether rank `r` holds one of its `gold_counts[q]` terms."""
    hits, ranks = hits[:, :cutoff], np.arange(1, cutoff + 1)
    discounts = 1 / np.log2(ranks + 1)
    precisions = (hits * hits.cumsum(1) / ranks).sum(1)
    return {
        "recall": hits.sum(1) / gold_counts,
        "map": precisions / gold_counts,
        # The paper's MAP falls from @10 to @20, so it cannot be divided by the gold terms. This is our best guess.
        "paper_map": precisions / hits.sum(1).clip(min=1),
        "mrr": (hits / ranks).max(1),
        "ndcg": hits @ discounts / discounts.cumsum()[np.minimum(gold_counts, cutoff) - 1],
    }
