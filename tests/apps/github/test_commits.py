"""A pull request of several commits."""

import pytest

from apps.github.jobs import open_pull
from baskets import BASKET, FIXED, PATH
from repos import a_test, tangled


@pytest.mark.parametrize("how", [{}, {"depth": 0}, {"options": ["--filter=blob:none"]}])
def test_the_comment_names_who_wrote_a_place_and_who_undid_a_fix(jobs, github, origin, how):
    origin.commit("Add a basket", {PATH: BASKET})
    origin.git("switch", "-q", "-c", "topic")
    origin.commit("Fix crash on an empty basket", {PATH: FIXED})
    culprit = origin.commit("Tidy the basket", {PATH: BASKET})
    writer = origin.commit("Settle orders", {"shop/pay.py": tangled()})
    pull = open_pull(origin)
    outcome = jobs.run(jobs.check_out(pull.merge, **how), pull.event)
    body = github.comments[0]["body"]
    assert outcome.status == 0 and body.count("Reverts the fix") == 1
    assert f"By [`{culprit[:7]}`]" in body and f"Written by [`{writer[:7]}`]" in body
    assert "It spans" not in body and "It spans 3 commits" in outcome.summary


@pytest.mark.parametrize(("subject", "count"), [("Address the review", 0), ("Count nothing as one (#5)", 1)])
def test_an_author_may_reword_the_test_of_their_own_fix(jobs, origin, subject, count):
    origin.commit("Add a basket", {PATH: BASKET})
    origin.git("switch", "-q", "-c", "topic")
    test = a_test("Basket([]).total(no_discount) == 0", "test_empty_basket")
    origin.commit("Fix crash on an empty basket", {PATH: FIXED, "tests/test_basket.py": test})
    origin.commit(subject, {"tests/test_basket.py": test.replace("== 0", "== 1")})
    assert len(jobs.on_pull(open_pull(origin)).report["release"]["undone_fixes"]) == count
