"""Offer a writer other wordings of a sentence, and rank her own ideas."""

from transformers import pipeline

import case_hf  # noqa: F401

expand = pipeline("context-expansion")
for result in expand("An [owl] was circling above the field.", top_k=4):
    print(result["sequence"])

for result in expand("She planted [tulips] along the path.", candidates=["brake hose", "grape hyacinth", "daffodil"]):
    print(f"{result['score']:.1e}  {result['sequence']}")
