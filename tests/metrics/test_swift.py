"""Swift's literals, its parameters, and the statements that lizard is not shown."""

import pytest

from sdp_hook.metrics.measure import measure


def outlines(text):
    found = measure("a.swift", text).functions
    return [(f.name, f.start, f.end, f.metrics.cyclomatic, f.metrics.parameters) for f in found]


@pytest.mark.parametrize(
    "value",
    [
        r"/https?:\/\//",
        r"/^[ \t]*\/\/[ \t]*{/",
        r'/"{/',
        r"/a\/*/",
        r"#/a//b{/#",
        r"##/a/#{/##",
        r'"\(a)//{"',
        r'"\(a)/*{"',
        r'#"\(a"{"#',
        "a / b / c",
        "a/b",
        "reduce(1, /)",
    ],
)
def test_a_literal_hides_no_brace_and_holds_none(value):
    text = f"func f() {{\n  if a.has({value}) {{\n    b()\n  }}\n}}\nfunc g() {{}}\n"
    assert outlines(text) == [("f", 1, 5, 2, 0), ("g", 6, 6, 1, 0)]
    assert measure("a.swift", text).metrics.comment_lines == 0


def test_a_regex_of_several_lines():
    assert outlines("func f() {\n  a = #/\n  } // if\n  /#\n}\n") == [("f", 1, 5, 1, 0)]


def test_an_operator_named_slash_opens_no_regex():
    assert outlines("func /(a: A, b: A) -> A { a.x/b.x }\n") == [("/", 1, 1, 1, 2)]


def test_commas_inside_a_parameter_part_no_parameters():
    text = "init<A, B>(a: Result<A, B>, b: Int = 1 << 4,\n  c: (A, B) -> [A: B]) {}\n"
    assert outlines(text) == [("init", 1, 2, 1, 3)]


def test_statements_of_several_lines():
    text = """var p: Int {
  a.b(c)
}
func f(
  a: A?,
  b: [B]??
)
  async -> C
{
  guard
    let c = a,
    b.isEmpty
  else { return }
  #if A && B
  g(a)
  #endif
  let d = c
    ? "\\(a ?? b)"
    : h()?.i
}
"""
    assert outlines(text) == [("p", 1, 3, 1, 0), ("f", 4, 20, 5, 2)]


@pytest.mark.parametrize("statement", ["let a = b", "var a = b", "set.insert(a)", "get(a)", "return a"])
def test_a_plain_statement_leaves_its_function_as_it_is(statement):
    text = f"func f() {{\n  {statement}\n}}\nvar p: P {{\n  a\n}}\n"
    assert outlines(text) == [("f", 1, 3, 1, 0), ("p", 4, 6, 1, 0)]


def test_a_case_whose_patterns_start_on_the_next_line():
    text = "func f() {\n  switch a {\n  case\n    b, c:\n    d()\n  }\n}\nfunc g() {}\n"
    assert outlines(text) == [("f", 1, 7, 2, 0), ("g", 8, 8, 1, 0)]
