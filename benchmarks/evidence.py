"""Replays each clone's latest commits, and checks the fixes that warnings cite against git itself.

python benchmarks/evidence.py CLONE...
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from sdp_hook import api, git
from sdp_hook.formats.markup import table
from sdp_hook.metrics.measure import measure
from sdp_hook.report import EVERYTHING, PastFix, Report, View
from sdp_hook.support.text import source_text

SHARES = {
    "Commits with a `high` file": ("spoken", "commits"),
    "Commits that undo a fix": ("undoing", "commits"),
    "`high` existing files that cite a fix to the lines or function": ("close", "existing"),
    "Baseline: those with any fix to the file": ("any fix", "existing"),
    "Cited writers of lines that `git blame` confirms": ("blamed", "writers"),
    "Cited fixes to functions that `git log -L` confirms": ("logged", "functions"),
}


def names_of(repository: git.Repository, fix: PastFix) -> set[str]:
    """git names the commits inside a pull request, where we name the request."""
    return set(repository.run("rev-list", fix.commit, f"^{fix.commit}^", "--").split())


def blamed(repository: git.Repository, base: str, path: str) -> set[str]:
    runs = (
        repository.run("blame", "-w", "-l", "-s", "--root", *moves, base, "--", path)
        for moves in ([], ["-C"])
    )
    return {line[:40] for output in runs for line in output.splitlines()}


def logged(repository: git.Repository, base: str, path: str, name: str) -> set[str]:
    with git.open_blobs(repository) as blobs:
        functions = measure(path, source_text(blobs.read(f"{base}:{path}"))).functions
    ranges = [f"-L{f.start},{f.end}:{path}" for f in functions if f.qualified_name == name]
    output = repository.run("log", "--format=%H", "-s", *ranges, base) if ranges else ""
    return set(re.findall(r"(?m)^[0-9a-f]{40}$", output))


def tally(repository: git.Repository, report: Report, checked: bool) -> Counter[str]:
    counts = Counter(commits=bool(report.files), spoken=report.reaches("high"), undoing=report.undoes_a_fix)
    for finding, explanation in report.shown:
        path = finding.change and finding.change.old_path
        if finding.level != "high" or not (path and report.base):
            continue
        close = [fix for fix in explanation.past_fixes if fix.overlap != "file"]
        counts.update({"existing": 1, "close": bool(close), "any fix": bool(explanation.past_fixes)})
        for fix in close[:1] if checked else ():
            if fix.lines:
                found = blamed(repository, report.base, path)
                counts.update(writers=1, blamed=bool(names_of(repository, fix) & found))
            elif fix.function:
                found = logged(repository, report.base, path, fix.function)
                counts.update(functions=1, logged=bool(names_of(repository, fix) & found))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--commits", type=int, default=200, metavar="N", help="from each clone")
    parser.add_argument(
        "--checks", type=int, default=10, metavar="N", help="citations to check in each clone"
    )
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for clone in arguments.clones:
        workspace, own = api.open_workspace([clone], api.Options()), Counter[str]()
        view = View(lowest="high", detailed=False, lists_tests=False)
        for report in api.judge_commits(workspace, f"HEAD~{arguments.commits}..HEAD", EVERYTHING, view):
            checked = own["writers"] + own["functions"] < arguments.checks
            own += tally(workspace.require_repository(), report, checked)
        print(clone.name, dict(own), flush=True)
        total += own
    rows = (
        (name, f"{total[part]:,} of {total[whole]:,}", f"{total[part] / max(total[whole], 1):.1%}")
        for name, (part, whole) in SHARES.items()
    )
    print(table(("", "Count", "Share"), rows))


if __name__ == "__main__":
    main()
