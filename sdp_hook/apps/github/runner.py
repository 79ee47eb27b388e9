"""What the runner tells a step, and the files through which a step answers."""

import re
import secrets
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from sdp_hook.apps.github.api import Api
from sdp_hook.errors import SdpError

MAX_SUMMARY_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Runner:
    server_url: str
    api: Api
    repository: str
    workspace: Path
    temp: str | None
    output_file: str | None
    summary_file: str | None

    def files_url(self, commit: str | None) -> str | None:
        return f"{self.server_url}/{self.repository}/blob/{commit}" if commit and self.repository else None

    @property
    def commit_url(self) -> str | None:
        return f"{self.server_url}/{self.repository}/commit" if self.repository else None

    def new_folder(self) -> Path:
        """One that outlives the step, and that no other use of the Action in this job shares."""
        return Path(tempfile.mkdtemp(prefix="sdp-report-", dir=self.temp))

    def set_outputs(self, outputs: Mapping[str, object]) -> None:
        _append(self.output_file, "".join(_output(name, str(value)) for name, value in outputs.items()))

    def add_to_summary(self, markdown: str) -> None:
        _append(self.summary_file, markdown)


def _output(name: str, value: str) -> str:
    if "\n" not in value:
        return f"{name}={value}\n"
    # A file's name could hold any delimiter that can be guessed, and go on to set other outputs.
    delimiter = secrets.token_hex()
    return f"{name}<<{delimiter}\n{value}\n{delimiter}\n"


def _append(path: str | None, text: str) -> None:
    if path:
        with Path(path).open("ab") as file:
            file.write(text.encode(errors="backslashreplace"))


def read_runner(environment: Mapping[str, str]) -> Runner:
    token = environment.get("GITHUB_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]*", token):  # an HTTP library would quote it in its complaint
        raise SdpError("the token holds a character that no GitHub token has")
    server = (environment.get("GITHUB_SERVER_URL") or "https://github.com").rstrip("/")
    usual_api = "https://api.github.com" if server == "https://github.com" else f"{server}/api/v3"
    api = (environment.get("GITHUB_API_URL") or usual_api).rstrip("/")
    return Runner(
        server_url=server,
        api=Api(api, f"{api.removesuffix('/v3')}/graphql", token),
        repository=environment.get("GITHUB_REPOSITORY", ""),
        workspace=Path(environment.get("GITHUB_WORKSPACE", "")).resolve(),
        temp=environment.get("RUNNER_TEMP") or None,
        output_file=environment.get("GITHUB_OUTPUT"),
        summary_file=environment.get("GITHUB_STEP_SUMMARY"),
    )
