"""`sdp-scan` as a commit or push hook: silent unless a change is high, and advisory without a gate."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from sdp_hook import git
from sdp_hook.arguments import configured, parse
from sdp_hook.errors import COULD_NOT_JUDGE, GATE_TRIPPED, SdpError
from sdp_hook.formats import hook as hook_format
from sdp_hook.judging import Moment, judge_branch, judge_commit, judge_staged
from sdp_hook.languages import language_of
from sdp_hook.report import Report, View
from sdp_hook.settings import find_table, gate_of, settings_from
from sdp_hook.terminal import note, open_output, wants_colour
from sdp_hook.versions import staged_versions
from sdp_hook.workspace import EVERYTHING, Workspace, find_workspace

FILES_SHOWN = 5
# No runner splits a shorter list of file names into several calls, even on Windows.
UNSPLIT_LENGTH = 28_000


def _judge_push(
    workspace: Workspace, base: str | None, tip: str, scopes: frozenset[str], view: View
) -> Report:
    """With no base, the whole history is being pushed. That is old code, so only the tip is judged."""
    if base:
        return judge_branch(workspace, base, tip, scopes, view)
    repository = workspace.require_repository()
    tip = git.require_commit(repository, tip)
    moment = Moment(git.find_commit(repository, f"{tip}^"), tip, git.commit_time(repository, tip))
    return judge_commit(workspace, moment, scopes, view)


def _newest_published(repository: git.Repository, tip: str, remote_tip: str | None) -> str | None:
    """The commit that the unpublished work stands on."""
    known = git.find_commit(repository, remote_tip) if remote_tip else None
    published = ("--remotes", known) if known else ("--remotes",)
    listed = repository.run("rev-list", "--boundary", tip, "--not", *published, "--").split()
    edges = [name[1:] for name in listed if name.startswith("-")]
    if not edges:
        return None if listed else tip
    # If the branch merged another, start from that one, so that its work is not laid at this author's door.
    return min(repository.run("merge-base", "--independent", *edges).split(), key=lambda edge: edge == known)


def _pushes_from_git(workspace: Workspace, view: View) -> Iterator[Report]:
    """git lists each pushed ref on standard input. A deleted one has no commit."""
    repository = workspace.require_repository()
    for line in sys.stdin:
        _, local, _, remote = line.rsplit(maxsplit=3)
        if tip := git.find_commit(repository, local):
            yield _judge_push(workspace, _newest_published(repository, tip, remote), tip, EVERYTHING, view)


def _nothing_is_staged(repository: git.Repository) -> bool:
    head = git.find_commit(repository, "HEAD")
    return bool(head and not git.commits_being_merged(repository) and not staged_versions(repository, head))


def _overview(workspace: Workspace, scopes: frozenset[str], top: int) -> str:
    """The riskiest files as they stand.

    A long list of files comes in several calls. Each then ranks the whole repository and shows its own share
    of the top few, so that they appear once in a run.
    """
    from sdp_hook.scanning import scan_work_tree

    tracked = [
        entry.path for entry in git.index_entries(workspace.require_repository()) if language_of(entry.path)
    ]
    may_be_split = sum(len(path) + 1 for path in tracked) > UNSPLIT_LENGTH
    report = scan_work_tree(workspace, frozenset(tracked) if may_be_split else scopes, View(top=top))
    return hook_format.render_overview(report, scopes, wants_colour())


def _verdict(workspace: Workspace, arguments: Namespace) -> tuple[str, bool]:
    """What to print, and whether the gate tripped."""
    gate, top = workspace.settings.fail_on, arguments.top or FILES_SHOWN
    view = View(arguments.sort, top, "elevated" if gate == "elevated" else "high")
    # git hands its own pre-push hook the remote's name and address, not paths.
    scopes = frozenset(map(workspace.relative, () if arguments.push_hook else arguments.paths)) or EVERYTHING
    base, tip = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    pushed = os.environ.get("PRE_COMMIT_LOCAL_BRANCH")

    if arguments.push_hook:
        reports = list(_pushes_from_git(workspace, view))
    elif pushed:
        base = _newest_published(workspace.require_repository(), tip or pushed, base)
        reports = [_judge_push(workspace, base, tip or pushed, scopes, view)]
    elif base and tip:
        reports = [judge_branch(workspace, base, tip, scopes, view)]
    elif arguments.paths and _nothing_is_staged(workspace.require_repository()):
        return _overview(workspace, scopes, top), False
    else:
        reports = [judge_staged(workspace, scopes, view)]

    said = "".join(hook_format.render(report, view.lowest, wants_colour()) for report in reports)
    if tripped := any(report.reaches(gate) for report in reports):
        said += hook_format.way_past_gate(gate, "push" if pushed or arguments.push_hook else "commit")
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
        said, tripped = _verdict(configured(workspace, settings_from(table), arguments), arguments)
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
