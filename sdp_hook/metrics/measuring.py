"""Measures many files: from the cache where it can, and on several cores where that pays."""

from collections.abc import Callable, Generator, Iterable, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sdp_hook.errors import Unreadable
from sdp_hook.git import SYMLINK, Blobs, Entry
from sdp_hook.metrics.values import CodeLine, Function, Measurement
from sdp_hook.report import Metrics
from sdp_hook.skipped import (
    KILLED,
    OTHER_LANGUAGE,
    OUT_OF_MEMORY,
    OUT_OF_TIME,
    SYMBOLIC_LINK,
    in_other_language,
)
from sdp_hook.sources.contents import LFS_POINTER, is_lfs_pointer, is_matlab, reason_from_content
from sdp_hook.sources.languages import EXTENSIONS, extension_of, language_of
from sdp_hook.sources.scripts import (
    OPENING_BYTES,
    entry_language,
    file_language,
    may_be_read,
    script_language,
)
from sdp_hook.sources.work_tree import blob_name, read_work_file
from sdp_hook.support.cache import Cache, pack, unpack
from sdp_hook.support.text import check_shape, source_text
from sdp_hook.support.workers import Workers

BATCH_FILES = 200
BATCH_BYTES = 20_000_000  # of source in memory at once
# Below this, starting workers takes longer than they save.
PARALLEL_BYTES = 500_000

# A measurement, or the reason that there is none.
Outcome = Measurement | str
Job = tuple[str, bytes, bool]


class Result(NamedTuple):
    outcome: Outcome | None
    parts: Mapping[str, bytes] = {}  # for the cache


class Source(NamedTuple):
    path: str
    blob: str
    read: Callable[[], bytes]
    vouched_for: bool = False

    @property
    def key(self) -> str:
        return f"{self.blob}{extension_of(self.path)}{'!' * self.vouched_for}"


def _reason_not_to_read(language: str | None) -> str:
    return in_other_language(language) if language else OTHER_LANGUAGE


def file_source(root: Path, path: str, vouched_for: bool) -> Source | str:
    language = file_language(root, path)
    if not may_be_read(language):
        return _reason_not_to_read(language)
    try:
        content = read_work_file(root, path)
    except Unreadable as error:
        return str(error)
    return Source(path, blob_name(content), lambda: content, vouched_for)


def blob_source(blobs: Blobs, entry: Entry, vouched_for: bool) -> Source | str:
    if entry.mode == SYMLINK:
        return SYMBOLIC_LINK
    language = entry_language(blobs, entry)
    if not may_be_read(language):
        return _reason_not_to_read(language)
    return Source(entry.path, entry.blob, partial(blobs.read, entry.blob), vouched_for)


def _outcome(path: str, content: bytes, vouched_for: bool) -> Outcome:
    from sdp_hook.metrics.measure import measure

    try:
        if is_lfs_pointer(content):
            return LFS_POINTER
        text = source_text(content)
        if is_matlab(path, text):
            return in_other_language("MATLAB")
        if not vouched_for and (reason := reason_from_content(path, text)):
            return reason
        check_shape(text)
        language = language_of(path) or script_language(content[:OPENING_BYTES])
        return measure(path, text, language) if language in EXTENSIONS else _reason_not_to_read(language)
    except Unreadable as error:
        return str(error)


def _measure(job: Job, *, also_unpacked: bool) -> Result:
    """A failure of the machine says nothing about the file, so it gives nothing to store."""
    try:
        outcome = _outcome(*job)
        return Result(outcome if also_unpacked else None, _packed(outcome))
    except MemoryError:
        return Result(OUT_OF_MEMORY)
    except TimeoutError:
        return Result(OUT_OF_TIME)


def _packed(outcome: Outcome) -> dict[str, bytes]:
    """The summary and the lines, apart: a folder scan never needs to unpack the lines."""
    if isinstance(outcome, str):
        return {"summary": pack(outcome), "code": pack([])}
    return {"summary": pack(outcome._replace(code=())), "code": pack(list(zip(*outcome.code, strict=True)))}


def _unpacked(summary: bytes, code: bytes | None) -> Outcome:
    value = unpack(summary)
    if isinstance(value, str):
        return value
    metrics, functions, _, *rest = value
    return Measurement(
        Metrics._make(metrics),
        tuple(
            Function(name, start, end, Metrics._make(counts), *more)
            for name, start, end, counts, *more in functions
        ),
        tuple(map(CodeLine._make, zip(*unpack(code), strict=True))) if code else (),
        *rest,
    )


class _Batch:
    """Takes sources off the front of a list, and sets the workers going on those that the cache lacks."""

    def __init__(self, waiting: list[Source | str], cache: Cache, workers: Workers, with_code: bool) -> None:
        parts = ("summary", "code") if with_code else ("summary",)
        self._cache, self._with_code = cache, with_code
        self._packed = cache.get(
            f"{part}/{s.key}" for s in waiting if isinstance(s, Source) for part in parts
        )
        self._outcomes: dict[str, Outcome] = {}
        self.sources: list[Source | str] = []
        jobs: dict[str, Job] = {}
        size = 0
        while waiting and size < BATCH_BYTES:
            self.sources.append(source := waiting.pop(0))
            if isinstance(source, str) or (key := source.key) in jobs:
                continue
            if not all(f"{part}/{key}" in self._packed for part in parts):
                try:
                    jobs[key] = (source.path, source.read(), source.vouched_for)
                    size += len(jobs[key][1])
                except Unreadable as error:
                    self._outcomes[key] = str(error)
        if len(jobs) > 1 and size > PARALLEL_BYTES:
            workers.start()
        # A small change skips unpacking. More would fill memory, or be slow to send from a worker.
        work = partial(_measure, also_unpacked=self._with_code and size <= PARALLEL_BYTES)
        self._results = zip(list(jobs), workers.map(work, list(jobs.values()), Result(KILLED)), strict=True)

    def finish(self) -> None:
        fresh: dict[str, bytes] = {}
        for key, (outcome, parts) in self._results:
            if outcome is not None:
                self._outcomes[key] = outcome
            fresh |= {f"{part}/{key}": packed for part, packed in parts.items()}
        self._cache.put(fresh)
        self._packed |= fresh

    def outcome(self, source: Source | str) -> Outcome:
        if isinstance(source, str):
            return source
        key = source.key
        return self._outcomes.get(key) or _unpacked(
            self._packed[f"summary/{key}"], self._packed[f"code/{key}"] if self._with_code else None
        )


def measure_all(
    sources: Iterable[Source | str],
    cache: Cache,
    jobs: int,
    *,
    with_code: bool,
    meanwhile: Callable[[], object] = tuple,
) -> Generator[Outcome, None, None]:
    """One outcome for each source, in order. A reason given in place of a source passes through.

    Workers stay a batch ahead of the caller, who may have something to do `meanwhile` during the first.
    """
    pending, waiting = iter(sources), list[Source | str]()
    with Workers(jobs) as workers:

        def next_batch() -> _Batch:
            waiting.extend(islice(pending, BATCH_FILES - len(waiting)))
            return _Batch(waiting, cache, workers, with_code)

        following = next_batch()
        meanwhile()
        while (batch := following).sources:
            batch.finish()
            following = next_batch()
            yield from map(batch.outcome, batch.sources)
