from diff.editing import edit_of, edits_of
from sdp_hook.diff.touched import touched_functions


def touched(path, before, after):
    """Each function's name, first line, and first line before; then its added and removed lines."""
    edit = edit_of(path, before, after)
    return [
        (
            each.after.name,
            each.after.start,
            each.before and each.before.start,
            [line.number for line in each.added],
            [line.number for line in each.removed],
        )
        for each in touched_functions(edit)
    ]


def java(*methods):
    """Each method takes three lines."""
    return "class A {\n" + "".join(f"  void {head} {{\n    {body};\n  }}\n" for head, body in methods) + "}\n"


def c(*names):
    return "".join(
        f"int {name}() {{\n  {name}_work();\n  log();\n  done();\n  return 0;\n}}\n" for name in names
    )


def test_a_function_that_gains_typing_overloads_is_not_new():
    before = "def get(key):\n    return find(key)\n"
    stubs = "".join(f"@overload\ndef get(key: {kind}): ...\n" for kind in ("int", "str"))
    found = touched("a.py", before, f"{stubs}def get(key: int | str):\n    return find(key)\n")
    assert [each[1:3] for each in found] == [(2, None), (4, None), (5, 1)]


def test_only_the_new_overload_is_new():
    old = ("f(int a)", "use(a)")
    assert touched("A.java", java(old), java(("f(long a)", "use(a)"), old)) == [("f", 2, None, [2, 3, 4], [])]


def test_a_signature_changes_among_siblings():
    first = ("f(int a)", "one(a)")
    before, after = java(first, ("f(long b)", "two(b)")), java(first, ("f(long b, int c)", "two(b, c)"))
    assert touched("A.java", before, after) == [("f", 5, 5, [5, 6], [5, 6])]


def test_methods_of_one_name_are_told_apart_by_their_class():
    a, b = (f"class {name}:\n    def __init__(self):\n        self.x = %d\n" for name in "AB")
    found = touched("a.py", b % 1, a % 3 + b % 2)
    assert {each[1:3] for each in found} == {(2, None), (5, 2)}


def test_a_function_that_moved_and_was_renamed_is_not_new():
    found = touched("a.c", c("a", "b", "c"), c("b", "c", "a").replace("int a(", "int z("))
    assert [each[:3] for each in found] == [("z", 13, 1)]


def test_an_unlike_function_in_the_place_of_another_is_new():
    found = touched("a.py", "def f(a):\n    return a + 1\n", "def g(b):\n    send(b, LOG)\n")
    assert [each[:3] for each in found] == [("g", 1, None)]


def test_a_rewritten_callback_is_not_new():
    text = "on('a', () => {\n  %s\n})\non('b', () => {\n  two()\n})\n"
    assert [each[1:3] for each in touched("a.js", text % "one()", text % "x = y + z")] == [(1, 1)]


def test_a_deletion_belongs_to_the_function_that_lost_it():
    before = "def f():\n    def g():\n        one()\n    two()\n    three()\n"
    assert touched("a.py", before, before.replace("    two()\n", "")) == [("f", 1, 1, [], [4])]


def test_deleting_a_function_touches_no_neighbour():
    for left in ("bc", "ac", "ab"):
        assert touched("a.c", c(*"abc"), c(*left)) == []


def test_adding_a_function_touches_no_neighbour():
    for names in ("zab", "azb", "abz"):
        start = 1 + 6 * names.index("z")
        assert touched("a.c", c(*"ab"), c(*names)) == [("z", start, None, [*range(start, start + 6)], [])]


def test_a_renamed_function_is_not_new():
    text = "def %s(a):\n    if a > 1:\n        return g(a)\n"
    assert touched("a.py", text % "first", text % "other") == [("other", 1, 1, [1], [1])]


def test_a_function_that_went_to_another_file_is_what_it_was_there():
    edited = c("b").replace("log()", "trace()")
    source, target = edits_of({"a.c": (c("a", "b"), c("a")), "b.c": ("", edited)})
    (found,) = touched_functions(target)
    assert (found.came_from, found.before.start, list(found.before_lines)) == ("a.c", 7, [*range(7, 13)])
    assert [[line.number for line in lines] for lines in (found.removed, found.added)] == [[9], [3]]
    assert (len(source.departed), len(target.moved), touched_functions(source)) == (5, 5, [])


def test_a_namesake_in_another_file_is_new():
    old, new = "def run(a):\n    return a + 1\n", "def run(a):\n    send(a, LOG)\n"
    (found,) = touched_functions(edits_of({"a.py": (old, ""), "b.py": ("", new)})[1])
    assert (found.before, found.came_from) == (None, None)


def test_one_of_several_like_callbacks_that_is_rewritten_is_not_new():
    text = "a.map(() => {\n  %s\n})\na.map(() => {\n  two()\n})\n"
    assert [each[1:3] for each in touched("a.js", text % "one()", text % "x = y + z")] == [(1, 1)]


def test_a_new_function_takes_no_line_of_its_edited_neighbour():
    found = touched("a.c", c("a"), c("a", "z").replace("a_work", "more_work"))
    assert [(name, added) for name, _, _, added, _ in found] == [("a", [2]), ("z", [*range(7, 13)])]


def test_callbacks_that_share_nothing_but_a_name_are_paired_by_their_order():
    text = "items.map((%s) => {\n  %s\n})\nitems.map((%s) => {\n  %s\n})\n"
    found = touched("a.js", text % ("a", "one()", "b", "two()"), text % ("c", "x = y", "d", "z += 1"))
    assert [each[1:3] for each in found] == [(1, 1), (4, 4)]
