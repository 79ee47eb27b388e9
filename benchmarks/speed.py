"""Times whole processes against `lizard -Ehalstead` on the same files, with peak memory. Linux only.

    python benchmarks/speed.py SCRAPY CURL NETTY

Each argument is a clone at the commit in training/mined/index.csv. The clones are not changed.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from sdp_hook.report import EVERYTHING
from sdp_hook.sources.listing import list_sources
from sdp_hook.sources.workspace import find_workspace

TOOLS = Path(sys.executable).parent
SDP_SCAN, LIZARD = [str(TOOLS / "sdp-scan")], [str(TOOLS / "lizard"), "-Ehalstead"]
PEER_ENVIRONMENT = {"DO_NOT_TRACK": "1", "REPOWISE_OFFLINE": "1"}


class Timing(NamedTuple):
    seconds: float
    mebibytes: float  # of the largest process


def git(folder: Path, *arguments: str, stdin: str = "") -> None:
    subprocess.run(["git", *arguments], cwd=folder, input=stdin, text=True, check=True, capture_output=True)


def timed(command: Sequence[str], folder: Path, runs: int, prepare: Callable[[], object] = list) -> Timing:
    timings = []
    for _ in range(runs):
        prepare()
        start, quiet = time.perf_counter(), subprocess.DEVNULL
        process = subprocess.Popen(
            command, cwd=folder, env=os.environ | PEER_ENVIRONMENT, stdin=quiet, stdout=quiet, stderr=quiet
        )
        _, status, usage = os.wait4(process.pid, 0)
        timings.append(Timing(time.perf_counter() - start, usage.ru_maxrss / 1024))
        # lizard exits 1 when it has warnings.
        if os.waitstatus_to_exitcode(status) > (command[0] == LIZARD[0]):
            raise SystemExit(f"{command[0]} failed in {folder}")
    return Timing(*map(statistics.median, zip(*timings, strict=True)))


def row(work: str, ours: Timing, yardstick: Timing, target: str) -> None:
    ratio = ours.seconds / yardstick.seconds
    cells = (
        work,
        f"{ours.seconds:.2f} s",
        f"{yardstick.seconds:.2f} s",
        f"{ratio:.2f}",
        target,
        f"{ours.mebibytes:.0f} MiB",
    )
    print("|", " | ".join(cells), "|", flush=True)


def forget(folder: Path) -> None:
    shutil.rmtree(folder / ".git" / "sdp-hook", ignore_errors=True)


def judged_files(folder: Path) -> list[str]:
    workspace = find_workspace([folder])
    return list(filter(workspace.selection.admits, list_sources(workspace, EVERYTHING)[0]))


def five_files(folder: Path, extension: str) -> list[str]:
    """As near to 3,000 lines in all as five files of about equal length come."""
    lines = {p: (folder / p).read_bytes().count(b"\n") for p in judged_files(folder) if p.endswith(extension)}
    near = sorted(lines, key=lambda path: abs(lines[path] - 600))[:12]
    return list(min(combinations(near, 5), key=lambda paths: abs(sum(map(lines.__getitem__, paths)) - 3000)))


def stage_edits(folder: Path, paths: Sequence[str]) -> None:
    """Never the same edit twice, so that no cache has seen it."""
    git(folder, "checkout", "HEAD", "--", *paths)
    for index, path in enumerate(paths):
        name = f"added_{index}_{time.time_ns()}"
        python = f"\n\ndef {name}(a):\n    if a:\n        return a + 1\n    return 0\n"
        with (folder / path).open("a") as file:
            file.write(
                python if path.endswith(".py") else f"\nint {name}(int a) {{ return a ? a + 1 : 0; }}\n"
            )
    git(folder, "add", "--", *paths)


def hook_rows(scrapy: Path, curl: Path) -> None:
    hook, paths, in_curl = [*SDP_SCAN, "--hook"], five_files(scrapy, ".py"), five_files(curl, ".c")
    lizard = timed([*LIZARD, *paths], scrapy, 15)
    row("Hook: nothing relevant staged", timed(hook, scrapy, 15), lizard, "0.5")
    for work, command in (
        ("Hook: five edited files", hook),
        ("The same, all explained (`--staged`)", [*SDP_SCAN, "--staged"]),
    ):
        row(work, timed(command, scrapy, 15, lambda: stage_edits(scrapy, paths)), lizard, "2.5")
    stage_edits(curl, in_curl)
    row("Hook: first run ever (curl)", timed(hook, curl, 3, lambda: forget(curl)), lizard, "15")
    git(scrapy, "reset", "--hard")


def scan_rows(folder: Path, runs: int) -> None:
    lizard = timed([*LIZARD, *judged_files(folder)], folder, runs)
    row(
        f"Scan, empty cache ({folder.name})",
        timed(SDP_SCAN, folder, runs, lambda: forget(folder)),
        lizard,
        "2.5",
    )
    row(f"The same scan again ({folder.name})", timed(SDP_SCAN, folder, runs), lizard, "0.6")


def synthetic(folder: Path, files: int, commits: int, functions: int) -> Path:
    def file(number: int, version: int) -> str:
        body = "def f{0}_{1}(a):\n    if a > {2}:\n        return g(a, {1})\n    return 0\n\n\n"
        text = "".join(body.format(number, index, version) for index in range(functions))
        return f"M 100644 inline p{number % 50}/m{number}.py\ndata {len(text)}\n{text}\n"

    stream = [
        f"commit refs/heads/main\ncommitter B <b@example.invalid> {1_600_000_000 + n * 600} +0000\n"
        + ("data 3\nAdd\n" if n % 4 else "data 3\nFix\n")
        + (file(n % files, n) if n else "".join(file(number, 0) for number in range(files)))
        for n in range(commits)
    ]
    folder.mkdir()
    git(folder, "init", "-b", "main")
    git(folder, "fast-import", stdin="".join(stream))
    git(folder, "reset", "--hard")
    return folder


def scaling_rows(scratch: Path) -> None:
    for work, sizes in {
        "20,000 files against 2,000": ((20_000, 50, 15), (2_000, 50, 15)),
        "20,000 commits against 2,000": ((200, 20_000, 2), (200, 2_000, 2)),
        "A file of 120,000 lines against 12,000": ((1, 2, 20_000), (1, 2, 2_000)),
    }.items():
        folders = [synthetic(scratch / "-".join(map(str, size)), *size) for size in sizes]
        large, small = (
            timed([*SDP_SCAN], folder, 3, lambda folder=folder: forget(folder)) for folder in folders
        )
        row(work, large, small, "12")


def peer_rows(scrapy: Path) -> None:
    if peer := shutil.which("repowise"):
        lizard = timed([*LIZARD, *five_files(scrapy, ".py")], scrapy, 5)
        row("Peer: `repowise risk` (scrapy)", timed([peer, "risk"], scrapy, 3), lizard, "")
        lizard = timed([*LIZARD, *judged_files(scrapy)], scrapy, 3)
        row(
            "Peer: `repowise health --recompute` (scrapy)",
            timed([peer, "health", "--recompute"], scrapy, 1),
            lizard,
            "",
        )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        scrapy, curl, netty = copies = [scratch / project for project in ("scrapy", "curl", "netty")]
        for original, copy in zip(sys.argv[1:], copies, strict=True):
            git(Path(), "clone", "--shared", original, str(copy))
        print("| Work | Time | Yardstick | Ratio | Target | Peak memory |\n" + "| --- " * 6 + "|")
        hook_rows(scrapy, curl)
        scan_rows(scrapy, 7)
        scan_rows(netty, 3)
        scaling_rows(scratch)
        peer_rows(scrapy)


if __name__ == "__main__":
    main()
