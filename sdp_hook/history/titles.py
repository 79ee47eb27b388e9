"""What to call a commit."""

import re


def title_of(message: str) -> str:
    """A merge's own subject names a branch and often its owner, so the request's title stands in for it."""
    subject, _, body = message.strip().partition("\n")
    merge = re.match(
        r"(?i)(?:merge pull request|(?:auto|rollup) merge of) (#\d+)(?: from| -) ([^\s,]+)"
        r"|merge (?:remote-tracking )?branch '([^']+)'",
        subject,
    )
    if merge is None:
        return subject.strip()
    number, branch = merge[1], re.split("[/:]", merge[2] or merge[3])[-1]
    is_request = number or "merge request" in body
    title = (is_request and body.strip().partition("\n")[0].strip()) or branch
    return f"{title} ({number})" if number else title
