"""The CASE network (Han et al., 2020): encode a seed in its sentence, and score every term."""

import os
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedModel
from transformers.utils import ModelOutput

from case_hf import quantization
from case_hf.configuration import CaseConfig
from case_hf.errors import InputError
from case_hf.hub import PrivatePush
from case_hf.layers.encoders import BagOfWordsEncoder, QueryEncoder, SeedEncoder
from case_hf.layers.inputs import Readings, SeedFacts, Tokens
from case_hf.layers.links import Links
from case_hf.layers.loss import Negatives, sampled_softmax_loss, softmax_loss
from case_hf.layers.ordered import Context2VecEncoder, ConvolutionalEncoder, RecurrentEncoder
from case_hf.layers.transformer import TransformerEncoder

ENCODERS: dict[str, type[QueryEncoder]] = {
    "none": SeedEncoder,
    "nbow": BagOfWordsEncoder,
    **dict.fromkeys(("rnn", "gru", "lstm", "bilstm"), RecurrentEncoder),
    **dict.fromkeys(("cnn", "cnn_pf"), ConvolutionalEncoder),
    "context2vec": Context2VecEncoder,
    "transformer": TransformerEncoder,
}


@dataclass
class CaseOutput(ModelOutput):
    loss: Tensor | None = None  # given labels
    logits: Tensor | None = None  # (queries, num_terms), unless negatives were given
    query_vectors: Tensor | None = None  # (queries, size), likewise


class CaseModel(PrivatePush, PreTrainedModel):
    """Ranks the tokenizer's terms as siblings of a seed in a sentence."""

    config: CaseConfig
    encoder: Any  # a `QueryEncoder`, and the `TermVectors` that it asks for
    terms: Any
    base_model_prefix = "case"

    def __init__(self, config: CaseConfig) -> None:
        super().__init__(config)
        self.encoder = ENCODERS[config.context_encoder](config)
        self.terms = self.encoder.term_vectors(config.num_terms)
        self.links = Links(config.num_terms, config.num_links) if config.num_links else None
        if config.quantized:
            self.register_buffer(quantization.SCALES, quantization.empty_scales(self))
        self.post_init()

    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        seed_mask: Tensor | None = None,
        seed_term_ids: Tensor | None = None,
        seed_is_capitalized: Tensor | None = None,
        labels: Tensor | None = None,
        negatives: Negatives | None = None,
        readings: Readings | None = None,
        linked: bool = True,
    ) -> CaseOutput:
        """
        Args:
            input_ids, attention_mask, seed_mask: `(rows, tokens)`, as `CaseTokenizer.encode_queries` gives them.
            seed_term_ids, seed_is_capitalized: Also from there, for a transformer. Without them, seeds count as unseen.
            labels: `(queries, n)` ids of the terms listed with each seed, padded with -100.
            negatives: With `labels`, estimate the loss from these terms instead of scoring them all.
            readings: In place of the tokens, what the frozen transformer made of them.
            linked: Add the bonuses of the seeds' links to the logits.
        """
        text: Tokens | Readings | None = readings
        if input_ids is not None and seed_mask is not None:
            text = Tokens(
                input_ids, torch.ones_like(input_ids) if attention_mask is None else attention_mask, seed_mask
            )
        if text is None:
            raise InputError("The model needs input_ids and seed_mask. Make them with CaseTokenizer.encode_queries.")
        has_facts = seed_term_ids is not None and seed_is_capitalized is not None
        facts = SeedFacts(seed_term_ids, seed_is_capitalized) if has_facts else None  # type: ignore[arg-type]
        queries = self.encoder(text, facts, self.terms)
        if labels is not None and negatives is not None:
            return CaseOutput(loss=sampled_softmax_loss(queries, labels, negatives, self.terms))
        logits = self.terms.score_all(queries)
        if linked and self.links is not None and facts is not None:
            logits = self.links(logits, facts.term_ids[:, 0])
        return CaseOutput(None if labels is None else softmax_loss(logits, labels), logits, queries)

    @property
    def has_open_vocabulary(self) -> bool:
        return isinstance(self.encoder, TransformerEncoder)

    def embed_phrases(
        self, input_ids: Tensor, attention_mask: Tensor, seed_mask: Tensor, seed_is_capitalized: Tensor, **_: Tensor
    ) -> tuple[Tensor, Tensor]:
        """With an open vocabulary: the term vectors of these seeds, from their spelling alone, and their one bias."""
        readings = self.encoder.read_seeds(Tokens(input_ids, attention_mask, seed_mask))
        return self.terms.spell(readings, seed_is_capitalized), self.terms.rare_bias()

    def _save(self, save_directory: str | os.PathLike, quantize: bool = False, **kwargs: Any) -> None:
        """`save_pretrained(…, quantize=True)` stores the matrices in 8 bits, at a quarter of the size."""
        self.config.quantized = quantize
        try:
            with self.terms.saveable():
                if quantize:
                    kwargs["state_dict"] = quantization.quantized_state(self)
                super()._save(save_directory, **kwargs)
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
