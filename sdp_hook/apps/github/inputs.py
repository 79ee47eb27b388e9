"""The Action's inputs, which reach `sdp-github` as options. An empty one means the default."""

import argparse
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sdp_hook import __version__
from sdp_hook.apps.arguments import EPILOG
from sdp_hook.errors import SdpError
from sdp_hook.report import DEFAULT_BUDGET, EVERYTHING, LEVELS
from sdp_hook.settings import GATES

COMMENT_FROM = "high"
COMMENT_LEVELS = ("never", "high", "elevated")
MAX_KEY = 100
OPTIONS = {
    "fail-on": "exit 1 at: never, high, elevated or untested (default: the settings')",
    "untested-from": "the level from which fail-on untested looks (default: the settings', else high)",
    "coverage": "coverage reports of the commit that is checked out, or patterns, one a line; or none",
    "paths": "files and folders to judge, one a line, from the repository's root (default: all)",
    "model": "a folder with a model from sdp-train fit",
    "comment": f"comment if a file reaches this level: never, high or elevated (default: {COMMENT_FROM})",
    "comment-key": "a name that keeps this job's comment apart from other jobs'",
    "probe": "a command that runs the tests, to find the pieces of the change that they do not notice",
    "probe-budget": f"the seconds that probing may take (default: {DEFAULT_BUDGET})",
    "sarif-file": "also write SARIF here",
    "working-directory": "where the repository is checked out (default: GITHUB_WORKSPACE)",
}


@dataclass(frozen=True)
class Inputs:
    fail_on: str | None
    untested_from: str | None
    coverage: tuple[Path, ...] | None
    scopes: frozenset[str]
    model: Path | None
    comment_from: str
    comment_key: str
    sarif_file: Path | None
    checkout: Path
    probe: str | None
    probe_budget: int | None


def _choice(name: str, text: str, choices: Sequence[str]) -> str:
    if text.lower() not in choices:
        raise SdpError(f"{name} cannot be {text!r}: choose from {', '.join(choices)}")
    return text.lower()


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _scope(line: str) -> str:
    path = posixpath.normpath(line)
    if path.partition("/")[0] in ("", ".."):
        raise SdpError(f"paths: {line!r} is not a path from the repository's root")
    return "" if path == "." else path


def _reports(text: str, workspace: Path) -> tuple[Path, ...] | None:
    """None leaves them to the settings, and `none` is for a job that judges before its tests have run."""
    return () if text.lower() == "none" else tuple(workspace / line for line in _lines(text)) or None


def _seconds(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise SdpError(f"probe-budget cannot be {text!r}: give a whole number of seconds, from 1 up")
    return int(text)


def parse(argv: Sequence[str], workspace: Path) -> Inputs:
    description = "Judge a GitHub Actions event's change. Reads GITHUB_* variables and GITHUB_TOKEN."
    parser = argparse.ArgumentParser("sdp-github", description=description, epilog=EPILOG, allow_abbrev=False)
    for name, explanation in OPTIONS.items():
        parser.add_argument(f"--{name}", type=str.strip, default="", metavar="TEXT", help=explanation)
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    given = parser.parse_args(argv)
    if len(given.comment_key) > MAX_KEY:
        raise SdpError(f"comment-key is longer than {MAX_KEY} characters")
    switches = {"": COMMENT_FROM, "true": COMMENT_FROM, "false": "never"}
    return Inputs(
        fail_on=_choice("fail-on", given.fail_on, GATES) if given.fail_on else None,
        untested_from=_choice("untested-from", given.untested_from, LEVELS) if given.untested_from else None,
        coverage=_reports(given.coverage, workspace),
        scopes=frozenset(map(_scope, _lines(given.paths))) or EVERYTHING,
        model=workspace / given.model if given.model else None,
        comment_from=_choice("comment", switches.get(given.comment.lower(), given.comment), COMMENT_LEVELS),
        comment_key=given.comment_key,
        sarif_file=workspace / given.sarif_file if given.sarif_file else None,
        checkout=(workspace / given.working_directory).resolve(),
        probe=given.probe or None,
        probe_budget=_seconds(given.probe_budget) if given.probe_budget else None,
    )
