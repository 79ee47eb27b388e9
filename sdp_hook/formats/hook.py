"""What the hook says: a few lines for each risky file, and otherwise nothing."""

from sdp_hook.formats import sentences
from sdp_hook.formats.columns import entries, entry, unjudged, wrapped
from sdp_hook.formats.context import Context
from sdp_hook.report import Report, is_within


def render(report: Report, context: Context) -> str:
    lines = []
    if report.shown:
        lines.append("sdp-scan: the chance that a bug fix rewrites this change within a year")
    if report.has_warning:
        lines += entries(report, context.colour)
        lines += [line for note in (sentences.credit(report), *report.notes) for line in wrapped(note)]
    lines += [line for said in sentences.gate_lines(report, context.gate) for line in wrapped(said, "", "  ")]
    return "".join(f"{line}\n" for line in (*lines, *unjudged(report)))


def render_overview(report: Report, paths: frozenset[str], context: Context) -> str:
    lines: list[str] = []
    for rank, (finding, explanation) in enumerate(report.shown, 1):
        if is_within(finding.path, paths):
            label = f" (number {rank} as it stands)"
            lines += entry(report, finding, explanation, context.colour, label)
    return "".join(f"{line}\n" for line in lines)


def way_past_gate(gate: str, action: str, under_pre_commit: bool) -> str:
    bypass = f"SKIP=sdp-scan git {action}" if under_pre_commit else f"git {action} --no-verify"
    lines = [
        f"Blocked by fail-on {gate}. Once you have looked, go ahead with:",
        f"  {bypass}",
        'To silence a file for good, give it the comment "sdp-scan: ignore".',
    ]
    return "\n".join([*lines, ""])
