"""Reads git's patches."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from posixpath import splitext
from typing import NamedTuple

from sdp_hook.git.diffs import SIMILAR_RENAMES
from sdp_hook.git.repository import Repository

HUNK_HEADER = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
COMMIT_HEADER = re.compile(rb"[0-9a-f]{40,64}\n")
# Windows takes 32,767 characters on a command line. Past this we ask for every file, and pick afterwards.
MAX_PATHSPEC_LENGTH = 25_000


class PatchHunk(NamedTuple):
    position: int  # lines of the new file above it
    removed: list[bytes]
    added: list[bytes]


class Excerpt(NamedTuple):
    """Hunks that lie close together, and the unchanged lines around them."""

    old_position: int
    position: int
    lines: list[bytes]  # each starts with `-`, `+` or a space


class FilePatch(NamedTuple):
    old: str  # empty for a new file
    new: str  # empty for a deleted one
    hunks: list[PatchHunk]
    excerpts: Sequence[Excerpt] = ()


def _path(written: bytes, prefix: int) -> str:
    written = written.removesuffix(b"\n").removesuffix(b"\t")
    if written == b"/dev/null":
        return ""
    if written.startswith(b'"'):
        written = codecs.escape_decode(written[1:-1])[0]
    return written[prefix:].decode(errors="surrogateescape")


def _read_excerpt(header: re.Match[bytes], lines: Iterator[bytes], hunks: list[PatchHunk]) -> Excerpt:
    """Also adds its hunks to the list."""
    old_start, old_size, start, size = (int(number or 1) for number in header.groups())
    excerpt, hunk = Excerpt(old_start - bool(old_size), start - bool(size), []), None
    end = excerpt.position + size
    while old_size or size:
        excerpt.lines.append(line := next(lines))
        is_added, is_removed = line[:1] == b"+", line[:1] == b"-"
        if is_added or is_removed:
            if hunk is None:
                hunks.append(hunk := PatchHunk(end - size, [], []))
            (hunk.added if is_added else hunk.removed).append(line[1:])
        else:
            hunk = None
        old_size, size = old_size - (not is_added), size - (not is_removed)
    return excerpt


def parse_patches(output: Iterable[bytes]) -> Iterator[tuple[str, list[FilePatch]]]:
    lines = (line for line in output if not line.startswith(b"\\"))  # "\ No newline at end of file"
    commit = ""
    files: list[FilePatch] = []
    excerpts: list[Excerpt] = []
    for line in lines:
        if header := HUNK_HEADER.match(line):
            excerpts.append(_read_excerpt(header, lines, files[-1].hunks))
        elif line.startswith(b"diff --git "):
            files.append(FilePatch("", "", [], excerpts := []))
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


def commit_patches(
    repository: Repository, parents: Mapping[str, str | None], paths: Collection[str], *, exact: bool = False
) -> dict[str, list[FilePatch]]:
    """Each commit's patch to the paths, against the given commit, unless this clone lacks its content.

    Unless `exact`, a line that differs only in its spaces is the same line.
    """
    if not (parents and paths):
        return {commit: [] for commit in parents}
    asked = "".join(f"{commit} {parent or ''}".strip() + "\n" for commit, parent in parents.items())
    options = ("--stdin", "-r", "--root", "-p", "-U2", "--text", "--no-ext-diff", "--no-textconv")
    pathspecs = [f":(literal){path}" for path in sorted(paths)]
    if sum(map(len, pathspecs)) > MAX_PATHSPEC_LENGTH:
        pathspecs = sorted({f"*{splitext(path)[1]}" for path in paths})
    spacing = () if exact else ("--ignore-all-space",)
    with repository.start("diff-tree", *options, *spacing, *SIMILAR_RENAMES, "--", *pathspecs) as process:
        output, _ = process.communicate(asked.encode())
    if not process.returncode:
        found = dict(parse_patches(BytesIO(output)))
        return {c: [p for p in found.get(c, []) if p.old in paths or p.new in paths] for c in parents}
    pairs, middle = list(parents.items()), len(parents) // 2
    halves = (pairs[:middle], pairs[middle:]) if middle else ()
    return {
        commit: patches
        for half in halves
        for commit, patches in commit_patches(repository, dict(half), paths, exact=exact).items()
    }


def hunks_between(repository: Repository, old: str, new: str, path: str) -> list[PatchHunk]:
    """How one file differs between two commits. Nothing where this clone lacks either version."""
    patches = commit_patches(repository, {new: old}, [path], exact=True).get(new, [])
    return [hunk for patch in patches for hunk in patch.hunks]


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
