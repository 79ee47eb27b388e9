"""Judges an event's change, and each changed file as it stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sdp_hook import git
from sdp_hook.errors import SdpError
from sdp_hook.github import partial
from sdp_hook.github.event import Event
from sdp_hook.github.inputs import Inputs
from sdp_hook.github.remote import Remote, open_checkout
from sdp_hook.github.renumbering import at_head
from sdp_hook.github.runner import Runner
from sdp_hook.github.settings import choose_settings
from sdp_hook.github.span import Span, fetch_history, find_span
from sdp_hook.judging import Moment, judge_commit
from sdp_hook.languages import language_of
from sdp_hook.report import Finding, Report, View
from sdp_hook.workspace import Workspace, is_within


@dataclass(frozen=True)
class Review:
    report: Report
    gate: str = "never"
    standing: Mapping[str, Finding] = field(default_factory=dict)
    fetch_failure: str | None = None


def _check_scopes(repository: git.Repository, span: Span, scopes: frozenset[str]) -> None:
    """A mistyped path would let every change through the gate."""
    for scope in sorted(scopes - {""}):
        if not any(
            repository.run("ls-tree", commit, "--", f":(literal){scope}") for commit in span if commit
        ):
            raise SdpError(f"paths: no such file or folder: {scope} (give one a line, with no wildcards)")


def _touches_source(repository: git.Repository, span: Span, scopes: frozenset[str]) -> bool:
    changed = git.differences(repository, span.start or git.empty_tree(repository), span.end)
    return any(language_of(new.path) and is_within(new.path, scopes) for _, new in changed)


def _fetch_for(remote: Remote, event: Event, scopes: frozenset[str]) -> Span:
    repository = remote.repository
    span, is_partial = find_span(remote, event), partial.is_partial(repository)
    if is_partial:
        partial.complete_change(remote, span)
        if remote.gave_up:  # files that cannot be read would pass any gate
            raise SdpError(
                f"this partial clone lacks the changed files ({remote.failures[-1]}): "
                "give actions/checkout fetch-depth: 0, and no filter or sparse-checkout"
            )
    _check_scopes(repository, span, scopes)
    if _touches_source(repository, span, scopes):
        fetch_history(remote, span)
        if is_partial:
            partial.complete_history(remote, span)
    return span


def _standing(workspace: Workspace, commit: str, report: Report) -> dict[str, Finding]:
    if not report.files:
        return {}
    from sdp_hook.scanning import scan_commit  # imports numpy, which a change may never need

    paths = frozenset(finding.path for finding in report.files)
    return {finding.path: finding for finding in scan_commit(workspace, commit, paths, View(top=0)).files}


def review_event(runner: Runner, event: Event, inputs: Inputs) -> Review:
    if event.head is None:
        return Review(Report("change", None, "none", [], []))
    workspace = open_checkout(inputs.checkout)
    repository = workspace.require_repository()
    remote = Remote(repository, runner.server_url, runner.token)
    span = _fetch_for(remote, event, inputs.scopes)

    settings, notes = choose_settings(repository, span, event.is_proposal)
    settings = replace(
        settings, fail_on=inputs.fail_on or settings.fail_on, model=inputs.model or settings.model
    )
    workspace = replace(workspace, settings=settings)
    moment = Moment(span.start, span.end, git.commit_time(repository, span.end))
    report = judge_commit(workspace, moment, inputs.scopes, View())
    if remote.gave_up:
        notes.append("The history could not be fetched. Give actions/checkout fetch-depth: 0.")
    return Review(
        at_head(repository, replace(report, notes=[*report.notes, *notes]), span.head),
        settings.fail_on,
        _standing(workspace, span.end, report),
        remote.failures[-1] if remote.gave_up else None,
    )
