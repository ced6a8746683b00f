import pytest
import torch

from case_hf.layers.loss import NO_LABEL, Negatives, sample_negatives, sampled_softmax_loss, softmax_loss
from case_hf.layers.term_vectors import TermTable

LABELS = torch.tensor([[0, 3, NO_LABEL], [5, 1, 2]])


@pytest.fixture
def parts():
    torch.manual_seed(0)
    return 0.3 * torch.randn(2, 4), TermTable(200, 4)


def test_softmax_loss_by_hand():
    logits = torch.tensor([[1.0, 2.0, 5.0]]).log()
    expected = -(torch.tensor(1 / 8).log() + torch.tensor(5 / 8).log()) / 2
    assert softmax_loss(logits, torch.tensor([[0, NO_LABEL, 2]])) == pytest.approx(expected.item())


def test_accidental_hits_are_counted_once(parts):
    queries, terms = parts
    every_term = Negatives(torch.arange(200), torch.zeros(200))
    exact = softmax_loss(terms.score_all(queries), LABELS)
    torch.testing.assert_close(sampled_softmax_loss(queries, LABELS, every_term, terms), exact)


def test_the_correction_undoes_skewed_sampling(parts):
    queries, terms = parts
    weights = 1 / torch.arange(1, 201) ** 0.75
    draws = [sample_negatives(weights / weights.sum(), 150) for _ in range(200)]
    estimate = torch.stack([sampled_softmax_loss(queries, LABELS, draw, terms) for draw in draws]).mean()
    assert estimate.item() == pytest.approx(softmax_loss(terms.score_all(queries), LABELS).item(), abs=0.05)
