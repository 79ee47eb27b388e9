"""What a gate needs before it may pass a change. `Report.blocking` says what trips it."""

from sdp_hook.errors import SdpError
from sdp_hook.report import LEVELS, Report, View
from sdp_hook.settings import Settings

NEEDS_COVERAGE = "fail-on untested needs a coverage report: name one with the coverage option or setting"


def require_coverage(settings: Settings) -> None:
    """Without a report the gate could never trip."""
    if settings.fail_on == "untested" and not settings.coverage:
        raise SdpError(NEEDS_COVERAGE)


def reaching_gate(view: View, settings: Settings) -> View:
    """Whatever the gate looks at must be explained, since only then is its coverage read."""
    gated = (
        settings.untested_from if settings.fail_on == "untested" and settings.coverage else settings.fail_on
    )
    return view._replace(lowest=next(level for level in LEVELS if level in (gated, view.lowest)))


def doubt_about(report: Report, gate: str) -> str | None:
    """Why the gate cannot tell whether to pass this report, and what to do about it."""
    if gate == "never" or (gate == "untested" and report.mode == "scan"):
        return None
    for item in report.skipped:
        if item.passes_no_gate:
            remedy = "" if item.machine_failed else ". Mend it, or add it to exclude in the settings"
            return f"fail-on {gate} needs every file, and {item.path} was not judged: {item.reason}{remedy}"
    for finding in report.gated(gate) if gate == "untested" else ():
        if finding.has_stale_coverage and finding.change and finding.change.added:
            stale = f"the coverage report is older than {finding.path}, or does not fit it"
            return f"fail-on untested: {stale}: run the tests again"
    return None


def require_judged(report: Report, gate: str) -> None:
    if doubt := doubt_about(report, gate):
        raise SdpError(doubt)
