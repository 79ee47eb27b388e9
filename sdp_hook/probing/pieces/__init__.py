"""The pieces that can be taken out of one file, and its bytes without each."""

import codecs
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

from sdp_hook.errors import Unreadable
from sdp_hook.metrics.grammars import dialect_of
from sdp_hook.probing.pieces import c, python, trees
from sdp_hook.probing.pieces.left_alone import worth_trying
from sdp_hook.probing.pieces.sites import NO_SYNTAX, Found, Site, Splice, inserting
from sdp_hook.probing.pieces.syntax import SYNTAX

COMPONENTS = ("vue", "svelte")
PROBED = frozenset({"python", "c", "cpp", *COMPONENTS, *SYNTAX})
NOT_PROBED = "no pieces are known in its language"
# The mark of UTF-32 starts with that of UTF-16, so it comes first.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
    b"": "utf-8",
}


class SourceFile:
    """Unlike the readers' text, this must turn back into the very same bytes, outside the piece."""

    def __init__(self, path: str, language: str, content: bytes) -> None:
        self.path, self.language, self.content = path, language, content
        self._mark = next(mark for mark in MARKS if content.startswith(mark))
        self._encoding, body = MARKS[self._mark], content[len(self._mark) :]
        try:
            self._source = body.decode(self._encoding).encode()
        except UnicodeError:
            self._encoding, self._source = "latin-1", body.decode("latin-1").encode()
        # The finders see only `\n`, and every byte in its place.
        self._plain = (
            re.sub(rb"\r(?!\n)", b"\n", self._source).replace(b"\\\r\n", b" \\\n").replace(b"\r", b" ")
        )
        self._line_starts = [0, *(match.end() for match in re.finditer(b"\n", self._plain))]

    @cached_property
    def _found(self) -> Found:
        if self.language == "python":
            return python.find(self._plain)
        if self.language in ("c", "cpp"):
            return c.find(self._plain)
        if self.language in COMPONENTS:
            return trees.find_in_component(self._plain)
        if self.language in PROBED:
            return trees.find(self._plain, dialect_of(self.path, self.language))
        raise Unreadable(NOT_PROBED)

    @cached_property
    def _sites(self) -> dict[int, list[Site]]:
        by_line = defaultdict(list)
        for site in worth_trying(self._found, self._plain):
            by_line[bisect_right(self._line_starts, site.code.start)].append(site)
        return by_line

    def code(self, site: Site) -> str:
        return " ".join(site.code.of(self._plain).decode().split()).removesuffix(";")

    def piece_on(self, line: int, is_new: Callable[[str], bool] = bool) -> Site | None:
        """Raises Unreadable. `is_new` is asked about a piece's code, without its white space.

        What is new comes first. Then an operand does, since a test of the whole condition can miss it.
        """

        def preference(site: Site) -> tuple[bool, bool, bool, int]:
            return (
                is_new(self.code(site).replace(" ", "")),
                site.kind == "operand",
                site.kind == "condition",
                site.code.start,
            )

        return max(self._sites.get(line, ()), key=preference, default=None)

    def _spliced(self, splice: Splice) -> bytes:
        text = re.sub(rb" ?\r?\n", b"\r\n", splice.text) if b"\r\n" in self._source else splice.text
        edited = self._source[: splice.span.start] + text + self._source[splice.span.end :]
        return self._mark + edited.decode().encode(self._encoding)

    def without(self, site: Site) -> bytes:
        assert site.removal
        span, template = site.removal
        kept = (site.kept.of(self._source),) if site.kept and b"%b" in template else ()
        return self._spliced(Splice(span, template % kept))

    def broken(self) -> bytes:
        """So that whatever loads it fails."""
        try:
            return self._spliced(self._found.breakage)
        except Unreadable:
            return self._spliced(inserting(0, NO_SYNTAX))

    def trapped(self, first: int, last: int) -> bytes | None:
        """So that running the first block that opens on these lines fails, and nothing else does."""
        traps = self._found.traps
        return next((self._spliced(traps[line]) for line in range(first, last + 1) if line in traps), None)
