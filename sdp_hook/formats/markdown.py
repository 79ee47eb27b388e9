"""The report as Markdown: a pull request's comment, and a job's summary."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from urllib.parse import quote

from sdp_hook.formats import probes, releases, sentences, views
from sdp_hook.formats.alerts import risky
from sdp_hook.formats.context import Context
from sdp_hook.formats.markup import code, folded, prose, table
from sdp_hook.formats.notices import NOTICES_SHOWN, left_out
from sdp_hook.formats.sentences import EVENTS
from sdp_hook.formats.style import Style, short
from sdp_hook.report import Explanation, Finding, Level, PastFix, Report
from sdp_hook.skipped import Skipped
from sdp_hook.support.wording import counted, number, percent

RISKY_LEVELS: tuple[Level, ...] = ("high", "elevated")
# Any more columns would not fit the width of a comment.
FIGURES = {"nloc": "Lines of code", "cyclomatic": "McCabe complexity", "volume": "Halstead volume"}
FIXES_CITED = 1
MAX_COMMAND = 1_000
TESTS_LISTED = 20

Entry = tuple[str, Sequence[str]]  # a heading, and its points


def _style(context: Context) -> Style:
    def commit(fix: PastFix) -> str:
        name = code(short(fix))
        return f"[{name}]({context.commit_url}/{fix.commit})" if context.commit_url else name

    def link(text: str, path: str, line: int, end_line: int) -> str:
        lines = f"L{line}" + (f"-L{end_line}" if end_line > line else "")
        address = f"{context.files_url}/{quote(path, errors='surrogateescape')}#{lines}"
        return f"[{text}]({address})" if context.files_url else text

    return Style(code, code, prose, commit, link, partial(code, limit=MAX_COMMAND))


def _verdict(report: Report, label: str) -> str:
    title = f"Defect risk{f' ({code(label)})' if label else ''}:"
    noun = sentences.file_noun(report)
    unread = f" {counted(len(report.unread), noun)} not read." if report.unread else ""
    why = f" Why: {prose('; '.join(report.verdict.why))}." if report.verdict and report.verdict.why else ""
    if not report.files:
        review = f" Worth {sentences.verdict_words(report.verdict)}." if report.verdict else ""
        return (
            f"**{title}** {'none judged' if report.skipped else f'no {noun}s to judge'}.{unread}{review}{why}"
        )
    levels = Counter(finding.level for finding in report.files)
    tally = " and ".join(f"{levels[level]:,} {level}" for level in RISKY_LEVELS if levels[level])
    total = counted(len(report.files), noun)
    files = f"{tally}, of {total}." if tally else f"No risky file among {total}."
    if verdict := report.verdict:
        title += f" {percent(verdict.risk)}, worth {sentences.verdict_words(verdict)}."
    return f"**{title}** {files}{unread}{why}"


def _rated(level: Level, risk: float, name: str) -> str:
    return f"**{level.capitalize()}, {percent(risk)}** {code(name)}"


def _numbered(rank: int, heading: str, points: Iterable[str]) -> str:
    indent = " " * len(f"{rank}. ")
    return "\n".join([f"{rank}. {heading}", *(f"{indent}- {point}" for point in points if point)])


def _notices(report: Report, most: int, style: Style) -> list[Entry]:
    notices = releases.notices_of(report, style)[:most]
    return [(f"**{notice.label.capitalize()}** {code(notice.about)}", notice.lines) for notice in notices]


def _files(report: Report, shown: Sequence[tuple[Finding, Explanation]], style: Style) -> Iterator[Entry]:
    """The new ones share one entry."""
    new = [pair for pair in shown if sentences.is_new_file(pair[0])]
    for finding, explanation in shown:
        heading = _rated(finding.level, finding.risk, finding.path)
        if not sentences.is_new_file(finding):
            place = sentences.reading_order(finding, explanation, style)
            writers = releases.authorship(report, finding, explanation, style)
            yield heading, [place, writers, *sentences.points(report, finding, explanation, style)]
        elif finding is new[0][0]:
            others = f" and {counted(len(new) - 1, 'more new file')}" if len(new) > 1 else " (new)"
            yield heading + others, releases.new_file_lines(report, new, style)


def _evidence(findings: Sequence[Finding], style: Style) -> Iterator[str]:
    """What the entries leave out."""
    for finding in findings:
        if explanation := finding.explanation:
            unnamed = [
                p for p in explanation.places if p not in sentences.places_to_read(finding, explanation)
            ]
            points = [
                *(f"Also read {sentences.where(finding.path, place, style)}" for place in unnamed),
                *sentences.other_fixes(explanation, style),
                *(
                    [sentences.tests_line(finding.path, explanation.tests, style)]
                    if explanation.tests
                    else []
                ),
            ]
            yield (
                "\n".join([f"- {code(finding.path)}", *(f"  - {point}" for point in points)])
                if points
                else ""
            )


def _tests_to_run(report: Report, rows: int) -> Iterator[str]:
    if listed := report.tests_to_run[: min(rows, TESTS_LISTED)]:
        lines = "\n".join(f"- {code(tests.path)}: {prose(tests.why)}" for tests in listed)
        yield folded("Tests to run first", lines, _more(len(report.tests_to_run), len(listed)))


def _contributions(findings: Sequence[Finding]) -> Iterator[str]:
    rows = [
        [code(finding.path), prose(reason.text), f"{reason.contribution:+.2f}"]
        for finding in findings
        for reason in (finding.explanation.shap.reasons if finding.explanation else ())
    ]
    if rows:
        yield table(["File", "Reason", "SHAP value"], rows)
        yield "A SHAP value is in log-odds: +0.69 doubles the odds."


def _functions(report: Report, style: Style) -> Iterator[Entry]:
    for f in () if report.comparison else report.functions:
        if f.shap:
            place = style.link(f"{code(f.path)}, line {f.start}", f.path, f.start, f.end)
            points = [
                f"{place} {prose(f'({views.function_size(f)})')}",
                releases.written_by(f.writers, style),
                *(sentences.earlier_fix(fix, style) for fix in f.past_fixes[:FIXES_CITED]),
                sentences.why(f.shap.reasons, style),
            ]
            yield _rated(f.level, f.risk, f.qualified_name), points


def _view(report: Report, most_notices: int, style: Style) -> Iterator[str]:
    """What `--by` or `--compare` asks for."""
    first, *rest = views.summary(report)
    yield f"**Defect risk.** {prose(first)}"
    if report.verdict:
        yield f"{prose(sentences.verdict_line(report.verdict))} {releases.summary(report)}".strip()
    for each in views.tables(report):
        headings = [each.headings[-1], *each.headings[:-1]]
        rows = [[code(name), *numbers] for *numbers, name in each.rows]
        if any(each.whys):
            headings.append("Why")
            rows = [[*row, prose("; ".join(why))] for row, why in zip(rows, each.whys, strict=True)]
        yield f"### {each.title}" if each.title else ""
        yield table(headings, rows).replace("| <1%", "| &lt;1%")
        yield _more(each.left_out, 0)
    yield from views.folded(report, style)
    entries = [*_notices(report, most_notices, style), *_functions(report, style)]
    yield from (_numbered(rank, *entry) for rank, entry in enumerate(entries, 1))
    yield left_out(releases.notices_of(report), most_notices)
    yield " ".join(rest).replace("<", "&lt;")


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
    yield from _tests_to_run(report, rows)
    if evidence := list(filter(None, _evidence(listed, _style(context)))):
        yield folded("More places, past fixes and tests", "\n".join(evidence))
    if listed:
        title = "Figures before and after" if report.mode == "change" else "Figures"
        yield folded(title, _figures(listed, standing), legend, *_contributions(listed))
    paths = {finding.path for finding in listed}
    if others := [finding for finding in report.files if finding.path not in paths]:
        title = counted(len(others), "other file" if listed else "file")
        yield folded(title, _figures(others[:rows], standing), _more(len(others), rows))
    if silenced := [item for item in report.skipped if item.newly_marked]:
        title = f"{counted(len(silenced), 'file')} newly marked or silenced, and so not judged"
        yield folded(title, _skipped(silenced[:rows]), _more(len(silenced), rows))
    if skipped := [item for item in report.skipped if not item.newly_marked]:
        skipped.sort(key=lambda item: item.by_rule)
        title = f"{counted(len(skipped), 'file')} skipped"
        yield folded(title, _skipped(skipped[:rows]), _more(len(skipped), rows))


def _meaning(report: Report) -> str:
    said = [f"A percentage is the chance that {EVENTS[report.mode]}: a prediction, not a known bug."]
    rates = report.fix_rates
    measured = [f"{percent(rates[name])} of {name}" for name in (*RISKY_LEVELS, "low") if name in rates]
    if measured:
        subjects = "changes" if report.mode == "change" else "files"
        overall = f" ({percent(rates['all'])} of all)" if "all" in rates else ""
        said.append(f"In the model's tests, this happened to {', '.join(measured)} {subjects}{overall}.")
    return f"<sub>{' '.join(said).replace('<', '&lt;')}</sub>"


def _document(report: Report, context: Context, rows: int) -> str:
    style, notes = _style(context), [f"Note: {prose(note)}" for note in report.notes]
    gaps = list(probes.markdown_blocks(report.probe, style, rows)) if report.probe else []
    # A comment on a pull request stays short, and the job's summary has the rest.
    is_comment = context.in_full is not None
    most_notices = min(rows, NOTICES_SHOWN if is_comment else releases.notices_shown(report))
    if report.comparison or report.view.by != "file":
        folds = _folds(report._replace(files=()), context, [], rows)
        blocks = [*_view(report, most_notices, style), *gaps, *notes, *folds]
    else:
        # One that undoes a fix may be far down the list, and must not be cut from it.
        shown = sorted(risky(report), key=lambda pair: pair[0].undone is None)[: context.in_full][:rows]
        unlisted = sum(finding.is_worth_showing("elevated") for finding in report.files) - len(shown)
        entries = [*_notices(report, most_notices, style), *_files(report, shown, style)]
        blocks = [
            _verdict(report, context.label),
            "" if is_comment else releases.summary(report),
            *(_numbered(rank, *entry) for rank, entry in enumerate(entries, 1)),
            left_out(releases.notices_of(report), most_notices),
            f"And {counted(unlisted, 'more risky file')}." if unlisted else "",
            *gaps,
            sentences.credit(report, style),
            *map(prose, list(sentences.gate_lines(report, context.gate))[:rows]),
            *notes,
            *_folds(report, context, [finding for finding, _ in shown], rows),
            _meaning(report) if report.files else "",
        ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def render(report: Report, context: Context) -> str:
    """To fit a limit, every list is shortened from its end: the text is never cut."""
    rows = max(
        len(report.files), len(report.skipped), releases.notices_shown(report), len(report.tests_to_run)
    )
    if report.probe:
        rows = max(rows, len(report.probe.gaps), len(report.probe.not_probed))
    while True:
        document = _document(report, context, rows)
        if context.max_bytes is None or len(document.encode()) <= context.max_bytes or not rows:
            return document
        rows = rows * 2 // 3
