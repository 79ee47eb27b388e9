"""Ranks files as they stand."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

from sdp_hook import git
from sdp_hook.analysis.coverage import with_file_coverage
from sdp_hook.analysis.fixes.citations import cited, fixes_in_file
from sdp_hook.analysis.run import Run, Scene, scene_at
from sdp_hook.analysis.scanning.folders import folders_of
from sdp_hook.analysis.scoring.findings import in_order, report_of, scored, to_show, with_history
from sdp_hook.analysis.scoring.functions import Scored, ranked_functions, riskiest_first, scored_functions
from sdp_hook.analysis.scoring.places import places_in_file
from sdp_hook.analysis.scoring.reasons import explained
from sdp_hook.diff.matching import matching_lines
from sdp_hook.diff.proposals import Moment
from sdp_hook.errors import Unreadable
from sdp_hook.features.subjects import FileSubject
from sdp_hook.history.lines import FilePast
from sdp_hook.history.past import Past
from sdp_hook.metrics.files import measure_entries, measure_paths
from sdp_hook.metrics.measuring import file_source
from sdp_hook.metrics.values import Measurement
from sdp_hook.report import Explanation, PastFix, Report, is_within
from sdp_hook.skipped import Skipped
from sdp_hook.sources.listing import list_sources
from sdp_hook.sources.work_tree import blob_name, read_work_file
from sdp_hook.support.text import source_text


class Scan(NamedTuple):
    """A report, and what its scores were made from, by path."""

    report: Report
    scene: Scene
    files: Mapping[str, FileSubject]
    functions: Mapping[str, Scored]


def _committed(scene: Scene) -> dict[str, git.Entry] | None:
    """What HEAD has for each file: a staged rename keeps its history. None unless a work tree has a past."""
    workspace, (head, commit, _) = scene.run.workspace, scene.moment
    if not (workspace.repository and workspace.use_history and head) or commit:
        return None
    entries = {entry.path: entry for entry in git.tree_entries(workspace.repository, head)}
    staged = git.differences(workspace.repository, head, None)
    return entries | {new.path: old for old, new in staged if old.path != new.path}


def _as_edited(past: FilePast, blobs: git.Blobs, blob: str, content: bytes) -> FilePast:
    if blob_name(content) == blob:
        return past
    old, new = (source_text(version).split("\n") for version in (blobs.read(blob), content))
    return past.renumbered(matching_lines(old, new, replaced=True))


def _pasts(
    scene: Scene, files: Sequence[FileSubject], committed: Mapping[str, git.Entry] | None
) -> dict[str, FilePast]:
    """With the lines of a file that has uncommitted edits numbered as they are now."""
    pasts, workspace = scene.pasts(files), scene.run.workspace
    if pasts and committed:
        with git.open_blobs(workspace.require_repository()) as blobs:
            for path in [path for path, past in pasts.items() if past.lines]:
                with suppress(Unreadable):
                    content = read_work_file(workspace.root, path)
                    pasts[path] = _as_edited(pasts[path], blobs, committed[path].blob, content)
    return pasts


def _explanations(
    scene: Scene, files: Sequence[FileSubject], pasts: Mapping[str, FilePast], functions: Mapping[str, Scored]
) -> dict[str, Explanation]:
    found, citations = {}, []
    for file, shap in zip(files, explained(scene, scene.model("file"), files, pasts), strict=True):
        own = [function for function, _ in functions[file.path]]
        ordered = riskiest_first(own)
        places = places_in_file(ordered, file.measurement.metrics)
        named = {(place.function, place.line) for place in places}
        first = [index for index, f in enumerate(own) if (f.qualified_name, f.start) in named]
        past = pasts.get(file.path)
        citations.append(fixes_in_file(file.measurement.functions, first, past) if past else [])
        found[file.path] = Explanation(shap, places, functions=ordered)
    fixes = cited(scene, citations)

    def with_fixes(explanation: Explanation, own: Sequence[PastFix]) -> Explanation:
        telling = (fix for fix in own if fix.function and fix.function == explanation.place.function)
        return explanation._replace(past_fixes=own, telling=next(telling, None))

    return {path: with_fixes(found[path], own) for path, own in zip(found, fixes, strict=True)}


def _scene(run: Run, moment: Moment) -> Scene:
    return scene_at(run, moment, Past(run.workspace, moment.base, moment.now))


def _scan(scene: Scene, measured: Mapping[str, Measurement], skipped: Sequence[Skipped]) -> Scan:
    run, committed = scene.run, _committed(scene)
    workspace, view = run.workspace, run.view
    names = {p: p for p in measured} if committed is None else {p: e.path for p, e in committed.items()}
    files = {p: FileSubject(p, names.get(p), found, scene.lookup.history) for p, found in measured.items()}

    model = scene.model("file")
    findings = scored(scene, model, list(files.values()))
    findings, ran = (findings, {}) if scene.moment.commit else with_file_coverage(run, findings)
    findings = in_order(findings, view)
    shown = [files[finding.path] for finding in to_show(findings, view) if view.by == "file" or view.detailed]
    opened = list(files.values()) if view.by == "function" else shown
    pasts = _pasts(scene, opened, committed)
    functions = scored_functions(scene, opened, pasts, ran) if opened else {}
    explanations = _explanations(scene, shown, pasts, functions)
    findings = [
        f._replace(path=workspace.shown(f.path), explanation=explanations.get(f.path)) for f in findings
    ]

    report = report_of(
        scene, "scan", model, findings, [Skipped(workspace.shown(p), why) for p, why in skipped]
    )
    if view.by == "function":
        model = scene.model("function")
        report = report._replace(
            functions=ranked_functions(scene, functions),
            thresholds=model.thresholds,
            fix_rates=model.fix_rates,
            notes=list(dict.fromkeys([*report.notes, *run.models.notes_on(model)])),
        )
    elif view.by == "folder":
        report = report._replace(folders=folders_of(findings, view))
    return Scan(with_history(scene, report), scene, files, functions)


def scan_work_tree(run: Run) -> Scan:
    workspace, repository = run.workspace, run.workspace.repository
    paths, unlisted = list_sources(workspace, run.scopes)
    head = git.find_commit(repository, "HEAD") if repository else None
    now = git.commit_time(repository, head) if repository and head else 0
    scene = cache(partial(_scene, run, Moment(head, None, now)))
    measured, skipped = measure_paths(workspace, paths, partial(file_source, workspace.root), meanwhile=scene)
    return _scan(scene(), measured, unlisted + skipped)


def scan_commit(run: Run, commit: str, renamed: Mapping[str, str] | None = None) -> Scan:
    """Without coverage. The scopes apply to the name that a file was later `renamed` to, if any."""
    repository, later = run.workspace.require_repository(), renamed or {}
    entries = [
        e for e in git.tree_entries(repository, commit) if is_within(later.get(e.path, e.path), run.scopes)
    ]
    measured, skipped = measure_entries(run.workspace, entries)
    scene = _scene(run, Moment(commit, commit, git.commit_time(repository, commit)))
    return _scan(scene, measured, skipped)
