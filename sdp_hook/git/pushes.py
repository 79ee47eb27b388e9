"""Which commits a push sends."""

from collections.abc import Sequence
from contextlib import suppress

from sdp_hook.git.commits import find_commit
from sdp_hook.git.repository import GitError, Repository

WHOLESALE = {
    "--all": "refs/heads/*",
    "--branches": "refs/heads/*",
    "--tags": "refs/tags/*",
    "--mirror": "refs/*",
}


def newest_published(repository: Repository, tip: str, remote_tip: str | None) -> str | None:
    """The commit that the unpublished work stands on."""
    known = find_commit(repository, remote_tip) if remote_tip else None
    published = ("--remotes", known) if known else ("--remotes",)
    listed = repository.run("rev-list", "--boundary", tip, "--not", *published, "--").split()
    edges = [name[1:] for name in listed if name.startswith("-")]
    if not edges:
        return None if listed else tip
    # If the branch merged another, start from that one, so that its work is not laid at this author's door.
    return min(repository.run("merge-base", "--independent", *edges).split(), key=lambda edge: edge == known)


def push_arguments(command: Sequence[str]) -> list[str] | None:
    """What follows `push` in a git command line, or None for any other command."""
    words = iter(command[1:])
    for word in words:
        if word in ("-C", "-c", "--git-dir", "--work-tree", "--namespace"):
            next(words, None)
        elif not word.startswith("-"):
            return list(words) if word == "push" else None
    return None


def _setting(repository: Repository, name: str) -> list[str]:
    with suppress(GitError):
        return repository.run("config", "--get-all", name).split()
    return []


def _default_refspecs(repository: Repository, remote: str | None) -> list[str]:
    if remote is None:
        with suppress(GitError):
            branch = repository.run("symbolic-ref", "-q", "HEAD").strip()
            remote = repository.run("for-each-ref", "--format=%(push:remotename)", branch).strip()
    configured = _setting(repository, f"remote.{remote or 'origin'}.push")
    return configured or ([":"] if _setting(repository, "push.default")[-1:] == ["matching"] else ["HEAD"])


def _sources(repository: Repository, arguments: Sequence[str]) -> list[str]:
    """The local side of each refspec. `:` stands for branches that only the remote can name."""
    words, options = iter(arguments), set()
    named: list[str] = []
    for word in words:
        if word in ("-o", "--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules"):
            next(words, None)
        elif word.startswith("-"):
            options.add(word)
        else:
            named.append(f"refs/tags/{next(words, '')}" if word == "tag" and named else word)
    if options & {"-d", "--delete"}:
        return []
    refspecs = named[1:] + [pattern for option, pattern in WHOLESALE.items() if option in options]
    refspecs = refspecs or _default_refspecs(repository, named[0] if named else None)
    plain = (refspec.removeprefix("+") for refspec in refspecs if not refspec.startswith("^"))
    return [refspec if refspec == ":" else refspec.partition(":")[0] for refspec in plain]


def unpublished_tips(repository: Repository, sources: Sequence[str]) -> list[str]:
    """The commits that these names or patterns stand for, and that no remote has."""
    names = [f"--glob={source}" if "*" in source else source for source in sources if source]
    if not names:
        return []
    tips = repository.run("rev-list", "--no-walk=unsorted", "--ignore-missing", *names, "--").split()
    unpublished = set(
        repository.run("rev-list", "--ignore-missing", *names, "--not", "--remotes", "--").split()
    )
    return [tip for tip in tips if tip in unpublished]


def tips_sent_by(repository: Repository, arguments: Sequence[str]) -> list[str] | None:
    """What `git push` with these arguments publishes. None if that depends on the remote."""
    sources = _sources(repository, arguments)
    return None if ":" in sources else unpublished_tips(repository, sources)
