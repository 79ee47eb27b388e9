"""`path:line:column: level: message`, for editors and for tools that read compilers' output.

As a compiler's do, its paths start at the current folder.
"""

from collections.abc import Iterator

from sdp_hook.formats import sentences, views
from sdp_hook.formats.alerts import message_lines, risky
from sdp_hook.formats.context import Context
from sdp_hook.report import Report
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import percent


def _lines(report: Report, context: Context) -> Iterator[str]:
    if report.view.by == "function":
        for f in report.functions:
            if f.shap and f.level != "low":
                name = sentences.clipped(f.qualified_name)
                said = [
                    f"{name}: {percent(f.risk)} chance that {views.FUNCTION_EVENT}",
                    *(sentences.earlier_fix(fix) for fix in f.past_fixes[:1]),
                    sentences.why(f.shap.reasons, typical=False),
                ]
                yield f"{context.from_here(f.path)}:{f.start}:1: {f.level}: {'. '.join(filter(None, said))}."
        return
    for finding, explanation in risky(report):
        message = " ".join(message_lines(report, finding, explanation)).partition(" risk: ")[2]
        yield f"{context.from_here(finding.path)}:{explanation.place.line}:1: {finding.level}: {message}"


def render(report: Report, context: Context) -> str:
    return "".join(f"{printable(line)}\n" for line in _lines(report, context))
