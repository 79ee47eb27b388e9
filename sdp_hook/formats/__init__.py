"""One module for each format, with `render(report) -> str`. It lists `report.shown`."""

from importlib import import_module

from sdp_hook.report import Report, View

DEFAULT_TOP = 10
# What each format shows unless --top says otherwise.
VIEWS = {
    "text": View(top=DEFAULT_TOP),
    "json": View(),
    "csv": View(),
    "markdown": View(lowest="elevated"),
    "github": View(lowest="elevated"),
    "sarif": View(lowest="elevated"),
    "gitlab": View(lowest="elevated"),
    "html": View(),
}


def render(name: str, report: Report) -> str:
    return str(import_module(f"sdp_hook.formats.{name}").render(report))
