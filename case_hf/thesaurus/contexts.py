"""Count each noun's contexts: its sentence, its neighbours, and the ends of dependency paths."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from case_hf.errors import InputError
from case_hf.thesaurus.trees import Treebank

_RADIUS = 3
_TOKENS_AT_ONCE = 200_000
_KIND = re.compile(r"sent|prox|dep(?=[123])1?2?3?")

Numbers = NDArray[np.int64]


def context_kinds(name: str) -> list[str]:
    """ "prox+dep12" is the union of prox, dep1 and dep2."""
    parts = name.lower().replace(",", "+").replace(" ", "").split("+")
    if not all(map(_KIND.fullmatch, parts)):
        raise InputError(
            f"Unknown contexts {name!r}. Choose sent, prox, dep1, dep2, dep3, or a union: dep12, prox+dep1."
        )
    kinds = (kind for part in parts for kind in ([f"dep{n}" for n in part[3:]] if part.startswith("dep") else [part]))
    return list(dict.fromkeys(kinds))


class Counts(NamedTuple):
    """Of one kind of context. A context's code is its relation's number times the number of lemmas, plus its lemma."""

    kind: str
    matrix: sparse.csr_array  # (lemmas, contexts)
    codes: Numbers

    @property
    def steps(self) -> int:
        return int(self.kind[3]) if self.kind.startswith("dep") else 1


def _neighbours(bank: Treebank, part: slice) -> Iterator[tuple[Numbers, Numbers]]:
    words = part.start + np.flatnonzero(bank.is_word[part])
    for distance in range(1, _RADIUS + 1):
        for side, (nouns, others) in enumerate(
            [(words[distance:], words[:-distance]), (words[:-distance], words[distance:])]
        ):
            is_pair = bank.is_noun[nouns] & (bank.sentence[nouns] == bank.sentence[others])
            yield nouns[is_pair], np.int64(2 * distance + side) * len(bank.lemmas) + bank.lemma[others[is_pair]]


def _paths(bank: Treebank, part: slice, length: int) -> tuple[Numbers, Numbers]:
    """A step is twice its label's number, plus one if it goes down to a dependent. A path's steps are its digits."""
    children = part.start + np.flatnonzero((bank.head[part] != 0) & bank.is_word[part])
    heads, labels = children + bank.head[children], 2 * bank.label[children].astype(np.int64)
    order = np.argsort(sources := np.concatenate([children, heads]), kind="stable")
    targets, steps = np.concatenate([heads, children])[order], np.concatenate([labels, labels + 1])[order]
    firsts = np.searchsorted(sources[order], np.arange(part.start, part.stop + 1))

    nouns = ends = before = part.start + np.flatnonzero(bank.is_noun[part])
    paths = np.zeros(len(nouns), dtype=np.int64)
    for _ in range(length):
        begins = firsts[ends - part.start]
        sizes = firsts[ends - part.start + 1] - begins
        owners = np.repeat(np.arange(len(ends)), sizes)
        edges = np.arange(len(owners)) + (begins + sizes - sizes.cumsum())[owners]
        # In a tree, a walk that never turns back visits no word twice.
        goes_on = targets[edges] != before[owners]
        owners, edges = owners[goes_on], edges[goes_on]
        nouns, before, ends = nouns[owners], ends[owners], targets[edges]
        paths = paths[owners] * 2 * len(bank.labels) + steps[edges]
    return nouns, paths * len(bank.lemmas) + bank.lemma[ends]


def _occurrences(bank: Treebank, kind: str) -> Iterator[tuple[Numbers, Numbers]]:
    """Positions of nouns, and the codes of their contexts."""
    for part in bank.parts(_TOKENS_AT_ONCE):
        if kind == "sent":
            nouns = part.start + np.flatnonzero(bank.is_noun[part])
            yield nouns, bank.sentence[nouns].astype(np.int64)
        elif kind == "prox":
            yield from _neighbours(bank, part)
        else:
            yield _paths(bank, part, int(kind[3]))


def count_contexts(bank: Treebank, kind: str) -> Counts:
    if kind.startswith("dep") and (2 * len(bank.labels)) ** int(kind[3]) * len(bank.lemmas) >= 2**63:
        raise InputError(f"The corpus has {len(bank.labels):,} dependency labels. Check its DEPREL column.")
    parts = [(bank.lemma[nouns], codes) for nouns, codes in _occurrences(bank, kind)]
    rows = np.concatenate([rows for rows, _ in parts])
    codes, columns = np.unique(np.concatenate([codes for _, codes in parts]), return_inverse=True)
    ones = np.ones(len(rows), dtype=np.float32)
    return Counts(kind, sparse.csr_array((ones, (rows, columns)), shape=(len(bank.lemmas), len(codes))), codes)


def _nested(steps: Sequence[int], word: str, labels: Sequence[str]) -> str:
    for step in reversed(steps):
        label, goes_down = labels[step // 2], step % 2
        word = f"({label} * {word})" if goes_down else f"({label} {word} *)"
    return word


def context_name(bank: Treebank, kind: str, code: int) -> str:
    """The paper's notation: "L1:the", or "(label head dependent)" with a star for the word.

    A longer path puts the middle word's own context in its place: "(nsubj (acomp * level) *)".
    """
    if kind == "sent":
        return f"sentence {code + 1}"
    relation, lemma = divmod(code, len(bank.lemmas))
    if kind == "prox":
        return f"{'LR'[relation % 2]}{relation // 2}:{bank.lemmas[lemma]}"
    base = 2 * len(bank.labels)
    steps = [relation // base**place % base for place in reversed(range(int(kind[3])))]
    return _nested(steps, bank.lemmas[lemma], bank.labels)
