"""A small project whose tests run in a few milliseconds."""

import shlex
import sys

from repos import report

PYTHON = shlex.quote(sys.executable)
COMMAND = f"{PYTHON} -S run.py {{tests}}"
RUNNER = """import glob, runpy, sys
for path in sys.argv[1:] or sorted(glob.glob("tests/test_*.py")):
    for name, case in runpy.run_path(path).items():
        if name.startswith("test_"):
            case()
"""
BEFORE = """def total(items):
    return sum(items)
"""
AFTER = """def total(items):
    if items is None:
        return 0
    if len(items) > 3:
        return sum(items) - 1
    return sum(items)
"""
TESTS = """from shop.basket import total


def test_total():
    assert total([1, 2]) == 3
    assert total([1, 1, 1, 1]) in (3, 4)
"""
NONE_TEST = """

def test_none():
    assert total(None) == 0
"""
PATH, TEST_PATH = "shop/basket.py", "tests/test_basket.py"


def start(repo, files=None):
    repo.commit("Start", {"run.py": RUNNER, PATH: BEFORE, TEST_PATH: TESTS} | (files or {}))


def with_one_gap(repo, files=None):
    """The last commit adds two conditions, and a test of the first alone."""
    start(repo, files)
    repo.commit("Give a discount", {PATH: AFTER, TEST_PATH: TESTS + NONE_TEST})


def probe(repo, *arguments, command=COMMAND):
    return report(repo.path, *(arguments or ("--base", "HEAD^")), "--probe", command)["probe"]


def places(found):
    return [(gap["path"], gap["line"], gap["kind"]) for gap in found["gaps"]]
