"""Adam for every weight, touching only the rows of a word table that a step used."""

import torch
from torch.optim import Adam, Optimizer, SparseAdam

from case_hf.layers.encoders import WordTable
from case_hf.modeling import CaseModel


def build_optimizers(model: CaseModel, learning_rate: float, sparse: bool) -> list[Optimizer]:
    tables = [module for module in model.modules() if isinstance(module, WordTable)] if sparse else []
    for table in tables:
        table.sparse = True
    table_weights = [table.weight for table in tables]
    others = [weight for weight in model.parameters() if all(weight is not table for table in table_weights)]
    optimizers: list[Optimizer] = [SparseAdam(table_weights, learning_rate)] if table_weights else []
    return [*optimizers, Adam(others, learning_rate, fused=True)] if others else optimizers


@torch.no_grad()
def start_from_frequencies(model: CaseModel, term_counts: torch.Tensor) -> None:
    """Rare terms are seldom sampled, so their biases would take many epochs to sink to where they belong."""
    log_counts = term_counts.log()
    model.terms.biases.weight[:, 0] = log_counts - log_counts.mean()
