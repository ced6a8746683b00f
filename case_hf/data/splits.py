"""Assign documents to splits by a stable hash."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

SPLITS = ("train", "validation", "test")
HELD_OUT_SHARE = 0.05
_MAX_BLOCK_LISTS = 100


def stable_hash(text: str) -> int:
    """64 bits."""
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def sentence_id(text: str) -> str:
    """The document id of a sentence that stands for itself."""
    return f"{stable_hash(text.casefold()):016x}"


def _position(doc: str, random_seed: int) -> float:
    return stable_hash(f"{random_seed}:{doc}") / 2**64


def split_of(doc: str, random_seed: int, test_share: float) -> str:
    position = _position(doc, random_seed)
    return "validation" if position < HELD_OUT_SHARE else "test" if position >= 1 - test_share else "train"


def cut_into_blocks(docs: Sequence[str], given: Collection[str]) -> Iterator[str]:
    """Each list's document, after long ones are cut into contiguous blocks so that every split can have a share.

    A document that the user named stays whole, unless there are too few to fill the splits.
    """
    sizes = Counter(docs)
    block = min(_MAX_BLOCK_LISTS, max(1, len(docs) // 200))
    longest_whole = min(10 * _MAX_BLOCK_LISTS, len(docs) * HELD_OUT_SHARE)
    seen: Counter[str] = Counter()
    for doc in docs:
        if sizes[doc] <= max(1, longest_whole) or (doc in given and len(sizes) >= len(SPLITS)):
            yield doc
        else:
            yield f"{doc}#{seen[doc] // block}"
            seen[doc] += 1


def assign_splits(docs: Collection[str], random_seed: int, test_share: float = HELD_OUT_SHARE) -> dict[str, str]:
    """Map each document to its split. With three documents or more, no split is empty."""
    if len(docs) < len(SPLITS):
        return dict.fromkeys(docs, "train")
    splits = {doc: split_of(doc, random_seed, test_share) for doc in docs}
    if len(set(splits.values())) < len(SPLITS):
        ordered = sorted(docs, key=lambda doc: _position(doc, random_seed))
        splits |= {ordered[0]: "validation", ordered[len(ordered) // 2]: "train", ordered[-1]: "test"}
    return splits
