"""Runs the caller's command, through the warden."""

import json
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

from sdp_hook.errors import SdpError
from sdp_hook.probing import warden

TESTS = "{tests}"
# The command may put `{tests}` inside quotes of its own, where no quoting of ours would tame these.
_UNQUOTABLE = re.compile(r'[$`"\\%\n\r]')


class Outcome(NamedTuple):
    status: int | None
    stopped: str | None  # the name of the limit that it passed
    used: Mapping[str, float]  # seconds, and at its peak the bytes of memory and of disk, and processes
    output: str  # the end of it

    @property
    def passed(self) -> bool:
        return self.status == 0 and not self.stopped


def can_be_named(test: str) -> bool:
    return _UNQUOTABLE.search(test) is None


def with_tests(command: str, tests: Sequence[str]) -> str:
    paths = [f"./{test}" if test.startswith("-") else test for test in tests]
    words = " ".join(f'"{path}"' for path in paths) if os.name == "nt" else shlex.join(paths)
    return re.sub(r"""(["']?)\{tests\}\1""", lambda _: words, command)


class Warden:
    def __init__(self, scratch: Path, root: Path) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", warden.__file__, scratch, root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=root.anchor,
            # The command can read its parent's environment, which must not show what was kept from its own.
            env={name: os.environ[name] for name in NEEDED_TO_START if name in os.environ},
            text=True,
            start_new_session=True,
        )

    def _send(self, order: Mapping[str, object]) -> None:
        print(json.dumps(order), file=self._process.stdin, flush=True)

    def _answer(self) -> str:
        assert self._process.stdout
        return self._process.stdout.readline()

    def run(self, command: str, environment: Mapping[str, str], limits: Mapping[str, float]) -> Outcome:
        with suppress(BrokenPipeError):
            self._send({"command": command, "environment": environment, "limits": limits})
        answer = json.loads(self._answer() or '{"error": "the process that watched it was killed"}')
        if "error" in answer:
            raise SdpError(f"could not run the probe's command: {answer['error']}")
        return Outcome(**answer)

    def stop(self) -> None:
        """Returns once no command is running."""
        with suppress(BrokenPipeError):
            self._send({})
        while self._answer() not in ("{}\n", ""):
            pass

    def close(self) -> None:
        self._process.communicate()


NEEDED_TO_START = ("SYSTEMROOT", "COMSPEC", "LD_LIBRARY_PATH", "LANG", "LC_ALL", "LC_CTYPE")


def _exit(number: int, _: object) -> NoReturn:
    raise SystemExit(128 + number)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """By default these end Python at once, and no `finally` runs. A program's own handlers stay."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    is_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in numbers if is_main and signal.getsignal(number) == signal.SIG_DFL]
    try:
        for number in taken:
            signal.signal(number, _exit)
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
