"""Whether two versions of a file have the same parse tree, and so differ only in layout and comments."""

import ast
import re
from collections.abc import Iterator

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
PARSED = frozenset({*GRAMMARS, "python", "vue", "svelte"})
MEMBER_LISTS = frozenset({"interface_body", "object_type"})  # TypeScript parts these by either sign
BLOCK_ENDINGS = (
    "block",
    "body",
    "statement_list",
    "statements",
    "declaration_list",
    "program",
    "file",
    "unit",
)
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


def _is_last_comma(before: Node, after: Node | None, parent: Node) -> bool:
    """A comma after another, or after a bracket, leaves a hole. One after a sole item may make a tuple."""
    if before.type in (",", "[", "(", "<") or (after and after.type not in (")", "]", "}", ">", "|")):
        return False
    if parent.type in ("array_pattern", "block_parameters", "destructured_parameter"):
        return False  # in Ruby it stands for the remaining items
    return not parent.type.startswith("tuple") or parent.named_child_count > 1


def _says_nothing(before: Node, child: Node, after: Node | None, parent: Node) -> bool:
    """Whether the tree makes this sign, or this empty part, needless."""
    match child.type:
        case "(" | ")":
            return True
        case "|":
            return parent.type == "union_type"
        case ",":
            return parent.type in MEMBER_LISTS or _is_last_comma(before, after, parent)
        case ";":
            return after is None or parent.type in MEMBER_LISTS or parent.type.endswith(BLOCK_ENDINGS)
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
    neighbours = zip([node, *children], children, [*children[1:], None], strict=False)
    return [child for before, child, after in neighbours if not _says_nothing(before, child, after, node)]


def _between_children(source: bytes, node: Node, is_string: bool) -> str:
    """A grammar may give no node to a sign, or to a part of a string."""
    edges = [node.start_byte, *(edge for child in node.children for edge in child.byte_range), node.end_byte]
    gaps = [source[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    is_text = is_string or node.type == "interpolation_format_clause"
    hidden = b"\5".join(gaps) if is_text else b"".join(gaps).translate(None, b" \t\n\f;\\")
    return hidden.decode(errors="replace")


def _may_regroup(source: bytes, brackets: Node) -> bool:
    """Whether brackets may matter though the tree is the same without them.

    In Rust `(a.b)()` calls a field and `a.b()` a method, and some grammars rank only the common operators.
    """
    if not brackets.type.startswith("parenthesized"):
        return False
    if source.startswith((b"(", b"[", b".", b"?", b"!!", b"&.", b"->", b"::"), brackets.end_byte):
        return True
    signs = [
        node and node.child_by_field_name("operator") for node in (brackets.parent, brackets.named_child(0))
    ]
    written = {text_of(source, sign) if sign else "=" for sign in signs}
    return "=" not in written and not written <= {"+", "-", "*", "/", "%"}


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
            is_wrapper = kind in WRAPPERS and len(children) == 1
            if not is_wrapper or (
                _ends_optional_chain(node) if is_javascript else _may_regroup(source, node)
            ):
                pieces.append(f"\1{kind}\1{_between_children(source, node, kind in grammar.strings)}")
                pending.append(None)
            pending += reversed(children)
    return "".join(pieces)


def _markup(text: str) -> list[str]:
    """Spaces and line breaks show in a page, so only empty lines may differ, and not in every element."""
    verbatim = re.findall(r"(?s)<(?:pre|textarea)\b.*?(?:</(?:pre|textarea)>|\Z)", text)
    return verbatim + [line for line in text.split("\n") if line.strip()]


def _tree(path: str, text: str, language: str) -> object:
    if language == "python":
        return list(_python_tree(text))
    if language in ("vue", "svelte"):
        component = components.split(text)
        return _grammar_tree(component.script, component.dialect), _markup(component.markup)
    if language == "php":  # all that stands outside the tags is printed
        return _grammar_tree(text, language), re.findall(r"(?s)(?:\A|\?>).*?(?:<\?|\Z)", text)
    if language == "ruby":  # a program can read what follows its end
        return _grammar_tree(text, language), text.partition("\n__END__\n")[2]
    return _grammar_tree(text, dialect_of(path, language))


def same_tree(path: str, before: str, after: str, language: str | None = None) -> bool | None:
    """None if we have no parser for the language, or if either text has an error in it."""
    language = language or language_of(path) or ""
    if language not in PARSED:
        return None
    try:
        return _tree(path, before, language) == _tree(path, after, language)
    except (SyntaxError, ValueError, RecursionError, TimeoutError, Unreadable):
        return None
