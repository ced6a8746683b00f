"""The query encoder that reads with a pretrained transformer."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoConfig, AutoModel

from case_hf.configuration import CaseConfig
from case_hf.errors import InputError
from case_hf.layers.encoders import QueryEncoder
from case_hf.layers.inputs import Readings, SeedFacts, Tokens, pack_left
from case_hf.layers.low_precision import has_fast_int8
from case_hf.layers.reader import Reader
from case_hf.layers.term_vectors import SpelledTerms
from case_hf.lexicon import NO_TERM

# A seed typed as "apple" may still mean Apple.
_OTHER_CASE_SHARE = 0.3


class TransformerEncoder(QueryEncoder):
    """Reads the sentence, and joins that to the seed's own term vector, or else to one from its spelling.

    With a mask token for the seed, one reading serves every seed of a list. With the seed in place, one pass serves
    every seed of a sentence, if `seed_mask` numbers them, and the transformer itself can tell the seed's sense.
    """

    mean_context: Tensor

    def __init__(self, config: CaseConfig) -> None:
        super().__init__(config)
        if config.backbone is None or config.mask_token_id is None:
            raise InputError("The transformer encoder needs backbone and mask_token_id in its CaseConfig.")
        self.output_size, self.mask_token_id = config.hidden_size, config.mask_token_id
        backbone = AutoModel.from_config(AutoConfig.for_model(**config.backbone), dtype=torch.float32)
        self.reader, self._low_precision = Reader(backbone, config.low_precision), config.low_precision
        self.register_buffer("mean_context", torch.zeros(self.reader.context_size))
        self.from_seed = nn.Linear(2 * config.hidden_size + 2, config.fusion_size)
        self.from_context = nn.Linear(self.reader.context_size, config.fusion_size)
        self.from_both = nn.Linear(config.fusion_size, config.hidden_size)
        self.seed_shortcut = nn.Linear(config.hidden_size, config.hidden_size, bias=False)
        self.context_shortcut = nn.Linear(config.fusion_size, config.hidden_size, bias=False)
        self.masks_seed = config.masks_seed
        if not self.masks_seed:
            self.from_seed_tokens = nn.Linear(self.reader.spelling_size, config.hidden_size)

    def term_vectors(self, num_terms: int) -> SpelledTerms:
        terms = SpelledTerms(num_terms, self.output_size, self.reader.spelling_size)
        terms.in_8_bits = self._low_precision is not False and has_fast_int8()
        return terms

    def context_features(self, contexts: Tensor) -> Tensor:
        parts = contexts.float().unflatten(1, (-1, self.reader.spelling_size))
        return functional.layer_norm(parts, parts.shape[-1:]).flatten(1) - self.mean_context

    def read_seeds(self, tokens: Tokens) -> Tensor:
        """The reading of each seed alone, between its row's opening and closing tokens."""
        keep = tokens.seed_mask.bool().clone()
        keep[:, 0] = True
        keep.scatter_(1, tokens.attention_mask.sum(1, keepdim=True) - 1, True)
        return self.reader.spellings(*pack_left(tokens.input_ids, keep))

    def _read(self, tokens: Tokens, is_known: Tensor) -> Readings:
        queries = torch.arange(len(is_known), device=is_known.device)
        if not self.masks_seed:
            return Readings(
                self.reader.contexts(tokens.input_ids, tokens.attention_mask.bool(), tokens.seed_mask), queries
            )
        is_seed = tokens.seed_mask.bool()
        is_gap = is_seed & (is_seed.cumsum(1) == 1)
        keep = (tokens.attention_mask.bool() & ~is_seed) | is_gap
        input_ids, is_token = pack_left(tokens.input_ids.masked_fill(is_seed, self.mask_token_id), keep)
        contexts = self.reader.contexts(input_ids, is_token, pack_left(is_gap, keep)[0])
        spellings = contexts.new_zeros(len(queries), self.reader.spelling_size)
        if not is_known.all():
            spellings[~is_known] = self.read_seeds(Tokens(*(part[~is_known] for part in tokens)))
        return Readings(contexts, queries, spellings)

    def forward(self, text: Tokens | Readings, facts: SeedFacts | None, terms: SpelledTerms) -> Tensor:
        if facts is None:
            unknown = torch.full((len(text[1]), 3), NO_TERM, device=text[1].device)
            facts = SeedFacts(unknown, torch.zeros_like(unknown[:, 0]))
        is_term = facts.term_ids != NO_TERM
        is_known = is_term[:, 0]
        readings = text if isinstance(text, Readings) else self._read(text, is_known)

        distinct, positions = facts.term_ids.clamp(min=0).unique(return_inverse=True)
        own, other_case, head = (functional.embedding(positions, terms(distinct)[0]) * is_term[..., None]).unbind(1)
        unknown = (~is_known).nonzero().squeeze(1)
        features = self.context_features(readings.contexts).to(own)
        if readings.spellings is None:
            spelled = self.from_seed_tokens(features[unknown].chunk(3, dim=1)[1])
        else:
            spelled = terms.spell(readings.spellings[unknown], facts.is_capitalized[unknown])
        seeds = (own + _OTHER_CASE_SHARE * is_term[:, 1:2] * (other_case - own)).index_add(0, unknown, spelled.to(own))

        flags = torch.stack([facts.is_capitalized.to(seeds), is_known.to(seeds)], dim=1)
        contexts = self.from_context(features)
        both = self.from_seed(2 * torch.cat([seeds, head, flags], dim=1)) + contexts.index_select(
            0, readings.sentence_of
        )
        topics = self.context_shortcut(contexts).index_select(0, readings.sentence_of)
        return self.seed_shortcut(seeds) + topics + self.from_both(functional.gelu(both))
