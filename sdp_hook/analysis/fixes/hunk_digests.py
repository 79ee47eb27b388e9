"""What past commits did to a file, as checksums of lines.

These are small enough to cache and to compare on every commit. They only pick out the fixes that deserve a
closer look, so two lines with one checksum cost time and nothing else.
"""

import re
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sdp_hook.diff.unparsed import code_of
from sdp_hook.git.patches import FilePatch
from sdp_hook.history.log import Unit
from sdp_hook.history.past import Past
from sdp_hook.support.cache import pack, unpack

# A unit of work, and the name that it left a file under.
FileWork = tuple[Unit, str]


class Digest(NamedTuple):
    removed: frozenset[int]
    added: frozenset[int]


def checksums(lines: Iterable[str]) -> frozenset[int]:
    """Of their letters and digits up to any comment, which are the same in a patch as in a reader's tokens.

    Only ASCII counts, since a patch does not say what encoding its file has.
    """
    bare = (re.sub(r"/\*.*?\*/|(?<=\S)\s*(?:#|/\t?/).*|\W+?", "", line, flags=re.ASCII) for line in lines)
    return frozenset(zlib.crc32(line.encode()) for line in bare if line)


def _digests(patch: FilePatch) -> list[list[list[int]]]:
    code = code_of(patch.new or patch.old)

    def side(lines: Sequence[bytes]) -> list[int]:
        # Without its zero bytes, UTF-16 reads as ASCII.
        found = code([line.replace(b"\0", b"") for line in lines], 0)
        return sorted(checksums(text.decode("ascii", "ignore") for _, text in found))

    return [sides for hunk in patch.hunks if any(sides := [side(hunk.removed), side(hunk.added)])]


def _key(commit: str, path: str) -> str:
    return f"digests/{commit}/{path!a}"


def digests_of(past: Past, work: Sequence[FileWork]) -> list[list[Digest] | None]:
    """The hunks of each. None where this clone lacks the patch."""
    cache, keys = past.workspace.cache, [_key(unit.commit, path) for unit, path in work]
    stored = cache.get(keys)
    if missing := [each for each, key in zip(work, keys, strict=True) if key not in stored]:
        paths = {
            name for unit, path in missing for file in unit.files if path in file[:2] for name in file[:2]
        }
        patches = past.patches([unit for unit, _ in missing], paths - {""}, exact=True)
        fresh = {
            _key(commit, path): pack(
                [hunk for p in patches[commit] if path in (p.old, p.new) for hunk in _digests(p)]
            )
            for unit, path in missing
            if (commit := unit.commit) in patches
        }
        cache.put(fresh)
        stored |= fresh
    return [
        [Digest(*map(frozenset, hunk)) for hunk in unpack(stored[key])] if key in stored else None
        for key in keys
    ]
