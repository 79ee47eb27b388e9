"""Which piece each line gives. A comment after a line holds what is left of it; other lines give none."""

import codecs
import random
import re

import pytest

from sdp_hook.metrics.grammars import GRAMMARS
from sdp_hook.metrics.trees import parse
from sdp_hook.probing.patches import File, patch_of
from sdp_hook.probing.pieces import SourceFile
from sdp_hook.probing.pieces.syntax import SYNTAX
from sdp_hook.sources.languages import language_of

SAMPLES = {
    "a.py": """import sys
def f(a, b):
    if a > 1:  #> if (a > 1) and False:
        save("é")  #> pass
    elif a % 2 or b:  #> elif a % 2:
        return (x := a) and (b or 1) and a % 3  #> return (x := a) and (b or 1)
    logging.getLogger(__name__).info("é", a or b)
    if a:
        warnings.warn("old")
    if sys.version_info < (3, 9) and a:
        save(1)
    assert a and b
    time.sleep(1)
    if a in self._cache:
        return self._cache[a]
    self.log.append(a)  #> pass
    log_in(a)  #> pass
    while True:
        yield f"{a or b}"
    return [i for i in a if i]  #> return [i for i in a if (i) and False]
if __name__ == "__main__":
    f(1, 2)
""",
    "a.ts": """export async function f(a: number, b?: string) {
  if (a > 1) return true  //> if ((a > 1) && false) return true
  await save(a)  //> while (0) await save(a)
  console.log(a || b)
  if (a) { console.warn("x") }
  if (typeof window !== "undefined") { save(1) }
  return a > 3 && b && a % 2  //> return a > 3 && b
}
class B extends A { constructor() { super(1) } }
""",
    "a.vue": """<template><p v-if="a && b">é</p></template>
<script setup>
if (a > 1) b = 2  //> if ((a > 1) && false) b = 2
</script>
""",
    "a.cs": """class A { async Task<int> F(int a, string b) {
    if (a > 1) { return 1; }  //> if ((a > 1) && false) { return 1; }
    await Store(b);  //> { }
    _logger.LogInformation("x");
    Debug.Assert(a > 0 && b != null);
    return a > 3 || b == null;  //> return a > 3;
} }
""",
    "A.java": """class A { boolean f(int a, String b) {
    if (a > 1) return true;  //> if ((a > 1) && false) return true;
    save(a);  //> { if (false) save(a); }
    assert a > 0 && b != null;
    if (LOG.isDebugEnabled()) { LOG.debug("x"); }
    return a > 3 || b == null;  //> return a > 3;
} }
""",
    "a.go": """package a
func f(a int, b string) bool {
	if err := g(); err != nil {  //> if err := g(); (err != nil) && false {
		defer save(a)  //> if false { defer save(a) }
	}
	log.Printf("x")
	if runtime.GOOS == "windows" {
		save(1)
	}
	return a > 3 && b == ""  //> return a > 3 && ((b == "") || true)
}
""",
    "a.rs": """fn f(a: i32, b: Option<i32>) -> Result<bool, E> {
    if a > 1 { return Ok(true); }  //> if (a > 1) && false { return Ok(true); }
    if let Some(x) = b { return Ok(true); }
    save(a)?;  //> if false { save(a)?; }
    debug_assert!(a > 0 && a < 9);
    log::info!("x");
    Ok(a > 3 || b.is_none())  //> Ok(a > 3 || ((b.is_none()) && false))
}
#[cfg(windows)]
#[inline]
fn g() { save(1); }
""",
    "a.kt": """fun f(a: Int, b: String?): Boolean {
    if (a > 1) return true  //> if ((a > 1) && false) return true
    save(a)  //> Unit
    logger.info { "x" }
    val sizes = items.map { it.size() }
    return a > 3 || b == null  //> return a > 3
}
""",
    "a.php": """<?php
function f($a, $b) {
    if ($a > 1) { return true; }  //> if (($a > 1) && false) { return true; }
    $this->save($a);  //> ;
    $this->logger->info("x");
    trigger_error("x", E_USER_DEPRECATED);
    return $a > 3 or $b === null;  //> return $a > 3;
}
""",
    "a.rb": """def f(a, b)
  return true if a > 1  #> return true if (a > 1) && false
  return false unless b  #> return false unless (b) || true
  save(a)  #> nil
  warn "x" if a
  c = a > 3 || b.nil?  #> c = a > 3
  result(c)
end
""",
    "a.scala": """def f(a: Int, b: String): Boolean = {
  if (a > 1) return true  //> if ((a > 1) && false) return true
  save(a)  //> ()
  logger.info("x")
  val c = a > 3 || b == null  //> val c = a > 3
  result(c)
}
""",
    "a.cpp": """#ifndef A_H
#define A_H
#define M(x) do { \\
  if (x) f(); } while (0)
namespace n { struct A { int g(int);
int f(int a, char *b) const {
  /* if (é) */ if (a > 1)  //> /* if (é) */ if ((a > 1) && 0)
    save(a);  //> while (0) save(a);
  else
    this->drop(a);  //> while (0) this->drop(a);
  if (!b) fprintf(stderr, "x");
  assert(a && b);
  std::vector<int> v(3);
  auto &&r = v;
  int c = a > 2 ? 1 : g(0);  //> int c = (a > 2) && 0 ? 1 : g(0);
#ifdef _WIN32
  save(a);
#endif
  return a > 3 || (b && *b);  //> return a > 3 || (b && ((*b) || 1));
} }; }
#endif
""",
}
EXPECTED = re.compile(r"  (?:#|//)> (.*)")


def opened(path, encode=str.encode):
    return SourceFile(path, language_of(path), encode(EXPECTED.sub("", SAMPLES[path])))


def pieces(source, lines=40):
    return {line: site for line in range(1, lines) if (site := source.piece_on(line))}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("path", SAMPLES)
def test_each_line_gives_its_piece(path, line_end):
    source, lines = (
        opened(path, lambda text: text.replace("\n", line_end).encode()),
        SAMPLES[path].split("\n"),
    )
    left = {
        n: source.without(site).decode().split(line_end)[n - 1].strip() for n, site in pieces(source).items()
    }
    assert left == {n: found[1] for n, line in enumerate(lines, 1) if (found := EXPECTED.search(line))}


@pytest.mark.parametrize("path", [path for path in SAMPLES if language_of(path) in GRAMMARS])
def test_what_is_left_still_parses(path):
    source, grammar = opened(path), GRAMMARS[language_of(path)]
    versions = [*map(source.without, pieces(source).values()), source.trapped(1, 3)]
    assert not any(parse(grammar, version).has_error for version in versions)


def test_every_grammar_has_its_table():
    assert SYNTAX.keys() == GRAMMARS.keys()


def test_the_operand_that_a_change_brought_is_chosen():
    source = SourceFile("a.py", "python", b"if new or old:\n    x = 1\n")
    assert source.code(source.piece_on(1, lambda code: code not in "ifold:")) == "new"


def test_broken_python_still_compiles_and_fails_when_it_is_loaded():
    text = b'"""Doc."""\nfrom __future__ import annotations\n@staticmethod\ndef f(): pass\n'
    with pytest.raises(SystemExit):
        exec(compile(SourceFile("a.py", "python", text).broken(), "a.py", "exec"), {})


def test_python_that_is_newer_than_ours_is_probed():
    source = SourceFile("a.py", "python", b"def f[T](a: T):\n    save(a)\n")
    assert source.without(source.piece_on(2)) == b"def f[T](a: T):\n    pass\n"


SAVED = {
    "a mark": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: text.encode("latin-1"),
    "UTF-16": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "CRLF and a mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("encode", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("path", ["a.py", "a.cpp", "a.ts"])
def test_a_file_gives_the_same_pieces_however_it_is_saved(path, encode):
    plain, saved = opened(path), opened(path, encode)
    wanted = [encode(plain.without(site).decode()) for site in pieces(plain).values()]
    assert list(map(saved.without, pieces(saved).values())) == wanted


@pytest.mark.parametrize("seed", range(12))
def test_git_takes_the_patch_between_any_two_versions(repo, seed):
    chance = random.Random(seed)
    parts = [
        b"a",
        b"b",
        b"\n",
        b"\n",
        b"\r\n",
        b"\r",
        b"\x0c",
        b"-- ",
        "é".encode(),
        chance.choice([b"\xe9", b"\0", b" "]),
    ]

    def version():
        content = b"".join(chance.choices(parts, k=chance.choice([0, 5, 60, 60])))
        return chance.choice([File(content), File(content), File(content, "100755"), None])

    paths = ["a.py", "with space/b c.py", "é\t.py", "d.py"]
    before, after = ({path: version() for path in paths} for _ in range(2))
    repo.write({path: file.content for path, file in before.items() if file})
    patch = patch_of(before, after)
    repo.git("apply", stdin=patch.encode().decode())
    found = {path: (repo.path / path).read_bytes() for path in paths if (repo.path / path).exists()}
    assert found == {path: file.content for path, file in after.items() if file}
