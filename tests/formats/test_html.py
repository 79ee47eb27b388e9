"""The HTML report, read in a real browser."""

import itertools
import math
import random
import shutil

import pytest
from playwright.sync_api import sync_playwright

from repos import report as json_report
from repos import scan, simple, tangled
from sdp_hook.features.catalogue import CATALOGUE
from sdp_hook.formats import html
from sdp_hook.formats.context import Context
from sdp_hook.report import ChangeFacts, Explanation, Finding, Metrics, Place, Reason, Report, ScoredFunction
from sdp_hook.skipped import Skipped
from sdp_hook.support.wording import percent

FEATURES = list(CATALOGUE)[:12]
CONTRIBUTIONS = [0.01, -0.02, 0.03, 0.04, -0.05, 0.1, 0.2, -0.3, 0.4, 0.5, -0.6, 0.9]
SCORE = 0.987654
WIDE, NARROW = {"width": 1400, "height": 900}, {"width": 320, "height": 640}


def finding(path, risk, lines=100, language="python", functions=("main",), change=None):
    base = math.log(risk / (1 - risk)) - sum(CONTRIBUTIONS)
    explanation = Explanation(
        base,
        dict(zip(FEATURES, CONTRIBUTIONS, strict=True)),
        {name: 1000 + index for index, name in enumerate(FEATURES)},
        {name: CATALOGUE[name].label for name in FEATURES},
        [Reason(FEATURES[-1], 1011, 0.9, "It is very long", "Split it up.", 3)],
        [
            ScoredFunction(name, 90 - index, 99, Metrics(nloc=9, cyclomatic=4, nesting=2), SCORE)
            for index, name in enumerate(functions)
        ],
        Place(functions[0], 3, 9, "complexity 4, 9 lines"),
    )
    level = "high" if risk >= 0.5 else "elevated" if risk >= 0.2 else "low"
    return Finding(path, language, risk, level, Metrics(nloc=lines, cyclomatic=7), change, explanation)


def report_of(*files, mode="scan", skipped=(), **rest):
    return Report(mode, "0123456789abcdef", "full", files, skipped, **rest)


PROJECT = report_of(
    finding("core/engine.py", 0.8, 300, functions=[f"step{n}" for n in range(12)]),
    finding("web/src/app/view.ts", 0.3, 200, "typescript"),
    finding("core/net/socket.py", 0.1, 900),
    finding("setup.py", 0.05, 1000),
    fix_rates={"high": 0.61, "elevated": 0.24, "low": 0.04},
)
PATHS = [file.path for file in PROJECT.files]


@pytest.fixture(scope="module")
def tab():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser.new_page(offline=True)
        browser.close()


@pytest.fixture
def complaints(tab):
    """Script errors and breaches of the page's policy. Any that a test leaves here fail it."""
    heard = []

    def hear(event):
        heard.append(str(event))

    for kind in ("console", "pageerror"):
        tab.on(kind, hear)
    yield heard
    for kind in ("console", "pageerror"):
        tab.remove_listener(kind, hear)
    assert heard == []


@pytest.fixture
def show(tab, complaints, tmp_path):
    def show(report, size=WIDE, scheme="light"):
        file = tmp_path / "report.html"
        file.write_text(
            report if isinstance(report, str) else html.render(report, Context()), encoding="utf-8"
        )
        tab.set_viewport_size(size)
        tab.emulate_media(color_scheme=scheme)
        tab.goto(file.as_uri())
        return tab

    return show


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def listed(page):
    return texts(page, "#files td.path")


def boxes(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(e => e.getBoundingClientRect().toJSON())")


def area(box):
    return box["width"] * box["height"]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def focused(page):
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent")


def log_odds(page):
    return [float(text.replace("\N{MINUS SIGN}", "-")) for text in texts(page, "#panel .waterfall .log-odds")]


def test_function_scores_are_not_in_the_page():
    page = html.render(PROJECT, Context())
    assert "step11" in page
    assert str(SCORE)[:4] not in page


@pytest.mark.parametrize("arguments", [(), ("--staged",)])
def test_page_agrees_with_the_json_report(repo, show, arguments):
    repo.commit("Start", {"lib/small.py": simple()})
    repo.stage({"lib/small.py": simple(value=2), "big.py": tangled(), "tests/test_big.py": simple()})
    files = json_report(repo.path, *arguments)["files"]
    result = scan(repo.path, "--format", "html", *arguments)
    assert result.status == 0

    page = show(result.out)
    assert sorted(listed(page)) == ["big.py", "lib/small.py"]
    assert listed(page) == [file["path"] for file in files]
    assert texts(page, "#files .risk b") == [percent(file["risk"]) for file in files]
    risk = files[0]["risk"]
    assert log_odds(page)[-1] == pytest.approx(math.log(risk / (1 - risk)), abs=0.01)
    assert texts(page, "#skipped pre") == ["tests/test_big.py"]


def test_summary_notes_and_skipped_files(show):
    unexplained = finding("rest.py", 0.01)._replace(explanation=None)
    skipped = [Skipped("a_test.py", "test"), Skipped("b_test.py", "test"), Skipped("big.c", "too large")]
    page = show(PROJECT._replace(files=[*PROJECT.files, unexplained], skipped=skipped, notes=["Be warned."]))
    assert texts(page, "#facts") == ["sdp-scan · 5 files · commit 0123456789ab · full git history"]
    assert texts(page, "#levels strong") == ["1", "1", "3"]
    assert texts(page, "#levels .muted")[0] == "In the model's data, 61% got a fix"
    assert texts(page, "#notes li") == ["Be warned.", "The map and the table leave out 1 file (--top N)."]
    assert texts(page, "#skipped summary") == ["too large 1 file", "test 2 files"]
    assert texts(page, "#skipped [open] pre") == ["big.c"]
    assert listed(page) == PATHS


def test_nothing_to_judge(show):
    page = show(report_of(mode="change", skipped=[Skipped("a.py", "unreadable")]))
    assert texts(page, "#meaning") == ["No changed files to judge."]
    assert page.locator("#map").is_hidden()
    assert page.locator("#skipped pre").is_visible()


def test_area_is_code_and_files_lie_in_their_folders(show):
    sizes = [900, 500, 400, 250, 120, 60]
    page = show(report_of(*(finding(f"f{size}.py", 0.1, size) for size in sizes)))
    (whole,), tiles = boxes(page, "#map"), boxes(page, ".tile")
    shares = [size / sum(sizes) for size in sizes]
    assert [area(tile) / area(whole) for tile in tiles] == pytest.approx(shares, rel=0.04)
    assert all(1 / 3 < tile["width"] / tile["height"] < 3 for tile in tiles)
    for a, b in itertools.combinations(tiles, 2):
        assert a["right"] <= b["left"] or a["bottom"] <= b["top"]

    page = show(PROJECT)
    assert texts(page, ".folder") == ["core", "net", "web/src/app"]
    (outer,), (inner,) = boxes(page, ".folder:has-text('net')"), boxes(page, ".tile:has-text('socket.py')")
    assert outer["left"] < inner["left"] < inner["right"] < outer["right"]
    assert outer["top"] < inner["top"] < inner["bottom"] < outer["bottom"]


def test_zoom_and_choose_with_the_mouse(show):
    page = show(PROJECT)
    page.click(".folder >> text=core")
    assert listed(page) == ["core/engine.py", "core/net/socket.py"]
    page.click(".tile >> text=socket.py")
    assert texts(page, "#readout") == ["core/net/socket.py · low, 10% · 900 lines"]
    assert texts(page, "#panel h2") == texts(page, "[aria-current] .path") == ["core/net/socket.py"]
    assert texts(page, ".tile.chosen") == ["socket.py10%"]
    press(page, "Escape")
    assert listed(page) == PATHS
    page.click(".folder >> text=net")
    assert texts(page, "#trail > *") == ["All files", "core", "net"]
    page.click("#trail >> text=All files")
    assert listed(page) == PATHS


def test_everything_by_keyboard(show):
    page = show(PROJECT)
    press(page, "/", "Tab", "Tab", "Tab", "Tab", "Tab")
    assert focused(page) == "core/ · 2 files, 1 high · 1,200 lines"
    press(page, "End", "Enter")
    assert listed(page) == ["web/src/app/view.ts"]
    press(page, "Space")
    assert texts(page, "#panel h2") == ["web/src/app/view.ts"]
    press(page, "Escape")
    assert focused(page).startswith("web/src/app/ ·")
    press(page, "ArrowLeft")
    assert focused(page) == "setup.py · low, 5% · 1,000 lines"

    press(page, "Tab", "Enter")
    assert listed(page) == PATHS[::-1]
    press(page, *["Tab"] * 5, "ArrowDown", "Enter")
    assert texts(page, "#panel h2") == ["core/net/socket.py"]
    press(page, "Tab", "Tab")
    assert focused(page) == "Show all 12 features"


def test_sort_and_filter(show):
    page = show(PROJECT)
    page.click("#files th >> text=Lines")
    assert texts(page, "#files td:nth-child(4)") == ["1,000", "900", "300", "200"]
    assert texts(page, "[aria-sort=descending]") == ["Lines"]
    page.click("#files th >> text=File")
    assert listed(page) == sorted(PATHS)

    page.select_option("#language", "python")
    assert listed(page) == ["core/engine.py", "core/net/socket.py", "setup.py"]
    page.fill("#search", "PY core")
    assert texts(page, "#matches") == ["2 of 4 files"]
    page.uncheck("#level-filters >> text=high")
    assert listed(page) == ["core/net/socket.py"]
    assert texts(page, ".tile:not(.filtered-out)") == ["socket.py10%"]
    page.fill("#search", "nothing")
    assert (listed(page), texts(page, "#matches")) == ([], ["0 of 4 files"])


def test_waterfall_runs_from_the_base_value_to_the_risk(show):
    page = show(PROJECT)
    labels = texts(page, ".waterfall tbody th")
    assert labels[1] == CATALOGUE[FEATURES[-1]].label
    assert texts(page, ".waterfall td.value")[1::8] == ["1,011", "80%"]
    assert labels[-2:] == ["5 other features", "In all, a risk of"]
    assert log_odds(page) == [0.18, 0.9, -0.6, 0.5, 0.4, -0.3, 0.2, 0.1, 0.01, 1.39]

    up, down, up_again = boxes(page, ".waterfall .bar")[1:4]
    assert up["width"] / down["width"] == pytest.approx(0.9 / 0.6, rel=0.05)
    assert down["right"] == pytest.approx(up["right"], abs=1)
    assert up_again["left"] == pytest.approx(down["left"], abs=1)

    page.click("text=Show all 12 features")
    assert log_odds(page) == [0.18, *CONTRIBUTIONS[::-1], 1.39]


def test_reasons_and_ranked_functions(show):
    page = show(PROJECT)
    assert texts(page, ".place") == ["Look at step0, line 3 (complexity 4, 9 lines)"]
    assert page.inner_text(".reasons li").split("\n\n") == ["It is very long", "Split it up."]
    assert page.locator(".functions tbody tr").count() == 8
    page.click("text=Show all 12 functions")
    assert texts(page, ".functions code") == [f"step{n}" for n in range(12)]
    assert texts(page, ".functions tbody tr:last-child > *") == ["12", "step11 line\xa079", "9", "4", "2"]


def test_a_change_is_sized_by_its_changed_lines(show):
    page = show(
        report_of(
            finding("new.py", 0.6, 30, change=ChangeFacts(None, Metrics(), 30, 0)),
            finding("edited.py", 0.3, 5000, change=ChangeFacts("edited.py", Metrics(), 4, 6)),
            finding("moved.py", 0.01, 5000, change=ChangeFacts("old.py", Metrics(), 0, 0)),
            mode="change",
        )
    )
    new, edited, _ = boxes(page, ".tile")
    assert area(new) / area(edited) == pytest.approx(3, rel=0.03)
    assert texts(page, "#files td:nth-child(4)") == ["+30", "+4", "0"]
    assert "30 added, 0 removed · new file" in page.inner_text("#panel")
    page.click("#files >> text=moved.py")
    assert "renamed from old.py" in page.inner_text("#panel")
    assert "Adds and removes no code" in page.inner_text("#panel")


def test_odd_names_stay_text(show):
    markup = '<!--<script><b id="odd">&amp;\'$data${x}'
    closing = "</script><b id=odd>"
    names = {
        f"{markup}.py": f"{markup}.py",
        f"{closing}.py": f"{closing}.py",
        "__proto__/constructor/a.py": "__proto__/constructor/a.py",
        "caf\udce9/\x1b\n\u202eé名.py": "caf\\udce9/\\x1b\\n\\u202eé名.py",
        "../outside.py": "../outside.py",
        "/absolute.py": "/absolute.py",
    }
    files = [finding(name, 0.3, functions=list(names)) for name in names]
    page = show(report_of(*files, skipped=[Skipped(name, closing) for name in names], notes=list(names)))
    shown = list(names.values())
    assert listed(page) == texts(page, ".functions code") == texts(page, "#notes li") == shown
    assert texts(page, "#skipped pre") == ["\n".join(shown)]
    assert page.locator(".tile").count() == len(names)
    assert page.locator("#odd").count() == 0


def test_policy_refuses_what_the_page_did_not_ship_with(show, complaints, tmp_path):
    (tmp_path / "extra.css").write_text("h1 { display: none }")
    extras = "<script>window.ran = true</script><link rel=stylesheet href=extra.css></body>"
    page = show(html.render(PROJECT, Context()).replace("</body>", extras))
    assert listed(page) == PATHS
    assert page.evaluate("window.ran") is None
    assert page.locator("h1").is_visible()
    assert all(any(f"{kind}-src" in text for text in complaints) for kind in ("script", "style"))
    complaints.clear()


def test_narrow_window_opens_a_file_in_a_sheet(show):
    long = finding("deep/" * 20 + "Long" * 30 + ".py", 0.9, 12345, functions=["name" * 40])
    page = show(PROJECT._replace(files=[long, *PROJECT.files]), NARROW)
    page.click("#files td.path button")
    assert texts(page, "dialog[open] h2") == [long.path]
    for selector in ("html", "#sheet"):
        assert page.locator(selector).evaluate("e => e.scrollWidth - e.clientWidth") == 0
    press(page, "Escape")
    assert page.locator("#sheet").is_hidden()
    assert focused(page) == long.path


def test_map_follows_the_window(show):
    page = show(PROJECT)
    page.set_viewport_size(NARROW)
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    (whole,) = boxes(page, "#map")
    assert max(box["right"] for box in boxes(page, "#map > *")) == pytest.approx(whole["right"], abs=2)


def luminances(page, selector, *properties):
    """WCAG's relative luminance: how light a colour is, whatever its hue. A canvas gives its sRGB."""
    colours = page.locator(selector).evaluate_all(
        """(all, properties) => all.flatMap(e => properties.map(name => {
            const pen = new OffscreenCanvas(1, 1).getContext("2d");
            pen.fillStyle = getComputedStyle(e)[name];
            pen.fillRect(0, 0, 1, 1);
            return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)].map(byte => byte / 255);
        }))""",
        list(properties),
    )
    linear = ([c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in rgb] for rgb in colours)
    return [0.2126 * red + 0.7152 * green + 0.0722 * blue for red, green, blue in linear]


def contrast(a, b):
    return (max(a, b) + 0.05) / (min(a, b) + 0.05)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_risk_reads_without_hue(show, scheme):
    risks = [0.01, 0.19, 0.2, 0.49, 0.5, 0.9]
    page = show(report_of(*(finding(f"{risk}.py", risk) for risk in risks)), scheme=scheme)
    surface, ink = luminances(page, "#panel", "backgroundColor", "color")
    assert (surface > ink) == (scheme == "light")

    fills = luminances(page, ".tile", "backgroundColor")
    steps = [contrast(fill, surface) for fill in fills]
    assert all(a < b for a, b in itertools.pairwise(steps))
    assert min(contrast(fills[1], fills[2]), contrast(fills[3], fills[4])) >= 1.5
    assert min(map(contrast, fills, luminances(page, ".tile", "color"))) >= 4.5
    assert min(contrast(text, surface) for text in luminances(page, ".muted, .link", "color")) >= 4.5
    shapes = page.locator("#legend .mark").evaluate_all("all => all.map(e => getComputedStyle(e).clipPath)")
    assert len(set(shapes)) == 3


def test_five_thousand_files(show):
    chance = random.Random(1)
    files = [
        finding(f"part{n % 17}/unit{n % 101}/file{n}.py", 0.9 - n / 6000, int(chance.lognormvariate(4, 1.5)))
        for n in range(5000)
    ]
    page = show(report_of(*files))
    assert page.locator(".tile").evaluate_all("all => all.filter(e => e.offsetWidth).length") == 5000
    assert page.locator("#map [tabindex='0']").count() == 1
    assert listed(page) == [file.path for file in files[:25]]
    page.locator("#more-files").press("Enter")
    assert len(listed(page)) == 125
    assert focused(page) == files[25].path
    page.fill("#search", "file4999.")
    assert listed(page) == [files[-1].path]
