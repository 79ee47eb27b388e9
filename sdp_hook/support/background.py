"""Work that fills caches while the caller does something else."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

Wait = Callable[[], object]


def _in_thread(work: Callable[[], object]) -> Wait:
    def quietly() -> None:
        with suppress(Exception):
            work()

    thread = threading.Thread(target=quietly, daemon=True)
    thread.start()
    return thread.join


def _wait_for(child: int) -> None:
    with suppress(ChildProcessError):  # it is over, and has been waited for
        os.waitpid(child, 0)


def _in_process(work: Callable[[], object]) -> Wait:
    """`multiprocessing` takes longer to import than a commit takes to measure."""
    if child := os.fork():
        return partial(_wait_for, child)
    try:
        work()
    finally:
        os._exit(0)


def meanwhile(work: Callable[[], object], *, may_fork: bool = False) -> Wait:
    """Starts the work, and returns the way to wait for it. Only a fork gives Python a second core.

    If the work fails or cannot start, whoever needs its result does it again, and reports the failure.
    """
    # On macOS, and beside other threads, a forked process may hang in a system library.
    is_safe = may_fork and sys.platform == "linux" and threading.active_count() == 1
    with suppress(OSError, RuntimeError):
        return _in_process(work) if is_safe else _in_thread(work)
    return tuple
