"""Assign documents to splits by a stable hash."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

SPLITS = ("train", "validation", "test")
_HELD_OUT_SHARE = 0.05
_MAX_BLOCK_LISTS = 100


def _position(doc: str, random_seed: int) -> float:
    digest = hashlib.blake2b(f"{random_seed}:{doc}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) / 2**64


def cut_into_blocks(docs: Sequence[str], given: Collection[str]) -> Iterator[str]:
    """Each list's document, after long ones are cut into contiguous blocks so that every split can have a share.

    A document that the user named stays whole, unless there are too few to fill the splits.
    """
    sizes = Counter(docs)
    block = min(_MAX_BLOCK_LISTS, max(1, len(docs) // 200))
    longest_whole = min(10 * _MAX_BLOCK_LISTS, len(docs) * _HELD_OUT_SHARE)
    seen: Counter[str] = Counter()
    for doc in docs:
        if sizes[doc] <= max(1, longest_whole) or (doc in given and len(sizes) >= len(SPLITS)):
            yield doc
        else:
            yield f"{doc}#{seen[doc] // block}"
            seen[doc] += 1


def assign_splits(docs: Collection[str], random_seed: int) -> dict[str, str]:
    """Map each document to its split. With three documents or more, no split is empty."""
    positions = {doc: _position(doc, random_seed) for doc in docs}
    if len(positions) < len(SPLITS):
        return dict.fromkeys(positions, "train")
    splits = {
        doc: "validation" if position < _HELD_OUT_SHARE else "test" if position >= 1 - _HELD_OUT_SHARE else "train"
        for doc, position in positions.items()
    }
    ordered = sorted(positions, key=positions.__getitem__)
    if len(set(splits.values())) < len(SPLITS):
        splits |= {ordered[0]: "validation", ordered[len(ordered) // 2]: "train", ordered[-1]: "test"}
    return splits
