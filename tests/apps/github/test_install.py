"""action.lock, and the environment that the Action builds from it."""

import re
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from sdp_hook.apps.github import install

ROOT = Path(__file__).parents[3]
STALE = "run .ci/lock-action"


def entries(name):
    text = (ROOT / name).read_text(encoding="utf-8").replace("\\\n", "")
    return [line for line in text.splitlines() if not line.startswith("#")]


def versions(name):
    found = {}
    for package, version in (re.match(r"([\w.-]+)==(\S+)", line).groups() for line in entries(name)):
        found.setdefault(package, set()).add(version)
    return found


def test_the_lock_holds_what_pyproject_asks_for():
    project, locked = tomllib.loads((ROOT / "pyproject.toml").read_text()), versions("action.lock")
    for wanted in map(Requirement, project["project"]["dependencies"] + project["build-system"]["requires"]):
        pinned = locked.get(canonicalize_name(wanted.name))
        assert pinned and all(version in wanted.specifier for version in pinned), f"{wanted}: {STALE}"


def test_the_lock_holds_the_versions_that_are_tested():
    locked, tested = versions("action.lock"), versions("requirements.lock")
    assert {name: tested.get(name, pinned) for name, pinned in locked.items()} == locked, STALE


def test_everything_has_a_hash_and_nothing_an_address():
    for line in entries("action.lock"):
        assert re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+?)?( +--hash=sha256:[0-9a-f]{64})+", line)
    assert "://" not in (ROOT / "action.lock").read_text()


def test_an_old_python_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(install, "OLDEST_PYTHON", (4, 0))
    with pytest.raises(SystemExit, match=f"needs Python 4.0 or later; {re.escape(sys.executable)} is 3"):
        install.main("locate")


def test_the_cache_key_follows_what_is_installed(tmp_path):
    keys = [install.cache_key(tmp_path, tmp_path)]
    for name in ("action.lock", "sdp_hook/apps/github/cli.py", "pretrained/change/card.json", "docs/ci.md"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("new")
        keys.append(install.cache_key(tmp_path, tmp_path))
    assert len(set(keys)) == 4 and keys[-1] == keys[-2]
