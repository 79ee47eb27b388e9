"""Which lines of the version that we judge a test ran. A stale report gives no coverage at all."""

from collections.abc import Iterable, Mapping, Sequence

from sdp_hook.analysis.run import Run
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.proposals import Proposal
from sdp_hook.report import Coverage, Finding

Ran = Mapping[int, bool]  # by line number: whether a test ran it


def coverage_of(ran: Ran | None, numbers: Iterable[int] | None = None) -> Coverage | None:
    if ran is None:
        return None
    known = sorted(ran if numbers is None else ran.keys() & numbers)
    untested = [number for number in known if not ran[number]]
    return Coverage(len(known) - len(untested), len(known), untested)


def _marked(
    findings: Sequence[Finding], found: Mapping[str, Ran | None], counted: Mapping[str, Sequence[int]]
) -> tuple[list[Finding], dict[str, Ran]]:
    ran = {path: lines for path, lines in found.items() if lines is not None}
    return [
        finding._replace(
            coverage=coverage_of(ran.get(finding.path), counted.get(finding.path)),
            has_stale_coverage=finding.path in found and finding.path not in ran,
        )
        for finding in findings
    ], ran


def with_added_coverage(
    run: Run, proposal: Proposal, findings: Sequence[Finding], files: Sequence[FileEdit]
) -> tuple[list[Finding], dict[str, Ran]]:
    """Each finding with the coverage of its added lines, and what ran in each file."""
    if not (reports := run.coverage()):
        return list(findings), {}
    from sdp_hook.analysis.coverage.lines import (
        lines_run_in_change,  # imported late: most runs have no report
    )

    added = {file.path: [line.number for line in file.edit.added] for file in files}
    return _marked(findings, lines_run_in_change(run.workspace, reports, proposal, added), added)


def with_file_coverage(run: Run, findings: Sequence[Finding]) -> tuple[list[Finding], dict[str, Ran]]:
    """The same for files as they stand in the work tree."""
    if not (reports := run.coverage()):
        return list(findings), {}
    from sdp_hook.analysis.coverage.lines import lines_run_in_work_tree

    paths = [finding.path for finding in findings]
    return _marked(findings, lines_run_in_work_tree(run.workspace, reports, paths), {})
