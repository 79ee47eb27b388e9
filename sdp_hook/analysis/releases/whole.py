"""Adds to a change's report what its commits say, and its functions if those are what is ranked."""

from collections.abc import Mapping, Sequence
from itertools import filterfalse

from sdp_hook import git
from sdp_hook.analysis.releases.ending import EndFile, end_files, lines_around, writers_of
from sdp_hook.analysis.releases.functions import with_changed_functions
from sdp_hook.analysis.releases.setbacks import setbacks_in
from sdp_hook.analysis.releases.span import Span
from sdp_hook.analysis.run import Run, Scene, scene_at
from sdp_hook.diff.changes import read_change
from sdp_hook.diff.proposals import Moment, Proposal
from sdp_hook.git.commits import commits_after
from sdp_hook.history.past import Past
from sdp_hook.report import Finding, Place, Release, Report, ScoredFunction, Setback, Verdict, Writer

MAX_COMMITS = 10_000
TOO_MANY = f"This change spans over {MAX_COMMITS:,} commits, so they were not checked one by one."
TOO_SHALLOW = (
    "This shallow clone lacks some of the change's commits, so they were not checked one by one "
    "(git fetch --unshallow)."
)
# In the words of the verdict on one commit.
REASONS = {
    "revert": "reverts a fix",
    "guard": "deletes part of a fix",
    "test": "drops a fix's test",
    "expectation": "alters what a fix's test expects",
}


def _careful(verdict: Verdict | None, setbacks: Sequence[Setback]) -> Verdict | None:
    if not (verdict and setbacks):
        return verdict
    earlier = verdict.why if verdict.review == "careful" else ()
    why = dict.fromkeys([*(REASONS[each.kind] for each in setbacks), *earlier])
    return verdict._replace(review="careful", why=list(why))


def _rewords_its_own_test(setback: Setback) -> bool:
    """A commit with a pull request of its own came from another branch, and is not the author's next try."""
    return setback.kind == "expectation" and setback.is_fix_in_range and setback.by.request is None


def _with_writers(report: Report, span: Span, ends: Mapping[str, EndFile]) -> Report:
    def writers(path: str, place: Place) -> list[Writer]:
        numbers = lines_around(ends[path].file, place)
        # The place of a new function is its first line, which stands for all of it.
        first = () if place.end_line == min(numbers, default=0) else range(place.line, place.end_line + 1)
        found = writers_of(ends[path], numbers, span.commits, first)
        return [Writer(span.landed(commit), lines) for commit, lines in found]

    def of_file(finding: Finding) -> Finding:
        if not (explanation := finding.explanation) or finding.path not in ends:
            return finding
        return finding._replace(
            explanation=explanation._replace(writers=writers(finding.path, explanation.place))
        )

    def of_function(f: ScoredFunction) -> ScoredFunction:
        return (
            f._replace(writers=writers(f.path, Place(f.qualified_name, f.start, f.end, ""))) if f.shap else f
        )

    return report._replace(
        files=list(map(of_file, report.files)), functions=list(map(of_function, report.functions))
    )


def _span_of(run: Run, base: str | None, tip: str | None) -> Span | str | None:
    """None for a change of one commit or none, and the reason if there are several that we cannot follow."""
    repository = run.workspace.require_repository()
    if not (base and tip and run.workspace.use_history):
        return None
    commits = commits_after(repository, base, tip, MAX_COMMITS + 1)
    if len(commits) < 2:
        return None
    if len(commits) > MAX_COMMITS:
        return TOO_MANY
    if not git.shallow_commits(repository).isdisjoint(commits):
        return TOO_SHALLOW
    span = Span(run.workspace, base, tip, commits)
    return span if len(span.units) > 1 else None


def _ends(scene: Scene, proposal: Proposal, report: Report) -> dict[str, EndFile]:
    """The whole change is read again only for its functions, which may have moved between its files."""
    by_function = report.view.by == "function"
    paths = {finding.path for finding in report.files if by_function or finding.explanation}
    versions = [each for each in proposal.versions if by_function or each.new.path in paths]
    files = read_change(scene.run.workspace, versions).files if paths else ()
    return end_files(scene, proposal, [file for file in files if file.path in paths])


def completed(
    run: Run, proposal: Proposal, report: Report, tip: str | None, *, is_under_review: bool
) -> Report:
    """`tip` is the change's last commit or, if none of it is committed, its base."""
    span = _span_of(run, proposal.moment.base, tip)
    if isinstance(span, str):
        report, span = report._replace(notes=[*report.notes, span]), None
    if not (span or run.view.by == "function"):
        return report
    moment = Moment(tip, proposal.moment.commit, proposal.moment.now)
    scene = scene_at(run, moment, span.past if span else Past(run.workspace, tip, moment.now))
    ends = _ends(scene, proposal, report)
    if run.view.by == "function":
        report = with_changed_functions(scene, proposal, report, ends)
    if span is None:
        return report
    setbacks = setbacks_in(run, proposal, span)
    span.restore_timeline()
    if is_under_review:
        setbacks = list(filterfalse(_rewords_its_own_test, setbacks))
    requests = sum(span.landed(unit.commit).request is not None for unit in span.units)
    lookup = span.past.qualified(scene.lookup)
    if lookup.state == "partial":
        report = report._replace(history="partial", notes=list(dict.fromkeys([*report.notes, *lookup.notes])))
    return _with_writers(report, span, ends)._replace(
        release=Release(len(span.units), requests, setbacks), verdict=_careful(report.verdict, setbacks)
    )
