"""What a push hook is to judge. git lists the refs on standard input, which runners seldom pass on."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.diff import proposals
from sdp_hook.git.pushes import newest_published, push_arguments, tips_sent_by, unpublished_tips
from sdp_hook.support.processes import ancestor_commands
from sdp_hook.support.terminal import note

# git writes its list while we are still starting.
INPUT_WAIT_SECONDS = 2.0
GUESSED = (
    "sdp-scan could not tell which refs are being pushed, and judged the current branch. "
    "Run it as sdp-scan --push-hook with git's standard input (lefthook: use_stdin: true)."
)
FIRST_ONLY = (
    "sdp-scan was told of one pushed ref. Any others in this push were not judged: push each on its own."
)


class Push(NamedTuple):
    tip: str
    remote_tip: str | None = None


def proposal_of(repository: git.Repository, push: Push) -> proposals.Proposal:
    """With nothing published, the whole history is being pushed. That is old code, so only the tip counts."""
    if base := newest_published(repository, *push):
        return proposals.branch(repository, base, push.tip)
    return proposals.between(repository, git.find_commit(repository, f"{push.tip}^"), push.tip)


def _input_lines() -> list[str]:
    """What has come by the deadline: a runner may leave standard input open and never write to it."""
    from threading import Thread

    chunks: list[bytes] = []

    def read() -> None:
        with suppress(OSError):
            while chunk := os.read(0, 65_536):
                chunks.append(chunk)

    if not os.isatty(0):
        reader = Thread(target=read, daemon=True)
        reader.start()
        reader.join(INPUT_WAIT_SECONDS)
    return os.fsdecode(b"".join(chunks)).splitlines()


def running_push() -> list[str] | None:
    """The arguments of the `git push` whose hook we are, where the system shows them."""
    if "GIT_EXEC_PATH" not in os.environ:  # git sets it for every hook
        return None
    commands = (words for words in ancestor_commands() if words and Path(words[0]).name == "git")
    return push_arguments(next(commands, ()))


def is_ahead(repository: git.Repository) -> bool:
    """Whether HEAD adds commits to published ones."""
    head = git.find_commit(repository, "HEAD")
    return head is not None and newest_published(repository, head, None) not in (None, head)


def _from_command(repository: git.Repository) -> list[Push] | None:
    arguments = running_push()
    tips = None if arguments is None else tips_sent_by(repository, arguments)
    return None if tips is None else [Push(tip) for tip in tips]


def untold(repository: git.Repository) -> list[Push]:
    """When the runner names no ref."""
    pushes = _from_command(repository)
    if pushes is None and unpublished_tips(repository, ["HEAD", "refs/heads/*"]):
        note(GUESSED)
        return [Push(tip) for tip in unpublished_tips(repository, ["HEAD"])]
    return pushes or []


def from_input(repository: git.Repository) -> list[Push]:
    """A deleted ref has no commit."""
    rows = [row for line in _input_lines() if len(row := line.rsplit(maxsplit=3)) == 4]
    if not rows:
        return untold(repository)
    return [Push(tip, remote) for _, local, _, remote in rows if (tip := git.find_commit(repository, local))]


def with_the_rest(repository: git.Repository, first: Push) -> Sequence[Push]:
    """pre-commit and prek pass on only the first ref."""
    pushes = _from_command(repository)
    if pushes is None and set(unpublished_tips(repository, ["refs/heads/*"])) - {first.tip}:
        note(FIRST_ONLY)
    return [first, *(push for push in pushes or () if push.tip != first.tip)]
