"""Whether two versions of a file have the same parse tree, and so differ only in layout and comments."""

import ast
import re
from collections.abc import Container, Iterator, Sequence

from tree_sitter import Node

from sdp_hook.errors import Unreadable
from sdp_hook.metrics import components, python_reader
from sdp_hook.metrics.grammars import COMMENTS, GRAMMARS, INTERPOLATIONS, PARSED, dialect_of
from sdp_hook.metrics.trees import parse, text_of
from sdp_hook.sources.languages import language_of

# With one child, these say nothing that the shape of the tree does not.
WRAPPERS = frozenset(
    """parenthesized_expression parenthesized_type parenthesized_statements formal_parameters
    required_parameter union_type statement_list""".split()
)
JUMPS = frozenset({"return_expression", "break_expression", "continue_expression"})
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


def _as_written(statement: ast.stmt, lines: Sequence[str]) -> object:
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return statement.col_offset, lines[first - 1 : statement.end_lineno]


def _python_trees(before: str, after: str) -> tuple[ast.Module, ast.Module]:
    """Without the statements that stand in the same place in both, and are written alike."""
    old_lines, new_lines = before.split("\n"), after.split("\n")
    trees = python_reader.parse(before), python_reader.parse(after)
    pending = [(trees[0].body, trees[1].body)]
    while pending:
        old, new = pending.pop()
        for body in (old, new):
            body[:] = [statement for statement in body if not _is_docstring(statement)]
        for at, (was, now) in enumerate(zip(old, new, strict=False)):
            if _as_written(was, old_lines) == _as_written(now, new_lines):
                old[at] = new[at] = ast.Pass()
            elif isinstance(was, python_reader.Definition) and isinstance(now, python_reader.Definition):
                pending.append((was.body, now.body))
    return trees


def _python_tree(tree: ast.Module) -> Iterator[object]:
    pending: list[object] = [tree]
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


def _grammar_tree(source: bytes, root: Node, dialect: str, untouched: Container[Node]) -> str:
    """The tree as text, in which control characters mark where each node and token starts and ends."""
    grammar = GRAMMARS[dialect]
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
        elif is_string or node in untouched or not (node.child_count or node == root):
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


def _untouched(old_source: bytes, old_root: Node, new_source: bytes, new_root: Node) -> Iterator[Node]:
    """Nodes of several lines that stand in the same place in both trees, and are written alike."""
    pending = [(old_root, new_root)]
    while pending:
        old, new = (
            [child for child in node.children if child.type not in COMMENTS] for node in pending.pop()
        )
        if [child.type for child in old] != [child.type for child in new]:
            continue
        for was, now in zip(old, new, strict=True):
            written = old_source[was.start_byte : was.end_byte]
            if written != new_source[now.start_byte : now.end_byte]:
                pending.append((was, now))
            elif b"\n" in written:
                yield from (was, now)


def _same_by_grammar(before: str, after: str, dialect: str) -> bool:
    old_source, new_source = before.encode(), after.encode()
    old, new = parse(GRAMMARS[dialect], old_source), parse(GRAMMARS[dialect], new_source)
    if old.has_error or new.has_error:
        raise SyntaxError
    untouched = set(_untouched(old_source, old, new_source, new))
    return _grammar_tree(old_source, old, dialect, untouched) == _grammar_tree(
        new_source, new, dialect, untouched
    )


def _outside_tree(text: str, language: str) -> object:
    if language == "php":  # all that stands outside the tags is printed
        return re.findall(r"(?s)(?:\A|\?>).*?(?:<\?|\Z)", text)
    return text.partition("\n__END__\n")[2] if language == "ruby" else None  # which the program can read


def _is_same(path: str, before: str, after: str, language: str) -> bool:
    if language == "python":
        old_tree, new_tree = _python_trees(before, after)
        return list(_python_tree(old_tree)) == list(_python_tree(new_tree))
    if language in ("vue", "svelte"):
        old, new = components.split(before), components.split(after)
        return _markup(old.markup) == _markup(new.markup) and _same_by_grammar(
            old.script, new.script, new.dialect
        )
    is_same = _same_by_grammar(before, after, dialect_of(path, language))
    return is_same and _outside_tree(before, language) == _outside_tree(after, language)


def same_tree(path: str, before: str, after: str, language: str | None = None) -> bool | None:
    """None if we have no parser for the language, or if either text has an error in it."""
    language = language or language_of(path) or ""
    if language not in PARSED:
        return None
    try:
        return _is_same(path, before, after, language)
    except (SyntaxError, ValueError, RecursionError, TimeoutError, Unreadable):
        return None
