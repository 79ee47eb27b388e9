"""One risk for a whole change, how closely to read it, and why.

`skim` says that we looked. It needs every changed file to be source that we scored, a test that loses
nothing, or prose or a picture.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from sdp_hook import git
from sdp_hook.analysis.contents import Contents, open_contents
from sdp_hook.analysis.testing.names import is_test, may_hold_tests
from sdp_hook.diff.proposals import Proposal
from sdp_hook.git.versions import Versions
from sdp_hook.report import Finding, LostTest, Verdict, is_within
from sdp_hook.sources.languages import any_language_of
from sdp_hook.sources.selection import matcher
from sdp_hook.sources.workspace import Workspace

if TYPE_CHECKING:
    from sdp_hook.model.card import Model

# Build tools read `.txt` files too, so one is prose only if its name or its folder says so.
_PROSE_OR_PICTURE = r"""(?ix)
    \.(?:md|markdown|rst|adoc|asciidoc|rdoc|png|jpe?g|gif|webp|avif|svg|ico|bmp)$
    | (?:^|/)(?:readme|licen[cs]e|copying|notice|authors|contributors|changelog|changes|history|news)
      (?:-\w+)?(?:\.txt)?$
    | (?:^|/)(?:docs?|documentation|changelog[\w.]*|changes|news\w*)/(?:.*/)?
      (?![^/]*(?:requirements|constraints|cmakelists))[^/]*\.txt$"""


def _in_scope(proposal: Proposal, scopes: frozenset[str]) -> list[Versions]:
    return [each for each in proposal.versions if is_within(each.new.path, scopes)]


def _is_prose(entry: git.Entry) -> bool:
    is_plain_file = entry.mode == git.ABSENT or (entry.is_file and entry.mode != git.EXECUTABLE)
    return is_plain_file and re.search(_PROSE_OR_PICTURE, entry.path) is not None


def _loses_nothing(contents: Contents, test: Versions) -> bool:
    from sdp_hook.analysis.testing.weakening import may_weaken

    if test.old.mode == git.ABSENT or test.old.blob == test.new.blob:
        return True
    before, after = contents.of(test.old), contents.of(test.new)
    return before is not None and after is not None and not may_weaken(test.new.path, before, after)


def _keeps_own_tests(contents: Contents, source: Versions) -> bool:
    """A Rust file's tests stand at its end, so all that follows the first of them is taken for tests."""
    from sdp_hook.analysis.testing.weakening import may_weaken

    texts = (
        re.split(r"#\[(?:cfg\(.*)?(?:\w+::)?test\b", contents.of(e) or "", maxsplit=1)
        for e in (source.old, source.new)
    )
    return not may_weaken(source.new.path, *("".join(parts[1:]) for parts in texts))


def _unseen(contents: Contents, versions: Sequence[Versions], scored: Collection[str]) -> Iterator[str]:
    """For each file that rules out a skim whatever the scores, the reason."""
    for each in versions:
        new, old = each.new, each.old
        if is_test(old.path) and is_test(new.path):
            if new.mode == git.ABSENT:
                yield f"deletes the test file {old.path}"
            elif not _loses_nothing(contents, each):
                yield f"may weaken the tests in {new.path}"
        elif new.path in scored:
            if may_hold_tests(new.path) and not _keeps_own_tests(contents, each):
                yield f"may weaken the tests in {new.path}"
        elif not (_is_prose(old) and _is_prose(new)):
            is_gone = new.mode == git.ABSENT and any_language_of(old.path)
            yield f"deletes {old.path}" if is_gone else f"changes {new.path}, which was not read"


def _careful_paths(workspace: Workspace, versions: Sequence[Versions]) -> list[str]:
    patterns = workspace.settings.careful
    paths = (entry.path for each in versions for entry in (each.new, each.old)) if patterns else ()
    return [f"changes {path}, which is set as careful" for path in paths if matcher(patterns)(path)][:1]


def _first_and_count(reasons: Sequence[str]) -> list[str]:
    return [f"{reasons[0]} (and {len(reasons) - 1:,} more like it)"] if len(reasons) > 1 else list(reasons)


def reasons_not_to_skim(
    workspace: Workspace, versions: Sequence[Versions], scored: Collection[str]
) -> list[str]:
    """Those that rest on which files changed, and not on any score."""
    with open_contents(workspace.require_repository()) as contents:
        return _careful_paths(workspace, versions) or _first_and_count([*_unseen(contents, versions, scored)])


def without_source(workspace: Workspace, proposal: Proposal, scopes: frozenset[str]) -> Verdict:
    """For a change with no file to score."""
    return verdict_on(workspace, proposal, scopes)


def _doubts(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings:
        if finding.level != "low":
            yield f"{finding.path} is {finding.level}"
        elif finding.change and finding.change.moved:
            yield f"moves code in {finding.path}"


def verdict_on(
    workspace: Workspace,
    proposal: Proposal,
    scopes: frozenset[str],
    findings: Sequence[Finding] = (),
    model: "Model | None" = None,
    lost_tests: Sequence[LostTest] = (),
    doubts: Sequence[str] = (),
) -> Verdict:
    """`doubts` are the caller's own reasons against a skim."""
    versions, risk, is_high, is_slight = _in_scope(proposal, scopes), 0.0, False, True
    if model:
        from sdp_hook.model.whole import whole_of, whole_risk

        whole = whole_of(model)
        risk = whole_risk([f.risk for f in findings if f.lines_to_review], whole.weight_of_others)
        is_high, is_slight = risk >= model.thresholds["high"], risk < whole.skim_below
    careful = [
        *["reverts a fix"] * any(finding.undone for finding in findings),
        *["drops a fix's test"] * bool(lost_tests),
        *_careful_paths(workspace, versions),
        *["high risk"] * is_high,
    ]
    if careful:
        return Verdict(risk, "careful", careful)
    against = [
        *doubts,
        *reasons_not_to_skim(workspace, versions, {finding.path for finding in findings}),
        *([*_doubts(findings)][:1] or ["too risky to skim"] * (not is_slight)),
    ]
    if against:
        return Verdict(risk, "normal", against)
    if findings:
        return Verdict(risk, "skim", ["low risk, and all of it was read"])
    return Verdict(risk, "skim", ["only prose, pictures or added tests" if versions else "nothing changed"])
