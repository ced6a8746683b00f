"""Matrix products in the narrowest numbers that the processor is fast with."""

from collections.abc import Callable, Mapping
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

_LIMIT = 127
_ROWS_AT_ONCE, _USUAL_ROWS = 8192, 32

Layer = Callable[[Tensor], Tensor]


def _has(*instructions: str) -> bool:
    capabilities: Mapping[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.backends.mkldnn.is_available() and any(map(capabilities.get, instructions))


def has_fast_bfloat16() -> bool:
    """Without these instructions, a processor emulates bfloat16 at a loss."""
    return _has("avx512_bf16", "amx_bf16")


def has_fast_int8() -> bool:
    return _has("avx512_vnni")


def rounded_up(rows: int) -> int:
    """One of few sizes, at most an eighth larger. PyTorch keeps a kernel in memory for each shape."""
    step = 1 << max(1, rows.bit_length() - 4)
    return -(-rows // step) * step


def to_int8(rows: Tensor) -> tuple[Tensor, Tensor]:
    """Whole numbers, and the scale `(rows, 1)` of each row. Rows do not affect each other."""
    scales = rows.abs().amax(1, keepdim=True).float().clamp_(min=1e-12) / _LIMIT
    return (rows / scales).round_().to(torch.int8), scales


def plain_linear(weight: Tensor, bias: Tensor) -> Layer:
    return partial(functional.linear, weight=weight, bias=bias)


def packed_linear(weight: Tensor, bias: Tensor) -> Layer:
    """For `has_fast_bfloat16`, without gradients. `functional.linear` would rearrange the weights in every call."""
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_ROWS)
    return lambda inputs: torch.ops.mkldnn._linear_pointwise(inputs, packed, bias, "none", [], "")


class Int8Linear:
    """`functional.linear` with its weights and its inputs in 8 bits."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        wholes, scales = zip(*map(to_int8, weight.split(_ROWS_AT_ONCE)), strict=True)  # in parts, to spare memory
        self._columns, self._scales, self._bias = torch.cat(wholes).T, torch.cat(scales).squeeze(1), bias

    def __call__(self, inputs: Tensor) -> Tensor:
        whole, scales = to_int8(inputs)
        sums = torch._int_mm(whole, self._columns)
        outputs = sums.view(torch.float32).copy_(sums).mul_(scales)  # in place: memory traffic is half of the cost
        return torch.addcmul(self._bias, outputs, self._scales, out=outputs)
