"""Suggest searches that keep a query's intent and change its subject."""

from transformers import pipeline

import case_hf  # noqa: F401

expand = pipeline("context-expansion")
for query, subject in [("cheap flights to Lisbon", "Lisbon"), ("violin lessons for beginners", "violin")]:
    print(query)
    for result in expand(query, seed=subject, top_k=4):
        print("  ", result["sequence"])
