"""Doing work side by side, with the results in order. Every `jobs` argument ends up here."""

import gc
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from numbers import Integral
from typing import TypeVar

from tagger.errors import TaggerError

Item = TypeVar("Item")
Result = TypeVar("Result")


def worker_count(jobs: int) -> int:
    """How many workers `jobs` asks for: -1 means one for each core."""
    if not isinstance(jobs, Integral) or not (jobs > 0 or jobs == -1):
        raise TaggerError(f"jobs must be a whole number from 1, or -1 for all cores: {jobs!r}")
    return (os.cpu_count() or 1) if jobs == -1 else int(jobs)


def in_threads(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[Result]:
    """`map(work, items)` on `jobs` threads."""
    workers = worker_count(jobs)

    def results() -> Iterator[Result]:
        with ThreadPoolExecutor(workers) as threads:
            yield from in_order(work, items, threads, 2 * workers)

    return map(work, items) if workers == 1 else results()


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], executor: Executor, ahead: int
) -> Iterator[Result]:
    """`map(work, items)` on an executor's threads, processes or cluster.

    At most `ahead` items are taken before their results are asked for, so there may be no end
    to them.
    """
    waiting: deque[Future[Result]] = deque()
    try:
        for item in items:
            waiting.append(executor.submit(work, item))
            while waiting and (len(waiting) > ahead or waiting[0].done()):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


def in_groups(
    items: Iterable[Item], size: Callable[[Item], int], most: int
) -> Iterator[list[Item]]:
    """The items in lists, each ended as soon as its items' sizes add up to `most`."""
    group, total = [], 0
    for item in items:
        group.append(item)
        total += size(item) + 1  # Empty items count too, so that every group ends.
        if total >= most:
            yield group
            group, total = [], 0
    if group:
        yield group


@contextmanager
def collector_paused() -> Iterator[None]:
    """Hold off Python's cycle collector, which would scan many new tuples again and again."""
    if collecting := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()
