"""A probe's gaps, harm to past fixes and the tests to run, as the HTML report shows them in Chromium."""

import sys

import pytest

from baskets import PATH
from formats.html.pages import (
    FILES,
    FIX,
    NARROW,
    PROJECT,
    WIDE,
    boxes,
    finding,
    function,
    report_of,
    rows,
    texts,
)
from repos import scan
from sdp_hook.probe_report import Gap, NotProbed, Probe
from sdp_hook.report import ChangeFacts, FixTest, LostTest, Metrics, Verdict, Weakening
from sdp_hook.report import TestsToRun as ToRun

PATCH = "--- a/core/engine.py\n+++ b/core/engine.py\n@@ -13 +13 @@\n-\tif not é:\r\n+\tif False:\r\n"
GAP = Gap("core/engine.py", 13, "step1", "condition", PATCH, "not é")
SAID = "No test notices if not é on line 13 is never true"
CHANGE = report_of(finding("basket.py", 0.1, change=ChangeFacts("basket.py", Metrics(), 0, 2)), mode="change")


def probed(report, *gaps, **rest):
    return report._replace(probe=Probe("TOKEN=secret pytest", 9, gaps=gaps, **rest))


def saved(page, selector):
    with page.expect_download() as download:
        page.click(f"{selector} a[download]")
    return download.value.path()


def scrolling(page):
    """Boxes that scroll inside the page, and the page itself if it scrolls sideways."""
    return page.locator("html, main *:not(#panel)").evaluate_all(
        """all => all.filter(e => e.matches("html") ? e.scrollWidth > e.clientWidth
            : /auto|scroll/.test(getComputedStyle(e).overflow)).map(e => e.tagName)"""
    )


def test_gaps_lead_the_page_and_stand_beside_their_file_and_function(show):
    whole = Gap("setup.py", 1, None, "change", PATCH, tests=["test_rounding"])
    late = Gap("core/net/socket.py", 2, None, "call", PATCH, "flush()")
    not_probed = [NotProbed("web/src/app/view.ts", "the tests do not load it")]
    page = show(probed(PROJECT, GAP, late, whole, untried=3, stopped="budget", not_probed=not_probed))
    assert "secret" not in page.content()
    assert texts(page, "#probe :is(h2, p)") == [
        "3 gaps in the tests",
        "The test that this change adds, test_rounding, passes without the change",
        "step1 in core/engine.py",
        SAID,
        "core/net/socket.py",
        "No test notices if the call flush() on line 2 is left out",
        "Probe: tried 9 pieces, and found 3 gaps. 3 more not tried: the budget ran out.",
        "Not probed: web/src/app/view.ts (the tests do not load it).",
    ]
    assert boxes(page, "#probe")[0]["bottom"] < boxes(page, "#map")[0]["top"]
    assert texts(page, "#items td.path:has(.flag)") == [
        "core/engine.py 1 test gap",
        "core/net/socket.py 1 test gap",
    ]
    assert texts(page, "#panel .gaps p") == ["step1", SAID]
    assert [row[0] for row in rows(page, ".functions") if "gap" in row[0]] == ["step1 line 11 1 test gap"]
    page.fill("#search", "view")
    page.click("#probe >> text=socket.py")
    assert texts(page, "#panel h2") == ["core/net/socket.py"]


def test_a_gap_goes_with_one_function_and_one_folder(show):
    outer = function("core/engine.py", "outer", 1)._replace(end=40)
    functions = [outer, function("core/engine.py", "step1", 50), function("core/engine.py", "step1", 11)]
    page = show(probed(report_of(*FILES, by="function", functions=functions), GAP), NARROW)
    assert texts(page, "#items td.path:has(.flag)") == ["step1 1 test gap core/engine.py:11"]
    page.click("#probe .place button")
    assert texts(page, "dialog[open] :is(h2, .gaps p)") == ["core/engine.py:11step1", SAID]

    page = show(probed(report_of(*FILES, by="folder"), GAP))
    assert texts(page, ":is(td, th):has(.flag)") == ["engine.py 1 test gap", "core 1 test gap"]


def test_a_gap_in_a_file_that_is_not_listed_is_still_shown(show):
    page = show(probed(report_of(FILES[0]._replace(explanation=None), FILES[1]), GAP))
    assert (texts(page, "#probe li p"), texts(page, "#probe button")) == (
        ["step1 in core/engine.py", SAID],
        [],
    )


def test_a_probe_with_no_gap_says_only_what_it_tried(show):
    assert texts(show(probed(PROJECT)), "#probe") == ["Probe: tried 9 pieces, and found no gap."]
    assert show(PROJECT).locator("#probe, #notices").first.is_hidden()


def test_a_patch_is_shown_as_text_and_taken_away_exactly(show):
    patch = PATCH + " </script><b id=odd>\u202e\x1b" + "long" * 50 + "\n"
    page = show(probed(PROJECT, GAP._replace(patch=patch, code="<b id=odd>")), NARROW)
    page.locator("#probe summary").press("Enter")
    assert texts(page, ".patch :is(.removed, .added)") == ["-\tif not é:\n", "+\tif False:\n"]
    assert " </script><b id=odd>\\u202e\\x1b" in page.inner_text(".patch")
    assert (page.locator("#odd").count(), scrolling(page)) == (0, [])
    assert saved(page, "#probe").read_bytes() == patch.encode()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.click("#probe >> text=Copy")
    page.wait_for_selector("text=Copied")
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == patch.splitlines()


@pytest.mark.parametrize("arguments", [(), ("--staged",)])
def test_the_patch_of_a_real_probe_applies(repo, show, arguments):
    source = "def total(items):\n{}    return sum(items)\n"
    check = "from shop.basket import total\n\nassert total([1, 2]) == 3\n"
    repo.commit("Add a basket", {PATH: source.format(""), "tests/check.py": check})
    repo.write({PATH: source.format("    if items is None:\n        return 0\n")})
    repo.git("add", "-A")
    command = f'"{sys.executable}" -m tests.check'
    status, out, err = scan(repo.path, *arguments, "--probe", command, "--format", "html")
    assert status == 0, err
    page = show(out)
    assert texts(page, "#panel .gaps p") == [
        "total",
        "No test notices if items is None on line 2 is never true",
    ]
    page.click("#panel summary")
    repo.git("apply", saved(page, "#panel"))
    assert "False" in (repo.path / PATH).read_text()


def test_quoted_lines_are_code_on_lines_of_their_own(show):
    guard = Weakening(FIX, "guard", "basket.py", 7, "if  <b id=odd>:")
    altered = Weakening(FIX, "expectation", "test_basket.py", 3, "assert a == 1", "assert a == 2", "test_a")
    page = show(CHANGE._replace(weakenings=[guard, altered]))
    assert texts(page, "#notices h2") == ["Deletes part of a fix ", "Alters what a fix's test expects "]
    assert texts(page, "#notices .place") == ["basket.py", "test_basket.py"]
    assert texts(page, "#notices .quoted span") == ["Was: ", "Was: ", "Now: "]
    code = page.locator("#notices .quoted code").all_inner_texts()
    assert code == ["if  <b id=odd>:", "assert a == 1", "assert a == 2"]
    _, was, now = boxes(page, "#notices .quoted code")
    assert (was["left"], was["bottom"] <= now["top"]) == (now["left"], True)
    assert texts(page, "#items .flag") == ["weakened fix"]
    assert texts(page, "#panel .quoted code") == code[:1]


def test_hundreds_of_notices_take_a_few_lines_and_hide_no_other_kind(show):
    paths = [f"tests/test_{n % 10}.py" for n in range(300)]
    lost = [
        LostTest(FIX._replace(commit=f"{n:07}"), FixTest(path, f"test_{n}", "removed"), path, 1)
        for n, path in enumerate(paths)
    ]
    guard = Weakening(FIX, "guard", "basket.py", 7, "if not items:")
    page = show(CHANGE._replace(lost_tests=lost, weakenings=[guard]))
    assert boxes(page, "#notices")[0]["height"] < WIDE["height"] / 2
    assert texts(page, "#notices h2")[1] == "Drops a fix's test 300 warnings"
    assert page.locator("#notices .quoted").is_visible()
    page.click("text=Show all 10 files")
    page.click("#notices summary >> text=test_9.py")
    page.click("text=Show all 30 warnings")
    assert (
        texts(page, "#notices details p")[-1] == "The fixed code remains. Restore test_299 in tests/test_9.py"
    )


def test_harm_to_tests_alone_keeps_its_verdict(show):
    lost = LostTest(FIX, FixTest("test_a.py", "test_a", "removed"), "test_a.py", 1)
    page = show(report_of(mode="change", lost_tests=[lost], verdict=Verdict(0, "careful", ["drops a test"])))
    assert "worth a careful review" in page.inner_text("#headline strong")
    assert texts(page, "#notices .place") == ["test_a.py"]


@pytest.mark.parametrize("size", [WIDE, NARROW])
def test_the_tests_to_run_are_no_wall(show, size):
    cases = [f"test_case_{n}" for n in range(46)]
    page = show(
        CHANGE._replace(tests_to_run=[ToRun(f"test_{n}.py", cases, "changed") for n in range(30)]), size
    )
    page.click("#to-run summary")
    assert texts(page, "#to-run .cases code") == cases[:2] * 5
    page.click("text=Show all 30 files")
    page.locator("text=Show all 46 cases").last.click()
    assert texts(page, "#to-run .cases code")[-46:] == cases
    assert scrolling(page) == []
