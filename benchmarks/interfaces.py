"""Times every other way in, on each clone, with an empty cache and again.

    python benchmarks/interfaces.py CLONE...

`sdp-train fit` is timed if the train extra is installed. The clones are not changed.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from timing import LIZARD, SDP_SCAN, TOOLS, forget, git, judged_files, print_row, scratch_copy, timed


def lcov(folder: Path, report: Path) -> str:
    """Of every line of every file, as another machine would write it."""
    with report.open("w") as file:
        for path in judged_files(folder):
            lines = range(1, (folder / path).read_bytes().count(b"\n") + 1)
            file.write(
                f"SF:/build/{path}\n{''.join(f'DA:{n},{n % 3}{chr(10)}' for n in lines)}end_of_record\n"
            )
    return str(report)


def cells(folder: Path, scratch: Path) -> Iterator[tuple[str, str]]:
    before, after = git(folder, "rev-parse", "HEAD~10", "HEAD").split()
    (scratch / "event.json").write_text(json.dumps({"before": before, "after": after}))
    runner = {
        "GITHUB_EVENT_NAME": "push",
        "GITHUB_EVENT_PATH": str(scratch / "event.json"),
        "RUNNER_TEMP": str(scratch),
    }
    train = str(TOOLS / "sdp-train")
    commands = {
        "JSON": [*SDP_SCAN, "--format", "json"],
        "HTML": [*SDP_SCAN, "--format", "html"],
        "`--by function`, JSON": [*SDP_SCAN, "--by", "function", "--format", "json"],
        "`--coverage`": [*SDP_SCAN, "--coverage", lcov(folder, scratch / "lcov.info")],
        "`--compare HEAD~200`": [*SDP_SCAN, "--compare", "HEAD~200"],
        "The Action's program, ten commits": [str(TOOLS / "sdp-github")],
        "`sdp_hook.scan`": [sys.executable, "-c", "import sdp_hook; sdp_hook.scan()"],
        "`sdp_hook.judge`, ten commits": [
            sys.executable,
            "-c",
            "import sdp_hook; sdp_hook.judge(base='HEAD~10')",
        ],
        "`sdp-train evaluate`": [train, "evaluate", "."],
    }
    paths = judged_files(folder)
    yield "Files", f"{len(paths):,}"
    yield "lizard, the yardstick", f"{timed([*LIZARD, *paths], folder, 1).seconds:.2f} s"
    for work, command in commands.items():
        first, again = (
            timed(command, folder, 1, prepare, **runner) for prepare in (partial(forget, folder), list)
        )
        yield work, f"{first.seconds:.2f} s, {again.seconds:.2f} s, {max(first[1], again[1]):.0f} MiB"
    if find_spec("xgboost"):
        fit = timed(
            [train, "fit", ".", "--output", str(scratch / "model")], folder, 1, partial(forget, folder)
        )
        yield "`sdp-train fit`", f"{fit.seconds:.0f} s, {fit.mebibytes:.0f} MiB"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folders = [scratch_copy(clone, Path(name)) for clone in sys.argv[1:]]
        print_row("Empty cache, again, peak memory", *(folder.name for folder in folders))
        print_row(*["---"] * (len(folders) + 1))
        for found in zip(*(list(cells(folder, Path(name))) for folder in folders), strict=True):
            print_row(found[0][0], *(cell for _, cell in found))


if __name__ == "__main__":
    main()
