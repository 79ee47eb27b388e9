import random

import pytest

from sdp_hook.git.patches import FilePatch, PatchHunk
from sdp_hook.history.fix_patches import repairs_a_bug

NAMES = "basket coupon postage refund invoice stock ledger order".split()


def patch(path, *edits):
    """Each edit is the text that went and the text that came."""
    hunks = [PatchHunk(0, *(text.encode().splitlines(keepends=True) for text in edit)) for edit in edits]
    return [FilePatch(path, path, hunks)]


def everywhere(path, old, new):
    return patch(path, *((old.replace("NAME", name), new.replace("NAME", name)) for name in NAMES))


NEW_FUNCTIONS = "".join(f"def export_{n}(rows):\n    return rows[{n}]\n" for n in range(20))
NO_FIXES = {
    "newer super": everywhere("a.py", "super(NAME, self).save()", "super().save()"),
    "f-strings": everywhere("a.py", 'return "at %s" % NAME', 'return f"at {NAME}"'),
    "a rename": everywhere("a.go", "NAME, err := ioutil.ReadAll(r)", "NAME, err := io.ReadAll(r)"),
    "two substitutions": everywhere("a.js", "var NAME = 1", "let NAME = 1")
    + everywhere("b.js", "NAME.substr(1)", "NAME.slice(1)"),
    "a sweep and its import": everywhere("a.py", "NAME = os.path.join(a)", "NAME = join(a)")
    + patch("a.py", ("", "from os.path import join")),
    "a deprecation": patch("a.py", ("", 'if legacy:\n    warn("use --new", DeprecationWarning)')),
    "a deprecated flag": patch("a.go", ("", 'flags.MarkDeprecated("legacy", "use --new")')),
    "annotations": patch(
        "a.py", ("def total(items, tax=0):", "def total(items: list[Item], tax: int = 0) -> int:")
    ),
    "a wider type": patch("a.py", ("    owner: str = None", "    owner: str | None = None")),
    "a cast": patch("a.py", ("return load(key)", "return cast(Basket, load(key))")),
    "a suppression": patch("a.py", ("return load(key)", "return load(key)  # type: ignore[no-any-return]")),
    "TypeScript": patch("a.ts", ("const n: any = rows.get(k).size", "const n: number = rows.get(k)!.size")),
    "const": patch("a.c", ("char *name = find(k);", "const char *name = find(k);"), ("f();", "(void) f();")),
    "a Rust lint": patch("a.rs", ("", "#[allow(dead_code)]")),
    "a release": patch("a.py", ('__version__ = "1.2.0"', '__version__ = "1.2.1"'))
    + patch("a.go", ('const Version = "v1.2.0-dev"', 'const Version = "v1.2.1"')),
}
FIXES = {
    "a long new helper": patch("a.py", ("", NEW_FUNCTIONS), ("return text(rows)", "return export_1(rows)")),
    "a notice beside a larger repair": patch(
        "a.py",
        ("", 'warn("use --new", DeprecationWarning)'),
        ("total = net", "if not items:\n    return 0\nrate = rate_of(items)\ntotal = net * rate"),
    ),
    "a check of a version": patch("a.py", ("if version < (3, 8):", "if version < (3, 9):")),
    "a guard": patch("a.py", ("", "if not items:\n    return 0")),
    "a bound": patch("a.c", ("if (i <= n) {", "if (i < n) {")),
    "the same slip twice": patch("a.c", ("a[i] = 0;", "a[j] = 0;"), ("b[i] = 0;", "b[j] = 0;")),
    "a table of numbers": everywhere("a.py", "NAME = 1", "NAME = 2"),
    "the same guard in many places": everywhere("a.go", "", "if NAME == nil { return }"),
    "a new argument and its use": everywhere("a.py", "post(NAME)", "post(NAME, rate)")
    + patch("a.py", ("total = net", "total = net * rate"), ("", "if rate < 0:\n    raise ValueError")),
    "another exception": patch("a.py", ("except KeyError:", "except (KeyError, TypeError):")),
    "a default beside a type": patch("a.py", ("def f(n: int = 0):", "def f(n: float = 1):")),
    "a flag in a table": patch("a.py", ("    strict: True,", "    strict: False,")),
    "a floor division": patch("a.py", ("half = n // 2", "half = n // 3")),
    "a hash in a string": patch("a.py", ('sep = " # a"', 'sep = " # b"')),
    "a member of an enum": patch("a.ts", ("kind: Kind.Open,", "kind: Kind.Closed,")),
    "a negation": patch("a.ts", ("if (ready) {", "if (!ready) {")),
    "deprecated code": patch("a.py", ("if old and deprecated:", "if old or deprecated:")),
    "a missing import": patch("a.py", ("", "import os")),
    "indentation": patch("a.py", ("    return total", "return total")),
    "a space in a string": patch("a.py", ('sep = ","', 'sep = ", "')),
    "a guard around old code": patch(
        "a.py", (NEW_FUNCTIONS, "if ready:\n" + NEW_FUNCTIONS.replace("def", " def"))
    ),
    "two steps swapped": patch("a.c", ("free(p);\nuse(p);", "use(p);\nfree(p);")),
    "a rewrite": patch("a.py", ("".join(f"step_{n}()\n" for n in range(20)), NEW_FUNCTIONS)),
}


@pytest.mark.parametrize("name", NO_FIXES)
def test_other_work_is_no_fix(name):
    assert not repairs_a_bug(NO_FIXES[name])


@pytest.mark.parametrize("name", FIXES)
def test_a_repair_stands(name):
    assert repairs_a_bug(FIXES[name])


def test_the_order_of_files_and_their_line_ends_change_nothing():
    chance, cases = random.Random(0), [*NO_FIXES.values(), *FIXES.values()]

    def with_crlf(lines):
        return [line.rstrip(b"\n") + b"\r\n" for line in lines]

    for _ in range(100):
        patches = [each for case in chance.sample(cases, 2) for each in case]
        other = [
            each._replace(hunks=[PatchHunk(0, with_crlf(old), with_crlf(new)) for _, old, new in each.hunks])
            for each in reversed(patches)
        ]
        assert repairs_a_bug(patches) is repairs_a_bug(other)
