"""Threads, for work that mostly waits on another program."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

THREADS = 3


def batches_of(jobs: Mapping[str, Job], size: int) -> list[dict[str, Job]]:
    items = list(jobs.items())
    return [dict(items[start : start + size]) for start in range(0, len(items), size)]


def in_threads(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """The results in order."""
    if len(jobs) < 2:
        yield from map(work, jobs)
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(THREADS)
    try:
        yield from pool.map(work, jobs)
    finally:
        pool.shutdown(cancel_futures=True)
