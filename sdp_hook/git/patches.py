"""Reads `-U0` patches."""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from sdp_hook.git.diffs import SIMILAR_RENAMES
from sdp_hook.git.repository import Repository

HUNK_HEADER = re.compile(rb"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
COMMIT_HEADER = re.compile(rb"[0-9a-f]{40,64}\n")
# Few enough that asking for them cannot fill the pipe while git waits for us to read.
COMMITS_PER_PROCESS = 30


class PatchHunk(NamedTuple):
    position: int  # lines of the new file above it
    removed: list[bytes]
    added: list[bytes]


class FilePatch(NamedTuple):
    old: str  # empty for a new file
    new: str  # empty for a deleted one
    hunks: list[PatchHunk]


def _path(written: bytes, prefix: int) -> str:
    written = written.removesuffix(b"\n").removesuffix(b"\t")
    if written == b"/dev/null":
        return ""
    if written.startswith(b'"'):
        written = codecs.escape_decode(written[1:-1])[0]
    return written[prefix:].decode(errors="surrogateescape")


def parse_patches(output: Iterable[bytes]) -> Iterator[tuple[str, list[FilePatch]]]:
    lines = (line for line in output if not line.startswith(b"\\"))  # "\ No newline at end of file"
    commit = ""
    files: list[FilePatch] = []
    for line in lines:
        if header := HUNK_HEADER.match(line):
            removed, start, added = (int(number or 1) for number in header.groups())
            body = [content[1:] for content in islice(lines, removed + added)]
            files[-1].hunks.append(PatchHunk(start - bool(added), body[:removed], body[removed:]))
        elif line.startswith(b"diff --git "):
            files.append(FilePatch("", "", []))
        elif line.startswith((b"--- ", b"rename from ")):
            files[-1] = files[-1]._replace(
                old=_path(line[4:], 2) if line[:1] == b"-" else _path(line[12:], 0)
            )
        elif line.startswith((b"+++ ", b"rename to ")):
            files[-1] = files[-1]._replace(
                new=_path(line[4:], 2) if line[:1] == b"+" else _path(line[10:], 0)
            )
        elif COMMIT_HEADER.fullmatch(line):
            if commit:
                yield commit, files
            commit, files = line.strip().decode(), []
    if commit:
        yield commit, files


def _read(
    repository: Repository, parents: Mapping[str, str | None], pathspecs: Sequence[str]
) -> dict[str, list[FilePatch]] | None:
    asked = "".join(f"{commit} {parent or ''}".strip() + "\n" for commit, parent in parents.items())
    options = ("--stdin", "-r", "--root", "-p", "-U0", "--text", "--no-ext-diff", "--no-textconv")
    with repository.start("diff-tree", *options, *SIMILAR_RENAMES, "--", *pathspecs) as process:
        assert process.stdin and process.stdout
        process.stdin.write(asked.encode())
        process.stdin.close()
        patches = dict(parse_patches(process.stdout))
    return None if process.returncode else patches


def commit_patches(
    repository: Repository, parents: Mapping[str, str | None], pathspecs: Sequence[str]
) -> Iterator[list[FilePatch] | None]:
    """Each commit's patch against the given commit, in order. None where this clone lacks the content."""
    pending = iter(parents.items())
    while batch := dict(islice(pending, COMMITS_PER_PROCESS)):
        together = _read(repository, batch, pathspecs)
        for commit, parent in batch.items():
            patches = _read(repository, {commit: parent}, pathspecs) if together is None else together
            yield None if patches is None else patches.get(commit, [])


def hunks_between(repository: Repository, old: str, new: str, path: str) -> list[PatchHunk]:
    """How one file differs between two commits. Nothing where this clone lacks either version."""
    patches = next(commit_patches(repository, {new: old}, [f":(literal){path}"]))
    return [hunk for patch in patches or () for hunk in patch.hunks]


def line_after(hunks: Iterable[PatchHunk], line: int) -> int:
    """A line's number once the hunks are applied. One that they remove goes to where it stood."""
    shift = 0
    for position, removed, added in hunks:
        if line + shift <= position:
            break
        if line + shift <= position + len(removed):
            return position + 1 if added else max(position, 1)
        shift += len(added) - len(removed)
    return line + shift
