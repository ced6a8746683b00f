"""The peer: BERT filling "SEED, [MASK], and others" inside the sentence, through `fill-mask`."""

from collections.abc import Iterable, Sequence

from transformers import pipeline

from case_hf.errors import InputError
from case_hf.queries import Query
from case_hf.ranking import distinct_terms, variant_of
from case_hf.terms import term_key

BERT = "google-bert/bert-base-uncased"
# On each side. BERT reads 512 tokens at most.
_MAX_CHARS = 400
_FILLS_AMONG_TERMS = 200


class BertRanker:
    """It proposes alphabetic word pieces: any, or only those among `terms`."""

    def __init__(self, name: str = BERT, terms: Iterable[str] | None = None, batch_size: int = 1) -> None:
        try:
            self.fill_mask = pipeline("fill-mask", model=name, device="cpu", model_kwargs={"use_safetensors": True})
        except Exception as error:  # the Hub client, tokenizers and safetensors share no base class
            raise InputError(f"Cannot load {name}: {error}\nCheck the name and your connection.") from error
        self.batch_size, self._keys = batch_size, None if terms is None else set(map(term_key, terms))

    def _prompt(self, query: Query) -> str:
        mask = self.fill_mask.tokenizer.mask_token
        parts = query.left[-_MAX_CHARS:], query.seed, query.right[:_MAX_CHARS]
        left, seed, right = (part.replace(mask, "") for part in parts)
        return f"{left}{seed}, {mask}, and others{right}"

    def _is_wanted(self, word: str) -> bool:
        return word.isalpha() and (self._keys is None or term_key(word) in self._keys)

    def rank(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        fills = top_k if self._keys is None else min(_FILLS_AMONG_TERMS, len(self.fill_mask.tokenizer))
        answers = self.fill_mask(list(map(self._prompt, queries)), top_k=fills, batch_size=self.batch_size)
        rankings = []
        for query, answer in zip(queries, [answers] if len(queries) == 1 else answers, strict=True):
            words = ((word, None) for fill in answer if self._is_wanted(word := fill["token_str"].strip()))
            rankings.append([word for word, _ in distinct_terms(words, variant_of(query.seed), top_k)])
        return rankings
