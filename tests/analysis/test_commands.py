"""A command is printed only where it cannot pass without running the fix's tests."""

import json

import pytest

from repos import report

SOURCES = {
    "py": "def rate(a):\n    return a + %d\n",
    "js": "export function rate(a) {\n  return a + %d\n}\n",
    "go": "package shop\nfunc rate(a int) int {\n\treturn a + %d\n}\n",
}
JEST = "it('is zero', () => {\n  expect(rate(0)).toBe(2)\n})\n"
GO = "package shop\nfunc TestZero(t *testing.T) {\n\tcheck(t, 0)\n}\n"


def command(repo, tests, others=None):
    extension = next(iter(tests)).rpartition(".")[2]
    path, text = f"rate.{extension}", SOURCES[extension]
    repo.import_commits(
        [("Start", {path: text % 1, **(others or {})}), ("Fix a crash", {path: text % 2, **tests})]
    )
    repo.stage({path: text % 3})
    (fix,) = report(repo.path, "--staged")["files"][0]["past_fixes"]
    assert fix["tests"]
    return fix["command"]


def manifest(script="jest", **others):
    return {
        "package.json": json.dumps({"scripts": {"test": script}, "devDependencies": {"jest": "29"} | others})
    }


def test_it_holds_every_case_of_the_fix_in_every_file(repo):
    cases = {
        f"tests/test_{file}.py": "".join(f"def test_{file}{n}():\n    assert rate({n})\n" for n in range(3))
        for file in "ab"
    }
    names = " or ".join(f"test_{file}{n}" for file in "ab" for n in range(3))
    assert command(repo, cases) == f"pytest tests/test_a.py tests/test_b.py -k '{names}'"


def test_too_many_cases_for_one_line_give_way_to_their_file(repo):
    cases = "".join(f"def test_a_rather_long_name_{n}():\n    assert rate({n})\n" for n in range(30))
    assert command(repo, {"tests/test_a.py": cases}) == "pytest tests/test_a.py"


@pytest.mark.parametrize(
    "text",
    [
        "@pytest.mark.skipif(WINDOWS, reason='slow')\ndef test_zero():\n    assert rate(0)\n",
        "numpy = pytest.importorskip('numpy')\ndef test_zero():\n    assert rate(0)\n",
        "def test_zero():\n    if WINDOWS:\n        pytest.skip('slow')\n    assert rate(0)\n",
        "class Checks:\n    def test_zero(self):\n        assert rate(0)\n",
    ],
)
def test_there_is_none_for_a_case_that_pytest_may_not_run(repo, text):
    assert command(repo, {"tests/test_a.py": text}, {"conftest.py": ""}) is None


def test_jest_is_given_the_path_as_a_path(repo):
    found = command(repo, {"app/[id]/page.test.js": JEST}, manifest())
    assert found == "npx jest --runTestsByPath 'app/[id]/page.test.js'"


@pytest.mark.parametrize(
    ("text", "others"),
    [
        (JEST, manifest("jest --config unit.json")),
        (JEST, manifest("NODE_OPTIONS=--experimental-vm-modules jest")),
        (JEST, manifest() | {"jest.config.js": "", "jest.e2e.config.js": ""}),
        (JEST, manifest() | {"jest.config.js": "module.exports = { passWithNoTests: true }"}),
        (JEST, manifest(cypress="13")),
        (f"import {{ test as it }} from './fixtures'\n{JEST}", manifest()),
    ],
)
def test_there_is_none_where_javascripts_runner_is_in_doubt(repo, text, others):
    assert command(repo, {"rate.test.js": text}, others) is None


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("rate_test.go", GO, "go test . -run '^TestZero$'"),
        ("rate_windows_test.go", GO, None),
        ("rate_test.go", f"//go:build !race\n{GO}", None),
        ("rate_test.go", GO.replace("TestZero(t *testing.T)", "(s *Checks) TestZero()"), None),
    ],
)
def test_go_needs_a_plain_test_with_no_build_constraint(repo, path, text, expected):
    assert command(repo, {path: text}, {"go.mod": ""}) == expected
