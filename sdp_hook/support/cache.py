"""A disposable store inside git's own folder.

Keys name content (a blob, a commit) and the code that read it, so no rebase, branch switch or upgrade can
make an entry stale. A cache that cannot be read or written only costs time.
"""

import json
import os
import sqlite3
import sys
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from functools import cache
from io import FileIO
from pathlib import Path
from typing import Any, NamedTuple

MAX_BYTES = 500_000_000
LOCK_WAIT_SECONDS = 2.0
KEYS_PER_QUERY = 500
PACKAGE = Path(__file__).parents[1]
# These fill no entry.
NO_PART = ("apps", "formats", "pretrained", "__pycache__")
LIBRARIES = ("lizard", "radon", "tree_sitter", "charset_normalizer", "pygments", "numpy")


@cache
def code_stamp() -> str:
    """Differs whenever our code, a library's version or the interpreter does."""
    stamp = zlib.crc32(repr(sys.version_info).encode())
    for folder, below, names in os.walk(PACKAGE):
        below[:] = sorted(set(below).difference(NO_PART))
        for name in sorted(names):
            with FileIO(f"{folder}/{name}") as file:  # pathlib would double the time
                stamp = zlib.crc32(file.readall(), stamp)
    # An installed version is in a folder's name, and importlib.metadata takes ten times as long to tell it.
    for folder in sys.path:
        with suppress(OSError):
            for name in sorted(os.listdir(folder or ".")):  # noqa: PTH208
                if name.lower().startswith(LIBRARIES) and name.endswith("-info"):
                    stamp = zlib.crc32(os.fsencode(name), stamp)
    return f"{stamp:08x}"


def pack(value: object) -> bytes:
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), 1)


def unpack(packed: bytes) -> Any:
    return json.loads(zlib.decompress(packed))


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))


class Cache(NamedTuple):
    path: Path | None = None
    # Whatever else changes what a name stands for.
    circumstances: tuple[str, ...] = ()

    @property
    def _prefix(self) -> str:
        return f"{code_stamp()}/{zlib.crc32(ascii(self.circumstances).encode()):x}/"

    def _connect(self, path: Path) -> "closing[sqlite3.Connection]":
        return closing(sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS))

    def _discard_if_damaged(self, error: Exception) -> None:
        busy = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))
        if self.path and not busy and "no such table" not in str(error):
            with suppress(OSError):
                self.path.unlink()

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        prefix = self._prefix
        wanted = [prefix + key for key in dict.fromkeys(keys)]
        found: dict[str, bytes] = {}
        try:
            if not (wanted and self.path and self.path.exists()):
                return found
            with self._connect(self.path) as database:
                for start in range(0, len(wanted), KEYS_PER_QUERY):
                    batch = wanted[start : start + KEYS_PER_QUERY]
                    query = f"SELECT * FROM entries WHERE key IN ({','.join('?' * len(batch))})"
                    for key, value, checksum in database.execute(query, batch):
                        if isinstance(value, bytes) and checksum == _checksum(str(key), value):
                            found[key.removeprefix(prefix)] = value
        except (sqlite3.Error, OSError, UnicodeError) as error:
            self._discard_if_damaged(error)
        return found

    def kept(self, key: str, compute: Callable[[], bytes]) -> bytes:
        if (value := self.get([key]).get(key)) is None:
            self.put({key: (value := compute())})
        return value

    def put(self, entries: Mapping[str, bytes]) -> None:
        if not (entries and self.path):
            return
        prefix = self._prefix
        rows = [(prefix + key, value, _checksum(prefix + key, value)) for key, value in entries.items()]
        try:
            self.path.parent.mkdir(exist_ok=True)
            if self.path.exists() and self.path.stat().st_size > MAX_BYTES:
                self.path.unlink()
            with self._connect(self.path) as database, database:
                database.execute("PRAGMA synchronous = OFF")  # the checksums catch what a power cut does
                database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value, checksum)")
                database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
        except (sqlite3.Error, OSError, UnicodeError) as error:
            self._discard_if_damaged(error)


NO_CACHE = Cache()
