"""Reads public regressions whose cause was found by running the code, for `suspects.py`."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from sdp_hook import git

WINDOW = 300


class Record(NamedTuple):
    name: str
    project: str  # the name of its clone's folder
    text: str
    culprit: str
    fix: str


class Case(NamedTuple):
    record: Record
    head: str  # the last commit before the fix
    base: str
    culprits: frozenset[str]  # the culprit and, if it is a merge, the commits that it brought


def crashes(folder: Path) -> Iterator[Record]:
    """OSS-Fuzz's records that name one introducing commit, not a range. The text is three function names."""
    for file in sorted(folder.rglob("*.yaml")):
        text = file.read_text()
        culprits, fixes = (re.findall(rf"- {event}: (\w+)", text) for event in ("introduced", "fixed"))
        state = re.search(r"Crash state:\n(.*?)```", text, re.DOTALL)
        address = re.search(r"repo: \S*/([^/\s]+?)(?:\.git|/)?\n", text)
        if state and address and fixes and len(set(culprits)) == 1 and "introduced_range" not in text:
            yield Record(file.stem, address[1], state[1], culprits[0], fixes[0])


def failing_tests(file: Path) -> Iterator[Record]:
    """RegMiner4APR's records. The text names the failing tests and their messages, and holds no frames."""
    for bug in json.loads(file.read_text()).values():
        text = "".join(
            f"FAILED {test}\n{failure['type']}: {failure['message']}\n"
            for test, failures in bug["failing_tests"].items()
            for failure in failures
        )
        yield Record(bug["bug_id"], bug["github_repository"].split("/")[1], text, bug["bicID"], bug["bfcID"])


def case_of(repository: git.Repository, record: Record) -> Case | None:
    """The base is the newest first parent with 300 commits after it. None if the culprit is older."""
    head = git.find_commit(repository, f"{record.fix}^")
    if head is None:
        return None
    chain = repository.run("rev-list", "--first-parent", f"--max-count={WINDOW + 1}", head).split()

    def after(base: str) -> list[str]:
        return repository.run("rev-list", head, f"^{base}").split()

    base = chain[bisect_left(chain, WINDOW, hi=len(chain) - 1, key=lambda commit: len(after(commit)))]
    if record.culprit not in after(base):
        return None
    brought = repository.run("rev-list", record.culprit, f"^{record.culprit}^").split()
    return Case(record, head, base, frozenset(brought))
