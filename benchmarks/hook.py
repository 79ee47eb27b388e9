"""Times the hook as people meet it: on real commits in a row, each staged on its parent.

    python benchmarks/hook.py [--commits N] [--alone] CLONE...

Each of a clone's last commits that edits source is timed once, against `lizard -Ehalstead` on the same files.
The cache starts with one earlier run, and holds only what the commits before left in it. The clones are not
changed.
"""

import argparse
import statistics
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from timing import LIZARD, SDP_SCAN, git, print_row, scratch_copy, timed

from sdp_hook.sources.selection import Selection

HOOK = [*SDP_SCAN, "--hook"]


class Pair(NamedTuple):
    hook: float
    lizard: float


def replay(folder: Path, count: int, options: Sequence[str]) -> Iterator[Pair]:
    first, *commits = git(folder, "rev-list", "--first-parent", "--reverse", f"-{count + 1}", "HEAD").split()
    git(folder, "reset", "--hard", first)
    is_warm = False
    for commit in commits:
        git(folder, "read-tree", "-u", "--reset", commit)
        changed = git(folder, "diff", "--cached", "--name-only", "--diff-filter=d", "-z").split("\0")
        hook, paths = timed([*HOOK, *options], folder, 1).seconds, list(filter(Selection().admits, changed))
        if paths and is_warm:
            yield Pair(hook, timed([*LIZARD, *paths], folder, 1).seconds)
        is_warm |= bool(paths)
        git(folder, "reset", "--soft", commit)


def row(name: str, pairs: Sequence[Pair]) -> None:
    ratios = [hook / lizard for hook, lizard in pairs]
    seconds = (*map(statistics.median, zip(*pairs, strict=True)), max(pair.hook for pair in pairs))
    shares = statistics.median(ratios), statistics.quantiles(ratios, n=20, method="inclusive")[-1]
    print_row(name, str(len(pairs)), *(f"{share:.2f}" for share in shares), *(f"{s:.2f} s" for s in seconds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="+", metavar="CLONE")
    parser.add_argument("--commits", type=int, default=100, metavar="N", help="from each clone")
    parser.add_argument("--alone", action="store_true", help="keep the hook from forking")
    arguments, everything = parser.parse_args(), list[Pair]()
    print_row("Repository", "Commits", "Median ratio", "95th percentile", "Hook", "lizard", "Slowest hook")
    print_row(*["---"] * 7)
    for clone in arguments.clones:
        with tempfile.TemporaryDirectory() as scratch:
            options = ["--jobs", "1"] if arguments.alone else []
            pairs = list(replay(scratch_copy(clone, Path(scratch)), arguments.commits, options))
        row(Path(clone).name, pairs)
        everything += pairs
    row("All", everything)


if __name__ == "__main__":
    main()
