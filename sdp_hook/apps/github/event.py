"""Which change an event is about."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sdp_hook.apps.github.pulls import open_pulls_of
from sdp_hook.apps.github.runner import Runner
from sdp_hook.errors import SdpError


@dataclass(frozen=True)
class Event:
    head: str | None  # None if a push deleted the branch
    # A commit, or the full name of a branch. None if the head is to be judged against its own parent.
    base: str | None
    # Not merged yet, so its own settings have not been reviewed.
    is_proposal: bool = False
    pull_request: int | None = None
    merge: str | None = None  # may be GitHub's trial merge of a pull request
    # Heard of through workflow_run: the job belongs to the default branch, and not to this change.
    is_relayed: bool = False


def _commit(value: object) -> str | None:
    if not (isinstance(value, str) and re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", value)):
        raise ValueError(f"{value!r} is not a commit")
    return value if value.strip("0") else None


def _push(payload: Mapping[str, Any]) -> Event:
    before, after = _commit(payload["before"]), _commit(payload["after"])
    if before and not payload.get("forced"):
        return Event(after, before)
    # After a rebase, the old tip would make the default branch's work look like part of the push.
    default = payload.get("repository", {}).get("default_branch")
    trunk = f"refs/heads/{default}"
    return Event(after, trunk if default and payload.get("ref") != trunk else before)


def _relayed(runner: Runner, run: Mapping[str, Any]) -> list[Event]:
    """A branch may be proposed to several bases. The base commit that the API gives can be out of date."""
    if run["event"] != "pull_request":
        return []
    head = _commit(run["head_sha"])
    return [
        Event(head, f"refs/heads/{pull['base']['ref']}", True, int(pull["number"]), is_relayed=True)
        for pull in open_pulls_of(runner.api, runner.repository, run)
    ]


def _event(name: str, payload: Mapping[str, Any], checked_out: str | None) -> Event:
    if request := payload.get("pull_request"):
        head, base = _commit(request["head"]["sha"]), _commit(request["base"]["sha"])
        return Event(head, base, True, int(request.get("number") or payload["number"]), checked_out)
    if name == "merge_group":
        group = payload["merge_group"]
        return Event(_commit(group["head_sha"]), _commit(group["base_sha"]), is_proposal=True)
    if name == "push":
        return _push(payload)
    raise SdpError(
        f"a {name!r} event has no change to judge: use pull_request, merge_group, push or workflow_run"
    )


def read_events(environment: Mapping[str, str], runner: Runner) -> list[Event]:
    name, path = environment.get("GITHUB_EVENT_NAME"), environment.get("GITHUB_EVENT_PATH")
    if not (name and path):
        raise SdpError(
            "GITHUB_EVENT_NAME or GITHUB_EVENT_PATH is not set: outside GitHub Actions, use sdp-scan"
        )
    try:
        payload = json.loads(Path(path).read_bytes())
        if name == "workflow_run":
            return _relayed(runner, payload["workflow_run"])
        return [_event(name, payload, environment.get("GITHUB_SHA"))]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise SdpError(f"cannot read the {name} event in {path}: {fault}") from error
