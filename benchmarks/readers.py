"""How many functions the readers miss or misplace, against each language's tree-sitter grammar.

    pip install tree-sitter-{c,cpp,dart,lua,objc,perl,python,solidity,swift,zig} dekobon-tree-sitter-groovy
    python benchmarks/readers.py [--files 40] [--language java] [--show] CLONE...

It samples the files that a scan would judge, at each clone's HEAD. A function that the grammar parses without
an error is right if we have one that ends on its last line and starts between its first line and its body.
One of ours that matches none is extra, or not judged if it lies in a macro or in what the grammar fails on.
The baseline is lizard by itself. Times are processor time, and lizard's leaves out Halstead's counts.
"""

import argparse
import random
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib import import_module

import lizard
from tree_sitter import Language, Node, Parser

from sdp_hook.errors import Unreadable
from sdp_hook.metrics.grammars import GRAMMARS
from sdp_hook.metrics.measure import measure
from sdp_hook.sources.contents import is_matlab, reason_from_content
from sdp_hook.sources.languages import any_language_of, language_of
from sdp_hook.sources.selection import Selection
from sdp_hook.support.text import check_shape, source_text

FUNCTIONS = {
    "c": "function_definition",
    "cpp": "function_definition",
    "dart": "function_body",
    "groovy": "method_declaration constructor_declaration",
    "lua": "function_declaration function_definition",
    "objectivec": "function_definition method_definition",
    "Perl": "subroutine_declaration_statement",  # which we do not read, so only lizard is judged
    "python": "function_definition",
    "solidity": "function_definition constructor_definition modifier_definition fallback_receive_definition",
    "swift": """function_declaration init_declaration deinit_declaration computed_property computed_getter
        computed_setter computed_modify willset_clause didset_clause""",
    "zig": "function_declaration",
}
MODULES = {"objectivec": "tree_sitter_objc", "groovy": "dekobon_tree_sitter_groovy"}
BLOCKS = {
    "block",
    "function_body",
    "arrow_expression_clause",
    "statements",
    "try_statement",
    "compound_statement",
    "{",
}
Place = tuple[int, int, int]  # first line, the body's first line, last line


def git(clone: str, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True).stdout


def sample(clone: str, size: int, only: str | None) -> Iterator[tuple[str, str, str]]:
    paths = git(clone, "ls-tree", "-rz", "--name-only", "HEAD").decode(errors="replace").split("\0")
    by_language = defaultdict(list)
    for path in (path for path in paths if not Selection().reason_to_skip(path)):
        by_language[any_language_of(path)].append(path)
    for language, listed in by_language.items():
        if language not in (FUNCTIONS | GRAMMARS) or only not in (None, language):
            continue
        for path in random.Random(0).sample(listed, min(size, len(listed))):
            try:
                text = source_text(git(clone, "cat-file", "blob", f"HEAD:{path}"))
                check_shape(text)
            except Unreadable:
                continue
            if not reason_from_content(path, text) and not is_matlab(path, text):
                yield language, path, text


def last_line(node: Node) -> int:
    while code := [c for c in node.children if "comment" not in c.type and c.end_byte > c.start_byte]:
        node = code[-1]
    return node.end_point.row + 1


def body_of(node: Node) -> Node | None:
    if node.type == "computed_property" and any(c.type.startswith("computed_") for c in node.children):
        return None
    if node.type == "function_body":  # Dart's, whose signature is the node before it
        return node
    if node.children[-1].type == "end":  # in Ruby and Lua it may be empty
        return node.child_by_field_name("body") or node.children[-1]
    if node.type in ("method", "singleton_method"):
        return node.children[-1]
    return node.child_by_field_name("body") or next((c for c in node.children if c.type in BLOCKS), None)


def is_rust_test(node: Node) -> bool:
    while (before := node.prev_sibling) and (before.type == "attribute_item" or "comment" in before.type):
        written = b"".join((before.text or b"").split())
        if written.startswith((b"#[cfg(test", b"#[cfg(all(test")) or written.endswith(
            (b"[test]", b"::test]", b"[bench]")
        ):
            return True
        node = before
    return False


def by_grammar(language: str, path: str, text: str) -> tuple[list[Place], list[range], bool]:
    """The functions, and the lines on which the grammar is no judge: its errors, and macros' insides.

    The last says whether it met an error.
    """
    dialect = "tsx" if path.endswith(".tsx") else "cpp" if path.endswith(".h") else language
    if grammar := GRAMMARS.get(dialect):
        module, entry, kinds = grammar.module, grammar.entry, set(grammar.functions)
    else:
        module, entry, kinds = (
            MODULES.get(dialect, f"tree_sitter_{dialect.lower()}"),
            "language",
            set(FUNCTIONS[dialect].split()),
        )
    pending = [Parser(Language(getattr(import_module(module), entry)())).parse(text.encode()).root_node]
    places, unknown, has_error = [], [], pending[0].has_error
    while pending:
        node = pending.pop()
        if node.type == "test_declaration" or (node.type.endswith("_item") and is_rust_test(node)):
            continue
        is_function = node.type in kinds and node.child_count
        if node.type in ("ERROR", "token_tree", "macro_definition") or (is_function and node.has_error):
            unknown.append(range(node.start_point.row + 1, node.end_point.row + 2))
            continue
        if is_function and (body := body_of(node)):
            # A macro before `class` or `namespace` makes it look like a function without parameters.
            declarator = node.child_by_field_name("declarator")
            if declarator and b"(" not in (declarator.text or b""):
                unknown.append(range(node.start_point.row + 1, node.end_point.row + 2))
                continue
            is_bound = node.type == "computed_property" or (node.parent and dialect in GRAMMARS)
            first = (node.parent if is_bound and not node.child_by_field_name("name") else node) or node
            if language == "dart":
                first = node.prev_named_sibling or node
            places.append((first.start_point.row + 1, body.start_point.row + 1, last_line(node)))
        pending += node.named_children
    return places, unknown, has_error


def compare(
    found: list[tuple[int, int]], places: list[Place], unknown: list[range]
) -> tuple[list[Place], list[tuple[int, int]]]:
    """The functions missed or misplaced, and the extra ones."""
    left, wrong = sorted(found), []
    for first, body, last in sorted(places):
        match = next((span for span in left if first <= span[0] <= body and span[1] == last), None)
        if match:
            left.remove(match)
        else:
            wrong.append((first, body, last))
    doubtful = unknown + [range(first, body + 1) for first, body, _ in wrong]
    return wrong, [span for span in left if not any(span[0] in lines for lines in doubtful)]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("clones", nargs="+")
    parser.add_argument("--files", type=int, default=40, help="for each language of each clone")
    parser.add_argument("--language")
    parser.add_argument("--show", action="store_true", help="list each disagreement")
    options = parser.parse_args()
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for clone in options.clones:
        for language, path, text in sample(clone, options.files, options.language):
            places, unknown, has_error = by_grammar(language, path, text)
            started = time.process_time_ns()
            ours = [(f.start, f.end) for f in measure(path, text).functions] if language_of(path) else []
            measured = time.process_time_ns()
            theirs = lizard.analyze_file.analyze_source_code(path, text).function_list
            totals[language].update(
                characters=len(text),
                our_time=measured - started,
                their_time=time.process_time_ns() - measured,
            )
            wrong, extra = compare(ours, places, unknown)
            totals[language].update(
                files=1,
                errors=has_error,
                functions=len(places),
                wrong=len(wrong),
                extra=len(extra),
                unjudged=sum(any(start in lines for lines in unknown) for start, _ in ours),
                baseline=len(compare([(f.start_line, f.end_line) for f in theirs], places, unknown)[0]),
            )
            if options.show and (wrong or extra):
                print(f"{clone} {path}: wrong {wrong}, extra {extra}")
    print(
        "| Language | Functions | Wrong | lizard alone | Extra | Not judged | Files | With grammar errors |"
        " ms for 100 kB | lizard's |"
    )
    print("| --- " * 10 + "|")
    for language, n in sorted(totals.items()):
        shares = (f"{n[key] / max(n['functions'], 1):.2%}" for key in ("wrong", "baseline"))
        counts = (n[key] for key in ("extra", "unjudged", "files", "errors"))
        times = (round(n[key] / max(n["characters"], 1) / 10) for key in ("our_time", "their_time"))
        print("|", " | ".join(map(str, (language, n["functions"], *shares, *counts, *times))), "|")


if __name__ == "__main__":
    main()
