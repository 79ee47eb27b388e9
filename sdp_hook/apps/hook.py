"""`sdp-scan` as a commit or push hook: silent unless a change is high, and advisory without a gate."""

import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from sdp_hook import api, git
from sdp_hook.api import Proposal
from sdp_hook.api.gates import require_judged
from sdp_hook.apps import pushing
from sdp_hook.apps.arguments import options_of, parse
from sdp_hook.apps.pushing import Push
from sdp_hook.errors import SdpError
from sdp_hook.formats.context import Context
from sdp_hook.report import EVERYTHING, Report, View
from sdp_hook.sources.languages import may_be_source
from sdp_hook.sources.scopes import respelled
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.exits import COULD_NOT_JUDGE, GATE_TRIPPED
from sdp_hook.support.terminal import note, standard_output, wants_colour

FILES_SHOWN = 5
# No runner splits a shorter list of file names into several calls, even on Windows.
UNSPLIT_LENGTH = 28_000
RUNNER_SETTINGS = ".pre-commit-config.yaml"
NO_REPORT = "fail-on untested has no coverage report to read, so it cannot block this change."


def _overview(workspace: Workspace, scopes: frozenset[str], top: int) -> str:
    """The riskiest files as they stand.

    A long list of files comes in several calls. Each then ranks the whole repository and shows its own share
    of the top few, so that they appear once in a run.
    """
    from sdp_hook.formats.hook import render_overview

    tracked = [entry.path for entry in git.index_entries(workspace.require_repository())]
    may_be_split = sum(len(path) + 1 for path in tracked) > UNSPLIT_LENGTH
    report = api.rank_files(
        workspace.with_coverage(()),
        frozenset(filter(may_be_source, tracked)) if may_be_split else scopes,
        View(top=top),
    )
    return render_overview(report, scopes, Context(colour=wants_colour()))


class Judged(NamedTuple):
    change: Proposal
    scopes: frozenset[str]


def _pushes(workspace: Workspace, arguments: Namespace) -> tuple[Sequence[Push], str | None] | None:
    """The refs being pushed, and the commit whose files the runner named. None if this is no push."""
    repository, environment = workspace.require_repository(), os.environ
    if arguments.push_hook:
        return pushing.from_input(repository), None
    if branch := environment.get("PRE_COMMIT_LOCAL_BRANCH"):
        tip = git.require_commit(repository, environment.get("PRE_COMMIT_TO_REF") or branch)
        return pushing.with_the_rest(repository, Push(tip, environment.get("PRE_COMMIT_FROM_REF"))), tip
    if "PRE_COMMIT" in environment or "GIT_INDEX_FILE" in environment:  # git sets the latter for a commit
        return None
    # Another runner's `--hook FILE ...`, which does not say what it is the hook of.
    if pushing.running_push() is not None or (
        arguments.paths
        and not api.proposal_of(workspace, staged=True).versions
        and pushing.is_ahead(repository)
    ):
        return pushing.untold(repository), git.find_commit(repository, "HEAD")
    return None


def _runner_left_out_all() -> bool:
    """pre-commit and prek name no file if their filters let none through, or if they are told never to."""
    with suppress(OSError):
        return "PRE_COMMIT" in os.environ and b"pass_filenames" not in Path(RUNNER_SETTINGS).read_bytes()
    return False


def _named(workspace: Workspace, arguments: Namespace) -> frozenset[str]:
    if arguments.push_hook:  # git hands it the remote's name and address, not paths
        return EVERYTHING
    if arguments.paths:
        return frozenset(map(workspace.relative, arguments.paths))
    return frozenset() if _runner_left_out_all() else EVERYTHING


def _with_absent_files(workspace: Workspace, change: Proposal, scopes: frozenset[str]) -> Judged:
    """A runner names only files that the work tree has: no deleted one, and none from another branch."""
    paths = [versions.new.path for versions in change.versions]
    absent = (path for path in paths if not os.path.lexists(workspace.root / path))
    return Judged(change, respelled(workspace, scopes, paths).union(absent))


def _is_news(report: Report, gate: str) -> bool:
    """The `untested` gate may look at files below `high`. Those that pass it need no word."""
    if report.unexpected or report.undoes_a_fix or any(f.is_worth_showing("high") for f in report.files):
        return True
    return report.reaches(gate) or any(finding.coverage is None for finding in report.gated(gate))


def _say(reports: Sequence[Report], gate: str, action: str) -> None:
    from sdp_hook.formats.hook import render, way_past_gate  # imported late: most commits get no word

    write = standard_output(for_people=True)
    for report in reports:
        said = render(report, Context(colour=wants_colour(), gate=gate))
        write(f"Pushing {report.commit:.12}:\n{said}" if said and len(reports) > 1 else said)
    for report in reports:
        require_judged(report, gate)
    if any(report.reaches(gate) for report in reports):
        write(way_past_gate(gate, action, "PRE_COMMIT" in os.environ))


def _trips_gate(workspace: Workspace, arguments: Namespace) -> bool:
    """Says what there is to say, and returns whether the gate tripped."""
    repository = workspace.require_repository()
    gate, top = workspace.settings.fail_on, arguments.top or FILES_SHOWN
    scopes = _named(workspace, arguments)
    base, tip = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")

    if pushed := _pushes(workspace, arguments):
        pushes, named = pushed
        changes = [(api.proposal_pushed(workspace, *push), push.tip == named) for push in pushes]
        judged = [_with_absent_files(workspace, c, scopes if known else EVERYTHING) for c, known in changes]
    elif base and tip:
        judged = [_with_absent_files(workspace, api.proposal_of(workspace, base, tip), scopes)]
    else:
        staged = api.proposal_of(workspace, staged=True)
        judged = [_with_absent_files(workspace, staged, scopes)]
        is_idle = staged.moment.base and not staged.versions and not git.commits_being_merged(repository)
        if arguments.paths and is_idle:
            standard_output(for_people=True)(_overview(workspace, scopes, top))
            if gate != "never" and "PRE_COMMIT" not in os.environ:
                note(f"sdp-scan found no staged or unpushed change, so fail-on {gate} judged nothing.")
            return False

    if not arguments.coverage:
        workspace = api.without_missing_reports(workspace)
    view = View(arguments.sort, top, "high", detailed=False, is_hook=True, lists_tests=False)
    reports = [api.judge_change(workspace, change, within, view) for change, within in judged]
    if news := [report for report in reports if _is_news(report, gate)]:
        if gate == "untested" and not workspace.settings.coverage and any(r.gated(gate) for r in news):
            note(NO_REPORT)
        _say(reports, gate, "push" if pushed else "commit")
    return any(report.reaches(gate) for report in reports)


def _has_gate(argv: Sequence[str]) -> bool:
    """Read on its own, so that a mistake in another option or setting does not open the gate."""
    words = [part for word in argv for part in word.split("=", 1)]
    gate = next((value for option, value in pairwise(words) if option == "--fail-on"), None)
    with suppress(Exception):
        gate = gate or api.gate_in_settings(Path())
    return gate not in (None, "never")


def run(argv: Sequence[str]) -> int:
    try:
        arguments = parse(argv)
        workspace = api.open_workspace([Path()], options_of(arguments))
        for message in workspace.notes:  # said now, since most commits get no report
            note(message)
        tripped = _trips_gate(workspace._replace(notes=()), arguments)
    except Exception as error:  # even a bug of ours must not cost anybody their commit
        cause = error if isinstance(error, SdpError | OSError) else f"internal error: {error!r}"
        blocks = _has_gate(argv)
        note(
            f"sdp-scan could not judge this change: {cause}" + (" (--no-verify goes ahead)" if blocks else "")
        )
        return COULD_NOT_JUDGE if blocks else 0
    return GATE_TRIPPED if tripped else 0
