"""An edit changes no code only if nothing that runs has changed, however alike the two texts look."""

import random
from itertools import pairwise

import pytest

from diff.editing import edit_of
from sdp_hook.diff.edits import edit_between
from sdp_hook.metrics.measure import measure
from sdp_hook.metrics.values import Measurement

AROUND = {
    "kt": "fun f() {\n%s\n}\n",
    "swift": "func f() {\n%s\n}\n",
    "scala": "def f() = {\n%s\n}\n",
    "go": "package a\nfunc f() {\n%s\n}\n",
    "rs": "fn f() {\n%s\n}\n",
    "java": "class A { void f() {\n%s\n} }\n",
    "cs": "class A { void F() {\n%s\n} }\n",
    "dart": "void f() {\n%s\n}\n",
    "zig": "fn f() void {\n%s\n}\n",
    "sol": "contract A { function f() public {\n%s\n} }\n",
    "php": "<?php\n%s\n",
}
# Each holds a string, with `~` where its text goes.
STRINGS = {
    "py": ['x = "~"', 'x = """~"""', "x = f'''{a}~{b}'''", 'x = rb"""~"""'],
    "js": ["x = '~'", "x = `~`", "x = t`${a}~${b}`", "x = `${`~`}`", "x = /a~b/", 'x = <a b="~"/>'],
    "ts": ["x = `~${a}`", "type A = `${B}~${C}`"],
    "vue": ["<script>\nx = `~`\n</script>", "<template><pre>~</pre></template>", '<p :a="f(\'~\')"/>'],
    "svelte": ["<textarea>~</textarea>", "<p>{f('~')}</p>"],
    "c": ['char *x = "~";', '#define X "~"'],
    "cpp": ['auto x = R"(~)";', 'auto x = R"a(")~)a";'],
    "m": ['id x = @"~";', '#define X @"~"'],
    "java": ['x = "~";', 'x = """\n~""";'],
    "cs": ['x = @"~";', 'x = $@"{a}~{b}";', 'x = """\n~\n""";', 'x = $"""\n{a}~{b}\n""";', 'x = $"{a:0~0}";'],
    "go": ['x = "~"', "x = `~`"],
    "rs": ['let x = "~";', 'let x = r#""~"#;', 'm!("~");'],
    "kt": ['x = "~"', 'x = """~"""', 'x = """${a}~$b"""', 'x = "${g("~")}"'],
    "scala": ['x = """~"""', 'x = s"""${a}~$b"""', 'x = s"${g("~")}"', "x = <a>~</a>"],
    "swift": ['x = """\n~\n"""', 'x = #""~"#', 'x = "\\(a)~\\(g("~"))"', "x = #/a~b/#"],
    "rb": ["x = '~'", "x = <<A\n~\nA", "x = <<-A\n#{a}~#{b}\nA", "x = %q(~)", "x = /~/", "a\n__END__\n~"],
    "php": ["$x = '~';", '$x = "$a~$b";', "$x = <<<A\n~\nA;", "$x = <<<'A'\n~\nA;", "?>~<?php",
            "?>~", "`a~`;"],
    "dart": ["x = '''it's~''';", 'x = """"~""";', "x = '${g('~')}';", "x = r'\\' + '~';"],
    "groovy": ["x = '''it's~'''", 'x = "${g("~")}"', "x = /a~b/", "x = $/~/$"],
    "lua": ["x = '~'", "x = [[~]]", "x = [==[]]~]==]"],
    "zig": ['x = "~";', "x =\n\\\\a~\n;", 'test "a" {\n  g("~");\n}'],
    "sol": ['x = "~";', "x = '~';"],
}  # fmt: skip
ONE_LINE = [
    "",
    " ",
    "  ",
    "\t",
    "a b",
    "a  b",
    "a,",
    "a;",
    "(a)",
    "a",
    "A",
    "a.0",
    "a // b",
    "a // c",
    "a -- b",
]
SEVERAL_LINES = [
    "\na\n",
    "\n a\n",
    "\na \n",
    "\n\na\n",
    "\na\n// b\n",
    "\na\n# b\n",
    "\na\n-- b\n",
    "\n \na\n",
]
LONG_OPENERS = (
    '"""',
    "'''",
    "`",
    "<<",
    'R"',
    '@"~";',
    "r#",
    "[[",
    "[==[",
    "$/",
    "<pre",
    "<text",
    "?>",
    "__END",
)


def changes_code(extension, before, after):
    old, new = (AROUND.get(extension, "%s\n") % text for text in (before, after))
    forward, back = edit_of(f"a.{extension}", old, new), edit_of(f"a.{extension}", new, old)
    assert forward.changes_code == back.changes_code
    return forward.changes_code


@pytest.mark.parametrize(("extension", "code"), [(key, code) for key in STRINGS for code in STRINGS[key]])
def test_any_edit_inside_a_string_is_a_change(extension, code):
    pairs = [*pairwise(ONE_LINE), random.Random(code).sample(ONE_LINE, 2)]
    if extension != "m" and any(opener in code for opener in LONG_OPENERS):
        pairs += [(SEVERAL_LINES[0], other) for other in SEVERAL_LINES[1:]]
    missed = [
        pair for pair in pairs if not changes_code(extension, *(code.replace("~", text) for text in pair))
    ]
    assert not missed


@pytest.mark.parametrize("extension", ["kt", "swift", "scala", "go", "rb", "groovy"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x = a -\n  b", "x = a\n  - b"),
        ("x = a + b", "x = a\n  + b"),
        ("x = a(b)", "x = a\n(b)"),
        ("x = a[b]", "x = a\n[b]"),
        ("a { b }", "a\n{ b }"),
        ("return a()", "return\na()"),
        ("return a()", "return /*\n*/ a()"),
    ],
)
def test_a_line_break_that_may_end_a_statement_is_a_change(extension, before, after):
    assert changes_code(extension, before, after)


@pytest.mark.parametrize(
    ("extension", "before", "after"),
    [
        ("js", "a++\nb", "a\n++b"),
        ("js", "a: for (;;) { for (;;) { break a } }", "a: for (;;) { for (;;) { break\na } }"),
        ("js", "async function f() {}", "async\nfunction f() {}"),
        ("js", "function f() { return /* */ a }", "function f() { return /*\n*/ a }"),
        ("ts", "abstract class A {}", "abstract\nclass A {}"),
        ("js", "x = <p>a {b}</p>", "x = <p>a\n{b}</p>"),
        ("lua", "a = b\n(c)()", "a = b;\n(c)()"),
        ("groovy", "a 'b' 'c'", "a 'bc'"),
        ("scala", "a\n{ b }", "a\n\n{ b }"),
        ("scala", "x = a ++\nb", "x = a ++\n\nb"),
        ("scala", "x = (a :: b) :: c", "x = a :: b :: c"),
        ("scala", "a match\n  case 1 =>\n    b\n    c", "a match\n  case 1 =>\n    b\nc"),
        ("swift", "x = a\n- b", "x = a\n-b"),
        ("swift", "x = a ? .b : c", "x = a? .b : c"),
        ("kt", "return@a", "return @a"),
        ("kt", "x = (a.b)()", "x = a.b()"),
        ("kt", "if (a) b()", "if (a); b()"),
        ("kt", "while (a) b()", "while (a); b()"),
        ("kt", "a(); { b }", "a() { b }"),
        ("rb", "a -b", "a - b"),
        ("rb", "a [b]", "a[b]"),
        ("rb", "a { |b,| c }", "a { |b| c }"),
        ("rb", "def f\n  super()\nend", "def f\n  super\nend"),
        ("rb", "x = (a&.b).c", "x = a&.b.c"),
        ("rb", "x = %w[a b]", "x = %w[ab]"),
        ("rs", "let x = [0; 5];", "let x = [0, 5];"),
        ("rs", "let (a,) = b;", "let (a) = b;"),
        ("rs", "(a.b)();", "a.b();"),
        ("go", "switch a(); {\n}", "switch a() {\n}"),
        ("php", "list(, $a) = $b;", "list($a) = $b;"),
        ("cs", "x = typeof(A<,>);", "x = typeof(A<>);"),
        ("c", "#define A \\\nint x;", "#define A \\\n\nint x;"),
        ("c", "#define A /*\n*/ 1", "#define A /*\n*/\n1"),
        ("c", "int a;\n#define A", "int a; #define A"),
        ("c", "// a\nint x;", "// a \\\nint x;"),
        ("c", 'char *x = "\\x1"\n"2";', 'char *x = "\\x12";'),
        ("c", 'void *x = L"a";', 'void *x = L "a";'),
        ("c", "#define A(b) b##c", "#define A(b) b# #c"),
        ("m", "#define A(x) b", "#define A (x) b"),
        ("m", "#define A \\\nint x;", "#define A \\\n\nint x;"),
        ("m", "#define A\nint x;", "#define A int x;"),
        ("groovy", 'x = "${g("/*")}"\na(1)\n// */', 'x = "${g("/*")}"\na(2)\n// */'),
        ("vue", "<p><b>a</b> <b>c</b></p>", "<p><b>a</b>\n<b>c</b></p>"),
        ("vue", '<template lang="pug">\np\n  b\n</template>', '<template lang="pug">\np\nb\n</template>'),
        # Comments and documentation that run.
        ("py", "f'{a()}'", "f'{b()}'"),
        ("py", 'def f():\n  """\n  >>> f()\n  1\n  """', 'def f():\n  """\n  >>> f()\n  2\n  """'),
        ("py", '"""Usage: a -b"""\ndocopt(__doc__)', '"""Usage: a -c"""\ndocopt(__doc__)'),
        ("py", 'def f():\n  """Nothing."""', "def f():\n  # Nothing."),
        ("rs", "/// ```\n/// a(1);\n/// ```\nfn g() {}", "/// ```\n/// a(2);\n/// ```\nfn g() {}"),
        ("rs", "/// A.\n///\n///     a(1);\nfn g() {}", "/// A.\n///\n///     a(2);\nfn g() {}"),
        ("rs", "#[test]\nfn t() { a(1) }", "#[test]\nfn t() { a(2) }"),
        ("java", "// \\u000a a(1);", "// \\u000a a(2);"),
        ("js", "//= require a", "//= require b"),
        ("js", "// #ifdef A\nb()\n// #endif", "// #ifndef A\nb()\n// #endif"),
        ("go", "// +kubebuilder:default=1\nvar a int", "// +kubebuilder:default=2\nvar a int"),
        ("php", "/** @Inject */\nfunction f() {}", "/** */\nfunction f() {}"),
        ("php", "// a\nb();", "// a ?>\nb();"),
        # What does not parse cannot be shown to be the same.
        ("js", "a(;\nb -\nc", "a(;\nb\n- c"),
        ("kt", "a(]\n// b", "a(]\n// c"),
        ("py", "print 'a'\nif a:\n  b\n  c", "print 'a'\nif a:\n  b\nc"),
        ("py", "if a:\n\tb\n\tc", "if a:\n\tb\n        c"),
    ],
)
def test_a_change(extension, before, after):
    assert changes_code(extension, before, after)


@pytest.mark.parametrize("extension", sorted(STRINGS.keys() - {"vue", "svelte"}))
def test_comments_and_layout_are_no_change(extension):
    sign = {"py": "#", "rb": "#", "lua": "--"}.get(extension, "//")
    before = f'{sign} It\'s old.\ng("a");\nh(b, c);'
    assert not changes_code(extension, before, f'{sign} New.\n\n{sign} More.\ng("a");\n\nh(b, c);')
    assert not changes_code(extension, before, f'g("a");\nh(\n    b,\n    c\n);  {sign} Why.')


@pytest.mark.parametrize(
    ("extension", "before", "after"),
    [
        ("py", 'def f():\n  """Old.\n\n  >>> f()\n  """', 'def f():\n  """New.\n\n  >>> f()\n  """'),
        (
            "rs",
            "/// Old.\n/// ```\n/// a();\n/// ```\nfn g() {}",
            "/// New.\n/// ```\n/// a();\n/// ```\nfn g() {}",
        ),
        ("kt", "x = a.b().c(d) { e }", "x = a\n  .b()\n  .c(d) {\n    e\n  }"),
        ("swift", "x = a+b", "x = a + b"),
        (
            "vue",
            "<!-- Old. -->\n<p/>\n<script>\na('b')\n</script>",
            '<p/>\n<script>\n// New.\na("b");\n</script>',
        ),
    ],
)
def test_no_change(extension, before, after):
    assert not changes_code(extension, before, after)


def test_a_new_file_without_code_is_a_change():
    assert edit_between(Measurement(), measure("__init__.py", "")).changes_code


def test_the_lines_around_a_telling_break_are_the_edit():
    edit = edit_of("a.kt", "val x = a -\n  b\nval y = 1\n", "val x = a\n  - b\nval y = 1\n")
    assert [line.number for line in edit.added] == [1, 2]
