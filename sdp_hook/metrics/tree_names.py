"""What to call the functions and scopes of a parse tree."""

from tree_sitter import Node

from sdp_hook.metrics.grammars import COMMENTS
from sdp_hook.metrics.reading import ANONYMOUS, callback_name
from sdp_hook.metrics.trees import text_of

# Nodes that bind a value to a name, and the field that holds the name.
BINDINGS = {
    **dict.fromkeys(("variable_declarator", "public_field_definition", "var_spec"), "name"),
    **dict.fromkeys(
        ("assignment_expression", "augmented_assignment_expression", "assignment_pattern"), "left"
    ),
    **dict.fromkeys(("object_assignment_pattern", "assignment_statement", "short_var_declaration"), "left"),
    **dict.fromkeys(("pair", "keyed_element"), "key"),
    "field_definition": "property",
    "required_parameter": "pattern",
}
# Nodes that hand a value on to the node around them.
CARRIERS = frozenset(
    """parenthesized_expression as_expression satisfies_expression ternary_expression binary_expression
    expression_list literal_element jsx_expression array""".split()
)
# A function that is neither bound nor passed is called after what is done with it.
ROLES = {
    "return_statement": "returned function",
    "arrow_function": "returned function",
    "export_statement": "default export",
    "go_statement": "goroutine",
    "defer_statement": "deferred function",
    "call_expression": "function called at once",
}
NAMING_KEYWORDS = frozenset({"get", "set", "init", "constructor", "this", "operator"})
STRINGS = frozenset({"string", "template_string", "interpreted_string_literal", "raw_string_literal"})


def _member(node: Node) -> Node | None:
    """The `b` of `a.b`."""
    return node.child_by_field_name("property") or node.child_by_field_name("field")


def _user(node: Node) -> Node:
    """The node that does something with this value."""
    user = node.parent or node
    while user.type in CARRIERS and user.parent:
        user = user.parent
    return user


def _target(node: Node) -> Node | None:
    """What a value is bound to, if that is one thing and is written on one line."""
    user = _user(node)
    target = user.child_by_field_name(BINDINGS[user.type]) if user.type in BINDINGS else None
    if target and target.type == "expression_list":
        target = target.children[0] if target.child_count == 1 else None
    if user.type == "jsx_attribute":
        target = user.children[0]
    is_name = target and not target.type.endswith("_pattern") and target.end_byte <= node.start_byte
    return target if target and is_name and target.start_point.row == target.end_point.row else None


def name_node(node: Node) -> Node | None:
    """The name that a function or a scope declares, or is bound to."""
    if name := node.child_by_field_name("name"):
        return name
    if target := _target(node):
        return _member(target) or target
    is_hook = node.type == "property_hook"
    names = (c for c in node.children if c.type in NAMING_KEYWORDS or (is_hook and c.type == "name"))
    return next(names, None)


def _type_name(source: bytes, node: Node) -> str:
    """Without its module, its type arguments and any pointer to it."""
    while inner := (
        node.child_by_field_name("type")
        or node.child_by_field_name("name")
        or node.child_by_field_name("trait")
        or (node.type in ("pointer_type", "parameter_list", "bounded_type") and node.named_child(0))
    ):
        node = inner
    return "" if node.child_count else text_of(source, node)


def full_name(source: bytes, function: Node, name: str) -> str:
    """With the type or object that the definition itself names, as in `Basket.prototype.total = ...`."""
    if (receiver := function.child_by_field_name("receiver")) and receiver.named_child_count:
        return f"{_type_name(source, receiver)}.{name}"
    target = None if function.type.endswith("_declaration") else _target(function)
    path = text_of(source, target).removeprefix("this.").replace(".prototype.", ".") if target else ""
    return path if "." in path and path.replace(".", "").isidentifier() else name


def _callee(source: bytes, call: Node) -> list[str]:
    """The names that lead up to a call's brackets: `it.each` in `it.each(rows)("adds")`."""
    node: Node | None = call
    while node and (inner := node.child_by_field_name("function") or node.child_by_field_name("constructor")):
        node = inner
    names = []
    while node and (member := _member(node)):
        names.append(text_of(source, member))
        node = node.child_by_field_name("object") or node.child_by_field_name("operand")
    if node and node.type in ("identifier", "super"):
        names.append(text_of(source, node))
    return names[::-1]


def description(source: bytes, function: Node) -> str:
    """What to call a function that has no name and is bound to none."""
    user = _user(function)
    if user.type in ("arguments", "argument_list") and user.parent:
        first = next(child for child in user.named_children if child.type not in COMMENTS)
        title = text_of(source, first)[1:-1] if first.type in STRINGS else None
        return callback_name(_callee(source, user.parent), title)
    if user.type == "call_expression" and _user(user).type in ("go_statement", "defer_statement"):
        user = _user(user)
    return ROLES.get(user.type, ANONYMOUS)


def _lends_name(variable: Node, in_function: bool) -> bool:
    """Inside a function, only the likes of `save = debounce(...)` do, and not `rows = items.map(...)`."""
    value = variable.child_by_field_name("value")
    if value is None or value.type not in ("call_expression", "new_expression"):
        return False
    return not in_function or value.children[0].type == "identifier"


def scope_name(source: bytes, node: Node, in_function: bool) -> str:
    """What a class, a property or a variable adds to the names of the functions in it."""
    if node.type == "impl_item":
        return _type_name(source, node)
    if node.type == "variable_declarator" and not _lends_name(node, in_function):
        return ""
    variable = next(
        (c for c in node.children if c.type in ("variable_declaration", "property_element")), None
    )
    name = variable.children[0] if variable else name_node(node)
    return (
        text_of(source, name).removeprefix("$" * bool(variable))
        if name and not name.type.endswith("_pattern")
        else ""
    )
