"""Reads a language through its own tree-sitter grammar."""

import time
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

from sdp_hook.metrics.grammars import COMMENTS, GRAMMARS, INTERPOLATIONS, PROSE, Grammar
from sdp_hook.metrics.reading import ANONYMOUS, Reading, Span

# Ten times what sound source of the largest size takes.
MAX_PARSE_SECONDS = 20
BODIES = frozenset({"block", "function_body", "arrow_expression_clause", "compound_statement"})
PARAMETER_LISTS = frozenset({"function_value_parameters", "bracketed_parameter_list"})
# Where a nameless function finds the name that it is bound to.
BINDINGS = {
    "variable_declarator": "name",
    "public_field_definition": "name",
    "field_definition": "property",
    "pair": "key",
    "assignment_expression": "left",
}
NAMING_KEYWORDS = frozenset({"get", "set", "init", "constructor", "this", "operator"})


@cache
def _parser(grammar: Grammar) -> Parser:
    return Parser(Language(getattr(import_module(grammar.module), grammar.entry)()))


def _parse(grammar: Grammar, source: bytes) -> Node:
    """Recovering from error after error can take quadratic time, so past a deadline the input runs dry."""
    deadline = time.process_time() + MAX_PARSE_SECONDS

    def feed(offset: int, _: object) -> bytes:
        return source[offset : offset + 4096] if time.process_time() < deadline else b""

    root = _parser(grammar).parse(feed).root_node
    if time.process_time() >= deadline:
        raise TimeoutError
    return root


def _text(source: bytes, node: Node) -> str:
    return source[node.start_byte : node.end_byte].decode(errors="replace")


def _has_body(node: Node) -> bool:
    """Tell a function from an abstract method or an automatic property."""
    if node.type in ("method", "singleton_method") or node.child_by_field_name("body"):
        return True
    return any(child.type in BODIES for child in node.children)


def _name(node: Node, parent: Node) -> Node | None:
    name = node.child_by_field_name("name")
    if name is None and parent.type in BINDINGS:
        name = parent.child_by_field_name(BINDINGS[parent.type])
        name = name and (name.child_by_field_name("property") or name)
    name = name or next((child for child in node.children if child.type in NAMING_KEYWORDS), None)
    return name if name and name.start_point.row == name.end_point.row else None


def _parameter_count(node: Node) -> int:
    listed = node.child_by_field_name("parameters")
    listed = listed or next((child for child in node.children if child.type in PARAMETER_LISTS), None)
    if listed is None:
        return int(node.child_by_field_name("parameter") is not None)
    # Grammars differ in what they make a child of the list, but not in their commas.
    parts = [child.type for child in listed.children if child.type not in COMMENTS]
    parts = [part for part in parts if part not in ("(", ")", "[", "]")]
    return parts[:-1].count(",") + 1 if parts else 0


def _span(source: bytes, node: Node, parent: Node) -> Span:
    # Annotations above the name belong to the node, but nobody calls that the function's first line.
    name = _name(node, parent)
    start = (name or node).start_point.row + 1
    return Span(
        _text(source, name) if name else ANONYMOUS, start, node.end_point.row + 1, 1, _parameter_count(node)
    )


def _is_default_arm(node: Node) -> bool:
    return node.type in ("when_entry", "switch_expression_arm") and node.children[0].type in (
        "else",
        "discard",
    )


def read(text: str, dialect: str) -> Reading:
    grammar = GRAMMARS[dialect]
    source = text.encode()
    root = _parse(grammar, source)
    reading = Reading()
    decisions = {-1: 0}  # by index into reading.spans; -1 is outside any function

    # An explicit stack, because a long chain of operators is a very deep tree.
    stack = [(iter(root.children), root, -1)]
    while stack:
        siblings, parent, owner = stack[-1]
        for node in siblings:
            kind = node.type
            children = node.children
            is_string = kind in grammar.strings and not any(c.type in INTERPOLATIONS for c in children)
            if children and not is_string and kind not in COMMENTS:
                if kind in grammar.decisions and not _is_default_arm(node):
                    decisions[owner] += 1
                elif kind in grammar.functions and _has_body(node):
                    owner = len(reading.spans)
                    decisions[owner] = 0
                    reading.spans.append(_span(source, node, parent))
                stack.append((iter(children), node, owner))
                break

            written = _text(source, node)
            token = written.strip()
            if not token:
                continue
            line = node.start_point.row + 1 + written.count("\n", 0, written.index(token[0]))
            if kind in COMMENTS:
                reading.add_comment(line, token)
            elif kind in PROSE or (is_string and token[0] not in "\"'`$" and node.is_named):
                reading.add_token(line, f'"{token}"')
            else:
                reading.add_token(line, token)
                if kind in grammar.deciding_tokens and parent.type != "goto_statement":
                    decisions[owner] += 1
        else:
            stack.pop()

    reading.spans = [span._replace(cyclomatic=1 + decisions[i]) for i, span in enumerate(reading.spans)]
    reading.outside_decisions = decisions[-1]
    return reading
