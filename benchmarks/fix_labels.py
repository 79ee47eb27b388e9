"""Precision of the fixes that we would cite, on commits whose kind their maintainers wrote in a changelog.

    python benchmarks/fix_labels.py pytest aiohttp tox commons-lang [--released OLD/bin/python]

The folders are clones at the commits that docs/fixes.md lists. A label is the kind of a changelog fragment
that the commit adds or, in commons-lang, the type of its entry in src/changes/changes.xml. No rule here sees
either. The rules were tuned on the commits whose hash is even.
"""

import json
import re
import subprocess
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from sdp_hook import git
from sdp_hook.git.diffs import differences_and_gaps
from sdp_hook.git.patches import FilePatch, commit_patches
from sdp_hook.history.fix_patches import repairs_a_bug
from sdp_hook.history.fix_rules import FixRules
from sdp_hook.history.fragments import fragments_say_fix, kind_of
from sdp_hook.history.log import SWEEPING, WINDOW, YEAR
from sdp_hook.history.past import Past
from sdp_hook.history.titles import title_of
from sdp_hook.sources.workspace import find_workspace

YEARS = 6
CHANGES_XML = "src/changes/changes.xml"
REFERENCE = r"#\d+|[A-Z]+-\d+"
RELEASED_RULES = """
import json, sys
from sdp_hook.history.fixes import is_fix, merge_is_fix
print(json.dumps([bool((merge_is_fix if merge else is_fix)(text)) for text, merge in json.load(sys.stdin)]))
"""


class Case(NamedTuple):
    project: str
    commit: str
    message: str
    is_merge: bool
    is_fix: bool  # as the maintainers have it
    by_message: bool
    by_patch: bool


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

    hunks = [hunk for patch in patches for hunk in patch.hunks]
    added = types([line for hunk in hunks for line in hunk.added])
    return set(added - types([line for hunk in hunks for line in hunk.removed]))


def cases_in(folder: Path) -> Iterator[Case]:
    """The labelled units of work that could be cited: those that edit source files, but not too many."""
    workspace = find_workspace([folder])._replace(use_cache=False)
    repository, rules = workspace.require_repository(), FixRules(workspace)
    head = git.require_commit(repository, "HEAD")
    since = git.commit_time(repository, head) - YEARS * YEAR
    landings = [each for each in Past(workspace, head, since + WINDOW).landings if each.time >= since]
    units = [unit for landing in landings for unit in landing.units if 0 < unit.width <= SWEEPING]
    parents = {unit.commit: unit.parent for unit in units}
    messages = git.commit_messages(repository, list(parents))
    changed, _ = differences_and_gaps(repository, parents, lambda path, mode: kind_of(path))
    entries = commit_patches(repository, parents, [CHANGES_XML])
    referenced = types_by_reference(folder / CHANGES_XML)
    seen: set[frozenset[str]] = set()
    for unit in units:
        commit, message, is_merge = unit.commit, messages[unit.commit], len(unit.commits) > 1
        fragments = frozenset(filter(kind_of, (new.path for old, new in changed[commit] if not old.is_file)))
        references = re.findall(REFERENCE, title_of(message))
        types = types_added(entries[commit]) or {kind for r in references for kind in referenced.get(r, ())}
        # A backport adds the same fragments again, and would count twice, perhaps in both halves.
        if not (fragments or types) or fragments in seen:
            continue
        if fragments:
            seen.add(fragments)
        # The rules are not told of the fragments, which `unit.verdict` has already heard.
        by_message = by_patch = bool(rules.verdict(commit, message, is_merge=is_merge))
        if by_message:
            paths = {path for file in unit.files for path in file[:2] if workspace.selection.admits(path)}
            patches = commit_patches(repository, {commit: unit.parent}, paths, exact=True)
            by_patch = repairs_a_bug(patches[commit])
        is_fix = "fix" in types or bool(fragments_say_fix(fragments))
        yield Case(folder.name, commit, message, is_merge, is_fix, by_message, by_patch)


def by_released_rules(python: Path, cases: Sequence[Case]) -> list[bool]:
    asked = json.dumps([(case.message, case.is_merge) for case in cases])
    # Isolated, or it would import this checkout's rules from the current folder.
    done = subprocess.run(
        [python, "-I", "-c", RELEASED_RULES], input=asked, text=True, capture_output=True, check=True
    )
    return list(json.loads(done.stdout))


def main() -> None:
    parser = ArgumentParser(description="Precision of cited fixes on maintainers' labels.")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--released", type=Path, help="a Python that has the last release installed")
    arguments = parser.parse_args()
    cases = [case for folder in arguments.folders for case in cases_in(folder.resolve())]

    calls = {'"fix" in the title': ["fix" in title_of(case.message).lower() for case in cases]}
    if arguments.released:
        calls["the last release"] = by_released_rules(arguments.released, cases)
    calls["message"] = [case.by_message for case in cases]
    calls["message and patch"] = [case.by_patch for case in cases]

    held_out = [index for index, case in enumerate(cases) if int(case.commit, 16) % 2]
    parts = {"tuning half": sorted(set(range(len(cases))).difference(held_out)), "held-out half": held_out}
    for project in dict.fromkeys(case.project for case in cases):
        parts[f"held out, {project}"] = [index for index in held_out if cases[index].project == project]
    for name, part in parts.items():
        fixes = sum(cases[index].is_fix for index in part)
        print(f"{name}: {len(part)} commits, {fixes} of them fixes")
        for rule, called in calls.items():
            cited = [cases[index].is_fix for index in part if called[index]]
            right = sum(cited)
            shares = f"precision {right / len(cited):.3f}, recall {right / fixes:.3f}"
            print(f"  {rule}: {right} right of {len(cited)}, {shares}")


if __name__ == "__main__":
    main()
