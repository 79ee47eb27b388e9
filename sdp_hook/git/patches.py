"""Reads git's patches."""

import codecs
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from io import BytesIO
from posixpath import splitext
from typing import NamedTuple

from sdp_hook.git.diffs import SIMILAR_RENAMES
from sdp_hook.git.repository import Repository

HUNK_HEADER = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
COMMIT_HEADER = re.compile(rb"\n([0-9a-f]{40,64})(?=\n|\Z)")
FILE_HEADER = b"diff --git "
CONTEXT = 2  # unchanged lines on each side of a hunk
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


class PatchText(NamedTuple):
    """One file's patch, as git wrote it."""

    old: str
    new: str
    text: bytes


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


def _paths(text: bytes) -> tuple[str, str]:
    """The old and the new path in the header of one file's patch."""
    old = new = ""
    for line in BytesIO(text):
        if line.startswith(b"@@"):
            break
        if line.startswith(b"--- "):
            old = _path(line[4:], 2)
        elif line.startswith(b"+++ "):
            new = _path(line[4:], 2)
        elif line.startswith(b"rename from "):
            old = _path(line[12:], 0)
        elif line.startswith(b"rename to "):
            new = _path(line[10:], 0)
    return old, new


def split_by_file(text: bytes) -> list[PatchText]:
    """Every line of a file's content has a sign before it, so none can pass for a header."""
    pieces = [FILE_HEADER + piece + b"\n" for piece in (b"\n" + text[:-1]).split(b"\n" + FILE_HEADER)[1:]]
    return [PatchText(*_paths(piece), piece) for piece in pieces]


def parse_patch(patch: PatchText) -> FilePatch:
    lines = (line for line in BytesIO(patch.text) if line[:1] != b"\\")  # "\ No newline at end of file"
    hunks: list[PatchHunk] = []
    headers = filter(None, map(HUNK_HEADER.match, lines))
    return FilePatch(patch.old, patch.new, hunks, [_read_excerpt(header, lines, hunks) for header in headers])


def patch_texts(
    repository: Repository, parents: Mapping[str, str | None], paths: Collection[str]
) -> dict[str, list[PatchText]]:
    """Each commit's patch to the paths, against the given commit, unless this clone lacks its content."""
    if not (parents and paths):
        return {commit: [] for commit in parents}
    asked = "".join(f"{commit} {parent or ''}".strip() + "\n" for commit, parent in parents.items())
    options = ("--stdin", "-r", "--root", "-p", f"-U{CONTEXT}", "--text", "--no-ext-diff", "--no-textconv")
    pathspecs = [f":(literal){path}" for path in sorted(paths)]
    if sum(map(len, pathspecs)) > MAX_PATHSPEC_LENGTH:
        pathspecs = sorted({f"*{splitext(path)[1]}" for path in paths})
    with repository.start("diff-tree", *options, *SIMILAR_RENAMES, "--", *pathspecs) as process:
        output, _ = process.communicate(asked.encode())
    if not process.returncode:
        _, *pieces = COMMIT_HEADER.split(b"\n" + output[:-1])
        texts = {
            name.decode(): text[1:] + b"\n" for name, text in zip(pieces[::2], pieces[1::2], strict=True)
        }
        return {
            commit: [p for p in split_by_file(texts.get(commit, b"")) if p.old in paths or p.new in paths]
            for commit in parents
        }
    # One commit that git cannot show must not cost the others their patches.
    pairs, middle = list(parents.items()), len(parents) // 2
    halves = (pairs[:middle], pairs[middle:]) if middle else ()
    return {
        commit: patches
        for half in halves
        for commit, patches in patch_texts(repository, dict(half), paths).items()
    }


def commit_patches(
    repository: Repository, parents: Mapping[str, str | None], paths: Collection[str]
) -> dict[str, list[FilePatch]]:
    """`patch_texts`, parsed."""
    texts = patch_texts(repository, parents, paths)
    return {commit: list(map(parse_patch, patches)) for commit, patches in texts.items()}
