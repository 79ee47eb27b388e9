"""Judges an event's change, and each changed file as it stands."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from sdp_hook import api, git
from sdp_hook.api import checkouts, probes
from sdp_hook.apps.github.bounds import Bounds, complete_change, find_bounds
from sdp_hook.apps.github.event import Event
from sdp_hook.apps.github.exports import choose_exports
from sdp_hook.apps.github.inputs import Inputs
from sdp_hook.apps.github.renumbering import at_head
from sdp_hook.apps.github.runner import Runner
from sdp_hook.apps.github.settings import choose_settings
from sdp_hook.errors import SdpError
from sdp_hook.git import fetching
from sdp_hook.git.fetching import Remote
from sdp_hook.report import Finding, Report, Verdict, View, is_within
from sdp_hook.settings import Settings
from sdp_hook.sources.languages import may_be_source
from sdp_hook.sources.workspace import Workspace, find_workspace


@dataclass(frozen=True)
class Review:
    report: Report
    gate: str = "never"
    standing: Mapping[str, Finding] = field(default_factory=dict)
    fetch_failure: str | None = None


def _open_checkout(folder: Path) -> Workspace:
    with fetching.trusting(folder):
        workspace = find_workspace([folder])  # the repository keeps a copy of the environment
    if not folder.is_dir() or workspace.repository is None:
        cause = workspace.why_no_repository if folder.is_dir() else "there is no such folder"
        raise SdpError(f"cannot read {folder}: {cause}. Run actions/checkout first, with git installed")
    return workspace


def _check_scopes(repository: git.Repository, bounds: Bounds, scopes: frozenset[str]) -> None:
    """A mistyped path would let every change through the gate."""
    for scope in sorted(scopes - {""}):
        if not any(git.tree_entries(repository, commit, [scope]) for commit in bounds if commit):
            raise SdpError(f"paths: no such file or folder: {scope} (give one a line, with no wildcards)")


def _touches_source(repository: git.Repository, bounds: Bounds, scopes: frozenset[str]) -> bool:
    changed = git.differences(repository, bounds.start or git.empty_tree(repository), bounds.end)
    return any(may_be_source(new.path) and is_within(new.path, scopes) for _, new in changed)


def _fetch_for(remote: Remote, event: Event, scopes: frozenset[str]) -> Bounds:
    repository = remote.repository
    bounds = find_bounds(remote, event)
    if fetching.is_partial(repository):
        complete_change(remote, bounds)
        if remote.gave_up:  # files that cannot be read would pass any gate
            raise SdpError(
                f"this partial clone lacks the changed files ({remote.failures[-1]}): "
                "give actions/checkout fetch-depth: 0, and no filter or sparse-checkout"
            )
    _check_scopes(repository, bounds, scopes)
    if _touches_source(repository, bounds, scopes):
        checkouts.fetch_history(remote, bounds.start, bounds.end)
    return bounds


def _configured(
    workspace: Workspace, settings: Settings, inputs: Inputs, event: Event, head: str
) -> Workspace:
    """The job's tests ran on the commit that it checked out: for a pull request, usually the trial merge."""
    repository = workspace.require_repository()
    if event.is_relayed:  # coverage and its gate are the business of the run that tested the change
        gate = "never" if settings.fail_on == "untested" else settings.fail_on
        settings = settings._replace(coverage=(), fail_on=gate)
    tested = git.find_commit(repository, "HEAD")
    holds_change = tested and head in (tested, *git.named_parents(repository, tested))
    options = api.Options(inputs.fail_on, inputs.untested_from, inputs.model, coverage=inputs.coverage)
    workspace = api.configured(workspace, settings, options._replace(measured_at=tested))
    if workspace.settings.coverage and (event.is_relayed or not holds_change):
        raise SdpError(
            "coverage needs a checkout of the change, or of its merge, and a report of that commit: "
            "use it under pull_request, merge_group or push"
        )
    return workspace


def _standing(workspace: Workspace, commit: str, report: Report) -> dict[str, Finding]:
    if not report.files:
        return {}
    workspace = workspace.with_coverage(())  # not read twice
    paths = frozenset(finding.path for finding in report.files)
    return {finding.path: finding for finding in api.rank_files(workspace, paths, View(top=0), commit).files}


def _review(
    runner: Runner, event: Event, inputs: Inputs, probe: probes.Request | None, scratch: Path
) -> Review:
    workspace = _open_checkout(inputs.checkout)
    repository = workspace.require_repository()
    remote = Remote(repository, runner.server_url, runner.api.token)
    bounds = _fetch_for(remote, event, inputs.scopes)

    settings, notes = choose_settings(repository, bounds, event.is_proposal)
    settings, on_exports = choose_exports(remote, bounds, event.is_proposal, settings, scratch)
    notes += on_exports
    workspace = _configured(workspace, settings, inputs, event, bounds.head)
    proposal = api.proposal_between(workspace, bounds.start, bounds.end)
    if fetching.is_partial(repository):
        checkouts.fetch_patches(remote, workspace, proposal, inputs.scopes)
        # What else is read, such as the past of a deleted test, is rare and cannot be foreseen.
        workspace = workspace._replace(repository=remote.on_demand)
    report = api.judge_change(workspace, proposal, inputs.scopes, View())
    if proposal.touches_source:  # or else no history was fetched
        report = api.with_commits(
            workspace, proposal, inputs.scopes, report, bounds.head, is_under_review=event.is_proposal
        )
    report = probes.with_probe(report, workspace, inputs.scopes, proposal, probe)
    if remote.gave_up:
        notes.append("The history could not be fetched. Give actions/checkout fetch-depth: 0.")
    return Review(
        at_head(repository, report._replace(notes=[*report.notes, *notes]), bounds.head),
        workspace.settings.fail_on,
        _standing(workspace, bounds.end, report),
        remote.failures[-1] if remote.gave_up else None,
    )


def review_event(runner: Runner, event: Event, inputs: Inputs, probe: probes.Request | None) -> Review:
    if event.head is None:
        return Review(Report("change", None, "none", [], [], verdict=Verdict()))
    with TemporaryDirectory() as scratch:
        return _review(runner, event, inputs, probe, Path(scratch))
