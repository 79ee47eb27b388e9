"""A source file of a change, set beside the hunks of a past fix."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, partial

from sdp_hook.analysis.fixes.listings import Listing, ListingEdit, TextEdit, is_like
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.imports import import_numbers
from sdp_hook.diff.layout import code_numbers, line_key
from sdp_hook.history.hunks import PastHunk, statements, strict_key
from sdp_hook.metrics.owners import owner_by_line
from sdp_hook.metrics.values import CodeLine, Function, Measurement


class Version(Listing):
    """Without docstrings, long comments and Rust's tests, which only a reader can tell from code."""

    def __init__(self, raw: Sequence[bytes], measurement: Measurement) -> None:
        lines, code = statements(raw, measurement.language), code_numbers(measurement.code)
        key = partial(strict_key, language=measurement.language)
        super().__init__((line for line in lines if line.number in code), key)
        self.measurement = measurement
        self.not_code = {line_key(line) for line in lines if line.number not in code}
        self.not_code.difference_update(map(line_key, self.lines))

    @cached_property
    def _owners(self) -> dict[int, int]:
        return owner_by_line(self.measurement.functions)

    @cached_property
    def _imports(self) -> set[int]:
        return import_numbers(self.measurement)

    def number(self, at: int) -> int:
        """The end of the file goes by its last statement."""
        return self.lines[min(at, len(self.lines) - 2)].number or 1

    def function_at(self, number: int) -> Function | None:
        owner = self._owners.get(number)
        return None if owner is None else self.measurement.functions[owner]

    def only_supports(self, run: Sequence[CodeLine]) -> bool:
        """Imports and whole functions come and go with their callers, and alone say nothing of a fix."""
        for at in self.places(run)[:1] if run else ():
            first, last = self.number(at), self.number(at + len(run) - 1)
            starts = (function.start for function in self.measurement.functions)
            return first in self._imports or any(first <= start <= last for start in starts)
        return False


class EditedFile(ListingEdit):
    before: Version
    after: Version

    def __init__(self, file: FileEdit, text: TextEdit) -> None:
        super().__init__(Version(text.before, file.edit.before), Version(text.after, file.edit.after))
        self.file = file

    def in_code(self, hunks: Sequence[PastHunk]) -> list[PastHunk]:
        """A fix's hunks, without their lines that are no code here."""
        not_code = self.before.not_code | self.after.not_code

        def code(lines: Sequence[CodeLine]) -> list[CodeLine]:
            return [line for line in lines if line_key(line) not in not_code]

        def neighbour(line: CodeLine | None) -> CodeLine | None:
            return line if line and line_key(line) not in not_code else None

        found = (PastHunk(neighbour(h.above), code(h.was), code(h.now), neighbour(h.below)) for h in hunks)
        return [hunk for hunk in found if hunk.was or hunk.now]

    def cut_out_at(self, span: range) -> int | None:
        """Where some lines stood, if they go with nothing in their place while their neighbours stay.

        A neighbour may be reworded, as it is in a merge's conflict.
        """
        for old, new in self.ranges:
            if old.start > span.stop or span.start > old.stop:
                continue
            unmatched, others = Counter(self.before.keys[at] for at in span), []
            for at in old:
                unmatched[self.before.keys[at]] -= 1
                if unmatched[self.before.keys[at]] < 0:
                    others.append(at)
            if not +unmatched and len(others) == len(new):
                pairs = zip(others, new, strict=True)
                if all(is_like(self.before.lines[i], self.after.lines[j]) for i, j in pairs):
                    return new.start + sum(at < span.start for at in others)
        return None

    def line_for(self, hunk: PastHunk, at: int) -> int:
        """Where a reader should look for a hunk that is undone at this position of the new version."""
        if hunk.was:
            return self.after.number(at)
        # The line that follows a function's last statement is outside it.
        places = self.before.homes(hunk) or self.before.places(hunk.now)
        owner = self.before.function_at(self.before.number(places[0]))
        follower = self.after.function_at(self.after.number(at))
        is_inside = owner is None or (follower and follower.qualified_name == owner.qualified_name)
        return self.after.number(at if is_inside else at - 1)

    def _newly_at(self, run: Sequence[CodeLine]) -> int | None:
        places = self.after.places(run)
        return places[0] if len(places) > len(self.before.places(run)) else None

    def _put_back_at(self, hunk: PastHunk) -> int | None:
        """One neighbour vouches for lines that come back."""
        if hunk.above and (at := self._newly_at([hunk.above, *hunk.was])) is not None:
            return at + 1
        return self._newly_at([*hunk.was, hunk.below]) if hunk.below else None

    def undone_at(self, hunk: PastHunk) -> int | None:
        """Where the new version reads as the file did before this hunk of a fix."""
        if not hunk.now:
            return self._put_back_at(hunk)
        lines, size = self.before.lines, len(hunk.now)
        for home in self.before.homes(hunk):
            fixed = lines[home - 1 : home + size + 1]
            if not hunk.was:
                at = self.cut_out_at(range(home, home + size))
            elif len(self.after.places(fixed)) < len(self.before.places(fixed)):
                at = self._put_back_at(hunk._replace(above=fixed[0], below=fixed[-1]))
            else:
                at = None
            if at is not None:
                return at
        return None
