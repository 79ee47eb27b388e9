"""What the hook says: a few lines for each risky file, and otherwise nothing."""

from collections.abc import Iterator

from sdp_hook.formats.context import Context
from sdp_hook.formats.text import heading, unread_lines, where, wrapped
from sdp_hook.report import REREAD, Explanation, Finding, Report, at_least, is_within
from sdp_hook.support.wording import counted


def _entry(
    finding: Finding, explanation: Explanation, colour: bool, advised: set[str], label: str = ""
) -> Iterator[str]:
    yield from heading(finding, colour, label)
    yield from wrapped(where(explanation.place), "  ", "    ")
    for reason in explanation.reasons:
        yield from wrapped(reason.text, "  - ")
    # "Re-read the new code" fits every change, so any other reason's advice goes first.
    general = REREAD
    steps = sorted((reason.advice for reason in explanation.reasons), key=general.__eq__) or [general]
    step = next((step for step in steps if step not in advised), steps[0])
    advised.add(step)
    yield from wrapped(step, "  Next: ")


def render(report: Report, context: Context) -> str:
    # Silence means low risk, so a file that could not be read is always named.
    unread = "".join(f"{line}\n" for line in unread_lines(report))
    if not report.shown:
        return unread
    advised: set[str] = set()
    lines = ["sdp-scan: the chance that a bug fix rewrites this change within a year"]
    for finding, explanation in report.shown:
        lines += _entry(finding, explanation, context.colour, advised)
    if hidden := sum(at_least(finding.level, context.lowest) for finding in report.files) - len(report.shown):
        lines.append(f"And {counted(hidden, 'more file')} like these; --top N shows more.")
    lines += [line for note in report.notes for line in wrapped(note)]
    return "\n".join([*lines, unread])


def render_overview(report: Report, paths: frozenset[str], context: Context) -> str:
    advised: set[str] = set()
    return "".join(
        f"{line}\n"
        for rank, (finding, explanation) in enumerate(report.shown, 1)
        if is_within(finding.path, paths)
        for line in _entry(finding, explanation, context.colour, advised, f" (number {rank} as it stands)")
    )


def way_past_gate(gate: str, action: str, under_pre_commit: bool) -> str:
    bypass = f"SKIP=sdp-scan git {action}" if under_pre_commit else f"git {action} --no-verify"
    lines = [
        f"Blocked by fail-on {gate}. Once you have looked, go ahead with:",
        f"  {bypass}",
        'To silence a file for good, give it the comment "sdp-scan: ignore".',
    ]
    return "\n".join([*lines, ""])
