"""Multi-label softmax losses. Labels are `(queries, n)` term ids, padded with `NO_LABEL`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor

NO_LABEL = -100


class Negatives(NamedTuple):
    """A sample of terms that a whole batch shares."""

    term_ids: Tensor  # distinct
    log_weights: Tensor  # the sampling correction: log of (times drawn / times expected)

    def to(self, device: torch.device) -> "Negatives":
        return Negatives(self.term_ids.to(device), self.log_weights.to(device))


def sample_negatives(probabilities: Tensor, count: int, generator: torch.Generator | None = None) -> Negatives:
    """Draw `count` terms with replacement. If there are no more terms than that, take them all."""
    if len(probabilities) <= count:
        return Negatives(torch.arange(len(probabilities)), torch.zeros(len(probabilities)))
    draws = torch.multinomial(probabilities, count, replacement=True, generator=generator)
    term_ids, times = draws.unique(return_counts=True)
    return Negatives(term_ids, torch.log(times / (count * probabilities[term_ids])).float())


def _mean_loss(log_totals: Tensor, label_logits: Tensor, is_label: Tensor) -> Tensor:
    counts = is_label.sum(1)
    losses = log_totals - label_logits.masked_fill(~is_label, 0).sum(1) / counts.clamp(min=1)
    return (losses * (counts > 0)).sum() / (counts > 0).sum().clamp(min=1)


def _consuming_logsumexp(logits: Tensor) -> Tensor:
    """`logsumexp(1, keepdim=True)` in the logits' own memory. The backward pass reuses its exponentials."""
    peaks = logits.detach().amax(1, keepdim=True)
    return logits.sub_(peaks).exp_().sum(1, keepdim=True).log() + peaks


def softmax_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """The mean over queries of the mean negative log-probability of their labels."""
    return _mean_loss(logits.logsumexp(1), logits.gather(1, labels.clamp(min=0)), labels != NO_LABEL)


def sampled_softmax_loss(
    queries: Tensor, labels: Tensor, negatives: Negatives, terms: Callable[[Tensor], tuple[Tensor, Tensor]]
) -> Tensor:
    """`softmax_loss`, with the sum over a query's other terms estimated from the negatives (Jean et al., 2015)."""
    is_label = labels != NO_LABEL
    rows, label_ids = is_label.nonzero(as_tuple=True)[0], labels[is_label]
    # One look-up for both, so that a sparse gradient has each row once.
    distinct, positions = torch.cat([negatives.term_ids, label_ids]).unique(return_inverse=True)
    sampled, labelled = positions.split([len(negatives.term_ids), len(label_ids)])
    vectors, biases = terms(distinct)

    flat_logits = (queries.index_select(0, rows) * vectors.index_select(0, labelled)).sum(1) + biases[labelled]
    label_logits = flat_logits.new_full(labels.shape, -torch.inf).masked_scatter(is_label, flat_logits)
    offsets = biases.index_select(0, sampled) + negatives.log_weights
    logits = torch.addmm(offsets, queries, vectors.index_select(0, sampled).T)

    # Accidental hits: a query's own labels are already counted exactly.
    column_of = torch.full_like(distinct, -1).scatter_(0, sampled, torch.arange(len(sampled), device=sampled.device))
    columns = column_of[labelled]
    with torch.no_grad():  # they get no gradient anyway, and this spares autograd a copy of the logits
        logits[rows[columns >= 0], columns[columns >= 0]] = torch.finfo(logits.dtype).min
    log_totals = torch.cat([label_logits, _consuming_logsumexp(logits.float())], dim=1).logsumexp(1)
    return _mean_loss(log_totals, label_logits, is_label)


class _SparseCrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: Tensor, rows: Tensor, columns: Tensor, weights: Tensor) -> Tensor:
        weights = weights * logits[rows, columns].isfinite() / len(logits)
        shares = logits.softmax(1)
        loss = -(weights * shares[rows, columns].float().clamp(min=1e-30).log()).sum()
        shares *= weights.new_zeros(len(logits)).index_add_(0, rows, weights).to(shares)[:, None]
        context.save_for_backward(shares.index_put_((rows, columns), -weights.to(shares), accumulate=True))
        return loss

    @staticmethod
    def backward(context: Any, scale: Tensor) -> tuple[Tensor, None, None, None]:
        return context.saved_tensors[0] * scale, None, None, None


def sparse_cross_entropy(logits: Tensor, rows: Tensor, columns: Tensor, weights: Tensor) -> Tensor:
    """`cross_entropy` for targets that are `weights` at these places and 0 elsewhere, in few passes over the logits.

    A logit of minus infinity takes no part, whatever its weight.
    """
    return _SparseCrossEntropy.apply(logits, rows, columns, weights)
