"""What is said of a change that spans several commits: who wrote a place, and who left a fix undone."""

from collections.abc import Sequence
from itertools import pairwise

from sdp_hook.formats import notices, sentences
from sdp_hook.formats.notices import NOTICES_SHOWN, Notice
from sdp_hook.formats.sentences import fix_named
from sdp_hook.formats.style import PLAIN, Style, short
from sdp_hook.report import Explanation, Finding, Landed, PastFix, Report, Setback, Writer
from sdp_hook.support.wording import counted

REVERTED_FIX = "reverted-fix"
WRITERS_NAMED = 3


def named(landed: Landed, style: Style = PLAIN) -> str:
    """As a fix is named, but with no age, and always with its pull request's number."""
    as_cited = PastFix(landed.commit, landed.time, 0, landed.subject, "lines")
    name = fix_named(as_cited, style).rpartition(", ")[0]
    is_numbered = not landed.request or f"({landed.request})" in name
    return name if is_numbered else f"{name} ({style.name(landed.request or '')})"


def written_by(writers: Sequence[Writer], style: Style = PLAIN, most: int = WRITERS_NAMED) -> str:
    """The first by its subject, and the next few by their numbers. Empty if there are none."""
    if not writers:
        return ""

    def in_brief(landed: Landed) -> str:
        as_cited = PastFix(landed.commit, landed.time, 0, landed.subject, "lines")
        return style.name(landed.request) if landed.request else style.commit(as_cited)

    first, others = writers[0], [in_brief(each.by) for each in writers[1:most]]
    rest = f" and {len(writers) - most:,} more" if len(writers) > most else ""
    also = f"; also by {', '.join(others)}{rest}" if others else rest
    return f"{'Written' if first.lines else 'Cut'} by {named(first.by, style)}{also}"


def _setbacks(report: Report) -> Sequence[Setback]:
    return report.release.setbacks if report.release else ()


def _is_in_entry(setback: Setback, finding: Finding) -> bool:
    """Whether the file's own entry tells of this revert."""
    is_same_fix = finding.undone is not None and finding.undone.commit == setback.fix.commit
    return setback.kind == "revert" and is_same_fix and finding.explanation is not None


def authorship(report: Report, finding: Finding, explanation: Explanation, style: Style = PLAIN) -> str:
    """The line that follows a file's place to read. Empty unless the change spans several commits."""
    for setback in _setbacks(report):
        if _is_in_entry(setback, finding):
            return f"Reverted by {named(setback.by, style)}"
    return written_by(explanation.writers, style)


def new_file_lines(
    report: Report, new: Sequence[tuple[Finding, Explanation]], style: Style = PLAIN
) -> list[str]:
    """As `sentences.new_file_lines`, with the writer of each place. Neighbours with the same one share it."""
    writers = [written_by(explanation.writers, style) for _, explanation in new]
    pending = [own if own != following else "" for own, following in pairwise([*writers, ""])]
    lines = []
    for line in sentences.new_file_lines(report, new, style):
        lines.append(line)
        if line.startswith(sentences.lead_in(new[0][0])) and pending:
            lines.append(pending.pop(0))
    return list(filter(None, lines))


def _on_revert(fix: PastFix, path: str, line: int, style: Style) -> Notice:
    inside = f"{style.name(fix.function)}, " if fix.function else ""
    lines = [
        f"Reverts {'the' if fix.is_whole else 'part of the'} fix {fix_named(fix, style)}: "
        f"{inside}{style.link(f'line {line}', path, line, line)}",
        f"Check that its bug stays fixed ({style.command(f'git show {short(fix)}')})",
    ]
    return Notice(REVERTED_FIX, "reverted fix", "Reverts a fix", path, path, line, lines, fix.commit)


def _on_setback(setback: Setback, style: Style) -> Notice:
    if setback.kind == "revert":
        notice = _on_revert(setback.fix, setback.path, setback.line, style)
    else:
        weakenings = [setback.weakening] if setback.weakening else []
        alone = Report("change", None, "none", [], [], lost_tests=setback.lost_tests, weakenings=weakenings)
        notice = notices.notices_of(alone, style)[0]
    since = ". The fix is in this range too" if setback.is_fix_in_range else ""
    return notice._replace(lines=[f"By {named(setback.by, style)}{since}", *notice.lines])


def notices_of(report: Report, style: Style = PLAIN) -> list[Notice]:
    """All of a report's notices, each once. Those that we can trace to one commit name it, and come first."""
    setbacks = _setbacks(report)
    traced = {(each.fix.commit, each.kind) for each in setbacks}
    reverted = {each.fix.commit for each in setbacks if each.kind == "revert"}

    def is_untold(fix: PastFix, kind: str) -> bool:
        return (fix.commit, kind) not in traced and fix.commit not in reverted

    untraced = report._replace(
        lost_tests=[each for each in report.lost_tests if is_untold(each.fix, "test")],
        weakenings=[each for each in report.weakenings if is_untold(each.fix, each.kind)],
    )
    # A ranking of functions has no entry for a file, which would tell of a revert in it.
    with_entry = report.files if report.view.by == "file" else ()
    own = (each for each in setbacks if not any(_is_in_entry(each, finding) for finding in with_entry))
    found = [_on_setback(each, style) for each in own]
    for finding in () if with_entry else report.files:
        if finding.change and (revert := finding.change.revert) and is_untold(revert.fix, "revert"):
            found.append(_on_revert(revert.fix, finding.path, revert.line, style))
    return [*found, *notices.notices_of(untraced, style)]


def notices_shown(report: Report) -> int:
    """Whoever signs off a release needs every one that was traced to a commit."""
    return NOTICES_SHOWN + len(_setbacks(report))


def summary(report: Report) -> str:
    """Empty unless the change spans several commits. It holds no users' text."""
    if (release := report.release) is None:
        return ""
    parts = [(release.requests, "pull request"), (release.commits - release.requests, "commit")]
    spanned = " and ".join(counted(count, noun) for count, noun in parts if count)
    culprits = len({each.by.commit for each in release.setbacks})
    if not culprits:
        return f"It spans {spanned}."
    return f"It spans {spanned}, of which {culprits:,} left a fix undone, weakened or without its test."
