"""Runs cosmic-ray on the changed lines of Python commits that `probe.py run` has measured. Linux only.

    python benchmarks/probe_rival.py CLONE "pytest -x -q {tests}" ROWS RESULTS --commits 10

cosmic-ray must be on the PATH. It gets the whole command, the changed source files, its own filter for
changed lines and our limit on a run's time. It skips its baseline run. To save time, commits with more than
--most-mutants are left out, which favours it. The figures are those of all the lines in RESULTS.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from probe import add_row, check_out, read_rows, timed, was_probed
from timing import git

from sdp_hook.analysis.testing.names import is_test
from sdp_hook.probing.running import with_tests
from sdp_hook.probing.trials import FLOORS, TIMES

SETTINGS = """[cosmic-ray]
module-path = {paths}
timeout = {seconds}
excluded-modules = []
test-command = {command}
distributor.name = "local"
filters.git-filter.branch = "HEAD^"
"""


def results_in(session: str, clone: Path) -> list[dict | None]:
    """One for each mutant of a changed line. None until it has been run."""
    lines = timed(["cosmic-ray", "dump", session], clone).out.splitlines()
    results = [json.loads(line)[1] for line in lines]
    return [result for result in results if not result or result["worker_outcome"] != "skipped"]


def measure(clone: Path, command: str, row: dict, most_mutants: int) -> dict:
    check_out(clone, row["commit"])
    changed = git(clone, "diff", "--name-only", "--diff-filter=d", "HEAD^", "--", "*.py").splitlines()
    settings = SETTINGS.format(
        paths=json.dumps([path for path in changed if not is_test(path)]),
        seconds=max(TIMES["seconds"] * row["suite_wall"], FLOORS["seconds"]),
        command=json.dumps(with_tests(command, ())),
    )
    with tempfile.TemporaryDirectory() as folder:
        file, session = f"{folder}/settings.toml", f"{folder}/session.sqlite"
        Path(file).write_text(settings)
        runs = [
            timed(["cosmic-ray", "init", file, session], clone),
            timed(["cr-filter-git", "--config", file, session], clone),
        ]
        found = {"commit": row["commit"], "mutants": len(results_in(session, clone))}
        if found["mutants"] > most_mutants:
            return found
        runs.append(timed(["cosmic-ray", "exec", file, session], clone))
        assert not any(run.status for run in runs), f"cosmic-ray failed on {row['commit']}"
        survivors = [
            each["diff"] for each in results_in(session, clone) if each["test_outcome"] == "survived"
        ]
    ours = {"our_cpu": row["cpu"], "our_gaps": len(row["probe"]["gaps"])}
    return found | ours | {"cpu": sum(run.cpu for run in runs), "survivors": survivors}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("command")
    parser.add_argument("rows", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--commits", type=int, default=10)
    parser.add_argument("--most-mutants", type=int, default=60)
    arguments = parser.parse_args()
    done = {row["commit"] for row in read_rows(arguments.results)}
    for row in list(filter(was_probed, read_rows(arguments.rows)))[: arguments.commits]:
        if row["commit"] not in done:
            found = measure(arguments.clone.resolve(), arguments.command, row, arguments.most_mutants)
            add_row(arguments.results, found)
    every = read_rows(arguments.results)
    rows = [row for row in every if "cpu" in row]
    theirs, ours = ({row["commit"] for row in rows if row[key]} for key in ("survivors", "our_gaps"))
    total = {key: round(sum(row[key] for row in rows)) for key in ("mutants", "cpu", "our_cpu")}
    median = statistics.median(row["our_cpu"] / row["cpu"] for row in rows)
    print(f"{len(rows)} commits, and {len(every) - len(rows)} left out for their size")
    print(f"{total['mutants']} mutants, of which {sum(len(row['survivors']) for row in rows)} survived")
    print(f"Seconds: ours {total['our_cpu']}, theirs {total['cpu']}. Median ratio: {median:.2f}")
    print(f"Commits with a gap: theirs {len(theirs)}, ours {len(ours)}, both {len(theirs & ours)}")


if __name__ == "__main__":
    main()
