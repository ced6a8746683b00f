"""The metrics as a module for `evaluate.load(case_hf.evaluation.METRICS_PATH)`."""

from collections.abc import Sequence

import datasets
import evaluate
import numpy as np

from case_hf.evaluation.outcomes import Outcomes, hit_matrix
from case_hf.terms import term_key

_INPUTS = """
Args:
    predictions: For each query, its terms, best first.
    references: For each query, the terms to be found: one or more.

Returns:
    Means in percent, as "recall@10": recall, map, paper_map, mrr and ndcg, each at 5, 10 and 20.
"""


class ExpansionMetrics(evaluate.Metric):
    def _info(self) -> evaluate.MetricInfo:
        terms = datasets.List(datasets.Value("string"))
        return evaluate.MetricInfo(
            description="Ranking metrics for expansion. Terms match whatever their case, number, hyphens and accents.",
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features(predictions=terms, references=terms),
        )

    def _compute(self, predictions: Sequence[list[str]], references: Sequence[list[str]]) -> dict[str, float]:
        gold = [set(map(term_key, terms)) for terms in references]
        if not all(gold):
            raise ValueError(f"Query {gold.index(set())} has no reference term. Leave it out.")
        counts = np.array(list(map(len, gold)))
        return Outcomes(hit_matrix(list(predictions), gold), counts, np.arange(len(gold), dtype=np.uint64)).means()
