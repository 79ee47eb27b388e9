"""The `sdp-scan` command. It imports a hook or the reports, and never both."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from sdp_hook.support.exits import exit_status


def main(argv: Sequence[str] | None = None) -> int:
    # We do no linear algebra, and starting a thread for each core is a third of numpy's import time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # We make many small values and next to no cycles, so looking for cycles often, or on exit, is lost time.
    gc.set_threshold(300_000)
    atexit.register(gc.freeze)
    words = sys.argv[1:] if argv is None else argv
    if argv is None and "--hook" in words:
        from sdp_hook.git.staging import read_ahead

        read_ahead()
    if "--hook" in words or "--push-hook" in words:
        from sdp_hook.apps.hook import run
    elif "--agent-hook" in words:
        from sdp_hook.apps.agent_hook import run
    else:
        from sdp_hook.apps.reporting import run
    return exit_status("sdp-scan", lambda: run(words))


def program() -> NoReturn:
    """`main` as a process of its own, which need not free its modules one by one. All output is flushed."""
    status = main()
    atexit._run_exitfuncs()
    os._exit(status)
