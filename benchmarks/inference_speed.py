"""Query speed against BERT-base through `fill-mask`, side by side, and memory while streaming.

python benchmarks/inference_speed.py QUERIES.jsonl [--model M]... [--stream 100000]
"""

import argparse
import json
import random
import resource
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import torch

from case_hf.evaluation.bert_prompt import BertRanker
from case_hf.layers.low_precision import has_fast_bfloat16
from case_hf.loading import load_pipeline
from case_hf.queries import Query, parse_query

BATCH_SIZE, ROUNDS, TOP_K = 32, 4, 10


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def compare(queries: Sequence[Query], models: Sequence[str]) -> None:
    """All take turns on the same queries, so that a change in the machine's load falls on each."""
    bert = BertRanker()
    pipelines = {model: load_pipeline(model, "cpu") for model in models}
    runners = {"BERT": partial(bert.rank, top_k=TOP_K)} | {
        name: partial(p, top_k=TOP_K) for name, p in pipelines.items()
    }
    shuffled = random.Random(0).sample(queries, len(queries))
    single: dict[str, list[float]] = defaultdict(list)
    batched: dict[str, float] = defaultdict(float)
    bert_batched: dict[int, float] = defaultdict(float)
    for run in runners.values():
        run(shuffled[-BATCH_SIZE:])
    for start in range(0, 2 * ROUNDS * BATCH_SIZE, 2 * BATCH_SIZE):
        batch = shuffled[start : start + 2 * BATCH_SIZE]
        for name, expand in pipelines.items():
            batched[name] += seconds(partial(expand, batch, batch_size=BATCH_SIZE))
        for bert.batch_size in (8, BATCH_SIZE):
            bert_batched[bert.batch_size] += seconds(partial(runners["BERT"], batch))
        bert.batch_size = 1
        for name, run in runners.items():
            single[name] += [seconds(partial(run, [query])) for query in batch]

    count = len(single["BERT"])
    rates = {1: count / sum(single["BERT"])} | {size: count / total for size, total in bert_batched.items()}
    print(f"{count} queries, {torch.get_num_threads()} threads, bfloat16 instructions: {has_fast_bfloat16()}")
    by_size = ", ".join(f"{rate:.1f} at batch size {size}" for size, rate in rates.items())
    print(f"BERT: one query {1000 * median(single['BERT']):.1f} ms; queries a second: {by_size}")
    for name in models:
        latency, rate = median(single[name]), count / batched[name]
        print(
            f"{name}: one query {1000 * latency:.1f} ms ({median(single['BERT']) / latency:.1f} times as fast); "
            f"{rate:.0f} a second in batches of {BATCH_SIZE} ({rate / max(rates.values()):.1f} times BERT's best)"
        )


def stream(queries: Sequence[Query], model: str, count: int) -> None:
    answered = sum(1 for _ in load_pipeline(model, "cpu")(islice(cycle(queries), count)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024  # Linux counts in KiB
    print(f"{model}: peak memory {peak / 1e6:.0f} MB for {answered:,} streamed queries")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", type=Path, help='JSON Lines with "text", "start" and "end"')
    parser.add_argument("--model", action="append", help="by default, the bundled one")
    parser.add_argument("--stream", type=int, metavar="N", help="measure memory over N queries instead")
    arguments = parser.parse_args()
    lines = arguments.queries.read_text(encoding="utf-8").splitlines()
    queries, models = [parse_query(json.loads(line)) for line in lines], arguments.model or ["bundled"]
    if arguments.stream:
        stream(queries, models[0], arguments.stream)
    else:
        compare(queries, models)
