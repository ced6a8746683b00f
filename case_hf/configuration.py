"""The model's settings, as saved in config.json."""

import os
from pathlib import Path
from typing import Any

from transformers import PreTrainedConfig

from case_hf.errors import InputError
from case_hf.hub import PrivatePush

FORMAT_VERSION = 1
# Each encoder with the attention scorers that suit it, its default first.
ATTENTION_CHOICES: dict[str, tuple[str, ...]] = {
    "nbow": ("trans_dot", "none", "attn", "dot", "concat"),
    **dict.fromkeys(("rnn", "gru", "lstm", "bilstm"), ("none", "attn", "dot", "concat", "trans_dot")),
    **dict.fromkeys(("cnn", "cnn_pf", "context2vec", "transformer", "none"), ("none",)),
}

SHIM_MODULE = "case_hf_shim"
_SHIM = '''"""Lets Transformers find this model's code, which is in the installed case-hf package."""

from case_hf import CaseConfig, CaseModel  # noqa: F401
'''


class CaseConfig(PrivatePush, PreTrainedConfig):
    """Settings of a [`CaseModel`].

    Args:
        context_encoder: How the sentence is read. A key of `ATTENTION_CHOICES`.
        attention: How the sentence's words are weighted. By default "trans_dot" for "nbow", else "none".
        vocab_size: Tokens in the tokenizer.
        context_vocab_size: If set, only this many tokens, the first, have a context vector of their own.
        num_terms: Terms that the model ranks.
        num_links: Room for pairs of terms that have a bonus for being listed together.
        hidden_size: Width of the word and term vectors.
        context_window: Tokens read on each side of the seed.
        backbone: For the transformer encoder, the pretrained model's configuration.
        backbone_name: That model's name, for credit. Nothing is loaded from it.
        fusion_size: Width of the layer that joins the transformer's reading to the seed.
        masks_seed: The transformer reads a mask token in the seed's place. A distilled model reads the seed itself.
        low_precision: On a CPU, run a transformer model in bfloat16 or 8 bits. By default, as far as the processor is
            faster that way.
        quantized: The saved matrices are 8-bit. They are widened on loading.
    """

    model_type = "case"

    context_encoder: str = "nbow"
    attention: str | None = None
    vocab_size: int = 2
    context_vocab_size: int | None = None
    num_terms: int = 1
    num_links: int = 0
    hidden_size: int = 100
    context_window: int = 16
    backbone: dict[str, Any] | None = None
    backbone_name: str | None = None
    fusion_size: int = 512
    masks_seed: bool = True
    low_precision: bool | None = None
    mask_token_id: int | None = None
    pad_token_id: int = 0
    unk_token_id: int = 1
    quantized: bool = False
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise InputError(
                f"This model has format {self.format_version}, but the installed case-hf reads up to {FORMAT_VERSION}. "
                "Upgrade case-hf."
            )
        if self.context_encoder not in ATTENTION_CHOICES:
            raise InputError(f"Unknown encoder {self.context_encoder!r}. Choose from: {', '.join(ATTENTION_CHOICES)}.")
        choices = ATTENTION_CHOICES[self.context_encoder]
        self.attention = self.attention or choices[0]
        if self.attention not in choices:
            raise InputError(
                f"The encoder {self.context_encoder!r} cannot use the attention {self.attention!r}. "
                f"Choose from: {', '.join(choices)}."
            )
        super().__post_init__(**kwargs)

    def _save(self, save_directory: str | os.PathLike, **options: Any) -> None:
        """Also write a shim, so that the folder loads with `trust_remote_code=True` and no `import case_hf`."""
        self.auto_map = {"AutoConfig": f"{SHIM_MODULE}.CaseConfig", "AutoModel": f"{SHIM_MODULE}.CaseModel"}
        super()._save(save_directory, **options)
        (Path(save_directory) / f"{SHIM_MODULE}.py").write_text(_SHIM, encoding="utf-8")

    @classmethod
    def register_for_auto_class(cls, auto_class: str = "AutoConfig") -> None:
        """Do nothing: loading through the shim calls this, and the next save would copy the package's source."""
