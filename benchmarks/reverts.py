"""Reverts real fixes, and counts how many are named. With --run, it also runs the commands that we print.

    python benchmarks/reverts.py CLONE...
    python benchmarks/reverts.py --labelled --commits 0 CLONE...
    python benchmarks/reverts.py --run CLONE...

Without --run, the source half of each fix is reverted up to 30 commits after it landed, and each clone's
latest commits are replayed to count those that are spoken on. Only git's objects are written.

With --labelled, the fixes are those that the maintainers labelled, whether or not we know them, and those
labels are hidden from us. See fix_labels.py.

With --run, each fix is taken out of the work tree, which must be clean and able to run its tests, and is put
back afterwards. A command that does not pass with the fix in place is counted apart.
"""

import argparse
import os
import random
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from fix_labels import citable_units, labels_hidden, labels_in
from timing import git

from sdp_hook import api
from sdp_hook.diff.proposals import Moment, between, staged
from sdp_hook.git import commit_time
from sdp_hook.history.log import Unit
from sdp_hook.history.past import Past
from sdp_hook.report import EVERYTHING, Report, View
from sdp_hook.sources.workspace import Workspace

LATER = 30
SECONDS_PER_COMMAND = 60
IDENTITY = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")


def known_fixes(workspace: Workspace) -> Iterator[Unit]:
    """Newest first."""
    repository, head = workspace.require_repository(), git(workspace.root, "rev-parse", "HEAD").strip()
    moment = Moment(head, None, commit_time(repository, head))
    past = Past(workspace, head, moment.now)
    return filter(past.is_real_fix, past.units_since(None, moment))


def labelled_fixes(workspace: Workspace) -> list[Unit]:
    """Newest first."""
    return [label.unit for label in labels_in(workspace, citable_units(workspace, years=2)) if label.is_fix][
        ::-1
    ]


def source_halves(workspace: Workspace, fixes: Iterable[Unit]) -> Iterator[tuple[Unit, bytes]]:
    """Those on the first-parent line, each with its patch to the files that we judge."""
    landed = git(workspace.root, "rev-list", "--first-parent", "HEAD")
    for unit in fixes:
        paths = [new for old, new, _ in unit.files if old == new and workspace.selection.admits(new)]
        if paths and unit.commit in landed:
            added = [new for old, new, _ in unit.files if not old and workspace.selection.admits(new)]
            asked = ["git", "diff-tree", "-p", unit.parent, unit.commit, "--", *paths, *added]
            yield unit, subprocess.check_output(asked, cwd=workspace.root)


def reverted_on(folder: Path, base: str, patch: bytes) -> str | None:
    """A commit on top of `base` that takes the patch out, if it comes out cleanly."""
    with tempfile.TemporaryDirectory() as scratch:
        date = git(folder, "log", "-1", "--format=%cI", base).strip()
        variables = os.environ | {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_COMMITTER_DATE": date}

        def run(*words: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
            return subprocess.run(
                ["git", *words], cwd=folder, env=variables, input=stdin, capture_output=True
            )

        run("read-tree", base)
        if run("apply", "-R", "--cached", stdin=patch).returncode:
            return None
        tree = run("write-tree").stdout.decode().strip()
        return run(*IDENTITY, "commit-tree", "-p", base, "-m", "Simplify", tree).stdout.decode().strip()


def rewrites_a_fix(report: Report) -> bool:
    """The baseline, which `git blame` could give: the change removes a line that a fix wrote."""
    return any(fix.lines for _, explanation in report.shown for fix in explanation.past_fixes)


def count_reverts(workspace: Workspace, units: Iterable[Unit], fixes: int, commits: int) -> Counter[str]:
    folder, counts, view = (
        workspace.root,
        Counter[str](),
        View(detailed=False, is_hook=True, lists_tests=False),
    )
    line = git(folder, "rev-list", "--first-parent", "HEAD").split()
    for unit, patch in islice(source_halves(workspace, units), fixes):
        base = line[max(line.index(unit.commit) - random.Random(unit.commit).randint(0, LATER), 0)]
        if commit := reverted_on(folder, base, patch):
            report = api.judge_change(
                workspace, between(workspace.require_repository(), base, commit), EVERYTHING, view
            )
            # A fix that changed only comments or layout has nothing to revert.
            if any(finding.lines_to_review or finding.change.moved for finding in report.files):
                is_named = any(f.undone and f.undone.commit == unit.commit for f in report.files)
                counts.update(reverts=1, named=is_named, named_by_blame=rewrites_a_fix(report))
                print("  missed", unit.commit[:12], "on", base[:12], commit[:12]) if not is_named else None
    for report in api.judge_commits(workspace, f"HEAD~{commits}..HEAD", EVERYTHING, view) if commits else ():
        counts.update(commits=1, spoken=report.undoes_a_fix, spoken_by_blame=rewrites_a_fix(report))
        counts.update(weakened=bool(report.weakenings), lost=bool(report.lost_tests))
        print("  spoke on", report.commit[:12], report.subject) if report.undoes_a_fix else None
    return counts


def fails(command: str, folder: Path) -> bool:
    """A hang is a failure. `timeout` also stops whatever the shell has started."""
    words = ["timeout", "--signal=KILL", str(SECONDS_PER_COMMAND), "sh", "-c", command]
    # Python would take stale bytecode for a file that is restored within the second.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.run(words, cwd=folder, env=variables, input=b"", capture_output=True).returncode != 0


def count_runs(workspace: Workspace, fixes: int) -> Counter[str]:
    folder, counts = workspace.root, Counter[str]()
    if git(folder, "status", "--porcelain", "--untracked-files=no"):
        raise SystemExit(f"{folder} has uncommitted edits")
    for unit, patch in source_halves(workspace, known_fixes(workspace)):
        if counts["ran"] == fixes:
            break
        if subprocess.run(
            ["git", "apply", "-R", "--index"], cwd=folder, input=patch, capture_output=True
        ).returncode:
            continue
        try:
            report = api.judge_change(
                workspace, staged(workspace.require_repository()), EVERYTHING, View(detailed=False)
            )
            told = [
                (e.telling, e.tests) for _, e in report.shown if e.telling and e.telling.commit == unit.commit
            ]
            named = [
                (fix, tests) for fix, tests in told if fix.command and any(test.case for test in fix.tests)
            ]
            counts.update(fixes=1, with_a_case=bool(named))
            commands = (named[0][0].command, named[0][1].command) if named else ()
            failed = [bool(command) and fails(command, folder) for command in commands]
        finally:
            git(folder, "reset", "--hard")
        if commands and fails(commands[0], folder):
            counts["fails_anyway"] += 1
            print("  fails anyway", unit.commit[:12], commands[0])
        elif commands:
            counts.update(ran=1, failed=failed[0], usual_failed=failed[1] and not fails(commands[1], folder))
            print("  passed", unit.commit[:12], commands[0]) if not failed[0] else None
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--run", action="store_true", help="run the commands that we print")
    parser.add_argument("--labelled", action="store_true", help="revert the fixes that maintainers labelled")
    parser.add_argument("--fixes", type=int, default=20, metavar="N", help="from each clone")
    parser.add_argument("--commits", type=int, default=200, metavar="N", help="to replay in each clone")
    arguments, total = parser.parse_args(), Counter[str]()
    for clone in arguments.clones:
        workspace = api.open_workspace([clone], api.Options(jobs=1))
        sizes = arguments.fixes, arguments.commits
        if arguments.run:
            own = count_runs(workspace, arguments.fixes)
        elif arguments.labelled:
            units = labelled_fixes(workspace)
            # A cache of its own keeps what is read without the labels apart from what was read with them.
            repository = workspace.require_repository()._replace(replacements=("labels hidden",))
            with labels_hidden(lambda message: message):
                own = count_reverts(workspace._replace(repository=repository), units, *sizes)
        else:
            own = count_reverts(workspace, known_fixes(workspace), *sizes)
        print(clone.name, dict(own), flush=True)
        total += own
    print("all", dict(total))


if __name__ == "__main__":
    main()
