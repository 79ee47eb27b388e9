"""The commits that a team lists in `.git-blame-ignore-revs`. They count as no work at all."""

import re
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from sdp_hook import git
from sdp_hook.errors import Unreadable
from sdp_hook.git.commits import blobs_at
from sdp_hook.support.cache import NO_CACHE, Cache, pack, unpack
from sdp_hook.support.text import read_file, source_text

IGNORE_REVS = ".git-blame-ignore-revs"


def _listed_commits(read: Callable[[], bytes], cache: Cache) -> frozenset[str]:
    """The list is cached, since a scan that measures no file would load the decoder for this alone."""

    def listed() -> bytes:
        return pack(re.findall(r"(?m)^[ \t]*([0-9a-f]{40,64})\b", source_text(content).lower()))

    with suppress(Unreadable):
        content = read()
        return frozenset(unpack(cache.kept(f"ignored/{len(content)}/{zlib.crc32(content):x}", listed)))
    return frozenset()


def ignored_in_work_tree(repository: git.Repository, cache: Cache) -> frozenset[str]:
    return _listed_commits(partial(read_file, repository.root / IGNORE_REVS), cache)


def ignored_at(repository: git.Repository, commits: Sequence[str]) -> dict[str, frozenset[str]]:
    """The list as each of some commits has it."""
    with suppress(git.GitError), git.open_blobs(repository) as blobs:
        versions = dict(zip(commits, blobs_at(repository, commits, IGNORE_REVS), strict=True))
        distinct = set(filter(None, versions.values()))
        listed = {blob: _listed_commits(partial(blobs.read, blob), NO_CACHE) for blob in distinct}
        return {commit: listed[blob] if blob else frozenset() for commit, blob in versions.items()}
    return dict.fromkeys(commits, frozenset())
