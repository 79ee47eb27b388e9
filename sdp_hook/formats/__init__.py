"""One module for each format, with `render(report, context) -> str`. A format reads nothing but those two.

One that can report a run of commits also has `render_series(reports, context)`, which yields as it goes.
"""

from collections.abc import Iterable, Iterator
from importlib import import_module

from sdp_hook.formats.context import Context
from sdp_hook.report import Report, View

DEFAULT_TOP = 10
DEFAULT_MARKDOWN_TOP = 25  # of functions, folders or movements
_BRIEF = View(detailed=False, lists_tests=False)
_ALERTS = _BRIEF._replace(lowest="elevated")
# What each format shows unless --top says otherwise.
VIEWS = {
    "text": _BRIEF._replace(top=DEFAULT_TOP),
    "json": View(),
    "csv": _BRIEF,
    "markdown": View(lowest="elevated", detailed=False),
    "github": _ALERTS,
    "sarif": _ALERTS,
    "gitlab": _ALERTS,
    "line": _ALERTS,
    "html": View(),
    "tests": View(top=0, detailed=False),
}


def render(name: str, report: Report, context: Context) -> str:
    return str(import_module(f"{__name__}.{name}").render(report, context))


def render_series(name: str, reports: Iterable[Report], context: Context) -> Iterator[str]:
    yield from import_module(f"{__name__}.{name}").render_series(reports, context)
