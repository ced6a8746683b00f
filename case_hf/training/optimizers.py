"""Adam for every weight, touching only the rows of a word table that a step used."""

from collections.abc import Sequence

import torch
from torch.optim import Adam, Optimizer
from torch.optim.adam import adam

from case_hf.layers.term_vectors import WordTable
from case_hf.modeling import CaseModel
from case_hf.training.arguments import TrainingOptions

# The layers over a transformer are wide, and every sample moves them. At the tables' pace, the speller would
# soon lose what it starts with.
_WIDE_LAYER_PACE, _SPELLER_PACE = 0.15, 0.03
_WARM_UP_STEPS = 30


class RowAdam(Adam):
    """Adam on the rows that a sparse gradient holds: `SparseAdam` by way of the fused kernel, which is far faster."""

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            settings = {name: group[name] for name in ("lr", "eps", "weight_decay", "amsgrad", "maximize")}
            settings["beta1"], settings["beta2"] = group["betas"]
            for table in group["params"]:
                if table.grad is None:
                    continue
                if not (state := self.state[table]):
                    state.update(
                        step=table.new_zeros(()), exp_avg=torch.zeros_like(table), exp_avg_sq=torch.zeros_like(table)
                    )
                gradient, wholes = table.grad.coalesce(), (table, state["exp_avg"], state["exp_avg_sq"])
                rows = gradient.indices()[0]
                weights, means, squares = parts = [whole.index_select(0, rows) for whole in wholes]
                adam([weights], [gradient.values()], [means], [squares], [], [state["step"]], fused=True, **settings)
                for whole, part in zip(wholes, parts, strict=True):
                    whole.index_put_((rows,), part)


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
    groups = [{"params": weights, "pace": pace} for pace, weights in paces.items()]
    if not sparse:
        return [Adam(table_group + groups, fused=True)]
    return [RowAdam(table_group, fused=True), *([Adam(groups, fused=True)] if groups else [])]


def set_learning_rate(
    optimizers: Sequence[Optimizer], options: TrainingOptions, step: int, steps_per_epoch: int
) -> None:
    warm_up = min(1, (step + 1) / min(_WARM_UP_STEPS, steps_per_epoch))
    rate = options.learning_rate * warm_up * options.decay ** (step / steps_per_epoch)
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = rate * group["pace"]
