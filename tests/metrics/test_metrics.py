import json
import math
import random
import textwrap
from pathlib import Path

import pytest
from radon.complexity import cc_visit

from sdp_hook.errors import Unreadable
from sdp_hook.metrics.measure import measure
from sdp_hook.sources.languages import EXTENSIONS, language_of
from sdp_hook.support.text import check_shape, source_text

CASES = Path(__file__).parents[1] / "cases" / "metrics"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))

BRACES = "{\n  // note\n  if (a && b) {\n    while (a) {\n      go(a);\n    }\n  }\n\n}\n"
BARE = BRACES.replace("(a && b)", "a && b").replace("while (a)", "while a")
# The same function in every language: complexity 4, nesting 2, two parameters, a comment and a blank line.
SAMPLES = {
    "a.py": "def f(a, b):\n  # note\n  if a and b:\n\n    while a:\n      go(a)\n",
    "a.c": "void f(int a, int b) " + BRACES,
    "a.hpp": "void Box::f(int a, int b) const " + BRACES,
    "a.java": "class A {\nvoid f(int a, int b) " + BRACES + "}\n",
    "a.cs": "class A {\nvoid f(int a, int b) " + BRACES + "}\n",
    "a.cjs": "function f(a, b) " + BRACES,
    "a.jsx": "const f = (a, b) => " + BRACES,
    "a.ts": "function f(a: number, b?: number): void " + BRACES,
    "a.TSX": "function f(a: A, b: B) " + BRACES,
    "a.go": "func f(a int, b int) " + BARE.replace("while", "for"),
    "a.rs": "fn f(a: bool, b: bool) " + BARE,
    "a.kt": "fun f(a: Int?, b: Int) " + BRACES,
    "a.swift": "func f(a: Int?, b: Int) " + BARE,
    "a.scala": "def f(a: Int, b: Int): Unit = " + BRACES,
    "a.php": "<?php\nfunction f($a, $b) " + BRACES.replace("(a", "($a").replace(" b)", " $b)"),
    "a.vue": "<template>\n</template>\n<script setup lang='ts'>\nfunction f(a: A, b: B) "
    + BRACES
    + "</script>\n",
    "a.svelte": "<script>\nfunction f(a, b) " + BRACES + "</script>\n<p>It's {a}</p>\n",
    "a.dart": "void f(int a, int? b) " + BRACES,
    "a.m": "void f(int a, int b) " + BRACES,
    "a.groovy": "def f(a, b) " + BRACES,
    "a.sol": "function f(uint a, uint b) pure " + BRACES,
    "a.zig": "fn f(a: bool, b: bool) void " + BRACES.replace("&&", "and"),
    "a.lua": "function f(a, b)\n  -- note\n  if a and b then\n\n"
    "    while a do\n      go(a)\n    end\n  end\nend\n",
    "a.rb": "def f(a, b)\n  # note\n  if a && b\n\n    while a\n      go(a)\n    end\n  end\nend\n",
}


def functions(path, text):
    return [
        (f.name, f.start, f.end, f.metrics.cyclomatic) for f in measure(path, textwrap.dedent(text)).functions
    ]


@pytest.mark.parametrize("name", EXPECTED)
def test_known_misreadings(name):
    language = language_of(name) or "python"  # a script without an extension
    found = measure(name, source_text((CASES / name).read_bytes()), language).functions
    for function, expected in zip(found, EXPECTED[name]["functions"], strict=True):
        assert expected.items() <= (function._asdict() | function.metrics._asdict()).items()


@pytest.mark.parametrize("path", [path for path in SAMPLES if not path.endswith((".vue", ".svelte"))])
def test_a_shebang_costs_no_function(path):
    assert [name for name, *_ in functions(path, "#!/usr/bin/env -S run --it's\n" + SAMPLES[path])] == ["f"]


def test_samples_cover_every_language():
    assert set(map(language_of, SAMPLES)) == set(EXTENSIONS)


@pytest.mark.parametrize("path", SAMPLES)
def test_one_function_reads_the_same_in_every_language(path):
    (function,) = measure(path, SAMPLES[path]).functions
    metrics = function.metrics
    assert (function.name, metrics.cyclomatic, metrics.nesting, metrics.parameters) == ("f", 4, 2, 2)
    assert (metrics.comment_lines, metrics.blank_lines) == (1, 1)
    assert metrics.nloc == function.end - function.start + 1 - 2


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.c", "#if A\nint f(int a) {\n#elif B\nint f(long a) {\n#else\nint f() {\n#endif\n  return 1;\n}\n"
         "int g() { return 2; }\n", [("f", 2, 9, 1), ("g", 10, 10, 1)]),
        ("a.c", "#ifdef A\nint f() { return 1; }\n#else\nint g() { return 2; }\n#endif\n",
         [("f", 2, 2, 1), ("g", 4, 4, 1)]),
        ("a.cpp", "int f() {\n#if 0\n  if (old) {\n#endif\n  return 1;\n}\nint g() { return 2; }\n",
         [("f", 1, 6, 1), ("g", 7, 7, 1)]),
        ("a.cs", "class A {\nvoid F() {\n#if X\nif (a) {\n#else\nif (b) {\n#endif\n}\n}\nvoid G() { }\n}\n",
         [("F", 2, 9, 2), ("G", 10, 10, 1)]),
        ("a.cs", "class A {\n[Pure]\nint X => a ? 1 : 2;\nint Y { get; set; }\nint Z { get => 1; init { } }\n"
         "int F(int? a) => a switch { 1 => 1, _ => 0 };\nabstract void G();\n}\n",
         [("X", 3, 3, 2), ("get", 5, 5, 1), ("init", 5, 5, 1), ("F", 6, 6, 2)]),
        ("a.java", "class A {\n  record B<T>(T x) implements C {\n    public B {\n      if (x == null) y();\n"
         "    }\n  }\n  void f(List<?> a) { }\n}\n", [("B", 3, 5, 2), ("f", 7, 7, 1)]),
        ("a.java",
         "class A {\n  // #lizard forgives\n  void f() { }\n  /* GENERATED CODE \f */\n  void g() { }\n}\n",
         [("f", 3, 3, 1), ("g", 5, 5, 1)]),
        ("a.php", "<?php\nfunction f(?int $a): ?int {\n  return <<<T\n  if it's for {\n  T;\n}\n",
         [("f", 2, 6, 1)]),
        ("a.rb", "def f\n  g(<<-A, <<~'B')\n  end if\n  A\n  while\n  B\n  %w[if for]\nend\n",
         [("f", 1, 8, 1)]),
        ("a.rs", "fn f<T: ?Sized, F>(a: &&T)\nwhere F: for<'a> Fn(&'a T),\n{\n  g(|| 1);\n  a() || b();\n}\n",
         [("f", 1, 6, 2)]),
        ("a.rs", "fn f<U>() where U: A, for<'a> &'a U: B {\n  impl X<U> for S {}\n  'a: for b in c {}\n}\n",
         [("f", 1, 4, 2)]),
        ("a.c", "int f() {\n  if (a\n#ifdef B\n  && b) {\n#else\n  ) {\n#endif\n  }\n}\nint g() { }\n",
         [("f", 1, 9, 3), ("g", 10, 10, 1)]),
        ("a.kt", "fun f(a: Int?) = a\n\n@Marked\nfun g() { }\n", [("f", 1, 1, 1), ("g", 4, 4, 1)]),
        ("a.ts", "interface A { f(): void }\ndeclare function g(): void;\nclass B {\n  h = async <T,>(\n"
         "    a?: T,\n  ) => a ?? 1;\n}\n", [("h", 4, 6, 2)]),
        ("a.js", "function f() {\n  return <p>It's `if` {a ? 1 : 2}</p>;\n}\nconst g = () => /'if/;\n",
         [("f", 1, 3, 2), ("g", 4, 4, 1)]),
        ("a.py", "def f(a):\n    assert a\n    try:\n        print 'a'\n    finally:\n        pass\n",
         [("f", 1, 6, 2)]),
    ],
)  # fmt: skip
def test_other_inputs_of_the_same_kinds(path, text, expected):
    assert functions(path, text) == expected


def test_python_complexity_agrees_with_radon():
    text = Path(textwrap.__file__).read_text(encoding="utf-8")
    theirs = {block.lineno: block.complexity for block in cc_visit(text) if block.letter != "C"}
    ours = {f.start: f.metrics.cyclomatic for f in measure("a.py", text).functions}
    assert len(theirs) > 10
    assert theirs.items() <= ours.items()


@pytest.mark.parametrize("path", ["a.py", "a.go", "a.js", "a.rb", "a.kt"])
def test_halstead_has_one_definition(path):
    metrics = measure(path, 'x = f(x + 1, "a b")\n').metrics
    # Operators: = ( + ,   Operands: x x f 1 "a b"
    assert (metrics.distinct_operators, metrics.operators, metrics.distinct_operands, metrics.operands) == (
        4,
        4,
        4,
        5,
    )
    assert metrics.volume == pytest.approx(9 * math.log2(8))
    assert metrics.difficulty == pytest.approx(4 / 2 * 5 / 4)


def test_keywords_are_operators():
    assert measure("a.go", "func f() {}\n").metrics.operands == 1


@pytest.mark.parametrize(("path", "text"), [("a.py", "if a:\n    b()\n"), ("a.js", "if (a)\n  b()\n")])
def test_code_outside_functions_counts(path, text):
    metrics = measure(path, text).metrics
    assert (metrics.nloc, metrics.cyclomatic, metrics.nesting) == (2, 2, 1)


def test_docstrings_are_comments_and_other_strings_are_code():
    metrics = measure("a.py", '"""One.\n\nTwo."""\ntext = """\nThree\n"""\nf(\n    "four"\n)\n').metrics
    assert (metrics.comment_lines, metrics.nloc) == (3, 6)


def test_a_comment_on_a_directive_is_a_comment():
    assert measure("a.c", "#define A 1 /* one */\n").code == measure("a.c", "#define A 1 // uno\n").code


def test_a_nested_function_keeps_its_lines_to_itself():
    outer, inner = measure("a.js", "function f() {\n  g(() => {\n    a();\n    b();\n  });\n}\n").functions
    assert (outer.metrics.nloc, inner.metrics.nloc) == (3, 4)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ends_change_nothing(encoding, line_end):
    chance = random.Random(0)
    for _ in range(10):
        text = "# café\n" + "".join(chance.choices('abc \n#"éüß€Šœ', k=chance.randint(1, 200)))
        assert source_text(text.replace("\n", line_end).encode(encoding)) == text


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"a\n" * 2_000_001, "4 MB"),
        (b"a" * 250_001, "line is longer"),
        (b"(\n" * 1001, "nest"),
        (b"\0\1", "binary"),
    ],
    ids=["size", "line", "nesting", "binary"],
)
def test_limits(content, reason):
    with pytest.raises(Unreadable, match=reason):
        check_shape(source_text(content))


def test_a_parse_that_runs_out_of_time_is_not_a_result(monkeypatch):
    monkeypatch.setattr("sdp_hook.metrics.trees.MAX_PARSE_SECONDS", 0)
    with pytest.raises(TimeoutError):
        measure("a.cs", SAMPLES["a.cs"])


@pytest.mark.parametrize("path", SAMPLES)
def test_damaged_source_is_still_measured_consistently(path):
    chance = random.Random(path)
    junk = [*"{}()[]\"'`\\#\n\t\f$@<>é", "/*", '"""', "<<A", "#if 0\n", "#else\n", "def ", "\u2028", ""]
    for _ in range(60):
        text = SAMPLES[path] * 2
        for _ in range(chance.randint(1, 6)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(junk) + text[at + chance.randint(0, 8) :]
        try:
            result = measure(path, text)
        except Unreadable as error:
            assert "its script" in str(error)  # a damaged `lang`
            continue
        lines = text.removesuffix("\n").count("\n") + 1
        has_markup = result.language in ("vue", "svelte")
        assert sum(result.metrics[:3]) <= lines if has_markup else sum(result.metrics[:3]) == lines
        assert all(count >= 0 for f in result.functions for count in (*f.metrics, *result.metrics))
        assert all(1 <= f.start <= f.end <= lines for f in result.functions)


@pytest.mark.parametrize(
    ("path", "text", "silenced"),
    [
        ("a.py", "# sdp-scan: ignore\n", True),
        ("a.c", "int a; /* sdp-scan: ignore (a table) */\n", True),
        ("a.py", 'a = "# sdp-scan: ignore"\n', False),
        ("a.py", 'a = "add # sdp-scan: ignore to silence"  # noqa\n', False),
        ("a.py", '"""Add\n# sdp-scan: ignore\n"""\n', False),
        ("a.js", "/**\n * sdp-scan: ignore\n */\n", True),
        ("a.js", "// Write `// sdp-scan: ignore` here.\n", False),
        ("a.py", "# Write sdp-scan: ignore to silence a file.\n", False),
    ],
)
def test_only_a_comment_silences(path, text, silenced):
    assert measure(path, text).silenced is silenced


@pytest.mark.parametrize("path", ["a.js", "a.cs", "a.rb", "a.kt"])
def test_a_long_file_of_wide_characters_is_read_whole(path):
    text = 'a = "' + "é€" * 7 + '";\n'
    assert {line.text for line in measure(path, text * 2000).code} == {measure(path, text).code[0].text}
