"""Probes real commits, times it, and applies each gap's patch by hand. Linux only.

    python benchmarks/probe.py run CLONE "pytest -x -q {tests}" ROWS --tip REF --commits 25
    python benchmarks/probe.py figures ROWS...
    python benchmarks/probe.py sample ROWS...

`run` checks out one commit after another, so CLONE must be a spare one that can run its tests. It goes back
along first parents from REF, and takes each commit that has a piece to try and whose tests pass. It adds a
line of JSON to ROWS for each, and carries on where an earlier run stopped.
`sample` draws gaps at random, to be read against the code.
"""

import argparse
import json
import random
import resource
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from timing import SDP_SCAN, git

from sdp_hook.analysis.testing.names import is_test
from sdp_hook.probing.running import with_tests
from sdp_hook.sources.languages import language_of

# Large enough that the figures are those of finished probes.
BUDGET = 300


class Run(NamedTuple):
    status: int
    out: str
    cpu: float  # with its children
    wall: float


def timed(command: str | list[str], folder: Path) -> Run:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    cpu_before, start = cpu(), time.perf_counter()
    done = subprocess.run(
        command, shell=isinstance(command, str), cwd=folder, capture_output=True, text=True, errors="replace"
    )
    return Run(done.returncode, done.stdout, cpu() - cpu_before, time.perf_counter() - start)


def read_rows(*files: Path) -> list[dict]:
    return [json.loads(line) for file in files if file.exists() for line in file.read_text().splitlines()]


def was_probed(row: dict) -> bool:
    """Not if the tests load none of its files, as before a project had any."""
    return "probe" in row and row["probe"]["tried"] > 0


def add_row(file: Path, row: dict) -> None:
    with file.open("a") as stream:
        print(json.dumps(row), file=stream)


def check_out(clone: Path, commit: str) -> None:
    git(clone, "checkout", "-q", "--force", "--detach", commit)


def edits_source(clone: Path, commit: str) -> bool:
    paths = git(clone, "diff", "--name-only", f"{commit}^", commit).splitlines()
    return any(language_of(path) and not is_test(path) for path in paths)


def commits_from(clone: Path, tip: str) -> Iterator[str]:
    yield from git(clone, "rev-list", "--first-parent", "--min-parents=1", tip).split()


def holds_by_hand(clone: Path, command: str, patch: str) -> bool:
    def apply(*options: str) -> bool:
        return not subprocess.run(["git", "apply", *options], cwd=clone, input=patch.encode()).returncode

    if not apply():
        return False
    time.sleep(1)  # or Python may take the file for the one that it has compiled
    try:
        return timed(with_tests(command, ()), clone).status == 0
    finally:
        apply("--reverse")


def measure(clone: Path, command: str, commit: str) -> dict:
    row = {"clone": clone.name, "commit": commit}
    if not edits_source(clone, commit):
        return row | {"left_out": "nothing to take out"}
    check_out(clone, commit)
    options = ["--base", "HEAD^", "--format", "json", "--probe", command, "--budget", str(BUDGET)]
    run = timed([*SDP_SCAN, *options], clone)
    probe = None if run.status else json.loads(run.out)["probe"]
    if probe and not (probe["tried"] or probe["untried"]):
        return row | {"left_out": "nothing to take out"}
    # The probe worked in a copy, so this run still has to compile what the commit changed.
    suite = timed(with_tests(command, ()), clone)
    if suite.status or probe is None:
        return row | {"left_out": "its tests fail" if suite.status else "the probe failed"}
    for gap in probe["gaps"]:
        gap["holds"] = holds_by_hand(clone, command, gap["patch"])
    times = {"suite_cpu": suite.cpu, "suite_wall": suite.wall, "cpu": run.cpu, "wall": run.wall}
    return row | times | {"probe": probe}


def run(arguments: argparse.Namespace) -> None:
    clone, rows = arguments.clone.resolve(), read_rows(arguments.rows)
    done, count = {row["commit"] for row in rows}, sum(map(was_probed, rows))
    for commit in commits_from(clone, arguments.tip):
        if count >= arguments.commits:
            break
        if commit not in done:
            add_row(arguments.rows, row := measure(clone, arguments.command, commit))
            count += was_probed(row)


def figures(arguments: argparse.Namespace) -> None:
    every = read_rows(*arguments.rows)
    print(
        "Left out:", dict(Counter(row.get("left_out", "not loaded") for row in every if not was_probed(row)))
    )
    print("| Project | Commits | With a gap | Gaps | Hold | Pieces | Suite, s | Median | By clock | 90th |")
    for name in (*dict.fromkeys(row["clone"] for row in every), "All"):
        rows = [row for row in every if was_probed(row) and name in (row["clone"], "All")]
        gaps = [gap for row in rows for gap in row["probe"]["gaps"]]
        ratios = sorted(row["cpu"] / row["suite_cpu"] for row in rows)
        cells = (
            len(rows),
            sum(bool(row["probe"]["gaps"]) for row in rows),
            len(gaps),
            sum(gap["holds"] for gap in gaps),
            sum(row["probe"]["tried"] for row in rows),
            f"{statistics.median(row['suite_cpu'] for row in rows):.1f}",
            f"{statistics.median(ratios):.1f}",
            f"{statistics.median(row['wall'] / row['suite_wall'] for row in rows):.1f}",
            f"{ratios[len(ratios) * 9 // 10]:.1f}",
        )
        print(f"| {name} | {' | '.join(map(str, cells))} |")
    longer = [row["cpu"] / row["suite_cpu"] for row in rows if row["suite_cpu"] >= 1]
    if longer:
        print(
            f"Median of the {len(longer)} whose suite takes a second or more: {statistics.median(longer):.1f}"
        )
    print("Kinds:", dict(Counter(gap["kind"] for gap in gaps)))


def sample(arguments: argparse.Namespace) -> None:
    found = {}
    for row in read_rows(*arguments.rows):
        for gap in row.get("probe", {}).get("gaps", ()):
            # The line of a past fix can turn up in one commit after another.
            changed = tuple(line for line in gap["patch"].split("\n") if line.startswith(("+", "-")))
            found.setdefault((gap["function"], changed), (row, gap))
    drawn = random.Random(0).sample(list(found.values()), min(arguments.gaps, len(found)))
    for number, (row, gap) in enumerate(drawn, 1):
        print(f"## {number}. {row['clone']} {row['commit'][:9]} {gap['function']}")
        print(gap["text"], gap["patch"], sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    running = commands.add_parser("run")
    running.add_argument("clone", type=Path)
    running.add_argument("command")
    running.add_argument("rows", type=Path)
    running.add_argument("--tip", default="origin/HEAD")
    running.add_argument("--commits", type=int, default=25)
    running.set_defaults(action=run)
    for action in (figures, sample):
        reading = commands.add_parser(action.__name__)
        reading.add_argument("rows", type=Path, nargs="+")
        reading.set_defaults(action=action)
    reading.add_argument("--gaps", type=int, default=40)
    arguments = parser.parse_args()
    arguments.action(arguments)


if __name__ == "__main__":
    main()
