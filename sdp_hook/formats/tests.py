"""The test files to run for a change, one a line, for `pytest $(sdp-scan --staged --format tests)`."""

from sdp_hook.formats.context import Context
from sdp_hook.report import Report
from sdp_hook.support.terminal import printable


def render(report: Report, context: Context) -> str:
    paths = (context.from_here(tests.path) for tests in report.tests_to_run)
    # A runner would take a leading dash for an option, and pytest an at sign for a file of options.
    return "".join(f"{'./' * path.startswith(('-', '@'))}{printable(path)}\n" for path in paths)
