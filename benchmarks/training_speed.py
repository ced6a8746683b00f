"""Training speed against the paper's recipe written the plain way, side by side.

python benchmarks/training_speed.py [--data SMALL_DATASET]
"""

import argparse
import time
from collections.abc import Iterator
from itertools import chain, count, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import torch
from accelerate import Accelerator
from plain_recipe import plain_epochs

from case_hf import CaseConfig, CaseModel, CaseTokenizer, ContextExpansionPipeline
from case_hf.data.folder import Summary, read_split
from case_hf.evaluation.evaluator import examples_from, recall_at_10
from case_hf.evaluation.rankers import ModelRanker
from case_hf.tokenization import MAX_SEED_TOKENS, word_level_backend
from case_hf.training.arguments import TrainingOptions
from case_hf.training.batches import TokenBatches
from case_hf.training.corpus import ABSENT, MAX_LIST_TERMS, TrainingLists
from case_hf.training.loop import train, train_step
from case_hf.training.optimizers import build_optimizers
from case_hf.training.start import start_run

# Han et al. (2020), Table 1.
TERMS, WORDS, TERMS_PER_LIST, WINDOW = 180_684, 119_270, 3.46, 16
LISTS, ROUNDS, STEPS_PER_ROUND, PAPER_EPOCHS = 200_000, 5, 20, 10


def paper_sized_lists() -> TrainingLists:
    """Random lists with the paper's sizes, and words and terms that follow Zipf's law."""
    random = np.random.default_rng(0)

    def zipf(size: int, shape: tuple[int, ...]) -> np.ndarray:
        weights = 1 / np.arange(1, size + 1)
        return random.choice(size, shape, p=weights / weights.sum()).astype(np.int32)

    def cut(ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        return np.where(np.arange(ids.shape[1]) < lengths[:, None], ids, ABSENT)

    members = cut(zipf(TERMS, (LISTS, MAX_LIST_TERMS)), 3 + random.poisson(TERMS_PER_LIST - 3, LISTS))
    tokens = cut(random.integers(2, WORDS, (TERMS, MAX_SEED_TOKENS), np.int32), random.integers(1, 3, TERMS))
    left, right = zipf(WORDS, (2, LISTS, WINDOW))
    ids = np.arange(TERMS, dtype=np.int32)
    return TrainingLists(
        left, right, members, tokens, ids, ids, np.bincount(members[members >= 0], minlength=TERMS) + 1
    )


def tuned_steps(model: CaseModel, lists: TrainingLists) -> Iterator[int]:
    options, accelerator = TrainingOptions(), Accelerator(cpu=True)
    batches = TokenBatches(lists, CaseTokenizer(["term"], tokenizer_object=word_level_backend()), options)
    optimizers = build_optimizers(model, sparse=True)
    model, *optimizers = accelerator.prepare(model, *optimizers)
    for step in count():
        train_step(accelerator, model, optimizers, batches, step)
        yield int((lists.members[batches.chosen(step)] != ABSENT).sum())


def samples_per_second(steps: Iterator[int]) -> float:
    start = time.perf_counter()
    return sum(islice(steps, STEPS_PER_ROUND)) / (time.perf_counter() - start)


def compare_speed() -> None:
    lists = paper_sized_lists()
    config = CaseConfig(vocab_size=WORDS, context_vocab_size=WORDS, num_terms=TERMS)
    runs = chain.from_iterable(plain_epochs(CaseModel(config), lists)), tuned_steps(CaseModel(config), lists)
    _warm_up, *rounds = ([samples_per_second(run) for run in runs] for _ in range(ROUNDS + 1))
    plain, tuned = map(median, zip(*rounds, strict=True))
    print(f"samples a second on {torch.get_num_threads()} threads: plain {plain:,.0f}, tuned {tuned:,.0f}")
    print(f"tuned is {tuned / plain:.1f} times as fast")


def compare_recall(data: Path) -> None:
    options = TrainingOptions()
    with TemporaryDirectory() as output:
        tuned = max(epoch["recall@10"] for epoch in train(data, output, options).epochs)
    torch.manual_seed(0)
    model, tokenizer, lists, *_ = start_run(data, Summary.load(data), options)
    examples = list(examples_from(read_split(data, "validation"), options.validation_queries))
    plain = 0.0
    for epoch in islice(plain_epochs(model, lists), PAPER_EPOCHS):
        model.train()
        sum(epoch)
        ranker = ModelRanker(ContextExpansionPipeline(model, tokenizer, device="cpu"))
        plain = max(plain, recall_at_10(ranker, examples))
    print(f"best validation Recall@10 on {len(examples):,} queries: plain {plain:.1f}, tuned {tuned:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a small derived dataset, on which to compare recall too")
    data = parser.parse_args().data
    compare_speed()
    if data:
        compare_recall(data)
