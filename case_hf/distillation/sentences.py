"""The sentences to learn from, each with several seeds, so that one pass of a network serves them all."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from case_hf.data.folder import ListRow
from case_hf.data.phrases import NOUNS, phrase_before
from case_hf.data.words import Tokens, tokenize
from case_hf.lexicon import NO_TERM, Lexicon
from case_hf.queries import Query
from case_hf.terms import tidy

MAX_WORDS, _MAX_CHARS = 32, 320
_NO_CUE = 0.6
_MAX_SEEDS = 5
# Shares of the longer noun phrases whose seed is the whole phrase, and a noun before the last.
_WHOLE_PHRASE, _MODIFIER = 0.2, 0.2
# Below this count, a word is no more worth seeking for being rarer.
_RARE_WORD = 200
_WORD = re.compile(r"\b[a-z]{3,}\b")

Span = tuple[int, int]


class Sentence(NamedTuple):
    text: str
    seeds: list[Span]  # in order, and apart
    listed: dict[Span, list[str]]  # for the seed that stands for a list: the rest of it

    def query(self, seed: Span) -> Query:
        return Query(self.text[: seed[0]], self.text[slice(*seed)], self.text[seed[1] :])


def is_short(text: str) -> bool:
    return text.count(" ") < MAX_WORDS and len(text) <= _MAX_CHARS


def choose_rows(rows: Iterable[ListRow], lexicon: Lexicon, count: int, random_seed: int) -> list[ListRow]:
    """Draw short sentences, by how rich they are in the less common nouns. A larger `count` only adds to the end."""
    draw, kept = random.Random(random_seed), []
    for row in rows:
        row = row.without_cue() if draw.random() < _NO_CUE else row
        row = row._replace(terms=draw.sample(row.terms, len(row.terms)))
        if is_short(row.left + row.terms[0] + row.right):
            kept.append(row)
    words = [_WORD.findall(f"{row.left}{row.terms[0]}{row.right}") for row in kept]
    counts = Counter(word for sentence in words for word in sentence)
    worth = {word: max(n, _RARE_WORD) ** -0.5 for word, n in counts.items() if lexicon.variants(word)}
    richness = np.array([sum(worth.get(word, 0) for word in sentence) for sentence in words]) + _RARE_WORD**-0.5 / 2
    lengths = np.array([row.left.count(" ") + row.right.count(" ") + 10 for row in kept])
    waits = np.random.default_rng(random_seed).exponential(size=len(kept)) / (richness / lengths) ** 2
    return [kept[i] for i in waits.argsort()[:count]]


def mixed(rows: Sequence[ListRow], lines: Iterable[str], random_seed: int) -> list[ListRow | str]:
    """The short lines of text, shuffled, and then the rows."""
    short = list(dict.fromkeys(filter(is_short, filter(None, map(tidy, lines)))))
    return [*random.Random(random_seed).sample(short, len(short)), *rows]


def _ends_noun_phrase(tokens: Tokens, i: int) -> bool:
    before, tag, after = list(f"^{tokens.tags}."[i : i + 3])
    if tag not in "NSCJBZ" or after in "sn" or after in (NOUNS if tag in "NCJB" else ""):
        return False
    if tag == "J":
        return before in "dAs"
    return tag not in "BZ" or (before not in "mrtbwS" and after not in "dr")


def _seed_of(text: str, tokens: Tokens, end: int, lexicon: Lexicon, draw: random.Random) -> Span | None:
    """Mostly the longest known term that ends the noun phrase."""
    if (phrase := phrase_before(tokens, end)) is None:
        return None
    spans, kind = tokens.spans[phrase.start : end], draw.random()
    if kind < _MODIFIER and len(spans) > 1 and tokens.tags[end - 2] in "NB":
        return spans[-2]
    endings = [(start, spans[-1][1]) for start, _ in spans]
    known = (span for span in endings if lexicon.find(text[slice(*span)]) != NO_TERM)
    return endings[0] if kind > 1 - _WHOLE_PHRASE or tokens.tags[end - 1] == "C" else next(known, endings[-1])


def with_seeds(text: str, listed: dict[Span, list[str]], lexicon: Lexicon, draw: random.Random) -> Sentence:
    found = [
        seed
        for tokens in tokenize(text)
        for i in range(len(tokens.tags))
        if _ends_noun_phrase(tokens, i) and (seed := _seed_of(text, tokens, i + 1, lexicon, draw))
    ]
    seeds = list(listed)
    # The commonest words come last: there are enough of them anyway.
    for start, end in sorted(found, key=lambda span: -lexicon.find(text[slice(*span)])):
        if len(seeds) < _MAX_SEEDS and all(end <= other[0] or other[1] <= start for other in seeds):
            seeds.append((start, end))
    return Sentence(text, sorted(seeds), listed)


def find_seeds(sources: Sequence[ListRow | str], lexicon: Lexicon, draw: random.Random) -> list[Sentence]:
    """A list is cut down to its first term. Text with no noun is left out."""
    sentences = []
    for source in sources:
        if isinstance(source, str):
            sentences.append(with_seeds(source, {}, lexicon, draw))
        else:
            left, (seed, *others), right = source[:3]
            sentences.append(with_seeds(left + seed + right, {(len(left), len(left + seed)): others}, lexicon, draw))
    return [sentence for sentence in sentences if sentence.seeds]
