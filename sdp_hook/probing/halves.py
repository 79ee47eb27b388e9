"""The trial that takes out the whole source half of a change, and keeps its tests."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from sdp_hook import git
from sdp_hook.analysis.testing.cases import Case, cases_in
from sdp_hook.analysis.testing.names import is_test
from sdp_hook.diff.changes import FileEdit
from sdp_hook.diff.proposals import Moment, Proposal
from sdp_hook.diff.touched import touched_functions
from sdp_hook.errors import Unreadable
from sdp_hook.git.borrowing import commits_after
from sdp_hook.git.versions import Versions
from sdp_hook.history.past import Past
from sdp_hook.history.titles import title_of
from sdp_hook.metrics.measure import measure
from sdp_hook.metrics.values import OUTSIDE
from sdp_hook.probe_report import Gap
from sdp_hook.probing.patches import Edits, File
from sdp_hook.probing.pieces import SourceFile
from sdp_hook.probing.plans import Trial
from sdp_hook.probing.tree import own_files
from sdp_hook.sources.languages import any_language_of, language_of
from sdp_hook.sources.workspace import Workspace
from sdp_hook.support.text import check_shape, source_text

Read = Callable[[git.Entry], File]

CASES_NAMED = 3
# Prose and the settings of tools stay. Data and templates go, since a new test may be a test of those.
_STAYS = re.compile(
    r"""(?ix) ^\. | \.(?:md|markdown|rst|adoc)$
    | (?:^|/) (?:change|news|history|docs?/|readme|authors) [^.]* (?:\.txt)?$"""
)
_VERSION = re.compile(r"(?i)(?:\w+\s+){0,3}_*version_*\s+=\s+[\"']\d")
_RUST_TESTS = re.compile(rb"(?m)^#\[cfg\(test\)\]\s*(?:#\[.*\s*)*mod \w+ \{(?s:.*?)^\}")
_RUST_CASE = re.compile(rb"#\[(?:\w+::)?\w*test\b")
_DOCTEST = re.compile(rb"(?m)^[ \t]*+(?:>>> .*\n.*|//[/!].*\bassert.*)")


def _cases(path: str, file: File) -> list[Case]:
    with suppress(Unreadable, TimeoutError):
        check_shape(text := source_text(file.content))
        return cases_in(measure(path, text, with_tests=True), text)
    return []


def _new_cases(versions: Sequence[Versions], read: Read) -> Iterator[tuple[str, Edits]]:
    """Not those that were only renamed, or moved from another file."""
    sources = (each for each in versions if language_of(each.new.path))
    holders = [each for each in sources if is_test(each.new.path) or language_of(each.new.path) == "rust"]
    old = [(v.new.path, case) for v in holders if v.old.is_file for case in _cases(v.old.path, read(v.old))]
    names, bodies = {(path, *case.scope, case.name) for path, case in old}, {case.body for _, case in old}
    for entry in (each.new for each in holders if each.new.is_file):
        file = read(entry)
        source = SourceFile(entry.path, language_of(entry.path) or "", file.content)
        for case in _cases(entry.path, file):
            if not (case.is_skipped or (entry.path, *case.scope, case.name) in names or case.body in bodies):
                with suppress(Unreadable):
                    if trapped := source.trapped(case.head.number, case.lines[-1].number):
                        yield case.name, {entry.path: file._replace(content=trapped)}


def _fix_commit(workspace: Workspace, moment: Moment, paths: Sequence[str]) -> str | None:
    """What makes the change a fix. A branch goes by its first commit to the code, which later ones mend."""
    repository = workspace.require_repository()
    tip = moment.commit or git.find_commit(repository, "HEAD")
    if not (moment.base and tip and (own := commits_after(repository, moment.base, tip))):
        return None
    past = Past(workspace, tip, moment.now)
    files = past.lines(paths, Moment(tip, tip, moment.now)).values()
    known = {work.commit: work.is_fix for file in files for work in file.work}
    if first := next((commit for commit in own if commit in known), None):
        return first if known[first] else None
    # With no history to go by, there is still the message.
    for commit in commits_after(repository, moment.base, tip, paths)[:1]:
        return (
            commit if past.rules.verdict(commit, git.commit_messages(repository, [commit])[commit]) else None
        )
    return None


def _with_new_tests(path: str, old: File, new: File) -> File | None:
    """A file's old code with the tests that it now holds. None if we cannot part the two."""
    if not set(_DOCTEST.findall(new.content)) <= set(_DOCTEST.findall(old.content)):
        return None
    if language_of(path) != "rust":
        return old
    if _RUST_CASE.search(_RUST_TESTS.sub(b"", new.content)):
        return None
    if (tests := _RUST_TESTS.findall(new.content)) == _RUST_TESTS.findall(old.content):
        return old
    return old._replace(content=b"\n\n".join([_RUST_TESTS.sub(b"", old.content).rstrip(), *tests]) + b"\n")


def _source_half(workspace: Workspace, proposal: Proposal) -> list[Versions]:
    """Without what merely lies about in a work tree, such as logs and installed packages."""
    tracked = {entry.path for entry in git.index_entries(workspace.require_repository())}
    own = own_files(workspace.root, (each.new.path for each in proposal.versions))

    def belongs(each: Versions) -> bool:
        path = each.new.path
        is_known = bool(proposal.moment.commit) or each.old.has_blob or path in tracked
        if any_language_of(path):
            return is_known or path in own
        return is_known and not _STAYS.search(path)

    return [each for each in proposal.versions if not is_test(each.new.path) and belongs(each)]


def _taken_out(half: Sequence[Versions], read: Read) -> Edits | None:
    """None if it cannot be done without taking some of the new tests out too, or a submodule."""
    if any(git.SUBMODULE in (each.new.mode, each.old.mode) for each in half):
        return None
    edits: dict[str, File | None] = {each.new.path: None for each in half if each.new.has_blob}
    for new, old, _ in half:
        before = kept = read(old) if old.has_blob else File(b"")
        if new.is_file and language_of(new.path):
            if not (parted := _with_new_tests(new.path, before, read(new))):
                return None
            kept = parted
        if old.has_blob:
            edits[old.path] = kept
        elif kept != before:  # a new file that holds tests of its own
            return None
    return edits


def _edits_old_code(file: FileEdit, *, is_fix: bool) -> bool:
    """New functions alone do not, nor does a new version number. A fix may also add a row to a table."""
    edit = file.edit
    in_old_functions = [line for each in touched_functions(edit) if each.before for line in each.added]
    outside = [line for line in edit.added if is_fix and line.function == OUTSIDE and line.text[0] != "@"]
    return any(not _VERSION.match(line.text) for line in (*edit.removed, *in_old_functions, *outside))


def _gap_in(file: FileEdit) -> Gap:
    """It stands at the first line that the change writes."""
    lines = (*file.edit.added, *(hunk.anchor for hunk in file.edit.hunks if hunk.anchor))
    inside = next((line for line in lines if line.function != OUTSIDE), None)
    if inside is None:
        return Gap(file.path, lines[0].number if lines else 1, None, "change")
    return Gap(file.path, inside.number, file.edit.after.functions[inside.function].qualified_name, "change")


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
    fix = _fix_commit(workspace, proposal.moment, [file.path for file in edited])
    first = next((file for file in edited if _edits_old_code(file, is_fix=bool(fix))), None)
    if first is None:
        return None
    cases = list(islice(_new_cases(proposal.versions, read), CASES_NAMED))
    if not (fix or cases) or not (edits := _taken_out(_source_half(workspace, proposal), read)):
        return None
    entries = {each.new.path: each.new for each in proposal.versions}
    present = [(file, read(entries[file.path])) for file in edited]

    def breakages() -> Iterator[tuple[str, File]]:
        for (path, _, edit), file in present:
            yield path, file._replace(content=SourceFile(path, edit.language, file.content).broken())

    gap = _gap_in(first)
    if fix:
        message = git.commit_messages(workspace.require_repository(), [fix])[fix]
        gap = gap._replace(kind="fix", fix=fix, fix_subject=title_of(message))
    return Trial(gap, tests[first.path], lambda: edits, breakages, cases)
