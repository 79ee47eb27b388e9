"""Which files a change takes out of sight by moving them, or by editing the rules."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from posixpath import basename

from sdp_hook import git
from sdp_hook.errors import SdpError, Unreadable
from sdp_hook.git.versions import Versions
from sdp_hook.sources.selection import Ruling, Selection, rulings
from sdp_hook.sources.settings_files import SETTINGS_FILES, find_table, settings_from
from sdp_hook.sources.work_tree import IN_WORK_TREE, is_rule_file, read_entry
from sdp_hook.sources.workspace import Workspace


def _rulings_under(
    workspace: Workspace, blobs: git.Blobs, rules: Mapping[str, git.Entry | None], paths: Sequence[str]
) -> dict[str, Ruling]:
    """As if the rule files held these entries. git takes any other `.gitattributes` from the index."""
    repository, selection = workspace.require_repository(), workspace.selection
    if not rules:
        return rulings(selection, repository, paths)
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as name:
        folder = Path(name).resolve()
        standing = {path: None for path in SETTINGS_FILES if path not in rules}
        for path, entry in {**standing, **rules}.items():
            file = (folder / path).resolve()
            if not file.is_relative_to(folder):  # a crafted tree can hold `..`
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            if basename(path) not in SETTINGS_FILES:
                file.touch()
            with suppress(Unreadable):
                if entry or path in standing:
                    file.write_bytes(
                        read_entry(repository.root, blobs, entry or git.Entry(path, "", IN_WORK_TREE))
                    )
        if not rules.keys().isdisjoint(SETTINGS_FILES):
            selection = Selection()
            with suppress(SdpError):
                selection = Selection(*settings_from(find_table(folder)).patterns)
        return rulings(selection, repository.with_work_tree(folder), paths)


def newly_left_out(
    workspace: Workspace, blobs: git.Blobs, listed: Sequence[Versions], left_out: Sequence[Versions]
) -> set[str]:
    """Those of `left_out` that the rules before the change let through, and the rules after it do not."""
    pairs = [(versions.old, versions.new) for versions in listed]
    edited = [pair for pair in pairs if any(is_rule_file(entry.path) for entry in pair)]
    suspects = [versions for versions in left_out if edited or versions.old.path != versions.new.path]
    if not suspects:
        return set()
    absent = dict.fromkeys(entry.path for pair in edited for entry in pair if is_rule_file(entry.path))

    def judged(entries: Sequence[git.Entry], paths: Sequence[str]) -> list[bool]:
        present = {entry.path: entry for entry in entries if entry.path in absent and entry.is_file}
        found = _rulings_under(workspace, blobs, absent | present, paths)
        return [found[path].reason_to_skip is None for path in paths]

    before = judged([old for old, _ in edited], [versions.old.path for versions in suspects])
    after = judged([new for _, new in edited], [versions.new.path for versions in suspects])
    return {v.new.path for v, was, still in zip(suspects, before, after, strict=True) if was and not still}
