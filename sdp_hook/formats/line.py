"""`path:line:column: level: message`, for editors and for tools that read compilers' output.

As a compiler's do, its paths start at the current folder.
"""

from collections.abc import Iterator

from sdp_hook.formats import sentences, views
from sdp_hook.formats.alerts import alerts_of
from sdp_hook.formats.context import Context
from sdp_hook.formats.style import clipped
from sdp_hook.report import Report
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import percent


def _lines(report: Report, context: Context) -> Iterator[str]:
    if report.view.by == "function":
        for f in report.functions:
            if f.shap and f.level != "low":
                name = clipped(f.qualified_name)
                said = [
                    f"{name}: {percent(f.risk)} chance that {views.FUNCTION_EVENT}",
                    *(sentences.earlier_fix(fix) for fix in f.past_fixes[:1]),
                    sentences.why(f.shap.reasons),
                ]
                yield f"{context.from_here(f.path)}:{f.start}:1: {f.level}: {'. '.join(filter(None, said))}."
        return
    for alert in alerts_of(report):
        message = " ".join(alert.message)
        rest = (
            f"{alert.finding.level}: {message.partition(' risk: ')[2]}"
            if alert.finding
            else f"elevated: {message}"
        )
        yield f"{context.from_here(alert.path)}:{alert.line}:1: {rest}"


def render(report: Report, context: Context) -> str:
    return "".join(f"{printable(line)}\n" for line in _lines(report, context))
