"""What GitLab, code scanning and labels get from the recipes in docs/ci.md."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from apps.github.jobs import open_pull
from apps.github.pages import recipe
from repos import a_test, scan, simple, tangled


def run_job(repo, job, **variables):
    """Its commands, but for the install. Returns the report that it publishes."""
    script = "\n".join(line for line in job["script"] if not line.startswith("pip install "))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = repo.run("sh", "-ec", script, env=variables | {"PATH": path})
    assert done.status == 0, done.err
    return json.loads((repo.path / job["artifacts"]["reports"]["codequality"]).read_text())


@pytest.mark.parametrize("pipeline", ["branch", "merge request", "merged results"])
def test_gitlab_is_told_only_of_the_authors_work_at_the_authors_lines(repo, pipeline):
    merged_results = pipeline == "merged results"
    ledger = "".join(simple(f"entry{n}", n) for n in range(5))
    start = repo.commit("Start", {"app/ledger.py": ledger})
    theirs = {"app/theirs.py": tangled("theirs"), "app/ledger.py": "LIMIT = 1\n" * 25 + ledger}
    pull = open_pull(repo, {"app/ledger.py": ledger + tangled()}, meanwhile=theirs)
    repo.git("switch", "-q", "--detach", pull.merge if merged_results else pull.head)
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    issues = run_job(
        repo,
        recipe("codequality")["sdp-scan"],
        CI_MERGE_REQUEST_DIFF_BASE_SHA="" if pipeline == "branch" else start,
        CI_DEFAULT_BRANCH="main",
        CI_MERGE_REQUEST_SOURCE_BRANCH_SHA=pull.head if merged_results else "",
    )
    assert [issue["location"]["path"] for issue in issues] == ["app/ledger.py"]
    assert issues == json.loads(scan(repo.path, "--base", start, "--head", pull.head, "--format=gitlab").out)


def test_gitlabs_default_branch_publishes_a_report_that_hides_nothing(repo):
    repo.commit("Start", {"app/settle.py": tangled()})
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    assert run_job(repo, recipe("codequality")["sdp-scan"], CI_DEFAULT_BRANCH="main") == []


def test_gitlabs_job_starts_no_pipeline_of_its_own():
    assert all(job.keys().isdisjoint({"rules", "only"}) for job in recipe("codequality").values())


@pytest.mark.parametrize("word", ["fills the one cache", "fail-on: untested"])
def test_a_workflow_that_may_be_required_runs_in_a_merge_queue(word):
    assert "merge_group" in recipe(word)["on"]


def test_the_tests_output_reaches_the_runner_as_names(repo):
    script = recipe("xargs")[-1]["run"].replace("pytest", "printf '<%s>'")
    assert (
        repo.run("bash", "-ec", script, env={"TESTS": "a b.py\nweb/a.test.js\n$(c)*.py"}).out
        == "<a b.py><$(c)*.py>"
    )
    assert repo.run("bash", "-eo", "pipefail", "-c", script, env={"TESTS": "web/a.test.js"}) == (0, "", "")


def test_the_manuals_command_runs_the_tests_of_one_language(repo):
    page = (Path(__file__).parents[2] / "docs/warnings.md").read_text(encoding="utf-8")
    script = re.search(r"```sh\n(.*)\n```", page)[1].replace("pytest", "printf '<%s>'")
    repo.commit("Start", {"a.py": simple()})
    repo.write({"tests/my shop/test_a.py": a_test(), "web/a.test.js": "it('adds', () => {\n  add()\n})\n"})
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    assert repo.run("sh", "-c", script, env={"PATH": path}).out == "<tests/my shop/test_a.py>"


@pytest.mark.parametrize(("review", "others"), [("skim", "normal careful"), ("careful", "skim normal")])
def test_the_label_of_an_earlier_verdict_is_taken_off(repo, review, others):
    step = recipe("gh pr edit")["jobs"]["sdp-hook"]["steps"][-1]
    script = 'gh() { echo "$@"; }\n' + step["run"]
    asked = repo.run("bash", "-ec", script, env={"NUMBER": "7", "REVIEW": review}).out.strip()
    removed = ",".join(f"review:{other}" for other in others.split())
    assert asked == f"pr edit 7 --add-label review:{review} --remove-label {removed}"


def test_a_sarif_alert_keeps_githubs_fingerprint_when_its_line_and_text_change(repo):
    def alerts(text):
        repo.stage({"app/settle.py": text, "app/tax.py": tangled("tax")})
        return {
            place["artifactLocation"]["uri"]: (
                place["region"]["startLine"],
                result["partialFingerprints"]["primaryLocationLineHash"],
            )
            for result in json.loads(scan(repo.path, "--staged", "--format=sarif").out)["runs"][0]["results"]
            for place in [result["locations"][0]["physicalLocation"]]
        }

    repo.commit("Start")
    before, after = alerts(tangled()), alerts("\n" * 500 + tangled("other"))
    assert before["app/settle.py"][0] != after["app/settle.py"][0]
    assert before["app/settle.py"][1] == after["app/settle.py"][1] != after["app/tax.py"][1]
