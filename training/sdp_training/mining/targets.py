"""What to mine: a local repository, a URL, or a list of either."""

import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from sdp_hook import git
from sdp_hook.errors import SdpError, Unreadable
from sdp_hook.git.repository import git_program
from sdp_hook.sources.settings_files import load_settings
from sdp_hook.sources.workspace import Workspace, find_workspace
from sdp_hook.support.text import read_file, source_text
from sdp_training import NEEDS_TRAIN_EXTRA
from sdp_training.data.table_cells import name_key
from sdp_training.data.table_files import split_csv

GITHUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")
URL = re.compile(r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
SPLITS = ("train", "test")


@dataclass(frozen=True)
class Target:
    name: str  # "owner/project", never an address that could hold a password
    location: str | Path  # a URL, or a folder
    commit: str = "HEAD"
    split: str = "train"  # or "test", for a repository that models must not learn from

    @property
    def slug(self) -> str:
        return re.sub(r"[^\w.+-]", "_", self.name.replace("/", "+")).strip(".") or "repository"


def _target(written: str, base: Path) -> Target:
    if URL.match(written):
        path = re.sub(r"^(?:\w+://[^/]*|[^:]*:)", "", written).rstrip("/").removesuffix(".git")
        return Target("/".join(path.strip("/").split("/")[-2:]), written)
    folder = (base / written).resolve()
    if folder.is_dir():
        return Target(written if GITHUB_NAME.fullmatch(written) else folder.name, folder)
    raise SdpError(f"{written} is neither a file, a folder nor a repository's URL")


def _rows(path: Path) -> list[dict[str, str]]:
    try:
        grid = split_csv(source_text(read_file(path)), lambda cells: "repo" in map(name_key, cells))
    except (Unreadable, SdpError) as error:
        raise SdpError(f"{path}: {error}") from error
    if grid is None:
        raise SdpError(f"{path} needs a column named repo, and may have ones named commit and split")
    names = [name_key(name) for name in grid.header]
    return [dict(zip(names, record.cells, strict=False)) for record in grid.records]


def _listed(path: Path) -> list[Target]:
    targets = []
    for row in _rows(path):
        if not (written := row.get("repo")):
            continue
        split = row.get("split", "").lower() or "train"
        if split not in SPLITS:
            raise SdpError(f"{path}: the split of a repository is train or test, not {row['split']}")
        if GITHUB_NAME.fullmatch(written) and not (path.parent / written).is_dir():
            written = f"https://github.com/{written}"
        targets.append(
            replace(_target(written, path.parent), commit=row.get("commit") or "HEAD", split=split)
        )
    slugs = [target.slug for target in targets]
    if len(set(slugs)) < len(slugs) or not slugs:
        raise SdpError(f"{path} must list at least one repository, and no two with the same name")
    return targets


def targets_in(written: str) -> list[Target]:
    return _listed(Path(written)) if Path(written).is_file() else [_target(written, Path())]


def _clone(target: Target, folder: Path) -> None:
    try:
        import git as gitpython
    except ModuleNotFoundError:
        raise SdpError(f"a URL {NEEDS_TRAIN_EXTRA}. Or clone {target.name}, and name its folder") from None

    gitpython.refresh(git_program())
    draft = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        with gitpython.Repo.clone_from(
            target.location, draft, no_checkout=True, env={"GIT_TERMINAL_PROMPT": "0"}
        ) as clone:
            clone.git.read_tree("--end-of-options", target.commit)  # git reads attributes from the index
    except gitpython.GitCommandError as error:
        cause = re.sub(r"//[^/@\s]*@", "//", str(error.stderr)).strip(" '\n").rpartition("fatal: ")[2]
        raise SdpError(f"could not clone {target.name}: {cause.partition(chr(10))[0]}") from None
    draft.rename(folder)


def local_copy(target: Target, clones: Path) -> Path:
    """A folder as it is; a URL cloned once, without a work tree."""
    if isinstance(target.location, Path):
        if not target.location.is_dir():
            raise SdpError(f"{target.location} is not on the machine that mines it: list its URL instead")
        return target.location
    folder = clones / target.slug
    if not folder.exists():
        _clone(target, folder)
    return folder


def open_target(
    target: Target, clones: Path, fix_pattern: str | None, jobs: int = 1
) -> tuple[Workspace, str]:
    """The workspace, with the repository's own settings, and the commit to mine up to."""
    workspace = find_workspace([local_copy(target, clones)])
    head = git.require_commit(workspace.require_repository(), target.commit)
    settings = load_settings(workspace.root)
    settings = settings._replace(fix_pattern=fix_pattern or settings.fix_pattern)
    return workspace._replace(settings=settings, jobs=jobs), head
