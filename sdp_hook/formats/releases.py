"""What is said of a change that spans several commits: who wrote a place, and who left a fix undone."""

from collections.abc import Sequence

from sdp_hook.formats import notices
from sdp_hook.formats.notices import Notice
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


def _on_revert(setback: Setback, style: Style) -> Notice:
    fix, path, line = setback.fix, setback.path, setback.line
    inside = f"{style.name(fix.function)}, " if fix.function else ""
    lines = [
        f"Reverts {'the' if fix.is_whole else 'part of the'} fix {fix_named(fix, style)}: "
        f"{inside}{style.link(f'line {line}', path, line, line)}",
        f"Check that its bug stays fixed ({style.command(f'git show {short(fix)}')})",
    ]
    return Notice(REVERTED_FIX, "reverted fix", "Reverts a fix", path, path, line, lines, fix.commit)


def _on_setback(setback: Setback, style: Style) -> Notice:
    if setback.kind == "revert":
        notice = _on_revert(setback, style)
    else:
        weakenings = [setback.weakening] if setback.weakening else []
        alone = Report("change", None, "none", [], [], lost_tests=setback.lost_tests, weakenings=weakenings)
        notice = notices.notices_of(alone, style)[0]
    since = ", after the fix was made in this same range" if setback.is_fix_in_range else ""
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
    own = (each for each in setbacks if not any(_is_in_entry(each, finding) for finding in report.files))
    return [*(_on_setback(each, style) for each in own), *notices.notices_of(untraced, style)]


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
