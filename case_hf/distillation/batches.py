"""The student's batches. Each is a function of the random seed and the step alone, so a run resumes exactly."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from case_hf.distillation.lessons import Lessons, terms_in
from case_hf.distillation.options import DistillationOptions
from case_hf.distillation.sentences import Sentence
from case_hf.lexicon import NO_TERM
from case_hf.queries import Query
from case_hf.tokenization import MAX_SEED_TOKENS, CaseTokenizer

# Shares of the sentences that are lower-cased, and that also give a bare seed and a search query.
_LOWER_CASE, _BARE_SEED, _SEARCH_QUERY = 0.25, 0.3, 0.12
_HIDDEN_TERM = 0.08  # of the seeds, which must then be known by their spelling
_LIST_WEIGHT = 0.3  # of the terms that a seed was really listed with, in its answer

Answer = tuple[NDArray[np.int32], NDArray[np.float32]]  # term ids and their weights


class _Row(NamedTuple):
    sentence: Sentence
    answers: list[Answer]
    ignored: list[int]  # terms that are neither right nor wrong


def _entries(columns: Sequence[Sequence[int] | NDArray]) -> Tensor:
    """`(2, entries)`: the places in a matrix with these columns in each row."""
    rows = np.arange(len(columns)).repeat(list(map(len, columns)))
    return torch.from_numpy(np.stack([rows, np.concatenate(columns).astype(np.int64)]))


def _cut(row: _Row, draw: random.Random, words: int) -> _Row:
    """One of the seeds with `words` of its neighbours. Its answers from many sentences teach it their average."""
    number, on_left = draw.randrange(len(row.answers)), draw.randint(0, words)
    query = row.sentence.query(row.sentence.seeds[number])
    before, after = query.left.split(), query.right.split()
    left = "".join(f"{word} " for word in before[max(0, len(before) - on_left) :])
    text = " ".join([left + query.seed, *after[: words - on_left]])
    return _Row(Sentence(text, [(len(left), len(left + query.seed))], {}), [row.answers[number]], row.ignored)


class StudentBatches:
    """`lists` are rehearsed as bare seeds, one for each sentence: most rare terms are in no lesson."""

    def __init__(
        self, lessons: Lessons, lists: Sequence[list[str]], tokenizer: CaseTokenizer, options: DistillationOptions
    ) -> None:
        self._lessons, self._lists, self._tokenizer, self._options = lessons, lists, tokenizer, options
        self._firsts = np.cumsum([0, *(len(sentence.seeds) for sentence in lessons.sentences)])
        self._lengths = np.array(list(map(len, tokenizer.token_ids([each.text for each in lessons.sentences])))) // 3
        self.steps_per_epoch = -(-len(lessons.sentences) // options.batch_size)
        self._order = lru_cache(maxsize=1)(self._shuffle)

    def _shuffle(self, epoch: int) -> list[NDArray[np.int64]]:
        """The sentences of each step. They are of like length, so that they need little padding."""
        random, size = np.random.default_rng([self._options.random_seed, epoch]), self._options.batch_size
        order = np.argsort(self._lengths + random.random(len(self._lengths)))
        return [order[step * size : (step + 1) * size] for step in random.permutation(self.steps_per_epoch)]

    def _listed(self, terms: Sequence[str], weight: float) -> Answer:
        term_ids = np.array([i for i in map(self._tokenizer.lexicon.find, terms) if i != NO_TERM], dtype=np.int32)
        return term_ids, np.full(len(term_ids), weight / max(len(term_ids), 1), dtype=np.float32)

    def _lesson(self, number: int) -> _Row:
        sentence, answers = self._lessons.sentences[number], []
        for row, seed in enumerate(sentence.seeds, self._firsts[number]):
            taught = self._lessons.probabilities[row].astype(np.float32)
            term_ids, weights = self._listed(sentence.listed.get(seed, ()), _LIST_WEIGHT)
            taught *= (1 - weights.sum()) / taught.sum()
            answers.append((np.append(self._lessons.term_ids[row], term_ids), np.append(taught, weights)))
        return _Row(sentence, answers, terms_in(sentence, self._tokenizer.lexicon))

    def _rehearsal(self, draw: random.Random) -> _Row:
        terms = draw.choice(self._lists)
        seed, *others = draw.sample(terms, len(terms))
        sentence = Sentence(seed, [(0, len(seed))], {})
        return _Row(sentence, [self._listed(others, 1)], self._tokenizer.lexicon.variants(seed))

    def _rows(self, number: int, draw: random.Random) -> Iterator[_Row]:
        yield (lesson := self._lesson(number))
        yield self._rehearsal(draw)
        if draw.random() < _BARE_SEED:
            yield _cut(lesson, draw, 0)
        if draw.random() < _SEARCH_QUERY:
            yield _cut(lesson, draw, draw.randint(1, 3))

    def _encode(self, sentences: Sequence[Sentence], draw: random.Random) -> dict[str, Tensor]:
        texts: list[list[str]] = []
        queries: list[Query] = []
        for sentence in sentences:
            lowered = sentence.text.lower()
            if draw.random() < _LOWER_CASE and len(lowered) == len(sentence.text):
                sentence = sentence._replace(text=lowered)
            edges = [0, *chain.from_iterable(sentence.seeds), len(sentence.text)]
            texts.append([sentence.text[start:end] for start, end in pairwise(edges)])
            queries += map(sentence.query, sentence.seeds)
        tokens, unknown = (
            iter(self._tokenizer.token_ids(list(chain.from_iterable(texts)))),
            self._tokenizer.unk_token_id,
        )
        rows = [
            [(next(tokens)[:MAX_SEED_TOKENS] or [unknown]) if i % 2 else next(tokens) for i in range(len(parts))]
            for parts in texts
        ]
        inputs = dict(self._tokenizer.lay_out(rows, queries))
        inputs["seed_term_ids"][torch.tensor([draw.random() < _HIDDEN_TERM for _ in queries]), :2] = NO_TERM
        return inputs

    def at(self, step: int, part: int = 0, parts: int = 1) -> dict[str, Tensor]:
        """One part of a step, as the arguments of a `Student`."""
        epoch, position = divmod(step, self.steps_per_epoch)
        chosen, draw = self._order(epoch)[position], random.Random(f"{self._options.random_seed} {step} {part}")
        # A part with no sentence left repeats one, since all processes must take part in every step.
        rows = [row for number in chosen[part % len(chosen) :: parts] for row in self._rows(number, draw)]
        term_ids, weights = zip(*(answer for row in rows for answer in row.answers), strict=True)
        return self._encode([row.sentence for row in rows], draw) | {
            "answers": _entries(term_ids),
            "weights": torch.from_numpy(np.concatenate(weights)),
            "ignored": _entries([row.ignored for row in rows for _ in row.answers]),
            "luck": torch.tensor(draw.getrandbits(62)),
        }
