"""The programs that started us."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def _from_proc(process: int) -> tuple[int, list[str]]:
    folder = Path("/proc", str(process))
    parent = (folder / "stat").read_bytes().rpartition(b")")[2].split()[1]
    return int(parent), os.fsdecode((folder / "cmdline").read_bytes()).split("\0")[:-1]


def _from_ps(process: int) -> tuple[int, list[str]]:
    asked = ["/bin/ps", "-ww", "-o", "ppid=", "-o", "args=", "-p", str(process)]
    parent, *words = os.fsdecode(subprocess.run(asked, capture_output=True).stdout).split()
    return int(parent), words


def ancestor_commands() -> Iterator[list[str]]:
    """Nearest first, as far as the system tells. Windows tells none."""
    process = os.getppid()
    with suppress(OSError, ValueError, IndexError):
        while process > 1 and os.name == "posix":
            process, words = _from_proc(process) if sys.platform == "linux" else _from_ps(process)
            yield words
