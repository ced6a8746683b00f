"""What each seed's answer should be: the starting model's and a teacher's, multiplied. Made in parts that last."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from accelerate import PartialState
from numpy.typing import NDArray
from torch import Tensor
from tqdm.auto import tqdm

from case_hf.data.folder import ListRow
from case_hf.data.words import tokenize
from case_hf.distillation.sentences import Sentence, find_seeds
from case_hf.distillation.teacher import Teacher
from case_hf.lexicon import Lexicon
from case_hf.pipeline import ContextExpansionPipeline
from case_hf.ranking import top_scores

ANSWER_SIZE = 64
# A product keeps what both agree on: the model knows what people list, and the teacher what suits the sentence.
_MODEL_POWER, _TEACHER_POWER = 0.4, 0.75
_LEAST_PROBABILITY = 1e-7
_WINDOW = 8  # the starting model reads once for each seed, so a short window saves much
_SENTENCES_PER_PART, _SENTENCES_AT_ONCE = 2048, 16


class Lessons(NamedTuple):
    """The answers have a row for each seed, by sentence and then by place."""

    sentences: list[Sentence]
    term_ids: NDArray[np.int32]  # (seeds, ANSWER_SIZE at most)
    probabilities: NDArray[np.float16]


def terms_in(sentence: Sentence, lexicon: Lexicon) -> list[int]:
    """The pipeline never proposes these, so nothing needs to be learned about them."""
    words = [word for tokens in tokenize(sentence.text) for word in tokens.words]
    phrases = [*words, *(sentence.text[start:end] for start, end in sentence.seeds)]
    return sorted({term_id for phrase in phrases for term_id in lexicon.variants(phrase)})


def with_teacher(logits: Tensor, term_ids: Tensor, probabilities: Tensor) -> Tensor:
    """Share out anew, in place, the weight that `logits` give to the teacher's terms. Other terms keep theirs."""
    own = logits[:, term_ids]
    product = _MODEL_POWER * own + _TEACHER_POWER * (probabilities + _LEAST_PROBABILITY).log()
    return logits.index_copy_(1, term_ids, product.log_softmax(1) + own.logsumexp(1, keepdim=True))


@torch.no_grad()
def _answers(
    sentences: Sequence[Sentence], start: ContextExpansionPipeline, teacher: Teacher, draw: random.Random
) -> Iterator[tuple[int, tuple[Tensor, Tensor]]]:
    """Each sentence's number, with the terms and probabilities for its seeds."""
    model, tokenizer, prompts = start.model, start.tokenizer, teacher.prompts(sentences, draw)
    order = sorted(range(len(sentences)), key=lambda i: len(prompts[i]))
    for first in range(0, len(order), _SENTENCES_AT_ONCE):
        numbers = order[first : first + _SENTENCES_AT_ONCE]
        queries = [sentences[i].query(seed) for i in numbers for seed in sentences[i].seeds]
        inputs = tokenizer.encode_queries(queries, min(_WINDOW, model.config.context_window)).to(model.device)
        logits = model(**inputs, linked=False).logits
        sizes = [len(sentences[i].seeds) for i in numbers]
        taught = teacher.probabilities([prompts[i] for i in numbers])
        present = [terms_in(sentences[i], tokenizer.lexicon) for i in numbers]
        for rows, term_ids in zip(logits.split(sizes), present, strict=True):
            rows[:, term_ids] = -1e4
        values, columns = top_scores(with_teacher(logits, teacher.term_ids, taught).log_softmax(1), ANSWER_SIZE)
        yield from zip(numbers, zip(columns.split(sizes), values.exp().split(sizes), strict=True), strict=True)


def prepare_lessons(
    sources: Sequence[ListRow | str],
    start: ContextExpansionPipeline,
    teachers: Sequence[str],
    folder: Path,
    random_seed: int,
) -> Lessons:
    """Teachers take turns, and so do processes. Parts that are in `folder` are not made again."""
    state, lexicon = PartialState(), start.tokenizer.lexicon
    teacher_named = cache(lambda name: Teacher(name, lexicon.terms, start.model.device))
    weights = hashlib.blake2b(start.model.terms.vectors.weight.detach().cpu().numpy().tobytes(), digest_size=12)
    folder.mkdir(parents=True, exist_ok=True)
    sentences, paths = [], []
    firsts = range(0, len(sources), _SENTENCES_PER_PART)
    for number, first in enumerate(
        tqdm(firsts, "Asking", unit="part", disable=None if state.is_main_process else True)
    ):
        draw, name = random.Random(f"{random_seed} {number}"), teachers[number % len(teachers)]
        part, digest = find_seeds(sources[first : first + _SENTENCES_PER_PART], lexicon, draw), weights.copy()
        if not part:
            continue
        digest.update(repr((name, random_seed, [sentence[:2] for sentence in part])).encode())
        sentences += part
        paths.append(path := folder / f"lessons-{digest.hexdigest()}.npz")
        if number % state.num_processes == state.process_index and not path.is_file():
            answers = [answer for _, answer in sorted(_answers(part, start, teacher_named(name), draw))]
            term_ids, probabilities = (torch.cat(column).cpu() for column in zip(*answers, strict=True))
            np.savez(draft := path.with_suffix(".partial.npz"), term_ids.int().numpy(), probabilities.half().numpy())
            draft.replace(path)
    state.wait_for_everyone()
    saved = [list(np.load(path).values()) for path in paths]
    return Lessons(sentences, *map(np.concatenate, zip(*saved, strict=True)))
