"""The paper's two measures: average precision against thesauri, and correlation with WordNet."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from case_hf.errors import InputError
from case_hf.thesaurus.references import References

_DEFAULT_QUERIES = 1000
_DRAWS, _PAIRS, _MOST_SIMILAR = 10, 4000, 2000


class Measures(NamedTuple):
    queries: int
    average_precision: float  # in percent
    correlation: float | None  # None if the similarities do not vary


def eleven_point_precision(hit_ranks: NDArray[np.int64], gold_count: int) -> float:
    """The mean of the best precision at or beyond 0%, 10%, … 100% recall. Ranks are sorted, and count from 1."""
    found = np.arange(1, len(hit_ranks) + 1)
    return float(np.mean([(found / hit_ranks)[10 * found >= level * gold_count].max(initial=0) for level in range(11)]))


class Benchmark:
    """Query nouns with their synonyms, and pairs of them with their WordNet similarities. It serves many thesauri."""

    def __init__(self, references: References, words: Iterable[str], given: Sequence[str] = ()) -> None:
        """The queries are the `given` nouns, or else the first common nouns of `words`. Each must have a synonym."""
        nouns = given or (word for word in words if word.isalpha() and word.islower() and len(word) > 2)
        limit = None if given else _DEFAULT_QUERIES
        looked_up = ((noun, references.synonyms(noun)) for noun in dict.fromkeys(nouns))
        self.gold = dict(islice(((noun, synonyms) for noun, synonyms in looked_up if synonyms), limit))
        if not self.gold:
            raise InputError("No query noun has a synonym in WordNet or the references. Give other --queries.")
        queries = list(self.gold)
        known = np.flatnonzero([bool(references.senses(noun)) for noun in queries])
        random, self._draws = np.random.default_rng(0), []
        for _ in range(_DRAWS if len(known) > 1 else 0):
            firsts = random.integers(len(known), size=_PAIRS)
            pairs = known[np.stack([firsts, (firsts + random.integers(1, len(known), _PAIRS)) % len(known)], axis=1)]
            similarities = np.array([references.similarity(queries[i], queries[j]) for i, j in pairs.tolist()])
            kept = np.argsort(-similarities, kind="stable")[:_MOST_SIMILAR]
            self._draws.append((pairs[kept], similarities[kept]))

    def measure(self, words: Sequence[str], similarities: Callable[[int], NDArray]) -> Measures:
        """`similarities(row)` compares `words[row]` with all words. A missing word is like none, and never found."""
        row_of = {word.lower(): row for row, word in enumerate(words)}
        rows = np.array([row_of.get(noun, -1) for noun in self.gold])
        pairs = np.concatenate([np.empty((0, 2), np.int64), *(pairs for pairs, _ in self._draws)])
        precisions, ours = np.zeros(len(rows)), np.zeros(len(pairs))
        for place, (row, gold) in enumerate(zip(rows.tolist(), self.gold.values(), strict=True)):
            if row < 0:
                continue
            scores = np.array(similarities(row))
            scores[row] = 0
            order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]
            ranks = 1 + np.flatnonzero(np.isin(order, [row_of[word] for word in gold if word in row_of]))
            precisions[place] = eleven_point_precision(ranks, len(gold))
            mine = (pairs[:, 0] == place) & (rows[pairs[:, 1]] >= 0)
            ours[mine] = scores[rows[pairs[mine, 1]]]
        draws = zip(ours.reshape(-1, _MOST_SIMILAR), (theirs for _, theirs in self._draws), strict=True)
        correlations = [np.corrcoef(a, b)[0, 1] for a, b in draws if np.ptp(a) and np.ptp(b)]
        return Measures(
            len(rows), 100 * float(precisions.mean()), float(np.mean(correlations)) if correlations else None
        )
