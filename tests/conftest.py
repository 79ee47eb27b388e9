import os

import pytest

from repos import Repo


@pytest.fixture(autouse=True, scope="session")
def _no_outside_git():
    """The tests may themselves run inside a hook or a CI job, on a machine with any git settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GIT_", "GITHUB_", "PRE_COMMIT", "CLAUDE_")) and name != "GIT_SSL_CAINFO":
                patch.delenv(name)
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        for role in ("AUTHOR", "COMMITTER"):
            patch.setenv(f"GIT_{role}_NAME", "Tests")
            patch.setenv(f"GIT_{role}_EMAIL", "tests@example.invalid")
        yield


@pytest.fixture
def repo(tmp_path):
    return Repo.create(tmp_path / "repo")
