"""What the speed benchmarks share: timing whole processes, and setting up their work. Linux only."""

import compileall
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from sdp_hook.report import EVERYTHING
from sdp_hook.sources.listing import list_sources
from sdp_hook.sources.workspace import find_workspace
from sdp_hook.support.cache import PACKAGE

TOOLS = Path(sys.executable).parent
SDP_SCAN, LIZARD = [str(TOOLS / "sdp-scan")], [str(TOOLS / "lizard"), "-Ehalstead"]
NEW_FUNCTIONS = {
    ".py": "\n\ndef {}(a):\n    return a + 1 if a else 0\n",
    ".c": "\nint {}(int a) {{ return a ? a + 1 : 0; }}\n",
    ".ts": "\nfunction {}(a: number) {{ return a ? a + 1 : 0 }}\n",
    ".rs": "\nfn {}(a: u8) -> u8 {{ if a > 0 {{ a + 1 }} else {{ 0 }} }}\n",
    ".java": "\nclass {} {{ int f(int a) {{ return a > 0 ? a + 1 : 0; }} }}\n",
}
# A child's peak memory starts at its parent's, so a small process starts it and reports on it.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, n, os.devnull, os.O_RDWR, 0) for n in range(3)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status))
"""


class Timing(NamedTuple):
    seconds: float
    mebibytes: float  # of the largest process


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    command = ["git", *arguments]
    return subprocess.run(command, cwd=folder, input=stdin, text=True, check=True, capture_output=True).stdout


@cache
def _compile() -> None:
    """As pip did for lizard. A checkout may have no bytecode."""
    compileall.compile_dir(PACKAGE, quiet=1)


def timed(
    command: Sequence[str], folder: Path, runs: int, prepare: Callable[[], object] = list, **variables: str
) -> Timing:
    _compile()
    timings = []
    for _ in range(runs):
        prepare()
        launch = [sys.executable, "-IS", "-c", LAUNCHER, *command]
        *figures, status = map(
            float, subprocess.check_output(launch, cwd=folder, env=os.environ | variables).split()
        )
        if not 0 <= status <= (command[0] == LIZARD[0]):  # lizard exits 1 when it has warnings
            raise SystemExit(f"{' '.join(command[:6])} failed in {folder}")
        timings.append(Timing(*figures))
    return Timing(*map(statistics.median, zip(*timings, strict=True)))


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def forget(folder: Path) -> None:
    shutil.rmtree(folder / ".git" / "sdp-hook", ignore_errors=True)


def scratch_copy(clone: str, scratch: Path) -> Path:
    git(Path(), "clone", "--shared", clone, str(scratch / Path(clone).name))
    return scratch / Path(clone).name


def judged_files(folder: Path) -> list[str]:
    workspace = find_workspace([folder])
    return list(filter(workspace.selection.admits, list_sources(workspace, EVERYTHING)[0]))


def five_files(folder: Path) -> list[str]:
    """In the commonest language, as near to 3,000 lines in all as five files of about equal length come."""
    paths = [path for path in judged_files(folder) if Path(path).suffix in NEW_FUNCTIONS]
    extension = statistics.mode(Path(path).suffix for path in paths)
    lines = {p: (folder / p).read_bytes().count(b"\n") for p in paths if p.endswith(extension)}
    near = sorted(lines, key=lambda path: abs(lines[path] - 600))[:12]
    return list(min(combinations(near, 5), key=lambda paths: abs(sum(map(lines.__getitem__, paths)) - 3000)))


def stage_edits(folder: Path, paths: Sequence[str]) -> None:
    """Never the same edit twice, so that no cache has seen it."""
    git(folder, "checkout", "HEAD", "--", *paths)
    for index, path in enumerate(paths):
        with (folder / path).open("a") as file:
            file.write(NEW_FUNCTIONS[Path(path).suffix].format(f"added_{index}_{time.time_ns()}"))
    git(folder, "add", "--", *paths)
