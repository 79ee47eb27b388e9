"""Adds a probe to a report. The command comes from the caller alone, and never from the settings."""

import math
import os
from collections.abc import Callable, Mapping

from sdp_hook import api
from sdp_hook.errors import SdpError
from sdp_hook.probe_report import CleanRunFailed
from sdp_hook.probing.request import Request as Request
from sdp_hook.report import DEFAULT_BUDGET, Report, View
from sdp_hook.sources.workspace import Workspace


def request_of(
    command: str | None,
    budget: float | None,
    *,
    in_place: bool = False,
    environment: Mapping[str, str] | None = None,
    say: Callable[[str], None] = lambda line: None,
) -> Request | None:
    """None if no probe is wanted. `say` hears of progress, and of the output of a clean run that fails."""
    if command is None:
        if budget is not None or in_place:
            raise SdpError("budget and in_place need probe, the command that runs the tests")
        return None
    if not (isinstance(command, str) and command.replace("{tests}", "").strip()):
        raise SdpError('the probe has no command: give one that runs the tests, such as "pytest -x {tests}"')
    if budget is not None and not 0 < budget < math.inf:
        raise SdpError(f"budget must be a number of seconds above 0, not {budget!r}")
    inherited = dict(os.environ if environment is None else environment)
    return Request(command, budget or DEFAULT_BUDGET, in_place, inherited, say)


def with_probe(
    report: Report,
    workspace: Workspace,
    scopes: frozenset[str],
    proposal: api.Proposal | None,
    request: Request | None,
) -> Report:
    """Of a change or, with no proposal, of a scan."""
    if request is None:
        return report
    from sdp_hook.probing.of_changes import plan_change
    from sdp_hook.probing.of_scans import plan_scan
    from sdp_hook.probing.trials import carry_out

    # What is probed must not depend on how much the report happens to show.
    if proposal is None:
        ranked = api.rank_files(workspace, scopes, View(by="function", top=0, detailed=False))
        plan = plan_scan(workspace, ranked)
    else:
        whole = report if report.view == View() else api.judge_change(workspace, proposal, scopes, View())
        plan = plan_change(workspace, proposal, whole, in_place=request.in_place)
    try:
        return report._replace(probe=carry_out(plan, workspace, request))
    except CleanRunFailed as failure:
        for line in failure.output:
            request.say(line)
        raise
