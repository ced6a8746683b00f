"""Which words of a sentence drove an answer, found by taking each out in turn."""

import re
from collections.abc import Sequence
from typing import TypedDict

import torch

from case_hf.queries import Query
from case_hf.scoring import Candidates, Scorer, Steering

_WORD = re.compile(r"[\w\u0300-\u036f]+(?:['’]\w+|\+\+|#)?")
# Smaller changes of a log-probability are rounding.
_MIN_EFFECT = 1e-3


class Evidence(TypedDict):
    word: str
    weight: float


def find_evidence(
    scorer: Scorer, query: Query, columns: Sequence[int], steering: Steering, candidates: Candidates | None
) -> list[list[Evidence]]:
    """For each column, the words without which it would be less likely, with their shares of that loss."""
    # Cut first, so that no word from beyond the window takes the place of one that was taken out.
    left, right = scorer.tokenizer.visible(query.left, query.right, scorer.model.config.context_window)
    words, variants = [], [Query(left, query.seed, right)]
    for match in _WORD.finditer(left):
        words.append(match[0])
        variants.append(Query(left[: match.start()] + left[match.end() :], query.seed, right))
    for match in _WORD.finditer(right):
        words.append(match[0])
        variants.append(Query(left, query.seed, right[: match.start()] + right[match.end() :]))
    scores = scorer.log_probabilities(scorer.encode(steering.rows(variants)), steering, candidates)[:, list(columns)]
    effects = (scores[:1] - scores[1:]).T
    effects = torch.where(effects > _MIN_EFFECT, effects, 0)
    shares = effects / effects.sum(1, keepdim=True).clamp(min=_MIN_EFFECT)
    ranked = (sorted(zip(words, row, strict=True), key=lambda pair: -pair[1]) for row in shares.tolist())
    return [[Evidence(word=word, weight=weight) for word, weight in pairs if weight] for pairs in ranked]
