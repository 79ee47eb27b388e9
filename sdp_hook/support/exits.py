"""How a program ends."""

import os
import sys
from collections.abc import Callable

from sdp_hook.errors import SdpError
from sdp_hook.skipped import OUT_OF_MEMORY
from sdp_hook.support.terminal import note

GATE_TRIPPED = 1
COULD_NOT_JUDGE = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


def exit_status(program: str, run: Callable[[], int]) -> int:
    """Run a program's body, turning expected failures into one line and an exit status."""
    try:
        status = run()
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes again on exit, and would complain about the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except (SdpError, OSError) as error:
        note(f"{program}: {error}")
        return COULD_NOT_JUDGE
    except MemoryError:
        note(f"{program}: {OUT_OF_MEMORY}")
        return COULD_NOT_JUDGE
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        # Python's own status for a crash is 1, which here would mean "risky".
        import traceback

        for line in traceback.format_exc().split("\n"):
            note(line)
        return COULD_NOT_JUDGE
    return status
