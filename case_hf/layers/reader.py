"""A pretrained transformer that reads sentences and spellings. Only distillation changes its weights."""

import copy
from collections.abc import Callable
from functools import partial
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from case_hf.layers.caching import WeightCache
from case_hf.layers.fused_bert import FusedBert
from case_hf.layers.low_precision import Int8Linear, has_fast_bfloat16, has_fast_int8, packed_linear, plain_linear

_NEIGHBOURS = 2
# On a CPU, larger groups fall out of the cache and pad more.
_TOKENS_AT_ONCE = {"cpu": 512}
_TOKENS_AT_ONCE_ELSEWHERE = 16_384
_PADDING_SHARE = 0.1

_Backbone = Callable[[Tensor, Tensor], tuple[Tensor, ...]]


def _means(states: Tensor, chosen: Tensor) -> Tensor:
    """`(rows, sets, size)`, for the sets of tokens in `chosen`: `(rows, sets, tokens)`."""
    sums = (chosen.float() @ states.float()).float()  # mixed precision narrows a product
    return sums / chosen.sum(2, keepdim=True).clamp(min=1)


def _hidden_states(backbone: PreTrainedModel, input_ids: Tensor, is_token: Tensor) -> tuple[Tensor, ...]:
    return backbone(input_ids, attention_mask=is_token, output_hidden_states=True).hidden_states


@torch.no_grad()
def _for_cpu(backbone: PreTrainedModel, low_precision: bool | None) -> _Backbone:
    """Narrow weights are copies, so that saving loses nothing."""
    in_bfloat16 = has_fast_bfloat16() if low_precision is None else low_precision
    if not FusedBert.fits(backbone):
        return partial(_hidden_states, copy.deepcopy(backbone).bfloat16() if in_bfloat16 else backbone)
    if in_bfloat16:
        return FusedBert(backbone, packed_linear if has_fast_bfloat16() else plain_linear, torch.bfloat16)
    return FusedBert(backbone, Int8Linear if low_precision is None and has_fast_int8() else plain_linear)


class Reader(nn.Module):
    """Inputs are `(rows, tokens)`, padded on the right, with the tokens that open and close a sequence."""

    def __init__(self, backbone: PreTrainedModel, low_precision: bool | None = None) -> None:
        super().__init__()
        if hasattr(backbone, "pooler"):
            backbone.pooler = None
        self.backbone = backbone.requires_grad_(False).eval()
        self.spelling_size = backbone.config.hidden_size
        self.context_size = 3 * self.spelling_size
        self._low_precision = low_precision
        self._prepared: WeightCache[_Backbone] = WeightCache()

    def _is_learning(self) -> bool:
        return torch.is_grad_enabled() and next(self.backbone.parameters()).requires_grad

    def _layers(self, input_ids: Tensor, is_token: Tensor) -> tuple[Tensor, ...]:
        if self._is_learning() and input_ids.is_cpu and has_fast_bfloat16() and FusedBert.fits(self.backbone):
            return FusedBert(self.backbone, plain_linear, torch.bfloat16)(input_ids, is_token)
        if self._is_learning() or not input_ids.is_cpu:
            return _hidden_states(self.backbone, input_ids, is_token)
        # The weights change all together or not at all.
        prepare = partial(_for_cpu, self.backbone, self._low_precision)
        return self._prepared.get([next(self.backbone.parameters())], prepare)(input_ids, is_token)

    def train(self, mode: bool = True) -> "Reader":
        self._prepared.clear()  # fused optimizers change weights without raising their version
        return super().train(False)

    def _groups(self, is_token: Tensor) -> list[tuple[Tensor, int]]:
        """Rows of like length, with the width that they need."""
        lengths, order = is_token.sum(1).sort(descending=True, stable=True)
        budget = _TOKENS_AT_ONCE.get(is_token.device.type, _TOKENS_AT_ONCE_ELSEWHERE)
        budget *= 4 if self._is_learning() else 1  # each group also adds to every weight's gradient
        widths, groups, start = lengths.tolist(), [], 0
        while start < len(widths):
            end = min(start + max(1, budget // widths[start]), len(widths))
            # Stop short once the padding would cost more than another group does.
            paddings = accumulate(widths[start] - width for width in widths[start:end])
            end = start + sum(padding <= budget * _PADDING_SHARE for padding in paddings)
            groups.append((order[start:end], widths[start]))
            start = end
        return groups

    @torch.no_grad()
    def spellings(self, input_ids: Tensor, is_token: Tensor) -> Tensor:
        """`(rows, spelling_size)`: the mean of each phrase's token states."""
        readings = torch.empty(len(input_ids), self.spelling_size, device=input_ids.device)
        for rows, width in self._groups(is_token):
            mask = is_token[rows, :width]
            readings[rows] = _means(self._layers(input_ids[rows, :width], mask)[-1], mask[:, None]).squeeze(1)
        return readings

    def contexts(self, input_ids: Tensor, is_token: Tensor, seed_numbers: Tensor) -> Tensor:
        """`(seeds, context_size)`: the sentence, the seed's tokens and their neighbours.

        A row's seeds are numbered from 1, and its other tokens are 0.
        """
        numbers = torch.arange(1, int(seed_numbers.max()) + 1, device=input_ids.device)
        is_seed = seed_numbers[:, None] == numbers[:, None]
        if len(input_ids) > 1 and (input_ids == input_ids[0]).all() and (is_seed == is_seed[0]).all():
            # Masked seeds with no sentence, or with the same one.
            return self.contexts(input_ids[:1], is_token[:1], seed_numbers[:1]).repeat(len(input_ids), 1)
        is_near = functional.max_pool1d(is_seed.float(), 2 * _NEIGHBOURS + 1, 1, _NEIGHBOURS).bool()
        places = torch.stack([is_seed, is_near & ~is_seed & is_token[:, None]], dim=2).flatten(1, 2)
        readings = torch.empty(len(input_ids), len(numbers), self.context_size, device=input_ids.device)
        for rows, width in self._groups(is_token):
            mask = is_token[rows, :width]
            layers = self._layers(input_ids[rows, :width], mask)
            # The last layer of a sentence encoder knows the topic; the layers below it know more of the grammar.
            upper = torch.stack(layers[len(layers) // 2 :]).mean(0)
            topics = _means(layers[-1], mask[:, None]).expand(-1, len(numbers), -1)
            readings[rows] = torch.cat([topics, _means(upper, places[rows, :, :width]).view(*topics.shape[:2], -1)], 2)
        return readings[is_seed.any(2)]
