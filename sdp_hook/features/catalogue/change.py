"""The English of `features.change`."""

from sdp_hook.features.catalogue.entry import Feature

CHANGE = {
    "added": Feature("lines of code added", 1, "new code", "Adds {} line(s) of code"),
    "fresh_lines": Feature("added lines unlike any other", 1, "new code", "Adds {} line(s) of original code"),
    "added_volume": Feature("Halstead volume added", 1, "new code"),
    "added_operands": Feature(
        "different names and values added", 1, "new code", "The added code uses {} different names and values"
    ),
    "added_operators": Feature(
        "different operators added", 1, "new code", "The added code mixes {} kinds of operator and keyword"
    ),
    "added_calls": Feature(
        "calls and brackets added", 1, "new code", "Adds {} calls and bracketed expressions"
    ),
    "tokens_gained": Feature(
        "different tokens used more than before",
        1,
        "new code",
        "Brings in {} different names, values and operators",
    ),
    "new_names": Feature(
        "names and values new to the file", 1, "new code", "Uses {} names and values new to the file"
    ),
    "volume_growth": Feature("growth of functions' Halstead volume", 1, "new code"),
    "nloc_growth": Feature("growth of functions' lines", 1, "new code", "Grows its functions by {} line(s)"),
    "added_branches": Feature(
        "conditions added", 1, "new branching", "Adds or rewrites {} condition(s)", notable=2
    ),
    "cyclomatic_growth": Feature(
        "growth of functions' complexity",
        1,
        "new branching",
        "Raises its functions' complexity by {} in all",
        notable=2,
    ),
    "added_nesting": Feature(
        "nesting depth of added code", 1, "tangled place", "Adds code nested {} deep", notable=3
    ),
    "touched_cyclomatic": Feature(
        "highest complexity of a touched function",
        1,
        "tangled place",
        "Works in a function of complexity {}",
        notable=8,
    ),
    "places": Feature(
        "places where code is added", 1, "new code", "Adds code in {} separate places", notable=4
    ),
    "removed": Feature("lines of code removed", 1),
    "repeated_share": Feature("share of added lines repeated in other files", -1, unit="share"),
    "share_of_change": Feature("its share of the whole change", 1, unit="share"),
    "files": Feature("source files in the whole change", -1),
    "gained_nloc": Feature("lines' worth of code gained", 1, "new code", "Adds {} line(s) of new code"),
    "gained_fresh_lines": Feature(
        "lines' worth of original code gained", 1, "new code", "Adds {} line(s) of original code"
    ),
    "gained_tokens": Feature(
        "names, values and operators gained", 1, "new code", "Adds {} names, values and operators"
    ),
    "gained_volume": Feature("Halstead volume gained", 1, "new code"),
    "gained_operands": Feature(
        "different names and values gained", 1, "new code", "The new code uses {} different names and values"
    ),
    "gained_operators": Feature(
        "different operators gained", 1, "new code", "The new code mixes {} kinds of operator and keyword"
    ),
    "gained_names": Feature(
        "names and values that the file gained", 1, "new code", "Uses {} names and values new to the file"
    ),
    "gained_calls": Feature("calls gained", 1, "new code", "Adds {} call(s)", notable=2),
    "gained_assignments": Feature("assignments gained", 1, "new code", "Adds {} assignment(s)", notable=2),
    "gained_arithmetic": Feature(
        "index, pointer and arithmetic operators gained",
        1,
        "new code",
        "Adds {} index, pointer and arithmetic operations",
        notable=3,
    ),
    "gained_in_old_functions": Feature(
        "code gained by existing functions",
        1,
        "new code",
        "Adds {} names, values and operators to existing functions",
    ),
    "gained_in_new_functions": Feature(
        "code in new functions", 1, "new code", "Adds {} names, values and operators in new functions"
    ),
    "new_functions": Feature("new functions", 1, "new code", "Adds {} function(s)", notable=2),
    "gained_branches": Feature("conditions gained", 1, "new branching", "Adds {} condition(s)", notable=2),
    "gained_comparisons": Feature(
        "comparisons gained", 1, "new branching", "Adds {} comparison(s)", notable=2
    ),
    "gained_exits": Feature("early exits gained", 1, "new branching", "Adds {} early exit(s)"),
    "altered_conditions": Feature("conditions altered", 1, "new branching", "Alters {} condition(s)"),
    "gained_nesting": Feature(
        "nesting depth of gained code", 1, "tangled place", "Adds code nested {} deep", notable=3
    ),
    "reworked_cyclomatic": Feature(
        "highest complexity of a function whose logic changed",
        1,
        "tangled place",
        "Works in a function of complexity {}",
        notable=8,
    ),
    "reworked_nloc": Feature(
        "lines of the longest function whose logic changed",
        1,
        "tangled place",
        "Works in a function of {} lines",
        notable=40,
    ),
    "gained_places": Feature(
        "places that gained code", 1, "new code", "Adds code in {} separate places", notable=4
    ),
    "reworked_functions": Feature(
        "existing functions whose logic changed", 1, "scatter", "Changes {} existing function(s)", notable=3
    ),
    "lost_branches": Feature("conditions lost", 1, "tangled place", "Removes {} condition(s)"),
    "lost_calls": Feature("calls lost", 1, "tangled place", "Removes {} call(s)", notable=2),
    "lost_nloc": Feature("lines' worth of code lost", 1),
    "lost_tokens": Feature("names, values and operators lost", 1),
    "gained_outside_functions": Feature("code gained in declarations and data"),
    "gained_in_imports": Feature("code gained in imports"),
    "gained_logic_share": Feature("share of the gained code that is in functions", 1, unit="share"),
    "gained_share": Feature("its share of the code that the whole change gained", 1, unit="share"),
}
