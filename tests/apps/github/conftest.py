import pytest

from apps.github.jobs import Jobs
from apps.github.server import serving
from repos import simple
from sdp_hook.apps.github import api


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between attempts, which are noted and not taken."""
    asked = []
    monkeypatch.setattr(api, "sleep", asked.append)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return asked


@pytest.fixture
def origin(repo):
    repo.commit("Start", {"app/total.py": simple()})
    return repo


@pytest.fixture
def github(origin):
    with serving(origin.path / ".git") as server:
        yield server


@pytest.fixture
def jobs(github, tmp_path):
    return Jobs(github, tmp_path)
