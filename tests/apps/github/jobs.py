"""Pull requests, checkouts and jobs, made the way GitHub and actions/checkout make them."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pytest

from apps.github.server import BASIC, FORK, NUMBER, REPOSITORY, TOKEN, GitHub
from repos import Repo, run_main
from sdp_hook.apps.github import cli


class Pull(NamedTuple):
    base: str
    head: str
    merge: str

    @property
    def event(self):
        request = {"number": NUMBER, "base": {"sha": self.base}, "head": {"sha": self.head}}
        return {"number": NUMBER, "pull_request": request}

    def completed_run(self, **changes):
        """What workflow_run says of a fork's pull_request run."""
        run = {
            "event": "pull_request",
            "head_sha": self.head,
            "head_branch": "topic",
            "head_repository": FORK,
        }
        return {"action": "completed", "workflow_run": run | {"pull_requests": []} | changes}


def open_pull(origin, *commits, meanwhile=None):
    """Commits on the branch `topic`, another on `main` if asked, and GitHub's trial merge of the two."""
    if origin.run("git", "switch", "-q", "topic").status:
        origin.git("switch", "-q", "-c", "topic")
    for files in commits:
        origin.commit("Work on the topic", files)
    origin.git("switch", "-q", "main")
    if meanwhile:
        origin.commit("Move on", meanwhile)
    tree = origin.git("merge-tree", "--write-tree", "main", "topic")
    merge = origin.git("commit-tree", tree, "-p", "main", "-p", "topic", "-m", "Merge topic into main")
    origin.git("update-ref", f"refs/pull/{NUMBER}/merge", merge)
    origin.git("update-ref", f"refs/pull/{NUMBER}/head", "topic")
    return Pull(*origin.git("rev-parse", "main", "topic").split(), merge)


def check_out(github, folder, commit, depth=1, options=(), sparse=None):
    """As with persist-credentials: false. A depth of 0 means all."""
    clone = Repo.create(folder)
    clone.git("remote", "add", "origin", f"{github.url}/{REPOSITORY}")
    signed_in = ("-c", f"http.extraheader=AUTHORIZATION: basic {BASIC}")
    clone.git(*signed_in, "fetch", "-q", *([f"--depth={depth}"] if depth else []), *options, "origin", commit)
    if sparse:
        clone.git("sparse-checkout", "set", "--no-cone", sparse)
    clone.git(*signed_in, "checkout", "-q", "--detach", commit)
    github.seen.clear()
    return clone


def annotations(log):
    """Every command that the runner would find in a log, read as the runner reads it."""
    assert "##[" not in log
    found = []
    for line in re.split(r"\r\n?|\n", log):
        if line.lstrip().startswith("::"):
            head, message = line.lstrip()[2:].split("::", 1)
            kind, _, listed = head.partition(" ")
            properties = dict(item.split("=", 1) for item in listed.split(",") if item)
            fields = properties | {"kind": kind, "message": message}
            found.append({name: unquote(value) for name, value in fields.items()})
    return found


def read_outputs(text):
    """As the runner reads them: `name=value`, or `name<<delimiter` with lines up to that delimiter."""
    found = re.findall(r"([\w-]+)(?:=(.*)|<<(\w+)\n((?s:.*?))\n\3)\n", text)
    return {name: value or lines for name, value, _, lines in found}


class Outcome(NamedTuple):
    status: int
    log: str
    outputs: dict
    summary: str

    @property
    def report(self):
        return json.loads(Path(self.outputs["report"]).read_text())

    @property
    def annotated(self):
        return [item["file"] for item in annotations(self.log) if "file" in item]

    def said(self, kind):
        return " ".join(a["message"] for a in annotations(self.log) if a["kind"] == kind and "file" not in a)


@dataclass
class Jobs:
    github: GitHub
    temp: Path

    def check_out(self, commit, **how):
        return check_out(self.github, Path(tempfile.mkdtemp(dir=self.temp)) / "shop", commit, **how)

    def run(self, clone, payload, *options, event="pull_request", **variables):
        temp = Path(tempfile.mkdtemp(dir=self.temp))
        event_file, outputs, summary = temp / "event.json", temp / "outputs", temp / "summary"
        event_file.write_text(json.dumps(payload))
        outputs.touch()
        summary.touch()
        environment = {
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": event_file,
            "GITHUB_SHA": clone.git("rev-parse", "HEAD"),
            "GITHUB_WORKSPACE": clone.path,
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_SERVER_URL": self.github.url,
            "GITHUB_API_URL": f"{self.github.url}/api/v3",
            "GITHUB_TOKEN": TOKEN,
            "GITHUB_OUTPUT": outputs,
            "GITHUB_STEP_SUMMARY": summary,
            "RUNNER_TEMP": temp,
        }
        with pytest.MonkeyPatch.context() as patch:
            for name, value in (environment | variables).items():
                patch.setenv(name, str(value))
            status, out, err = run_main(cli.main, temp, *options)
        assert "Traceback" not in err, err
        written = out + err + "".join(path.read_text() for path in temp.rglob("*") if path.is_file())
        assert TOKEN not in written and BASIC not in written
        values = read_outputs(outputs.read_text())
        return Outcome(status, out + err, values, summary.read_text())

    def on_pull(self, pull, *options, **variables):
        return self.run(self.check_out(pull.merge), pull.event, *options, **variables)
