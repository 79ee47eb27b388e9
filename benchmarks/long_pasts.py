"""Times the work that grows with a repository's past, on real clones and at ten times the usual size.

    python benchmarks/long_pasts.py CLONE...

Each clone needs 400 first-parent commits. The clones are not changed.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from speed import HOOK, row, synthetic
from timing import SDP_SCAN, forget, git, print_row, scratch_copy, stage_edits, timed

COMMANDS = {
    "`--commits` over 150 commits, as JSON": ["--commits", "HEAD~150..HEAD", "--format", "json"],
    "A release of 400 commits": ["--base", "HEAD~400", "--head", "HEAD"],
    "`--fixes`": ["--fixes"],
}


def fixes_with_tests(folder: Path, count: int) -> Path:
    """So many fixes to one file, each with a case in one test file, which is then staged for deletion."""

    def file(path: str, text: str) -> str:
        return f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"

    stream = []
    for done in range(count + 1):
        source = "".join(f"def step_{n}(a):\n    return a.part_{n}({int(n < done)})\n" for n in range(count))
        tests = "".join(f"def test_{n}():\n    assert step_{n}(a) == {n}\n" for n in range(done))
        stream.append(
            f"commit refs/heads/main\ncommitter B <b@example.invalid> {1_600_000_000 + done * 600} +0000\n"
            f"data 11\nFix a crash\n{file('steps.py', source)}{file('test_steps.py', tests)}"
        )
    folder.mkdir()
    git(folder, "init", "-b", "main")
    git(folder, "fast-import", stdin="".join(stream))
    git(folder, "reset", "--hard")
    git(folder, "rm", "test_steps.py")
    return folder


def scaling_rows(scratch: Path) -> None:
    print_row("Empty cache", "Large", "Small", "Ratio", "Peak memory")
    print_row(*["---"] * 5)
    folders = [fixes_with_tests(scratch / f"lost-{count}", count) for count in (300, 30)]
    row("Hook: deleting the tests of 300 fixes, against 30", *(timed(HOOK, each, 1) for each in folders))
    folders = [synthetic(scratch / f"long-{count}", 200, count, 2) for count in (50_000, 5_000)]
    for folder in folders:
        stage_edits(folder, ["p1/m1.py"])
    for work, options in {"Hook": ["--hook"], "Scan": [], "`--fixes`": ["--fixes"]}.items():
        timings = (timed([*SDP_SCAN, *options], each, 1, partial(forget, each)) for each in folders)
        row(f"{work}: 50,000 commits, against 5,000", *timings)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        print_row("Work", "Empty cache", "Again", "Peak memory")
        print_row(*["---"] * 4)
        for folder in (scratch_copy(clone, Path(name)) for clone in sys.argv[1:]):
            for work, options in COMMANDS.items():
                first, again = (
                    timed([*SDP_SCAN, *options], folder, 1, prepare)
                    for prepare in (partial(forget, folder), list)
                )
                seconds = (f"{timing.seconds:.1f} s" for timing in (first, again))
                print_row(f"{work} ({folder.name})", *seconds, f"{max(first[1], again[1]):.0f} MiB")
        print()
        scaling_rows(Path(name))


if __name__ == "__main__":
    main()
