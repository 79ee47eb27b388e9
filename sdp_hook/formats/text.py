"""The report that people read in a terminal: riskiest first."""

from collections import Counter
from collections.abc import Iterable, Iterator

from sdp_hook.formats import probes, releases, sentences, series, views
from sdp_hook.formats.columns import COLOURS, blocks, entries, notice_blocks, point, rated, unjudged, wrapped
from sdp_hook.formats.context import Context
from sdp_hook.report import Report
from sdp_hook.skipped import Skipped
from sdp_hook.support.terminal import printable
from sdp_hook.support.wording import counted

POORLY_COVERED_LISTED = 5


def _functions(report: Report, context: Context) -> Iterator[str]:
    for function in report.functions:
        if function.shap:
            yield from rated(function.level, function.risk, function.qualified_name, context.colour)
            yield from point(f"{function.path}:{function.start} ({views.function_size(function)})")
            yield from point(releases.written_by(function.writers))
            for fix in function.past_fixes[:1]:
                yield from point(sentences.earlier_fix(fix))
            yield from point(sentences.why(function.shap.reasons))
            yield ""


def _aligned(table: views.Table) -> Iterator[str]:
    """The last column is a name, of any length. The others are numbers."""
    rows = [table.headings, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield from [table.title] if table.title else []
    indent = " " * (sum(widths[:-1]) + 2 * len(widths))
    whys = dict(enumerate(table.whys, 1))
    for index, (*numbers, name) in enumerate(rows):
        yield printable("  ".join([*map(str.rjust, numbers, widths), name]))
        yield from (printable(indent + line) for line in whys.get(index, ()))
    yield from [f"And {table.left_out:,} more (--top N).", ""] if table.left_out else [""]


def _poorly_covered(report: Report) -> Iterator[str]:
    if report.mode == "scan" and (found := views.poorly_covered(report)):
        named = [f"{f.path} ({views.covered(f.coverage)})" for f in found[:POORLY_COVERED_LISTED]]
        more = f", and {len(found) - len(named):,} more (--sort untested)" if len(found) > len(named) else ""
        yield from wrapped(f"Risky, and under half covered: {', '.join(named)}{more}.", "", "  ")


def _tally(report: Report) -> Iterator[str]:
    noun = sentences.file_noun(report)
    if not report.files:
        unread = len(report.unread)
        nothing = f"No {noun} was judged." if report.skipped else f"No {noun}s to judge."
        yield f"{counted(unread, noun)} not read, and none judged." if unread else nothing
        return
    if report.comparison or report.view.by != "file":
        yield from (line for sentence in views.summary(report) for line in wrapped(sentence))
        return
    levels = Counter(finding.level for finding in report.files)
    tally = ", ".join(f"{levels[level]:,} {level}" for level in COLOURS)
    unread_note = f"; {len(report.unread):,} more not read" if report.unread else ""
    hidden = len(report.files) - len(report.shown)
    shown_note = f" {hidden:,} not shown (--top N)." if hidden else ""
    yield from wrapped(f"{counted(len(report.files), noun)}: {tally}{unread_note}.{shown_note}")
    yield f"A percentage is the chance that {sentences.EVENTS[report.mode]}."


def _summary(report: Report) -> Iterator[str]:
    if report.verdict and (report.files or report.verdict.review != "skim"):
        yield from wrapped(sentences.verdict_line(report.verdict), "", "  ")
    yield from wrapped(releases.summary(report), "", "  ")
    yield from wrapped(sentences.credit(report), "", "  ")
    for said in probes.notes(report.probe) if report.probe else ():
        yield from wrapped(said, "", "  ")
    yield from _tally(report)
    yield from _poorly_covered(report)
    if left_out := Counter(item.reason for item in report.skipped if item.is_expected):
        yield from wrapped(
            "Skipped: " + ", ".join(f"{n:,} {reason}" for reason, n in left_out.most_common()) + "."
        )
    yield from unjudged(report)


def _spaced(paragraphs: Iterable[list[str]]) -> list[str]:
    return [line for paragraph in paragraphs for line in (*paragraph, "")]


def render(report: Report, context: Context) -> str:
    probe, with_entry = report.probe, []
    if report.comparison or report.view.by == "folder":
        body = [line for table in views.tables(report) for line in _aligned(table)]
        folded = [line for said in views.folded(report) for line in wrapped(said, "", "  ")]
        body += [*folded, ""] if folded else []
    elif report.view.by == "function":
        body = [*_spaced(notice_blocks(report)), *_functions(report, context)]
    else:
        body = _spaced(blocks(report, context.colour, probes.text_points(probe) if probe else {}))
        with_entry = [finding.path for finding, _ in report.shown if not sentences.is_new_file(finding)]
    if probe:
        body += _spaced(probes.text_blocks(probe, with_entry))
    return "\n".join([*body, *_summary(report), ""])


def render_series(reports: Iterable[Report], context: Context) -> Iterator[str]:
    """Only the commits that are worth reading, and then how the rest fared."""
    reviews: Counter[str] = Counter()
    unread: dict[str, Skipped] = {}
    spoken = 0

    def with_a_warning() -> Iterator[Report]:
        nonlocal spoken
        for report in reports:
            reviews[report.verdict.review if report.verdict else "skim"] += 1
            unread.update((item.path, item) for item in report.unexpected)
            if report.has_warning:
                spoken += 1
                yield report

    for report in series.chosen(with_a_warning(), context.top):
        lines = wrapped(report.subject, f"commit {(report.commit or '')[:12]}  ")
        yield "\n".join([*lines, *entries(report, context.colour), "", ""])
    tally = ", ".join(f"{reviews[review]:,} {review}" for review in ("careful", "normal", "skim"))
    yield f"{counted(reviews.total(), 'commit')}, {spoken:,} with a warning. Reviews: {tally}.\n"
    if context.top and spoken > context.top:
        yield f"{spoken - context.top:,} with a warning not shown (--top N).\n"
    yield f"A percentage is the chance that {sentences.EVENTS['change']}.\n" if spoken else ""
    yield from (f"{line}\n" for line in unjudged(Report("change", None, "none", [], sorted(unread.values()))))
