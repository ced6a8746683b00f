"""A pretrained transformer that reads sentences and spellings. It is frozen, so training reads each text only once."""

import copy
from collections.abc import Callable, Mapping
from functools import partial

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from case_hf.layers.caching import WeightCache
from case_hf.layers.fused_bert import FusedBert

_NEIGHBOURS = 2
# On a CPU, larger groups fall out of the cache and pad more.
_TOKENS_AT_ONCE = {"cpu": 512}
_TOKENS_AT_ONCE_ELSEWHERE = 16_384


def has_fast_bfloat16() -> bool:
    """Without these instructions, a processor emulates bfloat16 at a loss."""
    capabilities: Mapping[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _mean(states: Tensor, chosen: Tensor) -> Tensor:
    sums = (chosen[:, None].float() @ states.float()).float()  # mixed precision narrows a product
    return sums.squeeze(1) / chosen.sum(1, keepdim=True).clamp(min=1)


def _hidden_states(backbone: PreTrainedModel, input_ids: Tensor, is_token: Tensor | None) -> tuple[Tensor, ...]:
    return backbone(input_ids, attention_mask=is_token, output_hidden_states=True).hidden_states


def _narrowed(backbone: PreTrainedModel) -> Callable[[Tensor, Tensor | None], tuple[Tensor, ...]]:
    narrow = copy.deepcopy(backbone).bfloat16()  # a copy, so that saving loses nothing
    return FusedBert(narrow) if FusedBert.fits(narrow) else partial(_hidden_states, narrow)


class Reader(nn.Module):
    """Inputs are `(rows, tokens)`, padded on the right, with the tokens that open and close a sequence."""

    def __init__(self, backbone: PreTrainedModel, low_precision: bool | None = None) -> None:
        super().__init__()
        if hasattr(backbone, "pooler"):
            backbone.pooler = None
        self.backbone = backbone.requires_grad_(False).eval()
        self.spelling_size = backbone.config.hidden_size
        self.context_size = 3 * self.spelling_size
        self._low_precision = has_fast_bfloat16() if low_precision is None else low_precision
        self._narrow: WeightCache[Callable[[Tensor, Tensor | None], tuple[Tensor, ...]]] = WeightCache()

    def _layers(self, input_ids: Tensor, is_token: Tensor) -> tuple[Tensor, ...]:
        mask = None if is_token.all() else is_token
        if self._low_precision and input_ids.is_cpu:
            # Being frozen, the weights change all together or not at all.
            narrow = self._narrow.get([next(self.backbone.parameters())], partial(_narrowed, self.backbone))
            return narrow(input_ids, mask)
        return _hidden_states(self.backbone, input_ids, mask)

    def train(self, mode: bool = True) -> "Reader":
        return super().train(False)

    def _groups(self, is_token: Tensor) -> list[tuple[Tensor, int]]:
        """Rows of like length, with the width that they need."""
        lengths, order = is_token.sum(1).sort(descending=True, stable=True)
        budget = _TOKENS_AT_ONCE.get(is_token.device.type, _TOKENS_AT_ONCE_ELSEWHERE)
        widths, groups, start = lengths.tolist(), [], 0
        while start < len(widths):
            end = start + max(1, budget // widths[start])
            groups.append((order[start:end], widths[start]))
            start = end
        return groups

    @torch.no_grad()
    def spellings(self, input_ids: Tensor, is_token: Tensor) -> Tensor:
        """`(rows, spelling_size)`: the mean of each phrase's token states."""
        readings = torch.empty(len(input_ids), self.spelling_size, device=input_ids.device)
        for rows, width in self._groups(is_token):
            mask = is_token[rows, :width]
            readings[rows] = _mean(self._layers(input_ids[rows, :width], mask)[-1], mask)
        return readings

    @torch.no_grad()
    def contexts(self, input_ids: Tensor, is_token: Tensor, gaps: Tensor) -> Tensor:
        """`(rows, context_size)`: the sentence, the mask token at position `gaps[row]`, and that token's neighbours."""
        if len(input_ids) > 1 and (input_ids == input_ids[0]).all():  # bare seeds, or one sentence with many
            return self.contexts(input_ids[:1], is_token[:1], gaps[:1]).expand(len(input_ids), -1)
        readings = torch.empty(len(input_ids), self.context_size, device=input_ids.device)
        for rows, width in self._groups(is_token):
            mask = is_token[rows, :width]
            layers = self._layers(input_ids[rows, :width], mask)
            distances = (torch.arange(width, device=gaps.device) - gaps[rows, None]).abs()
            # The last layer of a sentence encoder knows the topic; the layers below it know more of the grammar.
            upper = torch.stack(layers[len(layers) // 2 :]).mean(0)
            is_near = mask & (distances > 0) & (distances <= _NEIGHBOURS)
            parts = _mean(layers[-1], mask), _mean(upper, distances == 0), _mean(upper, is_near)
            readings[rows] = torch.cat(parts, dim=1)
        return readings
