"""The one interface through which models and baselines are evaluated."""

import warnings
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import Protocol

import torch
from torch import Tensor

from case_hf.pipeline import ContextExpansionPipeline
from case_hf.queries import Query
from case_hf.ranking import distinct_terms, ranked_rows, variant_of
from case_hf.scoring import UnknownSeedWarning
from case_hf.terms import term_key


class Ranker(Protocol):
    def rank(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        """Each query's best terms, with no variant of its seed and no two variants of one term."""


class ModelRanker:
    """What the pipeline's users get."""

    def __init__(self, expand: ContextExpansionPipeline) -> None:
        self.expand = expand

    def rank(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        with warnings.catch_warnings(action="ignore", category=UnknownSeedWarning):
            results = self.expand(queries, top_k=top_k, batch_size=len(queries))
        return [[expansion["term"] for expansion in expansions] for expansions in results]


class ScoreRanker(ABC):
    """Terms by their scores alone, with none of the pipeline's filters, as in the paper."""

    terms: Sequence[str]

    @abstractmethod
    def scores(self, queries: Sequence[Query]) -> Tensor:
        """`(queries, terms)`."""

    @torch.no_grad()
    def rank(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        rows = (((self.terms[column], None) for column, _ in row) for row in ranked_rows(self.scores(queries), top_k))
        rankings = (
            distinct_terms(row, variant_of(query.seed), top_k) for query, row in zip(queries, rows, strict=True)
        )
        return [[term for term, _ in ranking] for ranking in rankings]


class NetworkRanker(ScoreRanker):
    def __init__(self, expand: ContextExpansionPipeline) -> None:
        self.terms, self._model, self._tokenizer = expand.tokenizer.terms, expand.model, expand.tokenizer

    def scores(self, queries: Sequence[Query]) -> Tensor:
        inputs = self._tokenizer.encode_queries(queries, self._model.config.context_window)
        return self._model(**inputs.to(self._model.device)).logits


class FrequencyRanker:
    """The same terms for every seed. `terms` are in order of frequency."""

    def __init__(self, terms: Sequence[str]) -> None:
        self._ranked = [(term, None) for term in terms]

    def rank(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        return [[term for term, _ in distinct_terms(self._ranked, variant_of(q.seed), top_k)] for q in queries]


class CountRanker:
    """Terms by how often they were listed with the seed, then by how often they were listed at all.

    It ranks the terms that are in `min_term_count` lists, like a model, and takes any seed that it has seen.
    """

    def __init__(self, lists: Iterable[Sequence[str]], min_term_count: int) -> None:
        self._lists_with: dict[str, list[Collection[str]]] = defaultdict(list)
        self._spelling: dict[str, str] = {}
        for terms in lists:
            spellings = {term_key(term): term for term in terms}
            keys = tuple(spellings)
            self._spelling.update(spellings)
            for key in keys:
                self._lists_with[key].append(keys)
        self._frequency = {key: len(held) for key, held in self._lists_with.items() if len(held) >= min_term_count}
        self._by_frequency = sorted(self._frequency, key=self._frequency.__getitem__, reverse=True)
        self._answers: dict[tuple[str, int], list[str]] = {}

    def listed_with(self, seeds: Sequence[str], top_k: int) -> list[str]:
        keys = list(map(term_key, seeds))
        together = Counter(chain.from_iterable(held for key in keys for held in self._lists_with.get(key, ())))
        known = filter(self._frequency.__contains__, together)
        ordered = sorted(known, key=lambda key: (together[key], self._frequency[key]), reverse=True)
        ranked = ((self._spelling[key], together[key]) for key in chain(ordered, self._by_frequency))
        return [term for term, _ in distinct_terms(ranked, lambda term: term_key(term) in keys, top_k)]

    def rank(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        for query in queries:
            if (query.seed, top_k) not in self._answers:
                self._answers[query.seed, top_k] = self.listed_with([query.seed], top_k)
        return [self._answers[query.seed, top_k] for query in queries]
