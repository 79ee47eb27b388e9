"""Layout and comments are no change, code that moved is counted as moved, and all else is an edit."""

import ast
import json
import random
from pathlib import Path

import pytest

from diff.editing import edit_of, edits_of
from sdp_hook.diff.touched import touched_functions

CASES = json.loads((Path(__file__).parents[1] / "cases" / "edits.json").read_text())
FUNCTIONS = {
    "py": "def %s(p):\n%s",
    "js": "function %s(p) {\n%s}\n",
    "ts": "function %s(p: P) {\n%s}\n",
    "c": "void %s(char *p) {\n%s}\n",
    "cpp": "void A::%s(char *p) {\n%s}\n",
    "java": "void %s(P p) {\n%s}\n",
    "cs": "void %s(P p)\n{\n%s}\n",
    "go": "func %s(p P) {\n%s}\n",
    "rs": "fn %s(p: P) {\n%s}\n",
    "kt": "fun %s(p: P) {\n%s}\n",
    "rb": "def %s(p)\n%send\n",
    "php": "function %s($p) {\n%s}\n",
    "swift": "func %s(p: P) {\n%s}\n",
    "scala": "def %s(p: P) = {\n%s}\n",
}
FILES = {"java": "class A {\n%s}\n", "cs": "class A {\n%s}\n", "php": "<?php\n%s", "go": "package a\n%s"}


def edit(extension, before, after):
    return edit_of(f"a.{extension}", before, after)


def program(extension, **functions):
    """Each function's statements are given with `;` between them."""
    end = ";" if extension in ("c", "cpp", "java", "cs", "rs", "php") else ""
    bodies = {name: "".join(f"    {s}{end}\n" for s in body.split("; ")) for name, body in functions.items()}
    return FILES.get(extension, "%s") % "".join(FUNCTIONS[extension] % pair for pair in bodies.items())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["note"])
def test_labelled_cases(case):
    assert bool(edit(case["path"], case["before"], case["after"]).hunks) == case["changed"]


@pytest.mark.parametrize("extension", FUNCTIONS)
@pytest.mark.parametrize(
    ("before", "after", "changed"),
    [
        ("x = g(1, 10)", "x = g(110)", True),
        ('x = g(",")', 'x = g(";")', True),
        ('x = g("a b")', 'x = g("ab")', True),
        ('x = g("it\'s")', 'x = g("it\\"s")', True),
        ("x = p.ok()", "x = p.ok", True),
        ("x = g(h(a), b)", "x = g(h(a, b))", True),
        ("x = (a + b) * c", "x = a + b * c", True),
        ("x = ((a + b)) * c", "x = a + b * c", True),
        ("x = a - (b - c)", "x = a - b - c", True),
        ("x = -(a + b)", "x = -a + b", True),
        ("x = (a + b).c", "x = a + b.c", True),
        ("take(p); free(p)", "free(p); take(p)", True),
        ("a(1); b(2); c(3); d(4); e(5); h(6)", "d(4); e(5); h(6); a(1); b(2); c(3)", True),
        ("x = g(\n        a,\n        b\n    )", "x = g(\n        b,\n        a\n    )", True),
        ("x = g(a, b)", "x = g(\n        a,\n        b\n    )", False),
    ],
)
def test_in_every_language(extension, before, after, changed):
    assert bool(edit(extension, program(extension, f=before), program(extension, f=after)).hunks) == changed


@pytest.mark.parametrize("extension", sorted(FUNCTIONS.keys() - {"php"}))
@pytest.mark.parametrize(
    ("before", "after"), [("x = a + b", "x = (a +\n        b)"), ("x = a * b + c", "x = (a * b) + c")]
)
def test_needless_brackets_count_only_without_a_parse_tree(extension, before, after):
    found = edit(extension, program(extension, f=before), program(extension, f=after))
    assert found.changes_code == (extension in ("c", "cpp", "swift"))


@pytest.mark.parametrize("extension", FUNCTIONS)
class TestMoves:
    ONE, TWO = "take(p); free(p)", "open(p); read(p); close(p); free(p)"

    def test_a_whole_function_moves_freely(self, extension):
        before, after = program(extension, f=self.ONE, g=self.TWO), program(extension, g=self.TWO, f=self.ONE)
        found = edit(extension, before, after)
        assert (found.hunks, touched_functions(found), found.changes_code) == ([], [], True)

    def test_an_edit_to_a_function_that_moved_is_all_that_counts(self, extension):
        before = program(extension, f="a(p); b(p); c(p)", g=self.TWO)
        found = edit(extension, before, program(extension, g=self.TWO, f="a(p); z(p); c(p)"))
        assert [[line.text[0] for line in lines] for lines in (found.removed, found.added)] == [["b"], ["z"]]

    def test_a_statement_that_went_to_another_function_is_a_change(self, extension):
        before = program(extension, f="release_everything(p); a(p)", g="b(p)")
        assert (
            edit(extension, before, program(extension, f="a(p)", g="b(p); release_everything(p)")).size == 2
        )

    def test_a_run_that_changes_place_within_its_function_is_an_edit(self, extension):
        rest = "a(p); b(p); c(p); d(p); e(p)"
        found = edit(
            extension,
            program(extension, f=f"{self.TWO}; {rest}"),
            program(extension, f=f"{rest}; {self.TWO}"),
        )
        assert (len(found.added), len(found.removed), found.moved) == (4, 4, [])

    def test_a_run_that_goes_to_another_function_moved_and_touches_both(self, extension):
        before = program(extension, f=f"{self.TWO}; a(p)", g="b(p); c(p); d(p); e(p)")
        found = edit(extension, before, program(extension, f="a(p)", g=f"b(p); c(p); d(p); e(p); {self.TWO}"))
        assert (found.size, len(found.moved), len(touched_functions(found))) == (0, 4, 2)

    def test_between_files(self, extension):
        both, first = program(extension, f=self.ONE, g=self.TWO), program(extension, f=self.ONE)
        other, grown = program(extension, h="a(p)"), program(extension, h="a(p)", g=self.TWO)
        edits = edits_of({f"a.{extension}": (both, first), f"b.{extension}": (other, grown)})
        assert [each.hunks for each in edits] == [[], []]

    def test_lines_taken_out_into_a_new_function_are_not_new(self, extension):
        before = program(extension, f=f"{self.TWO}; a(p); b(p); c(p); d(p); e(p)")
        after = program(extension, f="g(p); a(p); b(p); c(p); d(p); e(p)", g=self.TWO)
        assert not any("read" in line.text for line in edit(extension, before, after).added)


@pytest.mark.parametrize(
    ("extension", "before", "after"),
    [
        ("py", "x = (1,)", "x = (1)"),
        ("py", "x = 1,", "x = 1"),
        ("py", "x = a[1,]", "x = a[1]"),
        ("py", "g((a, b))", "g(a, b)"),
        ("py", "x = [\n  'a',\n  'b',\n]", "x = [\n  'a'\n  'b',\n]"),
        ("py", "x = b'a'", "x = 'a'"),
        ("py", "x = 1.0", "x = 1"),
        ("py", "x = not (a and b)", "x = not a and b"),
        ("py", "x = (a < b) < c", "x = a < b < c"),
        ("py", "x = (-a) ** b", "x = -a ** b"),
        ("py", "assert (a, 'why')", "assert a, 'why'"),
        ("py", "take(p)\nfree(p)", "free(p)\ntake(p)"),
        ("py", "for a in b:\n  g()\nh('x')", 'for a in b:\n  g()\n  h("x")'),
        (
            "py",
            "for a in b:\n  if a:\n    g()\n  else:\n    h()",
            "for a in b:\n  if a:\n    g()\nelse:\n  h()",
        ),
        ("py", "class A:\n  x = 1\n  def f():\n    g()", "class A:\n  x = 1\ndef f():\n  g()"),
        ("py", "@one\n@two\ndef f():\n  g()", "@two\n@one\ndef f():\n  g()"),
        ("py", "@one\ndef f():\n  a()\ndef g():\n  b()", "def f():\n  a()\n@one\ndef g():\n  b()"),
        ("py", "from a import b\nfrom c import d", "from a import d\nfrom c import b"),
        ("py", "import a\nif T:\n  import b\n  import c", "import a\nif T:\n  import b\nimport c"),
        ("scala", "def f() =\n  if a then\n    g()\n    h()", "def f() =\n  if a then\n    g()\n  h()"),
        ("c", "char c = 'a';", 'char c = "a";'),
        ("c", "int x = (*p).a;", "int x = *p.a;"),
        ("c", "int x = (*p)++;", "int x = *p++;"),
        ("c", "int x = (a & b) == c;", "int x = a & b == c;"),
        ("c", "int x = (long) (a + b);", "int x = (long) a + b;"),
        ("c", "#define TWICE(x) ((x) * 2)", "#define TWICE(x) (x * 2)"),
        ("c", "#define SUM (1 + 2)", "#define SUM 1 + 2"),
        ("c", "struct s {\n  int first;\n  int second;\n};", "struct s {\n  int second;\n  int first;\n};"),
        ("c", "void f() {\n if (a) {\n  g();\n  h();\n }\n}", "void f() {\n if (a) {\n  g();\n }\n h();\n}"),
        ("js", "while (a)\n  g()", "while (a);\n  g()"),
        ("js", "if (a) g()\nelse h()", "if (a) g()\nelse; h()"),
        ("js", "function f() {\n return a\n}", "function f() {\n return\n a\n}"),
        ("js", "f = () => ({a})", "f = () => {a}"),
        ("js", "x = (a || b) && c", "x = a || b && c"),
        ("js", "x = (await a).b", "x = await a.b"),
        ("js", "x = (a ? b : c) ? d : e", "x = a ? b : c ? d : e"),
        ("js", "x = (a?.b).c", "x = a?.b.c"),
        ("js", "x = new (a())", "x = new a()"),
        ("js", "x = [a,,]", "x = [a,]"),
        ("js", "import a from 'a'", "import {a} from 'a'"),
        ("js", "on(1, () => {\n  a()\n})\nb()\nc()", "on(1, () => {\n  b()\n})\na()\nc()"),
        ("rs", "fn f() -> u8 {\n  g()\n}", "fn f() -> u8 {\n  g();\n}"),
        ("rs", "const A: T = (1,);", "const A: T = (1);"),
        ("rb", "x = 'a\\n'", 'x = "a\\n"'),
        ("php", "<?php $x = '$a';", '<?php $x = "$a";'),
        ("js", "run(`rm -rf ${dir} ${name}`)", "run(`rm -rf ${dir}${name}`)"),
        ("rb", 'run("rm -rf #{dir} #{name}")', 'run("rm -rf #{dir}#{name}")'),
        ("cs", 'Run($"rm -rf {dir} {name}");', 'Run($"rm -rf {dir}{name}");'),
        ("js", "function* f() {\n yield a\n}", "function* f() {\n yield\n a\n}"),
        ("py", "def f():\n  yield a", "def f():\n  yield\n  a"),
        ("swift", "func f() {\n  return a\n}", "func f() {\n  return\n  a\n}"),
        ("js", "a = b;\n[c] = d", "a = b\n[c] = d"),
        ("c", "#define F(x) g", "#define F (x) g"),
        ("c", "#define F(x) \\\n  g(x);\nint a;", "#define F(x)\n  g(x);\nint a;"),
        ("c", "#define N\nint a;", "#define N int a;"),
        ("c", "int x = a - -b;", "int x = a --b;"),
        ("py", "DENY = [\n  'a.example',\n]\nALLOW = [\n]", "DENY = [\n]\nALLOW = [\n  'a.example',\n]"),
        ("js", "app.use(auth)\napp.get('/', page)", "app.get('/', page)\napp.use(auth)"),
        ("go", "//go:build a || b\npackage a", "//go:build a | b\npackage a"),
        ("go", "package a\n//go:embed a.txt\nvar s string", "package a\nvar s string"),
        ("go", 'package a\n// #define N 1\nimport "C"', 'package a\n// #define N 10\nimport "C"'),
        ("py", "#!/usr/bin/python3.10\nx = 1", "#!/usr/bin/python3.1\nx = 1"),
        ("rb", "# frozen_string_literal: true\nx = 1", "x = 1"),
        ("vue", '<template><p v-if="a">b</p></template>', '<template><p v-if="!a">b</p></template>'),
        ("vue", '<template><p class="a -b"/></template>', '<template><p class="a-b"/></template>'),
        ("svelte", "<p>{a(b)}</p>", "<p>{a, b}</p>"),
    ],
)
def test_a_change(extension, before, after):
    assert edit(extension, f"{before}\n", f"{after}\n").hunks
    assert edit(extension, f"{after}\n", f"{before}\n").hunks


@pytest.mark.parametrize(
    ("extension", "before", "after"),
    [
        ("py", "if a:\n  g()\n  if b: h()\nk()", "if a:\n    g()\n    if b:\n        h()\nk()"),
        ("py", "a = 1; b = 2", "a = 1\nb = 2"),
        ("py", "x = a + \\\n  b\ng()", "x = (\n    a + b\n)\ng()"),
        ("py", "x = U'it\\'s' + '''a'''", 'x = "it\'s" + """a"""'),
        ("py", "x = ('a'\n  'b')", 'x = "ab"'),
        ("py", "for (a, b) in c:\n  return (a, b)", "for a, b in c:\n  return a, b"),
        ("py", "class A():\n  x = (1.,)", "class A:\n  x = (\n    1.0,\n  )"),
        ("py", "if (a and\n    b):\n  print((c))", "if a and b:\n  print(c)"),
        ("py", "with a as b, c as d:\n  g()", "with (\n  a as b,\n  c as d,\n):\n  g()"),
        (
            "py",
            "@one\ndef f():\n  a('x')\n@one\ndef g():\n  b()",
            '@one\ndef g():\n  b()\n@one\ndef f():\n  a("x")',
        ),
        ("js", "x = a && b || c % d * e", "x = (a && b) || (c % d) * e;"),
        ("js", "x = {'a': .50, b: new B}", "x = {\n  a: 0.5,\n  b: new B(),\n};"),
        ("js", "f = async x => a ? b : c", "f = async (x) => (a ? b : c);"),
        ("js", "(function () { g() }())", "(function () {\n  g();\n})();"),
        ("js", "a = 1\n;[b] = c", "a = 1;\n[b] = c;"),
        (
            "js",
            "x = a && <b>one two <i/></b>",
            'x = a && (\n  <b>\n    one\n    two{" "}\n    <i />\n  </b>\n);',
        ),
        ("ts", "type A = 'a' | 'b'", 'type A =\n  | "a"\n  | "b";'),
        ("ts", "interface A { a: B, c: D }", "interface A {\n  a: B;\n  c: D;\n}"),
        (
            "go",
            'import (\n"b"\n"a"\n)\nfunc f() { if (a) { g(); } }',
            'import (\n"a"\n"b"\n)\nfunc f() {\nif a {\ng()\n}\n}',
        ),
        (
            "rs",
            "fn f() { match a { B => g(), C => return } }",
            "fn f() {\nmatch a {\nB => {\ng()\n}\nC => {\nreturn;\n}\n}\n}",
        ),
        ("rs", "fn f() { g(|a| h(a)) }", "fn f() {\n  g(|a| {\n    h(a)\n  })\n}"),
        (
            "c",
            '#include "b.h"\n#include <a.h>\nchar *s = "ab";',
            '#include <a.h>\n#include "b.h"\nchar *s = "a"\n "b";',
        ),
        ("c", "#define F(x) g(x, 1)", "#define F(x) \\\n  g(x,   \\\n    1)"),
        ("cpp", "A<B<int> > a = {1, 2};", "A<B<int>> a = {\n  1,\n  2,\n};"),
        ("java", "import b.B;\nimport a.A;\nclass C {}", "import a.A;\nimport b.B;\nclass C {\n}"),
        ("cs", "using B;\nusing A;", "using A;\nusing B;"),
        ("rb", "x = ['a', 'b']", 'x = [\n  "a",\n  "b",\n]'),
        ("php", "<?php $x = ['a'];", '<?php $x = [\n  "a",\n];'),
        ("scala", "def f() = {\n  g()\n    h()\n}", "def f() = {\n  g()\n  h()\n}"),
    ],
)
def test_no_change(extension, before, after):
    assert not edit(extension, f"{before}\n", f"{after}\n").hunks
    assert not edit(extension, f"{after}\n", f"{before}\n").hunks


@pytest.mark.parametrize(
    ("extension", "before", "after"),
    [
        ("c", '#include "b.h"\n#include "a.h"', '#include "a.h"\n#include "b.h"'),
        ("js", "import './b'\nimport './a'", "import './a'\nimport './b'"),
        ("py", "import a\npatch()\nimport b", "import a\nimport b\npatch()"),
    ],
)
def test_imports_in_another_order_are_something(extension, before, after):
    assert edit(extension, f"{before}\n", f"{after}\n").changes_code


def test_settings_that_swap_between_files_are_edits():
    on, off = "ALLOW_GUESTS = True\n", "ALLOW_GUESTS = False\n"
    assert [each.size for each in edits_of({"a.py": (on, off), "b.py": (off, on)})] == [2, 2]


def test_a_change_of_signs_counts_beside_another_edit():
    before = "def f():\n    x = (a + b) * c\n    if x:\n        g()\n        h()\n    k()\n    return 1\n"
    after = "def f():\n    x = a + b * c\n    if x:\n        g()\n    h()\n    k()\n    return 2\n"
    assert [line.number for line in edit("py", before, after).added] == [2, 5, 7]


def test_brackets_are_no_change_only_if_python_parses_both_alike():
    chance = random.Random(0)

    def expression(depth):
        """With and without some brackets."""
        if not depth:
            return ("a",) * 2
        sign = chance.choice("+ - * / ** < == and or | & << in".split())
        form = chance.choice([f"%s {sign} %s"] * 5 + ["-%s + %s", "%s.b[%s]", "g(%s, %s)", "%s if %s else a"])
        left, right = expression(depth - 1), expression(chance.randrange(depth))
        texts = [form % pair for pair in zip(left, right, strict=True)]
        return tuple(f"({text})" if chance.random() < 0.6 else text for text in texts)

    unchanged = 0
    for _ in range(400):
        before, after = (f"x = {text}\n" for text in expression(2))
        regroups = max(before.count(" and "), before.count(" or ")) > 1  # the same value, but another tree
        if before != after and not regroups and not edit("py", before, after).hunks:
            unchanged += 1
            assert ast.dump(ast.parse(before)) == ast.dump(ast.parse(after))
    assert unchanged > 100
