"""From scores to a list of distinct terms. Every model and baseline ends here."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from torch import Tensor

from case_hf.terms import term_key


def distinct_terms(
    ranked: Iterable[tuple[str, float]], is_unwanted: Callable[[str], bool], top_k: int
) -> list[tuple[str, float]]:
    """The first `top_k` wanted terms, with one variant of each."""
    best: dict[str, tuple[str, float]] = {}
    for term, score in ranked:
        if (key := term_key(term)) not in best and not is_unwanted(term):
            best[key] = term, score
            if len(best) == top_k:
                break
    return list(best.values())


def ranked_rows(scores: Tensor, terms: Sequence[str], expected: int) -> list[Iterator[tuple[str, float]]]:
    """Each row's terms, best first. Only a little more than `expected` are sorted, unless more are read."""
    values, indices = scores.topk(min(2 * expected + 10, len(terms)))

    def row(i: int, top_ids: list[int], top_values: list[float]) -> Iterator[tuple[str, float]]:
        yield from zip(map(terms.__getitem__, top_ids), top_values, strict=True)
        # Ties may sort another way here, so start again; the caller drops repeats.
        all_values, all_ids = scores[i].sort(descending=True, stable=True)
        yield from zip(map(terms.__getitem__, all_ids.tolist()), all_values.tolist(), strict=True)

    return [row(i, *top) for i, top in enumerate(zip(indices.tolist(), values.tolist(), strict=True))]


def variant_of(seed: str) -> Callable[[str], bool]:
    key = term_key(seed)
    return lambda term: term_key(term) == key
