"""Answers a run's questions about the past of particular files. Only `lines` reads patches."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from sdp_hook import git
from sdp_hook.history.activity import SWEEPING
from sdp_hook.history.branch import Branch, width_of
from sdp_hook.history.log import WINDOW, Unit
from sdp_hook.history.past import Past
from sdp_hook.history.timeline import Timeline

if TYPE_CHECKING:
    from sdp_hook.history.file_pasts import FilePasts
    from sdp_hook.history.lines import FilePast
    from sdp_hook.history.replay import Prepare


class Tracer:
    def __init__(self, past: Past, prepare: "Prepare | None" = None) -> None:
        """`prepare` hears of each round of patches before git is asked for them."""
        self.past, self._prepare = past, prepare

    @cached_property
    def landings(self) -> Branch:
        if self.past.workspace.repository and self.past.workspace.use_history:
            with suppress(git.GitError):  # scoring has already said why there is no history
                return self.past.branch
        return Branch(Timeline(0), range(0), bool)

    @cached_property
    def _pasts(self) -> "FilePasts":
        from sdp_hook.history.file_pasts import FilePasts  # imported late: a silent hook reads no lines

        return FilePasts(self.past, self._prepare)

    def lines(
        self, paths: Collection[str], base: str | None, now: int, judged: str | None
    ) -> dict[str, "FilePast"]:
        """The files as they are at `base`, a first-parent commit of the branch."""
        if not (paths and (landed := self.landings.landed(base))):
            return {}
        return self._pasts.of(paths, landed, now, self.past.ignored(judged))

    def units(self, path: str, base: str | None, now: int) -> Iterator[tuple[Unit, str]]:
        """The work that edited a file, newest first and none of it sweeping, with the file's name then."""
        branch = self.landings
        landed = branch.landed(base)
        while path:
            name, path = path, ""
            for index in reversed([i for i in branch.touching(name) if i < landed]):
                for unit in reversed(branch[index].units):
                    for old, _, edited in (file for file in unit.files if file[1] == name):
                        is_recent = unit.time >= now - WINDOW
                        if edited and is_recent and width_of(unit, branch.admits) <= SWEEPING:
                            yield unit, name
                        if old != name:
                            path, landed = old or "/", index  # no file has that name, so the search ends
                if path:
                    break

    def renames_since(self, commit: str) -> Iterator[dict[str, str]]:
        """The old and new paths of each unit of work after one of the branch's commits, oldest first."""
        later = self.landings[landed:] if (landed := self.landings.landed(commit)) else ()
        for unit in (unit for landing in later for unit in sorted(landing.units, key=lambda unit: unit.time)):
            yield {old: new for old, new, _ in unit.files if old and new and old != new}
