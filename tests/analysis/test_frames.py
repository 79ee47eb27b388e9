"""The one rule for frames, on the traces of many runtimes and tools.

The files in `cases/traces` are what the programs in its `app` folder really printed. The traces written out
here follow each tool's format, and point into the same programs.
"""

import html
import json
import re
from pathlib import Path

import pytest

from repos import Repo
from sdp_hook import git
from sdp_hook.analysis.suspects.locating import Locator
from sdp_hook.analysis.suspects.traces import read_trace
from sdp_hook.analysis.suspects.tree import Tree
from sdp_hook.analysis.suspects.words import words_in
from sdp_hook.sources.workspace import find_workspace

TRACES = Path(__file__).parents[1] / "cases" / "traces"
SCRIPT = "export function {}(input) {{\n  const part = input.part;\n  return part.size + 1;\n}}\n"
OTHER_FILES = {
    "app/(store)/[id]/page.jsx": SCRIPT.format("Page"),
    "my app/price list.js": SCRIPT.format("price"),
    "web/cart.ts": SCRIPT.format("cart"),
    "pubspec.yaml": "name: tally\n",
    "lib/score.dart": "class Score {\n  int best(List<int> xs) {\n    return xs.first;\n  }\n}\n",
    "lib/score.lua": "local function best(xs)\n  return xs[1] + 1\nend\nbest({})\n",
    "lib/score.ex": "defmodule Score do\n  def best(xs), do: hd(xs)\nend\n",
    "src/score.erl": "-module(score).\nbest(Xs) -> hd(Xs).\n",
    "src/score.jl": "function best(xs)\n    xs[1]\nend\n",
    "src/score.zig": "fn best(xs: []u8) u8 {\n    return xs[0];\n}\n",
    "src/Score.swift": "struct Score {\n  func best(_ xs: [Int]) -> Int {\n    return xs[0]\n  }\n}\n",
    "src/main/kotlin/feed/Feed.kt": (
        "package com.acme.feed\n\nclass Feed(val n: Int) {\n    fun reload() {\n        launch {\n"
        "            println(10 / n)\n        }\n    }\n}\n"
    ),
    "src/Rates.cs": (
        "public class Rates\n{\n    public Rates(int n)\n    {\n        count = 1 / n;\n    }\n\n"
        "    public int Average\n    {\n        get { return 10 / count; }\n    }\n}\n"
    ),
    "src/scale.cpp": "namespace post {\nint Scale::weigh(long n) const {\n  return n;\n}\n}\n",
    "bin/till": "#!/usr/bin/env python\ndef main():\n    return 1 / 0\n",
    "deploy.sh": "set -e\nnope\n",
    "views/basket.html": "<p>\n{{ 1 / 0 }}\n",
}
PYTHON = ["rate shop/basket.py:6", "total shop/basket.py:10"]
NODE = ["rate lib/basket.js:3", "total lib/basket.js:8"]
JAVA = ["rate src/main/java/shop/Basket.java:7", "total src/main/java/shop/Basket.java:12"]
RUST = ["rate src/basket.rs:5", "total src/basket.rs:9"]
GO = ["rate basket.go:6", "total basket.go:10"]
NATIVE = ["rate src/basket.cpp:8", "total src/basket.cpp:12"]
DOTNET = ["rate src/Basket.cs:10", "total src/Basket.cs:16"]
RUBY = ["rate lib/basket.rb:4", "total lib/basket.rb:8"]
PHP = ["rate src/Basket.php:8", "total src/Basket.php:14"]


def without_lines(frames):
    return [frame.partition(":")[0] for frame in frames]


REAL = {
    **dict.fromkeys(["python", "python-group", "python-json", "python-rich"], PYTHON),
    "python-faulthandler": ["shop/ways.py:23", *PYTHON],
    **dict.fromkeys(["pytest", "pytest-short"], PYTHON),
    **dict.fromkeys(["node", "node-json", "node-test"], NODE),
    **dict.fromkeys(["rust", "rust-full"], RUST),
    **dict.fromkeys(["gdb", "sanitizer"], NATIVE),
    "rust-no-lines": [RUST[0], "total src/basket.rs"],
    "rust-panic": RUST[:1],
    "jvm": JAVA,
    "jvm-no-lines": without_lines(JAVA),
    "perl": ["lib/Basket.pm:6", "lib/Basket.pm:10", "lib/Basket.pm:14"],
    "perl-die": ["lib/Basket.pm:6"],
    "go": GO,
    "dotnet": DOTNET,
    "ruby": RUBY,
    "php": PHP,
}
WRITTEN = {
    "jest": (NODE, "  at price (lib/basket.js:3:23)\n  at rate (lib/basket.js:8:39)"),
    "vitest": (NODE, " \u276f Basket.rate lib/basket.js:3:23\n   3|  return\n \u276f lib/basket.js:8:39"),
    "minified": (NODE, "  at t (/srv/lib/basket.js:3:23)\n  at e.n [as go] (/srv/lib/basket.js:8:39)"),
    "firefox": (
        NODE,
        "rate@http://localhost:5173/lib/basket.js?t=17:3:23\ntotal/<@http://a/lib/basket.js:8:9",
    ),
    "deno": (
        NODE,
        "  at Basket.rate (file:///C:/app/lib/basket.js:3:23)\n  at async file:///lib/basket.js:8:3",
    ),
    "webpack": (NODE[:1], "  at Basket.rate (webpack-internal:///(rsc)/./lib/basket.js:3:23)"),
    "brackets": (["Page app/(store)/[id]/page.jsx:3"], "  at Page (/srv/app/(store)/[id]/page.jsx:3:15)"),
    "encoded": (
        ["Page app/(store)/[id]/page.jsx:3"],
        "Page@http://a.example/app/(store)/%5Bid%5D/page.jsx:3:1",
    ),
    "spaces": (
        ["price my app/price list.js:3", NODE[1]],
        "  at price (C:\\My Work\\my app\\price list.js:3:15)\n  at total (C:\\lib\\basket.js:8:1)",
    ),
    "compiled": (["cart web/cart.ts"], "  at cart (/srv/dist/cart.js:2:9)"),
    "tsc": (["cart web/cart.ts:3"], "web/cart.ts(3,10): error TS2532: Object is possibly undefined."),
    "link": (PYTHON[:1], "It fails at https://example.com/o/r/blob/main/shop/basket.py#L6 every time"),
    "prose": (PYTHON[:1], "I think that basket.py, line 6 is to blame"),
    "ipython": (
        PYTHON,
        "KeyError     Traceback (most recent call last)\nCell In[1], line 1\n----> 1 go()\n\n"
        "File ~/shop/basket.py:10, in Basket.total(self, text)\n      9 try:\n---> 10     return 1\n"
        "     11 except\n\nFile ~/shop/basket.py:6, in Basket.rate(self, text)\n----> 6 return\n\nKeyError",
    ),
    "older ipython": (
        without_lines(PYTHON),
        "/srv/shop/basket.py in total(self, text)\n---> 10 go()\n\n/srv/shop/basket.py in rate(self, text)",
    ),
    "mono": (DOTNET[:1], "  at Shop.Basket.rate (System.String t) [0x00000] in /srv/src/Basket.cs:10"),
    "phpunit": (
        PHP,
        "1) BasketTest::testTotal\nError: zero\n\n/srv/src/Basket.php:8\n/srv/src/Basket.php:14",
    ),
    "py-spy": (PYTHON, 'Thread 1 (idle): "Main"\n    rate (shop/basket.py:6)\n    total (shop/basket.py:10)'),
    "sentry's page": (PYTHON, "shop/basket.py in total at line 10\nshop/basket.py in rate at line 6"),
    "sentry's JSON": (
        PYTHON,
        '[{"filename": "shop/basket.py", "function": "total", "lineno": 10}, '
        '{"filename": "shop/basket.py", "function": "rate", "lineno": 6}]',
    ),
    "installed": (PYTHON[:1], '  File "C:\\env\\Lib\\site-packages\\shop\\basket.py", line 6, in rate'),
    "windows": (PYTHON[:1], '  File "C:\\new\\test\\SHOP\\basket.py", line 6, in rate'),
    "script": (["main bin/till:3"], '  File "/usr/local/bin/till", line 3, in main'),
    "template": (
        ["views/basket.html:2"],
        '  File "/srv/views/basket.html", line 2, in top-level template code',
    ),
    "shell": (["deploy.sh:2"], "./deploy.sh: line 2: nope: command not found"),
    "logback": (
        JAVA,
        "\tat app//shop.Basket.rate(Basket.java:7) ~[shop-1.0.jar:1.0]\n"
        "\tat shop.Basket.lambda$total$0(Basket.java:12) ~[classes/:na]",
    ),
    "android": (
        JAVA[:1],
        "05-01 10:00:00.123  71  71 E AndroidRuntime: \tat shop.Basket.rate(Basket.java:7)",
    ),
    "kotlin": (
        ["reload src/main/kotlin/feed/Feed.kt:6"],
        "\tat com.acme.feed.Feed$reload$1.invokeSuspend(Feed.kt:6)",
    ),
    "property": (
        ["get src/Rates.cs:10", "Rates src/Rates.cs:5"],
        "   at Rates.get_Average() in /src/Rates.cs:line 10\n   at Rates..ctor() in /src/Rates.cs:line 5",
    ),
    "russian": (
        DOTNET,
        "   \u0432 Shop.Basket.rate(String t) \u0432 C:\\a b\\src\\Basket.cs:строка 10\n"
        "   \u0432 Shop.Basket.<total>d__1.MoveNext() \u0432 C:\\a b\\src\\Basket.cs:строка 16",
    ),
    "no symbols": (
        ["Main src/Basket.cs"],
        "   bei System.Int32.Parse(String s)\n   at Shop.Basket.<Main>d__1.MoveNext()",
    ),
    "unity": (
        DOTNET,
        "Shop.Basket.rate () (at src/Basket.cs:10)\nShop.Basket.total () (at src/Basket.cs:16)",
    ),
    "valgrind": (
        NATIVE,
        "==71==    at 0x1091: shop::Basket::rate(long) const (basket.cpp:8)\n"
        "==71==    by 0x1092: shop::Basket::total(long) const (basket.cpp:12)",
    ),
    "lldb": (
        NATIVE,
        "  * frame #0: 0x01 shopd`shop::Basket::rate(this=0x7f, at=1) const at basket.cpp:8:16\n"
        "    frame #1: 0x02 shopd`shop::Basket::total(this=0x7f, at=1) const at basket.cpp:12:21",
    ),
    "windbg": (NATIVE[:1], "00 shopd!shop::Basket::rate+0x1a [c:\\shop\\src\\basket.cpp @ 8]"),
    "macos": (["weigh src/scale.cpp"], "0   shopd   0x0000000100003f10 post::Scale::weigh(long) const + 16"),
    "ubsan": (NATIVE[:1], "src/basket.cpp:8:16: runtime error: load of null pointer"),
    "in GOPATH": (GO[:1], "main.(*Basket).rate(...)\n\t/go/src/example.com/till/basket.go:6"),
    "zap": (GO, "main.(*Basket).rate\n\t/srv/basket.go:6\nmain.(*Basket).total.func1\n\t/srv/basket.go:10"),
    "a log before the panic": (
        GO[:1],
        "10:00 INFO basket.go:14 starting\npanic: boom\nmain.(*Basket).rate(...)\n\t/srv/basket.go:6 +0x1b",
    ),
    "ruby 3.4": (
        RUBY,
        "lib/basket.rb:4:in 'Shop::Basket#rate'\n\tfrom lib/basket.rb:8:in 'block in Shop::Basket#total'",
    ),
    "ruby 2.5": (
        RUBY,
        "Traceback (most recent call last):\n\t1: from lib/basket.rb:8:in `total'\n"
        "lib/basket.rb:4:in `rate': no rate (RuntimeError)",
    ),
    "rspec": (
        RUBY,
        "     # ./lib/basket.rb:4:in `rate'\n     # ./lib/basket.rb:8:in `block (2 levels) in total'",
    ),
    "xdebug": (
        PHP,
        "PHP Stack trace:\nPHP   1. {main}() /srv/index.php:0\n"
        "PHP   2. Shop\\Basket->rate() /srv/src/Basket.php:14\n"
        "PHP   3. intdiv() /srv/src/Basket.php:8",
    ),
    "flutter": (
        ["best lib/score.dart:3"],
        "#0      Score.best.<anonymous closure> (package:tally/score.dart:3:15)",
    ),
    "dart test": (["best lib/score.dart:3"], "package:tally/score.dart 3:15  Score.best"),
    "lua": (["best lib/score.lua:2"], "\tlib/score.lua:2: in local 'best'\n\tlib/score.lua:4: in main chunk"),
    "swift": (["best src/Score.swift:3"], "1 0x55 Score.best(_:) + 40 in app at /srv/src/Score.swift:3:14"),
    "zig": (["best src/score.zig:2"], "/srv/src/score.zig:2:14: 0x1034 in best (score)"),
    "elixir": (["lib/score.ex:2"], "    (shop 0.1.0) lib/score.ex:2: Score.best/1"),
    "erlang": (["src/score.erl:2"], '[{score,best,1,[{file,"src/score.erl"},{line,2}]}]'),
    "julia": (["src/score.jl:2"], " [1] best(xs::Vector{Int64})\n   @ Main ~/shop/src/score.jl:2"),
}
NOT_OURS = [
    '  File "/env/site-packages/other/basket.py", line 6, in rate',
    "  at Basket.rate (/srv/node_modules/other/lib/basket.js:3:23)",
    "\tat com.other.Basket.rate(Basket.java:7)",
    "\tat com.other.Basket.rate(Unknown Source)",
    "#0      Score.best (package:other/score.dart:3:15)",
    "    #0 0x55b1 in json::Parser::rate(long) (/srv/shopd+0x11)",
    "    #0 0x55b1 in main (/usr/lib/libc.so.6+0x11)",
    "src/basket.cpp:8:16: warning: unused variable",
    "shop/basket.py: 6 warnings\nshop/basket.py    12    3   75%\nbasket.py has 6 bugs",
]
PASTINGS = {
    "as printed": lambda text: text,
    "with no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "as JSON": lambda text: json.dumps({"level": "error", "stack": text}),
    "quoted in a comment": lambda text: re.sub(r"(?m)^", "> ", text),
    "from a page's source": html.escape,
    "with times": lambda text: "\n".join(
        f"2026-05-01T10:00:{n % 60:02}.123Z {line}" for n, line in enumerate(text.split("\n"))
    ),
    "on one line": lambda text: " ".join(text.split()),
}


@pytest.fixture(scope="module")
def frames_of(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("frames") / "repo")
    app = TRACES / "app"
    sources = {p.relative_to(app).as_posix(): p.read_bytes() for p in app.rglob("*.*") if p.suffix != ".pyc"}
    head, workspace = repo.commit("Start", sources | OTHER_FILES), find_workspace([repo.path])
    with git.open_blobs(workspace.repository) as blobs:
        tree = Tree(workspace, head, blobs)

        def frames_of(text):
            located = Locator(tree, read_trace(text, tree.file_names).frames, {}).locate()
            return [
                f"{function.name if function else ''} {path}:{line or ''}".strip(" :")
                for _, sites in located
                for path, function, line in sites
            ]

        yield frames_of


def real(name):
    return (TRACES / f"{name}.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("pasting", PASTINGS)
@pytest.mark.parametrize("name", [*REAL, *WRITTEN])
def test_the_innermost_frames_are_found_however_a_trace_was_pasted(frames_of, name, pasting):
    expected, text = WRITTEN.get(name) or (REAL[name], real(name))
    if name == "python-json" and pasting == "as JSON":
        text = json.loads(text)["exc_info"]
    assert frames_of(PASTINGS[pasting](text))[: len(expected)] == expected


@pytest.mark.parametrize("text", NOT_OURS)
def test_a_library_of_the_same_names_and_a_warning_give_no_frame(frames_of, text):
    assert frames_of(text) == []


def test_a_path_that_a_box_wraps_is_joined(frames_of):
    text = (
        "│ /srv/shop/basket.py:10 in │\n│ total     │\n│      │\n│ /srv/app/shop/bas │\n│ ket.py:6 in rate │"
    )
    assert frames_of(text) == PYTHON


def test_a_name_is_trusted_over_a_line_in_another_function(frames_of):
    assert frames_of('  File "shop/basket.py", line 12, in rate') == ["rate shop/basket.py"]


def test_the_line_decides_when_the_name_fits_no_function(frames_of):
    assert frames_of('  File "shop/basket.py", line 12, in <listcomp>') == ["total shop/basket.py:12"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Illegal voucher given at /srv/lib/Other.pm line 6.", "illegal voucher given"),
        ("lib/other.rb:4:in `fetch': voucher expired (KeyError)", "voucher expired keyerror key"),
        ("connect to till.example.com:5432 refused", "connect till example refused"),
        (
            "Oops\n\tat org.other.Parser.readToken(Parser.java:7)\n\tat sun.Native.invoke0(Native Method)",
            "oops",
        ),
        ('  File "/env/other.py", line 6, in fetch\n    return cache[key]\nOops', "oops"),
    ],
)
def test_the_message_is_what_is_left_without_the_frames(text, said):
    assert words_in(read_trace(text).message) == set(said.split())
