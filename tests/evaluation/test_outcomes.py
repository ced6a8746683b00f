import random

import evaluate
import ir_measures
import numpy as np
import pytest
from scipy import stats

from case_hf.evaluation import METRICS_PATH
from case_hf.evaluation.outcomes import estimate


def test_the_evaluate_module_agrees_with_ir_measures(tmp_path, monkeypatch):
    monkeypatch.setattr(evaluate.config, "HF_MODULES_CACHE", tmp_path / "modules")
    draw, terms = random.Random(0), [f"term{number}" for number in range(40)]
    predictions = [draw.sample(terms, draw.randint(1, 30)) for _ in range(200)]
    references = [draw.sample(terms, draw.randint(1, 12)) for _ in predictions]
    metric = evaluate.load(METRICS_PATH, cache_dir=str(tmp_path), keep_in_memory=True)
    ours = metric.compute(predictions=predictions, references=references)

    run = {str(q): {term: -float(rank) for rank, term in enumerate(ranking)} for q, ranking in enumerate(predictions)}
    gold = {str(q): dict.fromkeys(terms, 1) for q, terms in enumerate(references)}
    names = {"recall": "R", "map": "AP", "mrr": "RR", "ndcg": "nDCG"}
    measures = {
        f"{key}@{k}": ir_measures.parse_measure(f"{name}@{k}") for key, name in names.items() for k in (5, 10, 20)
    }
    theirs = ir_measures.calc_aggregate(measures.values(), gold, run)
    assert {key: ours[key] / 100 for key in measures} == pytest.approx({k: theirs[m] for k, m in measures.items()})
    assert metric.compute(predictions=[["Pears", "pear", "fig"]], references=[["pear", "figs"]])["map@5"] == 100


def test_the_sentence_is_the_unit_of_a_test():
    differences = np.random.default_rng(0).normal(0.2, 1, (50, 3))
    expected = stats.ttest_1samp(differences.mean(1), 0)
    mean, margin, p_value = estimate(differences.ravel(), np.arange(50).repeat(3))
    assert p_value == pytest.approx(expected.pvalue)
    assert (mean - margin, mean + margin) == pytest.approx(tuple(expected.confidence_interval()))
    # More queries of the same sentences are no more evidence.
    assert estimate(differences.ravel().repeat(4), np.arange(50).repeat(12)).p_value == pytest.approx(p_value)
