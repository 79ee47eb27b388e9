"""Pull requests as they stand now, which may be later than the event that started this run."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sdp_hook.apps.github.api import Api, ApiError, Refused, text_at, with_retries
from sdp_hook.errors import SdpError


def open_pulls_of(api: Api, repository: str, run: Mapping[str, Any]) -> list[Any]:
    """Those whose head a workflow run was for. Its own list of them is empty for a fork."""
    fork, branch = text_at(run, "head_repository", "full_name"), text_at(run, "head_branch")
    narrowed = {"head": f"{fork.partition('/')[0]}:{branch}"} if fork and branch else {}
    try:
        listed = with_retries(lambda: list(api.items(f"/repos/{repository}/pulls", state="open", **narrowed)))
    except ApiError as error:
        raise SdpError(f"cannot find the pull request of this workflow run: {error}") from error
    return [pull for pull in listed if text_at(pull, "head", "sha") == run["head_sha"]]


def has_moved_on(api: Api, repository: str, number: int, head: str | None, must_be_open: bool) -> bool:
    with suppress(Refused):  # a token may write comments and yet not read pull requests
        pull = api.call("GET", f"/repos/{repository}/pulls/{number}")
        return text_at(pull, "head", "sha") != head or (must_be_open and text_at(pull, "state") == "closed")
    return False
