"""The report as Markdown: a pull request's comment, and a job's summary."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

from sdp_hook.formats.alerts import EVENTS, risky
from sdp_hook.formats.context import Context
from sdp_hook.formats.markup import code, folded, prose, table
from sdp_hook.report import Explanation, Finding, Level, Place, Report
from sdp_hook.skipped import Skipped
from sdp_hook.support.wording import counted, number, percent

RISKY_LEVELS: tuple[Level, ...] = ("high", "elevated")
# Any more columns would not fit the width of a comment.
FIGURES = {"nloc": "Lines of code", "cyclomatic": "McCabe complexity", "volume": "Halstead volume"}


def _verdict(report: Report, label: str) -> str:
    title = f"**Defect risk{f' ({code(label)})' if label else ''}:**"
    noun = "changed file" if report.mode == "change" else "file"
    if not report.files:
        return f"{title} no {noun}s to judge."
    levels = Counter(finding.level for finding in report.files)
    tally = " and ".join(f"{levels[level]:,} {level}" for level in RISKY_LEVELS if levels[level])
    total = counted(len(report.files), noun)
    return f"{title} {tally}, of {total}." if tally else f"{title} low. No risky file among {total}."


def _place(path: str, place: Place, files_url: str | None) -> str:
    text = f"{code(place.function)}, line {place.line}" if place.function else f"line {place.line}"
    if files_url is None:
        return text
    lines = f"L{place.line}" + (f"-L{place.end_line}" if place.end_line > place.line else "")
    return f"[{text}]({files_url}/{quote(path, errors='surrogateescape')}#{lines})"


def _entries(shown: Sequence[tuple[Finding, Explanation]], files_url: str | None) -> Iterator[str]:
    advised: set[str] = set()
    for rank, (finding, explanation) in enumerate(shown, 1):
        place, reasons = explanation.place, explanation.reasons
        points = [f"Look at {_place(finding.path, place, files_url)} {prose(f'({place.summary})')}"]
        points += [f"{prose(reason.text)} **{reason.contribution:+.2f}**" for reason in reasons]
        if advice := next((reason.advice for reason in reasons if reason.advice not in advised), None):
            advised.add(advice)  # said once, it holds for the files below too
            points.append(f"Next: {prose(advice)}")
        heading = f"{rank}. **{finding.level.capitalize()}, {percent(finding.risk)}** {code(finding.path)}"
        indent = " " * len(f"{rank}. ")
        yield "\n".join([heading, *(f"{indent}- {point}" for point in points)])


def _score(finding: Finding | None) -> str:
    return f"{finding.level},&nbsp;{percent(finding.risk)}" if finding else "not scored"


def _figure(finding: Finding, name: str) -> str:
    after, change = number(getattr(finding.metrics, name)), finding.change
    before = number(getattr(change.before, name)) if change and change.old_path else after
    return after if before == after else f"{before}&nbsp;→&nbsp;{after}"


def _figures(findings: Sequence[Finding], standing: Mapping[str, Finding]) -> str:
    def row(finding: Finding) -> list[str]:
        is_new = finding.change and finding.change.old_path is None
        return [
            code(finding.path) + (" (new)" if is_new else ""),
            _score(finding),
            *([_score(standing.get(finding.path))] if standing else []),
            *(_figure(finding, name) for name in FIGURES),
        ]

    scores = ["This change", "File as it stands"] if standing else ["Risk"]
    return table(["File", *scores, *FIGURES.values()], map(row, findings))


def _more(total: int, rows: int) -> str:
    return f"And {total - rows:,} more: the JSON report lists them all." if total > rows else ""


def _skipped(items: Sequence[Skipped]) -> str:
    return "\n".join(f"- {code(item.path)}: {prose(item.reason)}" for item in items)


def _folds(report: Report, context: Context, listed: Sequence[Finding], rows: int) -> Iterator[str]:
    standing = context.standing
    legend = f"For a file as it stands, a percentage is the chance that {EVENTS['scan']}." if standing else ""
    if listed:
        title = "Figures before and after" if report.mode == "change" else "Figures"
        yield folded(title, _figures(listed, standing), legend)
    paths = {finding.path for finding in listed}
    if others := [finding for finding in report.files if finding.path not in paths]:
        title = counted(len(others), "other file" if listed else "file")
        yield folded(title, _figures(others[:rows], standing), _more(len(others), rows))
    if silenced := [item for item in report.skipped if item.newly_marked]:
        title = f"{counted(len(silenced), 'file')} newly silenced, and so not judged"
        yield folded(title, _skipped(silenced[:rows]), _more(len(silenced), rows))
    if skipped := [item for item in report.skipped if not item.newly_marked]:
        skipped.sort(key=lambda item: item.by_rule)
        title = f"{counted(len(skipped), 'file')} skipped"
        yield folded(title, _skipped(skipped[:rows]), _more(len(skipped), rows))


def _meaning(report: Report, has_reasons: bool) -> str:
    sentences = [f"A percentage is the chance that {EVENTS[report.mode]}: a prediction, not a known bug."]
    rates = report.fix_rates
    measured = [f"{percent(rates[name])} of {name}" for name in (*RISKY_LEVELS, "low") if name in rates]
    if measured:
        subjects = "changes" if report.mode == "change" else "files"
        overall = f" ({percent(rates['all'])} of all)" if "all" in rates else ""
        sentences.append(f"In the model's tests, this happened to {', '.join(measured)} {subjects}{overall}.")
    if has_reasons:
        sentences.append("A reason's size is its SHAP value in log-odds: +0.69 doubles the odds.")
    return f"<sub>{' '.join(sentences).replace('<', '&lt;')}</sub>"


def _document(report: Report, context: Context, rows: int) -> str:
    shown = risky(report)[: context.in_full][:rows]
    unlisted = sum(finding.level in RISKY_LEVELS for finding in report.files) - len(shown)
    blocks = [
        _verdict(report, context.label),
        *_entries(shown, context.files_url),
        f"And {counted(unlisted, 'more risky file')}." if unlisted else "",
        *(f"Note: {prose(note)}" for note in report.notes),
        *_folds(report, context, [finding for finding, _ in shown], rows),
        _meaning(report, bool(shown)) if report.files else "",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def render(report: Report, context: Context) -> str:
    """To fit a limit, every list is shortened from its end: the text is never cut."""
    rows = max(len(report.files), len(report.skipped))
    while True:
        document = _document(report, context, rows)
        if context.max_bytes is None or len(document.encode()) <= context.max_bytes or not rows:
            return document
        rows = rows * 2 // 3
