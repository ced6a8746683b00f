"""Turn held-out lists into queries, and score a ranker on them."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from tqdm.auto import tqdm

from case_hf.data.folder import ListRow
from case_hf.evaluation.metrics import CUTOFFS, ranking_metrics
from case_hf.evaluation.rankers import Ranker
from case_hf.queries import Query
from case_hf.terms import term_key

_BATCH_SIZE = 64


class Example(NamedTuple):
    query: Query
    gold: frozenset[str]  # term keys, known to the ranker or not


def examples_from(rows: Iterable[ListRow], limit: int | None = None, with_context: bool = True) -> list[Example]:
    """Each term in turn stands for its whole list, and the others are to be found. `limit` takes a fixed sample."""
    pairs = [(row, seed) for row in rows for seed in row.terms]
    if limit is not None and len(pairs) > limit:
        pairs = random.Random(0).sample(pairs, limit)
    examples = [
        Example(
            Query(row.left, seed, row.right) if with_context else Query("", seed, ""),
            frozenset(map(term_key, row.terms)) - {term_key(seed)},
        )
        for row, seed in pairs
    ]
    # In order of length, so that batches need little padding.
    return sorted((e for e in examples if e.gold), key=lambda e: len(e.query.left) + len(e.query.right))


def evaluate_ranker(ranker: Ranker, examples: Sequence[Example], label: str | None = None) -> dict[str, float]:
    """Means over the examples in percent, as {"recall@5": …}. With a `label`, progress is shown."""
    depth = max(CUTOFFS)
    hits = np.zeros((len(examples), depth), dtype=bool)
    for start in tqdm(range(0, len(examples), _BATCH_SIZE), label, leave=False, disable=None if label else True):
        batch = examples[start : start + _BATCH_SIZE]
        rankings = ranker.rank([example.query for example in batch], depth)
        for i, (example, terms) in enumerate(zip(batch, rankings, strict=True), start):
            hits[i, : len(terms)] = [term_key(term) in example.gold for term in terms]
    gold_counts = np.array([len(example.gold) for example in examples])
    return {
        f"{name}@{cutoff}": 100 * float(values.mean())
        for cutoff in CUTOFFS
        for name, values in ranking_metrics(hits, gold_counts, cutoff).items()
    }
