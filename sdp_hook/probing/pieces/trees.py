"""The sites in a file that tree-sitter reads."""

from collections.abc import Iterator

from tree_sitter import Node

from sdp_hook.errors import Unreadable
from sdp_hook.metrics import components
from sdp_hook.metrics.grammars import GRAMMARS
from sdp_hook.metrics.trees import find_all, parse_leniently
from sdp_hook.probing.pieces.sites import Found, Site, Span, Splice, inserting
from sdp_hook.probing.pieces.syntax import SYNTAX, Syntax

# Each operator, with what makes an operand of it count for nothing.
NEUTRAL = {
    **dict.fromkeys(("&&", "and"), b"((%b) || true)"),
    **dict.fromkeys(("||", "or"), b"((%b) && false)"),
}
CONSTANTS = (b"true", b"false", b"1", b"0")
BEFORE_ALL_CODE = ("php_tag", "text", "hash_bang_line", "shebang")


def _span(node: Node) -> Span:
    return Span(node.start_byte, node.end_byte)


def _parts(node: Node) -> list[Node]:
    return [child for child in node.named_children if "comment" not in child.type]


def _unbracketed(node: Node) -> Node:
    while node.type.startswith("parenthesized_") and len(parts := _parts(node)) == 1:
        node = parts[0]
    return node


def _conditions(node: Node, source: bytes, syntax: Syntax) -> Iterator[Site]:
    if (condition := node.child_by_field_name("condition")) is None:
        return
    span, keyword = _span(_unbracketed(condition)), "unless" if node.type.startswith("unless") else ""
    beside = (condition, node.child_by_field_name("initializer"))
    governs = [_span(part) for part in _parts(node) if part not in beside]
    stays = condition.type in syntax.patterns.split() or span.of(source) in CONSTANTS
    removal = Splice(span, b"(%b) || true" if keyword else b"(%b) && false")
    yield Site("condition", span, None if stays else removal, span, keyword, governs=governs)


def _operator(node: Node, source: bytes, syntax: Syntax) -> str:
    operator = node.child_by_field_name("operator") if node.type == syntax.operations else None
    return _span(operator).of(source).decode().lower() if operator else ""


def _operands(node: Node, source: bytes, syntax: Syntax) -> Iterator[Site]:
    keyword, left, right = _operator(node, source, syntax), *map(node.child_by_field_name, ("left", "right"))
    if keyword not in NEUTRAL or left is None or right is None:
        return
    for operand, other in ((left, right), (right, left)):
        if _operator(operand, source, syntax) == keyword:  # a longer chain, which has its own turn
            continue
        span, code = _span(operand), _span(_unbracketed(operand))
        if syntax.keeps_operands:
            yield Site("operand", code, Splice(span, NEUTRAL[keyword]), span, keyword, whole=_span(node))
        else:
            yield Site("operand", code, Splice(_span(node), b"%b"), _span(other), keyword, whole=_span(node))


def _calls(node: Node, source: bytes, syntax: Syntax) -> Iterator[Site]:
    last = node.child_by_field_name("arguments") or node.child_by_field_name("block") or node.children[-1]
    callee = Span(node.start_byte, node.end_byte if last.type == "identifier" else last.start_byte)
    outer = node
    while outer.parent and outer.parent.type in syntax.wrappers.split():
        outer = outer.parent
    parent = outer.parent
    if parent is None or parent.type not in syntax.statements.split():
        yield Site("call", _span(outer), None, callee=callee)
        return
    is_alone = parent.type in ("expression_statement", "defer_statement")
    statement = _span(parent if is_alone else outer)
    is_value = parent.type in syntax.valued.split() and _parts(parent)[-1] == outer
    stays = is_value or parent.child_by_field_name("condition") == outer or callee.of(source) == b"super"
    removal = None if stays else Splice(statement, syntax.no_call)
    yield Site("call", statement, removal, statement, callee=callee)


def _trap(block: Node, source: bytes, syntax: Syntax) -> Splice:
    has_brace = source.startswith(b"{", block.start_byte)
    return inserting(block.start_byte + 1 if has_brace else block.start_byte, syntax.trap)


def _conditional(attributes: list[Node], source: bytes) -> Iterator[Span]:
    for attribute in attributes:
        if source.startswith(b"#[cfg(", attribute.start_byte):
            item: Node | None = attribute
            while item and (item.type == attribute.type or "comment" in item.type):
                item = item.next_named_sibling
            yield _span(item or attribute)


def find(source: bytes, dialect: str) -> Found:
    grammar, syntax = GRAMMARS[dialect], SYNTAX[dialect]
    try:
        root = parse_leniently(grammar, source)
    except TimeoutError as error:
        raise Unreadable("it took too long to parse") from error

    def nodes(kinds: str) -> list[Node]:
        found = find_all(grammar, root, frozenset(kinds.split())) if kinds else []
        return [node for node in found if not node.has_error]

    finders = ((syntax.branches, _conditions), (syntax.operations, _operands), (syntax.calls, _calls))
    first = next((node for node in _parts(root) if node.type not in BEFORE_ALL_CODE), root)
    return Found(
        [site for kinds, sites in finders for node in nodes(kinds) for site in sites(node, source, syntax)],
        inserting(first.start_byte, syntax.breakage),
        {block.start_point.row + 1: _trap(block, source, syntax) for block in reversed(nodes(syntax.blocks))},
        [*map(_span, nodes(syntax.assertions)), *_conditional(nodes(syntax.attributes), source)],
    )


def find_in_component(source: bytes) -> Found:
    """In the scripts of a Vue or Svelte file, each of whose lines is put back in its own columns."""
    component = components.split(source.decode())
    lines = []
    for line, script in zip(source.split(b"\n"), component.script.encode().split(b"\n"), strict=False):
        column = line.find(script := script.strip())
        lines.append((b" " * column + script if column >= 0 else b"").ljust(len(line)))
    return find(b"\n".join(lines), component.dialect)
