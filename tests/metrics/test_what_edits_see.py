"""What `Measurement.code` and `same_tree` must tell apart, and what they must see through."""

import pytest

from sdp_hook.metrics.measure import measure
from sdp_hook.metrics.same_tree import same_tree


def texts(path, text):
    return [line.text for line in measure(path, text).code]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.js", "run(`rm -rf ${dir}~${name}`)"),
        ("a.ts", "run(`rm -rf~${dir}`)"),
        ("a.ts", "run(`${dir}~-r`)"),
        ("a.rb", 'run("rm -rf #{dir}~#{name}")'),
        ("a.rb", "run(<<A)\n  rm #{dir}~#{name}\nA"),
        ("a.rb", "`rm #{dir}~#{name}`"),
        ("a.cs", 'Run($"rm -rf {dir}~{name}");'),
        ("a.cs", 'Run($@"rm -rf {dir}~{name}");'),
        ("a.cs", 'Run($"""rm -rf {dir}~{name}""");'),
        ("a.kt", 'val a = "rm -rf ${dir}~${name}"'),
        ("a.kt", 'val a = "rm -rf $dir~$name"'),
        ("a.php", '<?php run("rm -rf {$dir}~{$name}");'),
        ("a.py", 'run(f"rm -rf {dir}~{name}")'),
        ("a.scala", 'val a = s"rm -rf ${dir}~${name}"'),
        ("a.swift", 'run("rm -rf \\(dir)~\\(name)")'),
        ("a.vue", "<script>\nrun(`rm -rf ${dir}~${name}`)\n</script>"),
        ("a.dart", "a = run('rm -rf ${dir}~$name');"),
        ("a.groovy", 'run("rm -rf ${dir}~${name}")'),
        ("a.c", "#define F~(x) x"),
    ],
)
def test_a_space_that_matters_is_in_the_tokens(path, text):
    assert texts(path, text.replace("~", " ") + "\n") != texts(path, text.replace("~", "") + "\n")


@pytest.mark.parametrize(
    ("path", "comment", "code"),
    [
        ("a.go", "//go:build linux", "package a"),
        ("a.go", "//go:embed a.txt", "var a string"),
        ("a.go", "// #cgo LDFLAGS: -lm\n// #include <math.h>", 'import "C"'),
        ("a.go", "/*\n#include <math.h>\n*/", 'import "C"'),
        ("a.py", "#!/usr/bin/env python3", "a = 1"),
        ("a.py", "# -*- coding: latin-1 -*-", "a = 1"),
        ("a.py", '# /// script\n# dependencies = ["rich"]', "a = 1"),
        ("a.rs", "#!/usr/bin/env rust-script", "fn a() {}"),
        ("a.js", "#!/usr/bin/env node", "a()"),
        ("a.jsx", "/** @jsxImportSource preact */", "a()"),
        ("a.ts", '/// <reference lib="dom" />', "a()"),
        ("a.rb", "# frozen_string_literal: true", "a"),
        ("a.php", '<?php\n/**\n * @Route("/a")\n */', "function a() {}"),
        ("a.swift", "// swift-tools-version:5.9", "let a = 1"),
        ("a.scala", "//> using scala 3", "val a = 1"),
    ],
)
def test_a_comment_that_tools_obey_is_a_line_but_in_no_metric(path, comment, code):
    result = measure(path, f"{comment}\n{code}\n")
    uncounted = [line.text for line in result.code if not line.counted]
    assert uncounted[-1] == comment.split("\n")[-1].strip()
    assert result.metrics.nloc == len(result.code) - len(uncounted)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.go", '// go:build is a directive\n//nolint:all\n\nimport "C"'),
        ("a.py", "# the coding: this is prose\n# type: ignore\n# noqa"),
        ("a.rb", "# encoding: we guess it\n# rubocop:disable all"),
        ("a.ts", "// eslint-disable-next-line\n// @ts-ignore"),
        ("a.java", "//TODO later\n//NOSONAR"),
        ("a.rs", "#![allow(unused)]"),
        ("a.php", "<?php\n/** @param int $a */"),
    ],
)
def test_other_comments_are_no_lines(path, text):
    assert all(line.counted for line in measure(path, text + "\n").code)


def test_markup_is_lines_without_its_comments():
    result = measure("a.vue", '<!-- a\nb -->\n<p v-if="c">\n<script>\nd()\n</script>\n')
    assert [(line.number, line.counted) for line in result.code] == [
        (3, False),
        (4, False),
        (5, True),
        (6, False),
    ]
    assert result.metrics.nloc == 1


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        ("a.py", "def f(a):\n  '''Old.'''\n  return (u'x', a,)", 'def f(a):\n    return "x", a  # new', True),
        ("a.py", "if a:\n  b()\n  c()", "if a:\n  b()\nc()", False),
        ("a.py", "a = 1", "a = True", False),
        ("a.py", "print 'a'", "print  'a'", None),
        ("a.js", "a = x => ({'k': (1.50), b: 'it\\'s'})", 'a = (x) => ({ k: 1.5, b: "it\'s", }); // c', True),
        ("a.js", "a = {k: 'v'}", "a = {k: v}", False),
        ("a.js", "function f() { return a }", "function f() { return\na }", False),
        ("a.js", "function* f() { yield a }", "function* f() { yield\na }", False),
        ("a.js", "a = b;\n[c].map(d)", "a = b\n[c].map(d)", False),
        ("a.js", "a = (b + c) * d", "a = b + c * d", False),
        ("a.js", "a = [b, , c]", "a = [b, c]", False),
        ("a.js", "if (a) b()", "if (a); b()", False),
        ("a.js", "// a", "", True),
        ("a.js", "x = (a?.b).c", "x = a?.b.c", False),
        ("a.ts", "x = (a?.b().c)[0]", "x = a?.b().c[0]", False),
        ("a.js", "x = (a.b).c + (d?.e)", "x = a.b.c + d?.e", True),
        ("a.js", "{ ;(a).b(new B, .50, 1.0) }", "{ a.b(new B(), 0.5, 1); }", True),
        ("a.rs", "fn f() { match a { A => g(|b| b), } }",
         "fn f() { match a { A => { g(|b| { b }) } } }", True),
        ("a.rs", "fn f() { g(|b| b) }", "fn f() { g(|b| { b; }) }", False),
        ("a.go", "func f() { a(); b((1),) }", "func f() {\n a()\n b(1)\n}", True),
        ("a.jsx", "a = <p>b c <i/></p>", 'a = (\n<p>\n  b\n  c{" "}\n  <i />\n</p>\n);', True),
        ("a.jsx", "a = <p>{b} {c}</p>", "a = <p>{b}{c}</p>", False),
        ("a.ts", "type A = B | C; interface D { e: E, f: F }",
         "type A =\n | B\n | C\ninterface D { e: E; f: F; }", True),
        ("a.ts", "f(x => 1)", "f((x) => 1)", True),
        ("a.java", "class A { void f() { for (a();;) {} } }",
         "class A { void f() { for (;;a()) {} } }", False),
        ("a.rb", "a('b')", 'a "b"', True),
        ("a.rb", "a('#{b}')", 'a("#{b}")', False),
        ("a.php", "<?php a('b');", '<?php a("b",);', True),
        ("a.vue", "<p>{{a}} {{b}}</p>", "<p>{{a}}{{b}}</p>", False),
        ("a.vue", "\n<p> a</p><script>b('c')</script>", '<p> a</p><script>b("c");</script>', True),
        ("a.js", "a(", "a (", None),
        ("a.c", "int a;", "int  a;", None),
    ],
)  # fmt: skip
def test_same_tree(path, before, after, expected):
    assert same_tree(path, before + "\n", after + "\n") is expected
