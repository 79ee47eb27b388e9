"""The English of `features.code`."""

from sdp_hook.features.catalogue.entry import Feature


def _size(label: str) -> Feature:
    return Feature(label, 1, "size", told_as="nloc")


CODE = {
    "nloc": Feature("lines of code", 1, "size", "Has {} line(s) of code"),
    "function_lines": _size("lines of code in functions"),
    "functions": _size("functions"),
    "volume": _size("Halstead volume"),
    "distinct_operands": _size("different names and values"),
    "distinct_operators": _size("different operators"),
    "operands": _size("names and values"),
    "operators": _size("operators"),
    "length": _size("Halstead length"),
    "vocabulary": _size("Halstead vocabulary"),
    "difficulty": _size("Halstead difficulty"),
    "effort": _size("Halstead effort"),
    "cyclomatic": Feature("McCabe complexity", 1, "branching", "Has a complexity of {} in all"),
    "max_cyclomatic": Feature(
        "highest complexity of a function", 1, "branching", "Has a function of complexity {}", 8
    ),
    "nesting": Feature("nesting depth", 1, "branching", "Nests {} deep", 3),
    "parameters": Feature("most parameters of a function"),
    "time": Feature("Halstead time"),
    "content": Feature("Halstead content"),
    "error_estimate": Feature("Halstead error estimate"),
    "maintainability": Feature("maintainability index"),
    "comment_lines": Feature("comment lines"),
    "blank_lines": Feature("blank lines"),
}
PLACE = {"auxiliary": Feature("is an example, script or benchmark", -1)}
