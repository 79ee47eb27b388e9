"""Where functions are, and what they are called."""

import pytest

from sdp_hook.errors import Unreadable
from sdp_hook.metrics.measure import measure


def outline(path, text):
    return [(f.qualified_name, f.start, f.end, f.metrics.cyclomatic) for f in measure(path, text).functions]


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.py", "class A:\n  def f(s):\n    def g(): pass\nasync def h(): pass\n", "A.f A.f.g h"),
        ("a.py", "class A:\n  def f(s):\n    def g():\n      print 1\nasync def h():\n  pass\n",
         "A.f A.f.g h"),
        ("a.cpp", "namespace n {\nstruct A { A() {} ~A() {} struct B { void f() {} }; };\n"
         "template <class T> T C<T>::g() {}\nbool A::operator<(A a) {}\nint A::operator()(int) {}\n}\n",
         "A::A A::~A A::B::f C::g A::operator< A::operator()"),
        ("a.hpp", "class API(x) A final : public B<void(int)> { public: void f() {} };\n", "A::f"),
        ("a.cpp", "void f() {\n  struct L : M { void g() {} };\n}\n", "f f::L::g"),
        ("a.go", "func (s *Set[T]) Add(v T) {\n  go func() {}()\n}\n"
         "func (Box) Len() {}\nvar h F = func() {}\n",
         "Set.Add Set.Add.goroutine Box.Len h"),
        ("a.rs", "impl<T: A> fmt::Debug for m::Box<T> where T: B { fn fmt() { fn g() {} } }\n"
         "trait U { fn a(); fn b() -> impl V {} }\nmod n { fn c() {} }\n", "Box::fmt Box::fmt::g U::b n::c"),
        ("a.java", "class A { A() {}\n enum B { C(1) { void f() {} }; B(int a) {} }\n"
         "void g() {\n new R() { public void run() {} }; } }\n", "A.A A.B.C.f A.B.B A.g A.g.run"),
        ("a.js", "function outer() {\n  const a = b.map(c => c)\n}\nclass A { f() {}\n g = () => 1 }\n"
         "const api = { get() {} }\nB.prototype.h = function () {}\nconst C = memo(() => 1)\n",
         "outer outer.b.map~callback A.f A.g api.get B.h C.memo~callback"),
        ("a.ts", "namespace N { export abstract class A { constructor() {} } }\n", "N.A.constructor"),
        ("a.cs", "namespace N { class A { int P { get => 1; }\n int Q => 2;\n void F() { void G() {} } } }\n",
         "A.P.get A.Q A.F A.F.G"),
        ("a.kt", "class A {\n  val p: Int\n    get() = 1\n  companion object {\n    fun f() {}\n  }\n}\n",
         "A.p.get A.f"),
        ("a.c", "void cafe\u0301() {}\n", "cafe\u0301"),
        ("a.php", "<?php\nclass A { function f() {} }\nfunction g() {}\n", "A.f g"),
        ("a.rb", "module M\n  class A\n    def f; end\n    def self.g; end\n  end\nend\n", "M.A.f M.A.g"),
        ("a.scala", "object A:\n  class B:\n    def f = 1\n  def g() = 2\n", "A.B.f A.g"),
        ("a.swift", "extension A.B {\n  var p: Int { 1 }\n  var q: Int {\n    get { 1 }\n  }\n"
         "  class func f() {}\n}\nfunc g() {}\n", "A.B.p A.B.q.get A.B.f g"),
    ],
)  # fmt: skip
def test_qualified_names(path, text, names):
    functions = measure(path, text).functions
    assert [function.qualified_name.replace(" ", "~") for function in functions] == names.split()
    assert all(function.qualified_name.endswith(function.name) for function in functions)


@pytest.mark.parametrize(
    "before",
    [
        "int a = 1 << 2, b[] = {1 < 2, 3};",
        "enum { A = 1 << 0, B = f(1) };",
        "template <bool B = (1 > 2), int N = 3 < 4> struct S {};",
        "template <class T> concept C = requires(T a) { a < a; };",
        "auto l = [](int &&a, int b) { return a < b; };",
        "static_assert(sizeof(int) < 9 && (8 >> 1) == 4);",
        "typedef NS_OPTIONS(int, K) { A = 1 << 0 };",
        "NS_ENUM(int) { A };",
        "@interface A (B) <C> { int a; } @end",
        "@implementation A - (void)b:(int)c { } @end",
        "struct ALIGNED(8) s { int (*a)(int); unsigned b : 1; };",
        "DECLARE(a)",
        "void (*handler)(int){};",
        "__attribute__((cold)) PRINTF(1, 2)",
        "#error don't {",
        'char *s = R"x(")" {)x";',
        "int n = 1'000, c = '{';",
        "template <class T> requires A<T> && (B<T> || C<T>)",
    ],
)
def test_nothing_before_a_c_function_hides_it(before):
    text = before + "\nint f(int a) {\n  return a ? 1 : 0;\n}\nvoid g() {}\n"
    assert outline("a.h", text) == [("f", 2, 4, 2), ("g", 5, 5, 1)]


@pytest.mark.parametrize(
    "signature",
    [
        "int f(a, b) int a; char *b;",
        "int (*f(int a, int b))[3]",
        "static int (*f(int a, void (*b)(int)))(void)",
        "int (f)(int a, int b[])",
        "WRAP(static int f(int a, int b))",
        "struct s *f(int, int)",
        "auto f(A &&a, B<C, D> b) const && noexcept(g(a)) -> decltype(a < b)",
        "void f(int a, int b = {}) override REQUIRES(m) EXCLUDES(n)",
        "void f(int a, int b) __acquires(m)",
        "void f(T a, T b) requires requires { a + b; } && C<T>",
        "std::function<void(int)> f(int a, int b) throw()",
        "template <> void f<int>(int a, int b)",
        "explicit f(int a, int b) : c{a}, d(b), e{}",
        "[[nodiscard]] int f(int a, int b) [[x]]",
    ],
)
def test_c_signatures(signature):
    (function,) = measure("a.cpp", signature + " {\n  if (a) b();\n}\n").functions
    assert (*function[:3], function.metrics.cyclomatic, function.metrics.parameters) == ("f", 1, 3, 2, 2)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.cpp", "A::A() try : b(1) {\n} catch (B &) {\n} catch (...) {\n}\n", [("A::A", 1, 4, 3)]),
        ("a.cpp", "void f() {\n  g([](A &&a) { return a && b; });\n  for (auto &&c : d) {}\n}\n",
         [("f", 1, 4, 3)]),
        ("a.c", "void f() {\n#define A(x) \\\n  if (x) {\n#ifdef B\n#endif\n}\n#if C\n#endif\n",
         [("f", 1, 6, 2)]),
        ("a.go", "type F func(int) int\ntype S struct {\n  f func()\n}\nvar l = []func(){a}\n"
         "func g[T any](a func() T) interface{} {\n  if `{` == b {}\n}\nfunc asm()\n", [("g", 6, 8, 2)]),
        ("a.java", "interface A {\n  void a() throws B;\n  static <T> Map<?, List<? extends T>> b()"
         " throws B, C {\n"
         "    return c -> { synchronized (c) { return c ? 1 : 2; } };\n  }\n}\n", [("A.b", 3, 5, 2)]),
        ("a.rs", 'm! {\n#[inline] fn f(a: fn(u8)) -> [u8; 2] {\n  /* /* } */ } */ r#"}"#; \'}\';\n'
         "  let Some(b) = a? else { return };\n"
         "  match if b { 1 } else { 2 } { 1 => {} 2 => 1, _ => 2 }\n}\n}\n",
         [("f", 2, 6, 6)]),
        ("a.kt", 'class A {\n  context(b: B)\n  fun f() = $$"${c}" // \0\n'
         '  fun g() {\n    val d = 1\n    get("e") { if (d) h() }\n  }\n}\n',
         [("A.f", 3, 3, 1), ("A.g", 4, 7, 2)]),
        ("a.scala", "trait A:\n  def a: Int\n  def b(c: Int) =\n    if c > 1 && d then\n      e\n"
         "    end if\n\n  // next\n  def f = s\"${g(\"}\")}\"\ncase class H(i: Int)\n",
         [("A.b", 3, 6, 3), ("A.f", 9, 9, 1)]),
        ("a.swift", "import protocol A.B\nfunc f(protocol p: P) {\n  guard case .a = p else { return }\n"
         "  g(1, { 2 })\n  while case .b = h(func: x.protocol) {}\n}\nfunc i() { a ?? b ?? c }\n",
         [("f", 2, 6, 3), ("i", 7, 7, 3)]),
    ],
)  # fmt: skip
def test_functions_are_found(path, text, expected):
    assert outline(path, text) == expected


RUST = "use a::b;\n\nstruct S {\n    a: u8,\n%s}\n%s\nfn f() {\n%s    g();\n}\n%s"


@pytest.mark.parametrize(
    "parts",
    [
        ("", "", "", "\n// Tests\n#[cfg(test)]\nmod tests {\n\n    #[test]\n    fn t() { if a {} }\n}\n"),
        ("", "", "", "\n/// Doc\n#[ignore]\n#[tokio::test(flavor = \"a\")]\nasync fn t() {}\n"),
        ("", "#[cfg(all(unix,\n  test))]\nimpl<A, B> T for U<A, B> where A: C, { fn t() {} }\n", "", ""),
        ("", "#[cfg(test)]\nuse c::{d, e};\n#[cfg(test)]\nmod tests;\n", "", ""),
        ("", "#[cfg(test)]\nconst A: S = S { a: 1 };\n#[cfg(test)]\nconst fn t() {}\n", "", ""),
        ("    #[cfg(test)]\n    b: Map<A, B>,\n", "", "    #[cfg(test)]\n    if a < b {} else {}\n", ""),
    ],
)  # fmt: skip
def test_rust_tests_change_no_count(parts):
    plain, tested = measure("a.rs", RUST % ("", "", "", "")), measure("a.rs", RUST % parts)
    assert tested.metrics == plain.metrics
    assert [(f.name, f.metrics) for f in tested.functions] == [(f.name, f.metrics) for f in plain.functions]
    assert [line.text for line in tested.code] == [line.text for line in plain.code]
    assert tested.own_tests and not plain.own_tests


@pytest.mark.parametrize(
    "attribute", ["cfg(not(test))", "cfg(any(test, unix))", "cfg_attr(test, inline)", 'cfg(feature = "test")']
)
def test_rust_code_that_also_builds_without_tests_counts(attribute):
    assert outline("a.rs", f"#[{attribute}]\nfn f() {{}}\n") == [("f", 2, 2, 1)]


def test_a_rust_file_may_be_all_tests():
    result = measure("a.rs", "//! Doc\n#![cfg(test)]\n\nfn t() {}\n")
    assert (result.functions, result.code, sum(result.metrics[:3])) == ((), (), 0)


def test_the_checksum_of_tests_follows_their_tokens():
    first, respaced, changed = (
        measure("a.rs", f"#[test]\nfn t() {{{body}}}\n").own_tests
        for body in ("a(1)", "\n a( 1 ) // b\n", "a(2)")
    )
    assert first == respaced != changed


COMPONENT = """<!-- <script>function no() {}</script> -->
<script context="module">export function a() {}</script>
<template>
  <p v-if="b && c">It's {{ d }}</p>
</template>
<script type="application/ld+json">{"a": 1}</script>
<script src="./e.js" />
<script
  setup lang="ts" generic="T extends Array<U>">
const f = (g: T): T => {

  return g ?? <T>h
}
</script>
<style>
a { color: red }
</style>
"""


@pytest.mark.parametrize("language", ["vue", "svelte"])
def test_a_component_is_its_script_blocks(language):
    result = measure(f"a.{language}", COMPONENT)
    assert outline(f"a.{language}", COMPONENT) == [("a", 2, 2, 1), ("f", 10, 13, 2)]
    assert [line.number for line in result.code if line.counted] == [2, 10, 12, 13]
    assert (result.language, *result.metrics[:4]) == (language, 4, 0, 1, 2)


@pytest.mark.parametrize("markup", ['<p title="<!--">a</p>', "<p>{{ '<!--' }}</p>"])
def test_a_quoted_comment_sign_hides_no_script(markup):
    assert outline("a.vue", f"{markup}\n<script>\nfunction f() {{}}\n</script>\n") == [("f", 3, 3, 1)]


def test_kotlin_is_read_past_syntax_that_its_grammar_lacks():
    text = "class A {\n  fun f() {\n    val b = 1 shl c\n    set = set or b\n  }\n\n"
    text += "  fun g() {\n    h()\n  }\n}\n"
    result = measure("a.kt", text)
    assert [(f.name, f.start, f.end) for f in result.functions] == [("f", 2, 5), ("g", 7, 9)]
    assert result.metrics.nloc == 9


def test_a_script_in_another_language_is_refused():
    with pytest.raises(Unreadable, match="its script"):
        measure("a.vue", '<script lang="coffee">\nf = -> 1\n</script>\n')


def test_indentation_is_in_columns():
    assert [line.indent for line in measure("a.c", "a;\n  b;\n\tc;\n").code] == [0, 2, 8]


def test_running_out_of_memory_does_not_switch_readers(monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr("ast.parse", exhausted)
    with pytest.raises(MemoryError):
        measure("a.py", "def f(): pass\n")


@pytest.mark.parametrize("link", ["-", "not ", "lambda: ", "a ** ", "a.", "a + "])
@pytest.mark.parametrize("length", [400, 7000])
def test_very_deep_python_is_measured(link, length):
    text = "def f(a):\n    if a: pass\nb = (\n" + f"{link}\n" * length + "a)\n"
    assert outline("a.py", text) == [("f", 1, 2, 2)]


@pytest.mark.parametrize(("link", "length"), [("a if b else ", 200), ("a.", 2500)])
def test_the_callers_stack_changes_no_python_number(link, length):
    text = "def f(a):\n    assert a or b\nc = (\n" + f"{link}\n" * length + "a)\n"  # radon counts 2, lizard 3

    def from_depth(frames):
        return from_depth(frames - 1) if frames else outline("a.py", text)

    assert from_depth(0) == from_depth(300)


def test_a_java_enum_constant_names_its_methods():
    assert outline("a.java", "enum A {\n  B { void f() {} }\n}\n") == [("A.B.f", 2, 2, 1)]


@pytest.mark.parametrize("modifiers", ["infix", "inline infix", "transparent inline"])
def test_a_scala_operators_end_marker_hides_no_function(modifiers):
    text = (
        f"object A:\n  extension (a: A)\n    {modifiers} def -(b: B): B =\n      b\n    end -\n\n"
        f"    /** d */\n    {modifiers} def in(inline b: a.B ?=> C < (D & E))(using inline f: F): C =\n"
        "      g(b)\n  end extension\n"
    )
    assert outline("a.scala", text) == [("A.-", 3, 4, 1), ("A.in", 8, 9, 1)]


@pytest.mark.parametrize(
    ("path", "text", "name", "nameless"),
    [
        ("a.js", "this.items.map(a => a)", "items.map callback", True),
        ("a.js", "load(a).then(function () {})", "then callback", True),
        ("a.js", "new Promise(done => 1)", "Promise callback", True),
        ("a.js", "app.get('/x', auth, () => 1)", 'app.get("/x")', True),
        ("a.ts", 'describe("x", () => {\n it.skip(`y`, async () => {})\n})',
         'describe("x").it.skip("y")', True),
        ("a.js", 'it.each([1])("adds %s", a => a)', 'it.each("adds %s")', True),
        ("a.js", "function f() { a.map(b => b.filter(c => c)) }", "f.b.filter callback", True),
        ("a.js", "function f() { const save = debounce(() => 1) }", "f.save.debounce callback", True),
        ("a.js", "function f() { return () => 1 }", "f.returned function", True),
        ("a.js", "export default function () {}", "default export", True),
        ("a.js", "(() => {})()", "function called at once", True),
        ("a.js", "a = b || (() => 1)", "a", False),
        ("a.js", "function f(done = () => 1) {}", "f.done", False),
        ("a.jsx", "<a onClick={() => 1} />", "onClick", False),
        ("a.go", 'func f() { t.Run("x", func() {}) }', 'f.t.Run("x")', True),
        ("a.go", "func f() { defer func() {}() }", "f.deferred function", True),
        ("a.go", "func f() { less := func() {} }", "f.less", False),
        ("a.go", "var a = B{New: func() {}}", "New", False),
    ],
)  # fmt: skip
def test_a_function_is_named_by_what_it_is_bound_or_passed_to(path, text, name, nameless):
    assert (name, nameless) in [(f.qualified_name, f.nameless) for f in measure(path, text + "\n").functions]


def test_go_parameters_may_share_a_type():
    assert measure("a.go", "func (s S) f(a, b int, c func(d, e int)) {}\n").metrics.parameters == 3


def test_rust_tests_are_functions_on_request():
    text = "fn f() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {\n    }\n}\n"
    functions = measure("a.rs", text, with_tests=True).functions
    assert [(f.qualified_name, f.start, f.end) for f in functions] == [("f", 1, 1), ("tests::t", 5, 6)]


def test_rust_macros_hold_functions_decisions_and_tests():
    text = """cfg_if! { if #[cfg(a)] {
        impl A { fn f() { assert!(b && c(|| d)); } }
    } else { inner! { fn g() {} #[test] fn t() {} } } }
    macro_rules! m { ($n:ident) => { impl $n { fn h() {} } }; }
    ffi! { fn i() { log!("{}", match j { 1 => 2, _ => 3 }); } ?= null() }
    """
    assert outline("a.rs", text) == [("A::f", 2, 2, 2), ("g", 3, 3, 1), ("$n::h", 4, 4, 1), ("i", 5, 5, 2)]


@pytest.mark.parametrize(
    "newer",
    [
        "type A[T] = list[T]",
        "class A[\n  T: (list[int], str),\n]: pass",
        'a = f"{b["c"]} {{d}}"',
        'a = t"{b}"',
        "try: pass\nexcept A, B: pass",
        "lazy import a",
    ],
)
def test_newer_python_changes_no_other_count(newer):
    start = newer.count("\n") + 2
    text = f"{newer}\ndef f[T](a):\n    assert a or b\n"  # radon counts 2, lizard 3
    assert outline("a.py", text) == [("f", start, start + 1, 2)]
