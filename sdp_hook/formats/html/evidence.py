"""What holds whatever any file's risk: harm to past fixes, and the gaps that a probe found.

Each has a `path` and a `line`, by which the page also sets it beside its file and its function.
"""

from typing import Any

from sdp_hook.formats import probes, releases
from sdp_hook.formats.html.details import MARKED, name_of
from sdp_hook.formats.steps import NOW, WAS
from sdp_hook.probe_report import Gap, Probe
from sdp_hook.report import Report
from sdp_hook.support.terminal import printable

Json = dict[str, Any]


def _line(text: str) -> Json:
    for lead in (WAS, NOW):
        if text.startswith(lead):
            return {"lead": lead, "code": text.removeprefix(lead).strip("\t")}
    return {"text": text}


def notices(report: Report) -> list[Json]:
    """Reverts too. A ranking of files leaves them to each file's entry, which a page may not show."""
    without_entries = report._replace(view=report.view._replace(by="function"))
    return [
        {
            "label": notice.label,
            "title": notice.title,
            "about": printable(notice.about),
            "path": printable(notice.path),
            "line": notice.line,
            "lines": [_line(line) for line in notice.lines],
        }
        for notice in releases.notices_of(without_entries, MARKED)
    ]


def _readable(patch: str) -> list[str]:
    """Its lines, with what would be invisible spelled out. Tabs stay, since they indent code."""
    lines = (line.removesuffix("\r") for line in patch.removesuffix("\n").split("\n"))
    return ["\t".join(map(printable, line.split("\t"))) for line in lines]


def _gap(gap: Gap) -> Json:
    said = {
        "text": probes.sentence(gap, MARKED, MARKED.name),
        "patch": gap.patch,
        "patchLines": _readable(gap.patch),
    }
    if gap.is_whole_change:
        return said
    function = gap.function and name_of(gap.function)
    return said | {"path": printable(gap.path), "line": gap.line, "function": function}


def probed(probe: Probe) -> Json:
    """The command is left out: it may hold a secret, and a page gets passed around."""
    whole = [gap for gap in probe.gaps if gap.is_whole_change]
    pieces = [gap for gaps in probes.by_file(probe).values() for gap in gaps]
    return {
        "notes": [printable(note) for note in probes.notes(probe)],
        "gaps": [_gap(gap) for gap in (*whole, *pieces)],
    }
