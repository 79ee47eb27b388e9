"""Reports to show, and ways to read a page."""

import math

from sdp_hook.analysis.scanning.folders import folders_of
from sdp_hook.report import (
    Explanation,
    Finding,
    Metrics,
    PastFix,
    Place,
    Reason,
    Report,
    ScoredFunction,
    Shap,
    View,
)

LABELS = {f"feature{index}": f"label {index}" for index in range(12)}
CONTRIBUTIONS = [0.01, -0.02, 0.03, 0.04, -0.05, 0.1, 0.2, -0.3, 0.4, 0.5, -0.6, 0.9]
THRESHOLDS = {"elevated": 0.2, "high": 0.5}
FIX = PastFix("9f3c2ab" + "0" * 33, 0, 35, "Fix crash on an empty basket", "lines", "Basket.total", 4)
WIDE, NARROW = {"width": 1280, "height": 800}, {"width": 320, "height": 640}


def level(risk):
    return "high" if risk >= 0.5 else "elevated" if risk >= 0.2 else "low"


def shap(risk):
    return Shap(
        math.log(risk / (1 - risk)) - sum(CONTRIBUTIONS),
        dict(zip(LABELS, CONTRIBUTIONS, strict=True)),
        dict.fromkeys(LABELS, 1095),
        dict.fromkeys(LABELS, "never"),
        LABELS,
        [Reason("feature11", 1095, 0.9, "Is long")],
    )


def function(path, name, start, risk=0.3, lines=9, **rest):
    metrics = Metrics(nloc=lines, cyclomatic=4)
    return ScoredFunction(path, name, name, start, start + 8, metrics, risk, level(risk), **rest)


def finding(
    path, risk, lines=100, language="python", names=("main",), change=None, coverage=None, **explained
):
    functions = [function(path, name, 1 + 10 * index) for index, name in enumerate(names)]
    explanation = Explanation(
        shap(risk), [Place(names[0], 3, 9, "complexity 4, 9 lines")], functions=functions
    )
    metrics = Metrics(nloc=lines, cyclomatic=7)
    return Finding(
        path, language, risk, level(risk), metrics, change, explanation._replace(**explained), coverage
    )


def report_of(*files, mode="scan", skipped=(), by="file", sort="risk", **rest):
    view = View(sort, by=by)
    folders = folders_of(files, view) if by == "folder" else ()
    return Report(mode, "0123456789abcdef", "full", files, skipped, view=view, folders=folders, **rest)


FILES = (
    finding("core/engine.py", 0.8, 300, names=[f"step{n}" for n in range(12)]),
    finding("web/src/app/view.ts", 0.3, 280, "typescript"),
    finding("core/net/socket.py", 0.1, 900),
    finding("setup.py", 0.05, 1000),
)
PATHS = [file.path for file in FILES]
PROJECT = report_of(*FILES, fix_rates={"high": 0.61}, thresholds=THRESHOLDS, repository="shop")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def listed(page):
    return texts(page, "#items td.path")


def rows(page, table):
    cells = (
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.replace(/\\s+/g, ' ').trim()))"
    )
    return page.locator(f"{table} tbody tr").evaluate_all(cells)


def chosen(page):
    """The file on which the detail, the table and the map's ring agree."""
    (path,) = texts(page, "#panel h2")
    assert texts(page, "[aria-current] .path") == [path]
    assert texts(page, ".chosen > span") == [path.rpartition("/")[2]]
    return path


def boxes(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(e => e.getBoundingClientRect().toJSON())")


def area(box):
    return box["width"] * box["height"]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")
