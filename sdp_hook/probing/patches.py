"""What a trial did to some files, as a diff that `git apply` takes."""

import base64
import difflib
import hashlib
import io
import os
import string
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sdp_hook.git.trees import REGULAR

# In a binary patch, the letter that starts a line says how many bytes it holds.
LENGTHS = string.ascii_uppercase + string.ascii_lowercase


class File(NamedTuple):
    content: bytes
    mode: str = REGULAR  # as git writes it


Edits = Mapping[str, File | None]  # by path; None where there is no file


def _quoted(path: str) -> str:
    name = os.fsencode(path)
    escaped = "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:03o}" for byte in name
    )
    return path if escaped == path and " " not in path else f'"{escaped}"'


def _hunks(old: bytes, new: bytes) -> str:
    """Raises UnicodeError unless the lines that it shows are UTF-8 text. Only `\\n` ends a line for git."""
    lines = difflib.diff_bytes(difflib.unified_diff, io.BytesIO(old).readlines(), io.BytesIO(new).readlines())
    ended = [line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines]
    if b"\0" in (text := b"".join(ended[2:])):
        raise UnicodeError
    return text.decode()


def _blob_name(file: File | None, algorithm: str) -> str:
    stored = b"blob %d\0%b" % (len(file.content), file.content) if file else b""
    name = hashlib.new(algorithm, stored, usedforsecurity=False).hexdigest()
    return name if file else "0" * len(name)


def _literal(content: bytes) -> Iterator[str]:
    packed = zlib.compress(content)
    yield f"literal {len(content)}\n"
    for start in range(0, len(packed), len(LENGTHS)):
        part = packed[start : start + len(LENGTHS)]
        yield f"{LENGTHS[len(part) - 1]}{base64.b85encode(part, pad=True).decode()}\n"
    yield "\n"


def _of_file(path: str, old: File | None, new: File | None, algorithm: str) -> Iterator[str]:
    one, other = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {one} {other}\n"
    if old and new and old.mode != new.mode:
        yield f"old mode {old.mode}\nnew mode {new.mode}\n"
    elif old and not new:
        yield f"deleted file mode {old.mode}\n"
    elif new and not old:
        yield f"new file mode {new.mode}\n"
    before, after = (file.content if file else b"" for file in (old, new))
    try:
        if hunks := _hunks(before, after):
            yield f"--- {one if old else '/dev/null'}\n+++ {other if new else '/dev/null'}\n{hunks}"
    except UnicodeError:
        # JSON cannot carry such bytes, but git's binary form is plain ASCII.
        yield f"index {_blob_name(old, algorithm)}..{_blob_name(new, algorithm)}\nGIT binary patch\n"
        yield from (*_literal(after), *_literal(before))


def patch_of(before: Edits, after: Edits, algorithm: str = "sha1") -> str:
    """`algorithm` is the one that names the repository's objects."""
    changed = sorted(path for path in after if before[path] != after[path])
    return "".join(part for path in changed for part in _of_file(path, before[path], after[path], algorithm))
