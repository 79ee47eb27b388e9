"""The one comment that we keep on a pull request."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import quote

from sdp_hook.apps.github.api import Api, Refused, with_retries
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
    return silences or report.reaches(level) or report.reaches(gate)


def _text(value: Any, *keys: str) -> str:
    """A deleted user is null, and a body may be absent."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value.replace("\r\n", "\n") if isinstance(value, str) else ""


def _own_login(api: Api, authors: Sequence[str]) -> str:
    with suppress(Refused):  # as every app's token is, the workflow's own included
        if login := _text(api.call("GET", "/user"), "login"):
            return login
    if any(author.endswith("[bot]") and author != WORKFLOW_LOGIN for author in authors):
        with suppress(Refused):
            if login := _text(api.query("{ viewer { login } }"), "data", "viewer", "login"):
                return f"{login.removesuffix('[bot]')}[bot]"
    return WORKFLOW_LOGIN


def _find(api: Api, thread: str, first_line: str) -> Comment | None:
    marked = [
        Comment(item["id"], _text(item, "user", "login"), _text(item, "body"))
        for item in api.items(thread)
        if _text(item, "body").startswith(first_line.strip()) and isinstance(item.get("id"), int)
    ]
    if not marked:
        return None
    # A token that may write can edit anybody's comment, so the marker alone is not enough.
    login = _own_login(api, [comment.author for comment in marked])
    return next((comment for comment in marked if comment.author == login), None)


def publish(api: Api, repository: str, number: int, key: str, markdown: str, may_create: bool) -> str:
    """Brings the comment up to date, and says what that took."""
    issues, body = f"/repos/{repository}/issues", marker(key) + markdown

    def attempt() -> str:
        existing = _find(api, f"{issues}/{number}/comments", marker(key))
        if existing and existing.body.strip() == body.strip():
            return "The comment is up to date."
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
