"""Worker processes that start only when a batch is worth it, and never outlive us."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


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
        self._count = count
        self._map: Callable[..., Iterator[object]] = map

    def start(self) -> None:
        if self._map is map and self._count > 1:
            from concurrent.futures import ProcessPoolExecutor

            # A pool needs shared memory, which a full or read-only system refuses. We then work alone.
            with suppress(OSError, NotImplementedError):
                pool = ProcessPoolExecutor(self._count, initializer=_serve_quietly)
                self.callback(pool.shutdown, cancel_futures=True)
                self._map = partial(pool.map, chunksize=4)

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
        return self._map(work, jobs)  # type: ignore[return-value]
