"""The features that count what a line gained, each worked out by hand."""

from math import log2

import pytest

from sdp_hook.diff.changes import Change, FileEdit
from sdp_hook.diff.edits import edit_between
from sdp_hook.features import gains
from sdp_hook.features.registry import extract
from sdp_hook.features.subjects import ChangeSubject
from sdp_hook.metrics.measure import measure

NAMES = [name for each in gains.EXTRACTORS for name in each.names]
BEFORE = """\
def price(count, rate):
    if count > 9:
        return rate
    total = count
    while busy():
        wait()
    return total
"""
AFTER = """\
import tax
LIMIT = 3
def price(count: int, rate):
    if count > 9 and rate < LIMIT:
        return rate
    total = count
    return total
def cap(rows):
    if rows:
        return max(rows[0] + 1)
"""
#   line   gained                         of its tokens, without ) ] and ,
#   1      import tax                     2 of 2
#   2      LIMIT = 3                      3 of 3
#   3      nothing but a type
#   4      and rate < LIMIT               4 of 9
#   8      def cap ( rows :               5 of 5
#   9      if rows :                      3 of 3
#   10     return max ( rows [ 0 + 1      8 of 8
EXPECTED = {
    "gained_nloc": 5,
    "gained_fresh_lines": 4,  # the other file adds `import tax` too
    "gained_tokens": 25,
    "gained_operands": 9,  # tax LIMIT 3 rate cap rows max 0 1
    "gained_operators": 11,  # import = and < def ( : if return [ +
    "gained_volume": round(25 * log2(20), 1),
    "gained_names": 8,  # all operands but rate
    "gained_calls": 1,  # max
    "gained_branches": 2,  # and if
    "gained_nesting": 1,
    "gained_places": 2,
    "gained_exits": 1,
    "gained_assignments": 1,
    "gained_arithmetic": 2,  # [ +
    "gained_comparisons": 1,
    "altered_conditions": 1,
    "lost_nloc": 2,
    "lost_tokens": 6,  # while busy ( : wait (
    "lost_branches": 1,
    "lost_calls": 2,
    "gained_in_old_functions": 4,
    "gained_in_new_functions": 16,
    "gained_outside_functions": 3,
    "gained_in_imports": 2,
    "gained_logic_share": 20 / 25,
    "new_functions": 1,
    "reworked_functions": 1,
    "reworked_cyclomatic": 3,
    "reworked_nloc": 5,
    "gained_share": round(25 / 27, 3),
}


def file_edit(path, before, after):
    return FileEdit(path, path, edit_between(measure(path, before), measure(path, after)))


def features(*files):
    return extract(ChangeSubject(files[0], Change(files, []), None), [*NAMES, "added"])


@pytest.mark.parametrize("name", NAMES)
def test_value(name):
    found = features(file_edit("a.py", BEFORE, AFTER), file_edit("b.py", "", "import tax\n"))
    assert found[name] == EXPECTED[name]


def test_tokens_that_each_added_line_gained():
    assert file_edit("a.py", BEFORE, AFTER).edit.gained == {1: 2, 2: 3, 3: 0, 4: 4, 8: 5, 9: 3, 10: 8}


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.py",
            "def f#(a, b=1):\n  g#(a)",
            "def f#(a: list[T#], b: int | None = 1) -> dict[str, T#]:\n  g#(a)",
        ),
        ("a.py", "def f#(a, b):\n  g#(a)", "def f#(\n  a: 'T#',\n  b: np.array,\n) -> None:\n  g#(a)"),
        ("a.py", "def f#(a):\n  x# = []", "def f#(a):\n  x#: list[T#] = []"),
        (
            "a.ts",
            "function f#(a, b) {\n  g#(a)\n}",
            "function f#(a: Map<T#, U>, b: string): T#[] {\n  g#(a)\n}",
        ),
        (
            "a.php",
            "<?php function f#($a) {\n  g#($a);\n} ?>",
            "<?php function f#(?T# $a): T# {\n  g#($a);\n} ?>",
        ),
        (
            "A.java",
            "class A# { void f(int a) {\n  T x = g#(a);\n} }",
            "class A# { void f(final int a) {\n  final T x = g#(a);\n} }",
        ),
        ("a.c", "int f#(char *a) {\n  g#(a);\n}", "static int f#(const char *a) {\n  g#(a);\n}"),
    ],
)
def test_annotations_and_modifiers_gain_nothing(path, before, after):
    texts = ("".join(text.replace("#", str(n)) + "\n" for n in range(40)) for text in (before, after))
    found = features(file_edit(path, *texts))
    assert found.pop("added") >= 40
    assert {name: value for name, value in found.items() if value} == {}


def test_the_same_touch_to_many_lines_counts_once():
    before = "".join(f"x{n} = old({n})\n" for n in range(40))
    found = features(file_edit("a.py", before, before.replace("old", "new")))
    assert (found["added"], found["gained_tokens"], found["lost_tokens"]) == (40, 1, 1)


def test_a_dictionary_entry_is_no_annotation():
    text = "x = {\n  'a': %s,\n}\n"
    assert features(file_edit("a.py", text % "One", text % "Two"))["gained_tokens"] == 1
