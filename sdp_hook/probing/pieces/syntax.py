"""For each tree-sitter grammar, which nodes are pieces and how to take one out."""

from typing import NamedTuple

from sdp_hook.probing.pieces.sites import BROKEN, NO_SYNTAX


class Syntax(NamedTuple):
    branches: str  # kinds of node with a `condition`
    operations: str  # those with an operator between two operands
    calls: str
    statements: str  # a call stands as a statement if its parent is one of these
    blocks: str  # the bodies of functions and of test cases
    # Takes the place of a statement. Where unused names fail a build, it keeps the call as `%b`.
    no_call: bytes
    trap: bytes  # a statement that compiles, and fails when it is run
    wrappers: str = ""  # may stand between a call and its statement
    # Bodies whose last statement is their value, and so is more than a call.
    valued: str = ""
    assertions: str = ""
    attributes: str = ""  # `#[cfg(...)]` is one, and makes what follows it depend on the build
    patterns: str = ""  # conditions that bind names, and so must stay
    # Whether an operand is made neutral and not deleted, so that the names in it are still used.
    keeps_operands: bool = False
    breakage: bytes = NO_SYNTAX


_THROW = b"if (Date.now()) throw new Error(%b);\n" % BROKEN
JAVASCRIPT = Syntax(
    branches="if_statement while_statement ternary_expression",
    operations="binary_expression",
    calls="call_expression",
    statements="expression_statement",
    blocks="statement_block",
    wrappers="await_expression",
    no_call=b"while (0) %b",
    trap=_THROW,
    breakage=_THROW,
)
SYNTAX = {
    "javascript": JAVASCRIPT,
    "typescript": JAVASCRIPT,
    "tsx": JAVASCRIPT,
    "csharp": Syntax(
        branches="if_statement while_statement conditional_expression",
        operations="binary_expression",
        calls="invocation_expression",
        statements="expression_statement",
        blocks="block",
        wrappers="await_expression conditional_access_expression",
        no_call=b"{ }",
        trap=b"if (bool.TrueString != null) throw new System.Exception(%b);" % BROKEN,
    ),
    "java": Syntax(
        branches="if_statement while_statement ternary_expression",
        operations="binary_expression",
        calls="method_invocation",
        statements="expression_statement",
        blocks="block",
        assertions="assert_statement",
        no_call=b"{ if (false) %b }",
        trap=b"if (true) throw new Error(%b);" % BROKEN,
    ),
    "go": Syntax(
        branches="if_statement",
        operations="binary_expression",
        calls="call_expression",
        statements="expression_statement defer_statement",
        blocks="block",
        no_call=b"if false { %b }",
        trap=b"if true { panic(%b) };" % BROKEN,
        keeps_operands=True,
    ),
    "rust": Syntax(
        branches="if_expression while_expression",
        operations="binary_expression",
        calls="call_expression macro_invocation",
        statements="expression_statement",
        blocks="block",
        wrappers="try_expression await_expression",
        attributes="attribute_item",
        patterns="let_condition let_chain",
        no_call=b"if false { %b }",
        trap=b"if true { panic!(%b) }" % BROKEN,
        keeps_operands=True,
    ),
    "kotlin": Syntax(
        branches="if_expression while_statement",
        operations="binary_expression",
        calls="call_expression",
        statements="block lambda_literal",
        valued="lambda_literal",
        blocks="block",
        no_call=b"Unit",
        trap=b"check(false) { %b };" % BROKEN,
    ),
    "php": Syntax(
        branches="if_statement else_if_clause while_statement conditional_expression",
        operations="binary_expression",
        calls="""function_call_expression member_call_expression nullsafe_member_call_expression
            scoped_call_expression""",
        statements="expression_statement",
        blocks="compound_statement",
        no_call=b";",
        trap=b"throw new \\Error(%b);" % BROKEN,
    ),
    "ruby": Syntax(
        branches="if elsif unless while conditional if_modifier unless_modifier while_modifier",
        operations="binary",
        calls="call",
        statements="body_statement block_body then else do ensure begin if_modifier unless_modifier",
        valued="body_statement block_body then else begin",
        blocks="body_statement block_body",
        no_call=b"nil",
        trap=b"abort(%b);" % BROKEN,
        breakage=b"abort(%b) if Time.now\n" % BROKEN,
    ),
    "scala": Syntax(
        branches="if_expression while_expression",
        operations="infix_expression",
        calls="call_expression",
        statements="block indented_block",
        valued="block indented_block",
        blocks="block",
        no_call=b"()",
        trap=b"if (true) sys.error(%b);" % BROKEN,
    ),
}
