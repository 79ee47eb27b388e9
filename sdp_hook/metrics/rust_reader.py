"""Rust, which needs two things beyond its grammar: the items inside macros, and its tests set apart."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from zlib import crc32

from tree_sitter import Node, Range

from sdp_hook.metrics.grammars import COMMENTS, GRAMMARS
from sdp_hook.metrics.lexer import lex
from sdp_hook.metrics.reading import ParsedFile
from sdp_hook.metrics.tree_functions import find_functions
from sdp_hook.metrics.trees import find_all, in_order, parse, text_of

RUST = GRAMMARS["rust"]
MACROS = frozenset({"macro_invocation", "macro_rule"})
ATTRIBUTES = frozenset({"attribute_item", "inner_attribute_item"})
GROUPS = frozenset({"token_tree", "token_repetition"})
ITEM_KEYWORDS = frozenset({"fn", "impl", "mod", "trait"})
TEST_ATTRIBUTES = frozenset({"test", "bench", "rstest", "test_case"})
MAX_MACRO_DEPTH = 8  # each level is parsed once more
_FUNCTION = re.compile(rb"\bfn\s+[\w$#]")
Place = tuple[int, int]  # in bytes


def _decisions(tokens: list[Node]) -> Iterator[Node]:
    """Among a macro's bare tokens, those that branch."""
    in_match = False
    for before, token in pairwise(tokens):
        # A sign must follow a value, or it opens a closure or a reference.
        if token.type in ("if", "for", "while", "loop") or (
            token.type in ("&&", "||", "?") and before.is_named
        ):
            yield token
        elif token.type == "match":
            in_match = True
        elif in_match and (arms := [arm for arm in token.children if arm.type == "=>"]):
            in_match = False
            yield from arms[1:]


def _items(tokens: list[Node]) -> Range:
    """From a group's opening bracket to its last block. What follows may be in the macro's own syntax."""
    opener = next(token for token in tokens if token.type in ("(", "[", "{"))
    blocks = (
        t
        for t in reversed(tokens)
        if t.type == "token_repetition" or (t.child_count and t.children[0].type == "{")
    )
    last = next(blocks, opener)
    return Range(opener.end_point, last.end_point, opener.end_byte, last.end_byte)


def _in_macro(source: bytes, macro: Node, depth: int) -> Iterator[Node]:
    """The grammar leaves a macro's body as bare tokens. A part that holds functions is parsed again."""
    groups = [macro.children[-1]]
    while groups:
        group = groups.pop()
        tokens = group.children
        has_items = depth < MAX_MACRO_DEPTH and any(token.type in ITEM_KEYWORDS for token in tokens)
        if has_items and _FUNCTION.search(source, *group.byte_range):
            yield from _structure(source, parse(RUST, source, _items(tokens)), depth + 1)
        else:
            groups += [token for token in tokens if token.type in GROUPS]
            yield from _decisions(tokens)


def _structure(source: bytes, root: Node, depth: int = 0) -> Iterator[Node]:
    """What `find_functions` needs, and the attributes."""
    macro_end = 0
    for node in find_all(RUST, root, RUST.structure | MACROS | ATTRIBUTES):
        if node.type in MACROS:
            macro_end = node.end_byte
            yield from _in_macro(source, node, depth)
        elif node.start_byte >= macro_end:
            yield node


def _needs_test(source: bytes, name: Node, arguments: Node | None) -> bool:
    """Whether a `cfg` predicate holds only in a test build."""
    word = text_of(source, name)
    if word not in ("cfg", "all", "any") or arguments is None:
        return word == "test"
    parts = [
        _needs_test(source, part, part.next_sibling)
        for before, part in pairwise(arguments.children[:-1])
        if before.type in ("(", ",")
    ]
    return any(parts) and (word != "any" or all(parts))


def _marks_test(source: bytes, item: Node) -> bool:
    attribute = next((child for child in item.children if child.type == "attribute"), None)
    if attribute is None:
        return False
    name = attribute.children[0]
    if text_of(source, name).rpartition("::")[2] in TEST_ATTRIBUTES:  # `tokio::test` too
        return True
    return _needs_test(source, name, attribute.child_by_field_name("arguments"))


def _test_place(attribute: Node) -> Place:
    """From the end of the code before a test, so with the comments that lead up to it, to the test's end."""
    parent = attribute.parent or attribute
    is_part = parent.type in ("match_arm", "field_initializer", "shorthand_field_initializer")
    first = last = parent if is_part else attribute
    while (before := first.prev_sibling) and before.type in (*COMMENTS, "attribute_item"):
        first = before
    start = before.end_byte if before else parent.start_byte
    if attribute.type == "inner_attribute_item":  # it marks all that is around it
        return start, parent.end_byte - (parent.children[-1].type == "}")
    while (after := last.next_sibling) and (last.type in (*COMMENTS, "attribute_item") or after.type == ","):
        last = after
    return start, last.end_byte


def _tests(source: bytes, nodes: list[Node], with_tests: bool) -> tuple[list[Place], list[Node]]:
    """The places of the tests, unless they are to be read as code, and the structure outside those places."""
    places, kept, done = [], [], 0
    for node in nodes:
        if node.start_byte < done:
            continue
        if node.type not in ATTRIBUTES:
            kept.append(node)
        elif not with_tests and _marks_test(source, node):
            start, end = _test_place(node)
            places.append((max(start, done), end))
            done = end
    return places, kept


def _lex_without(source: bytes, tests: list[Place]) -> ParsedFile:
    pieces, position, line, test_lines = [], 0, 1, set[int]()
    for start, end in tests:
        line += source.count(b"\n", position, start)
        breaks = source.count(b"\n", start, end)
        pieces += [source[position:start], b"\n" * breaks]
        test_lines.update(range(line, line + breaks + 1))
        position, line = end, line + breaks
    parsed, _ = lex(b"".join([*pieces, source[position:]]).decode(errors="replace"), "rust")
    parsed.uncounted_lines = test_lines - parsed.tokens.keys() - parsed.continued_lines
    if tests:
        tokens = lex(b"\n".join(source[start:end] for start, end in tests).decode(errors="replace"), "rust")[
            0
        ].tokens
        parsed.own_tests = crc32("\t".join(chain.from_iterable(tokens.values())).encode()) or 1
    return parsed


def read(text: str, with_tests: bool = False) -> ParsedFile:
    source = text.encode()
    # Where a macro's body is parsed again, its `$name` must pass for a name.
    nodes = sorted(_structure(source.replace(b"$", b"_"), parse(RUST, source)), key=in_order)
    tests, nodes = _tests(source, nodes, with_tests)
    parsed = _lex_without(source, tests)
    find_functions(RUST, source, nodes, parsed)
    return parsed
