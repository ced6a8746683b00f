import pytest
import torch

from case_hf.layers.loss import (
    NO_LABEL,
    Negatives,
    sample_negatives,
    sampled_softmax_loss,
    softmax_loss,
    sparse_cross_entropy,
)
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


def test_sparse_cross_entropy_equals_the_dense_one():
    logits = torch.randn(2, 6, generator=torch.Generator().manual_seed(0), requires_grad=True)
    rows, columns, weights = torch.tensor([0, 0, 0, 1, 1]), torch.tensor([1, 1, 4, 2, 5]), torch.rand(5)
    targets = torch.zeros(2, 6).index_put_((rows, columns), weights, accumulate=True)
    found = sparse_cross_entropy(logits.index_fill(1, torch.tensor(5), -torch.inf), rows, columns, weights)
    expected = torch.nn.functional.cross_entropy(logits[:, :5], targets[:, :5])
    torch.testing.assert_close(*((loss, *torch.autograd.grad(3 * loss, logits)) for loss in (found, expected)))
