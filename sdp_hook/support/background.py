"""Work that mostly waits on git, done in a thread while the caller computes."""

from collections.abc import Callable
from contextlib import suppress
from threading import Thread


def meanwhile(work: Callable[[], object]) -> Callable[[], None]:
    """Starts the work, and returns the way to wait for it.

    The work may only fill caches. If it fails, whoever needs its result asks again, and reports the failure.
    """

    def quietly() -> None:
        with suppress(Exception):
            work()

    thread = Thread(target=quietly, daemon=True)
    try:
        thread.start()
    except RuntimeError:  # the system has no thread to spare
        return lambda: None
    return thread.join
