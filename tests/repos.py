"""Real throwaway git repositories, and source code to fill them with."""

import contextlib
import io
import json
import os
import random
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sdp_hook.apps import cli

DAY = 86_400
START = 1_600_000_000


class Result(NamedTuple):
    status: int
    out: str
    err: str


def run_main(main, folder, *arguments):
    """Run one of our programs in this process, which is many times quicker than starting it."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with contextlib.chdir(folder), contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return Result(status, out.buffer.getvalue().decode(), err.getvalue())


def scan(folder, *arguments):
    return run_main(cli.main, folder, *arguments)


def report(folder, *arguments):
    result = scan(folder, "--format", "json", *arguments)
    assert result.status == 0, result.err
    return json.loads(result.out)


def by_path(document):
    return {file["path"]: file for file in document["files"]}


def skipped(document):
    return {item["path"]: item["reason"] for item in document["skipped"]}


def simple(name="total", value=1):
    return f"def {name}(items):\n    return len(items) + {value}\n"


def a_test(check="total([]) == 1", name="test_total"):
    return f"def {name}():\n    assert {check}\n"


def tangled(name="settle", functions=8, branches=10):
    """Python that is long, branchy and unlike any other call's: adding it is a `high` change."""
    chance = random.Random(name)
    lines = []
    for index in range(functions):
        lines += [f"def {name}_{index}(order, ledger, limit, retries):", f"    {name}_sum{index} = 0"]
        for step in range(branches):
            field = f"{name}_{chance.choice(['price', 'stock', 'tax', 'fee'])}_{index}_{step}"
            lines += [
                f"    for entry in ledger.select('{field}', order.id):",
                f"        if entry.{field} > limit {chance.choice(['and', 'or'])} not order.closed:",
                f"            {field} = entry.amount {chance.choice('+-*/')} order.rate[{step}]",
                f"            ledger.post(order, {field}, retries - {chance.randint(1, 99)})",
            ]
        lines += [f"    return {name}_sum{index}", "", ""]
    return "\n".join(lines[:-1])


@dataclass
class Repo:
    path: Path
    time: int = START

    @classmethod
    def create(cls, path):
        path.mkdir(parents=True)
        repo = cls(path)
        repo.git("init", "-q", "-b", "main")
        return repo

    def run(self, *command, env=None, stdin=None):
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{self.time} +0000")
        done = subprocess.run(
            command,
            cwd=self.path,
            env=os.environ | dates | (env or {}),
            # As bytes, because a text-mode pipe on Windows would end each line with CRLF.
            input=None if stdin is None else stdin.encode(errors="surrogateescape"),
            capture_output=True,
        )
        out, err = (data.decode(errors="surrogateescape") for data in (done.stdout, done.stderr))
        return Result(done.returncode, out.replace("\r\n", "\n"), err.replace("\r\n", "\n"))

    def git(self, *arguments, stdin=None):
        result = self.run("git", *arguments, stdin=stdin)
        assert result.status == 0, result.err
        return result.out.strip()

    def write(self, files):
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def stage(self, files):
        self.write(files)
        self.git("add", "-A")

    def commit(self, message, files=None, days=1):
        self.time += days * DAY
        self.stage(files or {})
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def import_commits(self, commits, days=1):
        """Many (message, files) commits on the current branch, from one git process."""
        branch = self.git("symbolic-ref", "HEAD")
        parent = self.run("git", "rev-parse", "-q", "--verify", "HEAD").out.strip()
        stream = []
        for message, files in commits:
            self.time += days * DAY
            stream.append(f"commit {branch}\ncommitter Tests <tests@example.invalid> {self.time} +0000\n")
            stream.append(
                f"data {len(message.encode())}\n{message}\n" + (f"from {parent}\n" if parent else "")
            )
            stream += [
                f"M 100644 inline {path}\ndata {len(text.encode())}\n{text}\n" for path, text in files.items()
            ]
            parent = ""
        self.git("fast-import", "--quiet", stdin="".join(stream))
        self.git("reset", "-q", "--hard")

    def grow_history(self, commits=30):
        """Enough unremarkable commits for the models that use history."""
        self.import_commits(
            (f"Extend part {n}", {f"lib/part{n % 10}.py": simple(value=n)}) for n in range(commits)
        )
