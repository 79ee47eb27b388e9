"""Where and how one run works: its repository, settings, cache and cores."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sdp_hook import git
from sdp_hook.errors import SdpError
from sdp_hook.settings import Settings
from sdp_hook.sources.selection import Selection

if TYPE_CHECKING:
    from sdp_hook.support.cache import Cache

# More workers than this wait on the one process that feeds them.
MAX_DEFAULT_JOBS = 8


class Workspace(NamedTuple):
    root: Path
    repository: git.Repository | None
    settings: Settings = Settings()
    use_cache: bool = True
    jobs: int = 1
    use_history: bool = True
    why_no_repository: str = "this is not a git repository"
    measured_at: str | None = None  # the commit that coverage reports measured, if not the work tree
    notes: tuple[str, ...] = ()  # for every report

    @property
    def cache(self) -> "Cache":
        # Imported late: a commit with no source files needs no database.
        from sdp_hook.support.cache import Cache

        if self.repository and self.use_cache:
            return Cache(
                self.repository.common_dir / "sdp-hook" / "cache.sqlite", self.repository.replacements
            )
        return Cache()

    @property
    def selection(self) -> Selection:
        return Selection(*self.settings.patterns)

    def with_coverage(self, reports: tuple[Path, ...]) -> "Workspace":
        return self._replace(settings=self.settings._replace(coverage=reports))

    def require_repository(self) -> git.Repository:
        if self.repository is None:
            raise SdpError(f"cannot read commits in {self.root}: {self.why_no_repository}")
        return self.repository

    def relative(self, path: Path) -> str:
        """As git would name it. The root itself is the empty string."""
        if not (real := _real(path)).is_relative_to(self.root):
            raise SdpError(f"{path} is outside {self.root}: scan one repository at a time")
        return "/".join(real.relative_to(self.root).parts)

    @property
    def ignores_case(self) -> bool:
        """Whether `SRC` and `src` name the same folder here, as they usually do on Windows and macOS."""
        name = ".GIT" if self.repository else f"../{self.root.name.swapcase()}"
        return os.path.lexists(self.root / name)

    def shown(self, path: str) -> str:
        """How a report names a path: from the repository's root or, outside one, from the current folder."""
        if self.repository or self.root.anchor != Path.cwd().anchor:
            return path
        return Path(os.path.relpath(self.root / path, Path.cwd().resolve())).as_posix()


def _real(path: Path) -> Path:
    """A link to a file keeps its own name, so that it is reported as a link."""
    return path.resolve() if path.is_dir() else Path(os.path.realpath(path.parent)) / path.name


def _folder_of(path: Path) -> Path:
    real = _real(path)
    return next(folder for folder in (real, *real.parents) if folder.is_dir())


def default_jobs() -> int:
    return min(os.cpu_count() or 1, MAX_DEFAULT_JOBS)


def find_workspace(paths: Sequence[Path]) -> Workspace:
    """With default settings: `api.open_workspace` reads the user's own."""
    folders = [_folder_of(path) for path in paths] or [Path.cwd().resolve()]
    cause = "this is not a git repository"
    try:
        if repository := git.find_repository(min(folders, key=lambda folder: len(folder.parts))):
            return Workspace(repository.root, repository)
    except FileNotFoundError:
        cause = "git is not on the PATH"
    except git.GitError as error:
        cause = str(error)
    inside = all(folder.is_relative_to(Path.cwd().resolve()) for folder in folders)
    root = Path.cwd().resolve() if inside else Path(os.path.commonpath(folders))
    return Workspace(root, None, why_no_repository=cause)
