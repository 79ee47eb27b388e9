"""Ranks the functions that a change touches, each as the change leaves it."""

from collections.abc import Mapping

from sdp_hook.analysis.coverage import with_added_coverage
from sdp_hook.analysis.releases.ending import EndFile
from sdp_hook.analysis.run import Scene
from sdp_hook.analysis.scoring.functions import ranked_functions, riskiest_first, scored_functions
from sdp_hook.diff.proposals import Proposal
from sdp_hook.diff.touched import touched_functions
from sdp_hook.features.subjects import FileSubject
from sdp_hook.report import Finding, Report


def with_changed_functions(
    scene: Scene, proposal: Proposal, report: Report, ends: Mapping[str, EndFile]
) -> Report:
    """The scene is that of the change's last commit, so the work and the fixes inside a release count."""
    _, ran = with_added_coverage(scene.run, proposal, report.files, [end.file for end in ends.values()])
    subjects = [
        FileSubject(path, end.committed_as, end.file.edit.after, scene.lookup.history)
        for path, end in ends.items()
    ]
    scored = scored_functions(scene, subjects, {path: end.past for path, end in ends.items()}, ran)
    for path, own in scored.items():
        touched = {each.after for each in touched_functions(ends[path].file.edit)}
        scored[path] = [(f._replace(changed=subject.function in touched), subject) for f, subject in own]

    def with_the_same_risks(finding: Finding) -> Finding:
        if not (finding.explanation and finding.explanation.functions):
            return finding
        functions = riskiest_first([function for function, _ in scored[finding.path]])
        return finding._replace(explanation=finding.explanation._replace(functions=functions))

    changed = {path: [pair for pair in own if pair[0].changed] for path, own in scored.items()}
    model = scene.model("function")
    return report._replace(
        files=list(map(with_the_same_risks, report.files)),
        functions=ranked_functions(scene, changed),
        thresholds=model.thresholds,
        fix_rates=model.fix_rates,
        notes=list(dict.fromkeys([*report.notes, *scene.run.models.notes_on(model)])),
    )
