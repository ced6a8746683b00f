"""Adam for every weight, touching only the rows of a word table that a step used."""

from collections.abc import Sequence

from torch.optim import Adam, Optimizer, SparseAdam

from case_hf.layers.term_vectors import WordTable
from case_hf.modeling import CaseModel
from case_hf.training.arguments import TrainingOptions

# The layers over a transformer are wide, and every sample moves them.
_WIDE_LAYER_PACE = 0.2
_WARM_UP_STEPS = 30


def build_optimizers(model: CaseModel, sparse: bool) -> list[Optimizer]:
    """Call `set_learning_rate` before each step."""
    tables = [module for module in model.modules() if isinstance(module, WordTable)]
    for table in tables:
        table.sparse = sparse
    table_weights = [table.weight for table in tables]
    others = [w for w in model.parameters() if w.requires_grad and all(w is not table for table in table_weights)]
    table_group = [{"params": table_weights, "pace": 1.0}]
    optimizers: list[Optimizer] = [SparseAdam(table_group) if sparse else Adam(table_group, fused=True)]
    if others:
        pace = _WIDE_LAYER_PACE if model.has_open_vocabulary else 1.0
        optimizers.append(Adam([{"params": others, "pace": pace}], fused=True))
    return optimizers


def set_learning_rate(
    optimizers: Sequence[Optimizer], options: TrainingOptions, step: int, steps_per_epoch: int
) -> None:
    warm_up = min(1, (step + 1) / min(_WARM_UP_STEPS, steps_per_epoch))
    rate = options.learning_rate * warm_up * options.decay ** (step / steps_per_epoch)
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = rate * group["pace"]
