"""Which tests to run for a change, the most telling first. This never says that the rest can be skipped."""

import re
from collections.abc import Iterator, Mapping, Sequence
from posixpath import basename

from sdp_hook.analysis.fixes.citations import NARROW
from sdp_hook.analysis.testing.commands import command_for
from sdp_hook.analysis.testing.files import TestFile
from sdp_hook.analysis.testing.names import Namesakes, is_test, nearness
from sdp_hook.analysis.testing.of_fixes import Followed
from sdp_hook.analysis.testing.record import Case
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.report import Explanation, Finding, PastFix, TestsToRun, is_within

PRESENT = ("kept", "edited")


def _command(suite: Suite, tests: Sequence[Followed]) -> str | None:
    """For all of a fix's tests that remain: any one of them may be the only one that fails."""
    present = [each for each in tests if each.test.state in PRESENT and not each.test.is_fixture]
    whole = {each.file for each in present if each.case is None}
    selection: dict[TestFile, list[Case]] = {each.file: [] for each in present}
    for each in present:
        if each.case and each.file not in whole:
            selection[each.file].append(each.case)
    return command_for(suite, selection)


def _names_it(followed: Followed, fix: PastFix, source: str) -> bool:
    names = [basename(source).partition(".")[0], *re.findall(r"\w{5,}", fix.function or "")]
    return followed.case is not None and not followed.words.isdisjoint(names)


def with_tests(suite: Suite, fix: PastFix, tests: Sequence[Followed], source: str) -> PastFix:
    """Gives a fix its tests and their command, those of one of its source files first."""
    own = {source, *Namesakes({each.test.path for each in tests}).tests_of(source)}
    if fix.files > NARROW and tests:
        # Its other tests are for its other files, and would pass whatever happened to this one.
        tests = [each for each in tests if each.test.path in own or _names_it(each, fix, source)]
        if not tests:
            return fix
    tests = sorted(
        tests,
        key=lambda each: (
            not each.written.is_added,
            each.test.path not in own,
            each.test.state != "edited",
            -nearness(source, each.test.path)[1],
        ),
    )
    return fix._replace(tests=[each.test for each in tests], command=_command(suite, tests))


def _candidates(
    suite: Suite, explained: Sequence[tuple[Finding, Explanation]]
) -> Iterator[tuple[str, str | None, str]]:
    """Each test file, perhaps with a case, and the reason to run it."""
    fixes = [
        (fix, finding)
        for finding, explanation in explained
        for fix in explanation.past_fixes
        if fix.overlap != "file"
    ]
    for fix, finding in sorted(fixes, key=lambda pair: (not pair[1].undone, not pair[0].lines)):
        for test in fix.tests or ():
            if test.state in PRESENT:
                yield test.path, test.case, f"came with the fix {fix.commit[:7]} to {finding.path}"
    known = [(finding.path, e.tests) for finding, e in explained if e.tests]
    tied = [test for _, tests in known for test in tests.changed]
    for edit in sorted(suite.changed.values(), key=lambda edit: edit.after.path not in tied):
        path = edit.after.path
        is_wanted = path in tied or (is_test(path) and is_within(path, suite.scene.run.scopes))
        if is_wanted and suite.holds_tests(path):
            yield path, None, "changed"
            yield from ((path, case.name, "changed") for case in edit.fresh_cases)
    for source, tests in known:
        yield from ((test, None, f"usually tests {source}") for test in tests.usual)


def tests_to_run(
    suite: Suite, findings: Sequence[Finding], explanations: Mapping[str, Explanation]
) -> list[TestsToRun]:
    found: dict[str, TestsToRun] = {}
    for path, case, why in _candidates(suite, [(f, explanations[f.path]) for f in findings]):
        if suite.holds_tests(path):
            known = found.setdefault(path, TestsToRun(path, [], why))
            if case and case not in known.cases:
                found[path] = known._replace(cases=[*known.cases, case])
    return list(found.values())
