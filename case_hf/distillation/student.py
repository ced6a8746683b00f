"""The model as it learns: with the seed in its sentence, and with every weight free."""

import copy
import math
from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.optim import Adam, Optimizer

from case_hf.layers.inputs import SeedFacts, Tokens
from case_hf.layers.loss import sparse_cross_entropy
from case_hf.layers.low_precision import has_fast_bfloat16
from case_hf.modeling import CaseModel
from case_hf.queries import Query
from case_hf.tokenization import CaseTokenizer
from case_hf.training.optimizers import RowAdam

# Common terms are in every softmax. Were they sampled, a seed's other senses would seldom be there to be marked down.
_COMMON_TERMS, _SAMPLED_TERMS = 12_000, 2000
# Learning rates, as multiples of the transformer's.
_WORD_PACE, _TERM_PACE, _FUSION_PACE = 3.0, 6.0, 2.0
_WINDOW = 20  # it learns from whole sentences
_LINK_SHARE = 0.7  # the student learns a part of what the links hold. Chosen on validation lists
_TERMS_AT_ONCE, _RIDGE = 4096, 1.0


def reading_in_place(start: CaseModel) -> CaseModel:
    config = copy.deepcopy(start.config)
    config.masks_seed, config.context_window = False, _WINDOW
    model = CaseModel(config)
    first = {"encoder.from_seed_tokens.weight": start.terms.speller.weight[:, :-1]}
    model.load_state_dict(model.state_dict() | first | start.state_dict())
    if model.links is not None and start.config.masks_seed:
        seeds, terms, bonuses = model.links.all()
        model.links.fill(seeds, terms, _LINK_SHARE * bonuses)
    return model


class Student(nn.Module):
    def __init__(self, model: CaseModel) -> None:
        super().__init__()
        self.model = model.requires_grad_()
        model.terms.speller.requires_grad_(False)

    def _candidates(self, needed: Tensor, luck: int) -> tuple[Tensor, Tensor]:
        """Term ids in rising order, and the log of how many terms each stands for."""
        is_chosen = torch.zeros(self.model.config.num_terms, dtype=torch.bool).index_fill_(0, needed.cpu(), True)
        is_chosen[:_COMMON_TERMS] = True
        rest, log_weights = (~is_chosen).nonzero().squeeze(1), torch.zeros(len(is_chosen))
        if len(rest):
            sampled = rest[torch.randperm(len(rest), generator=torch.Generator().manual_seed(luck))[:_SAMPLED_TERMS]]
            is_chosen[sampled], log_weights[sampled] = True, math.log(len(rest) / len(sampled))
        return is_chosen.nonzero().squeeze(1).to(needed.device), log_weights[is_chosen].to(needed.device)

    def forward(self, answers: Tensor, weights: Tensor, ignored: Tensor, luck: Tensor, **inputs: Tensor) -> Tensor:
        """The mean cross-entropy. `answers` and `ignored` are `(2, entries)`: a seed's number, and a term's id."""
        tokens = Tokens(inputs["input_ids"], inputs["attention_mask"], inputs["seed_mask"])
        facts = SeedFacts(inputs["seed_term_ids"], inputs["seed_is_capitalized"])
        term_ids, log_weights = self._candidates(torch.cat([answers[1], ignored[1]]), int(luck))
        vectors, biases = self.model.terms(term_ids)
        # On a CPU, the fused attention's backward pass would take a third of the step.
        attention = sdpa_kernel(SDPBackend.MATH) if weights.is_cpu else nullcontext()
        with attention, torch.autocast("cpu", enabled=weights.is_cpu and has_fast_bfloat16()):
            queries = self.model.encoder(tokens, facts, self.model.terms)
            logits = torch.addmm(biases + log_weights, queries, vectors.T)
        with torch.no_grad():
            logits[ignored[0], torch.searchsorted(term_ids, ignored[1])] = -torch.inf
        return sparse_cross_entropy(logits, answers[0], torch.searchsorted(term_ids, answers[1]), weights)

    def optimizers(self, sparse: bool) -> list[Optimizer]:
        """Each group has a "pace", by which to multiply the learning rate."""
        encoder, terms = self.model.encoder, self.model.terms
        words = encoder.reader.backbone.get_input_embeddings()
        words.sparse = terms.vectors.sparse = terms.biases.sparse = sparse
        tables = {_WORD_PACE: [words.weight], _TERM_PACE: [terms.vectors.weight, terms.biases.weight]}
        layers = {
            1.0: [weight for weight in encoder.reader.parameters() if weight is not words.weight],
            _FUSION_PACE: [weight for name, weight in encoder.named_parameters() if not name.startswith("reader.")],
        }
        return [
            kind([{"params": weights, "pace": pace} for pace, weights in paces.items()], betas=(0.9, 0.99), fused=True)
            for kind, paces in ((RowAdam if sparse else Adam, tables), (Adam, layers))
        ]


@torch.no_grad()
def refit_speller(model: CaseModel, tokenizer: CaseTokenizer) -> None:
    """The transformer now reads spellings differently, so find anew the map from those readings to term vectors."""
    readings, capitals, terms = [], [], model.eval().terms
    for first in range(0, len(tokenizer.terms), _TERMS_AT_ONCE):
        queries = [Query("", term, "") for term in tokenizer.terms[first : first + _TERMS_AT_ONCE]]
        inputs = tokenizer.encode_queries(queries, window=0).to(model.device)
        readings.append(model.encoder.reader.spellings(inputs["input_ids"], inputs["attention_mask"].bool()))
        capitals.append(inputs["seed_is_capitalized"])
    terms.mean_reading += terms.features(torch.cat(readings), torch.cat(capitals))[:, :-1].mean(0)
    features = nn.functional.pad(terms.features(torch.cat(readings), torch.cat(capitals)), (0, 1), value=1).double()
    products = features.T @ features + _RIDGE * torch.eye(features.shape[1], device=model.device)
    solution = torch.linalg.solve(products, features.T @ terms.vectors.weight.double()).T
    terms.speller.weight.copy_(solution[:, :-1])
    terms.speller.bias.copy_(solution[:, -1])
