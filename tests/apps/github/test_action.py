"""The real action.yml. Under act it installs the package, and so needs a package index."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from apps.github.jobs import open_pull
from apps.github.pages import all_text, recipe
from apps.github.server import REPOSITORY, TOKEN
from repos import report, simple, tangled
from sdp_hook.apps.github import inputs

ROOT = Path(__file__).parents[3]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
BASE_PYTHON = Path(sys.base_prefix, "bin", "python3")
needs_act = pytest.mark.skipif(not shutil.which("act"), reason="no act: .ci/workflow-checks runs this")
SHIPPED = (
    "action.yml",
    "pyproject.toml",
    "action.lock",
    "README.md",
    "LICENSE",
    "sdp_hook",
    "training",
    "pretrained",
)

SETUP_PYTHON = """
inputs: {python-version: {}, update-environment: {default: "true"}}
outputs: {python-path: {value: "${{ steps.find.outputs.path }}"}}
runs:
  using: composite
  steps:
    - id: find
      shell: bash
      run: |
        echo "path=$BASE_PYTHON" >> "$GITHUB_OUTPUT"
        if ${{ inputs.update-environment }}; then echo /another/python >> "$GITHUB_PATH"; fi
"""
CACHE = """
inputs: {path: {}, key: {}}
outputs: {cache-hit: {value: "${{ steps.copy.outputs.hit }}"}}
runs:
  using: composite
  steps:
    - id: copy
      shell: bash
      env: {FOLDER: "${{ inputs.path }}", KEY: "${{ inputs.key }}"}
      run: %s
"""
RESTORE = 'if [ -e "$KEPT/$KEY" ]; then cp -a "$KEPT/$KEY" "$FOLDER"; echo hit=true >> "$GITHUB_OUTPUT"; fi'
SAVE = 'mkdir "$KEPT/$KEY" && cp -a "$FOLDER/." "$KEPT/$KEY"'
SURROUNDINGS = 'echo "$PATH $LD_LIBRARY_PATH $VIRTUAL_ENV" > "$KEPT/%s"'


def copy_action(folder):
    folder.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    return folder


def stand_ins(folder):
    """act's options that put local actions in the place of those that action.yml uses."""
    texts = {"setup-python": SETUP_PYTHON, "cache/restore": CACHE % RESTORE, "cache/save": CACHE % SAVE}
    for name, text in texts.items():
        (folder / name).mkdir(parents=True)
        (folder / name / "action.yml").write_text(text)
    used = [
        re.fullmatch(r"actions/([\w-]+).*@(\w+)", s["uses"]) for s in ACTION["runs"]["steps"] if "uses" in s
    ]
    return [f"--local-repository=actions/{match[1]}@{match[2]}={folder / match[1]}" for match in used]


def run_under_act(workflow, event, payload, clone, github, folder):
    """Returns the log. Steps leave what they find in folder/kept, which also holds the cache."""
    (folder / "kept").mkdir()
    [job] = workflow["jobs"].values()
    job["steps"][0] = {"run": 'cp -a "$CLONE/." .'}  # act's own checkout leaves out .git
    our_name = next(step["uses"] for step in job["steps"] if "uses" in step)
    (folder / "workflow.yml").write_text(yaml.safe_dump(workflow))
    (folder / "event.json").write_text(json.dumps(payload))
    variables = {
        "GITHUB_SERVER_URL": github.url,
        "GITHUB_API_URL": f"{github.url}/api/v3",
        "GITHUB_REPOSITORY": REPOSITORY,
        "SHA_REF": clone.git("rev-parse", "HEAD"),
        "BASE_PYTHON": BASE_PYTHON,
        "PYTHONPATH": ".",
        "CLONE": clone.path,
        "KEPT": folder / "kept",
    }
    command = [
        *("act", event, "--platform=ubuntu-latest=-self-hosted", "--container-daemon-socket=-"),
        *("--no-cache-server", "--action-offline-mode", f"--action-cache-path={folder / 'act'}"),
        *(f"--workflows={folder / 'workflow.yml'}", f"--eventpath={folder / 'event.json'}"),
        f"--secret=GITHUB_TOKEN={TOKEN}",
        f"--local-repository={our_name}={copy_action(folder / 'action')}",
        *stand_ins(folder / "stand-ins"),
        *(f"--env={name}={value}" for name, value in variables.items()),
    ]
    environment = os.environ | {"ACT_DISABLE_VERSION_CHECK": "1"}
    done = subprocess.run(command, cwd=clone.path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def documented_workflow_and_more():
    """The docs' workflow, then the Action again: from its cache, with inputs and a gate."""
    workflow = recipe("name: Defect risk\n")
    job = workflow["jobs"]["sdp-hook"]
    checkout, action = job["steps"]
    given = {"fail-on": "high", "paths": "app\nlib", "comment-key": "$(gate) 'x", "sarif-file": "sdp.sarif"}
    outputs = (f"outputs.{name}" for name in ("level", "risky-files", "review", "pull-request"))
    facts = " ".join(f"${{{{ steps.gate.{name} }}}}" for name in ("outcome", *outputs))
    job["steps"] = [
        checkout,
        {"run": SURROUNDINGS % "before"},
        action,
        {"run": 'rm -r "$RUNNER_TEMP"/sdp-hook-*; echo PIP_NO_INDEX=1 >> "$GITHUB_ENV"'},
        action | {"id": "gate", "continue-on-error": True, "with": given},
        {"run": SURROUNDINGS % "after"},
        {"run": f'echo {facts} > "$KEPT/facts"; cp sdp.sarif "${{{{ steps.gate.outputs.report }}}}" "$KEPT"'},
    ]
    return workflow


@pytest.fixture
def pull(origin):
    trap = "raise SystemExit('imported from the checkout')\n"
    origin.commit(
        "Add namesakes", dict.fromkeys(("sdp_hook/__init__.py", "pip.py", "venv.py", "numpy.py"), trap)
    )
    origin.grow_history(50)
    return open_pull(origin, {"app/settle.py": tangled()}, meanwhile={"app/total.py": simple(value=2)})


@needs_act
def test_the_documented_workflow_runs_from_a_depth_one_merge_commit(jobs, github, origin, pull, tmp_path):
    clone, kept = jobs.check_out(pull.merge), tmp_path / "kept"
    log = run_under_act(documented_workflow_and_more(), "pull_request", pull.event, clone, github, tmp_path)

    assert log.count("::warning file=app/settle.py") == 2
    assert (kept / "facts").read_text() == "failure high 1 careful 7\n"
    expected = report(origin.path, "--base", pull.base, "--head", pull.head)
    assert expected["history"] == "full"
    assert json.loads((kept / "report.json").read_text()) == expected
    assert len(json.loads((kept / "sdp.sarif").read_text())["runs"][0]["results"]) == 1
    assert (kept / "before").read_text() == (kept / "after").read_text()
    assert ["`$(gate) 'x`" in comment["body"] for comment in github.comments] == [False, True]


@needs_act
def test_the_documented_workflow_for_forks_comments_with_a_named_python(jobs, github, pull, tmp_path):
    workflow = recipe("workflow_run:")
    assert workflow["on"]["workflow_run"]["workflows"] == [recipe("name: Defect risk\n")["name"]]
    workflow["jobs"]["sdp-hook"]["steps"][1]["with"] = {"python": str(BASE_PYTHON)}
    payload = pull.completed_run() | {"repository": {"full_name": REPOSITORY}}
    log = run_under_act(workflow, "workflow_run", payload, jobs.check_out(pull.base), github, tmp_path)

    assert ["app/settle.py" in comment["body"] for comment in github.comments] == [True]
    assert "Main actions/setup-python" not in log and "Main actions/cache/restore" in log
    assert not any((tmp_path / "kept").iterdir())


def test_the_documented_workflow_fills_the_default_branchs_cache():
    assert recipe("name: Defect risk\n")["on"]["push"] == {"branches": ["main"]}


def test_every_input_is_passed_on_and_documented():
    judge, page = ACTION["runs"]["steps"][-1], all_text()
    passed = {
        name: judge["env"][variable] for name, variable in re.findall(r'--([\w-]+)="\$(\w+)"', judge["run"])
    }
    assert passed == {name: f"${{{{ inputs.{name} }}}}" for name in inputs.OPTIONS}
    assert ACTION["inputs"].keys() == {*inputs.OPTIONS, "token", "python"}
    assert all(f"`{name}`" in page for name in (*ACTION["inputs"], *ACTION["outputs"]))
