"""One risk for a whole change, how closely to read it, and why.

`skim` says that nothing which runs has changed. A low risk is no ground for one: it filters no better than a
limit on size, and commits that get reverted are as often small as large. A team may choose otherwise.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from sdp_hook import git
from sdp_hook.analysis.testing.names import is_test
from sdp_hook.git.versions import Versions
from sdp_hook.report import Report, Verdict
from sdp_hook.sources.languages import any_language_of
from sdp_hook.sources.selection import matcher
from sdp_hook.sources.workspace import Workspace

if TYPE_CHECKING:
    from sdp_hook.analysis.run import Scene
    from sdp_hook.diff.changes import FileEdit

# Build tools read `.txt` files too, so one is prose only if its name or its folder says so.
_PROSE_OR_PICTURE = r"""(?ix)
    \.(?:md|markdown|rst|adoc|asciidoc|rdoc|png|jpe?g|gif|webp|avif|svg|ico|bmp)$
    | (?:^|/)(?:readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|history|news)
      (?:-\w+)?(?:\.txt)?$
    | (?:^|/)(?:docs?|documentation|changelog[\w.]*|changes|news\w*)/(?:.*/)?
      (?![^/]*(?:requirements|constraints|cmakelists))[^/]*\.txt$"""


def _is_prose(entry: git.Entry) -> bool:
    is_plain_file = entry.mode == git.ABSENT or (entry.is_file and entry.mode != git.EXECUTABLE)
    return is_plain_file and re.search(_PROSE_OR_PICTURE, entry.path) is not None


def _objection(versions: Versions, scored: "FileEdit | None") -> str | None:
    """Why one file rules out a skim, whatever its score."""
    new, old = versions.new, versions.old
    if is_test(old.path) and new.mode == git.ABSENT:
        return f"deletes the test file {old.path}"
    if is_test(old.path) or is_test(new.path):
        return f"changes the tests in {old.path}"
    if scored is None:
        if _is_prose(old) and _is_prose(new):
            return None
        is_gone = new.mode == git.ABSENT and any_language_of(old.path)
        return f"deletes {old.path}" if is_gone else f"changes {new.path}, which was not read"
    if scored.edit.before.own_tests != scored.edit.after.own_tests:
        return f"changes the tests in {new.path}"
    if old.path != new.path:
        return f"renames {old.path}"
    if old.mode not in (git.ABSENT, new.mode):
        return f"changes the mode of {new.path}"
    return f"moves code in {new.path}" if scored.edit.moved_count else None


def _careful_paths(workspace: Workspace, versions: Sequence[Versions]) -> list[str]:
    patterns = workspace.settings.careful
    paths = (entry.path for each in versions for entry in (each.new, each.old)) if patterns else ()
    return [f"changes {path}, which is set as careful" for path in paths if matcher(patterns)(path)][:1]


def _first_and_count(reasons: Sequence[str]) -> list[str]:
    return [f"{reasons[0]} (and {len(reasons) - 1:,} more like it)"] if len(reasons) > 1 else list(reasons)


def reasons_not_to_skim(
    workspace: Workspace, versions: Sequence[Versions], files: Sequence["FileEdit"]
) -> list[str]:
    """Those that rest on which files changed, and not on any score. `files` are the ones that were scored."""
    scored = {file.path: file for file in files}
    objections = (_objection(each, scored.get(each.new.path)) for each in versions)
    return _careful_paths(workspace, versions) or _first_and_count(list(filter(None, objections)))


def _doubts_about_source(
    scene: "Scene", report: Report, edited: Sequence["FileEdit"], risk: float
) -> Iterator[str]:
    """Why edited source may not be skimmed. The later reasons cost more to find, and one is enough."""
    from sdp_hook.analysis.fixes.evidence import touches_a_fix

    threshold = scene.run.workspace.settings.thresholds.get("change", {}).get("skim")
    yield from (f"{finding.path} is {finding.level}" for finding in report.files if finding.level != "low")
    if threshold is None:
        yield from _first_and_count([f"changes code in {file.path}" for file in edited])
    elif risk >= threshold:
        yield "too risky to skim"
    pasts = scene.past.lines([file.old_path for file in edited if file.old_path], scene.moment)
    if not scene.past.is_whole(scene.moment):
        yield "without the whole history, an edit to a fix would go unseen"
    for file in edited:
        if file.old_path in pasts and touches_a_fix(file.edit, pasts[file.old_path]):
            yield f"edits a fix in {file.path}"


def _reasons_for_care(workspace: Workspace, versions: Sequence[Versions], report: Report) -> Iterator[str]:
    if any(finding.undone for finding in report.files):
        yield "reverts a fix"
    if any(each.kind == "guard" for each in report.weakenings):
        yield "deletes part of a fix"
    if report.lost_tests:
        yield "drops a fix's test"
    if any(each.kind == "expectation" for each in report.weakenings):
        yield "alters what a fix's test expects"
    yield from _careful_paths(workspace, versions)


def without_source(workspace: Workspace, versions: Sequence[Versions], report: Report) -> Verdict:
    """For a change with no file to score."""
    if careful := list(_reasons_for_care(workspace, versions, report)):
        return Verdict(0.0, "careful", careful)
    if against := reasons_not_to_skim(workspace, versions, []):
        return Verdict(0.0, "normal", against)
    return Verdict(0.0, "skim", ["only prose or pictures" if versions else "nothing changed"])


def verdict_on(
    scene: "Scene", versions: Sequence[Versions], files: Sequence["FileEdit"], report: Report
) -> Verdict:
    """`files` are the ones that the report scored."""
    from sdp_hook.model.whole import weight_of_others, whole_risk

    workspace = scene.run.workspace
    if not files:
        return without_source(workspace, versions, report)
    model = scene.model("change")
    risk = whole_risk([f.risk for f in report.files if f.lines_to_review], weight_of_others(model))
    careful = list(_reasons_for_care(workspace, versions, report))
    if risk >= model.thresholds["high"]:
        careful.append("high risk")
    if careful:
        return Verdict(risk, "careful", careful)
    if against := reasons_not_to_skim(workspace, versions, files):
        return Verdict(risk, "normal", against)
    # Even an empty file may change what runs, as a new `__init__.py` does.
    if not (edited := [file for file in files if file.edit.changes_code or file.old_path is None]):
        return Verdict(risk, "skim", ["only comments or layout change in its source"])
    if doubt := next(_doubts_about_source(scene, report, edited, risk), None):
        return Verdict(risk, "normal", [doubt])
    return Verdict(risk, "skim", ["its risk is under the threshold in the settings"])
