"""Which tests to run for a change, the most telling first. This never says that the rest can be skipped."""

import re
from collections.abc import Callable, Iterator, Sequence
from posixpath import basename

from sdp_hook.analysis.fixes.citations import NARROW
from sdp_hook.analysis.testing.cases import words_in
from sdp_hook.analysis.testing.commands import command_for
from sdp_hook.analysis.testing.names import Namesakes, is_runnable, is_test, nearness
from sdp_hook.analysis.testing.of_fixes import Followed, tests_of_fixes
from sdp_hook.analysis.testing.suite import Suite
from sdp_hook.report import PastFix, Report, TestsToRun, is_within

PRESENT = ("kept", "edited")


def _command(suite: Suite, tests: Sequence[Followed]) -> str | None:
    """For the first file that still holds some of a fix's tests."""
    present = [
        each for each in tests if each.test.state in PRESENT and (each.case or is_runnable(each.test.path))
    ]
    if not present:
        return None
    present = [each for each in present if each.test.is_guard] or present
    path = present[0].test.path
    return command_for(suite, path, [each.case for each in present if each.case and each.test.path == path])


def _names_it(followed: Followed, fix: PastFix, source: str) -> bool:
    case = followed.case or followed.written.case
    names = [basename(source).partition(".")[0], *re.findall(r"\w{5,}", fix.function or "")]
    return case is not None and not words_in(case.code).isdisjoint(names)


def tests_finder(suite: Suite, fixes: Sequence[PastFix]) -> Callable[[PastFix, str], PastFix]:
    """Looks up the tests of these fixes at once. The result gives a fix its tests, those of a file first."""
    found = tests_of_fixes(suite, list(dict.fromkeys(fix.commit for fix in fixes)))
    names = Namesakes({each.test.path for tests in found.values() for each in tests})

    def with_tests(fix: PastFix, source: str) -> PastFix:
        if fix.commit not in found:
            return fix
        own = {source, *names.tests_of(source)}
        tests = found[fix.commit]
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

    return with_tests


def _candidates(suite: Suite, report: Report) -> Iterator[tuple[str, str | None, str]]:
    """Each test file, perhaps with a case, and the reason to run it."""
    fixes = [
        (fix, finding)
        for finding, explanation in report.shown
        for fix in explanation.past_fixes
        if fix.overlap != "file"
    ]
    for fix, finding in sorted(fixes, key=lambda pair: (not pair[1].undone, not pair[0].lines)):
        for test in fix.tests or ():
            if test.state in PRESENT:
                yield test.path, test.case, f"came with the fix {fix.commit[:7]} to {finding.path}"
    known = [(finding.path, e.tests) for finding, e in report.shown if e.tests]
    tied = [test for _, tests in known for test in tests.changed]
    for file in sorted(suite.changed.values(), key=lambda file: file.new.path not in tied):
        path = file.new.path
        is_wanted = path in tied or (is_test(path) and is_within(path, suite.scene.run.scopes))
        if is_wanted and file.new.is_file and is_runnable(path):
            yield path, None, "changed"
            yield from ((path, case.name, "changed") for case in suite.fresh_cases(file))
    for source, tests in known:
        yield from ((test, None, f"usually tests {source}") for test in tests.usual)


def tests_to_run(suite: Suite, report: Report) -> list[TestsToRun]:
    found: dict[str, TestsToRun] = {}
    for path, case, why in _candidates(suite, report):
        if case or is_runnable(path):
            known = found.setdefault(path, TestsToRun(path, [], why))
            if case and case not in known.cases:
                found[path] = known._replace(cases=[*known.cases, case])
    return list(found.values())
