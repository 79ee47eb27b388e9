"""The languages that lizard reads, and the misreadings that we correct."""

import pytest

from sdp_hook.metrics.measure import measure
from sdp_hook.sources.contents import is_matlab
from sdp_hook.sources.conventions import kind_by_path
from sdp_hook.sources.scripts import script_language

DART = """class A {
  A.named(this.b) {}
  int get c => b ?? 0;
  Future<void> d(int e) async {
    void local(int f, int g) {
      if (f > g) return;
    }
    if (e > 0) local(1, 2);
  }
}
extension B on A { void h() {} }
"""
OBJECTIVE_C = """#import "A.h"
static int (*pointer)(int);
static id make(int a) CF_RETURNS_RETAINED { return 0; }
static void after() {}
@implementation A (B)
- (void)load:(NSURL *)url done:(void (^)(int, int))done {
  if (url) done(1, 2);
}
@end
"""
LUA = """function M.sub:a(b) return #b end
local c = function() end
describe("x", function()
  it('y', function() --[[ end ]] end)
end)
table.sort(d, function(e, f) return e or f end)
local g = { h = function() end, ["<i>"] = function() end }
return function() end
"""
GROOVY = """class A {
  def b(c) {
    c.each { if (it) d("${it}") }
  }
  static class E { void f() {} }
}
"""
ZIG = """extern fn a(b: u8) void;
const C = packed struct(u8) {
    d: *const fn (u8) void,
    fn e(f: u8) error{G}!struct { u8, u8 } {
        if (f > 0) return;
    }
};

test "h" {
    if (true) {}
}
"""
SOLIDITY = """abstract contract A is B {
  function c() public virtual;
  modifier d { _; }
  constructor(uint e) B(e) {}
  function f(uint g) public d returns (uint) { return g > 0 ? 1 : 2; }
}
"""


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.dart", DART, [("A.named", 2, 2, 1, 1), ("A.c", 3, 3, 2, 0), ("A.d", 4, 9, 2, 1),
                          ("A.d.local", 5, 7, 2, 2), ("B.h", 11, 11, 1, 0)]),
        ("a.m", OBJECTIVE_C, [("make", 3, 3, 1, 1), ("after", 4, 4, 1, 0), ("A.load:done:", 6, 8, 2, 2)]),
        ("a.lua", LUA, [("M.sub.a", 1, 1, 1, 1), ("c", 2, 2, 1, 0), ('describe("x")', 3, 5, 1, 0),
                        ('describe("x").it("y")', 4, 4, 1, 0), ("table.sort callback", 6, 6, 2, 2),
                        ("h", 7, 7, 1, 0), ('["<i>"]', 7, 7, 1, 0), ("returned function", 8, 8, 1, 0)]),
        ("a.groovy", GROOVY, [("A.b", 2, 4, 2, 1), ("A.E.f", 5, 5, 1, 0)]),
        ("a.zig", ZIG, [("C.e", 4, 6, 2, 1)]),
        ("a.sol", SOLIDITY, [("A.d", 3, 3, 1, 0), ("A.constructor", 4, 4, 1, 1), ("A.f", 5, 5, 2, 1)]),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)  # fmt: skip
def test_functions(path, text, expected):
    functions = measure(path, text).functions
    found = [
        (f.qualified_name, f.start, f.end, f.metrics.cyclomatic, f.metrics.parameters) for f in functions
    ]
    assert found == expected


def test_zig_tests_change_no_count_but_their_checksum():
    plain, tested = measure("a.zig", ZIG.partition("test")[0]), measure("a.zig", ZIG)
    assert (tested.metrics, tested.code) == (plain.metrics, plain.code)
    assert len({plain.own_tests, tested.own_tests, measure("a.zig", ZIG.replace("true", "x")).own_tests}) == 3


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("function y = f(x)\n% Doubles x.\ny = 2 * x';\nend\n", True),
        ("# import the data\nx = load('a');\n", True),
        ("classdef A\n  methods\n  end\nend\n", True),
        (OBJECTIVE_C, False),
        ("@import UIKit;\n", False),
    ],
)
def test_matlab_is_told_from_objective_c(text, expected):
    assert is_matlab("a.m", text) is expected


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("lib/cart_test.dart", "test"),
        ("integration_test/app.dart", "test"),
        ("test_driver/app.dart", "test"),
        ("lib/cart.mocks.dart", "generated"),
        (".dart_tool/build/a.dart", "generated"),
        ("App/CartTests.m", "test"),
        ("App/LayoutSpec.m", None),
        ("internal/webp/deps/parson/parson.c", "vendored"),
        ("src/deps/graph.c", None),
        ("Pods/A/a.m", "vendored"),
        ("cart_spec.lua", "test"),
        ("plugin/spec/helpers.lua", "test"),
        ("lua_modules/share/a.lua", "vendored"),
        ("src/test/groovy/CartSpec.groovy", "test"),
        ("src/main/groovy/CartSpec.groovy", None),
        ("src/cart_test.zig", "test"),
        (".zig-cache/o/a.zig", "generated"),
        ("src/Vault.t.sol", "test"),
        ("src/Vault.sol", None),
    ],
)
def test_conventions(path, kind):
    assert kind_by_path(path) == kind


@pytest.mark.parametrize(
    ("program", "language"), [("lua5.4", "lua"), ("luajit", "lua"), ("groovy", "groovy")]
)
def test_shebangs(program, language):
    assert script_language(f"#!/usr/bin/env {program}\n".encode()) == language
