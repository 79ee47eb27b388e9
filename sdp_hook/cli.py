"""The `sdp-scan` command."""

import atexit
import gc
import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from sdp_hook import formats, git
from sdp_hook.arguments import configured, parse
from sdp_hook.errors import GATE_TRIPPED, SdpError, exit_status
from sdp_hook.judging import judge_branch, judge_commits, judge_staged
from sdp_hook.report import Report, View
from sdp_hook.settings import load_settings
from sdp_hook.terminal import note, open_output, wants_colour
from sdp_hook.workspace import EVERYTHING, Workspace, find_workspace, is_within


def _is_change(arguments: Namespace) -> bool:
    return bool(arguments.staged or arguments.base is not None or arguments.commits is not None)


def _known_to_git(workspace: Workspace, path: Path, arguments: Namespace) -> bool:
    """A change may name a path that the work tree does not have."""
    repository = workspace.require_repository()
    names = ("HEAD", arguments.base, arguments.head, *(arguments.commits or "").split(".."))
    commits = filter(None, (git.find_commit(repository, name) for name in names if name))
    entries = git.index_entries(repository) + [
        e for commit in commits for e in git.tree_entries(repository, commit)
    ]
    scope = frozenset({workspace.relative(path)})
    return any(is_within(entry.path, scope) for entry in entries)


def _scopes(workspace: Workspace, paths: Sequence[Path], arguments: Namespace) -> frozenset[str]:
    for path in paths:
        if not (
            os.path.lexists(path) or (_is_change(arguments) and _known_to_git(workspace, path, arguments))
        ):
            raise SdpError(f"no such file or folder: {path}")
    if arguments.explain and arguments.explain.is_dir():
        raise SdpError(f"--explain takes a file, and {arguments.explain} is a folder")
    if not paths and _is_change(arguments):
        return EVERYTHING
    return frozenset(map(workspace.relative, paths or [Path()]))


def _reports(workspace: Workspace, scopes: frozenset[str], arguments: Namespace) -> Iterable[Report]:
    view = View() if arguments.explain else formats.VIEWS[arguments.format]
    view = replace(view, sort=arguments.sort, top=arguments.top or view.top)
    if arguments.commits is not None:
        return judge_commits(workspace, arguments.commits, scopes, view)
    if arguments.base is not None:
        return [judge_branch(workspace, arguments.base, arguments.head, scopes, view)]
    if arguments.staged:
        return [judge_staged(workspace, scopes, view)]
    from sdp_hook.scanning import scan_work_tree  # imports numpy, which a change may never need

    return [scan_work_tree(workspace, scopes, view)]


def _rendered(report: Report, arguments: Namespace, is_first: bool) -> str:
    colour = arguments.output is None and wants_colour()
    if arguments.explain and not report.files:
        cause = report.skipped[0].reason if report.skipped else "not part of this change"
        raise SdpError(f"{arguments.explain} was not judged: {cause}")
    if arguments.format == "csv":
        from sdp_hook.formats import csv

        return csv.render(report, header=is_first)
    if arguments.format != "text":
        return formats.render(arguments.format, report)
    if arguments.explain:
        from sdp_hook.formats import explanation

        return explanation.render(*report.shown[0], colour)
    from sdp_hook.formats import text

    rendered = text.render(report, colour)
    return f"commit {report.commit}\n{rendered}\n" if arguments.commits else rendered


def _notes(report: Report, arguments: Namespace) -> list[str]:
    lists_skipped = arguments.format in ("text", "json")
    skipped = [item for item in report.skipped if arguments.verbose or not (item.by_rule or lists_skipped)]
    return [*report.notes, *(f"Skipped {item.path}: {item.reason}" for item in skipped)]


def run(argv: Sequence[str]) -> int:
    arguments = parse(argv)
    paths = [arguments.explain] if arguments.explain else arguments.paths
    workspace = find_workspace(paths)
    workspace = configured(workspace, load_settings(workspace.root), arguments)
    tripped = False
    noted: set[str] = set()
    with open_output(arguments.output, for_people=arguments.format == "text") as write:
        for index, report in enumerate(_reports(workspace, _scopes(workspace, paths, arguments), arguments)):
            for message in _notes(report, arguments):
                if message not in noted:
                    noted.add(message)
                    note(message)
            write(_rendered(report, arguments, index == 0))
            tripped |= report.reaches(workspace.settings.fail_on)
    return GATE_TRIPPED if tripped else 0


def main(argv: Sequence[str] | None = None) -> int:
    # We do no linear algebra, and starting a thread for each core is a third of numpy's import time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # We make many small values and next to no cycles, so looking for cycles often, or on exit, is lost time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    words = sys.argv[1:] if argv is None else argv
    if "--hook" in words or "--push-hook" in words:
        from sdp_hook import hook

        return exit_status("sdp-scan", lambda: hook.run(words))
    return exit_status("sdp-scan", lambda: run(words))
