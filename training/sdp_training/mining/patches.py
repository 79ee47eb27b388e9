"""Streams each landing's `-U0` patch from one git process."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.history.log import Landing
from sdp_hook.languages import EXTENSIONS

HUNK_HEADER = re.compile(rb"@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
COMMIT_HEADER = re.compile(rb"[0-9a-f]{40,64}\n")
SOURCE_PATHSPECS = [f":(icase)*{extension}" for listed in EXTENSIONS.values() for extension in listed.split()]
# Few enough that asking for them cannot fill the pipe while git waits for us to read.
COMMITS_PER_PROCESS = 30


class PatchHunk(NamedTuple):
    position: int  # lines of the new file above it
    removed: list[bytes]
    added: list[bytes]


@dataclass
class FilePatch:
    old: str = ""  # empty for a new file
    new: str = ""  # empty for a deleted one
    hunks: list[PatchHunk] = field(default_factory=list)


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
            files.append(FilePatch())
        elif line.startswith((b"--- ", b"rename from ")):
            files[-1].old = _path(line[4:], 2) if line[:1] == b"-" else _path(line[12:], 0)
        elif line.startswith((b"+++ ", b"rename to ")):
            files[-1].new = _path(line[4:], 2) if line[:1] == b"+" else _path(line[10:], 0)
        elif COMMIT_HEADER.fullmatch(line):
            if commit:
                yield commit, files
            commit, files = line.strip().decode(), []
    if commit:
        yield commit, files


def _read(repository: git.Repository, landings: Sequence[Landing]) -> dict[str, list[FilePatch]] | None:
    asked = "".join(f"{landing.commit} {landing.parent or ''}".strip() + "\n" for landing in landings)
    options = ("--stdin", "-r", "--root", "-p", "-U0", "--text", "--no-ext-diff", "--no-textconv")
    with repository.start("diff-tree", *options, *git.SIMILAR_RENAMES, "--", *SOURCE_PATHSPECS) as process:
        assert process.stdin and process.stdout
        process.stdin.write(asked.encode())
        process.stdin.close()
        patches = dict(parse_patches(process.stdout))
    return None if process.returncode else patches


def landing_patches(
    repository: git.Repository, landings: Sequence[Landing]
) -> Iterator[tuple[Landing, list[FilePatch] | None]]:
    """None for a landing whose content this clone lacks."""
    for start in range(0, len(landings), COMMITS_PER_PROCESS):
        batch = landings[start : start + COMMITS_PER_PROCESS]
        together = _read(repository, batch)
        for landing in batch:
            patches = _read(repository, [landing]) if together is None else together
            yield landing, None if patches is None else patches.get(landing.commit, [])
