from itertools import islice

import torch

from case_hf.ranking import distinct_terms, ranked_rows


def test_rows_come_in_order_of_score():
    scores = torch.randn(3, 10_007, generator=torch.Generator().manual_seed(0))
    scores[0, -1] = 9
    for row, ranked in zip(scores, ranked_rows(scores, 5), strict=True):
        assert list(dict(islice(ranked, 3000)))[:500] == row.argsort(descending=True)[:500].tolist()


def test_one_variant_of_each_term_is_kept():
    ranked = [("Turkey", 3), ("goose", 2), ("turkeys", 1), ("duck", 0), ("hen", -1)]
    assert distinct_terms(ranked, lambda term: term == "goose", 2) == [("Turkey", 3), ("duck", 0)]
