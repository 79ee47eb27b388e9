import random

import pytest

from diff.editing import edit_of, edits_of
from sdp_hook.diff.alignment import differing_ranges
from sdp_hook.diff.matching import renumbering
from sdp_hook.diff.moves import find_moves
from sdp_hook.metrics.values import CodeLine

FIRST = "def first(a):\n    if a > 1:\n        return g(a, 'x')\n    return 0\n"
SECOND = "def second(b):\n    total = b * 2\n    return total\n"


def edit(before, after, path="a.py"):
    return edit_of(path, before, after)


def test_the_ranges_turn_any_old_list_into_the_new_one():
    chance = random.Random(0)
    for _ in range(500):
        old, new = (
            chance.choices("abcdefghijkl"[: chance.randint(1, 12)], k=chance.randint(0, 25)) for _ in "12"
        )
        patched = list(old)
        for left, right in reversed(list(differing_ranges(old, new))):
            patched[left.start : left.stop] = new[right.start : right.stop]
        assert patched == new


@pytest.mark.parametrize(
    "after",
    [
        FIRST.replace(":\n", ":  # why\n") + SECOND,
        FIRST.replace("(a):\n", '(a):\n    """Say what."""\n') + "\n\n" + SECOND,
        FIRST.replace("g(a, 'x')", 'g(\n            a,\n            "x",\n        )') + SECOND,
        SECOND + FIRST,
    ],
    ids=["comments", "docstring", "formatter", "moved"],
)
def test_no_code_changed(after):
    assert not edit(FIRST + SECOND, after).hunks


def test_moving_braces_changes_no_code():
    assert not edit(
        "void f() {\n  if (a) { b(); }\n}\n", "void f()\n{\n  if (a)\n  {\n    b();\n  }\n}\n", "a.c"
    ).hunks


def test_wrapping_a_block_adds_one_line():
    wrapped = edit(SECOND, "def second(b):\n    if b:\n        total = b * 2\n        return total\n")
    assert ([line.number for line in wrapped.added], wrapped.removed) == ([2], [])


def test_code_moved_between_files_is_not_new():
    edits = edits_of({"a.py": (FIRST + SECOND, FIRST), "b.py": ("", SECOND)})
    assert [(e.hunks, len(e.moved), len(e.departed)) for e in edits] == [([], 0, 3), ([], 3, 0)]


def test_edits_to_repetitive_code_leave_out_the_lines_between_them():
    before = "start()\nstep(1)\nstop()\n" * 20
    assert edit(before, before.replace("(1)", "(2)")).size == 40


def test_renumbering_finds_every_line_that_stayed_and_keeps_the_order():
    chance, old = random.Random(0), [f"line {n}" for n in range(30)]
    for _ in range(100):
        new = list(old)
        for edit_number in range(4):
            at = chance.randint(0, len(new))
            new[at : at + chance.randint(0, 3)] = [f"{edit_number}.{n}" for n in range(chance.randint(0, 3))]
        numbers = list(map(renumbering(old, new), range(1, 31)))
        assert numbers == sorted(numbers)
        assert all(new[number - 1] == line for line, number in zip(old, numbers, strict=True) if line in new)


@pytest.mark.parametrize("text", ["", "\0", "\1", "old", "new"])
def test_no_text_is_taken_for_the_end_of_a_moved_run(text):
    lines = [CodeLine(number, 0, -1, each) for number, each in enumerate([text, "import a", text], 1)]
    for old, new in ((lines, lines[1:2]), (lines[1:2], lines)):
        moves = find_moves([(0, old), (0, [])], [(0, []), (0, new)], lambda each: each.line == lines[1])
        assert [(source.line, target.line) for source, target in moves] == [(lines[1], lines[1])]
