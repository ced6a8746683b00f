"""BERT's forward pass in few calls. On a CPU, the stock modules' overhead is much of a short query's time."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

_Affine = tuple[Tensor, Tensor]  # a weight and its bias


class FusedBert:
    """Gives a frozen backbone's hidden states, as `output_hidden_states=True` does."""

    def __init__(self, backbone: PreTrainedModel) -> None:
        def joined(*modules: nn.Linear | nn.LayerNorm) -> _Affine:
            return torch.cat([module.weight for module in modules]), torch.cat([module.bias for module in modules])

        self._embeddings = backbone.get_submodule("embeddings")
        self._heads, self._epsilon = backbone.config.num_attention_heads, backbone.config.layer_norm_eps
        self._layers = [
            (
                joined(layer.attention.self.query, layer.attention.self.key, layer.attention.self.value),
                joined(layer.attention.output.dense),
                joined(layer.attention.output.LayerNorm),
                joined(layer.intermediate.dense),
                joined(layer.output.dense),
                joined(layer.output.LayerNorm),
            )
            for layer in backbone.encoder.layer
        ]

    @staticmethod
    def fits(backbone: PreTrainedModel) -> bool:
        config = backbone.config
        return config.model_type == "bert" and config.hidden_act == "gelu" and not config.is_decoder

    def _normalized(self, states: Tensor, norm: _Affine) -> Tensor:
        return functional.layer_norm(states, states.shape[-1:], *norm, self._epsilon)

    def __call__(self, input_ids: Tensor, is_token: Tensor | None) -> tuple[Tensor, ...]:
        mask = None if is_token is None else is_token[:, None, None]
        layers = [states := self._embeddings(input_ids)]
        for projections, mixing, first_norm, widening, narrowing, second_norm in self._layers:
            heads = functional.linear(states, *projections).unflatten(2, (3, self._heads, -1))
            queries, keys, values = heads.permute(2, 0, 3, 1, 4).unbind()
            attended = functional.scaled_dot_product_attention(queries, keys, values, mask).transpose(1, 2).flatten(2)
            states = self._normalized(states + functional.linear(attended, *mixing), first_norm)
            wide = functional.gelu(functional.linear(states, *widening))
            layers.append(states := self._normalized(states + functional.linear(wide, *narrowing), second_norm))
        return tuple(layers)
