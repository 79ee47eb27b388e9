"""One version of a test file, and what a change does to one. It is parsed only if its cases are needed."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from sdp_hook import git
from sdp_hook.analysis.contents import Contents
from sdp_hook.analysis.fixes.listings import Listing, ListingEdit, TextEdit
from sdp_hook.analysis.testing.cases import words_in
from sdp_hook.analysis.testing.names import is_fixture, is_named_as_test, leaves_the_suite, may_hold_tests
from sdp_hook.analysis.testing.record import Case, Cases, record_of
from sdp_hook.analysis.testing.skips import Marks, marks_in, may_hold_a_mark
from sdp_hook.errors import Unreadable
from sdp_hook.history.hunks import statements
from sdp_hook.metrics.values import CodeLine
from sdp_hook.sources.languages import extension_of, language_of
from sdp_hook.sources.work_tree import IN_WORK_TREE, blob_name
from sdp_hook.support.cache import Cache, pack, unpack
from sdp_hook.support.text import check_shape

# What opens or closes a comment or a string of many lines.
_BRACKETS = ((b"/*", b"*/"), (b"=begin", b"=end"), (b"#if 0", b"#endif"), (b"--[[", b"]]"))
_QUOTES = (b'"""', b"'''", b"`")


class TestFile:
    def __init__(self, entry: git.Entry, contents: Contents, cache: Cache) -> None:
        self.entry, self.path, self._contents, self._cache = entry, entry.path, contents, cache
        self.language = language_of(entry.path)

    @property
    def raw(self) -> bytes | None:
        return self._contents.raw(self.entry)

    @property
    def text(self) -> str:
        return self._contents.of(self.entry) or ""

    @cached_property
    def listing(self) -> Listing:
        return Listing(statements((self.raw or b"").split(b"\n"), self.language))

    @cached_property
    def marks(self) -> Marks:
        return marks_in(self.listing.lines[1:-1])

    def _parsed(self) -> bytes:
        from sdp_hook.metrics.measure import measure  # imported late: most commits name no case

        with suppress(Unreadable):
            check_shape(text := self.text)
            return pack(record_of(measure(self.path, text, with_tests=True), text))
        return pack(None)

    @cached_property
    def _record(self) -> Cases | None:
        if not (self.entry.is_file and self.language and may_hold_tests(self.path)):
            return Cases([], can_run=False)
        blob = blob_name(self.raw or b"") if self.entry.blob == IN_WORK_TREE else self.entry.blob
        key = f"cases/{blob!a}{extension_of(self.path)!a}"
        with suppress(TimeoutError):
            stored = self._cache.get([key]).get(key)
            # What a partial clone lacks today, it may hold tomorrow.
            if stored is None and self._contents.of(self.entry) is not None:
                self._cache.put({key: (stored := self._parsed())})
            if record := stored and unpack(stored):
                rows, can_run = record
                cases = [
                    Case(name, (*scope,), head, (*map(tuple, spans),)) for name, scope, head, spans in rows
                ]
                return Cases(cases, can_run)
        return None

    @property
    def is_readable(self) -> bool:
        """If not, nothing may be said of its tests."""
        return self._record is not None

    @property
    def cases(self) -> Sequence[Case]:
        return self._record.cases if self._record else ()

    @property
    def holds_tests(self) -> bool:
        """The one answer to whether a file may be named as a test to run.

        Helpers, fixtures and abstract suites may not. If we cannot parse a file, we go by its name.
        """
        if is_fixture(self.path):
            return False
        return self._record.can_run if self._record else is_named_as_test(self.path)

    @cached_property
    def cases_by_line(self) -> dict[int, list[Case]]:
        """Several cases may read one table."""
        found: dict[int, list[Case]] = {}
        for case in self.cases:
            for number in case.numbers:
                found.setdefault(number, []).append(case)
        return found

    @cached_property
    def positions(self) -> dict[int, int]:
        """In the listing, by line number."""
        return {line.number: at for at, line in enumerate(self.listing.lines)}

    def lines_of(self, case: Case) -> list[CodeLine]:
        return [self.listing.lines[self.positions[n]] for n in case.numbers if n in self.positions]

    @cached_property
    def word_counts(self) -> Counter[str]:
        """How many of its cases hold each word."""
        return Counter(word for case in self.cases for word in words_in(self.lines_of(case)))


class TestEdit:
    def __init__(self, before: TestFile, after: TestFile) -> None:
        self.before, self.after = before, after
        self.is_dropped = not after.entry.is_file or leaves_the_suite(before.path, after.path)

    @cached_property
    def text(self) -> TextEdit:
        return TextEdit(self.before.raw or b"", self.after.raw or b"", self.before.language)

    @cached_property
    def lines(self) -> ListingEdit:
        return ListingEdit(self.before.listing, self.after.listing)

    def later(self, line: CodeLine) -> CodeLine | None:
        """What a line of the old version is in the new one, if it stays as it was."""
        at = self.lines.later.get(self.before.positions[line.number])
        return None if at is None else self.after.listing.lines[at]

    @cached_property
    def may_wrap(self) -> bool:
        """Whether it opens a comment or a string in one place, and so may have closed it in another."""
        for old, new in self.text.ranges:
            was = b"\n".join(self.text.before[old.start : old.stop])
            now = b"\n".join(self.text.after[new.start : new.stop])
            opens = (now.count(a) - now.count(b) > max(was.count(a) - was.count(b), 0) for a, b in _BRACKETS)
            if any(opens) or any((now.count(quote) - was.count(quote)) % 2 for quote in _QUOTES):
                return True
        return False

    @cached_property
    def may_switch_off(self) -> bool:
        """Whether tests may stop running although their own lines stay."""
        return self.is_dropped or self.may_wrap or any(map(may_hold_a_mark, self.text.gained))

    @cached_property
    def fresh_cases(self) -> list[Case]:
        """Those that the change adds or edits."""
        lines, found = self.after.listing.lines, dict[Case, None]()
        for _, new in self.lines.ranges:
            # Lines that only go were inside a case if both of their neighbours are.
            above, below = (
                self.after.cases_by_line.get(lines[at].number, ()) for at in (new.start - 1, new.start)
            )
            cases = (case for at in new for case in self.after.cases_by_line.get(lines[at].number, ()))
            found |= dict.fromkeys(cases if new else (case for case in above if case in below))
        return list(found)
