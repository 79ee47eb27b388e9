"""What to mine: a local repository, a URL, or a list of either."""

import csv
import io
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from sdp_hook.errors import SdpError, Unreadable
from sdp_hook.support.text import read_file, source_text

GITHUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")
URL = re.compile(r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
HEADER = re.compile(r"""(?im)^(?:[^\n]*[,;\t])?[" ]*repo[" ]*(?:[,;\t]|$)""")


@dataclass(frozen=True)
class Target:
    name: str  # "owner/project", never an address that could hold a password
    location: str | Path  # a URL, or a folder
    commit: str = "HEAD"

    @property
    def slug(self) -> str:
        return re.sub(r"[^\w.+-]", "_", self.name.replace("/", "+")).strip(".") or "repository"


def _target(written: str, base: Path, commit: str = "") -> Target:
    commit = commit or "HEAD"
    if URL.match(written):
        path = re.sub(r"^(?:\w+://[^/]*|[^:]*:)", "", written).rstrip("/").removesuffix(".git")
        return Target("/".join(path.strip("/").split("/")[-2:]), written, commit)
    folder = (base / written).resolve()
    if folder.is_dir():
        return Target(written if GITHUB_NAME.fullmatch(written) else folder.name, folder, commit)
    raise SdpError(f"{written} is neither a folder, a repository's URL nor a list of repositories")


def _listed(path: Path) -> list[Target]:
    try:
        text = source_text(read_file(path))
    except Unreadable as error:
        raise SdpError(f"{path}: {error}") from error
    header = HEADER.search(text)
    if header is None:
        raise SdpError(f"{path} needs a column named repo, and may have one named commit")
    table = text[header.start() :]
    separator = max(",;\t", key=table.partition("\n")[0].count)
    names, *rows = (
        [cell.strip() for cell in row] for row in csv.reader(io.StringIO(table), delimiter=separator)
    )
    targets = []
    for row in (dict(zip(map(str.lower, names), cells, strict=False)) for cells in rows):
        written, commit = row.get("repo", ""), row.get("commit", "")
        if GITHUB_NAME.fullmatch(written) and not (path.parent / written).is_dir():
            written = f"https://github.com/{written}"
        if written:
            targets.append(_target(written, path.parent, commit))
    slugs = [target.slug for target in targets]
    if len(set(slugs)) < len(slugs) or not slugs:
        raise SdpError(f"{path} must list at least one repository, and no two with the same name")
    return targets


def targets_in(written: str) -> list[Target]:
    return _listed(Path(written)) if Path(written).is_file() else [_target(written, Path())]


def local_copy(target: Target, clones: Path) -> Path:
    """A folder as it is; a URL cloned once, without a work tree."""
    import git  # GitPython

    if isinstance(target.location, Path):
        return target.location
    folder = clones / target.slug
    if not folder.exists():
        draft = folder.with_name(f".{folder.name}.partial")
        shutil.rmtree(draft, ignore_errors=True)
        try:
            with git.Repo.clone_from(
                target.location, draft, no_checkout=True, env={"GIT_TERMINAL_PROMPT": "0"}
            ) as clone:
                clone.git.read_tree("--end-of-options", target.commit)  # git reads attributes from the index
        except git.GitCommandError as error:
            cause = re.sub(r"//[^/@\s]*@", "//", str(error.stderr)).strip(" '\n").rpartition("fatal: ")[2]
            raise SdpError(f"could not clone {target.name}: {cause.partition(chr(10))[0]}") from None
        draft.rename(folder)
    return folder
