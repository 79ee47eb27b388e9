"""Requests to GitHub's API, and when to make them again."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.client import HTTPException
from time import sleep, time
from typing import Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from sdp_hook import __version__

Outcome = TypeVar("Outcome")

API_VERSION = "2022-11-28"
TIMEOUT_SECONDS = 20
ATTEMPTS = 4
# A comment is not worth holding a runner for longer.
MAX_WAIT_SECONDS = 90
RATE_LIMIT_WAIT_SECONDS = 60
MAX_PAGES = 100


class ApiError(Exception):
    pass


class Refused(ApiError):
    """Asking again would get the same answer."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(ApiError):
    """Asking again may work. The request may have been carried out all the same."""

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class _NoRedirects(HTTPRedirectHandler):
    """urllib would carry the token to wherever a redirect points."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _rate_limit_wait(status: int, headers: Message, body: bytes) -> float | None:
    """None for a 403 that is about permission."""
    after, reset = headers.get("retry-after", ""), headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        return int(after)
    if headers.get("x-ratelimit-remaining") == "0":
        return int(reset) - time() + 1 if reset.isdecimal() else RATE_LIMIT_WAIT_SECONDS
    return RATE_LIMIT_WAIT_SECONDS if status == 429 or after or b"rate limit" in body.lower() else None


def _failure(status: int, headers: Message, body: bytes) -> ApiError:
    # The reply's own words are left out: a proxy's error page may quote the request, token and all.
    message = f"GitHub answered {status}"
    if status in (403, 429) and (wait := _rate_limit_wait(status, headers, body)) is not None:
        return Unavailable(f"{message} (rate limit)", wait)
    if status >= 500:
        after = headers.get("retry-after", "")
        return Unavailable(message, int(after) if after.isdecimal() else 0)
    return Refused(message, status)


def _exchange(request: Request) -> tuple[Any, Message]:
    try:
        with build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS) as reply:
            return json.loads(reply.read()), reply.headers
    except HTTPError as error:
        with error:
            raise _failure(error.code, error.headers, error.read()) from None


@dataclass(frozen=True)
class Api:
    url: str
    graphql_url: str
    token: str = field(repr=False)

    def _send(self, method: str, url: str, payload: object = None) -> tuple[Any, Message]:
        headers = {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
            "User-Agent": f"sdp-hook/{__version__}",
            "X-GitHub-Api-Version": API_VERSION,
        }
        content = None if payload is None else json.dumps(payload).encode()
        try:
            if urlsplit(url)[:2] != urlsplit(self.url)[:2]:
                raise Refused("GitHub's reply pointed to another server")
            return _exchange(Request(url, content, headers, method=method))
        except (OSError, HTTPException, ValueError) as error:
            raise Unavailable(f"no usable reply from GitHub ({type(error).__name__})") from None

    def call(self, method: str, path: str, payload: object = None) -> Any:
        return self._send(method, self.url + path, payload)[0]

    def query(self, graphql: str) -> Any:
        return self._send("POST", self.graphql_url, {"query": graphql})[0]

    def items(self, path: str, **filters: str) -> Iterator[Any]:
        url = f"{self.url}{path}?{urlencode({'per_page': 100, **filters})}"
        for _ in range(MAX_PAGES):
            page, headers = self._send("GET", url)
            if not isinstance(page, list):
                raise Unavailable("no usable reply from GitHub (not a list)")
            yield from page
            if not (link := re.search(r'<([^>]*)>;\s*rel="next"', headers.get("link", ""))):
                return
            url = link[1]
        raise Refused(f"GitHub's list runs past {MAX_PAGES} pages")


def text_at(value: Any, *keys: str) -> str:
    """A deleted user or fork is null, and a body may be absent."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value.replace("\r\n", "\n") if isinstance(value, str) else ""


def with_retries(operation: Callable[[], Outcome]) -> Outcome:
    """Repeats a whole operation, not a request, so that it can first see what its last attempt did."""
    waited = 0.0
    for attempt in range(ATTEMPTS - 1):
        try:
            return operation()
        except Unavailable as error:
            wait = max(error.wait, 2.0**attempt)
            waited += wait
            if waited > MAX_WAIT_SECONDS:
                raise
            sleep(wait)
    return operation()
