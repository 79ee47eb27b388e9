"""The English of `features.change`."""

from sdp_hook.features.catalogue.entry import Feature


def _new_code(label: str) -> Feature:
    return Feature(label, 1, "new code", told_as="added")


def _branching(label: str) -> Feature:
    return Feature(label, 1, "new branching", told_as="gained_branches")


CHANGE = {
    "added": Feature("lines of code added", 1, "new code", "Adds {} line(s) of code"),
    "fresh_lines": _new_code("added lines unlike any other"),
    "added_volume": _new_code("Halstead volume added"),
    "added_operands": _new_code("different names and values added"),
    "added_operators": _new_code("different operators added"),
    "added_calls": _new_code("calls and brackets added"),
    "tokens_gained": _new_code("different tokens used more than before"),
    "new_names": _new_code("names and values new to the file"),
    "volume_growth": _new_code("growth of functions' Halstead volume"),
    "nloc_growth": _new_code("growth of functions' lines"),
    "places": _new_code("places where code is added"),
    "gained_nloc": _new_code("lines' worth of code gained"),
    "gained_fresh_lines": _new_code("lines' worth of original code gained"),
    "gained_tokens": _new_code("names, values and operators gained"),
    "gained_volume": _new_code("Halstead volume gained"),
    "gained_operands": _new_code("different names and values gained"),
    "gained_operators": _new_code("different operators gained"),
    "gained_names": _new_code("names and values that the file gained"),
    "gained_calls": _new_code("calls gained"),
    "gained_assignments": _new_code("assignments gained"),
    "gained_arithmetic": _new_code("index, pointer and arithmetic operators gained"),
    "gained_in_old_functions": _new_code("code gained by existing functions"),
    "gained_in_new_functions": _new_code("code in new functions"),
    "gained_places": _new_code("places that gained code"),
    "new_functions": _new_code("new functions"),
    "gained_branches": Feature("conditions gained", 1, "new branching", "Adds {} condition(s)", 2),
    "added_branches": _branching("conditions added"),
    "cyclomatic_growth": _branching("growth of functions' complexity"),
    "gained_comparisons": _branching("comparisons gained"),
    "gained_exits": _branching("early exits gained"),
    "altered_conditions": Feature("conditions altered", 1, "new branching", "Alters {} condition(s)"),
    "gained_nesting": Feature(
        "nesting depth of gained code", 1, "tangled place", "Adds code nested {} deep", 3
    ),
    "added_nesting": Feature("nesting depth of added code", 1, "tangled place", told_as="gained_nesting"),
    "lost_branches": Feature("conditions lost", 1, "tangled place", "Removes {} condition(s)"),
    "lost_calls": Feature("calls lost", 1, "tangled place", "Removes {} call(s)", 2),
    # These may be of another function than the one that a warning names, so they give no reason.
    "touched_cyclomatic": Feature("highest complexity of a touched function", 1),
    "reworked_cyclomatic": Feature("highest complexity of a function whose logic changed", 1),
    "reworked_nloc": Feature("lines of the longest function whose logic changed", 1),
    "reworked_functions": Feature(
        "existing functions whose logic changed", 1, "scatter", "Changes {} existing function(s)", 3
    ),
    "removed": Feature("lines of code removed", 1),
    "lost_nloc": Feature("lines' worth of code lost", 1),
    "lost_tokens": Feature("names, values and operators lost", 1),
    "gained_outside_functions": Feature("code gained in declarations and data"),
    "gained_in_imports": Feature("code gained in imports"),
    "gained_logic_share": Feature("share of the gained code that is in functions", 1, is_share=True),
    "gained_share": Feature("its share of the code that the whole change gained", 1, is_share=True),
    "repeated_share": Feature("share of added lines repeated in other files", -1, is_share=True),
    "share_of_change": Feature("its share of the whole change", 1, is_share=True),
    "files": Feature("source files in the whole change", -1),
}
