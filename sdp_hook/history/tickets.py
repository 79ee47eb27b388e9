"""Which tickets a commit names, and so whether the team's tracker calls it a fix."""

import re
from collections.abc import Iterable, Iterator, Mapping

from sdp_hook.history.fixes import MAX_BODY, MAX_SUBJECT, read_merge

# Whether each listed ticket is a bug, by its key in upper case: `SHOP-12`, `#12`, `AB#12` or `OWNER/REPO#12`.
Tickets = Mapping[str, bool]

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
_CLOSING_LINE = r"(?im)\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?):? +((?:(?:\S*[-#/]\d+|and),? *)+)"
_REVERTED_TITLE = r'(?is)^(?:\S+ )?revert(?::| ").*'


def merged_tickets(listed: Iterable[tuple[str, bool]]) -> dict[str, bool]:
    """A ticket that is listed twice is a bug if either says so."""
    tickets: dict[str, bool] = {}
    for key, is_bug in listed:
        tickets[key] = is_bug or tickets.get(key, False)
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


def _keys_by_weight(message: str, is_merge: bool) -> tuple[list[str], list[str]]:
    """Those that the work is for, and those that its body merely mentions."""
    # The branch that a merge went into, and the list of what it brought, say nothing of it as a whole.
    branch, text = (is_merge and read_merge(message)) or ("", message)
    # To take back the work on a bug is not to fix it.
    subject, _, body = re.sub(_REVERTED_TITLE, "", text.strip()).partition("\n")
    subject, body = subject[:MAX_SUBJECT], body[:MAX_BODY]
    own = list(_keys_in(subject))
    if spaced := re.match(_TITLE_FROM_A_BRANCH, subject):
        own.append(f"{spaced[1].upper()}-{spaced[2]}")
    if branch and not branch.rpartition("/")[2].startswith("revert-"):
        own += _keys_in_branch(branch)
    if not body:
        return own, []
    return [*own, *_keys_in(" ".join(re.findall(_CLOSING_LINE, body)))], list(_keys_in(body))


def tickets_say_fix(tickets: Tickets, message: str, *, is_merge: bool = False) -> bool | None:
    """None if the message names no listed ticket. Work for several is a fix if any of them is a bug."""
    for keys in _keys_by_weight(message, is_merge) if tickets else ():
        if verdicts := [tickets[key] for key in keys if key in tickets]:
            return any(verdicts)
    return None


def names_a_ticket(message: str, *, is_merge: bool = False) -> bool:
    """Of any tracker. This is a guess, for when there is no list to look in."""
    branch, text = (is_merge and read_merge(message)) or ("", message)
    subject = re.sub(f"{_PULL_REQUEST}|\\(#\\d+\\)", "", text.strip().partition("\n")[0][:MAX_SUBJECT])
    return (
        re.search(r"\b[A-Z][A-Z\d]+-\d+\b|#\d+", f"{subject} {branch.upper().partition('/')[2]}") is not None
    )
