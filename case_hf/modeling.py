"""The CASE network (Han et al., 2020): encode a seed in its sentence, and score every term."""

import os
from dataclasses import dataclass
from typing import Any

from torch import Tensor
from transformers import PreTrainedModel
from transformers.utils import ModelOutput

from case_hf import quantization
from case_hf.configuration import CaseConfig
from case_hf.errors import InputError
from case_hf.layers.encoders import ENCODERS
from case_hf.layers.loss import Negatives, sampled_softmax_loss, softmax_loss
from case_hf.layers.term_vectors import TermTable, TermVectors


@dataclass
class CaseOutput(ModelOutput):
    """`loss` is a scalar, given labels. `logits` is `(queries, num_terms)`, unless negatives were given."""

    loss: Tensor | None = None
    logits: Tensor | None = None


class CaseModel(PreTrainedModel):
    """Ranks the tokenizer's terms as siblings of a seed in a sentence."""

    config: CaseConfig
    base_model_prefix = "case"

    def __init__(self, config: CaseConfig) -> None:
        super().__init__(config)
        self.encoder = ENCODERS[config.context_encoder](config)
        self.terms: TermVectors = TermTable(config.num_terms, self.encoder.output_size)
        if config.quantized:
            self.register_buffer(quantization.SCALES, quantization.empty_scales(self))
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        seed_mask: Tensor,
        labels: Tensor | None = None,
        negatives: Negatives | None = None,
    ) -> CaseOutput:
        """
        Args:
            input_ids, attention_mask, seed_mask: `(rows, tokens)`, as `CaseTokenizer.encode_queries` gives them.
            labels: `(queries, n)` ids of the terms listed with each seed, padded with -100.
            negatives: With `labels`, estimate the loss from these terms instead of scoring them all.
        """
        queries = self.encoder(input_ids=input_ids, attention_mask=attention_mask, seed_mask=seed_mask)
        if labels is not None and negatives is not None:
            return CaseOutput(loss=sampled_softmax_loss(queries, labels, negatives, self.terms))
        logits = self.terms.score_all(queries)
        return CaseOutput(loss=None if labels is None else softmax_loss(logits, labels), logits=logits)

    def save_pretrained(self, save_directory: str | os.PathLike, *args: Any, quantize: bool = False, **kwargs: Any) -> None:
        """As in Transformers. `quantize=True` stores the matrices in 8 bits, at a quarter of the size."""
        if quantize:
            kwargs["state_dict"] = quantization.quantized_state(self)
        self.config.quantized = quantize
        try:
            super().save_pretrained(save_directory, *args, **kwargs)
        finally:
            self.config.quantized = False

    @classmethod
    def from_pretrained(cls, *args: Any, output_loading_info: bool = False, **kwargs: Any) -> Any:
        # Never unpickle, whatever the folder holds.
        kwargs |= {"use_safetensors": True, "output_loading_info": True}
        model, report = super().from_pretrained(*args, **kwargs)
        if missing := sorted(report["missing_keys"]):
            raise InputError(f"The weights of {model.name_or_path} lack {missing[0]}. Copy or train the model again.")
        if model.config.quantized:
            quantization.dequantize(model)
            model.config.quantized = False
        return (model, report) if output_loading_info else model
