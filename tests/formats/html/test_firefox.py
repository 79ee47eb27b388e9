"""The HTML report in Firefox, driven over WebDriver BiDi: Playwright drives only its own build."""

import json
import os
import re
import shutil
import subprocess
from functools import partial

import pytest

from formats.html.pages import NARROW, PATHS, PROJECT, WIDE
from sdp_hook.formats import html
from sdp_hook.formats.context import Context
from sdp_hook.probe_report import Gap, Probe

ENTER, ESCAPE, TAB, RIGHT = "\ue007", "\ue00c", "\ue004", "\ue014"
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "app.normandy.enabled": False,
    "nimbus.rollouts.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


class Tab:
    def __init__(self, socket):
        self.socket, self.complaints = socket, []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.context = self.call("browsingContext.create", type="tab")["context"]
        self.do = partial(self.call, context=self.context)

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(timeout=120)))["type"] == "event":
            self.complaints.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def evaluate(self, expression):
        script = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        answer = self.call(
            "script.evaluate", expression=script, target={"context": self.context}, awaitPromise=True
        )
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def texts(self, selector):
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)"
        )

    def click(self, selector, times=1):
        box = self.evaluate(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect()")
        move = {"type": "pointerMove", "x": int(box["x"]) + 5, "y": int(box["y"]) + 5}
        actions = [move, *[{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}] * times]
        self.do("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": actions}])

    def press(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.do("input.performActions", actions=[{"type": "key", "id": "keys", "actions": actions}])


@pytest.fixture
def firefox(tmp_path):
    client = pytest.importorskip("websockets.sync.client")
    program = shutil.which("firefox-esr")
    if program is None:
        pytest.skip("needs firefox-esr on the PATH")
    profile = tmp_path / "profile"
    profile.mkdir()
    (profile / "user.js").write_text(
        "".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in OFFLINE.items())
    )
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    env = os.environ | {
        "HOME": str(tmp_path),
        "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1",
    }  # or it ignores that server
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
            with client.connect(f"{address}/session", proxy=None, max_size=None, open_timeout=120) as socket:
                yield Tab(socket)
        finally:
            process.kill()


def test_a_visit(firefox, tmp_path):
    def view():
        return firefox.texts("#items td.path"), firefox.texts("#panel h2, .chosen > span")

    file = tmp_path / "report.html"
    file.write_text(html.render(PROJECT, Context()), encoding="utf-8")
    firefox.do("browsingContext.setViewport", viewport=WIDE)
    firefox.do("browsingContext.navigate", url=file.as_uri(), wait="complete")
    top = PATHS, ["engine.py", "core/engine.py"]
    assert view() == top
    assert (
        firefox.evaluate("getComputedStyle(document.querySelector('.badge')).backgroundColor")
        == "rgb(189, 52, 64)"
    )

    firefox.click(".folder > span", times=2)
    firefox.click("#items tbody tr:last-child")
    inside = ["core/engine.py", "core/net/socket.py"], ["socket.py", "core/net/socket.py"]
    assert view() == inside
    firefox.do("browsingContext.reload", wait="complete")
    assert view() == inside
    firefox.evaluate("new Promise(done => { addEventListener('popstate', () => done()); history.go(-2); })")
    assert view() == top

    firefox.press(f"/view{ESCAPE}py")
    assert firefox.texts("#matches") == ["3 of 4 files"]
    firefox.press(f"{TAB * 5}{RIGHT}{ENTER}{TAB}")
    assert view()[1] == ["setup.py", "setup.py"]
    assert firefox.evaluate("document.activeElement.id") == "panel"

    gap = Gap("setup.py", 2, "main", "call", "-flush()\n+pass\n", "flush()")
    file = tmp_path / "probed.html"
    file.write_text(html.render(PROJECT._replace(probe=Probe("pytest", 1, 0, [gap])), Context()), "utf-8")
    firefox.do("browsingContext.setViewport", viewport=NARROW)
    firefox.do("browsingContext.navigate", url=f"{file.as_uri()}#in=core/&item=setup.py", wait="complete")
    firefox.click("#sheet summary")
    assert firefox.texts("#sheet :is(h2, .patch)") == ["setup.py", gap.patch]
    assert firefox.evaluate("document.documentElement.scrollWidth") <= NARROW["width"]
    assert firefox.complaints == []
