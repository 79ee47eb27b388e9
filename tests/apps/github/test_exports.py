"""A pull request is judged by the tickets of its base."""

import pytest

from apps.github.jobs import open_pull
from repos import by_path, simple

SETTINGS = {".sdp.toml": 'issues = ["ops/bugs.txt"]\n'}
CHANGE = {"app/total.py": simple(value=3)}


@pytest.fixture
def fix(origin):
    origin.grow_history()
    return origin.commit("SHOP-12 count the postage", {"app/total.py": simple(value=2)} | SETTINGS)


def cited(outcome):
    return [fix["commit"] for fix in by_path(outcome.report)["app/total.py"]["past_fixes"]]


def test_a_change_cannot_edit_away_its_evidence(jobs, origin, fix):
    origin.commit("List the bugs", {"ops/bugs.txt": "SHOP-12\n"})
    outcome = jobs.on_pull(open_pull(origin, CHANGE | {"ops/bugs.txt": "SHOP-1\n"}))
    assert cited(outcome) == [fix]
    assert any("edits ops/bugs.txt" in note for note in outcome.report["notes"])


def test_a_sparse_checkout_need_not_hold_the_export(jobs, origin, fix):
    origin.commit("List the bugs", {"ops/bugs.txt": "SHOP-12\n"})
    pull = open_pull(origin, CHANGE)
    clone = jobs.check_out(pull.merge, options=["--filter=blob:none"], sparse="/app/")
    assert cited(jobs.run(clone, pull.event)) == [fix]


def test_an_export_that_a_step_downloaded_is_read_from_disk(jobs, origin, fix):
    pull = open_pull(origin, CHANGE)
    clone = jobs.check_out(pull.merge)
    assert "no such file" in jobs.run(clone, pull.event).said("error")
    clone.write({"ops/bugs.txt": "SHOP-12\n"})
    assert cited(jobs.run(clone, pull.event)) == [fix]


@pytest.mark.parametrize("on_base", [{}, {"ops/bugs.txt": "Our bugs\n"}], ids=["missing", "broken"])
def test_a_change_that_mends_the_export_passes_without_using_it(jobs, origin, fix, on_base):
    origin.commit("Move on", on_base)
    outcome = jobs.on_pull(open_pull(origin, CHANGE | {"ops/bugs.txt": "SHOP-12\n"}))
    assert (outcome.status, cited(outcome)) == (0, [])
