"""`sdp-scan` as a commit or push hook: silent unless a change is high, and advisory without a gate."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from sdp_hook import api, git
from sdp_hook.apps.arguments import options_of, parse
from sdp_hook.diff import proposals
from sdp_hook.diff.proposals import Proposal
from sdp_hook.errors import SdpError
from sdp_hook.formats import hook as hook_format
from sdp_hook.formats.context import Context
from sdp_hook.git.pushes import newest_published
from sdp_hook.report import EVERYTHING, View
from sdp_hook.sources.languages import language_of
from sdp_hook.sources.settings_files import find_table, gate_of, settings_from
from sdp_hook.sources.workspace import Workspace, find_workspace
from sdp_hook.support.exits import COULD_NOT_JUDGE, GATE_TRIPPED
from sdp_hook.support.terminal import note, open_output, wants_colour

FILES_SHOWN = 5
# No runner splits a shorter list of file names into several calls, even on Windows.
UNSPLIT_LENGTH = 28_000


def _overview(workspace: Workspace, scopes: frozenset[str], top: int) -> str:
    """The riskiest files as they stand.

    A long list of files comes in several calls. Each then ranks the whole repository and shows its own share
    of the top few, so that they appear once in a run.
    """
    tracked = [
        entry.path for entry in git.index_entries(workspace.require_repository()) if language_of(entry.path)
    ]
    may_be_split = sum(len(path) + 1 for path in tracked) > UNSPLIT_LENGTH
    report = api.rank_files(workspace, frozenset(tracked) if may_be_split else scopes, View(top=top))
    return hook_format.render_overview(report, scopes, Context(colour=wants_colour()))


def _push(repository: git.Repository, tip: str, remote_tip: str | None) -> Proposal:
    """With nothing published, the whole history is being pushed. That is old code, so only the tip counts."""
    if base := newest_published(repository, tip, remote_tip):
        return proposals.branch(repository, base, tip)
    tip = git.require_commit(repository, tip)
    return proposals.between(repository, git.find_commit(repository, f"{tip}^"), tip)


def _pushes_from_git(repository: git.Repository) -> Iterator[Proposal]:
    """git lists each pushed ref on standard input. A deleted one has no commit."""
    for line in sys.stdin:
        _, local, _, remote = line.rsplit(maxsplit=3)
        if tip := git.find_commit(repository, local):
            yield _push(repository, tip, remote)


def _verdict(workspace: Workspace, arguments: Namespace) -> tuple[str, bool]:
    """What to print, and whether the gate tripped."""
    repository = workspace.require_repository()
    gate, top = workspace.settings.fail_on, arguments.top or FILES_SHOWN
    view = View(arguments.sort, top, "elevated" if gate == "elevated" else "high")
    # git hands its own pre-push hook the remote's name and address, not paths.
    scopes = frozenset(map(workspace.relative, () if arguments.push_hook else arguments.paths)) or EVERYTHING
    base, tip = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    pushed = os.environ.get("PRE_COMMIT_LOCAL_BRANCH")

    if arguments.push_hook:
        changes = list(_pushes_from_git(repository))
    elif pushed:
        changes = [_push(repository, tip or pushed, base)]
    elif base and tip:
        changes = [proposals.branch(repository, base, tip)]
    else:
        changes = [staged := proposals.staged(repository)]
        is_idle = staged.moment.base and not staged.versions and not git.commits_being_merged(repository)
        if arguments.paths and is_idle:
            return _overview(workspace, scopes, top), False

    reports = [api.judge_change(workspace, change, scopes, view) for change in changes]
    context = Context(colour=wants_colour(), lowest=view.lowest)
    said = "".join(hook_format.render(report, context) for report in reports)
    if tripped := any(report.reaches(gate) for report in reports):
        action = "push" if pushed or arguments.push_hook else "commit"
        said += hook_format.way_past_gate(gate, action, bool(os.environ.get("PRE_COMMIT")))
    return said, tripped


def _gate_among(argv: Sequence[str]) -> str | None:
    """Read on its own, so that a mistake in another option does not open the gate."""
    words = [part for word in argv for part in word.split("=", 1)]
    return next((value for option, value in pairwise(words) if option == "--fail-on"), None)


def run(argv: Sequence[str]) -> int:
    gate = _gate_among(argv)
    try:
        workspace = find_workspace([Path()])
        table = find_table(workspace.root)
        gate = gate or gate_of(table)
        arguments = parse(argv)
        said, tripped = _verdict(
            api.configured(workspace, settings_from(table), options_of(arguments)), arguments
        )
        with open_output(None, for_people=True) as write:
            write(said)
    except Exception as error:  # even a bug of ours must not cost anybody their commit
        cause = error if isinstance(error, SdpError | OSError) else f"internal error: {error!r}"
        blocks = gate not in (None, "never")
        note(
            f"sdp-scan could not judge this change: {cause}" + (" (--no-verify goes ahead)" if blocks else "")
        )
        return COULD_NOT_JUDGE if blocks else 0
    return GATE_TRIPPED if tripped else 0
