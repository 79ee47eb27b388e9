"""Reads a language through its own tree-sitter grammar."""

import re
import time
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec

from tree_sitter import Language, Node, Parser

from sdp_hook.metrics.grammars import COMMENTS, FRAGMENTS, GRAMMARS, INTERPOLATIONS, MARKUP_TEXT, Grammar
from sdp_hook.metrics.reading import ANONYMOUS, Outline, ParsedFile, qualified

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
PIECES = r"\d*\.\d+(?:[eE][-+]?\d+)?|\d+\.|\w+|>>=|\S"  # of a token that is cut up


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


def parse(grammar: Grammar, source: bytes) -> Node:
    """Recovering from error after error can take quadratic time, so past a deadline the input runs dry."""
    source = source.replace(b"\0", b" ")  # which some grammars take for the end
    deadline = time.thread_time() + MAX_PARSE_SECONDS

    def feed(offset: int, _: object) -> bytes:
        return source[offset : offset + 4096] if time.thread_time() < deadline else b""

    root = Parser(_language(grammar)).parse(feed).root_node  # a parser cannot be shared between threads
    if time.thread_time() >= deadline:
        raise TimeoutError
    return root


def text_of(source: bytes, node: Node) -> str:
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
    lists = [
        listed for listed in node.children_by_field_name("parameters") if listed.type != "type_parameters"
    ]
    lists = lists or [child for child in node.children if child.type in PARAMETER_LISTS]
    count = int(node.child_by_field_name("parameter") is not None and not lists)
    for listed in lists:
        # Grammars differ in what they make a child of the list, but not in their commas.
        parts = [child.type for child in listed.children if child.type not in COMMENTS]
        parts = [part for part in parts if part not in ("(", ")", "[", "]")]
        count += parts[:-1].count(",") + 1 if parts else 0
    return count


def _scope_name(source: bytes, node: Node, parent: Node, in_function: bool) -> str:
    """A variable names the functions in its value only at the top of a file, or if it holds an object."""
    if node.type == "variable_declarator":
        value = node.child_by_field_name("value")
        if in_function or value is None or value.type not in ("call_expression", "new_expression", "array"):
            return ""
    variable = next((child for child in node.children if child.type == "variable_declaration"), None)
    name = variable.children[0] if variable else _name(node, parent)
    return text_of(source, name) if name and not name.type.endswith("_pattern") else ""


def _outline(source: bytes, node: Node, parent: Node, scope: str) -> Outline:
    # Annotations above the name belong to the node, but nobody calls that the function's first line.
    named = _name(node, parent)
    start, end = (named or node).start_point.row + 1, node.end_point.row + 1
    name = text_of(source, named) if named else ANONYMOUS
    target = parent.child_by_field_name("left") if parent.type == "assignment_expression" else None
    path = text_of(source, target).removeprefix("this.").replace(".prototype.", ".") if target else ""
    own_name = path if path.replace(".", "").isidentifier() else name
    if node.type == "function_definition":  # an indented body takes in the blank lines and comments after it
        end = _last_line(node)
    return Outline(name, start, end, 1, _parameter_count(node), qualified(scope, own_name), not named)


def _last_line(node: Node) -> int:
    while code := [c for c in node.children if c.type not in COMMENTS and c.end_byte > c.start_byte]:
        node = code[-1]
    return node.end_point.row + 1


def _is_default_arm(node: Node) -> bool:
    return node.type in ("when_entry", "switch_expression_arm") and node.children[0].type in (
        "else",
        "discard",
    )


def read(text: str, dialect: str) -> ParsedFile:
    grammar = GRAMMARS[dialect]
    source = text.encode()
    root = parse(grammar, source)
    if root.has_error and grammar.unknown:
        known = re.sub(grammar.unknown, lambda found: grammar.stand_in.ljust(len(found[0])), source)
        root = parse(grammar, known)
    parsed = ParsedFile()
    decisions = {-1: 0}  # by index into parsed.outlines; -1 is outside any function

    by_line, deciding_tokens = parsed.tokens, grammar.deciding_tokens
    notable = grammar.functions | grammar.decisions | grammar.scopes | grammar.strings | deciding_tokens
    notable |= COMMENTS | FRAGMENTS | MARKUP_TEXT | grammar.cut | {"operator_identifier", "type_arguments"}

    # An explicit stack, because a long chain of operators is a very deep tree.
    stack = [(iter(root.children), root, -1, "")]
    line_start, line_end, words = 0, -1, list[str]()
    while stack:
        siblings, parent, owner, scope = stack[-1]
        for node in siblings:
            kind = node.type
            if kind not in notable:  # nine nodes in ten
                if node.child_count:
                    stack.append((iter(node.children), node, owner, scope))
                    break
                start, end = node.byte_range
                if (
                    line_start <= start
                    and end <= line_end
                    and (token := source[start:end].decode(errors="replace").strip())
                ):
                    words.append(token)
                    continue

            children = node.children
            is_string = kind in grammar.strings and not any(c.type in INTERPOLATIONS for c in children)
            # Java's type arguments are one token if one of them is a wildcard.
            is_whole = is_string or (dialect == "java" and any(c.type == "wildcard" for c in children))
            if children and not is_whole and kind not in COMMENTS:
                if kind in grammar.decisions and not _is_default_arm(node):
                    decisions[owner] += 1
                elif kind in grammar.functions and _has_body(node):
                    owner = len(parsed.outlines)
                    decisions[owner] = 0
                    parsed.outlines.append(_outline(source, node, parent, scope))
                    scope = parsed.outlines[-1].qualified_name
                elif kind in grammar.scopes:
                    scope = qualified(scope, _scope_name(source, node, parent, owner >= 0))
                stack.append((iter(children), node, owner, scope))
                break

            written = text_of(source, node)
            if kind in FRAGMENTS:
                parsed.add_token(node.start_point.row + 1, f'"{written}"')
                continue
            token = written.strip()
            if not token:
                continue
            line = node.start_point.row + 1 + written.count("\n", 0, written.index(token[0]))
            if kind in COMMENTS:
                parsed.add_comment(line, token)
            elif kind in grammar.cut:
                by_line[line] += re.findall(PIECES, token)
            elif kind in MARKUP_TEXT or (is_string and token[0] not in "\"'`$" and node.is_named):
                parsed.add_token(line, f'"{token}"')
            else:
                parsed.add_token(line, token)
                if node.start_byte > line_end and token == written:
                    # Plain tokens up to the end of this line need not be asked where they are.
                    line_start, words = node.start_byte, by_line[line]
                    line_end = source.find(b"\n", line_start)
                sign = token if kind == "operator_identifier" else kind
                if sign in deciding_tokens and parent.type != "goto_statement":
                    decisions[owner] += 1
        else:
            stack.pop()

    parsed.outlines = [
        outline._replace(cyclomatic=1 + decisions[i]) for i, outline in enumerate(parsed.outlines)
    ]
    parsed.outside_decisions = decisions[-1]
    return parsed
