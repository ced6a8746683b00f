"""Group the uses of a word by sense: uses of one sense have the same siblings."""

from transformers import pipeline

import case_hf  # noqa: F401

SENTENCES = [
    "He plays bass in a jazz band.",
    "We caught a bass in the lake.",
    "The song opens with a bass and a steady beat.",
    "Anglers stock the reservoir with bass.",
]

expand = pipeline("context-expansion")
senses: list[tuple[list[str], list[str]]] = []
for sentence, results in zip(SENTENCES, expand(SENTENCES, seed="bass"), strict=True):
    siblings = [result["term"] for result in results]
    for known, uses in senses:
        if len(set(known) & set(siblings)) >= len(siblings) / 2:
            uses.append(sentence)
            break
    else:
        senses.append((siblings, [sentence]))

for siblings, uses in senses:
    print(f"Like {', '.join(siblings[:3])}:", *uses, sep="\n  ")
