"""Coverage, past fixes and unread files reach a pull request as they do a full clone's `sdp-scan`."""

import pytest

from apps.github.jobs import open_pull
from apps.github.server import REPOSITORY, Reply
from repos import by_path, report, simple, skipped, tangled
from sdp_hook.apps.github import review
from sdp_hook.skipped import PASSING_FAILURES, Skipped

LEDGER = "".join(simple(f"entry{n}", n) for n in range(20))
PREAMBLE = "".join(f"LIMIT_{n} = {n}\n" for n in range(25))
SPARSE = {"options": ["--filter=blob:none"], "sparse": "/docs/"}
GUARD = "    if not basket.items:\n        return refuse_empty_basket(basket)\n"
TOTAL = """def total(basket, rate):
%s    prices = [item.price for item in basket.items]
    return sum(prices) * rate

"""
# As the head numbers them.
UNTESTED = [len((LEDGER + tangled()).splitlines()) - back for back in (2, 1)]


def measure(clone, untested=UNTESTED, name="lcov.info"):
    """Writes a report of the ledger as it is checked out, in which given lines of the head did not run."""
    text = clone.git("show", "HEAD:app/ledger.py")
    lines, head = text.split("\n"), (LEDGER + tangled()).split("\n")
    missed = {head[number - 1] for number in untested}
    records = "".join(f"DA:{n},{int(line not in missed)}\n" for n, line in enumerate(lines, 1) if line)
    clone.write({name: f"SF:app/ledger.py\n{records}end_of_record\n"})
    return clone


@pytest.fixture
def moved(origin):
    """The base has since put 25 lines above the change."""
    origin.commit("Add a ledger", {"app/ledger.py": LEDGER})
    change = {"app/ledger.py": LEDGER + tangled()}
    return open_pull(origin, change, meanwhile={"app/ledger.py": PREAMBLE + LEDGER})


@pytest.mark.parametrize(("commit", "how"), [("merge", {}), ("head", {}), ("merge", SPARSE)])
def test_untested_lines_are_the_heads_whatever_was_measured(jobs, github, moved, commit, how):
    tested, clone = (
        measure(jobs.check_out(getattr(moved, commit))),
        jobs.check_out(getattr(moved, commit), **how),
    )
    clone.write({"lcov.info": (tested.path / "lcov.info").read_text()})
    outcome = jobs.run(clone, moved.event, "--coverage=lcov.info", "--fail-on=untested")
    assert outcome.report["files"][0]["coverage"]["untested_lines"] == UNTESTED
    assert outcome.status == 1 and "fail-on untested: 1 file" in outcome.said("error")
    assert all(str(UNTESTED[0]) in text for text in (outcome.log, github.comments[0]["body"]))


def test_every_line_moves_to_the_head_when_only_the_trial_merge_can_be_judged(jobs, github, origin, moved):
    def lines(outcome):
        [file] = outcome.report["files"]
        spans = {(f["qualified_name"], f["start"], f["end"]) for f in file["functions"]}
        return file["places"], file["coverage"], spans

    expected = jobs.run(measure(jobs.check_out(moved.head)), moved.event, "--coverage=lcov.info")
    clone = measure(jobs.check_out(moved.merge, depth=2))
    github.faults["fetch"] = [Reply(503, b"")] * 9
    outcome = jobs.run(clone, moved.event, "--coverage=lcov.info")
    assert "503" in outcome.said("warning") and lines(outcome) == lines(expected)


def test_a_merge_group_is_numbered_as_its_own_commit(jobs, moved):
    payload = {"merge_group": {"base_sha": moved.base, "head_sha": moved.merge}}
    clone = measure(jobs.check_out(moved.merge))
    outcome = jobs.run(clone, payload, "--coverage=lcov.info", event="merge_group")
    assert outcome.report["files"][0]["coverage"]["untested_lines"] == [line + 25 for line in UNTESTED]


def test_reports_that_together_run_every_line_satisfy_the_gate(jobs, moved):
    clone = measure(measure(jobs.check_out(moved.merge), UNTESTED[:1]), UNTESTED[1:], "more tests.info")
    outcome = jobs.run(clone, moved.event, "--coverage=lcov.info\r\n\n more tests.info", "--fail-on=untested")
    assert (outcome.status, outcome.outputs["level"]) == (0, "high")


def test_a_checkout_of_the_base_cannot_have_measured_the_change(jobs, moved):
    clone = measure(jobs.check_out(moved.base))
    for event, payload in (("pull_request_target", moved.event), ("workflow_run", moved.completed_run())):
        outcome = jobs.run(clone, payload, "--coverage=lcov.info", event=event)
        assert outcome.status == 2 and "coverage needs a checkout of the change" in outcome.said("error")


def test_a_forks_comment_does_without_the_coverage_in_the_settings(jobs, github, origin):
    origin.commit("Set a gate", {".sdp.toml": 'fail-on = "untested"\ncoverage = "lcov.info"'})
    pull = open_pull(origin, {"app/settle.py": tangled()})
    assert jobs.on_pull(pull).status == 2
    outcome = jobs.run(jobs.check_out(pull.base), pull.completed_run(), event="workflow_run")
    assert outcome.status == 0 and "not measured" not in github.comments[0]["body"]


def test_deleting_a_fix_earns_a_comment_that_links_to_it(jobs, github, origin):
    origin.commit("Add a basket", {"app/basket.py": TOTAL % ""})
    fix = origin.commit("Fix crash on an empty basket", {"app/basket.py": TOTAL % GUARD})
    origin.grow_history(50)
    pull = open_pull(origin, {"app/basket.py": TOTAL % ""})
    outcome = jobs.run(jobs.check_out(pull.merge, **SPARSE), pull.event)
    assert outcome.outputs["level"] == "low"
    assert f"({github.url}/{REPOSITORY}/commit/{fix})" in github.comments[0]["body"]


@pytest.mark.parametrize("how", [{}, SPARSE])
def test_past_fixes_come_through_renames_moves_and_merges_in_few_fetches(jobs, github, origin, how):
    def sweep(value):
        return {f"wide/part{n}.py": simple(f"wide{n}", value) for n in range(40)}

    origin.commit(
        "Add a shop", {"app/shop.py": simple("shop") + TOTAL % "", "app/book.py": LEDGER} | sweep(1)
    )
    before_move = origin.commit(
        "Fix crash on an empty basket", {"app/shop.py": simple("shop") + TOTAL % GUARD}
    )
    origin.commit("Move the total", {"app/shop.py": simple("shop"), "app/book.py": TOTAL % GUARD + LEDGER})
    text = TOTAL % GUARD + LEDGER
    origin.import_commits((f"Extend {n}", {"app/book.py": text + simple(value=n)}) for n in range(40))
    origin.git("switch", "-qc", "side")
    text = text.replace("* rate", "* max(rate, 0)")
    on_a_branch = origin.commit("Fix wrong total at a negative rate", {"app/book.py": text})
    origin.commit("Add tax", {"app/book.py": text + simple("tax")})
    origin.git("switch", "-q", "main")
    origin.git("merge", "-q", "--no-ff", "side", "-m", "Merge branch 'side'")
    origin.git("mv", "app/book.py", "app/ledger.py")
    origin.commit("Reorganise", {"app/ledger.py": text} | sweep(2))
    origin.commit("Extend the rest", sweep(3))
    origin.grow_history(50)
    text = text.replace("refuse_empty_basket(basket)", "0").replace("max(rate, 0)", "abs(rate)")
    pull = open_pull(origin, {"app/ledger.py": text + tangled()})

    clone = jobs.check_out(pull.merge, **how)
    outcome = jobs.run(clone, pull.event)
    assert outcome.report == report(origin.path, "--base", pull.base, "--head", pull.head)
    cited = {fix["commit"]: fix["overlap"] for fix in outcome.report["files"][0]["past_fixes"]}
    assert cited == {before_move: "lines", on_a_branch: "lines"}
    assert sum(seen.path.endswith("/info/refs") for seen in github.seen) <= 8
    unrelated = origin.git("rev-parse", "main:wide/part1.py")
    assert (f"?{unrelated}" in clone.git("rev-list", "--objects", "--missing=print", "HEAD")) == bool(how)


@pytest.mark.parametrize("how", [{}, SPARSE])
def test_scripts_and_other_languages_are_reported(jobs, origin, how):
    origin.grow_history(50)
    files = {
        "bin/settle": "#!/usr/bin/env python3\n" + tangled(),
        "bin/go": "#!/bin/sh\nls\n",
        "a.jl": "x = 1",
    }
    pull = open_pull(origin, files)
    outcome = jobs.run(jobs.check_out(pull.merge, **how), pull.event)
    assert outcome.report == report(origin.path, "--base", pull.base, "--head", pull.head)
    assert (set(by_path(outcome.report)), set(skipped(outcome.report))) == (
        {"bin/settle"},
        {"bin/go", "a.jl"},
    )


@pytest.mark.parametrize(("gate", "status"), [("never", 0), ("high", 2)])
def test_a_failure_of_the_machine_passes_no_gate(jobs, origin, monkeypatch, gate, status):
    judge, failed = review.api.judge_change, [Skipped("app/big.py", next(iter(PASSING_FAILURES)))]
    monkeypatch.setattr(review.api, "judge_change", lambda *given: judge(*given)._replace(skipped=failed))
    outcome = jobs.run(origin, open_pull(origin, {"app/a.py": simple("a")}).event, f"--fail-on={gate}")
    assert outcome.status == status and skipped(outcome.report).keys() == {"app/big.py"}
    assert ("app/big.py was not judged" in outcome.said("error")) == bool(status)


@pytest.fixture
def guarded(origin):
    origin.commit("Add a total", {"app/basket.py": TOTAL % ""})
    case = "def test_an_empty_basket():\n    assert total(Basket([]), 1) is None\n"
    return origin.commit(
        "Fix crash on an empty basket", {"app/basket.py": TOTAL % GUARD, "tests/test_sums.py": case}
    )


@pytest.mark.parametrize("how", [{}, SPARSE])
def test_dropping_a_fixs_test_earns_a_comment(jobs, github, origin, guarded, how):
    pull = open_pull(origin, {"tests/test_sums.py": "import basket\n"})
    outcome = jobs.run(jobs.check_out(pull.merge, **how), pull.event)
    assert (outcome.outputs["review"], outcome.annotated) == ("careful", ["tests/test_sums.py"])
    assert guarded in github.comments[0]["body"]


@pytest.mark.parametrize("how", [{}, SPARSE])
def test_the_tests_to_run_are_an_output(jobs, origin, guarded, how):
    edit = TOTAL % GUARD.replace("refuse_empty_basket(basket)", "0")
    pull = open_pull(origin, {"app/basket.py": edit, "tests/review=test_new.py": simple("test_new")})
    outputs = jobs.run(jobs.check_out(pull.merge, **how), pull.event).outputs
    assert outputs["tests"] == "tests/test_sums.py\ntests/review=test_new.py"


def test_a_job_may_judge_before_its_tests_have_run(jobs, origin):
    origin.commit("Set a gate", {".sdp.toml": 'fail-on = "untested"\ncoverage = "lcov.info"'})
    pull = open_pull(origin, {"app/ledger.py": tangled()})
    assert "lcov.info does not exist" in jobs.on_pull(pull).said("error")
    assert "needs a coverage report" in jobs.on_pull(pull, "--coverage=none").said("error")
    assert jobs.on_pull(pull, "--coverage=none", "--fail-on=never").status == 0
