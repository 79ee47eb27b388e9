"""The only place where git may use the network. The Action alone comes here."""

import os
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from sdp_hook.git.commits import shallow_commits
from sdp_hook.git.diffs import Difference
from sdp_hook.git.repository import GitError, Repository
from sdp_hook.git.trees import ABSENT, Entry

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
# Not --shallow-since: at a merge with one old parent it cuts off every parent, and lists commits that it
# never sent, after which git cannot deepen the clone at all.
DEEPER = (*(f"--deepen={count}" for count in (128, 256, 512, 1024, 2048, 4096)), "--unshallow")


def _config_variables(environment: Mapping[str, str], config: Mapping[str, str]) -> dict[str, str]:
    """Settings given this way reach neither a file nor a command line."""
    start = int(environment.get("GIT_CONFIG_COUNT") or 0)
    variables = {"GIT_CONFIG_COUNT": str(start + len(config))}
    for index, (key, value) in enumerate(config.items(), start):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return variables


def _has_setting(repository: Repository, *query: str) -> bool:
    with suppress(GitError):
        return bool(repository.run("config", *query))
    return False


def _online(repository: Repository, server_url: str, token: str) -> Repository:
    server = "http.{}://{}/".format(*urlsplit(server_url)[:2])
    config = {
        "core.hooksPath": os.devnull,
        "http.lowSpeedLimit": "1",
        "http.lowSpeedTime": str(STALL_SECONDS),
        f"{server}.followRedirects": "false",  # git would send the header on to the new address
    }
    # GitHub rejects a second header beside the one that actions/checkout may have left.
    if token and not _has_setting(repository, "--get", f"{server}.extraheader"):
        credentials = b64encode(f"x-access-token:{token}".encode()).decode()
        config[f"{server}.extraheader"] = f"Authorization: Basic {credentials}"
    environment = {
        name: value
        for name, value in repository.environment.items()
        if name != "GIT_ALLOW_PROTOCOL" and not name.startswith(("GIT_TRACE", "GIT_CURL_VERBOSE"))
    }
    environment |= {name: os.environ[name] for name in ["GIT_ALLOW_PROTOCOL"] if name in os.environ}
    environment |= {"GIT_TERMINAL_PROMPT": "0"} | _config_variables(environment, config)
    return repository._replace(environment=environment)


class Remote:
    """Fetching is best effort: failures are kept, and callers look at what the clone now holds."""

    def __init__(self, repository: Repository, server_url: str, token: str) -> None:
        self.repository = repository
        self.failures: list[str] = []
        self._online = _online(repository, server_url, token)

    def _run(self, *arguments: str, stdin: str = "", config: Mapping[str, str] | None = None) -> str:
        environment = self._online.environment
        online = self._online._replace(
            environment={**environment, **_config_variables(environment, config or {})}
        )
        while len(self.failures) < MAX_FAILURES:
            try:
                return online.run(*arguments, stdin=stdin)
            except GitError as error:
                self.failures.append(str(error))
        return ""

    @property
    def gave_up(self) -> bool:
        return len(self.failures) >= MAX_FAILURES

    @property
    def on_demand(self) -> Repository:
        """The repository, with leave to fetch an object when it meets one that it lacks. That is slow."""
        environment = {**self._online.environment, "GIT_NO_LAZY_FETCH": "0"}
        return self.repository if self.gave_up else self._online._replace(environment=environment)

    def fetch(self, commits: Sequence[str], *options: str) -> None:
        self._run(*FETCH, *options, "origin", stdin="\n".join(commits))

    def fetch_objects(self, names: Sequence[str]) -> None:
        """Trees or blobs for a partial clone. To name our commits would tell the server that we have them."""
        if names:
            config = {"fetch.negotiationAlgorithm": "noop"}
            self._run(*FETCH, "--filter=blob:none", "origin", stdin="\n".join(names), config=config)

    def fetch_blobs(self, entries: Iterable[Entry]) -> None:
        self.fetch_objects(sorted({entry.blob for entry in entries if entry.has_blob}))

    def deepen(self, tips: Sequence[str], is_enough: Callable[[], bool]) -> None:
        """Fetches ever more of a shallow clone's history."""
        for step in DEEPER:
            if self.gave_up or not shallow_commits(self.repository) or is_enough():
                return
            self.fetch(tips, step)

    def tip(self, branch: str) -> str | None:
        rows = map(str.split, self._run("ls-remote", "origin", branch).splitlines())
        return next((commit for commit, name in rows if name == branch), None)

    def fetch_trees(self, commits: Sequence[str]) -> None:
        asked = ("--objects", "--no-walk", "--quiet", "--missing=print", "--filter=blob:none", "--stdin")
        listing = self.repository.run("rev-list", *asked, stdin="\n".join(commits))
        self.fetch_objects([line[1:] for line in listing.splitlines() if line.startswith("?")])


def rename_candidates(differences: Sequence[Difference]) -> list[Entry]:
    """git compares their contents, to tell a renamed file from a new one."""
    added = [new for old, new in differences if old.mode == ABSENT]
    deleted = [old for old, new in differences if new.mode == ABSENT]
    return added + deleted if added and deleted else []


def is_partial(repository: Repository) -> bool:
    return _has_setting(repository, "--get", "remote.origin.promisor")


@contextmanager
def trusting(folder: Path) -> Iterator[None]:
    """In a container the checkout has another owner, and git must be told to trust that one folder."""
    trust = _config_variables(os.environ, {"safe.directory": folder.as_posix()})
    before = {name: os.environ[name] for name in trust if name in os.environ}
    os.environ.update(trust)
    try:
        yield
    finally:
        for name in trust:
            del os.environ[name]
        os.environ.update(before)
