"""How each host writes the commit that lands a pull request. Judging and citing both read it from here."""

import re
from functools import lru_cache
from typing import NamedTuple

MAX_SUBJECT = 300
MAX_BODY = 5_000


class Form(NamedTuple):
    """Patterns for a subject and for a line of the body. Their groups are `number`, `branch` and `title`.

    Where neither has a title, it is the first line of the body.
    """

    subject: str
    body: str = ""
    sign: str = "#"  # `!` where `#12` would be an issue or a work item that has nothing to do with it


_NUMBER, _BRANCH, _TITLE = r"(?P<number>\d+)", r"(?P<branch>[^\s',]+)", r"(?P<title>.+)"
FORMS = {
    "GitHub": Form(rf"Merge pull request #{_NUMBER} from {_BRANCH}"),
    "bors": Form(rf"(?:Auto|Rollup) merge of #{_NUMBER} - {_BRANCH}"),
    "GitLab": Form(rf"Merge branch '{_BRANCH}'", rf"See merge request \S*[!/]{_NUMBER}", sign="!"),
    "Gitea": Form(rf"Merge pull request '{_TITLE}' \((?P<sign>[#!]){_NUMBER}\) from {_BRANCH}"),
    "Bitbucket Cloud": Form(rf"Merged in {_BRANCH} \(pull request #{_NUMBER}\)"),
    "Bitbucket Data Center": Form(rf"Pull request #{_NUMBER}: {_TITLE}", rf"Merge in \S+ from {_BRANCH}|\Z"),
    "Bitbucket Server": Form(rf"Merge pull request #{_NUMBER} in \S+ from {_BRANCH}"),
    "Azure Repos": Form(rf"Merged PR {_NUMBER}: {_TITLE}", sign="!"),
    "Azure Repos, untitled": Form(rf"Merge pull request {_NUMBER} from {_BRANCH}", sign="!"),
}
# Every form's subject starts with one of these, as does any that git writes for a merge.
_OPENINGS = ("merge ", "merged ", "auto merge ", "rollup merge ", "pull request #")

# What a host adds below the author's words. The commits that it lists are steps of the work, not its kind.
_HOSTS_LINES = (
    r"(?ms)^(?:\* commit '|Squashed commit of the following:).*"
    r"|^(?:Merge in \S+ from |See merge request |Approved-by: |Reviewed-(?:on|by): )[^\n]*"
)
_PLAIN_MERGE = r"""(?i)merged? (?!")(?:.*?branch '([^']+)'|in (\S+))?"""
_LONG_LIVED = r"(?:^|[/:])(?:dev|develop|development|next|staging|release[-/]?[\w.]*|v?\d+\.[\dx.]+)$"
_RELEASE_TITLE = r"(?i)(?:release[ /-]?v?[\d.]*|(?:merge )?(?:dev|develop|staging)(?: (?:in)?to \S+)?)\s*"


class Merge(NamedTuple):
    """What a message that a host or git wrote says of the work. Any part may be empty."""

    number: str  # of the pull request: `#12` or `!12`
    branch: str
    title: str
    body: str

    @property
    def is_release(self) -> bool:
        """Whether it brings a long-lived branch, and so many pieces of work."""
        if self.branch:
            return re.search(_LONG_LIVED, self.branch.lower()) is not None
        return re.fullmatch(_RELEASE_TITLE, self.title) is not None

    @property
    def text(self) -> str:
        """The message as it would be had the author written it."""
        return f"{self.title}\n{self.body}" if self.title else ""


def _read_as(form: Form, subject: str, body: str) -> Merge | None:
    above = re.match(form.subject, subject, re.IGNORECASE)
    below = above and re.search(form.body, body)
    if not (above and below):
        return None
    parts = above.groupdict("") | below.groupdict("")
    title, body = parts.get("title", ""), re.sub(_HOSTS_LINES, "", body).strip()
    if not title:
        title, _, body = body.partition("\n")
    return Merge(parts.get("sign", form.sign) + parts["number"], parts.get("branch", ""), title.strip(), body)


@lru_cache(maxsize=8)  # several rules ask about one message in turn
def read_merge(message: str) -> Merge | None:
    """None if somebody wrote the subject. Some hosts write these forms for a squash too."""
    subject, _, body = message.strip().partition("\n")
    subject = subject[:MAX_SUBJECT]
    if not subject.lower().startswith(_OPENINGS):
        return None
    for form in FORMS.values():
        if merge := _read_as(form, subject, body):
            return merge
    plain = re.match(_PLAIN_MERGE, subject)
    return Merge("", plain[1] or plain[2] or "", "", "") if plain else None
