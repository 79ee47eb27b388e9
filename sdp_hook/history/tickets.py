"""Which tickets a commit names, and so whether the team's tracker calls it a fix."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from sdp_hook.history.hosts import MAX_BODY, MAX_SUBJECT, read_merge
from sdp_hook.history.titles import request_of

# Whether each listed ticket is a bug, by its key in upper case: `SHOP-12`, `#12`, `AB#12` or `OWNER/REPO#12`.
# None for one whose type and labels do not tell.
Tickets = Mapping[str, bool | None]

ISSUE_URL = r"https?://[^\s/]+/(\S{1,200}?)(?:/-)?/(?:issues|work_items)/(\d+)"
# Each starts at the start of a word, so that WORKSHOP-12 is not SHOP-12, and takes all of the number.
_NAMED = r"(?i)(?<![^\W_])([a-z][a-z\d_]{0,30}-\d+)(?![^\W_]|\.\d)"
_NUMBERED = r"(?<![\w./&-])([\w./-]{0,200})#(\d+)\b"
# GitHub makes the title "Shop 12 handle an empty basket" from a branch's name.
_TITLE_FROM_A_BRANCH = r"(?:\w+/)?([A-Za-z]+) (\d+)\b"
# `12-handle-an-empty-basket`, as GitHub and GitLab name the branch of an issue, or `issue-12`.
_NUMBER_IN_A_BRANCH = r"(?:^|/)(?:(?:issues?|bug|bugfix|fix|gh|ab)[-/]?(\d+)(?![^-/])|(\d+)-[a-z])"
_PULL_REQUEST = r"(?i)\b(?:pull request|merge of|pr) #\d+"
_SQUASHED_REQUEST = r"(?m)\(#\d+\)\s*$"
_CLOSING_LINE = (
    r"(?im)\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|related work items):? +((?:(?:\S*[-#/]\d+|and),? *)+)"
)
# For a changelog's sake, every commit is searched for these, so it is one quick pattern.
_PLAIN_KEY = r"(?:(?<![\w/-])#|\b[Gg][Hh]-|/issues/)(\d+)\b|\b([A-Z][A-Z\d]+-\d+)\b"
_REVERTED_TITLE = r'(?is)^(?:\S+ )?revert(?::| ").*'


def merged_tickets(listed: Iterable[tuple[str, bool | None]]) -> Tickets:
    """A ticket that is listed twice is a bug if either says so."""
    tickets: dict[str, bool | None] = {}
    for key, is_bug in listed:
        if is_bug or tickets.get(key) is None:
            tickets[key] = is_bug
    return tickets


def _keys_in(text: str) -> Iterator[str]:
    text = re.sub(_PULL_REQUEST, "", text)
    for key in map(str.upper, re.findall(_NAMED, text)):
        yield from (key, key.replace("GH-", "#"))
    yield from (f"{place}#{number}".upper() for place, number in re.findall(ISSUE_URL, text))
    yield from (f"{place}#{number}".upper() for place, number in re.findall(_NUMBERED, text))
    # Azure Repos writes a work item as #12. But on GitHub, the number that ends a title is a pull request's.
    mentions = re.findall(_NUMBERED, re.sub(_SQUASHED_REQUEST, "", text))
    yield from (f"AB#{number}" for place, number in mentions if not place)


def _keys_in_branch(branch: str) -> Iterator[str]:
    hyphenated = branch.replace("_", "-")
    yield from _keys_in(f"{branch} {hyphenated}")
    for number in map("".join, re.findall(_NUMBER_IN_A_BRANCH, hyphenated)):
        yield from (f"#{number}", f"AB#{number}")


class _Parts(NamedTuple):
    branch: str
    subject: str
    body: str


def _parts_of(message: str, is_merge: bool) -> _Parts:
    """What the author wrote. The branch that a merge went into, and the list of what it brought, are not."""
    branch, merge = "", read_merge(message)
    if merge and (is_merge or merge.number):
        branch, message = merge.branch.lower(), "" if merge.is_release else merge.text
    # To take back the work on a bug is not to fix it.
    if "revert" in message[:MAX_SUBJECT].lower():
        message = re.sub(_REVERTED_TITLE, "", message.strip())
    if branch.rpartition("/")[2].startswith("revert-"):
        branch = ""
    subject, _, body = message.strip().partition("\n")
    return _Parts(branch, subject[:MAX_SUBJECT], body[:MAX_BODY])


def _closing_lines(body: str) -> str:
    lower = body.lower()
    may_close = any(word in lower for word in ("fix", "close", "resolve", "work items"))
    return " ".join(re.findall(_CLOSING_LINE, body)) if may_close else ""


def keys_by_weight(message: str, *, is_merge: bool) -> tuple[list[str], list[str]]:
    """Those that the work is for, and those that its body merely mentions."""
    branch, subject, body = _parts_of(message, is_merge)
    own = [*_keys_in(subject), *filter(None, [request_of(message)])]
    if spaced := re.match(_TITLE_FROM_A_BRANCH, subject):
        own.append(f"{spaced[1].upper()}-{spaced[2]}")
    if branch:
        own += _keys_in_branch(branch)
    if not body:
        return own, []
    return [*own, *_keys_in(_closing_lines(body))], list(_keys_in(body))


def tickets_say_fix(tickets: Tickets, message: str, *, is_merge: bool = False) -> bool | None:
    """None if the tickets do not tell. Work for several is a fix if any of them is a bug."""
    own, mentioned = keys_by_weight(message, is_merge=is_merge) if tickets else ([], [])
    if verdicts := {tickets[key] for key in own if key in tickets}:
        if True in verdicts:
            return True
        return None if None in verdicts else False
    # A fix often mentions the story that brought the bug, so a mention rules nothing out.
    return any(map(tickets.get, mentioned)) or None


def tickets_worked_on(message: str, *, is_merge: bool) -> list[str]:
    """Those in its title, its branch and its closing lines, by which a changelog may know the work."""
    branch, subject, body = _parts_of(message, is_merge)
    found = re.findall(_PLAIN_KEY, f"{subject} {_closing_lines(body)} {branch.upper()}")
    return list(dict.fromkeys(named or f"#{number}" for number, named in found))


def names_a_ticket(message: str, *, is_merge: bool = False) -> bool:
    """Of any tracker. This is a guess, for when there is no list to look in."""
    branch, subject, _ = _parts_of(message, is_merge)
    subject = re.sub(f"{_PULL_REQUEST}|\\(#\\d+\\)", "", subject)
    return (
        re.search(r"\b[A-Z][A-Z\d]+-\d+\b|#\d+", f"{subject} {branch.upper().partition('/')[2]}") is not None
    )
