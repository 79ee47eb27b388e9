"""`--explain`: every contribution and every function of one file."""

from collections.abc import Iterator

from sdp_hook.formats.columns import entry, point, wrapped
from sdp_hook.formats.context import Context
from sdp_hook.formats.sentences import fix_named, tests_line, where
from sdp_hook.formats.steps import case_named
from sdp_hook.report import Explanation, Finding, Report
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import percent

NAME_WIDTH = 30


def _contributions(finding: Finding, explanation: Explanation) -> Iterator[str]:
    yield f"{'log-odds':>8}  {'value':>15}  feature"
    yield f"{explanation.shap.base_value:>+8.3f}  {'':>15}  the model's starting point"
    for name, share in sorted(explanation.shap.contributions.items(), key=lambda item: -abs(item[1])):
        yield from wrapped(
            f"{explanation.shap.labels[name]} ({name})",
            f"{share:>+8.3f}  {explanation.shap.shown[name]:>15}  ",
        )
    total = explanation.shap.base_value + sum(explanation.shap.contributions.values())
    yield f"{total:>+8.3f}  {'':>15}  in all, a risk of {percent(finding.risk)}"


def _functions(explanation: Explanation) -> Iterator[str]:
    columns = f"{'line':>6} {'code':>6} {'complexity':>10} {'nesting':>7} {'volume':>8}"
    yield f"risk  {'function':<{NAME_WIDTH}} {columns}"
    for function in explanation.functions:
        rank = percent(function.risk)
        name, metrics = printable("*" * function.changed + function.qualified_name), function.metrics
        if len(name) > NAME_WIDTH:
            yield from wrapped(name, f"{rank:>4}  ")
        start = f"{rank:>4}  {name}" if len(name) <= NAME_WIDTH else ""
        counts = f"{metrics.nloc:>6} {metrics.cyclomatic:>10} {metrics.nesting:>7} {metrics.volume:>8.0f}"
        yield f"{start:<{NAME_WIDTH + 6}} {function.start:>6} {counts}"


def render(report: Report, context: Context) -> str:
    finding, explanation = report.shown[0]
    lines = list(entry(report, finding, explanation, context.colour))
    if len(explanation.places) > 1:
        lines += ["", "Places to read, in order:"]
        lines += [line for place in explanation.places for line in point(where(finding.path, place))]
    if explanation.past_fixes:
        lines += ["", "Past fixes, and what they share with this:"]
    for fix in explanation.past_fixes:
        inside = f" ({fix.function})" if fix.function else ""
        lines += wrapped(fix_named(fix) + inside, f"{fix.overlap:>8}  ")
        lines += [
            line
            for test in fix.tests or ()
            for line in wrapped(f"test, {test.state}: {case_named(test)}", " " * 10)
        ]
    if recent := explanation.recent:
        lines += ["", *wrapped(f"Last change to this code: {fix_named(recent)}", "", "  ")]
    if explanation.tests:
        lines += ["", *wrapped(tests_line(finding.path, explanation.tests), "", "  ")]
    lines += ["", *_contributions(finding, explanation)]
    if explanation.functions:
        lines += ["", *_functions(explanation)]
    if any(function.changed for function in explanation.functions):
        lines.append("* changed. A function's risk is that of all its code, old and new.")
    return "\n".join([*lines, ""])
