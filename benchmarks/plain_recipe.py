"""The paper's training recipe written the obvious way, as the peer of `training_speed.py`.

One sample for each seed, 128 a step, contexts padded to 100 words, dense gradients and PyTorch's fastest Adam.
It borrows a `CaseModel`'s weights, so that the result is scored by the usual evaluator, but none of its code.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from case_hf import CaseModel
from case_hf.training.corpus import ABSENT, TrainingLists

BATCH_SIZE = 128
CONTEXT_LENGTH = 100
NEGATIVES = 1000


def _loss(model: CaseModel, context: Tensor, seed: Tensor, labels: Tensor, probabilities: Tensor) -> Tensor:
    encoder, table = model.encoder, model.terms
    is_seed, is_word, is_label = seed != ABSENT, context != ABSENT, labels >= 0
    seed_vector = (encoder.seed_words(seed.clamp(min=0)) * is_seed[..., None]).sum(1) / is_seed.sum(1, keepdim=True)
    words = encoder.context_words(context.clamp(min=0).masked_fill(context >= encoder.context_words.num_embeddings, 1))
    scores = (torch.tanh(encoder.scorer.transform(words)) @ seed_vector[..., None]).squeeze(2)
    weights = scores.masked_fill(~is_word, -1e9).softmax(1) * is_word
    query = torch.cat([seed_vector, (weights[..., None] * words).sum(1)], dim=1)

    negatives = torch.multinomial(probabilities, NEGATIVES, replacement=True)
    # Looked up together, so that the term table's dense gradient is built once.
    vectors, biases = table(torch.cat([negatives, labels.clamp(min=0).flatten()]))
    sampled = query @ vectors[:NEGATIVES].T + biases[:NEGATIVES] - torch.log(NEGATIVES * probabilities[negatives])
    sampled = sampled.masked_fill((labels[..., None] == negatives).any(1), -1e9)
    true = (vectors[NEGATIVES:].view(*labels.shape, -1) @ query[..., None]).squeeze(2) + biases[NEGATIVES:].view_as(
        labels
    )
    logits = torch.cat([true.masked_fill(~is_label, -1e9), sampled], dim=1)
    return (-(logits.log_softmax(1)[:, : labels.shape[1]] * is_label).sum(1) / is_label.sum(1)).mean()


def plain_epochs(model: CaseModel, lists: TrainingLists, learning_rate: float = 1e-3) -> Iterator[Iterator[int]]:
    """Endless epochs. Each is an iterator that takes a step and yields the number of its samples."""
    optimizer = torch.optim.Adam(model.parameters(), learning_rate, fused=True)
    weights = torch.from_numpy(lists.term_counts).float() ** 0.75
    term_ids = np.where(lists.members == ABSENT, ABSENT, lists.label[lists.members])
    rows, places = ((lists.members != ABSENT) & ((term_ids >= 0).sum(1, keepdims=True) > (term_ids >= 0))).nonzero()

    def epoch() -> Iterator[int]:
        for chosen in torch.randperm(len(rows)).split(BATCH_SIZE):
            row, place = rows[chosen.numpy()], places[chosen.numpy()]
            context = torch.from_numpy(np.hstack([lists.left[row], lists.right[row]])).long()
            context = functional.pad(context, (0, CONTEXT_LENGTH - context.shape[1]), value=ABSENT)
            labels = torch.from_numpy(term_ids[row]).long()
            labels[range(len(row)), place] = ABSENT
            seed = torch.from_numpy(lists.tokens[lists.members[row, place]]).long()
            _loss(model, context, seed, labels, weights / weights.sum()).backward()
            optimizer.step()
            optimizer.zero_grad()
            yield len(row)

    while True:
        yield epoch()
