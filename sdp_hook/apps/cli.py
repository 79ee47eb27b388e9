"""The `sdp-scan` command. It imports a hook or the reports, and never both."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from sdp_hook.support.exits import exit_status


def _run(words: Sequence[str]) -> int:
    if "--hook" in words or "--push-hook" in words:
        from sdp_hook.apps.hook import run
    elif "--agent-hook" in words:
        from sdp_hook.apps.agent_hook import run
    else:
        from sdp_hook.apps.reporting import run
    return run(words)


def main(argv: Sequence[str] | None = None) -> int:
    # We do no linear algebra, and starting a thread for each core is a third of numpy's import time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # We make many small values and next to no cycles, so looking for cycles often, or on exit, is lost time.
    gc.set_threshold(300_000)
    atexit.register(gc.freeze)
    # The imports are most of a short run, so Ctrl-C must be caught during them too.
    return exit_status("sdp-scan", lambda: _run(sys.argv[1:] if argv is None else argv))


def program() -> NoReturn:
    """`main` as a process of its own, which need not free its modules one by one. All output is flushed."""
    status = main()
    atexit._run_exitfuncs()
    os._exit(status)
