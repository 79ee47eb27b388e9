"""The trial that takes out the whole source half of a change, and keeps its tests."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

from sdp_hook import git
from sdp_hook.analysis.testing.cases import Case, cases_in
from sdp_hook.analysis.testing.names import is_test
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.proposals import Proposal
from sdp_hook.diff.touched import touched_functions
from sdp_hook.errors import Unreadable
from sdp_hook.git.borrowing import commits_to
from sdp_hook.git.versions import Versions
from sdp_hook.history.fix_rules import FixRules
from sdp_hook.history.titles import title_of
from sdp_hook.metrics.measure import measure
from sdp_hook.probe_report import Gap
from sdp_hook.probing.patches import Edits, File
from sdp_hook.probing.pieces import SourceFile
from sdp_hook.probing.trial import Trial
from sdp_hook.sources.languages import any_language_of, language_of
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.text import check_shape, source_text

Read = Callable[[git.Entry], File]

CASES_NAMED = 3
# Prose and the settings of tools stay. Data and templates go, since a new test may be a test of those.
_STAYS = re.compile(
    r"(?i)^\.|\.(?:md|markdown|rst|adoc)$|(?:^|/)(?:change|news|history|docs?/|readme|authors)[^.]*(?:\.txt)?$"
)
_RUST_TESTS = re.compile(rb"(?m)^#\[cfg\(test\)\]\s*(?:#\[.*\s*)*mod \w+ \{(?s:.*?)^\}")
_DOCTEST = re.compile(rb"(?m)^\s*(?:>>> .*\n.*|//[/!].*\bassert.*)")


def _cases(path: str, file: File) -> list[Case]:
    with suppress(Unreadable, TimeoutError):
        check_shape(text := source_text(file.content))
        return cases_in(measure(path, text, with_tests=True), text)
    return []


def _new_cases(versions: Sequence[Versions], read: Read) -> Iterator[tuple[str, Edits]]:
    """Not those that were only renamed, or moved from another file."""
    holders = [v for v in versions if is_test(v.new.path) or language_of(v.new.path) == "rust"]
    holders = [each for each in holders if language_of(each.new.path)]
    old = [case for each in holders if each.old.is_file for case in _cases(each.old.path, read(each.old))]
    names, bodies = {(case.scope, case.name) for case in old}, {case.body for case in old}
    for entry in (each.new for each in holders if each.new.is_file):
        file = read(entry)
        source = SourceFile(entry.path, language_of(entry.path) or "", file.content)
        for case in _cases(entry.path, file):
            if not (case.is_skipped or (case.scope, case.name) in names or case.body in bodies):
                with suppress(Unreadable):
                    if trapped := source.trapped(case.head.number, case.lines[-1].number):
                        yield case.name, {entry.path: file._replace(content=trapped)}


def _as_fix(workspace: Workspace, proposal: Proposal, paths: Sequence[str]) -> tuple[str, str] | None:
    """A fix's commit and subject. A branch goes by its first commit to the code, which later ones mend."""
    repository, (base, commit, _), rules = (
        workspace.require_repository(),
        proposal.moment,
        FixRules(workspace),
    )
    tip = commit or git.find_commit(repository, "HEAD")
    commits = commits_to(repository, paths, base, tip) if base and tip else []
    if not commits:
        return None
    message = git.commit_messages(repository, commits[:1])[commits[0]]
    return (commits[0], title_of(message)) if rules.verdict(commits[0], message) else None


def _with_new_tests(path: str, old: File, new: File) -> File | None:
    """A file's old code with the tests that it now holds. None if we cannot part the two."""
    if not set(_DOCTEST.findall(new.content)) <= set(_DOCTEST.findall(old.content)):
        return None
    if language_of(path) != "rust":
        return old
    code = _RUST_TESTS.sub(b"", old.content)
    if re.search(rb"#\[(?:\w+::)?\w*test\b", _RUST_TESTS.sub(b"", new.content)):
        return None
    before, after = _RUST_TESTS.findall(old.content), _RUST_TESTS.findall(new.content)
    return old if before == after else old._replace(content=b"\n".join([code.rstrip(), b"", *after, b""]))


def _taken_out(versions: Sequence[Versions], read: Read) -> Edits | None:
    half = [
        v
        for v in versions
        if not is_test(v.new.path) and (any_language_of(v.new.path) or not _STAYS.search(v.new.path))
    ]
    if any(git.SUBMODULE in (each.new.mode, each.old.mode) for each in half):
        return None
    edits: dict[str, File | None] = {each.new.path: None for each in half if each.new.has_blob}
    for new, old, _ in half:
        before = read(old) if old.has_blob else None
        if new.is_file and language_of(new.path):
            kept = _with_new_tests(new.path, before or File(b""), read(new))
            if kept is None or (before is None and kept.content):
                return None
            before = before and kept
        if before:
            edits[old.path] = before
    return edits


def _edits_old_code(file: FileEdit) -> bool:
    in_old_function = any(each.before for each in touched_functions(file.edit) if each.added)
    return file.old_path is not None and (bool(file.edit.removed) or in_old_function)


def whole_change(
    workspace: Workspace,
    proposal: Proposal,
    files: Sequence[FileEdit],
    read: Read,
    tests: Mapping[str, Sequence[str]],
) -> Trial | None:
    """For a fix, or a change that adds a test case beside an edit to old code. `files` are riskiest first."""
    edited = [file for file in files if file.old_path and file.edit.hunks]
    if not edited:
        return None
    fix = _as_fix(workspace, proposal, [file.path for file in edited])
    first = next(filter(_edits_old_code, edited), edited[0] if fix else None)
    if first is None:
        return None
    cases = list(zip(range(CASES_NAMED), _new_cases(proposal.versions, read), strict=False))
    if not (fix or cases) or not (edits := _taken_out(proposal.versions, read)):
        return None
    entries = {each.new.path: each.new for each in proposal.versions}

    def breakages() -> Iterator[tuple[str, File]]:
        for file in edited:
            whole = read(entries[file.path])
            yield (
                file.path,
                whole._replace(content=SourceFile(file.path, file.edit.language, whole.content).broken()),
            )

    hunk = first.edit.hunks[0]
    line = hunk.added[0] if hunk.added else hunk.anchor
    function = (
        first.edit.after.functions[line.function].qualified_name if line and line.function >= 0 else None
    )
    gap = Gap(first.path, line.number if line else 1, function, "fix" if fix else "change")
    if fix:
        gap = gap._replace(fix=fix[0], fix_subject=fix[1])
    return Trial(gap, tests[first.path], lambda: edits, breakages, [case for _, case in cases])
