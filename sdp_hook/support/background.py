"""Work that fills the cache in other processes, while the caller does something else.

A pool of workers takes longer to start than a commit takes to measure, and a bare fork does not.
"""

import _thread
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

Wait = Callable[[], object]


def _end_with_parent(pipe: int) -> None:
    """Nothing is ever written to the pipe, so the read returns when the parent is gone, however it went."""
    os.read(pipe, 1)
    os._exit(1)


def _forked(work: Callable[[], object], pipe: tuple[int, int]) -> int:
    if child := os.fork():
        return child
    try:
        os.close(pipe[1])
        _thread.start_new_thread(_end_with_parent, (pipe[0],))
        work()
    finally:
        os._exit(0)


@contextmanager
def meanwhile(tasks: Sequence[Callable[[], object]], jobs: int) -> Iterator[Wait]:
    """Starts each task, and gives the way to wait for them all. The end of the block waits too.

    If a task fails or cannot start, whoever needs its result does it again, and reports the failure.
    """
    # On macOS, and beside other threads, a forked process may hang in a system library.
    if not (tasks and jobs > 1 and sys.platform == "linux" and threading.active_count() == 1):
        yield lambda: None
        return
    children, pipe = list[int](), os.pipe()

    def wait() -> None:
        while children:
            with suppress(ChildProcessError):  # the host has told the system not to keep its children
                os.waitpid(children.pop(), 0)

    try:
        with suppress(OSError):
            children.extend(_forked(task, pipe) for task in tasks)
        yield wait
        wait()
    finally:
        for end in pipe:
            os.close(end)
        wait()
