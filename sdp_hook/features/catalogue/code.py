"""The English of `features.code`."""

from sdp_hook.features.catalogue.entry import Feature

CODE = {
    "nloc": Feature("lines of code", 1, "size", "Has {} line(s) of code"),
    "function_lines": Feature("lines of code in functions", 1, "size", "Has {} line(s) of code in functions"),
    "functions": Feature("functions", 1, "size", "Has {} function(s)"),
    "volume": Feature("Halstead volume", 1, "size"),
    "distinct_operands": Feature(
        "different names and values", 1, "size", "Uses {} different names and values"
    ),
    "distinct_operators": Feature(
        "different operators", 1, "size", "Uses {} different operators and keywords"
    ),
    "operands": Feature("names and values", 1, "size", "Has {} names and values"),
    "operators": Feature("operators", 1, "size", "Has {} operators and keywords"),
    "length": Feature("Halstead length", 1, "size"),
    "vocabulary": Feature("Halstead vocabulary", 1, "size"),
    "difficulty": Feature("Halstead difficulty", 1, "size"),
    "effort": Feature("Halstead effort", 1, "size"),
    "cyclomatic": Feature("McCabe complexity", 1, "branching", "Has a complexity of {} in all"),
    "max_cyclomatic": Feature(
        "highest complexity of a function", 1, "branching", "Has a function of complexity {}", notable=8
    ),
    "nesting": Feature("nesting depth", 1, "branching", "Nests {} deep", notable=3),
    "parameters": Feature("most parameters of a function"),
    "time": Feature("Halstead time"),
    "content": Feature("Halstead content"),
    "error_estimate": Feature("Halstead error estimate"),
    "maintainability": Feature("maintainability index"),
    "comment_lines": Feature("comment lines"),
    "blank_lines": Feature("blank lines"),
}
PLACE = {"auxiliary": Feature("is an example, script or benchmark", -1)}
