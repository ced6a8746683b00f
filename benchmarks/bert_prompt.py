"""The peer: BERT-base filling "SEED, [MASK], and others" inside the sentence, through `fill-mask`."""

from collections.abc import Sequence

from transformers import pipeline

from case_hf.queries import Query
from case_hf.ranking import distinct_terms, variant_of

BERT = "google-bert/bert-base-uncased"


class BertRanker:
    def __init__(self, batch_size: int = 1) -> None:
        self.fill_mask, self.batch_size = pipeline("fill-mask", model=BERT, device="cpu"), batch_size

    def rank(self, queries: Sequence[Query], top_k: int) -> list[list[str]]:
        prompts = [f"{query.left}{query.seed}, [MASK], and others{query.right}" for query in queries]
        answers = self.fill_mask(prompts, top_k=top_k, batch_size=self.batch_size)
        rankings = []
        for query, fills in zip(queries, [answers] if len(prompts) == 1 else answers, strict=True):
            words = ((fill["token_str"], None) for fill in fills if fill["token_str"].isalpha())
            rankings.append([word for word, _ in distinct_terms(words, variant_of(query.seed), top_k)])
        return rankings
