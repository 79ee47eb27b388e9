"""Moving about the HTML report in Chromium: the mouse, the keyboard, filters and the address."""

import random

import pytest

from formats.html.pages import (
    FILES,
    NARROW,
    PATHS,
    PROJECT,
    WIDE,
    boxes,
    chosen,
    finding,
    focused,
    function,
    listed,
    press,
    report_of,
    rows,
    texts,
)
from sdp_hook.report import ChangeFacts, Coverage, Metrics
from sdp_hook.skipped import Skipped

MANY = report_of(*(finding(f"lib/f{n}.py", 0.9 - n / 200, 2000 if n == 110 else 50) for n in range(120)))


def test_zoom_and_choose_with_the_mouse(show):
    page = show(PROJECT)
    page.click(".folder >> text=core")
    assert listed(page) == ["core/engine.py", "core/net/socket.py"]
    page.click(".tile >> text=socket.py")
    assert texts(page, "#readout") == ["core/net/socket.py · low, 10% · lines of code: 900"]
    assert chosen(page) == "core/net/socket.py"
    press(page, "Escape")
    assert (listed(page), chosen(page)) == (PATHS, "core/net/socket.py")
    page.click(".folder >> text=core")
    page.click(".folder >> text=net")
    assert texts(page, "#trail > *") == ["All files", "core", "net"]
    page.click("#trail >> text=All files")
    assert listed(page) == PATHS


def test_the_address_keeps_the_view_and_back_steps_out(show):
    def view():
        controls = page.input_value("#search"), page.is_checked("[value=elevated]")
        return listed(page), chosen(page), texts(page, "#trail > *"), controls

    page = show(PROJECT)
    steps = [
        lambda: page.click(".folder >> text=core"),
        lambda: page.click("#items th >> text=Lines"),
        lambda: page.click("#items >> text=engine.py"),
        lambda: page.uncheck("[value=elevated]"),
        lambda: page.type("#search", "sock"),
    ]
    seen = [view()]
    for step in steps:
        step()
        seen.append(view())
        assert seen[-1] != seen[-2]
        page.reload()
        assert view() == seen[-1]
    assert page.url.endswith("#in=core/&q=sock&hide=elevated&sort=-Lines")
    for earlier in reversed(seen[:-1]):
        page.go_back()
        assert view() == earlier


@pytest.mark.parametrize(
    "address",
    [
        "#in=gone/&language=cobol&list=x",
        "#in=cor&page=9&sort=constructor",
        "#%&page=-1&__proto__=1",
    ],
)
def test_an_address_from_another_report_shows_the_top(show, address):
    page = show(PROJECT, address=address)
    assert (listed(page), chosen(page)) == (PATHS, PATHS[0])


def test_a_match_outside_the_folder_is_named(show):
    page = show(PROJECT, address="#in=core/")
    page.fill("#search", "view")
    assert texts(page, "#elsewhere") == ["1 outside core: web/src/app/view.ts. Show all matches"]
    assert (listed(page), texts(page, ".tile")) == ([], [])
    assert texts(page, "#panel") == ["No file here matches the filter."]
    page.click("#elsewhere >> text=view.ts")
    assert (listed(page), chosen(page)) == (["web/src/app/view.ts"], "web/src/app/view.ts")
    assert page.locator("#elsewhere").is_hidden()


@pytest.mark.parametrize("notes", [0, 20])
def test_matches_are_in_view(show, notes):
    page = show(MANY._replace(notes=["A note."] * notes))
    page.fill("#search", "f1")
    assert boxes(page, "#items tbody tr")[2]["bottom"] < WIDE["height"]
    page.fill("#search", "f77")
    assert chosen(page) == "lib/f77.py"


def test_the_table_turns_to_the_chosen_file(show):
    page = show(MANY)
    page.click(".tile >> text=f110.py")
    assert (chosen(page), texts(page, "#rows")) == ("lib/f110.py", ["101 to 120"])
    page.locator("#previous").press("Enter")
    assert focused(page) == "lib/f50.py"
    page.reload()
    assert listed(page) == [f"lib/f{n}.py" for n in range(50, 100)]
    assert texts(page, "#panel h2") == ["lib/f110.py"]


def test_sorting_starts_at_the_top_and_keeps_the_chosen_file(show):
    page = show(MANY, address="#item=lib/f77.py")
    page.click("#items th >> text=Lines")
    assert (listed(page)[0], texts(page, "#panel h2")) == ("lib/f110.py", ["lib/f77.py"])
    assert page.inner_text("#total").startswith("Reading the first 50 costs")
    page.click("#items >> text=f1.py")
    assert page.inner_text("#total").startswith("Reading the first 3 costs 2,100 lines")
    assert page.inner_text("#total").endswith("That is down to f1.py.")


def test_a_narrow_window_shows_the_running_total_and_restores_the_ranking(show):
    functions = [function("setup.py", name, 10 * n + 1, 0.5, 10 * (n + 1)) for n, name in enumerate("abc")]
    page = show(report_of(*FILES, by="function", functions=functions), NARROW)
    assert page.locator("td.so-far").nth(1).inner_text() == "30 lines 1.0 fixes"
    page.locator("#items td.path").nth(1).click()
    assert page.inner_text("#sheet .total").startswith("Reading the first 2 costs 30 lines (50% of all)")
    page.click("#close-sheet")
    for way_back in ("text=Rank by risk again", "#items th >> text=Rank"):
        page.click("#items th >> text=Lines")
        assert texts(page, "td.rank") == ["3", "2", "1"]
        page.click(way_back)
        assert (texts(page, "td.rank"), texts(page, "#order")) == (["1", "2", "3"], ["Ranked by risk."])


def test_the_running_total_follows_the_order_and_the_filter(show):
    page = show(PROJECT)
    assert texts(page, "td.so-far")[:2] == ["300 lines 0.8 fixes", "580 lines 1.1 fixes"]
    page.click("#items th >> text=Lines")
    assert texts(page, "td.so-far")[:2] == ["1,000 lines 0.05 fixes", "1,900 lines 0.15 fixes"]
    page.fill("#search", "core")
    assert texts(page, "#total") == [
        "Reading these 2 costs 1,200 lines (48% of all), and should meet 0.9 expected fixes (72% of all)."
    ]


@pytest.mark.parametrize(
    ("name", "said"), [("gone.py", "is not in this report."), ("big.c", "was not judged: too large.")]
)
def test_a_link_to_a_file_that_is_not_listed_says_so(show, name, said):
    page = show(PROJECT._replace(skipped=[Skipped("big.c", "too large")]), address=f"#item={name}")
    assert (texts(page, "#panel"), texts(page, ".chosen, [aria-current]")) == ([f"{name} {said}"], [])
    page.click("#items th >> text=Lines")
    assert chosen(page) == "setup.py"


def test_enter_chooses_the_match_however_its_place_is_spelled(show):
    page = show(report_of(finding("lib/a.py", 0.9), finding("a.py", 0.5), *FILES), address="#in=web/")
    for query, path in {
        "./core/engine.py": "core/engine.py",
        "a.py:12": "a.py",
        "lib\\a.py:12:5:": "lib/a.py",
        "/ci/shop/lib/a.py:3": "lib/a.py",
        "sock": "core/net/socket.py",
    }.items():
        page.fill("#search", query)
        press(page, "Enter")
        assert page.url.endswith(f"item={path}")
        assert chosen(page) == path


def test_a_line_finds_the_innermost_function_around_it(show):
    outer = function("setup.py", "outer", 1)._replace(end=40)
    functions = [outer, function("setup.py", "inner", 10), function("setup.py", "other", 50)]
    page = show(report_of(*FILES, by="function", functions=functions), address="#item=setup.py:52")
    assert texts(page, "#panel h2") == ["setup.py:50other"]
    page.fill("#search", "setup.py:12")
    press(page, "Enter")
    assert (len(listed(page)), texts(page, "#panel h2")) == (2, ["setup.py:10inner"])


def test_everything_by_keyboard(show):
    page = show(PROJECT)
    press(page, "/", *["Tab"] * 5)
    assert focused(page) == "core · 2 files, 1 high · lines of code: 1,200"
    press(page, "End", "Enter")
    assert listed(page) == ["web/src/app/view.ts"]
    press(page, "Escape")
    assert focused(page).startswith("web/src/app ·")
    press(page, "Home", "ArrowRight", "Space", "Tab")
    assert (chosen(page), focused(page)) == ("setup.py", "Detail")

    press(page, "Tab", "Tab", "ArrowLeft", "Enter")
    assert listed(page) == PATHS[::-1]
    press(page, "Tab", "ArrowDown", "Enter")
    assert chosen(page) == "core/net/socket.py"


@pytest.mark.parametrize("start", ["#panel", "[aria-current] button", "#items th.path button"])
def test_escape_steps_out_from_anywhere(show, start):
    page = show(PROJECT, address="#in=core/net/&q=py")
    for expected in (["core/engine.py", "core/net/socket.py"], [p for p in PATHS if "py" in p], PATHS, PATHS):
        page.locator(start).press("Escape")
        assert listed(page) == expected
    assert page.locator("#map > :focus").count() == 1


def test_sort_and_filter(show):
    page = show(PROJECT)
    page.click("#items th >> text=Lines")
    assert [row[3] for row in rows(page, "#items")] == ["1,000", "900", "300", "280"]
    assert texts(page, "[aria-sort=descending]") == ["Lines"]
    page.click("#items th >> text=File")
    assert listed(page) == sorted(PATHS)

    page.select_option("#language", "python")
    assert listed(page) == ["core/engine.py", "core/net/socket.py", "setup.py"]
    page.fill("#search", "PY core")
    assert texts(page, "#matches") == ["2 of 4 files"]
    page.uncheck("#tones >> text=high")
    assert (listed(page), texts(page, ".tile > span")) == ([chosen(page)], ["socket.py"])
    page.locator("#search").press("Escape")
    assert listed(page) == ["core/net/socket.py", "setup.py"]


def test_what_was_not_measured_sorts_last(show):
    shares = {"a.py": None, "b.py": Coverage(9, 10), "c.py": Coverage(0, 10)}
    page = show(report_of(*(finding(path, 0.3, coverage=c) for path, c in shares.items()), has_coverage=True))
    for expected in (["90%", "0%", "not measured"], ["0%", "90%", "not measured"]):
        page.click("#items th >> text=Covered")
        assert [row[5] for row in rows(page, "#items")] == expected


def test_narrow_window_opens_a_file_in_a_sheet(show):
    long = finding(
        "deep/" * 20 + "Long" * 30 + ".py", 0.9, 12345, names=["name" * 40], coverage=Coverage(1, 2)
    )
    page = show(PROJECT._replace(files=[long, *FILES], has_coverage=True), NARROW)
    start = page.url
    page.click("#items td.path button")
    assert texts(page, "dialog[open] h2") == [long.path]
    for selector in ("html", "#sheet"):
        assert page.locator(selector).evaluate("e => e.scrollWidth - e.clientWidth") == 0
    press(page, "Escape")
    page.wait_for_url(start)
    assert page.locator("#sheet").is_hidden()
    assert focused(page) == long.path

    page = show(PROJECT, NARROW, address="#item=setup.py")
    assert texts(page, "dialog[open] h2") == ["setup.py"]
    page.click("#close-sheet")
    assert page.locator("#sheet").is_hidden()
    assert listed(page) == PATHS


def test_a_narrow_window_shows_every_figure(show):
    change = ChangeFacts("a.py", Metrics(), 12345, 6789)
    page = show(report_of(finding("a.py", 0.3, change=change), mode="change", has_coverage=True), NARROW)
    cells = boxes(page, "#items :is(th, td):not(th.so-far)")
    assert len(cells) == 15
    assert all(cell["width"] and cell["right"] <= NARROW["width"] for cell in cells)


def test_closing_a_file_returns_to_its_folder_and_a_double_tap_counts_once(show):
    page = show(report_of(*FILES, by="folder"), NARROW)
    page.locator("#items td.path").first.click()
    folder = page.url
    page.click("#sheet .own-files button")
    assert texts(page, "dialog[open] h2") == ["core/engine.py"]
    page.dblclick("#close-sheet", delay=20)
    page.wait_for_url(folder)
    assert texts(page, "dialog[open] h2") == ["core"]


AGREEMENT = """() => {
    const [all, text] = [(selector) => [...document.querySelectorAll(selector)], (e) => e.textContent];
    return {
        rows: all("#items td.path").map(text),
        row: all("[aria-current] .path").map(text),
        detail: all("#panel h2").map(text),
        rings: all(".chosen").length,
        trail: all("#trail > *").map(text),
    };
}"""


@pytest.mark.parametrize("by", ["file", "folder"])
def test_no_wandering_makes_the_parts_disagree(show, by):
    chance = random.Random(by)
    paths = {"/".join(chance.choices("abc", k=chance.randint(1, 5))) + f"{n}.py" for n in range(90)}
    files = [finding(path, chance.uniform(0.01, 0.9), chance.choice([0, 5, 400])) for path in sorted(paths)]
    page = show(report_of(*files, by=by))
    targets = ["#map > *", "#items button", "#trail button", "#filters :is(label, button)", "#panel button"]
    for step in range(30):
        if (roll := chance.random()) < 0.15:
            page.fill("#search", chance.choice(["a/", "b/c", "7", "none", ""]))
        elif roll < 0.35:
            press(page, chance.choice(["Escape", "Enter", "ArrowDown"]))
        else:
            click = "(all, at) => all[Math.floor(at * all.length)]?.click()"
            page.locator(chance.choice(targets)).evaluate_all(click, chance.random())
        seen = page.evaluate(AGREEMENT)
        # After a sort, the chosen item may lie on another page of the table.
        assert seen["row"] == [each for each in seen["detail"] if each in seen["rows"]]
        assert seen["rings"] == len(seen["detail"]) == bool(seen["rows"])
        if step % 15 == 14:
            page.reload()
            assert page.evaluate(AGREEMENT) == seen
