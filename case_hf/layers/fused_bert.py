"""BERT's forward pass in few calls. On a CPU, the stock modules' overhead is much of a short query's time."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

from case_hf.layers.low_precision import Layer, rounded_up


class FusedBert:
    """Gives a backbone's hidden states, as `output_hidden_states=True` does, but spends no work on padding.

    `linear` makes each matrix product from a weight and a bias. Between those, the states are in `dtype`.
    """

    def __init__(
        self, backbone: PreTrainedModel, linear: Callable[[Tensor, Tensor], Layer], dtype: torch.dtype = torch.float32
    ) -> None:
        def joined(*modules: nn.Linear) -> Layer:
            weights, biases = zip(*((part.weight.to(dtype), part.bias.to(dtype)) for part in modules), strict=True)
            return linear(torch.cat(weights), torch.cat(biases))

        def norm(module: nn.LayerNorm) -> Layer:
            weight, bias = module.weight.to(dtype), module.bias.to(dtype)
            return partial(torch.layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=module.eps)

        self._embeddings, self._heads = backbone.get_submodule("embeddings"), backbone.config.num_attention_heads
        self._dtype = dtype
        self._layers = [
            (
                joined(layer.attention.self.query, layer.attention.self.key, layer.attention.self.value),
                joined(layer.attention.output.dense),
                norm(layer.attention.output.LayerNorm),
                joined(layer.intermediate.dense),
                joined(layer.output.dense),
                norm(layer.output.LayerNorm),
            )
            for layer in backbone.encoder.layer
        ]

    @staticmethod
    def fits(backbone: PreTrainedModel) -> bool:
        config = backbone.config
        return config.model_type in ("bert", "roberta") and config.hidden_act == "gelu" and not config.is_decoder

    def __call__(self, input_ids: Tensor, is_token: Tensor) -> tuple[Tensor, ...]:
        """The states of padding are arbitrary."""
        mask = None if is_token.all() else is_token[:, None, None]
        # The real tokens stand in one column. `places` leads there from the padded rows, and `slots` back.
        places, slots = is_token.flatten().nonzero().squeeze(1), is_token.flatten().cumsum(0) - 1
        places = functional.pad(places, (0, rounded_up(len(places)) - len(places)))
        layers = [states := self._embeddings(input_ids).flatten(0, 1).index_select(0, places).to(self._dtype)]
        for projections, mixing, first_norm, widening, narrowing, second_norm in self._layers:
            heads = projections(states).index_select(0, slots).view(*input_ids.shape, 3, self._heads, -1)
            queries, keys, values = heads.permute(2, 0, 3, 1, 4).unbind()
            attended = functional.scaled_dot_product_attention(queries, keys, values, mask).transpose(1, 2)
            states = first_norm(states + mixing(attended.reshape(len(slots), -1).index_select(0, places)))
            layers.append(states := second_norm(states + narrowing(functional.gelu(widening(states)))))
        return tuple(layer.index_select(0, slots).view(*input_ids.shape, -1) for layer in layers)
