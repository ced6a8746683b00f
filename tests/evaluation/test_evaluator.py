import math

import numpy as np
import pytest

from case_hf.data.folder import ListRow
from case_hf.evaluation.evaluator import examples_from, score_ranker
from case_hf.evaluation.metrics import ranking_metrics
from case_hf.evaluation.rankers import CountRanker, FrequencyRanker
from case_hf.queries import Query

LISTS = [["tin", "zinc", "lead"], ["tin", "zinc", "gold"], ["oak", "elm", "gold"], ["oak", "elm", "gold"]]


def test_metrics_by_hand():
    metrics = ranking_metrics(np.array([[False, True, False, True, False, True]]), np.array([3]), cutoff=5)
    ideal = 1 + 1 / math.log2(3) + 1 / 2
    assert {name: values.item() for name, values in metrics.items()} == pytest.approx(
        {
            "recall": 2 / 3,
            "map": (1 / 2 + 2 / 4) / 3,
            "paper_map": (1 / 2 + 2 / 4) / 2,
            "mrr": 1 / 2,
            "ndcg": (1 / math.log2(3) + 1 / math.log2(5)) / ideal,
        }
    )


def test_counts_rank_by_company_then_by_frequency():
    ranker = CountRanker(LISTS, min_term_count=1)
    assert ranker.rank([Query("", "Tins", "")], 3) == [["zinc", "gold", "lead"]]
    assert ranker.rank([Query("", "unseen", "")], 1) == [["gold"]]


def test_a_gold_term_that_the_ranker_lacks_is_a_miss():
    examples = [e for e in examples_from([ListRow("", ["tin", "zinc", "osmium"], "")]) if e.query.seed == "tin"]
    assert score_ranker(CountRanker(LISTS, 1), examples).means()["recall@20"] == 50


def test_frequency_ranks_all_but_the_seed():
    assert FrequencyRanker(["gold", "tin", "oak"]).rank([Query("", "Tin", "")], 2) == [["gold", "oak"]]


def test_results_keep_the_order_of_the_examples():
    rows = [
        ListRow("a long left side ", ["tin", "zinc"], "", sentence=7),
        ListRow("", ["tin", "osmium"], "", sentence=8),
    ]
    outcomes = score_ranker(CountRanker(LISTS, 1), examples_from(rows))
    assert outcomes.sentences.tolist() == [7, 7, 8, 8]
    assert outcomes.hits[:, 0].tolist() == [True, True, False, False]
