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
from apps.github.pages import workflow_in
from apps.github.server import REPOSITORY, TOKEN
from repos import report, simple, tangled
from sdp_hook.apps.github import inputs, install

ROOT = Path(__file__).parents[3]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
SHIPPED = (
    "action.yml",
    "pyproject.toml",
    "requirements.lock",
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


def documented_workflow_and_more():
    """The docs' workflow, then the Action again: from its cache, with inputs and a gate."""
    workflow = yaml.safe_load(workflow_in(ROOT / "docs/ci.md").replace("\non:", '\n"on":'))
    job = workflow["jobs"]["sdp-hook"]
    _checkout, action = job["steps"]
    given = {"fail-on": "high", "paths": "app\nlib", "comment-key": "$(gate) 'x", "sarif-file": "sdp.sarif"}
    facts = "${{ steps.gate.outcome }} ${{ steps.gate.outputs.level }} ${{ steps.gate.outputs.risky-files }}"
    job["steps"] = [
        {"run": 'cp -a "$CLONE/." .'},  # act's own checkout leaves out .git
        {"run": SURROUNDINGS % "before"},
        action,
        {"run": 'rm -r "$RUNNER_TEMP"/sdp-hook-*; echo PIP_NO_INDEX=1 >> "$GITHUB_ENV"'},
        action | {"id": "gate", "continue-on-error": True, "with": given},
        {"run": SURROUNDINGS % "after"},
        {"run": f'echo {facts} > "$KEPT/facts"; cp sdp.sarif "${{{{ steps.gate.outputs.report }}}}" "$KEPT"'},
    ]
    return workflow, action["uses"]


@pytest.mark.skipif(not shutil.which("act"), reason="act is not installed: .ci/workflow-checks runs this")
def test_the_documented_workflow_runs_from_a_depth_one_merge_commit(jobs, github, origin, tmp_path):
    trap = "raise SystemExit('imported from the checkout')\n"
    origin.commit(
        "Add namesakes", dict.fromkeys(("sdp_hook/__init__.py", "pip.py", "venv.py", "numpy.py"), trap)
    )
    origin.grow_history(50)
    pull = open_pull(origin, {"app/settle.py": tangled()}, meanwhile={"app/total.py": simple(value=2)})
    clone = jobs.check_out(pull.merge)
    kept = tmp_path / "kept"
    kept.mkdir()
    workflow, our_name = documented_workflow_and_more()
    (tmp_path / "workflow.yml").write_text(yaml.safe_dump(workflow))
    (tmp_path / "event.json").write_text(json.dumps(pull.event))
    variables = {
        "GITHUB_SERVER_URL": github.url,
        "GITHUB_API_URL": f"{github.url}/api/v3",
        "GITHUB_REPOSITORY": REPOSITORY,
        "SHA_REF": pull.merge,
        "BASE_PYTHON": Path(sys.base_prefix, "bin", "python3"),
        "PYTHONPATH": ".",
        "CLONE": clone.path,
        "KEPT": kept,
    }
    command = [
        *("act", "pull_request", "--platform=ubuntu-latest=-self-hosted", "--container-daemon-socket=-"),
        *("--no-cache-server", "--action-offline-mode", f"--action-cache-path={tmp_path / 'act'}"),
        *(f"--workflows={tmp_path / 'workflow.yml'}", f"--eventpath={tmp_path / 'event.json'}"),
        f"--secret=GITHUB_TOKEN={TOKEN}",
        f"--local-repository={our_name}={copy_action(tmp_path / 'action')}",
        *stand_ins(tmp_path / "stand-ins"),
        *(f"--env={name}={value}" for name, value in variables.items()),
    ]
    environment = os.environ | {"ACT_DISABLE_VERSION_CHECK": "1"}
    done = subprocess.run(command, cwd=clone.path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

    assert done.stdout.count("::warning file=app/settle.py") == 2
    assert (kept / "facts").read_text() == "failure high 1\n"
    expected = report(origin.path, "--base", pull.base, "--head", pull.head)
    assert expected["history"] == "full"
    assert json.loads((kept / "report.json").read_text()) == expected
    assert len(json.loads((kept / "sdp.sarif").read_text())["runs"][0]["results"]) == 1
    assert (kept / "before").read_text() == (kept / "after").read_text()
    assert ["`$(gate) 'x`" in comment["body"] for comment in github.comments] == [False, True]


def test_every_input_is_passed_on_and_documented():
    judge, page = ACTION["runs"]["steps"][-1], (ROOT / "docs/ci.md").read_text(encoding="utf-8")
    passed = {
        name: judge["env"][variable] for name, variable in re.findall(r'--([\w-]+)="\$(\w+)"', judge["run"])
    }
    assert passed == {name: f"${{{{ inputs.{name} }}}}" for name in inputs.OPTIONS}
    assert ACTION["inputs"].keys() == {*inputs.OPTIONS, "token"}
    assert all(f"`{name}`" in page for name in (*ACTION["inputs"], *ACTION["outputs"]))


def test_the_cache_key_follows_what_is_installed(tmp_path):
    keys = [install.cache_key(tmp_path, tmp_path)]
    for name in (
        "requirements.lock",
        "sdp_hook/apps/github/cli.py",
        "pretrained/change/card.json",
        "docs/ci.md",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("new")
        keys.append(install.cache_key(tmp_path, tmp_path))
    assert len(set(keys)) == 4 and keys[-1] == keys[-2]
