"""Adam for every weight, touching only the rows of a word table that a step used."""

from collections.abc import Sequence

from torch.optim import Adam, Optimizer, SparseAdam

from case_hf.layers.term_vectors import WordTable
from case_hf.modeling import CaseModel
from case_hf.training.arguments import TrainingOptions

# The layers over a transformer are wide, and every sample moves them. At the tables' pace, the speller would
# soon lose what it starts with.
_WIDE_LAYER_PACE, _SPELLER_PACE = 0.15, 0.03
_WARM_UP_STEPS = 30


def build_optimizers(model: CaseModel, sparse: bool) -> list[Optimizer]:
    """Call `set_learning_rate` before each step."""
    tables = [module for module in model.modules() if isinstance(module, WordTable)]
    for table in tables:
        table.sparse = sparse
    table_weights = [table.weight for table in tables]
    others = [w for w in model.parameters() if w.requires_grad and all(w is not table for table in table_weights)]
    paces = {1.0: others} if others else {}
    if model.has_open_vocabulary:
        speller = model.terms.speller.weight
        paces = {_SPELLER_PACE: [speller], _WIDE_LAYER_PACE: [weight for weight in others if weight is not speller]}
    table_group = [{"params": table_weights, "pace": 1.0}]
    optimizers: list[Optimizer] = [SparseAdam(table_group) if sparse else Adam(table_group, fused=True)]
    if paces:
        optimizers.append(Adam([{"params": weights, "pace": pace} for pace, weights in paces.items()], fused=True))
    return optimizers


def set_learning_rate(
    optimizers: Sequence[Optimizer], options: TrainingOptions, step: int, steps_per_epoch: int
) -> None:
    warm_up = min(1, (step + 1) / min(_WARM_UP_STEPS, steps_per_epoch))
    rate = options.learning_rate * warm_up * options.decay ** (step / steps_per_epoch)
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = rate * group["pace"]
