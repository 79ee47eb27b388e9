"""Totals a scan's files by the folder that they are in."""

from collections import defaultdict
from collections.abc import Sequence
from posixpath import dirname

from sdp_hook.report import Coverage, Finding, Folder, View


def _folder(path: str, files: Sequence[Finding]) -> Folder:
    measured = [file.coverage for file in files if file.coverage]
    coverage = Coverage(sum(c.covered for c in measured), sum(c.total for c in measured))
    return Folder(
        path,
        files=len(files),
        high=sum(file.level == "high" for file in files),
        nloc=sum(file.metrics.nloc for file in files),
        expected_fixes=sum(sorted(file.risk for file in files)),
        riskiest=max(files, key=lambda file: file.risk).path,
        coverage=coverage if measured else None,
    )


def folders_of(findings: Sequence[Finding], view: View) -> list[Folder]:
    files = defaultdict(list)
    for finding in findings:
        files[dirname(finding.path) or "."].append(finding)
    folders = [_folder(path, own) for path, own in files.items()]
    return sorted(folders, key=lambda f: (view.rank(f.expected_fixes, f.nloc, f.coverage, "file"), f.path))
