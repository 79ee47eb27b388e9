"""What a push hook is to judge. git lists the refs on standard input, which runners seldom pass on."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from select import select
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.git.pushes import newest_published, push_arguments, tips_sent_by, unpublished_tips
from sdp_hook.support.processes import ancestor_commands
from sdp_hook.support.terminal import note

# git writes its list while we are still starting.
INPUT_WAIT_SECONDS = 2.0
POLL_SECONDS = 0.005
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


def _has_input() -> bool:
    """Whether reading standard input would return at once, with data or with its end."""
    if sys.platform == "win32":  # where select takes only sockets
        import _winapi
        import msvcrt

        with suppress(OSError):  # it has been closed, or is no pipe
            return bool(_winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))[0])
        return True
    return bool(select([0], [], [], 0)[0])


def _input_lines() -> list[str]:
    """What has come by the deadline: a runner may leave standard input open and never write to it.

    We poll, because on Windows a thread that is left waiting for input makes the import of numpy hang.
    """
    received, deadline = b"", time.monotonic() + INPUT_WAIT_SECONDS
    with suppress(OSError):
        while not os.isatty(0) and time.monotonic() < deadline:
            if not _has_input():
                time.sleep(POLL_SECONDS)
            elif chunk := os.read(0, 65_536):
                received += chunk
            else:
                break
    return os.fsdecode(received).splitlines()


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
