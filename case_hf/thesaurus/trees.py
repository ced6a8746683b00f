"""A parsed corpus, as arrays."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from case_hf.errors import InputError

# Paths grow with the square of a sentence's length.
MAX_SENTENCE_TOKENS = 2000
_NOUN_TAGS = ("NOUN", "PROPN")


class Token(NamedTuple):
    form: str
    lemma: str
    tag: str  # a Universal Dependencies part of speech
    head: int  # counted from 1 in the sentence, or 0 for the root
    label: str


Tree = list[Token]


@dataclass
class Treebank:
    """The arrays have one entry for each token."""

    lemmas: list[str]  # in lower case
    spellings: list[str]  # each lemma as it is usually written when it is a noun
    labels: list[str]
    lemma: NDArray[np.int32]
    label: NDArray[np.int32]
    head: NDArray[np.int32]  # the distance to it; 0 for a root
    sentence: NDArray[np.int32]
    is_noun: NDArray[np.bool_]
    is_word: NDArray[np.bool_]  # not punctuation
    sources: Sequence[str] = ()

    def parts(self, tokens: int) -> Iterator[slice]:
        """Whole sentences, about this many tokens at a time."""
        cuts = np.unique(np.searchsorted(self.sentence, self.sentence[::tokens])).tolist()
        return map(slice, cuts, [*cuts[1:], len(self.sentence)])


def collect(trees: Iterable[Tree], sources: Sequence[str] = ()) -> Treebank:
    lemma_ids, label_ids = (defaultdict[str, int](count().__next__) for _ in range(2))
    lemma, label, head, lengths = (array("i") for _ in range(4))
    is_noun, is_word, written = bytearray(), bytearray(), Counter[str]()
    for tree in trees:
        lengths.append(len(tree))
        for place, token in enumerate(tree, 1):
            lemma.append(lemma_ids[token.lemma.lower()])
            label.append(label_ids[token.label])
            head.append(token.head and token.head - place)
            is_word.append(token.tag not in ("PUNCT", "SPACE"))
            is_noun.append(noun := token.tag in _NOUN_TAGS and any(map(str.isalpha, token.lemma)))
            if noun:
                written[token.lemma] += 1
    if not written:
        problem = "no noun" if lengths else "no sentence"
        raise InputError(
            f"Found {problem} in {', '.join(sources[:3]) or 'the corpus'}. Give English text or tagged CoNLL-U."
        )
    usual = {spelling.lower(): spelling for spelling, _ in reversed(written.most_common())}
    return Treebank(
        list(lemma_ids),
        [usual.get(word, word) for word in lemma_ids],
        list(label_ids),
        np.array(lemma, dtype=np.int32),
        np.array(label, dtype=np.int32),
        np.array(head, dtype=np.int32),
        np.repeat(np.arange(len(lengths), dtype=np.int32), lengths),
        np.frombuffer(is_noun, dtype=bool),
        np.frombuffer(is_word, dtype=bool),
        sources,
    )
