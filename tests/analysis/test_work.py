"""How much a hook does, counted and not timed."""

from collections import Counter

import pytest

from baskets import BASKET, FIXED, PATH
from repos import a_test, scan, tangled
from sdp_hook.analysis.testing.files import TestFile as File
from sdp_hook.history import records

TESTS = "tests/test_basket.py"
CASES = a_test("Basket.merge", "test_merge") + a_test("Basket([]).total(None) == 0", "test_empty")


@pytest.fixture
def work(repo, monkeypatch):
    """How often git was asked for each commit's patch to each file, and how often each test was parsed."""
    repo.grow_history()
    repo.commit("Add a basket", {PATH: BASKET, TESTS: a_test("Basket.merge", "test_merge")})
    repo.commit("Fix crash on an empty basket", {PATH: FIXED, TESTS: CASES})
    counts = {"patches": Counter(), "parses": Counter()}
    read, parse = records.patch_texts, File._parsed

    def counted_read(*arguments):
        found = read(*arguments)
        counts["patches"].update((commit, text.new) for commit, texts in found.items() for text in texts)
        return found

    def counted_parse(file):
        counts["parses"][file.entry.blob] += 1
        return parse(file)

    monkeypatch.setattr(records, "patch_texts", counted_read)
    monkeypatch.setattr(File, "_parsed", counted_parse)
    return counts


def hook(repo, files):
    repo.stage(files)
    return scan(repo.path, "--hook", "--jobs", "1").out


def test_a_silent_hook_reads_only_the_fixes_to_its_files_and_parses_no_test(repo, work):
    tests = CASES.replace("Basket.merge", "Basket.merge is not None") + a_test("describe", "test_more")
    assert hook(repo, {PATH: FIXED.replace('", "', '"; "'), TESTS: tests}) == ""
    fix = repo.git("rev-parse", "HEAD")
    assert work == {"patches": {(fix, PATH): 1, (fix, TESTS): 1}, "parses": {}}


def test_no_patch_is_read_and_no_test_is_parsed_twice(repo, work):
    assert hook(repo, {PATH: FIXED.replace('", "', '"; "')}) == ""
    assert "Reverts the fix" in hook(repo, {PATH: BASKET})
    assert "Rewrites the fix" in hook(repo, {PATH: FIXED.replace("empty_total", "minimum") + tangled()})
    assert scan(repo.path, "--staged", "--format", "json", "--jobs", "1").status == 0
    assert (set(work["patches"].values()), list(work["parses"].values())) == ({1}, [1])
