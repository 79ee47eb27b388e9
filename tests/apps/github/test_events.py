"""Events, inputs, outputs, the gate and whose settings apply."""

import json
import shutil

import pytest

from apps.github.jobs import open_pull
from repos import by_path, simple, skipped, tangled
from sdp_hook.model.choice import PRETRAINED
from sdp_hook.skipped import NEWLY_SILENCED

RISKY = {"app/settle.py": tangled()}
NO_COMMIT = "0" * 40


def push(before, after, ref="refs/heads/main", **more):
    return {"before": before, "after": after, "ref": ref, "repository": {"default_branch": "main"}, **more}


def judged(jobs, payload, head, event="push"):
    outcome = jobs.run(jobs.check_out(head), payload, event=event)
    assert outcome.status == 0, outcome.log
    assert jobs.github.api_requests == [] and "Defect risk" in outcome.summary
    return set(by_path(outcome.report))


def test_a_push_is_judged_whole_without_a_comment(jobs, origin):
    before = origin.git("rev-parse", "HEAD")
    origin.commit("Settle", RISKY)
    after = origin.commit("Count", {"app/count.py": simple("count")})
    assert judged(jobs, push(before, after), after) == {"app/settle.py", "app/count.py"}


def test_a_new_or_rewritten_branch_is_judged_against_the_default_branch(jobs, origin):
    pull = open_pull(origin, RISKY, {"app/count.py": simple("count")}, meanwhile={"app/b.py": simple("b")})
    for payload in (
        push(NO_COMMIT, pull.head, "refs/heads/topic"),
        push("1" * 40, pull.head, "refs/heads/topic", forced=True),
    ):
        assert judged(jobs, payload, pull.head) == {"app/settle.py", "app/count.py"}


def test_the_first_push_of_the_default_branch_is_judged_by_its_last_commit(jobs, origin):
    root = origin.git("rev-parse", "HEAD")
    assert judged(jobs, push(NO_COMMIT, root), root) == {"app/total.py"}
    tip = origin.commit("Settle", RISKY)
    assert judged(jobs, push(NO_COMMIT, tip), tip) == {"app/settle.py"}


def test_a_deleted_branch_has_nothing_to_judge(jobs, origin):
    tip = origin.git("rev-parse", "HEAD")
    assert judged(jobs, push(tip, NO_COMMIT, "refs/heads/topic"), tip) == set()


def test_a_merge_group_is_judged_without_a_comment(jobs, origin):
    pull = open_pull(origin, RISKY, meanwhile={"app/b.py": simple("b")})
    payload = {"merge_group": {"base_sha": pull.base, "head_sha": pull.merge}}
    assert judged(jobs, payload, pull.merge, "merge_group") == {"app/settle.py"}


def test_a_stale_base_in_the_event_does_not_add_others_work(jobs, origin):
    stale = origin.git("rev-parse", "HEAD")
    origin.commit("Their work", {"app/theirs.py": tangled("theirs")})
    outcome = jobs.on_pull(open_pull(origin, RISKY)._replace(base=stale))
    assert set(by_path(outcome.report)) == {"app/settle.py"}


def test_outputs_and_sarif_are_written_when_the_gate_trips(jobs, origin):
    pull = open_pull(origin, RISKY)
    outcome = jobs.run(origin, pull.event, "--fail-on=High", "--sarif-file=out/sdp.sarif")
    assert outcome.status == 1 and "fail-on high" in outcome.said("error")
    assert (outcome.outputs["level"], outcome.outputs["risky-files"]) == ("high", "1")
    assert outcome.report["verdict"]["risk"] == float(outcome.outputs["risk"])
    assert outcome.outputs["review"] == "careful"
    assert len(json.loads((origin.path / "out/sdp.sarif").read_text())["runs"][0]["results"]) == 1
    assert len(jobs.github.comments) == 1


def test_paths_narrow_what_is_judged(jobs, origin):
    pull = open_pull(origin, RISKY | {"my lib/a.py": simple("a"), "tools/b.py": simple("b")})
    outcome = jobs.run(origin, pull.event, "--fail-on=high", "--paths=./my lib/\n\n  tools/b.py\n")
    assert outcome.status == 0 and set(by_path(outcome.report)) == {"my lib/a.py", "tools/b.py"}


def test_the_model_input_sets_the_levels(jobs, origin):
    pull = open_pull(origin, {"app/total.py": simple(value=2)})
    card = shutil.copytree(PRETRAINED / "change-no-history", origin.path / "wary") / "card.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"thresholds": {"elevated": 0, "high": 1}}))
    outcome = jobs.run(origin, pull.event, "--model=wary")
    assert (outcome.outputs["level"], outcome.annotated) == ("elevated", ["app/total.py"])
    assert jobs.github.comments == []
    jobs.run(origin, pull.event, "--model=wary", "--comment=elevated", "--comment-key=asked")
    jobs.run(origin, pull.event, "--model=wary", "--fail-on=elevated", "--comment-key=blocked")
    assert len(jobs.github.comments) == 2


def test_mistakes_end_in_one_error_that_names_them(jobs, origin):
    event = open_pull(origin, RISKY).event
    for payload, name, options, expected in [
        (event, "pull_request", ["--fail-on=hihg"], "fail-on cannot be 'hihg'"),
        (event, "pull_request", ["--comment=::stop-commands::x"], "comment cannot be"),
        (event, "pull_request", ["--comment=untested"], "choose from never, high, elevated"),
        (event, "pull_request", ["--fail-on=untested"], "needs a coverage report"),
        (event, "pull_request", ["--untested-from=all"], "untested-from cannot be"),
        (event, "pull_request", ["--sarif-file=.git/index"], "sarif-file would replace"),
        (event, "pull_request", ["--paths=ap"], "no such file or folder: ap"),
        (event, "pull_request", ["--paths=../app"], "from the repository's root"),
        (event, "pull_request", ["--model=absent"], "no model in"),
        ({}, "schedule", [], "use pull_request, merge_group, push or workflow_run"),
        ({}, "", [], "GITHUB_EVENT_NAME"),
        ({}, "push", [], "it lacks 'before'"),
        (push("--upload-pack=x", "1" * 40), "push", [], "is not a commit"),
    ]:
        outcome = jobs.run(origin, payload, *options, event=name)
        assert outcome.status == 2 and expected in outcome.said("error")


def test_a_pull_request_cannot_loosen_its_own_settings(jobs, origin):
    origin.commit("Set a gate", {"pyproject.toml": '[tool.sdp]\nfail-on = "high"\n'})
    pull = open_pull(origin, RISKY | {".sdp.toml": 'exclude = ["app/"]\n'})
    outcome = jobs.on_pull(pull)
    assert outcome.status == 1 and "judged by those of its base" in outcome.summary
    assert jobs.run(origin, pull.event, "--fail-on=never").status == 0
    assert judged(jobs, push(pull.base, pull.merge), pull.merge) == set()


def test_settings_added_to_the_base_since_the_branch_began_apply(jobs, origin):
    outcome = jobs.run(origin, open_pull(origin, RISKY, meanwhile={".sdp.toml": 'fail-on = "high"'}).event)
    assert outcome.status == 1 and "settings" not in outcome.summary


@pytest.mark.parametrize(("base", "head", "status"), [("", "fail-on = 3", 2), ("not toml", "", 0)])
def test_a_pull_request_may_mend_settings_but_not_break_them(jobs, origin, base, head, status):
    origin.commit("Configure", {".sdp.toml": base})
    outcome = jobs.run(origin, open_pull(origin, RISKY | {".sdp.toml": head}).event)
    assert outcome.status == status and ".sdp.toml" in outcome.log


def test_newly_silencing_a_file_is_reported(jobs, origin):
    pull = open_pull(origin, {"app/total.py": "# sdp-scan: ignore\n" + tangled()})
    assert skipped(jobs.run(origin, pull.event).report) == {"app/total.py": NEWLY_SILENCED}
    assert "1 file newly marked or silenced" in jobs.github.comments[0]["body"]


def test_an_awkward_name_makes_no_command_in_the_log(jobs, origin):
    name = "app/a,b:%0A\n::error::x ##[group]y.py"
    outcome = jobs.on_pull(open_pull(origin, {name: tangled(), f"::error::{name}": b"\0" * 99}))
    assert outcome.status == 0 and len(outcome.annotated) == 1 and outcome.said("error") == ""
    assert "Skipped ::error::app" in outcome.log
