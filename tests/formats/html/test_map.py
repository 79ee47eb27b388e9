"""The HTML report's map and layout, in Chromium."""

import itertools
import random

import pytest

from formats.html.pages import (
    NARROW,
    PROJECT,
    area,
    boxes,
    finding,
    function,
    listed,
    report_of,
    rows,
    texts,
)
from sdp_hook.report import ChangeFacts, Metrics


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
    assert [row[3:5] for row in rows(page, "#items")] == [["30", "0"], ["4", "6"], ["0", "0"]]
    assert "30 added, 0 removed · new file" in page.inner_text("#panel")
    page.click("#items >> text=moved.py")
    assert "renamed from old.py" in page.inner_text("#panel")
    assert "Changes only comments or layout" in page.inner_text("#panel")


def test_the_smallest_folder_can_be_zoomed_with_the_mouse(show):
    page = show(
        report_of(finding("big.py", 0.3, 90000), finding("tiny/a.py", 0.2, 2), finding("tiny/b.py", 0.1, 1))
    )
    (box,) = boxes(page, ".folder")
    assert min(box["width"], box["height"]) >= 8
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert listed(page) == ["tiny/a.py", "tiny/b.py"]


def test_a_chain_of_folders_with_little_beside_it_takes_one_title(show):
    sizes = {"app/src/main/org/a.java": 900, "app/src/main/org/b.java": 900, "app/src/main/c.java": 9}
    sizes |= {"app/src/d.java": 9, "app/e.java": 9, "f.java": 9}
    page = show(report_of(*(finding(path, 0.1, size) for path, size in sizes.items())))
    assert texts(page, ".folder") == ["app", "src/main/org"]
    assert page.locator(".tile").count() == len(sizes)


def test_arrows_follow_direction(show):
    chance = random.Random(2)
    page = show(report_of(*(finding(f"f{n}.py", 0.1, chance.randint(50, 500)) for n in range(14))))
    tiles = boxes(page, ".tile")
    sides = {
        "Left": ("left", "right"),
        "Right": ("right", "left"),
        "Up": ("top", "bottom"),
        "Down": ("bottom", "top"),
    }
    for index, (key, (side, facing)) in itertools.product(range(0, 14, 3), sides.items()):
        page.locator(".tile").nth(index).press(f"Arrow{key}")
        start, (end,) = tiles[index], boxes(page, ":focus")
        if any(abs(tile[facing] - start[side]) <= 1 for tile in tiles):
            assert abs(end[facing] - start[side]) <= 1
            near, far = ("top", "bottom") if key in ("Left", "Right") else ("left", "right")
            assert end[near] < start[far] and start[near] < end[far]
        else:
            assert end == start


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


def test_five_thousand_files_of_fifty_thousand_functions(show):
    chance = random.Random(1)
    paths = [f"part{n % 17}/unit{n % 101}/file{n}.py" for n in range(5000)]
    functions = [
        function(paths[n % 5000], f"f{n}", n // 5000 * 10 + 1, 0.9 - n / 60000, chance.randint(1, 60))
        for n in range(50000)
    ]
    files = [finding(path, 0.3)._replace(explanation=None) for path in paths]
    page = show(report_of(*files, by="function", functions=functions))
    assert page.locator("#map > *").count() < 8000
    assert page.locator("#map [tabindex='0']").count() == page.locator(".chosen").count() == 1
    assert texts(page, "#items td.path b") == [f"f{n}" for n in range(50)]
    page.fill("#search", "f49999")
    assert listed(page) == [f"f49999 {paths[-1]}:91"]
    assert texts(page, ".chosen > span") == ["f49999"]
