"""Does our order meet gaps in functions that were fixed later sooner than the order of the diff does?

    python benchmarks/probe_order.py CLONE "pytest -x -q {tests}" ROWS RESULTS

It takes the commits that `probe.py run` has measured, which must be a year older than origin/HEAD. A function
was fixed later if, a year after the commit, a fix since then has edited the function of that name. Order can
matter only where a commit has pieces both in such functions and in others. There all of the former are tried,
with no stop at five gaps. The figures are those of all the lines in RESULTS.
"""

import argparse
import os
import statistics
from pathlib import Path

from probe import add_row, check_out, read_rows, was_probed
from timing import git

from sdp_hook import api
from sdp_hook.history.log import YEAR
from sdp_hook.probing.of_changes import plan_change
from sdp_hook.probing.request import Request
from sdp_hook.probing.trials import carry_out
from sdp_hook.report import EVERYTHING, View
from sdp_hook.sources.workspace import Workspace

BUDGET = 600


def fixed_later(workspace: Workspace, commit: str, paths: frozenset[str]) -> set[tuple[str, str]]:
    time = int(git(workspace.root, "log", "-1", "--format=%ct", commit))
    later = git(
        workspace.root, "rev-list", "-1", "--first-parent", f"--before={time + YEAR}", "origin/HEAD"
    ).strip()
    since = set(git(workspace.root, "rev-list", f"{commit}..{later}").split())
    functions = api.rank_files(workspace, paths, View(by="function", detailed=False), later).functions
    return {(f.path, f.qualified_name) for f in functions if any(fix.commit in since for fix in f.past_fixes)}


def measure(clone: Path, command: str, commit: str, most_pieces: int) -> dict:
    workspace = api.open_workspace([clone], api.Options(jobs=1))
    proposal = api.proposal_of(workspace, f"{commit}^", commit)
    plan = plan_change(
        workspace, proposal, api.judge_change(workspace, proposal, EVERYTHING, View()), in_place=False
    )
    trials = [trial for trial in plan.trials if not trial.gap.is_whole_change]
    pieces = [trial.gap for trial in trials]
    fixed = fixed_later(workspace, commit, frozenset(gap.path for gap in pieces)) if pieces else set()
    wanted = [trial for trial in trials if (trial.gap.path, trial.gap.function) in fixed]
    if not 0 < len(wanted) < len(trials):
        return {"commit": commit}
    ours = [(gap.path, gap.line) for gap in pieces]
    row = {"commit": commit, "pieces": ours, "fixed": [(trial.gap.path, trial.gap.line) for trial in wanted]}
    if len(wanted) > most_pieces:
        return row
    # Whether the other pieces are gaps makes no difference to when these are met.
    check_out(clone, commit)
    request = Request(command, BUDGET, False, dict(os.environ), lambda line: None)
    gaps = carry_out(plan._replace(trials=wanted, most_gaps=None), workspace, request).gaps
    return row | {"gaps": [(gap.path, gap.line) for gap in gaps]}


def compare(rows: list[dict], key: str) -> str:
    def first(order: list, row: dict) -> int:
        return min(map(order.index, row[key])) + 1

    pairs = [(first(row["pieces"], row), first(sorted(row["pieces"]), row)) for row in rows if row.get(key)]
    if not pairs:
        return "no commit"
    sooner, later = sum(ours < diff for ours, diff in pairs), sum(ours > diff for ours, diff in pairs)
    ours, diff = (statistics.mean(column) for column in zip(*pairs, strict=True))
    turns = f"mean turn {ours:.1f} against {diff:.1f}"
    return f"{len(pairs)} commits, ours sooner in {sooner} and later in {later}; {turns}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("command")
    parser.add_argument("rows", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--most-pieces", type=int, default=30, help="to try in one commit")
    arguments = parser.parse_args()
    done = {row["commit"] for row in read_rows(arguments.results)}
    for row in read_rows(arguments.rows):
        if (
            was_probed(row)
            and row["commit"] not in done
            and row["probe"]["tried"] + row["probe"]["untried"] > 1
        ):
            found = measure(
                arguments.clone.resolve(), arguments.command, row["commit"], arguments.most_pieces
            )
            add_row(arguments.results, found)
    rows = read_rows(arguments.results)
    print("First gap in a function that was fixed later:", compare(rows, "gaps"))
    print("First piece there, gap or not:", compare(rows, "fixed"))


if __name__ == "__main__":
    main()
