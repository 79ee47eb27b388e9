"""`--explain`: every contribution and every function of one file."""

from collections.abc import Iterator

from sdp_hook.formats.context import Context
from sdp_hook.formats.text import heading, where, wrapped
from sdp_hook.report import Explanation, Finding, Report
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import number, percent

NAME_WIDTH = 30


def _contributions(finding: Finding, explanation: Explanation) -> Iterator[str]:
    yield f"{'log-odds':>8}  {'value':>11}  feature"
    yield f"{explanation.base_value:>+8.3f}  {'':>11}  the model's starting point"
    for name, share in sorted(explanation.contributions.items(), key=lambda item: -abs(item[1])):
        yield from wrapped(
            f"{explanation.labels[name]} ({name})",
            f"{share:>+8.3f}  {number(explanation.values[name]):>11}  ",
        )
    total = explanation.base_value + sum(explanation.contributions.values())
    yield f"{total:>+8.3f}  {'':>11}  in all, a risk of {percent(finding.risk)}"


def _functions(explanation: Explanation) -> Iterator[str]:
    columns = f"{'line':>6} {'code':>6} {'complexity':>10} {'nesting':>7} {'volume':>8}"
    yield f"rank  {'function':<{NAME_WIDTH}} {columns}"
    for rank, function in enumerate(explanation.functions, 1):
        name, metrics = printable(function.name), function.metrics
        if len(name) > NAME_WIDTH:
            yield from wrapped(name, f"{rank:>4}  ")
        start = f"{rank:>4}  {name}" if len(name) <= NAME_WIDTH else ""
        counts = f"{metrics.nloc:>6} {metrics.cyclomatic:>10} {metrics.nesting:>7} {metrics.volume:>8.0f}"
        yield f"{start:<{NAME_WIDTH + 6}} {function.start:>6} {counts}"


def render(report: Report, context: Context) -> str:
    finding, explanation = report.shown[0]
    lines = [*heading(finding, context.colour), *wrapped(where(explanation.place), "  ", "    ")]
    for reason in explanation.reasons:
        lines += [*wrapped(reason.text, "  - "), *wrapped(reason.advice, "    > ")]
    lines += ["", *_contributions(finding, explanation)]
    if explanation.functions:
        lines += ["", *_functions(explanation)]
    return "\n".join([*lines, ""])
