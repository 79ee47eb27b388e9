"""Rows for the changed files of a sample of commits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from sdp_hook import git
from sdp_hook.analysis.judging.verdict import reasons_not_to_skim
from sdp_hook.diff.changes import Change, FileEdit, read_changes
from sdp_hook.diff.layout import code_numbers
from sdp_hook.diff.proposals import Moment
from sdp_hook.features.registry import SUPPLIED, extract
from sdp_hook.features.subjects import ChangeSubject
from sdp_hook.git.versions import Versions
from sdp_hook.history.log import YEAR, Landing
from sdp_hook.history.steps import Step
from sdp_hook.support.terminal import with_progress
from sdp_training.mining.causes import Accusation, accusations
from sdp_training.mining.labels import HORIZON, Blame, Origin, blame_changes, landings_on_fixes
from sdp_training.mining.site import Row, Sampling, Site

# One such commit would use up much of a repository's sample.
MAX_FILES_IN_COMMIT = 100
# Named commits are too rare for a sample to hold enough, so up to this share of it again is added to test on.
NAMED_SHARE = 0.2

Landed = tuple[Landing, Sequence[Step]]


def _up_to(files: float, commits: Iterable[Landed]) -> Iterator[Landed]:
    for commit in commits:
        if files <= 0:
            return
        files -= len(commit[1])
        yield commit


def _on_code(blames: Iterable[Blame], file: FileEdit) -> list[Blame]:
    """A patch cannot tell a docstring or the inside of a block comment from code, but a reader can."""
    if not (blames := list(blames)):
        return []
    code = code_numbers(file.edit.after.code)
    return [blame for blame in blames if blame.line in code]


def _accusers(accused: Sequence[Accusation], path: str, paths: frozenset[str]) -> Iterator[Accusation]:
    """A named commit's fault is in the files that the fix edits too or, if there are none, in any."""
    for accusation in accused:
        shared = paths.intersection(file[0] for unit in accusation.landing.units for file in unit.files)
        if path in shared or not shared:
            yield accusation


def _rows(
    site: Site,
    landed: Landed,
    change: Change,
    blames: Mapping[Origin, set[Blame]],
    accused: Sequence[Accusation],
) -> Iterator[Row]:
    workspace, (landing, steps) = site.past.workspace, landed
    assert landing.parent
    history = site.past.activity(Moment(landing.parent, landing.commit, landing.time)).history
    paths = frozenset(file.path for file in change.files if file.edit.hunks)
    followed = {step.new for step in steps}
    # A file whose lines we do not follow would pass for one that was never fixed.
    for file in (
        file for file in change.files if file.path in followed or workspace.selection.admits(file.path)
    ):
        found = _on_code(blames.get(Origin(landing.commit, landing.time, file.path), ()), file)
        named = list(_accusers(accused, file.path, paths))
        fixes = {blame.fix for blame in found}
        fixes |= {each.fix for each in named if each.landing.time <= landing.time + HORIZON}
        yield extract(ChangeSubject(file, change, history), SUPPLIED["change"]) | {
            "commit": landing.commit,
            "path": file.path,
            "fixed_by": sorted(fixes),
            "time": landing.time,
            "language": file.edit.after.language,
            "nloc": file.edit.after.metrics.nloc,
            "fixed": int(bool(fixes)),
            "named": int(bool(named)),
        }


def change_rows(site: Site, sampling: Sampling) -> tuple[list[Row], list[Row]]:
    """A fair sample, and more of the commits that a fix names."""
    workspace, repository = site.past.workspace, site.past.workspace.require_repository()
    last = site.end - HORIZON
    first = last - sampling.years * YEAR
    steps = [pair for pair in site.steps if pair[0].time >= first]
    accused = accusations(repository, [landing for landing, _ in steps])
    # A fix that names its cause blames nobody else.
    naming = {a.fix for listed in accused.values() for a in listed}
    naming |= {a.landing.commit for listed in accused.values() for a in listed}
    blames = blame_changes(steps, site.fixes - naming, site.past.ignored(site.past.tip))

    # Commit names are hashes, so their order is a fair and repeatable shuffle.
    judged = sorted(
        (
            pair
            for pair in steps
            if pair[0].parent and pair[0].time <= last and 0 < len(pair[1]) <= MAX_FILES_IN_COMMIT
        ),
        key=lambda pair: pair[0].commit,
    )
    sample = list(_up_to(sampling.changed_files, judged))
    named = (pair for pair in judged[len(sample) :] if pair[0].commit in accused)
    chosen = [*sample, *_up_to(NAMED_SHARE * sampling.changed_files, named)]
    on_fixes = landings_on_fixes([pair for pair in site.steps if pair[0].time <= last], site.fixes)
    found: tuple[list[Row], list[Row]] = [], []
    changed = git.commit_differences(repository, {landing.commit: landing.parent for landing, _ in chosen})
    listed = [[Versions(new, old) for old, new in changed[landing.commit]] for landing, _ in chosen]
    changes = with_progress(
        read_changes(workspace, listed), len(listed), f"{workspace.root.name}: measuring commit"
    )
    for event, (landed, versions, change) in enumerate(zip(chosen, listed, changes, strict=True)):
        # Whether a team's threshold would make the verdict `skim`, if the commit's scores were low enough.
        may_skim = not (
            landed[0].commit in on_fixes or reasons_not_to_skim(workspace, versions, change.files)
        )
        of_commit = {"event": event, "may_skim": int(may_skim)}
        # As git counts them: the trivial baseline.
        added = {step.new: sum(count for _, _, count in step.splices) for step in landed[1]}
        found[event >= len(sample)].extend(
            row | of_commit | {"lines_added": added.get(row["path"], 0)}
            for row in _rows(site, landed, change, blames, accused.get(landed[0].commit, ()))
        )
    return found
