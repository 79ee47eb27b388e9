"""The checkout and its `origin`. This is the only place where git may use the network."""

import os
from base64 import b64encode
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from sdp_hook import git
from sdp_hook.errors import SdpError
from sdp_hook.workspace import Workspace, default_jobs, find_workspace

# After this many, the server is taken to be out of reach.
MAX_FAILURES = 2
STALL_SECONDS = 180
FETCH = (
    "fetch",
    "--quiet",
    "--no-tags",
    "--no-auto-gc",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--stdin",
)


def _config_variables(environment: Mapping[str, str], config: Mapping[str, str]) -> dict[str, str]:
    """Settings given this way reach neither a file nor a command line."""
    start = int(environment.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(start + len(config))}
    for index, (key, value) in enumerate(config.items(), start):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return variables


def open_checkout(folder: Path) -> Workspace:
    """In a container the checkout has another owner, and git must be told to trust that one folder."""
    trust = _config_variables(os.environ, {"safe.directory": folder.as_posix()})
    before = {name: os.environ[name] for name in trust if name in os.environ}
    os.environ.update(trust)
    try:
        workspace = find_workspace([folder])  # the repository keeps a copy of the environment
    finally:
        for name in trust:
            del os.environ[name]
        os.environ.update(before)
    if not folder.is_dir() or workspace.repository is None:
        cause = workspace.why_no_repository if folder.is_dir() else "there is no such folder"
        raise SdpError(f"cannot read {folder}: {cause}. Run actions/checkout first, with git installed")
    return replace(workspace, jobs=default_jobs())


def has_setting(repository: git.Repository, *query: str) -> bool:
    with suppress(git.GitError):
        return bool(repository.run("config", *query))
    return False


def _online(repository: git.Repository, server_url: str, token: str) -> git.Repository:
    server = "http.{}://{}/".format(*urlsplit(server_url)[:2])
    config = {
        "core.hooksPath": os.devnull,
        "http.lowSpeedLimit": "1",
        "http.lowSpeedTime": str(STALL_SECONDS),
        f"{server}.followRedirects": "false",  # git would send the header on to the new address
    }
    # GitHub rejects a second header beside the one that actions/checkout may have left.
    if token and not has_setting(repository, "--get", f"{server}.extraheader"):
        credentials = b64encode(f"x-access-token:{token}".encode()).decode()
        config[f"{server}.extraheader"] = f"Authorization: Basic {credentials}"
    environment = {
        name: value
        for name, value in repository.environment.items()
        if name != "GIT_ALLOW_PROTOCOL" and not name.startswith(("GIT_TRACE", "GIT_CURL_VERBOSE"))
    }
    environment |= {name: os.environ[name] for name in ["GIT_ALLOW_PROTOCOL"] if name in os.environ}
    environment |= {"GIT_TERMINAL_PROMPT": "0"} | _config_variables(environment, config)
    return replace(repository, environment=environment)


class Remote:
    """Fetching is best effort: failures are kept, and callers look at what the clone now holds."""

    def __init__(self, repository: git.Repository, server_url: str, token: str) -> None:
        self.repository = repository
        self.failures: list[str] = []
        self._online = _online(repository, server_url, token)

    def _run(self, *arguments: str, stdin: str = "", config: Mapping[str, str] | None = None) -> str:
        environment = self._online.environment
        online = replace(
            self._online, environment={**environment, **_config_variables(environment, config or {})}
        )
        while len(self.failures) < MAX_FAILURES:
            try:
                return online.run(*arguments, stdin=stdin)
            except git.GitError as error:
                self.failures.append(str(error))
        return ""

    @property
    def gave_up(self) -> bool:
        return len(self.failures) >= MAX_FAILURES

    def fetch(self, commits: Sequence[str], *options: str) -> None:
        self._run(*FETCH, *options, "origin", stdin="\n".join(commits))

    def fetch_objects(self, names: Sequence[str]) -> None:
        """Trees or blobs for a partial clone. To name our commits would tell the server that we have them."""
        if names:
            config = {"fetch.negotiationAlgorithm": "noop"}
            self._run(*FETCH, "--filter=blob:none", "origin", stdin="\n".join(names), config=config)

    def tip(self, branch: str) -> str | None:
        rows = map(str.split, self._run("ls-remote", "origin", branch).splitlines())
        return next((commit for commit, name in rows if name == branch), None)
