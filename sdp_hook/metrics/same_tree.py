"""Whether two versions of a file have the same parse tree, and so differ only in layout and comments."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from sdp_hook.errors import Unreadable
from sdp_hook.metrics import components, python_reader
from sdp_hook.metrics.grammars import COMMENTS, GRAMMARS, INTERPOLATIONS, dialect_of
from sdp_hook.metrics.trees import parse, text_of
from sdp_hook.sources.languages import language_of

# With one child, these say nothing that the shape of the tree does not.
WRAPPERS = frozenset(
    """parenthesized_expression parenthesized_type parenthesized_statements formal_parameters
    required_parameter union_type statement_list""".split()
)
JUMPS = frozenset({"return_expression", "break_expression", "continue_expression"})
STATEMENT_LISTS = frozenset({"program", "statement_block", "switch_case", "switch_default"})


def _is_docstring(value: object) -> bool:
    return isinstance(value, ast.Expr) and isinstance(getattr(value.value, "value", None), str)


def _python_tree(text: str) -> Iterator[object]:
    pending: list[object] = [python_reader.parse(text)]
    while pending:
        value = pending.pop()
        if isinstance(value, ast.AST):
            yield type(value)
            pending += [field for name, field in ast.iter_fields(value) if name != "kind"]  # `u"text"`
        elif isinstance(value, list):
            items = [item for item in value if not _is_docstring(item)]
            yield len(items)
            pending += items
        else:
            yield type(value), value


def _says_nothing(child: Node, before: Node, parent: Node) -> bool:
    """Whether the tree makes this sign, or this empty part, needless."""
    match child.type:
        case "(" | ")":
            return True
        case "|":
            return parent.type == "union_type"
        case "," | ";":  # a comma after another, or after a bracket, leaves a hole in an array
            return before.type not in (",", "[")
        case "empty_statement":
            return parent.type in STATEMENT_LISTS
        case "arguments":
            return parent.type == "new_expression" and not child.named_child_count
    return False


def _telling_children(node: Node) -> list[Node]:
    children = [child for child in node.children if child.type not in COMMENTS]
    if node.type == "token_tree" or node.type.startswith("for_"):  # here only the signs tell the parts apart
        return children
    if node.type in ("match_arm", "closure_expression") and children[-1].type == "block":
        inside = [child for child in children[-1].named_children if child.type not in COMMENTS]
        if len(inside) == 1 and inside[0].child_count and inside[0].children[0].type in JUMPS:
            inside = inside[0].children[:1]  # rustfmt gives these a semicolon, which changes nothing
        if len(inside) == 1 and not inside[0].type.endswith(("_statement", "_declaration")):
            children[-1] = inside[0]  # rustfmt puts braces around a long value
    return [child for before, child in pairwise([node, *children]) if not _says_nothing(child, before, node)]


def _ends_optional_chain(node: Node) -> bool:
    """`(a?.b).c` fails where `a?.b.c` does not."""
    links = ("member_expression", "subscript_expression", "call_expression")
    if node.type != "parenthesized_expression" or not node.next_sibling or node.prev_sibling:
        return False
    link = node.named_child(0)
    while link and link.type in links and all(c.type not in ("optional_chain", "?.") for c in link.children):
        link = link.children[0]
    return bool(link and link.type in links and node.parent and node.parent.type in links)


def _literal(kind: str, written: str, is_javascript: bool) -> str:
    """Spelled one way, where the language gives several spellings one meaning."""
    if kind == "string" and is_javascript:
        return re.sub(r"""\\(['"])|(\\.)""", r"\1\2", written[1:-1])
    if kind in ("string", "encapsed_string") and written[0] in "'\"" and not re.search(r"[\\$#]", written):
        return written[1:-1]
    if kind == "number":
        digits = re.sub(r"(\.\d*?)0*$", r"\1", written.lower())
        return f"0{digits}".removesuffix(".") if digits[0] == "." else digits.removesuffix(".")
    return written.lower() if kind.endswith(("int_literal", "float_literal")) else written


def _grammar_tree(text: str, dialect: str) -> str:
    """The tree as text, in which control characters mark where each node and token starts and ends."""
    grammar, source = GRAMMARS[dialect], text.encode()
    root = parse(grammar, source)
    if root.has_error:
        raise SyntaxError
    is_javascript = dialect in ("javascript", "typescript", "tsx")
    pieces: list[str] = []
    pending: list[Node | None] = [root]
    while pending:
        if (node := pending.pop()) is None:
            pieces.append("\2")
            continue
        kind = node.type
        is_string = kind in grammar.strings and not any(c.type in INTERPOLATIONS for c in node.children)
        is_space = kind == "jsx_expression" and source[node.start_byte : node.end_byte] in (
            b'{" "}',
            b"{' '}",
        )
        if kind == "jsx_text" or is_space:  # a line break counts as a space only between words
            written = " " if is_space else text_of(source, node)
            pieces.append(" ".join(filter(None, re.split(r"(?<!\s)\s*\n\s*", written))))
        elif is_string or not (node.child_count or node == root):
            written = _literal(kind, text_of(source, node), is_javascript)
            # The quotes around a key in JavaScript are optional.
            is_key = is_javascript and pieces[-1:] == ["\1pair\1"]
            pieces.append(f"\4{written}\2" if is_string and not is_key else f"\3{written}\2")
        else:
            children = _telling_children(node)
            if kind not in WRAPPERS or len(children) != 1 or _ends_optional_chain(node):
                pieces.append(f"\1{kind}\1")
                pending.append(None)
            pending += reversed(children)
    return "".join(pieces)


def _tree(path: str, text: str, language: str) -> object:
    if language == "python":
        return list(_python_tree(text))
    if language in ("vue", "svelte"):
        component = components.split(text)
        return _grammar_tree(component.script, component.dialect), component.markup.split()
    return _grammar_tree(text, dialect_of(path, language))


def same_tree(path: str, before: str, after: str, language: str | None = None) -> bool | None:
    """None if we have no parser for the language, or if either text has an error in it."""
    language = language or language_of(path) or ""
    if language not in (*GRAMMARS, "python", "vue", "svelte"):
        return None
    try:
        return _tree(path, before, language) == _tree(path, after, language)
    except (SyntaxError, ValueError, RecursionError, TimeoutError, Unreadable):
        return None
