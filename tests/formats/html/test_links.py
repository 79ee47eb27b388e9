"""Links into the HTML report, its filter across lists, and double clicks, in Chromium."""

import pytest

from formats.html.pages import (
    FILES,
    NARROW,
    PATHS,
    PROJECT,
    boxes,
    chosen,
    finding,
    function,
    listed,
    press,
    report_of,
    texts,
)
from sdp_hook.formats import html
from sdp_hook.formats.context import Context
from sdp_hook.report import Comparison, Movement

DEEP = report_of(*(finding(path, 0.3) for path in ("a/b/c/x.py", "a/b/y.py", "a/z.py", "top.py")))
BY_FOLDER = report_of(*FILES, by="folder")


@pytest.mark.parametrize(
    ("hiding", "dropped", "remaining"),
    [
        ("in=core/", "folder", PATHS),
        ("q=engine&hide=high", "filter", PATHS[1:]),
        ("q=py&hide=low", "choice of what to show", [PATHS[0], *PATHS[2:]]),
        ("language=typescript", "language", PATHS),
        ("in=web/&q=view", "folder and filter", PATHS),
    ],
)
def test_a_link_drops_only_what_would_hide_its_file_and_says_so(show, hiding, dropped, remaining):
    page = show(PROJECT, address=f"#{hiding}&item=setup.py")
    assert (chosen(page), listed(page)) == ("setup.py", remaining)
    assert texts(page, ".lifted") == [f"To show this file, the page has dropped the link's {dropped}."]
    page.click("#items >> text=socket.py")
    assert texts(page, ".lifted") == []
    page.go_back()
    assert (chosen(page), len(texts(page, ".lifted"))) == ("setup.py", 1)


def test_a_narrow_window_also_shows_the_file_that_its_link_hides(show):
    page = show(PROJECT, NARROW, address="#in=core/&item=setup.py")
    assert (texts(page, "dialog[open] h2"), len(texts(page, "dialog[open] .lifted"))) == (["setup.py"], 1)


def functions_at(**starts):
    """In the order given, which is that of their risk. A name's trailing underscore makes a namesake."""
    found = [function("setup.py", name.rstrip("_"), start) for name, start in starts.items()]
    return report_of(*FILES, by="function", functions=found)


def test_the_link_to_a_function_outlives_its_line_and_its_rank(show):
    page, links = show(functions_at(run=1, size=20, size_=30)), []
    for row in page.locator("#items td.path").all():
        row.click()
        links.append("#" + page.url.partition("#")[2])
    moved = functions_at(size_=40, other=1, size=30, run=20)
    shown = [texts(show(moved, address=link), "#panel h2") for link in [*links, "#item=setup.py:1:run"]]
    assert shown == [["setup.py:20run"], ["setup.py:30size"], ["setup.py:40size"], ["setup.py:20run"]]
    page = show(functions_at(other=1), address=links[0])
    assert texts(page, "#panel") == ["setup.py:run is not in this report."]


@pytest.mark.parametrize("query", ["core/net/", "./core/net/", "core\\net\\", "/ci/shop/core/net/"])
def test_a_folder_is_found_with_its_trailing_slash(show, query):
    page = show(BY_FOLDER)
    page.fill("#search", query)
    assert listed(page) == ["core/net"]
    page.click("#lists >> text=Files")
    assert listed(page) == ["core/net/socket.py"]


def test_a_trailing_slash_names_the_folder_itself(show):
    page = show(BY_FOLDER, address="#item=core/net/")
    assert texts(page, "#panel h2") == ["core/net"]
    page.fill("#search", "core/")
    press(page, "Enter")
    assert texts(page, "#panel h2") == ["core"]


def test_the_filter_finds_a_file_while_another_list_is_open(show):
    rose = [Movement("core/engine.py", "core/engine.py", None, 0.4, 0.8, 200, 300)]
    compared = PROJECT._replace(comparison=Comparison("v1", "fedcba98", rose, [], [], []))
    for report in (BY_FOLDER, compared):
        page = show(report)
        page.fill("#search", "socket.py:12")
        assert texts(page, "#elsewhere") == ["1 in Files: core/net/socket.py. Show all matches"]
        press(page, "Enter")
        assert (chosen(page), texts(page, "[aria-pressed=true]")) == ("core/net/socket.py", ["Files"])

    page = show(compared, address="#q=core")
    assert texts(page, "#elsewhere") == ["1 more in Files: core/net/socket.py. Show all matches"]
    page.click("text=Show all matches")
    assert listed(page) == ["core/engine.py", "core/net/socket.py"]


def title_of_first_folder(page):
    box = boxes(page, ".folder > span")[0]
    return box["x"] + 5, box["y"] + 5


def test_a_double_click_counts_once(show):
    page = show(DEEP)
    page.mouse.dblclick(*title_of_first_folder(page))
    assert page.url.endswith("#in=a/")
    page.mouse.click(*title_of_first_folder(page))
    assert page.url.endswith("#in=a/b/")

    page = show(report_of(*(finding(f"f{n}.py", 0.3) for n in range(120))))
    page.dblclick("#next")
    assert page.url.endswith("#page=2")


def test_a_double_tap_counts_once(tab, tmp_path):
    file = tmp_path / "report.html"
    file.write_text(html.render(DEEP, Context()), encoding="utf-8")
    with tab.context.browser.new_context(has_touch=True, offline=True) as context:
        page = context.new_page()
        page.goto(file.as_uri())
        x, y = title_of_first_folder(page)
        screen = context.new_cdp_session(page)
        # Each touch carries its own time, so a slow machine cannot part the two taps.
        now = page.evaluate("Date.now() / 1000")
        for step, points in enumerate([[{"x": x, "y": y}], []] * 2):
            kind = "touchStart" if points else "touchEnd"
            touch = {"type": kind, "touchPoints": points, "timestamp": now + step / 20}
            screen.send("Input.dispatchTouchEvent", touch)
        page.wait_for_selector("#trail button")
        assert texts(page, "#trail > *") == ["All files", "a"]
