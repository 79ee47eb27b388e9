"""Worker processes that start only when a batch is worth it, and never outlive us."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor

Job = TypeVar("Job")
Result = TypeVar("Result")


# Fewer leave a worker idle at the end. More wait on us to hand them out.
CHUNKS_PER_WORKER = 6
# Windows refuses a larger pool.
MAX_WORKERS = 61
# With fewer, starting workers takes longer than they save.
BATCHES_FOR_WORKERS = 3


def _serve_quietly() -> None:
    import threading
    from multiprocessing import parent_process

    def exit_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to report
    threading.Thread(target=exit_with_parent, daemon=True).start()


class Workers(ExitStack):
    def __init__(self, count: int) -> None:
        super().__init__()
        self._count = min(count, MAX_WORKERS)
        self._pool: Executor | None = None

    def start(self) -> None:
        if self._pool is None and self._count > 1:
            from concurrent.futures import ProcessPoolExecutor

            # A pool needs shared memory, which a full or read-only system refuses. We then work alone.
            with suppress(OSError, NotImplementedError):
                self._pool = ProcessPoolExecutor(self._count, initializer=_serve_quietly)
                self.callback(self._pool.shutdown, cancel_futures=True)

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job], if_killed: Result) -> Iterator[Result]:
        """Workers begin at once. Without them, each job waits until its result is asked for."""
        if self._pool is None:
            return map(work, jobs)
        from concurrent.futures import BrokenExecutor

        begun: Iterator[Result] = iter(())
        with suppress(BrokenExecutor):
            begun = self._pool.map(work, jobs, chunksize=1 + len(jobs) // (CHUNKS_PER_WORKER * self._count))

        def results() -> Iterator[Result]:
            done = 0
            with suppress(BrokenExecutor):
                for result in begun:
                    done += 1
                    yield result
            if done < len(jobs):
                self._pool = None
                self.start()
            # One death loses every pending job. One at a time, only the job that causes it is lost.
            for job in jobs[done:]:
                yield from self.map(work, [job], if_killed) if len(jobs) > 1 else [if_killed]

        return results()


def in_batches(count: int, work: Callable[[Job], Result], batches: Sequence[Job]) -> Iterator[Result]:
    """The results in order. A batch whose worker is killed is done here, where a failure can be reported."""
    with Workers(count) as workers:
        if len(batches) >= BATCHES_FOR_WORKERS:
            workers.start()
        results: Iterator[Result | None] = workers.map(work, batches, if_killed=None)
        for batch, result in zip(batches, results, strict=True):
            yield work(batch) if result is None else result
