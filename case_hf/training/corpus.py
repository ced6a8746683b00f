"""The training split as arrays of token ids, from which batches are cut with no further text work."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from case_hf.data.folder import ListRow
from case_hf.layers.loss import NO_LABEL
from case_hf.terms import in_other_number
from case_hf.tokenization import MAX_SEED_TOKENS, CaseTokenizer, WordSplitter, near_seed
from case_hf.training.labels import Labels

ABSENT = -1
# Longer lists are cut into even pieces: the cost of a list grows with the square of its length.
MAX_LIST_TERMS = 12
_CHUNK = 20_000
_MAX_CONTEXT_WORDS = 25_000

Ids = NDArray[np.int32]


@dataclass
class TrainingLists:
    """Every matrix is padded with `ABSENT`."""

    left: Ids  # (lists, window): tokens before the list
    right: Ids  # (lists, window)
    members: Ids  # (lists, MAX_LIST_TERMS): spelling numbers
    tokens: Ids  # (spellings, MAX_SEED_TOKENS)
    label: Ids  # (spellings,): a term id, or NO_LABEL
    other_number: Ids  # (spellings,): the spelling in the other number
    term_counts: NDArray  # (terms,)
    spellings: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.members)


def padded(rows: Sequence[Sequence[int]], width: int) -> Ids:
    matrix = np.full((len(rows), width), ABSENT, dtype=np.int32)
    lengths = np.fromiter(map(len, rows), dtype=np.int64, count=len(rows))
    matrix[np.arange(width) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), dtype=np.int32)
    return matrix


def _count_words(texts: Iterable[str]) -> Counter[str]:
    splitter, words = WordSplitter(), Counter[str]()
    for piece, count in Counter(chain.from_iterable(map(str.split, texts))).items():
        for word in splitter.words_of(piece):
            words[word] += count
    return words


def word_vocabulary(
    rows: Sequence[ListRow], labels: Labels, window: int, min_count: int | None = None
) -> tuple[list[str], list[str]]:
    """The common context words, or all that reach `min_count`; and the words of terms."""
    context = _count_words(side for row in rows for side in near_seed(row.left, row.right, window))
    # Words seen once stay unknown, so that the model learns what to do with an unknown word.
    commonest = context.most_common(None if min_count else _MAX_CONTEXT_WORDS)
    context_words = [word for word, count in commonest if count >= (min_count or 2)]
    term_words = _count_words(chain(labels.id_of, labels.terms))
    other_forms = _count_words(map(in_other_number, labels.terms))
    return context_words, [*term_words, *filter(context.__contains__, other_forms)]


def list_pieces(terms: list[str], labels: Labels) -> list[list[str]]:
    """The parts of a list that can be learned from: each has a label to predict, and another term to be its seed."""
    terms = list({labels.id_of.get(term, term): term for term in terms}.values())
    count = -(-len(terms) // MAX_LIST_TERMS)
    pieces = (terms[i * len(terms) // count : (i + 1) * len(terms) // count] for i in range(count))
    return [piece for piece in pieces if len(piece) > 1 and any(term in labels.id_of for term in piece)]


def encode_lists(rows: Sequence[ListRow], labels: Labels, tokenizer: CaseTokenizer, window: int) -> TrainingLists:
    pieces = [(row, piece) for row in rows for piece in list_pieces(row.terms, labels)]
    number_of: dict[str, int] = {}
    members = padded([[number_of.setdefault(t, len(number_of)) for t in piece] for _, piece in pieces], MAX_LIST_TERMS)

    left, right = np.empty((2, len(pieces), window), dtype=np.int32)
    for start in range(0, len(pieces), _CHUNK):
        sides = tokenizer.context_ids([(row.left, row.right) for row, _ in pieces[start : start + _CHUNK]], window)
        left[start : start + _CHUNK] = padded([ids for ids, _ in sides], window)
        right[start : start + _CHUNK] = padded([ids for _, ids in sides], window)

    listed = list(number_of)
    others = [number_of.setdefault(in_other_number(t) if t in labels.id_of else t, len(number_of)) for t in listed]
    spellings = list(number_of)
    tokens = np.concatenate(
        [
            padded(tokenizer.phrase_ids(spellings[i : i + _CHUNK]), MAX_SEED_TOKENS)
            for i in range(0, len(spellings), _CHUNK)
        ]
    )
    label = np.array([labels.id_of.get(spelling, NO_LABEL) for spelling in listed], dtype=np.int32)
    return TrainingLists(
        left, right, members, tokens, label, np.array(others, np.int32), np.array(labels.counts), spellings
    )
