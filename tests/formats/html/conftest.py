import shutil

import pytest
from playwright.sync_api import sync_playwright

from formats.html.pages import WIDE
from sdp_hook.formats import html
from sdp_hook.formats.context import Context


@pytest.fixture(scope="module")
def tab():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium,
            args=["--disable-gpu", "--disable-quic", "--disable-background-networking"],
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
    def show(report, size=WIDE, scheme="light", address=""):
        file = tmp_path / "report.html"
        file.write_text(
            report if isinstance(report, str) else html.render(report, Context()), encoding="utf-8"
        )
        tab.set_viewport_size(size)
        tab.emulate_media(color_scheme=scheme)
        tab.goto("about:blank")
        tab.goto(file.as_uri() + address)
        return tab

    return show
