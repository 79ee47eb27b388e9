"""The one comment that we keep on a pull request."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import quote

from sdp_hook.apps.github.api import Api, Refused, text_at, with_retries
from sdp_hook.report import Report

# GitHub's limit is 65,536 characters. Counting bytes is safe however it counts those.
MAX_BYTES = 65_536
WORKFLOW_LOGIN = "github-actions[bot]"


class Comment(NamedTuple):
    id: int
    author: str
    body: str


def marker(key: str) -> str:
    """The comment's first line. The key is encoded, so that it cannot end the HTML comment."""
    encoded = quote(key, safe="", errors="surrogateescape").replace("-", "%2D")
    return f"<!-- sdp-hook{encoded and ':'}{encoded} -->\n"


def deserves_comment(report: Report, level: str, gate: str) -> bool:
    """A failed job needs its reasons, and silencing a file must not also silence the news of it."""
    silences = any(item.newly_marked for item in report.skipped)
    has_gap = bool(report.probe and report.probe.gaps)
    return silences or has_gap or report.undoes_a_fix or report.reaches(level) or report.reaches(gate)


def _own_login(api: Api, authors: Sequence[str]) -> str:
    with suppress(Refused):  # as every app's token is, the workflow's own included
        if login := text_at(api.call("GET", "/user"), "login"):
            return login
    if any(author.endswith("[bot]") and author != WORKFLOW_LOGIN for author in authors):
        with suppress(Refused):
            if login := text_at(api.query("{ viewer { login } }"), "data", "viewer", "login"):
                return f"{login.removesuffix('[bot]')}[bot]"
    return WORKFLOW_LOGIN


def _find(api: Api, thread: str, first_line: str) -> Comment | None:
    marked = [
        Comment(item["id"], text_at(item, "user", "login"), text_at(item, "body"))
        for item in api.items(thread)
        if text_at(item, "body").startswith(first_line.strip()) and isinstance(item.get("id"), int)
    ]
    if not marked:
        return None
    # A token that may write can edit anybody's comment, so the marker alone is not enough.
    login = _own_login(api, [comment.author for comment in marked])
    return next((comment for comment in marked if comment.author == login), None)


def publish(
    api: Api,
    repository: str,
    number: int,
    key: str,
    markdown: str,
    may_create: bool,
    is_stale: Callable[[], bool],
) -> str:
    """Brings the comment up to date, and says what that took."""
    issues, body = f"/repos/{repository}/issues", marker(key) + markdown

    def attempt() -> str:
        existing = _find(api, f"{issues}/{number}/comments", marker(key))
        if existing and existing.body.strip() == body.strip():
            return "The comment is up to date."
        # Asked at the last moment, and again after every wait.
        if (existing or may_create) and is_stale():
            return "The pull request has moved on, so this run wrote no comment."
        if existing:
            try:
                api.call("PATCH", f"{issues}/comments/{existing.id}", {"body": body})
                return "Updated the comment."
            except Refused as error:
                if error.status != 404:  # somebody has just deleted it
                    raise
        if not may_create:
            return "Nothing calls for a comment."
        api.call("POST", f"{issues}/{number}/comments", {"body": body})
        return "Posted the comment."

    return with_retries(attempt)
