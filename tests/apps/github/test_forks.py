"""Comments through workflow_run, and runs that a newer one has overtaken."""

import pytest

from apps.github.jobs import open_pull
from apps.github.server import NUMBER, Reply
from repos import by_path, report, simple, tangled

RISKY = {"app/settle.py": tangled()}
CLEAN = {"app/settle.py": simple("settle")}


@pytest.fixture
def relay(jobs, origin):
    def run(pull, *options, **changes):
        clone = jobs.check_out(origin.git("rev-parse", "main"))
        return jobs.run(clone, pull.completed_run(**changes), *options, event="workflow_run")

    return run


def test_a_fork_is_judged_from_git_objects_and_gets_a_comment(jobs, github, origin):
    origin.grow_history(50)
    pull = open_pull(origin, RISKY, meanwhile={"app/theirs.py": tangled("theirs")})
    origin.git("update-ref", "-d", f"refs/pull/{NUMBER}/merge")
    origin.git("branch", "-qD", "topic")
    clone = jobs.check_out(pull.base)
    outcome = jobs.run(clone, pull.completed_run(), event="workflow_run")

    assert outcome.report == report(origin.path, "--base", pull.base, "--head", pull.head)
    assert (outcome.status, outcome.outputs["pull-request"], outcome.annotated) == (0, str(NUMBER), [])
    assert f"/blob/{pull.head}/app/settle.py" in github.comments[0]["body"]
    assert (clone.git("rev-parse", "HEAD"), clone.git("status", "--porcelain")) == (pull.base, "")


def test_one_comment_follows_the_head_and_a_stale_run_leaves_it(github, origin, relay):
    first = open_pull(origin, RISKY)
    relay(first)
    relay(open_pull(origin, CLEAN))
    late = relay(first)
    assert (late.status, late.outputs) == (0, {}) and "Nothing was judged" in late.summary
    assert "No risky file" in github.comments[0]["body"] and len(github.comments) == 1


@pytest.mark.parametrize("news", [{"head": {"sha": "1" * 40}}, {"state": "closed"}])
def test_a_run_overtaken_while_it_judges_writes_nothing(github, origin, relay, news):
    pull = open_pull(origin, RISKY)
    [listed] = github.pulls()
    github.faults["GET"] = [Reply(200, [listed])]
    github.edits = news
    assert "has moved on" in relay(pull).log and github.writes == []


def test_a_pull_request_run_that_is_run_again_leaves_a_newer_comment(jobs, github, origin):
    old, new = open_pull(origin, CLEAN), open_pull(origin, RISKY)
    jobs.run(origin, new.event)
    assert "has moved on" in jobs.run(origin, old.event).log
    assert github.writes == ["POST"]


def test_a_token_that_cannot_read_pull_requests_still_comments(jobs, github, origin):
    github.faults["GET"] = [None, Reply(403, {})]
    jobs.run(origin, open_pull(origin, RISKY).event)
    assert github.writes == ["POST"]


def test_the_base_is_its_branch_and_its_settings_apply(github, origin, relay):
    github.edits = {"base": {"ref": "release", "sha": origin.git("rev-parse", "HEAD")}}
    origin.git("switch", "-qc", "release")
    origin.commit("Their work", {"app/theirs.py": tangled("theirs"), ".sdp.toml": 'exclude = ["old/"]'})
    pull = open_pull(origin, RISKY | {"old/a.py": simple("a"), ".sdp.toml": 'exclude = ["app/"]'})
    assert set(by_path(relay(pull).report)) == {"app/settle.py"}


def test_it_is_found_among_many_and_under_any_branch_name(github, origin, relay):
    pull, name = open_pull(origin, RISKY), "fix/a&state=closed#é+1"
    head = github.pulls()[0]["head"]
    github.edits = {"head": head | {"ref": name, "label": f"visitor:{name}"}}
    github.other_pulls = [
        {"number": 100 + n, "state": "open", "head": head | {"sha": "1" * 40}} for n in range(120)
    ]
    assert relay(pull, head_branch=name).outputs["pull-request"] == str(NUMBER)
    assert relay(pull, head_repository=None).outputs["pull-request"] == str(NUMBER)


def test_a_branch_proposed_to_two_bases_gets_a_comment_on_each(github, origin, relay):
    pull = open_pull(origin, RISKY)
    github.other_pulls = [github.pulls()[0] | {"number": 8}]
    relay(pull)
    posted = [seen.path.split("/")[-2] for seen in github.api_requests if seen.method == "POST"]
    assert posted == ["8", str(NUMBER)]


@pytest.mark.parametrize(
    "changes", [{"event": "push"}, {"head_repository": {"full_name": "another/shop"}}, {"head_sha": "1" * 40}]
)
def test_a_run_for_anything_else_judges_nothing(github, origin, relay, changes):
    outcome = relay(open_pull(origin, RISKY), **changes)
    assert (outcome.status, outcome.outputs, github.writes) == (0, {}, [])


def test_a_failed_search_is_an_error(github, origin, relay):
    github.faults["GET"] = [Reply(503, {})] * 4
    outcome = relay(open_pull(origin, RISKY))
    assert outcome.status == 2 and "cannot find the pull request" in outcome.said("error")
