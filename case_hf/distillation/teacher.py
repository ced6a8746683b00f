"""A masked language model, asked to fill "SEED or [MASK]" for all of a sentence's seeds at once."""

import random
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from transformers import AutoModelForMaskedLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from case_hf.distillation.sentences import Sentence
from case_hf.errors import InputError
from case_hf.layers.fused_bert import FusedBert
from case_hf.layers.low_precision import Int8Linear, has_fast_int8, plain_linear
from case_hf.terms import in_other_number

_CONJUNCTIONS = ("or", "and")


def load_teacher(name: str) -> tuple[PreTrainedTokenizerBase, PreTrainedModel]:
    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model, report = AutoModelForMaskedLM.from_pretrained(
            name, use_safetensors=True, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
        )
    except Exception as error:  # the Hub client, tokenizers and safetensors share no base class
        raise InputError(f"Cannot load the teacher {name}: {error}\nCheck the name and your connection.") from error
    if not FusedBert.fits(model):
        raise InputError(f"The teacher {name} is a {model.config.model_type} model. Choose a BERT or a RoBERTa.")
    if report["missing_keys"]:  # they would be random, and so would its answers
        raise InputError(f"The teacher {name} has no weights for filling a mask. Choose a masked language model.")
    return tokenizer, model


class Teacher:
    """It has a view on `term_ids` only: the terms that are one of its word pieces, in either number."""

    def __init__(self, name: str, terms: Sequence[str], device: torch.device) -> None:
        self._tokenizer, model = load_teacher(name)
        model.requires_grad_(False).to(device)

        forms = sorted(
            {(i, form) for i, term in enumerate(terms) if " " not in term for form in (term, in_other_number(term))}
        )
        pieces = self._tokenizer([f" {form}" for _, form in forms], add_special_tokens=False).input_ids if forms else []
        special = set(self._tokenizer.all_special_ids)
        pairs = [
            (i, ids[0]) for (i, _), ids in zip(forms, pieces, strict=True) if len(ids) == 1 and ids[0] not in special
        ]
        if not pairs:
            raise InputError(f"The teacher {name} has none of the model's terms as a word. Choose another teacher.")
        term_ids, piece_ids = torch.tensor(pairs, device=device).T
        self.term_ids, self._term_of = term_ids.unique(return_inverse=True)

        linear = Int8Linear if device.type == "cpu" and has_fast_int8() else plain_linear
        backbone, decoder = FusedBert(model.base_model, linear), model.get_output_embeddings()
        self._backbone, self._decoder = backbone, linear(decoder.weight[piece_ids], decoder.bias[piece_ids])
        self._head = next(module for module in model.children() if module is not model.base_model)
        self._head.set_submodule(next(n for n, m in self._head.named_modules() if m is decoder), nn.Identity())

    def _prompt(self, sentence: Sentence, draw: random.Random) -> str:
        mask, text = self._tokenizer.mask_token, sentence.text
        ends = [0, *(end for _, end in sentence.seeds), len(text)]
        *parts, rest = (text[start:end].replace(mask, " ") for start, end in pairwise(ends))
        return "".join(f"{part} {draw.choice(_CONJUNCTIONS)} {mask}" for part in parts) + rest

    def prompts(self, sentences: Sequence[Sentence], draw: random.Random) -> list[list[int]]:
        return self._tokenizer([self._prompt(sentence, draw) for sentence in sentences]).input_ids

    @torch.no_grad()
    def probabilities(self, prompts: Sequence[list[int]]) -> Tensor:
        """`(seeds, term_ids)`"""
        rows = [torch.tensor(prompt, device=self.term_ids.device) for prompt in prompts]
        input_ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=self._tokenizer.pad_token_id)
        states = self._backbone(input_ids, input_ids != self._tokenizer.pad_token_id)[-1]
        pieces = self._decoder(self._head(states[input_ids == self._tokenizer.mask_token_id])).softmax(1)
        return pieces.new_zeros(len(pieces), len(self.term_ids)).index_add_(1, self._term_of, pieces)
