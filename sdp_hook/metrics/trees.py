"""Parsing with tree-sitter."""

import re
import time
from functools import cache, partial
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

from tree_sitter import Language, Node, Parser, Query, QueryCursor, Range

from sdp_hook.metrics.grammars import Grammar

# Ten times what sound source of the largest size takes.
MAX_PARSE_SECONDS = 20


@cache
def _language(grammar: Grammar) -> Language:
    """The compiled grammar is loaded alone: its package imports more than a commit takes to parse."""
    package = find_spec(grammar.module)
    binding = package and PathFinder.find_spec(
        f"{grammar.module}._binding", package.submodule_search_locations
    )
    if binding is None:
        raise ModuleNotFoundError(grammar.module)
    return Language(getattr(module_from_spec(binding), grammar.entry)())


def parse(grammar: Grammar, source: bytes, only: Range | None = None) -> Node:
    """Recovering from error after error can take quadratic time, so past a deadline the input runs dry."""
    deadline = time.thread_time() + MAX_PARSE_SECONDS

    def feed(offset: int, _: object) -> bytes:
        piece = source[offset : offset + 4096] if time.thread_time() < deadline else b""
        return piece.replace(b"\0", b" ")  # which some grammars take for the end

    parser = Parser(_language(grammar), included_ranges=[only] if only else [])  # threads cannot share one
    root = parser.parse(feed).root_node
    if time.thread_time() >= deadline:
        raise TimeoutError
    return root


def parse_leniently(grammar: Grammar, source: bytes) -> Node:
    """If there are errors, parse again with stand-ins for the syntax that the grammar does not know."""
    root, known = parse(grammar, source), source
    if root.has_error:
        for pattern, stand_in in grammar.stand_ins:
            known = re.sub(pattern, partial(_padded, stand_in), known)
    return root if known == source else parse(grammar, known)


def _padded(stand_in: bytes, found: re.Match[bytes]) -> bytes:
    """As long as what it replaces, so that each node's place holds in the real source too."""
    return found.expand(stand_in).ljust(len(found[0]))


@cache
def kind_ids(grammar: Grammar, kinds: frozenset[str]) -> frozenset[int]:
    """A node gives the number of its kind sooner than the name."""
    language = _language(grammar)
    return frozenset(n for n in range(language.node_kind_count) if language.node_kind_for_id(n) in kinds)


@cache
def _query(grammar: Grammar, kinds: frozenset[str]) -> Query:
    language = _language(grammar)
    patterns = (f"({kind})" if language.id_for_node_kind(kind, True) else f'"{kind}"' for kind in kinds)
    return Query(language, f"[{' '.join(patterns)}] @found")


def find_all(grammar: Grammar, root: Node, kinds: frozenset[str]) -> list[Node]:
    """The nodes of these kinds, each before those inside it and those after it."""
    nodes = QueryCursor(_query(grammar, kinds)).captures(root).get("found", [])
    return sorted(nodes, key=in_order)


def in_order(node: Node) -> tuple[int, int]:
    return node.start_byte, -node.end_byte


def text_of(source: bytes, node: Node) -> str:
    return source[node.start_byte : node.end_byte].decode(errors="replace")
