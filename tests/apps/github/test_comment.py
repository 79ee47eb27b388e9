"""Whole pull request events, against an API that pages, refuses and fails."""

from functools import partial

import pytest

from apps.github.jobs import Jobs, open_pull
from apps.github.server import HANG_UP, LOSE_REPLY, NUMBER, REPOSITORY, TOKEN, WORKFLOW_BOT, Reply, serving
from repos import Repo, simple, tangled
from sdp_hook.apps.github import api, comment
from sdp_hook.apps.github.comment import marker

PERSON = {"login": "reviewer", "type": "User"}
OTHER_BOT = {"login": "other-app[bot]", "type": "Bot"}


@pytest.fixture(scope="module")
def pulls(tmp_path_factory):
    """One pull request, first risky and then clean, in a full clone."""
    origin = Repo.create(tmp_path_factory.mktemp("pulls") / "shop")
    origin.commit("Start", {"app/total.py": simple()})
    risky = open_pull(origin, {"app/settle.py": tangled(), "app/total.py": simple(value=2)})
    return origin, risky, open_pull(origin, {"app/settle.py": simple("settle")})


@pytest.fixture
def origin(pulls):
    return pulls[0]


@pytest.fixture
def push(jobs, origin):
    def run(pull, *options, **variables):
        jobs.github.edits = {"head": {"sha": pull.head}}
        return jobs.run(origin, pull.event, *options, **variables)

    return run


@pytest.fixture
def risky(push, pulls):
    return partial(push, pulls[1])


@pytest.fixture
def clean(push, pulls):
    return partial(push, pulls[2])


def assert_reported_anyway(outcome, cause):
    assert outcome.status == 0
    assert outcome.annotated == ["app/settle.py"]
    assert "app/settle.py" in outcome.summary and "No comment was written" in outcome.summary
    assert cause in outcome.said("warning")


def test_a_risky_pull_request_gets_one_comment(github, risky, pulls):
    outcome = risky()
    [posted] = github.comments
    assert (outcome.status, outcome.outputs["level"], outcome.outputs["risky-files"]) == (0, "high", "1")
    assert posted["body"] == marker("") + outcome.summary
    assert f"({github.url}/{REPOSITORY}/blob/{pulls[1].head}/app/settle.py#L" in posted["body"]
    assert "File as it stands" in posted["body"] and "not scored" not in posted["body"]
    assert [file["path"] for file in outcome.report["files"]] == ["app/settle.py", "app/total.py"]


def test_a_clean_pull_request_gets_none(github, clean):
    outcome = clean()
    assert (outcome.status, outcome.outputs["level"], outcome.outputs["risky-files"]) == (0, "low", "0")
    assert github.writes == [] and outcome.annotated == []
    assert "No risky file among 2 changed files" in outcome.summary


def test_the_comment_is_left_alone_until_the_risk_goes_away(github, risky, clean):
    risky()
    github.comments[0]["body"] = github.comments[0]["body"].strip().replace("\n", "\r\n")
    risky()
    assert github.writes == ["POST"]
    clean()
    clean()
    assert github.writes == ["POST", "PATCH"]
    assert "No risky file" in github.comments[0]["body"]


def test_ours_is_found_past_a_hundred_comments_and_their_oddities(github, risky):
    github.add_comment(marker("") + "from a deleted account", None)
    del github.add_comment("", PERSON)["body"]
    github.add_comment(marker("") + "pasted", PERSON)
    github.add_comment(marker("") + "echoed", OTHER_BOT)
    github.add_comment(f"Another workflow quotes:\n> {marker('')}", WORKFLOW_BOT)
    for index in range(230):
        github.add_comment(f"Remark {index}", PERSON)
    others = [dict(item) for item in github.comments]
    ours = github.add_comment(marker("") + "stale", WORKFLOW_BOT)
    risky()
    assert github.writes == ["PATCH"] and "app/settle.py" in ours["body"]
    assert github.comments[:-1] == others


@pytest.mark.parametrize("user", [PERSON, OTHER_BOT])
def test_a_persons_or_an_apps_token_edits_only_its_own_comment(github, risky, clean, user):
    github.user = user
    theirs = github.add_comment(marker("") + "echoed", {"login": "echo[bot]", "type": "Bot"})
    risky()
    clean()
    assert github.writes == ["POST", "PATCH"]
    assert theirs["body"].endswith("echoed")


def test_keys_keep_comments_apart(github, risky):
    keys = ["", "api", "api --> @team", "api"]
    for key in keys:
        risky(f"--comment-key={key}")
    assert github.writes == ["POST"] * 3
    assert [item["body"].partition("\n")[0].count("--") for item in github.comments] == [2, 2, 2]


@pytest.mark.parametrize("value", ["never", "false"])
def test_comments_can_be_turned_off(github, risky, value):
    assert risky("--comment", value, "--fail-on", "high").annotated == ["app/settle.py"]
    assert github.api_requests == []


def test_a_read_only_token_is_not_retried(github, risky, waits):
    github.may_write = False
    assert_reported_anyway(risky(), "pull-requests: write")
    assert github.writes == ["POST"] and waits == []


def test_without_a_token_nothing_is_asked(github, risky):
    assert_reported_anyway(risky(GITHUB_TOKEN=""), "no token")
    assert github.api_requests == []


def test_an_outage_fails_neither_the_job_nor_the_gate(github, risky, waits):
    github.faults["GET"] = [Reply(503, TOKEN.encode())] * 20
    assert_reported_anyway(risky(), "503")
    assert waits == [1, 2, 4]
    assert risky("--fail-on", "high").status == 1


def test_a_create_whose_reply_is_lost_makes_no_second_comment(github, risky):
    github.faults["POST"] = [LOSE_REPLY]
    assert risky().said("warning") == ""
    assert github.writes == ["POST"] and len(github.comments) == 1


def publish(github, text="news"):
    client = api.Api(f"{github.url}/api/v3", f"{github.url}/api/graphql", TOKEN)
    return comment.publish(client, REPOSITORY, NUMBER, "", text, may_create=True, is_stale=lambda: False)


EXHAUSTED = ("X-RateLimit-Remaining", "0")


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize(
    ("fault", "wait"),
    [
        (Reply(403, {}, (("Retry-After", "7"),)), 7),
        (Reply(403, {}, (EXHAUSTED, ("X-RateLimit-Reset", "5030"))), 31),
        (Reply(403, {"message": "You have exceeded a secondary rate limit."}), 60),
        (Reply(429, {}, (("Retry-After", "3"),)), 3),
        (Reply(429, {}), 60),
        (Reply(502, b"<html>Bad gateway</html>"), 1),
        (Reply(200, b"<html>Down for maintenance</html>"), 1),
        (HANG_UP, 1),
    ],
)
def test_a_passing_fault_is_waited_out(github, waits, monkeypatch, method, fault, wait):
    monkeypatch.setattr(api, "time", lambda: 5000)
    github.faults[method] = [fault]
    publish(github)
    assert waits == [wait] and len(github.comments) == 1


def test_a_long_rate_limit_is_not_waited_out(github, risky, waits):
    github.faults["GET"] = [Reply(429, {}, (("Retry-After", "3600"),))]
    assert_reported_anyway(risky(), "rate limit")
    assert waits == []


def test_a_comment_deleted_under_us_is_posted_again(github):
    publish(github, "old")
    github.faults["PATCH"] = [Reply(404, {})]
    assert publish(github) == "Posted the comment."


def test_the_token_follows_no_link_or_redirect_to_another_server(github, origin):
    with serving(origin.path) as elsewhere:
        target = f"{elsewhere.url}/api/v3/user"
        for fault in (
            Reply(200, [], (("Link", f'<{target}>; rel="next"'),)),
            Reply(302, {}, (("Location", target),)),
        ):
            github.faults["GET"] = [fault]
            with pytest.raises(api.Refused):
                publish(github)
    assert elsewhere.seen == []


def test_a_malformed_token_is_not_quoted(risky):
    outcome = risky(GITHUB_TOKEN=f"{TOKEN}\nmore")
    assert outcome.status == 2 and "token" in outcome.said("error")


def test_a_huge_pull_request_fits_in_a_comment(repo, tmp_path):
    repo.commit("Start")
    files = {f"app/{'deep' * 45}/part{n}.py": simple(f"part{n}", n) for n in range(300)}
    pull = open_pull(repo, files | {"app/settle.py": tangled()})
    with serving(repo.path) as github:
        outcome = Jobs(github, tmp_path).run(repo, pull.event)
    [posted] = github.comments
    assert len(outcome.summary) > 65_536 and len(outcome.report["files"]) == 301
    assert "app/settle.py" in posted["body"] and "more: the JSON report" in posted["body"]
