"""8-bit storage of a model's matrices, with a scale for each row. It shrinks the files, and not the running model."""

import torch
from torch import Tensor, nn

SCALES = "row_scales"
_LIMIT = 127


def _matrices(model: nn.Module) -> dict[str, Tensor]:
    # Sorted, because the scales are stored as one vector and must not depend on the order of construction.
    return {
        name: weight for name, weight in sorted(model.named_parameters()) if weight.ndim == 2 and weight.shape[1] > 1
    }


def empty_scales(model: nn.Module) -> Tensor:
    return torch.empty(sum(map(len, _matrices(model).values())), dtype=torch.float32)


@torch.no_grad()
def quantized_state(model: nn.Module) -> dict[str, Tensor]:
    state, scales = dict(model.state_dict()), []
    for name, weight in _matrices(model).items():
        scales.append(weight.float().abs().amax(1).clamp(min=1e-12) / _LIMIT)
        state[name] = (weight / scales[-1][:, None]).round().to(torch.int8)
    return state | {SCALES: torch.cat(scales)}


@torch.no_grad()
def dequantize(model: nn.Module) -> None:
    """Scale the whole numbers that were just loaded into the model's matrices."""
    matrices = list(_matrices(model).values())
    for weight, scales in zip(matrices, model.get_buffer(SCALES).split(list(map(len, matrices))), strict=True):
        weight *= scales[:, None].to(weight)
    delattr(model, SCALES)
    # The other tensors still point into the mapped file, which would stay in memory for their sake.
    for tensor in (*model.buffers(), *(w for w in model.parameters() if all(w is not matrix for matrix in matrices))):
        tensor.data = tensor.data.clone()
