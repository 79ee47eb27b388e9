"""Shallow, partial and foreign-owned checkouts give the scores of a full clone, or say why not."""

import shutil

import pytest

from apps.github.jobs import annotations, open_pull
from apps.github.server import BASIC, REPOSITORY, TOKEN, Reply, serving
from repos import Repo, report, simple, tangled

LEDGER = "".join(simple(f"entry{n}", n) for n in range(20))
PREAMBLE = "".join(f"LIMIT_{n} = {n}\n" for n in range(25))
OUTAGE = [Reply(503, b"")] * 20


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Years of history, with an inexact rename and a merge of a very old branch inside the window."""
    origin = Repo.create(tmp_path_factory.mktemp("project") / "shop")
    origin.import_commits((f"Sketch {n}", {"app/book.py": LEDGER + simple(value=n)}) for n in range(400))
    origin.git("switch", "-q", "-c", "old")
    origin.commit("Try something", {"app/trial.py": simple("trial")})
    origin.git("switch", "-q", "main")
    origin.import_commits(((f"Sketch {n}", {"app/early.py": simple(value=n)}) for n in range(300)), days=3)
    fixes = ((f"Fix crash {n}", {"app/book.py": LEDGER + simple(value=-n)}) for n in range(40))
    origin.import_commits(fixes, days=20)
    origin.git("mv", "app/book.py", "app/ledger.py")
    origin.commit("Rename the book", {"app/ledger.py": LEDGER})
    origin.git("merge", "-q", "--no-ff", "old", "-m", "Merge branch 'old'")
    origin.grow_history(80)
    change = {"app/ledger.py": LEDGER + tangled(), "docs/notes.txt": "Notes"}
    meanwhile = {"app/ledger.py": PREAMBLE + LEDGER, "app/theirs.py": tangled("theirs")}
    pull = open_pull(origin, {"lib/part1.py": simple(value=99)}, change, meanwhile=meanwhile)
    return origin, pull, report(origin.path, "--base", pull.base, "--head", pull.head)


@pytest.fixture
def origin(project):
    return project[0]


@pytest.fixture
def pull(project):
    return project[1]


@pytest.fixture
def expected(project):
    assert project[2]["history"] == "full"
    return project[2]


def annotated_lines(outcome):
    return [(int(a["line"]), int(a["endLine"])) for a in annotations(outcome.log) if "file" in a]


def head_lines(expected):
    return [
        (f["places"][0]["line"], f["places"][0]["end_line"]) for f in expected["files"] if f["level"] != "low"
    ]


def test_a_depth_one_checkout_scores_as_a_full_clone(jobs, origin, pull, expected):
    clone = jobs.check_out(pull.merge)
    before = (clone.path / ".git/config").read_text(), clone.git("for-each-ref")
    outcome = jobs.run(clone, pull.event)
    assert outcome.report == expected
    assert annotated_lines(outcome) == head_lines(expected)
    assert outcome.summary == jobs.run(origin, pull.event).summary

    assert clone.git("rev-parse", "--is-shallow-repository") == "true"
    assert before == ((clone.path / ".git/config").read_text(), clone.git("for-each-ref"))
    assert (clone.git("rev-parse", "HEAD"), clone.git("status", "--porcelain")) == (pull.merge, "")
    stored = b"".join(path.read_bytes() for path in clone.path.rglob("*") if path.is_file())
    assert TOKEN.encode() not in stored and BASIC.encode() not in stored


@pytest.mark.parametrize(("depth", "leaves_out"), [(1, "blob:none"), (0, "tree:0")])
def test_a_sparse_partial_clone_scores_as_a_full_clone(jobs, pull, expected, depth, leaves_out):
    clone = jobs.check_out(pull.merge, depth=depth, options=[f"--filter={leaves_out}"], sparse="/docs/")
    assert jobs.run(clone, pull.event).report == expected


def test_credentials_that_checkout_left_are_not_doubled(jobs, github, pull, expected):
    clone = jobs.check_out(pull.merge)
    clone.git("config", f"http.{github.url}/.extraheader", f"AUTHORIZATION: basic {BASIC}")
    assert jobs.run(clone, pull.event).report == expected


def test_a_checkout_with_another_owner_is_trusted(jobs, pull, expected):
    clone = jobs.check_out(pull.merge)
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    assert "dubious ownership" in clone.run("git", "status", env=foreign).err
    assert jobs.run(clone, pull.event, **foreign).report == expected


def test_pull_request_target_reads_the_head_without_checking_it_out(jobs, pull, expected):
    clone = jobs.check_out(pull.base)
    assert jobs.run(clone, pull.event, event="pull_request_target").report == expected
    assert not (clone.path / "docs").exists()


def test_one_failed_fetch_is_tried_again(jobs, github, pull, expected):
    clone = jobs.check_out(pull.merge)
    github.faults["fetch"] = OUTAGE[:1]
    assert jobs.run(clone, pull.event).report == expected


@pytest.mark.parametrize("depth", [2, 5])
def test_without_history_it_says_so_and_keeps_the_heads_lines(jobs, github, pull, expected, depth):
    clone = jobs.check_out(pull.merge, depth=depth)
    github.faults["fetch"] = list(OUTAGE)
    outcome = jobs.run(clone, pull.event)
    assert (outcome.status, outcome.report["history"], outcome.report["commit"]) == (0, "shallow", pull.head)
    assert {file["path"] for file in outcome.report["files"]} == {"app/ledger.py", "lib/part1.py"}
    assert annotated_lines(outcome)[0] == head_lines(expected)[0]
    assert "without history" in github.comments[0]["body"] and "503" in outcome.said("warning")


def test_with_no_base_it_fails_and_names_fetch_depth(jobs, github, pull):
    clone = jobs.check_out(pull.merge)
    github.faults["fetch"] = list(OUTAGE)
    outcome = jobs.run(clone, pull.event)
    assert outcome.status == 2 and "fetch-depth: 0" in outcome.said("error")
    assert outcome.outputs == {} and github.comments == []


def test_a_partial_clone_that_cannot_be_completed_does_not_pass(jobs, github, pull):
    clone = jobs.check_out(pull.merge, depth=5, options=["--filter=blob:none"], sparse="/docs/")
    github.faults["fetch"] = list(OUTAGE)
    outcome = jobs.run(clone, pull.event)
    assert outcome.status == 2 and "partial clone" in outcome.said("error")


def test_the_token_goes_to_no_other_git_server(jobs, github, origin, pull, expected):
    clone = jobs.check_out(pull.merge)
    with serving(origin.path / ".git") as mirror:
        mirror.is_public = True
        moved = f"{mirror.url}/{REPOSITORY}/info/refs?service=git-upload-pack"
        github.faults["fetch"] = [Reply(302, b"", (("Location", moved),))] * 2
        assert jobs.run(clone, pull.event).status == 2
        clone.git("remote", "set-url", "origin", f"{mirror.url}/{REPOSITORY}")
        assert jobs.run(clone, pull.event).report == expected
    assert mirror.seen and not any(seen.authorization for seen in mirror.seen)


def test_a_checkout_in_a_folder_of_the_workspace(jobs, origin, pull, expected, tmp_path):
    shutil.copytree(origin.path, tmp_path / "outer/inner")
    outside = {"GITHUB_WORKSPACE": tmp_path / "outer"}
    assert "actions/checkout" in jobs.run(origin, pull.event, **outside).said("error")
    assert jobs.run(origin, pull.event, "--working-directory=inner", **outside).report == expected
