"""What to call a commit."""

import re

from sdp_hook.history.hosts import MAX_SUBJECT, read_merge

# A squash ends its title with the number, or has a line that links to the request.
_IN_A_TITLE = r"\(([#!]\d+)\)\s*$"
_IN_A_BODY = r"(?m)^(?:See merge request \S*[!/](\d+)|(?:Reviewed-on|PR-URL): \S+/pulls?/(\d+))"


def _subject_of(message: str) -> str:
    return message.strip().partition("\n")[0].strip()


def title_of(message: str) -> str:
    """A merge's own subject names a branch and often its owner, so the request's title stands in for it."""
    subject, merge = _subject_of(message), read_merge(message)
    title = merge and (merge.title or re.split("[/:]", merge.branch)[-1])
    if not (merge and title):
        return subject
    is_numbered = bool(merge.number) and not subject.lower().startswith("merge branch")
    return f"{title} ({merge.number})" if is_numbered else title


def request_of(message: str) -> str | None:
    """The pull request that a commit landed: `#12`, or `!12` on GitLab and Azure Repos."""
    if (merge := read_merge(message)) and merge.number:
        return merge.number
    if titled := re.search(_IN_A_TITLE, _subject_of(message)[-MAX_SUBJECT:]):
        return titled[1]
    if ("merge request" in message or "/pull" in message) and (linked := re.search(_IN_A_BODY, message)):
        return f"!{linked[1]}" if linked[1] else f"#{linked[2]}"
    return None
