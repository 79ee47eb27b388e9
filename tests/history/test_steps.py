"""History takes for an edit what a judged change does, and follows every other line to its new place."""

import pytest

from repos import Repo
from sdp_hook import git
from sdp_hook.git.patches import commit_patches
from sdp_hook.history.steps import advance, steps_from

CHECK = "    check_the_user(a)\n    check_the_quota(a)\n    check_the_date(a)\n"
WORK = "".join(f"    step_{n}(a)\n" for n in range(5))
# For each file: its text before and after, and the old lines, counted from 1, that the commit rewrote.
CASES = {
    "string.py": ('parts = text.split(",")\n', 'parts = text.split(";")\n', [1]),
    "space.js": ("run(`rm ${a} ${b}`)\n", "run(`rm ${a}${b}`)\n", [1]),
    "calls.py": (
        "".join(f"f{n}.close\n" for n in range(5)),
        "".join(f"f{n}.close()\n" for n in range(5)),
        [1, 2, 3, 4, 5],
    ),
    "dedent.py": ("for a in b:\n    g()\n\n    h()\n    k()\n", "for a in b:\n    g()\n\nh()\nk()\n", [4, 5]),
    "indent.py": ("if a:\n    g()\nh()\n", "if a:\n    g()\n    h()\n", [3]),
    "brackets.c": ("x = a + b * c;\n", "x = (a + b) * c;\n", [1]),
    "comma.py": ("x = [\n  'a'\n  'b',\n]\n", "x = [\n  'a',\n  'b',\n]\n", [2]),
    "empty.c": ("if (a);\n  g();\n", "if (a)\n  g();\n", [1]),
    "return.js": ("return\n  a\n", "return a\n", [1, 2]),
    "obeyed.go": ("//go:build linux\npackage a\n", "//go:build unix\npackage a\n", [1]),
    "comments.py": ("# Old.\nx = 1  # old\n", "# New.\nx = 1  # new\n", []),
    "comments.lua": ("-- Old.\nx = 1\n", "-- New.\nx = 1\n", []),
    "quotes.py": ("x = g('a')\n", 'x = g("a")\n', []),
    "spaces.py": (
        "def f():\n  if a:\n    g(1,2)\n  h()\n",
        "def f():\n    if a:\n        g(1, 2)\n    h()\n",
        [],
    ),
    "wrapped.py": ("x = g(a, b) + c\n", "x = (\n    g(\n        a,\n        b,\n    )\n    + c\n)\n", []),
    "guarded.py": ("def f():\n    g()\n    h()\n", "def f():\n    if a:\n        g()\n        h()\n", []),
    "prettier.js": ("a = 'b'\nf = x => x\n", 'a = "b";\nf = (x) => x;\n', []),
    "braces.c": ("void f() {\n  if (a) { b(); }\n}\n", "void f()\n{\n  if (a)\n  {\n    b();\n  }\n}\n", []),
    "includes.c": ("#include <b>\n#include <a>\n", "#include <a>\n#include <b>\n", []),
    "function.py": (f"def f():\n{CHECK}def g():\n{WORK}", f"def g():\n{WORK}def f():\n{CHECK}", []),
    "order.py": (f"def f():\n{WORK}{CHECK}", f"def f():\n{CHECK}{WORK}", [7, 8, 9]),
}


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    """Each file's step, as if it had a commit of its own."""
    repo = Repo.create(tmp_path_factory.mktemp("steps") / "repo")
    first, second = (
        repo.commit("Work", {path: case[side] for path, case in CASES.items()}) for side in (0, 1)
    )
    patches = commit_patches(git.find_repository(repo.path), {second: first}, CASES)[second]
    return {patch.new: steps_from([patch], second, across_files=True)[0] for patch in patches}


def earlier_numbers(step):
    """For each new line, the number of the old one whose mark it carries."""
    ((_, _, after),) = advance({step.old: [*range(1, CASES[step.old][0].count("\n") + 1)]}, [step])
    return after


@pytest.mark.parametrize("path", CASES)
def test_the_lines_that_a_commit_rewrote(steps, path):
    assert [index + 1 for each in steps[path].rewrites if each.by for index in each.lost] == CASES[path][2]


@pytest.mark.parametrize(
    ("path", "numbers"),
    [
        ("spaces.py", [1, 2, 3, 4]),
        ("wrapped.py", [1] * 7),
        ("guarded.py", [1, None, 2, 3]),
        ("prettier.js", [1, 2]),
        ("includes.c", [2, 1]),
        ("function.py", [5, 6, 7, 8, 9, 10, 1, 2, 3, 4]),
    ],
)
def test_layout_and_moves_lose_no_line_its_mark(steps, path, numbers):
    assert earlier_numbers(steps[path]) == numbers
