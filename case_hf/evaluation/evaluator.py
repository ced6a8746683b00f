"""Turn held-out lists into queries, and score a ranker on them."""

import heapq
import random
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from tqdm.auto import tqdm

from case_hf.data.folder import ListRow
from case_hf.errors import InputError
from case_hf.evaluation.outcomes import DEPTH, Outcomes, hit_matrix
from case_hf.evaluation.rankers import Ranker
from case_hf.queries import Query
from case_hf.terms import term_key

_BATCH_SIZE, _CHUNK = 64, 4096


class Example(NamedTuple):
    query: Query
    gold: frozenset[str]  # term keys, known to the ranker or not
    sentence: int


def examples_from(rows: Iterable[ListRow], limit: int | None = None, with_context: bool = True) -> Iterator[Example]:
    """Each term in turn stands for its whole list, and the others are to be found. `limit` takes a fixed sample."""
    pairs: Iterable[tuple[ListRow, str]] = ((row, seed) for row in rows for seed in row.terms)
    if limit is not None:
        draw = random.Random(0)
        pairs = heapq.nsmallest(limit, pairs, key=lambda _: draw.random())
    for row, seed in pairs:
        if gold := frozenset(map(term_key, row.terms)) - {term_key(seed)}:
            yield Example(Query(row.left, seed, row.right) if with_context else Query("", seed, ""), gold, row.sentence)


def score_ranker(ranker: Ranker, examples: Iterable[Example], label: str | None = None) -> Outcomes:
    """Only a chunk of examples and a batch of scores are in memory at a time. With a `label`, progress is shown."""
    stream, parts = iter(tqdm(examples, label, leave=False, unit=" queries", disable=None if label else True)), []
    while chunk := list(islice(stream, _CHUNK)):
        hits = np.zeros((len(chunk), DEPTH), dtype=bool)
        # In order of length, so that batches need little padding.
        order = np.argsort([len(example.query.left) + len(example.query.right) for example in chunk], kind="stable")
        for start in range(0, len(chunk), _BATCH_SIZE):
            batch = [chunk[place] for place in order[start : start + _BATCH_SIZE]]
            rankings = ranker.rank([example.query for example in batch], DEPTH)
            hits[order[start : start + _BATCH_SIZE]] = hit_matrix(rankings, [example.gold for example in batch])
        sentences = np.array([example.sentence for example in chunk], dtype=np.uint64)
        parts.append((hits, np.array([len(example.gold) for example in chunk]), sentences))
    if not parts:
        raise InputError("There is no held-out list to score. Derive the dataset from more text.")
    return Outcomes(*map(np.concatenate, zip(*parts, strict=True)))


def recall_at_10(ranker: Ranker, examples: Iterable[Example], label: str | None = None) -> float:
    return float(score_ranker(ranker, examples, label).values().mean())
