"""The Action's probe, against a server on loopback."""

import pytest

from apps.github.jobs import annotations, open_pull
from apps.github.pages import recipe
from apps.github.server import TOKEN
from apps.github.test_action import needs_act, run_under_act
from probing.shops import AFTER, BEFORE, COMMAND, NONE_TEST, PATH, TEST_PATH, TESTS, start

OPENING = "import os\n\n\n\n"
PROJECT = '[project]\nname = "shop"\nversion = "1"\n'


@pytest.fixture
def pull(origin):
    """Its gap is on line 8 of the head, and on line 9 of the trial merge."""
    start(origin, {PATH: OPENING + BEFORE})
    change = {PATH: OPENING + AFTER, TEST_PATH: TESTS + NONE_TEST}
    return open_pull(origin, change, meanwhile={PATH: "import re\n" + OPENING + BEFORE})


def test_a_gap_earns_a_comment_and_an_annotation_at_any_level(jobs, github, pull):
    outcome = jobs.on_pull(pull, f"--probe={COMMAND}", "--fail-on=high")
    assert (outcome.status, outcome.outputs["level"]) == (0, "low")
    assert [(each["file"], each["line"]) for each in annotations(outcome.log)] == [(PATH, "8")]
    (comment,) = github.comments
    assert "No test notices if `len(items) > 3` on [line 8]" in comment["body"]


def test_the_command_gets_no_token_under_any_name(jobs, pull, tmp_path):
    seen = tmp_path / "seen"
    jobs.on_pull(pull, f"--probe=env > '{seen}'; {COMMAND}", GH_TOKEN=TOKEN, KEPT="yes")
    variables = seen.read_text()
    assert "KEPT=yes" in variables and TOKEN not in variables and "GITHUB_OUTPUT" not in variables


@pytest.mark.parametrize("event", ["pull_request_target", "workflow_run"])
def test_a_privileged_event_is_refused(jobs, pull, tmp_path, event):
    payload = pull.completed_run() if event == "workflow_run" else pull.event
    outcome = jobs.run(jobs.check_out(pull.merge), payload, f"--probe=touch '{tmp_path}/ran'", event=event)
    assert outcome.status == 2 and event in outcome.said("error")
    assert not (tmp_path / "ran").exists()


def test_a_failing_command_cannot_write_to_the_log_as_the_runner(jobs, pull):
    outcome = jobs.on_pull(pull, "--probe=echo '::warning::forged'; exit 3")
    assert outcome.status == 2 and "forged" in outcome.log
    assert [each["kind"] for each in annotations(outcome.log)] == ["error"]


@needs_act
def test_the_documented_workflow_comments_on_a_gap_in_an_editable_install(jobs, github, origin, tmp_path):
    project = {"pyproject.toml": PROJECT, ".gitignore": ".venv\n*.egg-info\n", "src/shop/__init__.py": ""}
    origin.commit("Start", project | {f"src/{PATH}": BEFORE, TEST_PATH: TESTS})
    pull = open_pull(origin, {f"src/{PATH}": AFTER, TEST_PATH: TESTS + NONE_TEST})
    workflow = recipe("name: Test gaps\n")
    log = run_under_act(workflow, "pull_request", pull.event, jobs.check_out(pull.merge), github, tmp_path)
    assert f"::notice file=src/{PATH},line=4" in log
    assert ["No test notices if `len(items) > 3`" in each["body"] for each in github.comments] == [True]
