"""Precision and recall of the fixes that we would cite, on commits whose kind their maintainers recorded.

    python benchmarks/fix_labels.py pytest aiohttp tox rubocop rocksdb commons-lang --typed bpmn-js

The folders are clones. A label is the kind of a changelog fragment that the commit adds or, in commons-lang,
the type of its entry in src/changes/changes.xml. For a project given with `--typed`, it is the type that
starts the commit's title, as in `fix:`. Each is hidden from the rules. A changelog that is compiled from
fragments at a release is not hidden, so there the test is whether an entry leads us back to its commit.

The rules were tuned on the commits whose hash is even.
"""

import re
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch
from xml.etree import ElementTree

from sdp_hook import git
from sdp_hook.git.patches import FilePatch, commit_patches
from sdp_hook.history import evidence
from sdp_hook.history.fix_patches import repairs_a_bug
from sdp_hook.history.fix_rules import FRAGMENT_FIX, FixRules, is_guess
from sdp_hook.history.fragments import kind_of, kinds_say_fix
from sdp_hook.history.log import SWEEPING, WINDOW, YEAR, Unit
from sdp_hook.history.past import Past
from sdp_hook.history.titles import title_of
from sdp_hook.sources.workspace import Workspace, find_workspace

YEARS = 6
CHANGES_XML = "src/changes/changes.xml"
REFERENCE = r"#\d+|[A-Z]+-\d+"
TYPE = r"(?m)^(fix|feat|perf|refactor|chore|docs|style|test|deps|ci|build)(?:\([^)]*\))?!?: "
FRAGMENT = r"(?i)^(?:docs/)?(?:changelog|changes|unreleased_history)/"
# RocksDB has kinds of its own, which our rules do not know.
OTHER_FRAGMENT = r"^unreleased_history/(?:behavior|public_api|performance)"


class Label(NamedTuple):
    unit: Unit
    is_fix: bool


class Case(NamedTuple):
    project: str
    label: Label
    title: str
    by_message: bool
    by_all_rules: bool


def types_by_reference(changes: Path) -> dict[str, set[str]]:
    """An entry is often written in a later commit, and then names the ticket or the pull request."""
    found: dict[str, set[str]] = {}
    for action in ElementTree.parse(changes).iterfind(".//{*}action") if changes.is_file() else ():
        for reference in re.findall(REFERENCE, " ".join([action.get("issue", ""), *action.itertext()])):
            found.setdefault(reference, set()).add(action.get("type", ""))
    return found


def types_added(patches: Sequence[FilePatch]) -> set[str]:
    def types(lines: Sequence[bytes]) -> Counter[str]:
        return Counter(re.findall(r'<action[^>]*type="(\w+)"', b"".join(lines).decode("latin-1")))

    hunks = [hunk for each in patches for hunk in each.hunks]
    added = types([line for hunk in hunks for line in hunk.added])
    return set(added - types([line for hunk in hunks for line in hunk.removed]))


def citable_units(workspace: Workspace, years: int = YEARS) -> list[Unit]:
    """The units of work that edit source files, but not too many. Oldest first."""
    repository = workspace.require_repository()
    head = git.require_commit(repository, "HEAD")
    since = git.commit_time(repository, head) - years * YEAR
    landings = [each for each in Past(workspace, head, since + WINDOW).landings if each.time >= since]
    return [unit for landing in landings for unit in landing.units if 0 < unit.width <= SWEEPING]


def labels_in(workspace: Workspace, units: Sequence[Unit], *, typed: bool = False) -> Iterator[Label]:
    """The units that their maintainers labelled."""
    repository, parents = workspace.require_repository(), {unit.commit: unit.parent for unit in units}
    messages = git.commit_messages(repository, list(parents))
    if typed:
        types = ((unit, re.match(TYPE, title_of(messages[unit.commit]))) for unit in units)
        yield from (Label(unit, found[1] == "fix") for unit, found in types if found)
        return
    changed = git.commit_differences(repository, parents, lambda path, mode: re.match(FRAGMENT, path))
    entries = commit_patches(repository, parents, [CHANGES_XML])
    referenced = types_by_reference(repository.root / CHANGES_XML)
    seen: set[frozenset[str]] = set()
    for unit in units:
        added = (new.path for old, new in changed[unit.commit] if not old.is_file)
        fragments = frozenset(path for path in added if kind_of(path) or re.match(OTHER_FRAGMENT, path))
        references = re.findall(REFERENCE, title_of(messages[unit.commit]))
        kinds = types_added(entries[unit.commit]) or {k for r in references for k in referenced.get(r, ())}
        kinds |= {kind_of(path) or "changed" for path in fragments}
        # A backport adds the same fragments again, and would count twice, perhaps in both halves.
        if kinds and fragments not in seen:
            yield Label(unit, bool(kinds_say_fix(kinds)))
        if fragments:
            seen.add(fragments)


@contextmanager
def labels_hidden(shown: Callable[[str], str]) -> Iterator[None]:
    """The rules see no fragment, and only what is shown of each message."""
    evidence_in, commit_graph = evidence.evidence_in, git.commit_graph

    def other_evidence(repository: git.Repository, changed: Mapping[str, Sequence[git.Difference]]) -> Any:
        others = {c: [d for d in own if not re.match(FRAGMENT, d.new.path)] for c, own in changed.items()}
        return evidence_in(repository, others)

    def graph_as_shown(*arguments: Any) -> dict[str, git.Commit]:
        return {name: c._replace(message=shown(c.message)) for name, c in commit_graph(*arguments).items()}

    with (
        patch.object(evidence, "evidence_in", other_evidence),
        patch.object(git, "commit_graph", graph_as_shown),
    ):
        yield


def borne_out(workspace: Workspace, units: Sequence[Unit]) -> set[str]:
    """Those whose patches do not disprove a fix."""
    found = set()
    for start in range(0, len(units), 100):
        batch = units[start : start + 100]
        paths = {path for unit in batch for file in unit.files for path in file[:2]}
        parents = {unit.commit: unit.parent for unit in batch}
        judged = set(filter(workspace.selection.admits, paths))
        patches = commit_patches(workspace.require_repository(), parents, judged)
        found |= {commit for commit, own in patches.items() if repairs_a_bug(own)}
    return found


def cases_in(folder: Path, *, typed: bool) -> Iterator[Case]:
    def shown(message: str) -> str:
        return re.sub(TYPE, "", message) if typed else message

    workspace = find_workspace([folder])._replace(use_cache=False)
    with labels_hidden(shown):
        units = citable_units(workspace)
    assert all(unit.verdict != FRAGMENT_FIX for unit in units), "the rules have seen a label"
    labels, rules = list(labels_in(workspace, units, typed=typed)), FixRules(workspace)
    units = [label.unit for label in labels]
    written = git.commit_messages(workspace.require_repository(), [unit.commit for unit in units])
    messages = {commit: shown(message) for commit, message in written.items()}
    guessed = {
        u.commit for u in units if rules.verdict(u.commit, messages[u.commit], is_merge=len(u.commits) > 1)
    }
    repairs = borne_out(workspace, [u for u in units if u.commit in guessed or is_guess(u.verdict)])
    for label in labels:
        commit, verdict = label.unit.commit, label.unit.verdict
        by_all_rules = commit in repairs if is_guess(verdict) else bool(verdict)
        by_message = commit in guessed and commit in repairs
        yield Case(folder.name, label, title_of(messages[commit]), by_message, by_all_rules)


RULES: Mapping[str, Callable[[Case], bool]] = {
    '"fix" is in the title': lambda case: "fix" in case.title.lower(),
    "message and patch": lambda case: case.by_message,
    "those and the changelog": lambda case: case.by_all_rules,
}


def show(name: str, cases: Sequence[Case]) -> None:
    fixes = sum(case.label.is_fix for case in cases)
    print(f"{name}: {len(cases)} commits, {fixes} of them fixes")
    for rule, calls_a_fix in RULES.items():
        cited = [case.label.is_fix for case in cases if calls_a_fix(case)]
        shares = f"precision {sum(cited) / (len(cited) or 1):.3f}, recall {sum(cited) / (fixes or 1):.3f}"
        print(f"  {rule}: {sum(cited)} right of {len(cited)}, {shares}")


def main() -> None:
    parser = ArgumentParser(description="Precision and recall of cited fixes on maintainers' labels.")
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--typed", action="append", default=[], type=Path, help="labelled by titles' types")
    arguments = parser.parse_args()
    folders = [*arguments.folders, *arguments.typed]
    cases = [case for each in folders for case in cases_in(each.resolve(), typed=each in arguments.typed)]
    held_out = [case for case in cases if int(case.label.unit.commit, 16) % 2]
    show("tuning half", [case for case in cases if not int(case.label.unit.commit, 16) % 2])
    show("held-out half", held_out)
    for project in dict.fromkeys(case.project for case in cases):
        show(f"held out, {project}", [case for case in held_out if case.project == project])


if __name__ == "__main__":
    main()
