"""One module for each format, with `render(report, context) -> str`. A format reads nothing but those two.

One that can report a run of commits also has `render_series(reports, context)`, which yields as it goes.
"""

from collections.abc import Iterable, Iterator
from importlib import import_module

from sdp_hook.formats.context import Context
from sdp_hook.report import Report, View

DEFAULT_TOP = 10
DEFAULT_MARKDOWN_TOP = 25  # of functions, folders or movements
# What each format shows unless --top says otherwise.
VIEWS = {
    "text": View(top=DEFAULT_TOP, detailed=False),
    "json": View(),
    "csv": View(detailed=False),
    "markdown": View(lowest="elevated", detailed=False),
    "github": View(lowest="elevated", detailed=False),
    "sarif": View(lowest="elevated", detailed=False),
    "gitlab": View(lowest="elevated", detailed=False),
    "line": View(lowest="elevated", detailed=False),
    "html": View(),
    "tests": View(detailed=False),
}


def render(name: str, report: Report, context: Context) -> str:
    return str(import_module(f"{__name__}.{name}").render(report, context))


def render_series(name: str, reports: Iterable[Report], context: Context) -> Iterator[str]:
    yield from import_module(f"{__name__}.{name}").render_series(reports, context)
