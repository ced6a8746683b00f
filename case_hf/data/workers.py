"""Spread work over the cores."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

# Text work makes many small objects and no cycles. At Python's usual pace, collecting takes a fifth of the time.
_COLLECTION_THRESHOLD = 1_000_000
_work: Callable[[Any], Any]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def rare_garbage_collection() -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(_COLLECTION_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _start_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.freeze()  # so that inherited objects are neither scanned nor copied
    gc.set_threshold(_COLLECTION_THRESHOLD)


def _run(task: Any) -> Any:
    return _work(task)


def in_parallel(work: Callable[[Task], Result], tasks: Iterable[Task], workers: int) -> Iterator[Result]:
    """Like `map`. Only a few tasks are in memory at a time, and `work` is sent to each process once."""
    tasks = iter(tasks)
    opening = list(islice(tasks, 2))
    if workers == 1 or len(opening) < 2:
        yield from map(work, chain(opening, tasks))
        return
    with ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(work,)) as pool:
        pending: deque[Future[Result]] = deque()
        for task in chain(opening, tasks):
            pending.append(pool.submit(_run, task))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
