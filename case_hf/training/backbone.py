"""Build a new model around a pretrained transformer."""

from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from case_hf.errors import InputError
from case_hf.lexicon import Lexicon
from case_hf.modeling import CaseModel
from case_hf.terms import is_capitalized
from case_hf.tokenization import CaseTokenizer
from case_hf.training.arguments import DEFAULT_BACKBONE, TrainingOptions
from case_hf.training.read_batches import ReadBatches

_NEEDED_TOKENS = ("cls_token", "sep_token", "mask_token", "pad_token", "unk_token")
_SPELLING_SCALE, _SEED_SCALE = 0.15, 2
_SAMPLED_CONTEXTS = 10_000
_COMMON_TERMS = 30_000


def public_name(name: str) -> str:
    """A Hub id, or the last part of a path: saved models hold no local paths."""
    return Path(name).resolve().name if Path(name).exists() else name


def new_transformer_model(lexicon: Lexicon, options: TrainingOptions) -> tuple[CaseModel, CaseTokenizer]:
    name = options.backbone or DEFAULT_BACKBONE
    loading = {"trust_remote_code": False}
    try:
        source = AutoTokenizer.from_pretrained(name, **loading)
        backbone = AutoModel.from_pretrained(name, use_safetensors=True, dtype=torch.float32, **loading)
    except Exception as error:  # the Hub client, tokenizers and safetensors share no base class
        raise InputError(f"Cannot load the backbone {name}: {error}\nCheck the name and your connection.") from error
    special_tokens = {token: getattr(source, token) for token in _NEEDED_TOKENS}
    if missing := [token for token, value in special_tokens.items() if value is None]:
        raise InputError(f"The backbone {name} has no {missing[0]}. Choose an encoder like BERT or RoBERTa.")

    backend = Tokenizer.from_str(source.backend_tokenizer.to_str())
    tokenizer = CaseTokenizer(lexicon, tokenizer_object=backend, **special_tokens)
    settings = {key: value for key, value in backbone.config.to_diff_dict().items() if not key.startswith("_")}
    config = options.model_config(
        backbone=settings,
        backbone_name=public_name(name),
        vocab_size=len(tokenizer),
        num_terms=len(lexicon.terms),
        num_links=options.links_per_term * len(lexicon.terms),
        **{token: getattr(tokenizer, token) for token in ("mask_token_id", "pad_token_id", "unk_token_id")},
    )
    model = CaseModel(config)
    own = model.encoder.reader.backbone
    own.load_state_dict({key: backbone.state_dict()[key] for key in own.state_dict()})
    return model, tokenizer


@torch.no_grad()
def _start_as_similarity(model: CaseModel, features: Tensor, contexts: Tensor) -> None:
    """Before any training, a term then scores by how like the seed the transformer finds it."""
    encoder, speller = model.encoder, model.terms.speller
    model.terms.mean_reading += features[:, :-1].mean(0)
    encoder.mean_context += encoder.context_features(contexts).mean(0)
    directions = torch.linalg.eigh(features[:_COMMON_TERMS, :-1].T.cov()).eigenvectors.T.flip(0)[: speller.out_features]
    speller.weight[: len(directions), :-1] = _SPELLING_SCALE * directions
    speller.weight[:, -1] = 0
    torch.nn.init.eye_(encoder.seed_shortcut.weight).mul_(_SEED_SCALE)
    for layer in (encoder.from_both, encoder.context_shortcut):
        layer.weight *= 0.1


def tie_terms_to_spellings(model: CaseModel, terms: list[str], batches: ReadBatches, inherited_terms: int) -> None:
    """The first `inherited_terms` terms keep the vectors that they have. The others start from their spelling."""
    readings = torch.from_numpy(batches.term_readings).to(model.device)
    capitals = torch.tensor(list(map(is_capitalized, terms)), device=model.device)
    if not inherited_terms:
        contexts = torch.from_numpy(batches.contexts[:: 1 + len(batches.contexts) // _SAMPLED_CONTEXTS])
        _start_as_similarity(model, model.terms.features(readings, capitals), contexts.to(model.device))
    is_new = torch.arange(len(terms), device=model.device) >= inherited_terms
    model.terms.split(model.terms.features(readings, capitals), is_new)
