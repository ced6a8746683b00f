"""From scores to a list of distinct terms. Every model and baseline ends here."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import torch
from torch import Tensor

from case_hf.terms import term_key

_GROUP = 32
T = TypeVar("T")


def distinct_terms(
    ranked: Iterable[tuple[str, T]], is_unwanted: Callable[[str], bool], top_k: int
) -> list[tuple[str, T]]:
    """The first `top_k` wanted terms, with one variant of each."""
    best: dict[str, tuple[str, T]] = {}
    for term, details in ranked:
        if (key := term_key(term)) not in best and not is_unwanted(term):
            best[key] = term, details
            if len(best) == top_k:
                break
    return list(best.values())


def top_scores(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`scores.topk(count)`, found sooner: the best scores lie in the groups with the best maxima."""
    height, width = scores.shape
    groups = width // _GROUP
    if groups < 8 * count:
        return scores.topk(min(count, width))
    best_groups = scores[:, : groups * _GROUP].unflatten(1, (_GROUP, groups)).amax(1).topk(count, sorted=False).indices
    members = best_groups[:, None] + groups * torch.arange(_GROUP, device=scores.device)[:, None]
    left_over = torch.arange(groups * _GROUP, width, device=scores.device).expand(height, -1)
    columns = torch.cat([members.flatten(1), left_over], dim=1)
    values, places = scores.gather(1, columns).topk(count)
    return values, columns.gather(1, places)


def ranked_rows(scores: Tensor, expected: int) -> list[Iterator[tuple[int, float]]]:
    """Each row's columns and scores, best first. Little more than `expected` are sorted, unless more are read."""
    values, columns = top_scores(scores, 2 * expected + 10)

    def row(i: int, top_columns: list[int], top_values: list[float]) -> Iterator[tuple[int, float]]:
        yield from zip(top_columns, top_values, strict=True)
        # Ties may sort another way here, so start again; the caller drops repeats.
        count = len(top_columns)
        while count < scores.shape[1]:
            count = min(8 * count, scores.shape[1])
            more_values, more_columns = scores[i].topk(count)
            yield from zip(more_columns.tolist(), more_values.tolist(), strict=True)

    return [row(i, *top) for i, top in enumerate(zip(columns.tolist(), values.tolist(), strict=True))]


def variant_of(seed: str) -> Callable[[str], bool]:
    key = term_key(seed)
    return lambda term: term_key(term) == key
