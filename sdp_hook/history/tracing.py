"""The past of particular files. No patch is read until a caller asks for lines."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from sdp_hook import git
from sdp_hook.history.lines import FilePast, LineHistory
from sdp_hook.history.log import WINDOW, Landing, Unit
from sdp_hook.history.past import Past
from sdp_hook.history.replay import Replay

# For this many files it is quicker to replay everything than to work out what they need.
MANY_FILES = 100


class Tracer:
    def __init__(self, past: Past) -> None:
        self.past = past

    @cached_property
    def landings(self) -> Sequence[Landing]:
        workspace = self.past.workspace
        with suppress(git.GitError):  # scoring has already said why there is no history
            return self.past.landings if workspace.repository and workspace.use_history else []
        return []

    @cached_property
    def replay(self) -> Replay:
        return Replay(self.past.workspace, self.landings)

    @cached_property
    def _landed(self) -> dict[str | None, int]:
        return {landing.commit: count for count, landing in enumerate(self.landings, 1)}

    def lines(
        self, paths: Collection[str], base: str | None, now: int, judged: str | None
    ) -> dict[str, FilePast]:
        """The files as they are at `base`, a first-parent commit of the branch."""
        if not (paths and (landed := self._landed.get(base))):
            return {}
        history = LineHistory(self.replay.work, self.past.ignored(judged))
        if len(paths) >= MANY_FILES:
            for _, steps in self.replay.every_step(landed):
                history.take(steps)
        else:
            for steps in self.replay.steps_behind(paths, landed):
                history.take(steps)
        return {path: history.of(path, now) for path in paths}

    def units(self, path: str, base: str | None, now: int) -> Iterator[tuple[Unit, str]]:
        """The work on a file, newest first and none of it sweeping, with the name that the file had."""
        landed = self._landed.get(base, 0)
        while path:
            name, path = path, ""
            for index in reversed([i for i in self.replay.touching.get(name, ()) if i < landed]):
                for unit in reversed(self.landings[index].units):
                    for old, new, edited, *_ in unit.files:
                        if new == name:
                            if edited and unit.commits[0] in self.replay.work and unit.time >= now - WINDOW:
                                yield unit, name
                            if old != new:
                                path, landed = old or "/", index
                if path:
                    break

    def earlier_names(self, commit: str) -> dict[str, str]:
        """What the branch's renamed files were called at one of its commits."""
        names: dict[str, str] = {}
        later = self.landings[self._landed[commit] :] if commit in self._landed else ()
        for unit in (unit for landing in later for unit in landing.units):
            names |= {new: names.get(old, old) for old, new, *_ in unit.files if old and new and old != new}
        return names
