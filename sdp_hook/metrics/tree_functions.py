"""Finds the functions of a parse tree, and gives each decision to the innermost function around it."""

import time
from collections.abc import Iterable

from tree_sitter import Node

from sdp_hook.metrics.grammars import COMMENTS, Grammar
from sdp_hook.metrics.reading import Outline, ParsedFile, qualified
from sdp_hook.metrics.tree_names import description, full_name, name_node, scope_name
from sdp_hook.metrics.trees import MAX_PARSE_SECONDS, text_of
from sdp_hook.metrics.values import OUTSIDE

BODIES = frozenset({"block", "function_body", "arrow_expression_clause", "compound_statement"})
PARAMETER_LISTS = frozenset({"function_value_parameters", "bracketed_parameter_list"})


def _has_body(node: Node) -> bool:
    """Tell a function from an abstract method or an automatic property."""
    if node.type in ("method", "singleton_method") or node.child_by_field_name("body"):
        return True
    return any(child.type in BODIES for child in node.children)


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
        # In Go, `a, b int` is one declaration.
        declarations = (child for child in listed.children if child.type == "parameter_declaration")
        count += sum(part.type == "," for declaration in declarations for part in declaration.children)
    return count


def _last_line(node: Node) -> int:
    if node.type == "function_definition":  # an indented body takes in the blank lines and comments after it
        while code := [c for c in node.children if c.type not in COMMENTS and c.end_byte > c.start_byte]:
            node = code[-1]
    return node.end_point.row + 1


def _outline(source: bytes, node: Node, scope: str, separator: str) -> Outline:
    named = name_node(node)
    name = text_of(source, named) if named else description(source, node)
    qualified_name = qualified(scope, full_name(source, node, name), separator)
    # Annotations above the name belong to the node, but nobody calls that the function's first line.
    start = (named or node).start_point.row + 1
    return Outline(name, start, _last_line(node), 1, _parameter_count(node), qualified_name, not named)


def _decisions_in(source: bytes, node: Node) -> int:
    """How many ways out a node of one of the deciding kinds adds. Most add one."""
    match node.type:
        case "when_entry" | "switch_expression_arm":
            return node.children[0].type not in ("else", "discard")
        case "operator_identifier":
            return text_of(source, node) in ("&&", "||")
        case "goto_statement":  # `goto case` is no case
            return -(node.children[1].type == "case")
        case "match_block":  # the arms cover every value, so the last is no choice
            return max(sum(child.type == "match_arm" for child in node.children) - 1, 0)
        case "match_pattern":  # with a guard
            return node.child_by_field_name("condition") is not None
        case "let_declaration":
            return node.child_by_field_name("alternative") is not None
    return 1


def find_functions(grammar: Grammar, source: bytes, nodes: Iterable[Node], parsed: ParsedFile) -> None:
    """Takes the nodes of the kinds in `grammar.structure`, each before those inside it and after it."""
    outlines: list[Outline] = []
    decisions = {OUTSIDE: 0}
    around = [(len(source) + 1, OUTSIDE, "")]  # where each open scope ends, its function, and its name
    deadline = time.thread_time() + MAX_PARSE_SECONDS
    for node in nodes:
        while around[-1][0] <= node.start_byte:
            around.pop()
        kind, (_, owner, scope) = node.type, around[-1]
        if kind not in grammar.functions and kind not in grammar.scopes:
            decisions[owner] += _decisions_in(source, node)
        elif kind in grammar.functions and _has_body(node):
            if time.thread_time() > deadline:  # naming a function takes longer the deeper it lies in the tree
                raise TimeoutError
            outline = _outline(source, node, scope, grammar.separator)
            decisions[len(outlines)] = 0
            around.append(
                (node.end_byte, len(outlines), outline.qualified_name if outline.is_scope else scope)
            )
            outlines.append(outline)
        elif kind in grammar.scopes and (name := scope_name(source, node, owner != OUTSIDE)):
            around.append((node.end_byte, owner, qualified(scope, name, grammar.separator)))
    parsed.outlines = [outline._replace(cyclomatic=1 + decisions[i]) for i, outline in enumerate(outlines)]
    parsed.outside_decisions = decisions[OUTSIDE]
