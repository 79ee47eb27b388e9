"""Times whole processes against `lizard -Ehalstead` on the same files, with peak memory.

    python benchmarks/speed.py SCRAPY CURL DUBBO

Each argument is a clone at the commit in training/mined/index.csv. The clones are not changed.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import (
    LIZARD,
    SDP_SCAN,
    Timing,
    five_files,
    forget,
    git,
    judged_files,
    print_row,
    scratch_copy,
    stage_edits,
    timed,
)

HOOK = [*SDP_SCAN, "--hook"]


def row(work: str, ours: Timing, yardstick: Timing) -> None:
    times = (f"{timing.seconds:.2f} s" for timing in (ours, yardstick))
    print_row(work, *times, f"{ours.seconds / yardstick.seconds:.2f}", f"{ours.mebibytes:.0f} MiB")


def first_run_rows(folder: Path) -> None:
    paths = five_files(folder)
    lizard, empty = timed([*LIZARD, *paths], folder, 9), partial(forget, folder)
    row("Hook, nothing staged", timed(HOOK, folder, 9), lizard)
    stage_edits(folder, paths)
    row(f"Hook's first run ({folder.name})", timed(HOOK, folder, 3, empty), lizard)
    row("The same, all five files explained", timed([*SDP_SCAN, "--staged"], folder, 3, empty), lizard)
    git(folder, "reset", "--hard")


def scan_rows(folder: Path, runs: int, views: dict[str, list[str]]) -> None:
    lizard = timed([*LIZARD, *judged_files(folder)], folder, runs)
    for work, options in views.items():
        command = [*SDP_SCAN, *options]
        row(
            f"{work}, empty cache ({folder.name})",
            timed(command, folder, runs, partial(forget, folder)),
            lizard,
        )
        row("The same again", timed(command, folder, runs), lizard)


def suspects_rows(folder: Path) -> None:
    """The trace is the names of the three riskiest functions, which have long pasts."""
    by_function, empty = [*SDP_SCAN, "--by", "function"], partial(forget, folder)
    ranked = json.loads(subprocess.check_output([*by_function, "--format", "json", "--top", "3"], cwd=folder))
    (trace := folder.parent / "trace.txt").write_text("".join(f"{f['name']}\n" for f in ranked["functions"]))
    base = git(folder, "rev-list", "--first-parent", "-1001", "HEAD").split()[-1]
    command, scan = (
        [*SDP_SCAN, "--suspects", str(trace), "--base", base],
        timed(by_function, folder, 3, empty),
    )
    row(f"`--suspects` in 1,000 commits, empty cache ({folder.name})", timed(command, folder, 3, empty), scan)
    row("The same again", timed(command, folder, 3), scan)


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
        large, small = (timed(SDP_SCAN, folder, 1, partial(forget, folder)) for folder in folders)
        row(work, large, small)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scrapy, curl, dubbo = (scratch_copy(clone, Path(name)) for clone in sys.argv[1:])
        print_row("Work", "Time", "Yardstick", "Ratio", "Peak memory")
        print_row(*["---"] * 5)
        first_run_rows(curl)
        views = {"Scan": [], "`--by function`": ["--by", "function"]}
        scan_rows(scrapy, 7, views)
        scan_rows(dubbo, 1, views | {"JSON": ["--format", "json"], "HTML": ["--format", "html"]})
        suspects_rows(scrapy)
        suspects_rows(curl)
        scaling_rows(Path(name))


if __name__ == "__main__":
    main()
